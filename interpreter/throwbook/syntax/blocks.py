"""Assembles the lines of a rules file into its tree."""

import unicodedata
from collections.abc import Sequence
from typing import TypeAlias, cast

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.version import FORMAT, refuse_newer
from throwbook.syntax import tree
from throwbook.syntax.line_builder import Cells, Columns, Format
from throwbook.syntax.lines import LineReader
from throwbook.syntax.outline import Outlined, outline
from throwbook.syntax.parse_table import Start
from throwbook.syntax.parts import with_row_names
from throwbook.syntax.tokens import LineFault
from throwbook.syntax.tree import Cell, Comment, Entry, Line, Note, Row, Rule

_Read: TypeAlias = Line | Note | Format | Columns | Cells

_STEPS = (Rule, tree.Extend, tree.On, Row, tree.If, tree.Else, tree.Each, tree.Pick, tree.Repeat, tree.Until, tree.Step)
_LINES_INSIDE: dict[type, Start] = {
    tree.Kind: "field_line",
    tree.Preset: "field_line",
    tree.Lookup: "lookup_line",
    tree.Amend: "change_line",
    tree.AmendEvery: "change_line",
    tree.When: "rule_line",
    **dict.fromkeys(_STEPS, "rule_line"),
}
_WRAPPERS = (tree.AddPart, tree.ReplacePart, tree.AddWhole, tree.ReplaceWhole)


def parse_text(text: str, pack: str, file: str, report: Report, first_line: int = 1) -> tree.File:
    margin, last_comments = outline(unicodedata.normalize("NFC", text), pack, file, report, first_line)
    reader = _BlockReader(LineReader(pack, file), report)
    entries: list[Entry] = []
    incomplete: dict[int, None] = {}
    comments: list[Comment] = []
    states_format = False
    for index, line in enumerate(margin):
        lost_before = reader.lost
        read = reader.read(line, "top_line", None, entries[-1] if entries else None)
        if not read and entries:
            # This may have been meant to be indented under the entry above.
            above = entries[-1].part if isinstance(entries[-1], _WRAPPERS) else entries[-1]
            if not vars(above).get("body") or reader.lacked_indent:
                incomplete[len(entries) - 1] = None
        for entry in read:
            if isinstance(entry, Format):
                _check_format(entry, index, report)
                states_format = True
                comments += line.comments
                continue
            if reader.lost > lost_before:
                incomplete[len(entries)] = None
            entries.append(cast(Entry, entry))
    return tree.File(entries, [*incomplete], states_format, [*comments, *last_comments])


def _check_format(stated: Format, index: int, report: Report) -> None:
    refuse_newer(stated.number, stated.at)
    if index or not stated.number:
        report.error("misplaced", f"`format {FORMAT}` goes on the first line of a file, or is left out.", stated.at)


def start_inside(read: object) -> Start:
    """How the lines under one are read."""
    return _LINES_INSIDE.get(type(read.part if isinstance(read, _WRAPPERS) else read), "note_line")


class _BlockReader:
    def __init__(self, lines: LineReader, report: Report) -> None:
        self.lines, self.report = lines, report
        self.lost = 0
        self.lacked_indent = False
        """Whether that was the fault of the last line that could not be read."""

    def read(self, line: Outlined, start: Start, outer: Start | None, above: _Read | None) -> Sequence[_Read]:
        """`outer` is how the line that holds this one was read, and `above` is the one before it in its block."""
        if line.misaligned:
            return self._lose(line)
        beside: list[str] = []
        try:
            read = cast("_Read | list[Line]", self.lines.read(start, line.pieces, beside))
        except LineFault as fault:
            # Only a faulty file needs this, and it is slow to import.
            from throwbook.syntax import complaints

            setting = complaints.Setting(self.lines, start, outer, start_inside(above) if above else None)
            explained = complaints.explain(fault, line.pieces, setting)
            self.lacked_indent = isinstance(explained, complaints.LacksIndent)
            return self._lose(line, explained)
        if beside:
            line.comments += [Comment(text, "beside") for text in beside]
        if not (line.children or line.comments):
            return read if isinstance(read, list) else (read,)
        first, *rest = read if isinstance(read, list) else (read,)
        if isinstance(first, Line):
            if line.children:
                first = self._filled(first, line, start)
            if line.comments:
                first = replace(first, comments=line.comments)
        elif isinstance(first, Format):
            self._notes_under(line, start)
        return first, *rest

    def _lose(self, line: Outlined, fault: LineFault | None = None) -> Sequence[_Read]:
        if fault:
            self.report.error(fault.code, fault.message, fault.at, edit=fault.edit)
        self.lost += 1
        for _, text in line.pieces:
            self.report.lose(text[: limits.LINE_LENGTH].partition('"')[0])
        return ()

    def _block(self, line: Outlined, start: Start, outer: Start) -> tuple[list[Note], list[tuple[_Read, Outlined]]]:
        """The notes under a line, and the other lines. The comments of the notes pass to the line itself."""
        notes: list[Note] = []
        body: list[tuple[_Read, Outlined]] = []
        for child in line.children:
            for read in self.read(child, start, outer, body[-1][0] if body else None):
                if isinstance(read, Note):
                    notes += [read, *self._notes_under(child, start)]
                    line.comments += [Comment(comment.text, "below") for comment in child.comments if comment.text]
                else:
                    body.append((read, child))
        return notes, body

    def _notes_under(self, line: Outlined, start: Start) -> list[Note]:
        return self._block(line, "note_line", start)[0] if line.children else []

    def _filled(self, node: Line, line: Outlined, start: Start) -> Line:
        if isinstance(node, _WRAPPERS):
            return replace(node, part=self._filled(node.part, line, start))  # type: ignore[arg-type]
        inside = start_inside(node)
        notes, read = self._block(line, inside, start)
        body: Sequence[object]
        if isinstance(node, tree.Lookup):
            body = self._cells(read, len(node.by), notes)
        elif inside == "rule_line":
            body = self._steps(read, node)
        else:
            body = [part for part, _ in read]
        if notes:
            node = replace(node, notes=notes)
        return replace(node, body=body) if body else node  # type: ignore[call-arg]

    def _steps(self, read: Sequence[tuple[_Read, Outlined]], holder: Line) -> list[tree.RulePart]:
        """Any word alone reads as a row with no range, so here is where a misspelt keyword is caught."""
        is_table = isinstance(holder, Rule) and holder.sort == "table"
        takes_any_row = is_table and tree.Roll not in [type(part) for part, _ in read]
        body: list[_Read] = []
        for part, line in read:
            if type(part) is Row and part.range is None and not takes_any_row:
                from throwbook.syntax.complaints import stray_row

                self._lose(line, stray_row(part, is_table))
            else:
                body.append(part)
        steps = cast("list[tree.RulePart]", body)
        return with_row_names(steps) if is_table else steps

    def _cells(self, read: Sequence[tuple[_Read, Outlined]], keys: int, lookup_notes: list[Note]) -> list[Cell]:
        cells: list[Cell] = []
        columns: Sequence[str | tree.Range | None] = [None]
        comments: list[Comment] = []
        for index, (row, line) in enumerate(read):
            notes = self._notes_under(line, "lookup_line")
            assert isinstance(row, (Columns, Cells))
            if keys == 2 and not index and isinstance(row, Columns):
                columns = row.keys
                lookup_notes += notes
                comments = [Comment(comment.text, "above") for comment in line.comments]
            elif keys == 2 and not index:
                self._fault("misplaced", "A lookup on two keys starts with a line of `columns`.", row.at)
                return []
            elif isinstance(row, Columns):
                self._fault("misplaced", "`columns` is the first line of a lookup on two keys.", row.at)
            elif len(row.values) != len(columns):
                message = f"This line has {len(row.values)} of the {len(columns)} cells that it should have."
                self._fault("missing-cell", message, row.at)
            else:
                first, *rest = (Cell(row.key, *pair, at=pair[1].at) for pair in zip(columns, row.values, strict=True))
                cells += [replace(first, notes=notes, comments=[*comments, *line.comments]), *rest]
                comments = []
        return cells

    def _fault(self, code: str, message: str, at: Span) -> None:
        self.lost += 1
        self.report.error(code, message, at)
