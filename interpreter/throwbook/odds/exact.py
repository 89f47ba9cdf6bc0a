"""The exact chances of each way that a call can end, including calls that lead back to themselves.

A rule that leads back to itself once on any way through is solved exactly, as a circle. Failing that, it is
followed to a set depth, and what lies deeper is unresolved.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeAlias

from throwbook.base import limits
from throwbook.odds.chunks import Chunks, Slots
from throwbook.odds.circles import Circle, circle_of
from throwbook.odds.liveness import Plan, Planned
from throwbook.odds.moves import Moves, State
from throwbook.odds.passes import Ending, Invocation, NotLinear, Parted, Pass
from throwbook.odds.weights import NEGLIGIBLE, Mass, TooMuchWork
from throwbook.odds.world import World
from throwbook.program.definitions import OnDemand
from throwbook.program.values import things_in

_DEPTHS = (1, 2, 4, 6, 8, 12, 16, 32, limits.CALL_DEPTH)
_DEEPEST_COUNTDOWN = 30
_FEW_CALLS = 20
_FEW_IN_A_CIRCLE = 2
_SLOW_CALL = 300
_MOST_MERGING = 10

Alike: TypeAlias = Mapping[Plan, Plan]
"""For some plans, another whose odds from the start are the same."""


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
        self._cost_alone: dict[Plan, int] = {}
        self._spent_merged: dict[Plan, int] = {}
        self._open: list[Invocation] = []
        self._going_round: set[Plan] = set()
        self._circles: dict[Plan, Circle] = OnDemand(lambda head: circle_of(head, self.direct, self.world))
        self._solving: list[Circle] = []

    def direct(self, call: Invocation) -> Mass[Ending]:
        self.world.budget.spend(20)
        return Pass(self, call[0], call[2]).run(Mass({call[1:]: 1}))

    def worth_merging(self, plan: Plan, calls: Sequence[Invocation]) -> Collection[Invocation]:
        """One is tried alone. If that is slow, the rest share one pass, in which their states can merge.

        Endings that are found alone can be used again, so that is done once merged passes have cost far more.
        """
        if len(calls) <= (_FEW_IN_A_CIRCLE if plan.circular else _FEW_CALLS) or self._solving:
            return ()
        unknown = [call for call in dict.fromkeys(calls) if (call, self.depth) not in self._known]
        if len(unknown) <= len(calls) // 3:
            return ()
        if plan not in self._cost_alone:
            before = self.world.budget.left
            self.endings(unknown.pop(len(unknown) // 2))
            self._cost_alone[plan] = before - self.world.budget.left
        if plan.circular and plan not in self._going_round:
            return ()
        cost, spent = self._cost_alone[plan], self._spent_merged.get(plan, 0)
        return {*unknown} if cost > _SLOW_CALL and _MOST_MERGING * cost * len(unknown) > spent else ()

    def merged(self, plan: Plan, starts: Mass[State]) -> Mass[Ending]:
        before = self.world.budget.left
        if plan.circular:
            endings = self._solved(plan, starts.mapped(lambda start: (plan, *start)))
        else:
            endings = Pass(self, plan, next(iter(starts.weights))[1]).run(starts)
        self._spent_merged[plan] = self._spent_merged.get(plan, 0) + before - self.world.budget.left
        return endings

    def endings(self, call: Invocation) -> Mass[Ending]:
        plan = call[0]
        if self._solving and plan in self._solving[-1].plans:
            return self._solving[-1].marks(call) if plan.circular else self.direct(call)
        if plan in self._alike and call[2] is self.world.start and not things_in(call[1]):
            call = self._alike[plan], call[1], call[2]
        if (found := self._known.get((call, self.depth))) is None:
            found = self._known[call, self.depth] = self._circular(call) if plan.circular else self.direct(call)
        return found

    def _circular(self, call: Invocation) -> Mass[Ending]:
        if self.depth is None:
            return self._ending_soon(call) or self._solved(call[0], Mass({call: 1}))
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
            with self.world.budget.sparing(0.5):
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

    def _solved(self, head: Plan, starts: Mass[Invocation]) -> Mass[Ending]:
        self._solving.append(circle := self._circles[head])
        try:
            return circle.solve(starts)
        finally:
            self._solving.pop()


class _GoesRound(Exception):
    pass
