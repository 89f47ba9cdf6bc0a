"""The syntax tree: what a rules file says, as it was written. docs/language.md gives each form's meaning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.nodes import Node
from throwbook.base.spans import NOWHERE, Span


class Range(NamedTuple):
    """An end that is None is open."""

    low: int | None
    high: int | None


WORDS = ("reads", "briefly")
"""The notes that the book prints in place of a line. packs/words.py reads their holes."""


class Note(NamedTuple):
    sort: Literal["source", "ruling", "note", "reads", "briefly"]
    text: str
    at: Span = NOWHERE
    """Kept only for WORDS."""


class Comment(NamedTuple):
    text: str
    """From its # on. Empty for a blank line."""
    place: Literal["above", "beside", "below"]


class Written(Node, kw_only=True):
    at: Span = NOWHERE


class Line(Written, kw_only=True):
    """What has a line of its own. Its span leaves out the lines under it."""

    notes: Sequence[Note] = ()
    comments: Sequence[Comment] = ()
    changed_by: Span | None = None
    """Set by layering: the overlay's line that put this here."""
    added: bool = False
    """Set by layering: whether that line was an `add`."""
    placed: Literal["", "before", "after"] = ""
    """Set by layering: on which side of a named part that `add` put it, if it said."""


End: TypeAlias = Literal["highest", "lowest"]

# Expressions


class Number(Written):
    value: int


class Flag(Written):
    value: bool


class Text(Written):
    parts: Sequence[str | Expression]
    spelling: str = ""
    """As it was typed, where an unnamed row's name is made from what is in its braces."""


class Keep(Written):
    verb: Literal["keep", "drop"]
    end: End
    count: int


class Explode(Written):
    on: int | None = None
    """The lowest face that adds a die, as in `exploding on 9+`, where that is not just the top one."""


class Reroll(Written):
    face: int
    up_to: bool = False


Suffix: TypeAlias = Keep | Explode | Reroll


class Dice(Written):
    count: int | Expression
    sides: int | Expression
    """An expression is a number of sides, the Name of a die, or a ListOf faces. Only the int 66 means two dice."""
    suffixes: Sequence[Suffix] = ()
    word: str = ""
    """The spelling of dice that could also be a name, such as d1 or D. A declared name of that spelling wins."""


class Name(Written):
    name: str
    """It may be `pack:name`."""


class Dot(Written):
    of: Expression
    name: str


class Index(Written):
    of: Expression
    key: Expression


class Argument(Written):
    value: Expression
    name: str | None = None


class Call(Written):
    name: str
    arguments: Sequence[Argument] = ()


class ListOf(Written):
    items: Sequence[Expression]


class Negate(Written):
    of: Expression


class Not(Written):
    """Also `is not given`, `is not between` and `is not one of`."""

    of: Expression


class IsGiven(Written):
    of: Expression


class Between(Written):
    of: Expression
    low: Expression
    high: Expression


class Summary(Written):
    summary: Literal["sum", "count", "highest", "best", "lowest", "worst", "first", "rank", "faces", "name"]
    of: Expression


class Choose(Written):
    value: Expression
    condition: Expression
    otherwise: Expression


Arithmetic: TypeAlias = Literal["+", "-", "*", "/", "rounded up", "remainder"]
"""The last two are written `a / b rounded up` and `remainder of a / b`."""
Comparer: TypeAlias = Literal["is", "is not", "at least", "at most", "above", "below"]


class Operation(Written):
    operator: (
        Arithmetic | Comparer | Literal["and", "or", "otherwise", "shifted by", "counted as", "where", "is one of"]
    )
    left: Expression
    right: Expression


class New(Written):
    kind: str


class Every(Written):
    kind: str


Expression: TypeAlias = (
    Number | Flag | Text | Dice | Name | Dot | Index | Call | ListOf | Negate | Not | IsGiven | Between | Summary
    | Choose | Operation | New | Every
)  # fmt: skip


class TypeName(Written):
    name: str
    optional: bool = False
    many: bool = False
    low: int | str | None = None
    high: int | str | None = None
    by: str | None = None


# The parts of a rule


class Given(Line):
    name: str
    type: TypeName
    default: Expression | None = None
    title: str | None = None
    added_with: str = ""
    """Set by layering: the pack that added this input, even if another has since replaced it."""
    stays: bool = False
    """Set by layering: it came from `amend every`, so it does not pass to the rules that this one calls."""


class Helper(Line):
    pass


class Target(Written):
    value: Expression
    needs: Literal["at least", "at most"]


class Throw(Line):
    dice: Expression | None
    target: Target | None
    """One of the two is None only after `replace`, which then leaves that one as it is."""


class Roll(Line):
    dice: Expression


class Modifier(Line):
    """A `DM` line."""

    name: str
    value: Expression
    condition: Expression | None = None
    label: str | None = None
    """What a roll calls it, in place of its name."""


class Include(Line):
    """A `DMs` line inside a rule."""

    call: Call
    condition: Expression | None = None


class Limit(Line):
    low: int | str | None = None
    high: int | str | None = None


class Settle(Line):
    verdict: Literal["succeed", "fail"]
    condition: Expression
    name: str | None = None


class On(Line):
    name: Literal["success", "failure"]
    body: Sequence[RulePart] = ()


class Row(Line):
    range: Range | None
    """None in a table with no `roll` line."""
    name: str
    text: Text | None = None
    weight: int | None = None
    unnamed: bool = False
    """Only text was written, and the name is made from it."""
    body: Sequence[RulePart] = ()


class Require(Line):
    condition: Expression
    text: Text
    name: str | None = None


class Refuse(Line):
    condition: Expression
    text: Text
    name: str | None = None


class Let(Line):
    name: str
    value: Expression


class Ask(Line):
    name: str
    type: TypeName
    default: Expression
    question: Text


class Set(Line):
    path: Expression
    value: Expression


class Adjust(Line):
    verb: Literal["increase", "decrease", "put", "take"]
    path: Expression
    value: Expression


class Do(Line):
    call: Call


class Result(Line):
    value: Expression


class Say(Line):
    text: Text
    condition: Expression | None = None


class ThrowAgain(Line):
    pass


class If(Line):
    condition: Expression
    body: Sequence[RulePart] = ()


class Else(Line):
    condition: Expression | None = None
    body: Sequence[RulePart] = ()


class Order(Written):
    end: End
    by: Expression
    """A field of the item, by its bare name or a path from that."""


class Each(Line):
    name: str
    items: Expression
    to: Expression | None = None
    """With this, `items` is the first number to count from."""
    order: Order | None = None
    body: Sequence[RulePart] = ()


class Pick(Line):
    name: str
    count: Expression
    items: Expression
    body: Sequence[RulePart] = ()


class Repeat(Line):
    count: Expression
    body: Sequence[RulePart] = ()


class Until(Line):
    condition: Expression
    body: Sequence[RulePart] = ()


class Step(Line):
    name: str
    body: Sequence[RulePart] = ()


RulePart: TypeAlias = (
    Given | Helper | Throw | Roll | Modifier | Include | Limit | Settle | On | Row | Require | Refuse | Let | Ask | Set
    | Adjust | Do | Result | Say | ThrowAgain | If | Else | Each | Pick | Repeat | Until | Step
)  # fmt: skip

# The parts of kinds, presets, scales and lookups


class Field(Line):
    name: str
    type: TypeName
    default: Expression | None = None
    title: str | None = None
    helper: bool = False
    """The rules keep it for themselves, so cards and short traces leave it out."""


class Setting(Line):
    """A derived field in a kind, or a field's value in a preset."""

    name: str
    """In a preset, a dotted path."""
    value: Expression
    helper: bool = False


class Show(Line):
    name: str
    text: Text
    condition: Expression | None = None


class When(Line):
    name: str
    condition: Expression
    body: Sequence[RulePart] = ()


class Digits(Line):
    """`digits CODE: a, b, c` gives several number fields in one word, a character for each."""

    name: str
    fields: Sequence[str]


FieldPart: TypeAlias = Field | Setting | Show | When | Digits


class Member(Line):
    name: str
    replaces: str | None = None


class Cell(Line):
    row: str | Range
    column: str | Range | None
    value: Expression


class Title(Line):
    """Only after `replace`: `title "..."` for the definition, or `title of NAME "..."` for a field or input."""

    text: str
    of: str | None = None


Part: TypeAlias = RulePart | FieldPart | Member | Cell

# Definitions


class Scale(Line):
    name: str
    title: str | None = None
    unordered: bool = False
    body: Sequence[Member] = ()


class Die(Line):
    name: str
    faces: Sequence[int]
    title: str | None = None


class Kind(Line):
    name: str
    title: str | None = None
    body: Sequence[FieldPart] = ()
    in_every_scene: bool = False


class Preset(Line):
    name: str
    base: str
    title: str | None = None
    body: Sequence[FieldPart] = ()


class Value(Line):
    name: str
    value: Expression
    title: str | None = None


class Lookup(Line):
    name: str
    gives: str
    by: Sequence[str]
    title: str | None = None
    body: Sequence[Cell] = ()


class Rule(Line):
    sort: Literal["task", "table", "procedure", "DMs"]
    name: str
    title: str | None = None
    body: Sequence[RulePart] = ()


Definition: TypeAlias = Scale | Die | Kind | Preset | Value | Lookup | Rule

# Overlays


class Selector(NamedTuple):
    """Picks out a part, after `remove` or `add to`."""

    sort: str | None = None
    name: str | None = None
    range: Range | None = None


class AddPart(Line):
    part: Part
    before: str | None = None
    after: str | None = None


class ReplacePart(Line):
    part: Part | Title
    before: str | None = None
    after: str | None = None


class RemovePart(Line):
    selector: Selector


class Extend(Line):
    """`add to`."""

    selector: Selector
    body: Sequence[RulePart] = ()


Change: TypeAlias = AddPart | ReplacePart | RemovePart | Extend


class Amend(Line):
    name: str
    sort: str | None = None
    body: Sequence[Change] = ()


ANY_PACK = "any pack"
"""As `in_pack`, every pack that is loaded. No pack's name has a space."""


class AmendEvery(Line):
    sort: Literal["task", "table"]
    with_input: str | None = None
    in_pack: str | None = None
    excepting: Sequence[Name] = ()
    throwing: Dice | None = None
    body: Sequence[Change] = ()


class AddWhole(Line):
    part: Definition


class ReplaceWhole(Line):
    part: Definition


class RemoveWhole(Line):
    name: str
    sort: str | None = None


Entry: TypeAlias = Definition | Amend | AmendEvery | AddWhole | ReplaceWhole | RemoveWhole


class File(Node):
    entries: Sequence[Entry]
    incomplete: Sequence[int] = ()
    """The indexes of the entries that lost a line to a syntax error."""
    states_format: bool = False
    comments: Sequence[Comment] = ()
    """Those that belong to no entry."""
