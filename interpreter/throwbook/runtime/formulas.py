"""Enters a routine that is not a rule: a derived field, a value, a lookup, a list of DMs or a kind's `when` lines."""

from collections.abc import Callable
from typing import TypeAlias

from throwbook.base import limits
from throwbook.base.spans import Span
from throwbook.program.values import Value
from throwbook.runtime.run import Evaluate, Frame, Run

Body: TypeAlias = tuple[Evaluate, int, Frame, Span]
"""A routine's closure, the steps that it counts as, the slots that follow its inputs, and its place."""


class Formula:
    """Its body is made when it is first entered, since a roll reaches few of the formulas that its rules name."""

    __slots__ = ("_body", "_make", "_spare", "_weight")

    def __init__(self, make: Callable[[], Body]) -> None:
        """`make` keeps what it has made."""
        self._make, self._weight = make, 0
        self._spare: Frame = []
        self._body: Evaluate = self._first

    def _first(self, frame: Frame, run: Run) -> Value:
        self._body, self._weight, self._spare, _ = self._make()
        return self.enter(frame, run)

    def enter(self, frame: Frame, run: Run) -> Value:
        """The list of its arguments becomes its frame."""
        run.steps = steps = run.steps + self._weight
        if steps > limits.STEPS:
            run.spend(0, self._make()[3])
        frame += self._spare
        return self._body(frame, run)

    def of_slot(self, slot: int) -> Evaluate:
        """For a derived field of the thing in a slot. A roll reads so many that it pays to enter them in one call."""
        most = limits.STEPS

        def derived(frame: Frame, run: Run) -> Value:
            run.steps = steps = run.steps + self._weight
            if steps > most:
                run.spend(0, self._make()[3])
            return self._body([frame[slot], *self._spare], run)

        return derived
