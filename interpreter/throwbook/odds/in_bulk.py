"""Takes many states at once, where they differ only in one number."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, cast

from throwbook.base import limits
from throwbook.odds.chunks import Slots
from throwbook.odds.convolving import Pairing
from throwbook.odds.moves import Outcomes, State, Way
from throwbook.odds.polynomials import added, power
from throwbook.odds.weights import Budget, Mass
from throwbook.odds.world import Heap
from throwbook.program.values import Value

Others: TypeAlias = tuple[Slots, Slots, Heap]
"""A state but for one slot: those before it, those after it, and the heap."""


def _others(state: State, slot: int) -> Others:
    return state[0][:slot], state[0][slot + 1 :], state[1]


def _with(others: Others, number: Value) -> State:
    return (*others[0], number, *others[1]), others[2]


def paired(ways: Sequence[Way], pairing: Pairing, budget: Budget) -> list[Way]:
    """Those that differ only in the number that is paired with the draw become one."""
    slot, groups = pairing.other, dict[tuple[Others, Outcomes], dict[Value, int]]()
    for state, outcomes, weight in ways:
        numbers, number = groups.setdefault((_others(state, slot), outcomes), {}), state[0][slot]
        numbers[number] = numbers.get(number, 0) + weight
    budget.spend(len(ways) // 2)
    found: list[Way] = []
    for (others, outcomes), numbers in groups.items():
        if len(numbers) > 2 and None not in numbers and None not in outcomes.weights:
            number, joined = pairing.joined(cast("Mass[int]", Mass(numbers)), cast("Mass[int]", outcomes), budget)
            numbers, outcomes = {number: 1}, cast(Outcomes, joined)
        found += [(_with(others, each), outcomes, weight) for each, weight in numbers.items()]
    return found


def added_up(
    states: Mass[State], slot: int, rounds: int, round_: Callable[[State], Mass[State] | None], budget: Budget
) -> Mass[State] | None:
    """After so many rounds that only add to one slot. None, if a round turns out to change anything else."""
    groups: dict[Others, dict[int, int]] = {}
    for state, weight in states.weights.items():
        groups.setdefault(_others(state, slot), {})[cast(int, state[0][slot])] = weight
    parts: list[Mass[State]] = []
    for others, numbers in groups.items():
        after = round_(_with(others, start := next(iter(numbers))))
        if not (after and after.weights) or any(_others(state, slot) != others for state in after.weights):
            return None
        gain = after.mapped(lambda state: cast(int, state[0][slot]) - start).reduced()
        if max(map(abs, numbers)) + rounds * max(map(abs, gain.weights)) > limits.NUMBER:
            return None
        totals = added(Mass(numbers, states.whole), power(gain, rounds, budget), budget)
        budget.spend(20 + len(totals.weights))
        parts.append(Mass({_with(others, total): weight for total, weight in totals.weights.items()}, totals.whole))
    return Mass.sum(parts).reduced()
