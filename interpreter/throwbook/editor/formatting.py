"""Tidies a rules file line by line. Its comments, its line breaks and the columns that its author lined up all stay."""

import re
from collections.abc import Sequence
from itertools import groupby

from throwbook.base import limits
from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.editor.documents import Columns
from throwbook.editor.read_lines import ReadLine, Word, blocks_of, read_lines
from throwbook.syntax.blocks import parse_text
from throwbook.syntax.lines import LineReader
from throwbook.syntax.reading import is_json
from throwbook.syntax.tokens import QUOTES, leading_space

INDENT = 2
SPELLINGS = {"dm": "DM", "dms": "DMs"}
"""The keywords that are not written in lower case."""

_PLAIN_TEXT = re.compile(rf"[{QUOTES}]([^{QUOTES}\\{{}}]*)[{QUOTES}]")


def tidied(text: str, file: str) -> str:
    """A BOM and the sort of line ending are kept."""
    if is_json(file):
        fail("bad-input", "Only rules that are written as text can be tidied.", Span("", file))
    lines = Columns(text).read
    _must_be_readable(lines, file)
    read = {
        number: (line, list(words))
        for line in read_lines(blocks_of(lines), LineReader("", ""))
        for number, words in groupby(line.words, lambda word: word.line)
    }
    tidy: list[str] = []
    waiting: list[str] = []
    above: ReadLine | None = None
    for number, raw in enumerate(lines, 1):
        if number not in read:
            waiting.append(raw)
            continue
        line, words = read[number]
        indent = " " * (line.level * INDENT + (0 if number == line.number else _overhang(line, raw)))
        tidy += [_comment(each, above, {leading_space(raw): indent}) for each in waiting]
        tidy.append(indent + _spaced(words, raw))
        waiting, above = [], line
    tidy += [_comment(each, above, {}) for each in waiting]
    if tidy != lines:
        _must_be_readable(tidy, file)
    body = re.sub(r"\n{3,}", "\n\n", "\n".join(tidy)).strip("\n")
    ending = "\r\n" if "\r\n" in text else "\n"
    return "\ufeff" * text.startswith("\ufeff") + (body + "\n" * bool(body)).replace("\n", ending)


def _must_be_readable(lines: Sequence[str], file: str) -> None:
    if len(lines) > limits.LINES or sum(map(len, lines)) > limits.FILE_BYTES:
        message = f"This file is past the limit of {limits.LINES:,} lines or {limits.FILE_BYTES:,} bytes."
        fail("limit", message, Span("", file))
    report = Report()
    report.sources[file] = "\n".join(lines)
    parse_text(report.sources[file], "", file, report)
    report.stop_on_errors()


def _overhang(line: ReadLine, raw: str) -> int:
    """How much deeper than its first line a long line carries on."""
    return max(len(leading_space(raw)) - len(line.outlined.indent), INDENT)


def _comment(raw: str, above: ReadLine | None, below: dict[str, str]) -> str:
    """It lines up with the line that it did before. `below` gives the next line's new indent by its old one."""
    indent = leading_space(raw)
    if not (text := raw[len(indent) :].rstrip()) or not indent or indent in below:
        return text and below.get(indent, "") * bool(indent) + text
    level = sum(len(line.outlined.indent) < len(indent) for line in above.lineage()) if above else 0
    return " " * INDENT * level + text


def _spaced(words: Sequence[Word], raw: str) -> str:
    pieces: list[str] = []
    for before, word in zip((None, *words), words, strict=False):
        if before:
            pieces.append(" " * _gap(before, word))
        pieces.append(_spelt(word))
    rest = raw[words[-1].end_column - 1 :]
    space = len(leading_space(rest))
    return "".join(pieces) + (" " * max(space, 1) + rest[space:]).rstrip()


def _gap(before: Word, word: Word) -> int:
    typed = word.column - before.end_column
    if word.terminal in (",", ")") or before.terminal == "(":
        return 0
    return max(typed, 1) if before.terminal in (",", ":", "=") or word.terminal == "=" else typed


def _spelt(word: Word) -> str:
    if word.is_keyword:
        return SPELLINGS.get(word.key, word.key)
    plain = _PLAIN_TEXT.fullmatch(word.text)
    return f'"{plain[1]}"' if plain else word.text
