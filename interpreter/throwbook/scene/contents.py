"""From the things in a scene's YAML to the things that rules act on."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from itertools import count

from throwbook.api.playing import bases_called
from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.data import Yaml
from throwbook.base.problems import Problem, ThrowbookError, fail, problem, with_sources
from throwbook.base.words import SURELY_MISSPELT, counted, did_you_mean, name_key
from throwbook.packs.names import Heading, ambiguity
from throwbook.program.code import Declared
from throwbook.program.values import Thing, Things, copied
from throwbook.runtime.building import BASE_KEY, item_of
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.trace import entries
from throwbook.runtime.typed_values import Input, Inputs
from throwbook.scene.scene_builder import SceneBuilder, whole
from throwbook.scene.scene_text import SceneText, Written

KeyPath = tuple[str | int, ...]

_NAME = re.compile(r"[^\W\d][\w '’-]{0,99}")


def dotted(path: Sequence[str | int]) -> str:
    """A place within one section of the file, as it would be typed."""
    return ".".join(key if isinstance(key, str) else str(key + 1) for key in path[1:])


def cause_of(fault: Problem) -> str:
    """Its first sentence, without the full stop or the hints that follow."""
    return fault.message.partition(". ")[0].rstrip(".")


class Contents:
    """What no loaded pack defines is left out of the things, kept in the data, and told of in `notices`."""

    def __init__(self, ruleset: Ruleset, scene: SceneText, packs_left_out: bool) -> None:
        self.ruleset, self.scene, self._lenient = ruleset, scene, packs_left_out
        self.things: dict[str, Thing] = {}
        """By lower-case name."""
        self.notices: list[str] = []
        self.kept_inputs: list[str] = []
        """After a roll, those of its inputs that set a field of one of these things."""
        self.builder = SceneBuilder(ruleset, self.things)
        self.written, self.groups = dict(scene.things), dict[str, list[str]]()
        self.unknown: set[KeyPath] = set()
        """Where the file has what no loaded pack defines."""
        self.naming: dict[KeyPath, bool] = {}
        """Where the file gives things by a bare name, which may be a preset's, and whether a list is wanted there."""
        self._bases: dict[str, Heading | None] = {}
        self._kept: dict[str, list[tuple[str, str]]] = {}
        """For each place that has an unknown word, its thing's lower-case name and what there is to say."""
        self._faults: list[Problem] = []
        for name, written in self.written.items():
            self._create(name, str(written[BASE_KEY]))
        for name, members in scene.groups.items():
            self._group(name, members)
        self._stop_at_faults()
        for thing in self.things.values():
            self._fill(thing)
        self._stop_at_faults()
        self.tell_only_of(None)
        self.builder.reading = False
        self.as_written = copied(self.things)
        """The things before any default has read another field, and before anything has happened to them."""
        for thing in self.things.values():
            with self._at("things", thing.name):
                self.builder.finish(thing, complete=True)
        self._stop_at_faults()

    def tell_only_of(self, names: Set[str] | None) -> None:
        """Starts the notices afresh, with the unknown words of the things with these lower-case names, or of all."""
        self.notices = list(self.ruleset.notices)
        for places in self._kept.values():
            if first := next((said for owner, said in places if names is None or owner in names), None):
                others = f" here and in {counted(len(places) - 1, 'other place')}," * (len(places) > 1)
                self.notices.append(f"{first} It is kept,{others} and not used.")

    def _stop_at_faults(self) -> None:
        if self._faults:
            self.scene.refuse(self._faults)

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        try:
            yield
        except ThrowbookError as error:
            self._faults += [problem(found.code, found.message, self.scene.at(*path)) for found in error.problems]

    def base(self, name: str) -> Heading | None:
        """The kind or preset of that name."""
        if name not in self._bases:
            if len(found := bases_called(self.ruleset, name)) > 1:
                fail("ambiguous-name", ambiguity(name, found))
            self._bases[name] = next(iter(found), None)
        return self._bases[name]

    def bases(self) -> list[str]:
        return [self.ruleset.name_of(each) for each in self.ruleset.definitions if each.sort in ("kind", "preset")]

    def check_free(self, name: str) -> None:
        if not _NAME.fullmatch(name):
            fail("bad-input", f'"{name[:60]}" cannot name a thing. Start with a letter, and use letters, digits and _.')
        if name_key(name) in self.things or name_key(name) in self.builder.groups:
            fail("duplicate-name", f"The scene already has {name}.")

    def make(self, name: str, base: Heading) -> Thing:
        self.check_free(name)
        self.things[name_key(name)] = thing = self.builder.make(base.id)
        thing.name, thing.own_title = name, ""
        return thing

    def supply(self) -> Things:
        """Makes the thing of each `scene kind` that the file has none of yet, and gives copies of them."""
        program, made = self.ruleset.program, dict[str, Thing]()
        taken = {*map(name_key, [*self.written, *self.groups])}
        for id_ in program.scene_kinds:
            if all(thing.kind != id_ for thing in self.things.values()):
                heading = program.names.headings[id_]
                stem = heading.name.lstrip("_")[: limits.NAME_LENGTH - 10] or "thing"
                names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
                name = next(each for each in names if name_key(each) not in taken and name_key(each) not in self.things)
                made[name_key(name)] = thing = self.make(name, heading)
                self.builder.finish(thing, complete=True)
        return copied(made)

    def take(self, things: Things) -> None:
        """Puts the things that a roll left in place of those that it was given."""
        self.builder.named = self.things = dict(things)

    def set_group(self, name: str, members: list[str]) -> None:
        self.groups[name] = members
        self.builder.groups[name_key(name)] = [each for each in members if name_key(each) in self.things]

    def named(self, name: str) -> list[Thing]:
        """The thing of that name, or the members of the group."""
        key = name_key(name)
        if key not in self.things and key not in self.builder.groups:
            known = [*(thing.name for thing in self.things.values()), *self.groups]
            fail("unknown-name", f"The scene has no {name}." + did_you_mean(name, known, "It has"))
        return [self.things[name_key(each)] for each in self.builder.members(name)]

    def spelt_out(self, rule: str, inputs: Inputs) -> dict[str, Input]:
        """A rule's inputs, with the members of a group wherever it is given for a list."""
        given, spelt = {each.name.lower(): each for each in self.ruleset.binders[rule].inputs}, dict(inputs)
        for path, value in inputs.items() if self.groups else ():
            first, *keys = path.split(".")
            declared = self.builder.declared_at(given[name_key(first)], keys) if name_key(first) in given else None
            if declared and declared.type.many and declared.type.sort == "kind":
                spelt[path] = self.builder.spelt_out(value)
            elif declared and declared.type.sort == "kind" and keys:
                self.builder.refuse_group(path, value)
        return spelt

    def settle(self, only_if_changed: bool = False, first: Iterable[Thing] = ()) -> list[str]:
        """Tries the `when` lines of every thing, starting with `first`, and gives what they said."""
        if not self.ruleset.program.settling:
            return []
        run = Run()
        run.roots = (*first, *self.things.values())
        try:
            self.ruleset.traced.settle(run.around(), run)
        except Missing as missing:
            path = f"{missing.owner.path}.{missing.name}" if missing.owner else missing.name
            found = problem("missing-input", f"A `when` line needs {path}, which is not known.", missing.at)
            raise ThrowbookError(with_sources([found], self.ruleset.checked.sources)) from None
        changed = any(thing.fields[key] != old for thing, key, old in run.journal)
        said = [step["text"] for step in entries(run.trace) if step["step"] == "say"]
        return said if changed or not only_if_changed else []

    def settled(self) -> Contents:
        """As the scene is shown."""
        self.supply()
        self.settle()
        return self

    def _create(self, name: str, written: str) -> None:
        with self._at("things", name):
            if base := self.base(written):
                self.make(name, base)
            else:
                self._not_defined(("things", name, BASE_KEY), written, self.bases(), f"{name} is {written}, which")

    def _group(self, name: str, members: list[str]) -> None:
        with self._at("groups", name):
            self.check_free(name)
        known, seen = {name_key(each) for each in self.written}, set[str]()
        for place, member in enumerate(members):
            with self._at("groups", name, place):
                if name_key(member) not in known:
                    fail("unknown-name", f"The scene has no {member}." + did_you_mean(member, self.written))
                if name_key(member) in seen:
                    fail("duplicate-name", f"{name} lists {member} twice.")
                seen.add(name_key(member))
        self.set_group(name, members)

    def _not_defined(self, path: KeyPath, word: str, known: list[str], subject: str) -> None:
        at, hint = self.scene.at(*path), did_you_mean(word, known, closeness=SURELY_MISSPELT)
        if hint and not self._lenient:
            self._faults.append(problem("unknown-name", f"{subject} no loaded pack defines.{hint}", at))
        else:
            self.unknown.add(path)
            said = f"{at.file}:{at.line}: {subject} no loaded pack defines."
            self._kept.setdefault(name_key(word), []).append((name_key(path[1]), said))

    def _fill(self, thing: Thing) -> None:
        fields = self._known_fields(self.written[thing.name], whole(thing), ("things", thing.name))
        for key in sorted(fields.keys() - {BASE_KEY}, key=lambda key: self.builder.turn(thing, key)):
            with self._at("things", thing.name, key):
                self.builder.assign(thing, key.split("."), fields[key])

    def _known(self, value: Yaml, declared: Declared, path: KeyPath) -> Yaml | None:
        """The value less its unknown fields. A plain value is tried here, where its line is known."""
        type_ = declared.type
        if isinstance(value, dict):
            return self._known_fields(value, declared, path)
        if isinstance(value, list) and type_.many:
            items = [self._known(item, item_of(declared), (*path, index)) for index, item in enumerate(value)]
            return [item for item in items if item is not None]
        if type_.sort == "kind":
            self.naming[path] = type_.many
            if isinstance(value, str) and "." in value:
                message = "In the file, a path would go wrong when a list changes. Give that thing a name of its own."
                self._faults.append(problem("bad-input", message, self.scene.at(*path)))
                return None
        elif type_.single and len(path) > 3:
            with self._at(*path):
                self.builder.value(value, declared, ".".join(map(str, path[1:])))
                return value
            return None
        return None if value == "" and type_.by else value

    def _known_fields(self, written: Written, declared: Declared, path: KeyPath) -> Written:
        builder, type_ = self.builder, declared.type
        derived = [each.name.lower() for each in builder.program.kinds[type_.id].derived] if type_.is_a("kind") else []
        found, seen = Written(), dict[str, str]()
        for key, item in written.items():
            *outer_keys, last = key.split(".")
            if seen.setdefault(name_key(key), key) != key:
                self._faults.append(problem("yaml", f"{key} is given twice.", self.scene.at(*path, key)))
            elif key == BASE_KEY or type_.plain or name_key(key) in derived:
                found[key] = item
            elif (inner := builder.declared_at(declared, key.split("."))) is None:
                outer = builder.declared_at(declared, outer_keys) or declared
                known = [each.name for each in builder.inside(outer.type).values()]
                self._not_defined((*path, key), last, known, f"{dotted((*path, *outer_keys))} has {last}, which")
            elif (kept := self._known(item, inner, (*path, key))) is not None:
                found[key] = kept
        return found
