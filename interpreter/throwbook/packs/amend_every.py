"""Which rules an `amend every` changes, and its faults, each told once."""

from collections.abc import Iterable

from throwbook.base.nodes import find_all
from throwbook.base.problems import Place, Problem, Report
from throwbook.base.words import listed
from throwbook.packs.amend import Amended, Amendment
from throwbook.packs.names import Heading, Names
from throwbook.packs.slots import SORTS, Key, key_of
from throwbook.syntax.parts import body_of, sort_of
from throwbook.syntax.printer import expression
from throwbook.syntax.tree import ANY_PACK, AddPart, Amend, AmendEvery, Change, Given, RemovePart, Throw, Written

_CURED_BY_EXCEPT = ("already-exists", "stale-overlay", "clash", "ambiguous-name")
_LINES_KEPT = 200
_first_read: dict[object, Change] = {}


def _as_first_read(change: Change) -> Change:
    """The block is read again whole at each keystroke, and a later build knows an unchanged line by its node."""
    if len(_first_read) > _LINES_KEPT:
        _first_read.clear()
    return _first_read.setdefault((repr(change), *(each.at for each in find_all(Written, change))), change)


class EveryRule:
    def __init__(self, entry: AmendEvery, names: Names, report: Report) -> None:
        self.entry, self.pack, self.names, self.report = entry, entry.at.pack, names, report
        self.matched = False
        self._changes = [*map(_as_first_read, entry.body)]
        self.rests_on_types = bool(entry.with_input) and not names.packs[self.pack].lone
        """Which rules it fits may depend on the types of their inputs."""
        self._faults: dict[tuple[str, Place | None], tuple[Problem, list[str]]] = {}
        self._excepted = {name.name.lower() for name in entry.excepting}
        problems_before = len(report)
        self._packs = self._packs_meant()
        self._check_exceptions()
        self._names_are_sound = len(report) == problems_before

    def _packs_meant(self) -> set[str]:
        seen = [name for name in self.names.packs if self.names.sees(self.pack, name)]
        if (written := self.entry.in_pack) is None:
            return set(seen)
        if written == ANY_PACK:
            return set(self.names.packs)
        name = written.lower() if written.lower() in seen else written.lower().replace("_", "-")
        if name not in seen:
            message = f"{self.pack} builds on no pack called {written}."
            self.report.unknown(message, written, seen, self.entry.at, "It can be")
            return set()
        facts = self.names.packs[name]
        return {name, *facts.beneath} if facts.gathers else {name}

    def _check_exceptions(self) -> None:
        viewer = "" if self.entry.in_pack == ANY_PACK else self.pack
        for name in self.entry.excepting:
            if not self.names.candidates("rule", name.name, viewer):
                known = (each.name for each in self.names.visible("rule", viewer) if each.sort == self.entry.sort)
                self.report.unknown(f"There is no {self.entry.sort} called {name.name}.", name.name, known, name.at)

    def reaches(self, rule: Heading) -> bool:
        return rule.pack in self._packs and self._excepted.isdisjoint((rule.name.lower(), rule.qualified.lower()))

    def fits(self, target: Amended, amendments: Iterable[Amend]) -> bool:
        """`amendments` are all that name this rule, whichever side of this one they are layered on."""
        if target.root.removed_by or sort_of(target.written) != self.entry.sort or not self._has_dice(target):
            return False
        return self.entry.with_input is None or self._has_input(self.entry.with_input.lower(), target, amendments)

    def _has_dice(self, target: Amended) -> bool:
        """As the task was written, so that it does not matter which pack changes its dice first."""
        if (wanted := self.entry.throwing) is None:
            return True
        thrown = (part.dice for part in body_of(target.written) if isinstance(part, Throw) and part.dice)
        return any(expression(dice) == expression(wanted) for dice in thrown)

    def _is_known(self, given: Given) -> bool:
        """Another game may have an input of the same name, which holds something else."""
        pack, declared = given.at.pack, given.type
        if self.names.sees(self.pack, pack):
            return True
        types = self.names.candidates("type", declared.name, pack)
        return not (declared.optional or declared.many) and all(self.names.sees(self.pack, each.pack) for each in types)

    def _has_input(self, name: str, target: Amended, amendments: Iterable[Amend]) -> bool:
        """An input that an unrelated pack adds never counts, and one that it removes is always gone."""
        builds_on, wanted = self.names.builds_on, Key("given", name)
        inputs = [slot for slot in target.root.body if slot.key == wanted]
        inputs = [slot for slot in inputs if not isinstance(slot.written, Given) or self._is_known(slot.written)]
        inputs = [slot for slot in inputs if not slot.added_by or builds_on(self.pack, slot.added_by.pack)]
        has = any(not slot.removed_by or not builds_on(self.pack, slot.removed_by.pack) for slot in inputs)
        for amendment in amendments:
            pack = amendment.at.pack
            if pack != self.pack and (builds_on(pack, self.pack) or builds_on(self.pack, pack)):
                continue
            for change in amendment.body:
                if isinstance(change, AddPart) and pack == self.pack and key_of(change.part) == wanted:
                    has = True
                elif isinstance(change, RemovePart) and (change.selector.name or "").lower() == name:
                    has = has and SORTS.get((change.selector.sort or "given").lower()) != "given"
        return has

    def apply(self, target: Amended, rule: Heading) -> bool:
        self.matched = True
        found = Report()
        found.lost_words, found.suggestions = self.report.lost_words, 0 if self._faults else found.suggestions
        made = Amendment(target, self.pack, True, self.names, found).apply(self._changes)
        for fault in found.problems:
            self._faults.setdefault((fault.code, fault.place), (fault, []))[1].append(self.names.to_type(rule))
        return made

    def report_faults(self) -> None:
        entry = self.entry
        for fault, rules in self._faults.values():
            if fault.code in _CURED_BY_EXCEPT:
                others = f" The same goes for {listed(rules[1:], 'and')}." if rules[1:] else ""
                spared = ", ".join([*(name.name for name in entry.excepting), *rules[:12]])
                advice = (
                    f"To leave {'them' if others else 'it'} out, end the `amend every` line with `except {spared}`."
                )
                fault = fault._replace(message=fault.message + others, advice=advice)
            self.report.add(fault)
        if not self.matched and self._names_are_sound:
            having = f" with an input called {entry.with_input}" if entry.with_input else ""
            having += f" throwing {expression(entry.throwing)}" if entry.throwing else ""
            where = entry.in_pack or f"the packs that {self.pack} builds on"
            left = " that is not excepted" if entry.excepting else ""
            self.report.error("stale-overlay", f"There is no {entry.sort}{having} in {where}{left}.", entry.at)
