"""The colour of each word. A word has a keyword's colour only where the parser takes it for one."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.editor.read_lines import Word, blocks_of, read_lines
from throwbook.syntax.lines import LineReader
from throwbook.syntax.tokens import leading_space

Hue: TypeAlias = Literal["keyword", "name", "number", "dice", "text", "comment", "sign"]

_HUES: dict[str, Hue] = {
    "NAME": "name",
    "NUMBER": "number",
    "LARGE": "number",
    "DICE": "dice",
    "PLAIN_D": "dice",
    "DICE_WORD": "dice",
    "D_WORD": "dice",
    "TEXT": "text",
    "UNCLOSED": "text",
}


class Colour(NamedTuple):
    line: int
    column: int
    end_column: int
    hue: Hue


def _hue(word: Word) -> Hue:
    if word.is_keyword:
        return "keyword"
    return "name" if word.kind.islower() or word.terminal == "NAME" else _HUES.get(word.kind, "sign")


_last_coloured: dict[str, tuple[int, list[Colour]]] = {}
"""The first line and the colours of each block of the last file, by its text, since a keystroke changes only one."""


def colours_of(lines: Sequence[str]) -> list[Colour]:
    """In the order of the text."""
    global _last_coloured
    reader, known, coloured, found = LineReader("", ""), _last_coloured, {}, list[Colour]()
    for first, text in blocks_of(lines):
        was, colours = known.get(text) or (1, [*_of_block(text, reader)])
        if was != first:
            colours = [Colour(line + first - was, column, end, hue) for line, column, end, hue in colours]
        coloured[text] = first, colours
        found += colours
    _last_coloured = coloured
    return found


def _of_block(block: str, reader: LineReader) -> Iterator[Colour]:
    words: dict[int, list[Word]] = {}
    for word in (word for line in read_lines([(1, block)], reader) for word in line.words):
        words.setdefault(word.line, []).append(word)
    for number, text in enumerate(block.split("\n"), 1):
        yield from (Colour(number, word.column, word.end_column, _hue(word)) for word in words.get(number, ()))
        end = words[number][-1].end_column - 1 if number in words else 0
        end += len(leading_space(text[end:]))
        if text.startswith("#", end):
            yield Colour(number, end + 1, len(text) + 1, "comment")
