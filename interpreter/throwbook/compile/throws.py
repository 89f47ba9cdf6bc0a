"""Lowers the line of dice in a task or a table, with its DMs. A throw is written here and nowhere else."""

from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.base.words import in_words
from throwbook.compile import calls
from throwbook.compile.composing import chosen, into, kept, rolls
from throwbook.compile.fitting import condition, need
from throwbook.compile.scope import Local, Lowered, Scope, origin
from throwbook.program import code, marks
from throwbook.program.code import Binary, Const, Declared, Expr, Slot, Stmt
from throwbook.program.definitions import ThrowSlots
from throwbook.program.dice import DiceSum, Pool
from throwbook.program.types import FLAG, NUMBER
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

MODIFIERS = (tree.Modifier, tree.Include, tree.Limit)

_REFEREE = code.Noted(marks.Modified(None, "referee", "referee", if_any=True), code.RefereeDM())
_NATURAL = marks.Natural()
_NO_REASON = Const(-1)
_NO_TERMS: Mapping[tree.Line, Lowered] = {}


class Opening(NamedTuple):
    """Where the DMs go in a line of dice, and what those of overlays can name there."""

    rolling: Stmt
    aiming: Sequence[Stmt]
    """What works out the target."""
    slot: int
    """For their sum."""
    own: Mapping[tree.Line, Lowered]
    """The DMs that the rule was written with."""
    locals: Mapping[str, Local]
    ended: Mapping[str, Span]
    uses: Sequence[str]


class Thrown(NamedTuple):
    statement: code.Note
    """It starts once the dice and the DMs are known. `modified` gives the whole."""
    opening: Opening
    slots: ThrowSlots
    arm: Expr
    """Which `on` block or row it leads to."""
    again: Stmt | None = None


def is_overlaid_dm(part: tree.Part) -> bool:
    return part.changed_by is not None and isinstance(part, MODIFIERS)


def modifiers(parts: Sequence[tree.RulePart], scope: Scope, ready: Mapping[tree.Line, Lowered] = _NO_TERMS) -> Lowered:
    """The sum of the DMs among these, within their limit."""
    terms, limit = list[Lowered](), None
    seen: dict[str, tree.Line] = {}
    for part in parts:
        if type(part) is tree.Limit:
            what, limit = "a limit", part
        elif type(part) is tree.Modifier or type(part) is tree.Include:
            what = f"the DM {part.name}" if type(part) is tree.Modifier else ""
            terms.append(ready.get(part) or _modifier(part, scope))
        else:
            continue
        if what and (first := seen.setdefault(what.lower(), part)) is not part and not part.added:
            scope.report.error("duplicate-name", f"{scope.owner.name} has {what} twice.", part.at, [first.at])
    total = _total(terms, scope)
    if limit is None:
        return total
    total = kept(total, scope)
    low, high = scope.catalogue.as_numbers(NUMBER, *scope.catalogue.bounds(limit, NUMBER, limit.at))
    excess = Binary("-", code.Bounded(total.code, low, high, at=limit.at), total.code)
    noted = code.Noted(marks.Modified(origin(limit), "limit", "limit", if_any=True), excess)
    return total._replace(code=Binary("+", total.code, noted))


def _total(terms: Sequence[Lowered], scope: Scope) -> Lowered:
    if not any(term.before for term in terms):
        return Lowered(code.Total([term.code for term in terms]) if len(terms) != 1 else terms[0].code, NUMBER)
    # A running sum, so that the odds never hold more than one DM's dice.
    slot = scope.new_slot()
    body: list[Stmt] = [code.Assign(slot, code.ZERO)]
    for term in terms:
        body += [*term.before, code.Assign(slot, Binary("+", Slot(slot), term.code))]
    return Lowered(Slot(slot), NUMBER, body)


def _modifier(part: tree.Modifier | tree.Include, scope: Scope) -> Lowered:
    scope.line = part
    name = part.name if isinstance(part, tree.Modifier) else part.call.name
    test = part.condition and condition(part.condition, scope)
    label = (part.label if isinstance(part, tree.Modifier) else None) or in_words(name)
    mark = marks.Modified(origin(part), name, label, True, written(part.condition) if part.condition else "")
    if isinstance(part, tree.Include):
        found = calls.call(part.call, scope, spread=True)
    else:
        found = need(part.value, scope, NUMBER, f"DM {name}")
        found = found.with_code(code.Noted(mark, found.code))
    if not test:
        return found
    return chosen(test, found, Lowered(code.Noted(replace(mark, applied=False), code.ZERO), NUMBER), NUMBER, scope)


def _opened(
    dice: Lowered, aiming: Sequence[Stmt], parts: Sequence[tree.RulePart], slots: ThrowSlots, scope: Scope
) -> tuple[Opening, Stmt]:
    """Also gives what adds the DMs to the dice."""
    rolling, dms = code.Note(_NATURAL, body=into(slots.natural, dice)), scope.new_slot()
    own: dict[tree.Line, Lowered] = {
        part: _modifier(part, scope)
        for part in parts
        if (type(part) is tree.Modifier or type(part) is tree.Include) and not part.changed_by
    }
    opening = Opening(rolling, aiming, dms, own, {**scope.locals}, {**scope.ended}, [*scope.uses])
    return opening, code.Assign(slots.total, Binary("+", Slot(slots.natural), Slot(dms)))


def modified(thrown: Thrown, parts: Sequence[tree.RulePart], scope: Scope) -> Stmt:
    """The whole line of dice, with the DMs among `parts`. `scope` is put back to how it stood there."""
    opening, note = thrown.opening, thrown.statement
    scope.locals, scope.ended, scope.uses = {**opening.locals}, {**opening.ended}, dict.fromkeys(opening.uses)
    scope.implicit, scope.mistakes = {}, 0
    dms = modifiers(parts, scope, opening.own)
    before = [*opening.aiming, *dms.before, code.Assign(opening.slot, Binary("+", dms.code, _REFEREE))]
    # A missing input should come to light before anyone is asked to pick up dice.
    first = [opening.rolling, *before] if len(before) > 1 and rolls(before) else [*before, opening.rolling]
    return replace(note, body=[*first, *note.body])


def _name(scope: Scope, slots: ThrowSlots, at: Span) -> None:
    named = ("total", slots.total), ("margin", slots.margin), ("natural", slots.natural), ("succeeded", slots.succeeded)
    for name, slot in named:
        if slot is not None:
            local = Local(slot, Declared(name, FLAG if name == "succeeded" else NUMBER, at), fixed=True)
            (scope.locals if name in ("total", "margin") else scope.implicit).setdefault(name, local)


def throw(part: tree.Throw, parts: Sequence[tree.RulePart], scope: Scope) -> Thrown:
    assert part.dice and part.target
    dice, target = need(part.dice, scope, NUMBER, "`throw`"), need(part.target.value, scope, NUMBER, "A target")
    natural, total, margin, succeeded = (scope.new_slot() for _ in range(4))
    slots = ThrowSlots(natural, total, margin, succeeded)
    needed = (target := kept(target, scope)).code
    opening, adding = _opened(dice, target.before, parts, slots, scope)
    _name(scope, slots, part.at)
    ends = (Slot(total), needed) if part.target.needs == "at least" else (needed, Slot(total))
    settle: list[Stmt] = [code.Assign(margin, Binary("-", *ends)), code.Assign(succeeded, Binary("at least", *ends))]
    lines = sorted((each for each in parts if isinstance(each, tree.Settle)), key=lambda each: each.verdict != "fail")
    reason: Expr = Slot(scope.new_slot()) if lines else _NO_REASON
    if isinstance(reason, Slot):
        settle += _settled(lines, reason.slot, succeeded, scope)
    reasons = [marks.Reason(origin(each), each.name or "", written(each.condition)) for each in lines]
    packs = dict.fromkeys(each.at.pack for each in (part.dice, part.target) if each.at.pack != scope.owner.at.pack)
    source = replace(origin(part), changed_by=", ".join(packs)) if part.changed_by and packs else origin(part)
    mark = marks.Threw(source, part.target.needs, reasons)
    shown = [Slot(natural), Slot(total), needed, Slot(succeeded), reason]
    again = code.Note(replace(mark, again=True), shown, [opening.rolling, adding, *settle])
    return Thrown(code.Note(mark, shown, [adding, *settle]), opening, slots, Slot(succeeded), again)


def _settled(lines: Sequence[tree.Settle], reason: int, succeeded: int, scope: Scope) -> list[Stmt]:
    """The first line that holds decides, and those that fail come first."""
    body: list[Stmt] = [code.Assign(reason, _NO_REASON)]
    for index, line in enumerate(lines):
        scope.line = line
        test = condition(line.condition, scope)
        decide = [code.Assign(reason, Const(index)), code.Assign(succeeded, Const(line.verdict == "succeed"))]
        body.append(code.when(Binary("is", Slot(reason), _NO_REASON), [*test.before, code.when(test.code, decide)]))
    return body


def roll(
    part: tree.Roll | None, rows: Mapping[tree.Row, marks.Origin], parts: Sequence[tree.RulePart], scope: Scope
) -> Thrown:
    """With no `roll` line, the rows go by their weights."""
    at = part.at if part else scope.owner.at
    dice, ranges = (need(part.dice, scope, NUMBER, "`roll`"), _ranges(rows, scope)) if part else _weighted(rows, scope)
    slots, arm = ThrowSlots(scope.new_slot(), scope.new_slot()), scope.new_slot()
    opening, adding = _opened(dice, (), parts, slots, scope)
    _name(scope, slots, at)
    total, reached = Slot(slots.total), Slot(arm)
    body = [adding, code.Assign(arm, row_for(total, ranges, scope.owner.words, at))]
    read = [
        marks.RowRead(rows[row], row.name.lower(), low, high) for row, (low, high) in zip(rows, ranges, strict=True)
    ]
    mark = marks.RolledOn(origin(part) if part else marks.Origin(at), read)
    return Thrown(code.Note(mark, [Slot(slots.natural), total, reached], body), opening, slots, reached)


def row_for(number: Expr, ranges: Sequence[tree.Range], name: str, at: Span) -> Expr:
    ordered = sorted(ranges, key=lambda each: -limits.NUMBER - 1 if each.low is None else each.low)
    gaps = any(a.high is not None and b.low is not None and b.low > a.high + 1 for a, b in pairwise(ordered))
    return code.RowFor(number, [each.low for each in ranges], [each.high for each in ranges], name, gaps, at=at)


def _ranges(rows: Collection[tree.Row], scope: Scope) -> list[tree.Range]:
    for row in rows:
        if row.range is None:
            message = (
                f"{scope.owner.name} has a `roll` line, so each row starts with its numbers, as in `2-5 {row.name}`."
            )
            scope.mistake(message, row.at, code="misplaced")
    return [row.range or tree.Range(0, 0) for row in rows]


def _weighted(rows: Collection[tree.Row], scope: Scope) -> tuple[Lowered, list[tree.Range]]:
    weights = [1 if row.weight is None else row.weight for row in rows]
    for row, weight in zip(rows, weights, strict=True):
        if weight < 1:
            scope.mistake("A weight is at least 1. To leave a row out, remove it.", row.at)
    tops = list(accumulate(weights))
    if tops and tops[-1] > limits.WEIGHTS:
        scope.mistake(
            f"These weights add up to more than the limit of {limits.WEIGHTS:,}.", scope.owner.at, code="limit"
        )
    die = Const(DiceSum((Pool(1, tops[-1] if tops else 1),)))
    draw = code.Draw(scope.new_slot(), code.Rolled(die, scope.owner.words), scope.owner.at)
    ranges = [tree.Range(top - weight + 1, top) for top, weight in zip(tops, weights, strict=True)]
    return Lowered(Slot(draw.slot), NUMBER, [draw]), ranges
