"""A question as it is put, and a program made ready to answer it."""

from threading import Lock
from typing import NamedTuple

from throwbook.odds import exact
from throwbook.odds.chunks import Chunks
from throwbook.odds.liveness import Plan, Planner
from throwbook.odds.passes import Ending
from throwbook.odds.weights import Budget, Mass
from throwbook.odds.world import World
from throwbook.program.definitions import Program, Routine
from throwbook.program.values import Value
from throwbook.runtime.draws import Asker
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Frame


class Posed(NamedTuple):
    """A rule with its inputs, and what is asked about it."""

    rule: Routine
    question: Routine | None
    frame: Frame
    roots: tuple[Value, ...]
    dm: int = 0
    asker: Asker | None = None


class Stage:
    """A program with its plans and their closures."""

    def __init__(self, program: Program, maker: Machine) -> None:
        self.source, self._planner, self._lock = program, Planner(program), Lock()
        self.chunks = Chunks(Machine(self._planner.program, maker=maker))

    def plan(self, routine: str, budget: Budget) -> Plan:
        with self._lock:
            return self._planner.settled(routine, budget)

    def endings(
        self, plan: Plan, posed: Posed, budget: Budget, crowded: int | None = None, alike: exact.Alike | None = None
    ) -> Mass[Ending]:
        world = World(posed.roots, posed.dm, posed.asker, budget, crowded)
        try:
            return exact.endings_of(plan, tuple(posed.frame), world, self.chunks, alike or {})
        finally:
            world.close()
