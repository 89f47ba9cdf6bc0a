"""The entries of a trace. They are plain dictionaries, and `step` says which each is. docs/python.md lists them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Literal, TypeAlias, cast

from throwbook.base.data import TypedDict
from throwbook.program.marks import Origin

Shown: TypeAlias = int | str | list[int | str] | None
"""A value, with each thing given by its title."""


class Placed(TypedDict, total=False):
    pack: str
    place: str
    changed_by: str
    rulings: list[str]


class _Rule(Placed, total=False):
    things: list[str]
    handed_on: bool
    """Its result is also that of the rule which called it."""
    again: bool
    """It stands beside the rule that handed on to it, and not inside, so that a long run of them stays flat."""


class RuleStep(_Rule):
    step: Literal["rule"]
    name: str
    title: str
    result: int | str
    steps: list[Step]


class _Modifier(Placed, total=False):
    condition: str


class ModifierStep(_Modifier):
    step: Literal["DM"]
    name: str
    label: str
    applied: bool
    value: int


class Because(Placed):
    """The `succeed` or `fail` line that settled a throw."""

    name: str
    condition: str


class _Throw(Placed, total=False):
    again: bool
    because: Because


class ThrowStep(_Throw):
    step: Literal["throw"]
    working: list[Step]
    rolled: int
    DMs: list[ModifierStep]
    total: int
    target: int
    needs: Literal["at least", "at most"]
    outcome: str


class RowFound(Placed):
    step: Literal["row"]
    name: str
    range: str


class _Roll(Placed, total=False):
    read_as: int


class RollStep(_Roll):
    step: Literal["roll"]
    working: list[Step]
    rolled: int
    DMs: list[ModifierStep]
    total: int
    row: RowFound
    outcome: str


class Face(TypedDict):
    face: int
    fate: Literal["kept", "dropped", "rerolled", "exploded"]
    """A die that exploded is kept too."""


class Count(TypedDict):
    """The faces of a pool that a `where` left."""

    condition: str
    faces: list[int]


class _Dice(TypedDict, total=False):
    pool: list[Face]
    """Where the dice are not simply added: each as it reads, in the order rolled."""
    as_list: bool
    """The rule took the faces, and not their sum."""
    counts: list[Count]


class DiceStep(_Dice):
    step: Literal["dice"]
    dice: str
    faces: list[int]
    total: int


_From = TypedDict("_From", {"from": Shown})


class _Set(Placed, _From, total=False):
    unbounded: Shown
    helper: bool


class SetStep(_Set):
    step: Literal["set"]
    path: str
    thing: str
    field: str
    to: Shown
    working: list[Step]


class NamedStep(Placed):
    step: Literal["let", "value"]
    name: str
    value: Shown
    working: list[Step]


class _Lookup(Placed, total=False):
    read_as: list[int | str]
    """The keys, where one was past an end."""


class LookupStep(_Lookup):
    step: Literal["lookup"]
    name: str
    title: str
    keys: list[int | str]
    value: Shown


class SumStep(Placed):
    step: Literal["DMs"]
    name: str
    title: str
    DMs: list[ModifierStep]
    total: int


class PickStep(Placed):
    step: Literal["pick"]
    among: int
    faces: list[int]
    picked: Shown


class AskStep(Placed):
    step: Literal["ask"]
    name: str
    question: str
    answer: int | str
    by_default: bool


class FilledStep(Placed):
    """An input that was left out, and that its default took from other inputs or the scene."""

    step: Literal["filled"]
    name: str
    value: Shown


class _Block(Placed, total=False):
    text: str
    unnamed: bool
    """The row has only text, which a person is shown in place of its name."""


class BlockStep(_Block):
    step: Literal["row", "on"]
    name: str


class TextStep(Placed):
    step: Literal["say", "branch"]
    text: str


class ResultStep(Placed):
    step: Literal["result"]
    value: Shown
    condition: str
    """That of the block that it is in, if any."""


Step: TypeAlias = (
    RuleStep | ThrowStep | RollStep | ModifierStep | DiceStep | SetStep | NamedStep | LookupStep | SumStep | PickStep
    | AskStep | FilledStep | BlockStep | TextStep | ResultStep
)  # fmt: skip


add_origin = cast(Callable[[Placed, Placed], None], dict.update)


def placed(origin: Origin | None) -> Placed:
    if origin is None:
        return {}
    found: Placed = {"pack": origin.at.pack, "place": str(origin.at)}
    if origin.changed_by:
        found["changed_by"] = origin.changed_by
    if origin.rulings:
        found["rulings"] = list(origin.rulings)
    return found


def inside(entry: Step) -> Sequence[Step]:
    if entry["step"] == "rule":
        return entry["steps"]
    if entry["step"] == "throw" or entry["step"] == "roll":
        return [*entry["working"], *entry["DMs"]]
    if entry["step"] == "set" or entry["step"] == "let" or entry["step"] == "value":
        return entry["working"]
    return entry["DMs"] if entry["step"] == "DMs" else ()


def entries(trace: Sequence[Step]) -> Iterator[Step]:
    """Every entry of a trace in order, however deep."""
    for entry in trace:
        yield entry
        yield from entries(inside(entry))
