"""Notices when a rule keeps being rolled with the same inputs."""

from collections.abc import Hashable
from typing import TYPE_CHECKING

from throwbook.runtime.binding import Binder
from throwbook.runtime.typed_values import Inputs

if TYPE_CHECKING:
    from throwbook.runtime.head_starts import HeadStart

WORTH_A_HEAD_START = 20
"""After so many rolls, making one has cost about what it would have saved."""
_INPUTS_KEPT = 32
_UNCHANGING = {str, int, bool, type(None)}


class Repeats:
    def __init__(self, binder: Binder) -> None:
        self.binder = binder
        self._counts: dict[Hashable, int] = {}
        self._starts: dict[Hashable, HeadStart] = {}

    def head_start(self, inputs: Inputs) -> "HeadStart | None":
        return self._starts.get(_key(inputs)) if self._starts else None

    def count(self, inputs: Inputs) -> None:
        """A roll with them has gone through."""
        if (key := _key(inputs)) is None:
            return
        if len(self._counts) >= _INPUTS_KEPT and key not in self._counts:
            self._counts, self._starts = {}, {}
        self._counts[key] = count = self._counts.get(key, 0) + 1
        if count >= WORTH_A_HEAD_START:
            from throwbook.runtime.head_starts import HeadStart

            self._starts[key] = HeadStart(self.binder, inputs)


def _key(inputs: Inputs) -> Hashable:
    """None, if a list or a mapping is among them. The types tell 1 from True."""
    types = (*map(type, inputs.values()),)
    return (*inputs.items(), types) if _UNCHANGING.issuperset(types) else None
