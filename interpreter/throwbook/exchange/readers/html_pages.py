"""Reads HTML: the tables and lists of a page, and the words of a fragment."""

import re
from collections.abc import Iterator

from lxml import etree

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.exchange.readers.pages import Page
from throwbook.exchange.readers.records import Record, record_of
from throwbook.exchange.tables import Found, Source, tidy

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BLOCKS = frozenset({*_HEADINGS, "p", "br", "div", "li", "tr", "td", "th", "hr", "blockquote", "dt", "dd", "section"})
_UNSEEN = ("script", "style", "head", "template", "noscript")
_FURNITURE = ("nav", "footer")


def _parsed(html: str, at: Span) -> "etree._Element | None":
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True)
    root = etree.fromstring(b"<body>" + html.encode(errors="replace"), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        fail("limit", "This HTML nests past the limit of 255 levels.", at)
    if root is not None:
        etree.strip_elements(root, *_UNSEEN, "title", with_tail=False)
    return root


def _words(element: "etree._Element") -> Iterator[str]:
    for event, inner in etree.iterwalk(element, events=("start", "end")):
        yield " " * (inner.tag in _BLOCKS)
        if event == "start":
            yield inner.get("alt") or "" if inner.tag == "img" else inner.text or ""
        elif inner is not element:
            yield inner.tail or ""


def _text(element: "etree._Element") -> str:
    return tidy("".join(_words(element)))


def text_from_html(html: str, at: Span) -> str:
    if len(html) > limits.IMPORTED_HTML:
        fail("limit", f"This text, with its HTML, is past the limit of {limits.IMPORTED_HTML:,} characters.", at)
    if "<" not in html and "&" not in html:
        return tidy(html)
    return "" if (root := _parsed(html, at)) is None else _text(root)


def read_html(text: str, source: Source) -> Iterator[Found]:
    add_html(text, page := Page(source))
    return page.found()


def add_html(html: str, page: Page, first_line: int = 1) -> None:
    if (root := _parsed(html, page.source.at(first_line))) is not None:
        _Reader(page, first_line).element(root)


def _span(cell: "etree._Element", name: str) -> int:
    written = re.match(r"\s*([0-9]{1,9})", cell.get(name) or "")
    return max(int(written[1]), 1) if written else 1


class _Reader:
    def __init__(self, page: Page, first_line: int) -> None:
        self.page, self.first_line, self.cells = page, first_line, 0

    def _at(self, element: "etree._Element") -> Span:
        return self.page.source.at(self.first_line - 1 + (element.sourceline or 1))  # type: ignore[operator]

    def element(self, element: "etree._Element") -> None:
        holds_a_table = element.find(".//table") is not None
        if element.tag in _HEADINGS:
            self.page.heading(int(element.tag[1]), _text(element))
        elif element.tag == "table" and not holds_a_table:
            self._table(element)
        elif element.tag in ("ol", "ul") and not holds_a_table:
            self._list(element)
        elif element.tag == "p" and not holds_a_table:
            self.page.prose(_text(element))
        elif element.tag not in _FURNITURE:
            # A table that holds another only lays out the page.
            for child in element:
                self.element(child)
            if not len(element) and element.tag in ("div", "b", "strong", "figcaption", "summary"):
                self.page.prose(_text(element))

    def _list(self, element: "etree._Element") -> None:
        items = [item for item in element.iterchildren("li") if _text(item)]
        is_a_menu = all(len(item) == 1 and item[0].tag == "a" and _text(item[0]) == _text(item) for item in items)
        if is_a_menu and element.tag == "ul":
            return
        numbered, records, number = element.tag == "ol", [], _span(element, "start")
        for item in items:
            number = _span(item, "value") if item.get("value") else number
            records.append(record_of(self._at(item), [str(number)] * numbered + [_text(item)]))
            number += 1
        self.page.list(records, numbered)

    def _table(self, table: "etree._Element") -> None:
        for caption in table.iterchildren("caption"):
            self.page.prose(_text(caption))
        rows = [*table.iter("tr")]
        reaching_down: dict[int, tuple[str, int]] = {}
        records = [self._record(row, place, reaching_down) for place, row in enumerate(rows)]
        self.page.table(records, has_header=bool(rows) and rows[0].find("th") is not None)

    def _record(self, row: "etree._Element", place: int, reaching_down: dict[int, tuple[str, int]]) -> Record:
        """`reaching_down` holds the cells that span rows, by column, with the row where each stops."""
        cells: list[str] = []

        def take_those_from_above() -> None:
            while reaching_down.get(len(cells), ("", 0))[1] > place:
                cells.append(reaching_down[len(cells)][0])

        for cell in row.iterchildren("td", "th"):
            take_those_from_above()
            for text in [_text(cell), *[""] * (min(_span(cell, "colspan"), limits.IMPORTED_COLUMNS) - 1)]:
                reaching_down[len(cells)] = text, place + _span(cell, "rowspan")
                cells.append(text)
            if len(cells) > 2 * limits.IMPORTED_COLUMNS:
                fail("limit", f"This row is past the limit of {limits.IMPORTED_COLUMNS} columns.", self._at(row))
        take_those_from_above()
        self.cells += len(cells) + sum(map(len, cells)) // 20
        if self.cells > limits.IMPORTED_CELLS:
            fail("limit", f"This page has more than the limit of {limits.IMPORTED_CELLS:,} cells.", self._at(row))
        return record_of(self._at(row), cells)
