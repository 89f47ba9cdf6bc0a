"""Makes tables of cells, whichever format they came from."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.exchange.readers.dice_text import mentions, names_a_roll
from throwbook.exchange.readers.grid_dice import dice_of, dice_over, is_title, with_totals
from throwbook.exchange.readers.ranges import is_date, looks_like_a_roll, ranges_in
from throwbook.exchange.readers.records import WEIGHT_HEADING, Grid, Record, with_inline_rolls
from throwbook.exchange.tables import (
    TOLD_OF_ONE_TABLE,
    Found,
    Piece,
    Row,
    Source,
    Table,
    check_rows,
    filled,
    joined,
    length_of,
    not_a_table,
    tidy,
)
from throwbook.syntax.tree import Range

RESULT_WORDS = re.compile(r"result|outcome|effect|encounter|event|entry", re.IGNORECASE)
_LOW_WORDS, _HIGH_WORDS = ("min", "low", "from"), ("max", "high", "to")
_WEIGHT = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,4})?|\.[0-9]{1,4}|[0-9]{1,4}/[1-9][0-9]{0,3}) ?%?")
_WEIGHT_AFTER = re.compile(r"(.*\S) ?(?:\^([0-9]{1,9})|\(weight:? ([0-9]{1,9})\))", re.IGNORECASE)


class _Block(NamedTuple):
    """A roll column, and the columns that go with it."""

    roll: int
    columns: range


def tables_in(grid: Grid, source: Source) -> Iterator[Found]:
    if all(len(record.cells) == 1 for record in grid.body) and not grid.header.cells and (named := dice_over(grid)):
        grid = with_totals(grid, named)
    reader = _GridReader(grid, source)
    if not grid.body:
        yield filled(reader.new_table(), lambda table: None)
        return
    blocks, weights = reader.blocks(), reader.weight_column()
    if weights is not None and not any(names_a_roll(grid.header.cell(block.roll)) for block in blocks):
        yield filled(reader.new_table(), partial(reader.fill_by_weights, weights))
    elif blocks:
        halves = reader.halves(blocks)
        for each in halves:
            subtitle = grid.header.cell(each[0].roll + 1) if len(halves) > 1 else ""
            yield filled(reader.new_table(subtitle), partial(reader.fill_by_rolls, each))
    elif any(map(mentions, grid.header.filled[:1])) and reader.width > 1:
        yield filled(reader.new_table(), partial(reader.fill_by_rolls, [_Block(0, range(reader.width))]))
    elif grid.is_list or grid.block_id or reader.width == 1:
        yield filled(reader.new_table(), partial(reader.fill_by_weights, None))
    else:
        table = reader.new_table()
        yield not_a_table(table.title, table.at, "It has no column of rolls or of weights.")


class _GridReader:
    def __init__(self, grid: Grid, source: Source) -> None:
        self.grid, self.source, self.header = grid, source, grid.header
        self.width = len(grid.header.cells) or max((len(record.cells) for record in grid.body), default=0)
        self.length = 0

    def new_table(self, subtitle: str = "") -> Table:
        grid, source = self.grid, self.source
        titles = [grid.title, *filter(is_title, reversed(grid.above)), *grid.headings[:1], source.words]
        title = next(filter(None, titles), "Table")
        places = [*([title] if subtitle else []), *grid.headings, source.words, *source.folders]
        notes = [line for line in grid.above if line != title] + grid.remarks
        return Table(subtitle or title, source.at(self.header.line), places=places, notes=notes)

    def _rolls(self, column: int) -> list[Range]:
        return [each for record in self.grid.body for each in ranges_in(record.cell(column))]

    def weight_column(self) -> int | None:
        """Beside several other columns, as in a list of goods, it is a weight only if it comes first."""
        headed = [column for column, cell in enumerate(self.header.cells) if cell]
        weights = [column for column in headed if WEIGHT_HEADING.fullmatch(self.header.cell(column))]
        return weights[0] if weights and (len(headed) == 2 or weights[0] == headed[0]) and len(headed) > 1 else None

    def blocks(self) -> list[_Block]:
        """Several, where tables or halves of one stand side by side."""
        heading = self.header.cell
        counts = [0] * limits.IMPORTED_COLUMNS
        for record in self.grid.body:
            for column, cell in enumerate(record.cells):
                counts[column] += looks_like_a_roll(cell)
        numeric = [column for column, count in enumerate(counts) if count]
        likely = [column for column in numeric if 2 * counts[column] >= max(counts)]
        first = next(
            iter(
                [column for column in likely if mentions(heading(column))]
                or [column for column in numeric if names_a_roll(heading(column))]
                or [column for column in numeric if heading(column).lower() in _LOW_WORDS]
                or self._unnamed_roll_columns(likely)
            ),
            None,
        )
        if first is None:
            return []
        starts = [first]
        for column in numeric:
            if starts[-1] + 1 < column < self.width - 1 and self._starts_a_block(column, starts):
                starts.append(column)
        ends = [*starts[1:], self.width]
        return [_Block(roll, range(roll * (len(starts) > 1), end)) for roll, end in zip(starts, ends, strict=True)]

    def _unnamed_roll_columns(self, likely: list[int]) -> list[int]:
        """Numbers after the words, such as prices, are rolls only if they run on from row to row."""
        if self.grid.block_id and self.header.filled and not ranges_in(self.grid.body[0].filled[0]):
            return []
        words = (place for place, cell in enumerate(self.grid.body[0].cells) if cell and not looks_like_a_roll(cell))
        first_words = next(words, self.width) if likely else 0
        likely = [column for column in likely if column < first_words or _are_rolls(self._rolls(column))]
        # A column without a heading, beside others with one, is a spreadsheet's own numbering.
        return [column for column in likely[:2] if self.header.cell(column) and column < first_words] or likely

    def _starts_a_block(self, column: int, starts: list[int]) -> bool:
        if heading := self.header.cell(column):
            its_own_dice = any(not each.rest.strip(") ") for each in mentions(heading))
            return heading.lower() == self.header.cell(starts[0]).lower() or its_own_dice
        return _run_on([each for start in (*starts, column) for each in self._rolls(start)])

    def halves(self, blocks: list[_Block]) -> list[list[_Block]]:
        """The blocks of each table. One that has other dice, or starts where the first does, is a new table."""
        tables = [blocks[:1]]
        for block in blocks[1:]:
            first = tables[-1][0].roll
            same_dice = self.header.cell(block.roll).lower() in ("", self.header.cell(first).lower())
            if (
                same_dice
                and self._rolls(block.roll)[:1]
                and not _start_alike(self._rolls(first), self._rolls(block.roll))
            ):
                tables[-1].append(block)
            else:
                tables.append([block])
        return tables

    def fill_by_rolls(self, blocks: Sequence[_Block], table: Table) -> None:
        body = list(self.grid.body)
        while body and len(body[-1].filled) == 1 and not body[-1].is_data:
            body.pop()
        table.notes += map(str, self.grid.body[len(body) :])
        self._fill(table, [partial(self._rows, record, block) for block in blocks for record in body])
        if table.rows:
            table.dice = self.source.formula or dice_of(table, self.grid, blocks[0].roll)
        for line in self.grid.run_on_lines:
            message = "This line starts with a number, and is read as the rest of the row above."
            table.warn("assumed", message, self.source.at(line))
        if sum(map(bool, map(ranges_in, self.header.cells))) > 1:
            table.warn("not-carried", f"The columns of {table.title} are numbered. Each row gives them all.")

    def fill_by_weights(self, column: int | None, table: Table) -> None:
        weights: list[Fraction] = []

        def rows(record: Record) -> list[Row]:
            weight = "1"
            if column is not None:
                written = _WEIGHT.fullmatch(record.cell(column))
                message = f'"{record.cell(column)[:60]}" is not a weight. Write a number, such as 3.'
                weight = written[1] if written else fail("syntax", message, self.source.at(record.line))
            elif self.width == 1 and not record.marked_up and (ending := _WEIGHT_AFTER.fullmatch(record.cell(0))):
                record, weight = Record(record.line, [ending[1]]), ending[2] or ending[3]
            weights.append(Fraction(weight))
            return [self._row(record, [each for each in range(self.width) if each != column], 0)]

        self._fill(table, [partial(rows, record) for record in self.grid.body])
        if column is not None and any(self.header.cells[:column]) and self.header.cell(column).lower() == "weight":
            table.warn("assumed", f"In {table.title}, Weight is read as how likely a row is, and not how heavy.")
        scale = math.lcm(*(weight.denominator for weight in weights))
        for row, weight in zip(table.rows, weights, strict=True):
            row.weight = int(weight * scale)

    def _fill(self, table: Table, makers: Sequence[Callable[[], list[Row]]]) -> None:
        """No row is ever skipped: one that cannot be read keeps the whole table out."""
        check_rows(len(makers), table.at)
        problems: list[Problem] = []
        for make in makers:
            try:
                table.rows += make()
            except ThrowbookError as error:
                problems += error.problems
                if len(problems) == TOLD_OF_ONE_TABLE or problems[-1].code == "limit":
                    break
        if problems:
            raise ThrowbookError(problems)

    def _rows(self, record: Record, block: _Block) -> list[Row]:
        at, roll = self.source.at(record.line), block.roll
        if not any(
            record.cells[block.columns.start : None if block.columns.stop == self.width else block.columns.stop]
        ):
            return []
        cell, has_two_ends = record.cell(roll), self.header.cell(roll + 1).lower() in _HIGH_WORDS
        if has_two_ends and record.cell(roll + 1):
            cell = f"{cell} to {record.cell(roll + 1)}"
        if is_date(cell):
            message = f'"{cell}" is a date. A spreadsheet has most likely turned a range such as 2-5 into it.'
            fail("spreadsheet-date", message, at)
        if not (ranges := ranges_in(cell)):
            what = f'"{cell[:60]}" is not a roll' if cell else "This row has no roll"
            fail("syntax", f"{what}. Write 7, 2-5, 12+ or 5 or less.", at)
        separator = re.escape(self.grid.separator)
        if separator and any(re.search(rf"\n *[0-9][-0-9–+]* *{separator}", raw) for raw in record.raw):
            fail("syntax", "A quote on this line is not closed, and swallows the rows below.", at)
        results = [
            column
            for column in block.columns
            if column not in (roll, roll + has_two_ends)
            and (column > roll or self.header.cell(column) or not ranges_in(record.cell(column)))
        ]
        row = self._row(record, results, roll, len(ranges))
        return [Row(each, row.text, at, columns=row.columns) for each in ranges]

    def _row(self, record: Record, results: list[int], roll: int, copies: int = 1) -> Row:
        at, heading = self.source.at(record.line), self.header.cell
        texts = {column: record.pieces(column) for column in results}
        if results and any(record.cells[self.width :]) and results[-1] == self.width - 1:
            # A separator in a result that was not put in quotes.
            separator = self.grid.separator or " "
            whole = separator.join((record.raw or record.cells)[self.width - 1 :]).rstrip(separator)
            texts[results[-1]] = with_inline_rolls(tidy(whole))
        elif any(record.cells[self.width :]) and roll == self.width - 1:
            fail("syntax", "This row has more cells than the header.", at)
        results = [column for column in results if texts[column]]
        if not results:
            fail("missing-cell", "This row has no result. For none, write Nothing.", at)
        named = [column for column in results if RESULT_WORDS.search(heading(column))]
        main = (named or [column for column in results if column >= roll] or results)[0]

        def labelled(column: int) -> list[Piece]:
            return [f"{heading(column)}: ", *texts[column]] if heading(column) else texts[column]

        first_result = next((column for column in texts if heading(column) and column >= roll), main)
        own = labelled(main) if (main > first_result and not named) or ranges_in(heading(main)) else texts[main]
        extras = joined((labelled(column) for column in results if column != main), "; ")
        text = [*own, " (", *extras, ")"] if extras else own
        self.length += length_of(text) * copies
        if self.length > limits.FILE_BYTES:
            fail("limit", f"This table is longer than the limit of {limits.FILE_BYTES:,} characters.", at)
        columns = {heading(column): texts[column] for column in texts if heading(column)}
        return Row(None, text, at, columns=columns if len(columns) > 1 else {})


def _run_on(rolls: list[Range]) -> bool:
    """Whether each starts where another ends."""
    ends = {each.high for each in rolls}
    loose = [each for each in rolls if each.low is None or each.low - 1 not in ends]
    return len(loose) == 1 and len(ends) == len(rolls)


def _are_rolls(numbers: list[Range]) -> bool:
    return (
        len(numbers) > 1
        and _run_on(numbers)
        and any(each.low in (1, None) or each.low != each.high for each in numbers)
    )


def _start_alike(first: list[Range], second: list[Range]) -> bool:
    return bool(first) and first[0].low == second[0].low
