"""What a value can be, whatever the inputs and the dice."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Literal, NamedTuple, TypeAlias, assert_never

from throwbook.compile.lints.totals import ANY, COUNT, ZERO, Totals, among, between, exactly, union
from throwbook.program.dice import DiceSum, Pool
from throwbook.program.values import Thing, Value, Worded

MOST_NAMES = 64
_MOST_ITEMS = 30


class Vague(Enum):
    ANYTHING = 1
    NOTHING = 2
    """It is sure to be unknown. Any other value may be unknown too."""


ANYTHING, NOTHING = Vague.ANYTHING, Vague.NOTHING


class Items(NamedTuple):
    length: Totals
    item: Possible
    each: tuple[Possible, ...] = ()
    """Item by item, where a short list was written out."""


class Unrolled(NamedTuple):
    total: Totals
    faces: Items


Possible: TypeAlias = "Totals | frozenset[str] | Items | Unrolled | Vague"
"""A flag is 0 or 1. A member of a scale, a result or a text is among some names."""

YES, NO, MAYBE = exactly(1), ZERO, between(0, 1)
ANY_ITEMS = Items(COUNT, ANYTHING)
ANY_DICE = Unrolled(ANY, ANY_ITEMS)


def as_number(value: Possible) -> Totals:
    return value if isinstance(value, Totals) else ANY


def as_items(value: Possible) -> Items:
    return value if isinstance(value, Items) else ANY_ITEMS


def as_dice(value: Possible) -> Unrolled:
    if isinstance(value, Totals):
        # A number that is added to dice counts as one more face, unless it is 0.
        return Unrolled(value, Items(ZERO, NOTHING) if value.only == 0 else Items(MAYBE, value.loosened()))
    return value if isinstance(value, Unrolled) else ANY_DICE


def flag(may_hold: bool, may_fail: bool, exact: bool = False) -> Totals:
    return Totals(((int(not may_fail), int(may_hold)),), exact) if may_hold or may_fail else MAYBE


def written_out(items: Sequence[Possible]) -> Items:
    return Items(exactly(len(items)), either(items), tuple(items) if len(items) <= _MOST_ITEMS else ())


def constant(value: Value) -> Possible:
    match value:
        case int():
            return exactly(int(value))
        case str():
            return frozenset((value,))
        case None:
            return NOTHING
        case DiceSum():
            found = as_dice(exactly(value.bonus))
            for pool in value.pools:
                found = dice_sum(found, pool_of(pool, exactly(pool.count), faces_of(pool)), pool.sign)
            return found
        case tuple():
            return written_out([constant(item) for item in value])
        case Worded() | Thing():
            return ANYTHING
        case _:
            assert_never(value)


def either(values: Sequence[Possible]) -> Possible:
    known = [each for each in dict.fromkeys(values) if each is not NOTHING]
    if len(known) < 2:
        return known[0] if known else NOTHING
    if len(names := [each for each in known if isinstance(each, frozenset)]) == len(known):
        together = names[0].union(*names)
        return together if len(together) <= MOST_NAMES else ANYTHING
    if len(numbers := [each for each in known if isinstance(each, Totals)]) == len(known):
        return union(numbers)
    if len(lists := [each for each in known if isinstance(each, Items)]) == len(known):
        return Items(union([each.length for each in lists]), loosened(either([each.item for each in lists])))
    if len(dice := [each for each in known if isinstance(each, Unrolled)]) == len(known):
        return Unrolled(union([each.total for each in dice]), as_items(either([each.faces for each in dice])))
    return ANYTHING


def loosened(value: Possible) -> Possible:
    """No longer taken for bare dice."""
    if isinstance(value, Items):
        return Items(value.length.loosened(), loosened(value.item), value.each)
    if isinstance(value, Unrolled):
        return Unrolled(value.total.loosened(), as_items(loosened(value.faces)))
    return value.loosened() if isinstance(value, Totals) else value


def compared(operator: Literal["is", "at least"], left: Possible, right: Possible) -> Totals:
    if isinstance(left, Totals) and isinstance(right, Totals):
        exact = left.exact and right.exact
        if operator == "at least":
            return flag(left.high >= right.low, left.low < right.high, exact)
        shared = left.within(right.low, right.high) and right.within(left.low, left.high)
        return flag(bool(shared), left.only is None or left.only != right.only, exact)
    if isinstance(left, frozenset) and isinstance(right, frozenset):
        return flag(not left.isdisjoint(right), len(left | right) > 1)
    return YES if left is NOTHING and right is NOTHING else MAYBE


def denied(holds: Totals) -> Totals:
    return flag(holds.low == 0, holds.high == 1, holds.exact)


def faces_of(pool: Pool) -> Totals:
    return among(pool.faces) if pool.own_faces or pool.paired else Totals(((1, pool.sides),), True)


def pool_of(like: Pool, count: Totals, face: Totals) -> Unrolled:
    """A reroll may show any face again, so it changes nothing here."""
    count, total, exploded = count.held(0, None), None, False
    for suffix in like.suffixes:
        if suffix.cuts:
            number = suffix.number or 0
            count = count.held(0, number) if "keep" in suffix.verb else count.plus(exactly(-number)).held(0, None)
            total = None
        elif suffix.verb == "exploding":
            lowest = face.high if suffix.number is None else suffix.number
            last, more = face.within(face.low, lowest - 1), face.within(lowest, face.high)
            if last and more and not exploded and (suffix.number is not None or face.exact) and count.low > 0:
                extra = Totals(tuple(more), face.exact).added_up(COUNT._replace(exact=True))
                total = Totals(tuple(last), face.exact).added_up(count).plus(extra)
            else:
                total = None
            count, exploded = between(count.low, None), True
        else:
            total = None
    return Unrolled(total or face.added_up(count), Items(count, face.loosened() if exploded else face))


def dice_sum(left: Unrolled, right: Unrolled, sign: int) -> Unrolled:
    if sign < 0:
        right = Unrolled(right.total.negated(), Items(right.faces.length, as_number(right.faces.item).negated()))
    if left.faces.length is ZERO:
        return right
    faces = Items(left.faces.length.plus(right.faces.length), loosened(either([left.faces.item, right.faces.item])))
    return Unrolled(left.total.plus(right.total), faces)


def best(how: Literal["highest", "lowest"], items: Items) -> Totals:
    """That of an empty list is 0."""
    found = as_number(items.item) if items.length.high else ZERO
    if each := [as_number(item) for item in items.each]:
        pick = max if how == "highest" else min
        ends = pick(item.low for item in each), pick(item.high for item in each)
        return found.held(*ends).loosened()
    return union([found, ZERO]) if items.length.low == 0 else found


def sum_of(items: Items) -> Totals:
    if not items.each:
        return as_number(items.item).added_up(items.length).loosened()
    found = ZERO
    for item in items.each:
        found = found.plus(as_number(item))
    return found.loosened()
