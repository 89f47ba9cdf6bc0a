"""Evaluates expressions in any one of the many states that a rule may be in."""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

from throwbook.base import limits
from throwbook.base.tree import Node
from throwbook.odds.relevance import REFEREE, Reads
from throwbook.runtime.things import Evaluate, Pool, Run, Thing

Cell = tuple[Thing, str, str]
"""A thing, one of its keys, and the name under which that is live."""
Heap = frozenset[tuple[Cell, Any]]
"""The cells that differ from how they started."""
State = tuple[tuple[Any, ...], Heap]
"""A frame's slots, and the heap."""
Chances = dict[Any, Fraction]

CERTAIN = Fraction(1)
UNCHANGED: Heap = frozenset()
PENDING = "#pending"
"""Marks a state whose chance is a multiple of one that is still to be solved for."""

_SUMS = {"+": operator.add, "-": operator.sub}


class TooMuchWork(Exception):
    pass


def add(chances: Chances, key: Any, chance: Fraction) -> None:
    earlier = chances.get(key)
    chances[key] = chance if earlier is None else earlier + chance
    if len(chances) > limits.ANSWERS:
        raise TooMuchWork


def arithmetic_work(bits: int) -> int:
    """What one product and sum of fractions of this size counts as."""
    if bits > limits.ODDS_FRACTION_BITS:
        raise TooMuchWork
    return 2 + bits // 100 + bits * bits // 200_000


def both(first: Fraction, second: Fraction) -> Fraction:
    return first if second is CERTAIN else second if first is CERTAIN else first * second


@lru_cache(maxsize=256)
def pool_chances(pool: Pool) -> tuple[tuple[int, Fraction], ...]:
    import icepool

    count, sides, keep, kept = pool
    if not count or (keep and not kept):
        return ((0, CERTAIN),)
    die: Any = icepool.d6 * 10 + icepool.d6 if sides == 66 else icepool.d(sides)
    total = getattr(die, keep)(count, kept) if keep and kept < count else count @ die
    return tuple((int(value), Fraction(ways, total.denominator())) for value, ways in total.items())


def pool_work(pool: Pool) -> int:
    """Roughly what icepool will spend on a pool, in units of work."""
    count, sides, keep, kept = pool
    if keep and kept < count:
        return count * count * kept * sides * sides // 20
    return (count * sides) ** 2 * (count > 1) // 40 + count * sides * (1 + int(count * math.log2(sides + 1)) // 300)


class World(Run):
    """Holds the things in one state at a time. As a Run, it plays out each way that an expression's dice can fall."""

    __slots__ = ("_choices", "_compiled", "_heap", "_originals", "_pools", "_replayed", "budget", "reads", "referee")

    def __init__(self, reads: Reads, dm: int) -> None:
        super().__init__(dm=dm)
        self.reads, self.budget = reads, limits.ODDS_WORK
        self.referee = Thing("", {REFEREE: False, PENDING: None}, "", "")
        self._heap = UNCHANGED
        self._originals: dict[Cell, Any] = {}
        self._choices: list[list[Any]] = []
        self._replayed = 0
        self._pools: set[Pool] = set()
        self._compiled: dict[tuple[int, str], Evaluate] = {}

    def work(self, amount: int) -> None:
        self.budget -= amount
        if self.budget < 0:
            raise TooMuchWork

    def compiled(self, node: Node, make: Callable[[Node], Any], role: str = "") -> Evaluate:
        key = id(node), role
        if key not in self._compiled:
            self._compiled[key] = make(node)
        return self._compiled[key]

    def written(self, heap: Heap, cell: Cell, value: Any) -> Heap:
        cells = dict(heap)
        if cell not in self._originals:
            self._originals[cell] = cell[0].fields.get(cell[1])
        cells[cell] = value
        if value == self._originals[cell]:
            del cells[cell]
        return frozenset(cells.items())

    def read(self, heap: Heap, name: str) -> Any:
        """One of the referee's own cells."""
        return next((value for cell, value in heap if cell[2] == name), None)

    def mark(self, heap: Heap, name: str, value: Any) -> Heap:
        return self.written(heap, (self.referee, name, name), value)

    def evaluate(self, expression: Evaluate, state: State) -> Any:
        slots, heap = state
        if heap is not self._heap:
            for cell, _ in self._heap:
                cell[0].fields[cell[1]] = self._originals[cell]
            for cell, value in heap:
                cell[0].fields[cell[1]] = value
            self._heap = heap
        self.steps = 0
        value = expression([self, *slots[1:]])
        self.work(1 + (self.steps + len(heap)) // 8)
        return value

    def values(self, node: Node, compile_: Callable[[Node], Evaluate], state: State) -> Chances:
        """The chance of each value of an expression."""
        rolls = self.reads.rolls(node)
        if node["op"] == "dice" and node["count"]["op"] == "constant":
            return dict(self.pool((max(node["count"]["value"], 0), node["sides"], node["keep"], node["kept"])))
        if rolls and node["op"] in _SUMS:
            sides = (self.values(node[side], compile_, state) for side in ("left", "right"))
            return self.combined(_SUMS[node["op"]], *sides)
        return self.chances(self.compiled(node, compile_), rolls, state)

    def combined(self, apply: Callable[[Any, Any], Any], lefts: Chances, rights: Chances) -> Chances:
        bits = sum(next(iter(side.values())).denominator.bit_length() for side in (lefts, rights))
        self.work(len(lefts) * len(rights) * arithmetic_work(bits))
        found: Chances = {}
        for left, first in lefts.items():
            for right, second in rights.items():
                add(found, apply(left, right), both(first, second))
        return found

    def chances(self, expression: Evaluate, rolls: bool, state: State) -> Chances:
        if not rolls:
            return {self.evaluate(expression, state): CERTAIN}
        found: Chances = {}
        choices = self._choices
        choices.clear()
        while True:
            self._replayed = 0
            value = self.evaluate(expression, state)
            chance = choices[0][0][choices[0][1]][1] if choices else CERTAIN
            for outcomes, index in choices[1:]:
                chance *= outcomes[index][1]
            self.work(len(choices))
            add(found, value, chance)
            while choices and choices[-1][1] + 1 == len(choices[-1][0]):
                choices.pop()
            if not choices:
                return found
            choices[-1][1] += 1

    def pool(self, pool: Pool) -> tuple[tuple[int, Fraction], ...]:
        if pool not in self._pools:
            self.work(pool_work(pool))
            self._pools.add(pool)
        return pool_chances(pool)

    def total(self, pool: Pool) -> int:
        if self._replayed == len(self._choices):
            self._choices.append([self.pool(pool), 0])
        outcomes, index = self._choices[self._replayed]
        self._replayed += 1
        return int(outcomes[index][0])
