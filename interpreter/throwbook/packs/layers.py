"""What layering starts from and comes to, and which passages each definition is made from."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from throwbook.base.problems import Place
from throwbook.base.spans import Span
from throwbook.packs.layered import Layered, Passage, Reading
from throwbook.packs.names import Heading, Names
from throwbook.syntax.tree import AddWhole


class Earlier(NamedTuple):
    """An earlier layering, whose definitions may be decoded only on demand."""

    headings: Mapping[str, Heading] = {}
    edits: Mapping[str, Sequence[Span]] = {}
    written: Mapping[str, Layered] = {}
    originals: Mapping[str, Layered] = {}


class Layers(NamedTuple):
    names: Names
    files: Sequence[Reading]
    defined_at: Mapping[str, Span]
    edits: Mapping[str, Sequence[Span]]
    """The entries that are aimed at each definition, in turn."""
    anew: Mapping[str, Layered]
    """The definitions that may not be as in the earlier layering."""
    changed: Sequence[str]
    """The definitions that some entry has changed or removed."""
    originals: Mapping[str, Layered]
    """Those of them that were worked on, as they were first written."""

    @property
    def ids(self) -> list[str]:
        """Of all that are not removed."""
        return [id_ for id_, each in self.names.headings.items() if not each.removed_by]

    def holding(self, places: Iterable[Place | Span | None]) -> set[tuple[str, int]]:
        """The file and first line of the passage around each place."""
        lines: dict[str, list[int]] = {}
        for place in filter(None, places):
            lines.setdefault(place.file, []).append(place.line)
        return {
            (file, passages[max(bisect_right(passages, line, key=lambda each: each.line) - 1, 0)].line)
            for _, file, passages in self.files
            for line in lines.get(file, ())
        }

    def passages_at(self, places: Set[tuple[str, int]]) -> list[Passage]:
        """By their files and first lines."""
        named = {file for file, _ in places}
        return [
            each for _, file, within in self.files if file in named for each in within if (file, each.line) in places
        ]

    def made_from(self, passages: Set[tuple[str, int]]) -> set[str]:
        """The definitions that these passages write or are aimed at."""
        if not passages:
            return set()
        held, named = self.passages_at(passages), {file for file, _ in passages}
        places = {(entry.part if isinstance(entry, AddWhole) else entry).at for each in held for entry in each.entries}
        written = {id_ for id_, at in self.defined_at.items() if at.file in named and at in places}
        return written | {id_ for id_, edits in self.edits.items() if not places.isdisjoint(edits)}
