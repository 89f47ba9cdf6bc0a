"""Tables from elsewhere, and how they are written as rules."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from html.parser import HTMLParser

from throwbook.base import limits
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.exchange.foundry_writing import WORD_JOINER
from throwbook.exchange.naming import unique
from throwbook.syntax import printer, tree
from throwbook.syntax.notation import read_notation
from throwbook.syntax.tokens import name_from
from throwbook.syntax.tree import Expression


@dataclass
class Row:
    low: int | None
    high: int | None
    text: list[str | Expression]
    at: Span
    name: str = ""
    links: list[str] = field(default_factory=list)
    """The keys of the tables that it rolls on."""
    hands_on: bool = False
    named_for: str = ""
    """The part of the text to make a name of, if not all."""


@dataclass
class Table:
    title: str
    dice: Expression
    rows: list[Row]
    at: Span
    key: str = ""
    name: str = ""
    notes: list[str] = field(default_factory=list)


def dice_from(formula: str, d66_is_two_dice: bool = True) -> Expression | None:
    """Dice as other tools write them, or None if the language has no way to say it."""
    try:
        dice = read_notation(formula.strip("` "), "", d66_is_two_dice)
    except ThrowbookError:
        return None
    return dice if len(formula) <= limits.IMPORTED_FORMULA and dice and any(find_all(tree.Dice, dice)) else None


class _TextOnly(HTMLParser):
    _BREAKS = ("p", "br", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6", "hr", "blockquote")

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self.hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self.hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self.hidden = False
        self.pieces.append(" " * (tag in self._BREAKS))

    def handle_data(self, data: str) -> None:
        self.pieces.append("" if self.hidden else data)


def text_from_html(html: str, at: Span) -> str:
    if len(html) > limits.IMPORTED_HTML:
        fail("limit", f"This text, with its HTML, is past the limit of {limits.IMPORTED_HTML:,} characters.", at)
    parser = _TextOnly()
    parser.feed(html.replace("<![", "&lt;!["))
    parser.close()
    return tidy("".join(parser.pieces))


def tidy(text: str) -> str:
    return " ".join(re.sub("[\x00-\x08\x0e-\x1b\x7f\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def name_all(tables: Iterable[Table]) -> None:
    """Rows share a name only if they read the same, so that the odds tell them apart."""
    taken = {"yes", "no", "not"}
    for table in tables:
        table.name = unique(name_from(table.name or table.title, 50) or "table", taken)
        by_text: dict[str, str] = {}
        given = {"to", "or", *(row.name for row in table.rows)}
        for row in table.rows:
            text = printer.expression(tree.Text(row.text))
            if not row.name and text not in by_text:
                words = row.named_for or " ".join(part for part in row.text if isinstance(part, str))
                by_text[text] = unique(name_from(words, 32) or ("result" if row.text else "nothing"), given)
            row.name = row.name or by_text[text]


def as_rules(table: Table, names: dict[str, str]) -> tuple[str, dict[int, Span]]:
    """The table's text, and where each of its lines came from. `names` gives the rule for each linked key."""
    rows = []
    for row in sorted(table.rows, key=lambda row: -limits.NUMBER if row.low is None else row.low):
        calls = [tree.Call(names[key]) for key in row.links]
        steps = [tree.Result(call) if row.hands_on else tree.Do(call) for call in calls]
        text = tree.Text(row.text) if row.text else None
        rows.append(tree.Row(tree.Range(row.low, row.high), row.name, text, body=steps, at=row.at))
    notes = [tree.Note("source", table.at.file.replace("\\", "/").rpartition("/")[2]), *_notes(table.notes)]
    rule = tree.Rule("table", table.name, table.title, [tree.Roll(table.dice), *rows], notes=notes)
    lines = list(printer.lines(rule))
    origins = {n: line.part.at if isinstance(line.part, tree.Row) else table.at for n, line in enumerate(lines, 1)}
    return "".join(f"{line}\n" for line in lines).replace(WORD_JOINER, ""), origins


def _notes(texts: list[str]) -> list[tree.Note]:
    size = limits.TEXT_LENGTH // 4
    return [tree.Note("note", text[start : start + size]) for text in texts for start in range(0, len(text), size)]
