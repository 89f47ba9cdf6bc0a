"""Which changes can alter what `every` finds."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from throwbook.base.graphs import deepest_first
from throwbook.program.code import Declared
from throwbook.program.definitions import Program
from throwbook.program.effects import MADE, Survey
from throwbook.program.values import Thing, reachable


def kinds_within(kinds: Iterable[str], program: Program) -> Iterator[str]:
    """These, and those that a thing of one of them can hold, however deep."""
    return deepest_first(filter(None, kinds), lambda kind: (field.type.id for field in _links(kind, program)))


def _links(kind: str, program: Program) -> Iterator[Declared]:
    return (field for field in program.kinds[kind].fields if field.type.sort == "kind")


class Ways(dict[str, set[str]]):
    """For each kind, the names of the fields by which a routine may bring a thing of it into play, or take one out."""

    def __init__(self, routine: str, roots: Sequence[Thing], survey: Survey) -> None:
        self._routine, self._roots, self._survey = routine, roots, survey

    def __missing__(self, kind: str) -> set[str]:
        # The things of the scene and the inputs are found first, whatever holds them.
        may_move = kind in self._held or MADE in self._survey.of_routine(self._routine).writes
        outer = deepest_first([kind], lambda each: self._holders.get(each, {})) if may_move else ()
        self[kind] = {name for each in outer for names in self._holders.get(each, {}).values() for name in names}
        return self[kind]

    @cached_property
    def _held(self) -> set[str]:
        """The kinds of the things that are in play only because others hold them."""
        return {thing.kind for thing in {*reachable(self._roots)}.difference(self._roots)}

    @cached_property
    def _holders(self) -> dict[str, dict[str, list[str]]]:
        """For each kind, the kinds that have fields of it, and the names of those."""
        program, found = self._survey.program, dict[str, dict[str, list[str]]]()
        for holder in kinds_within((thing.kind for thing in self._roots), program):
            for field in _links(holder, program):
                found.setdefault(field.type.id, {}).setdefault(holder, []).append(field.name)
        return found
