"""Finds what a build can take over from an earlier one.

A definition comes out the same, unless it was changed, or needs one that was, or holds a word that may now mean
something else: the name of a definition, a field or a member. Where a change can reach further, no code is kept.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import NamedTuple

from throwbook.base import limits
from throwbook.compile.groundwork import Built, as_given, words_in, words_of
from throwbook.packs.layered import Layered, Links
from throwbook.packs.layers import Layers
from throwbook.packs.names import Names
from throwbook.program import codec
from throwbook.program.definitions import Definition
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

_FORMULAS = ("value", "lookup", "DMs")
_NAMED_PARTS = (tree.Member, tree.Field, tree.Setting)
_NOT_DICE = ("total", "margin", "natural", "succeeded", "it")
"""As a number of sides, these read differently once any die is in sight."""


class Kept(NamedTuple):
    """The definitions that need be neither compiled nor linted again."""

    links: Mapping[str, Links] = {}
    definitions: Mapping[str, Definition] = {}
    """The whole of the earlier program, which may decode each one on demand."""
    once_used: Set[str] = frozenset()
    """What the others used before they were changed."""


class Reuse:
    def __init__(self, earlier: Built, layers: Layers, written: Mapping[str, Layered]) -> None:
        self.earlier, self.links, self.names, self.written = earlier, earlier.links, layers.names, written
        self._edits = layers.edits
        self._renamed: dict[str, set[str]] = {}
        """By pack, the words that came, went or stand for another sort of thing."""
        self._retyped: set[str] = set()
        """The names of kinds and scales among them."""
        for id_ in {*earlier.names.headings, *self.names.headings}:
            if _meaning(earlier.names, id_) != _meaning(self.names, id_):
                self._rename(id_)
        self.gone = self.links.keys() - written.keys()
        self.changed = {*layers.anew, *filter(self._is_reworded, written if self._renamed else ())}

    def _rename(self, id_: str) -> None:
        for names, written in ((self.earlier.names, self.earlier.written), (self.names, self.written)):
            if heading := names.headings.get(id_):
                words = self._renamed.setdefault(heading.pack, set())
                words.update(words_of(heading.name), _NOT_DICE if heading.sort == "die" else ())
                if heading.sort in ("scale", "kind"):
                    self._retyped.update(words_of(heading.name))
                    parts = body_of(written[id_].definition) if id_ in written else ()
                    words.update(words_of(*(each.name for each in parts if isinstance(each, _NAMED_PARTS))))

    def _is_reworded(self, id_: str) -> bool:
        if not (links := self.links.get(id_)):
            return True
        viewers = {self.names.headings[id_].pack, *(at.pack for at in self._edits.get(id_, ()))}
        in_sight = (words for pack, words in self._renamed.items() if any(self.names.sees(by, pack) for by in viewers))
        return any(not words.isdisjoint(links.words.split()) for words in in_sight)

    def with_words_to_check(self) -> list[str]:
        differing = self.changed | self.gone
        return [id_ for id_ in self.written if id_ in differing or not differing.isdisjoint(self.links[id_].worded)]

    def callees(self, id_: str) -> Sequence[str] | None:
        """None where they must be found again."""
        return None if id_ in self.changed else self.links[id_].callees

    def kept(self, callees_of: Callable[[str], Sequence[str]]) -> Kept:
        if self._has_long_chains(callees_of) or (stale := self._stale(callees_of)) is None:
            return Kept()
        return Kept(
            {id_: each for id_, each in self.links.items() if id_ not in stale},
            self.earlier.definitions,
            {used for id_ in stale & self.links.keys() for used in self.links[id_].uses},
        )

    def _has_long_chains(self, callees_of: Callable[[str], Sequence[str]]) -> bool:
        """The formulas that are kept would not count towards the limit on these."""
        chained = {id_ for id_ in self.written if self.names.headings[id_].sort in _FORMULAS}
        for _ in range(limits.DEFINITION_CHAIN // 2):
            chained = {id_ for id_ in chained if not chained.isdisjoint(callees_of(id_))}
        return bool(chained)

    def _stale(self, callees_of: Callable[[str], Sequence[str]]) -> set[str] | None:
        """The definitions that may come out differently, or None for all."""
        links = self.links
        needed_by: dict[str, list[str]] = {}
        for each in links.values():
            for needed in (*each.callees, *each.uses, each.base):
                needed_by.setdefault(needed, []).append(each.id)

        def called_by(id_: str) -> Sequence[str]:
            return (*(callees_of(id_) if id_ in self.written else ()), *(links[id_].callees if id_ in links else ()))

        stale, fields, scales = set[str](), set[str](), _Scales(self)
        more = self.changed | self.gone | scales.reached
        # A preset may lack fields only so long as another starts from it.
        more |= {links[id_].base for id_ in self._replaced() if links[id_].base}
        while more:
            stale = _reached(stale | more, lambda id_: needed_by.get(id_, ()))
            if (grown := self._stale_fields(stale & links.keys(), fields, scales)) is None:
                return None
            fields = grown
            more = {id_ for id_, each in links.items() if fields and not fields.isdisjoint(each.words.split())}
            # The types of a loop of calls are found by trial, along with those of its callers.
            more = (more | {id_ for id_ in _reached(stale, called_by) - stale if links[id_].circular}) - stale
        return stale

    def _replaced(self) -> Iterable[str]:
        """The presets that may no longer start from what they did."""
        yield from self.gone
        for id_ in self.changed & self.links.keys():
            if self.links[id_].base:
                old, new = self.earlier.written[id_].definition, self.written[id_].definition
                assert isinstance(old, tree.Preset) and isinstance(new, tree.Preset)
                yield from [id_] if old.base != new.base or old.at.pack != new.at.pack or self._renamed else ()

    def _stale_fields(self, stale: Set[str], so_far: Set[str], scales: "_Scales") -> set[str] | None:
        """The names of the fields that were changed or read what was. None if things may be made differently."""
        headings, found = self.earlier.names.headings, set(so_far)
        causes = set(words_of(*(headings[id_].name for id_ in stale if headings[id_].sort != "kind")))
        causes.update(scales.words, *self._renamed.values())
        reached: list[tree.FieldPart] = []
        reads: dict[tree.FieldPart, set[str]] = {}
        for id_ in (each for each in stale - self.gone if headings[each].sort == "kind"):
            if not isinstance(new := self.written[id_].definition, tree.Kind):
                continue
            if id_ in self.changed:
                old = self.earlier.written[id_].definition
                if not isinstance(old, tree.Kind) or old.in_every_scene != new.in_every_scene:
                    return None
                gone, came = _differing(old.body, new.body)
                found.update(_read_or_given(gone))
                reached += came
            for part in new.body:
                if isinstance(part, tree.Setting):
                    reads[part] = words_in(part.value)
                elif isinstance(part, tree.Field):
                    if self._retyped and self._retyped & words_in(part.type):
                        return None
                    found.update(words_of(part.name) if scales.words & set(words_of(part.type.name)) else ())
                    reads.update({part: words_in(part.default)} if part.default else {})
        while True:
            if not all(self._asks_nothing(part) for part in reached if isinstance(part, tree.Field)):
                return None
            found.update(_read_or_given(reached))
            if not (reached := [part for part, words in reads.items() if words & found or words & causes]):
                return found
            reads = {part: reads[part] for part in reads.keys() - reached}

    def _asks_nothing(self, field: tree.Field) -> bool:
        """Whether a thing can be made without a thought for this field, wherever that is done."""
        holds_things = any(each.sort == "kind" for each in self.names.candidates("type", field.type.name))
        if field.default:
            return not holds_things
        return field.type.optional or field.type.many or bool(field.type.by)


class _Scales:
    """What the changes to the members of scales reach."""

    def __init__(self, reuse: Reuse) -> None:
        self.words: set[str] = set()
        """The names of those scales, and the words that they upset."""
        self.reached: set[str] = set()
        gone_through: list[set[str]] = []
        for id_ in (each for each in reuse.changed & reuse.links.keys() if each.startswith("type/")):
            old, new = reuse.earlier.written[id_].definition, reuse.written[id_].definition
            if not isinstance(old, tree.Scale) or not isinstance(new, tree.Scale):
                continue
            was, now = ({(rank, *_member(each)) for rank, each in enumerate(side.body)} for side in (old, new))
            if was != now or (old.unordered, old.name) != (new.unordered, new.name):
                self.words.update(words_of(new.name, *_upset(old, new, [name for _, name, _, _ in was ^ now])))
                gone_through.append(set(words_of(*(each.name for each in new.body if not each.added))))
        for id_, links in reuse.links.items() if self.words else ():
            words = set(links.words.split())
            # One that names half of the members may be warned that it passes over a new one.
            if words & self.words or any(len(words & members) * 2 >= len(members) for members in gone_through):
                self.reached.add(id_)


def _upset(old: tree.Scale, new: tree.Scale, moved: list[str]) -> list[str]:
    """The words that may work otherwise once these members have come, gone or moved."""
    if old.unordered and new.unordered:
        return moved
    if old.unordered == new.unordered and len(moved) == len({name.lower() for name in moved}):
        # Every other member has its rank, but a shift may now stop elsewhere.
        return [*moved, "shifted"]
    return [each.name for each in (*old.body, *new.body)]


def _read_or_given(fields: Iterable[tree.FieldPart]) -> list[str]:
    names = words_of(*(part.name for part in fields))
    return [*names, *map(as_given, names)]


def _member(member: tree.Member) -> tuple[str, bool, str]:
    return member.name, member.added, member.at.pack


def _meaning(names: Names, id_: str) -> object:
    """All that bears on what a name is taken for."""
    if heading := names.headings.get(id_):
        pack = names.packs[heading.pack]
        return heading.sort, heading.helper, heading.removed_by, pack.bundled, tuple(pack.beneath)
    return None


def _differing(
    old: Sequence[tree.FieldPart], new: Sequence[tree.FieldPart]
) -> tuple[list[tree.FieldPart], list[tree.FieldPart]]:
    """The parts that went, and those that came."""
    shared = set(old).intersection(new)
    was, now = ({codec.encode(part): part for part in side if part not in shared} for side in (old, new))
    return [was[key] for key in was.keys() - now.keys()], [now[key] for key in now.keys() - was.keys()]


def _reached(roots: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(waiting := list(roots))
    while waiting:
        waiting += (new := set(onward(waiting.pop())) - found)
        found |= new
    return found
