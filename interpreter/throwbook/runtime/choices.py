"""Closures for `if`, `and`, `or` and `not`. Each simple test goes straight on to whatever follows from it."""

from collections.abc import Callable
from typing import TypeAlias, cast

from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.operators import OPERATORS
from throwbook.program.values import Thing, Value
from throwbook.runtime.closures import Compiler, OnThings, constant, letters, on_things, plain_field, plain_slot
from throwbook.runtime.run import Evaluate, Frame, Run

Arm: TypeAlias = tuple[Evaluate | None, Value]
"""A closure, or else a value that needs none."""
_ArmOnThings: TypeAlias = tuple[OnThings | None, Value]
_Compare: TypeAlias = Callable[[Value, Value], Value]

_EQUALITIES = ("is", "is not")
_COMPARISONS = (*_EQUALITIES, "at least", "at most", "above", "below")
_LEVELS = 3
"""How deep a test is taken apart. Its parts call one another, so each level may double the depth of the stack."""


def choice(compiler: Compiler, node: code.Choose, needed: bool) -> Evaluate:
    test, *parts = _without_not(node)
    arms: list[Arm] = []
    for part in parts:
        if type(part) is code.Const:
            compiler.weight += 1 + letters(part)
            arms.append((None, part.value))
        else:
            arms.append((compiler.value(part, needed), None))
    closure, value = _fork(compiler, test, arms[0], arms[1], _LEVELS)
    return closure or constant(value)


def _without_not(node: code.Choose) -> tuple[Expr, Expr, Expr]:
    test, then, otherwise = node.test, node.then, node.otherwise
    while type(test) is code.Choose and _is(test.then, False) and _is(test.otherwise, True):
        test, then, otherwise = test.test, otherwise, then
    return test, then, otherwise


def _is(node: Expr, flag: bool) -> bool:
    return type(node) is code.Const and node.value is flag


def _fork(compiler: Compiler, test: Expr, then: Arm, otherwise: Arm, levels: int) -> Arm:
    """`if a and b` becomes `if a`, going on to `if b`. Both end in the same `otherwise`."""
    if type(test) is code.Apply:
        test = compiler.host.written_out(test)
    if type(test) is code.Const:
        compiler.weight += 1 + letters(test)
        return then if test.value else otherwise
    if type(test) is code.Choose and levels:
        compiler.weight += 1
        first, if_so, if_not = _without_not(test)
        onward = _fork(compiler, if_so, then, otherwise, levels - 1)
        return _fork(compiler, first, onward, _fork(compiler, if_not, then, otherwise, levels - 1), levels - 1)
    if type(test) is code.Binary and type(test.right) is code.Const and _is_comparison(test):
        compiler.weight += 2 + letters(test.right)
        return _comparing(compiler, test, test.right.value, then, otherwise), None
    return _asking(compiler, test, then, otherwise), None


def _is_comparison(test: code.Binary) -> bool:
    """Other comparisons of a slot have closures of their own."""
    return test.operator in (_COMPARISONS if plain_slot(test.left) is None else _EQUALITIES)


def _comparing(compiler: Compiler, test: code.Binary, right: Value, then: Arm, otherwise: Arm) -> Evaluate:
    if (slot := plain_slot(test.left)) is not None:
        return _if_slot_is(slot, right, *((then, otherwise) if test.operator == "is" else (otherwise, then)))
    if field := plain_field(test.left):
        compiler.weight += 1
        return _if_field_compares(*field, OPERATORS[test.operator], right, then, otherwise)
    return _if_compares(compiler.value(test.left), OPERATORS[test.operator], right, then, otherwise)


def _asking(compiler: Compiler, test: Expr, then: Arm, otherwise: Arm) -> Evaluate:
    if field := plain_field(test):
        compiler.weight += 1
        return _if_field(*field, then, otherwise)
    holds, slot = compiler.value(test), plain_slot(test)
    return _if(holds, then, otherwise) if slot is None else _if_slot(slot, then, otherwise)


def _if(holds: Evaluate, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = if_so, if_not

    def fork(frame: Frame, run: Run) -> Value:
        if holds(frame, run):
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return fork


def _if_slot(slot: int, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = if_so, if_not

    def fork(frame: Frame, run: Run) -> Value:
        if frame[slot]:
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return fork


def _if_field(slot: int, name: str, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = cast("tuple[_ArmOnThings, _ArmOnThings]", (if_so, if_not))

    def fork(frame: list[Thing], run: Run) -> Value:
        if frame[slot].fields[name]:
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return on_things(fork)


def _if_compares(left: Evaluate, compare: _Compare, right: Value, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = if_so, if_not

    def fork(frame: Frame, run: Run) -> Value:
        if compare(left(frame, run), right):
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return fork


def _if_slot_is(slot: int, right: Value, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = if_so, if_not

    def fork(frame: Frame, run: Run) -> Value:
        if frame[slot] == right:
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return fork


def _if_field_compares(slot: int, name: str, compare: _Compare, right: Value, if_so: Arm, if_not: Arm) -> Evaluate:
    (then, yes), (otherwise, no) = cast("tuple[_ArmOnThings, _ArmOnThings]", (if_so, if_not))

    def fork(frame: list[Thing], run: Run) -> Value:
        if compare(frame[slot].fields[name], right):
            return yes if then is None else then(frame, run)
        return no if otherwise is None else otherwise(frame, run)

    return on_things(fork)
