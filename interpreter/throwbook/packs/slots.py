"""A definition while overlays work on it. Nodes never change, so each stands in a slot that can."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, assert_never

from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.base.words import range_text
from throwbook.packs.layered import Removal
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of, keyword, lines_in, with_body
from throwbook.syntax.tree import Definition, Part, Range

SORTS = {
    **{sort: sort for sort in ("given", "field", "show", "when", "digits", "member", "cell", "row", "on", "step")},
    **{sort: sort for sort in ("let", "require", "succeed", "fail")},
    "ask": "let",
    "refuse": "require",
    "dm": "DM",
    "dms": "DMs",
    "input": "given",
}
"""The words that may follow `remove` or `add to`. Those with one sort share their names."""

_ANY_DEPTH = ("let", "require", "step")


if TYPE_CHECKING:
    revised = replace
else:
    # The same change to a node gives the same node again, by which a later build knows that a part is as it was.
    revised = lru_cache(maxsize=2_000)(replace)
_with_body = lru_cache(maxsize=500)(with_body)


class Key(NamedTuple):
    """What an amendment picks a part out by. Both are empty for a line that has no name."""

    sort: str = ""
    name: str = ""


class Gap(NamedTuple):
    """The place that an added line was asked to take."""

    anchor: "Slot | None"
    side: str


class Slot:
    """A removed part keeps its slot until every pack is layered, so that a clash over it is found."""

    changes: Sequence[Span] = ()
    """Every line that added, replaced or removed this."""
    added_by: Span | None = None
    removed_by: Span | None = None
    titled_by: Span | None = None
    gap: Gap | None = None
    by_every = False
    """Its latest change came from an `amend every`."""

    def __init__(self, node: Part | Definition) -> None:
        self.written = node
        self.hold(node)

    def hold(self, node: Part | Definition) -> None:
        self.node, self.key = node, key_of(node)
        self._body: list[Slot] | None = None

    @property
    def body(self) -> list["Slot"]:
        """Most blocks are never looked into."""
        if self._body is None:
            self._body = [*map(Slot, body_of(self.node))]
        return self._body

    @body.setter
    def body(self, slots: list["Slot"]) -> None:
        self._body = slots

    def size(self) -> int:
        """Its lines, notes and changes, and those of all below it."""
        if self._body is None:
            return _size(self.node) + len(self.changes)
        return 1 + len(self.node.notes) + len(self.changes) + sum(map(Slot.size, self._body))

    def within(self) -> list["Slot"]:
        """This slot and all below it."""
        found = [self]
        for slot in self.body:
            found += slot.within() if slot.body else (slot,)
        return found

    def change(self, at: Span) -> None:
        self.changes = (*self.changes, at)

    def note(self, notes: Sequence[tree.Note]) -> None:
        if notes:
            self.node = revised(self.node, notes=(*self.node.notes, *notes))

    def finished(self, removals: list[Removal]) -> Part | Definition:
        """The node as it now stands. What was removed from it is added to `removals`."""
        body = []
        for slot in self.body:
            part = slot.finished(removals) if slot._body is not None else slot.node
            assert not isinstance(part, Definition)
            if slot.removed_by:
                removals.append(Removal(part, slot.removed_by, self.node.at))
            else:
                body.append(part)
        return self.node if body == list(body_of(self.node)) else _with_body(self.node, tuple(body))


@lru_cache(maxsize=4_000)
def _size(node: Part | Definition) -> int:
    return sum(1 + len(line.notes) for line in lines_in(node))


Trail: TypeAlias = list[Slot]
"""A definition, the blocks inside one another below it, and last the part itself."""


def trails(*above: Slot) -> Iterator[Trail]:
    """The way to each part that can be picked out."""
    for slot in above[-1].body:
        if slot.key.sort and (len(above) == 1 or slot.key.sort in _ANY_DEPTH):
            yield [*above, slot]
        if slot.body:
            yield from trails(*above, slot)


def trails_to(key: Key, root: Slot) -> list[Trail]:
    if key.sort in _ANY_DEPTH:
        return [trail for trail in trails(root) if trail[-1].key == key]
    return [[root, slot] for slot in root.body if slot.key == key]


def cell_name(*keys: str | Range | None) -> str:
    return ", ".join(range_text(*key) if isinstance(key, Range) else key.lower() for key in keys if key)


@lru_cache(maxsize=4_000)
def key_of(node: Part | Definition) -> Key:
    match node:
        case tree.Given() | tree.Modifier() | tree.On() | tree.Step() | tree.Show() | tree.When() | tree.Digits():
            return Key(keyword(node), node.name.lower())
        case tree.Field() | tree.Setting():
            return Key("field", node.name.lower())
        case tree.Row():
            return Key("row", node.name.lower())
        case tree.Member():
            return Key("member", node.name.lower())
        case tree.Let() | tree.Ask():
            return Key("let", node.name.lower())
        case tree.Require() | tree.Refuse():
            return Key("require", node.name.lower()) if node.name else Key()
        case tree.Settle():
            return Key(node.verdict, node.name.lower()) if node.name else Key()
        case tree.Include():
            return Key("DMs", node.call.name.lower())
        case tree.Cell():
            return Key("cell", cell_name(node.row, node.column))
        case tree.Throw() | tree.Roll() | tree.Limit() | tree.Helper() | tree.Result():
            return Key(keyword(node), keyword(node))
        case tree.Set() | tree.Adjust() | tree.Do() | tree.Say() | tree.ThrowAgain() | tree.If() | tree.Else():
            return Key()
        case tree.Each() | tree.Pick() | tree.Repeat() | tree.Until():
            return Key()
        case tree.Scale() | tree.Die() | tree.Kind() | tree.Preset() | tree.Value() | tree.Lookup() | tree.Rule():
            return Key()
        case _:
            assert_never(node)


def label(slot: Slot) -> str:
    """As `remove` would name it."""
    node, (sort, name) = slot.node, slot.key
    if isinstance(node, tree.Row):
        return f"row {range_text(*node.range)} {node.name}" if node.range else f"row {node.name}"
    if name == sort:
        return f"the {sort or 'line'}"
    return f"{keyword(node) if isinstance(node, tree.Ask | tree.Refuse) else sort} {name}"
