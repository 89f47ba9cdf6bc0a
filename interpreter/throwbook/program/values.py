"""What an expression can come to."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import TypeAlias

from throwbook.base.nodes import Alike
from throwbook.base.words import as_text, in_words
from throwbook.program.dice import DiceSum


class Worded(Alike):
    """The result of a row that has only text: it is compared by its name, and read as its text."""

    name: str
    text: str


class Thing:
    """A thing of some kind or, with no kind, the entries of a keyed field. None stands for a fact not given."""

    __slots__ = (
        "absent",
        "by",
        "fields",
        "holder",
        "kind",
        "label",
        "links",
        "name",
        "own_title",
        "preset",
        "unsettled",
    )

    def __init__(self, kind: str, fields: dict[str, Value], preset: str = "", own_title: str = "") -> None:
        self.kind, self.fields, self.preset, self.own_title = kind, fields, preset, own_title
        self.name = ""
        """Its name in a scene."""
        self.holder: Thing | None = None
        self.label = ""
        """Where it was first put: an input, or a field of its holder, and then its place if that is a list."""
        self.links: tuple[str, ...] = ()
        """The fields that can hold things or entries."""
        self.by = ""
        """The scale of its keys."""
        self.absent: Value = None
        """What a key with no entry reads as."""
        self.unsettled: tuple[str, ...] = ()
        """While it is being built: the fields whose defaults wait for the fields above them."""

    @property
    def path(self) -> str:
        own = self.name or self.label or (self.preset or self.kind).rpartition(":")[2]
        return f"{self.holder.path}.{own}" if self.holder and not self.name else own

    @property
    def title(self) -> str:
        if self.own_title or self.name:
            return self.own_title or self.name
        if not self.kind:
            return f"{self.holder.title} {self.label}" if self.holder else self.label
        return _title_at(self.label or self.path)

    def twin(self, holder: Thing | None) -> Thing:
        """A copy that still holds the same things."""
        other = _blank(Thing)
        other.kind, other.fields, other.preset = self.kind, self.fields.copy(), self.preset
        other.name, other.holder, other.label = self.name, holder, self.label
        other.absent, other.unsettled, other.links = self.absent, self.unsettled, self.links
        other.own_title, other.by = self.own_title, self.by
        return other


def no_entries(by: str, absent: Value = None) -> Thing:
    entries = Thing("", {})
    entries.by, entries.absent = by, absent
    return entries


Value: TypeAlias = "int | str | Worded | DiceSum | Thing | tuple[Value, ...] | None"
Plain: TypeAlias = int | str
"""A number, a flag, a text or a name."""

Things: TypeAlias = Mapping[str, Thing]
"""A scene's things, by lower-case name."""

unwatched: Callable[[dict[str, Value], str], Value] = dict.get
"""Reads a field on no rule's behalf, so that it does not count as used."""

_blank = object.__new__


@lru_cache(1_000)
def _title_at(label: str) -> str:
    field, _, place = label.partition(".")
    return in_words(f"{singular(field)} {place}" if place else field)


def singular(noun: str) -> str:
    for plural, one in (("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("shes", "sh"), ("ss", "ss")):
        if noun.endswith(plural):
            return noun.removesuffix(plural) + one
    return noun.removesuffix("s")


def things_in(value: Value) -> list[Thing]:
    """The thing that this is, or those that it lists."""
    found: list[Thing] = []
    for item in value if type(value) is tuple else (value,):
        if type(item) is Thing:
            found.append(item)
        elif type(item) is tuple:
            found += things_in(item)
    return found


def reachable(roots: Iterable[Value]) -> list[Thing]:
    """The things among some values, and then all that those hold."""
    found = things_in(tuple(roots))
    if len(seen := {*found}) < len(found):
        found = [*dict.fromkeys(found)]
    for thing in found:
        for name in thing.links:
            if value := unwatched(thing.fields, name):
                for each in value if type(value) is tuple else (value,):
                    if type(each) is Thing and each not in seen:
                        seen.add(each)
                        found.append(each)
    return found


class Copies:
    """Copies of some things, which refer to each other as the originals do."""

    def __init__(self, things: Iterable[Thing]) -> None:
        """`things` has all that any of them holds."""
        self.things = copies = {thing: thing.twin(thing.holder) for thing in things}
        for copy in copies.values():
            if copy.holder in copies:
                copy.holder = copies[copy.holder]
            fields = copy.fields
            for name in copy.links:
                if value := fields[name]:
                    fields[name] = copies[value] if type(value) is Thing else self.of(value)

    def of(self, value: Value) -> Value:
        if type(value) is tuple:
            return tuple(self.each(value))
        return self.things[value] if type(value) is Thing else value

    def each(self, values: Iterable[Value]) -> list[Value]:
        things = self.things
        return [
            things[each] if type(each) is Thing else self.of(each) if type(each) is tuple else each for each in values
        ]


def copied(things: Things) -> dict[str, Thing]:
    copies = Copies(reachable(things.values())).things
    return {name: copies[thing] for name, thing in things.items()}


def spoken(value: Value) -> str:
    """Any value as it reads in a sentence. Only what looks like a name has its _ read as spaces."""
    if isinstance(value, tuple):
        return ", ".join(map(spoken, value)) or "none"
    if isinstance(value, Thing):
        return value.title
    if isinstance(value, Worded):
        return value.text
    return in_words(value) if isinstance(value, str) and value.isidentifier() else as_text(value)


def plain(value: Value) -> Plain:
    """One value as a program is given it."""
    if isinstance(value, (str, int)):
        return value
    return value.name if isinstance(value, Worded) else spoken(value)
