"""A rules file that is being written: its text, and the packs that it belongs with."""

import os
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from throwbook.api.loading import PackName, locate
from throwbook.base.spans import Span
from throwbook.packs import files
from throwbook.packs.files import Draft, Location


class Document(NamedTuple):
    path: str
    """Its text stands in for whatever is on disk there."""
    text: str
    among: Sequence[PackName] = ()
    """The packs that it is layered on. With none, it is part of the pack around it, or goes on the default pack."""

    @property
    def location(self) -> Location:
        if self.among or not (folder := pack_around(self.path)):
            return locate([Draft(self.path, self.text)])[0]
        return Location(
            folder, str(folder), self.text, Path(os.path.realpath(self.path)).relative_to(folder).as_posix()
        )

    @property
    def file(self) -> str:
        """As spans name it."""
        location = self.location
        return str(Path(location.label, location.draft_file)) if location.draft_file else location.label


def pack_around(path: str) -> Path | None:
    if not path.lower().endswith(files.RULES_ENDINGS):
        return None
    return next((folder for folder in Path(os.path.realpath(path)).parents if files.is_pack(folder)), None)


def typed_lines(text: str) -> list[str]:
    return files.with_plain_line_ends(text).split("\n")


def _as_read(text: str) -> str:
    return unicodedata.normalize("NFC", text.removeprefix("\ufeff"))


class Columns:
    """The parser joins each accent to its letter and drops a BOM, so its columns are not always the editor's."""

    def __init__(self, text: str) -> None:
        self.typed = typed_lines(text)
        self.read = self.typed if text.isascii() else [_as_read(line) for line in self.typed]

    def as_read(self, line: int, column: int) -> int:
        return len(_as_read(self.typed[line - 1][: max(column - 1, 0)])) + 1

    def as_typed(self, line: int, column: int) -> int:
        if not 0 < line <= len(self.typed) or self.typed[line - 1] == self.read[line - 1]:
            return column
        columns = range(1, len(self.typed[line - 1]) + 2)
        return bisect_right(columns, column, key=lambda typed: self.as_read(line, typed))

    def span(self, at: Span) -> Span:
        """As typed. One with no end takes the rest of its line."""
        line = min(max(at.line, 1), len(self.read))
        end = (at.end_line, at.end_column) if at.end_line else (line, max(len(self.read[line - 1]) + 1, at.column))
        return Span(at.pack, at.file, line, self.as_typed(line, max(at.column, 1)), end[0], self.as_typed(*end))
