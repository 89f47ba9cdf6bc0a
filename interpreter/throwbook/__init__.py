"""Throwbook rolls, checks and works out the odds of tabletop rules. See docs/python.md."""

from throwbook.loading import check, load
from throwbook.packs.files import Draft
from throwbook.problems import Problem, Refused, ThrowbookError
from throwbook.roll.dice import Dice, GivenDice, RandomDice
from throwbook.roll.outcome import Roll
from throwbook.ruleset import Ruleset
from throwbook.version import VERSION as __version__

__all__ = [
    "Dice",
    "Draft",
    "GivenDice",
    "Problem",
    "RandomDice",
    "Refused",
    "Roll",
    "Ruleset",
    "ThrowbookError",
    "__version__",
    "check",
    "load",
]
