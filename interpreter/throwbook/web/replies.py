"""What the page is told."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias, TypedDict

from throwbook.base.data import JsonObject
from throwbook.present.text import Line, harmless
from throwbook.web.forms import Control, KindForm, RuleForm
from throwbook.web.scene_state import Log, Logged, SceneState
from throwbook.web.workbench_replies import WorkbenchReply

Styled: TypeAlias = list[list[tuple[str, str]]]
"""Lines of spans, each a text and its style."""


def styled(lines: Iterable[Line]) -> Styled:
    return [
        [(harmless(span), "") if isinstance(span, str) else (harmless(span[0]), span[1]) for span in line]
        for line in lines
    ]


class Stamp(TypedDict):
    stamp: str


class Variant(TypedDict):
    label: str
    on: bool


class Faults(TypedDict):
    problems: list[JsonObject]
    needs: list[str]
    """The paths of the boxes to fill."""


class State(Stamp):
    rules: list[RuleForm]
    kinds: dict[str, KindForm]
    title: str
    notices: list[str]
    broken: list[JsonObject]
    left_out: list[str]
    variants: list[Variant]
    files: list[str]
    folder: str
    scene: SceneState | None
    examples: list[str]


class Fields(TypedDict):
    fields: list[Control]
    filled: dict[str, str]


class RuleText(TypedDict):
    lines: Styled


class Bar(TypedDict):
    label: str
    share: float
    percent: str
    exact: str


class Chart(TypedDict):
    bars: list[Bar]
    more: int
    mean: str | None
    notices: list[str]


class DiceWanted(TypedDict):
    count: int
    purpose: str
    whose: list[str]
    allowed: str
    digits: bool
    """Each face is one digit, so that nothing need be typed between them."""


class NextDice(TypedDict):
    next: DiceWanted


class AnswerWanted(TypedDict):
    text: str
    default: str
    choices: Sequence[str]
    so_far: Styled


class NextQuestion(TypedDict):
    question: AnswerWanted
    seed: int | None
    """To be sent with the answer, so that the dice fall as they have."""


class Rolled(TypedDict):
    headline: str
    seed: int | None
    trace: Styled
    detail: Styled
    entry: Logged | None
    kept: list[str]
    """The inputs that set a field of one of the scene's things, which now holds it."""


class ShiftBars(TypedDict):
    label: str
    before: tuple[float, str]
    after: tuple[float, str]
    change: str


class Comparison(TypedDict, total=False):
    changes: Styled
    notices: list[str]
    shifts: list[ShiftBars]
    why_not: str
    filled: dict[str, str]
    """What the inputs that were left out come to, in words."""


Reply: TypeAlias = (
    Stamp
    | State
    | Faults
    | Log
    | Fields
    | RuleText
    | Chart
    | NextDice
    | NextQuestion
    | Rolled
    | Comparison
    | WorkbenchReply
)
