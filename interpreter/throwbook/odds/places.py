"""Faces that are read only by their places, from the top, need be drawn only so far."""

from collections import Counter
from collections.abc import Sequence

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.shapes import assigned, expressions, operands, statements, with_blocks


def cut_short(routine: Routine, draws: Sequence[code.Draw]) -> Routine:
    """`draws` are those of its faces."""
    every, filled = statements(routine.body), Counter(assigned(routine.body))
    pools = {draw.slot: 0 for draw in draws}

    def most(node: Expr) -> int:
        match node:
            case Const(int(number)):
                return number
            case Slot(slot) if slot < len(routine.inputs) and slot not in filled:
                return high if isinstance(high := routine.inputs[slot].high, int) else limits.NUMBER
            case code.Summary("lowest", code.ListOf([_, *_] as items)):
                return min(map(most, items))
        return limits.NUMBER

    counters: dict[int, int] = {}
    for statement in every:
        match statement:
            case code.Loop(slot, code.Binary("to", Const(1), last)) if filled[slot] == 1:
                counters[slot] = most(last)

    def note_places(node: Expr) -> None:
        match node:
            case code.Item(Slot(slot), Const(int(place))) if slot in pools and place > 0:
                pools[slot] = max(pools[slot], place)
            case code.Item(Slot(slot), Slot(counter)) if slot in pools and counter in counters:
                pools[slot] = max(pools[slot], counters[counter])
            case Slot(slot) if slot in pools:
                pools[slot] = limits.NUMBER
            case _:
                for operand in operands(node):
                    note_places(operand)

    def block(body: Sequence[Stmt]) -> list[Stmt]:
        found = [with_blocks(statement, block) for statement in body]
        for index, draw in enumerate(found):
            if type(draw) is code.Draw and type(draw.source) is code.Rolled and draw.slot in pools:
                found[index] = replace(draw, source=replace(draw.source, places=pools[draw.slot]))
        return found

    for statement in every:
        for node in expressions(statement):
            note_places(node)
    return replace(routine, body=block(routine.body))
