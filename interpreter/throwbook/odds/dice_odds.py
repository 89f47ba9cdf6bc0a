"""The chances of what some dice come to, without listing the ways that they can fall."""

import math
import operator
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from functools import reduce
from typing import TypeAlias

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.odds.polynomials import added, power
from throwbook.odds.weights import Budget, Key, Mass, arithmetic
from throwbook.program.dice import DiceSum, Pool, Suffix

Faces = tuple[int, ...]
"""Highest first."""
Figures = tuple[int | None, ...]
"""One for each tally. None is the highest or the lowest of no faces."""
Score: TypeAlias = Callable[[Faces], Key]
Join: TypeAlias = Callable[[Key, Key], Key]
"""The score of some faces, from those of two parts of them."""

NEGLIGIBLE = 1e-13
"""Dice that explode are followed until the chance of their going on is less than this."""
_JOIN: dict[str, Callable[[int, int], int]] = {
    "sum": operator.add,
    "count": operator.add,
    "highest": max,
    "lowest": min,
}


class DiceOdds:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._dice: dict[tuple[int, Faces, bool, tuple[Suffix, ...]], Mass[Faces]] = {}
        self._tallies: dict[Hashable, Mass[Figures]] = {}
        self._totals: dict[DiceSum, Mass[int]] = {}
        self._listed: dict[DiceSum, Mass[Faces]] = {}

    def total(self, dice: DiceSum) -> Mass[int]:
        if (found := self._totals.get(dice)) is None:
            for pool in dice.pools:
                one = self._total(pool) if pool.sign > 0 else self._total(pool).mapped(operator.neg)
                found = added(found, one, self.budget) if found else one
            found = found or Mass({0: 1})
            self._totals[dice] = found = found.mapped(dice.bonus.__add__) if dice.bonus else found
        return found

    def faces(self, dice: DiceSum, places: int | None = None) -> Mass[Faces]:
        """With `places`, there may be no more than the highest so many."""
        if places and len(dice.pools) == 1 and dice.pools[0].sign > 0 and places < limits.DICE_COUNT:
            suffixes = *dice.pools[0].suffixes, Suffix("keep highest", places)
            dice = DiceSum((replace(dice.pools[0], suffixes=suffixes),), dice.bonus)
        if (found := self._listed.get(dice)) is None:
            found = Mass({(dice.bonus,) if dice.bonus else (): 1})
            for pool in dice.pools:
                faces = self._faces(pool)
                found = found.combined(faces if pool.sign > 0 else faces.mapped(_negated), _merged, self.budget)
            self._listed[dice] = found
        return found

    def tallied(self, dice: DiceSum, hows: Sequence[str], counts: Mapping[int, tuple[bool, ...]]) -> Mass[Faces]:
        """The figures of some tallies. `counts` says which of them take each face."""
        joins = [_JOIN[how] for how in hows]

        def join(first: Figures, second: Figures) -> Figures:
            triples = zip(joins, first, second, strict=True)
            return tuple([b if a is None else a if b is None else both(a, b) for both, a, b in triples])

        def figures_of(face: int) -> Figures:
            pairs = zip(hows, counts[face], strict=True)
            return tuple([(1 if how == "count" else face) if takes else None for how, takes in pairs])

        def figures(faces: Faces) -> Figures:
            return reduce(join, map(figures_of, faces)) if faces else nothing

        nothing: Figures = (None,) * len(hows)
        pool = dice.pools[0] if len(dice.pools) == 1 and not dice.bonus else None
        if pool is None or pool.sign < 0 or any(suffix.cuts for suffix in pool.suffixes):
            ways = self.faces(dice)
            self.budget.spend(sum(map(len, ways.weights)) * (1 + len(hows)))
            return ways.mapped(figures).mapped(_with_zeros)
        self.budget.spend(15 + len(pool.faces))
        key = pool.sides, pool.own_faces, pool.paired, pool.suffixes, *hows, *map(counts.__getitem__, pool.faces)
        if (die := self._tallies.get(key)) is None:
            die = self._tallies[key] = self._scored(pool, pool.suffixes, figures, join).reduced()
        if all(each is operator.add for each in joins):
            return self._added(die.mapped(_with_zeros), pool.count)
        self.budget.spend(len(die.weights) ** 2 * pool.count * len(hows))
        return die.repeated(pool.count, join, nothing, self.budget).mapped(_with_zeros)

    def one_die(self, pool: Pool) -> Mass[Faces]:
        return self._one_die(pool, pool.suffixes)

    def _total(self, pool: Pool) -> Mass[int]:
        if not any(suffix.cuts for suffix in pool.suffixes):
            return power(self._scored(pool, pool.suffixes, sum, operator.add), pool.count, self.budget)
        return self._dealt(pool, sum, operator.add) or self._faces(pool).mapped(sum)

    def _faces(self, pool: Pool) -> Mass[Faces]:
        if found := self._dealt(pool, tuple, operator.add):
            return found
        first_cut = _first_cut(pool)
        before, after = pool.suffixes[:first_cut], pool.suffixes[first_cut:]
        if after and after[0].verb.startswith("keep"):
            # No die that is out of the running among some of the dice can come back in among more.
            most = after[0].number or 0
            end = slice(most) if after[0].verb == "keep highest" or not most else slice(-most, None)

            def join(first: Faces, second: Faces) -> Faces:
                return _merged(first, second)[end]

            found = self._scored(pool, before, operator.itemgetter(end), join).repeated(
                pool.count, join, (), self.budget
            )
        else:
            die = self._one_die(pool, before)
            self.budget.spend(math.comb(pool.count + len(die.weights) - 1, pool.count) * (1 + pool.count // 8))
            found = die.repeated(pool.count, _merged, (), self.budget)
        for suffix in after:
            found = self._after(found, suffix, pool, tuple, _merged)
        return found

    def _one_die(self, pool: Pool, suffixes: tuple[Suffix, ...]) -> Mass[Faces]:
        """It may turn into several."""
        key = pool.sides, pool.own_faces, pool.paired, suffixes
        if key not in self._dice:
            self.budget.spend(len(faces := pool.faces))
            if suffixes:
                self._dice[key] = self._scored(pool, suffixes, tuple, _merged)
            else:
                ways: dict[Faces, int] = dict(Counter(zip(faces))) if pool.own_faces else dict.fromkeys(zip(faces), 1)
                self._dice[key] = Mass(ways, len(faces))
        return self._dice[key]

    def _scored(self, pool: Pool, suffixes: tuple[Suffix, ...], score: Score[Key], join: Join[Key]) -> Mass[Key]:
        """One die by its score, so that the dice of a last explosion are never listed."""
        if not suffixes:
            return self._one_die(pool, ()).mapped(score)
        return self._after(self._one_die(pool, suffixes[:-1]), suffixes[-1], pool, score, join)

    def _after(self, before: Mass[Faces], suffix: Suffix, pool: Pool, score: Score[Key], join: Join[Key]) -> Mass[Key]:
        if suffix.cuts:
            return before.mapped(lambda faces: score(tuple([faces[place] for place in suffix.kept(len(faces))])))
        top, explodes = max(pool.faces), suffix.verb == "exploding"
        more = self._chain(suffix, pool, score, join) if explodes else self._one_die(pool, ()).mapped(score)
        by_count: dict[int, dict[Key, int]] = {}
        self.budget.spend(3 * len(before.weights))
        for faces, weight in before.weights.items():
            others = tuple([face for face in faces if not suffix.takes(face, top)])
            staying, key = by_count.setdefault(len(faces) - len(others), {}), score(faces if explodes else others)
            staying[key] = staying.get(key, 0) + weight
        return Mass.sum(
            Mass(staying, before.whole).combined(more.repeated(count, join, score(()), self.budget), join, self.budget)
            for count, staying in by_count.items()
        ).reduced()

    def _chain(self, suffix: Suffix, pool: Pool, score: Score[Key], join: Join[Key]) -> Mass[Key]:
        """The dice that one which explodes adds."""
        die, top = self._one_die(pool, ()), max(pool.faces)
        again = {faces: ways for faces, ways in die.weights.items() if suffix.takes(faces[0], top)}
        stopping = Mass({faces: ways for faces, ways in die.weights.items() if faces not in again}, die.whole)
        going, ended = Mass(again, die.whole).mapped(score), [stopping.mapped(score)]
        if not again:
            return ended[0]
        for _ in range(math.ceil(math.log(NEGLIGIBLE, sum(again.values()) / die.whole)) - 1):
            self.budget.spend(
                len(ended[-1].weights) * len(going.weights) * len(ended) // 8 if isinstance(score(()), tuple) else 2
            )
            ended.append(ended[-1].combined(going, join, self.budget))
        return Mass.sum(ended)

    def _added(self, die: Mass[Faces], count: int) -> Mass[Faces]:
        """Several sums at once, each as one digit of a number."""
        columns = list(zip(*die.weights, strict=True))
        if len(columns) == 1:
            sums = power(die.mapped(sum), count, self.budget)
            return Mass(dict(zip(zip(sums.weights), sums.weights.values(), strict=True)), sums.whole)
        lows = [min(column) for column in columns]
        bases = [(max(column) - low) * count + 1 for column, low in zip(columns, lows, strict=True)]
        places = [math.prod(bases[:index]) for index in range(len(bases))]

        def packed(figures: Faces) -> int:
            return sum((figure - low) * place for figure, low, place in zip(figures, lows, places, strict=True))

        digits = list(zip(places, bases, (low * count for low in lows), strict=True))
        sums = power(die.mapped(packed), count, self.budget)
        return sums.mapped(lambda number: tuple([number // place % base + low for place, base, low in digits]))

    def _dealt(self, pool: Pool, score: Score[Key], join: Join[Key]) -> Mass[Key] | None:
        """Deals out the dice face by face from the top, and stops following them once the last kept one is known.

        None, unless the pool is cut last and does not explode.
        """
        first_cut, count = _first_cut(pool), pool.count
        before, cuts = pool.suffixes[:first_cut], pool.suffixes[first_cut:]
        if not cuts or not all(suffix.cuts for suffix in cuts) or any(each.verb == "exploding" for each in before):
            return None
        kept, die = pool.kept(), self._one_die(pool, before)
        found: dict[Key, int] = {}
        dealt = {0: {score(()): 1}}
        lower = sum(die.weights.values())
        cost = arithmetic(count * die.whole.bit_length())
        for face, ways in sorted(die.weights.items(), reverse=True):
            following: dict[int, dict[Key, int]] = {}
            for used, scores in dealt.items():
                left, short = count - used, max(kept.stop - used, 0)
                self.budget.spend((short + 1) * (len(scores) // 4 + 1 + short // 20) * cost)
                rest = lower**left
                for showing in range(short + 1):
                    if showing < short:
                        share, into = math.comb(left, showing) * ways**showing, following.setdefault(used + showing, {})
                        rest -= share * (lower - ways) ** (left - showing)
                    elif rest:
                        share, into = rest, found
                    else:
                        break
                    gain = score(face * max(used + showing - max(used, kept.start), 0))
                    for so_far, weight in scores.items():
                        key = join(so_far, gain)
                        into[key] = into.get(key, 0) + weight * share
            dealt, lower = following, lower - ways
        return Mass(found, die.whole**count)


def _first_cut(pool: Pool) -> int:
    return next((index for index, suffix in enumerate(pool.suffixes) if suffix.cuts), len(pool.suffixes))


def _merged(first: Faces, second: Faces) -> Faces:
    return tuple(sorted(first + second, reverse=True))


def _negated(faces: Faces) -> Faces:
    return tuple([-face for face in reversed(faces)])


def _with_zeros(figures: Figures) -> Faces:
    return tuple([figure or 0 for figure in figures])
