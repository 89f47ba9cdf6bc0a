"""Nodes and named tuples as JSON, for the cache.

Each is an object with one key, its layout, and a list of its values. A layout names the class and then the fields, as
in `bField at@ of name`. A sign after a name says that its value, which is a list in JSON, is a span or a sequence.
"""

import json
import sys
from functools import cache
from importlib import import_module

from throwbook.base.nodes import Node
from throwbook.base.spans import Span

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
}
_LETTERS = {module: letter for letter, module in _HOMES.items()}
_SIGNS: dict[type, str] = {Span: "@", tuple: "*", list: "*"}
_SIGNED: dict[str, type[tuple[object, ...]]] = {"@": Span, "*": tuple}
_PLAIN = frozenset((str, int, bool, type(None)))
_PLAIN_IN_A_FIELD = _PLAIN | {Span}

_ENCODER = json.JSONEncoder(separators=(",", ":"), check_circular=False)


def encode(value: object) -> bytes:
    return _ENCODER.encode(_plain(value)).encode()


def holds(data: bytes, sort: type[Node]) -> bool:
    """Whether there is a node of that class in it, told without decoding. The class must have fields."""
    return b'{"%s ' % _tag(sort).encode() in data


def _tag(sort: type) -> str:
    return _LETTERS[sort.__module__] + sort.__name__


def _plain(value: object) -> object:
    if type(value) is list or type(value) is tuple:
        return [item if type(item) in _PLAIN else _plain(item) for item in value]
    if isinstance(value, Node):
        fields = value.__dict__
    elif hasattr(value, "_asdict"):
        fields = value._asdict()
    else:
        return value
    values = fields.values()
    sort: type = type(value)
    layout = _layout(sort, tuple(fields), *map(type, values))
    return {layout: [each if type(each) in _PLAIN_IN_A_FIELD else _plain(each) for each in values]}


@cache
def _layout(sort: type, names: tuple[str, ...], *held: type) -> str:
    fields = (name + _SIGNS.get(each, "") for name, each in zip(names, held, strict=True))
    return " ".join([_tag(sort), *fields])


@cache
def _read_layout(layout: str) -> tuple[type, list[str], list[tuple[int, type[tuple[object, ...]]]]]:
    """The class, the names of its fields, and what to make of the values that have a sign."""
    tag, *fields = layout.split()
    sort = vars(sys.modules.get(_HOMES[tag[0]]) or import_module(_HOMES[tag[0]]))[tag[1:]]
    assert issubclass(sort, (Node, tuple))
    # Python finds an attribute sooner by an interned name.
    names = [sys.intern(field.rstrip("@*")) for field in fields]
    return sort, names, [(place, _SIGNED[field[-1]]) for place, field in enumerate(fields) if field[-1] in _SIGNED]


def _object(pairs: list[tuple[str, list[list[object] | tuple[object, ...]]]]) -> object:
    layout, values = pairs[0]
    sort, names, signed = _read_layout(layout)
    for place, held in signed:
        values[place] = tuple.__new__(held, values[place])
    if issubclass(sort, tuple):
        return tuple.__new__(sort, values)
    node = object.__new__(sort)
    # `strict` would slow all decoding by a tenth.
    node.__dict__ = dict(zip(names, values))  # noqa: B905
    return node


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def decode(data: bytes) -> object:
    """Every sequence inside a node comes back as a tuple."""
    return _DECODER.decode(data.decode())
