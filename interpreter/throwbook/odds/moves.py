"""What one chunk can do from one state. States that it cannot tell apart share the work."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.odds.chunks import Chunk, Slots
from throwbook.odds.dice_odds import DiceOdds
from throwbook.odds.stocks import Deal, Stocks
from throwbook.odds.weights import Mass
from throwbook.odds.world import Heap, World
from throwbook.program import code
from throwbook.program.definitions import OnDemand
from throwbook.program.dice import DiceSum
from throwbook.program.values import Value
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Evaluate, Frame
from throwbook.runtime.statements import HandedOn


class Stop(NamedTuple):
    """In place of a result: a refusal."""

    reason: str


State: TypeAlias = tuple[Slots, Heap]
Outcomes: TypeAlias = Mass[Value]
Way: TypeAlias = tuple[State, Outcomes, int]
"""A state, what may be drawn or given back in it, and its weight."""
Situation: TypeAlias = tuple[Chunk, Outcomes, Slots, Heap | None]
"""With just the slots that the chunk touches, and the heap if it has to do with things."""
Onward: TypeAlias = Iterable[tuple[tuple[Slots, Heap | None], int]]
"""The changes to the slots, and the heap, each with its weight."""
Leaving: TypeAlias = Iterable[tuple["tuple[Value | Stop, Heap | None]", int]]

_HANDED_ON: set[type] = {HandedOn}


class Moves:
    def __init__(self, world: World, machine: Machine) -> None:
        self.world, self.machine, self.dice = world, machine, DiceOdds(world.budget)
        self.known: dict[Situation, tuple[Onward, Leaving, int]] = {}
        self._drawn: dict[tuple[Chunk, Slots, Heap | None], Outcomes] = {}
        self._read: dict[tuple[Chunk, Slots, Heap | None], tuple[Slots, Heap | None]] = {}
        self._held = 0

    def read(self, chunk: Chunk, state: State) -> tuple[Slots, Heap]:
        """What a loop or a call starts from, and the heap once any fresh things in that are made."""
        key = chunk, chunk.opening.of(state[0]), state[1] if chunk.opening.things else None
        if (found := self._read.get(key)) is None:
            values = (*self._values(chunk.operands, state),)
            found = self._read[key] = values, self.world.commit() if self.world.journal else None
        return found[0], found[1] or state[1]

    def _values(self, operands: Sequence[Evaluate], state: State) -> Frame:
        world, frame = self.world, list(state[0])
        if state[1] is not world.heap:
            world.load(state[1])
        world.steps = 0
        values = [operand(frame, world) for operand in operands]
        world.budget.spend(2 + world.steps // 8)
        return values

    def outcomes(self, source: code.Source, chunk: Chunk, state: State) -> Outcomes:
        key = chunk, chunk.opening.of(state[0]), state[1] if chunk.opening.things else None
        if (found := self._drawn.get(key)) is None:
            found = self._drawn[key] = self._outcomes(source, chunk, state)
            self.world.roll_back()
        return found

    def _outcomes(self, source: code.Source, chunk: Chunk, state: State) -> Outcomes:
        match source:
            case code.Rolled():
                dice = cast(DiceSum, self._values(chunk.operands, state)[0])
                return cast(Outcomes, self.dice.faces(dice, source.places) if source.faces else self.dice.total(dice))
            case code.Tallied():
                dice = cast(DiceSum, self._values(chunk.operands[:1], state)[0])
                frame, tallies, tests = list(state[0]), source.tallies, chunk.operands[1:]

                def counts(face: int) -> "tuple[bool, ...]":
                    for tally in tallies:
                        frame[tally.slot] = face
                    return tuple([bool(test(frame, self.world)) for test in tests])

                return cast(Outcomes, self.dice.tallied(dice, [each.how for each in tallies], OnDemand(counts)))
            case code.Dealt():
                return cast(Outcomes, self._dealt(source, self._values(chunk.operands, state)))
            case code.Chance():
                times, out_of = cast("list[int]", self._values(chunk.operands, state))
                sure = not 0 < times < out_of
                return Mass({times > 0: 1}) if sure else Mass({True: times, False: out_of - times}, out_of)
            case code.Picked():
                items = cast("Sequence[Value]", self._values(chunk.operands, state)[1])
                self.world.budget.spend(len(items) // 4)
                return Mass(dict(Counter(zip(items))), len(items)) if items else Mass({(): 1})
            case code.Asked():
                raise AssertionError("An answer is certain.")
            case _:
                assert_never(source)

    def _dealt(self, source: code.Dealt, operands: Frame) -> Mass[Deal] | Mass[tuple[int, int]]:
        if source.how == "open":
            return self._stocks.opened(cast(DiceSum, operands[0]))
        stock, *face = cast("list[int]", operands)
        if source.how == "face":
            return self._stocks.face(stock, *face)
        if source.how == "any die":
            return self._stocks.any_die(stock)
        return self._stocks.top_face(stock) if source.how == "top face" else self._stocks.top_die(stock)

    @cached_property
    def _stocks(self) -> Stocks:
        return Stocks(self.dice)

    def work_out(self, key: Situation, slots: Slots) -> tuple[Onward, Leaving, int]:
        """Runs the chunk's certain statements with each outcome in its slot. Also gives how many moves there are."""
        chunk, outcomes, _, heap = key
        world, then, changes, slot = self.world, chunk.then, chunk.changes, chunk.slot
        budget, journal = world.budget, world.journal
        budget.spend(2 + len(outcomes.weights) * chunk.cost)
        if heap and heap is not world.heap:
            world.load(heap)
        onward: dict[tuple[Slots, Heap | None], int] = {}
        leaving: dict[tuple[Value | Stop, Heap | None], int] = {}
        result: Value | Stop = None
        world.steps = 0
        for value, weight in outcomes.weights.items():
            frame, moved = [*slots], heap
            frame[slot] = value
            if then:
                try:
                    if type(result := then(frame, world)) in _HANDED_ON:
                        result = self._handed_on(cast(HandedOn, result))
                except Refused as refusal:
                    result = Stop(refusal.reason)
                    world.abandon()
                if world.steps:
                    budget.spend(world.steps // 12)
                    world.steps = 0
                if journal:
                    moved = heap and world.commit()
                    world.roll_back()
            if result is None:
                move = changes(frame), moved and world.only(moved, chunk.places)
                onward[move] = onward.get(move, 0) + weight
            else:
                ending = result, moved
                leaving[ending] = leaving.get(ending, 0) + weight
        self._held += (count := len(onward) + len(leaving))
        if self._held > limits.ANSWERS:
            self._held = count
            self.known.clear()
        found = self.known[key] = onward.items(), leaving.items(), count
        return found

    def _handed_on(self, handed: HandedOn) -> Value:
        result = self.machine.callable[handed.call.routine](handed.arguments, self.world)
        return 0 if result is None else result
