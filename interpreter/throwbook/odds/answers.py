"""What a question about a rule's odds gives back."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import TypeVar

from throwbook.base.data import JsonObject
from throwbook.base.words import as_text
from throwbook.program.values import Plain

CONFIDENCE = 0.95
_Z = 1.959964

Share = TypeVar("Share", int, Fraction)


class _Answer:
    tell: Callable[[], list[str]] = staticmethod(list)
    texts: Mapping[Plain, str] = {}
    """What a person is shown in place of a result's name, where its row has only text."""

    @cached_property
    def notices(self) -> list[str]:
        """What was given and has no bearing, and what was answered by default."""
        return self.tell()

    def label(self, value: Plain) -> str:
        return self.texts.get(value) or as_text(value)


class Odds(_Answer):
    """The chances, the refusals and what is unresolved add up to 1."""

    def __init__(
        self,
        chances: dict[Plain, Fraction],
        refusals: dict[str, Fraction] | None = None,
        unresolved: Fraction = Fraction(0),
    ) -> None:
        self.chances, self.refusals = chances, refusals or {}
        self.unresolved = unresolved
        """The chance of rolls that go on further than could be followed."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Odds) and self.as_json() == other.as_json()

    def __repr__(self) -> str:
        return f"<Odds {self.as_json()}>"

    @property
    def mean(self) -> Fraction | None:
        """For numbers: the mean over the rolls that are not refused. None if any is unresolved."""
        numbers = {value: chance for value, chance in self.chances.items() if type(value) is int}
        if self.unresolved or not numbers or len(numbers) < len(self.chances):
            return None
        return sum((value * chance for value, chance in numbers.items()), Fraction(0)) / sum(numbers.values())

    def as_json(self) -> JsonObject:
        found: JsonObject = {"odds": {as_text(value): str(chance) for value, chance in self.chances.items()}}
        if self.texts:
            found["texts"] = {as_text(value): text for value, text in self.texts.items()}
        if (mean := self.mean) is not None:
            found["mean"] = str(mean)
        if self.refusals:
            found["refusals"] = {reason: str(chance) for reason, chance in self.refusals.items()}
        return {**found, "unresolved": str(self.unresolved)} if self.unresolved else found


class Estimate(_Answer):
    def __init__(self, counts: dict[Plain, int], refusals: dict[str, int], rolls: int, seed: int) -> None:
        self.counts, self.refusals, self.rolls, self.seed = counts, refusals, rolls, seed

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Estimate) and self.as_json() == other.as_json()

    def interval(self, count: int) -> tuple[float, float]:
        """Wilson's score interval for something seen `count` times."""
        centre = (count + _Z**2 / 2) / (self.rolls + _Z**2)
        half = _Z * math.sqrt(count * (self.rolls - count) / self.rolls + _Z**2 / 4) / (self.rolls + _Z**2)
        return max(centre - half, 0.0), min(centre + half, 1.0)

    @property
    def mean(self) -> tuple[float, float] | None:
        """For numbers: the mean, and how far either side its interval reaches."""
        numbers = {value: count for value, count in self.counts.items() if type(value) is int}
        if not numbers or len(numbers) < len(self.counts):
            return None
        rolls = sum(numbers.values())
        mean = sum(value * count for value, count in numbers.items()) / rolls
        variance = sum((value - mean) ** 2 * count for value, count in numbers.items()) / max(rolls - 1, 1)
        return mean, _Z * math.sqrt(variance / rolls)

    def as_json(self) -> JsonObject:
        def share(count: int) -> JsonObject:
            return {"count": count, "share": count / self.rolls, "interval": self.interval(count)}

        found: JsonObject = {
            "estimate": {as_text(value): share(count) for value, count in self.counts.items()},
            "rolls": self.rolls,
            "seed": self.seed,
            "confidence": CONFIDENCE,
        }
        if self.texts:
            found["texts"] = {as_text(value): text for value, text in self.texts.items()}
        if mean := self.mean:
            found["mean"] = {"value": mean[0], "interval": (mean[0] - mean[1], mean[0] + mean[1])}
        if self.refusals:
            found["refusals"] = {reason: share(count) for reason, count in self.refusals.items()}
        return found


def in_order(shares: Mapping[Plain, Share], ranks: Mapping[str, int] | None) -> dict[Plain, Share]:
    """Numbers upwards, the members of a scale in its order, and other names likeliest first.

    Answers that print alike, such as 1 and "1", are one answer.
    """
    spellings = {as_text(value): value for value in shares if not isinstance(value, str)}
    merged: dict[Plain, Share] = {}
    for value, share in shares.items():
        key = spellings.get(value, value) if isinstance(value, str) else value
        merged[key] = merged[key] + share if key in merged else share

    def position(value: Plain) -> tuple[int, int | Fraction, str]:
        if type(value) is int:
            return 0, value, ""
        return (1, ranks[str(value)], "") if ranks else (1, -merged[value], as_text(value))

    return {value: merged[value] for value in sorted(merged, key=position)}
