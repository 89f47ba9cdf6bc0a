"""A roll as a person reads it: what happened, and then why."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import assert_never

from throwbook.api.rolls import Roll
from throwbook.base.words import capitalised, in_words
from throwbook.present.dice_spans import face_spans, is_plain_sum, pools_in, standing
from throwbook.present.text import Line, Span
from throwbook.program.values import spoken
from throwbook.runtime.draws import Question
from throwbook.runtime.trace import (
    DiceStep,
    ModifierStep,
    NamedStep,
    Placed,
    ResultStep,
    RollStep,
    RuleStep,
    SetStep,
    Shown,
    Step,
    SumStep,
    ThrowStep,
    entries,
)

_TITLE_WIDTH = 26
_OUTCOME_STYLES = {"success": "good", "failure": "bad"}
_FACES_IN_A_SHORT_LINE = 20


def roll_lines(roll: Roll, verbose: bool = False) -> list[Line]:
    return [[(roll.headline, "strong")], [], *trace_lines(roll.trace, verbose), *_changed_lines([roll])]


def series_lines(rolls: Sequence[Roll], verbose: bool = False) -> Iterator[Line]:
    """A line for each roll or, if `verbose`, its whole trace too."""
    width = len(str(len(rolls)))
    for number, roll in enumerate(rolls, 1):
        faces = [*map(str, roll.dice[:_FACES_IN_A_SHORT_LINE]), *["..."] * (len(roll.dice) > _FACES_IN_A_SHORT_LINE)]
        dice: list[Span] = [(f"  ({' '.join(faces)})", "dice")] if faces and not verbose else []
        yield [(f"{number:{width}}. ", "faint"), (roll.headline, "strong"), *dice]
        if verbose:
            yield from ([" " * (width + 2), *line] for line in trace_lines(roll.trace, verbose))
    yield from _changed_lines(rolls if rolls[0].things else ())


def _changed_lines(rolls: Sequence[Roll]) -> list[Line]:
    changed = {title: facts for roll in rolls for title, facts in roll.changed.items()}
    return [[], *(glance_line(title, facts) for title, facts in changed.items())] if changed else []


def glance_line(title: str, facts: list[str]) -> Line:
    return [(capitalised(title), "strong"), ": ", ", ".join(facts)]


def trace_lines(trace: Sequence[Step], verbose: bool = False) -> list[Line]:
    return list(_Writer(trace, verbose).steps(trace, 0))


def lines_before(question: Question, shown: int = 0) -> list[Line]:
    """What the rule that asks has done so far, as its trace will tell it, less the steps that were shown already."""
    steps, writer = [*question.so_far], _Writer(question.so_far, verbose=False)
    if shown:
        return [*writer.steps(steps[shown:], 1)]
    rule: RuleStep = {"step": "rule", "name": "", "title": question.rule_title, "result": "", "steps": steps}
    return [*writer.steps([rule], 0)] if any(writer.steps(steps, 1)) else []


def _by(entry: Placed) -> list[Span]:
    return [(f" [{entry['changed_by']}]", "changed")] if "changed_by" in entry else []


def _value(value: Shown) -> str:
    return "unknown" if value is None else spoken(tuple(value) if isinstance(value, list) else value)


def _bracketed(pools: Sequence[DiceStep]) -> list[Span]:
    if not pools:
        return []
    if all(map(is_plain_sum, pools)):
        return ["  (", *face_spans(pools), ")"]
    return ["  from ", *face_spans(pools)]


def _list_change(old: Shown, new: Shown) -> str:
    """Empty, unless one item was put in or taken out."""
    if not isinstance(old, list) or not isinstance(new, list):
        return ""
    if new and new[:-1] == old:
        return f"put in {spoken(new[-1])}, making {len(new)}"
    gone = list((Counter(old) - Counter(new)).elements())
    return f"took out {spoken(gone[0])}, leaving {len(new)}" if len(gone) == len(old) - len(new) == 1 else ""


class _Writer:
    def __init__(self, trace: Sequence[Step], verbose: bool) -> None:
        self.verbose = verbose
        self.in_view: list[str] = []
        """The things of the rules around this one, which need not be named again."""
        self.outcomes = {entry["outcome"] for entry in entries(trace) if entry["step"] == "throw"}
        self.reads_faces = any(entry["step"] == "dice" and entry.get("as_list") for entry in entries(trace))
        self.row_text = ""
        """That of the row that the rule in hand came to, if the row has no name of its own."""

    def steps(self, steps: Sequence[Step], level: int) -> Iterator[Line]:
        for entry in steps:
            if entry["step"] == "rule":
                yield from self._rule(entry, level)
            elif entry["step"] == "throw" or entry["step"] == "roll":
                yield ["  " * level, "Thrown again: " if entry.get("again") else "", *self._throw(entry)]
                yield from self._working(entry["working"], level + 1)
                yield from self._details(entry, entry["DMs"], level + 1)
            elif entry["step"] == "dice":
                total = f" = {entry['total']}" * (not entry.get("as_list") and len(standing(entry)) != 1)
                yield ["  " * level, f"{entry['dice']}: ", *face_spans([entry]), total]
            else:
                if entry["step"] == "set" or entry["step"] == "let" or entry["step"] == "value":
                    yield from self._working(entry["working"], level)
                if spans := self._other(entry):
                    yield ["  " * level, *spans, *_by(entry)]
                    yield from self._details(entry, entry["DMs"] if entry["step"] == "DMs" else (), level + 1)

    def _working(self, working: Sequence[Step], level: int) -> Iterator[Line]:
        """Its own dice are on the line that it belongs to."""
        return self.steps([each for each in working if each["step"] != "dice"], level)

    def _rule(self, rule: RuleStep, level: int) -> Iterator[Line]:
        steps, outer = rule["steps"], (self.in_view, self.row_text)
        throws = ((at, each) for at, each in enumerate(steps) if each["step"] == "throw" or each["step"] == "roll")
        at, first = next(throws, (0, None))
        if level and not self.verbose and first is None and "changed_by" not in rule:
            yield from self.steps(steps, level)
            return
        new = [thing for thing in rule.get("things", ()) if thing not in self.in_view]
        title = "  " * level + rule["title"] + (f" ({', '.join(new)})" if new and level else "")
        self.in_view = self.in_view + new
        self.row_text = "".join(each.get("text", "") for each in steps if each["step"] == "row" and "unnamed" in each)
        if first and not any(each["step"] in ("dice", "pick", "ask") for each in entries(steps[:at])):
            yield [(title.ljust(_TITLE_WIDTH), "strong"), "  ", *self._throw(first), *_by(rule)]
            yield from self._working(first["working"], level + 1)
            yield from self._details(first, first["DMs"], level + 1)
            yield from self.steps(steps[:at] + steps[at + 1 :], level + 1)
        else:
            yield [(title, "strong"), *_by(rule)]
            yield from self.steps(steps, level + 1)
        self.in_view, self.row_text = outer

    def _throw(self, entry: ThrowStep | RollStep) -> list[Span]:
        pools = pools_in(entry["working"])
        spans = face_spans(pools)
        dms, adds_up = self._dms(entry["DMs"]), entry["rolled"] == sum(pool["total"] for pool in pools)
        if (not adds_up) if all(map(is_plain_sum, pools)) else dms:
            spans.append(f" ({entry['rolled']})")
        spans += [*dms, f"  = {entry['total']}"]
        if entry["step"] == "roll":
            row, read_as = entry["row"], f", read as {entry['read_as']}" if "read_as" in entry else ""
            name = self.row_text or in_words(row["name"])
            return [*spans, read_as, *_by(entry), f"   row {row['range']}: ", (name, "strong"), *_by(row)]
        target, ends = entry["target"], ("+", " or more") if entry["needs"] == "at least" else ("-", " or less")
        spans += [f", needs {target}{ends[target < 0]}", *_by(entry), "   "]
        spans.append((entry["outcome"], _OUTCOME_STYLES[entry["outcome"]]))
        if because := entry.get("because"):
            spans += [f", because {because['condition']}", *_by(because)]
        return spans

    def _dms(self, dms: Sequence[ModifierStep]) -> list[Span]:
        counted = (dm for dm in dms if dm["applied"] and (dm["value"] or self.verbose or "changed_by" in dm))
        return [span for dm in counted for span in (f"  {dm['value']:+} {dm['label']}", *_by(dm))]

    def _details(self, entry: Placed, dms: Sequence[ModifierStep], level: int) -> Iterator[Line]:
        if not self.verbose:
            return
        for dm in dms:
            if not dm["applied"]:
                yield ["  " * level, (f"no DM for {dm['label']}: only if {dm.get('condition')}", "faint"), *_by(dm)]
        for each in (entry, *(dm for dm in dms if dm["applied"])):
            for ruling in each.get("rulings", ()):
                yield ["  " * level, (f"Ruling: {ruling}", "faint")]

    def _other(self, entry: Step) -> list[Span]:
        """Nothing, for the entries that only the verbose trace tells."""
        wanted = self.verbose or "changed_by" in entry
        match entry["step"]:
            case "lookup":
                read_as = f", read as {_value(entry['read_as'])}," if "read_as" in entry else ""
                return [f"{entry['title']}: {_value(entry['keys'])}{read_as} gives {_value(entry['value'])}"]
            case "DMs":
                return self._sum(entry)
            case "pick":
                faces = (", ".join(map(str, entry["faces"])), "dice")
                picked = f"Picked from {entry['among']}: {_value(entry['picked'])}"
                return [picked, "  (", faces, ")"] if entry["faces"] else [picked]
            case "ask":
                answer = _value(entry["answer"]), "strong"
                return [f"{entry['question']} ", answer, (" (by default)" * entry["by_default"], "faint")]
            case "filled":
                name = capitalised(in_words(entry["name"]))
                several = isinstance(entry["value"], list) and name.endswith("s")
                why = "were not given, so they are" if several else "was not given, so it is"
                return [f"{name} {why} {_value(entry['value'])}"]
            case "set":
                return self._change(entry, wanted)
            case "let" | "value":
                return self._named(entry, wanted)
            case "result":
                return self._result(entry)
            case "branch" | "say":
                # A `when` is tried at every roll, and mostly changes nothing.
                is_when = entry["step"] == "branch" and entry["text"].startswith("when ")
                return [(entry["text"], "faint")] if self.verbose or (wanted and not is_when) else []
            case "on":
                return [(f"on {entry['name']}", "faint")] if wanted else []
            case "row":
                return [(entry["text"], "faint")] if self.verbose and "text" in entry and not self.row_text else []
            case "rule" | "throw" | "roll" | "dice" | "DM":
                return []
            case _:
                assert_never(entry)

    def _sum(self, entry: SumStep) -> list[Span]:
        dms = self._dms(entry["DMs"])
        return [f"{entry['title']}:", *dms, f"  = {entry['total']}"] if dms or self.verbose else []

    def _change(self, entry: SetStep, wanted: bool) -> list[Span]:
        old, new, pools = entry["from"], entry["to"], pools_in(entry["working"])
        if not (wanted or pools or (entry["thing"] and old != new and "helper" not in entry)):
            return []
        what = capitalised(f"{entry['thing']} {in_words(entry['field'])}".strip())
        if _is_just_faces(new, pools):
            return [f"{what}: {pools[0]['dice']}: ", *face_spans(pools)]
        held = f", held there from {_value(entry['unbounded'])}" if "unbounded" in entry else ""
        return [f"{what}: {_list_change(old, new) or f'{_value(old)} -> {_value(new)}'}{held}", *_bracketed(pools)]

    def _named(self, entry: NamedStep, wanted: bool) -> list[Span]:
        name, pools = in_words(entry["name"]), pools_in(entry["working"])
        if _is_just_faces(entry["value"], pools):
            return [f"{name} = {pools[0]['dice']}: ", *face_spans(pools)]
        return [f"{name} = {_value(entry['value'])}", *_bracketed(pools)] if wanted or pools else []

    def _result(self, entry: ResultStep) -> list[Span]:
        """Told where no throw accounts for it."""
        value, condition = entry["value"], entry["condition"]
        overrules = value in ("success", "failure") and any(outcome != value for outcome in self.outcomes)
        if not (overrules or (condition and self.reads_faces)):
            return []
        why, line = f", by the line at {entry.get('place')}", condition.removeprefix("else ")
        if line.startswith("if "):
            why = f", because {line.removeprefix('if ')}"
        elif line.startswith("result "):
            why = f", by the rule: {line.removeprefix('result ')}"
        elif line == "else":
            why = ", because no `if` before it held"
        return ["Result: ", (_value(value), _OUTCOME_STYLES.get(str(value), "strong")), why]


def _is_just_faces(value: Shown, pools: Sequence[DiceStep]) -> bool:
    return isinstance(value, list) and len(pools) == 1 and Counter(value) == Counter(standing(pools[0]))
