"""Reads the Markdown inside a line, with Obsidian's links and its Dice Roller's spans."""

import re
from collections.abc import Callable, Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.exchange.readers.dice_text import dice_or_none
from throwbook.exchange.readers.records import Record, record_of, with_inline_rolls
from throwbook.exchange.tables import Doubt, Link, Piece, Source, tidy

_MARKDOWN = MarkdownIt("commonmark")
_MARKUP = re.compile(r"[\\`*_\[<&]")
_TAG = re.compile(r"</?(a|b|i|u|s|em|strong|span|font|small|big|sub|sup|mark|code|center|(br|p|div|li|ul|ol))\b|<!--")
_NOTE_LINK = re.compile(r"(!?)\[\[([^\]\[|]{1,300})(?:\|([^\]\[]{1,300}))?\]\]")
_DICE_SPAN = re.compile(r"dice(?:[-+]|-mod)?:\s*(.*)", re.IGNORECASE | re.DOTALL)
_TABLE_ROLL = re.compile(r"([^\[]*?)d?\s*\[\[([^\]\[#^|]*)#?(\^?[^\]\[|]*)(?:\|[^\]\[]*)?\]\]\s*(?:\|(.*))?")
_DISPLAY_FLAGS = re.compile(r"\|\s*(nodice|(no)?render|(no)?form|(no)?paren|signed|text\([^()]*\))\s*(?=\||$)")
_BLOCK_SORTS = ("line", "listitem", "paragraph")


def note_key(note: str, part: str) -> str:
    """`part` is a heading, a block id with its ^, or empty."""
    return tidy(f"{note.strip().removesuffix('.md')}#{part.strip()}").casefold()


def split_at_bars(line: str) -> list[str]:
    cells = escapedSplit(line.lstrip("> \t").rstrip().removeprefix("|"))
    return cells if cells[-1] else cells[:-1]


def marked_up_record(at: Span, cells: Sequence[str], source: Source) -> Record:
    pieces = {
        column: markdown_pieces(cell.strip(), source, at)
        for column, cell in enumerate(cells[: limits.IMPORTED_COLUMNS])
        if _MARKUP.search(cell)
    }
    plain = [_as_written(cell, pieces[column]) if column in pieces else cell for column, cell in enumerate(cells)]
    record = record_of(at, plain)
    record.marked_up = {column: each for column, each in pieces.items() if record.cells[column]}
    return record


def _as_written(cell: str, pieces: Sequence[Piece]) -> str:
    """Dice keep their spelling, since a header may give them in a span."""
    words = [piece for piece in pieces if isinstance(piece, str)]
    return "".join(words) if len(words) == len(pieces) else cell.replace("`", "")


def plain_markdown(text: str, source: Source, at: Span) -> str:
    return tidy(_as_written(text, markdown_pieces(text, source, at)))


def markdown_pieces(
    text: str, source: Source, at: Span, link: Callable[[str, str], Piece] = lambda address, label: label
) -> list[Piece]:
    """`link` says what stands for an ordinary link."""
    if not _MARKUP.search(text):
        return [text] if text else []
    if len(text) > limits.IMPORTED_HTML:
        fail("limit", f"This text, with its markup, is past the limit of {limits.IMPORTED_HTML:,} characters.", at)
    pieces: list[Piece] = []
    opened, address = 0, ""
    # Obsidian, as a browser does, takes a numbered character without its semicolon.
    for token in _MARKDOWN.parseInline(re.sub(r"(&#[0-9]++)(?!;)", r"\1;", text))[0].children or ():
        if token.type == "text":
            pieces += _with_note_links(token.content)
        elif token.type == "code_inline":
            span = _DICE_SPAN.fullmatch(token.content.strip())
            pieces += _rolled(span[1].replace("\\|", "|"), source) if span else [token.content]
        elif token.type == "html_inline":
            tag = _TAG.match(token.content.lower())
            pieces.append((" " if tag[2] else "") if tag else token.content)
        elif token.type == "image":
            pieces.append(Doubt(token.content or "(a picture)", "A picture is left out"))
        elif token.type == "link_open":
            opened, address = len(pieces), str(token.attrs["href"])
        elif token.type == "link_close" and all(isinstance(piece, str) for piece in pieces[opened:]):
            pieces[opened:] = [link(address, "".join(map(str, pieces[opened:])))]
        elif token.type.endswith("break"):
            pieces.append(" ")
    return [piece for piece in pieces if piece]


def _with_note_links(text: str) -> Iterator[Piece]:
    start = 0
    for found in _NOTE_LINK.finditer(text):
        yield text[start : found.start()]
        start = found.end()
        rolled = with_inline_rolls(found[0])
        note, _, part = found[2].partition("#")
        label = found[3] or note.rpartition("/")[2] or part.lstrip("^")
        if found[1]:
            yield Doubt(label, f"{found[0]} shows another file, and only its name is kept")
        else:
            yield label if isinstance(rolled[0], str) else rolled[0]
    yield text[start:]


def _rolled(formula: str, source: Source) -> list[Piece]:
    formula = _DISPLAY_FLAGS.sub("", formula).strip()
    if roll := _TABLE_ROLL.fullmatch(formula[: limits.NOTATION_LENGTH]):
        times, note, part, column = roll[1].strip() or "1", roll[2], roll[3], (roll[4] or "").strip()
        label = part.lstrip("^").replace("-", " ") or note
        key = note_key(note or str(source.path.with_suffix("")), part)
        link = Link(key, label, column="" if column.lower() in _BLOCK_SORTS else column)
        if times.isdecimal() and 0 < int(times) <= limits.IMPORTED_REPEATS:
            return [link._replace(times=int(times))]
        return [link, Doubt(f" (roll {times} times)", f"`dice: {formula}` is rolled once, and not {times} times")]
    if formula.startswith("#"):
        tag = formula.partition("|")[0]
        return [Doubt(f"(a note tagged {tag})", f"`dice: {formula}` picks a note by its tag, which a pack cannot do")]
    dice = dice_or_none(formula, d66_is_two_dice=False)
    return [dice or Doubt(formula, f"`dice: {formula[:100]}` cannot be read as dice, and is kept as text")]
