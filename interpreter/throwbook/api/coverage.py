"""Finds the lines of some packs that no roll has reached."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple, assert_never

from throwbook.api.browsing import parts_of
from throwbook.api.ruleset import Ruleset
from throwbook.base.spans import Span
from throwbook.runtime.trace import Step, entries
from throwbook.syntax import printer, tree
from throwbook.syntax.parts import body_of


class Unreached(NamedTuple):
    at: Span
    text: str


def unreached(ruleset: Ruleset, packs: Collection[str], traces: Iterable[Sequence[Step]]) -> list[Unreached]:
    reached = {place for trace in traces for place in _places(trace)}
    wholes = (ruleset.written(each).definition for each in ruleset.definitions)
    parts = (part for whole in wholes for top in body_of(whole) for part in parts_of(top))
    return [
        Unreached(part.at, printer.line(part))
        for part in parts
        if part.at.pack in packs and (signs := _signs(part)) and reached.isdisjoint(str(each.at) for each in signs)
    ]


def _places(trace: Sequence[Step]) -> Iterator[str | None]:
    for entry in entries(trace):
        if entry["step"] == "throw" and "because" in entry:
            yield entry["because"].get("place")
        if entry["step"] != "dice" and (entry["step"] != "DM" or entry["applied"]):
            yield entry.get("place")


def _signs(part: tree.Part) -> list[tree.Part]:
    """The lines whose entry in a trace shows that this one was reached. None, if it needs no example of its own."""
    match part:
        case tree.Row() | tree.Modifier() | tree.On() | tree.If() | tree.Else() | tree.Settle():
            return [part]
        case tree.Say():
            return [part] if part.condition else []
        case tree.When() | tree.Each() | tree.Repeat() | tree.Until():
            # A block that only calls rules leaves no entry of its own, and so cannot be told from one that never ran.
            inner = list(parts_of(part))
            return inner if any(map(_always_traced, part.body)) else []
        case (
            tree.Given() | tree.Helper() | tree.Throw() | tree.Roll() | tree.Include() | tree.Limit() | tree.Require()
            | tree.Refuse() | tree.Let() | tree.Ask() | tree.Set() | tree.Adjust() | tree.Do() | tree.Result()
            | tree.ThrowAgain() | tree.Pick() | tree.Step() | tree.Field() | tree.Setting() | tree.Show()
            | tree.Digits() | tree.Member() | tree.Cell()
        ):  # fmt: skip
            return []
    assert_never(part)


def _always_traced(part: tree.RulePart) -> bool:
    return isinstance(part, (tree.Let, tree.Set, tree.Adjust, tree.Ask, tree.Pick)) or (
        isinstance(part, tree.Say) and not part.condition
    )
