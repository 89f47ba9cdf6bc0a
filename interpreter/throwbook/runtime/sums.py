"""Closures for operators, bounds, ranks and rows, and for dice whose number is worked out."""

from bisect import bisect_right
from collections.abc import Callable
from math import inf
from typing import cast

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import fail
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.dice import ENDLESS, DiceSum
from throwbook.program.operators import DIVISIONS, LIMITED, ON_LISTS, OPERATORS, Impossible, within_limit
from throwbook.program.values import Value
from throwbook.runtime.closures import Compiler, letters, on_things, plain_field, plain_slot
from throwbook.runtime.run import Evaluate, Frame, Run

_MAY_FAIL = {*ON_LISTS, *DIVISIONS, *LIMITED}


def binary(compiler: Compiler, node: code.Binary) -> Evaluate:
    if node.operator == "is one of":
        return _one_of(compiler, node)
    if node.operator in _MAY_FAIL:
        return _carefully(compiler, node)
    if type(node.left) is code.Total and node.operator == "+":
        return total_of(compiler, code.Total([*node.left.terms, node.right]))
    apply, slot = OPERATORS[node.operator], plain_slot(node.left)
    if slot is not None and (in_line := _in_line(node.operator, slot, node.right)):
        compiler.weight += 2
        return cast(Evaluate, in_line)
    if type(node.right) is code.Const:
        constant = node.right.value
        compiler.weight += 1 + letters(node.right)
        if slot is not None:
            return lambda frame, run: apply(frame[slot], constant)
        if field := plain_field(node.left):
            compiler.weight += 1
            owner, name = field
            return on_things(lambda frame, run: apply(frame[owner].fields[name], constant))
        left = compiler.value(node.left)
        return lambda frame, run: apply(left(frame, run), constant)
    if slot is not None and (other := plain_slot(node.right)) is not None:
        compiler.weight += 2
        return lambda frame, run: apply(frame[slot], frame[other])
    if (field := plain_field(node.left)) and (other_field := plain_field(node.right)):
        compiler.weight += 2
        (owner, name), (other_owner, other_name) = field, other_field
        return on_things(lambda frame, run: apply(frame[owner].fields[name], frame[other_owner].fields[other_name]))
    left, right = compiler.value(node.left), compiler.value(node.right)
    return lambda frame, run: apply(left(frame, run), right(frame, run))


def _one_of(compiler: Compiler, node: code.Binary) -> Evaluate:
    wanted = compiler.host.written_out(node.left)
    left, slot, right = compiler.value(wanted), plain_slot(wanted), compiler.items(node.right)

    def is_one_of(frame: Frame, run: Run) -> bool:
        item, items = left(frame, run) if slot is None else frame[slot], right(frame, run)
        if len(items) > 9 and type(items) is tuple:
            run.spend_on_list(len(items), node.at)
        return item in items

    return is_one_of


def _carefully(compiler: Compiler, node: code.Binary) -> Evaluate:
    apply, left, right = OPERATORS[node.operator], compiler.value(node.left), compiler.value(node.right)
    on_list = node.operator in ON_LISTS

    def carefully(frame: Frame, run: Run) -> Value:
        first, second = left(frame, run), right(frame, run)
        if on_list and type(first) is tuple and len(first) > 9:
            run.spend_on_list(len(first), node.at)
        try:
            return apply(first, second)
        except Impossible as fault:
            fail(fault.code, fault.message, node.at)

    return carefully


def total_of(compiler: Compiler, node: code.Total) -> Evaluate:
    terms = [compiler.number(term) for term in node.terms]
    if len(terms) == 2:
        first, second = terms
        return lambda frame, run: first(frame, run) + second(frame, run)
    if len(terms) == 3:
        first, second, third = terms
        return lambda frame, run: first(frame, run) + second(frame, run) + third(frame, run)

    def add_up(frame: Frame, run: Run) -> int:
        total = 0
        for term in terms:
            total += term(frame, run)
        return total

    return add_up


def bounded(compiler: Compiler, node: code.Bounded) -> Evaluate:
    of = compiler.number(node.of)
    low = -limits.NUMBER if node.low is None else node.low
    high = limits.NUMBER if node.high is None else node.high

    def within(frame: Frame, run: Run) -> int:
        if low <= (value := of(frame, run)) <= high:
            return value
        end = node.low if value < low else node.high
        if end is not None and node.insists:
            given = (
                compiler.program.members[node.of.scale][value - 1]
                if isinstance(node.of, code.OnScale) and node.of.to == "rank"
                else value
            )
            fail("bad-input", f"{node.insists}, so it cannot be {given}.", node.at)
        try:
            return within_limit(value if end is None else end)
        except Impossible as fault:
            fail(fault.code, fault.message, node.at)

    return within


def on_scale(compiler: Compiler, node: code.OnScale) -> Evaluate:
    if node.to == "member":
        rank, members = compiler.number(node.of), compiler.program.members[node.scale]
        last = len(members)
        return lambda frame, run: members[0 if (at := rank(frame, run)) < 1 else at - 1 if at < last else -1]
    table = compiler.program.ranks[node.scale] if node.to == "rank" else compiler.program.spellings[node.scale]
    return compiler.applied(table.__getitem__, node.of)


def row_for(compiler: Compiler, node: code.RowFor) -> Evaluate:
    lows = [-inf if low is None else low for low in node.lows]
    order = sorted(range(len(lows)), key=lows.__getitem__)
    starts, of, gaps = sorted(lows), compiler.number(node.of), node.gaps

    def find(frame: Frame, run: Run) -> int:
        position = bisect_right(starts, total := of(frame, run), 1) - 1
        if gaps and position + 1 < len(order) and total > (node.highs[order[position]] or 0):
            fail("table-gap", f"{node.name} has no row for a total of {total}.", node.at)
        return order[position]

    return find


def make_dice(compiler: Compiler, node: code.MakeDice) -> Evaluate:
    count, sides = compiler.number(node.count), compiler.number(node.sides)
    made: dict[tuple[int, int], DiceSum] = {}

    def make(frame: Frame, run: Run) -> DiceSum:
        key = max(count(frame, run), 0), sides(frame, run)
        if key not in made:
            if key[0] > limits.DICE_COUNT:
                fail("limit", f"This asks for {key[0]:,} dice, past the limit of {limits.DICE_COUNT:,}.", node.at)
            if not 0 < key[1] <= limits.DICE_SIDES:
                message = f"A die has from 1 to the limit of {limits.DICE_SIDES:,} sides, and not {key[1]:,}."
                fail("limit", message, node.at)
            if (pool := replace(node.like, count=key[0], sides=key[1])).endless:
                fail("never-ends", ENDLESS, node.at)
            made[key] = DiceSum((pool,))
        return made[key]

    return make


def _in_line(operator: code.Operator, slot: int, right: Expr) -> Callable[[list[int], Run], int] | None:
    """The sums that every throw makes, with no call to the operator."""
    if type(right) is code.Const and type(number := right.value) is int:
        if operator == "at least":
            return lambda frame, run: frame[slot] >= number
        if operator == "+" or operator == "-":
            added = number if operator == "+" else -number
            return lambda frame, run: frame[slot] + added
    elif operator == "+" and (other := plain_slot(right)) is not None:
        return lambda frame, run: frame[slot] + frame[other]
    return None
