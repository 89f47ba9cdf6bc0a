"""The exact chances of each way that a call can end, including calls that lead back to themselves.

A rule that leads back to itself once on any way through gives linear equations, which are solved exactly. Failing
that, it is followed to a set depth, and what lies deeper is unresolved.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias, cast

from throwbook.base import limits
from throwbook.odds.chunks import Chunks, Slots
from throwbook.odds.liveness import Plan, Planned
from throwbook.odds.moves import Moves, State
from throwbook.odds.passes import Ending, Invocation, NotLinear, Parted, Pass
from throwbook.odds.solver import solve
from throwbook.odds.weights import NEGLIGIBLE, Mass, TooMuchWork
from throwbook.odds.world import World
from throwbook.program.values import things_in

_DEPTHS = (1, 2, 4, 6, 8, 12, 16, 32, limits.CALL_DEPTH)
_MOST_UNKNOWNS = 4_000
_MOST_PASSES_PER_CALL = 60
_DEEPEST_COUNTDOWN = 30
_TRIED_ALONE = 3
_SLOW_CALL = 300

Alike: TypeAlias = Mapping[Plan, Plan]
"""For some plans, another whose odds from the start are the same."""
Unknown: TypeAlias = "tuple[Invocation, Ending]"


def endings_of(plan: Plan, arguments: Slots, world: World, chunks: Chunks, alike: Alike) -> Mass[Ending]:
    moves = Moves(world, chunks.machine)

    def follow(depth: int | None) -> "Mass[Ending]":
        return Calls(moves, chunks, depth, alike).endings((plan, arguments, world.start))

    try:
        return follow(None)
    except NotLinear:
        best = follow(_DEPTHS[0])
    try:
        for depth in _DEPTHS[1:]:
            best = best if best.missing() * NEGLIGIBLE < best.whole else follow(depth)
    except (TooMuchWork, RecursionError):
        if 2 * best.missing() > best.whole:
            raise
    return best


class Calls:
    def __init__(self, moves: Moves, chunks: Chunks, depth: int | None, alike: Alike) -> None:
        """With a `depth`, loops of calls are followed that far. Without, they are solved."""
        self.world, self.moves, self.chunks, self.depth = moves.world, moves, chunks, depth
        self._alike = alike
        self.parted: dict[Mass[Ending], Parted] = {}
        self.endless: set[Planned] = set()
        self._known: dict[tuple[Invocation, int | None], Mass[Ending]] = {}
        self._spent_merged: dict[Plan, int] = {}
        self._open: list[Invocation] = []
        self._going_round: set[Plan] = set()
        self._systems: list[_System] = []

    def direct(self, call: Invocation) -> Mass[Ending]:
        self.world.budget.spend(20)
        return Pass(self, call[0], call[2]).run(Mass({call[1:]: 1}))

    def worth_merging(self, plan: Plan, calls: Sequence[Invocation]) -> Collection[Invocation]:
        """A few are tried alone. If that is slow, the rest share one pass, in which their states can merge.

        Endings that are found alone can be used again, so that is done once merged passes have cost as much.
        """
        unknown = [call for call in dict.fromkeys(calls) if (call, self.depth) not in self._known]
        if self._systems or plan.circular or len(unknown) < max(len(calls) // 3, _TRIED_ALONE):
            return ()
        for _ in range(_TRIED_ALONE):
            before = self.world.budget.left
            self.endings(unknown.pop())
        cost = before - self.world.budget.left
        return {*unknown} if cost > _SLOW_CALL and cost * len(unknown) > self._spent_merged.get(plan, 0) else ()

    def merged(self, plan: Plan, starts: Mass[State]) -> Mass[Ending]:
        before = self.world.budget.left
        endings = Pass(self, plan, next(iter(starts.weights))[1]).run(starts)
        self._spent_merged[plan] = self._spent_merged.get(plan, 0) + before - self.world.budget.left
        return endings

    def endings(self, call: Invocation) -> Mass[Ending]:
        plan = call[0]
        if self._systems and self._systems[-1].includes(plan):
            return self._systems[-1].unknowns(call) if plan.circular else self.direct(call)
        if plan in self._alike and call[2] is self.world.start and not things_in(call[1]):
            call = self._alike[plan], call[1], call[2]
        if (found := self._known.get((call, self.depth))) is None:
            found = self._known[call, self.depth] = self._circular(call) if plan.circular else self.direct(call)
        return found

    def _circular(self, call: Invocation) -> Mass[Ending]:
        if self.depth is None:
            return self._ending_soon(call) or self._solved(call)
        if not self.depth:
            return Mass({})
        self.depth -= 1
        endings = self.direct(call)
        self.depth += 1
        return endings

    def _ending_soon(self, call: Invocation) -> Mass[Ending] | None:
        """A rule that counts down to its end needs no equations. None, if it is no such rule, or is slow to end."""
        if self._open:
            return self._counting_down(call)
        if call[0] in self._going_round:
            return None
        try:
            with self.world.budget.sparing_half():
                return self._counting_down(call)
        except (_GoesRound, TooMuchWork):
            self.world.abandon()
            self._going_round.add(call[0])
            return None

    def _counting_down(self, call: Invocation) -> Mass[Ending]:
        if call in self._open or len(self._open) > _DEEPEST_COUNTDOWN or call[0] in self._going_round:
            raise _GoesRound
        self._open.append(call)
        try:
            return self.direct(call)
        finally:
            self._open.pop()

    def _solved(self, call: Invocation) -> Mass[Ending]:
        self._systems.append(_System(self, call[0]))
        endings = self._systems[-1].solve(call)
        self._systems.pop()
        return endings


class _GoesRound(Exception):
    pass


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
        equations: dict[Unknown, Mass[Unknown | None]] = {}
        passes: dict[Invocation, int] = {}
        self.endings[first], self.waiting[first] = [], None
        while self.waiting:
            self.current = call = self.waiting.popitem()[0]
            passes[call] = passes.get(call, 0) + 1
            growing = passes[call] > _MOST_PASSES_PER_CALL or len(equations) + len(self.endings) > _MOST_UNKNOWNS
            if growing or self.world.budget.left < self._give_up_at:
                raise NotLinear
            found: dict[Ending, dict[Unknown | None, int]] = {}
            for (result, heap), weight in (ways := self.calls.direct(call)).weights.items():
                term = cast("Unknown | None", self.world.pending(heap))
                found.setdefault((result, self.world.marked(heap, None)), {})[term] = weight
            equations.update({(call, ending): Mass(terms, ways.whole) for ending, terms in found.items()})
            if len(found) > len(self.endings[call]):
                self.endings[call] = list(found)
                self.waiting = {**self.callers.get(call, {}), **self.waiting}
        try:
            chances = solve(reversed(equations.items()), self.world.budget, self._give_up_at // 2)
        except TooMuchWork:
            raise NotLinear from None
        return Mass.sum(chances[first, end].mapped(lambda _: end) for end in self.endings[first]).reduced()  # noqa: B023
