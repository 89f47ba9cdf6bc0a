"""Goes through things that lead to one another."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import filterfalse
from typing import TypeVar

Item = TypeVar("Item", bound=Hashable)


def deepest_first(roots: Iterable[Item], onward: Callable[[Item], Iterable[Item]]) -> Iterator[Item]:
    """Each that can be reached, after those that it leads to, unless they lead back. It needs no recursion."""
    seen: set[Item] = set()
    stack: list[tuple[list[Item], Iterator[Item]]] = [([], iter(roots))]
    while stack:
        for item in filterfalse(seen.__contains__, stack[-1][1]):
            seen.add(item)
            stack.append(([item], iter(onward(item))))
            break
        else:
            yield from stack.pop()[0]
