"""Enters every pack's definitions, finds what each change is aimed at, and then changes one definition at a time."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias, assert_never

from throwbook.base import limits
from throwbook.base.nodes import replace, walk
from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.packs.amend import Amended, Amendment, may_title, title_over
from throwbook.packs.amend_every import EveryRule
from throwbook.packs.elsewhere import bundled_pack_with
from throwbook.packs.layered import Layered, Reading, Removal
from throwbook.packs.layers import Earlier, Layers
from throwbook.packs.names import NAMESPACES, RULES, Heading, Names, Namespace, PackFacts, ambiguity
from throwbook.packs.picking import Picker, changes_to
from throwbook.syntax import tree
from throwbook.syntax.parts import sort_of, with_row_names
from throwbook.syntax.tree import AddWhole, Amend, AmendEvery, Definition, RemoveWhole, ReplaceWhole

_SORTS: dict[str, Namespace] = {sort.lower(): space for sort, space in NAMESPACES.items()}
_SORTS |= {"choice": "type", "rule": "rule"}
_WORK_OF_A_VISIT = 30
_DEFINING = Heading | Definition | AddWhole


_Change: TypeAlias = Amend | AmendEvery | ReplaceWhole | RemoveWhole


class _Edit(NamedTuple):
    entry: Amend | EveryRule | ReplaceWhole | RemoveWhole
    at: Span
    incomplete: bool
    general: bool = False
    """It holds however the definition is written, so it waits for an unrelated pack's `replace` or `remove`."""


def layer_passages(packs: Sequence[PackFacts], files: Sequence[Reading], report: Report, earlier: Earlier) -> Layers:
    """Only the definitions that are written or changed otherwise than in `earlier` are worked on."""
    layering = _Layering(Names(packs), report, earlier)
    changes: dict[str, list[tuple[_Change, bool]]] = {pack.name: [] for pack in packs}
    order = list(changes)
    for pack, _, passages in sorted(files, key=lambda each: order.index(each.pack)):
        for passage in passages:
            for index, entry in enumerate(passage.entries):
                if passage.fresh:
                    layering.fresh.add(entry.at)
                if isinstance(entry, _DEFINING):
                    layering.define(entry, index in passage.incomplete, passage.fresh)
                    continue
                changes[pack].append((entry, index in passage.incomplete))
                if isinstance(entry, ReplaceWhole):
                    layering.replaced.add(entry.part.name.lower().rpartition(":")[2])
    for of_pack in changes.values():
        # What a pack says of every rule comes first, so that what it says of one rule wins.
        for change, incomplete in sorted(of_pack, key=lambda each: not isinstance(each[0], AmendEvery)):
            layering.aim(change, incomplete)
    return layering.finish(files)


def heading_of(definition: Definition) -> Heading:
    """As it is first written."""
    at = definition.at
    return _heading(f"{NAMESPACES[sort_of(definition)]}/{at.pack}:{definition.name.lower()}", at.pack, definition)


def _input_names(definition: Definition) -> tuple[str, ...]:
    body = definition.body if isinstance(definition, tree.Rule) else ()
    return tuple([part.name.lower() for part in body if type(part) is tree.Given])


def _heading(id_: str, pack: str, definition: Definition) -> Heading:
    helper = isinstance(definition, tree.Rule) and tree.Helper in map(type, definition.body)
    return Heading(id_, pack, definition.name, sort_of(definition), definition.title, definition.at, helper)


def _written_in(entry: AddWhole | ReplaceWhole) -> Definition:
    return replace(entry.part, notes=(*entry.part.notes, *entry.notes)) if entry.notes else entry.part


def _is_title(change: tree.Change) -> bool:
    return isinstance(change, tree.ReplacePart) and isinstance(change.part, tree.Title)


def _of_its_sort(edits: list[_Edit], heading: Heading) -> list[_Edit]:
    """Without each `amend every` that cannot fit."""
    sorts = {heading.sort, *(sort_of(edit.entry.part) for edit in edits if isinstance(edit.entry, ReplaceWhole))}
    return [edit for edit in edits if not isinstance(edit.entry, EveryRule) or edit.entry.entry.sort in sorts]


class _Layering:
    def __init__(self, names: Names, report: Report, earlier: Earlier) -> None:
        self.names, self.report, self.earlier = names, report, earlier
        self.fresh: set[Span] = set()
        """The entries that are not taken over from the earlier build."""
        self.replaced: set[str] = set()
        """The names of all that is replaced whole, which may turn one sort of rule into another."""
        self._anew: dict[str, Layered] = {}
        self._originals: dict[str, Layered] = {}
        self._defined_at: dict[str, Span] = {}
        self._edits: dict[str, list[_Edit]] = {}
        self._of_every: list[EveryRule] = []
        self._work = 0

    def _spend(self, work: int, at: Span) -> None:
        self._work += work
        if self._work > limits.LAYERING_WORK:
            fail("limit", "The changes to this are past the limit of work. Replace it whole instead.", at)

    def define(self, entry: Heading | Definition | AddWhole, incomplete: bool, fresh: bool) -> None:
        definition = _written_in(entry) if isinstance(entry, AddWhole) else entry
        heading = definition if isinstance(definition, Heading) else heading_of(definition)
        id_, name, at = heading.id, heading.name, heading.at
        if ":" in name:
            self.report.error("syntax", f"A new name has no colon. Did you mean `replace {name}`?", at)
        elif id_ in self._defined_at:
            self.report.error("duplicate-name", f"{name} is defined twice.", at, [self._defined_at[id_]])
        elif isinstance(entry, AddWhole) and (
            existing := self.names.candidates(NAMESPACES[heading.sort], name, at.pack)
        ):
            self.report.error("already-exists", f"{name} cannot be added: it exists.", at, [existing[0].at])
        else:
            self.names.enter(heading)
            self._defined_at[id_] = at
            if fresh and not isinstance(definition, Heading):
                self._anew[id_] = Layered(definition, written_inputs=_input_names(definition), incomplete=incomplete)

    # What each change is aimed at

    def aim(self, entry: _Change, incomplete: bool) -> None:
        match entry:
            case AmendEvery():
                self._aim_at_every(entry, incomplete)
            case Amend():
                if target := self._target(entry.name, entry.sort, "amend", entry.at):
                    titles = [change for change in entry.body if _is_title(change)]
                    others = [change for change in entry.body if not _is_title(change)]
                    if others or not titles:
                        self._queue(target, _Edit(replace(entry, body=others), entry.at, incomplete))
                    if titles:
                        retitling = replace(entry, body=titles, notes=() if others else entry.notes)
                        self._queue(target, _Edit(retitling, entry.at, incomplete, general=True))
            case ReplaceWhole():
                if target := self._target(entry.part.name, sort_of(entry.part), "replace", entry.at):
                    self._queue(target, _Edit(entry, entry.at, incomplete))
            case RemoveWhole():
                if target := self._target(entry.name, entry.sort, "remove", entry.at):
                    self._queue(target, _Edit(entry, entry.at, incomplete))
                    self.names.enter(target._replace(removed_by=target.removed_by or entry.at))
                if entry.notes:
                    message = f"The notes here are shown nowhere, since {entry.name} is gone."
                    self.report.warn("misplaced", message, entry.at, advice="Make them comments, with #.")
            case _:
                assert_never(entry)

    def _aim_at_every(self, entry: AmendEvery, incomplete: bool) -> None:
        self._spend(len(self.names.headings) * (1 + len(entry.excepting)), entry.at)
        every = EveryRule(entry, self.names, self.report)
        self._of_every.append(every)
        # Each rule gets its own copy of the changes to compile.
        work = _WORK_OF_A_VISIT + 2 * sum(1 for _ in walk(*entry.body))
        for heading in self.names.headings.values():
            may_fit = heading.sort == entry.sort or (self.replaced and heading.name.lower() in self.replaced)
            if may_fit and heading.sort in RULES and every.reaches(heading):
                self._spend(work, entry.at)
                self._queue(heading, _Edit(every, entry.at, incomplete, general=True))

    def _target(self, name: str, sort: str | None, verb: str, at: Span) -> Heading | None:
        if sort and sort.lower() not in _SORTS:
            self.report.unknown(f'"{sort}" is no sort of definition.', sort, _SORTS, at, "Say")
            return None
        spaces: list[Namespace] = [_SORTS[sort.lower()]] if sort else ["rule", "type", "preset", "die"]
        found = [each for space in spaces for each in self.names.candidates(space, name, at.pack)]
        if not found and (home := bundled_pack_with(name)) and home not in self.names.packs:
            lone = self.names.packs[at.pack].lone
            advice = f"Add `--with {home}` to the command." if lone else f"Add {home} to `requires` in pack.yaml."
            message = f"There is no {name} to {verb}. The bundled pack {home} has one, and is not loaded."
            self.report.error("stale-overlay", message, at, advice=advice)
        elif not found:
            known = (each.name for space in spaces for each in self.names.visible(space, at.pack))
            self.report.unknown(f"There is no {name} to {verb}.", name, known, at, code="stale-overlay")
        elif len({NAMESPACES[each.sort] for each in found}) > 1:
            options = listed(f"`{verb} {each.sort} {name}`" for each in found)
            self.report.error("ambiguous-name", f"More than one thing is called {name}. Say {options}.", at)
        elif len(found) > 1:
            self.report.error("ambiguous-name", ambiguity(name, found), at)
        else:
            return found[0]
        return None

    def _queue(self, target: Heading, edit: _Edit) -> None:
        edits = self._edits.setdefault(target.id, [])
        if not isinstance(edit.entry, ReplaceWhole | RemoveWhole):
            edits.append(edit)
            return
        self._spend(len(edits), edit.at)

        def waits(earlier: _Edit) -> bool:
            mine, theirs = edit.at.pack, earlier.at.pack
            return earlier.general and (mine == theirs or not self.names.builds_on(mine, theirs))

        edits[:] = [*(each for each in edits if not waits(each)), edit, *filter(waits, edits)]

    # Making the changes

    def finish(self, files: Sequence[Reading]) -> Layers:
        aimed: dict[str, Sequence[Span]] = {}
        passed_over: list[tuple[Heading, list[_Edit]]] = []
        for id_ in dict.fromkeys((*self._edits, *self.earlier.originals)):
            if not (heading := self.names.headings.get(id_)):
                continue
            edits = _of_its_sort(self._edits.get(id_, []), heading)
            aimed[id_] = tuple(edit.at for edit in edits)
            if id_ not in self._anew and self._are_as_before(id_, edits):
                self.names.enter(self.earlier.headings[id_])
                passed_over.append((heading, edits))
            else:
                self._change(heading, edits)
        for every in self._of_every:
            every.matched = every.matched or self._fitted_before(every, passed_over)
            every.report_faults()
        standing = [id_ for id_ in self.earlier.originals if id_ in self._defined_at and id_ not in self._anew]
        changed = [*dict.fromkeys((*self._originals, *standing))]
        return Layers(self.names, files, self._defined_at, aimed, self._anew, changed, self._originals)

    def _fitted_before(self, every: EveryRule, passed_over: Sequence[tuple[Heading, list[_Edit]]]) -> bool:
        """Whether it fits any of the rules that were not worked on."""
        at, reached = every.entry.at, [each for each in passed_over if any(edit.entry is every for edit in each[1])]
        # Had it fitted none of the same rules before, it would have been read afresh.
        if reached and len(reached) == sum(at in places for places in self.earlier.edits.values()):
            return True
        for heading, edits in reached:
            if not every.matched:
                self._applied(self._original(heading.id), heading, edits)
        return every.matched

    def _are_as_before(self, id_: str, edits: Sequence[_Edit]) -> bool:
        places = [edit.at for edit in edits]
        by_input = any(isinstance(edit.entry, EveryRule) and edit.entry.rests_on_types for edit in edits)
        same = places == [*self.earlier.edits.get(id_, ())] and self.fresh.isdisjoint(places)
        return same and not (by_input and self._types_differ)

    @cached_property
    def _types_differ(self) -> bool:
        was, now = (
            {(id_, each.removed_by) for id_, each in headings.items() if id_.startswith("type/")}
            for headings in (self.earlier.headings, self.names.headings)
        )
        return was != now

    def _original(self, id_: str) -> Layered:
        return self._anew.get(id_) or self.earlier.originals.get(id_) or self.earlier.written[id_]

    def _change(self, heading: Heading, edits: Sequence[_Edit]) -> None:
        if not edits and heading.id in self._anew:
            return
        id_, before = heading.id, self._original(heading.id)
        target = self._applied(before, heading, edits)
        if target.written is not before.definition or target.amended_by or target.root.removed_by:
            self._originals[id_], self._anew[id_] = before, _finished(target)
        elif id_ in self.earlier.originals:
            self._anew[id_] = before
        changed = _heading(id_, heading.pack, self._anew.get(id_, before).definition)
        self.names.enter(changed._replace(removed_by=target.root.removed_by))
        if target.root.removed_by:
            del self._anew[id_]

    def _applied(self, before: Layered, heading: Heading, edits: Sequence[_Edit]) -> Amended:
        target = Amended(before.definition, before.incomplete)
        named = [edit.entry for edit in edits if isinstance(edit.entry, Amend)]
        for edit in edits:
            target = self._edited(target, edit, heading, named)
        return target

    def _edited(self, target: Amended, edit: _Edit, heading: Heading, named: Sequence[Amend]) -> Amended:
        entry, at, root = edit.entry, edit.at, target.root
        picker = Picker(root, heading.name, at.pack, self.names, self.report)
        size = root.size()
        self._spend(size, at)
        match entry:
            case EveryRule():
                self._spend(sum(1 + len(amendment.body) for amendment in named), at)
                if not entry.fits(target, named):
                    return target
                self._begin(target, entry.entry, edit, size)
                target.incomplete |= not entry.apply(target, heading)
            case Amend():
                if edit.general and not picker.builds_on(root.removed_by):
                    return target
                if self._is_there(picker, [] if edit.general else root.changes, "amend", at):
                    self._begin(target, entry, edit, size)
                    target.incomplete |= not Amendment(target, at.pack, False, self.names, self.report).apply(
                        entry.body
                    )
            case RemoveWhole():
                if self._is_there(picker, changes_to(root.within()), "remove", at):
                    root.removed_by = at
                    root.change(at)
            case ReplaceWhole():
                new = _written_in(entry)
                if self._is_there(picker, changes_to(root.within()), "replace", at):
                    picker.warn_if_twice(root.changes, at)
                    title = title_over(root, new.title, at, picker) if may_title(root, new.title, at, picker) else None
                    target = Amended(replace(new, name=heading.name, title=title, changed_by=at), edit.incomplete)
                    target.root.changes, target.root.titled_by = [at], root.titled_by
            case _:
                assert_never(entry)
        return target

    def _is_there(self, picker: Picker, earlier: Sequence[Span], verb: str, at: Span) -> bool:
        if picker.clashes(earlier, at):
            return False
        if remover := picker.root.removed_by:
            message = f"There is no {picker.name} to {verb}: {remover.pack} removes it."
            self.report.error("stale-overlay", message, at, [remover])
        return not remover

    def _begin(self, target: Amended, entry: Amend | AmendEvery, edit: _Edit, size: int) -> None:
        # Each change searches the parts of its definition.
        self._spend(len(entry.body) * (size + len(entry.body)), entry.at)
        target.root.note(entry.notes)
        target.incomplete |= edit.incomplete
        if entry.at not in target.amended_by[-1:]:
            target.amended_by.append(entry.at)


def _finished(target: Amended) -> Layered:
    removals: list[Removal] = []
    definition = target.root.finished(removals)
    assert isinstance(definition, Definition)
    if isinstance(definition, tree.Rule) and definition.sort == "table":
        definition = replace(definition, body=with_row_names(definition.body))
    return Layered(definition, target.amended_by, removals, _input_names(target.written), target.incomplete)
