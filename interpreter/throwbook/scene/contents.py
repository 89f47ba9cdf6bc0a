"""Between the things in a scene's YAML and the things that rules act on."""

import re
from copy import deepcopy
from typing import Any

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, ThrowbookError, did_you_mean, fail, problem, with_sources
from throwbook.base.tree import Node
from throwbook.packs.names import ambiguity
from throwbook.runtime.building import BASE_KEY, Builder, item_of
from throwbook.runtime.things import Thing, as_text
from throwbook.runtime.typed_values import name_key, whole_number
from throwbook.syntax.yaml_data import Document

_NAME = re.compile(r"[^\W\d][\w '’-]{0,99}")
_SURELY_MISSPELT = 0.8


class Contents:
    """What no loaded pack defines is left out of the things, kept in the data, and told of in `notices`."""

    def __init__(self, ruleset: Ruleset, document: Document, packs_left_out: bool) -> None:
        self.ruleset, self.document, self._lenient = ruleset, document, packs_left_out
        self.things: dict[str, Thing] = {}
        self.notices = list(ruleset.notices)
        self.builder = Builder(ruleset.untraced, self.things)
        self.written: dict[str, Node] = document.data.get("things") or {}
        self._unknown: set[tuple[Any, ...]] = set()
        self._fresh: dict[str, Node] = {}
        self._faults: list[Problem] = []
        for stage in (self._create, self._fill, self._check_complete):
            for name in self.written:
                self._attempt(("things", name), stage, name)
            if self._faults:
                raise ThrowbookError(with_sources(self._faults, {document.file: document.text}))
        self._before = {thing.name: self._fields(thing) for thing in self.things.values()}

    def _attempt(self, path: tuple[Any, ...], work: Any, *arguments: Any) -> None:
        try:
            work(*arguments)
        except ThrowbookError as error:
            self._faults += [problem(found.code, found.message, self.document.at(*path)) for found in error.problems]

    def base(self, name: str) -> Node | None:
        """The kind or preset of that name."""
        found = [each for each in self.ruleset.find(name) if each["is"] in ("kind", "preset")]
        found = [each for each in found if each["is"] == "preset"] or found
        return fail("ambiguous-name", ambiguity(name, found)) if len(found) > 1 else next(iter(found), None)

    def bases(self) -> list[str]:
        return [self.ruleset.name_of(each) for each in self.ruleset.definitions if each["is"] in ("kind", "preset")]

    def make(self, name: str, base: Node) -> Thing:
        if not _NAME.fullmatch(name):
            fail("bad-input", f'"{name[:60]}" cannot name a thing. Start with a letter, and use letters, digits and _.')
        if name_key(name) in self.things:
            fail("duplicate-name", f"The scene already has {self.things[name_key(name)].name}.")
        builder, id_ = self.builder, base["id"]
        thing = builder.from_preset(id_, name) if base["is"] == "preset" else builder.blank(id_, name, name)
        thing.name = thing.title = name
        self.things[name_key(name)] = thing
        return thing

    def _create(self, name: str) -> None:
        written = self.written[name][BASE_KEY]
        if base := self.base(written):
            self.make(name, base)
        else:
            self._not_defined(("things", name, BASE_KEY), written, self.bases(), f"{name} is {written}, which")

    def _not_defined(self, path: tuple[Any, ...], word: str, known: list[str], subject: str) -> None:
        at, hint = self.document.at(*path), did_you_mean(word, known, closeness=_SURELY_MISSPELT)
        if hint and not self._lenient:
            self._faults.append(problem("unknown-name", f"{subject} no loaded pack defines.{hint}", at))
        else:
            self._unknown.add(path)
            self.notices.append(f"{at[1]}:{at[2]}: {subject} no loaded pack defines. It is kept, and not used.")

    def _fill(self, name: str) -> None:
        if thing := self.things.get(name_key(name)):
            declared = {"name": name, "type": ("kind", thing.kind, False, ""), "optional": False}
            fields = self._known(self.written[name], declared, ("things", name))
            for key in sorted(fields.keys() - {BASE_KEY}, key=lambda key: (key.count("."), key)):
                self._attempt(("things", name, key), self.builder.assign, thing, key.split("."), fields[key])

    def _check_complete(self, name: str) -> None:
        if thing := self.things.get(name_key(name)):
            self.check_complete(thing)

    def check_complete(self, thing: Thing) -> None:
        for path in self.builder.lacking_in(thing, set()):
            fail("missing-input", f"Give {path}: there is no default.")

    def _known(self, value: Any, declared: Node, path: tuple[Any, ...]) -> Any:
        """The value less its unknown fields. A plain value is tried here, where its line is known."""
        sort, id_, many, by = declared["type"]
        if isinstance(value, list) and many:
            return [self._known(item, item_of(declared), (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            if sort != "kind" and not many and not by:
                faults = len(self._faults)
                self._attempt(path, self.builder.value, value, declared, ".".join(map(str, path[1:])))
                return _FAULTY if len(self._faults) > faults else value
            return value
        inside = [{**each, "name": name} for name, each in describe.inside(self.ruleset, declared).items()]
        derived = self.ruleset.codes[id_]["derived"] if sort == "kind" and not many else ()
        found, seen = {}, dict[str, str]()
        for key, item in value.items():
            inner = describe.declared_at(self.ruleset, inside, key)
            if seen.setdefault(name_key(key), key) != key:
                self._faults.append(problem("yaml", f"{key} is given twice.", self.document.at(*path, key)))
            elif key == BASE_KEY or not inside or name_key(key) in map(str.lower, derived):
                found[key] = item
            elif inner is None:
                outer = describe.declared_at(self.ruleset, inside, key.rpartition(".")[0])
                known = list(describe.inside(self.ruleset, outer)) if outer else [each["name"] for each in inside]
                self._not_defined((*path, key), key.rpartition(".")[2], known, f"{path[1]} has {key}, which")
            elif (item != "" or not inner["type"][3]) and (
                kept := self._known(item, inner, (*path, key))
            ) is not _FAULTY:
                found[key] = kept
        return found

    # From things back to data

    def _plain(self, value: Any) -> Any:
        if isinstance(value, tuple):
            return [self._plain(item) for item in value]
        if not isinstance(value, Thing):
            return "" if value is None else as_text(value)
        if not value.kind:
            return {key: as_text(entry) for key, entry in value.fields.items() if entry is not None}
        return value.name or self.stored(value)

    def _fields(self, thing: Thing) -> Node:
        return {name: self._plain(value) for name, value in thing.fields.items()}

    def stored(self, thing: Thing) -> Node:
        """What it is, and the fields in which it differs from a new one."""
        base = thing.preset or thing.kind
        if base not in self._fresh:
            builder = self.ruleset.untraced.builder()
            self._fresh[base] = {}
            self._fresh[base] = self._fields(
                builder.from_preset(base, "") if thing.preset else builder.blank(base, "", "")
            )
        fresh = self._fresh[base]
        changed = {
            name: _cleared(fresh.get(name), value)
            for name, value in self._fields(thing).items()
            if value != fresh.get(name)
        }
        return {BASE_KEY: self.ruleset.name_of(self.ruleset.names.definitions[base]), **changed}

    def data(self) -> Node:
        """The scene's data, with what has changed in its things since they were read."""
        written = {name: deepcopy(thing) for name, thing in self.written.items()}
        for name in self._before.keys() - {thing.name for thing in self.things.values()}:
            del written[name]
        for thing in self.things.values():
            if thing.name in self._before:
                self._merge(written[thing.name], self._before[thing.name], self._fields(thing), ("things", thing.name))
            else:
                written[thing.name] = self.stored(thing)
        return {**self.document.data, "things": written}

    def _merge(self, written: Node, before: Node, after: Node, path: tuple[Any, ...], entries: bool = False) -> None:
        """Changes `written` as the thing changed, in its author's spelling, and leaves its other keys alone."""
        for name in {**before, **after}:
            if before.get(name) == after.get(name):
                continue
            key = next((key for key in written if name_key(key) == name.lower()), name)
            dotted = [each for each in written if name_key(each).startswith(f"{name.lower()}.")]
            dotted = [each for each in dotted if (*path, each) not in self._unknown]
            for each in dotted:
                del written[each]
            if name not in after and not entries:
                written.pop(key, None)
            elif dotted:
                written[key] = self._merged(written.get(key), None, after[name], (*path, key))
            else:
                written[key] = self._merged(written.get(key), before.get(name), after.get(name, ""), (*path, key))

    def _merged(self, written: Any, before: Any, after: Any, path: tuple[Any, ...]) -> Any:
        if isinstance(after, list):
            if isinstance(written, dict):
                places = {whole_number(key): key for key in written}
                keys = [places.get(place, "") for place in range(1, len(after) + 1)]
                return [
                    self._merged(written.get(key), None, item, (*path, key))
                    for key, item in zip(keys, after, strict=True)
                ]
            if not isinstance(written, list) or not isinstance(before, list) or len(written) != len(before):
                return after
            if len(after) != len(before):
                return [written[before.index(item)] if item in before else item for item in after]
            pairs = enumerate(zip(written, before, after, strict=True))
            return [
                old if was == now else self._merged(old, was, now, (*path, index)) for index, (old, was, now) in pairs
            ]
        if not isinstance(after, dict) or not isinstance(written, dict):
            return _cleared(before, after)
        if not isinstance(before, dict) or before.get(BASE_KEY) != after.get(BASE_KEY):
            return {**{key: value for key, value in written.items() if (*path, key) in self._unknown}, **after}
        self._merge(written, before, after, path, entries=BASE_KEY not in after)
        return written


_FAULTY = object()


def _cleared(before: Any, after: Any) -> Any:
    """An entry that is gone is written as empty, since its preset may supply one."""
    if isinstance(before, dict) and isinstance(after, dict) and BASE_KEY not in after:
        return {**dict.fromkeys(before, ""), **after}
    return after
