"""The small program that every rule is lowered to.

An expression rolls nothing and changes nothing. Only a Draw is uncertain. Names are slots in a frame, or ids.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, TypeAlias

from throwbook.base.nodes import Node
from throwbook.base.spans import NOWHERE, Span
from throwbook.program.dice import Pool
from throwbook.program.marks import Mark, Origin
from throwbook.program.types import Type
from throwbook.program.values import Thing, Value


class Code(Node, kw_only=True):
    """An expression."""

    at: Span = NOWHERE


class Const(Code):
    value: Value


class Slot(Code):
    slot: int
    optional: str = ""
    """Its name, if it may be unknown."""


class Field(Code):
    of: Expr
    kind: str
    name: str
    optional: bool = False


class Entry(Code):
    of: Expr
    key: Expr
    absent: Literal["default", "unknown"]
    """What a key with no entry reads as."""
    by: str
    """The scale of the keys."""


class Item(Code):
    of: Expr
    place: Expr
    text: str = ""
    """How it was written. Empty if the item is sure to be there."""


Operator: TypeAlias = Literal[
    "+", "-", "*", "/", "rounded up", "remainder", "is", "is not", "at least", "at most", "above", "below",
    "is one of", "put", "take", "to", "dice +", "dice -", "worded",
]  # fmt: skip


class Binary(Code):
    operator: Operator
    left: Expr
    right: Expr


class Total(Code):
    terms: Sequence[Expr]


class Choose(Code):
    test: Expr
    then: Expr
    otherwise: Expr


class Otherwise(Code):
    left: Expr
    right: Expr
    """In place of a left side that is unknown."""


class Summary(Code):
    how: Literal["sum", "count", "entries", "highest", "lowest", "first"]
    of: Expr
    needs_items: str = ""
    """How it was written, if an empty list has no answer."""
    by: str = ""
    """The scale of the keys, for entries."""


class Convert(Code):
    to: Literal["words", "name", "scene name", "bag"]
    """A value as it reads in a text, a result as it is compared, what a scene calls a thing, or a list sorted."""
    of: Expr


class OnScale(Code):
    to: Literal["rank", "member", "spelling"]
    """A member's rank, the member at a rank or the nearer end, or the member that a result names."""
    of: Expr
    scale: str


class Bounded(Code):
    of: Expr
    low: int | None = None
    high: int | None = None
    insists: str = ""
    """What takes the value, if one outside the bounds is a fault and does not just stop at them."""


class Text(Code):
    parts: Sequence[Expr]


class ListOf(Code):
    items: Sequence[Expr]


class Subset(Code):
    """Those of some known items whose tests hold."""

    items: tuple[Value, ...]
    tests: Sequence[Expr]


class Through(Code):
    how: Literal["where", "each", "by highest", "by lowest"]
    of: Expr
    slot: int
    value: Expr
    """Worked out with each item in the slot."""


class Apply(Code):
    """Runs a routine that rolls and changes nothing."""

    routine: str
    arguments: Sequence[Expr] = ()


class New(Code):
    base: str
    """A kind or a preset. Empty for the entries of a keyed input."""
    count: int | None = None
    """For a list of that many."""
    absent: Expr | None = None
    """What a key with no entry is to read as."""
    by: str = ""


class Every(Code):
    kind: str
    also: Sequence[Expr] = ()
    """Where to look besides the scene and the inputs as they started."""


class MadeFrom(Code):
    of: Expr
    preset: str


class MakeDice(Code):
    count: Expr
    sides: Expr
    like: Pool


class RowFor(Code):
    """The index of the range that holds a number. Past either end, that is the end range."""

    of: Expr
    lows: Sequence[int | None]
    highs: Sequence[int | None]
    name: str
    gaps: bool


class RefereeDM(Code):
    """The referee's own DM the first time, and 0 after that."""


class Noted(Code):
    """A value that the trace tells of."""

    mark: Mark
    value: Expr
    details: Sequence[Expr] = ()


Expr: TypeAlias = (
    Const | Slot | Field | Entry | Item | Binary | Total | Choose | Otherwise | Summary | Convert | OnScale | Bounded
    | Text | ListOf | Subset | Through | Apply | New | Every | MadeFrom | MakeDice | RowFor | RefereeDM | Noted
)  # fmt: skip


class Declared(Node):
    """A field, an input or a question."""

    name: str
    type: Type
    at: Span = NOWHERE
    optional: bool = False
    low: int | str | None = None
    high: int | str | None = None
    title: str | None = None
    default: Expr | None = None
    """For a keyed one, what a key with no entry reads as."""
    waits: bool = False
    """The default reads other inputs or fields."""
    helper: bool = False
    turn: int = 0
    """An input's place in the order of filling, in which it follows those that its default reads."""


# What can be drawn


class Rolled(Node):
    dice: Expr
    purpose: str
    faces: bool = False
    """Gives the faces, highest first, and not their sum."""
    places: int | None = None
    """How many of the faces are ever read, if the odds have found that."""


class Picked(Node):
    """Gives the items picked, in list order."""

    count: Expr
    items: Expr
    purpose: str
    origin: Origin
    things: bool = False


class Asked(Node):
    declared: Declared
    default: Expr
    question: Expr
    origin: Origin


class Chance(Node):
    """Yes, so many times out of so many. The odds go through a pick with this, an item at a time."""

    times: Expr
    out_of: Expr


class Tally(Node):
    how: Literal["sum", "count", "highest", "lowest"]
    slot: int
    test: Expr
    """Whether the face in the slot counts."""


class Tallied(Node):
    """Gives all that is ever asked of some faces, as a list of figures."""

    dice: Expr
    tallies: Sequence[Tally]


class Dealt(Node):
    """Takes some dice from a stock of them, which is known by a number that is 0 once none is left.

    It gives a list: the stock that is left, the faces taken, and the face that was looked for. With `open`, `of` is the
    dice, and the second item is how many they are.
    """

    how: Literal["open", "face", "top face", "top die", "any die"]
    of: Expr
    face: Expr | None = None


Source: TypeAlias = Rolled | Picked | Asked | Chance | Tallied | Dealt

# Statements


class Assign(Node):
    slot: int | None
    """None, where the value is worked out only because that may fail."""
    value: Expr


class Store(Node):
    place: Field | Entry
    value: Expr
    links: bool = False
    """The value is a thing, or a list of things."""


class Draw(Node):
    slot: int
    source: Source
    at: Span = NOWHERE


class Arm(Node):
    body: Sequence[Stmt] = ()


class Branch(Node):
    index: Expr
    """A number from 0, or a flag: no is 0."""
    arms: Sequence[Arm]


class Loop(Node):
    slot: int
    items: Expr
    body: Sequence[Stmt]
    at: Span = NOWHERE
    stepwise: bool = False
    """The odds take each item by itself even if the body is certain, since many lists share their items."""


class While(Node):
    test: Expr
    body: Sequence[Stmt]
    at: Span = NOWHERE


class Call(Node):
    slot: int | None
    routine: str
    arguments: Sequence[Expr]
    """One for each input. One that is None leaves the input to its default."""
    at: Span = NOWHERE
    hands_on: bool = False
    """Its result is this routine's too."""
    changed_by: str = ""
    within: tuple[Thing, ...] = ()
    """The only things that it can reach, if the odds have found that."""


class Return(Node):
    value: Expr


class Refuse(Node):
    reason: Expr
    at: Span = NOWHERE


class Note(Node):
    """Runs its body, and then tells the trace."""

    mark: Mark
    values: Sequence[Expr] = ()
    body: Sequence[Stmt] = ()


Stmt: TypeAlias = Assign | Store | Draw | Branch | Loop | While | Call | Return | Refuse | Note

UNKNOWN_VALUE, YES, NO, ZERO = Const(None), Const(True), Const(False), Const(0)


def negation(test: Expr) -> Expr:
    return Const(not test.value) if isinstance(test, Const) else Choose(test, NO, YES)


def known(value: Expr) -> Expr:
    """The value, or None if it is unknown."""
    return value if isinstance(value, Const) else Otherwise(value, UNKNOWN_VALUE)


def is_given(value: Expr) -> Expr:
    return Binary("is not", known(value), UNKNOWN_VALUE)


def when(test: Expr, then: Sequence[Stmt], otherwise: Sequence[Stmt] = ()) -> Branch:
    return Branch(test, (Arm(otherwise), Arm(then)))
