"""Sets of whole numbers, and arithmetic on them. A result may hold too many numbers, but never too few."""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import gcd, inf
from typing import NamedTuple

from throwbook.base.words import listed

Stretch = tuple[float, float]

MOST_PAIRS = 4_000
_MOST_STRETCHES = 400
_LONGEST_CYCLE = 1_000
_HUGE = 1e15
_ROUNDS_FOLLOWED = 16
_NUMBERS_TOLD = 13


class Totals(NamedTuple):
    stretches: tuple[Stretch, ...]
    """In order, and apart from each other."""
    exact: bool = False
    """It comes from dice and plain numbers alone, and each of these can come up."""
    cycle: int = 0
    remainders: int = 0
    """With a cycle, a bit for each remainder that a number may leave. So `10 * n` has gaps whatever n is."""

    @property
    def low(self) -> float:
        return self.stretches[0][0]

    @property
    def high(self) -> float:
        return self.stretches[-1][1]

    @property
    def only(self) -> int | None:
        return int(self.low) if self.low == self.high else None

    def loosened(self) -> "Totals":
        return Totals(self.stretches, False, self.cycle, self.remainders) if self.exact else self

    def blurred(self) -> "Totals":
        return Totals(((self.low, self.high),), False, self.cycle, self.remainders)

    def numbers(self, most: int = _MOST_STRETCHES) -> list[int] | None:
        """Each one, if there are few."""
        if sum(high - low + 1 for low, high in self.stretches) > most:
            return None
        return [number for low, high in self.stretches for number in range(int(low), int(high) + 1)]

    def within(self, low: float, high: float) -> list[Stretch]:
        """Those between two ends. Of a long run that has a cycle, only the first few."""
        found = [(max(a, low), min(b, high)) for a, b in self.stretches if a <= high and b >= low]
        if not self.cycle or any(b - a == inf for a, b in found):
            return found
        tried = (number for a, b in found for number in range(int(a), int(b) + 1))
        fitting = (number for number in tried if self.remainders >> number % self.cycle & 1)
        return _merged((number, number) for number in islice(fitting, _NUMBERS_TOLD))

    def _remainders_of(self, cycle: int) -> int:
        found, whole = 0, (1 << cycle) - 1
        if self.cycle:
            for start in range(0, self.cycle, cycle):
                found |= self.remainders >> start
            return found & whole
        for low, high in self.stretches:
            found |= whole if high - low >= cycle else ((2 << int(high - low)) - 1) << int(low) % cycle
        return (found | found >> cycle) & whole

    def plus(self, other: "Totals") -> "Totals":
        if other is ZERO or self is ZERO:
            return self if other is ZERO else other
        if len(self.stretches) * len(other.stretches) > MOST_PAIRS:
            return self.blurred().plus(other.blurred())
        sums = [(a + c, b + d) for a, b in self.stretches for c, d in other.stretches]
        found = joined(sums, self.exact and other.exact)
        if (cycle := gcd(self.cycle, other.cycle)) < 2:
            return found
        mine, theirs, both = self._remainders_of(cycle), other._remainders_of(cycle), 0
        for shift in range(cycle):
            both |= theirs << shift if mine >> shift & 1 else 0
        return found._replace(cycle=cycle, remainders=(both | both >> cycle) & (1 << cycle) - 1)

    def negated(self) -> "Totals":
        cycle = self.cycle
        remainders = sum(1 << -each % cycle for each in range(cycle) if self.remainders >> each & 1)
        return Totals(tuple([(-high, -low) for low, high in reversed(self.stretches)]), self.exact, cycle, remainders)

    def held(self, low: float | None, high: float | None) -> "Totals":
        """With those past a bound moved to it."""
        low, high = -inf if low is None else low, inf if high is None else high
        if low <= self.low and self.high <= high:
            return self
        inside = joined([(min(max(a, low), high), min(max(b, low), high)) for a, b in self.stretches], self.exact)
        ends = [exactly(int(end)) for end in (low, high) if self.low < end < self.high]
        return union([inside._replace(cycle=self.cycle, remainders=self.remainders), *ends]) if ends else inside

    def times(self, other: "Totals") -> "Totals":
        if pairs := _pairs(self, other):
            return among([a * b for a, b in pairs], self.exact and other.exact)
        corners = [a * b if a and b else 0 for a in (self.low, self.high) for b in (other.low, other.high)]
        found = joined([(min(corners), max(corners))])
        cycle = gcd(*self.numbers() or [1]) * gcd(*other.numbers() or [1])
        cycle = cycle if cycle <= _LONGEST_CYCLE else gcd(cycle, _LONGEST_CYCLE)
        return found._replace(cycle=cycle, remainders=1) if cycle > 1 else found

    def divided(self, other: "Totals") -> "Totals":
        """Rounded down. Dividing by 0 gives nothing."""
        if quotients := [a // b for a, b in _pairs(self, other) if b]:
            return among(quotients, self.exact and other.exact)
        if parts := other.only:
            ends = [end * parts if abs(end) == inf else end // parts for end in (self.low, self.high)]
            return between(min(ends), max(ends))
        furthest = max(-self.low, self.high)
        return between(0 if min(self.low, other.low) >= 0 else -furthest, furthest)

    def remainder(self, other: "Totals") -> "Totals":
        if left := [a % b for a, b in _pairs(self, other) if b]:
            return among(left, self.exact and other.exact)
        return between(min(other.low + 1, 0), max(other.high - 1, 0))

    def added_up(self, count: "Totals") -> "Totals":
        """The sum of so many of these."""
        sums = []
        for low, high in (
            (count if len(count.stretches) <= _ROUNDS_FOLLOWED else count.blurred()).held(0, None).stretches
        ):
            more = self._repeated(0) if high == low else union([self, ZERO])._repeated(high - low)
            sums.append(self._repeated(low).plus(more))
        return union(sums) if count.exact else union(sums).loosened()

    def _repeated(self, count: float) -> "Totals":
        if count == inf:
            least = min((max(low, 1) for low, high in self.stretches if high > 0), default=0)
            beyond = between(least * _ROUNDS_FOLLOWED, inf) if self.low >= 0 else ANY
            return union([self._repeated(_ROUNDS_FOLLOWED), beyond._replace(exact=self.exact and self.low >= 0)])
        if count < 2:
            return self if count else ZERO
        if len(self.stretches) == 1 and not self.cycle:
            return joined([(self.low * count, self.high * count)], self.exact)
        half = self._repeated(count // 2)
        return half.plus(half).plus(self._repeated(count % 2))


def exactly(number: int) -> Totals:
    return Totals(((number, number),), True) if number else ZERO


def between(low: float | None, high: float | None) -> Totals:
    return Totals(((-inf if low is None else low, inf if high is None else high),))


def among(numbers: Iterable[int], exact: bool = True) -> Totals:
    return joined([(number, number) for number in set(numbers)], exact)


ZERO = Totals(((0, 0),), True)
ANY = between(None, None)
COUNT = between(0, None)


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    found: list[Stretch] = []
    for low, high in sorted(stretches):
        if found and low <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def joined(stretches: Sequence[Stretch], exact: bool = False) -> Totals:
    found = stretches if len(stretches) == 1 else _merged(stretches)
    low, high = found[0][0], found[-1][1]
    if _HUGE < abs(low) < inf or _HUGE < abs(high) < inf:
        return ANY
    return Totals(tuple(found), exact) if len(found) <= _MOST_STRETCHES else between(low, high)


def union(sets: Sequence[Totals]) -> Totals:
    found = joined([stretch for each in sets for stretch in each.stretches], all(each.exact for each in sets))
    if (cycle := gcd(*[each.cycle for each in sets])) < 2:
        return found
    remainders = 0
    for each in sets:
        remainders |= each._remainders_of(cycle)
    return found._replace(cycle=cycle, remainders=remainders)


def _pairs(left: Totals, right: Totals) -> list[tuple[int, int]]:
    """Every pair, if there are few."""
    lefts, rights = left.numbers() or [], right.numbers() or []
    return [(a, b) for a in lefts for b in rights] if len(lefts) * len(rights) <= MOST_PAIRS else []


def told(stretches: Iterable[Stretch]) -> str:
    def words(low: float, high: float) -> str:
        if low == -inf or high == inf:
            return "any number" if low == -high else f"{high} or less" if low == -inf else f"{low} or more"
        return f"{low} to {high}" if high - low > 2 else ", ".join(map(str, range(int(low), int(high) + 1)))

    return listed((words(*stretch) for stretch in islice(stretches, _NUMBERS_TOLD)), "and")
