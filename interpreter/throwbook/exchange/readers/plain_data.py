"""Looks into data from outside, which may have any shape. YAML gives its numbers and flags as text."""

from collections.abc import Sequence

from throwbook.base.data import Json
from throwbook.base.words import flag_from, whole_number


def inside(data: Json, *keys: str) -> Json:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def text_at(data: Json, *keys: str) -> str:
    value = inside(data, *keys)
    return str(value) if isinstance(value, str | int | float) and not isinstance(value, bool) else ""


def number_at(data: Json, *keys: str) -> int | None:
    return whole_number(text_at(data, *keys).removesuffix(".0"))


def flag_at(data: Json, *keys: str) -> bool | None:
    value = inside(data, *keys)
    return flag_from(value) if isinstance(value, bool | str) else None


def items_at(data: Json, *keys: str) -> Sequence[Json]:
    value = inside(data, *keys)
    return value if isinstance(value, list) else ()
