"""Rewrites a plan so that a sample takes few steps: calls are written out, and dice show the row that they pick."""

from collections.abc import Sequence
from itertools import count
from typing import cast

from throwbook.base.nodes import find_all, replace
from throwbook.base.problems import ThrowbookError
from throwbook.odds.liveness import Block, Plan, Planned
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.definitions import OnDemand, Routine
from throwbook.program.dice import DiceSum, Pool
from throwbook.program.effects import Survey
from throwbook.program.shapes import ends, leaves, with_blocks, with_expressions, with_operands
from throwbook.runtime.drawing import every_total, is_listed
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Frame, Run
from throwbook.runtime.statements import Statements

_MOST_STEPS = 1_000
_DEEPEST = 12

Slots = OnDemand[int, int]
"""Where each slot of one routine lies in the frame that they all share."""


def flattened(plan: Plan, machine: Machine) -> Routine:
    inputs = len(plan.routine.inputs)
    flattening = _Flattening(machine, inputs)
    slots = flattening.fresh_slots()
    slots.update({slot: slot for slot in range(inputs)})
    body = flattening.block(plan.block, slots, 0)
    return replace(plan.routine, id=f"{plan.id} flat", size=next(flattening.free), body=body)


class _Flattening:
    def __init__(self, machine: Machine, taken: int) -> None:
        self.machine, self.survey, self.free, self.steps = machine, Survey(machine.program), count(taken), 0

    def fresh_slots(self) -> Slots:
        return OnDemand(lambda _: next(self.free))

    def block(self, block: Block, slots: Slots, depth: int) -> list[Stmt]:
        found, steps = list[Stmt](), list(block.steps)
        self.steps += len(steps)
        while steps:
            step = steps.pop(0)
            statement = self._with_its_sums(step, steps)
            if isinstance(statement, code.Call) and step.callee:
                statement = _handing_on(statement, steps)
                if self._can_write_out(statement, step.callee.plan, depth):
                    found += self._written_out(statement, step.callee.plan, slots, depth)
                    continue
            statement = with_expressions(statement, lambda node: _moved(node, slots))
            if isinstance(statement, (code.Assign, code.Draw, code.Call, code.Loop)) and statement.slot is not None:
                statement = replace(statement, slot=slots[statement.slot])
            inner = [self.block(each, slots, depth) for each in step.blocks]
            if isinstance(statement, code.Branch):
                statement = replace(statement, arms=[code.Arm(body) for body in inner])
            elif isinstance(statement, (code.Loop, code.While)):
                statement = replace(statement, body=inner[0])
            found.append(statement)
        return found

    def _can_write_out(self, call: code.Call, callee: Plan, depth: int) -> bool:
        if callee.circular or depth > _DEEPEST or self.steps > _MOST_STEPS:
            return False
        body = callee.block.body
        if call.hands_on and callee.wanted != "nothing":
            return ends(body)
        return _leaves_only_at_its_end(body) and (callee.wanted == "nothing" or ends(body))

    def _written_out(self, call: code.Call, callee: Plan, slots: Slots, depth: int) -> list[Stmt]:
        own, given = self.fresh_slots(), dict(enumerate(call.arguments))
        read = sorted(slot for slot in callee.block.entry if isinstance(slot, int) and slot >= 0)
        filling = [code.Assign(own[slot], _moved(given.get(slot, code.UNKNOWN_VALUE), slots)) for slot in read]
        body = self.block(callee.block, own, depth + 1)
        if call.hands_on and callee.wanted != "nothing":
            return [*filling, *body]
        if call.hands_on:
            return [*filling, *_giving_to(None, body), code.Return(code.ZERO)]
        return [*filling, *_giving_to(None if call.slot is None else slots[call.slot], body)]

    def _with_its_sums(self, step: Planned, following: list[Planned]) -> Stmt:
        """A draw that only picks a branch takes the sums in between, and becomes one die that shows the branch."""
        match step.statement:
            case code.Draw(slot, code.Rolled(Const(DiceSum([pool], bonus)), purpose, False), at) if is_listed(pool):
                known, sums = {slot}, list[Stmt]()
            case other:
                return other
        for later in following:
            if not isinstance(statement := later.statement, code.Assign) or statement.slot is None:
                break
            effects = self.survey.of(statement.value)
            if effects.reads or effects.fails or not effects.slots <= known:
                break
            known.add(statement.slot)
            sums.append(statement)
        match following[len(sums) : len(sums) + 1]:
            case [Planned(statement=code.Branch(Slot(index))) as branch] if sums and index in known:
                if any(not known.isdisjoint(block.entry) for block in branch.blocks):
                    return step.statement
            case _:
                return step.statement
        work_out, shown = Statements(self.machine).block(sums), dict[int, int]()
        totals = every_total(pool, bonus)
        for total in set(totals):
            frame: Frame = [total] * (max(*known, *(each.slot for each in find_all(code.Through, *sums)), 0) + 1)
            try:
                work_out(frame, Run())
            except ThrowbookError:  # A limit, which this total may never come to meet.
                return step.statement
            shown[total] = int(cast(int, frame[index]))
        del following[: len(sums)]
        die = Pool(1, len(totals), own_faces=tuple(shown[total] for total in totals))
        return code.Draw(index, code.Rolled(Const(DiceSum((die,))), purpose), at)


def _handing_on(call: code.Call, following: list[Planned]) -> code.Call:
    """A call whose result is given straight back takes the step that does so."""
    match following:
        case [Planned(statement=code.Return(Slot(slot, "")))] if slot == call.slot:
            following.clear()
            return replace(call, slot=None, hands_on=True)
    return call


def _leaves_only_at_its_end(body: Sequence[Stmt]) -> bool:
    if not body or leaves(body[:-1]):
        return not body
    if isinstance(last := body[-1], code.Branch):
        return all(_leaves_only_at_its_end(arm.body) for arm in last.arms)
    return isinstance(last, (code.Return, code.Call)) or not leaves([last])


def _giving_to(slot: int | None, body: Sequence[Stmt]) -> list[Stmt]:
    """With each result put in a slot instead."""
    found: list[Stmt] = []
    for statement in body:
        if isinstance(statement, code.Return):
            found += [] if slot is None else [code.Assign(slot, statement.value)]
        elif isinstance(statement, code.Call) and statement.hands_on:
            found.append(replace(statement, slot=slot, hands_on=False))
        else:
            found.append(with_blocks(statement, lambda inner: _giving_to(slot, inner)))
    return found


def _moved(node: Expr, slots: Slots) -> Expr:
    if isinstance(node, Const):
        return node
    node = with_operands(node, lambda operand: _moved(operand, slots))
    return replace(node, slot=slots[node.slot]) if isinstance(node, (Slot, code.Through)) else node
