"""What each definition is compiled to, and the program that holds them all."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Generic, Literal, TypeAlias, TypeVar

from throwbook.base.nodes import Node
from throwbook.base.spans import NOWHERE, Span
from throwbook.packs.names import Names
from throwbook.program.code import Declared, Expr, Stmt
from throwbook.program.marks import Origin
from throwbook.program.types import UNKNOWN, Type
from throwbook.program.values import Thing

Key = TypeVar("Key")
Made = TypeVar("Made")


class OnDemand(dict[Key, Made], Generic[Key, Made]):
    def __init__(self, make: Callable[[Key], Made]) -> None:
        self._make = make

    def __missing__(self, key: Key) -> Made:
        self[key] = made = self._make(key)
        return made


class Compiled(Node, kw_only=True):
    uses: Sequence[str] = ()
    """The ids of the rules, values, presets and dice that it names."""


class ThrowSlots(Node):
    natural: int
    total: int
    margin: int | None = None
    succeeded: int | None = None


class Wording(Node):
    """A row that has only text, with its holes as they were written."""

    name: str
    text: str


class Routine(Compiled):
    """A rule, a value, a lookup, a list of DMs, or a part of a kind. Its inputs are its first slots."""

    id: str
    inputs: Sequence[Declared]
    size: int
    body: Sequence[Stmt]
    type: Type = UNKNOWN
    sort: Literal["rule", "formula", "rolling formula"] = "formula"
    origin: Origin = Origin(NOWHERE)
    name: str = ""
    title: str = ""
    outcomes: Sequence[str] = ()
    """The names that its own lines give as results."""
    hands_on: Sequence[str] = ()
    """The rules and scales whose names it may give too."""
    wordings: Sequence[Wording] = ()
    throw: ThrowSlots | None = None
    unread: Sequence[int] = ()
    """The inputs that no line names."""


class Derived(Node):
    name: str
    type: Type
    routine: str
    helper: bool = False


class Digits(Node):
    name: str
    fields: Sequence[str]


class Kind(Compiled):
    """Its defaults and routines have the thing in slot 0."""

    fields: Sequence[Declared]
    size: int
    derived: Sequence[Derived] = ()
    shows: Sequence[str] = ()
    """A routine for each `show` line, which gives empty text where the line does not hold."""
    settle: str = ""
    """The routine that tries its `when` lines."""
    digits: Sequence[Digits] = ()
    in_every_scene: bool = False


class Setting(Node):
    path: Sequence[str]
    value: Expr
    at: Span


class Preset(Compiled):
    kind: str
    base: str = ""
    """The preset that it starts from, if any."""
    settings: Sequence[Setting] = ()
    size: int = 0


class Scale(Compiled):
    members: Sequence[str]


class Die(Compiled):
    faces: tuple[int, ...]


Definition: TypeAlias = Routine | Kind | Preset | Scale | Die


def owner_of(id_: str) -> str:
    """The kind that a routine is part of. Any other definition is its own owner."""
    head, colon, name = id_.partition(":")
    return head + colon + name.partition(".")[0] if head.startswith("type/") else id_


def _of_sort(sort: type[Made], definitions: Mapping[str, Definition]) -> dict[str, Made]:
    def get(id_: str) -> Made:
        found = definitions[id_]
        assert isinstance(found, sort), id_
        return found

    return OnDemand(get)


class Program:
    """`definitions` may decode each one only when it is asked for."""

    def __init__(
        self,
        names: Names,
        definitions: Mapping[str, Definition],
        settling: Sequence[str] = (),
        digit_names: Sequence[str] = (),
        scene_kinds: Sequence[str] = (),
    ) -> None:
        self.names, self.definitions = names, definitions
        self.settling = settling
        """The kinds that have `when` lines."""
        self.digit_names = digit_names
        """The lower-case names of every kind's `digits` lines."""
        self.scene_kinds = scene_kinds
        """The kinds of which every scene has one."""
        # None of these refers back to the program, so one that is done with is freed at once.
        self.routines = _of_sort(Routine, definitions)
        self.kinds = kinds = _of_sort(Kind, definitions)
        self.presets = _of_sort(Preset, definitions)
        scales = _of_sort(Scale, definitions)
        members: dict[str, Sequence[str]] = OnDemand(lambda id_: scales[id_].members)
        self.members = members
        self.ranks: dict[str, dict[str, int]] = OnDemand(
            lambda id_: {member: rank for rank, member in enumerate(members[id_], 1)}
        )
        self.spellings: dict[str, dict[str, str]] = OnDemand(
            lambda id_: {member.lower(): member for member in members[id_]}
        )
        self.fields: dict[str, dict[str, Declared]] = OnDemand(
            lambda id_: {field.name.lower(): field for field in kinds[id_].fields}
        )
        """Each kind's stored fields, by lower-case name."""

    def with_routines(self, make: Callable[[str], Routine]) -> Program:
        """The same kinds and scales, with other routines."""
        other = object.__new__(Program)
        vars(other).update(vars(self), routines=OnDemand(make))
        return other

    def extendable(self) -> Program:
        """A copy to which routines can be added."""
        return self.with_routines(self.routines.__getitem__)

    def is_helper(self, thing: Thing, key: str) -> bool:
        """Whether that field of a thing, or entry of a keyed field, is one that the rules keep for themselves."""
        owner, name = (thing, key) if thing.kind else (thing.holder, thing.label)
        return owner is not None and self.fields[owner.kind][name.lower()].helper

    def lineage(self, preset: str) -> Iterator[str]:
        """A preset, and then those that it starts from."""
        while preset:
            yield preset
            preset = self.presets[preset].base

    def givers(self, rule: str) -> Iterator[str]:
        """A rule, and the rules and scales whose names it may hand on as its result, nearest first."""
        waiting, seen = deque([rule]), {rule}
        while waiting:
            yield (giver := waiting.popleft())
            onward = () if giver.startswith("type/") else self.routines[giver].hands_on
            waiting += [id_ for id_ in onward if id_ not in seen]
            seen.update(onward)

    def names_given(self, giver: str) -> Sequence[str]:
        return list(self.spellings[giver]) if giver.startswith("type/") else self.routines[giver].outcomes

    def outcomes(self, rule: str) -> list[str]:
        """Every name that a rule may give as its result."""
        return list(dict.fromkeys(name for giver in self.givers(rule) for name in self.names_given(giver)))
