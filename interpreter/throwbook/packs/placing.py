"""Where an added part goes. The answer never depends on what an unrelated pack has added."""

import math
from collections.abc import Callable
from types import UnionType

from throwbook.packs.slots import Gap, Slot
from throwbook.syntax import tree
from throwbook.syntax.tree import Part, Range

_DECLARATIONS = tree.Given | tree.Helper
_OPENING = tree.Let | tree.Ask | tree.Require | tree.Refuse
_DICE = tree.Throw | tree.Roll
_AT_THE_THROW = tree.Modifier | tree.Include | tree.Limit | tree.Settle

ACTIONS = (
    tree.Set | tree.Adjust | tree.Do | tree.Result | tree.Say | tree.ThrowAgain | tree.If | tree.Else | tree.Each
    | tree.Pick | tree.Repeat | tree.Until | tree.Step
)  # fmt: skip
STEPS = ACTIONS | _OPENING


def ends(numbers: Range) -> tuple[float, float]:
    return -math.inf if numbers.low is None else numbers.low, math.inf if numbers.high is None else numbers.high


def usual_place(part: Part, body: list[Slot], known: Callable[[Slot], bool]) -> tuple[int, Gap | None]:
    """`known` says whether the adding pack can know of a line."""

    def after_last(sorts: UnionType | type[Part]) -> int:
        return max((index + 1 for index, slot in enumerate(body) if isinstance(slot.node, sorts)), default=0)

    if isinstance(part, _DECLARATIONS):
        return after_last(_DECLARATIONS), None
    if isinstance(part, _OPENING):
        return _end_of_opening(body, known), Gap(None, "start")
    if isinstance(part, _DICE | _AT_THE_THROW):
        return after_last(_DECLARATIONS | _DICE | _AT_THE_THROW), None
    if isinstance(part, tree.Row):
        for index, slot in enumerate(body if part.range else ()):
            row = slot.node
            if isinstance(row, tree.Row) and row.range and part.range and ends(row.range) > ends(part.range):
                return index, None
        return after_last(tree.Row | _DECLARATIONS | _DICE | _AT_THE_THROW), None
    if isinstance(part, tree.On):
        return _end_of_throw(body, after_last(tree.On | _DICE | _AT_THE_THROW)), None
    return end_of(body)


def _end_of_opening(body: list[Slot], known: Callable[[Slot], bool]) -> int:
    end = 0
    for index, slot in enumerate(body):
        if isinstance(slot.node, _DECLARATIONS | _OPENING):
            end = end if slot.gap and slot.gap.anchor and not known(slot) else index + 1
        elif known(slot):
            break
    return end


def _end_of_throw(body: list[Slot], index: int) -> int:
    """Past the steps that were added after the throw, which come before any `on` block."""
    while index < len(body) and (gap := body[index].gap) and gap.anchor and gap.side == "after":
        index += 1
    return index


def end_of(body: list[Slot]) -> tuple[int, Gap]:
    """Nothing runs after a `result`, so new steps go before it."""
    if body and isinstance(body[-1].node, tree.Result):
        return len(body) - 1, Gap(body[-1], "before")
    return len(body), Gap(None, "end")


def beside(part: Part, anchor: Slot, side: str, body: list[Slot]) -> tuple[int, Gap]:
    """To a step, the throw and the lines that count at it are one, and it cannot come between them."""
    index = body.index(anchor)
    if isinstance(part, STEPS):
        first, last = index, index + 1
        while first and isinstance(body[first].node, _AT_THE_THROW):
            first -= 1
        if isinstance(body[first].node, _DICE) and (side == "after" or first < index):
            while last < len(body) and isinstance(body[last].node, _AT_THE_THROW):
                last += 1
            return last, Gap(body[first], "after")
    return index + (side == "after"), Gap(anchor, side)


def has_an_order(part: Part) -> bool:
    """Whether `before` and `after` mean anything for it."""
    if isinstance(part, tree.Row):
        return part.range is None
    return not isinstance(part, tree.Cell | tree.Helper | tree.Limit)
