"""Puts off each self-contained roll until what it changes is next needed.

Where a rule goes over the same things twice, all that happens to one thing then comes together, and its state need not
be carried past the others.
"""

from collections.abc import Sequence

from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Stmt
from throwbook.program.definitions import Program
from throwbook.program.effects import Effects, Survey, overlap
from throwbook.program.shapes import expressions, leaves, with_blocks

_MOST_COPIES = 2_000


class Deferring:
    def __init__(self, program: Program) -> None:
        """`program` has no loop of calls, and gains the routines that are made."""
        self.program, self.survey = program, Survey(program)
        self._copies: dict[tuple[str, tuple[code.Call, ...]], str] = {}

    def block(self, body: Sequence[Stmt], waiting: Sequence[code.Call] = ()) -> list[Stmt]:
        """No two of the calls that are waiting touch the same field, and all are made by the end of the block."""
        found: list[Stmt] = []
        for step in body:
            effects, last = self.survey.of_body([step]), leaves([step])
            due = [call for call in waiting if last or self._clashes(call, effects)]
            waiting = [call for call in waiting if call not in due]
            # Only a branch or a call can take them inside, and only if it can start without them.
            own = self.survey.of(*expressions(step))
            inward = isinstance(step, (code.Branch, code.Call)) and len(self._copies) < _MOST_COPIES
            inside = [call for call in due if inward and not self._clashes(call, own)]
            found += [call for call in due if call not in inside]
            if not isinstance(step, code.Call):
                found.append(with_blocks(step, lambda inner: self.block(inner, inside)))  # noqa: B023
                continue
            call = replace(step, routine=self._copy(step.routine, tuple(inside)))
            if _can_wait(call, self.survey.of_body([call])):
                waiting = [*waiting, call]
            else:
                found.append(call)
        return [*found, *waiting]

    def _clashes(self, call: code.Call, other: Effects) -> bool:
        own = self.survey.of_body([call])
        return bool(overlap(own.writes, other.reads | other.writes) or overlap(other.writes, own.reads))

    def _copy(self, id_: str, waiting: tuple[code.Call, ...]) -> str:
        if (id_, waiting) not in self._copies:
            routine = self.program.routines[id_]
            self._copies[id_, waiting] = copy = f"{id_} deferring {len(self._copies)}"
            self.program.routines[copy] = replace(routine, body=self.block(routine.body, waiting))
        return self._copies[id_, waiting]


def _can_wait(call: code.Call, effects: Effects) -> bool:
    named = all(isinstance(place, tuple) for place in effects.writes | effects.reads)
    alone = not (effects.slots or effects.fails or effects.refuses or effects.asks)
    return call.slot is None and not call.hands_on and effects.draws and named and alone
