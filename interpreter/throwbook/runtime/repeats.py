"""Notices when a rule keeps being rolled with the same inputs."""

from typing import TYPE_CHECKING

from throwbook.runtime.binding import Binder
from throwbook.runtime.typed_values import Inputs

if TYPE_CHECKING:
    from throwbook.runtime.head_starts import HeadStart

WORTH_A_HEAD_START = 20
"""After so many rolls, making one has cost about what it would have saved."""
_INPUTS_KEPT = 32
_REST = 250
"""The rolls that go uncounted once too many different inputs have come."""
_UNCHANGING = {str, int, bool, type(None)}


class Repeats:
    """Counts by a quick hash, so that inputs which never come again cost next to nothing."""

    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._counts: dict[int, int] = {}
        self._starts: dict[tuple[object, ...], HeadStart] = {}
        self._resting = 0

    def head_start(self, inputs: Inputs) -> "HeadStart | None":
        return self._starts.get(_key(inputs)) if self._starts else None

    def count(self, inputs: Inputs) -> None:
        """A roll with them has gone through."""
        if self._resting:
            self._resting -= 1
            return
        try:
            mark = hash((*inputs, *inputs.values()))
        except TypeError:
            return
        counts = self._counts
        counts[mark] = count = counts.get(mark, 0) + 1
        if len(counts) > _INPUTS_KEPT:
            self._counts, self._starts, self._resting = {}, {}, _REST
        elif count >= WORTH_A_HEAD_START and (key := _key(inputs)):
            from throwbook.runtime.head_starts import HeadStart

            counts[mark], self._starts[key] = 0, HeadStart(self.binder, inputs)


def _key(inputs: Inputs) -> tuple[object, ...]:
    """Empty, if a list or a mapping is among them. The types tell 1 from True."""
    types = (*map(type, values := inputs.values()),)
    return (*inputs, *values, types) if _UNCHANGING.issuperset(types) else ()
