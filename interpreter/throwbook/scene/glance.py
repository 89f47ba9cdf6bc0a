"""A scene's things at a glance."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TypedDict

from throwbook.api.telling import typed_fields
from throwbook.base.data import JsonObject
from throwbook.base.words import in_words, name_key
from throwbook.program.effects import Survey, name_of
from throwbook.program.values import Thing, spoken, things_in
from throwbook.runtime.building import BASE_KEY
from throwbook.runtime.state import StateReader
from throwbook.scene.contents import Contents
from throwbook.scene.saving import Saver, code_of

_Base = TypedDict("_Base", {"is": str})


class Card(_Base):
    name: str
    own_title: str
    """What it is called beside its name, if anything."""
    title: str
    """That of its kind or preset."""
    kind: str
    groups: list[str]
    glance: list[str]
    """What its `show` lines say."""
    details: list[str]
    """The other facts that were set on it."""
    holds: list[str]


class Held(TypedDict):
    """A thing with no name, in a list of another's."""

    name: str
    """Its path."""
    title: str
    kind: str
    glance: list[str]
    values: dict[str, str]


def held_by(contents: Contents, holder: Thing) -> list[Held]:
    reader = StateReader(contents.ruleset.machine, contents.things)
    return [
        {
            "name": (path := f"{holder.name}.{field}.{place}"),
            "title": thing.title,
            "kind": thing.kind,
            "glance": reader.glance(thing),
            "values": typed_fields(contents.ruleset, thing, path),
        }
        for field, items in holder.fields.items()
        if isinstance(items, tuple) and not contents.ruleset.program.is_helper(holder, field)
        for place, thing in enumerate(items, 1)
        if isinstance(thing, Thing) and thing.kind and not thing.name
    ]


def _chosen(contents: Contents, names: Iterable[str] | None) -> list[str]:
    """The things as the file spells them, in its order. A group stands for its members."""
    keys = {name_key(member) for name in names or () for member in contents.builder.members(name)}
    return [name for name in contents.written if names is None or name_key(name) in keys]


def cards(contents: Contents, names: Iterable[str] | None = None) -> list[Card]:
    """Of every thing, or only of those named."""
    dealer, keys = _Dealer(contents), map(name_key, _chosen(contents, names))
    return [dealer.card(contents.things[key]) for key in keys if key in contents.things]


class _Dealer:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.program, self.saver = contents, contents.ruleset.program, Saver(contents)
        self.reader = StateReader(contents.ruleset.machine, contents.things)
        self._survey = Survey(self.program)
        self._shown: dict[str, set[str]] = {}
        self._groups = {name: set(map(name_key, members)) for name, members in contents.groups.items()}

    def card(self, thing: Thing) -> Card:
        fresh = self.saver.fresh(thing)
        told = (name for name in thing.fields if not self.program.is_helper(thing, name))
        differing = [name for name in told if not self.saver.same(thing.fields[name], fresh.fields[name])]
        holding = [name for name in differing if self.program.fields[thing.kind][name.lower()].type.sort == "kind"]
        mentions = {name: ", ".join(map(self._mention, things_in(thing.fields[name]))) for name in holding}
        return {
            "name": thing.name,
            "is": self.saver.base_name(thing),
            "own_title": thing.own_title,
            "title": self.program.names.headings[thing.preset or thing.kind].words,
            "kind": thing.kind,
            "groups": [name for name, members in self._groups.items() if name_key(thing.name) in members],
            "glance": self.reader.glance(thing),
            "details": list(self._details(thing, fresh, [name for name in differing if name not in holding])),
            "holds": [f"{in_words(name)}: {inside}" for name, inside in mentions.items() if inside],
        }

    def _details(self, thing: Thing, fresh: Thing, differing: list[str]) -> Iterator[str]:
        told = set(self._shown_by(thing.kind))
        for digits in self.program.kinds[thing.kind].digits:
            if (thing.name, digits.name.lower()) in self.contents.builder.codes_given:
                yield f"{in_words(digits.name)} {(code := code_of(thing, digits))}"
                told.update(name for name, digit in zip(digits.fields, code, strict=True) if digit != "?")
        for name in differing:
            value, usual = thing.fields[name], fresh.fields[name]
            if isinstance(value, Thing) and isinstance(usual, Thing):
                entries = ((key, entry) for key, entry in value.fields.items() if entry is not None)
                for key, entry in entries:
                    if entry != usual.fields.get(key):
                        # By itself, the key would pass for the field of that name.
                        owner = f"{in_words(name)} " * (key in thing.fields)
                        yield f"{owner}{in_words(key)} {spoken(entry)}"
            elif name not in told and value is not None:
                yield f"{in_words(name)} {spoken(value)}"

    def _shown_by(self, id_: str) -> set[str]:
        """The fields that a kind's `show` lines read. Without such lines, every field is shown."""
        if id_ not in self._shown:
            kind = self.program.kinds[id_]
            read = {name_of(place) for show in kind.shows for place in self._survey.of_routine(show).reads}
            self._shown[id_] = read if kind.shows else {field.name for field in kind.fields}
        return self._shown[id_]

    def _mention(self, thing: Thing) -> str:
        facts = [] if thing.name else self.reader.glance(thing)
        return f"{thing.title} ({', '.join(facts)})" if facts else thing.title


def states(contents: Contents, names: Iterable[str] | None = None) -> dict[str, JsonObject]:
    """Every field of every thing, or of those named. What no loaded pack defines is given as it is written."""
    reader, found = StateReader(contents.ruleset.machine, contents.things), dict[str, JsonObject]()
    for name in _chosen(contents, names):
        thing, written = contents.things.get(name_key(name)), contents.written[name]
        title = {"title": thing.own_title} if thing and thing.own_title else {}
        found[name] = {BASE_KEY: written[BASE_KEY], **title, **(reader.fields(thing) if thing else written)}
    return found
