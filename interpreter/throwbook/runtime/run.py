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
Census: TypeAlias = dict[str, list[Thing]]
"""Some things by their kinds, each in the order found."""


class Missing(Exception):
    """A value that was not given has been read. `is given` and `otherwise` catch this."""

    __slots__ = ("at", "givable", "name", "owner")

    def __init__(self, name: str, at: Span, owner: Thing | None = None, givable: bool = True) -> None:
        self.name, self.at, self.owner, self.givable = name, at, owner, givable


_UNSEEDED = RandomDice()
_NO_THROW: list[ModifierStep] = []
"""Nothing is added to it, since each throw starts a list of its own."""


class Run:
    """The parts that few rolls use keep their defaults, and cost nothing to set up."""

    roots: Sequence[Value] = ()
    """The scene's things, and then the inputs."""
    searched: Census | None = None
    """The roots and all that they hold, until they change, or a field that holds things does."""
    settled: tuple[Census, int] | None = None
    """The things whose `when` lines last came to nothing, and how long the journal then was."""
    asker: Asker | None = None
    answered: tuple[Answered, ...] = ()
    pools: tuple[tuple[Value, DiceStep], ...] = ()
    """The latest lists of faces, with their entries in the trace."""

    def __init__(self) -> None:
        self.dice: Dice = _UNSEEDED
        self.dm = 0
        """The referee's own DM, until a throw takes it."""
        self.steps = 0
        self.chain: list[str] = []
        self.trace: list[Step] = []
        self.faces: list[int] = []
        self.journal: list[tuple[Thing, str, Value]] = []
        """Each field set, with its old value."""
        self.account = _NO_THROW
        """The DMs of the throw in hand."""
        self.working = self.trace
        """The dice of the throw in hand."""

    def take_dm(self) -> int:
        dm, self.dm = self.dm, 0
        return dm

    def fresh(self, new: New, absent: Value, make: Callable[[], Value]) -> Value:
        return make()

    def root_in(self, roots: Sequence[Value]) -> None:
        if roots != self.roots:
            self.roots, self.searched = roots, None

    def around(self, also: Sequence[Value] = ()) -> Census:
        """The roots and some other values, and all the things that those hold."""
        if also:
            return _census((*self.roots, *also))
        if self.searched is None:
            self.searched = _census(self.roots)
        return self.searched

    def search(self, also: Sequence[Value], at: Span) -> Census:
        """As `around`, for a rule, which pays for it."""
        census = self.around(also)
        self.spend(sum(map(len, census.values())), at)
        return census

    def changes(self, since: int = 0) -> list[tuple[Thing, str]]:
        """The fields that differ from what they were when the journal was so long, in the order first set."""
        first_values: dict[tuple[Thing, str], Value] = {}
        for thing, key, old in self.journal[since:]:
            first_values.setdefault((thing, key), old)
        return [(thing, key) for (thing, key), old in first_values.items() if thing.fields[key] != old]

    def roll_back(self) -> None:
        journal, self.searched = self.journal, None
        while journal:
            thing, key, was = journal.pop()
            thing.fields[key] = was

    def spend(self, steps: int, at: Span) -> None:
        self.steps += steps
        if self.steps > limits.STEPS:
            self.runaway(f"takes more than the limit of {limits.STEPS:,} steps", at)

    def spend_on_list(self, items: int, at: Span) -> None:
        self.spend(items // 10, at)

    def runaway(self, what: str, at: Span) -> NoReturn:
        chain = self.chain if len(self.chain) <= 8 else [*self.chain[:6], "...", self.chain[-1]]
        fail("limit", f"This roll {what}" + (f": {' > '.join(chain)}." if chain else "."), at)


def _census(roots: Sequence[Value]) -> Census:
    census: Census = {}
    for thing in reachable(filter(None, roots)):
        if (kind := thing.kind) in census:
            census[kind].append(thing)
        else:
            census[kind] = [thing]
    return census


Evaluate: TypeAlias = Callable[[Frame, Run], Value]
