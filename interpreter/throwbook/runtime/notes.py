"""Turns the program's notes into closures that write the trace."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import TypeAlias, assert_never, cast

from throwbook.base.words import range_text
from throwbook.program import marks
from throwbook.program.code import Const, Expr
from throwbook.program.definitions import OnDemand
from throwbook.program.marks import Mark, Origin
from throwbook.program.values import Value, Worded, plain, unwatched
from throwbook.runtime.closures import Compiler, GetValues
from throwbook.runtime.run import Evaluate, Frame, Run
from throwbook.runtime.trace import (
    BlockStep,
    LookupStep,
    ModifierStep,
    NamedStep,
    ResultStep,
    RollStep,
    SetStep,
    Shown,
    SumStep,
    TextStep,
    ThrowStep,
    add_origin,
    placed,
)

GetNumbers: TypeAlias = Callable[[Frame, Run], list[int]]

_LETTERS_A_STEP = 20
_VALUE = itemgetter("value")


def shown(value: Value, run: Run, origin: Origin) -> Shown:
    """The trace repeats what it shows, so text counts by its length."""
    if type(value) is str:
        if len(value) >= _LETTERS_A_STEP:
            run.spend(len(value) // _LETTERS_A_STEP, origin.at)
        return value
    if value is None or isinstance(value, int):
        return value
    items, steps = [], 0
    for item in value if type(value) is tuple else (value,):
        items.append(told := item.text if isinstance(item, Worded) else plain(item))
        steps += 1 + len(str(told)) // _LETTERS_A_STEP
    run.spend(steps, origin.at)
    return items if type(value) is tuple else items[0]


def noting(mark: Mark, body: Evaluate, details: Sequence[Expr], compiler: Compiler) -> Evaluate:
    """Gives what `body` gives: the value of an expression, or None for statements."""
    values = compiler.arguments(details)
    compiler.weight += _bulk(mark)
    match mark:
        case marks.Modified():
            return _modified(mark, cast("Callable[[Frame, Run], int]", body))
        case marks.Threw() | marks.RolledOn():
            numbers = cast(GetNumbers, values)
            return _threw(mark, body, numbers) if isinstance(mark, marks.Threw) else _rolled_on(mark, body, numbers)
        case marks.Natural():
            return _natural(body)
        case marks.Summed():
            return _summed(mark, body)
        case marks.LookedUp():
            return _looked_up(mark, body, values)
        case marks.Counted():
            return _counted(mark, body, values)
        case marks.Named():
            return _named(mark, body, values if details else None)
        case marks.Changed():
            return _changed(mark, body, values)
        case marks.Entered() | marks.Told():
            return _told(mark, details[0] if details else None, values)
        case marks.Decided():
            return _decided(mark, body)
        case _:
            assert_never(mark)


def _bulk(mark: Mark) -> int:
    """What the words that each entry repeats count as."""
    letters = 0
    for value in vars(mark).values():
        if type(value) is str:
            letters += len(value)
        elif type(value) is Origin:
            letters += sum(map(len, value.rulings))
    return letters // 100


def _modifier(mark: marks.Modified, amount: int) -> ModifierStep:
    entry: ModifierStep = {
        "step": "DM",
        "name": mark.name,
        "label": mark.label,
        "applied": mark.applied,
        "value": amount,
    }
    add_origin(entry, placed(mark.origin))
    if mark.condition:
        entry["condition"] = mark.condition
    return entry


def fixed_modifier(mark: marks.Modified, amount: int, compiler: Compiler) -> Evaluate:
    """Most DMs are a plain number, or do not apply."""
    entry = _modifier(mark, amount)
    compiler.weight += _bulk(mark) + 1

    def modified(frame: Frame, run: Run) -> int:
        run.account.append(entry.copy())
        return amount

    return modified


def _modified(mark: marks.Modified, value: Callable[[Frame, Run], int]) -> Evaluate:
    start, always = _modifier(mark, 0), not mark.if_any

    def modified(frame: Frame, run: Run) -> int:
        if (amount := value(frame, run)) or always:
            entry = start.copy()
            entry["value"] = amount
            run.account.append(entry)
        return amount

    return modified


def _natural(body: Evaluate) -> Evaluate:
    def natural(frame: Frame, run: Run) -> None:
        outer = run.trace
        working = run.trace = []
        body(frame, run)
        run.trace, run.working = outer, working

    return natural


def _threw(mark: marks.Threw, body: Evaluate, values: GetNumbers) -> Evaluate:
    again = mark.again
    blank: ThrowStep = {
        "step": "throw",
        "working": [],
        "rolled": 0,
        "DMs": [],
        "total": 0,
        "target": 0,
        "needs": mark.needs,
        "outcome": "failure",
    }
    add_origin(blank, placed(mark.origin))

    def threw(frame: Frame, run: Run) -> None:
        around, outer_dice, entry = run.account, run.working, blank.copy()
        entry["DMs"] = account = run.account = []
        body(frame, run)
        entry["rolled"], entry["total"], entry["target"], succeeded, reason = values(frame, run)
        entry["working"] = run.working
        if succeeded:
            entry["outcome"] = "success"
        if again:
            entry["again"] = True
            account += next(earlier["DMs"] for earlier in reversed(run.trace) if earlier["step"] == "throw")
            run.spend(len(account), mark.origin.at)
        if reason >= 0:
            line = mark.reasons[reason]
            entry["because"] = {**placed(line.origin), "name": line.name, "condition": line.condition}
        run.trace.append(entry)
        run.account, run.working = around, outer_dice

    return threw


def _rolled_on(mark: marks.RolledOn, body: Evaluate, values: GetNumbers) -> Evaluate:
    def blank_for(index: int) -> tuple[RollStep, int | None, int | None]:
        row = mark.rows[index]
        blank: RollStep = {
            "step": "roll",
            "working": [],
            "rolled": 0,
            "DMs": [],
            "total": 0,
            "row": {"step": "row", **placed(row.origin), "name": row.name, "range": range_text(row.low, row.high)},
            "outcome": row.name,
        }
        add_origin(blank, placed(mark.origin))
        return blank, row.low, row.high

    blanks = OnDemand(blank_for)

    def rolled_on(frame: Frame, run: Run) -> None:
        around, outer_dice = run.account, run.working
        account = run.account = []
        body(frame, run)
        rolled, total, index = values(frame, run)
        blank, low, high = blanks[index]
        entry = blank.copy()
        entry["working"], entry["rolled"], entry["DMs"] = run.working, rolled, account
        entry["total"], entry["row"] = total, blank["row"].copy()
        if (nearest := _nearest(total, low, high)) != total:
            entry["read_as"] = nearest
        run.trace.append(entry)
        run.account, run.working = around, outer_dice

    return rolled_on


def _nearest(number: int, low: int | None, high: int | None) -> int:
    return low if low is not None and number < low else high if high is not None and number > high else number


def _summed(mark: marks.Summed, body: Evaluate) -> Evaluate:
    origin = placed(mark.origin)
    blank: SumStep = {"step": "DMs", **origin, "name": mark.name, "title": mark.title, "DMs": [], "total": 0}

    def summed(frame: Frame, run: Run) -> Value:
        around, entry = run.account, blank.copy()
        entry["DMs"] = account = run.account = []
        try:
            value = body(frame, run)
        finally:
            run.account = around
        if account:
            entry["total"] = sum(map(_VALUE, account))
        run.trace.append(entry)
        return value

    return summed


def _looked_up(mark: marks.LookedUp, body: Evaluate, values: GetValues) -> Evaluate:
    origin, ranged = mark.origin, any(end is not None for end in mark.ends)
    blank: LookupStep = {"step": "lookup", "name": mark.name, "title": mark.title, "keys": [], "value": None}
    add_origin(blank, placed(origin))

    def looked_up(frame: Frame, run: Run) -> Value:
        value, entry = body(frame, run), blank.copy()
        entry["keys"] = keys = [*map(plain, values(frame, run))]
        entry["value"] = shown(value, run, origin)
        if ranged:
            ends = zip(keys, mark.ends[::2], mark.ends[1::2], strict=True)
            if (read := [_nearest(key, low, high) if isinstance(key, int) else key for key, low, high in ends]) != keys:
                entry["read_as"] = read
        run.trace.append(entry)
        return value

    return looked_up


def _counted(mark: marks.Counted, body: Evaluate, values: GetValues) -> Evaluate:
    def counted(frame: Frame, run: Run) -> Value:
        left, [among] = body(frame, run), values(frame, run)
        for faces, entry in run.pools:
            if faces is among and all(count["condition"] != mark.condition for count in entry.get("counts", ())):
                kept = list(cast(tuple[int, ...], left))
                entry.setdefault("counts", []).append({"condition": mark.condition, "faces": kept})
                break
        return left

    return counted


def _named(mark: marks.Named, body: Evaluate, values: GetValues | None) -> Evaluate:
    origin = mark.origin
    blank: NamedStep = {"step": mark.step, **placed(origin), "name": mark.name, "value": None, "working": []}

    def named(frame: Frame, run: Run) -> Value:
        outer, entry = run.trace, blank.copy()
        entry["working"] = run.trace = []
        try:
            value = body(frame, run)
        finally:
            run.trace = outer
        entry["value"] = shown(value if values is None else values(frame, run)[0], run, origin)
        outer.append(entry)
        return value

    return named


def _changed(mark: marks.Changed, body: Evaluate, values: GetValues) -> Evaluate:
    local, origin = mark.name, mark.origin
    blank: SetStep = {"step": "set", "path": local, "thing": "", "field": local, "from": 0, "to": 0, "working": []}
    add_origin(blank, placed(origin))
    if mark.helper:
        blank["helper"] = True

    def changed(frame: Frame, run: Run) -> Value:
        outer, entry = run.trace, blank.copy()
        entry["working"] = run.trace = []
        try:
            value = body(frame, run)
        finally:
            run.trace = outer
        if local:
            unbounded, old, new = values(frame, run)
        else:
            [unbounded], (thing, field, old) = values(frame, run), run.journal[-1]
            old, new = thing.absent if old is None else old, unwatched(thing.fields, field)
            entry["path"], entry["thing"], entry["field"] = f"{thing.path}.{field}", thing.title, field
        entry["from"], entry["to"] = shown(old, run, origin), shown(new, run, origin)
        if new != unbounded:
            entry["unbounded"] = shown(unbounded, run, origin)
        outer.append(entry)
        return value

    return changed


def _told(mark: marks.Entered | marks.Told, text: Expr | None, values: GetValues) -> Evaluate:
    blank: BlockStep | TextStep
    if isinstance(mark, marks.Entered):
        blank = {"step": mark.step, "name": mark.name}
        add_origin(blank, placed(mark.origin))
    else:
        blank = {"step": mark.step, **placed(mark.origin), "text": ""}
    if type(text) is Const:
        blank["text"] = str(text.value)
    if text is None or type(text) is Const:
        return lambda frame, run: run.trace.append(blank.copy())

    def told(frame: Frame, run: Run) -> None:
        entry = blank.copy()
        entry["text"] = str(values(frame, run)[0])
        run.trace.append(entry)

    return told


def _decided(mark: marks.Decided, body: Evaluate) -> Evaluate:
    origin = mark.origin
    blank: ResultStep = {"step": "result", **placed(origin), "value": None, "condition": mark.condition}

    def decided(frame: Frame, run: Run) -> Value:
        entry = blank.copy()
        entry["value"] = shown(value := body(frame, run), run, origin)
        run.trace.append(entry)
        return value

    return decided
