"""Makes fresh things from kinds and presets."""

from collections.abc import Sequence
from contextlib import suppress
from sys import intern
from typing import Protocol, TypeAlias

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.spans import NOWHERE, Span
from throwbook.base.words import listed
from throwbook.program import code
from throwbook.program.code import Declared, Expr
from throwbook.program.definitions import Program, Setting
from throwbook.program.values import Thing, Value, no_entries, reachable, things_in, unwatched
from throwbook.runtime.run import Frame, Missing, Run

Prototype: TypeAlias = tuple[Thing, int, int, bool]
"""The first thing made, how many things and fields it holds, and whether any of those has still to be finished."""


class Evaluator(Protocol):
    program: Program
    prototypes: dict[str, Prototype]
    """For each kind and preset."""
    bases: dict[tuple[str, str], str]
    """The preset that each name has been found to mean, for each kind."""
    unsure: dict[str, list[Declared]]
    """The fields of each kind that may be left with no value, or may hold a thing that is."""

    def evaluate(self, node: Expr, frame: Frame, run: Run) -> Value: ...


def housed(value: Value, holder: Thing | None, label: str) -> Value:
    """Tells the fresh things in a value where they have been put."""
    if type(value) is Thing and not value.name and not value.label:
        value.holder, value.label = holder, label
    elif type(value) is tuple:
        for place, item in enumerate(value, 1):
            housed(item, holder, f"{label}.{place}")
    return value


class Maker(Run):
    """Makes everything for one roll or one scene, within the limits on things. Defaults are worked out in it."""

    def __init__(self, evaluator: Evaluator) -> None:
        # A default rolls, tells and changes nothing, so of all that a run sets up it needs only what limits it.
        self.steps, self.chain = 0, []
        self.evaluator, self.program = evaluator, evaluator.program
        self.things = self.fields = self._nesting = 0
        self.unfinished = False
        """Whether `finish` may have anything to do, or to say, about what has been made."""

    def make(self, base: str) -> Thing:
        """From the id of a kind or a preset. `finish` it once it has been given its fields."""
        prototype, things, fields, unfinished = self.evaluator.prototypes.get(base) or self._prototype(base)
        self._count(things, fields, base)
        self.unfinished |= unfinished
        return _cloned(prototype, None)

    def _prototype(self, base: str) -> Prototype:
        before = self.things, self.fields
        first = self._from_preset(base) if base.startswith("preset/") else self._from_kind(base)
        unfinished = any(thing.unsettled or self._lacking(thing) for thing in reachable([first]))
        found = self.evaluator.prototypes[base] = first, self.things - before[0], self.fields - before[1], unfinished
        self.things, self.fields = before
        return found

    def _lacking(self, thing: Thing) -> list[str]:
        """The fields that need a value and have none."""
        needed = (field.name for field in self._unsure(thing.kind) if not field.optional) if thing.kind else ()
        return [name for name in needed if unwatched(thing.fields, name) is None]

    def new(self, new: code.New) -> Value:
        return self.make(new.base) if new.count is None else tuple([self.make(new.base) for _ in range(new.count)])

    def fresh(self, new: code.New, absent: Value, make: object) -> Value:
        """A thing that a default makes counts against the same limits, and is finished with its holder."""
        return self.new(new)

    def start(self, declared: Declared, frame: Frame) -> Value:
        """What a field or an input holds if it is not given."""
        type_, default = declared.type, declared.default
        if type_.by:
            return no_entries(type_.by, self.evaluator.evaluate(default, frame, self) if default else None)
        if default:
            return self.evaluator.evaluate(default, frame, self)
        if declared.optional:
            return None
        return () if type_.many else self.make(type_.id) if type_.sort == "kind" else None

    def _count(self, things: int, fields: int, base: str) -> None:
        self.things += things
        self.fields += fields
        if self.things > limits.THINGS or self.fields > limits.THING_FIELDS:
            message = f"This needs more than the limit of {limits.THINGS:,} things or {limits.THING_FIELDS:,} fields."
            fail("limit", message, self.program.names.headings[base].at)

    def _nested(self, base: str, levels: int) -> None:
        self._nesting += levels
        if self._nesting > limits.THING_NESTING:
            self._nesting = 0
            message = f"Things lie inside each other past the limit of {limits.THING_NESTING} levels."
            fail(
                "limit",
                f"{message} A field of a kind's own kind must be `optional`.",
                self.program.names.headings[base].at,
            )

    def _from_kind(self, id_: str) -> Thing:
        kind = self.program.kinds[id_]
        self._count(1, len(kind.fields) + len(kind.derived) + len(kind.shows), id_)
        self._nested(id_, 1)
        thing = Thing(id_, dict.fromkeys(intern(field.name) for field in kind.fields))
        thing.unsettled = tuple(field.name for field in kind.fields if field.waits)
        thing.links = tuple(intern(field.name) for field in kind.fields if field.type.sort == "kind" or field.type.by)
        for field in kind.fields:
            if not field.waits:
                self._fill(thing, field)
            elif field.type.by:
                thing.fields[field.name] = housed(no_entries(field.type.by), thing, field.name)
        self._nested(id_, -1)
        return thing

    def _fill(self, thing: Thing, field: Declared) -> None:
        value = self.start(field, [thing, *[None] * self.program.kinds[thing.kind].size])
        if isinstance(entries := unwatched(thing.fields, field.name), Thing) and isinstance(value, Thing):
            entries.absent = value.absent
            return
        self._count(0, len(value) if isinstance(value, tuple) else 0, thing.kind)
        thing.fields[field.name] = housed(value, thing, field.name)
        self.searched = None

    def _from_preset(self, id_: str) -> Thing:
        preset = self.program.presets[id_]
        self._nested(id_, 1)
        thing = self.make(preset.kind)
        thing.preset, thing.own_title = id_, self.program.names.headings[id_].words
        for ancestor in reversed(list(self.program.lineage(id_))):
            preset = self.program.presets[ancestor]
            for setting in sorted(preset.settings, key=lambda each: len(each.path)):
                value = self.evaluator.evaluate(setting.value, [None] * preset.size, self)
                self._count(0, len(value) if isinstance(value, tuple) else 0, id_)
                self._set(thing, setting.path, value, setting)
        self._nested(id_, -1)
        return thing

    def _set(self, thing: Thing, path: Sequence[str], value: Value, setting: Setting) -> None:
        name, rest = path[0], path[1:]
        if not rest:
            self.put(thing, name, value)
            return
        field = self.program.fields[thing.kind][name.lower()]
        held = self.held(thing, field, setting.at)
        if isinstance(held, tuple):
            place, rest = int(rest[0]), rest[1:]
            if not 0 < place <= len(held):
                fail("bad-input", f"{name} has {len(held)}, counted from 1, so there is no {name}.{place}.", setting.at)
            if not rest:
                self.put(thing, name, (*held[: place - 1], value, *held[place:]))
                return
            held = held[place - 1]
        assert isinstance(held, Thing)
        self._set(held, rest, value, setting)

    def put(self, thing: Thing, name: str, value: Value) -> None:
        thing.fields[name] = housed(value, thing, name)
        self.searched = None
        if name in thing.unsettled:
            thing.unsettled = tuple(each for each in thing.unsettled if each != name)

    def held(self, thing: Thing, field: Declared, at: Span = NOWHERE) -> Value:
        """What a field holds, so that something inside it can be given."""
        if field.name in thing.unsettled and not field.type.by:
            self._insist_on_what_is_read(thing, field, at)
            self._settle(thing, field.name)
        if thing.fields[field.name] is None and field.type.sort == "kind":
            self.put(thing, field.name, () if field.type.many else self.make(field.type.id))
        return thing.fields[field.name]

    def _insist_on_what_is_read(self, thing: Thing, field: Declared, at: Span) -> None:
        """The defaults down to this one are about to be worked out, so the fields that they read must have values."""
        lacking = [(each, name) for each in reachable([thing]) for name in self._lacking(each)]
        due = thing.unsettled[: thing.unsettled.index(field.name) + 1]
        if lacking := [(each, name) for each, name in lacking if each is not thing or name not in thing.unsettled]:
            from throwbook.program.effects import Survey

            fields = self.program.fields[thing.kind]
            read = Survey(self.program).of(*filter(None, (fields[name.lower()].default for name in due))).reads
            if needed := [f"{each.path}.{name}" for each, name in lacking if name in read]:
                message = f"Give {listed(needed, 'and')} too, or give {thing.path}.{field.name} as a whole."
                fail("missing-input", message, at)

    def _settle(self, thing: Thing, last: str) -> None:
        """Works out the defaults that waited. One that needs a fact which is unknown stays unknown."""
        while thing.unsettled:
            name, thing.unsettled = thing.unsettled[0], thing.unsettled[1:]
            with suppress(Missing):
                self._fill(thing, self.program.fields[thing.kind][name.lower()])
            if name == last:
                return

    def finish(self, value: Value, complete: bool = False) -> list[str]:
        """Gives the paths of the fields that have no value and need one. With `complete`, those are a fault."""
        seen: set[Thing] = set()
        lacking: list[str] = []
        for thing in things_in(value):
            lacking += self._finished(thing, seen)
        if lacking and complete:
            fail("missing-input", f"Give {listed(lacking, 'and')}: there is no default.")
        return lacking

    def _finished(self, thing: Thing, seen: set[Thing]) -> list[str]:
        seen.add(thing)
        lacking: list[str] = []
        for field in self._unsure(thing.kind) if thing.kind else ():
            if field.name in thing.unsettled:
                if lacking:
                    # Its default may read what is lacking.
                    continue
                self._settle(thing, field.name)
            if (value := unwatched(thing.fields, field.name)) is None:
                if not field.optional:
                    lacking.append(f"{thing.path}.{field.name}")
            elif value and field.type.sort == "kind":
                for inner in things_in(value):
                    if inner not in seen and not inner.name:
                        missing = self._finished(inner, seen)
                        whole = missing and not inner.preset and self.presets_of(inner.kind)
                        lacking += [f"{inner.path} (such as {whole[0]})"] if whole else missing
        return lacking

    def _unsure(self, kind: str) -> list[Declared]:
        if (found := self.evaluator.unsure.get(kind)) is None:
            fields = self.program.kinds[kind].fields
            found = [each for each in fields if each.waits or each.type.sort == "kind" or not each.default]
            self.evaluator.unsure[kind] = found
        return found

    def presets_of(self, kind: str) -> list[str]:
        presets = self.program.names.visible("preset")
        return [each.name for each in presets if self.program.presets[each.id].kind == kind]


def _cloned(prototype: Thing, holder: Thing | None) -> Thing:
    thing = prototype.twin(holder)
    fields = thing.fields
    for name in prototype.links:
        if type(value := fields[name]) is Thing:
            fields[name] = _cloned(value, thing) if value.links else value.twin(thing)
        elif value:
            items = []
            for item in things_in(value):
                items.append(_cloned(item, thing))
            fields[name] = tuple(items)
    return thing
