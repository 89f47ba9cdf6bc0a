"""What each operator does to two values."""

import operator
from collections.abc import Callable
from typing import cast

from throwbook.base import limits
from throwbook.program.code import Operator
from throwbook.program.dice import DiceSum
from throwbook.program.values import Value, Worded


class Impossible(Exception):
    """An operator has no answer. Whoever applied it knows where."""

    def __init__(self, code: str, message: str) -> None:
        self.code, self.message = code, message


def within_limit(number: int) -> int:
    if abs(number) > limits.NUMBER:
        raise Impossible("limit", f"This comes to a number past the limit of {limits.NUMBER:,}.")
    return number


def _divisor(number: int) -> int:
    if not number:
        raise Impossible("arithmetic", "This divides by 0.")
    return number


def _put(items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    if len(items) >= limits.LIST_LENGTH:
        raise Impossible("limit", f"This list grows past the limit of {limits.LIST_LENGTH:,} items.")
    return (*items, item)


def _take(items: tuple[Value, ...], item: Value) -> tuple[Value, ...]:
    place = items.index(item) if item in items else len(items)
    return items[:place] + items[place + 1 :]


def _dice_sum(left: DiceSum | int, right: DiceSum | int, sign: int) -> DiceSum:
    first, second = (DiceSum((), side) if isinstance(side, int) else side for side in (left, right))
    if sum(pool.count or 1 for pool in (*first.pools, *second.pools)) > limits.DICE_COUNT:
        raise Impossible("limit", f"This is more than the limit of {limits.DICE_COUNT:,} dice.")
    within_limit(first.bonus + sign * second.bonus)
    return first.plus(second, sign)


# The compiler has checked the types of both sides.
OPERATORS = cast(
    dict[Operator, Callable[[Value, Value], Value]],
    {
        "+": operator.add,
        "-": operator.sub,
        "*": lambda left, right: within_limit(left * right),
        "/": lambda whole, parts: whole // _divisor(parts),
        "rounded up": lambda whole, parts: -(-whole // _divisor(parts)),
        "remainder": lambda whole, parts: whole % _divisor(parts),
        "is": operator.eq,
        "is not": operator.ne,
        "at least": operator.ge,
        "at most": operator.le,
        "above": operator.gt,
        "below": operator.lt,
        "is one of": lambda item, items: item in items,
        "put": _put,
        "take": _take,
        "to": lambda low, high: range(low, high + 1),
        "dice +": lambda left, right: _dice_sum(left, right, 1),
        "dice -": lambda left, right: _dice_sum(left, right, -1),
        "worded": Worded,
    },
)

DIVISIONS: tuple[Operator, ...] = ("/", "rounded up", "remainder")
ON_LISTS: tuple[Operator, ...] = ("put", "take")
LIMITED: tuple[Operator, ...] = ("*", "dice +", "dice -")
