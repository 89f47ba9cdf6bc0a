"""When a row takes or gives up numbers, its neighbours make room or close the gap."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from throwbook.base.nodes import replace
from throwbook.packs.placing import ends
from throwbook.syntax.tree import Range, Row

_Ends: TypeAlias = tuple[float, float]
RowChange: TypeAlias = tuple[Row | None, Row | None]
"""The old row and the new one, either of which may be missing."""


def fitted(rows: Sequence[Row], old: Row | None, new: Row | None, displaced: Sequence[Row] = ()) -> list[RowChange]:
    """That change and those that follow from it, in an order in which an amendment can make them.

    A row that has been `displaced` from the table gets back those of its numbers that are given up.
    """
    taken = ends(new.range) if new and new.range else None
    covers = {row: _without(ends(row.range), taken) for row in rows if row.range and row is not old}
    freed = _without(ends(old.range), taken) if old and old.range else []
    gaps = freed
    for row, had in ((row, ends(row.range)) for row in displaced if row.range):
        if back := [(max(low, had[0]), min(high, had[1])) for low, high in gaps if low <= had[1] and had[0] <= high]:
            covers[row], gaps = back, [rest for gap in gaps for rest in _without(gap, had)]
    for gap in gaps:
        _close(gap, covers, taken, displaced)
    changes: list[RowChange] = []
    for row, stretches in covers.items():
        pieces = [replace(row, range=_range(each)) for each in stretches]
        if not pieces:
            changes.append((row, None))
        elif pieces[0].range != row.range or row in displaced:
            changes += [(row, pieces[0]), *((None, each) for each in pieces[1:])]
    # `replace` finds a row by the numbers that it keeps.
    moves_away = old and old.range and new and freed == [ends(old.range)]
    own: list[RowChange] = [(old, None), (None, new)] if moves_away else [(old, new)]
    return sorted([*own, *changes], key=lambda change: 0 if not change[1] else 1 if change[0] else 2)


def _without(stretch: _Ends, taken: _Ends | None) -> list[_Ends]:
    low, high = stretch
    if not taken or taken[1] < low or high < taken[0]:
        return [stretch]
    return [(low, taken[0] - 1)] * (low < taken[0]) + [(taken[1] + 1, high)] * (taken[1] < high)


def _close(gap: _Ends, covers: dict[Row, list[_Ends]], taken: _Ends | None, displaced: Sequence[Row]) -> None:
    """The row below takes the numbers or, where that is the changed row, none or one just back, the row above."""
    others = [(stretch, row) for row, stretches in covers.items() for stretch in stretches]
    everyone = sorted([*others, *([(taken, None)] if taken else [])], key=lambda each: each[0])
    below = [each for each in everyone if each[0][1] < gap[0]][-1:]
    above = [each for each in everyone if each[0][0] > gap[1]][:1]
    for stretch, row in sorted((*below, *above), key=lambda each: each[1] in displaced):
        if row:
            covers[row][covers[row].index(stretch)] = min(stretch[0], gap[0]), max(stretch[1], gap[1])
            return


def _range(stretch: _Ends) -> Range:
    return Range(*(None if math.isinf(end) else int(end) for end in stretch))
