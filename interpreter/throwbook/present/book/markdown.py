"""A book as Markdown."""

import re
from collections.abc import Iterator, Sequence

from throwbook.base.words import capitalised
from throwbook.present.book.model import Block, Book, Item, Piece, Section, Steps
from throwbook.present.book.numbering import Numbering, leads
from throwbook.present.text import markdown_text

_STARTS_A_BLOCK = re.compile(r"^(\d*)([#+.)-])(?=\s|[#-])")
"""A DM's sign, for one, would start a list of its own."""


def _anchor(number: str) -> str:
    return "s" + number.replace(".", "-")


def _mark(pack: str) -> str:
    return f" **(changed by {markdown_text(pack)})**" if pack else ""


class Markdown:
    def __init__(self, book: Book) -> None:
        self.book, self.numbering = book, Numbering(book)

    def paragraphs(self) -> Iterator[str]:
        book, numbers = self.book, self.numbering.sections
        yield f"# {markdown_text(book.title)}"
        yield from (f"> **{markdown_text(notice)}**" for notice in book.notices)
        if book.sort == "book":
            yield "## Contents"
            yield "\n".join(
                f"- {number} [{markdown_text(chapter.title)}](#s{number})"
                + "".join(
                    f"\n  - {numbers[each]} [{markdown_text(each.title)}](#{_anchor(numbers[each])})"
                    for each in chapter.sections
                )
                for number, chapter in enumerate(book.chapters, 1)
            )
        for number, chapter in enumerate(book.chapters, 1):
            label = "" if book.sort == "changes" else f"{number} "
            yield f'<a id="s{number}"></a>\n\n## {label}{markdown_text(chapter.title)}'
            for section in chapter.sections:
                yield from self._section(section)
            if footnotes := self.numbering.footnotes[number - 1]:
                yield "\n".join(f"[^{n}]: {capitalised(sort)}: {markdown_text(text)}" for n, sort, text in footnotes)
        if book.credits:
            yield "## Packs"
            yield "\n".join(f"- {markdown_text(credit)}" for credit in book.credits)

    def _section(self, section: Section) -> Iterator[str]:
        number = self.numbering.sections[section]
        if section.title:
            label = "" if self.book.sort == "changes" else f"{number} "
            title = markdown_text(section.title) + _mark(section.changed_by) + self._footnotes(section)
            yield f'<a id="{_anchor(number)}"></a>\n\n### {label}{title}'
        yield from map(markdown_text, leads(section) if self.book.sort != "screen" else ())
        yield from map(self._block, section.blocks)

    def _footnotes(self, holder: Section | Item) -> str:
        return "".join(f"[^{number}]" for number in self.numbering.marks.get(holder, ()))

    def _piece(self, piece: Piece) -> str:
        # The spaces at its ends are kept, and no two pieces can join into markup.
        text, number = markdown_text(f"x{piece.text}x")[1:-1], self.numbering.links.get(piece.link)
        return (f"[{text}](#{_anchor(number)}) ({number})" if number else text) + _mark(piece.changed_by)

    def _words(self, item: Item) -> str:
        words = "".join(map(self._piece, item.words))
        if item.role in ("throw", "case"):
            words = f"**{words.strip()}**"
        elif item.role == "removed":
            words = f"Removed: {words}"
        else:
            words = _STARTS_A_BLOCK.sub(r"\1\\\2", words.lstrip())
        return words + _mark(item.changed_by) + self._footnotes(item)

    def _list(self, items: Sequence[Item], indent: str = "") -> Iterator[str]:
        for each in items:
            if each.runs_in and each.role != "throw":
                yield f"{indent}- {self._words(each)} {self._words(each.inside[0])}"
            else:
                yield f"{indent}- {self._words(each)}"
                yield from self._list(each.inside, indent + "  ")

    def _block(self, block: Block) -> str:
        if isinstance(block, Steps):
            return "\n".join(self._list(block.items))
        tops = [top for top, span in block.groups for _ in range(span)] or [""] * len(block.header)
        header = [f"{top}: {name}" if top else name for top, name in zip(tops, block.header, strict=True)]
        header = header or [""] * len(block.rows[0].cells)
        cells = ([": ".join(map(self._words, (cell, *cell.inside))) for cell in row.cells] for row in block.rows)
        rows = [[*map(markdown_text, header)], ["---"] * len(header), *cells]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
