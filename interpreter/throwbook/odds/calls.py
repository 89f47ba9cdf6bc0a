"""The chances of each way that a call can end, including calls that lead back to themselves.

A rule that leads back to itself once on any way through gives linear equations, which are solved exactly. Failing
that, it is followed to a set depth, and what lies deeper is counted as unresolved.
"""

from fractions import Fraction
from typing import Any

from throwbook.odds.exact import Call, Pass, Stop
from throwbook.odds.relevance import Plan
from throwbook.odds.world import CERTAIN, PENDING, UNCHANGED, Cell, Chances, State, World, add, arithmetic_work
from throwbook.runtime.program import Program

_MOST_UNKNOWNS = 4_000
_MOST_PASSES_PER_CALL = 60
_UNRESOLVED = UNCHANGED, Stop(None)

Equations = dict[Any, Chances]
"""Each unknown chance as multiples of others, with the plain number under the key None."""


class NotLinear(Exception):
    """The loop gives no set of linear equations small enough to solve."""


class Calls:
    def __init__(self, program: Program, world: World, watched: set[Cell], depth: int | None) -> None:
        """With a `depth`, loops of calls are followed that far. Without, they are solved."""
        self.program, self.world, self.watched, self.depth = program, world, watched, depth
        self._known: dict[tuple[Call, int | None], Chances] = {}
        self._systems: list[_System] = []

    def exits(self, plan: Plan, start: State) -> Chances:
        self.world.work(10)
        return Pass(self.program, self.world, self.watched, plan, self._endings).run(start)

    def direct(self, call: Call) -> Chances:
        endings: Chances = {}
        for ((_, heap), result), chance in self.exits(call[0], call[1:]).items():
            add(endings, (heap, result), chance)
        return endings

    def _endings(self, call: Call) -> Chances:
        plan = call[0]
        if self._systems and self._systems[-1].includes(plan):
            return self._systems[-1].unknowns(call) if plan.circular else self.direct(call)
        if (call, self.depth) not in self._known:
            self._known[call, self.depth] = self._circular(call) if plan.circular else self.direct(call)
        return self._known[call, self.depth]

    def _circular(self, call: Call) -> Chances:
        if self.depth is None:
            return self._solved(call)
        if not self.depth:
            return {_UNRESOLVED: CERTAIN}
        self.depth -= 1
        endings = self.direct(call)
        self.depth += 1
        return endings

    def _solved(self, call: Call) -> Chances:
        # The chance that an outer system still has to solve for passes through this one untouched.
        outer = self.world.read(call[2], PENDING)
        self._systems.append(_System(self, call[0]))
        endings = self._systems[-1].solve((call[0], call[1], self.world.mark(call[2], PENDING, None)))
        self._systems.pop()
        if never := 1 - sum(endings.values()):
            add(endings, _UNRESOLVED, Fraction(never))
        return {(self.world.mark(heap, PENDING, outer), result): chance for (heap, result), chance in endings.items()}


class _System:
    """One unknown for each ending of each call in a loop."""

    def __init__(self, calls: Calls, head: Plan) -> None:
        self.calls, self.world, self.head = calls, calls.world, head
        self._leads_back: dict[Plan, bool] = {}
        self.endings: dict[Call, dict[Any, None]] = {}
        self.callers: dict[Call, dict[Call, None]] = {}
        self.waiting: dict[Call, None] = {}
        self.current: Call
        self._give_up_at = self.world.budget * 2 // 3
        """Leaves enough of the budget to follow the loop instead."""

    def includes(self, plan: Plan) -> bool:
        if plan not in self._leads_back:
            reached, fresh = set[Plan](), {plan}
            while fresh:
                reached |= fresh
                fresh = set[Plan]().union(*(each.callees for each in fresh)) - reached
            self.world.work(len(reached))
            self._leads_back[plan] = self.head in reached
        return self._leads_back[plan]

    def unknowns(self, call: Call) -> Chances:
        if self.world.read(call[2], PENDING) is not None:
            raise NotLinear
        if call not in self.endings:
            self.endings[call], self.waiting[call] = {}, None
        self.callers.setdefault(call, {})[self.current] = None
        return {(self.world.mark(end[0], PENDING, (call, end)), end[1]): CERTAIN for end in self.endings[call]}

    def solve(self, first: Call) -> Chances:
        equations: Equations = {}
        passes: dict[Call, int] = {}
        self.endings[first], self.waiting[first] = {}, None
        while self.waiting:
            self.current = call = self.waiting.popitem()[0]
            passes[call] = passes.get(call, 0) + 1
            growing = passes[call] > _MOST_PASSES_PER_CALL or len(equations) + len(self.endings) > _MOST_UNKNOWNS
            if growing or self.world.budget < self._give_up_at:
                raise NotLinear
            found: Equations = {}
            for (heap, result), chance in self.calls.direct(call).items():
                ending = self.world.mark(heap, PENDING, None), result
                add(found.setdefault(ending, {}), self.world.read(heap, PENDING), chance)
            equations.update({(call, ending): terms for ending, terms in found.items()})
            if len(found) > len(self.endings[call]):
                self.endings[call] = dict.fromkeys(found)
                self.waiting = {**self.callers.get(call, {}), **self.waiting}
        self._eliminate(equations)
        return {ending: equations[first, ending][None] for ending in self.endings[first]}

    def _eliminate(self, equations: Equations) -> None:
        users: dict[Any, set[Any]] = {}
        for unknown, terms in equations.items():
            for term in terms:
                users.setdefault(term, set()).add(unknown)
        for unknown in reversed(equations):
            if self.world.budget < self._give_up_at // 2:
                raise NotLinear
            terms = equations[unknown]
            if itself := terms.pop(unknown, 0):
                terms.update({term: share / (1 - itself) for term, share in terms.items()})
            for user in users.pop(unknown, set()) - {unknown}:
                factor = equations[user].pop(unknown)
                self.world.work(len(terms) * arithmetic_work(factor.denominator.bit_length()))
                for term, share in terms.items():
                    add(equations[user], term, factor * share)
                    users.setdefault(term, set()).add(user)
