"""Dice that have not been rolled."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from throwbook.base.nodes import Alike, replace

_PAIRS = tuple(10 * tens + units for tens in range(1, 7) for units in range(1, 7))

ENDLESS = "Every face of these dice explodes, so they would never stop."


class Suffix(Alike):
    verb: Literal[
        "keep highest", "keep lowest", "drop highest", "drop lowest", "rerolling", "rerolling up to", "exploding"
    ]
    number: int | None
    """How many, or which face. None explodes on the top face."""

    @property
    def cuts(self) -> bool:
        return self.verb.startswith(("keep", "drop"))

    def kept(self, count: int) -> range:
        """The places of the dice that a cut leaves, among so many with the highest first."""
        number = min(self.number or 0, count)
        staying = number if self.verb.startswith("keep") else count - number
        return range(staying) if self.verb in ("keep highest", "drop lowest") else range(count - staying, count)

    def takes(self, face: int, top: int) -> bool:
        """Whether a die that shows this is rerolled, or explodes."""
        number = top if self.number is None else self.number
        return face >= number if self.verb == "exploding" else face == number or ("up" in self.verb and face < number)

    def __str__(self) -> str:
        if self.verb == "exploding":
            return self.verb if self.number is None else f"exploding on {self.number}+"
        return f"{self.verb} {self.number}"


class Pool(Alike):
    count: int
    sides: int
    own_faces: tuple[int, ...] = ()
    name: str = ""
    """That of the die whose faces those are."""
    paired: bool = False
    """Each die is two six-sided ones, read as tens and units."""
    suffixes: tuple[Suffix, ...] = ()
    sign: int = 1

    @property
    def faces(self) -> Sequence[int]:
        return _PAIRS if self.paired else self.own_faces or range(1, self.sides + 1)

    def kept(self) -> range:
        """The places of the dice that its cuts leave, with the highest first, if none explodes."""
        kept = range(self.count)
        for suffix in self.suffixes:
            if suffix.cuts:
                places = suffix.kept(len(kept))
                kept = kept[places.start : places.stop]
        return kept

    @property
    def endless(self) -> bool:
        """Whether every face explodes."""
        exploding = (suffix for suffix in self.suffixes if suffix.verb == "exploding")
        return any(suffix.takes(min(self.faces), max(self.faces)) for suffix in exploding)

    @property
    def falls_singly(self) -> bool:
        """Whether each die gives one face, whatever the others do."""
        return all(suffix.verb.startswith("rerolling") for suffix in self.suffixes)

    @property
    def simple(self) -> bool:
        return not (self.own_faces or self.paired or self.suffixes) and self.sign == 1

    def __str__(self) -> str:
        if self.own_faces:
            dice = f"{self.count}D({self.name or ', '.join(map(str, self.own_faces))})"
        elif self.paired:
            dice = "D66" if self.count == 1 else f"{self.count}D66"
        else:
            dice = f"{self.count}D{({6: '', 66: '(66)'}).get(self.sides, self.sides)}"
        return " ".join((dice, *map(str, self.suffixes)))


class DiceSum(Alike):
    pools: tuple[Pool, ...]
    bonus: int = 0

    def plus(self, other: DiceSum, sign: int = 1) -> DiceSum:
        pools = (replace(pool, sign=pool.sign * sign) for pool in other.pools)
        return DiceSum((*self.pools, *pools), self.bonus + other.bonus * sign)

    def __str__(self) -> str:
        terms = [(pool.sign, str(pool)) for pool in self.pools]
        terms += [(self.bonus, str(abs(self.bonus)))] if self.bonus or not terms else []
        text = " ".join(f"{'-' if sign < 0 else '+'} {term}" for sign, term in terms)
        return text[2:] if text[0] == "+" else f"-{text[2:]}"
