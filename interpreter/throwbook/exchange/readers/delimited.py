"""Reads CSV, TSV and plain text."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import pairwise

from throwbook.base.problems import fail
from throwbook.exchange.readers.grids import tables_in
from throwbook.exchange.readers.markdown_text import marked_up_record, split_at_bars
from throwbook.exchange.readers.pasted import Pasted, lines_of, plain_list
from throwbook.exchange.readers.records import WEIGHT_HEADING, Record, grids_in, record_of, without_page_breaks
from throwbook.exchange.tables import Found, Source, Table

_SEPARATORS = "\t;,|"
_LINES_TRIED = 300


def read_text(text: str, source: Source) -> Iterator[Found]:
    separator = _separator(text, source)
    if separator == " ":
        for grid in Pasted(lines_of(text)).grids():
            yield from tables_in(grid, source)
    elif separator:
        for grid in without_page_breaks(grids_in(_records(text, separator, source))):
            grid.separator = separator
            yield from tables_in(grid, source)
    else:
        if source.path.suffix.lower() != ".txt":
            text = "\n".join(map(str, _records(text, ",", source)))
        if listed := plain_list(lines_of(text), source.words):
            yield from map(_said_to_be_a_list, tables_in(listed, source))


def _separator(text: str, source: Source) -> str:
    """The one that gives the most rows with both a roll and a result. Empty for a plain list."""
    start = "\n".join(text.split("\n", _LINES_TRIED)[:_LINES_TRIED])
    tried = {each: list(_records(start, each, source)) for each in _SEPARATORS if each in start}
    scores = {each: _score(records) for each, records in tried.items()}
    lines = [line for line in lines_of(start) if line.text]
    scores[" "] = sum(
        bool(line.roll) and bool(line.rest or not after.roll)
        for line, after in zip(lines, [*lines[1:], *lines[-1:]], strict=True)
    )
    best = max(scores, key=scores.__getitem__)
    # A list may well have a few lines such as "3 wolves".
    if best == " " and not _is_numbered(start):
        scores[best] = 0
    if scores[best] or source.path.suffix.lower() == ".txt":
        return best if scores[best] else ""
    return next((each for each, records in tried.items() if sum(len(record.filled) > 1 for record in records) > 1), "")


def _score(records: list[Record]) -> int:
    weighted = any(record.is_header and any(map(WEIGHT_HEADING.fullmatch, record.cells)) for record in records)
    return sum(len(record.filled) > 1 and (weighted or record.is_data) for record in records)


def _is_numbered(text: str) -> bool:
    grids = Pasted(lines_of(text)).grids()
    return any(_counts_up(grid.body) or (grid.header.cells and _is_more_than_a_count(grid.body)) for grid in grids)


def _is_more_than_a_count(body: list[Record]) -> bool:
    return len(body) > 1 or not body[0].cell(0).isdigit() or body[0].cell(0) == "1"


def _counts_up(body: list[Record]) -> bool:
    ranges = [lines_of(record.cells[0])[0].range for record in body]
    steps = [low.high is not None and low.high + 1 == high.low for low, high in pairwise(ranges)]
    return 2 * sum(steps) > len(steps)


def _records(text: str, separator: str, source: Source) -> Iterator[Record]:
    if separator == "|":
        for number, line in enumerate(text.split("\n"), 1):
            if line.strip(" \t|:-=+–—") or not line.strip():
                cells = split_at_bars(line) if "|" in line else [line.strip("# \t")]
                yield marked_up_record(source.at(number), cells, source)
        return
    reader, number = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t"), 1
    try:
        for raw in reader:
            if not (number == 1 and re.fullmatch("sep=.?", "".join(raw).lower())):
                yield record_of(source.at(number), raw)
            number = reader.line_num + 1
    except csv.Error:
        message = f"A cell is past the limit of {csv.field_size_limit():,} characters. Is a quote left open?"
        fail("limit", message, source.at(number))


def _said_to_be_a_list(found: Found) -> Found:
    if isinstance(found, Table):
        message = f"{found.title} is read as a plain list of {len(found.rows):,} results. This line is the first."
        found.warn("assumed", message, found.rows[0].at)
    return found
