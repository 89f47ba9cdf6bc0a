"""Where faces and a player's answers come from."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import floor
from typing import NamedTuple, Protocol, TypeAlias

from throwbook.base.problems import fail
from throwbook.base.words import listed
from throwbook.program.code import Declared
from throwbook.program.values import Plain
from throwbook.runtime.trace import Step


class Dice(Protocol):
    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        """`count` faces from 1 to `sides`. `purpose` says what they are for, as in "2D for Attack"."""


class RandomDice:
    """The same seed gives the same faces, on any machine and any version of Python."""

    def __init__(self, seed: int | None = None) -> None:
        self.fraction = random.Random(seed).random

    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        fraction = self.fraction
        if count == 2:
            return [floor(fraction() * sides) + 1, floor(fraction() * sides) + 1]
        return [floor(fraction() * sides) + 1 for _ in range(count)]


class Wanted(NamedTuple):
    """Some dice that a rule calls for."""

    dice: int
    faces: Sequence[int]
    """What each can show, as it reads."""
    purpose: str

    @property
    def digits(self) -> bool:
        """Whether every face is one digit, so that nothing need be typed between them."""
        return all(0 <= face < 10 for face in self.faces)

    def meant_by(self, face: int) -> int:
        """A d10 shows its 10 as 0, and a d100 its 100 as 00."""
        if face == 0 and type(face) is int and (sides := len(self.faces)) in (10, 100):
            return sides if sorted(self.faces) == [*range(1, sides + 1)] else face
        return face

    @property
    def allowed(self) -> str:
        if isinstance(self.faces, range):
            return f"from 1 to {len(self.faces)}"
        return listed(sorted(set(self.faces)), most=20)


class OutOfDice(Exception):
    """The given faces ran out. Tells what the rule wanted next."""

    def __init__(self, wanted: Wanted) -> None:
        self.wanted = wanted
        self.things: list[str] = []
        """The titles of those that take part in the innermost rule that has any."""


class RealDice:
    """Dice whose faces a person reads off, so that a die with faces of its own is given as it reads."""

    def read(self, wanted: Wanted) -> list[int]:
        raise NotImplementedError

    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        return self.read(Wanted(count, range(1, sides + 1), purpose))


class GivenDice(RealDice):
    def __init__(self, faces: Iterable[int]) -> None:
        self._faces = list(faces)
        self._used = 0

    def read(self, wanted: Wanted) -> list[int]:
        taken = [*map(wanted.meant_by, self._faces[self._used : self._used + wanted.dice])]
        for number, face in enumerate(taken, self._used + 1):
            if type(face) is not int or face not in wanted.faces:
                takes = f"{wanted.purpose} takes faces {wanted.allowed}"
                fail("dice", f"Die number {number} is given as {face}, but {takes}.")
        if len(taken) < wanted.dice:
            raise OutOfDice(wanted._replace(dice=wanted.dice - len(taken)))
        self._used += wanted.dice
        return taken

    def check_all_used(self) -> None:
        if left := self._faces[self._used :]:
            given = f"{self._used} of the {len(self._faces)} dice given"
            fail("dice", f"The roll used {given}, and {listed(left, 'and')} would be left over.")


def new_seed() -> int:
    return random.SystemRandom().randrange(1_000_000_000)


class Question(NamedTuple):
    """A player's choice in mid-roll."""

    name: str
    text: str
    default: Plain
    choices: Sequence[str]
    """Empty, if the answer is a number, dice or text."""
    declared: Declared
    check: Callable[[Plain], Plain]
    """Reads an answer as it was typed. Raises ThrowbookError if it does not fit."""
    so_far: Sequence[Step] = ()
    """The trace of the rule that asks, up to the question."""
    rule_title: str = ""


Asker: TypeAlias = Callable[[Question], Plain | None]
"""None leaves the question to its default."""
Answers: TypeAlias = Mapping[str, Plain] | Asker


class Answered(NamedTuple):
    name: str
    answer: Plain
    by_default: bool


def replaying(answered: Iterable[Answered]) -> Asker:
    """Gives the answers of an earlier roll, in turn."""
    left = iter(answered)

    def answer(question: Question) -> Plain | None:
        earlier = next(left, None)
        if earlier is None or earlier.name != question.name:
            fail("bad-input", f"No answer was given to: {question.text}")
        return None if earlier.by_default else earlier.answer

    return answer
