"""Checks the ranges of tables and lookups against the totals that can reach them."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import range_text
from throwbook.compile.lints.findings import Dice
from throwbook.compile.lints.totals import ANY, Totals, told
from throwbook.packs.layered import Layered
from throwbook.syntax import tree


class _Ranged(NamedTuple):
    low: float
    high: float
    order: int
    numbers: tree.Range
    line: tree.Row | tree.Cell
    word: str = "row"

    def __str__(self) -> str:
        numbers = range_text(*self.numbers)
        named = isinstance(self.line, tree.Row) and self.line.name != numbers and self.line.name
        return f"{self.word} {numbers} {named}" if named else f"{self.word} {numbers}"


def _ranged(numbers: tree.Range, order: int, line: tree.Row | tree.Cell, word: str = "row") -> _Ranged:
    low, high = numbers
    return _Ranged(-inf if low is None else low, inf if high is None else high, order, numbers, line, word)


def check_table(
    table: Layered, roll: tree.Roll, lines: Sequence[tree.RulePart], dice: Dice | None, report: Report
) -> None:
    """Without `dice`, only what is wrong whatever they show."""
    written = [each for each in lines if type(each) is tree.Row]
    rows = sorted([_ranged(row.range, order, row) for order, row in enumerate(written) if row.range])
    if len(rows) < len(written) or not _check_ranges(table, rows, dice and dice.total, report) or not dice:
        return
    name, first, last = table.definition.name, rows[0], max(rows, key=lambda row: row.high)
    # DMs may carry a total past the end rows, and inputs among the dice act like DMs.
    if dice.natural.exact and (dice.natural.low < first.low or dice.natural.high > last.high):
        for row, beyond in ((first, (-inf, first.low - 1)), (last, (last.high + 1, inf))):
            if missing := [both for each in dice.natural.within(*beyond) for both in dice.total.within(*each)]:
                message = f"The dice of {name} can come to {told(missing)}, which no row covers."
                report.error("uncovered-total", message, *_blame(table, [row.line, roll]))
    stretches = dice.total.stretches
    for row in rows if stretches != ANY.stretches else ():
        # A total past the end reads as the end row.
        low, high = -inf if row is first else row.low, inf if row is last else row.high
        index = bisect_left(stretches, low, key=lambda stretch: stretch[1])
        if index == len(stretches) or stretches[index][0] > high:
            message = f"No dice and DMs of {name} can reach {row}."
            report.warn("unreachable-row", message, _blame(table, [row.line, roll])[0])


def check_lookup(lookup: Layered, cells: Sequence[tree.Cell], report: Report) -> None:
    for word in ("row", "column"):
        firsts: dict[tree.Range, _Ranged] = {}
        for cell in cells:
            key = cell.row if word == "row" else cell.column
            if isinstance(key, tree.Range) and key not in firsts:
                firsts[key] = _ranged(key, len(firsts), cell, word)
        _check_ranges(lookup, sorted(firsts.values()), ANY, report)


def _check_ranges(owner: Layered, rows: Sequence[_Ranged], reach: Totals | None, report: Report) -> bool:
    """Reports gaps and overlaps. False if the rows are too muddled to say more."""
    backwards = [row for row in rows if row.low > row.high]
    for row in backwards:
        message = f"The range {row.low}-{row.high} runs backwards. Did you mean {row.high}-{row.low}?"
        report.error("backwards-range", message, row.line.at)
    if backwards or not rows:
        return False
    name, previous = owner.definition.name, rows[0]
    for row in rows[1:]:
        if row.low <= previous.high:
            shared = row.low, min(row.high, previous.high)
            # Rows may share numbers that the dice skip, as D66 skips 17 to 20.
            inside = reach and reach.low <= shared[0] and shared[1] <= reach.high
            if both := reach.within(*shared) if reach and inside else [shared]:
                message = f"In {name}, {previous} and {row} both cover {told(both)}."
                report.error("table-overlap", message, *_blame(owner, [row.line, previous.line]))
        elif row.low > previous.high + 1 and reach and (missing := reach.within(previous.high + 1, row.low - 1)):
            message = f"{name} has no {row.word} for {told(missing)}, between {previous} and {row}."
            report.error("table-gap", message, *_blame(owner, [row.line, previous.line]))
        if row.high > previous.high:
            previous = row
    return True


def _blame(owner: Layered, lines: Sequence[tree.Line]) -> tuple[Span, list[Span]]:
    """An overlay's line comes first, since its author can mend it."""
    places = [line.at for line in sorted(lines, key=lambda line: not line.changed_by)]
    if owner.amended_by and not any(line.changed_by for line in lines):
        removals = (each.by for each in reversed(owner.removed) if isinstance(each.part, (tree.Row, tree.Cell)))
        places.insert(0, next(removals, owner.amended_by[-1]))
    return places[0], [place for place in places[1:] if place.line != places[0].line or place.file != places[0].file]
