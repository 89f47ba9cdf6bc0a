"""Where one loop reads a pool a face or a die at a time, each turn is dealt just the dice that it reads.

The ways that the whole pool can fall are then never listed, and the dice that a turn is done with are forgotten.
"""

from collections import Counter
from collections.abc import Sequence
from math import comb
from typing import Literal

from throwbook.base.nodes import replace
from throwbook.odds.accumulating import only_added_to
from throwbook.odds.weights import MOST_REWRITES
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.dice import DiceSum
from throwbook.program.effects import Survey
from throwbook.program.shapes import (
    assigned,
    blocks,
    expressions,
    leaves,
    operands,
    statements,
    with_blocks,
    with_expressions,
    with_operands,
)

Use = Literal["count", "face", "place", "other"]

_FEW_WAYS = 60


def dealt(routine: Routine, pools: Sequence[code.Draw], survey: Survey) -> Routine:
    """`pools` are its draws of faces."""
    filled = Counter(assigned(routine.body))
    large = [pool for pool in pools if filled[pool.slot] == 1 and not _has_few_ways(pool.source)]
    for pool in large[:MOST_REWRITES]:
        routine = _Dealing(routine, pool.slot, survey).done(filled)
    return routine


def _has_few_ways(source: code.Source) -> bool:
    """Whether the faces that are read are sure to be quicker listed than dealt."""
    match source:
        case code.Rolled(Const(DiceSum([pool])), places=int(places)) if pool.falls_singly:
            count, sides = min(places, pool.count), len(pool.faces)
        case code.Rolled(code.MakeDice(_, Const(int(sides)), pool), places=int(count)) if pool.simple and sides > 0:
            count = min(count, _FEW_WAYS)
        case _:
            return False
    return comb(count + sides - 1, count) <= _FEW_WAYS


class _Dealing:
    def __init__(self, routine: Routine, pool: int, survey: Survey) -> None:
        self.routine, self.pool, self.survey = routine, pool, survey
        self.stock, self.count, self.deal, self.face = range(routine.size, routine.size + 4)
        self._loop: code.Loop | None = None
        self._how: Literal["face", "top face", "top die", "any die"] = "face"

    def done(self, filled: Counter[int]) -> Routine:
        every = statements(self.routine.body)
        reading = {each for each in every if self._uses(expressions(each), None) - {"count"}}
        for loop in self._loops_after_the_draw(self.routine.body):
            inside = statements(loop.body)
            if filled[loop.slot] > 1 or not reading or not reading <= {loop, *inside}:
                continue
            uses = self._uses([node for each in inside for node in expressions(each)], loop.slot) - {"count"}
            if type(loop.items) is Slot and loop.items.slot == self.pool and uses <= {"face"}:
                self._how = "top face" if uses or not self._in_any_order(loop, filled) else "any die"
            elif loop not in reading and uses == {"face"} and _are_distinct(loop.items):
                self._how = "face"
            elif loop not in reading and uses == {"place"} and _count_from_one(loop.items):
                self._how = "top die"
            else:
                continue
            self._loop = loop
            return replace(self.routine, body=self._block(self.routine.body), size=self.face + 1)
        return self.routine

    def _in_any_order(self, loop: code.Loop, filled: Counter[int]) -> bool:
        """Whether its turns only add to some numbers."""
        effects, own = self.survey.of_body(loop.body), Counter(assigned(loop.body))
        carried = {slot for slot, times in own.items() if times < filled[slot] or slot < len(self.routine.inputs)}
        if effects.writes or effects.refuses or leaves(loop.body):
            return False
        return carried.issubset(only_added_to(loop.body, self.survey))

    def _loops_after_the_draw(self, body: Sequence[Stmt], drawn: bool = False) -> list[code.Loop]:
        """Those that are come to at most once for each time that the dice are thrown."""
        found: list[code.Loop] = []
        for statement in body:
            drawn |= type(statement) is code.Draw and statement.slot == self.pool
            if drawn and type(statement) is code.Loop:
                found.append(statement)
            elif not drawn or type(statement) is code.Branch:
                found += [loop for block in blocks(statement) for loop in self._loops_after_the_draw(block, drawn)]
        return found

    def _uses(self, nodes: Sequence[Expr], item: int | None) -> set[Use]:
        """`item` is the slot of the loop."""
        found: set[Use] = set()
        for node in nodes:
            found |= {use} if (use := self._use(node, item)) else self._uses(operands(node), item)
        return found

    def _use(self, node: Expr, item: int | None) -> Use | None:
        match node:
            case Slot(self.pool):
                return "other"
            case code.Summary("count", Slot(self.pool)):
                return "count"
            case code.Item(Slot(self.pool), Slot(place)) if place == item:
                return "place"
            case Binary("is one of", Slot(face), Slot(self.pool)) if face == item:
                return "face"
            case code.Through("where", Slot(self.pool), each, Binary("is", Slot(one), Slot(other))):
                return "face" if {one, other} == {each, item} else "other"
        return None

    def _block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            changed = with_blocks(with_expressions(statement, self._expression), self._block)
            if type(changed) is code.Draw and changed.slot == self.pool:
                found += self._dealing(code.Dealt("open", *expressions(changed)), self.count)
            elif statement is self._loop and type(changed) is code.Loop:
                found.append(self._dealing_loop(changed))
            else:
                found.append(changed)
        return found

    def _dealing_loop(self, loop: code.Loop) -> Stmt:
        source = code.Dealt(self._how, Slot(self.stock), Slot(loop.slot) if self._how == "face" else None)
        if self._how == "any die":
            turn = [*self._dealing(source, self.pool, loop.slot), *loop.body]
            return code.Loop(self.face, Binary("to", Const(1), Slot(self.count)), turn, loop.at)
        if self._how != "top face":
            return replace(loop, body=[*self._dealing(source, self.pool, self.face), *loop.body])
        # The dice that show one face only count the turns, so that states with more and fewer can share them.
        turns = [*self._dealing(source, self.pool, loop.slot), replace(loop, slot=self.face)]
        return code.While(Binary("is not", Slot(self.stock), code.ZERO), turns, loop.at)

    def _dealing(self, source: code.Dealt, *slots: int) -> list[Stmt]:
        items = enumerate((self.stock, *slots), 1)
        taken = [code.Assign(slot, code.Item(Slot(self.deal), Const(place))) for place, slot in items]
        return [code.Draw(self.deal, source), *taken]

    def _expression(self, node: Expr) -> Expr:
        match node:
            case code.Summary("count", Slot(self.pool)):
                return Slot(self.count)
            case code.Item(Slot(self.pool), place):
                too_far = replace(node, of=Binary("to", Const(1), Slot(self.count)))
                return code.Choose(Binary("at most", place, Slot(self.count)), Slot(self.face), too_far)
        return with_operands(node, self._expression)


def _count_from_one(items: Expr) -> bool:
    return type(items) is Binary and items.operator == "to" and type(items.left) is Const and items.left.value == 1


def _are_distinct(items: Expr) -> bool:
    match items:
        case Binary("to"):
            return True
        case code.Through("where" | "by highest" | "by lowest", among):
            return _are_distinct(among)
        case code.ListOf(listed):
            return len({each.value for each in listed if type(each) is Const}) == len(listed)
        case Const(tuple(values)):
            return len(set(values)) == len(values)
    return False
