"""What came of an import."""

from collections.abc import Sequence
from typing import NamedTuple

from throwbook.base.data import JsonObject
from throwbook.base.problems import Problem
from throwbook.base.spans import Span
from throwbook.base.words import counted
from throwbook.exchange.tables import LeftOut


class BroughtIn(NamedTuple):
    name: str
    title: str
    at: Span
    """In the source."""
    rows: int
    links: int


class Account(NamedTuple):
    files: dict[str, str]
    """The new pack. Empty if there is nothing to write."""
    brought_in: Sequence[BroughtIn]
    left_out: Sequence[LeftOut]
    """The tables that are unreadable or faulty."""
    skipped: Sequence[LeftOut]
    """The files, lists and the like that are not tables."""
    problems: Sequence[Problem]
    """An error means that a table is set aside, or that nothing was brought in."""

    @property
    def found(self) -> int:
        return len(self.brought_in) + len(self.left_out)

    @property
    def has_errors(self) -> bool:
        return any(each.severity == "error" for each in self.problems)

    @property
    def summary(self) -> str:
        tables = f"{counted(self.found, 'table')}: {len(self.brought_in):,} brought in, {len(self.left_out):,} left out"
        return f"Found {tables}." + f" Skipped {counted(len(self.skipped), 'other thing')}." * bool(self.skipped)

    def as_json(self) -> JsonObject:
        return {
            "found": self.found,
            "tables": [each.name for each in self.brought_in],
            "brought_in": [
                {"name": each.name, "title": each.title, **_where(each.at), "rows": each.rows, "links": each.links}
                for each in self.brought_in
            ],
            "left_out": [_why(each) for each in self.left_out],
            "skipped": [_why(each) for each in self.skipped],
            "problems": [each.as_json() for each in self.problems],
        }


def _where(at: Span) -> JsonObject:
    return {"file": at.file, "line": at.line}


def _why(each: LeftOut) -> JsonObject:
    return {"what": each.what, **_where(each.at), "reason": each.reason, "kept_as": each.kept_as or None}
