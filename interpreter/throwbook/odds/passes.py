"""Carries every possible state through a plan at once, merging those that have become alike.

Only what is uncertain is handled here. Each run of other statements is the same closure that a roll would use.
"""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from functools import partial
from math import lcm
from operator import itemgetter
from typing import Protocol, TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.odds.chains import Chain, Rounds
from throwbook.odds.chunks import Chunk, Chunks, Reading, Slots
from throwbook.odds.in_bulk import added_up, paired
from throwbook.odds.liveness import Block, Callee, Plan, Planned, places
from throwbook.odds.moves import Moves, Outcomes, State, Stop, Way
from throwbook.odds.steering import steering
from throwbook.odds.weights import Mass, TooMuchWork, arithmetic
from throwbook.odds.world import Heap, World
from throwbook.program import code
from throwbook.program.effects import Place, Survey
from throwbook.program.values import Value

Ending: TypeAlias = "tuple[Value | Stop, Heap]"
Invocation: TypeAlias = tuple[Plan, Slots, Heap]
Parted: TypeAlias = "list[tuple[Heap, bool, Mass[Value | Stop]]]"
"""The results of a call that go with each heap, and whether they are refusals."""

_NOWHERE: frozenset[Place] = frozenset()
_MANY_STATES = 8
_MANY_ROUNDS = 4
_SURE: Outcomes = Mass({None: 1})
_NO_WAY: Mass[Ending] = Mass({})


class NotLinear(Exception):
    """A loop of calls gives no set of linear equations small enough to solve."""


class Context(Protocol):
    world: World
    chunks: Chunks
    moves: Moves
    parted: dict[Mass[Ending], Parted]
    endless: set[Planned]
    """The loops that have been found to have too many states."""

    def endings(self, call: Invocation) -> Mass[Ending]: ...

    def worth_merging(self, plan: Plan, calls: Sequence[Invocation]) -> Collection[Invocation]: ...

    def merged(self, plan: Plan, starts: Mass[State]) -> Mass[Ending]: ...


class Pass:
    """One pass through one plan."""

    def __init__(self, context: Context, plan: Plan, start: Heap) -> None:
        self.context, self.world, self.plan, self.size = context, context.world, plan, plan.routine.size
        self.floor = start.made
        self.exits: list[Mass[Ending]] = []
        self._returns: dict[tuple[Chunk, Mass[Ending], Slots, Heap], tuple[Mass[State], Mass[Ending]]] = {}
        """Where each call has led, since a loop comes to the same call in the same state again and again."""

    def run(self, starts: Mass[State]) -> Mass[Ending]:
        """The slots of each start are just the arguments."""
        spare = (None,) * (self.size + 2)
        left = self._block(self.plan.block, starts.mapped(lambda start: (start[0] + spare[len(start[0]) :], start[1])))
        self.exits.append(left.mapped(lambda state: self._ending(None, state[1])))
        return Mass.sum(self.exits).reduced()

    def _ending(self, result: "Value | Stop", heap: Heap) -> Ending:
        world = self.world
        if type(result) is Stop:
            return result, world.only(heap, _NOWHERE)
        result = None if self.plan.wanted == "nothing" else result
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
                case code.Branch():
                    states = self._branch(statement, head.blocks, chunk, states)
                case code.Call():
                    states = self._call(statement, chunk, states)
                case code.Loop():
                    states = self._onward(self._each(statement, head.blocks[0], chunk, states), chunk)
                case code.While():
                    states = self._onward(self._while(head, chunk, states), chunk)
                case code.Assign() | code.Store() | code.Return() | code.Refuse() | code.Note():
                    raise AssertionError("These are never uncertain.")
                case _:
                    assert_never(statement)
        return states

    def _onward(self, states: Mass[State], chunk: Chunk) -> Mass[State]:
        return self._spread([(state, _SURE, weight) for state, weight in states.weights.items()], chunk, states.whole)

    def _spread(self, ways: Sequence[Way], chunk: Chunk, whole: int) -> Mass[State]:
        """Takes each state through the chunk's certain statements, with each of its outcomes."""
        if len(ways) > _MANY_STATES and ways[0][1] is not _SURE and chunk.pairing:
            ways = paired(ways, chunk.pairing, self.world.budget)
        world, moves, budget = self.world, self.context.moves, self.world.budget
        known, reading, on_things, merged = moves.known, chunk.reading.of, chunk.reading.things, chunk.merged
        live = chunk.places
        common = ways[0][1].whole if len(ways) == 1 else lcm(*{way[1].whole for way in ways})
        whole *= common
        cost = arithmetic(whole.bit_length()) + self.size // 40
        found: dict[State, int] = {}
        exits: dict[Ending, int] = {}
        # A state is as slow to look up as its lists are long.
        bulk = sum([len(each) for each in ways[0][0][0] if type(each) is tuple]) // 100 if len(ways) > 1 else 0
        cost += 2 * bulk
        budget.spend(4 + len(ways) * (1 + bulk + cost // 2))
        for (slots, heap), outcomes, weight in ways:
            key = chunk, outcomes, reading(slots), heap if on_things else None
            onward, leaving, count = known.get(key) or moves.work_out(key, slots)
            if outcomes.whole != common:
                weight *= common // outcomes.whole
            for (result, moved), share in leaving:
                ending = self._ending(result, moved or heap)
                exits[ending] = exits.get(ending, 0) + share * weight
            if heap.cells and not on_things:
                heap = heap.parts.get(live) or world.only(heap, live)
            for (changes, moved), share in onward:
                state = merged(slots + changes), moved or heap
                found[state] = found.get(state, 0) + share * weight
            if count > 1:
                budget.left -= count * cost // 2
                if budget.left < 0 or len(found) + len(exits) > limits.ANSWERS:
                    raise TooMuchWork
        if exits:
            self.exits.append(Mass(exits, whole))
        if world.made and any(heap.made > self.floor for _, heap in found):
            return Mass(found, whole).mapped(lambda each: (each[0], world.collected(each[1], each[0], self.floor)))
        return Mass(found, whole)

    def _draw(self, draw: code.Draw, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        outcomes, source = self.context.moves.outcomes, draw.source
        ways = [(state, outcomes(source, chunk, state), weight) for state, weight in states.weights.items()]
        if chunk.after_draw and len(ways) > 1:
            alike: dict[State, list[tuple[int, Outcomes]]] = {}
            for (slots, heap), drawn, weight in ways:
                alike.setdefault((chunk.after_draw(slots), heap), []).append((weight, drawn))
            ways = [
                (state, Mass.mixed(parts, self.world.budget), 1) if parts[1:] else (state, parts[0][1], parts[0][0])
                for state, parts in alike.items()
            ]
        return self._spread(ways, chunk, states.whole)

    def _branch(self, branch: code.Branch, arms: Sequence[Block], chunk: Chunk, states: Mass[State]) -> Mass[State]:
        slot = cast(code.Slot, branch.index).slot
        groups: dict[Value, dict[State, int]] = {}
        for state, weight in states.weights.items():
            groups.setdefault(state[0][slot], {})[state] = weight
        self.world.budget.spend(4 + len(states.weights) // 2)
        done: list[Mass[State]] = []
        for index, group in groups.items():
            arm, entering = arms[cast(int, index)], Mass(group, states.whole)
            # An arm with steps forgets what it no longer needs by itself.
            done.append(self._block(arm, entering) if arm.steps or chunk.then else self._onward(entering, chunk))
        return self._onward(Mass.sum(done), chunk) if chunk.then else Mass.sum(done)

    def _grouped(self, chunk: Chunk, states: Mass[State]) -> dict[Value, Mass[State]]:
        groups: dict[Value, Mass[State]] = {}
        self.world.budget.spend(len(states.weights))
        for state, weight in states.weights.items():
            [value], heap = self.context.moves.read(chunk, state)
            group = (groups.get(value) or groups.setdefault(value, Mass({}, states.whole))).weights
            group[state[0], heap] = group.get((state[0], heap), 0) + weight
        return groups

    def _call(self, call: code.Call, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        world, context = self.world, self.context
        ways: list[Way] = []
        onward: list[tuple[int, Mass[State]]] = []
        exits: list[tuple[int, Mass[Ending]]] = []
        for (slots, outside), endings, weight in self._entered(chunk, states):
            parted = context.parted.get(endings) or context.parted.setdefault(endings, _parted(endings))
            if len(parted) == 1 and parted[0][:2] == (world.start, False) and not call.hands_on:
                # It only gives a result, as a draw does.
                ways.append(((slots, outside), parted[0][2], weight))
                continue
            key = chunk, endings, slots, outside
            if key not in self._returns:
                self._returns[key] = self._apart(partial(self._returned, call, *key))
            back, out = self._returns[key]
            onward.append((weight, back))
            exits += [(weight, out)] if out.weights else []
        if exits:
            self.exits.append(Mass.mixed(exits, world.budget).over(states.whole))
        drawn = [self._spread(ways, chunk, states.whole)] if ways else []
        return Mass.sum([*drawn, Mass.mixed(onward, world.budget).over(states.whole)])

    def _entered(self, chunk: Chunk, states: Mass[State]) -> list[tuple[State, Mass[Ending], int]]:
        """What waits outside a call, with the call's endings and their weight.

        The callee is given only the cells that it needs, so that many states share its endings.
        """
        world, context, head = self.world, self.context, cast(Planned, chunk.head)
        callee, given, given_back, _ = cast(Callee, head.callee)
        world.budget.spend(2 * len(states.weights))
        calls: list[tuple[State, Invocation, int]] = []
        for state, weight in states.weights.items():
            arguments, heap = context.moves.read(chunk, state)
            invocation = callee, arguments, world.marked(world.only(heap, given), None)
            calls.append(((state[0], world.without(heap, given_back)), invocation, weight))
        merging = context.worth_merging(callee, [call for _, call, _ in calls])
        found = [(outside, context.endings(call), weight) for outside, call, weight in calls if call not in merging]
        if not merging:
            return found
        groups: dict[tuple[State, int], dict[State, int]] = {}
        forgetting, kept = chunk.keeping(head.after - {chunk.slot}), places(head.after)
        for (slots, outside), call, weight in calls:
            if call in merging:
                starts = groups.setdefault(((forgetting(slots), world.only(outside, kept)), call[2].made), {})
                starts[call[1:]] = starts.get(call[1:], 0) + weight
        return found + [
            (outside, context.merged(callee, Mass(starts, states.whole)), states.whole)
            for (outside, _), starts in groups.items()
        ]

    def _returned(
        self, call: code.Call, chunk: Chunk, endings: Mass[Ending], slots: Slots, outside: Heap
    ) -> Mass[State]:
        world, marked = self.world, self.world.pending(outside)
        ways: list[Way] = []
        world.budget.spend(len(self.context.parted[endings]))
        for inside, stops, results in self.context.parted[endings]:
            if marked and world.pending(inside):
                raise NotLinear
            heap = world.joined(outside, inside)
            if stops or call.hands_on:
                world.budget.spend(len(results.weights) + 1)
                self.exits.append(results.mapped(lambda result: self._ending(result, heap)))  # noqa: B023
            else:
                ways.append(((slots, heap), results, 1))
        return self._spread(ways, chunk, 1)

    def _each(self, loop: code.Loop, body: Block, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        lists = cast("dict[Sequence[Value], Mass[State]]", self._grouped(chunk, states))
        if loop.slot not in body.entry:
            counts = [(len(items), group) for items, group in lists.items()]
            return (len(counts) == 1 and self._added_up(body, chunk, *counts[0])) or self._rounds(body, counts)
        slot, done = loop.slot, []
        for items, states in lists.items():
            for item in items:
                self.world.budget.spend(len(states.weights) + 5)
                held = states.mapped(lambda state: ((*state[0][:slot], item, *state[0][slot + 1 :]), state[1]))  # noqa: B023
                if not (states := self._block(body, held).reduced()).weights:
                    break
            done.append(states)
        return Mass.sum(done)

    def _added_up(self, body: Block, chunk: Chunk, count: int, states: Mass[State]) -> Mass[State] | None:
        """Rounds that only add to a number are independent, so one stands for all."""

        def round_(state: "State") -> "Mass[State] | None":
            after, exits = self._round(body, Mass({state: 1}))
            return None if exits.weights else after

        if count < _MANY_ROUNDS or len(chunk.totals) != 1:
            return None
        keeping, fields = chunk.keeping(body.entry), places(body.entry)
        states = states.mapped(lambda state: (keeping(state[0]), self.world.only(state[1], fields)))
        return added_up(states, chunk.totals[0], count, round_, self.world.budget)

    def _rounds(self, body: Block, counts: list[tuple[int, Mass[State]]]) -> Mass[State]:
        """Counting down lets the states with different counts share their last rounds."""
        counts.sort(key=itemgetter(0), reverse=True)
        states: Mass[State] = Mass({})
        rounds = Rounds(partial(self._round, body), self.world.budget)
        for (count, group), (fewer, _) in zip(counts, [*counts[1:], (0, states)], strict=True):
            states = rounds.after(count - fewer, Mass.sum((states, group)))
        self.exits += rounds.ways_out
        return states

    def _round(self, body: Block, states: Mass[State]) -> tuple[Mass[State], Mass[Ending]]:
        return self._apart(partial(self._block, body, states))

    def _apart(self, steps: Callable[[], Mass[State]]) -> tuple[Mass[State], Mass[Ending]]:
        """The states that come through some steps, and the ways out of the routine that those take."""
        outer, self.exits = self.exits, []
        states = steps()
        exits, self.exits = self.exits, outer
        return states, Mass.sum(exits) if exits else _NO_WAY

    def _while(self, loop: Planned, chunk: Chunk, states: Mass[State]) -> Mass[State]:
        def round_(states: "Mass[State]") -> "tuple[Mass[State], Mass[tuple[bool, State | Ending]]]":
            """Each way out says whether it leaves the routine too."""
            groups = self._grouped(chunk, states)
            again, exits = self._round(loop.blocks[0], groups[True]) if True in groups else (Mass({}), _NO_WAY)
            ways: list[Mass[tuple[bool, State | Ending]]] = [exits.mapped(lambda end: (True, end))]
            ways += [groups[False].mapped(lambda state: (False, state))] if False in groups else []
            return again, Mass.sum(ways)

        def course(states: "Iterable[State]") -> "set[Hashable]":
            live = steering(cast(code.While, loop.statement), Survey(self.context.chunks.machine.program))
            reading, fields = Reading(live, self.size).of, places(live)
            return {(reading(slots), self.world.only(heap, fields)) for slots, heap in states}

        chain = Chain(round_, course, self.world.budget, solvable=loop not in self.context.endless)
        ways = chain.ways_out(states)
        if not chain.solvable:
            self.context.endless.add(loop)
        out = [
            {way: weight for (leaves, way), weight in ways.weights.items() if leaves == side} for side in (False, True)
        ]
        self.exits.append(Mass(out[1], ways.whole))
        return Mass(cast("dict[State, int]", out[0]), ways.whole)


def _parted(endings: Mass[Ending]) -> Parted:
    found: dict[tuple[Heap, bool], dict[Value | Stop, int]] = {}
    for (result, heap), share in endings.weights.items():
        found.setdefault((heap, type(result) is Stop), {})[result] = share
    return [(heap, stops, Mass(results, endings.whole)) for (heap, stops), results in found.items()]
