"""The base of every tree node. Mypy checks a node as a frozen dataclass, and it costs far less to import."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar, TypeVar, dataclass_transform


@dataclass_transform(eq_default=False, frozen_default=True)
class Node:
    """Nodes compare by identity. A field holds a plain value, a NamedTuple of them, a node, or a sequence of these."""

    __match_args__: ClassVar[tuple[str, ...]] = ()
    field_names: ClassVar[tuple[str, ...]] = ()
    """Those given by position come first."""

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        own = () if kw_only else tuple(name for name in cls.__annotations__ if name not in cls.__match_args__)
        cls.__match_args__ = (*cls.__match_args__, *own)  # type: ignore[misc]
        cls.field_names = tuple(dict.fromkeys((*cls.__match_args__, *cls.field_names, *cls.__annotations__)))

    if not TYPE_CHECKING:

        def __init__(self, *values, **named):
            # A field that is left out reads as its default, from the class.
            # Counting by hand takes half the time of `zip`, and no line runs more often than these.
            names, index = self.__match_args__, 0
            for value in values:
                named[names[index]] = value
                index += 1  # noqa: SIM113
            self.__dict__ = named

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items() if name != "at")
        return f"{type(self).__name__}({fields})"


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(node, /, **changes):
        """A copy with some fields changed."""
        copy = object.__new__(type(node))
        copy.__dict__ = node.__dict__ | changes
        return copy


Sort = TypeVar("Sort", bound=Node)


def children(node: Node) -> list[Node]:
    """The nodes directly inside one, in the order of its fields."""
    found: list[Node] = []
    values = node.__dict__
    for name in node.field_names:
        if name not in values:
            continue
        if (sort := type(value := values[name])) is list or sort is tuple:
            found += [item for item in value if isinstance(item, Node)]
        elif isinstance(value, Node):
            found.append(value)
    return found


def walk(*roots: Node) -> Iterator[Node]:
    """Every node at or below the roots, parents first."""
    waiting = list(reversed(roots))
    while waiting:
        yield (node := waiting.pop())
        waiting += reversed(children(node))


def find_all(sort: type[Sort], *roots: Node) -> Iterator[Sort]:
    return (node for node in walk(*roots) if isinstance(node, sort))


def depth(root: Node) -> int:
    """How many nodes lie inside one another at the deepest point."""
    levels, nodes = 0, [root]
    while nodes:
        levels, nodes = levels + 1, [child for node in nodes for child in children(node)]
    return levels


class Alike(Node):
    """A node that stands for a value, and is equal to any other with the same fields."""

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        super().__init_subclass__(kw_only)
        _FIELDS[cls] = attrgetter(*cls.field_names)

    def __eq__(self, other: object) -> bool:
        fields = _FIELDS[type(self)]
        return self is other or (type(other) is type(self) and fields(self) == fields(other))

    def __hash__(self) -> int:
        return hash(_FIELDS[type(self)](self))


_FIELDS: dict[type[Alike], Callable[[object], object]] = {}
