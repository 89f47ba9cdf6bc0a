"""What can be done with a scene. Every change reads the file afresh, under a lock, and is logged."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from throwbook.api.loading import PackName, base_packs, load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError, did_you_mean, fail, listed, problem, with_sources
from throwbook.base.tree import Node
from throwbook.base.version import FORMAT
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.present.text import plain
from throwbook.present.trace_lines import roll_lines
from throwbook.runtime.dice import Dice, new_seed
from throwbook.runtime.inputs import Inputs
from throwbook.runtime.outcome import Roll
from throwbook.runtime.things import Thing, as_text
from throwbook.runtime.typed_values import name_key
from throwbook.scene import history
from throwbook.scene.contents import Contents
from throwbook.scene.splicing import rewritten
from throwbook.scene.storage import Storage
from throwbook.syntax.yaml_data import Document

_EMPTY = f"""# A Throwbook scene. Edit it as you like: comments and order are kept.
format: {FORMAT}
rules: []
with: []
things:
"""


class Scene:
    """`rules` stand in for all the packs that the file names, and `overlays` go on top, without being saved."""

    def __init__(
        self, path: str | os.PathLike[str], *, rules: Iterable[PackName] = (), overlays: Iterable[PackName] = ()
    ):
        self.storage = Storage(os.fspath(path))
        self.rules, self.overlays = list(rules), list(overlays)

    @classmethod
    def new(
        cls,
        path: str | os.PathLike[str],
        *,
        rules: Iterable[PackName] = (),
        overlays: Iterable[PackName] = (),
        example: str | None = None,
    ) -> "Scene":
        """An empty scene, or a copy of one that a bundled pack carries."""
        scene, base, added = cls(path), base_packs(rules), locate(overlays)
        document = Document(_example(example) if example else _EMPTY, scene.storage.label)
        document = rewritten(document, {**document.data, "rules": scene._names(base), "with": scene._names(added)})
        ruleset = scene._contents(document).ruleset
        with scene.storage.locked():
            if os.path.lexists(path):
                fail("would-overwrite", f"{path} already exists, and nothing was written.")
            scene.storage.commit(document.text, None, _entry("new", "start the scene", ruleset))
        return scene

    # Reading

    def _read(self) -> tuple[str, bytes, Document]:
        text, data = self.storage.read()
        return text, data, _validated(lambda: Document(text, self.storage.label), text, self.storage.label)

    def saved_packs(self, document: Document | None = None) -> tuple[list[Location], list[Location]]:
        """The packs that the file names under `rules`, and under `with`."""
        document = document or self._read()[2]
        return base_packs(self._saved(document, "rules")), list(self._saved(document, "with"))

    def _saved(self, document: Document, key: str) -> Iterator[Location]:
        written = document.data.get(key) or []
        for index, name in enumerate(written.split(",") if isinstance(written, str) else written):
            name = name.strip().replace("\\", "/")
            path = self.storage.path.parent / name
            bundled = None if files.is_pack(path) else files.bundled(name)
            if not bundled and not files.is_pack(path):
                way_on = (
                    did_you_mean(name, files.bundled_names()) or " Take it out here, or name the packs with --rules."
                )
                found = problem(
                    "missing-pack", f"The scene's pack {name} is not there.{way_on}", document.at(key, index)
                )
                raise ThrowbookError(with_sources([found], {document.file: document.text}))
            yield bundled or Location(
                Path(os.path.realpath(path)), os.path.normpath(Path(self.storage.label).parent / name)
            )

    def _names(self, packs: Sequence[Location]) -> list[str]:
        """A pack that is near goes by its path from the scene's folder, so that the two can be moved together."""
        folder = self.storage.path.parent

        def path_to(pack: Path) -> str:
            for start, prefix in ((folder, "./"), (folder.parent, "../")):
                if pack.is_relative_to(start):
                    return prefix + pack.relative_to(start).as_posix()
            return pack.as_posix()

        return [pack.path.name if pack.bundled else path_to(pack.path) for pack in packs]

    def packs(self, document: Document | None = None, without: Iterable[PackName] = ()) -> list[Location]:
        """The packs in force, less any of the scene's overlays that are in `without`."""
        left_out = {location.path for location in locate(without)}
        base, overlays = (locate(self.rules), []) if self.rules else self.saved_packs(document)
        return [*base, *(each for each in overlays if each.path not in left_out), *locate(self.overlays)]

    def ruleset(self, document: Document) -> Ruleset:
        return load(*self.packs(document))

    def _contents(self, document: Document, ruleset: Ruleset | None = None) -> Contents:
        return Contents(ruleset or self.ruleset(document), document, packs_left_out=bool(self.rules or ruleset))

    def view(self, ruleset: Ruleset | None = None) -> Contents:
        """The things as they are now. Nothing done to them is saved."""
        return self._contents(self._read()[2], ruleset)

    def log(self) -> Iterator[Node]:
        """The entries, latest first."""
        self.storage.read()
        return self.storage.entries()

    def can(self, action: str) -> bool:
        """Whether there is anything to "undo", or to "redo"."""
        return history.latest(self.log(), action) is not None

    def last_roll(self, rule: str | None = None) -> tuple[str, Node] | None:
        """Its rule and inputs, less those that it set on the scene's own things, which may have moved on since."""
        rolls = (entry for entry in self.log() if isinstance(entry.get("inputs"), dict))
        last = next((entry for entry in rolls if rule is None or name_key(entry.get("rule")) == name_key(rule)), None)
        if last is None:
            return None
        kept = _on_named_things(last["inputs"], self.view())
        return str(last.get("rule")), {key: value for key, value in last["inputs"].items() if key not in kept}

    # Changing

    def _change(self, work: Callable[[Contents], Node]) -> tuple[Node, Contents]:
        self.storage.read()
        with self.storage.locked():
            text, data, document = self._read()
            contents = self._contents(document)
            entry = work(contents)
            changed = rewritten(document, contents.data())
            # What is saved must open again.
            after = Contents(contents.ruleset, changed, packs_left_out=True)
            return self.storage.commit(
                changed.text, data, {**entry, **history.reversal(text, document, changed)}
            ), after

    def roll(
        self,
        rule: str,
        inputs: Inputs,
        *,
        dice: Dice | Iterable[int] | None = None,
        seed: int | None = None,
        dm: int = 0,
    ) -> tuple[Roll, Contents]:
        """As `Ruleset.roll`, and the scene as the roll leaves it."""
        rolls: list[Roll] = []
        seed = new_seed() if dice is None and seed is None else seed

        def work(contents: Contents) -> Node:
            roll = contents.ruleset.roll(rule, inputs, dice=dice, seed=seed, dm=dm, things=contents.things)
            rolls.append(roll)
            name = contents.ruleset.name_of(contents.ruleset.rule(rule))
            entry = _entry("roll", " ".join([name, *_words(inputs), *[f"--dm {dm}"] * bool(dm)]), contents.ruleset)
            facts = {
                "rule": name,
                "inputs": dict(inputs),
                "dm": dm,
                "dice": roll.dice,
                "seed": roll.seed,
                "result": roll.result,
            }
            return {**entry, **facts, "lines": [plain(line) for line in roll_lines(roll) if line]}

        after = self._change(work)[1]
        if kept := _words(_on_named_things(inputs, after)):
            after.notices.append(f"The scene keeps {listed(kept, 'and')}.")
        return rolls[0], after

    def add(self, names: str, base: str, fields: Inputs) -> tuple[Node, Contents]:
        """`names` may list several, with commas."""

        def work(contents: Contents) -> Node:
            definition = contents.base(base)
            if definition is None:
                fail(
                    "unknown-name",
                    f"There is no kind or preset called {base}." + did_you_mean(base, contents.bases(), "There are"),
                )
            for name in (name.strip() for name in names.split(",")):
                if name_key(name) in map(name_key, contents.written):
                    fail("duplicate-name", f"The scene already has {name}.")
                _assign(contents, contents.make(name, definition), fields)
            return _entry("add", " ".join(["add", names, base, *_words(fields)]), contents.ruleset)

        return self._change(work)

    def set(self, fields: Inputs) -> tuple[Node, Contents]:
        """Each key is a thing's name and a path inside it, as in `raft.altitude`."""

        def work(contents: Contents) -> Node:
            for path in sorted(fields, key=lambda path: path.count(".")):
                name, dot, inner = path.partition(".")
                if not dot:
                    fail("bad-input", f"Say which thing and which field, as in NAME.{path}={as_text(fields[path])}.")
                _assign(contents, _named(contents, name), {inner: fields[path]})
            return _entry("set", " ".join(["set", *_words(fields)]), contents.ruleset)

        return self._change(work)

    def remove(self, *names: str) -> tuple[Node, Contents]:
        """Also takes them out of the lists that hold them."""

        def work(contents: Contents) -> Node:
            unknown = {name_key(name): name for name in contents.written if name_key(name) not in contents.things}
            gone = [_named(contents, name) for name in names if name_key(name) not in unknown]
            contents.written = {
                name: each
                for name, each in contents.written.items()
                if name_key(name) not in unknown.keys() & map(name_key, names)
            }
            for thing in gone:
                contents.things.pop(name_key(thing.name), None)
            lines = [line for holder in contents.things.values() for line in _let_go(holder, gone)]
            return {**_entry("remove", f"remove {' '.join(names)}", contents.ruleset), "lines": lines}

        return self._change(work)

    def save_packs(self, rules: Iterable[PackName], overlays: Iterable[PackName]) -> Node:
        """Names these packs in the file, keeping the base packs if `rules` is empty."""
        self.storage.read()
        with self.storage.locked():
            text, data, document = self._read()
            base, added = locate(rules) or base_packs(self._saved(document, "rules")), locate(overlays)
            ruleset = load(*base, overlays=added)
            changed = rewritten(document, {**document.data, "rules": self._names(base), "with": self._names(added)})
            self._contents(changed, ruleset)
            entry = _entry("packs", f"use {listed(self._names([*base, *added]), 'and')}", ruleset)
            return self.storage.commit(changed.text, data, {**entry, **history.reversal(text, document, changed)})

    def undo(self, force: bool = False) -> Node:
        return self._reverse("undo", force)

    def redo(self, force: bool = False) -> Node:
        return self._reverse("redo", force)

    def _reverse(self, action: str, force: bool) -> Node:
        self.storage.read()
        with self.storage.locked():
            text, data, document = self._read()
            reversing = history.latest(self.storage.entries(), action)
            if reversing is None:
                fail("bad-input", f"There is nothing to {action}.")
            changed, discarded = history.reversed_(reversing, text, document, force)
            _validated(lambda: changed, changed.text, changed.file)
            ruleset = self.ruleset(changed)
            self._contents(changed, ruleset)
            about = reversing.get("about", reversing["summary"])
            entry = {**_entry(action, f"{action}: {about}", ruleset), "about": about, "lines": discarded}
            return self.storage.commit(changed.text, data, {**entry, **history.reversal(text, document, changed)})


def _example(name: str) -> str:
    found = {path.stem: path for path in sorted(files.bundled_folder().glob("*/scenes/*.yaml"))}
    if name.lower() not in found:
        fail("unknown-name", f"There is no example scene called {name}." + did_you_mean(name, found, "There are"))
    return found[name.lower()].read_text("utf-8")


def _validated(read: Callable[[], Document], text: str, label: str) -> Document:
    try:
        document = read()
        document.validated("scene")
    except ThrowbookError as error:
        raise ThrowbookError(with_sources(error.problems, {label: text})) from None
    return document


def _entry(action: str, summary: str, ruleset: Ruleset) -> Node:
    packs = [f"{pack['name']} {pack.get('version', '')}".strip() for pack in ruleset.packs]
    time = datetime.now().astimezone().isoformat(timespec="seconds")
    return {"time": time, "action": action, "summary": summary, "packs": packs, "notices": ruleset.notices, "lines": []}


def _words(inputs: Inputs) -> list[str]:
    def text(value: Any) -> str:
        return ",".join(map(text, value)) if isinstance(value, (list, tuple)) else as_text(value)

    return [f"{path}={text(value)}" for path, value in inputs.items()]


def _on_named_things(inputs: Inputs, contents: Contents) -> Node:
    named = {name_key(key) for key, value in inputs.items() if name_key(value) in contents.things}
    return {key: value for key, value in inputs.items() if "." in key and name_key(key.split(".")[0]) in named}


def _named(contents: Contents, name: str) -> Thing:
    if name_key(name) not in contents.things:
        known = (thing.name for thing in contents.things.values())
        fail("unknown-name", f"The scene has no {name}." + did_you_mean(name, known, "It has"))
    return contents.things[name_key(name)]


def _assign(contents: Contents, thing: Thing, fields: Inputs) -> None:
    for path in sorted(fields, key=lambda path: path.count(".")):
        contents.builder.assign(thing, path.split("."), fields[path])
    contents.check_complete(thing)


def _let_go(holder: Thing, gone: list[Thing]) -> Iterator[str]:
    for field, value in holder.fields.items():
        if isinstance(value, Thing) and value in gone:
            fail("bad-input", f"{value.name} is {holder.path}.{field}. Change that, or remove both together.")
        inside = value if isinstance(value, tuple) else (value,)
        if leaving := [each.name for each in inside if each in gone]:
            holder.fields[field] = tuple(each for each in inside if each not in gone)
            yield f"Took {listed(leaving, 'and')} out of {holder.path}.{field}."
        for each in inside:
            if isinstance(each, Thing) and each.kind and not each.name:
                yield from _let_go(each, gone)
