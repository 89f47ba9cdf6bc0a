"""Takes the notes for the trace out of a routine, and keeps every fault that they could meet."""

from collections.abc import Sequence

from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Const, Expr, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.marks import Changed
from throwbook.program.shapes import with_blocks, with_expressions, with_operands


def quiet(routine: Routine, referee: bool) -> Routine:
    """Without a `referee` DM, there is none to keep track of."""

    def expression(node: Expr) -> Expr:
        while type(node) is code.Noted:
            node = node.value
        if type(node) is Const or type(node) is code.Slot:
            return node
        if type(node) is code.RefereeDM:
            return node if referee else code.ZERO
        return without_zeros(with_operands(node, expression))

    def block(body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            if type(statement) is code.Note:
                found += block(_directly(statement.body) if type(statement.mark) is Changed else statement.body)
                for each in statement.values:
                    if type(each) is not Const and type(each) is not code.Slot:
                        found.append(code.Assign(None, expression(each)))
            elif type(statement) is code.Draw and type(asked := statement.source) is code.Asked:
                source = replace(asked, default=expression(asked.default), question=Const(""))
                found += [code.Assign(None, expression(asked.question)), replace(statement, source=source)]
            else:
                found.append(with_blocks(with_expressions(statement, expression), block))
        return found

    return replace(routine, body=block(routine.body))


def _directly(change: Sequence[Stmt]) -> Sequence[Stmt]:
    """A change, without the slots that keep its old and its unbounded value for the trace."""
    last = change[-1]
    steps = change[: -2 if type(last) is code.Assign else -1]
    if not isinstance(last, (code.Assign, code.Store)) or type(raw := steps[-1]) is not code.Assign:
        return [*steps, last]
    match last.value:
        case code.Slot(raw.slot):
            return [*steps[:-1], replace(last, value=raw.value)]
        case code.Bounded(code.Slot(raw.slot)) as held:
            return [*steps[:-1], replace(last, value=replace(held, of=raw.value))]
    return [*steps, last]


def without_zeros(node: Expr) -> Expr:
    if type(node) is code.Binary and type(node.right) is Const and node.operator in ("+", "-"):
        return node.left if node.right.value == 0 else node
    if type(node) is code.Total:
        constant = sum(each.value for each in node.terms if isinstance(each, Const) and isinstance(each.value, int))
        others: list[Expr] = [each for each in node.terms if not isinstance(each, Const)]
        others += [Const(constant)] if constant or not others else []
        return others[0] if len(others) == 1 else code.Total(others)
    return node
