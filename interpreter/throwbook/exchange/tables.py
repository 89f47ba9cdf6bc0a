"""What every reader gives: tables from elsewhere, and things that were left out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, TypeAlias

from throwbook.base import limits
from throwbook.base.problems import Problem, ThrowbookError, fail, problem
from throwbook.base.spans import Span
from throwbook.syntax.tree import Expression, Range

_UNSEEN = re.compile("[\x00-\x08\x0e-\x1b\x7f\xad\u200b\ufeff\ud800-\udfff]")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
TOLD_OF_ONE_TABLE = 10
"""More problems than this in one table would only bury those of the others."""


class Source(NamedTuple):
    """A file, and how the user asked for it to be read."""

    label: str
    """How messages name it."""
    path: PurePosixPath
    """From the folder that was given."""
    formula: Expression | None = None

    def at(self, line: int = 1) -> Span:
        return Span("", self.label, line)

    @property
    def words(self) -> str:
        return tidy(re.sub("[-_]", " ", self.path.stem)).capitalize()

    @property
    def folders(self) -> list[str]:
        """Nearest first."""
        return list(reversed(self.path.parts[:-1]))


class Link(NamedTuple):
    """A roll on another table."""

    key: str
    """One of that table's keys."""
    label: str
    times: int = 1
    column: str = ""
    keeps_label: bool = False
    """The label is part of the sentence, so what is rolled goes after it."""
    surely_a_table: bool = True


class Doubt(NamedTuple):
    """Markup that was not wholly understood: the words that stand for it, and the rest of the warning."""

    text: str
    message: str


Piece: TypeAlias = str | Link | Doubt | Expression


@dataclass
class Row:
    range: Range | None
    """None in a table that goes by weights."""
    text: list[Piece]
    at: Span
    weight: int = 1
    name: str = ""
    then: list[Link] = field(default_factory=list)
    """Rolled as well, with no bearing on the row's result."""
    notes: list[str] = field(default_factory=list)
    rolls_again: bool = False
    columns: dict[str, list[Piece]] = field(default_factory=dict)
    """Each result by its heading, where there are several."""


@dataclass(eq=False)
class Table:
    title: str
    at: Span
    dice: Expression | None = None
    """None if it goes by weights."""
    rows: list[Row] = field(default_factory=list)
    name: str = ""
    """From the reader, what to make its name of, if not the title."""
    places: list[str] = field(default_factory=list)
    """The headings and folders that can tell it from a namesake, nearest first."""
    keys: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)

    def warn(self, code: str, message: str, at: Span | None = None) -> None:
        if len(self.warnings) < TOLD_OF_ONE_TABLE:
            self.warnings.append(warning(code, message, at or self.at))
        elif len(self.warnings) == TOLD_OF_ONE_TABLE:
            self.warnings.append(warning(code, f"{self.title} has more warnings than these.", at or self.at))


class LeftOut(NamedTuple):
    what: str
    """A table's title, or a file's name."""
    at: Span
    why: Literal["not a table", "unreadable", "faulty"]
    problems: Sequence[Problem]
    kept_as: str = ""
    """The file in the new pack where a faulty table waits to be mended."""

    @property
    def reason(self) -> str:
        return self.problems[0].message


Found: TypeAlias = Table | LeftOut


def name_key(name: str) -> str:
    """The key of a table for links that give its name, or whose id is out of date."""
    return f"the name {name.casefold()}"


def warning(code: str, message: str, at: Span) -> Problem:
    return problem(code, message, at)._replace(severity="warning")


def not_a_table(what: str, at: Span, reason: str) -> LeftOut:
    return LeftOut(what, at, "not a table", [problem("no-table", reason, at)])


def filled(table: Table, fill: Callable[[Table], object]) -> Found:
    """A table that cannot be read takes no other with it."""
    try:
        if len(table.title) > limits.IMPORTED_TITLE:
            fail("limit", f"This table's name is past the limit of {limits.IMPORTED_TITLE} characters.", table.at)
        fill(table)
    except ThrowbookError as error:
        return LeftOut(table.title[: limits.IMPORTED_TITLE], table.at, "unreadable", error.problems)
    return table if table.rows else not_a_table(table.title, table.at, "It has no rows.")


def check_rows(count: int, at: Span) -> None:
    if count > limits.IMPORTED_ROWS:
        fail("limit", f"This table has more than the limit of {limits.IMPORTED_ROWS:,} rows.", at)


def length_of(pieces: Iterable[Piece]) -> int:
    """About how long they are once written."""
    return sum(
        len(piece) if isinstance(piece, str) else 20 * piece.times if isinstance(piece, Link) else 20
        for piece in pieces
    )


def joined(texts: Iterable[Sequence[Piece]], between: str) -> list[Piece]:
    return [piece for text in texts if text for piece in (between, *text)][1:]


def tidy(text: str) -> str:
    if not text.isascii():
        text = unicodedata.normalize("NFC", text).translate(_LIGATURES)
    return " ".join(_UNSEEN.sub("", text).split())
