"""Works backwards from a question to the statements and values that it can depend on.

A slot or a place is *live* at a statement if something that matters may still read it. Refusals always matter, and so
does anything that may fail, so that the odds never hide a fault that can stop a roll.
"""

from collections.abc import Sequence
from operator import invert
from typing import Literal, NamedTuple, TypeAlias, assert_never

from throwbook.base.nodes import replace
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.effects import LINKS, REFEREE, Place, Survey, fails_itself, name_of, order_of, overlap, place_of
from throwbook.program.operators import DIVISIONS
from throwbook.program.shapes import expressions, operands
from throwbook.program.values import Worded

Live: TypeAlias = frozenset[int | Place]
"""Besides a slot, its complement (~slot) is live if a row's text or a list's order in it is read too."""
Wanted: TypeAlias = Literal["nothing", "gist", "all"]
"""The gist of a row's result is its name, and that of a list is its items in any order."""

NOTHING: Live = frozenset()
_MORE: frozenset[Place] = frozenset(["#more"])
"""Live while any statement that matters is still to come, so that an early result matters too."""


def places(live: Live) -> frozenset[Place]:
    return frozenset([item for item in live if not isinstance(item, int)]) - _MORE


class Block:
    """The statements that matter, with what is live before them."""

    def __init__(self, steps: list["Planned"], entry: Live) -> None:
        self.steps, self.entry = steps, entry
        self.body: list[Stmt] = []
        self.uncertain, self.touches = False, NOTHING
        for step in steps:
            self.body.append(step.statement)
            self.uncertain |= step.uncertain
            self.touches |= step.touches


class Planned:
    def __init__(
        self, statement: Stmt, after: Live, touches: Live, blocks: Sequence[Block] = (), callee: "Callee | None" = None
    ) -> None:
        self.statement, self.after, self.blocks, self.callee = statement, after, blocks, callee
        self.opening = callee.arguments if callee else touches
        """For an uncertain statement, what its own expressions read."""
        self.touches = touches
        """What it reads or writes. For a draw, that is only what it reads."""
        rolls = type(statement) is code.Draw and type(statement.source) is not code.Asked
        self.uncertain: bool = (
            callee.plan.uncertain if callee else rolls or (type(statement) is code.Loop and statement.stepwise)
        )
        for block in blocks:
            self.uncertain |= block.uncertain
            self.touches |= block.touches


class Plan:
    """One routine, cut down to what matters when `at_exit` is live afterwards."""

    def __init__(self, routine: Routine, at_exit: frozenset[Place], wanted: Wanted, confined: bool, id_: str) -> None:
        self.at_exit, self.wanted, self.id = at_exit, wanted, id_
        self.confined = confined
        """Of the things that it can reach, only one has any field that it changes."""
        self.routine = replace(routine, size=routine.size + 1)
        """With a spare slot for the index of a branch."""
        self.block = Block([], at_exit)
        self.circular = False
        """Set on at least one plan in every loop of calls."""
        self.callees: set[Plan] = set()
        self.awaited: set[Plan] = set()
        """The callees after which it has more to do."""

    @property
    def uncertain(self) -> bool:
        return self.circular or self.block.uncertain

    def reached(self) -> "set[Plan]":
        """This, and every plan that it leads to."""
        found, fresh = set[Plan](), {self}
        while fresh:
            found |= fresh
            fresh = set[Plan]().union(*(each.callees for each in fresh)) - found
        return found


class Callee(NamedTuple):
    """A plan, with the places that one call hands to it and takes from it."""

    plan: Plan
    given: frozenset[Place]
    given_back: frozenset[Place]
    arguments: Live


Left: TypeAlias = tuple[Sequence[Planned], Live, Sequence[Expr]]
"""What is left of a statement, last step first, what is live before that, and what it no longer works out."""


class Planner:
    def __init__(self, program: Program) -> None:
        self.source, self.survey = program, Survey(program)
        self.program = program.with_routines(self._routine)
        """It also has each plan, by that plan's id."""
        self._plans: dict[tuple[str, frozenset[Place], Wanted, bool], Plan] = {}
        self._by_id: dict[str, Plan] = {}
        self._final: set[Plan] = set()
        self._reads: dict[Expr, Live] = OnDemand(self._read_by)
        self._gists: dict[Expr, Live] = OnDemand(lambda node: self._read_by(node, in_order=False))
        self._risks: dict[Expr, Expr | None] = OnDemand(self._risk)

    def _routine(self, id_: str) -> Routine:
        plan = self._by_id.get(id_)
        return replace(plan.routine, body=plan.block.body) if plan else self.source.routines[id_]

    def settled(self, routine: str, budget: Budget) -> Plan:
        """Where routines call each other in a loop, plans again until what each needs has stopped growing."""
        self._budget, self._unsettled = budget, True
        while self._unsettled:
            self._open: list[Plan] = []
            self._done: set[Plan] = set()
            self._unsettled = False
            plan = self._plan(routine, frozenset(), "gist", confined=False)
        self._final |= self._done
        return plan

    def _given_back(self, call: code.Call, after: Live) -> frozenset[Place]:
        """What it may change that is live afterwards, as its routine names that."""
        if all(type(each) is int or each in _MORE for each in after):
            return frozenset()
        changed = overlap(self.survey.of_call(call).writes, after)
        return frozenset(map(name_of, changed) if call.within else changed)

    def _plan(self, id_: str, at_exit: frozenset[Place], wanted: Wanted, confined: bool) -> Plan:
        if (plan := self._plans.get(key := (id_, at_exit, wanted, confined))) is None:
            plan = Plan(self.source.routines[id_], at_exit, wanted, confined, f"{id_} #{len(self._plans)}")
            self._plans[key] = self._by_id[plan.id] = plan
        if plan in self._open:
            plan.circular = True
        elif plan not in self._done and plan not in self._final:
            self._open.append(plan)
            block = self._block(plan.routine.body, at_exit)
            self._unsettled |= plan.circular and not block.entry <= plan.block.entry
            block.entry |= plan.block.entry if plan.circular else NOTHING
            plan.block = block
            self._done.add(self._open.pop())
        return plan

    def _read_by(self, node: Expr, in_order: bool = True) -> Live:
        if type(node) is Const:
            return NOTHING
        found = self.survey.of(node, in_order=in_order)
        return frozenset((*found.slots, *map(invert, found.whole), *found.reads))

    def _risk(self, node: Expr) -> Expr | None:
        """The least that must be worked out to meet the faults that this can."""
        if type(node) is Const or not self.survey.of(node).fails:
            return None
        match node:
            case code.Choose(test, then, otherwise):
                sides = self._risks[then], self._risks[otherwise]
                return code.Choose(test, *(side or code.ZERO for side in sides)) if any(sides) else self._risks[test]
            case code.Binary(operator, left) if operator in DIVISIONS:
                return code.ListOf([self._risks[left] or code.ZERO, replace(node, left=code.ZERO)])
            case code.Otherwise() | code.Through() | code.Apply() | code.Subset():
                return node
        return (
            node
            if any(fails_itself(node))
            else code.ListOf([risk for each in operands(node) if (risk := self._risks[each])])
        )

    def _block(self, body: Sequence[Stmt], live: Live) -> Block:
        self._budget.spend((len(body) + 1) * (4 + len(live) // 16))
        steps: list[Planned] = []
        for statement in reversed(body):
            kept, before, unused = self._statement(statement, live)
            if kept:
                steps += kept
                live = before | _MORE
            for node in reversed(unused):
                if risk := self._risks[node]:
                    steps.append(Planned(code.Assign(None, risk), live, read := self._reads[risk]))
                    live = live | read | _MORE
        return Block(steps[::-1], live)

    def _statement(self, statement: Stmt, live: Live) -> Left:
        match statement:
            case code.Assign():
                return self._assign(statement, live)
            case code.Branch():
                return self._branch(statement, live)
            case code.Return():
                return self._return(statement, live)
            case code.Draw():
                return self._draw(statement, live)
            case code.Store():
                return self._store(statement, live)
            case code.Call():
                return self._call(statement, live)
            case code.Loop() | code.While():
                return self._loop(statement, live)
            case code.Refuse(reason):
                return [Planned(statement, NOTHING, read := self._reads[reason])], read, ()
            case code.Note():
                raise AssertionError("Only quiet routines are planned.")
            case _:
                assert_never(statement)

    def _read(self, nodes: Sequence[Expr]) -> Live:
        return NOTHING.union(*map(self._reads.__getitem__, nodes))

    def _assign(self, statement: code.Assign, live: Live) -> Left:
        slot, value = statement.slot, statement.value
        if slot is None or slot not in live:
            if REFEREE in live and REFEREE in (read := self._reads[value]):
                return [Planned(code.Assign(None, value), live, read)], live | read, ()
            return (), live, [value]
        value, unused, read = self._as_wanted(value, "all" if ~slot in live else "gist")
        kept = statement if value is statement.value else code.Assign(slot, value)
        return [Planned(kept, live, read | {slot})], live - {slot, ~slot} | read, unused

    def _as_wanted(self, value: Expr, wanted: Wanted) -> tuple[Expr, Sequence[Expr], Live]:
        """A row's text is left out, and a list is kept sorted, where only the gist is wanted."""
        if wanted == "all":
            return value, (), self._reads[value]
        if type(value) is Const and type(value.value) is Worded:
            return Const(value.value.name), (), NOTHING
        if type(value) is code.Binary and value.operator == "worded":
            return value.left, [value.right], NOTHING
        grows = type(value) is code.Binary and value.operator == "put"
        return code.Convert("bag", value) if grows else value, (), self._gists[value]

    def _draw(self, draw: code.Draw, live: Live) -> Left:
        slot, source = draw.slot, draw.source
        if slot not in live:
            return (), live, expressions(draw)
        read = self._gists[source.items] if type(source) is code.Picked and is_single(source) else None
        read = self._read(expressions(draw)) if read is None else read
        if type(source) is code.Tallied:
            read -= {each for tally in source.tallies for each in (tally.slot, ~tally.slot)}
        touches = read | {slot} if type(source) is code.Asked else read
        return [Planned(draw, live, touches)], live - {slot, ~slot} | read, ()

    def _store(self, store: code.Store, live: Live) -> Left:
        place = place_of(store.place)
        if not (_is_live(place, live) or (store.links and LINKS in live)):
            return (), live, expressions(store)
        any_order = self.survey.is_bag(store.place) and not _is_live(order_of(place), live)
        value, _, read = self._as_wanted(store.value, "gist" if any_order else "all")
        store, read = replace(store, value=value), read | self._read(operands(store.place))
        # A name stands for that field of any thing, and another's may still be read.
        replaces = not isinstance(place, str) or (self._open[-1].confined and type(store.place) is code.Field)
        return [Planned(store, live, read | {place})], (live - {place} if replaces else live) | read, ()

    def _branch(self, branch: code.Branch, live: Live) -> Left:
        index, blocks = branch.index, [self._block(arm.body, live) for arm in branch.arms]
        if not any(block.steps for block in blocks):
            return (), live, [index]
        read, arms = self._reads[index], [code.Arm(block.body) for block in blocks]
        entry = _MORE.union(*[block.entry for block in blocks])
        if (type(index) is Slot and not index.optional) or not any(block.uncertain for block in blocks):
            return [Planned(code.Branch(index, arms), live, read, blocks)], entry | read, ()
        # Then a number that is only compared is forgotten before the states are told apart.
        spare = self._open[-1].routine.size - 1
        choosing = Planned(code.Assign(spare, index), entry | {spare}, read | {spare})
        return [Planned(code.Branch(Slot(spare), arms), live, choosing.touches, blocks), choosing], entry | read, ()

    def _return(self, statement: code.Return, live: Live) -> Left:
        plan = self._open[-1]
        if plan.wanted == "nothing":
            return _leaving(live), plan.at_exit, [statement.value]
        value, unused, read = self._as_wanted(statement.value, plan.wanted)
        kept = statement if value is statement.value else code.Return(value)
        return [Planned(kept, NOTHING, read)], read | plan.at_exit, unused

    def _loop(self, loop: code.Loop | code.While, after: Live) -> Left:
        own = frozenset([loop.slot, ~loop.slot] if isinstance(loop, code.Loop) else ())
        [head], live = expressions(loop), after
        read = self._reads[head]
        while True:
            block = self._block(loop.body, live)
            if not block.steps and (own or not self._risks[head]):
                return (), after, [head]
            needed = (block.entry - own) | (NOTHING if own else read | _MORE)
            if needed <= live:
                return [Planned(replace(loop, body=block.body), after, read | own, [block])], live | read, ()
            live |= needed

    def _call(self, call: code.Call, live: Live) -> Left:
        caller = self._open[-1]
        self._budget.spend(10 + 3 * len(call.within))
        wanted: Wanted = "nothing" if call.slot not in live else "all" if ~(call.slot or 0) in live else "gist"
        after = live - {call.slot, ~call.slot} if call.slot is not None else live
        if call.hands_on:
            wanted, after = caller.wanted, caller.at_exit
        plan = self._plan(call.routine, self._given_back(call, after), wanted, caller.confined or bool(call.within))
        entry = plan.block.entry
        if wanted == "nothing" and not entry >= _MORE:
            return _leaving(live) if call.hands_on else (), after, call.arguments
        caller.callees.add(plan)
        if not call.hands_on and (live >= _MORE or caller.wanted != "nothing"):
            caller.awaited.add(plan)
        arguments = [each if slot in entry else code.UNKNOWN_VALUE for slot, each in enumerate(call.arguments)]
        unused = [each for slot, each in enumerate(call.arguments) if slot not in entry]
        kept = replace(call, routine=plan.id, arguments=arguments, slot=None if wanted == "nothing" else call.slot)
        given, given_back = places(entry), plan.at_exit
        if call.within:
            given, given_back = (frozenset(self.survey.cells(each, call.within)) for each in (given, given_back))
        callee = Callee(plan, given, given_back, self._read(arguments))
        read = given | callee.arguments
        touches = read.union(callee.given_back, () if kept.slot is None else [kept.slot])
        return [Planned(kept, after if call.hands_on else live, touches, callee=callee)], after | read, unused


def is_single(pick: code.Picked) -> bool:
    """Whether it is of one plain item, so that only how many there are of each can matter."""
    return not pick.things and isinstance(pick.count, Const) and pick.count.value == 1


def _leaving(live: Live) -> list[Planned]:
    """An early end with no result."""
    return [Planned(code.Return(code.ZERO), NOTHING, NOTHING)] if live >= _MORE else []


def _is_live(place: Place, live: Live) -> bool:
    if place in live or name_of(place) in live:
        return True
    return isinstance(place, str) and any(isinstance(each, tuple) and name_of(each) == place for each in live)
