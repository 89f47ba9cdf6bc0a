"""What can be asked of any line of the tree."""

from collections.abc import Sequence
from typing import Literal, TypeAlias, TypeVar, assert_never

from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import expression
from throwbook.syntax.tree import Change, Definition, Entry, Part, Row, RulePart, Title

AnyLine: TypeAlias = Entry | Change | Part | Title
Sort: TypeAlias = Literal["scale", "kind", "die", "preset", "value", "lookup", "DMs", "task", "table", "procedure"]

_Holder = TypeVar("_Holder", bound=tree.Line)
_LEAVES = frozenset((tree.Name, tree.Number, tree.TypeName))
_AMENDMENTS = (tree.Amend, tree.AmendEvery)


def body_of(node: tree.Line) -> Sequence[Part]:
    """The parts under a line. What is under an amendment is changes, and so is not given here."""
    body: Sequence[Part] = node.__dict__.get("body", ())
    return () if body and isinstance(node, _AMENDMENTS) else body


def lines_in(root: tree.Line) -> list[tree.Line]:
    """A line and all the parts below it, in no set order."""
    found = [root]
    for line in found:
        found += body_of(line)
    return found


def with_body(node: _Holder, body: Sequence[Part | Change]) -> _Holder:
    if "body" not in node.field_names:
        assert not body, f"{type(node).__name__} has no body"
        return node
    return replace(node, body=body)  # type: ignore[call-arg]


def sort_of(definition: Definition) -> Sort:
    match definition:
        case tree.Rule():
            return definition.sort
        case tree.Scale():
            return "scale"
        case tree.Die():
            return "die"
        case tree.Kind():
            return "kind"
        case tree.Preset():
            return "preset"
        case tree.Value():
            return "value"
        case tree.Lookup():
            return "lookup"
    assert_never(definition)


def keyword(part: AnyLine) -> str:
    """The word that starts the line, or "row", "field", "setting", "member" or "cell"."""
    match part:
        case tree.Scale(unordered=True):
            return "choice"
        case tree.Rule() | tree.Scale() | tree.Die() | tree.Kind() | tree.Preset() | tree.Value() | tree.Lookup():
            return sort_of(part)
        case tree.Settle():
            return part.verdict
        case tree.Adjust():
            return part.verb
        case tree.Modifier():
            return "DM"
        case tree.Include():
            return "DMs"
        case tree.ThrowAgain():
            return "throw again"
        case tree.Each():
            return "for each"
        case tree.Until():
            return "repeat"
        case tree.AddPart() | tree.AddWhole():
            return "add"
        case tree.ReplacePart() | tree.ReplaceWhole():
            return "replace"
        case tree.RemovePart() | tree.RemoveWhole():
            return "remove"
        case tree.Extend():
            return "add to"
        case tree.AmendEvery():
            return "amend every"
        case (
            tree.Given() | tree.Helper() | tree.Throw() | tree.Roll() | tree.Limit() | tree.On() | Row()
            | tree.Require() | tree.Refuse() | tree.Let() | tree.Ask() | tree.Set() | tree.Do() | tree.Result()
            | tree.Say() | tree.If() | tree.Else() | tree.Pick() | tree.Repeat() | tree.Step() | tree.Field()
            | tree.Setting() | tree.Show() | tree.When() | tree.Digits() | tree.Member() | tree.Cell() | Title()
            | tree.Amend()
        ):  # fmt: skip
            return type(part).__name__.lower()
    assert_never(part)


def nodes_in(root: tree.Written) -> list[tree.Written]:
    """For a search for names, in no set order and without the rows of plain text. It takes half the time of `walk`."""
    found = [root]
    for node in found:
        for value in () if type(node) in _LEAVES else node.__dict__.values():
            if (sort := type(value)) is list or sort is tuple:
                for each in value:
                    if isinstance(each, tree.Written) and not (type(each) is Row and _is_plain_row(each)):
                        found.append(each)
            elif sort is not str and sort is not Span and isinstance(value, tree.Written):
                found.append(value)
    return found


def without_plain_rows(definition: Definition) -> Definition:
    """A row of plain text holds no name or figure, and collections of tables hold little else."""
    if type(definition) is not tree.Rule or definition.sort != "table":
        return definition
    return replace(definition, body=[part for part in definition.body if not _is_plain_row(part)])


def _is_plain_row(part: tree.Written) -> bool:
    return type(part) is Row and not (part.body or part.notes) and (not part.text or plain_text(part.text) is not None)


def plain_text(text: tree.Text) -> str | None:
    """None if it has a hole."""
    whole = ""
    for part in text.parts:
        if not isinstance(part, str):
            return None
        whole += part
    return whole


def _wording(text: tree.Text) -> str:
    """Texts read alike if this is the same."""
    return expression(text) if (plain := plain_text(text)) is None else f" {plain}"


def with_row_names(body: Sequence[RulePart]) -> list[RulePart]:
    """Gives each different text among the unnamed rows a name that no other row has."""
    rows = [part for part in body if isinstance(part, Row)]
    if not any(row.unnamed for row in rows):
        return list(body)
    texts = {row: _wording(row.text) if row.text else "" for row in rows}
    if len({row.name.lower() for row in rows}) == len({*texts.values()}) == len(rows):
        return list(body)
    claims: dict[str, set[str]] = {}
    for row in rows:
        if not row.unnamed:
            claims.setdefault(row.name.lower(), set()).add(texts[row])
    # An overlay's row never takes the name of one that was there before it.
    unnamed = sorted((row for row in rows if row.unnamed), key=lambda row: row.changed_by is not None)
    names: dict[str, str] = {}
    for row in unnamed:
        if texts[row] not in names and claims.setdefault(row.name.lower(), {texts[row]}) == {texts[row]}:
            names[texts[row]] = row.name
    numbers: dict[str, int] = {}
    for row in unnamed:
        while texts[row] not in names:
            numbers[row.name] = numbers.get(row.name, 1) + 1
            if (name := f"{row.name}_{numbers[row.name]}").lower() not in claims:
                claims[name.lower()] = {texts[row]}
                names[texts[row]] = name
    return [
        replace(part, name=names[texts[part]])
        if isinstance(part, Row) and part.unnamed and part.name != names[texts[part]]
        else part
        for part in body
    ]
