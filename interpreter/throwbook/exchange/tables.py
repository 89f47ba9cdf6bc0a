"""Tables from elsewhere, and how they are written as rules."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from html.parser import HTMLParser

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.tree import At, Node, walk
from throwbook.syntax import printer
from throwbook.syntax.formulas import read_formula
from throwbook.syntax.tokens import DASHES, name_from

WORD_JOINER = "\u2060"


@dataclass
class Row:
    low: int | None
    high: int | None
    text: list[str | Node]
    at: At
    name: str = ""
    links: list[str] = field(default_factory=list)
    """The keys of the tables that it rolls on."""
    hands_on: bool = False
    named_for: str = ""
    """The part of the text to make a name of, if not all."""


@dataclass
class Table:
    title: str
    dice: Node
    rows: list[Row]
    at: At
    key: str = ""
    name: str = ""
    notes: list[str] = field(default_factory=list)


def dice_from(formula: str, d66_is_two_dice: bool = True) -> Node | None:
    """Dice as other tools write them, or None if the language has no way to say it."""
    if len(formula) > limits.IMPORTED_FORMULA:
        return None
    text = re.sub(f"[{re.escape(DASHES)}]", "-", formula.lower().strip().strip("`"))
    if not d66_is_two_dice:
        text = re.sub(r"(?<!\w)1?d66(?!\w)", "((1d11 - 1) * 6 + 1d6)", text)
        if re.search(r"d66(?!\d)", text):
            return None
    text = re.sub(r"\(?\b1?d6 *\* *10\)? *\+ *1?d6\b(?! *[*/])", "d66", text) if re.fullmatch(r"[^-/]*", text) else text
    text = re.sub(
        r"(?<=\d)k([hl]?)(\d*)", lambda kept: f" keep {'lowest' if kept[1] == 'l' else 'highest'} {kept[2] or 1}", text
    )
    text = re.sub(r"(\d+)d(\d+)d([hl]?)(\d*)", _dropping, text)
    if text.count("/") != text.count("floor("):
        return None
    try:
        dice = read_formula(text.replace("floor(", "("), ("", "formula"))
    except ThrowbookError:
        return None
    plain = all(
        node["is"] in ("number", "dice", "negate") or node.get("operator", "?") in "+-*/" for node in walk(dice)
    )
    return dice if plain and any(node["is"] == "dice" for node in walk(dice)) else None


def _dropping(found: re.Match[str]) -> str:
    kept = max(int(found[1]) - int(found[4] or 1), 0)
    return f"{found[1]}d{found[2]} keep {'lowest' if found[3] == 'h' else 'highest'} {kept}"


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


def text_from_html(html: str, at: At) -> str:
    if len(html) > limits.IMPORTED_HTML:
        fail("limit", f"This text, with its HTML, is past the limit of {limits.IMPORTED_HTML:,} characters.", at)
    parser = _TextOnly()
    parser.feed(html.replace("<![", "&lt;!["))
    parser.close()
    return tidy("".join(parser.pieces))


def tidy(text: str) -> str:
    return " ".join(re.sub("[\x00-\x08\x0e-\x1b\x7f\ufeff]", "", unicodedata.normalize("NFC", text)).split())


def file_stem(name: str) -> str:
    """In ASCII, which every file system can hold."""
    return unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip("_") or "table"


def unique(wanted: str, taken: set[str]) -> str:
    name, number = wanted, 1
    while name in taken:
        number = number + 1 if number < 20 else max(number + 1, len(taken))
        name = f"{wanted}_{number}"
    taken.add(name)
    return name


def name_all(tables: Iterable[Table]) -> None:
    """Rows share a name only if they read the same, so that the odds tell them apart."""
    taken = {"yes", "no", "not"}
    for table in tables:
        table.name = unique(name_from(table.name or table.title, 50) or "table", taken)
        by_text: dict[str, str] = {}
        given = {"to", "or", *(row.name for row in table.rows)}
        for row in table.rows:
            text = printer.expression({"is": "text", "parts": row.text})
            if not row.name and text not in by_text:
                words = row.named_for or " ".join(part for part in row.text if isinstance(part, str))
                by_text[text] = unique(name_from(words, 32) or ("result" if row.text else "nothing"), given)
            row.name = row.name or by_text[text]


def as_rules(table: Table, names: dict[str, str]) -> tuple[str, dict[int, At]]:
    """The table's text, and where each of its lines came from. `names` gives the rule for each linked key."""
    rows = []
    for row in sorted(table.rows, key=lambda row: -limits.NUMBER if row.low is None else row.low):
        calls = [{"is": "call", "name": names[key], "arguments": []} for key in row.links]
        steps = [{"is": "result", "value": call} if row.hands_on else {"is": "do", "call": call} for call in calls]
        numbers = {end: value for end, value in (("low", row.low), ("high", row.high)) if value is not None}
        text = {"text": {"is": "text", "parts": row.text}} if row.text else {}
        rows.append(
            {
                "is": "row",
                "range": numbers,
                "name": row.name,
                **text,
                "body": steps,
                "at": row.at,
            }
        )
    body = [{"is": "roll", "dice": table.dice}, *rows]
    notes = [{"sort": "source", "text": table.at[1].replace("\\", "/").rpartition("/")[2]}, *_notes(table.notes)]
    lines = list(printer.lines({"is": "table", "name": table.name, "title": table.title, "body": body, "notes": notes}))
    origins = {
        number: line.part["at"] if line.part["is"] == "row" else table.at for number, line in enumerate(lines, 1)
    }
    return "".join(f"{line}\n" for line in lines).replace(WORD_JOINER, ""), origins


def _notes(texts: list[str]) -> list[Node]:
    size = limits.TEXT_LENGTH // 4
    return [
        {"sort": "note", "text": text[start : start + size]} for text in texts for start in range(0, len(text), size)
    ]
