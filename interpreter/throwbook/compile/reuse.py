"""Finds what a build can take over from that of the bundled packs beneath it, which had no problem of any sort.

Those packs see no name of the packs above them. So a definition of theirs comes out the same, unless it was changed or
needs one that was. Kinds, scales and dice are needed in too many ways to follow, so a change to one keeps no code.
"""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from throwbook.base import limits
from throwbook.packs.layered import Layered
from throwbook.packs.names import Names
from throwbook.program.cache import Checked, Links
from throwbook.program.definitions import Definition, Preset, Program, owner_of
from throwbook.syntax import tree


class Kept(NamedTuple):
    """The definitions that need be neither compiled nor linted again."""

    links: Mapping[str, Links] = {}
    definitions: Mapping[str, Definition] = {}
    """The whole of the earlier program, which decodes each one on demand."""
    files: Collection[str] = ()
    """Those of the earlier build."""
    once_used: Set[str] = frozenset()
    """What the others used before they were changed."""


class Reuse:
    def __init__(self, earlier: Checked, names: Names, written: Mapping[str, Layered], touched: Iterable[str]) -> None:
        """`touched` are the definitions that the packs above have changed."""
        self.earlier, self.names, self.written = earlier, names, written
        self.links = {each.id: each for each in earlier.groundwork["whole"].links}
        self.changed = (written.keys() & touched) | (written.keys() - self.links.keys())
        self._resorted = any(map(self._is_resorted, self.changed | (self.links.keys() - written.keys())))

    def _is_resorted(self, id_: str) -> bool:
        """Whether its name now stands for another sort of thing, or for nothing."""
        old, new = self.earlier.program.names.headings.get(id_), self.names.headings[id_]
        return bool(old and (old.sort, old.helper, old.removed_by) != (new.sort, new.helper, new.removed_by))

    def with_words_to_check(self) -> list[str]:
        if self._resorted:
            return list(self.written)
        return [id_ for id_ in self.written if id_ in self.changed or self.changed.intersection(self.links[id_].worded)]

    def callees(self, id_: str) -> Sequence[str] | None:
        """None where they must be found again."""
        return None if self._resorted or id_ in self.changed else self.links[id_].callees

    def kept(self, callees_of: Callable[[str], Sequence[str]]) -> Kept:
        if self._resorted:
            return Kept()
        needed_by: dict[str, list[str]] = {}
        for each in self.links.values():
            for needed in (*each.callees, *each.uses, each.base):
                needed_by.setdefault(needed, []).append(each.id)
        stale = set(self.changed)
        while True:
            stale = _reached(stale, lambda id_: needed_by.get(id_, ()))
            # The types of a loop of calls are found by trial, along with those of its callers.
            called = _reached(stale, lambda id_: (*callees_of(id_), *self._called_before(id_)))
            if not (looping := {id_ for id_ in called - stale if self.links[id_].circular}):
                break
            stale |= looping
        nesting = sum(self.names.headings[id_].sort in ("value", "lookup", "DMs") for id_ in stale - self.links.keys())
        # What is kept would not count towards that limit.
        if nesting > limits.DEFINITION_CHAIN // 2 or any(map(self._reshapes, stale & self.links.keys())):
            return Kept()
        return Kept(
            {id_: each for id_, each in self.links.items() if id_ not in stale},
            self.earlier.program.definitions,
            self.earlier.sources.keys(),
            {used for id_ in stale & self.links.keys() for used in self.links[id_].uses},
        )

    def _called_before(self, id_: str) -> Sequence[str]:
        return self.links[id_].callees if id_ in self.links else ()

    def _reshapes(self, id_: str) -> bool:
        definition = self.written[id_].definition
        if isinstance(definition, tree.Preset):
            old = self.earlier.written[id_].definition if id_ in self.changed else definition
            return not isinstance(old, tree.Preset) or (old.base, old.at.pack) != (definition.base, definition.at.pack)
        return isinstance(definition, tree.Kind | tree.Scale | tree.Die)


def _reached(roots: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(waiting := list(roots))
    while waiting:
        waiting += (new := set(onward(waiting.pop())) - found)
        found |= new
    return found


def links_of(
    program: Program,
    callees: Callable[[str], Sequence[str]],
    circular: Collection[str],
    worded: Mapping[str, list[str]],
) -> list[Links]:
    """What a later build must know of each definition without decoding it."""
    return [
        Links(id_, callees(id_), each.uses, each.base if isinstance(each, Preset) else "", worded[id_], id_ in circular)
        for id_, each in program.definitions.items()
        if owner_of(id_) == id_
    ]
