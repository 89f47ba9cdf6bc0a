"""Reads what the page sends, which may be anything."""

from collections.abc import Mapping
from typing import TypeVar

from throwbook.base import limits
from throwbook.base.data import Json
from throwbook.base.problems import fail
from throwbook.base.roll_words import faces_from, inputs_from
from throwbook.base.words import whole_number

Sort = TypeVar("Sort", str, bool)


class Asked:
    def __init__(self, fields: Mapping[str, Json]) -> None:
        self._fields = fields

    def _one(self, key: str, sort: type[Sort], default: Sort | None) -> Sort:
        value = self._fields.get(key, default)
        return value if isinstance(value, sort) else fail("bad-input", f"The request lacks {key}.")

    def text(self, key: str, default: str | None = None) -> str:
        return self._one(key, str, default)

    def flag(self, key: str, default: bool | None = None) -> bool:
        return self._one(key, bool, default)

    def texts_by_name(self, key: str) -> dict[str, str]:
        given = self._fields.get(key)
        if not isinstance(given, dict) or not all(isinstance(value, str) for value in given.values()):
            fail("bad-input", f"The request lacks {key}.")
        return {name: str(value) for name, value in given.items()}

    def _list(self, key: str) -> list[Json]:
        value = self._fields.get(key, [])
        return value if isinstance(value, list) else fail("bad-input", f"The request's {key} are no list.")

    @property
    def inputs(self) -> dict[str, str]:
        given = self._fields.get("inputs", {})
        if not isinstance(given, dict) or not all(isinstance(value, str) for value in given.values()):
            fail("bad-input", "Inputs are text.")
        return {**{path: str(value) for path, value in given.items()}, **inputs_from(self.text("words", "").split())}

    @property
    def dm(self) -> int:
        number = whole_number(self._fields.get("dm") or 0)
        return number if number is not None else fail("bad-input", "Your own DM is a whole number, such as -2.")

    @property
    def seed(self) -> int | None:
        return whole_number(self._fields.get("seed"))

    @property
    def dice(self) -> list[int] | None:
        return faces_from(self._list("dice")) if "dice" in self._fields else None

    @property
    def count(self) -> int | None:
        if self._fields.get("count", "") == "":
            return None
        count = whole_number(self._fields["count"]) or 0
        return count if 0 < count <= limits.NUMBER else fail("bad-input", "How many is a whole number, such as 8.")

    def texts(self, key: str) -> list[str]:
        return list(map(str, self._list(key)))
