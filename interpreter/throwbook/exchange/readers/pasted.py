"""Reads text that has no separators: a table pasted from a page or a PDF, or a plain list."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from throwbook.base.words import DASHES
from throwbook.exchange.readers.dice_text import mentions, names_a_roll
from throwbook.exchange.readers.grid_dice import is_title
from throwbook.exchange.readers.ranges import ranges_in
from throwbook.exchange.readers.records import Grid, Record
from throwbook.exchange.tables import tidy
from throwbook.syntax.tree import Range

_DASH = f"[{re.escape(DASHES)}]"
_ROW = re.compile(
    rf"((?:[≤≥<>] ?|{_DASH})?[0-9]+(?: ?(?:{_DASH}|to|,) ?[0-9]+(?![\w%]))*(?:\+| or (?:more|less|higher|lower)|-)?)"
    rf"[.:)]?(?: (?:{_DASH} )?(\S.*))?"
)
_BULLET = re.compile(rf"(?:[*•·▪◦]|{_DASH}) ")
_RULED = re.compile(r"[-=_–—+:| ]*")
_LINES_AHEAD = 8
_NUMBERS_TRIED = 10
_WRAPPING_WIDTH = 25
"""A shorter line did not end for want of room."""
_PROSE_WIDTH = 55


class Line(NamedTuple):
    number: int
    text: str
    roll: str
    """The range that it starts with, if any."""
    rest: str

    @property
    def range(self) -> Range:
        ranges = ranges_in(self.roll)
        return Range(ranges[0].low, ranges[-1].high)


def lines_of(text: str, first: int = 1) -> list[Line]:
    lines = []
    for number, raw in enumerate(text.split("\n"), first):
        # A soft hyphen at the end marks a word that goes on.
        line = "" if _RULED.fullmatch(raw) else tidy(raw).strip("# ") + "\xad" * raw.endswith("\xad")
        row = _ROW.fullmatch(line)
        roll, rest = (row[1], row[2] or "") if row and ranges_in(row[1]) else ("", "")
        lines.append(Line(number, line, roll, rest))
    return lines


def _header(line: Line) -> Record | None:
    """A short line that starts with its dice, as in "d6 Weather"."""
    if line.roll or len(line.text) >= 40 or line.text.endswith("."):
        return None
    found = mentions(line.text)
    first = found[0].written if found and line.text.startswith(found[0].written) else line.text.partition(" ")[0]
    if found and first == found[0].written and (found[0].is_changed or found[0].is_added_to):
        first = line.text
    return Record(line.number, [first, line.text[len(first) :].strip()]) if names_a_roll(first) else None


def _is_unfinished(text: str) -> bool:
    return not text.rstrip("\"”')").endswith((".", "!", "?"))


class Pasted:
    """A row runs on over the lines under it, until the next roll."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._doubts: list[int] = []

    def grids(self) -> Iterator[Grid]:
        above: list[Line] = []
        rows: list[Line] = []
        loose: list[Line] = []
        for place, line in enumerate(self.lines):
            if not line.roll or (rows and self._is_wrapped(place, rows[-1], loose)):
                (loose if rows else above).append(line)
                continue
            starts_again = bool(rows) and (line.range.low or 0) <= (rows[0].range.low or 0)
            if starts_again and loose:
                rows[-1], left = _ended(rows[-1], loose, before_a_table=True)
                yield self._grid(above, rows, [])
                above, rows = left, []
            elif rows:
                # A header that is repeated at the top of a page is no part of the row.
                titles = {each.text for each in above[-2:]}
                rows[-1] = _run_on(rows[-1], [each for each in loose if each.text not in titles])
            rows.append(line)
            loose = []
        if rows:
            rows[-1], left = _ended(rows[-1], loose, before_a_table=False)
            yield self._grid(above, rows, left)

    def _is_wrapped(self, place: int, row: Line, loose: list[Line]) -> bool:
        line, high = self.lines[place], row.range.high
        before = loose[-1] if loose else row
        if high is None or not line.roll.isdigit() or not before.text or _header(before):
            return False
        ahead = next((each for each in self.lines[place + 1 : place + _LINES_AHEAD] if each.roll), None)
        next_row_follows = ahead is not None and ahead.range.low == high + 1
        if int(line.roll) == high + 1:
            wrapped = next_row_follows and line.rest[:1].islower()
        else:
            mid_sentence = _is_unfinished(before.text) and len(before.text) >= _WRAPPING_WIDTH
            wrapped = next_row_follows or (mid_sentence and line.rest[:1].islower() and ahead is None)
        if wrapped:
            self._doubts.append(line.number)
        return wrapped

    def _grid(self, above: list[Line], rows: list[Line], below: list[Line]) -> Grid:
        above = [line for line in above if line.text]
        header = _header(above[-1]) if above else None
        titles = [line.text for line in (above[:-1] if header else above)]
        if header and header.cell(0) in header.cell(1).split():
            rows = _halves(rows)
        body = [Record(row.number, [row.roll, tidy(row.rest)]) for row in rows]
        grid = Grid(header or Record(rows[0].number, []), body, titles, [line.text for line in below if line.text])
        grid.run_on_lines, self._doubts = self._doubts, []
        return grid


def _ended(row: Line, loose: list[Line], before_a_table: bool) -> tuple[Line, list[Line]]:
    """The last row with the lines that are its own, and the lines after those."""
    before, count = row, 0
    for line in loose:
        cut_short = _is_unfinished(before.text) and len(before.text) >= _WRAPPING_WIDTH
        goes_on = line.text[:1].islower() or cut_short or (before is row and not row.rest)
        # The last two lines before a table may be its title and its header.
        heads_the_next = before_a_table and len(loose) - count <= 2 and _header(loose[-1]) is not None
        if not line.text or not goes_on or (heads_the_next and (line is loose[-1] or line.text[0].isupper())):
            break
        before, count = line, count + 1
    return _run_on(row, loose[:count]), loose[count:]


def _run_on(row: Line, lines: list[Line]) -> Line:
    texts = [text for text in (row.rest, *(line.text for line in lines)) if text]
    return row._replace(rest="".join(text if text.endswith(("-", "\xad")) else f"{text} " for text in texts))


def _names_its_dice(items: Sequence[Line]) -> bool:
    """Unlike a first result such as "2d6 wolves", which has its like further down."""
    is_heading = _header(items[0]) is not None or items[0].text.endswith(")")
    return is_heading and bool(mentions(items[0].text)) and not any(mentions(line.text) for line in items[1:20])


def _halves(rows: list[Line]) -> list[Line]:
    """Parts each line where the second half's next roll stands in it."""
    left, right, high = [], [], rows[-1].range.high
    for row in rows:
        starts = (word.start() for word in islice(re.finditer(r"(?<= )[0-9]", row.rest), _NUMBERS_TRIED))
        rests = ((start, lines_of(row.rest[start:], row.number)[0]) for start in starts)
        follow = (each for each in rests if each[1].roll and high is not None and each[1].range.low == high + 1)
        start, second = next(follow, (None, None))
        left.append(row._replace(rest=row.rest[:start]))
        if second:
            right.append(second)
            high = second.range.high
    return left + right


def plain_list(lines: Sequence[Line], file_words: str) -> Grid | None:
    """One result on each line. None for prose, whose sentences run on from line to line."""
    for line, following in pairwise(lines):
        if len(line.text) >= _PROSE_WIDTH and _is_unfinished(line.text) and following.text[:1].islower():
            return None
    items = [line for line in lines if line.text]
    if len(items) < 2:
        return None
    first, second = items[0].text, items[1].text
    stands_apart = items[1].number > items[0].number + 1 and items[-1].number - items[1].number == len(items) - 2
    is_heading = first.endswith(":") or first.lower() == file_words.lower() or _names_its_dice(items)
    has_title = is_title(first) and (
        is_heading or stands_apart or bool(_BULLET.match(second) and not _BULLET.match(first))
    )
    body = [
        Record(line.number, [tidy(_BULLET.sub("", line.text, 1) if _BULLET.match(line.text) else line.text)])
        for line in items[has_title:]
    ]
    above = [first.rstrip(":")] if has_title else []
    return Grid(Record(items[0].number, []), body, above, is_list=True) if len(body) > 1 else None
