"""What every rule in one roll shares."""

from collections.abc import Callable, Sequence
from typing import NoReturn, TypeAlias

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.program.code import New
from throwbook.program.values import Thing, Value, reachable
from throwbook.runtime.draws import Answered, Asker, Dice, RandomDice
from throwbook.runtime.trace import DiceStep, ModifierStep, Step

Frame: TypeAlias = list[Value]
"""The values of one routine's inputs and local names."""


class Missing(Exception):
    """A value that was not given has been read. `is given` and `otherwise` catch this."""

    def __init__(self, name: str, at: Span, owner: Thing | None = None, givable: bool = True) -> None:
        self.name, self.at, self.owner, self.givable = name, at, owner, givable


class Run:
    """Most of its parts keep their defaults, and cost nothing to set up."""

    dice: Dice = RandomDice()
    dm = 0
    """The referee's own DM, until a throw takes it."""
    steps = 0
    roots: Sequence[Value] = ()
    """The scene's things, and then the inputs."""
    asker: Asker | None = None
    answered: tuple[Answered, ...] = ()
    account: list[ModifierStep] = []  # noqa: RUF012 (each throw sets its own)
    """The DMs of the throw in hand."""
    working: list[Step] = []  # noqa: RUF012
    """The dice of the throw in hand."""
    pools: tuple[tuple[Value, DiceStep], ...] = ()
    """The latest lists of faces, with their entries in the trace."""

    def __init__(self) -> None:
        self.chain: list[str] = []
        self.trace: list[Step] = []
        self.faces: list[int] = []
        self.journal: list[tuple[Thing, str, Value]] = []
        """Each field set, with its old value."""

    def take_dm(self) -> int:
        dm, self.dm = self.dm, 0
        return dm

    def fresh(self, new: New, absent: Value, make: Callable[[], Value]) -> Value:
        return make()

    def every(self, kinds: frozenset[str], also: Sequence[Value], at: Span) -> tuple[Thing, ...]:
        things = reachable((*self.roots, *also))
        self.spend(len(things), at)
        return tuple([thing for thing in things if thing.kind in kinds])

    def roll_back(self) -> None:
        journal = self.journal
        while journal:
            thing, key, was = journal.pop()
            thing.fields[key] = was

    def spend(self, steps: int, at: Span) -> None:
        self.steps += steps
        if self.steps > limits.STEPS:
            self.runaway(f"takes more than the limit of {limits.STEPS:,} steps", at)

    def runaway(self, what: str, at: Span) -> NoReturn:
        chain = self.chain if len(self.chain) <= 8 else [*self.chain[:6], "...", self.chain[-1]]
        fail("limit", f"This roll {what}" + (f": {' > '.join(chain)}." if chain else "."), at)


Evaluate: TypeAlias = Callable[[Frame, Run], Value]
