"""Puts off each self-contained roll until what it changes is next needed.

Where a rule goes over the same things twice, all that happens to one thing then comes together, and its state need not
be carried past the others.
"""

from collections.abc import Sequence
from itertools import takewhile

from throwbook.base.nodes import find_all, replace
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Stmt
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.effects import Effects, Place, Survey, name_of
from throwbook.program.shapes import ends, expressions, with_blocks

_MOST_COPIES = 2_000


class Deferring:
    def __init__(self, program: Program, budget: Budget) -> None:
        """`program` has no loop of calls, and gains the routines that are made."""
        self.program, self.survey, self.budget = program, Survey(program), budget
        self._touched: dict[code.Call, tuple[set[Place], set[Place]]] = {}
        """The cells that each waiting call reads and writes, with their names."""
        self._split: dict[str, tuple[list[Stmt], str]] = OnDemand(self._splitting)
        self._copies: dict[tuple[str, tuple[code.Call, ...]], str] = {}

    def block(self, body: Sequence[Stmt], waiting: Sequence[code.Call] = ()) -> list[Stmt]:
        """No two of the calls that are waiting touch the same field, and all are made by the end of the block."""
        found: list[Stmt] = []
        body = self._opened(body)
        every = [self.survey.of_body([step]) for step in body]
        last_use = {place: index for index, each in enumerate(every) for place in (*each.reads, *each.writes)}
        for index, (step, effects) in enumerate(zip(body, every, strict=True)):
            self.budget.spend(15 + len(waiting) // 2)
            last = ends([step])
            due = [call for call in waiting if last or self._clashes(call, effects)]
            waiting = [call for call in waiting if call not in due] if due else waiting
            # Only a branch or a call can take them inside, and only if it can start without them.
            own = self.survey.of(*expressions(step))
            inward = isinstance(step, (code.Branch, code.Call)) and len(self._copies) < _MOST_COPIES
            inside = [call for call in due if inward and not self._clashes(call, own)]
            found += [call for call in due if call not in inside]
            if not isinstance(step, code.Call):
                done = with_blocks(step, lambda inner: self.block(inner, inside))  # noqa: B023
                found += self._before_leaving([done], waiting) if waiting else [done]
                continue
            if inside and _can_wait(step, effects) and all(effects.writes <= self._touched[each][1] for each in inside):
                # More for the same things goes after them, and all can wait together.
                call = self._together([*inside, self._taking(step, ())])
            elif step.within:
                found += inside
                call = step
            else:
                call = self._taking(step, tuple(inside))
            own = self.survey.of_body([call]) if inside else effects
            # Where nothing later comes back to the same things, waiting would only keep their state for longer.
            if _can_wait(call, own) and any(last_use.get(place, 0) > index for place in own.writes):
                self._touched[call] = {*own.reads, *map(name_of, own.reads)}, {*own.writes, *map(name_of, own.writes)}
                waiting = [*waiting, call]
            else:
                found.append(call)
        return [*found, *waiting]

    def _opened(self, body: Sequence[Stmt]) -> list[Stmt]:
        """The rolls that a callee starts with come before its call, so that they can wait until after it."""
        found: list[Stmt] = []
        for step in body:
            if type(step) is code.Call and not step.within and not self.survey.of(*step.arguments).reads:
                first, rest = self._split[step.routine]
                found += [*first, replace(step, routine=rest)] if first else [step]
            else:
                found.append(step)
        return found

    def _splitting(self, id_: str) -> tuple[list[Stmt], str]:
        routine = self.program.routines[id_]
        body = self._opened(routine.body)
        first = [
            *takewhile(lambda step: type(step) is code.Call and _can_wait(step, self.survey.of_body([step])), body)
        ]
        self.budget.spend(5 + len(body) + 15 * len(first))
        self.program.routines[rest := f"{id_} rest"] = replace(routine, body=body[len(first) :])
        return first, rest

    def _before_leaving(self, body: Sequence[Stmt], waiting: Sequence[code.Call]) -> list[Stmt]:
        """With the calls that are still waiting on each way out of the routine."""
        found: list[Stmt] = []
        for step in body:
            if type(step) is code.Return or (type(step) is code.Call and step.hands_on):
                self.budget.spend(15 * len(waiting))
                found += waiting
            found.append(with_blocks(step, lambda inner: self._before_leaving(inner, waiting)))
        return found

    def _clashes(self, call: code.Call, other: Effects) -> bool:
        reads, writes = self._touched[call]
        return not (
            writes.isdisjoint(other.reads) and other.writes.isdisjoint(writes) and reads.isdisjoint(other.writes)
        )

    def _together(self, calls: Sequence[code.Call]) -> code.Call:
        id_ = self._copies.setdefault(("", tuple(calls)), f"together {len(self._copies)}")
        self.program.routines[id_] = Routine(id_, (), 0, calls)
        return code.Call(None, id_, ())

    def _taking(self, call: code.Call, waiting: tuple[code.Call, ...]) -> code.Call:
        return call if call.within else replace(call, routine=self.copy(call.routine, waiting))

    def copy(self, id_: str, waiting: tuple[code.Call, ...]) -> str:
        if (id_, waiting) not in self._copies:
            routine = self.program.routines[id_]
            self._copies[id_, waiting] = copy = f"{id_} deferring {len(self._copies)}"
            self.program.routines[copy] = replace(routine, body=self.block(routine.body, waiting))
        return self._copies[id_, waiting]


def _can_wait(call: code.Call, effects: Effects) -> bool:
    named = all(isinstance(place, tuple) for place in effects.writes | effects.reads)
    # Going through a list takes a slot, which the frame that it moves to may lack.
    alone = not (effects.slots or effects.fails or effects.refuses or any(find_all(code.Through, *call.arguments)))
    return call.slot is None and not call.hands_on and effects.draws and named and alone
