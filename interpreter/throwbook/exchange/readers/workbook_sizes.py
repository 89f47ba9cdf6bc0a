"""Measures a workbook before it is opened.

The library makes room for every cell up to the last one in use, and copies a text for each cell that repeats it, so
a small file could take all the memory there is.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from typing import NoReturn
from xml.parsers import expat

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import Span

_CELL_NAME = re.compile(r"\$?([A-Za-z]{0,7})\$?([0-9]{0,10})")


def measured(data: bytes, at: Span) -> io.BytesIO:
    """The workbook with only its parts that were measured."""
    sizes, copy = _Sizes(at), io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, zipfile.ZipFile(copy, "w") as kept:
            entries = {entry.filename: entry for entry in archive.infolist()}
            parts = [entry for name, entry in entries.items() if name.endswith((".xml", ".rels")) or name == "mimetype"]
            if sum(part.file_size for part in parts) > limits.PACK_BYTES or len(parts) > limits.PACK_FILES:
                sizes.refuse(f"{limits.PACK_BYTES:,} bytes once unpacked")
            for part in parts:
                # Other methods unpack without regard to the size that the entry declares.
                if part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise zipfile.BadZipFile
                with archive.open(part) as file:
                    content = file.read(part.file_size + 1)
                if part.filename != "mimetype" and content:
                    sizes.measure(content)
                kept.writestr(part.filename, content[:100] if part.filename == "mimetype" else content)
    except (zipfile.BadZipFile, zlib.error, expat.ExpatError, RuntimeError, EOFError, ValueError, OSError, LookupError):
        fail("unreadable", "This workbook is damaged, or has a password.", at)
    sizes.check_shared_texts()
    copy.seek(0)
    return copy


class _Sizes:
    def __init__(self, at: Span) -> None:
        self.at = at
        self.cells = self.characters = 0
        self.shared_lengths: Counter[int] = Counter()
        self.shared_uses: Counter[str] = Counter()
        self._start_a_sheet()

    def _start_a_sheet(self) -> None:
        self.row = self.column = self.height = self.width = 0
        self.rows_repeated = self.copies = 1
        self.shared_place, self.is_shared, self.value = -1, False, ""

    def refuse(self, limit: str) -> NoReturn:
        fail("limit", f"This workbook is past the limit of {limit}.", self.at)

    def measure(self, xml: bytes) -> None:
        self._start_a_sheet()
        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartDoctypeDeclHandler = self._doctype
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.Parse(xml, True)

    def check_shared_texts(self) -> None:
        for place, uses in self.shared_uses.items():
            self._count(uses * self.shared_lengths[int(place) if place.isdecimal() and len(place) < 20 else 0])

    def _doctype(self, *_: object) -> None:
        fail("unreadable", "This workbook defines XML entities, which no spreadsheet does.", self.at)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        tag, stated = tag.rpartition(":")[2], {key.rpartition(":")[2]: value for key, value in attributes.items()}
        if tag == "table":
            self._start_a_sheet()
        elif tag == "row":
            self.row, self.column = int(stated.get("r", self.row + 1)), 0
        elif tag == "c":
            name = _CELL_NAME.match(stated.get("r", ""))
            letters, digits = (name[1].upper(), name[2]) if name else ("", "")
            column = sum((ord(letter) - 64) * 26**place for place, letter in enumerate(reversed(letters)))
            self.row, self.column = int(digits or self.row), column or self.column + 1
            self.is_shared, self.value = stated.get("t") == "s", ""
        elif tag == "table-row":
            self.rows_repeated = abs(int(stated.get("number-rows-repeated", 1)))
            self.row, self.column = self.row + self.rows_repeated, 0
        elif tag in ("table-cell", "covered-table-cell"):
            repeated = abs(int(stated.get("number-columns-repeated", 1)))
            self.column, self.copies = self.column + repeated, repeated * self.rows_repeated
            if any("value" in key or key == "formula" for key in stated):
                self._use_the_cell()
                self._count(self.copies * sum(map(len, stated.values())))
        elif tag == "si":
            self.shared_place += 1
        elif tag == "s":
            self._count(self.copies * abs(int(stated.get("c", 1))))
        elif tag == "sst" and int(stated.get("uniqueCount", 0)) > limits.IMPORTED_CELLS:
            self.refuse(f"{limits.IMPORTED_CELLS:,} cells")
        elif self.row and tag in ("v", "is", "f", "p"):
            self._use_the_cell()
            self._count(self.copies)

    def _end(self, tag: str) -> None:
        if tag.rpartition(":")[2] == "c" and self.is_shared:
            self.shared_uses[self.value.strip()] += 1
            self.is_shared = False
        elif tag.rpartition(":")[2] in ("sheetData", "table"):
            self._start_a_sheet()

    def _text(self, text: str) -> None:
        self.value = (self.value + text)[:100] if self.is_shared else ""
        if self.shared_place >= 0:
            self.shared_lengths[self.shared_place] += len(text)
        if self.row and text.strip():
            self._count(self.copies * len(text))

    def _use_the_cell(self) -> None:
        height, width = max(self.height, self.row), max(self.width, self.column)
        self.cells += height * width - self.height * self.width
        self.height, self.width = height, width
        if self.cells > limits.IMPORTED_CELLS:
            self.refuse(f"{limits.IMPORTED_CELLS:,} cells, counting the empty ones before the last in use")

    def _count(self, characters: int) -> None:
        self.characters += characters
        if self.characters > limits.PACK_BYTES:
            self.refuse(f"{limits.PACK_BYTES:,} characters")
