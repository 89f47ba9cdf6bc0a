"""Throwbook rolls, checks and works out the odds of tabletop rules. See docs/python.md."""

# Nothing is imported here, not even `typing`, so that the command can catch Ctrl+C from its first moment.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from throwbook.api.loading import check, load
    from throwbook.api.rolls import Roll
    from throwbook.api.ruleset import Ruleset
    from throwbook.base.problems import Problem, Refused, ThrowbookError
    from throwbook.base.version import VERSION as __version__
    from throwbook.packs.files import Draft
    from throwbook.runtime.draws import Dice, GivenDice, Question, RandomDice

__all__ = [
    "Dice",
    "Draft",
    "GivenDice",
    "Problem",
    "Question",
    "RandomDice",
    "Refused",
    "Roll",
    "Ruleset",
    "ThrowbookError",
    "__version__",
    "check",
    "load",
]

_HOMES = ("base.problems", "packs.files", "runtime.draws", "api.rolls", "api.loading")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """Nothing is imported until it is used, so that the command starts quickly."""
        from importlib import import_module

        if name == "__version__":
            return import_module("throwbook.base.version").VERSION
        for home in _HOMES if name in __all__ else ():
            if found := getattr(import_module(f"throwbook.{home}"), name, None):
                globals()[name] = found
                return found
        raise AttributeError(f"module 'throwbook' has no attribute {name!r}")
