"""Exact odds where things get into too many states for the program as it stands."""

from throwbook.odds.gathering import gathered
from throwbook.odds.passes import Ending
from throwbook.odds.running_totals import with_running_total
from throwbook.odds.specialising import Specialiser
from throwbook.odds.stages import Posed, Stage
from throwbook.odds.weights import Budget, Mass
from throwbook.runtime.machine import Machine


def crowded_endings(whole: str, posed: Posed, machine: Machine, budget: Budget) -> Mass[Ending]:
    """Each loop over things is written out, so that their fields are told apart and can be forgotten in turn."""
    specialiser = Specialiser(machine, posed.roots, unrolling=True, work=(work := budget.left // 4))
    routine, made = specialiser.for_inputs(whole, posed.frame), specialiser.program
    # All that it has written out is surveyed several times more.
    budget.spend(3 * (work - specialiser.budget.left))
    stage = Stage(made.with_routines(lambda id_: gathered(made.routines[id_], specialiser.survey)), machine.maker)
    plan = stage.plan(routine.id, budget)
    circles = any(each.circular for each in plan.reached())
    if not circles and (totalled := with_running_total(plan.id, stage.chunks.machine.program, budget)):
        stage = Stage(totalled[0], machine.maker)
        plan = stage.plan(totalled[1], budget)
    return stage.endings(plan, posed, budget)
