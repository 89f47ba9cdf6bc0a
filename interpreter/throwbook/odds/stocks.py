"""The chances of what is dealt from dice that have been thrown, but not yet looked at."""

from collections.abc import Mapping, Sequence
from math import comb
from typing import NamedTuple, TypeAlias

from throwbook.base.nodes import replace
from throwbook.odds.dice_odds import DiceOdds, Faces
from throwbook.odds.weights import Mass, Numbers, arithmetic
from throwbook.program.dice import DiceSum

Deal: TypeAlias = tuple[int, Faces, int]
"""The stock that is left, the faces taken, and the face that was looked for."""


class _Dice:
    """One die of each pool, as the ways that it can show each face."""

    def __init__(self, ways: Sequence[Mapping[int, int]]) -> None:
        self.ways, self.faces = ways, sorted({face for die in ways for face in die}, reverse=True)


class _Stock(NamedTuple):
    seen: Faces = ()
    dice: _Dice | None = None
    unseen: tuple[tuple[int, int], ...] = ()
    """For each pool, how many dice, and the ways that each has left to fall."""
    passed: int = 0
    """How many faces have been dealt from the top."""


class Stocks:
    def __init__(self, odds: DiceOdds) -> None:
        self.odds, self.budget = odds, odds.budget
        self._numbers = Numbers[_Stock]()
        self._stocks = self._numbers.in_order
        self._number(_Stock())  # The empty stock is number 0.
        self._opened: dict[DiceSum, Mass[tuple[int, int]]] = {}

    def opened(self, dice: DiceSum) -> Mass[tuple[int, int]]:
        """The stock, and how many dice it has. Dice that depend on each other, as kept ones do, are seen at once."""
        if dice not in self._opened:
            apart = [pool for pool in dice.pools if pool.count > 1 and pool.sign > 0 and pool.falls_singly]
            others = replace(dice, pools=tuple([pool for pool in dice.pools if pool not in apart]))
            each = _Dice([self.odds.one_die(pool).mapped(sum).weights for pool in apart])
            unseen = tuple([(pool.count, sum(die.values())) for pool, die in zip(apart, each.ways, strict=True)])
            count, seen = sum(pool.count for pool in apart), self.odds.faces(others)
            self.budget.spend(10 + len(each.faces) + 2 * len(seen.weights))
            self._opened[dice] = seen.mapped(
                lambda faces: (self._number(_Stock(faces, each, unseen)), count + len(faces))
            )
        return self._opened[dice]

    def face(self, number: int, face: int) -> Mass[Deal]:
        """All that show a face which has not been looked for before."""
        return self._dealt(face, self._showing(self._stocks[number], face))

    def top_face(self, number: int) -> Mass[Deal]:
        """All that show the highest face which any still may."""
        return self._dealt(*self._top(self._stocks[number]))

    def _dealt(self, face: int, shown: Mass[tuple[_Stock, int]]) -> Mass[Deal]:
        return shown.mapped(lambda left: (self._number(left[0]), (face,) * left[1], face))

    def top_die(self, number: int) -> Mass[Deal]:
        parts: list[Mass[Deal]] = [] if number else [Mass({(0, (), 0): 1})]
        stock, weight, whole = self._stocks[number], int(number > 0), 1
        while weight:
            face, shown = self._top(stock)
            found: dict[Deal, int] = {}
            chance, weight, whole = weight, 0, whole * shown.whole
            for (left, count), ways in shown.weights.items():
                if count:
                    rest = self._number(left._replace(seen=(face,) * (count - 1) + left.seen))
                    found[rest, (face,), face] = chance * ways
                else:
                    stock, weight = left, chance * ways
            parts.append(Mass(found, whole).reduced())
            [weight], whole = (none := Mass({None: weight}, whole).reduced()).weights.values(), none.whole
        return Mass.mixed([(1, part) for part in parts], self.budget)

    def any_die(self, number: int) -> Mass[Deal]:
        """For a stock that is only ever dealt in this way."""
        stock = self._stocks[number]
        if stock.seen or not stock.dice:
            return Mass({(self._number(stock._replace(seen=stock.seen[1:])), stock.seen[:1], stock.seen[0]): 1})
        pool, (count, whole) = next(each for each in enumerate(stock.unseen) if each[1][0])
        left = self._number(
            stock._replace(unseen=(*stock.unseen[:pool], (count - 1, whole), *stock.unseen[pool + 1 :]))
        )
        self.budget.spend(5 + len(die := stock.dice.ways[pool]) // 4)
        return Mass({(left, (face,), face): ways for face, ways in die.items()}, whole)

    def _top(self, stock: _Stock) -> tuple[int, Mass[tuple[_Stock, int]]]:
        faces = stock.dice.faces[stock.passed : stock.passed + 1] if stock.dice else []
        face = max((*faces, *stock.seen[:1]))
        if face in faces:
            return face, self._showing(stock._replace(passed=stock.passed + 1), face)
        count = stock.seen.count(face)
        return face, Mass({(stock._replace(seen=stock.seen[count:]), count): 1})

    def _showing(self, stock: _Stock, face: int) -> Mass[tuple[_Stock, int]]:
        """What is left without the dice that show a face, and how many those are."""
        seen = tuple([each for each in stock.seen if each != face])
        found: dict[tuple[tuple[tuple[int, int], ...], int], int] = {((), len(stock.seen) - len(seen)): 1}
        whole = 1
        for (count, ways), die in zip(stock.unseen, stock.dice.ways if stock.dice else (), strict=True):
            hits = die.get(face, 0) if count else 0
            whole *= ways**count
            numbers = range(count + 1) if 0 < hits < ways else [count if hits else 0]
            self.budget.spend(5 + 4 * len(found) * len(numbers) * arithmetic(whole.bit_length()))
            shares = [(n, comb(count, n) * hits**n * (ways - hits) ** (count - n)) for n in numbers]
            found = {
                ((*left, (count - n, ways - hits) if n < count else (0, 0)), taken + n): weight * share
                for (left, taken), weight in found.items()
                for n, share in shares
            }
        return Mass(
            {(_Stock(seen, stock.dice, left, stock.passed), n): ways for (left, n), ways in found.items()}, whole
        )

    def _number(self, stock: _Stock) -> int:
        return self._numbers[stock if any(count for count, _ in stock.unseen) else _Stock(stock.seen)]
