"""Throwbook rolls, checks and works out the odds of tabletop rules. See docs/python.md."""

from throwbook.api.loading import check, load
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, Refused, ThrowbookError
from throwbook.base.version import VERSION as __version__
from throwbook.packs.files import Draft
from throwbook.runtime.dice import Dice, GivenDice, RandomDice
from throwbook.runtime.outcome import Roll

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
