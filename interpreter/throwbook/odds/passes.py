"""Carries every possible state through a plan at once, merging those that have become alike.

Only what is uncertain is handled here. Each run of other statements is the same closure that a roll would use.
"""

from collections.abc import Callable, Iterable, Sequence
from math import lcm
from operator import itemgetter
from typing import NamedTuple, Protocol, TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.odds.chains import Chain
from throwbook.odds.dice_odds import DiceOdds
from throwbook.odds.liveness import Block, Live, Plan, Planned, places
from throwbook.odds.weights import Mass, TooMuchWork, arithmetic
from throwbook.odds.world import Heap, World
from throwbook.program import code
from throwbook.program.definitions import OnDemand
from throwbook.program.dice import DiceSum
from throwbook.program.effects import Place
from throwbook.program.shapes import expressions
from throwbook.program.values import Value
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Evaluate, Frame
from throwbook.runtime.statements import HandedOn, Statements


class Stop(NamedTuple):
    """In place of a result: a refusal."""

    reason: str


Slots: TypeAlias = tuple[Value, ...]
State: TypeAlias = tuple[Slots, Heap]
Ending: TypeAlias = "tuple[Value | Stop, Heap]"
Invocation: TypeAlias = tuple[Plan, Slots, Heap]
Outcomes: TypeAlias = Mass[Value]

_NOWHERE: frozenset[Place] = frozenset()


class NotLinear(Exception):
    """A loop of calls gives no set of linear equations small enough to solve."""


class Keep:
    """Forgets all but what is live. Each frame has two spare slots at its end, which stay empty."""

    def __init__(self, live: Live, size: int) -> None:
        slots = (slot if slot in live else size for slot in range(size + 2))
        self.slots = cast(Callable[[Sequence[Value]], Slots], itemgetter(*slots))
        self.places = places(live)


class Chunk:
    """One uncertain statement, or none at the start of a block, and the certain ones that follow it."""

    def __init__(self, head: Planned | None, rest: Sequence[Planned], size: int, machine: Machine) -> None:
        compiler = Statements(machine)
        self.head = head
        self.operands = [compiler.value(node) for node in expressions(head.statement)] if head else []
        self.then: Evaluate | None = compiler.block([step.statement for step in rest]) if rest else None
        self.keep = Keep(rest[-1].after if rest else head.after if head else frozenset(), size)
        self.cost = 2 + compiler.weight // 10 + size // 60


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


class Context(Protocol):
    world: World
    chunks: Chunks
    dice: DiceOdds
    drawn: dict[tuple[code.Source, Value], Outcomes]
    endless: set[Planned]
    """The loops that have been found to have too many states."""

    def endings(self, call: Invocation) -> Mass[Ending]: ...


class Pass:
    """One pass through one plan."""

    def __init__(self, context: Context, plan: Plan, start: Heap) -> None:
        self.context, self.world, self.plan, self.size = context, context.world, plan, plan.routine.size
        self.floor = self.world.count_made(start)
        self.exits: list[Mass[Ending]] = []

    def run(self, arguments: Slots, heap: Heap) -> Mass[Ending]:
        start = (*arguments, *[None] * (self.size + 2 - len(arguments))), heap
        left = self._block(self.plan.block, Mass({start: 1}))
        self.exits.append(left.mapped(lambda state: self._ending(None, state[1])))
        return Mass.sum(self.exits).reduced()

    def _ending(self, result: Value, heap: Heap) -> Ending:
        world, result = self.world, None if self.plan.wanted == "nothing" else result
        if heap.cells:
            heap = world.only(heap, self.plan.at_exit)
            heap = world.collected(heap, (result,), self.floor) if world.made else heap
        return result, heap

    def _block(self, block: Block, states: Mass[State]) -> Mass[State]:
        for chunk in self.context.chunks[block, self.size]:
            if not states.weights:
                break
            if (head := chunk.head) is None:
                states = self._onward(states, chunk)
                continue
            match statement := head.statement:
                case code.Draw():
                    states = self._draw(statement, chunk, states)
                case code.Call():
                    states = self._call(statement, chunk, states)
                case code.Branch():
                    groups = self._grouped(chunk, states)
                    arms = [self._block(head.blocks[cast(int, index)], group) for index, group in groups.items()]
                    states = self._onward(Mass.sum(arms), chunk)
                case code.Loop():
                    states = self._onward(self._each(statement, head.blocks[0], self._grouped(chunk, states)), chunk)
                case code.While():
                    states = self._onward(self._while(head, chunk, states), chunk)
                case code.Assign() | code.Store() | code.Return() | code.Refuse() | code.Note():
                    raise AssertionError("These are never uncertain.")
                case _:
                    assert_never(statement)
        return states

    def _read(self, operands: Sequence[Evaluate], state: State) -> tuple[Frame, Heap]:
        """The values of some expressions, and the heap once any fresh things in them are made."""
        world, frame = self.world, list(state[0])
        if state[1] is not world.heap:
            world.load(state[1])
        world.steps = 0
        values = [operand(frame, world) for operand in operands]
        world.budget.spend(2 + world.steps // 8)
        return values, world.commit() if world.journal else state[1]

    def _grouped(self, chunk: Chunk, states: Mass[State]) -> dict[Value, Mass[State]]:
        groups: dict[Value, Mass[State]] = {}
        for state, weight in states.weights.items():
            [value], heap = self._read(chunk.operands, state)
            group = (groups.get(value) or groups.setdefault(value, Mass({}, states.whole))).weights
            group[state[0], heap] = group.get((state[0], heap), 0) + weight
        return groups

    def _onward(self, states: Mass[State], chunk: Chunk) -> Mass[State]:
        ways = ((state, ((None, weight),), 1) for state, weight in states.weights.items())
        self.world.budget.spend(len(states.weights) * chunk.cost + 10)
        return self._spread(ways, self.size, chunk, states.whole)

    def _spread(
        self, ways: Iterable[tuple[State, Iterable[tuple[Value, int]], int]], slot: int, chunk: Chunk, whole: int
    ) -> Mass[State]:
        """Runs the chunk's certain statements from each state, with each of its values in the slot."""
        world, then, project, live = self.world, chunk.then, chunk.keep.slots, chunk.keep.places
        found: dict[State, int] = {}
        exits: dict[Ending, int] = {}
        for (slots, start), outcomes, scale in ways:
            if then and start is not world.heap:
                world.load(start)
            for value, weight in outcomes:
                frame, heap = list(slots), start
                frame[slot] = value
                if then:
                    world.steps = 0
                    try:
                        result = then(frame, world)
                        if result is not None:
                            result = self._handed_on(result)
                    except Refused as refusal:
                        world.roll_back()
                        world.chain.clear()
                        ending: Ending = Stop(refusal.reason), world.only(heap, _NOWHERE)
                        exits[ending] = exits.get(ending, 0) + weight * scale
                        continue
                    if world.steps:
                        world.budget.spend(world.steps // 4)
                    if world.journal:
                        heap = world.commit()
                    if result is not None:
                        ending = self._ending(result, heap)
                        exits[ending] = exits.get(ending, 0) + weight * scale
                        continue
                kept = project(frame)
                if heap.cells:
                    heap = heap.parts.get(live) or world.only(heap, live)
                    heap = world.collected(heap, kept, self.floor) if world.made else heap
                found[kept, heap] = found.get((kept, heap), 0) + weight * scale
            if len(found) + len(exits) > limits.ANSWERS:
                raise TooMuchWork
        if exits:
            self.exits.append(Mass(exits, whole))
        return Mass(found, whole)

    def _handed_on(self, result: "Value | HandedOn") -> Value:
        if isinstance(result, HandedOn):
            result = self.context.chunks.machine.callable[result.call.routine](result.arguments, self.world)
        return 0 if result is None else result

    def _draw(self, draw: code.Draw, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        drawn = [(state, weight, self._outcomes(draw.source, chunk, state)) for state, weight in states.weights.items()]
        whole = lcm(*{outcomes.whole for _, _, outcomes in drawn})
        cost = chunk.cost + arithmetic((whole * states.whole).bit_length()) - 1
        self.world.budget.spend(sum(len(outcomes.weights) for _, _, outcomes in drawn) * cost + 10)
        ways = (
            (state, outcomes.weights.items(), weight * (whole // outcomes.whole)) for state, weight, outcomes in drawn
        )
        return self._spread(ways, draw.slot, chunk, states.whole * whole)

    def _outcomes(self, source: code.Source, chunk: Chunk, state: State) -> Outcomes:
        context = self.context
        match source:
            case code.Rolled(held):
                dice = held.value if isinstance(held, code.Const) else self._read(chunk.operands, state)[0][0]
                if (outcomes := context.drawn.get((source, None if isinstance(held, code.Const) else dice))) is None:
                    odds = context.dice.faces if source.faces else context.dice.total
                    outcomes = context.drawn[source, None if isinstance(held, code.Const) else dice] = cast(
                        Outcomes, odds(cast(DiceSum, dice))
                    )
                return outcomes
            case code.Chance():
                times, out_of = cast(list[int], self._read(chunk.operands, state)[0])
                return (
                    Mass({True: times, False: out_of - times}, out_of) if 0 < times < out_of else Mass({times > 0: 1})
                )
            case code.Tallied(_, tallies):
                dice = cast(DiceSum, self._read(chunk.operands[:1], state)[0][0])
                frame, tests = list(state[0]), chunk.operands[1:]

                def counts(face: int) -> list[bool]:
                    for tally in tallies:
                        frame[tally.slot] = face
                    return [bool(test(frame, self.world)) for test in tests]

                taking = OnDemand(counts).__getitem__
                return cast(Outcomes, context.dice.tallied(dice, [tally.how for tally in tallies], taking))
            case code.Picked() | code.Asked():
                raise AssertionError("A pick has been reshaped, and an answer is certain.")
            case _:
                assert_never(source)

    def _call(self, call: code.Call, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        """The callee is given only the cells that it needs, so that many states share its endings."""
        world, callee = self.world, cast(Plan, chunk.head and chunk.head.callee)
        needed, called = places(callee.block.entry), list[tuple[State, int, Mass[Ending]]]()
        for state, weight in states.weights.items():
            arguments, heap = self._read(chunk.operands, state)
            inside = world.only(heap, needed)
            endings = self.context.endings(
                (callee, tuple(arguments), world.marked(inside, None) if world.pending(inside) else inside)
            )
            world.budget.spend(len(endings.weights) * (chunk.cost + arithmetic(endings.whole.bit_length())))
            called.append(((state[0], world.without(heap, callee.at_exit)), weight, endings))
        whole = lcm(*{endings.whole for _, _, endings in called})
        ways, exits = list[tuple[State, Iterable[tuple[Value, int]], int]](), dict["Ending", int]()
        by_heap = OnDemand(_by_heap)
        for (slots, outside), weight, endings in called:
            scale, marked = weight * (whole // endings.whole), world.pending(outside)
            for (inside, stops), results in by_heap[endings].items():
                if marked and world.pending(inside):
                    raise NotLinear
                heap = world.joined(outside, inside)
                if not (stops or call.hands_on):
                    ways.append(((slots, heap), results, scale))
                    continue
                for result, share in results:
                    ending = (
                        (result, world.only(heap, _NOWHERE)) if isinstance(result, Stop) else self._ending(result, heap)
                    )
                    exits[ending] = exits.get(ending, 0) + share * scale
        self.exits.append(Mass(exits, states.whole * whole))
        return self._spread(ways, self.size + 1 if call.slot is None else call.slot, chunk, states.whole * whole)

    def _each(self, loop: code.Loop, body: Block, groups: dict[Value, Mass[State]]) -> Mass[State]:
        lists = cast(dict[Sequence[Value], Mass[State]], groups)
        if loop.slot not in body.entry:
            return self._rounds(body, [(len(items), group) for items, group in lists.items()])
        slot, done = loop.slot, []
        for items, states in lists.items():
            for item in items:
                self.world.budget.spend(len(states.weights) + 10)
                held = states.mapped(lambda state: ((*state[0][:slot], item, *state[0][slot + 1 :]), state[1]))  # noqa: B023
                if not (states := self._block(body, held).reduced()).weights:
                    break
            done.append(states)
        return Mass.sum(done)

    def _rounds(self, body: Block, counts: list[tuple[int, Mass[State]]]) -> Mass[State]:
        """Counting down lets the states with different counts share their last rounds."""
        counts.sort(key=itemgetter(0), reverse=True)
        states: Mass[State] = Mass({})
        for (count, group), (fewer, _) in zip(counts, [*counts[1:], (0, states)], strict=True):
            states = Mass.sum((states, group))
            for _ in range(count - fewer):
                if not (states := self._block(body, states).reduced()).weights:
                    break
        return states

    def _while(self, loop: Planned, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        def round_(states: Mass[State]) -> "tuple[Mass[State], Mass[tuple[bool, State | Ending]]]":
            """Each way out says whether it leaves the routine too."""
            groups, outer, self.exits = self._grouped(chunk, states), self.exits, []
            again = self._block(loop.blocks[0], groups.get(True) or Mass({}))
            ways: list[Mass[tuple[bool, State | Ending]]] = [
                each.mapped(lambda end: (True, end)) for each in self.exits
            ]
            ways += [groups[False].mapped(lambda state: (False, state))] if False in groups else []
            self.exits = outer
            return again, Mass.sum(ways)

        chain = Chain(round_, self.world.budget)
        ways = None if loop in self.context.endless else chain.solved(states)
        if ways is None:
            self.context.endless.add(loop)
            ways = chain.followed(states)
        out = [
            {way: weight for (leaves, way), weight in ways.weights.items() if leaves == side} for side in (False, True)
        ]
        self.exits.append(Mass(out[1], ways.whole))
        return Mass(cast(dict[State, int], out[0]), ways.whole)


def _by_heap(endings: Mass[Ending]) -> "dict[tuple[Heap, bool], list[tuple[Value | Stop, int]]]":
    """The results that go with each heap, and apart from those its refusals."""
    found: dict[tuple[Heap, bool], list[tuple[Value | Stop, int]]] = {}
    for (result, heap), share in endings.weights.items():
        found.setdefault((heap, isinstance(result, Stop)), []).append((result, share))
    return found
