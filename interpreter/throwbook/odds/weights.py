"""Chances as whole-number weights over one denominator, and the budget for working with them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from math import gcd, lcm
from operator import add
from typing import Generic, TypeVar

from throwbook.base import limits

Key = TypeVar("Key", bound=Hashable)
Other = TypeVar("Other", bound=Hashable)

NEGLIGIBLE = 10**12
"""What has no end is followed until no more than one part in so many is left."""


MOST_REWRITES = 12
"""Of one sort in one routine. Each reads the whole routine again, and none is counted against a budget."""


class TooMuchWork(Exception):
    pass


class Budget:
    """A unit is about a microsecond."""

    def __init__(self, units: int = limits.ODDS_WORK) -> None:
        self.left = units

    def spend(self, units: int) -> None:
        self.left -= units
        if self.left < 0:
            raise TooMuchWork

    @contextmanager
    def sparing(self, share: float) -> Iterator[None]:
        """For an attempt after which another way may have to be tried."""
        self.left -= (spared := int(max(self.left, 0) * share))
        try:
            yield
        finally:
            self.left = max(self.left, 0) + spared


def arithmetic(bits: int) -> int:
    """What one product and sum of whole numbers of this size counts as."""
    return 1 + bits // 1_000 + bits * bits // 4_000_000


class Mass(Generic[Key]):
    """The weights may come to less than the whole. The rest has gone elsewhere, or is unresolved."""

    __slots__ = ("weights", "whole")

    def __init__(self, weights: dict[Key, int], whole: int = 1) -> None:
        self.weights, self.whole = weights, whole

    @staticmethod
    def sum(parts: Iterable["Mass[Other]"]) -> "Mass[Other]":
        filled = [(1, part) for part in parts if part.weights]
        return filled[0][1] if len(filled) == 1 else Mass.mixed(filled)

    @staticmethod
    def mixed(parts: Sequence[tuple[int, "Mass[Other]"]], budget: Budget | None = None) -> "Mass[Other]":
        """The sum of so many times each."""
        weights: dict[Other, int] = {}
        whole = lcm(*{part.whole for _, part in parts})
        if budget and parts:
            products = len(parts) // 2 + sum([len(part.weights) for _, part in parts]) // 5
            budget.spend(products * arithmetic(whole.bit_length() + parts[0][0].bit_length()))
        for times, part in parts:
            scale = times * (whole // part.whole)
            for key, weight in part.weights.items():
                weights[key] = weights.get(key, 0) + weight * scale
        return Mass(weights, whole)

    def over(self, divisor: int) -> "Mass[Key]":
        return Mass(self.weights, self.whole * divisor)

    def bits(self) -> int:
        """About how long its weights are."""
        return max(self.whole, next(iter(self.weights.values()), 0)).bit_length()

    def missing(self) -> int:
        return self.whole - sum(self.weights.values())

    def reduced(self) -> "Mass[Key]":
        common = gcd(self.whole, *self.weights.values())
        if self.whole.bit_length() - common.bit_length() > limits.ODDS_FRACTION_BITS:
            raise TooMuchWork
        if common == 1:
            return self
        return Mass({key: weight // common for key, weight in self.weights.items()}, self.whole // common)

    def mapped(self, change: Callable[[Key], Other]) -> "Mass[Other]":
        weights: dict[Other, int] = {}
        for key, weight in self.weights.items():
            changed = change(key)
            weights[changed] = weights.get(changed, 0) + weight
        return Mass(weights, self.whole)

    def combined(self, other: "Mass[Key]", join: Callable[[Key, Key], Key], budget: Budget) -> "Mass[Key]":
        """Of two that are independent."""
        whole = self.whole * other.whole
        pairs = len(self.weights) * len(other.weights)
        budget.spend(2 + pairs * arithmetic(self.bits() + other.bits()) // 3 + (0 if join is add else pairs))
        weights: dict[Key, int] = {}
        for left, first in self.weights.items():
            for right, second in other.weights.items():
                key = join(left, right)
                weights[key] = weights.get(key, 0) + first * second
        return Mass(weights, whole)

    def repeated(self, count: int, join: Callable[[Key, Key], Key], nothing: Key, budget: Budget) -> "Mass[Key]":
        """Of so many that are independent and alike."""
        found = self if count else Mass({nothing: 1})
        for _ in range(count - 1):
            found = found.combined(self, join, budget)
        return found


class Numbers(dict[Key, int]):
    """Gives each key the next number when it is first asked for. Numbers are quicker to look up than states."""

    def __init__(self) -> None:
        self.in_order: list[Key] = []

    def __missing__(self, key: Key) -> int:
        self.in_order.append(key)
        return self.setdefault(key, len(self))
