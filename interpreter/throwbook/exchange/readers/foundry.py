"""Reads Foundry VTT RollTables, as they are exported or kept in a compendium."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise

from throwbook.base import limits
from throwbook.base.data import Json
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.base.words import listed, range_text
from throwbook.exchange.foundry_writing import OPEN_END
from throwbook.exchange.readers.foundry_text import enriched, foundry_formula, link_to, without_markup
from throwbook.exchange.readers.html_pages import text_from_html
from throwbook.exchange.readers.plain_data import flag_at, inside, items_at, number_at, text_at
from throwbook.exchange.tables import (
    Found,
    Link,
    Piece,
    Row,
    Source,
    Table,
    check_rows,
    filled,
    length_of,
    name_key,
    not_a_table,
    tidy,
)
from throwbook.syntax.tokens import WORD
from throwbook.syntax.tree import Range

_OWN_FLAGS = ("flags", "throwbook")


def read_foundry(records: Sequence[Json], source: Source, row_lines: Iterator[int], line: int = 1) -> Iterator[Found]:
    """`row_lines` gives the line of each row in turn."""
    for record in records:
        title = tidy(text_at(record, "name")) or source.words
        if inside(record, "results") is None:
            is_folder = text_at(record, "_key").startswith("!folders!")
            reason = "It is a Foundry folder." if is_folder else "It is not a Foundry RollTable or a Datasworn package."
            yield not_a_table(title[: limits.IMPORTED_TITLE], source.at(line), reason)
            continue
        lines = list(islice(row_lines, len(items_at(record, "results"))))
        at = source.at(lines[0] if lines and len(records) > 1 else line)
        exported_id = text_at(record, "_stats", "exportSource", "uuid").rpartition(".")[2]
        key = text_at(record, "_id") or exported_id or re.split("[-_. ]", source.path.stem)[-1]
        places = [*source.folders, source.words]
        table = Table(title, at, name=_own_name(record), places=places, keys=[key, name_key(title)])
        yield filled(table, partial(_fill, record, source, lines))


def _own_name(record: Json) -> str:
    """The name that this had before Throwbook exported it."""
    name = text_at(record, *_OWN_FLAGS, "name")
    return name.lower() if len(name) <= limits.NAME_LENGTH and WORD.fullmatch(name) else ""


def _fill(record: Json, source: Source, lines: list[int], table: Table) -> None:
    results = inside(record, "results")
    if not isinstance(results, list) or not all(isinstance(each, dict) for each in results):
        fail("schema", f"The results of {table.title} should be a list of rows.", table.at)
    check_rows(len(results), table.at)
    _choose_dice(text_at(record, "formula"), source, table)
    if flag_at(record, "replacement") is False or any(flag_at(each, "drawn") for each in results):
        message = f"{table.title} draws without replacement. Here every row can come up each time."
        table.warn("not-carried", message)
    description = without_markup(text_from_html(text_at(record, "description"), table.at))
    table.notes += [description] if description not in ("", table.title) else []
    places = [*map(source.at, lines), *[table.at] * (len(results) - len(lines))]
    rows = [
        _row(result, at, table)
        for result, at in zip(results, places, strict=True)
        if not flag_at(result, *_OWN_FLAGS, "in_text")
    ]
    table.rows = _by_totals(rows, table) if table.dice and rows else rows


def _choose_dice(formula: str, source: Source, table: Table) -> None:
    """With no formula, a table goes by its weights."""
    table.dice = source.formula
    try:
        table.dice = foundry_formula(formula) if formula.strip() else table.dice
    except ThrowbookError as error:
        said = f"{table.title} is rolled with {formula.strip()[:60]}."
        if table.dice is None:
            why = error.problems[0].message
            fail("missing-input", f"{said} {why} Say which dice to use, as in --formula 2d6.", table.at)
        table.warn("not-carried", f"{said} --formula is used instead.")


def _row(result: Json, at: Span, table: Table) -> Row:
    row = Row(None, [], at, name=_own_name(result))
    if table.dice:
        ends = [number_at(end) for end in items_at(result, "range")]
        if len(ends) != 2 or None in ends:
            fail("schema", f"A row of {table.title} has no range of two whole numbers.", at)
        row.range = Range(ends[0], ends[1])
    elif text_at(result, "weight"):
        weight = number_at(result, "weight")
        row.weight = weight if weight is not None and weight >= 0 else fail("schema", "This weight is not a count.", at)
    details = text_from_html(text_at(result, "description") or text_at(result, "text"), at)
    name = tidy(text_at(result, "name"))
    is_own = inside(result, *_OWN_FLAGS) is not None
    row.text = enriched(": ".join(dict.fromkeys(filter(None, (name, details)))), keeps_labels=not is_own)
    if text_at(result, "type") in ("text", "0", ""):
        return row
    link = link_to(_address(result), without_markup((details or name) if is_own else name or details))
    if not isinstance(link, Link):
        row.text = row.text or [link]
    elif flag_at(result, *_OWN_FLAGS, "keeps_result"):
        row.text, row.then = [], [link]
    else:
        row.text = [link, ": ", *enriched(details)] if name and details not in ("", name) and not is_own else [link]
    return row


def _address(result: Json) -> str:
    collection = text_at(result, "documentCollection") or text_at(result, "collection")
    id_ = text_at(result, "documentId") or text_at(result, "resultId")
    in_compendium = text_at(result, "type") in ("pack", "2")
    return text_at(result, "documentUuid") or f"{'Compendium.' * in_compendium}{collection}.{id_}"


def _by_totals(rows: list[Row], table: Table) -> list[Row]:
    """Every row that holds a total comes up, and a total that none holds is rolled again."""
    starting: dict[int, list[int]] = {}
    stopping: dict[int, list[int]] = {}
    for place, row in enumerate(rows):
        low, high = row.range or (None, None)
        if low is None or high is None or low > high:
            return rows
        starting.setdefault(low, []).append(place)
        stopping.setdefault(high + 1, []).append(place)
    edges, holding, length = sorted({*starting, *stopping}), set[int](), 0
    overlaps: list[tuple[str, Span]] = []
    whole = [Row(Range(None, edges[0] - 1), [], table.at, rolls_again=True)]
    for low, stop in pairwise(edges):
        holding.update(starting.get(low, ()))
        holding.difference_update(stopping.get(low, ()))
        held = [rows[place] for place in sorted(holding)]
        whole.append(_together(held, Range(low, stop - 1), table))
        overlaps += [(range_text(low, stop - 1), held[-1].at)] if len({row.range for row in held}) > 1 else []
        if (length := length + length_of(whole[-1].text) + len(holding)) > limits.FILE_BYTES:
            fail("limit", f"This table is longer than the limit of {limits.FILE_BYTES:,} characters.", table.at)
    whole.append(Row(Range(edges[-1], None), [], table.at, rolls_again=True))
    if overlaps:
        totals = listed((totals for totals, _ in overlaps), "and")
        message = f"Rows of {table.title} overlap on {totals}. As in Foundry, they all come up there."
        table.warn("table-overlap", message, overlaps[0][1])
    if edges[0] == -OPEN_END and edges[-1] == OPEN_END + 1 and len(edges) > 2:
        whole[1].range, whole[-2].range = Range(None, edges[1] - 1), Range(edges[-2], None)
        return whole[1:-1]
    return whole


def _together(rows: list[Row], totals: Range, table: Table) -> Row:
    if not rows:
        return Row(totals, [], table.at, rolls_again=True)
    text: list[Piece] = []
    for row in (row for row in rows if row.text):
        ends_a_sentence = bool(text) and isinstance(text[-1], str) and text[-1].endswith((".", "!", "?"))
        text += [" " if ends_a_sentence else "; ", *row.text] if text else row.text
    return Row(totals, text, rows[0].at, name=rows[0].name, then=[link for row in rows for link in row.then])
