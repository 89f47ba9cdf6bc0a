"""Rolls one rule several times over."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from throwbook.api.playing import Asker, Dice, GivenDice, Inputs, Plain, Things, answering
from throwbook.api.rolls import Roll
from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.words import counted

_STEPS_TO_START = 100
"""What a roll counts as before it has done anything, for each of the scene's things and for itself."""
_LONG_RUN = 20


class SharedFaces(GivenDice):
    """Given faces that one roll leaves to the next."""


class Series(NamedTuple):
    rolls: list[Roll]
    repeats: int
    """How many rolls were set aside because their result had come before."""
    refusal: Refused | None
    """What stopped it short."""


def roll_series(
    ruleset: Ruleset,
    rule: str,
    inputs: Inputs,
    times: int,
    *,
    unique: bool,
    dice: Dice | list[int],
    dm: int,
    answers: Mapping[str, Plain],
    asker: Asker | None,
    things: Things | None,
) -> Series:
    """Each roll finds the things as the one before left them. `asker` takes the questions that `answers` lacks."""
    if times > limits.ROLLS_AT_ONCE:
        fail("limit", f"That is past the limit of {limits.ROLLS_AT_ONCE:,} rolls at once. `simulate` rolls more.")
    source = SharedFaces(dice) if isinstance(dice, Iterable) else dice
    answer = answering(ruleset, rule, answers, asker or (lambda _: None))
    rolls: list[Roll] = []
    seen: set[Plain] = set()
    steps = repeats = in_a_row = 0

    def possible() -> set[Plain] | None:
        """None if that cannot be known."""
        from throwbook.api.browsing import questions_of

        with suppress(ThrowbookError):
            if not asker or not questions_of(ruleset, rule):
                odds = ruleset.odds(rule, inputs, dm=dm, answers=answers, things=things)
                return None if odds.unresolved else set(odds.chances)
        return None

    def check_enough(results: set[Plain] | None) -> None:
        if results is not None and len(results) < times:
            fail("bad-input", f"{rule} has only {counted(len(results), 'result')}, so {times} cannot all differ.")

    if unique and not things:
        check_enough(possible())
    while len(rolls) < times:
        if steps > limits.STEPS_AT_ONCE:
            found = f", and only {counted(len(seen), 'different result')} came" if unique else ""
            fail("limit", f"These rolls take more than the limit of {limits.STEPS_AT_ONCE:,} steps together{found}.")
        try:
            roll = ruleset.roll(rule, inputs, dice=source, dm=dm, answers=answer, things=things)
        except Refused as refusal:
            if not rolls:
                raise
            return Series(rolls, repeats, refusal)
        steps += roll.steps + _STEPS_TO_START * (1 + len(things or ()))
        if not unique or roll.result not in seen:
            rolls.append(roll)
            seen.add(roll.result)
            things, in_a_row = roll.things, 0
            continue
        repeats, in_a_row = repeats + 1, in_a_row + 1
        # In a scene, what can come may change from roll to roll, so only a dead end proves that there are too few.
        if things and in_a_row == _LONG_RUN and (left := possible()) is not None and left <= seen:
            check_enough(seen)
    if isinstance(source, GivenDice):
        source.check_all_used()
    return Series(rolls, repeats, None)
