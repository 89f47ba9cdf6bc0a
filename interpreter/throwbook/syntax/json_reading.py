"""Reads a `.rules.json` file, which comes from outside and so is validated."""

import json
import json.decoder
import json.scanner
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.base.version import refuse_newer
from throwbook.syntax import schema
from throwbook.syntax.json_form import from_json, span_at
from throwbook.syntax.tree import File


def parse_json(text: str, pack: str, file: str, report: Report) -> File:
    document = _decode(text, pack, file)
    fits = True
    for path, message in schema.faults("rules", document):
        report.error("schema", message, _nearest_span(document, path, pack, file))
        fits = False
    if not fits:
        report.lose(text)
    return File(from_json(document, pack, file) if fits else [], states_format=True)


def _nearest_span(document: Any, path: Sequence[str | int], pack: str, file: str) -> Span:
    at = Span(pack, file)
    for key in path:
        document = document[key]
        if isinstance(document, dict) and "is" in document:
            at = span_at(document, pack, file)
    return at


def _decode(text: str, pack: str, file: str) -> Any:
    """JSON in which every tagged object carries its own position, so that later faults point into this file."""
    line_starts = [0, *accumulate(len(line) + 1 for line in text.split("\n"))]
    top, too_deep = Span(pack, file), f"This file nests past the limit of {limits.DATA_NESTING} levels."
    depth = 0

    def position(offset: int) -> tuple[int, int]:
        line = bisect_right(line_starts, offset)
        return line, offset - line_starts[line - 1] + 1

    def parse_object(where: tuple[str, int], *rest: Any) -> tuple[dict[str, Any], int]:
        nonlocal depth
        if (depth := depth + 1) > limits.DATA_NESTING:
            fail("limit", too_deep, top)
        pairs, end = json.decoder.JSONObject(where, *rest)  # type: ignore[attr-defined]
        depth -= 1
        found, ends = dict(pairs), (*position(where[1] - 1), *position(end))
        if len(found) < len(pairs):
            fail("schema", "This object has the same key twice.", Span(pack, file, *ends))
        if "is" in found:
            found["at"] = ":".join(map(str, ends))
        return found, end

    def number(text: str) -> float:
        """JSON Schema counts 2.0 as whole. Any other fraction is left for it to report."""
        return int(float(text)) if float(text).is_integer() else float(text)

    decoder: Any = json.JSONDecoder(object_pairs_hook=list, parse_float=number)
    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    try:
        document = decoder.decode(text)
    except json.JSONDecodeError as error:
        fail("syntax", f"This is not valid JSON: {error.msg.lower()}.", Span(pack, file, error.lineno, error.colno))
    except RecursionError:
        fail("limit", too_deep, top)
    except ValueError:
        fail("limit", f"A number is past the limit of {limits.NUMBER:,}.", top)
    if isinstance(document, dict) and isinstance(document.get("format"), int):
        refuse_newer(document["format"], top)
    return document
