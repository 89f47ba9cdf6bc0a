"""Works backwards from a question to the statements and values that it can depend on.

A slot or a place is *live* at a statement if something that matters may still read it. Refusals always matter, and so
does anything that may fail, so that the odds never hide a fault that can stop a roll.
"""

from collections.abc import Sequence
from typing import Literal, TypeAlias, assert_never

from throwbook.base.nodes import replace
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.effects import LINKS, REFEREE, Place, Survey, fails_itself, name_of, overlap, place_of
from throwbook.program.operators import DIVISIONS
from throwbook.program.shapes import expressions, operands
from throwbook.program.values import Worded

Live: TypeAlias = frozenset[int | Place]
"""Besides a slot, its complement (~slot) is live if the text of a row's result in it is read too."""
Wanted: TypeAlias = Literal["nothing", "name", "all"]

NOTHING: Live = frozenset()
_MORE: Live = frozenset(["#more"])
"""Live while any statement that matters is still to come, so that an early result matters too."""


def places(live: Live) -> frozenset[Place]:
    return frozenset([item for item in live if not isinstance(item, int) and item not in _MORE])


class Block:
    """The statements that matter, with what is live before them."""

    def __init__(self, steps: list["Planned"], entry: Live) -> None:
        self.steps, self.entry = steps, entry
        self.body = [step.statement for step in steps]
        self.uncertain = any(step.uncertain for step in steps)


class Planned:
    def __init__(
        self, statement: Stmt, after: Live, blocks: Sequence[Block] = (), callee: "Plan | None" = None
    ) -> None:
        self.statement, self.after, self.blocks, self.callee = statement, after, blocks, callee
        rolls = isinstance(statement, code.Draw) and not isinstance(statement.source, code.Asked)
        self.uncertain: bool = rolls or any(block.uncertain for block in blocks) or bool(callee and callee.uncertain)


class Plan:
    """One routine, cut down to what matters when `at_exit` is live afterwards."""

    def __init__(self, routine: Routine, at_exit: frozenset[Place], wanted: Wanted, id_: str) -> None:
        self.routine, self.at_exit, self.wanted, self.id = routine, at_exit, wanted, id_
        self.block = Block([], at_exit)
        self.circular = False
        """Set on at least one plan in every loop of calls."""
        self.callees: set[Plan] = set()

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


class Planner:
    def __init__(self, program: Program) -> None:
        self.source, self.survey = program, Survey(program)
        self.program = program.with_routines(self._routine)
        """It also has each plan, by that plan's id."""
        self._plans: dict[tuple[str, frozenset[Place], Wanted], Plan] = {}
        self._by_id: dict[str, Plan] = {}
        self._final: set[Plan] = set()
        self._reads: dict[Expr, Live] = OnDemand(self._read_by)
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
            plan = self._plan(routine, frozenset(), "name")
        self._final |= self._done
        return plan

    def _plan(self, id_: str, after: frozenset[Place], wanted: Wanted) -> Plan:
        at_exit = frozenset(overlap(self.survey.of_routine(id_).writes, after)) if after else after
        if LINKS in after and LINKS in self.survey.of_routine(id_).writes:
            at_exit |= {LINKS}
        if (plan := self._plans.get((id_, at_exit, wanted))) is None:
            plan = Plan(self.source.routines[id_], at_exit, wanted, f"{id_} #{len(self._plans)}")
            self._plans[id_, at_exit, wanted] = self._by_id[plan.id] = plan
        if plan in self._open:
            plan.circular = True
        elif plan not in self._done and plan not in self._final:
            self._open.append(plan)
            block = self._block(plan.routine.body, at_exit)
            self._unsettled |= plan.circular and not block.entry <= plan.block.entry
            plan.block = Block(block.steps, block.entry | plan.block.entry if plan.circular else block.entry)
            self._done.add(self._open.pop())
        return plan

    def _read_by(self, node: Expr) -> Live:
        found = self.survey.of(node)
        return frozenset((*found.slots, *(~slot for slot in found.worded), *found.reads))

    def _risk(self, node: Expr) -> Expr | None:
        """The least that must be worked out to meet the faults that this can."""
        if isinstance(node, Const) or not self.survey.of(node).fails:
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
        self._budget.spend((len(body) + 1) * (8 + len(live) // 16))
        steps: list[Planned] = []
        for statement in reversed(body):
            kept, before, unused = self._statement(statement, live)
            if kept:
                steps.append(kept)
                live = before | _MORE
            for node in reversed(unused):
                if risk := self._risks[node]:
                    steps.append(Planned(code.Assign(None, risk), live))
                    live = live | self._reads[risk] | _MORE
        return Block(steps[::-1], live)

    def _statement(self, statement: Stmt, live: Live) -> tuple[Planned | None, Live, Sequence[Expr]]:
        """What is left of it, what is live before that, and the expressions that it no longer works out."""
        match statement:
            case code.Assign():
                return self._assign(statement, live)
            case code.Draw(slot, source):
                if slot in live:
                    read = self._read(statement)
                    bound = {each.slot for each in source.tallies} if isinstance(source, code.Tallied) else set()
                    return (
                        Planned(statement, live),
                        (live | read) - {slot, ~slot, *bound, *(~each for each in bound)},
                        (),
                    )
            case code.Store():
                place = place_of(statement.place)
                if _is_live(place, live) or (statement.links and LINKS in live):
                    return (
                        Planned(statement, live),
                        (live if isinstance(place, str) else live - {place}) | self._read(statement),
                        (),
                    )
            case code.Branch(index, arms):
                blocks = [self._block(arm.body, live) for arm in arms]
                if any(block.steps for block in blocks):
                    branch = code.Branch(index, [code.Arm(block.body) for block in blocks])
                    return Planned(branch, live, blocks), self._reads[index].union(*(each.entry for each in blocks)), ()
            case code.Loop() | code.While():
                return self._loop(statement, live)
            case code.Call():
                return self._call(statement, live)
            case code.Return():
                return self._return(statement, live)
            case code.Refuse(reason):
                return Planned(statement, NOTHING), self._reads[reason], ()
            case code.Note():
                raise AssertionError("Only quiet routines are planned.")
            case _:
                assert_never(statement)
        return None, live, expressions(statement)

    def _read(self, statement: Stmt) -> Live:
        return NOTHING.union(*(self._reads[node] for node in expressions(statement)))

    def _assign(self, statement: code.Assign, live: Live) -> tuple[Planned | None, Live, Sequence[Expr]]:
        slot, value = statement.slot, statement.value
        if slot is None or slot not in live:
            takes_dm = REFEREE in live and REFEREE in self._reads[value]
            return (Planned(statement, live), live | self._reads[value], ()) if takes_dm else (None, live, [value])
        value, unused, read = self._as_wanted(value, "all" if ~slot in live else "name")
        return Planned(code.Assign(slot, value), live), live - {slot, ~slot} | read, unused

    def _as_wanted(self, value: Expr, wanted: Wanted) -> tuple[Expr, Sequence[Expr], Live]:
        """A row's text is left out where only its name is wanted."""
        match value if wanted == "name" else None:
            case Slot(slot, ""):
                return value, (), frozenset([slot])
            case code.Binary("worded", name, text):
                return name, [text], NOTHING
            case Const(Worded(name)):
                return Const(name), (), NOTHING
        return value, (), self._reads[value]

    def _return(self, statement: code.Return, live: Live) -> tuple[Planned | None, Live, Sequence[Expr]]:
        plan = self._open[-1]
        if plan.wanted == "nothing":
            kept = Planned(code.Return(code.ZERO), NOTHING) if live >= _MORE else None
            return kept, plan.at_exit, [statement.value]
        value, unused, read = self._as_wanted(statement.value, plan.wanted)
        return Planned(code.Return(value), NOTHING), read | plan.at_exit, unused

    def _loop(self, loop: code.Loop | code.While, after: Live) -> tuple[Planned | None, Live, Sequence[Expr]]:
        own = {loop.slot, ~loop.slot} if isinstance(loop, code.Loop) else set()
        read, live = self._read(loop), after
        while True:
            block = self._block(loop.body, live)
            if not block.steps and (own or not self._risks[expressions(loop)[0]]):
                return None, after, expressions(loop)
            needed = (block.entry - own) | (NOTHING if own else read | _MORE)
            if needed <= live:
                return Planned(replace(loop, body=block.body), after, [block]), live | read, ()
            live |= needed

    def _call(self, call: code.Call, live: Live) -> tuple[Planned | None, Live, Sequence[Expr]]:
        caller = self._open[-1]
        wanted: Wanted = "nothing" if call.slot not in live else "all" if ~(call.slot or 0) in live else "name"
        after = live - {call.slot, ~call.slot} if call.slot is not None else live
        if call.hands_on:
            wanted, after = caller.wanted, caller.at_exit
        callee = self._plan(call.routine, places(after), wanted)
        entry = callee.block.entry
        if wanted == "nothing" and not entry >= _MORE:
            ending = Planned(code.Return(code.ZERO), NOTHING) if call.hands_on and live >= _MORE else None
            return ending, after, call.arguments
        caller.callees.add(callee)
        arguments = [each if slot in entry else code.UNKNOWN_VALUE for slot, each in enumerate(call.arguments)]
        unused = [each for slot, each in enumerate(call.arguments) if slot not in entry]
        kept = replace(call, routine=callee.id, arguments=arguments, slot=None if wanted == "nothing" else call.slot)
        return Planned(kept, live, callee=callee), after | places(entry) | self._read(kept), unused


def _is_live(place: Place, live: Live) -> bool:
    if place in live or name_of(place) in live:
        return True
    return isinstance(place, str) and any(isinstance(each, tuple) and name_of(each) == place for each in live)
