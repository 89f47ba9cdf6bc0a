"""Reads Markdown, and the notes of an Obsidian vault."""

import re
from collections.abc import Iterator, Sequence
from typing import NoReturn

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.exchange.readers.html_pages import add_html
from throwbook.exchange.readers.markdown_text import marked_up_record, plain_markdown, split_at_bars
from throwbook.exchange.readers.pages import Page
from throwbook.exchange.readers.pasted import Pasted, lines_of
from throwbook.exchange.readers.records import Grid, Record
from throwbook.exchange.tables import Found, Source

_BLOCK_ID = re.compile(r"\^([\w-]{1,100})[ \t]*")
_BLOCK_ID_AT_THE_END = re.compile(r"(?<=[\s|])\^([^\W\d][\w-]{0,100})[ \t]*$")
_UNSEEN = re.compile(r"\A---\n(?:[\w-]+:.*\n|[ \t-].*\n|\n)*?---\n|%%(?s:.*?)%%")
"""A note's properties, and Obsidian's comments."""
_TOKENS_A_CELL = 3
_CALLOUT = re.compile(r"^\[![\w-]+\][-+]? *")


def _too_many_cells(source: Source) -> NoReturn:
    fail("limit", f"This has more than the limit of {limits.IMPORTED_MARKDOWN_CELLS:,} cells and blocks.", source.at())


def _block_id(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Without this rule, an id that is right under a table would be one of its rows."""
    # This rule is tried on every line, so it can stop a parse that pads short rows into a host of cells.
    if len(state.tokens) > _TOKENS_A_CELL * limits.IMPORTED_MARKDOWN_CELLS:
        _too_many_cells(state.env["source"])
    found = _BLOCK_ID.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if found and not silent:
        state.push("block_id", "", 0).content = found[1]
        state.line = line + 1
    return bool(found)


_BLOCKS = MarkdownIt("commonmark").enable("table").disable(["inline", "text_join", "code"])
_BLOCKS.block.ruler.before("table", "block_id", _block_id, {"alt": ["paragraph", "blockquote", "list"]})


def read_markdown(text: str, source: Source) -> Iterator[Found]:
    if text.count("|") > limits.IMPORTED_MARKDOWN_CELLS:
        _too_many_cells(source)
    text = _UNSEEN.sub(lambda unseen: "\n" * unseen[0].count("\n"), text)
    # The parser does not take a no-break space for a space, and web pages put them everywhere.
    text = text.replace("\xa0", " ")
    reader, tokens, start = _Reader(text.split("\n"), source), _BLOCKS.parse(text, {"source": source}), 0
    while start < len(tokens):
        end = start
        if tokens[start].nesting == 1 and tokens[start].type != "blockquote_open":
            end = next(each for each in range(start + 1, len(tokens)) if tokens[each].level == tokens[start].level)
        reader.block(tokens[start : end + 1])
        start = end + 1
    return reader.page.found()


def _line(token: Token) -> int:
    return token.map[0] + 1 if token.map else 1


class _Reader:
    def __init__(self, lines: list[str], source: Source) -> None:
        self.lines, self.source, self.page = lines, source, Page(source)

    def block(self, tokens: Sequence[Token]) -> None:
        first, at = tokens[0], self.source.at(_line(tokens[0]))
        if first.type == "heading_open":
            self.page.heading(int(first.tag[1]), plain_markdown(tokens[1].content, self.source, at))
        elif first.type == "paragraph_open":
            self._paragraph(tokens[1].content, at.line)
        elif first.type == "table_open":
            self._table([(_line(token), self.lines[_line(token) - 1]) for token in tokens if token.type == "tr_open"])
        elif first.type in ("bullet_list_open", "ordered_list_open"):
            self._list(tokens)
        elif first.type == "block_id":
            self.page.block_id(first.content)
        elif first.type == "html_block":
            add_html(first.content, self.page, at.line)
        elif first.type == "fence" and not first.info.strip() and self._loose_table(first.content, at.line + 1):
            return
        elif first.type in ("fence", "hr"):
            self.page.prose("")

    def _table(self, lines: Sequence[tuple[int, str]], has_header: bool = True) -> None:
        """The cells come from the lines, since the parser drops those past the header's last."""
        named = _BLOCK_ID_AT_THE_END.search(lines[-1][1])
        rows = [split_at_bars(line) for _, line in lines[:-1]]
        rows.append(split_at_bars(lines[-1][1][: named.start() if named else None]))
        width = len(rows[0]) if has_header else max(map(len, rows))
        records = []
        for (number, _), cells in zip(lines, rows, strict=True):
            whole = [*cells[: width - 1], "|".join(cells[width - 1 :]).rstrip("| ")]
            records.append(marked_up_record(self.source.at(number), whole, self.source))
        self.page.table(records, has_header and bool(records[0].filled))
        if named:
            self.page.block_id(named[1])

    def _loose_table(self, text: str, line: int) -> bool:
        """Rows with bars but no ruled line, or with only spaces after each range."""
        numbered = [(number, each) for number, each in enumerate(text.split("\n"), line) if each.strip(" |:-=+–—")]
        barred = [(number, each) for number, each in numbered if "|" in re.sub(r"`[^`]*`|\[\[[^\]\[]*\]\]", "", each)]
        if len(barred) > 1:
            for _, title in numbered[: numbered.index(barred[0])]:
                self.page.prose(plain_markdown(title, self.source, self.source.at(line)))
            self._table(numbered[numbered.index(barred[0]) :], has_header=False)
            return True
        grids = [grid for grid in Pasted(lines_of(text, line)).grids() if len(grid.body) > 1]
        for grid in grids:
            grid.body = [marked_up_record(self.source.at(row.line), row.cells, self.source) for row in grid.body]
        self.page.add(grids)
        return bool(grids)

    def _paragraph(self, text: str, line: int) -> None:
        text = _CALLOUT.sub("", text)
        if self._loose_table(text, line):
            return
        named = _BLOCK_ID_AT_THE_END.search(text)
        if named and "`dice:" in text:
            record = marked_up_record(self.source.at(line), [text[: named.start()]], self.source)
            self.page.add([Grid(Record(line, []), [record], block_id=named[1], is_list=True)])
        elif "`dice:" in text and "[[" in text:
            # A line that rolls on tables is no caption for the next one.
            self.page.prose("")
            self.page.has_prose = True
        else:
            self.page.prose(plain_markdown(text, self.source, self.source.at(line)))

    def _list(self, tokens: Sequence[Token]) -> None:
        """What is nested in an item is part of its text."""
        starts = [place for place, token in enumerate(tokens) if token.type == "table_open"]
        ends = [place for place, token in enumerate(tokens) if token.type == "table_close"]
        for start, end in zip(starts, ends, strict=True):
            self.block(tokens[start:end])
            if tokens[end + 1].type == "block_id":
                self.block(tokens[end + 1 : end + 2])
        if starts:
            return
        items: list[tuple[Token, list[str]]] = []
        block_id = ""
        for token in tokens:
            if token.type == "list_item_open" and token.level == tokens[0].level + 1:
                items.append((token, []))
            elif token.type == "inline":
                named = _BLOCK_ID_AT_THE_END.search(token.content)
                items[-1][1].append(token.content[: named.start() if named else None])
                block_id = named[1] if named else ""
            elif token.type == "block_id":
                block_id = token.content
        numbers = [item.info for item, _ in items]
        # Markdown lets every item be written "1.", and counts them itself.
        numbered = bool(numbers[0]) and len(set(numbers)) == len(numbers)
        records = [
            marked_up_record(self.source.at(_line(item)), [item.info] * numbered + ["; ".join(texts)], self.source)
            for item, texts in items
        ]
        self.page.list([record for record in records if record.filled], numbered)
        if block_id:
            self.page.block_id(block_id)
