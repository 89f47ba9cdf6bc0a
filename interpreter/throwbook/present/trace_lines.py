"""A roll as a person reads it: what happened, and then why."""

from collections.abc import Iterator
from typing import Any

from throwbook.base.tree import Node, capitalised, in_words
from throwbook.present.text import Line, Span
from throwbook.runtime.outcome import Roll, entries
from throwbook.runtime.things import spoken

_TITLE_WIDTH = 26
_OUTCOME_STYLES = {"success": "good", "failure": "bad"}


def roll_lines(roll: Roll, verbose: bool = False) -> list[Line]:
    lines: list[Line] = [[(roll.headline, "strong")], [], *trace_lines(roll.trace, verbose)]
    if roll.unused_dm:
        lines.append([(f"Nothing was thrown, so the DM of {roll.unused_dm:+} was not used.", "warn")])
    if changed := roll.changed:
        lines += [[], *(glance_line(title, facts) for title, facts in changed.items())]
    return lines


def glance_line(title: str, facts: list[str]) -> Line:
    return [(capitalised(title), "strong"), ": ", ", ".join(facts)]


def trace_lines(trace: list[Node], verbose: bool = False) -> list[Line]:
    return list(_Writer(verbose).steps(trace, 0))


def _has_dice(steps: list[Node]) -> bool:
    return any(entry["step"] in ("dice", "pick") for entry in entries(steps))


def _by(entry: Node) -> list[Span]:
    return [(f" [{entry['changed_by']}]", "changed")] if "changed_by" in entry else []


def _faces(working: list[Node]) -> list[Span]:
    pools = [entry for entry in working if entry["step"] == "dice"]
    texts = [
        (" " if pool["total"] != sum(pool["faces"]) else "+").join(map(str, pool["faces"])) or "no dice"
        for pool in pools
    ]
    return [(", ".join(texts), "dice")] if texts else []


def _value(value: Any) -> str:
    return "unknown" if value is None else spoken(tuple(value) if isinstance(value, list) else value)


class _Writer:
    def __init__(self, verbose: bool) -> None:
        self.verbose = verbose
        self.in_view: list[str] = []
        """The things of the rules around this one, which need not be named again."""

    def steps(self, steps: list[Node], level: int) -> Iterator[Line]:
        for entry in steps:
            if entry["step"] == "rule":
                yield from self._rule(entry, level)
            elif entry["step"] in ("throw", "roll"):
                yield ["  " * level, *self._throw(entry)]
                yield from self._details(entry, level + 1)
            else:
                yield from self.steps([each for each in entry.get("working", ()) if each["step"] != "dice"], level)
                if spans := self._other(entry):
                    yield ["  " * level, *spans, *_by(entry)]
                    yield from self._details(entry, level + 1)

    def _rule(self, rule: Node, level: int) -> Iterator[Line]:
        steps, outer = rule["steps"], self.in_view
        at = next((index for index, entry in enumerate(steps) if entry["step"] in ("throw", "roll")), None)
        if level and not self.verbose and at is None and "changed_by" not in rule:
            yield from self.steps(steps, level)
            return
        new = [thing for thing in rule.get("things", ()) if thing not in outer]
        title = "  " * level + rule["title"] + (f" ({', '.join(new)})" if new and level else "")
        self.in_view = outer + new
        if at is not None and not _has_dice(steps[:at]):
            yield [(title.ljust(_TITLE_WIDTH), "strong"), "  ", *self._throw(steps[at]), *_by(rule)]
            yield from self._details(steps[at], level + 1)
            yield from self.steps(steps[:at] + steps[at + 1 :], level + 1)
        else:
            yield [(title, "strong"), *_by(rule)]
            yield from self.steps(steps, level + 1)
        self.in_view = outer

    def _throw(self, entry: Node) -> list[Span]:
        spans = _faces(entry["working"])
        if entry["rolled"] != sum(face for pool in entry["working"] for face in pool.get("faces", ())):
            spans.append(f" ({entry['rolled']})")
        spans += [*self._dms(entry), f"  = {entry['total']}"]
        if "row" not in entry:
            target, ends = entry["target"], ("+", " or more") if entry["needs"] == "at least" else ("-", " or less")
            outcome = entry["outcome"], _OUTCOME_STYLES[entry["outcome"]]
            return [*spans, f", needs {target}{ends[target < 0]}", *_by(entry), "   ", outcome]
        read_as = f", read as {entry['read_as']}" if "read_as" in entry else ""
        row = entry["row"]
        return [*spans, read_as, *_by(entry), f"   row {row['range']}: ", (in_words(row["name"]), "strong"), *_by(row)]

    def _dms(self, entry: Node) -> list[Span]:
        counted = (dm for dm in entry["DMs"] if dm["applied"] and (dm["value"] or self.verbose or "changed_by" in dm))
        return [span for dm in counted for span in (f"  {dm['value']:+} {in_words(dm['name'])}", *_by(dm))]

    def _details(self, entry: Node, level: int) -> Iterator[Line]:
        if entry["step"] in ("throw", "roll"):
            yield from self.steps([each for each in entry["working"] if each["step"] != "dice"], level)
        if not self.verbose:
            return
        for dm in entry.get("DMs", ()):
            if not dm["applied"]:
                yield [
                    "  " * level,
                    (f"no DM for {in_words(dm['name'])}: only if {dm['condition']}", "faint"),
                    *_by(dm),
                ]
        for each in (entry, *(dm for dm in entry.get("DMs", ()) if dm["applied"])):
            for ruling in each.get("rulings", ()):
                yield ["  " * level, (f"Ruling: {ruling}", "faint")]

    def _other(self, entry: Node) -> list[Span]:
        """Nothing, for the entries that only the verbose trace tells."""
        wanted = self.verbose or "changed_by" in entry
        faces = _faces(entry.get("working", []))
        dice: list[Span] = ["  (", *faces, ")"] if faces else []
        match entry["step"]:
            case "dice":
                return [f"{entry['dice']}: ", *_faces([entry]), f" = {entry['total']}" * (len(entry["faces"]) != 1)]
            case "lookup":
                return [f"{entry['title']}: {_value(entry['keys'])} gives {_value(entry['value'])}"]
            case "DMs" if self._dms(entry) or self.verbose:
                return [f"{entry['title']}:", *self._dms(entry), f"  = {entry['total']}"]
            case "pick":
                faces = ["  (", (", ".join(map(str, entry["faces"])), "dice"), ")"] if entry["faces"] else []
                return [f"Picked from {entry['among']}: {_value(entry['picked'])}", *faces]
            case "set" if wanted or dice or (entry["thing"] and entry["from"] != entry["to"]):
                what = capitalised(f"{entry['thing']} {in_words(entry['field'])}".strip())
                held = f", held there from {_value(entry['unbounded'])}" if "unbounded" in entry else ""
                return [f"{what}: {_value(entry['from'])} -> {_value(entry['to'])}{held}", *dice]
            case "let" | "value" if wanted or dice:
                return [f"{in_words(entry['name'])} = {_value(entry['value'])}", *dice]
            case "branch" | "say" if wanted:
                return [(entry["text"], "faint")]
            case "on" if wanted:
                return [(f"on {entry['name']}", "faint")]
            case "row" if self.verbose and "text" in entry:
                return [(entry["text"], "faint")]
        return []
