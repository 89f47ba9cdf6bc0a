"""Where die faces come from."""

import random
from collections.abc import Iterable
from typing import Protocol

from throwbook.base.problems import fail, listed


class Dice(Protocol):
    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        """`count` faces from 1 to `sides`. `purpose` says what they are for, as in "2D for Attack"."""


class RandomDice:
    """The same seed gives the same faces, on any machine and any version of Python."""

    def __init__(self, seed: int | None = None) -> None:
        self._fraction = random.Random(seed).random

    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        fraction = self._fraction
        if count == 2:
            return [int(fraction() * sides) + 1, int(fraction() * sides) + 1]
        return [int(fraction() * sides) + 1 for _ in range(count)]


class OutOfDice(Exception):
    """The given faces ran out. Tells what the rule wanted next."""

    def __init__(self, count: int, sides: int, purpose: str, short: int) -> None:
        self.count, self.sides, self.purpose, self.short = count, sides, purpose, short


class GivenDice:
    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = list(faces)
        self._used = 0

    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        taken = self._faces[self._used : self._used + count]
        for number, face in enumerate(taken, self._used + 1):
            if type(face) is not int or not 1 <= face <= sides:
                fail("dice", f"Die number {number} is given as {face}, but {purpose} takes faces from 1 to {sides}.")
        if len(taken) < count:
            raise OutOfDice(count, sides, purpose, count - len(taken))
        self._used += count
        return taken

    def check_all_used(self) -> None:
        if left := self._faces[self._used :]:
            given = f"{self._used} of the {len(self._faces)} dice given"
            fail("dice", f"The roll used {given}, and {listed(left, 'and')} would be left over.")


def new_seed() -> int:
    return random.SystemRandom().randrange(1_000_000_000)


def total_of(faces: list[int], sides: int, keep: str, kept: int) -> int:
    """D66 takes two faces a die: tens, then units."""
    if sides == 66:
        faces = [10 * tens + units for tens, units in zip(faces[::2], faces[1::2], strict=True)]
    return sum(sorted(faces, reverse=keep == "highest")[:kept] if keep else faces)


def physical(count: int, sides: int) -> tuple[int, int]:
    """How many dice of how many sides are picked up."""
    return (2 * count, 6) if sides == 66 else (count, sides)
