"""The chances of each way out of a loop that goes on until something holds."""

from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import Generic, TypeVar

from throwbook.odds.solver import solve
from throwbook.odds.weights import Budget, Mass, TooMuchWork

State = TypeVar("State", bound=Hashable)
Exit = TypeVar("Exit", bound=Hashable)

_MOST_STATES = 20_000
_NEGLIGIBLE = 10**12


class Chain(Generic[State, Exit]):
    def __init__(self, round_: Callable[[Mass[State]], tuple[Mass[State], Mass[Exit]]], budget: Budget) -> None:
        """`round_` gives the states that go round again, and the ways out."""
        self.round, self.budget = round_, budget

    def solved(self, start: Mass[State]) -> Mass[Exit] | None:
        """Exactly, by how often each state is expected to come up. None if there are too many."""
        rows: dict[State, tuple[Mass[State], Mass[Exit]]] = {}
        spare, waiting = self.budget.left // 3, list(start.weights)
        for state in waiting:
            if state not in rows:
                if len(rows) > _MOST_STATES or self.budget.left < 2 * spare:
                    return None
                self.budget.spend(30)
                rows[state] = self.round(Mass({state: 1}))
                waiting += rows[state][0].weights
        sources: dict[State, dict[State | None, Fraction]] = {state: {} for state in rows}
        for state, (onward, _) in rows.items():
            for following, chance in onward.chances().items():
                sources[following][state] = chance
        order = self._ending(rows, sources)
        for state, chance in start.chances().items():
            sources[state][None] = chance
        try:
            visits = solve({state: sources[state] for state in order}, order, self.budget, spare)
        except TooMuchWork:
            return None
        return Mass.sum(
            Mass({way: weight * times.numerator for way, weight in out.weights.items()}, out.whole * times.denominator)
            for state, times in visits.items()
            if (out := rows[state][1]).weights
        ).reduced()

    def _ending(
        self, rows: dict[State, tuple[Mass[State], Mass[Exit]]], sources: dict[State, dict[State | None, Fraction]]
    ) -> list[State]:
        """The states from which there is a way out, each as far as can be after those that lead to it."""
        order: list[State] = []
        seen: set[State | None] = set()
        stack: list[tuple[list[State], Iterator[State | None]]] = [
            ([], (each for each in rows if rows[each][1].weights))
        ]
        while stack:
            earlier = next((each for each in stack[-1][1] if each not in seen), None)
            if earlier is None:
                order += stack.pop()[0]
            else:
                seen.add(earlier)
                stack.append(([earlier], iter(sources[earlier])))
        return order

    def followed(self, states: Mass[State]) -> Mass[Exit]:
        """Round by round, until next to nothing is left or the budget is nearly spent. The rest is unresolved."""
        ways: Mass[Exit] = Mass({})
        at_first, spare = Fraction(sum(states.weights.values()), states.whole), self.budget.left // 10
        while (left := Fraction(sum(states.weights.values()), states.whole) / at_first) * _NEGLIGIBLE > 1:
            if self.budget.left < spare and left * 100 < 1:
                break
            self.budget.spend(30 + len(ways.weights) // 2)
            states, out = self.round(states)
            states, ways = states.reduced(), Mass.sum((ways, out))
        return ways
