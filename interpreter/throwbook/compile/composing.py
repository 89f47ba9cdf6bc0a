"""Puts lowered expressions together, so that their dice are rolled in the order written and only where reached."""

from collections.abc import Sequence

from throwbook.base.nodes import replace
from throwbook.base.spans import NOWHERE, Span
from throwbook.compile.scope import Lowered, Scope
from throwbook.program import code, shapes
from throwbook.program.code import Const, Expr, Operator, Slot, Stmt
from throwbook.program.operators import OPERATORS, Impossible
from throwbook.program.types import Type


def is_steady(value: Expr) -> bool:
    """Whether it costs nothing to read again, and no call can change it."""
    return isinstance(value, Const) or (isinstance(value, Slot) and not value.optional)


def rolls(body: Sequence[Stmt]) -> bool:
    return any(isinstance(each, (code.Draw, code.Call)) for each in shapes.statements(body))


def kept(found: Lowered, scope: Scope) -> Lowered:
    """The same value, worked out once."""
    if is_steady(found.code):
        return found
    slot = scope.new_slot()
    return Lowered(Slot(slot), found.type, [*found.before, code.Assign(slot, found.code)], found.purpose)


def in_order(parts: Sequence[Lowered], scope: Scope) -> tuple[list[Stmt], list[Expr]]:
    """What stands before a roll or a call is worked out before it."""
    before: list[Stmt] = []
    values: list[Expr] = []
    rolling = sum([bool(part.before) for part in parts])
    for part in parts:
        rolling -= bool(part.before)
        settled = kept(part, scope) if rolling else part
        before += settled.before
        values.append(settled.code)
    return before, values


def into(slot: int, found: Lowered) -> list[Stmt]:
    """Statements that leave the value in a slot."""
    if found.before and isinstance(found.code, Slot):
        *earlier, last = found.before
        if isinstance(last, (code.Draw, code.Call)) and last.slot == found.code.slot:
            return [*earlier, replace(last, slot=slot)]
    return [*found.before, code.Assign(slot, found.code)]


def binary(operator: Operator, left: Expr, right: Expr, scope: Scope, at: Span = NOWHERE) -> Expr:
    if isinstance(left, Const) and isinstance(right, Const) and operator != "to" and not scope.mistakes:
        try:
            return Const(OPERATORS[operator](left.value, right.value))
        except Impossible:
            # Whether this is ever reached is for the lints to say.
            scope.mistakes += operator.startswith("dice")
    return code.Binary(operator, left, right, at=at)


def combined(operator: Operator, left: Lowered, right: Lowered, type_: Type, scope: Scope, at: Span) -> Lowered:
    if "unknown" in (left.type.sort, right.type.sort):
        return Lowered(code.Binary(operator, left.code, right.code, at=at), type_)
    before, (first, second) = in_order([left, right], scope)
    return Lowered(binary(operator, first, second, scope, at), type_, before)


def chosen(test: Lowered, then: Lowered, otherwise: Lowered, type_: Type, scope: Scope) -> Lowered:
    if not then.before and not otherwise.before:
        if isinstance(test.code, Const):
            return Lowered((then if test.code.value else otherwise).code, type_, test.before)
        return Lowered(code.Choose(test.code, then.code, otherwise.code), type_, test.before)
    slot = scope.new_slot()
    return Lowered(Slot(slot), type_, [*test.before, code.when(test.code, into(slot, then), into(slot, otherwise))])


def if_known(found: Lowered, scope: Scope) -> Lowered:
    """The value, or None if anything that it reads is unknown. No dice are rolled after that."""
    value = replace(found.code, absent="unknown") if isinstance(found.code, code.Entry) else found.code
    if not found.before:
        return found._replace(code=code.known(value))
    sound = scope.new_slot()

    def guarded(body: Sequence[Stmt]) -> list[Stmt]:
        statements: list[Stmt] = []
        for statement in body:
            reads = code.is_given(code.ListOf(shapes.expressions(statement)))
            statements.append(code.Assign(sound, code.Choose(Slot(sound), reads, code.NO)))
            statements.append(code.when(Slot(sound), [shapes.with_blocks(statement, guarded)]))
        return statements

    before = [code.Assign(sound, code.YES), *guarded(found.before)]
    return found._replace(code=code.Choose(Slot(sound), code.known(value), code.UNKNOWN_VALUE), before=before)
