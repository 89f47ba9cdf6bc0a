"""Reads the oracles of a Datasworn package, wherever in it they are."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from throwbook.base import limits
from throwbook.base.data import Json
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import capitalised, in_words
from throwbook.exchange.readers.dice_text import formula_in
from throwbook.exchange.readers.markdown_text import markdown_pieces, plain_markdown
from throwbook.exchange.readers.plain_data import flag_at, inside, items_at, number_at, text_at
from throwbook.exchange.tables import Found, Link, Piece, Row, Source, Table, check_rows, filled, joined, name_key, tidy
from throwbook.syntax.tree import Range

_STRUCTURE = ("oracles", "contents", "collections", "options", "table")
"""Keys that say how the data is laid out, and not what it is about."""
_PLACEHOLDER = re.compile(r"\{\{(?:text|result)[:>]([^{}]{1,300})\}\}")
_EMBEDDED = re.compile(r"\{\{table[^{}]{0,300}\}\}")
_REPEATS = "Where a row rolls several times, a result may repeat. Roll again if it does."
_TEXTS = ("text", "text2", "text3")


def read_datasworn(package: Json, source: Source) -> Iterator[Found]:
    authors = ", ".join(filter(None, (text_at(author, "name") for author in items_at(package, "authors"))))
    credit = tidy(". ".join(filter(None, (text_at(package, "title"), authors, text_at(package, "license")))))
    for data, path, names in _rollable(package, [], [], source):
        title = ": ".join(names[-3:]) or source.words
        table = Table(title, source.at(), name=" ".join(path), places=[source.words, *source.folders])
        table.keys = [text_at(data, "_id") or "/".join([text_at(package, "_id"), *path])]
        table.keys += map(name_key, names[-1:])
        table.notes = [credit[: limits.IMPORTED_TITLE * 2]] if credit else []
        yield filled(table, partial(_fill, data, source))


def _rollable(
    data: Json, path: list[str], names: list[str], source: Source, depth: int = 0
) -> Iterator[tuple[Json, list[str], list[str]]]:
    """Each thing that has dice and rows, with the keys and the names of what it is in."""
    if depth > limits.DATA_NESTING:
        fail("limit", f"This nests past the limit of {limits.DATA_NESTING} levels.", source.at())
    if name := tidy(text_at(data, "name"))[: limits.IMPORTED_TITLE // 4]:
        names = [*names, name]
    if text_at(data, "dice") and _rows(data):
        yield data, path, names
    inner = data.items() if isinstance(data, dict) else [(str(n), item) for n, item in enumerate(items_at(data), 1)]
    for key, value in inner:
        if isinstance(value, dict | list) and key != "rows" and not key.startswith("_"):
            numbered = [*names, key] if isinstance(data, list) and not text_at(value, "name") else names
            yield from _rollable(value, path if key in _STRUCTURE else [*path, key[:50]], numbered, source, depth + 1)


def _rows(data: Json) -> Sequence[Json]:
    """A setting's truths have options in place of rows."""
    return items_at(data, "rows") or items_at(data, "options")


def _fill(data: Json, source: Source, table: Table) -> None:
    try:
        table.dice = formula_in(text_at(data, "dice"), d66_is_two_dice=False)
    except ThrowbookError as error:
        message = f"{table.title} is rolled with {text_at(data, 'dice')[:60]}. {error.problems[0].message}"
        table.dice = source.formula or fail("missing-input", f"{message} Give other dice with --formula.", table.at)
    check_rows(len(_rows(data)), table.at)
    said = (text_at(data, "summary"), text_at(data, "description"), text_at(data, "match", "text"))
    table.notes[:0] = [plain_markdown(_EMBEDDED.sub("", text), source, table.at) for text in said if text]
    for place, row in enumerate(_rows(data), 1):
        ends = inside(row, "roll") or row
        low, high = number_at(ends, "min"), number_at(ends, "max")
        if low is not None and high is not None:
            table.rows.append(_row(row, Range(low, high), data, source, table))
            if inside(row, "table"):
                package = table.keys[0].partition("/")[0]
                table.rows[-1].then.append(Link("/".join([package, *table.name.split(), str(place)]), "its table"))
        elif text_at(ends, "min") or text_at(ends, "max"):
            fail("schema", f"A row of {table.title} has no range of two whole numbers.", table.at)
        else:
            table.notes.append(f"Never rolled: {plain_markdown(text_at(row, 'text'), source, table.at)}")
    rolls = [roll for row in _rows(data) for roll in items_at(row, "oracle_rolls")]
    if any(text_at(roll, "duplicates") == "reroll" and (number_at(roll, "number_of_rolls") or 1) > 1 for roll in rolls):
        table.notes.append(_REPEATS)
        table.warn("not-carried", _REPEATS)


def _link(key: str, times: int = 1) -> Link:
    return Link(key, capitalised(in_words(key.rpartition("/")[2])), times)


def _row(data: Json, totals: Range, owner: Json, source: Source, table: Table) -> Row:
    row, waiting = Row(totals, [], table.at), list[Link]()
    for roll in items_at(data, "oracle_rolls"):
        key, times = text_at(roll, "oracle") or table.keys[0], number_at(roll, "number_of_rolls") or 1
        if not 0 < times <= limits.IMPORTED_REPEATS:
            fail("limit", f"A row of {table.title} rolls past the limit of {limits.IMPORTED_REPEATS} times.", table.at)
        if text_at(roll, "dice"):
            table.warn("not-carried", f"A row of {table.title} rolls on {key} with other dice. Its own are used.")
        (row.then if flag_at(roll, "auto") is False else waiting).append(_link(key, times))

    def link(address: str, label: str) -> Piece:
        """Only a link that the row rolls on is a call. The others are for reading."""
        rolled = next((each for each in waiting if each.key == address.partition(":")[2]), None)
        if rolled:
            waiting.remove(rolled)
        return rolled._replace(label=label) if rolled else label

    def text_of(key: str) -> list[Piece]:
        if not (template := text_at(data, "template", key)):
            return markdown_pieces(text_at(data, key), source, table.at, link)
        parts = _PLACEHOLDER.split(template)
        waiting[:] = [each for each in waiting if each.key not in parts[1::2]]
        return [_link(part) if place % 2 else part for place, part in enumerate(parts) if part]

    main = text_of("text") or text_of("summary") or text_of("description")
    labels = {key: text_at(owner, "column_labels", key)[: limits.IMPORTED_TITLE] for key in _TEXTS[1:]}
    others = [[f"{label}: " * bool(label), *text] for key, label in labels.items() if (text := text_of(key))]
    row.text = [*main, " (", *joined(others, "; "), ")"] if others else main
    row.text = joined([row.text, joined(([each] for each in waiting), "; ")], ": ")
    if text_at(data, "summary"):
        details = (_EMBEDDED.sub("", text_at(data, key)) for key in ("description", "quest_starter"))
        row.notes = [plain_markdown(text, source, table.at) for text in details if text]
    suggested = [*map(text_at, items_at(data, "suggestions", "oracles")), text_at(data, "embed_table")]
    row.notes += [f"See also {' '.join(key.split('/')[2:]) or key}." for key in suggested if key]
    return row
