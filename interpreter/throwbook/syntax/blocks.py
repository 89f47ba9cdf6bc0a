"""Assembles the lines of a rules file into its parsed form."""

import unicodedata

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.tree import Node, depth
from throwbook.base.version import FORMAT
from throwbook.syntax import tokens
from throwbook.syntax.lines import parse_line
from throwbook.syntax.outline import Line, outline

_LINES_INSIDE = {
    "kind": "field_line",
    "preset": "field_line",
    "lookup": "lookup_line",
    "amend": "change_line",
    **dict.fromkeys(("task", "table", "procedure", "DMs", "extend"), "rule_line"),
    **dict.fromkeys(("on", "row", "if", "else", "each", "pick", "repeat", "step"), "rule_line"),
}


def parse_text(text: str, origin: tuple[str, str], report: Report) -> tuple[Node, set[int]]:
    """The parsed form, and the numbers of the entries that lost a line to a syntax error."""
    reader = _Reader(origin, report)
    entries: list[Node] = []
    incomplete: set[int] = set()
    for index, line in enumerate(outline(unicodedata.normalize("NFC", text), origin, report)):
        lost_before = reader.lost
        read = reader.read(line, "top_line")
        if not read and entries and "body" not in entries[-1]:
            # Most likely this was meant to be indented under the entry above.
            incomplete.add(len(entries) - 1)
        for entry in read:
            if entry["is"] == "format":
                _check_format(entry["number"], index, (*origin, line.number, 1), report)
                continue
            if reader.lost > lost_before:
                incomplete.add(len(entries))
            entries.append(entry)
    return {"format": FORMAT, "entries": entries}, incomplete


def refuse_newer(number: int, at: tuple[str, str, int, int]) -> None:
    if number > FORMAT:
        message = f"This file is in format {number}, and this Throwbook reads format {FORMAT}. Upgrade Throwbook."
        fail("newer-format", message, at)


def _check_format(number: int, index: int, at: tuple[str, str, int, int], report: Report) -> None:
    refuse_newer(number, at)
    if index or not number:
        report.error("misplaced", f"`format {FORMAT}` goes on the first line of a file, or is left out.", at)


class _Reader:
    def __init__(self, origin: tuple[str, str], report: Report) -> None:
        self.origin, self.report = origin, report
        self.lost = 0

    def read(self, line: Line, start: str) -> list[Node]:
        if line.misaligned:
            return self._lose(line)
        try:
            parsed = parse_line(start, line.pieces)
        except tokens.LineFault as fault:
            self.report.error(fault.code, fault.message, (*self.origin, fault.line, fault.column))
            return self._lose(line)
        at = (*self.origin, line.number, len(line.indent) + 1)
        if depth(parsed) > limits.EXPRESSION_NESTING:
            self.report.error("limit", f"This line nests past the limit of {limits.EXPRESSION_NESTING} levels.", at)
            return self._lose(line)
        nodes = parsed if isinstance(parsed, list) else [parsed]
        for node in nodes:
            for placed in (node, node.get("part", node)):
                placed.setdefault("at", f"{at[2]}:{at[3]}")
        self._fill(nodes[0].get("part", nodes[0]), line)
        return nodes

    def _lose(self, line: Line) -> list[Node]:
        self.lost += 1
        for _, text in line.pieces:
            self.report.lose(text[: limits.LINE_LENGTH].partition('"')[0])
        return []

    def _fill(self, node: Node, line: Line) -> None:
        start = _LINES_INSIDE.get(node["is"], "note_line")
        inside = [part for child in line.children for part in self.read(child, start)]
        notes = [{"sort": part["sort"], "text": part["text"]} for part in inside if part["is"] == "note"]
        body = [part for part in inside if part["is"] != "note"]
        if notes:
            node["notes"] = notes
        if body:
            node["body"] = self._cells(body, len(node["by"])) if node["is"] == "lookup" else body

    def _cells(self, lines: list[Node], keys: int) -> list[Node]:
        columns = [str(name) for name in lines[0]["names"]] if lines[0]["is"] == "columns" and keys == 2 else []
        if keys == 2 and not columns:
            self._fault("misplaced", "A lookup on two keys starts with a line of `columns`.", lines[0])
            return []
        cells = []
        for line in lines[bool(columns) :]:
            if line["is"] == "columns":
                self._fault("misplaced", "`columns` is the first line of a lookup on two keys.", line)
            elif len(line["values"]) != (len(columns) or 1):
                message = f"This line has {len(line['values'])} of the {len(columns) or 1} cells that it should have."
                self._fault("missing-cell", message, line)
            else:
                row = [{"is": "cell", "at": value["at"], **line["key"], "value": value} for value in line["values"]]
                for cell, column in zip(row, columns, strict=False):
                    cell["column"] = column
                if "notes" in line:
                    row[0]["notes"] = line["notes"]
                cells += row
        return cells

    def _fault(self, code: str, message: str, line: Node) -> None:
        self.lost += 1
        self.report.error(code, message, (*self.origin, *map(int, line["at"].split(":"))))
