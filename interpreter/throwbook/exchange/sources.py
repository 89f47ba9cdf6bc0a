"""Which files are read, and by which reader."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError, fail
from throwbook.exchange.readers.delimited import read_text
from throwbook.exchange.readers.documents import read_json, read_nedb, read_yaml
from throwbook.exchange.readers.html_pages import read_html
from throwbook.exchange.readers.markdown import read_markdown
from throwbook.exchange.readers.workbooks import read_workbook
from throwbook.exchange.tables import Found, LeftOut, Source, not_a_table
from throwbook.packs.files import decode, read_file

_TEXT_READERS: dict[str, Callable[[str, Source], Iterator[Found]]] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), read_text),
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm"), read_html),
    **dict.fromkeys((".yaml", ".yml"), read_yaml),
    ".json": read_json,
    ".db": read_nedb,
}
_WORKBOOKS = (".xlsx", ".xlsm", ".ods")
ENDINGS = (*_TEXT_READERS, *_WORKBOOKS)
_TO_CONVERT = {
    **dict.fromkeys((".xls", ".xlsb", ".numbers"), "Save this workbook as .xlsx or as CSV, and import that."),
    **dict.fromkeys((".pdf", ".doc", ".docx", ".odt", ".rtf"), "Copy its tables into a .txt file, and import that."),
    ".ldb": "This is part of a packed compendium. Unpack that with `fvtt package unpack`, and import the files.",
    ".zip": "Unzip this, and import the folder.",
}
_PAPERWORK = re.compile(r".*licen[cs]e.*|read[-_ ]?me.*|copying|notice|changelog|credits|authors|ogl", re.IGNORECASE)
_ENCODINGS = (
    " If it is Excel's plain CSV from Windows, add --encoding cp1252. If PowerShell wrote it, add --encoding utf-16."
)


class File(NamedTuple):
    label: str
    path: PurePosixPath
    read: Callable[[], bytes]
    named: bool
    """The user gave this very file, and not a folder that it is in."""


def files_at(paths: Sequence[Path]) -> Iterator[File]:
    for path in dict.fromkeys(paths):
        if not os.path.exists(path):
            fail("unreadable", f"There is no file or folder called {path}.")
        if not path.is_dir():
            yield File(str(path), PurePosixPath(*path.resolve().parts[-2:]), partial(_read, path), named=True)
            continue
        for parent, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
            for file in (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$"))):
                inner = PurePosixPath(path.resolve().name, *file.relative_to(path).parts)
                yield File(str(file), inner, partial(_read, file, follows_links=False), named=False)


def _read(path: Path, follows_links: bool = True) -> bytes:
    if path.is_symlink() and not follows_links:
        fail("unsafe-path", f"{path} is a link to another file. To import it, name it in the command.")
    return read_file(path, str(path))


class Reading:
    """Goes through the files, and keeps their text for messages."""

    def __init__(self, encoding: str | None) -> None:
        self.encoding, self.size = encoding, 0
        self.texts: dict[str, str] = {}
        try:
            b" ".decode(encoding or "utf-8", "ignore")
        except (LookupError, ValueError):
            fail("bad-input", f'"{encoding}" is not an encoding. Common ones are cp1252, utf-16 and mac-roman.')

    def found_in(self, file: File, source: Source) -> Iterator[Found]:
        name, ending, count = file.path.name, file.path.suffix.lower(), 0
        if ending in _TO_CONVERT:
            yield not_a_table(name, source.at(), _TO_CONVERT[ending])
        elif not file.named and ending not in ENDINGS:
            yield not_a_table(name, source.at(), "It is not a sort of file that holds tables.")
        elif not file.named and ending == ".txt" and _PAPERWORK.fullmatch(file.path.stem):
            yield not_a_table(name, source.at(), "By its name, it is a licence or a read-me.")
        else:
            try:
                for found in self._read(file, source, ending):
                    count += 1
                    yield found
            except ThrowbookError as error:
                yield LeftOut(name, source.at(), "unreadable", error.problems)
            else:
                if not count:
                    yield not_a_table(name, source.at(), "No table was found in it.")

    def _read(self, file: File, source: Source, ending: str) -> Iterator[Found]:
        data = file.read()
        self.size += len(data)
        if len(data) > limits.FILE_BYTES:
            fail("limit", f"This file is larger than the limit of {limits.FILE_BYTES:,} bytes.", source.at())
        if ending in _WORKBOOKS:
            return read_workbook(data, source)
        text, reader = self._text(data, source), _TEXT_READERS.get(ending, read_text)
        if reader is not read_json and text.count("\n") > limits.IMPORTED_LINES:
            fail("limit", f"This file has more than the limit of {limits.IMPORTED_LINES:,} lines.", source.at())
        self.texts[source.label] = text
        return reader(text, source)

    def _text(self, data: bytes, source: Source) -> str:
        try:
            return decode(data.decode(self.encoding).encode() if self.encoding else data, source.label)
        except UnicodeError:
            fail("encoding", f"This file is not saved as {self.encoding}.", source.at())
        except ThrowbookError as error:
            found = error.problems[0]
            message = f"This file is not text in {self.encoding}." if self.encoding else found.message + _ENCODINGS
            raise ThrowbookError([found._replace(message=message)]) from None
