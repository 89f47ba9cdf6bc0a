"""The chances of each way out of a loop."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, TypeAlias, TypeVar

from throwbook.base import limits
from throwbook.base.graphs import deepest_first
from throwbook.odds.solver import solve
from throwbook.odds.weights import NEGLIGIBLE, Budget, Mass, Numbers, TooMuchWork

State = TypeVar("State", bound=Hashable)
Exit = TypeVar("Exit", bound=Hashable)
Round: TypeAlias = Callable[[Mass[State]], tuple[Mass[State], Mass[Exit]]]
"""Gives the states that go round again, and the ways out."""
Course: TypeAlias = Callable[[Iterable[State]], set[Hashable]]
"""Gives the part of each state that decides whether the loop goes on."""

_MOST_STATES = 20_000
_MANY_ROUNDS = 8


def through_rows(
    rows: Mapping[State, tuple[Mass[State], Mass[Exit]]], budget: Budget, states: Mass[State]
) -> tuple[Mass[State], Mass[Exit]]:
    """One round, from what it comes to for each state alone."""
    taken = [(weight, rows[state]) for state, weight in states.weights.items()]
    out = Mass.mixed([(weight, ways) for weight, (_, ways) in taken if ways.weights], budget)
    onward = Mass.mixed([(weight, following) for weight, (following, _) in taken], budget)
    return onward.over(states.whole), out.over(states.whole)


class Chain(Generic[State, Exit]):
    """A loop that goes on until something holds."""

    def __init__(self, round_: Round[State, Exit], course: Course[State], budget: Budget, solvable: bool) -> None:
        self.round, self.course, self.budget, self.solvable = round_, course, budget, solvable

    def ways_out(self, start: Mass[State]) -> Mass[Exit]:
        """Round by round, and by equations once the same states keep coming back. What never ends is unresolved."""
        states, budget, spare = start, self.budget, self.budget.left // 10
        ways: list[Mass[Exit]] = []
        seen: set[State] = set()
        visits = enough = 0

        def less_left_than_one_in(many: int) -> bool:
            return sum(states.weights.values()) * start.whole * many <= sum(start.weights.values()) * states.whole

        while before := states.weights.keys():
            budget.spend(15 + len(before) // 2)
            states, out = self.round(states)
            states = states.reduced()
            ways.append(out)
            if self.solvable:
                seen |= before
                visits += len(before)
                if states.weights and (visits > 2 * len(seen) or before <= states.weights.keys()):
                    if rest := self._solved(states):
                        return Mass.sum((*ways, rest))
                    self.solvable = False
            if not enough and states.weights and less_left_than_one_in(NEGLIGIBLE):
                # Only a loop that may yet end is worth following further.
                enough, spare = len(ways), budget.left // 2
                if not self.solvable or self.course(before) <= self.course(states.weights):
                    break
            spent = budget.left < spare or 2 * states.whole.bit_length() > limits.ODDS_FRACTION_BITS
            if spent and states.weights and less_left_than_one_in(100):
                self.solvable = False
                return Mass.sum(ways[: enough or None])
        return Mass.sum(ways)

    def _solved(self, start: Mass[State]) -> Mass[Exit] | None:
        """Exactly, by how often each state is expected to come up. None if there are too many."""
        rows, spare = _Rows(self.round, self.budget), self.budget.left // 20
        sources: dict[int, dict[int | None, int]] = defaultdict(dict)
        for state, weight in start.weights.items():
            sources[rows.numbers[state]][None] = weight
        while (number := len(rows)) < len(rows.states):
            if number > _MOST_STATES or self.budget.left < 5 * spare:
                return None
            for following, weight in rows[number][0].weights.items():
                sources[following][number] = weight
        leaving = [number for number, (_, out) in rows.items() if out.weights]
        # The states with some way out, each as far as can be after those that lead to it.
        ending = deepest_first(leaving, lambda number: [each for each in sources[number] if each is not None])
        # Each unknown is the visits to a state over the whole of its moves, so that the equations are in whole numbers.
        equations = [(number, Mass(sources[number], rows[number][0].whole)) for number in ending]
        try:
            shares = solve(equations, self.budget, spare)
            ways = [
                (shares[number].weights[None] * rows[number][0].whole, rows[number][1].over(shares[number].whole))
                for number in leaving
            ]
            return Mass.mixed(ways, self.budget).over(start.whole).reduced()
        except TooMuchWork:
            return None


class _Rows(dict[int, tuple[Mass[int], Mass[Exit]]], Generic[State, Exit]):
    """What one round comes to from each state alone, by the states' numbers."""

    def __init__(self, round_: Round[State, Exit], budget: Budget) -> None:
        self.round, self.budget, self.numbers = round_, budget, Numbers[State]()
        self.states = self.numbers.in_order

    def numbered(self, states: Mass[State]) -> Mass[int]:
        numbers = map(self.numbers.__getitem__, states.weights)
        return Mass(dict(zip(numbers, states.weights.values(), strict=True)), states.whole)

    def __missing__(self, number: int) -> tuple[Mass[int], Mass[Exit]]:
        onward, out = self.round(Mass({self.states[number]: 1}))
        self.budget.spend(15 + len(onward.weights) // 3)
        return self.setdefault(number, (self.numbered(onward.reduced()), out))


class Rounds(Generic[State, Exit]):
    """A loop that goes round so many times. Once the same states keep coming back, each is followed just once."""

    def __init__(self, round_: Round[State, Exit], budget: Budget) -> None:
        self.round, self.budget = round_, budget
        self.ways_out: list[Mass[Exit]] = []
        self._rows = _Rows(round_, budget)
        self._seen: set[State] = set()
        self._visits = 0

    def after(self, rounds: int, states: Mass[State]) -> Mass[State]:
        while rounds and states.weights:
            if rounds >= _MANY_ROUNDS:
                if self._visits > 3 * len(self._seen):
                    return self._by_rows(rounds, self._rows.numbered(states))
                self._seen |= states.weights.keys()
                self._visits += len(states.weights)
            states, out = self.round(states)
            states, rounds = states.reduced(), rounds - 1
            self.ways_out.append(out)
        return states

    def _by_rows(self, rounds: int, states: Mass[int]) -> Mass[State]:
        for _ in range(rounds):
            self.budget.spend(8 + len(states.weights) // 2)
            states, out = through_rows(self._rows, self.budget, states)
            states = states.reduced()
            self.ways_out.append(out)
            if len(states.weights) > limits.ANSWERS:
                raise TooMuchWork
        return states.mapped(self._rows.states.__getitem__)
