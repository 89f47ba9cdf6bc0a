"""How expressions and statements hold one another, for the passes that treat most of them alike."""

from collections.abc import Callable, Sequence
from typing import TypeVar, assert_never

from throwbook.base.nodes import Node, replace
from throwbook.program import code
from throwbook.program.code import Expr, Stmt
from throwbook.program.definitions import OnDemand

Rewrite = Callable[[Expr], Expr]
Holder = TypeVar("Holder", bound=Node)

_HOLDS_MANY = {"Expr": False, "Expr | None": False, "Sequence[Expr]": True}
_OPERANDS: dict[type[Node], list[tuple[str, bool]]] = OnDemand(
    lambda sort: [(name, _HOLDS_MANY[held]) for name, held in sort.__annotations__.items() if held in _HOLDS_MANY]
)
"""The fields of each class that hold expressions, and whether each holds several."""


def operands(node: Node) -> list[Expr]:
    """The expressions directly inside a node, in the order in which they are worked out."""
    found: list[Expr] = []
    values = node.__dict__
    for name, many in _OPERANDS[type(node)]:
        if value := values.get(name):
            found += value if many else (value,)
    return found


def with_operands(node: Holder, rewrite: Rewrite) -> Holder:
    copy = object.__new__(type(node))
    values = copy.__dict__ = node.__dict__.copy()
    for name, many in _OPERANDS[type(node)]:
        if value := values.get(name):
            values[name] = [*map(rewrite, value)] if many else rewrite(value)
    return copy


def renumbered(node: Expr, old: int, new: int) -> Expr:
    if isinstance(node, code.Slot):
        return replace(node, slot=new) if node.slot == old else node
    return with_operands(node, lambda operand: renumbered(operand, old, new))


def expressions(statement: Stmt) -> list[Expr]:
    """Those that the statement itself works out, and not those in its blocks."""
    if type(statement) is code.Store:
        return [statement.value, *operands(statement.place)]
    if type(statement) is not code.Draw:
        return operands(statement)
    if type(source := statement.source) is code.Tallied:
        return [source.dice, *(tally.test for tally in source.tallies)]
    return operands(source)


def with_expressions(statement: Stmt, rewrite: Rewrite) -> Stmt:
    if type(statement) is code.Store:
        return replace(statement, value=rewrite(statement.value), place=with_operands(statement.place, rewrite))
    if type(statement) is not code.Draw:
        return with_operands(statement, rewrite)
    if type(source := statement.source) is code.Tallied:
        tallied = code.Tallied(rewrite(source.dice), [with_operands(tally, rewrite) for tally in source.tallies])
        return replace(statement, source=tallied)
    return replace(statement, source=with_operands(source, rewrite))


def blocks(statement: Stmt) -> list[Sequence[Stmt]]:
    match statement:
        case code.Assign():
            return []
        case code.Branch():
            return [arm.body for arm in statement.arms]
        case code.Note() | code.Loop() | code.While():
            return [statement.body]
        case code.Return() | code.Draw() | code.Store() | code.Call() | code.Refuse():
            return []
        case _:
            assert_never(statement)


def with_blocks(statement: Stmt, rewrite: Callable[[Sequence[Stmt]], Sequence[Stmt]]) -> Stmt:
    match statement:
        case code.Assign() | code.Return() | code.Draw() | code.Store() | code.Call() | code.Refuse():
            return statement
        case code.Branch():
            return code.Branch(statement.index, [code.Arm(rewrite(arm.body)) for arm in statement.arms])
        case code.Loop() | code.While() | code.Note():
            return replace(statement, body=rewrite(statement.body))
        case _:
            assert_never(statement)


def rewritten(body: Sequence[Stmt], rewrite: Rewrite) -> list[Stmt]:
    """With the expressions of every statement changed, however deep."""
    return [with_blocks(with_expressions(each, rewrite), lambda inner: rewritten(inner, rewrite)) for each in body]


def statements(body: Sequence[Stmt]) -> list[Stmt]:
    """Every statement, however deep."""
    found: list[Stmt] = []
    for statement in body:
        found.append(statement)
        for block in blocks(statement):
            found += statements(block)
    return found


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
