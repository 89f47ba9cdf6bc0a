"""Finds the tables in a CSV, TSV, Markdown or plain text file."""

import csv
import html
import io
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.exchange.sheet_cells import LEADING_RANGE, Range, dice_in, is_date, names_a_roll, range_in
from throwbook.exchange.tables import Row, Table, tidy
from throwbook.syntax import printer
from throwbook.syntax.tree import Expression

_RESULT_WORDS = re.compile(r"result|outcome|effect|encounter|event|entry", re.IGNORECASE)
_LOW_WORDS, _HIGH_WORDS = ("min", "low", "from"), ("max", "high", "to")


class Record(NamedTuple):
    line: int
    cells: list[str]
    raw: list[str]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def is_data(self) -> bool:
        return any(range_in(cell) or is_date(cell) for cell in self.cells)


def read_sheet(text: str, file: str, formula: Expression | None, report: Report) -> list[Table]:
    if text.count("\n") > limits.LINES:
        fail("limit", f"This file has more than the limit of {limits.LINES:,} lines.", Span("", file))
    splits = (
        {separator: _delimited(text, separator) for separator in "\t;,"}
        if not file.lower().endswith((".md", ".markdown"))
        else {}
    )
    splits.update({"|": list(_piped(text)), " ": list(_spaced(text))})
    # The right separator is the one that gives the most rows with both a roll and a result.
    separator = max(splits, key=lambda each: sum(record.is_data and len(record.filled) > 1 for record in splits[each]))
    for record in splits[separator]:
        if any(map(str.strip, record.raw[limits.IMPORTED_COLUMNS :])):
            fail(
                "limit",
                f"This row is past the limit of {limits.IMPORTED_COLUMNS} columns.",
                Span("", file, record.line, 1),
            )
    records = [record for record in splits[separator] if record.filled]
    sections = (section for section in _sections(records) if any(record.is_data for record in section[1]))
    tables = [_Sheet(file, separator, formula, report).table(*section) for section in sections]
    if not tables:
        fail(
            "syntax",
            "No table was found. It takes a column of rolls, such as 2-5, and a column of results.",
            Span("", file, 1, 1),
        )
    return tables


def _record(line: int, raw: list[str]) -> Record:
    return Record(line, [tidy(cell) for cell in raw[: limits.IMPORTED_COLUMNS]], raw)


def _delimited(text: str, separator: str) -> list[Record]:
    records, line = [], 1
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        for raw in reader:
            if not (line == 1 and re.fullmatch("sep=.?", "".join(raw).lower())):
                records.append(_record(line, raw))
            line = reader.line_num + 1
    except csv.Error:
        return []
    return records


def _unmarked(cell: str) -> str:
    cell = re.sub(r"!?\[([^\]\[]*)\]\([^()]*\)", r"\1", re.sub(r"(?i)<br */?>", " ", cell))
    cell = re.sub(r"(?<![\\\w])(\*{1,3}|_{1,3}|`)([^*_`\s][^*`]{0,500}?)\1(?!\w)", r"\2", cell)
    return html.unescape(re.sub(r"\\([^\w\s]|_)", r"\1", cell))


def _piped(text: str) -> Iterator[Record]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip(" \t|:-=+–—"):
            cells = re.split(r"(?<!\\)\|", line.strip().lstrip("> ").removeprefix("|"))
            yield _record(number, [_unmarked(cell) for cell in (cells if "|" in line else [line.strip("# \t")])])


def _spaced(text: str) -> Iterator[Record]:
    """A table pasted from a page, with only spaces after each range."""
    for number, line in enumerate(text.split("\n"), 1):
        found = LEADING_RANGE.fullmatch(line)
        heading = line.split(None, 1)
        is_header = len(heading) == 2 and len(line) < 40 and names_a_roll(heading[0])
        yield _record(number, list(found.groups()) if found else heading if is_header else [line.strip("# \t")])


def _sections(records: list[Record]) -> Iterator[tuple[list[Record], list[Record]]]:
    """What stands above each table, and its body. A new header, with the titles over it, starts a new table."""
    above: list[Record] = []
    body: list[Record] = []
    for record in records:
        follows_words = bool(body) and len(body[-1].filled) == 1 and not body[-1].is_data
        if body and not record.is_data and len(record.filled) > 1 and (follows_words or _is_header(record)):
            end = max(index for index, each in enumerate(body, 1) if len(each.filled) > 1 or each.is_data)
            # A header that is repeated, as at the top of each page, starts nothing.
            if follows_words or not above or above[-1].cells != record.cells:
                yield above, body[:end]
                above, body = [*body[end:], record], []
        elif body or _starts_body(record, above):
            body.append(record)
        else:
            above.append(record)
    if body:
        yield above, body


def _is_header(record: Record) -> bool:
    return not record.is_data and len(record.filled) > 1 and any(map(_is_roll_heading, record.cells))


def _is_roll_heading(cell: str) -> bool:
    return names_a_roll(cell) and len(cell.split()) <= 3


def _starts_body(record: Record, above: list[Record]) -> bool:
    """Under a header even a faulty row does, so that it is reported. A title such as "Saved, 2024-01-31" does not."""
    if above and _is_header(above[-1]):
        return record.is_data or (len(record.filled) > 1 and not _is_header(record))
    after_header = any(len(each.filled) > 1 for each in above[-1:])
    return len(record.filled) > 1 and (record.is_data if after_header else any(map(range_in, record.cells)))


class _Sheet:
    def __init__(self, file: str, separator: str, formula: Expression | None, report: Report) -> None:
        self.file, self.separator, self.formula, self.report = file, separator, formula, report

    def _at(self, record: Record) -> Span:
        return Span("", self.file, record.line)

    def table(self, above: list[Record], body: list[Record]) -> Table:
        headers = [record for record in above[-1:] if len(record.filled) > 1 or _is_roll_heading(record.filled[0])]
        # A line of remarks may stand between the header and the rows.
        headers = headers or list(filter(_is_header, above[-2:]))
        header = headers[0] if headers else Record(body[0].line, [], [])
        titles = [" ".join(record.filled) for record in above if record.line < header.line]
        remarks = [" ".join(record.filled) for record in above if record.line > header.line]
        starts = self._roll_columns(header, body)
        last = max(index for index, record in enumerate(body) if any(self._reads(record.cell(at)) for at in starts))
        notes = [" ".join(record.filled) for record in body[last + 1 :] if len(record.filled) == 1]
        rows: list[Row] = []
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            columns = range(
                start if len(starts) > 1 else 0, end or max(len(header.cells) or len(each.cells) for each in body)
            )
            records = body[: last + 1] + [record for record in body[last + 1 :] if len(record.filled) > 1]
            rows += filter(None, (self._row(record, header, start, columns, end is None) for record in records))
        title = next((text for text in reversed(titles) if len(text) <= 80 and not text.endswith(".")), "")
        notes = [text for text in titles if text != title] + remarks + notes
        title = title or PurePath(self.file).stem.replace("_", " ").replace("-", " ").capitalize()
        return Table(title, self._dice(header, starts[0], titles, rows), rows, self._at(header), notes=notes)

    def _reads(self, cell: str) -> bool:
        return bool(range_in(cell)) or is_date(cell)

    def _roll_columns(self, header: Record, body: list[Record]) -> list[int]:
        """Several, where a long table is printed as halves side by side."""
        counts = [
            sum(self._reads(record.cell(at)) for record in body) for at in range(max(len(each.cells) for each in body))
        ]
        numeric = [at for at, count in enumerate(counts) if count]
        named = [at for at in numeric if dice_in(header.cell(at)) and 2 * counts[at] >= max(counts)]
        named = named or [
            at for at in numeric if names_a_roll(header.cell(at)) or header.cell(at).lower() in _LOW_WORDS
        ]
        if named:
            return [at for at in named if header.cell(at).lower() == header.cell(named[0]).lower()]
        # A column without a heading, beside others with one, is a spreadsheet's own numbering.
        likely = [at for at in numeric if 2 * counts[at] >= max(counts)]
        return ([at for at in likely if header.cell(at)] or likely)[:1]

    def _range(self, record: Record, header: Record, column: int) -> Range | None:
        cell = record.cell(column)
        if header.cell(column + 1).lower() in _HIGH_WORDS and record.cell(column + 1):
            cell = f"{cell} to {record.cell(column + 1)}"
        if is_date(cell):
            message = f'"{cell}" is a date. A spreadsheet has most likely turned a range such as 2-5 into it.'
            self.report.error("spreadsheet-date", message, self._at(record))
        elif (numbers := range_in(cell)) is None:
            what = f'"{cell[:60]}" is not a roll' if cell else "This row has no roll"
            self.report.error("syntax", f"{what}. Write 7, 2-5, 12+ or 5 or less.", self._at(record))
        else:
            return numbers
        return None

    def _row(self, record: Record, header: Record, roll: int, columns: range, is_last: bool) -> Row | None:
        cells = {at: record.cell(at) for at in columns}
        if is_last and any(record.cells[columns.stop :]):
            # A separator in a result that was not put in quotes.
            cells[columns.stop - 1] = tidy(self.separator.join(record.raw[columns.stop - 1 :]).rstrip(self.separator))
        if not any(cells.values()) or (numbers := self._range(record, header, roll)) is None:
            return None
        if self.separator in "\t;," and any(
            re.search(r"\n *[0-9][-0-9–+]* *" + self.separator, cell) for cell in record.raw
        ):
            self.report.error(
                "syntax", "A quote on this line is not closed, and swallows the rows below.", self._at(record)
            )
        skipped = (roll, roll + 1) if header.cell(roll + 1).lower() in _HIGH_WORDS else (roll,)
        others = [
            at for at in columns if at not in skipped and (at > roll or header.cell(at) or not range_in(cells[at]))
        ]
        main = next((at for at in others if _RESULT_WORDS.search(header.cell(at))), None)
        main = next((at for at in others if at > roll), next(iter(others), roll)) if main is None else main
        if main == roll or not cells[main]:
            self.report.error("missing-cell", "This row has no result. For none, write Nothing.", self._at(record))
            return None
        extras = "; ".join(
            f"{header.cell(at)}: {cells[at]}".removeprefix(": ") for at in others if at != main and cells[at]
        )
        return Row(
            *numbers, [cells[main] + (f" ({extras})" if extras else "")], self._at(record), named_for=cells[main]
        )

    def _dice(self, header: Record, column: int, titles: list[str], rows: list[Row]) -> Expression:
        found = dice_in(header.cell(column)) or [dice for title in titles for dice in dice_in(title)]
        distinct = {printer.expression(dice): dice for dice in found}
        if self.formula or len(distinct) == 1:
            return self.formula or found[0]
        ends = [end for row in rows for end in (row.low, row.high) if end is not None] or [2, 12]
        guess = {(2, 12): "2d6", (3, 18): "3d6", (11, 66): "d66"}.get((min(ends), max(ends)), f"1d{max(ends)}")
        why = "names more than one throw" if distinct else "does not say which dice to roll"
        fail("missing-input", f"This table {why}. Name them in the header, or add --formula {guess}.", self._at(header))
