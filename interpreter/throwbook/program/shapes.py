"""How expressions and statements hold one another, for the passes that treat most of them alike."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar, assert_never, cast

from throwbook.base.nodes import Node, children, replace
from throwbook.program import code
from throwbook.program.code import Code, Expr, Stmt

Rewrite = Callable[[Expr], Expr]
Holder = TypeVar("Holder", bound=Node)


def operands(node: Node) -> list[Expr]:
    """The expressions directly inside a node, in the order in which they are worked out."""
    return cast(list[Expr], [child for child in children(node) if isinstance(child, Code)])


def with_operands(node: Holder, rewrite: Rewrite) -> Holder:
    values = dict(vars(node))
    for name in node.field_names:
        value = values.get(name)
        if isinstance(value, Code):
            values[name] = rewrite(cast(Expr, value))
        elif isinstance(value, (list, tuple)) and value and isinstance(value[0], Code):
            values[name] = [rewrite(item) for item in value]
    return type(node)(**values)


def expressions(statement: Stmt) -> list[Expr]:
    """Those that the statement itself works out, and not those in its blocks."""
    match statement:
        case code.Store(place, value):
            return [value, *operands(place)]
        case code.Draw(_, code.Tallied(dice, tallies)):
            return [dice, *(tally.test for tally in tallies)]
        case code.Draw(_, source):
            return operands(source)
        case _:
            return operands(statement)


def with_expressions(statement: Stmt, rewrite: Rewrite) -> Stmt:
    match statement:
        case code.Store(place, value):
            return replace(statement, value=rewrite(value), place=with_operands(place, rewrite))
        case code.Draw(_, code.Tallied(dice, tallies)):
            source = code.Tallied(rewrite(dice), [with_operands(tally, rewrite) for tally in tallies])
            return replace(statement, source=source)
        case code.Draw():
            return replace(statement, source=with_operands(statement.source, rewrite))
        case _:
            return with_operands(statement, rewrite)


def blocks(statement: Stmt) -> list[Sequence[Stmt]]:
    match statement:
        case code.Assign() | code.Store() | code.Draw() | code.Call() | code.Return() | code.Refuse():
            return []
        case code.Branch(_, arms):
            return [arm.body for arm in arms]
        case code.Loop() | code.While() | code.Note():
            return [statement.body]
        case _:
            assert_never(statement)


def with_blocks(statement: Stmt, rewrite: Callable[[Sequence[Stmt]], Sequence[Stmt]]) -> Stmt:
    match statement:
        case code.Assign() | code.Store() | code.Draw() | code.Call() | code.Return() | code.Refuse():
            return statement
        case code.Branch(index, arms):
            return code.Branch(index, [code.Arm(rewrite(arm.body)) for arm in arms])
        case code.Loop() | code.While() | code.Note():
            return replace(statement, body=rewrite(statement.body))
        case _:
            assert_never(statement)


def statements(body: Sequence[Stmt]) -> Iterator[Stmt]:
    """Every statement, however deep."""
    for statement in body:
        yield statement
        for block in blocks(statement):
            yield from statements(block)


def assigned(body: Sequence[Stmt]) -> list[int]:
    """The slot of each statement that fills one."""
    filling = (each for each in statements(body) if isinstance(each, (code.Assign, code.Draw, code.Loop, code.Call)))
    return [each.slot for each in filling if each.slot is not None]


def ends(body: Sequence[Stmt]) -> bool:
    """Whether every way through gives a result or refuses."""
    for statement in body:
        if isinstance(statement, (code.Return, code.Refuse)) or (
            isinstance(statement, code.Call) and statement.hands_on
        ):
            return True
        if type(statement) is code.Note and statement.body and ends(statement.body):
            return True
        if type(statement) is code.Branch and all(ends(arm.body) for arm in statement.arms):
            return True
    return False


def leaves(body: Sequence[Stmt]) -> bool:
    """Whether some way through gives a result."""
    every = statements(body)
    return any(isinstance(each, code.Return) or (isinstance(each, code.Call) and each.hands_on) for each in every)
