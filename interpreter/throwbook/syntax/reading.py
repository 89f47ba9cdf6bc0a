"""From the bytes of a rules file to validated entries that know where they were written."""

import json
import json.decoder
import json.scanner
from bisect import bisect_right
from itertools import accumulate
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.tree import Node, depth
from throwbook.syntax import schema
from throwbook.syntax.blocks import parse_text, refuse_newer
from throwbook.syntax.formulas import stamp


def read_rules(text: str, origin: tuple[str, str], report: Report) -> list[Node]:
    """The entries of a `.rules` or `.rules.json` file. `origin` is its pack and its name."""
    if origin[1].lower().endswith(".json"):
        document, incomplete = _parse_json(text, origin), set[int]()
    else:
        document, incomplete = parse_text(text, origin, report)
    faults = list(schema.faults("rules", document))
    for path, message in faults:
        report.error("schema", message, (*origin, *_nearest_position(document, path)))
    if faults:
        report.lose(text)
        return []
    entries: list[Node] = document["entries"]
    stamp(entries, origin)
    for index in incomplete:
        entries[index].get("part", entries[index])["incomplete"] = True
    return entries


def _nearest_position(document: Any, path: list[Any]) -> tuple[int, int]:
    position = "1:1"
    for key in path:
        document = document[key]
        if isinstance(document, dict) and "is" in document:
            position = document["at"]
    line, column = position.split(":")
    return int(line), int(column)


def _parse_json(text: str, origin: tuple[str, str]) -> Any:
    """JSON in which every tagged object carries its own position, so that later faults point into this file."""
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]

    def parse_object(where: tuple[str, int], *rest: Any) -> tuple[Node, int]:
        pairs, end = json.decoder.JSONObject(where, *rest)  # type: ignore[attr-defined]
        line = bisect_right(line_starts, where[1] - 1)
        column = where[1] - line_starts[line - 1]
        found = dict(pairs)
        if len(found) < len(pairs):
            fail("schema", "This object has the same key twice.", (*origin, line, column))
        if "is" in found:
            found["at"] = f"{line}:{column}"
        return found, end

    def number(text: str) -> float:
        """JSON Schema counts 2.0 as whole. Any other fraction is left for it to report."""
        return int(float(text)) if float(text).is_integer() else float(text)

    decoder: Any = json.JSONDecoder(object_pairs_hook=list, parse_float=number)
    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    too_deep = f"This file nests past the limit of {limits.DATA_NESTING} levels."
    try:
        document = decoder.decode(text)
    except json.JSONDecodeError as error:
        fail("syntax", f"This is not valid JSON: {error.msg.lower()}.", (*origin, error.lineno, error.colno))
    except RecursionError:
        fail("limit", too_deep, (*origin, 1, 1))
    except ValueError:
        fail("limit", f"A number is past the limit of {limits.NUMBER:,}.", (*origin, 1, 1))
    if isinstance(document, dict):
        if depth(document) > limits.DATA_NESTING:
            fail("limit", too_deep, (*origin, 1, 1))
        if isinstance(document.get("format"), int):
            refuse_newer(document["format"], (*origin, 1, 1))
    return document
