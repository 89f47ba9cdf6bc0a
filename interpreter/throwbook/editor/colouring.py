"""The colour of each word. A word has a keyword's colour only where the parser takes it for one."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.editor.read_lines import Word, read_lines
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


def colours_of(lines: Sequence[str]) -> Iterator[Colour]:
    """In the order of the text."""
    words: dict[int, list[Word]] = {}
    for word in (word for line in read_lines(lines) for word in line.words):
        words.setdefault(word.line, []).append(word)
    for number, text in enumerate(lines, 1):
        yield from (Colour(number, word.column, word.end_column, _hue(word)) for word in words.get(number, ()))
        end = words[number][-1].end_column - 1 if number in words else 0
        end += len(leading_space(text[end:]))
        if text.startswith("#", end):
            yield Colour(number, end + 1, len(text) + 1, "comment")
