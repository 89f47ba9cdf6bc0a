"""Applies the changes of one `amend` block to one definition."""

from collections.abc import Sequence
from typing import assert_never

from throwbook.base.nodes import find_all
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import range_text, with_article
from throwbook.packs import placing
from throwbook.packs.names import RULES, Names
from throwbook.packs.picking import Picker, changes_to
from throwbook.packs.slots import Gap, Key, Slot, Trail, key_of, label, revised, trails_to
from throwbook.packs.throw_halves import ThrowChange, changed_throw
from throwbook.syntax import tree
from throwbook.syntax.parts import sort_of
from throwbook.syntax.printer import expression
from throwbook.syntax.tree import AddPart, Change, Definition, Extend, Part, RemovePart, ReplacePart, Selector, Title

_BLOCKS = tree.On | tree.Row | tree.Step | tree.When
_TITLED = Definition | tree.Given | tree.Field
_STACKING = ("DM", "DMs", "succeed", "fail")


class Amended:
    """A definition, and what has been done to it since it was last written whole."""

    def __init__(self, definition: Definition, incomplete: bool) -> None:
        self.root, self.written, self.incomplete = Slot(definition), definition, incomplete
        self.amended_by: list[Span] = []
        self.throw_changes: list[ThrowChange] = []


class Amendment:
    def __init__(self, target: Amended, pack: str, every: bool, names: Names, report: Report) -> None:
        self.target, self.root, self.name = target, target.root, target.written.name
        self.every, self.names, self.report = every, names, report
        self.picker = Picker(self.root, self.name, pack, names, report)

    def apply(self, changes: Sequence[Change]) -> bool:
        """Whether all of them were made."""
        made = [self._change(change) for change in changes]
        return all(made)

    def _change(self, change: Change) -> bool:
        match change:
            case AddPart():
                return self._fits(change.part) and self._add(_with_notes(change.part, change), change)
            case ReplacePart() if change.before or change.after:
                return self._misplaced("A replaced part stays where it is. Remove it and add it to move it.", change.at)
            case ReplacePart(part=Title() as title):
                return self._retitle(title, change)
            case ReplacePart(part=part):
                assert not isinstance(part, Title)
                return self._fits(part) and self._replace(_with_notes(part, change), change.at)
            case RemovePart():
                return self._remove(change)
            case Extend():
                return self._extend(change)
            case _:
                assert_never(change)

    def _misplaced(self, message: str, at: Span) -> bool:
        self.report.error("misplaced", message, at)
        return False

    def _fits(self, part: Part) -> bool:
        match definition := self.target.written:
            case tree.Value():
                return self._misplaced(f"A value has no parts. Write `replace value {self.name} = ...`.", part.at)
            case tree.Die():
                return self._misplaced(f"A die has no parts. Write `replace die {self.name}: ...`.", part.at)
            case tree.Scale():
                fits = isinstance(part, tree.Member)
            case tree.Lookup():
                fits = isinstance(part, tree.Cell)
            case tree.Kind():
                fits = isinstance(part, tree.FieldPart)
            case tree.Preset():
                fits = isinstance(part, tree.Setting)
            case tree.Rule():
                fits = isinstance(part, tree.RulePart)
            case _:
                assert_never(definition)
        sort = with_article(sort_of(definition))
        return fits or self._misplaced(f"{self.name} is {sort}, which has no such line.", part.at)

    def _mark(self, slot: Slot, at: Span) -> None:
        slot.change(at)
        slot.by_every = self.every

    # Adding

    def _add(self, part: Part, change: AddPart) -> bool:
        at, anchor, side = change.at, change.before or change.after, "before" if change.before else "after"
        if isinstance(part, tree.Member) and part.replaces:
            return self._misplaced(f"To rename it, say `replace member {part.replaces} with {part.name}`.", at)
        if isinstance(part, tree.Row) and sort_of(self.target.written) != "table":
            return self._stray(part)
        if not self._name_is_free(part, at):
            return False
        parent, (index, gap) = self.root, placing.usual_place(part, self.root.body, self.picker.knows)
        if anchor:
            if not (trail := self.picker.pick(Selector(name=anchor), at, f"put this {side}")):
                return False
            if placing.has_an_order(part):
                parent, (index, gap) = trail[-2], placing.beside(part, trail[-1], side, trail[-2].body)
            else:
                message = f"`{side} {anchor}` has no effect, since this has a place of its own."
                self.report.warn("misplaced", message, at, advice=f"Take out `{side} {anchor}`.")
        if isinstance(part, tree.Member) and isinstance(scale := self.root.node, tree.Scale) and not scale.unordered:
            neighbours = parent.body[max(index - 1, 0) : index + 1]
            if self.picker.clashes((slot.added_by for slot in neighbours), at, "one place in the order"):
                return False
        elif self._acts(part) and self._gap_is_taken(parent, gap, at, "one place among the steps"):
            return False
        if isinstance(part, tree.Given):
            part = revised(part, added_with=at.pack, stays=self.every)
        if anchor:
            part = revised(part, placed="before" if change.before else "after")
        parent.body.insert(index, self._added(part, at, gap))
        return True

    def _stray(self, row: tree.Row) -> bool:
        """Any word alone reads as a row, so this is often a keyword that is misspelt or half typed."""
        if row.range:
            return self._misplaced("A row belongs directly under a table, after its roll.", row.at)
        from throwbook.syntax.complaints import stray_row

        return self._misplaced(stray_row(row, in_table=False).message, row.at)

    def _added(self, part: Part, at: Span, gap: Gap | None) -> Slot:
        slot = Slot(revised(part, changed_by=at, added=True))
        slot.added_by, slot.gap = at, gap
        self._mark(slot, at)
        return slot

    def _name_is_free(self, part: Part, at: Span, but: Slot | None = None) -> bool:
        wanted = key_of(part)
        if not wanted.sort or (isinstance(part, tree.Row) and (part.range or part.unnamed)):
            return True
        for trail in [trail for trail in trails_to(wanted, self.root) if trail[-1] is not but]:
            twin = trail[-1]
            # These always stack, even when two packs hit on the same name.
            if wanted.sort in _STACKING and not self.picker.knows(twin):
                continue
            if self.picker.clashes(changes_to(trail[1:]), at, label(twin)):
                return False
            if twin.by_every and not self.every and twin.added_by and twin.added_by.pack == at.pack:
                trail[-2].body.remove(twin)
            elif not any(slot.removed_by for slot in trail):
                hint = f" To add steps to it, say `add to {label(twin)}`." if isinstance(twin.node, _BLOCKS) else ""
                self.report.error("already-exists", f"{self.name} already has {label(twin)}.{hint}", at, [twin.node.at])
                return False
        return True

    def _acts(self, node: Part | Definition) -> bool:
        """Whether its place among other packs' additions could change a result."""
        if not isinstance(node, tree.Let | tree.Ask):
            return isinstance(node, placing.ACTIONS | tree.When)
        calls = find_all(tree.Call, node)
        return any(each.sort in RULES for call in calls for each in self.names.candidates("rule", call.name))

    def _gap_is_taken(self, block: Slot, gap: Gap | None, at: Span, what: str) -> bool:
        there = (slot for slot in block.body if slot.gap == gap and not self.picker.knows(slot))
        # Each `when` is tried by itself, so those of two packs go together.
        rivals = (slot.added_by for slot in there if self._acts(slot.node) and slot.key.sort != "when")
        return self.picker.clashes(rivals, at, what)

    def _extend(self, change: Extend) -> bool:
        at, trail = change.at, self.picker.pick(change.selector, change.at, "add to")
        if not trail:
            return False
        block = trail[-1]
        if not change.body and change.notes and all(note.sort in tree.WORDS for note in change.notes):
            block.note(change.notes)
            return True
        if not isinstance(block.node, _BLOCKS):
            return self._misplaced(f"Steps cannot be added to {label(block)}.", at)
        if strays := [part for part in change.body if not isinstance(part, placing.STEPS)]:
            for part in strays:
                self._misplaced("Only steps go under `add to`. Give this an `add` of its own, under `amend`.", part.at)
            return False
        if not change.body and not change.notes and not self.target.incomplete:
            self.report.warn("misplaced", "Nothing is indented under this `add to`.", at, advice="Indent its steps.")
        index, gap = placing.end_of(block.body)
        if self.picker.clashes(block.changes, at, label(block)):
            return False
        if self._gap_is_taken(block, gap, at, f"the steps of {label(block)}"):
            return False
        block.body[index:index] = [self._added(part, at, gap) for part in change.body]
        block.note(change.notes)
        _restore(trail)
        return True

    # Replacing and removing

    def _replace(self, part: Part, at: Span) -> bool:
        key = key_of(part)
        if not key.sort:
            return self._misplaced("Only a named part can be replaced. Replace the block that holds this.", at)
        if isinstance(part, tree.Throw):
            return self._replace_throw(part, at)
        name = part.replaces if isinstance(part, tree.Member) and part.replaces else key.name
        selector = Selector(key.sort, name, part.range if isinstance(part, tree.Row) else None)
        if not (trail := self.picker.to_change(selector, at, "replace")):
            return False
        slot, old = trail[-1], trail[-1].node
        if not (self.every or slot.by_every or isinstance(part, tree.Row | tree.Member)):
            self.picker.warn_if_twice(slot.changes, at, label(slot))
        if isinstance(part, tree.Setting) and isinstance(old, tree.Field) and self._is_a_default(part.value, old.type):
            part = revised(
                old, default=part.value, notes=tuple(part.notes), helper=old.helper or part.helper, at=part.at
            )
        kept_steps = slot.body if isinstance(part, tree.Row) and self._keeps_steps(part, slot, at) else None
        if isinstance(part, tree.Row) and isinstance(old, tree.Row):
            kept_words = [note for note in old.notes if note.sort in tree.WORDS and kept_steps]
            unnamed = part.unnamed or self._stays_text(part, slot)
            part = revised(_row_over(part, old), notes=(*kept_words, *part.notes), unnamed=unnamed)
        elif isinstance(part, tree.Member) and not self._may_rename(part, slot, at):
            return False
        elif isinstance(part, tree.Given | tree.Field) and isinstance(old, tree.Given | tree.Field):
            if not may_title(slot, part.title, at, self.picker):
                return False
            part = revised(part, title=title_over(slot, part.title, at, self.picker))
        if isinstance(part, tree.Given) and isinstance(old, tree.Given):
            part = revised(part, added_with=old.added_with, stays=old.stays)
        slot.hold(revised(part, changed_by=at))
        slot.body = kept_steps or slot.body
        _restore(trail)
        self._mark(slot, at)
        return True

    def _is_a_default(self, value: tree.Expression, type_: tree.TypeName) -> bool:
        """Whether it names only values, members and presets. A field that it reads may be yet to be added."""
        fields = {"it", *(slot.key.name for slot in self.root.body if slot.key.sort == "field")}
        takes_names = type_.name.lower() not in ("number", "flag", "text", "dice")
        return not any(find_all(tree.Every, value)) and all(
            each.name.lower() not in fields and (takes_names or self.names.candidates("rule", each.name, each.at.pack))
            for each in find_all(tree.Name, value)
        )

    def _stays_text(self, row: tree.Row, slot: Slot) -> bool:
        """A row that has only text is still shown by that, unless it could then lose the name that was written."""
        if not (isinstance(old := slot.node, tree.Row) and old.unnamed and row.name.lower() == old.name.lower()):
            return False
        others = (each.node for each in self.root.body if each is not slot and isinstance(each.node, tree.Row))
        wording = row.text and expression(row.text)
        return not wording or not any(
            each.name.lower() == row.name.lower() or (each.text and expression(each.text) == wording) for each in others
        )

    def _keeps_steps(self, row: tree.Row, slot: Slot, at: Span) -> bool:
        old = slot.node
        if row.body or not isinstance(old, tree.Row):
            return False
        renamed = row.name.lower() != slot.key.name
        if renamed and row.unnamed and not old.unnamed and slot.body:
            numbers = range_text(*row.range) if row.range else ""
            advice = f'Write `replace {numbers} {old.name} "..."` to keep them, or a new name there to start afresh.'
            self.report.warn("ambiguous-name", f"This row keeps the steps of {label(slot)}.", at, advice=advice)
        return row.unnamed or not renamed

    def _may_rename(self, member: tree.Member, slot: Slot, at: Span) -> bool:
        if isinstance(slot.node, tree.Member) and slot.node.name == member.name and not member.notes:
            advice = f"To rename it, say `replace member {member.name} with NEW`."
            self.report.warn("misplaced", f"This leaves {label(slot)} as it was.", at, advice=advice)
        return self._name_is_free(member, at, but=slot)

    def _replace_throw(self, new: tree.Throw, at: Span) -> bool:
        if not (trail := self.picker.pick(Selector("throw", "throw"), at, "replace")):
            return False
        slot = trail[-1]
        if self.picker.clashes([slot.removed_by], at, label(slot)):
            return False
        assert isinstance(slot.written, tree.Throw)
        if not (throw := changed_throw(slot.written, self.target.throw_changes, new, at, self.every, self.picker)):
            return False
        slot.node = throw
        _restore(trail)
        self._mark(slot, at)
        return True

    def _remove(self, change: RemovePart) -> bool:
        if not (trail := self.picker.to_change(change.selector, change.at, "remove")):
            return False
        trail[-1].removed_by = change.at
        self._mark(trail[-1], change.at)
        if trail[-1].key == Key("throw", "throw"):
            self.target.throw_changes = []
        self.root.note(change.notes)
        return True

    def _retitle(self, title: Title, change: ReplacePart) -> bool:
        sort = "given" if isinstance(self.root.node, tree.Rule) else "field"
        trail: Trail | None = [self.root]
        if title.of:
            trail = self.picker.pick(Selector(sort, title.of), change.at, "give a title")
        if not trail:
            return False
        slot = trail[-1]
        if not isinstance(slot.node, _TITLED):
            return self._misplaced(f"{title.of} is worked out or set here, and has no title.", change.at)
        if self.picker.clashes([slot.titled_by], change.at, _title_label(slot)):
            return False
        slot.node, slot.titled_by = revised(slot.node, title=title.text), change.at
        slot.note((*change.notes, *title.notes))
        return True


def _restore(trail: Trail) -> None:
    """A change to one rule wins over its own pack's removal of that part from every rule."""
    for slot in trail:
        slot.removed_by = None


def _with_notes(part: Part, change: Change) -> Part:
    return revised(part, notes=(*part.notes, *change.notes)) if change.notes else part


def _row_over(row: tree.Row, old: tree.Row) -> tree.Row:
    """A row that keeps its name keeps what is not restated."""
    if row.name.lower() != old.name.lower():
        return row
    weight = old.weight if row.weight is None and row.range is None else row.weight
    return revised(row, range=row.range or old.range, text=row.text or old.text, weight=weight)


def _title_label(slot: Slot) -> str:
    return f"the title of {label(slot)}" if slot.key.sort else "the title"


def _title_in(node: Part | Definition) -> str | None:
    return node.title if isinstance(node, _TITLED) else None


def _is_new_title(slot: Slot, title: str | None, picker: Picker) -> bool:
    """Restating the title that a pack knows of changes nothing."""
    known = slot.node if picker.builds_on(slot.titled_by) else slot.written
    return title is not None and title != _title_in(known)


def may_title(slot: Slot, title: str | None, at: Span, picker: Picker) -> bool:
    return not _is_new_title(slot, title, picker) or not picker.clashes([slot.titled_by], at, _title_label(slot))


def title_over(slot: Slot, title: str | None, at: Span, picker: Picker) -> str | None:
    """The title that a replacement ends up with."""
    if not _is_new_title(slot, title, picker):
        return _title_in(slot.node)
    slot.titled_by = at
    return title
