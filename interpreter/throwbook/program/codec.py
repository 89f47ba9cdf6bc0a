"""Nodes as JSON, for the cache. Each is an object with one key, its class, and a list of its fields."""

import json
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import cast

from throwbook.base.nodes import Node

_HOMES = {
    "a": "throwbook.base.spans",
    "b": "throwbook.program.code",
    "c": "throwbook.program.marks",
    "d": "throwbook.program.definitions",
    "e": "throwbook.program.types",
    "f": "throwbook.program.dice",
    "g": "throwbook.program.values",
    "h": "throwbook.packs.names",
    "i": "throwbook.packs.layered",
    "j": "throwbook.syntax.tree",
    "k": "throwbook.program.cache",
}
_LETTERS = {module: letter for letter, module in _HOMES.items()}
_PLAIN = (str, int, bool, type(None))


def encode(value: object) -> bytes:
    return json.dumps(_plain(value), separators=(",", ":"), check_circular=False).encode()


def _plain(value: object) -> object:
    if isinstance(value, Node):
        fields = vars(value).items()
        return {
            _tag(type(value)): [
                each for name, field in fields for each in (name, field if type(field) in _PLAIN else _plain(field))
            ]
        }
    if type(value) is list or type(value) is tuple:
        return [item if type(item) in _PLAIN else _plain(item) for item in value]
    return (
        {_tag(type(value)): [item if type(item) in _PLAIN else _plain(item) for item in value]}
        if isinstance(value, tuple)
        else value
    )


def _tag(sort: type) -> str:
    return _LETTERS[sort.__module__] + sort.__name__


@cache
def _maker(tag: str) -> Callable[[list[object]], object]:
    sort = vars(sys.modules.get(_HOMES[tag[0]]) or import_module(_HOMES[tag[0]]))[tag[1:]]
    if issubclass(sort, tuple):
        return lambda values: tuple.__new__(sort, values)
    assert issubclass(sort, Node)

    def node(values: list[object]) -> object:
        made = object.__new__(sort)
        made.__dict__ = dict(zip(cast(list[str], values[::2]), values[1::2], strict=True))
        return made

    return node


def _object(pairs: list[tuple[str, list[object]]]) -> object:
    tag, values = pairs[0]
    return _maker(tag)([tuple(value) if type(value) is list else value for value in values])


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def decode(data: bytes) -> object:
    """Every sequence inside a node comes back as a tuple."""
    return _DECODER.decode(data.decode())
