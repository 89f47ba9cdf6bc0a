"""Adds what is drawn to a number in many states at once, as one convolution for each group of them."""

from collections.abc import Sequence
from operator import add
from typing import NamedTuple, cast

from throwbook.odds.liveness import Planned
from throwbook.odds.moves import Outcomes, State, Way
from throwbook.odds.weights import Budget, Mass
from throwbook.program import code


class Sum(NamedTuple):
    """A step that adds what was drawn to another slot, after which neither is needed."""

    other: int
    into: int


def sum_in(step: Planned, drawn: int) -> Sum | None:
    match step.statement:
        case code.Assign(int(into), code.Binary("+", code.Slot(left, ""), code.Slot(right, ""))) if left != right:
            forgotten = step.after.isdisjoint({left, right} - {into})
            return Sum(left + right - drawn, into) if forgotten and drawn in (left, right) else None
    return None


def convolved(ways: Sequence[Way], step: Sum, budget: Budget) -> Mass[State]:
    """The states after that step."""
    groups: dict[tuple[State, Outcomes], dict[int, int]] = {}
    for (slots, heap), outcomes, weight in ways:
        others = (*slots[: step.other], None, *slots[step.other + 1 :]), heap
        numbers, number = groups.setdefault((others, outcomes), {}), cast(int, slots[step.other])
        numbers[number] = numbers.get(number, 0) + weight
    parts: list[Mass[State]] = []
    for ((slots, heap), outcomes), numbers in groups.items():
        sums = Mass(numbers).combined(cast("Mass[int]", outcomes), add, budget)
        before, after = slots[: step.into], slots[step.into + 1 :]
        parts.append(Mass({((*before, each, *after), heap): ways for each, ways in sums.weights.items()}, sums.whole))
        budget.spend(len(numbers) + len(sums.weights))
    return Mass.sum(parts)
