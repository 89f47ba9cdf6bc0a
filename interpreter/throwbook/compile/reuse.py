"""Finds what a build can take over from an earlier one.

A definition is lowered the same, unless it was changed, or needs one that was, or holds a word that may now mean
something else: the name of a definition, a field or a member. Of a rule, its callers need only the signature. The lints
look through calls and at every value that a field can hold, so a change reaches further for them.
"""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from throwbook.base import limits
from throwbook.compile.changed_types import Fields, Scales
from throwbook.compile.groundwork import Built
from throwbook.compile.lints.findings import Findings
from throwbook.compile.mentions import MAKES, names_in, words_in, words_of
from throwbook.compile.rules import Unmodified
from throwbook.compile.throws import is_overlaid_dm
from throwbook.packs.layered import Layered, Links
from throwbook.packs.layers import Layers
from throwbook.packs.names import RULES, Names
from throwbook.program.definitions import Definition, Routine
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

_FORMULAS = ("value", "lookup", "DMs")
_NAMED_PARTS = (tree.Member, tree.Field, tree.Setting)
_NOT_DICE = ("total", "margin", "natural", "succeeded", "it")
"""As a number of sides, these read differently once any die is in sight."""


class Kept(NamedTuple):
    """The work that need not be done again."""

    links: Mapping[str, Links] = {}
    """Of the definitions that need be neither lowered nor linted."""
    lowered: Set[str] = frozenset()
    """Those and the others that need not be lowered, unless a rule that they call has another signature now."""
    parts: Container[tree.FieldPart] = ()
    """The derived fields, `show` and `when` lines that need not be lowered, although the rest of their kind is."""
    unmodified: Mapping[str, Unmodified] = {}
    """The rules of which no more than the DMs need be lowered, on the same terms."""
    definitions: Mapping[str, Definition] = {}
    """The whole of the earlier program, which may decode each one on demand."""
    findings: Mapping[str, Findings] = {}
    once_used: Set[str] = frozenset()
    """What the others used before they were changed."""


class _Stale(NamedTuple):
    ids: set[str]
    fields: set[str]


class Reuse:
    def __init__(self, earlier: Built, layers: Layers, written: Mapping[str, Layered]) -> None:
        self.earlier, self.links, self.names, self.written = earlier, earlier.links, layers.names, written
        self._edits = layers.edits
        self._renamed: dict[str, set[str]] = {}
        """By pack, the words that came, went or stand for another sort of thing."""
        retyped = set[str]()
        was, now = earlier.names.headings, self.names.headings
        same_packs = earlier.names.packs == self.names.packs
        for id_ in [each for each in was | now if not same_packs or was.get(each) is not now.get(each)]:
            if _meaning(earlier.names, id_) != _meaning(self.names, id_):
                self._rename(id_, retyped)
        ids = set(written)
        self.gone = self.links.keys() - ids
        renamed = set[str]().union(*self._renamed.values())
        self._reworded = {*filter(self._is_reworded, earlier.holding(renamed) - self.gone)}
        rewritten = (id_ for id_, each in layers.anew.items() if not earlier.has_lowered(id_, each))
        self.changed = {*rewritten, *self._reworded, *ids.difference(self.links)}
        self._in_dms_alone = {*filter(self._differs_in_dms_alone, self.changed - self._reworded)}
        """The rules in which no more has changed than the DMs of overlays."""
        self.scales = Scales(earlier, written, self.changed)
        self._fields = Fields(earlier, self.names, written, self.changed, renamed, retyped)
        self._needed_by: dict[str, list[str]] = {}
        for each in (each for each in self.links.values() if each.callees or each.uses or each.base):
            for needed in (*each.callees, *each.uses, each.base):
                self._needed_by.setdefault(needed, []).append(each.id)

    def _rename(self, id_: str, retyped: set[str]) -> None:
        for names, written in ((self.earlier.names, self.earlier.written), (self.names, self.written)):
            if heading := names.headings.get(id_):
                words = self._renamed.setdefault(heading.pack, set())
                words.update(words_of(heading.name), _NOT_DICE if heading.sort == "die" else ())
                if heading.sort in ("scale", "kind"):
                    retyped.update(words_of(heading.name))
                    parts = body_of(written[id_].definition) if id_ in written else ()
                    words.update(words_of(*(each.name for each in parts if isinstance(each, _NAMED_PARTS))))

    def _authors(self, id_: str) -> set[str]:
        return {self.names.headings[id_].pack, *(at.pack for at in self._edits.get(id_, ()))}

    def _is_reworded(self, id_: str) -> bool:
        viewers = self._authors(id_)
        in_sight = (words for pack, words in self._renamed.items() if any(self.names.sees(by, pack) for by in viewers))
        return any(not words.isdisjoint(self.links[id_].words) for words in in_sight)

    def _differs_in_dms_alone(self, id_: str) -> bool:
        was, now = self.earlier.written, self.written
        return id_ in self.earlier.unmodified and _but_for_dms(was[id_]) == _but_for_dms(now[id_])

    def words_to_check(self) -> dict[str, tree.Definition | None]:
        """As `check_words` takes them."""
        differing = self.changed | self.gone
        wholly, partly = {*self._reworded, *self.earlier.badly_worded}, set(self.changed)
        for each in [each for each in self.links.values() if not differing.isdisjoint(each.worded)]:
            for read in differing.intersection(each.worded) - {each.id}:
                (partly if self._matters_only_in_holes(read, each.id) else wholly).add(each.id)
        found: dict[str, tree.Definition | None] = {}
        for id_ in filter((wholly | partly).__contains__, self.written):
            is_comparable = id_ not in wholly and (id_ not in self.changed or self.written[id_].amended_by)
            before = self.earlier.written.get(id_) if is_comparable else None
            # Words that a removal had outdated were not held to their lines.
            found[id_] = before.definition if before and not before.removed else None
        return found

    def _matters_only_in_holes(self, read: str, reader: str) -> bool:
        """Only a helper's DMs can bear out a figure, and not once a pack that the author did not know adds one."""
        if read not in self._in_dms_alone or reader in self.gone:
            return False
        authors = self._authors(reader)
        packs = (part.at.pack for part in body_of(self.written[read].definition) if is_overlaid_dm(part))
        unknown = (pack for pack in packs if not any(self.names.builds_on(author, pack) for author in authors))
        return not self.names.headings[read].helper or any(unknown)

    def callees(self) -> dict[str, Sequence[str]]:
        """Of the definitions in which they need not be found again."""
        was, now = self.earlier.written, self.written
        alike = {id_ for id_ in self._in_dms_alone if _named_in_dms(was[id_]) == _named_in_dms(now[id_])}
        return {id_: each.callees for id_, each in self.links.items() if id_ not in self.changed or id_ in alike}

    def kept(self, callees_of: Callable[[str], Sequence[str]]) -> Kept:
        if self._has_long_chains(callees_of):
            return Kept()
        to_lint = self._to_lint(callees_of)
        to_lower, fields = (to_lint, None) if self.scales.recast else self._to_lower(to_lint)
        return Kept(
            {id_: each for id_, each in self.links.items() if id_ not in to_lint},
            self.links.keys() - to_lower - self._in_dms_alone,
            () if fields is None else {*self._parts_as_before(to_lower, fields)},
            {id_: each for id_, each in self.earlier.unmodified.items() if id_ not in to_lower},
            self.earlier.definitions,
            self.earlier.findings,
            {used for id_ in to_lint & self.links.keys() for used in self.links[id_].uses},
        )

    def _has_long_chains(self, callees_of: Callable[[str], Sequence[str]]) -> bool:
        """The formulas that are kept would not count towards the limit on these."""
        chained = {each.id for each in self.names.headings.values() if each.sort in _FORMULAS and not each.removed_by}
        for _ in range(limits.DEFINITION_CHAIN // 2):
            chained = {id_ for id_ in chained if not chained.isdisjoint(callees_of(id_))}
        return bool(chained)

    def _to_lint(self, callees_of: Callable[[str], Sequence[str]]) -> set[str]:
        links = self.links

        def called_by(id_: str) -> Sequence[str]:
            return (*(callees_of(id_) if id_ in self.written else ()), *(links[id_].callees if id_ in links else ()))

        stale = set[str]()
        more = self.changed | self.gone | self.earlier.warned | self.scales.to_lint()
        # A preset may lack fields only so long as another starts from it.
        more |= {links[id_].base for id_ in self._replaced() if links[id_].base}
        while more:
            stale, _ = self._spread(stale | more, self._users, self.scales.upset, frozenset())
            # The types of a loop of calls are found by trial, along with those of its callers.
            more = {id_ for id_ in _reached(stale, called_by) - stale if links[id_].circular}
            more |= self._makers() - stale if self._fields.made_otherwise else set()
        return stale

    def _makers(self) -> set[str]:
        """All that may make a thing, but for those that only use one of these."""
        sorts = ((id_, self.earlier.names.headings[id_].sort) for id_ in self.links)
        return {id_ for id_, sort in sorts if sort in ("kind", "preset")} | self.earlier.holding({MAKES})

    def _to_lower(self, to_lint: Set[str]) -> _Stale:
        links = self.links
        # The compiler asks after signatures only as it comes to each rule that leads into no loop of calls.
        callers = (user for id_ in filter(self._is_rule, to_lint) for user in self._users(id_))
        unasked = {id_ for id_ in callers if not self._is_rule(id_)}
        unasked.update(id_ for id_ in to_lint & links.keys() if links[id_].circular)
        roots = (self.changed - self._in_dms_alone) | self.gone | self.scales.to_lower() | unasked
        # Whatever reads a field needs only its type.
        figures = {*filter(self._is_still_a_figure, self.changed & links.keys())}
        return self._spread(
            roots, lambda id_: () if self._is_rule(id_) else self._users(id_), self.scales.respelt, figures
        )

    def _is_still_a_figure(self, id_: str) -> bool:
        sides = (side[id_].definition for side in (self.earlier.written, self.written))
        return all(type(each) is tree.Value and type(each.value) is tree.Number for each in sides)

    def _is_rule(self, id_: str) -> bool:
        return id_ in self.names.headings and self.names.headings[id_].sort in RULES

    def _users(self, id_: str) -> Sequence[str]:
        return self._needed_by.get(id_, ())

    def _spread(
        self, roots: Set[str], onward: Callable[[str], Iterable[str]], upset: Set[str], harmless: Set[str]
    ) -> _Stale:
        """From one definition to the next, and through the fields of kinds to all that name those.

        A field that reads something `harmless` keeps its type.
        """
        stale, fields = set[str](), set[str]()
        while roots:
            stale = _reached(stale | roots, onward)
            grown = self._fields.stale(stale.intersection(self.links) - harmless, upset) - fields
            fields |= grown
            roots = self.earlier.holding(grown) - stale
        return _Stale(stale, fields)

    def _parts_as_before(self, to_lower: Set[str], fields: Set[str]) -> Iterator[tree.FieldPart]:
        causes = self._fields.causes(to_lower & self.links.keys(), self.scales.respelt) | fields
        for id_ in (each for each in to_lower - self.gone if each.startswith("type/") and each in self.links):
            old, new = self.earlier.written[id_].definition, self.written[id_].definition
            if not isinstance(old, tree.Kind) or not isinstance(new, tree.Kind):
                continue
            if (old.name, old.title) == (new.name, new.title) and self.scales.recounted.isdisjoint(
                self.links[id_].counted
            ):
                # The `when` lines make one routine.
                was, now = ([part for part in side.body if type(part) is tree.When] for side in (old, new))
                same = {*old.body}.intersection(new.body).difference(() if was == now else now)
                yield from (part for part in same if causes.isdisjoint(words_in(part)))

    def _replaced(self) -> Iterable[str]:
        """The presets that may no longer start from what they did."""
        yield from self.gone
        for id_ in self.changed & self.links.keys():
            if self.links[id_].base:
                old, new = self.earlier.written[id_].definition, self.written[id_].definition
                assert isinstance(old, tree.Preset) and isinstance(new, tree.Preset)
                yield from [id_] if old.base != new.base or old.at.pack != new.at.pack or self._renamed else ()


def signature(rule: Routine, layered: Layered) -> str:
    """All that lowering a call asks of it, and the results with which a call can be compared."""
    inputs = [(each.name, *each.type, each.optional, each.low, each.high) for each in rule.inputs]
    givens = (part for part in body_of(layered.definition) if type(part) is tree.Given)
    passing = [(part.default is None, part.added_with, part.stays) for part in givens]
    removed = [(each.part.name, each.by.pack) for each in layered.removed if type(each.part) is tree.Given]
    return repr((inputs, passing, removed, [*layered.written_inputs], *rule.type, [*rule.outcomes], [*rule.hands_on]))


def _but_for_dms(rule: Layered) -> object:
    parts = [part for part in body_of(rule.definition) if not is_overlaid_dm(part)]
    removed = [(each.part, each.by) for each in rule.removed if not is_overlaid_dm(each.part)]
    return vars(rule.definition) | {"body": parts}, removed, [*rule.written_inputs]


def _named_in_dms(rule: Layered) -> object:
    return [(place, names_in(part)) for place, part in enumerate(body_of(rule.definition)) if is_overlaid_dm(part)]


def _meaning(names: Names, id_: str) -> object:
    """All that bears on what a name is taken for."""
    if heading := names.headings.get(id_):
        pack = names.packs[heading.pack]
        return heading.sort, heading.helper, heading.removed_by, pack.bundled, tuple(pack.beneath)
    return None


def _reached(roots: Iterable[str], onward: Callable[[str], Iterable[str]]) -> set[str]:
    found = set(waiting := list(roots))
    while waiting:
        waiting += (new := set(onward(waiting.pop())) - found)
        found |= new
    return found
