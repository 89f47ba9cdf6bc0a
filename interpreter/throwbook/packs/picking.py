"""Finds the part that a change means, and the earlier changes that it clashes with."""

from collections.abc import Iterable

from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import listed, range_text
from throwbook.packs.names import Names
from throwbook.packs.placing import ends
from throwbook.packs.slots import SORTS, Slot, Trail, cell_name, key_of, label, trails
from throwbook.syntax.tree import Range, Row, Selector


def changes_to(slots: Iterable[Slot]) -> list[Span]:
    return [change for slot in slots for change in slot.changes]


class Picker:
    """One pack's view of one definition."""

    def __init__(self, root: Slot, name: str, pack: str, names: Names, report: Report) -> None:
        self.root, self.name, self.pack, self.names, self.report = root, name, pack, names, report

    def builds_on(self, change: Span | None) -> bool:
        return change is None or self.names.builds_on(self.pack, change.pack)

    def knows(self, slot: Slot) -> bool:
        return self.builds_on(slot.added_by)

    def clashes(self, earlier: Iterable[Span | None], at: Span, part: str = "") -> bool:
        for other in earlier:
            if other and not self.builds_on(other):
                what = f"{part} of {self.name}" if part else self.name
                message = f"{other.pack} and {at.pack} both change {what}, and neither requires the other."
                self.report.error("clash", message, at, [other])
                return True
        return False

    def warn_if_twice(self, earlier: Iterable[Span], at: Span, part: str = "") -> None:
        """For a change that leaves nothing of those."""
        if own := [each for each in earlier if each.pack == self.pack]:
            what = f"{part} of {self.name}" if part else self.name
            message = f"{self.pack} changes {what} twice, and only this one counts."
            self.report.warn("clash", message, at, own[-1:], advice="Remove one of the two.")

    def to_change(self, selector: Selector, at: Span, verb: str) -> Trail | None:
        """A part to replace or remove, with all that is in it."""
        trail = self.pick(selector, at, verb)
        return None if not trail or self.clashes(changes_to(trail[-1].within()), at, label(trail[-1])) else trail

    def pick(self, selector: Selector, at: Span, verb: str) -> Trail | None:
        """The part meant, or None once the reason is reported. Unrelated packs may have changed the part itself."""
        name, numbers = (selector.name or "").lower(), selector.range
        sort = SORTS.get((selector.sort or "").lower(), selector.sort or "")
        if sort == "cell" and numbers:
            name, numbers = cell_name(numbers, name), None
        of_sort = [trail for trail in trails(self.root) if sort in ("", trail[-1].key.sort)]
        if numbers:
            found = _rows(of_sort, name, numbers, may_rename=verb == "replace")
        else:
            found = [trail for trail in of_sort if name in (trail[-1].key.name, self._name_known(trail[-1]))]
        found = [trail for trail in found if self.knows(trail[-1])] or found
        found = [trail for trail in found if not any(slot.removed_by for slot in trail)] or found
        what = " ".join(filter(None, (sort if sort != name else "", range_text(*numbers) if numbers else "", name)))
        missing = f"{self.name} has no {what} to {verb}"
        if len(found) > 1:
            options = listed(f"`{label(trail[-1])}`" for trail in found)
            message = f"{what} fits more than one part of {self.name}: {options}."
            self.report.error("ambiguous-name", message, at, [trail[-1].node.at for trail in found[:3]])
        elif not found:
            known = [trail[-1].key.name for trail in of_sort]
            self.report.unknown(f"{missing}.", name, known, at, "It has", "stale-overlay", [self.root.node.at])
        elif not self.clashes([*changes_to(found[0][1:-1]), found[0][-1].added_by], at, label(found[0][-1])):
            remover = next(filter(None, map(self._remover, found[0])), None)
            if remover is None:
                return found[0]
            self.report.error("stale-overlay", f"{missing}: {remover.pack} removes it.", at, [remover])
        return None

    def _name_known(self, slot: Slot) -> str:
        """A part that an unrelated pack renamed still has its old name here."""
        return key_of(slot.written).name if slot.changes and not self.builds_on(slot.changes[-1]) else slot.key.name

    def _remover(self, slot: Slot) -> Span | None:
        """What a pack says of one rule counts for more than what it says of every rule."""
        remover = slot.removed_by
        if not remover or not self.builds_on(remover) or (slot.by_every and remover.pack == self.pack):
            return None
        return remover


def _rows(among: list[Trail], name: str, numbers: Range, may_rename: bool) -> list[Trail]:
    """By name; among rows that share the name, by range; and by range alone to give a row another name."""
    rows = [(trail, ends(row.range)) for trail in among if isinstance(row := trail[-1].node, Row) and row.range]
    low, high = ends(numbers)
    named = [trail for trail, _ in rows if trail[-1].key.name == name]
    exact = [trail for trail, covers in rows if covers == (low, high)]
    touching = [trail for trail, (first, last) in rows if trail[-1].key.name == name and first <= high and low <= last]
    same = [trail for trail in exact if trail[-1].key.name == name]
    return same or touching or (exact if may_rename or not name else []) or (named if may_rename else [])
