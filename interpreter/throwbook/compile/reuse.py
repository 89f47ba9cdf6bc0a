"""Finds what a build can take over from that of the bundled packs beneath it, which had no problem of any sort.

Those packs see no name of the packs above them. So a definition of theirs comes out the same, unless it was changed or
needs one that was, or names a field that was. Where a change can reach further than that, no code is kept.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence, Set
from typing import NamedTuple, cast

from throwbook.base import limits
from throwbook.base.nodes import walk
from throwbook.packs.layered import Layered
from throwbook.packs.names import Names
from throwbook.program import codec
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
        stale = None if self._resorted else self._stale(callees_of)
        if stale is None:
            return Kept()
        return Kept(
            {id_: each for id_, each in self.links.items() if id_ not in stale},
            self.earlier.program.definitions,
            self.earlier.sources.keys(),
            {used for id_ in stale & self.links.keys() for used in self.links[id_].uses},
        )

    def _stale(self, callees_of: Callable[[str], Sequence[str]]) -> set[str] | None:
        """The definitions that may come out differently, or None for all."""
        headings, links = self.names.headings, self.links
        formulas = {id_ for id_ in self.changed if headings[id_].sort in ("value", "lookup", "DMs")}
        # Those that are kept would not count towards that limit.
        if sum(not formulas.isdisjoint(callees_of(id_)) for id_ in formulas) > limits.DEFINITION_CHAIN // 2:
            return None
        if any(headings[id_].sort in ("scale", "die") for id_ in self.changed & links.keys()):
            return None
        needed_by: dict[str, list[str]] = {}
        for each in links.values():
            for needed in (*each.callees, *each.uses, each.base):
                needed_by.setdefault(needed, []).append(each.id)
        stale, fields = set[str](), set[str]()
        more = self.changed | {base for id_ in self.changed & links.keys() if (base := self._base_given_up(id_))}
        while more:
            stale = _reached(stale | more, lambda id_: needed_by.get(id_, ()))
            if (grown := self._stale_fields(stale & links.keys(), fields)) is None:
                return None
            fields = grown
            more = {id_ for id_, each in links.items() if fields and not fields.isdisjoint(each.words.split())}
            # The types of a loop of calls are found by trial, along with those of its callers.
            called = _reached(stale, lambda id_: (*callees_of(id_), *(links[id_].callees if id_ in links else ())))
            more = (more | {id_ for id_ in called - stale if links[id_].circular}) - stale
        return stale

    def _base_given_up(self, id_: str) -> str:
        """A preset may lack fields only so long as another starts from it."""
        is_replaced = self.names.headings[id_].at != self.earlier.program.names.headings[id_].at
        return self.links[id_].base if is_replaced else ""

    def _stale_fields(self, stale: Set[str], so_far: Set[str]) -> set[str] | None:
        """The names of the fields that were changed or read what was. None if things may be made differently."""
        headings, found = self.names.headings, set(so_far)
        causes = {word for id_ in stale if headings[id_].sort != "kind" for word in _split(headings[id_].name)}
        reached: list[tree.FieldPart] = []
        reads: dict[tree.FieldPart, set[str]] = {}
        for id_ in stale:
            if not isinstance(new := self.written[id_].definition, tree.Kind):
                continue
            if id_ in self.changed:
                old = cast(tree.Kind, self.earlier.written[id_].definition)
                if old.in_every_scene != new.in_every_scene:
                    return None
                was, now = ({codec.encode(part): part for part in kind.body} for kind in (old, new))
                found.update(word for key in was.keys() - now.keys() for word in _split(was[key].name))
                reached += [now[key] for key in now.keys() - was.keys()]
            for part in new.body:
                if isinstance(part, tree.Setting):
                    reads[part] = _words(part.value)
                elif isinstance(part, tree.Field) and part.default:
                    reads[part] = _words(part.default)
        while True:
            if not all(self._asks_nothing(part) for part in reached if isinstance(part, tree.Field)):
                return None
            found.update(word for part in reached for word in _split(part.name))
            if not (reached := [part for part, words in reads.items() if words & found or words & causes]):
                return found
            reads = {part: reads[part] for part in reads.keys() - reached}

    def _asks_nothing(self, field: tree.Field) -> bool:
        """Whether a thing can be made without a thought for this field, wherever that is done."""
        holds_things = any(each.sort == "kind" for each in self.names.candidates("type", field.type.name))
        if field.default:
            return not holds_things
        return field.type.optional or field.type.many or bool(field.type.by)


def _split(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def _words(root: tree.Written) -> set[str]:
    """All that it names, and perhaps more. A field that is not among them cannot matter to it."""
    texts: list[str] = []
    for node in walk(root):
        if not isinstance(node, tree.Text):
            texts += [value for value in vars(node).values() if type(value) is str]
            texts += node.fields if isinstance(node, tree.Digits) else ()
    return set(_split(" ".join(texts)))


def _reached(roots: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(waiting := list(roots))
    while waiting:
        waiting += (new := set(onward(waiting.pop())) - found)
        found |= new
    return found


def links_of(
    program: Program,
    written: Mapping[str, Layered],
    callees: Callable[[str], Sequence[str]],
    circular: Collection[str],
    worded: Mapping[str, list[str]],
) -> list[Links]:
    """What a later build must know of each definition without decoding it."""
    return [
        Links(
            id_,
            callees(id_),
            each.uses,
            each.base if isinstance(each, Preset) else "",
            worded[id_],
            " ".join(sorted(_words(written[id_].definition))),
            id_ in circular,
        )
        for id_, each in program.definitions.items()
        if owner_of(id_) == id_
    ]
