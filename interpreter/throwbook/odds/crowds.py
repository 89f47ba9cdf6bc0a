"""Exact odds where things get into too many states for the program as it stands."""

from throwbook.odds.deferring import Deferring
from throwbook.odds.gathering import gathered, is_wide
from throwbook.odds.likeness import first_alike
from throwbook.odds.liveness import Plan
from throwbook.odds.passes import Ending
from throwbook.odds.running_totals import with_running_total
from throwbook.odds.specialising import Specialiser
from throwbook.odds.stages import Posed, Stage
from throwbook.odds.weights import Budget, Mass
from throwbook.program.definitions import Program
from throwbook.program.effects import Survey
from throwbook.runtime.machine import Machine


def crowded_endings(whole: str, posed: Posed, machine: Machine, budget: Budget) -> Mass[Ending]:
    """Each loop over things is written out, so that their fields are told apart and can be forgotten in turn."""
    specialiser = Specialiser(machine, posed.roots, "crowds", work=(work := budget.left // 4))
    routine = specialiser.for_inputs(whole, posed.frame)
    # All that it has written out is surveyed several times more.
    budget.spend(3 * (work - specialiser.budget.left))
    stage = Stage(specialiser.program, machine.maker)
    plan = stage.plan(routine.id, budget)
    if rearranged := _rearranged(plan, stage.chunks.machine.program, budget):
        stage = Stage(rearranged[0], machine.maker)
        plan = stage.plan(rearranged[1], budget)
    return stage.endings(plan, posed, budget, alike=first_alike(plan, stage.chunks.machine.program, budget))


def _rearranged(plan: Plan, pruned: Program, budget: Budget) -> tuple[Program, str] | None:
    """A program that can forget things sooner, with the routine to start from. None if there is nothing to gain."""
    plans = plan.reached()
    circles = any(each.circular for each in plans)
    if not circles and (totalled := with_running_total(plan.id, pruned, budget)):
        return totalled
    if not any(is_wide(each.block.body, every_call=True) for each in plans):
        return None
    program = pruned.extendable()
    whole, survey = plan.id if circles else Deferring(program, budget).copy(plan.id, ()), Survey(program)
    return program.with_routines(lambda id_: gathered(program.routines[id_], survey, every_call=True)), whole
