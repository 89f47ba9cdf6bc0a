"""Runs every lint on the compiled definitions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import takewhile

from throwbook.base.problems import Report
from throwbook.compile.lints.bare_rows import BareRows
from throwbook.compile.lints.dead_lines import check_dead_lines
from throwbook.compile.lints.endings import check_endings
from throwbook.compile.lints.findings import Fault, Findings
from throwbook.compile.lints.flows import Flows
from throwbook.compile.lints.needed_fields import NeededFields
from throwbook.compile.lints.new_members import check_new_members
from throwbook.compile.lints.tables import check_lookup, check_table
from throwbook.compile.reuse import Kept
from throwbook.packs.layered import Layered
from throwbook.packs.layers import Layers
from throwbook.packs.names import NAMESPACES
from throwbook.program.definitions import Kind, Preset, Program, Routine, owner_of
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of, lines_in


class Linter:
    def __init__(
        self, program: Program, layers: Layers, written: Mapping[str, Layered], report: Report, kept: Kept
    ) -> None:
        self.program, self.written, self.report, self.kept = program, written, report, kept
        errors = [found for found in report.problems if found.severity == "error"]
        self.faulty_lines = {(found.place.file, found.place.line) for found in errors if found.place}
        suspects = layers.made_from(layers.holding(found.place for found in errors)) & written.keys()
        self.faulty = {id_ for id_, each in layers.anew.items() if each.incomplete}
        """The definitions in which something stands in for a fault that has been reported."""
        self.faulty.update(id_ for id_ in suspects - self.faulty if self._has_fault([written[id_].definition]))
        unkept = [id_ for id_ in program.definitions if id_ not in kept.links]
        self.fresh = {id_: program.definitions[id_] for id_ in unkept if owner_of(id_) not in kept.links}
        self.routines = {id_: each for id_, each in self.fresh.items() if isinstance(each, Routine)}
        self.used = {id_ for each in self.fresh.values() for id_ in each.uses}
        self.used.update(id_ for each in kept.links.values() for id_ in each.uses)
        # A line with a fault may be the one that was meant to use a name.
        self.excused = report.lost_words.union(*(re.findall(r"\w+", found.message.lower()) for found in errors))
        doubtful = set(filter(self._is_doubtful, self.routines)) if self.faulty else ()
        self.flows = Flows(program, doubtful, kept.links, kept.findings, layers.edits)

    def _has_fault(self, lines: Sequence[tree.Line]) -> bool:
        places = (each.at for line in lines for each in lines_in(line))
        return any((at.file, at.line) in self.faulty_lines for at in places)

    def _is_doubtful(self, routine: str) -> bool:
        """A fault under a row or an `on` block leaves the dice worth checking, and one in a kind its other lines."""
        if (owner := owner_of(routine)) not in self.faulty:
            return False
        definition = self.written[owner].definition
        if isinstance(definition, tree.Kind):
            at = self.program.routines[routine].origin.at
            return (at.file, at.line) in self.faulty_lines
        if (
            not isinstance(definition, tree.Rule)
            or self.written[owner].incomplete
            or not self.program.routines[routine].throw
        ):
            return True
        return self._has_fault([part for part in definition.body if not isinstance(part, (tree.Row, tree.On))])

    def run(self) -> None:
        needed = NeededFields(self.program, self.faulty, self.report)
        sound = {id_: each for id_, each in self.routines.items() if owner_of(id_) not in self.faulty}
        for id_, routine in self.routines.items():
            flow = self.flows.of(routine)
            if id_ in sound:
                needed.check_rule(routine, flow)
                if routine.sort == "rule" or id_ not in self.used:
                    self._report(flow.faults)
            if (layered := self.written.get(id_)) and not layered.incomplete:
                self._check_dice(layered, routine, flow)
                if id_ in sound:
                    self._check_use(layered.definition, routine)
                if id_ in sound and routine.sort == "rule":
                    check_dead_lines(layered, self.program.names, self.report)
        self._check_newly_unused()
        for id_, each in self.fresh.items():
            if isinstance(each, (Kind, Preset)) and id_ not in self.faulty:
                self._report(self._starting_values(each))
            if isinstance(each, Preset) and id_ not in self.faulty and id_ not in self.used:
                self._check_unused(id_)
        needed.check_the_rest(self.fresh, (each.base for each in self.kept.links.values()))
        BareRows(self.program, self.fresh, self.kept.links).check(self.written, self.kept.once_used, self.report)
        check_new_members(self.program, self.written, sound.values(), self.report)
        check_endings(self.routines, {*self.program.definitions}.difference(sound), self.report)

    def findings(self) -> dict[str, Findings]:
        """For a later build."""
        earlier = self.kept.findings.items()
        return {id_: each for id_, each in earlier if id_ in self.program.definitions} | self.flows.found

    def excused_ids(self) -> set[str]:
        """Those that would have been called unused, but for a fault."""
        headings = self.program.names.headings.values() if self.excused else ()
        excused = (each for each in headings if each.name.lower() in self.excused and each.id not in self.used)
        return {each.id for each in excused if each.sort == "value" or self.program.names.packs[each.pack].lone}

    def _check_newly_unused(self) -> None:
        for id_ in sorted(self.kept.once_used - self.used):
            unused = self.program.definitions[id_] if owner_of(id_) in self.kept.links else None
            if unused is None or owner_of(id_) in self.faulty:
                continue
            if isinstance(unused, Routine) and unused.sort != "rule":
                self._report(self.flows.of(unused).faults)
            if id_ in self.written:
                self._check_unused(id_)

    def _report(self, faults: Iterable[Fault]) -> None:
        for fault in faults:
            self.report.error(fault.code, fault.message, fault.at, advice=fault.advice)

    def _starting_values(self, definition: Kind | Preset) -> Iterable[Fault]:
        flow = self.flows.start()
        if isinstance(definition, Kind):
            values = [field.default for field in definition.fields if field.default]
        else:
            values = [setting.value for setting in definition.settings]
        for value in values:
            flow.of(value)
        return flow.faults

    def _check_dice(self, layered: Layered, routine: Routine, flow: Findings) -> None:
        definition = layered.definition
        if isinstance(definition, tree.Lookup):
            check_lookup(layered, definition.body, self.report)
        elif isinstance(definition, tree.Rule) and routine.throw:
            for line in definition.body:
                if type(line) is tree.Roll and definition.sort == "table":
                    return check_table(layered, line, definition.body, flow.dice, self.report)
                if type(line) is tree.Throw and definition.sort == "task" and routine.id not in self.faulty:
                    return self._check_throw(layered, line, routine, flow)

    def _check_throw(self, task: Layered, throw: tree.Throw, routine: Routine, flow: Findings) -> None:
        if flow.dice is None or (always := flow.dice.succeeded.only) is None or not flow.sound:
            return
        never, code, verb = ("failure", "never-fails", "fail") if always else ("success", "never-succeeds", "succeed")
        blocks = [part for part in body_of(task.definition) if isinstance(part, tree.On)]
        if not blocks and {"success", "failure"}.isdisjoint(routine.outcomes):
            return
        # The task may come by another way to what the throw never gives.
        wanted = {never, *(name for block in blocks if block.name == never for name in _results_named(block))}
        given = {name for result in flow.results if isinstance(result, frozenset) for name in result}
        given.update(
            name for rule in set(flow.handed_on) - {routine.id} for name in self.program.routines[rule].outcomes
        )
        if wanted.isdisjoint(given):
            at = throw.at if throw.changed_by or not task.amended_by else task.amended_by[-1]
            self.report.warn(code, f"The throw of {routine.name} can never {verb}.", at)

    def _check_unused(self, id_: str) -> None:
        """In a lone file, it may be one that was meant to replace its namesake."""
        names = self.program.names
        own = names.headings[id_]
        if own.name.lower() in self.excused:
            return
        namesakes = names.candidates(NAMESPACES[own.sort], own.name) if names.packs[own.pack].lone else ()
        earlier = takewhile(lambda each: each.id != id_, namesakes)
        in_play = (each for each in earlier if (each.id in self.used or each.sort == "preset"))
        if other := next(in_play, None):
            message = f"{other.pack} has its own {own.name}, and this one does not take its place."
            advice = f"Start this line with `replace`, or change just a part with `amend {own.name}`."
            self.report.warn("ambiguous-name", message, own.at, [other.at], advice=advice)
        elif own.sort == "value":
            self.report.warn("unused-value", f"Nothing uses the value {own.name}.", own.at)

    def _check_use(self, definition: tree.Definition, routine: Routine) -> None:
        name = definition.name
        if routine.id not in self.used:
            self._check_unused(routine.id)
        # A list of DMs offers its inputs to the overlays that add to it.
        for slot in routine.unread if routine.sort == "rule" else ():
            unused = routine.inputs[slot]
            self.report.warn("unused-input", f"{name} never uses its input {unused.name}.", unused.at)


def _results_named(block: tree.On) -> Iterator[str]:
    results = (line.value for line in lines_in(block) if type(line) is tree.Result)
    return (each.name.lower() for each in results if isinstance(each, tree.Name))
