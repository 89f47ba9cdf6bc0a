"""What a book is made of. Each piece keeps the syntax node that it tells of, and so its span."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.nodes import Node
from throwbook.base.words import capitalised
from throwbook.syntax.tree import Note, Written


class Piece(NamedTuple):
    text: str
    node: Written | None = None
    link: str = ""
    """The id of the definition that it refers to."""
    figure: bool = False
    """It is a number or dice."""
    changed_by: str = ""


Phrase: TypeAlias = list[Piece]
Role: TypeAlias = Literal["step", "words", "condition", "throw", "DM", "case", "aside", "removed", "cell", "odds"]


class Item(Node):
    """A sentence or a cell, with the list that is under it."""

    words: Phrase
    node: Written | None = None
    role: Role = "step"
    inside: Sequence[Item] = ()
    notes: Sequence[Note] = ()
    changed_by: str = ""

    @property
    def runs_in(self) -> bool:
        """Whether what is under it is short enough to go on the same line."""
        return len(self.inside) == 1 and not self.inside[0].inside


class Steps(Node):
    items: Sequence[Item]


class TableRow(NamedTuple):
    cells: Sequence[Item]
    node: Written | None = None


class Table(Node):
    sort: Literal["rows", "grid", "presets", "figures"]
    header: Sequence[str]
    rows: Sequence[TableRow]
    groups: Sequence[tuple[str, int]] = ()
    """Headings above the header, each with the number of columns that it spans."""


Block: TypeAlias = Steps | Table


class Section(Node):
    title: str
    blocks: Sequence[Block]
    ids: Sequence[str] = ()
    """The definitions that a reader finds here."""
    name: str = ""
    """What to type in a command or a house rule."""
    node: Written | None = None
    notes: Sequence[Note] = ()
    changed_by: str = ""

    @property
    def wide(self) -> bool:
        return any(isinstance(block, Table) and len(block.header) > 6 for block in self.blocks)

    def items(self) -> Iterator[Item]:
        for block in self.blocks:
            top = block.items if isinstance(block, Steps) else [cell for row in block.rows for cell in row.cells]
            yield from every_item(top)


class Chapter(NamedTuple):
    title: str
    sections: Sequence[Section]


class Book(NamedTuple):
    sort: Literal["book", "screen", "changes"]
    title: str
    notices: Sequence[str]
    chapters: Sequence[Chapter]
    credits: Sequence[str] = ()


def every_item(items: Iterable[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        yield from every_item(item.inside)


def phrase(*parts: str | Phrase) -> Phrase:
    return [piece for part in parts if part for piece in ([Piece(part)] if isinstance(part, str) else part)]


def joined(parts: Sequence[Phrase], between: str = ", ", last: str = "") -> Phrase:
    found: Phrase = []
    for index, part in enumerate(parts):
        found += phrase((last if last and index == len(parts) - 1 else between) if index else "", part)
    return found


def text_of(words: Phrase) -> str:
    return "".join(piece.text for piece in words)


def opening(words: Phrase) -> Phrase:
    """With a capital letter."""
    return [words[0]._replace(text=capitalised(words[0].text)), *words[1:]] if words else []


def sentence(*parts: str | Phrase) -> Phrase:
    words = opening(phrase(*parts))
    return words if text_of(words).rstrip("”").endswith((".", "!", "?", ":")) else phrase(words, ".")


def figure(text: str, node: Written | None) -> Phrase:
    return [Piece(text, node, figure=True)]


def is_figure(words: Phrase) -> bool:
    return len(words) == 1 and words[0].figure


def signed(words: Phrase) -> Phrase:
    """With the plus that rulebooks give a bonus."""
    first = words[0] if words else Piece("")
    bonus = first.figure and not first.text.startswith(("-", "+")) and first.text != "0"
    return [first._replace(text=f"+{first.text}"), *words[1:]] if bonus else words
