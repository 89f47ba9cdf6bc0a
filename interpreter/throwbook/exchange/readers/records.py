"""Lines of cells, and where one table among them ends and the next begins."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.exchange.readers.dice_text import dice_or_none, has_dice, names_a_roll
from throwbook.exchange.readers.ranges import looks_like_a_roll, ranges_in
from throwbook.exchange.tables import Piece, tidy

WEIGHT_HEADING = re.compile(r"weight(s|ing)?|freq(uency)?|(% )?chance( \(?%\)?)?|probability|percent|%", re.IGNORECASE)
_INLINE_ROLL = re.compile(r"\[\[([^\]\[]{1,200})\]\]")


@dataclass
class Record:
    line: int
    cells: list[str]
    """As they read, tidied."""
    marked_up: dict[int, list[Piece]] = field(default_factory=dict)
    """The cells that hold more than text."""
    raw: Sequence[str] = ()
    """As they were written, where a stray separator may have split one."""

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def pieces(self, column: int) -> list[Piece]:
        return self.marked_up.get(column) or with_inline_rolls(self.cell(column))

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @cached_property
    def is_data(self) -> bool:
        numbered_columns = len(self.filled) > 2 and all(map(ranges_in, self.filled[1:])) and _is_dice(self.filled[0])
        return not numbered_columns and any(map(looks_like_a_roll, self.cells))

    @cached_property
    def is_header(self) -> bool:
        return len(self.filled) > 1 and not self.is_data and any(map(is_roll_heading, self.cells))

    def __str__(self) -> str:
        return " ".join(self.filled)


@dataclass
class Grid:
    """What may be one table, or several side by side."""

    header: Record
    """With no cells, if there is none."""
    body: list[Record]
    above: list[str] = field(default_factory=list)
    """The lines of words over it."""
    remarks: list[str] = field(default_factory=list)
    headings: list[str] = field(default_factory=list)
    """Those of the page that it is on, nearest first."""
    title: str = ""
    """If the page knows better than the lines above."""
    block_id: str = ""
    separator: str = ""
    is_list: bool = False
    run_on_lines: Sequence[int] = ()
    """Those that start with a number, and were taken as the rest of the row above."""


def record_of(at: Span, raw: Sequence[str]) -> Record:
    if any(map(str.strip, raw[limits.IMPORTED_COLUMNS :])):
        fail("limit", f"This row is past the limit of {limits.IMPORTED_COLUMNS} columns.", at)
    cells = [tidy(cell) if cell else "" for cell in raw[: limits.IMPORTED_COLUMNS]]
    return Record(at.line, cells, raw=raw)


def with_inline_rolls(text: str) -> list[Piece]:
    """Several tabletop programs write dice in a text as [[1d6]]."""
    pieces: list[Piece] = []
    for place, part in enumerate(_INLINE_ROLL.split(text)):
        dice = dice_or_none(part) if place % 2 else None
        pieces.append(dice if dice and has_dice(dice) else f"[[{part}]]" if place % 2 else part)
    return [piece for piece in pieces if piece]


def _is_dice(cell: str) -> bool:
    return has_dice(dice_or_none(cell.removeprefix("dice:")))


def is_roll_heading(cell: str) -> bool:
    if WEIGHT_HEADING.fullmatch(cell):
        return True
    return names_a_roll(cell) and (len(cell.split()) <= 3 or _is_dice(cell))


def grids_in(records: Iterable[Record]) -> Iterator[Grid]:
    """A new header, with the titles over it, starts a new table."""
    above: list[Record] = []
    body: list[Record] = []
    after_a_gap = False
    for record in records:
        if not record.filled:
            after_a_gap = True
            continue
        follows_words = bool(body) and len(body[-1].filled) == 1 and not body[-1].is_data
        stands_apart = follows_words or (after_a_gap and bool(body) and body[-1].is_data)
        if body and len(record.filled) > 1 and not record.is_data and (stands_apart or record.is_header):
            end = len(body)
            while len(body[end - 1].filled) == 1 and not body[end - 1].is_data:
                end -= 1
            yield _grid(above, body[:end])
            above, body = [*body[end:], record], []
        elif body or _starts_body(record, above):
            body.append(record)
        else:
            above.append(record)
        after_a_gap = False
    if body:
        yield _grid(above, body)
    elif start := next((place for place, record in enumerate(above, 1) if len(record.filled) > 1), 0):
        yield _grid(above[:start], above[start:])


def without_page_breaks(grids: Iterable[Grid]) -> list[Grid]:
    """A header that is repeated, as at the top of each page, starts nothing unless the rolls start again."""
    whole: list[Grid] = []
    for grid in grids:
        repeats = whole and grid.body and not grid.above and grid.header.cells == whole[-1].header.cells
        if repeats and _carries_on(whole[-1], grid):
            whole[-1].body += grid.body
        else:
            whole.append(grid)
    return whole


def _carries_on(earlier: Grid, later: Grid) -> bool:
    first, second = (next(filter(None, map(ranges_in, grid.body[0].cells)), ()) for grid in (earlier, later))
    return not first or not second or (second[0].low or 0) > (first[0].high or 0)


def _starts_body(record: Record, above: list[Record]) -> bool:
    """Under a header even a faulty row does, so that it is reported. A title such as "Saved, 2024-01-31" does not."""
    if above and above[-1].is_header:
        return record.is_data or (len(record.filled) > 1 and not _replaces(record, above[-1]))
    after_header = any(len(each.filled) > 1 for each in above[-1:])
    return len(record.filled) > 1 and record.is_data and (after_header or any(map(ranges_in, record.cells)))


def _replaces(record: Record, header: Record) -> bool:
    return record.is_header and not any(map(WEIGHT_HEADING.fullmatch, header.cells))


def _grid(above: list[Record], body: list[Record]) -> Grid:
    headers = [record for record in above[-1:] if len(record.filled) > 1 or is_roll_heading(record.filled[0])]
    # A line of remarks may stand between the header and the rows.
    headers = headers or [record for record in above[-2:] if record.is_header]
    header = headers[0] if headers else Record(body[0].line, [])
    place = next((place for place, record in enumerate(above) if record is header), len(above))
    return Grid(header, body, list(map(str, above[:place])), list(map(str, above[place + 1 :])))
