"""One definition as the book tells it: in lines for a terminal, and as plain data for the page."""

from collections.abc import Iterator, Sequence

from throwbook.api.browsing import Asking
from throwbook.api.ruleset import Ruleset
from throwbook.base.data import Json, JsonObject
from throwbook.base.words import capitalised
from throwbook.packs.names import Heading
from throwbook.present.book.model import Block, Book, Chapter, Item, Piece, Section, Steps, Table
from throwbook.present.book.numbering import Numbering, leads
from throwbook.present.book.own_words import inside
from throwbook.present.book.phrases import value
from throwbook.present.book.sections import section_of
from throwbook.present.book.shelf import Shelf
from throwbook.present.book.viewpoint import view_of
from throwbook.present.text import Line, Span, columns, plain, text_of
from throwbook.syntax import tree
from throwbook.syntax.json_form import TAGS
from throwbook.syntax.tree import Note


def prose_lines(ruleset: Ruleset, definition: Heading) -> Iterator[Line]:
    """All but its title."""
    section = section_of(Shelf(ruleset), definition)
    numbering = Numbering(Book("book", "", (), [Chapter("", [section])]))
    if section.changed_by:
        yield ["  ", (f"Written anew by {section.changed_by}.", "changed")]
    yield from (["  ", lead] for lead in leads(section))
    for index, block in enumerate(section.blocks):
        yield from [[]] * bool(index)
        yield from _steps(block.items, numbering, "  ") if isinstance(block, Steps) else _table(block, numbering)
    if footnotes := numbering.footnotes[0]:
        yield []
        yield from ([(f"  [{number}] {capitalised(sort)}: {text}", "faint")] for number, sort, text in footnotes)


def prose_text(ruleset: Ruleset, definition: Heading) -> str:
    return "".join(plain(line).removeprefix("  ") + "\n" for line in prose_lines(ruleset, definition))


def question_words(ruleset: Ruleset, asking: Asking) -> tuple[str, str]:
    """The question and its default, with words in place of what is filled in during a roll."""
    rule = ruleset.names.headings[asking.rule]
    view = inside(ruleset.written(rule).definition, view_of(Shelf(ruleset), rule))
    question, default = (
        "".join(piece.text for piece in value(each, view)) for each in (asking.line.question, asking.line.default)
    )
    return question.removeprefix("“").removesuffix("”"), default


def _mark(pack: str) -> list[Span]:
    return [(f" [{pack}]", "changed")] if pack else []


def _spans(item: Item, numbering: Numbering) -> list[Span]:
    spans: list[Span] = ["Removed: "] * (item.role == "removed")
    for piece in item.words:
        style = "dice" if piece.figure else "strong" if item.role in ("throw", "case") else ""
        spans += [(piece.text, style) if style else piece.text, *_mark(piece.changed_by)]
    footnotes = "".join(f" [{number}]" for number in numbering.marks.get(item, ()))
    return [*spans, *_mark(item.changed_by), *([(footnotes, "faint")] if footnotes else [])]


def _steps(items: Sequence[Item], numbering: Numbering, indent: str) -> Iterator[Line]:
    for item in items:
        if item.runs_in and item.role != "throw":
            yield [indent, *_spans(item, numbering), " ", *_spans(item.inside[0], numbering)]
        else:
            yield [indent, *_spans(item, numbering)]
            yield from _steps(item.inside, numbering, indent + "  ")


def _table(table: Table, numbering: Numbering) -> list[Line]:
    header: list[Span] = [(text, "faint") for text in table.header]
    rows = (["".join(map(text_of, _spans(cell, numbering))) for cell in row.cells] for row in table.rows)
    return columns([header, *rows], [2] if table.sort == "rows" else [], "  ")


def layout_data(ruleset: Ruleset, definition: Heading) -> JsonObject:
    """docs/book.md gives its keys."""
    return _Data(ruleset).section(section_of(Shelf(ruleset), definition))


def _written(node: tree.Written | None) -> Json:
    if node is None:
        return None
    form = node.sort if isinstance(node, tree.Rule) else TAGS.get(type(node))
    name = vars(node).get("name")
    return {"is": form, "name": name if isinstance(name, str) else None, "at": dict(node.at._asdict())}


def _notes(notes: Sequence[Note]) -> Json:
    return [{"sort": note.sort, "text": note.text} for note in notes if note.sort not in tree.WORDS]


class _Data:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset = ruleset

    def section(self, section: Section) -> JsonObject:
        return {
            "title": section.title,
            "name": section.name,
            "node": _written(section.node),
            "notes": _notes(section.notes),
            "changed_by": section.changed_by,
            "blocks": [self._block(block) for block in section.blocks],
        }

    def _block(self, block: Block) -> JsonObject:
        if isinstance(block, Steps):
            return {"sort": "steps", "items": [self._item(item) for item in block.items]}
        return {
            "sort": block.sort,
            "header": [*block.header],
            "groups": [{"text": text, "span": span} for text, span in block.groups],
            "rows": [
                {"node": _written(row.node), "cells": [self._item(cell) for cell in row.cells]} for row in block.rows
            ],
        }

    def _item(self, item: Item) -> JsonObject:
        return {
            "role": item.role,
            "words": [self._piece(piece) for piece in item.words],
            "node": _written(item.node),
            "inside": [self._item(each) for each in item.inside],
            "notes": _notes(item.notes),
            "changed_by": item.changed_by,
        }

    def _piece(self, piece: Piece) -> JsonObject:
        return {
            "text": piece.text,
            "figure": piece.figure,
            "node": _written(piece.node),
            "link": self.ruleset.name_of(self.ruleset.names.headings[piece.link]) if piece.link else "",
            "changed_by": piece.changed_by,
        }
