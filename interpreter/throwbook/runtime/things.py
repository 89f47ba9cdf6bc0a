"""The things that rules act on, and one run's bookkeeping."""

from collections.abc import Callable, Mapping
from copy import copy
from typing import Any, NoReturn

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.tree import At, Node, in_words

Frame = list[Any]
"""The values of one rule's inputs and local names. Slot 0 holds the Run."""

Evaluate = Callable[[Frame], Any]

Pool = tuple[int, int, str, int]
"""Count, sides, which end to keep ("" for all) and how many."""


class Thing:
    """A thing of some kind or, with no kind, the entries of a keyed field. None stands for a fact not given."""

    __slots__ = ("absent", "fields", "kind", "name", "path", "preset", "title")

    def __init__(self, kind: str, fields: dict[str, Any], path: str, title: str) -> None:
        self.kind, self.fields, self.path, self.title = kind, fields, path, title
        self.name = ""
        """Its name in a scene."""
        self.preset = ""
        self.absent: Any = None
        """What a key with no entry reads as."""


def copied(things: Mapping[str, Thing]) -> dict[str, Thing]:
    """Copies that refer to each other as the originals do."""
    copies: dict[Thing, Thing] = {}
    waiting: list[Thing] = []

    def copy_of(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(copy_of, value))
        if isinstance(value, Thing) and value not in copies:
            copies[value] = copy(value)
            waiting.append(copies[value])
        return copies[value] if isinstance(value, Thing) else value

    found = {name: copy_of(thing) for name, thing in things.items()}
    for thing in waiting:
        thing.fields = {name: copy_of(value) for name, value in thing.fields.items()}
    return found


class Missing(Exception):
    """A value that was not given has been read. `is given` and `otherwise` catch this."""

    def __init__(self, name: str, at: At, owner: Thing | None = None, givable: bool = True) -> None:
        self.name, self.at, self.owner, self.givable = name, at, owner, givable


class Run:
    """What every rule in one roll shares."""

    __slots__ = ("chain", "dice", "dm", "faces", "journal", "made", "steps", "trace")

    def __init__(self, dice: Any = None, dm: int = 0) -> None:
        self.dice = dice
        self.dm = dm
        """The referee's own DM, until a throw takes it."""
        self.steps = 0
        self.chain: list[str] = []
        self.trace: list[Node] = []
        self.faces: list[int] = []
        self.journal: list[tuple[Thing, str, Any]] = []
        """Each field set, with its old value."""
        self.made: dict[int, Any] = {}
        """The things that rules name by a preset: one for each mention."""

    def total(self, pool: Pool) -> int:
        """The total of some dice, for a run that keeps no trace."""
        raise NotImplementedError

    def spend(self, steps: int, at: At) -> None:
        self.steps += steps
        if self.steps > limits.STEPS:
            self.runaway(f"takes more than the limit of {limits.STEPS:,} steps", at)

    def runaway(self, what: str, at: At) -> NoReturn:
        chain = self.chain if len(self.chain) <= 8 else [*self.chain[:6], "...", self.chain[-1]]
        fail("limit", f"This roll {what}" + (f": {' > '.join(chain)}." if chain else "."), at)


def as_text(value: Any) -> str:
    """A plain value as it is typed on the command line."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def spoken(value: Any) -> str:
    """Any value as it reads in a sentence."""
    if isinstance(value, tuple):
        return ", ".join(map(spoken, value)) or "none"
    return value.title if isinstance(value, Thing) else in_words(as_text(value))
