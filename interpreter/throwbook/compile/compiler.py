"""The one pass that compiles every definition, each after those that it needs."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar, assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Report, Silence
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.compile import expressions, kinds, lookups, rules
from throwbook.compile.build_report import BuildReport
from throwbook.compile.call_order import callees_first
from throwbook.compile.catalogue import Catalogue
from throwbook.compile.fitting import bounded, value
from throwbook.compile.groundwork import parts_of
from throwbook.compile.mentions import names_used, words_used
from throwbook.compile.reuse import Kept, Reuse, signature
from throwbook.compile.scope import Comparison, Scope
from throwbook.packs.layered import Layered, Links
from throwbook.packs.names import RULES, Heading, Names
from throwbook.program import code
from throwbook.program.cache import Patched
from throwbook.program.definitions import Definition, Die, Kind, Preset, Program, Routine, Scale
from throwbook.program.types import DICE, NUMBER, UNKNOWN, Type, name_in
from throwbook.syntax import tree

Made = TypeVar("Made", Routine, Preset)

_TRIALS_PER_RULE = 6


class Compiler:
    lower = staticmethod(expressions.lower)

    def __init__(self, names: Names, written: Mapping[str, Layered], report: BuildReport, reuse: Reuse | None) -> None:
        self.names, self.written, self.report = names, written, report
        self._named = reuse.callees() if reuse else {}
        self.circular: set[str] = set()
        """The definitions that lead into a loop of calls."""
        self._reuse = reuse
        self.kept = reuse.kept(self.callees) if reuse else Kept()
        self.standing = set(self.kept.lowered)
        """The definitions whose earlier code is taken over."""
        self.unmodified = dict(self.kept.unmodified)
        """The rules that overlays change, as they are before their DMs."""
        self._anew: set[str] = set()
        """The rules of which more than the DMs was lowered."""
        self._altered = set(reuse.scales.ids if reuse else ())
        """The rules whose callers must be lowered again, and the scales whose names they may hand on."""
        self.catalogue = Catalogue(names, written, report)
        self._types: dict[str, Type] = {}
        self._done: dict[str, Routine | Preset] = {}
        self._open: dict[str, str] = {}
        self._comparisons: list[list[Comparison]] = []

    def program(self) -> Program:
        """What is at fault is reported, and compiled as far as it can be, so that the lints can still look at it."""
        headings = [self.names.headings[id_] for id_ in self.written]
        compiled: dict[str, Definition] = {}
        plain, circular = self._callees_first([each for each in headings if each.sort in RULES])
        order = [rule.id for rule in (*plain, *circular)]
        for rule in (each for each in plain if each.id not in self.kept.links):
            if self._altered and not self._altered.isdisjoint(self.callees(rule.id)):
                self._discard(rule.id)
            if rule.id in self.standing:
                routine = self._kept_routine(rule.id)
            else:
                routine = compiled[rule.id] = self._rule(rule)
            if self._reuse and self._is_altered(routine, self._reuse):
                self._altered.add(rule.id)
        circular = [rule for rule in circular if rule.id not in self.kept.links]
        for rule in circular:
            self._discard(rule.id)
        self._settle_result_types(circular)
        compiled |= {rule.id: self._rule(rule) for rule in circular}
        for heading in (each for each in headings if each.sort not in RULES):
            if heading.id in self.standing:
                kind = self.kept.definitions[heading.id] if heading.sort == "kind" else None
                order += [heading.id, *(parts_of(kind) if isinstance(kind, Kind) else ())]
            else:
                compiled |= (made := self._other(heading))
                order += made
        definitions = Patched(order, compiled, self.kept.definitions)
        all_kinds = {each.id: cast(Kind, definitions[each.id]) for each in headings if each.sort == "kind"}
        program = Program(
            self.names,
            definitions,
            [id_ for id_, kind in all_kinds.items() if kind.settle],
            sorted({digits.name.lower() for kind in all_kinds.values() for digits in kind.digits}),
            [id_ for id_, kind in all_kinds.items() if kind.in_every_scene],
        )
        whole = [each for of_scope in self._comparisons for each in of_scope]
        check_comparisons([each for each in whole if self._are_whole(each.rule)], program, self.report)
        return program

    def links(self, program: Program, worded: Mapping[str, Sequence[str]]) -> Iterator[Links]:
        """For a later build. `worded` is what `check_words` gave."""
        earlier = self._reuse.links if self._reuse else {}

        def read_for(id_: str) -> list[str]:
            """Some of its words may not have been checked this time."""
            return [*{*worded.get(id_, ()), *(earlier[id_].worded if id_ in earlier else ())}]

        for id_ in self.written:
            if id_ in self.standing:
                yield earlier[id_]._replace(worded=read_for(id_)) if id_ in worded else earlier[id_]
                continue
            compiled, layered = program.definitions[id_], self.written[id_]
            # A kind may have kept some of its routines, and a rule all but its DMs.
            counted = {*self.catalogue.counted.get(id_, ()), *(earlier[id_].counted if id_ in earlier else ())}
            yield Links(
                id_,
                self.callees(id_),
                compiled.uses,
                compiled.base if isinstance(compiled, Preset) else "",
                read_for(id_),
                earlier[id_].words if self._reuse and id_ not in self._reuse.changed else words_used(layered),
                id_ in self.circular,
                [*counted],
                self._signature(compiled) if isinstance(compiled, Routine) and compiled.sort == "rule" else "",
                layered.incomplete,
            )

    def _kept_routine(self, id_: str) -> Routine:
        return cast(Routine, self.kept.definitions[id_])

    def _are_whole(self, ids: str) -> bool:
        return all(id_ in self.written and not self.written[id_].incomplete for id_ in ids.split("|"))

    def _scope(self, owner: Heading) -> Scope:
        scope = Scope(self, owner, self.report)
        self._comparisons.append(scope.comparisons)
        return scope

    # What lowering asks of the other definitions

    def result_type(self, rule: Heading) -> Type | None:
        return self._kept_routine(rule.id).type if rule.id in self.standing else self._types.get(rule.id)

    def faces_of(self, die: Heading) -> tuple[int, ...]:
        return tuple(cast(tree.Die, self.written[die.id].definition).faces)

    def formula(self, heading: Heading) -> Routine | None:
        if heading.id in self.standing:
            return self._kept_routine(heading.id)
        return self._once(heading.id, heading.name, heading.at, lambda: self._formula(heading))

    def derived(self, kind: str, part: tree.Setting) -> Routine | None:
        if kind in self.standing or part in self.kept.parts:
            return self._kept_routine(f"{kind}.{part.name.lower()}")
        owner = self.names.headings[kind]
        return self._once(
            f"{kind}.{part.name}", part.name, part.at, lambda: kinds.derived_field(part, self._scope(owner))
        )

    def kind_of(self, preset: Heading) -> str | None:
        lineage = self._lineage(preset)
        return lineage.kind if lineage else None

    def _once(self, key: str, name: str, at: Span, work: Callable[[], Made]) -> Made | None:
        """What `work` gives, remembered. None if it turns out to need itself."""
        if key in self._done:
            return cast(Made, self._done[key])
        if key in self._open:
            chain = [*list(self._open.values())[list(self._open).index(key) :], name]
            self.report.error("never-ends", f"{name} depends on itself: {' > '.join(chain)}.", at)
            return None
        if len(self._open) >= limits.DEFINITION_CHAIN:
            self.report.error(
                "limit", f"Values depend on each other past the limit of {limits.DEFINITION_CHAIN} levels.", at
            )
            return None
        self._open[key] = name
        self._done[key] = made = work()
        del self._open[key]
        return made

    # Each sort of definition

    def _other(self, heading: Heading) -> dict[str, Definition]:
        layered = self.written[heading.id]
        match definition := layered.definition:
            case tree.Scale():
                if not (members := list(self.catalogue.members(heading.id).values())):
                    self.report.error("misplaced", f"The scale {heading.name} has no members left.", heading.at)
                return {heading.id: Scale(members)}
            case tree.Die():
                return {heading.id: Die(tuple(definition.faces))}
            case tree.Kind():
                kind, routines = kinds.kind(definition, lambda: self._scope(heading), layered.incomplete, self.kept)
                return {heading.id: kind, **{routine.id: routine for routine in routines}}
            case tree.Preset():
                lineage = self._lineage(heading) or Preset("")
                return {
                    heading.id: kinds.preset(definition, lineage, self._scope(heading)) if lineage.kind else lineage
                }
            case tree.Value() | tree.Lookup() | tree.Rule():
                return {heading.id: self.formula(heading) or Routine(heading.id, (), 0, ())}
            case _:
                assert_never(definition)

    def _formula(self, heading: Heading) -> Routine:
        layered, scope = self.written[heading.id], self._scope(heading)
        definition = layered.definition
        if isinstance(definition, tree.Lookup):
            return lookups.lookup(definition, scope, layered.incomplete)
        if isinstance(definition, tree.Rule):
            return rules.list_of_dms(definition, scope)
        assert isinstance(definition, tree.Value)
        found = value(definition.value, scope)
        if found.type.sort == "kind" or found.type.by:
            found = scope.mistake("A value is a number, flag, text or name, or a list of them.", definition.at)
        if found.before and found.type == NUMBER and not scope.mistakes:
            # A sum of dice and numbers stays unrolled, so that it can also be held, passed on or read as faces.
            trial = Scope(self, heading, Silence())
            dice = value(definition.value, trial, DICE)
            if dice.type == DICE and not dice.before and not trial.mistakes:
                found, scope = dice, trial
        result = bounded(found.code, code.Declared("", found.type), scope, definition.at)
        return rules.routine_for(scope, definition, (), [*found.before, code.Return(result)], found.type)

    def _lineage(self, heading: Heading) -> Preset | None:
        return self._once(heading.id, heading.name, heading.at, lambda: self._find_lineage(heading))

    def _find_lineage(self, heading: Heading) -> Preset:
        """A preset's kind, and the preset that it starts from, if any."""
        definition, names = cast(tree.Preset, self.written[heading.id].definition), self.names
        base, at = definition.base, definition.at
        presets = [each for each in names.candidates("preset", base, at.pack) if each.id != heading.id]
        named = [each for each in names.candidates("type", base, at.pack) if each.sort == "kind"]
        if not named and not presets:
            visible = (*names.visible("type", at.pack), *names.visible("preset", at.pack))
            known = (each.name for each in visible if each.sort != "scale")
            self.report.unknown(f"There is no kind or preset called {base}.", base, known, at)
            return Preset("")
        is_kind = named and not (presets and presets[0].pack == at.pack != named[0].pack)
        found = names.find("type" if is_kind else "preset", base, at, "kind or preset", self.report)
        if found and found.sort == "kind":
            return Preset(found.id)
        parent = ancestor = self._lineage(found) if found and found.sort == "preset" else None
        for _ in range(limits.DEFINITION_CHAIN - 1):
            ancestor = ancestor and cast(Preset | None, self._done.get(ancestor.base))
        if ancestor:
            message = f"Presets start from each other past the limit of {limits.DEFINITION_CHAIN} levels."
            self.report.error("limit", message, at)
        return Preset(parent.kind, found.id) if found and parent and parent.kind and not ancestor else Preset("")

    # Rules, which need the type of each rule that they call

    def _discard(self, rule: str) -> None:
        self.standing.discard(rule)
        self.unmodified.pop(rule, None)

    def _lowered(self, rule: Heading, scope: Scope) -> Routine:
        layered, unmodified = self.written[rule.id], self.unmodified.get(rule.id)
        definition = cast(tree.Rule, layered.definition)
        if not unmodified or unmodified.incomplete > layered.incomplete:
            problems = self.report.met()
            unmodified = rules.RuleLowering(definition, scope, layered.incomplete).routine()
            self._anew.add(rule.id)
            self.unmodified.pop(rule.id, None)
            is_sound = scope.report is self.report and self.report.met() == problems
            if is_sound and layered.amended_by and unmodified.takes_dms:
                self.unmodified[rule.id] = unmodified
        return unmodified.with_dms(definition, scope)

    def _rule(self, rule: Heading) -> Routine:
        routine = self._lowered(rule, self._scope(rule))
        if self._types.setdefault(rule.id, routine.type) != routine.type and not self.report:
            self.report.error(
                "type", f"What {rule.name} gives cannot be settled. Give its loop results of one sort.", rule.at
            )
        return routine

    def _is_altered(self, rule: Routine, reuse: Reuse) -> bool:
        before, layered = reuse.links.get(rule.id), self.written[rule.id]
        # A call is not held to the inputs of a rule that has lost a line.
        if not before or before.incomplete > layered.incomplete:
            return True
        return before.signature != self._signature(rule) or not self._altered.isdisjoint(rule.hands_on)

    def _signature(self, rule: Routine) -> str:
        if self._reuse and rule.id not in self._anew:
            return self._reuse.links[rule.id].signature
        return signature(rule, self.written[rule.id])

    def callees(self, caller: str) -> Sequence[str]:
        """The rules, values, lookups and lists of DMs that it may name."""
        if caller not in self._named:
            self._named[caller] = [*dict.fromkeys(self._named_by(caller))]
        return self._named[caller]

    def _named_by(self, caller: str) -> Iterator[str]:
        for name, pack, is_bare in dict.fromkeys(names_used(self.written[caller])):
            for each in self.names.candidates("rule", name, pack)[:1]:
                if not each.removed_by and (each.sort == "value" or not is_bare):
                    yield each.id

    def _callees_first(self, all_rules: Sequence[Heading]) -> tuple[list[Heading], list[Heading]]:
        """Those that lead into no loop of calls, and those that do."""
        ids, self.circular = callees_first((each.id for each in all_rules), self.callees)
        circular, ordered = self.circular, [each for id_ in ids if (each := self.names.headings[id_]).sort in RULES]
        return [each for each in ordered if each.id not in circular], [each for each in ordered if each.id in circular]

    def _settle_result_types(self, ordered: Sequence[Heading]) -> None:
        """A rule that leads back to itself takes its result's type from the ways out, found by trial."""
        callers: dict[str, dict[str, Heading]] = {}
        trials: Counter[str] = Counter()
        waiting, queued = deque(ordered), {rule.id for rule in ordered}
        while waiting:
            rule = waiting.popleft()
            queued.remove(rule.id)
            trials[rule.id] += 1
            routine = self._lowered(rule, Scope(self, rule, Silence()))
            for callee in routine.uses:
                callers.setdefault(callee, {})[rule.id] = rule
            if routine.type != self._types.get(rule.id, UNKNOWN):
                self._types[rule.id] = routine.type
                for id_, caller in callers.get(rule.id, {}).items():
                    if id_ not in queued and trials[id_] < _TRIALS_PER_RULE:
                        queued.add(id_)
                        waiting.append(caller)


def check_comparisons(comparisons: Sequence[Comparison], program: Program, report: Report) -> None:
    """A result is compared only with names that it can be."""
    confirmed: set[tuple[str, str]] = set()
    for ids, other, at in comparisons:
        givers, rule = ids.split("|"), listed(map(name_in, ids.split("|")))
        if not other.startswith("type/"):
            sources = (giver for id_ in givers for giver in program.givers(id_))
            if any((giver, other) in confirmed or other in program.names_given(giver) for giver in sources):
                confirmed.update([(ids, other)])
                continue
        outcomes = [name for id_ in givers for name in program.outcomes(id_)]
        if not other.startswith("type/"):
            report.unknown(f"{rule} never gives {other}.", other, outcomes, at, "It gives")
        elif strays := [name for name in outcomes if name not in program.spellings[other]]:
            report.error("type", f"{rule} may give {listed(strays)}, which {name_in(other)} lacks.", at)
