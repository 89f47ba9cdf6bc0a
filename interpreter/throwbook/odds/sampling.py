"""Estimates the answer to a question by rolling many times."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Refused, fail
from throwbook.base.tree import Node
from throwbook.odds.answer import in_order, ranks_for
from throwbook.runtime.dice import RandomDice, physical, total_of
from throwbook.runtime.program import Program
from throwbook.runtime.things import Frame, Pool, Run, as_text

CONFIDENCE = 0.95
_Z = 1.959964
_LARGEST_LISTED_POOL = 1_300
_LISTED_POOLS = 200
_BATCH = 2_000


@dataclass(frozen=True)
class Estimate:
    counts: dict[Any, int]
    refusals: dict[str, int]
    rolls: int
    seed: int

    def interval(self, count: int) -> tuple[float, float]:
        """Wilson's score interval for something seen `count` times."""
        centre = (count + _Z**2 / 2) / (self.rolls + _Z**2)
        half = _Z * math.sqrt(count * (self.rolls - count) / self.rolls + _Z**2 / 4) / (self.rolls + _Z**2)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def mean(self) -> tuple[float, float] | None:
        """For numbers: the mean, and how far either side its interval reaches."""
        if not self.counts or any(type(value) is not int for value in self.counts):
            return None
        rolls = sum(self.counts.values())
        mean = sum(value * count for value, count in self.counts.items()) / rolls
        variance = sum((value - mean) ** 2 * count for value, count in self.counts.items()) / max(rolls - 1, 1)
        return mean, _Z * math.sqrt(variance / rolls)

    def as_json(self) -> dict[str, Any]:
        def shares(counts: dict[Any, int]) -> dict[str, Any]:
            return {
                as_text(value): {"count": count, "share": count / self.rolls, "interval": self.interval(count)}
                for value, count in counts.items()
            }

        found = {"estimate": shares(self.counts), "rolls": self.rolls, "seed": self.seed, "confidence": CONFIDENCE}
        if mean := self.mean:
            found["mean"] = {"value": mean[0], "interval": (mean[0] - mean[1], mean[0] + mean[1])}
        return {**found, "refusals": shares(self.refusals)} if self.refusals else found


class _Sampler(Run):
    """Draws a small pool's total in one go, from a list of every way that it can fall."""

    __slots__ = ("_fraction", "_totals")

    def __init__(self, seed: int) -> None:
        generator = random.Random(seed)
        super().__init__(RandomDice(generator.getrandbits(64)))
        self._fraction = generator.random
        self._totals: dict[Pool, list[int]] = {}

    def total(self, pool: Pool) -> int:
        totals = self._totals.get(pool)
        if totals:
            return totals[int(self._fraction() * len(totals))]
        count, sides = physical(pool[0], pool[1])
        if count < 11 and sides**count <= _LARGEST_LISTED_POOL and len(self._totals) < _LISTED_POOLS:
            ways = product(range(1, sides + 1), repeat=count)
            self._totals[pool] = [total_of(list(faces), *pool[1:]) for faces in ways]
        self.spend(count, ())
        return total_of(self.dice.faces(count, sides, ""), *pool[1:])


def estimate(
    program: Program,
    rule: str,
    start: Frame,
    question: Node | None,
    dm: int,
    rolls: int,
    seed: int,
    progress: Callable[[int], object] | None,
) -> Estimate:
    run, body = _Sampler(seed), program.rules[rule]
    asked = question and program.compiler(rule)(question["value"])
    spare = [None] * question["size"] if question else []
    counts: dict[Any, int] = {}
    refusals: dict[str, int] = {}
    start[0], journal = run, run.journal
    for done in range(0, rolls, _BATCH):
        batch = min(_BATCH, rolls - done)
        for _ in range(batch):
            frame = start.copy()
            run.steps, run.dm = 0, dm
            try:
                value = body(frame)
                if asked:
                    value = asked([*frame, value, *spare])
                counts[value] = counts.get(value, 0) + 1
            except Refused as refusal:
                refusals[refusal.reason] = refusals.get(refusal.reason, 0) + 1
                run.chain.clear()
            while journal:
                thing, key, thing_was = journal.pop()
                thing.fields[key] = thing_was
        if len(counts) + len(refusals) > limits.ANSWERS:
            fail("limit", f"This has more than the limit of {limits.ANSWERS:,} different answers. Ask about a range.")
        if progress:
            progress(batch)
    return Estimate(in_order(counts, ranks_for(program, rule, question)), refusals, rolls, seed)
