"""A book as one HTML file, or as Markdown."""

from collections.abc import Iterator

import jinja2

from throwbook.api.ruleset import Ruleset
from throwbook.base.tree import Node
from throwbook.present.book.layout import Block, Book, Chapter, lay_out
from throwbook.present.book.prose import Item
from throwbook.present.text import harmless, markdown_text

MARK = "Made by Throwbook"
"""Near the top of every book, so that a later one may replace it and nothing else is overwritten."""


def as_html(ruleset: Ruleset, screen: bool = False) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("throwbook.present.book"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    return environment.get_template("book.html").render(book=lay_out(ruleset, screen), mark=MARK)


def as_markdown(ruleset: Ruleset, screen: bool = False) -> str:
    return "\n\n".join(_Markdown(lay_out(ruleset, screen)).paragraphs()) + "\n"


def _title(chapter: Chapter) -> str:
    return markdown_text(chapter.pack.get("title") or chapter.pack["name"])


class _Markdown:
    def __init__(self, book: Book) -> None:
        self.book = book

    def paragraphs(self) -> Iterator[str]:
        book = self.book
        yield f"<!-- {MARK} -->\n# {markdown_text(book.title)}"
        yield from (f"> **{markdown_text(notice)}**" for notice in book.notices)
        if not book.screen:
            yield "## Contents"
            yield "\n".join(
                f"- [{_title(chapter)}](#{chapter.anchor})"
                + "".join(f"\n  - [{markdown_text(entry.title)}](#{entry.anchor})" for entry in chapter.entries)
                for chapter in book.chapters
            )
        for chapter in book.chapters:
            yield from self._chapter(chapter)

    def _chapter(self, chapter: Chapter) -> Iterator[str]:
        yield f'<a id="{chapter.anchor}"></a>\n\n## {_title(chapter)}'
        for key, label in () if self.book.screen else (("description", ""), ("source", "Source: ")):
            if chapter.pack.get(key):
                yield label + markdown_text(chapter.pack[key])
        if chapter.changes:
            yield "This pack changes: " + ", ".join(map(self._sentence, chapter.changes)) + "."
        for entry in chapter.entries:
            yield f'<a id="{entry.anchor}"></a>\n\n### {markdown_text(entry.title)}{self._changed(entry.changed_by)}'
            yield from self._notes(entry.notes)
            yield from map(self._block, entry.blocks)

    def _changed(self, pack: str) -> str:
        return f" **(changed by {markdown_text(pack)})**" if pack in self.book.marked else ""

    def _notes(self, notes: list[Node]) -> list[str]:
        return (
            []
            if self.book.screen
            else [f"*{note['sort'].capitalize()}:* {markdown_text(note['text'])}" for note in notes]
        )

    def _sentence(self, item: Item) -> str:
        pieces = []
        for words in item.words:
            # The spaces at its ends are kept, and no two pieces can join into markup.
            text = markdown_text(f"x{words.text}x")[1:-1]
            pieces.append(f"[{text}](#{self.book.anchors[words.link]})" if words.link in self.book.anchors else text)
        return " ".join(["".join(pieces) + self._changed(item.changed_by), *self._notes(item.notes)])

    def _in_cell(self, items: list[Item], joiner: str = "; ") -> str:
        return joiner.join(
            self._sentence(each) + (f" ({self._in_cell(each.inside, ' ')})" if each.inside else "") for each in items
        )

    def _list(self, items: list[Item], indent: str = "") -> Iterator[str]:
        for each in items:
            yield f"{indent}- {self._sentence(each)}"
            yield from self._list(each.inside, indent + "  ")

    def _block(self, block: Block) -> str:
        if block.sort == "dice":
            return self._sentence(block.items[0])
        if not block.header:
            return "\n".join(self._list(block.items))
        rows = [
            map(markdown_text, block.header),
            ["---"] * len(block.header),
            *(map(self._in_cell, row) for row in block.rows),
        ]
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)
