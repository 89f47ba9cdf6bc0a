"""Reads one number, flag, text or name, as a person types it or a program passes it."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import did_you_mean, fail, listed
from throwbook.base.tree import Node
from throwbook.runtime.things import as_text
from throwbook.syntax.printer import bounds_text
from throwbook.syntax.tokens import DASHES

_FLAGS = {**dict.fromkeys(("yes", "y", "true", "on"), True), **dict.fromkeys(("no", "n", "false", "off"), False)}
_WHOLE = re.compile(rf"([+{re.escape(DASHES)}]?)\s*([0-9]{{1,20}})")


def whole_number(value: Any) -> int | None:
    if type(value) is int:
        return value
    found = _WHOLE.fullmatch(value.strip()) if isinstance(value, str) else None
    return int(found[2]) * (1 if found[1] in ("", "+") else -1) if found else None


def name_key(text: Any) -> str:
    """A name as it is looked up: `Very long` and `very-long` both find very_long."""
    return re.sub(rf"[\s/{re.escape(DASHES)}]+", "_", as_text(text).strip().strip("\"“”'‘’").lower())


def flag_from(value: Any) -> bool | None:
    return value if isinstance(value, bool) else _FLAGS.get(name_key(value))


def shown(value: Any) -> str:
    return "a list" if isinstance(value, (list, tuple, Mapping)) else f'"{as_text(value)[:60]}"'


def plain_value(value: Any, declared: Node, path: str, members: Mapping[str, str]) -> Any:
    """`members` are the spellings of the scale's members, if it is one, in order."""
    sort = declared["type"][0]
    if sort == "flag":
        flag = flag_from(value)
        return flag if flag is not None else fail("bad-input", f"{path} is yes or no, and cannot be {shown(value)}.")
    if sort == "number":
        return _number(value, declared, path)
    if sort == "text":
        if not isinstance(value, (str, int)) or len(str(value)) > limits.TEXT_LENGTH:
            fail("bad-input", f"{path} takes text, within the limit of {limits.TEXT_LENGTH:,} characters.")
        return as_text(value)
    allowed = allowed_members(declared, list(members.values()))
    member = members.get(name_key(value))
    if member not in allowed:
        hint = did_you_mean(as_text(value), allowed) if member is None else ""
        fail("bad-input", f"{path} cannot be {shown(value)}.{hint} It can be {listed(allowed)}.")
    return member


def allowed_members(declared: Node, members: list[str]) -> list[str]:
    return members[
        members.index(declared.get("low", members[0])) : members.index(declared.get("high", members[-1])) + 1
    ]


def _number(value: Any, declared: Node, path: str) -> int:
    number = whole_number(value)
    if number is None:
        fail("bad-input", f"{path} takes a whole number{bounds_text(declared)}, and cannot be {shown(value)}.")
    if abs(number) > limits.NUMBER:
        fail("limit", f"{path} is past the limit of {limits.NUMBER:,}.")
    if not declared.get("low", number) <= number <= declared.get("high", number):
        fail("bad-input", f"{path} takes a whole number{bounds_text(declared)}, and cannot be {number}.")
    return number


def inputs_from(words: Iterable[str]) -> dict[str, str]:
    """From words such as `range=long`. Spaces may stand around the = and after a comma."""
    joined: list[str] = []
    for word in words:
        follows = joined and (word.startswith("=") or ("=" not in word and joined[-1].endswith(("=", ","))))
        joined[len(joined) - bool(follows) :] = [joined[-1] + word if follows else word]
    inputs: dict[str, str] = {}
    for word in joined:
        path, equals, value = word.partition("=")
        if not equals or not path.strip():
            fail("bad-input", f'An input is written name=value, and "{word[:60]}" is not.')
        if path.strip() in inputs:
            fail("bad-input", f"{path} is given twice.")
        inputs[path.strip()] = value.strip()
    return inputs


def faces_from(written: str | Iterable[Any]) -> list[int]:
    """From `3,4,6`, `3 4 6`, `3+4` or a list."""
    words = re.findall(r"[^\s,;+]+", written) if isinstance(written, str) else list(written)
    faces = [whole_number(word) for word in words]
    if None in faces:
        fail("dice", f"Dice are given as their faces, as in 3,4,6, and {shown(words[faces.index(None)])} is not one.")
    return [face for face in faces if face is not None]
