"""What one build leaves for the next.

Each passage that has to do with a problem in reading or lowering is left out. The next build reads it afresh, and so
meets the problem again. Where a lint found the problem, it is enough to note the definition. An `amend every` is only
applied again, since its problem is often with one rule, and the others can then keep what was lowered of them.
"""

from collections.abc import Iterable, Mapping, Sequence, Set
from typing import NamedTuple, cast

from throwbook.base.problems import Problem
from throwbook.base.spans import NOWHERE, Span
from throwbook.compile.carrying import Shift, shifted, with_moved
from throwbook.compile.lints.findings import Findings
from throwbook.compile.rules import Unmodified
from throwbook.packs.layered import Edits, Groundwork, Layered, Links, Passage, Reading
from throwbook.packs.layering import heading_of
from throwbook.packs.layers import Earlier, Layers
from throwbook.packs.names import Names, PackFacts
from throwbook.packs.passages import still_last
from throwbook.program.cache import Checked, Patched
from throwbook.program.definitions import Definition, Kind
from throwbook.syntax import tree

_WHOLE = "whole"


class Built(NamedTuple):
    """A build that another can start from."""

    names: Names
    sources: Mapping[str, str]
    passages: Mapping[tuple[str, str], Sequence[Passage]]
    """By pack and file."""
    edits: Mapping[str, Sequence[Span]]
    links: Mapping[str, Links]
    written: Mapping[str, Layered]
    originals: Mapping[str, Layered]
    """Those that were changed, as they were first written."""
    definitions: Mapping[str, Definition]
    unsound: Set[str]
    """Those that must be lowered again, to meet a problem again."""
    warned: Set[str]
    """Those that must be linted again."""
    badly_worded: Set[str]
    """Those whose author's words must be checked again."""
    findings: Mapping[str, Findings] = {}
    unmodified: Mapping[str, Unmodified] = {}
    """The cache holds neither these nor the findings."""

    @property
    def layers(self) -> Earlier:
        return Earlier(self.names.headings, self.edits, self.written, self.originals)

    def reading_of(self, pack: PackFacts, file: str) -> tuple[str, Sequence[Passage]]:
        """Its text and passages, unless its pack now sees other packs."""
        if (pack.name, file) not in self.passages or _standing(self.names.packs[pack.name]) != _standing(pack):
            return "", ()
        return self.sources[file], self.passages[pack.name, file]

    def has_lowered(self, id_: str, layered: Layered) -> bool:
        """Whether it had just these lines, and met no problem with them. A half-typed change often adds none."""
        is_sound = id_ in self.edits and id_ in self.links and id_ not in self.unsound
        return is_sound and _lines(self.written[id_]) == _lines(layered)

    def holding(self, words: Set[str]) -> set[str]:
        """The definitions that may name any of these."""
        return {each.id for each in self.links.values() if not words.isdisjoint(each.words)} if words else set()

    def in_line_with(self, pack: PackFacts, file: str, text: str) -> "Built":
        """As it would be if the passages that still end this file had stood on the lines that they now do."""
        old_text, passages = self.reading_of(pack, file)
        if text == old_text or not (by := text.count("\n") - old_text.count("\n")):
            return self
        if not (last := still_last(passages, old_text, text)):
            return self
        shift, names = Shift(file, last[0].line, by), self.names
        edits = {id_: shifted(places, [shift]) for id_, places in self.edits.items() if any(map(shift.moves, places))}
        headings = (each for each in names.headings.values() if each.id in edits or shift.moves(each.at))
        moved = {each.id: shift.of_heading(each) for each in headings}
        # The code that uses a formula says where that was written.
        users = (each.id for each in self.links.values() if each.uses and not moved.keys().isdisjoint(each.uses))
        ids = {*moved, *users}
        kinds = (self.definitions.get(id_) for id_ in ids if id_.startswith("type/"))
        ids.update([part for kind in kinds if isinstance(kind, Kind) for part in parts_of(kind)])
        return self._replace(
            names=Names(names.packs.values(), (names.headings | moved).values()),
            passages={**self.passages, (pack.name, file): [*passages[: -len(last)], *map(shift.of_passage, last)]},
            edits={**self.edits, **edits},
            written=with_moved(self.written, moved, shift),
            originals=with_moved(self.originals, moved, shift),
            definitions=with_moved(self.definitions, ids, shift),
            unmodified={id_: each for id_, each in self.unmodified.items() if id_ not in ids},
        )

    def for_the_cache(self) -> Mapping[str, object]:
        files = [Reading(pack, file, passages) for (pack, file), passages in self.passages.items()]
        edits = [Edits(id_, places) for id_, places in self.edits.items()]
        whole = Groundwork(files, edits, [*self.links.values()], [*self.unsound], [*self.warned], [*self.badly_worded])
        return Patched([*self.originals, _WHOLE], {_WHOLE: whole}, self.originals)


def _lines(layered: Layered) -> object:
    removed = [(each.part, each.by) for each in layered.removed]
    return layered.definition, removed, bool(layered.amended_by), layered.incomplete


def _standing(pack: PackFacts) -> object:
    return pack.lone, pack.bundled, tuple(pack.beneath)


def recalled(checked: Checked) -> Built | None:
    """None if it was kept without its groundwork."""
    stored = checked.groundwork
    if not isinstance(whole := stored.get(_WHOLE), Groundwork):
        return None
    return Built(
        checked.program.names,
        checked.sources,
        {(each.pack, each.file): each.passages for each in whole.files},
        dict(whole.edits),
        {each.id: each for each in whole.links},
        checked.written,
        Patched((id_ for id_ in stored if id_ != _WHOLE), {}, cast(Mapping[str, Layered], stored)),
        checked.program.definitions,
        set(whole.unsound),
        set(whole.warned),
        set(whole.badly_worded),
    )


def parts_of(kind: Kind) -> list[str]:
    """The ids of its routines."""
    return [*(each.routine for each in kind.derived), *kind.shows, *filter(None, [kind.settle])]


def troubled(layers: Layers, problems: Sequence[Problem], faulty: Set[str]) -> set[tuple[str, int]]:
    """The file and line of each passage to leave out."""
    left_out = layers.holding(place for found in problems for place in (found.place, *found.also))
    # One that is changed by a passage that is left out will be worked on again anyway.
    others = faulty - layers.made_from(left_out).intersection(layers.changed)
    return left_out | layers.holding(layers.defined_at[id_] for id_ in others)


def of_every_rule(layers: Layers, passages: Set[tuple[str, int]]) -> set[tuple[str, int]]:
    """Those of these passages that hold an `amend every`, and nothing else."""
    return {
        (each.entries[0].at.file, each.line)
        for each in layers.passages_at(passages)
        if [*map(type, each.entries)] == [tree.AmendEvery]
    }


def to_make_again(edits: Mapping[str, Sequence[Span]], ids: Set[str]) -> Mapping[str, Sequence[Span]]:
    """No later build can have the same edits for these."""
    return {**edits, **{id_: (*edits[id_], NOWHERE) for id_ in ids}}


def concerned(layers: Layers, problems: Sequence[Problem]) -> set[str]:
    """The definitions that these may be about."""
    found = layers.made_from(troubled(layers, problems, set()))
    # What a preset lacks is not always told on its own lines.
    if any(each.code == "missing-field" for each in problems):
        found.update(id_ for id_, each in layers.names.headings.items() if each.sort == "preset")
    return found.intersection(layers.ids) if found else found


def can_be_built_on(layers: Layers, problems: Sequence[Problem], faulty: Set[str]) -> bool:
    """Not if a problem may reach further than can be told, as an error in a kind does."""
    blamed = layers.made_from(layers.holding(found.place for found in problems if found.severity == "error"))
    return all(found.place for found in problems) and all(id_.startswith("rule/") for id_ in (*blamed, *faulty))


def settled(files: Iterable[Reading], left_out: Set[tuple[str, int]]) -> dict[tuple[str, str], Sequence[Passage]]:
    """With a heading in place of each definition."""

    def outlined(passage: Passage) -> Passage:
        entries = [heading_of(each) if isinstance(each, tree.Definition) else each for each in passage.entries]
        return passage._replace(entries=entries, fresh=False)

    return {
        (pack, file): [
            outlined(each) if each.fresh else each
            for each in passages
            if not each.incomplete and (file, each.line) not in left_out
        ]
        for pack, file, passages in files
    }
