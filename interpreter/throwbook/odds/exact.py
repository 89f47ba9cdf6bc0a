"""The exact chances of each way that a call can end, including calls that lead back to themselves.

A rule that leads back to itself once on any way through gives linear equations, which are solved exactly. Failing
that, it is followed to a set depth, and what lies deeper is unresolved.
"""

from fractions import Fraction
from typing import TypeAlias, cast

from throwbook.base import limits
from throwbook.odds.dice_odds import DiceOdds
from throwbook.odds.liveness import Plan, Planned
from throwbook.odds.passes import Chunks, Ending, Invocation, NotLinear, Outcomes, Pass, Slots
from throwbook.odds.solver import solve
from throwbook.odds.weights import Mass, TooMuchWork
from throwbook.odds.world import World
from throwbook.program import code
from throwbook.program.values import Value

CROWDED = 400
"""With things in more states than this, the question is asked again of a program specialised for it."""

_DEPTHS = (1, 2, 4, 6, 8, 12, 16, 32, limits.CALL_DEPTH)
_NEGLIGIBLE = 10**12
_MOST_UNKNOWNS = 4_000
_MOST_PASSES_PER_CALL = 60

Unknown: TypeAlias = "tuple[Invocation, Ending]"


def endings_of(plan: Plan, arguments: Slots, world: World, chunks: Chunks) -> Mass[Ending]:
    def follow(depth: int | None) -> Mass[Ending]:
        return Calls(world, chunks, depth).endings((plan, arguments, world.start))

    try:
        return follow(None)
    except NotLinear:
        best = follow(_DEPTHS[0])
    try:
        for depth in _DEPTHS[1:]:
            best = best if (best.whole - sum(best.weights.values())) * _NEGLIGIBLE < best.whole else follow(depth)
    except (TooMuchWork, RecursionError):
        if 2 * sum(best.weights.values()) < best.whole:
            raise
    return best


class Calls:
    def __init__(self, world: World, chunks: Chunks, depth: int | None) -> None:
        """With a `depth`, loops of calls are followed that far. Without, they are solved."""
        self.world, self.chunks, self.depth = world, chunks, depth
        self.dice = DiceOdds(world.budget)
        self.drawn: dict[tuple[code.Source, Value], Outcomes] = {}
        self.endless: set[Planned] = set()
        self._known: dict[tuple[Invocation, int | None], Mass[Ending]] = {}
        self._systems: list[_System] = []

    def direct(self, call: Invocation) -> Mass[Ending]:
        self.world.budget.spend(20)
        return Pass(self, call[0], call[2]).run(call[1], call[2])

    def endings(self, call: Invocation) -> Mass[Ending]:
        plan = call[0]
        if self._systems and self._systems[-1].includes(plan):
            return self._systems[-1].unknowns(call) if plan.circular else self.direct(call)
        if (found := self._known.get((call, self.depth))) is None:
            found = self._known[call, self.depth] = self._circular(call) if plan.circular else self.direct(call)
        return found

    def _circular(self, call: Invocation) -> Mass[Ending]:
        if self.depth is None:
            self._systems.append(_System(self, call[0]))
            endings = self._systems[-1].solve(call)
            self._systems.pop()
            return endings
        if not self.depth:
            return Mass({})
        self.depth -= 1
        endings = self.direct(call)
        self.depth += 1
        return endings


class _System:
    """One unknown for each ending of each call in a loop."""

    def __init__(self, calls: Calls, head: Plan) -> None:
        self.calls, self.world, self.head = calls, calls.world, head
        self._leads_back: dict[Plan, bool] = {}
        self.endings: dict[Invocation, list[Ending]] = {}
        self.callers: dict[Invocation, dict[Invocation, None]] = {}
        self.waiting: dict[Invocation, None] = {}
        self.current: Invocation
        self._give_up_at = self.world.budget.left * 2 // 3
        """Leaves enough of the budget to follow the loop instead."""

    def includes(self, plan: Plan) -> bool:
        if plan not in self._leads_back:
            self.world.budget.spend(len(reached := plan.reached()))
            self._leads_back[plan] = self.head in reached
        return self._leads_back[plan]

    def unknowns(self, call: Invocation) -> Mass[Ending]:
        if call not in self.endings:
            self.endings[call], self.waiting[call] = [], None
        self.callers.setdefault(call, {})[self.current] = None
        return Mass({(end[0], self.world.marked(end[1], (call, end))): 1 for end in self.endings[call]})

    def solve(self, first: Invocation) -> Mass[Ending]:
        equations: dict[Unknown, dict[Unknown | None, Fraction]] = {}
        passes: dict[Invocation, int] = {}
        self.endings[first], self.waiting[first] = [], None
        while self.waiting:
            self.current = call = self.waiting.popitem()[0]
            passes[call] = passes.get(call, 0) + 1
            growing = passes[call] > _MOST_PASSES_PER_CALL or len(equations) + len(self.endings) > _MOST_UNKNOWNS
            if growing or self.world.budget.left < self._give_up_at:
                raise NotLinear
            found: dict[Ending, dict[Unknown | None, Fraction]] = {}
            for (result, heap), chance in self.calls.direct(call).chances().items():
                term = cast("Unknown | None", self.world.pending(heap))
                found.setdefault((result, self.world.marked(heap, None)), {})[term] = chance
            equations.update({(call, ending): terms for ending, terms in found.items()})
            if len(found) > len(self.endings[call]):
                self.endings[call] = list(found)
                self.waiting = {**self.callers.get(call, {}), **self.waiting}
        try:
            chances = solve(equations, reversed(equations), self.world.budget, self._give_up_at // 2)
        except TooMuchWork:
            raise NotLinear from None
        return Mass.of({ending: chances[first, ending] for ending in self.endings[first]})
