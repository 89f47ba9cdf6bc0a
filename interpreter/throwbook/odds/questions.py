"""Answers questions about a rule, exactly or by sampling, through the stages of this package."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple, TypeVar

from throwbook.base import limits
from throwbook.base.collecting import without_cycle_collection
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import did_you_mean
from throwbook.odds import world
from throwbook.odds.answers import Estimate, Odds, in_order
from throwbook.odds.handing import Handing
from throwbook.odds.moves import Stop
from throwbook.odds.passes import Ending
from throwbook.odds.posing import pose
from throwbook.odds.quieting import quiet
from throwbook.odds.reshaping import reshaped
from throwbook.odds.rows import rows_alone
from throwbook.odds.specialising import Specialiser
from throwbook.odds.stages import Posed, Stage
from throwbook.odds.weights import Budget, Mass, TooMuchWork
from throwbook.program import code
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.effects import REFEREE, Place, Survey
from throwbook.program.values import Plain, plain, things_in
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Missing
from throwbook.runtime.typed_values import plain_value

Found = TypeVar("Found", Odds, Estimate)


class Reach(NamedTuple):
    """What some way through a rule comes to, with the inputs that it was given."""

    slots: set[int]
    reads: set[Place]
    asks: set[str]
    takes_dm: bool


class Oracle:
    def __init__(self, machine: Machine) -> None:
        self.machine, self.program = machine, machine.program
        self._quiet: dict[bool, Program] = OnDemand(self._quieted)
        self._exact: dict[bool, Stage] = OnDemand(self._reshaped)
        self._posed: dict[tuple[Routine, Routine | None, frozenset[str]], tuple[str, str]] = {}

    def _quieted(self, referee: bool) -> Program:
        return self.program.with_routines(lambda id_: quiet(self.program.routines[id_], referee))

    def _reshaped(self, referee: bool) -> Stage:
        handing = Handing(Survey(program := self._quiet[referee]))
        return Stage(program.with_routines(lambda id_: reshaped(program.routines[id_], handing)), self.machine)

    def _quiet_machine(self, posed: Posed) -> Machine:
        return Machine(self._quiet[bool(posed.dm)], maker=self.machine)

    def _ids(self, posed: Posed) -> tuple[str, str]:
        """Those of the whole question as one routine, and of the rule within it."""
        key = posed.rule, posed.question, frozenset([thing.kind for thing in things_in(posed.roots)])
        if key not in self._posed:
            routines = pose(*key, self.program)
            self.program.routines.update({routine.id: routine for routine in routines})
            self._posed[key] = routines[0].id, routines[1].id
        return self._posed[key]

    def exact(self, posed: Posed, units: int = limits.ODDS_WORK) -> Odds:
        endings = None
        with without_cycle_collection(), suppress(TooMuchWork, RecursionError):
            endings = self._endings(posed, Budget(units))
        if endings is None:
            budget = f"the limit of {limits.ODDS_WORK:,} units of work"
            fail("too-much-work", f"An exact answer needs more than {budget}. Estimate it with `throwbook simulate`.")
        ways = endings.mapped(lambda ending: ending[0] if isinstance(ending[0], Stop) else plain(ending[0]))
        shares = {way: weight for way, weight in ways.weights.items() if not isinstance(way, Stop)}
        odds = Odds(
            {value: Fraction(weight, ways.whole) for value, weight in in_order(shares, self._ranks(posed)).items()},
            {way.reason: Fraction(weight, ways.whole) for way, weight in ways.weights.items() if isinstance(way, Stop)},
            Fraction(ways.missing(), ways.whole),
        )
        return self._worded(odds, odds.chances, posed)

    def _endings(self, posed: Posed, budget: Budget) -> Mass[Ending]:
        stage, whole = self._exact[bool(posed.dm)], self._ids(posed)[0]
        with suppress(world.Crowded):
            if world.CROWDED:
                plan = stage.plan(whole, budget)
                # A small program is soon specialised, so it is worth doing sooner.
                return stage.endings(plan, posed, budget, min(world.CROWDED, 12 * len(plan.reached())))
        from throwbook.odds.crowds import crowded_endings

        return crowded_endings(whole, posed, Machine(stage.source, maker=self.machine), budget)

    def estimate(self, rolls: int, seed: int, progress: Callable[[int], object] | None, posed: Posed) -> Estimate:
        from throwbook.odds.sampling import estimate

        counts, refusals = estimate(self._ids(posed)[0], posed, self._quiet_machine(posed), rolls, seed, progress)
        found = Estimate(in_order(Mass(counts).mapped(plain).weights, self._ranks(posed)), refusals, rolls, seed)
        return self._worded(found, found.counts, posed)

    def _ranks(self, posed: Posed) -> Mapping[str, int] | None:
        type_ = (posed.question or posed.rule).type
        return self.program.ranks[type_.id] if type_.sort == "scale" else None

    def _worded(self, found: Found, values: Collection[Plain], posed: Posed) -> Found:
        """A row that has only text is shown by that, unless two tables give its name to different texts."""
        type_, texts = (posed.question or posed.rule).type, dict[Plain, set[str]]()
        for id_ in type_.id.split("|") if type_.sort in ("outcome", "mixed") else ():
            for giver in self.program.givers(id_):
                for wording in () if giver.startswith("type/") else self.program.routines[giver].wordings:
                    if wording.name in values:
                        texts.setdefault(wording.name, set()).add(wording.text)
        found.texts = {name: " / ".join(sorted(each)) for name, each in texts.items()}
        return found

    def reach(self, posed: Posed) -> Reach:
        specialiser, (whole, rule) = Specialiser(self._quiet_machine(posed), posed.roots, "survey"), self._ids(posed)
        effects = specialiser.survey.of_routine(specialiser.for_inputs(whole, posed.frame).id)
        slots = specialiser.slots_read.get(rule, set())
        asked = Survey(self.program).of_body(posed.question.body).slots if posed.question else set()
        return Reach(slots | asked, effects.reads, effects.asks, REFEREE in effects.reads)

    def check_answers(self, rule: Routine, answers: Mapping[str, Plain]) -> None:
        """Each must be to a question that the rule can come to, and fit it."""
        reached, questions = [rule.id], dict[str, list[code.Declared]]()
        seen = set(reached)
        for id_ in reached:
            routine = self.program.routines[id_]
            for asked in find_all(code.Asked, *routine.body):
                questions.setdefault(asked.declared.name.lower(), []).append(asked.declared)
            reached += (fresh := [used for used in routine.uses if used.startswith("rule/") and used not in seen])
            seen.update(fresh)
        for name, answer in answers.items():
            if name not in questions:
                hint = did_you_mean(name, (each[0].name for each in questions.values()), "It asks")
                fail("bad-input", f"{rule.name} never asks {name}.{hint}")
            for declared in questions[name]:
                plain_value(answer, declared, declared.name, self.program)

    def row_chances(self, table: Routine) -> list[Fraction] | None:
        if (found := rows_alone(table, self.program)) is None:
            return None
        routine, rows = found
        routine = self.program.routines.setdefault(routine.id, routine)
        try:
            chances = self.exact(Posed(routine, None, [], ()), limits.ODDS_WORK // 20).chances
        except (ThrowbookError, Missing):
            return None
        return [chances.get(index, Fraction(0)) for index in range(rows)]
