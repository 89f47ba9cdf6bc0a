"""Reads JSON, YAML and the lines of a NeDB pack, and finds out whose tables they hold."""

import json
import re
from collections.abc import Iterator

from throwbook.base.data import Json
from throwbook.base.problems import fail
from throwbook.exchange.readers.datasworn import read_datasworn
from throwbook.exchange.readers.foundry import read_foundry
from throwbook.exchange.readers.plain_data import inside, items_at, text_at
from throwbook.exchange.tables import Found, Source
from throwbook.syntax.yaml_data import Document

_RANGE_KEY = re.compile(r'(?:^|[\s{,])"?range"?\s*:')


def read_json(text: str, source: Source) -> Iterator[Found]:
    return _tables(_json(text, source), text, source)


def read_yaml(text: str, source: Source) -> Iterator[Found]:
    return _tables(Document(text, source.label).data, text, source)


def read_nedb(text: str, source: Source) -> Iterator[Found]:
    """Each line is a record. It takes the place of any above it that has its id."""
    latest: dict[str | int, tuple[int, Json]] = {}
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            record = _json(line, source, number)
            latest[text_at(record, "_id") or number] = number, record
    for number, record in latest.values():
        if not inside(record, "$$deleted"):
            yield from read_foundry([record], source, iter(()), number)


def _json(text: str, source: Source, first_line: int = 1) -> Json:
    try:
        data: Json = json.loads(text)
    except json.JSONDecodeError as error:
        at = source.at(first_line + error.lineno - 1)._replace(column=error.colno)
        fail("syntax", f"This is not valid JSON: {error.msg.lower()}.", at)
    except (RecursionError, ValueError):
        fail("limit", "This JSON is nested, or holds a number, past the limit.", source.at(first_line))
    return data


def _tables(data: Json, text: str, source: Source) -> Iterator[Found]:
    if inside(data, "datasworn_version") is not None:
        return read_datasworn(data, source)
    lines = enumerate(text.split("\n"), 1)
    row_lines = (number for number, line in lines if "range" in line for _ in _RANGE_KEY.finditer(line))
    # An adventure keeps its tables in a list.
    return read_foundry(items_at(data) or items_at(data, "tables") or [data], source, row_lines)
