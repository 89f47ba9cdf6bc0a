"""Cuts a plan's blocks at each uncertain statement, and makes closures of the certain ones in between."""

from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import TypeAlias, cast

from throwbook.odds.accumulating import only_added_to
from throwbook.odds.convolving import Pairing, pairing_in
from throwbook.odds.liveness import NOTHING, Block, Live, Planned, places
from throwbook.program import code
from throwbook.program.definitions import OnDemand
from throwbook.program.effects import Survey
from throwbook.program.shapes import expressions
from throwbook.program.values import Value
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Evaluate
from throwbook.runtime.statements import Statements

Slots: TypeAlias = tuple[Value, ...]
"""A frame, with two spare slots at its end. The first stays empty, and the second takes what no one wants."""
Select: TypeAlias = Callable[[Sequence[Value]], Slots]

_selecting = cast(Callable[..., Select], itemgetter)


class Reading:
    """The part of a state that some statements can tell apart."""

    def __init__(self, touches: Live, empty: int) -> None:
        self.slots = [each for each in touches if type(each) is int and each >= 0]
        self.of = _selecting(empty, empty, *self.slots)
        self.things = bool(places(touches))


class Chunk:
    """One uncertain statement, or none at the start of a block, and the certain ones that follow it."""

    def __init__(self, head: Planned | None, rest: Sequence[Planned], size: int, machine: Machine) -> None:
        compiler, statement = Statements(machine), head and head.statement
        self.head, self.rest, self.size, self.slot = head, rest, size, size + 1
        self._program = machine.program
        self.operands: list[Evaluate] = []
        self.after_draw: Select | None = None
        """Forgets the slots that only settled which dice were thrown, if there are any."""
        if head and type(statement) is not code.Branch:
            self.operands = [compiler.value(node) for node in expressions(head.statement)]
            self.opening = Reading(head.opening, size)
        if head and isinstance(statement, (code.Draw, code.Call)):
            self.slot = size + 1 if statement.slot is None else statement.slot
        if head and type(statement) is code.Draw and not head.after.issuperset(self.opening.slots):
            self.after_draw = self.keeping(head.after)
        self.then: Evaluate | None = compiler.block([step.statement for step in rest]) if rest else None
        self.cost = 1 + compiler.weight // 8 + size // 100

        after = rest[-1].after if rest else head.after if head else NOTHING
        self.reading, self.places = Reading(NOTHING.union(*[step.touches for step in rest]), size), places(after)
        changed = [slot for slot in {self.slot, *self.reading.slots} if slot in after]
        self.changes = _selecting(size, size, *changed)
        """The slots that the chunk may have changed, and that are still live."""
        sources = [slot if slot in after else size for slot in range(size + 2)]
        for source, slot in enumerate(changed, size + 4):
            sources[slot] = source
        self.merged = _selecting(*sources)
        """The live slots afterwards, from those before followed by the changes."""

    def keeping(self, live: Live) -> Select:
        return _selecting(*[slot if slot in live else self.size for slot in range(self.size + 2)])

    @cached_property
    def totals(self) -> list[int]:
        """The slots that a loop only adds to."""
        return only_added_to(self.head.blocks[0].body, Survey(self._program)) if self.head else []

    @cached_property
    def pairing(self) -> Pairing | None:
        return pairing_in(self.rest, self.slot)


class Chunks(OnDemand[tuple[Block, int], list[Chunk]]):
    """Those of each block, in a frame of some size."""

    def __init__(self, machine: Machine) -> None:
        super().__init__(self._cut)
        self.machine = machine

    def _cut(self, key: tuple[Block, int]) -> list[Chunk]:
        runs: list[tuple[Planned | None, list[Planned]]] = []
        for step in key[0].steps:
            if step.uncertain or not runs:
                runs.append((step, []) if step.uncertain else (None, [step]))
            else:
                runs[-1][1].append(step)
        return [Chunk(head, rest, key[1], self.machine) for head, rest in runs]
