"""What an editor can ask about a rules file that is being written.

Lines and columns count from 1, in characters, and a span ends just past its last one.
"""

import os
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from throwbook.api import loading
from throwbook.base.problems import Edit, Problem, ThrowbookError
from throwbook.base.spans import Span
from throwbook.editor.colouring import Colour, Hue, colours_of
from throwbook.editor.documents import Columns, Document
from throwbook.editor.fitting_names import Fitting, Spot, spot_at
from throwbook.editor.formatting import SPELLINGS, tidied
from throwbook.editor.keyword_help import HELP
from throwbook.editor.knowledge import Knowledge, Symbol
from throwbook.packs.files import Location
from throwbook.syntax import printer
from throwbook.syntax.plans import opening_words

__all__ = [
    "Colour",
    "Completion",
    "Document",
    "Finding",
    "Hover",
    "Hue",
    "Target",
    "colours",
    "completions",
    "definition",
    "formatted",
    "hover",
    "problems",
]

_LINES_SHOWN = 30


class Finding(NamedTuple):
    problem: Problem
    """Its `edit`, if it has one, is the quick fix."""
    at: Span | None
    """What to underline, or None if the problem lies in another file."""


class Completion(NamedTuple):
    label: str
    sort: str
    """Such as "keyword", "task", "DM" or "input"."""
    detail: str
    edit: Edit


class Hover(NamedTuple):
    at: Span
    text: str
    """Plain text, of several lines."""


class Target(NamedTuple):
    at: Span
    path: str | None
    """The file on disk, or None if it is inside a zip."""


def problems(document: Document) -> list[Finding]:
    if not (checked := loading.check(document.location, rules=document.among)):
        return []
    columns, file = Columns(document.text), document.file
    findings = []
    for found in checked:
        edit = found.edit if found.edit and found.edit.at.file == file else None
        # A clash is as much this file's fault as the other's.
        place = next((each for each in (found.place, *found.also) if each and each.file == file), None)
        at = place and Span("", file, place.line, place.column, place.end_column and place.line, place.end_column)
        findings.append(
            Finding(found._replace(edit=edit and Edit(columns.span(edit.at), edit.text)), at and columns.span(at))
        )
    return findings


def completions(document: Document, line: int, column: int) -> list[Completion]:
    """Those that hold what has been typed of the word, and first those that start with it."""
    columns = Columns(document.text)
    if not (spot := _spot(columns, line, column)):
        return []
    acceptable = opening_words(spot.start, tuple(word.shape for word in spot.before))
    fitting = _fitting(document, spot) if "NAME" in acceptable else None
    keywords = [Symbol(SPELLINGS.get(word, word), "keyword") for word in sorted(acceptable) if word.islower()]
    typed = spot.word.key[: columns.as_read(line, column) - spot.word.column]
    at, found = _span(document, columns, spot), dict[str, Completion]()
    for symbol in (*(fitting.names() if fitting else ()), *keywords):
        if typed in symbol.name.lower():
            found.setdefault(symbol.name, Completion(symbol.name, symbol.sort, _detail(symbol), Edit(at, symbol.name)))
    return sorted(found.values(), key=lambda each: not each.label.lower().startswith(typed))


def hover(document: Document, line: int, column: int) -> Hover | None:
    columns = Columns(document.text)
    if not (spot := _spot(columns, line, column)) or not spot.word.text:
        return None
    symbol = Symbol(spot.word.text, "keyword")
    if not spot.word.is_keyword:
        fitting = _fitting(document, spot)
        if not fitting or not (meant := fitting.meaning()):
            return None
        symbol = meant
    if symbol.line:
        shown = [*map(str, islice(printer.lines(symbol.line), _LINES_SHOWN + 1))]
        shown[_LINES_SHOWN:] = ["  ..."] * (len(shown) > _LINES_SHOWN)
        text = "\n".join([*shown, *([f"# from {symbol.at.pack}"] if symbol.at.pack else ())])
    else:
        text = _detail(symbol)
    return Hover(_span(document, columns, spot), text) if text else None


def definition(document: Document, line: int, column: int) -> Target | None:
    columns = Columns(document.text)
    spot = _spot(columns, line, column)
    fitting = _fitting(document, spot) if spot and spot.word.text and not spot.word.is_keyword else None
    if not fitting or not (symbol := fitting.meaning()) or not symbol.line:
        return None
    if symbol.at.file in ("", document.file):
        return Target(columns.span(symbol.at._replace(file=document.file)), os.path.abspath(document.path))
    return Target(symbol.at, _path_of(symbol.at.file, [pack.location for pack in fitting.known.packs]))


def _path_of(file: str, locations: list[Location]) -> str | None:
    """Where a file that a span names is on disk."""
    holders = (each for each in locations if Path(file).is_relative_to(each.label))
    paths = (each.path / Path(file).relative_to(each.label) for each in holders)
    return next((str(path) for path in paths if os.path.isfile(path)), None)


def colours(document: Document) -> list[Colour]:
    columns = Columns(document.text)
    if columns.read == columns.typed:
        return colours_of(columns.read)
    return [
        Colour(line, columns.as_typed(line, first), columns.as_typed(line, end), hue)
        for line, first, end, hue in colours_of(columns.read)
    ]


def formatted(document: Document) -> str:
    """Raises ThrowbookError if a line cannot be read."""
    return tidied(document.text, document.path)


def _spot(columns: Columns, line: int, column: int) -> Spot | None:
    return spot_at(columns.read, line, columns.as_read(line, column)) if 0 < line <= len(columns.read) else None


def _fitting(document: Document, spot: Spot) -> Fitting | None:
    """None while a pack cannot be read, which `problems` tells."""
    try:
        return Fitting(spot, Knowledge(document, spot.line.lineage()[0].number))
    except ThrowbookError:
        return None


def _span(document: Document, columns: Columns, spot: Spot) -> Span:
    word = spot.word
    return columns.span(Span("", document.file, word.line, word.column, word.line, word.end_column))


def _detail(symbol: Symbol) -> str:
    if symbol.heading:
        return symbol.heading.words
    return printer.line(symbol.line) if symbol.line else HELP.get(symbol.name.lower(), "")
