"""The exact endings of calls that lead back to themselves, once on any way through.

Each call within the circle is not followed, but leaves a mark on the heap that stands for it.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from typing import TypeAlias, cast

from throwbook.base.graphs import deepest_first
from throwbook.odds.chains import Chain, through_rows
from throwbook.odds.liveness import Plan
from throwbook.odds.passes import Ending, Invocation, NotLinear
from throwbook.odds.solver import solve
from throwbook.odds.weights import Mass, TooMuchWork
from throwbook.odds.world import World
from throwbook.program.definitions import OnDemand
from throwbook.program.effects import MADE

_MOST_UNKNOWNS = 4_000
_MOST_PASSES_PER_CALL = 60
_FOR_FOLLOWING = 0.3
"""The share of the budget that is kept for following the calls to a depth instead."""

Once: TypeAlias = Callable[[Invocation], Mass[Ending]]
"""Makes one pass through a call."""
Unknown: TypeAlias = "tuple[Invocation, Ending]"


class Circle(ABC):
    def __init__(self, plans: set[Plan], once: Once, world: World) -> None:
        self.plans, self.once, self.world = plans, once, world

    @abstractmethod
    def marks(self, call: Invocation) -> Mass[Ending]:
        """In place of the endings of a call within the circle."""

    @abstractmethod
    def solve(self, starts: Mass[Invocation]) -> Mass[Ending]: ...


def circle_of(head: Plan, once: Once, world: World) -> Circle:
    callers: dict[Plan, list[Plan]] = {}
    for plan in head.reached():
        world.budget.spend(2 + len(plan.callees))
        for callee in plan.callees:
            callers.setdefault(callee, []).append(plan)
    plans = {*deepest_first([head], lambda plan: callers.get(plan, []))}
    # Rounds that make things seldom come back to a state, and are better followed to a depth.
    is_a_loop = MADE not in head.block.entry and all(plans.isdisjoint(each.awaited) for each in plans)
    return (_Relay if is_a_loop else _Equations)(plans, once, world)


class _Relay(Circle):
    """No call has anything left to do after the next, so they are the rounds of a loop."""

    def __init__(self, plans: set[Plan], once: Once, world: World) -> None:
        super().__init__(plans, once, world)
        self._passes = OnDemand(self._pass)

    def marks(self, call: Invocation) -> Mass[Ending]:
        return Mass({(None, self.world.marked(self.world.start, call)): 1})

    def solve(self, starts: Mass[Invocation]) -> Mass[Ending]:
        budget = self.world.budget
        round_ = partial(through_rows, self._passes, budget)
        try:
            with budget.sparing(_FOR_FOLLOWING):
                return Chain(round_, set, budget, solvable=True).ways_out(starts).reduced()
        except TooMuchWork:
            self.world.abandon()
            raise NotLinear from None

    def _pass(self, call: Invocation) -> tuple[Mass[Invocation], Mass[Ending]]:
        """The calls that it goes on to, and the ways that it ends by itself."""
        ways = self.once(call)
        ended = {ending: weight for ending, weight in ways.weights.items() if not self.world.pending(ending[1])}
        onward = Mass({ending: weight for ending, weight in ways.weights.items() if ending not in ended}, ways.whole)
        return onward.mapped(lambda ending: cast(Invocation, self.world.pending(ending[1]))), Mass(ended, ways.whole)


class _Equations(Circle):
    """One unknown for each ending of each call."""

    endings: dict[Invocation, list[Ending]]
    callers: dict[Invocation, dict[Invocation, None]]
    waiting: dict[Invocation, None]
    current: Invocation

    def marks(self, call: Invocation) -> Mass[Ending]:
        if call not in self.endings:
            self.endings[call], self.waiting[call] = [], None
        self.callers.setdefault(call, {})[self.current] = None
        return Mass({(end[0], self.world.marked(end[1], (call, end))): 1 for end in self.endings[call]})

    def solve(self, starts: Mass[Invocation]) -> Mass[Ending]:
        equations: dict[Unknown, Mass[Unknown | None]] = {}
        passes: dict[Invocation, int] = {}
        self.endings, self.callers = {call: [] for call in starts.weights}, {}
        self.waiting = dict.fromkeys(starts.weights)
        # Enough of the budget is left to follow the calls instead.
        give_up_at = self.world.budget.left * 2 // 3
        while self.waiting:
            self.current = call = self.waiting.popitem()[0]
            passes[call] = passes.get(call, 0) + 1
            growing = passes[call] > _MOST_PASSES_PER_CALL or len(equations) + len(self.endings) > _MOST_UNKNOWNS
            if growing or self.world.budget.left < give_up_at:
                raise NotLinear
            found: dict[Ending, dict[Unknown | None, int]] = {}
            for (result, heap), weight in (ways := self.once(call)).weights.items():
                term = cast("Unknown | None", self.world.pending(heap))
                found.setdefault((result, self.world.marked(heap, None)), {})[term] = weight
            equations.update({(call, ending): Mass(terms, ways.whole) for ending, terms in found.items()})
            if len(found) > len(self.endings[call]):
                self.endings[call] = list(found)
                self.waiting = {**self.callers.get(call, {}), **self.waiting}
        try:
            chances = solve(reversed(equations.items()), self.world.budget, give_up_at // 2)
        except TooMuchWork:
            raise NotLinear from None
        parts = [
            (weight, chances[call, end].mapped(lambda _: end))  # noqa: B023
            for call, weight in starts.weights.items()
            for end in self.endings[call]
        ]
        return Mass.mixed(parts).over(starts.whole).reduced()
