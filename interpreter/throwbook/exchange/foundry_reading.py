"""Reads Foundry VTT RollTable JSON, v12 and later."""

import json
import re
from pathlib import PurePath
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.base.words import whole_number
from throwbook.exchange.foundry_writing import OPEN_END
from throwbook.exchange.tables import Row, Table, dice_from, text_from_html, tidy
from throwbook.syntax.tokens import WORD
from throwbook.syntax.tree import Expression

_ENRICHED = re.compile(
    r"@(\w+)\[([^\]\[]{0,300})\](?:\{([^{}]{0,300})\})?|\[\[([^\]\[]{0,200})\]\](?:\{[^{}]{0,300}\})?"
)


def read_foundry(text: str, file: str, formula: Expression | None, report: Report) -> list[Table]:
    """Folder records, and other documents that sit among tables, give nothing."""
    at = Span("", file, 1, 1)
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        fail("syntax", f"This is not valid JSON: {error.msg.lower()}.", Span("", file, error.lineno, error.colno))
    except (RecursionError, ValueError):
        fail("limit", "This JSON is nested, or holds a number, past the limit.", at)
    records = [each for each in (data if isinstance(data, list) else [data]) if isinstance(each, dict)]
    if not any("results" in each or str(each.get("_key")).startswith("!folders!") for each in records):
        if not file.endswith("module.json"):
            report.warn("not-carried", "This is not a Foundry RollTable, and was left out.", at)
    lines = [number for number, line in enumerate(text.split("\n"), 1) if '"range"' in line]
    reader = _Reader(file, report, lines)
    return [reader.table(each, formula) for each in records if "results" in each]


def _text(record: dict[str, Any], key: str) -> str:
    value = record.get(key)
    return value if isinstance(value, str) else ""


def _inside(record: Any, *keys: str) -> Any:
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def _own_name(record: dict[str, Any]) -> str:
    """The name that this had before Throwbook exported it."""
    name = _inside(record, "flags", "throwbook", "name")
    return name.lower() if isinstance(name, str) and len(name) <= limits.NAME_LENGTH and WORD.fullmatch(name) else ""


class _Reader:
    def __init__(self, file: str, report: Report, row_lines: list[int]) -> None:
        self.file, self.report = file, report
        self.row_lines = iter(row_lines)

    def table(self, record: dict[str, Any], formula: Expression | None) -> Table:
        at, title = Span("", self.file, 1, 1), tidy(_text(record, "name")) or PurePath(self.file).stem
        if len(title) > limits.IMPORTED_TITLE:
            fail("limit", f"The name {title[:60]}... is past the limit of {limits.IMPORTED_TITLE} characters.", at)
        written = _text(record, "formula")
        dice = dice_from(written, d66_is_two_dice=False) or formula
        if dice is None:
            why = f"is rolled with {written[:60]}, which a pack cannot express" if written.strip() else "names no dice"
            fail("missing-input", f"{title} {why}. Say which dice to use, as in --formula 2d6.", at)
        if dice is formula and written.strip():
            self.report.warn("not-carried", f"{title} is rolled with {written[:60]}. --formula is used instead.", at)
        if not isinstance(record["results"], list) or not all(isinstance(each, dict) for each in record["results"]):
            fail("schema", f"The results of {title} should be a list of rows.", at)
        if record.get("replacement") is False or any(each.get("drawn") is True for each in record["results"]):
            message = (
                f"{title} draws without replacement, which a pack cannot do. Here every row can come up each time."
            )
            self.report.warn("not-carried", message, at)
        source = _inside(record, "_stats", "exportSource", "uuid")
        key = _text(record, "_id") or (source.rpartition(".")[2] if isinstance(source, str) else "")
        description = _ENRICHED.sub(
            lambda found: found[3] or found[4] or "", text_from_html(_text(record, "description"), at)
        )
        rows = self._merged([self._row(each, title) for each in record["results"]], title)
        notes = [description] if description and description != title else []
        return Table(
            title, dice, rows, at, key or re.split("[-_. ]", PurePath(self.file).stem)[-1], _own_name(record), notes
        )

    def _row(self, result: dict[str, Any], title: str) -> Row:
        at, numbers = Span("", self.file, next(self.row_lines, 1), 1), result.get("range")
        numbers = [whole_number(str(end).removesuffix(".0")) for end in numbers] if isinstance(numbers, list) else []
        if len(numbers) != 2 or None in numbers:
            fail("schema", f"A row of {title} has no range of two whole numbers.", at)
        low = None if numbers[0] == -OPEN_END else numbers[0]
        row = Row(low, None if numbers[1] == OPEN_END and low is not None else numbers[1], [], at, _own_name(result))
        name, details = (
            tidy(_text(result, "name")),
            text_from_html(_text(result, "description") or _text(result, "text"), at),
        )
        row.text = self._enriched(": ".join(dict.fromkeys(filter(None, (name, details)))), row, title)
        if result.get("type") not in ("text", 0, None):
            uuid = (
                _text(result, "documentUuid") or f"{_text(result, 'documentCollection')}.{_text(result, 'documentId')}"
            )
            in_compendium = result.get("type") in ("pack", 2) and not _text(result, "documentUuid")
            self._link(uuid, in_compendium or "RollTable." in uuid, row, title)
            row.hands_on = len(row.links) == 1 and _inside(result, "flags", "throwbook", "keeps_result") is not True
        return row

    def _link(self, uuid: str, is_table: bool, row: Row, title: str) -> None:
        if is_table:
            row.links.append(uuid.partition("#")[0].rpartition(".")[2])
        else:
            message = f"A row of {title} links to {uuid[:200]}, which is not a table. Only its text is kept."
            self.report.warn("not-carried", message, row.at)

    def _enriched(self, text: str, row: Row, title: str) -> list[str | Expression]:
        """Inline rolls become dice in the text, and links to tables become calls."""
        parts: list[str | Expression] = []
        start = 0
        for found in _ENRICHED.finditer(text):
            parts.append(text[start : found.start()])
            start = found.end()
            if found[1]:
                parts.append(found[3] or found[2])
                self._link(found[2], found[1] == "RollTable" or "RollTable." in found[2], row, title)
            elif dice := dice_from(re.sub(r"^/\w+ ", "", found[4]).partition("#")[0], d66_is_two_dice=False):
                parts.append(dice)
            else:
                parts.append(found[0])
                self.report.warn("not-carried", f"{found[0]} in {title} is kept as text, and not rolled.", row.at)
        return [part for part in (*parts, text[start:]) if part]

    def _merged(self, rows: list[Row], title: str) -> list[Row]:
        """Foundry gives a row both text and links by repeating its range."""
        merged: list[Row] = []
        first: dict[tuple[int | None, int | None], Row] = {}
        for row in sorted(rows, key=lambda row: bool(row.links)):
            twin = first.setdefault((row.low, row.high), row)
            if twin is row or not row.links:
                merged.append(row)
                continue
            twin.links, twin.hands_on = twin.links + row.links, False
            if not row.name:
                message = f"Rows of {title} overlap on {row.low}-{row.high}. They are now one, which rolls each link."
                self.report.warn("table-overlap", message, row.at)
        return merged
