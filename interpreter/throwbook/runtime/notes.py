"""Turns the program's notes into closures that write the trace."""

from collections.abc import Callable
from operator import itemgetter
from typing import TypeAlias, assert_never, cast

from throwbook.base.words import range_text
from throwbook.program import marks
from throwbook.program.definitions import OnDemand
from throwbook.program.marks import Mark, Origin
from throwbook.program.values import Thing, Value, Worded, plain
from throwbook.runtime.closures import Compiler
from throwbook.runtime.run import Evaluate, Frame, Run
from throwbook.runtime.trace import (
    BlockStep,
    LookupStep,
    ModifierStep,
    Placed,
    RollStep,
    RowFound,
    SetStep,
    Shown,
    Step,
    ThrowStep,
)

GetValues: TypeAlias = Callable[[Frame, Run], list[Value]]
GetNumbers: TypeAlias = Callable[[Frame, Run], list[int]]

_LETTERS_A_STEP = 20
_VALUE = itemgetter("value")

add_origin = cast(Callable[[Placed, Placed], None], dict.update)


def placed(origin: Origin | None) -> Placed:
    if origin is None:
        return {}
    found: Placed = {"pack": origin.at.pack, "place": str(origin.at)}
    if origin.changed_by:
        found["changed_by"] = origin.changed_by
    if origin.rulings:
        found["rulings"] = list(origin.rulings)
    return found


def shown(value: Value, run: Run, origin: Origin) -> Shown:
    """The trace repeats what it shows, so text counts by its length."""
    if value is None or isinstance(value, int):
        return value
    if type(value) is str:
        run.spend(1 + len(value) // _LETTERS_A_STEP, origin.at)
        return value
    items = [item.text if isinstance(item, Worded) else plain(item) for item in _listed(value)]
    run.spend(sum(1 + len(str(item)) // _LETTERS_A_STEP for item in items), origin.at)
    return items if isinstance(value, tuple) else items[0]


def _listed(value: Value) -> tuple[Value, ...]:
    return value if isinstance(value, tuple) else (value,)


def noting(mark: Mark, body: Evaluate, values: GetValues, compiler: Compiler) -> Evaluate:
    """Gives what `body` gives: the value of an expression, or None for statements."""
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
            return _summed(mark, body, values)
        case marks.LookedUp():
            return _looked_up(mark, body, values)
        case marks.Counted():
            return _counted(mark, body, values)
        case marks.Named() | marks.Changed():
            return _with_working(mark, body, values)
        case marks.Entered() | marks.Told() | marks.Decided():
            return _plainly(mark, body, values)
        case _:
            assert_never(mark)


def _bulk(mark: Mark) -> int:
    """What the words that each entry repeats count as."""
    texts = [value for value in vars(mark).values() if isinstance(value, str)]
    origins = [value for value in vars(mark).values() if isinstance(value, Origin)]
    return sum(map(len, (*texts, *(ruling for origin in origins for ruling in origin.rulings)))) // 100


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
    origin = placed(mark.origin)

    def row_found(index: int) -> RowFound:
        row = mark.rows[index]
        return {"step": "row", **placed(row.origin), "name": row.name, "range": range_text(row.low, row.high)}

    rows = OnDemand(row_found)

    def rolled_on(frame: Frame, run: Run) -> None:
        around, outer_dice = run.account, run.working
        account = run.account = []
        body(frame, run)
        rolled, total, index = values(frame, run)
        row = mark.rows[index]
        entry: RollStep = {
            "step": "roll",
            "working": run.working,
            "rolled": rolled,
            "DMs": account,
            "total": total,
            "row": rows[index].copy(),
            "outcome": row.name,
        }
        add_origin(entry, origin)
        if (nearest := _nearest(total, row.low, row.high)) != total:
            entry["read_as"] = nearest
        run.trace.append(entry)
        run.account, run.working = around, outer_dice

    return rolled_on


def _nearest(number: int, low: int | None, high: int | None) -> int:
    return low if low is not None and number < low else high if high is not None and number > high else number


def _summed(mark: marks.Summed, body: Evaluate, values: GetValues) -> Evaluate:
    origin = placed(mark.origin)

    def summed(frame: Frame, run: Run) -> Value:
        around = run.account
        account = run.account = []
        try:
            value = body(frame, run)
        finally:
            run.account = around
        total = sum(map(_VALUE, account))
        run.trace.append(
            {"step": "DMs", **origin, "name": mark.name, "title": mark.title, "DMs": account, "total": total}
        )
        return value

    return summed


def _looked_up(mark: marks.LookedUp, body: Evaluate, values: GetValues) -> Evaluate:
    origin, ranged = placed(mark.origin), any(end is not None for end in mark.ends)

    def looked_up(frame: Frame, run: Run) -> Value:
        value, keys = body(frame, run), [*map(plain, values(frame, run))]
        entry: LookupStep = {
            "step": "lookup",
            "name": mark.name,
            "title": mark.title,
            "keys": keys,
            "value": shown(value, run, mark.origin),
        }
        add_origin(entry, origin)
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


def _with_working(mark: marks.Named | marks.Changed, body: Evaluate, values: GetValues) -> Evaluate:
    origin = placed(mark.origin)

    def with_working(frame: Frame, run: Run) -> Value:
        outer = run.trace
        working: list[Step] = []
        run.trace = working
        try:
            value = body(frame, run)
        finally:
            run.trace = outer
        found = values(frame, run)
        if isinstance(mark, marks.Named):
            named = shown(found[0] if found else value, run, mark.origin)
            outer.append({"step": mark.step, **origin, "name": mark.name, "value": named, "working": working})
        else:
            outer.append(_change(mark, origin, found, working, run))
        return value

    return with_working


def _change(mark: marks.Changed, origin: Placed, values: list[Value], working: list[Step], run: Run) -> SetStep:
    thing: Thing | None = None
    if mark.name:
        field, old, new = mark.name, values[1], values[2]
    else:
        thing, field, old = run.journal[-1]
        old, new = thing.absent if old is None else old, dict.__getitem__(thing.fields, field)
    entry: SetStep = {
        "step": "set",
        "path": f"{thing.path}.{field}" if thing else field,
        "thing": thing.title if thing else "",
        "field": field,
        "from": shown(old, run, mark.origin),
        "to": shown(new, run, mark.origin),
        "working": working,
    }
    add_origin(entry, origin)
    if mark.helper:
        entry["helper"] = True
    if new != values[0]:
        entry["unbounded"] = shown(values[0], run, mark.origin)
    return entry


def _plainly(mark: marks.Entered | marks.Told | marks.Decided, body: Evaluate, values: GetValues) -> Evaluate:
    origin = placed(mark.origin)

    def entered(frame: Frame, run: Run) -> None:
        assert isinstance(mark, marks.Entered)
        entry: BlockStep = {"step": mark.step, "name": mark.name}
        add_origin(entry, origin)
        for text in values(frame, run):
            entry["text"] = str(text)
        run.trace.append(entry)

    def told(frame: Frame, run: Run) -> None:
        assert isinstance(mark, marks.Told)
        text = str(values(frame, run)[0])
        run.trace.append({"step": mark.step, **origin, "text": text})

    def decided(frame: Frame, run: Run) -> Value:
        assert isinstance(mark, marks.Decided)
        said = shown(value := body(frame, run), run, mark.origin)
        run.trace.append({"step": "result", **origin, "value": said, "condition": mark.condition})
        return value

    return entered if isinstance(mark, marks.Entered) else told if isinstance(mark, marks.Told) else decided
