"""What a note in the program tells the trace. Each says which values go with it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from throwbook.base.nodes import Node
from throwbook.base.spans import Span


class Origin(Node):
    """The line behind a note."""

    at: Span
    changed_by: str = ""
    rulings: Sequence[str] = ()


class Threw(Node):
    """Around a throw. Natural, total, target, whether it succeeded, and the index of the reason, or -1."""

    origin: Origin
    needs: Literal["at least", "at most"]
    reasons: Sequence[Reason] = ()
    again: bool = False


class Reason(Node):
    """A `succeed` or `fail` line."""

    origin: Origin
    name: str
    condition: str


class RowRead(Node):
    origin: Origin
    name: str
    low: int | None
    high: int | None


class RolledOn(Node):
    """Around a table's roll. Natural, total, and the index of the row."""

    origin: Origin
    rows: Sequence[RowRead]


class Natural(Node):
    """Around the dice of a throw or roll."""


class Modified(Node):
    """A DM's value."""

    origin: Origin | None
    name: str
    label: str
    applied: bool = True
    condition: str = ""
    if_any: bool = False
    """It is left out when it is 0."""


class Summed(Node):
    """Around a list of DMs that is read as a number."""

    origin: Origin
    name: str
    title: str


class LookedUp(Node):
    """A cell's value, and then the keys."""

    origin: Origin
    name: str
    title: str
    ends: Sequence[int | None]
    """The low and the high end of each key in turn, where it goes by ranges."""


class Counted(Node):
    """What `where` left, and the list that it was given."""

    condition: str


class Named(Node):
    """Around a `let`, or a value that an overlay changed."""

    origin: Origin
    step: Literal["let", "value"]
    name: str


class Changed(Node):
    """Around a change to a field: the new value before its bounds. For a local `name`, also the old and the new."""

    origin: Origin
    name: str = ""
    helper: bool = False


class Entered(Node):
    """A row with its text, if it has one, or an `on` block."""

    origin: Origin
    step: Literal["row", "on"]
    name: str


class Told(Node):
    """The text of a `say`, or the line of a branch that is taken."""

    origin: Origin
    step: Literal["say", "branch"]


class Decided(Node):
    """The value of a `result` line."""

    origin: Origin
    condition: str


Mark: TypeAlias = (
    Threw | RolledOn | Natural | Modified | Summed | LookedUp | Counted | Named | Changed | Entered | Told | Decided
)
