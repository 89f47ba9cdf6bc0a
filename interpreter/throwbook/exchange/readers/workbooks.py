"""Reads Excel and OpenDocument workbooks. A row's number stands for its line."""

import re
from collections.abc import Iterator, Sequence

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.exchange.readers.grids import tables_in
from throwbook.exchange.readers.pasted import lines_of, plain_list
from throwbook.exchange.readers.records import Record, grids_in, record_of, without_page_breaks
from throwbook.exchange.readers.workbook_sizes import measured
from throwbook.exchange.tables import Found, Source, not_a_table, tidy

_DEFAULT_NAME = re.compile(r"(sheet|tabelle|feuille?|hoja|foglio|blad|planilha) ?[0-9]*", re.IGNORECASE)


def read_workbook(data: bytes, source: Source) -> Iterator[Found]:
    cells = 0
    try:
        with CalamineWorkbook.from_filelike(measured(data, source.at())) as workbook:
            for name in (each.name for each in workbook.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
                sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                rows: Sequence[Sequence[object]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
                if (cells := cells + sum(map(len, rows))) > limits.IMPORTED_CELLS:
                    fail("limit", f"This workbook is past the limit of {limits.IMPORTED_CELLS:,} cells.", source.at())
                within = source._replace(label=f"{source.label} [{tidy(name)}]")
                records = [record_of(within.at(line), [*map(_text, row)]) for line, row in enumerate(rows, 1)]
                yield from _sheet(tidy(name), records, within)
    except CalamineError as error:
        fail("unreadable", f"This workbook cannot be read: {error}.", source.at())


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def _sheet(name: str, records: list[Record], source: Source) -> Iterator[Found]:
    grids = without_page_breaks(grids_in(records))
    if not grids and (listed := plain_list(lines_of("\n".join(map(str, records))), name)):
        grids = [listed]
    if not grids and any(record.filled for record in records):
        yield not_a_table(name, source.at(), "It has no column of rolls or of weights.")
    for grid in grids:
        grid.headings = [] if _DEFAULT_NAME.fullmatch(name) else [name]
        yield from tables_in(grid, source)
