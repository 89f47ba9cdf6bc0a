"""Carries every possible state through a plan at once, merging those that have become alike."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from throwbook.base.tree import Node, own_step
from throwbook.odds.relevance import ENTRIES, REFEREE, Live, Plan, Planned
from throwbook.odds.world import CERTAIN, PENDING, Cell, Chances, Heap, State, World, add, arithmetic_work, both
from throwbook.runtime import throws
from throwbook.runtime.expressions import within_limit
from throwbook.runtime.program import Program

Call = tuple[Plan, tuple[Any, ...], Heap]
"""A plan, and the state in which it starts."""


class Stop(NamedTuple):
    """In place of a result: a refusal with its reason or, with none, a roll that has not ended."""

    reason: str | None


class Pass:
    """One pass through one plan. `exits` gathers the chance of each final state and result."""

    def __init__(self, program: Program, world: World, watched: set[Cell], plan: Plan, call: Callable[[Call], Chances]):
        self.program, self.world, self.watched, self.plan, self.call = program, world, watched, plan, call
        self.compile = program.compiler(plan.rule)
        self.exits: Chances = {}

    def run(self, start: State) -> Chances:
        for state, chance in self._block(self.plan.steps, {start: CERTAIN}).items():
            self._leave(state, None, chance)
        return self.exits

    def _block(self, steps: list[Planned], states: Chances) -> Chances:
        for planned in steps:
            if states:
                states = self._merged(
                    getattr(self, f"_{planned.step['do']}")(planned, planned.step, states), planned.after
                )
        return states

    def _merged(self, states: Iterator[tuple[State, Fraction]], live: Live) -> Chances:
        merged: Chances = {}
        for state, chance in states:
            self.world.work(arithmetic_work(chance.denominator.bit_length()) + len(state[1]) + len(state[0]) // 16)
            add(merged, self._reduced(state, live), chance)
        return merged

    def _reduced(self, state: State, live: Live) -> State:
        slots = tuple([value if slot in live else None for slot, value in enumerate(state[0])])
        kept = [item for item in state[1] if item[0][2] in live or item[0] in self.watched or item[0][2] == PENDING]
        return slots, state[1] if len(kept) == len(state[1]) else frozenset(kept)

    def _leave(self, state: State, result: Any, chance: Fraction) -> None:
        self.world.work(arithmetic_work(chance.denominator.bit_length()))
        if isinstance(result, Stop):
            state = (), frozenset(item for item in state[1] if item[0][2] == PENDING)
        add(self.exits, (self._reduced(state, self.plan.at_exit), result), chance)

    def _values(self, node: Node, state: State) -> Chances:
        return self.world.values(node, self.compile, state)

    def _each_value(self, node: Node, states: Chances) -> Iterator[tuple[State, Any, Fraction]]:
        for state, chance in states.items():
            for value, share in self._values(node, state).items():
                yield state, value, both(chance, share)

    # Each of these gives the states after a step, with their chances.

    def _default(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        default = self.world.compiled(step["given"], lambda given: self.program.default(self.plan.rule, given))
        for state, chance in states.items():
            missing = state[0][step["slot"]] is None
            yield _with(state, step["slot"], self.world.evaluate(default, state)) if missing else state, chance

    def _let(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        for state, value, chance in self._each_value(step["value"], states):
            yield _with(state, step["slot"], within_limit(value, step["at"]) if type(value) is int else value), chance

    def _set(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        target, world, bounded = step["target"], self.world, self.program.bounder(step)
        if target["op"] == "slot":
            for state, value, chance in self._each_value(step["value"], states):
                yield _with(state, target["slot"], bounded(value)), chance
            return
        name = target["name"] if target["op"] == "field" else ENTRIES
        locate = world.compiled(target, self.compile.location, "location")
        for state, chance in states.items():
            for (thing, key), share in world.chances(locate, world.reads.rolls(target), state).items():
                cell, here = (thing, key, name), both(chance, share)
                if name not in planned.after and cell not in self.watched:
                    yield state, here
                    continue
                for value, part in self._values(step["value"], state).items():
                    yield (state[0], world.written(state[1], cell, bounded(value))), both(here, part)

    def _require(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        for state, holds, chance in self._each_value(step["test"], states):
            if holds:
                yield state, chance
            else:
                for reason, share in self._values(step["text"], state).items():
                    self._leave(state, Stop(reason), chance * share)

    def _result(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        value = step["value"] if self.plan.wants_result else _NO_VALUE
        for state, result, chance in self._each_value(value, states):
            self._leave(state, result, chance)
        return iter(())

    def _throw(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        world = self.world
        outputs = [
            (index, step[name])
            for index, name in enumerate(("total", "margin", "case"))
            if step.get(name) in planned.after
        ]
        for state, chance in states.items():
            extra = world.dm if world.dm and not world.read(state[1], REFEREE) else 0
            heap = world.mark(state[1], REFEREE, True) if extra else state[1]
            shown: Chances = {}
            for values, share in self._thrown(step, state, extra).items() if outputs else [((), CERTAIN)]:
                add(shown, tuple([values[index] for index, _ in outputs]), share)
            for values, share in shown.items():
                slots = list(state[0])
                for (_, slot), value in zip(outputs, values, strict=True):
                    slots[slot] = value
                yield (tuple(slots), heap), both(chance, share)

    _roll = _throw

    def _thrown(self, step: Node, state: State, extra: int) -> Chances:
        """The chance of each total, margin and case."""
        world = self.world
        dms = world.compiled(step, lambda node: throws.sum_of_dms(node, self.compile), "DMs")
        modifiers = world.chances(dms, world.reads.rolls(step["DMs"]), state)
        totals = world.combined(lambda dice, dm: dice + dm + extra, self._values(step["dice"], state), modifiers)
        if step["do"] == "roll":
            find: Any = world.compiled(step, self._row_finder, "rows")
            return {(total, None, find(total)): chance for total, chance in totals.items()}
        sign = 1 if step["needs"] == "at least" else -1

        def outcome(total: int, target: int) -> tuple[int, int, bool]:
            return total, (total - target) * sign, (total - target) * sign >= 0

        return world.combined(outcome, totals, self._values(step["target"], state))

    def _row_finder(self, step: Node) -> Callable[[int], int]:
        rows = own_step(self.program.codes[self.plan.rule], "cases")["cases"]
        return throws.row_finder(rows, self.compile.purpose, step)

    def _cases(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        groups: dict[int, Chances] = {}
        for state, chance in states.items():
            groups.setdefault(state[0][step["slot"]], {})[state] = chance
        for case, group in groups.items():
            yield from self._block(planned.blocks[case], group).items()

    def _if(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        for branch, steps in zip(step["branches"], planned.blocks, strict=False):
            sides: tuple[Chances, Chances] = {}, {}
            for state, holds, chance in self._each_value(branch.get("test", _ALWAYS), states):
                sides[holds][state] = chance
            yield from self._block(steps, sides[True]).items()
            states = sides[False]
        yield from states.items()

    def _grouped(self, node: Node, states: Chances) -> dict[Any, Chances]:
        groups: dict[Any, Chances] = {}
        for state, value, chance in self._each_value(node, states):
            groups.setdefault(value, {})[state] = chance
        return groups

    def _round(self, planned: Planned, item: Any, states: Chances) -> Chances:
        self.world.work(1 + len(states))
        if slot := planned.step.get("slot"):
            with_item: Chances = {}
            for state, chance in states.items():
                add(with_item, _with(state, slot, item), chance)
            states = with_item
        return self._block(planned.blocks[0], states)

    def _repeat(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        # Counting down lets the states with different counts share their last rounds.
        groups = self._grouped(step["count"], states)
        looping: Chances = {}
        for left in range(max(groups), 0, -1):
            for state, chance in groups.pop(left, {}).items():
                add(looping, state, chance)
            if not looping and not groups:
                break
            looping = self._round(planned, None, looping)
        for group in (looping, *groups.values()):
            yield from group.items()

    def _each(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        for items, group in self._grouped(step["items"], states).items():
            for item in items:
                group = self._round(planned, item, group)
            yield from group.items()

    def _pick(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        """Going down the list, an item is picked with the chance of picks left over items left."""
        for items, group in self._grouped(step["items"], states).items():
            by_picks_left: dict[int, Chances] = {}
            for state, count, chance in self._each_value(step["count"], group):
                add(by_picks_left.setdefault(min(max(count, 0), len(items)), {}), state, chance)
            for place, item in enumerate(items):
                following: dict[int, Chances] = {}
                for picks, waiting in by_picks_left.items():
                    share = Fraction(picks, len(items) - place)
                    picked = self._round(planned, item, _scaled(waiting, share)) if picks else {}
                    self.world.work(2 * len(waiting))
                    for left, found in ((picks - 1, picked), (picks, _scaled(waiting, 1 - share))):
                        for state, chance in found.items():
                            add(following.setdefault(left, {}), state, chance)
                by_picks_left = following
            yield from by_picks_left.get(0, {}).items()

    def _call(self, planned: Planned, step: Node, states: Chances) -> Iterator[tuple[State, Fraction]]:
        for state, chance in states.items():
            endings = self._called(planned.callee, step, state) if planned.callee else {(state[1], None): CERTAIN}
            for (heap, result), share in endings.items():
                if "hand_on" in step or isinstance(result, Stop):
                    self._leave((state[0], heap), result, both(chance, share))
                else:
                    after = state[0], heap
                    yield _with(after, step["into"], result) if "into" in step else after, both(chance, share)

    def _called(self, callee: Plan, step: Node, state: State) -> Chances:
        world = self.world
        blank = self.program.blank_frames[callee.rule]
        frames: Chances = {
            tuple([value if slot in callee.at_entry else None for slot, value in enumerate(blank)]): CERTAIN
        }
        for argument in step["arguments"]:
            if (slot := argument["slot"]) in callee.at_entry:
                value = world.compiled(
                    argument, lambda node: self.program.argument(callee.rule, node, step, self.compile)
                )
                passed = world.chances(value, world.reads.rolls(argument), state)
                frames = world.combined(_filling(slot), frames, passed)
        endings: Chances = {}
        for slots, chance in frames.items():
            for ending, share in self.call((callee, slots, state[1])).items():
                add(endings, ending, both(chance, share))
        return endings


_ALWAYS = {"op": "constant", "value": True}
_NO_VALUE = {"op": "constant", "value": None}


def _scaled(states: Chances, share: Fraction) -> Chances:
    return states if share == 1 else {state: chance * share for state, chance in states.items() if share}


def _with(state: State, slot: int, value: Any) -> State:
    return (*state[0][:slot], value, *state[0][slot + 1 :]), state[1]


def _filling(slot: int) -> Callable[[tuple[Any, ...], Any], tuple[Any, ...]]:
    return lambda slots, value: slots if value is None else (*slots[:slot], value, *slots[slot + 1 :])
