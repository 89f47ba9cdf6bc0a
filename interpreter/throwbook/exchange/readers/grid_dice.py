"""Which dice a table of cells is rolled with."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.exchange.readers.dice_text import Mention, formula_in, mentions, speaks_of_rolling
from throwbook.exchange.readers.records import Grid, Record
from throwbook.exchange.tables import Table
from throwbook.syntax import printer
from throwbook.syntax.tree import Dice, Expression, Range

_COMMON_DICE = (2, 3, 4, 6, 8, 10, 12, 20, 30, 100, 1000)
_ONLY_A_NUMBER = re.compile(r"|#|n[or]?\.?|number|min|low|from", re.IGNORECASE)
_DIGIT_DICE = re.compile(r"\(?1?[dw]([2-9]{2,4})\)?", re.IGNORECASE)
_LONGEST_TITLE = 80


def is_title(line: str) -> bool:
    return len(line) <= _LONGEST_TITLE and not line.endswith(".")


def _lines_naming_dice(grid: Grid) -> Iterator[list[str]]:
    """The surest first. A sentence counts only if it speaks of rolling, unlike "You start with 3d6 coins."."""
    yield [line for line in grid.above[-1:] if is_title(line)]
    yield grid.headings[:1]
    yield [line for line in grid.above if is_title(line) or speaks_of_rolling(line)]
    yield from ([heading] for heading in grid.headings[1:])


def dice_over(grid: Grid) -> Mention | None:
    """The dice that its own heading or the lines above it name."""
    lines = (line for group in islice(_lines_naming_dice(grid), 3) for line in group)
    return next((each for line in lines for each in mentions(line)), None)


def with_totals(grid: Grid, named: Mention) -> Grid:
    """Under a heading that names dice, the items of a list are their totals in turn, from the lowest."""
    count = named.dice.count if isinstance(named.dice, Dice) else 1
    body = [
        Record(item.line, [str(total), item.cell(0)], {1: item.pieces(0)})
        for total, item in enumerate(grid.body, count if isinstance(count, int) else 1)
    ]
    return replace(grid, body=body)


def dice_of(table: Table, grid: Grid, column: int) -> Expression:
    """The table has its rows already."""
    heading = grid.header.cell(column)
    if found := list(mentions(heading)):
        if found[0].dice is None or found[0].is_changed:
            fail(
                "missing-input", f'"{heading}" cannot be read as dice. Say which to use, as in --formula 2d6.', table.at
            )
    else:
        others = [cell for cell in grid.header.cells if "(" in cell or speaks_of_rolling(cell)]
        groups = (*_lines_naming_dice(grid), others)
        found = next(filter(None, ([each for line in lines for each in mentions(line)] for lines in groups)), [])
    ends = [end for row in table.rows for end in row.range or () if end is not None]
    low, high = min(ends), max(ends)
    throws = {each.dice and printer.expression(each.dice) for each in found}
    if len(throws) == 1 and (dice := found[0].dice) and not found[0].is_changed:
        if found[0].is_added_to:
            message = f'"{found[0].rest.strip()[:60]}" is not part of the dice of {table.title}. Give it with --dm.'
            table.warn("not-carried", message)
        _read_zero_as_the_top(table, dice)
        return _as_the_rows_show(found[0], low) or dice
    numbered = len(table.rows) == high <= limits.DICE_SIDES
    may_be_a_roll = speaks_of_rolling(heading) or _ONLY_A_NUMBER.fullmatch(heading)
    if not found and may_be_a_roll and low == 1 and (numbered or high in _COMMON_DICE):
        table.warn("assumed", f"{table.title} names no dice. Its rows go from 1 to {high}, so it rolls 1d{high}.")
        return formula_in(f"1d{high}", d66_is_two_dice=False)
    guess = {(2, 12): "2d6", (3, 18): "3d6", (11, 66): "d66"}.get((low, high), f"1d{high}")
    why = "names more than one throw" if len(throws) > 1 else "does not say plainly which dice to roll"
    fail("missing-input", f"This table {why}. Name them in the header, or add --formula {guess}.", table.at)


def _read_zero_as_the_top(table: Table, dice: Expression) -> None:
    """A ten-sided die shows 0 for 10, and two of them show 00 for 100."""
    top = {"1D10": 10, "1D100": 100}.get(printer.expression(dice))
    if top is None or any(row.range and (row.range.high is None or row.range.high >= top) for row in table.rows):
        return
    for row in list(table.rows):
        low, high = row.range or (None, None)
        if high == 0 and low is not None and low >= 0:
            row.range = Range(low or top, top)
        elif low == 0:
            row.range = Range(1, high)
            table.rows.append(replace(row, range=Range(top, top)))


def _as_the_rows_show(mention: Mention, lowest: int) -> Expression | None:
    """A d66 or d88 is dice read as digits if its rows start at 11, and one die if they start at 1."""
    sides = _DIGIT_DICE.fullmatch(mention.written)
    if sides and lowest == 1:
        return formula_in(mention.written, d66_is_two_dice=False)
    if sides and str(lowest) == "1" * len(sides[1]):
        terms = [f"1d{die} * {10**place}" for place, die in enumerate(reversed(sides[1]))]
        return formula_in(" + ".join(reversed(terms)).removesuffix(" * 1"))
    return None
