"""Takes the notes for the trace out of a routine, and keeps every fault that they could meet."""

from collections.abc import Sequence

from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Const, Expr, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.shapes import with_blocks, with_expressions, with_operands


def quiet(routine: Routine, referee: bool) -> Routine:
    """Without a `referee` DM, there is none to keep track of."""

    def expression(node: Expr) -> Expr:
        match node:
            case code.Const() | code.Slot():
                return node
            case code.Noted(_, value):
                return expression(value)
            case code.RefereeDM():
                return node if referee else code.ZERO
        return without_zeros(with_operands(node, expression))

    def block(body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            match statement:
                case code.Note(_, values, inside):
                    found += block(inside)
                    found += [
                        code.Assign(None, expression(each))
                        for each in values
                        if not isinstance(each, (Const, code.Slot))
                    ]
                case code.Draw(slot, code.Asked() as asked, at):
                    source = replace(asked, default=expression(asked.default), question=Const(""))
                    found += [code.Assign(None, expression(asked.question)), code.Draw(slot, source, at)]
                case _:
                    found.append(with_blocks(with_expressions(statement, expression), block))
        return found

    return replace(routine, body=block(routine.body))


def without_zeros(node: Expr) -> Expr:
    match node:
        case code.Binary("+" | "-", left, Const(0)):
            return left
        case code.Total(terms):
            constant = sum(each.value for each in terms if isinstance(each, Const) and isinstance(each.value, int))
            others: list[Expr] = [each for each in terms if not isinstance(each, Const)]
            others += [Const(constant)] if constant or not others else []
            return others[0] if len(others) == 1 else code.Total(others)
    return node
