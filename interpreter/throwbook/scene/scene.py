"""What can be done with a scene. Every change reads the file afresh, under a lock, and is logged."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple, cast

from throwbook.api.loading import PackName, base_packs, load, locate
from throwbook.api.rolls import Roll
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.base.version import FORMAT
from throwbook.base.words import did_you_mean, listed
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.program.values import Things, reachable
from throwbook.runtime.draws import Answers, Dice, new_seed
from throwbook.runtime.typed_values import Inputs
from throwbook.scene import echoes, edits, history, rolling
from throwbook.scene.contents import Contents
from throwbook.scene.entries import Entry, as_typed, new_entry
from throwbook.scene.other_rules import UnderOtherRules
from throwbook.scene.pack_names import PackNames
from throwbook.scene.rolling import Volley
from throwbook.scene.saving import Saver, name_shared_things
from throwbook.scene.scene_text import SceneText, recalled
from throwbook.scene.storage import Storage

_PACK_KEYS = ("rules", "with")
_EMPTY = f"""# A Throwbook scene. Edit it as you like: comments and order are kept.
format: {FORMAT}
rules: []
with: []
things:
"""


class _Held(NamedTuple):
    """A scene that has been read under its lock."""

    scene: SceneText
    commit: Callable[[SceneText, Entry], Entry]


class Scene:
    """`rules` stand in for all the packs that the file names, and `overlays` go on top, without being saved.

    With `brief`, for the span of one command, the same packs are loaded only once.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        rules: Iterable[PackName] = (),
        overlays: Iterable[PackName] = (),
        brief: bool = False,
    ):
        self.storage = Storage(os.fspath(path))
        self._pack_names = PackNames(self.storage)
        self.rules, self.overlays = locate(rules), locate(overlays)
        self._load: Callable[..., Ruleset] = cache(load) if brief else load

    @classmethod
    def new(
        cls,
        path: str | os.PathLike[str],
        *,
        rules: Iterable[PackName] = (),
        overlays: Iterable[PackName] = (),
        example: str | None = None,
    ) -> "Scene":
        """An empty scene, or a copy of one that a bundled pack carries, which keeps its own overlays."""
        scene, base, added = cls(path), base_packs(rules), locate(overlays)
        text = SceneText(_example(example) if example else _EMPTY, scene.storage.label)
        text = scene._pack_names.written_in(
            text, base, list(dict.fromkeys([*scene._pack_names.under(text, "with"), *added]))
        )
        ruleset = scene._contents(text).ruleset
        with scene.storage.locked():
            if os.path.lexists(path):
                fail("would-overwrite", f"{path} already exists, and nothing was written.")
            scene.storage.commit(text.text, None, new_entry("new", "start the scene", ruleset))
        return scene

    # Reading

    def _read(self) -> tuple[SceneText, bytes]:
        text, data = self.storage.read()
        return recalled(text, self.storage.label, self.storage.path), data

    def saved_packs(self, scene: SceneText | None = None) -> tuple[list[Location], list[Location]]:
        """The packs that the file names under `rules`, and under `with`."""
        scene = scene or self._read()[0]
        return base_packs(self._pack_names.under(scene, "rules")), list(self._pack_names.under(scene, "with"))

    def packs(self, scene: SceneText | None = None, without: Iterable[PackName] = ()) -> list[Location]:
        """The packs in force, less any of the scene's overlays that are in `without`."""
        left_out = {location.path for location in locate(without)}
        base, overlays = (self.rules, []) if self.rules else self.saved_packs(scene)
        return [*base, *(each for each in overlays if each.path not in left_out), *self.overlays]

    def ruleset(self, scene: SceneText) -> Ruleset:
        return self._load(*self.packs(scene))

    def _contents(self, scene: SceneText, ruleset: Ruleset | None = None) -> Contents:
        return Contents(ruleset or self.ruleset(scene), scene, packs_left_out=bool(self.rules or ruleset))

    def view(self, ruleset: Ruleset | None = None) -> Contents:
        """The things as they are now, once their `when` lines have been tried. Nothing done to them is saved."""
        scene = self._read()[0]
        try:
            return self._contents(scene, ruleset).settled()
        except ThrowbookError:
            if not ruleset:
                raise
        # A fault that the scene has under its own rules too is no gap.
        return UnderOtherRules(ruleset, scene, self._contents(scene).ruleset).settled()

    def fault_under(self, ruleset: Ruleset) -> Problem | None:
        """What would keep the scene from opening, if those became its rules."""
        try:
            Contents(ruleset, self._read()[0], packs_left_out=bool(self.rules)).settled()
        except ThrowbookError as error:
            return error.problems[0]
        return None

    def log(self) -> Iterator[Entry]:
        """The entries, latest first."""
        self.storage.check_exists()
        return self.storage.entries()

    def can(self, action: str) -> bool:
        """Whether there is anything to "undo", or to "redo"."""
        return history.latest(self.log(), action) is not None

    # Changing

    @contextmanager
    def _held(self) -> Iterator[_Held]:
        self.storage.check_exists()
        with self.storage.locked():
            scene, data = self._read()

            def commit(changed: SceneText, entry: Entry) -> Entry:
                history.record(entry, scene, changed)
                self.storage.commit(changed.text, data, entry)
                changed.remember(self.storage.path)
                return entry

            yield _Held(scene, commit)

    def _save(
        self, held: _Held, contents: Contents, entry: Entry, notices: Sequence[str] = (), about: Set[str] | None = None
    ) -> Contents:
        """Gives the scene as it will next be read. It tells only of the things that the change is `about`."""
        notices = [*notices, *name_shared_things(contents)]
        saver = Saver(contents)
        if (changed := held.scene.holding(saver.data())) is not held.scene:
            try:
                contents = Contents(contents.ruleset, changed, packs_left_out=True)
            except ThrowbookError as error:
                fail("bad-input", f"The scene cannot keep that, so nothing was changed. {error.problems[0].message}")
            saver.check_reads_back(contents)
        held.commit(changed, {**entry, "lines": [*entry["lines"], *notices]} if notices else entry)
        contents.tell_only_of(about)
        contents.notices += notices
        return contents

    def play(
        self,
        rule: str,
        inputs: "Inputs | Callable[[Contents], Inputs]",
        *,
        dice: Dice | Iterable[int] | None = None,
        seed: int | None = None,
        dm: int = 0,
        answers: Answers | None = None,
    ) -> tuple[Roll | Volley, Contents]:
        """As `roll`, but an input that takes one thing may be given a group or a list, and then each rolls in turn.

        Inputs that depend on what is in the scene may be given as a function of it.
        """
        return self._play(rule, inputs, dice, seed, dm, answers, only_one=False)

    def roll(
        self,
        rule: str,
        inputs: Inputs,
        *,
        dice: Dice | Iterable[int] | None = None,
        seed: int | None = None,
        dm: int = 0,
        answers: Answers | None = None,
    ) -> tuple[Roll, Contents]:
        """As `Ruleset.roll`, and the scene as the roll leaves it."""
        return cast(tuple[Roll, Contents], self._play(rule, inputs, dice, seed, dm, answers, only_one=True))

    def _play(
        self,
        rule: str,
        inputs: "Inputs | Callable[[Contents], Inputs]",
        dice: Dice | Iterable[int] | None,
        seed: int | None,
        dm: int,
        answers: Answers | None,
        only_one: bool,
    ) -> tuple[Roll | Volley, Contents]:
        seed = new_seed() if dice is None and seed is None else seed
        with self._held() as held:
            contents = self._contents(held.scene)
            supplied = contents.supply()
            inputs = inputs(contents) if callable(inputs) else inputs
            if only_one:
                rolling.refuse_several(contents, rule, inputs)
            played, paths = rolling.play(contents, rule, inputs, dice=dice, seed=seed, dm=dm, answers=answers)
            kept = as_typed({path: inputs[path] for path in paths})
            notices = [f"The scene keeps {listed(kept, 'and')}."] * bool(kept) + rolling.not_kept(played)
            entry = rolling.entry_for(played, contents, rule, inputs, dm)
            if echoed := [*echoes.among(inputs, paths, rule, contents, played.things or {})]:
                entry["echoed"] = echoed
            contents.take(played.things or {})
            _drop_unchanged(contents, supplied)
            contents = self._save(held, contents, entry, notices, rolling.taking_part(played))
            contents.kept_inputs = paths
            return played, contents

    def _edit(self, words: Sequence[str], work: Callable[[Contents], list[str]]) -> tuple[Entry, Contents]:
        with self._held() as held:
            contents = self._contents(held.scene)
            entry = new_entry(words[0], " ".join(words), contents.ruleset)
            # A hand edit is settled first, since that is how the scene has been shown.
            entry["lines"] = contents.settle(only_if_changed=True)
            before = {thing: dict(thing.fields) for thing in reachable(contents.things.values())}
            entry["lines"] += work(contents)
            given = edits.changed_since(before)
            edited = [thing for thing in contents.things.values() if thing.fields != before.get(thing)]
            supplied = contents.supply()
            entry["lines"] += contents.settle(first=edited)
            entry["lines"] += edits.overruled(given)
            _drop_unchanged(contents, supplied)
            entry["lines"] += name_shared_things(contents)
            return entry, self._save(held, contents, entry)

    def add(self, names: str, base: str, fields: Inputs, count: int | None = None) -> tuple[Entry, Contents]:
        """`names` may list several, with commas. With `count`, each names a group of so many, which are numbered."""
        words = ["add", names, base, *as_typed(fields), *[f"--count {count}"] * (count is not None)]
        return self._edit(words, lambda contents: edits.add(contents, names, base, fields, count))

    def set(self, fields: Inputs) -> tuple[Entry, Contents]:
        """Each key is a thing or group and a path inside it, as in `raft.altitude`. A last + or - adds or subtracts."""
        return self._edit(["set", *as_typed(fields)], lambda contents: edits.set_(contents, fields))

    def remove(self, *names: str, force: bool = False) -> tuple[Entry, Contents]:
        """Also takes them out of lists and groups. It takes `force` if a field of a pack that is off names one."""
        return self._edit(["remove", *names], lambda contents: edits.remove(contents, names, force))

    def save_packs(self, rules: Iterable[PackName], overlays: Iterable[PackName]) -> Entry:
        """Names these packs in the file, keeping the base packs if `rules` is empty."""
        with self._held() as held:
            base, added = locate(rules) or base_packs(self._pack_names.under(held.scene, "rules")), locate(overlays)
            return self._name_packs(held, base, added, self._contents(held.scene, load(*base, overlays=added)).ruleset)

    def name_packs(self, base: Sequence[Location], overlays: Sequence[Location], ruleset: Ruleset) -> Entry:
        """As `save_packs`, for a caller that has tried them. The log tells of `ruleset` as the rules in force."""
        with self._held() as held:
            return self._name_packs(held, base, overlays, ruleset)

    def _name_packs(
        self, held: _Held, base: Sequence[Location], overlays: Sequence[Location], ruleset: Ruleset
    ) -> Entry:
        entry = new_entry("packs", f"use {listed(self._pack_names.of([*base, *overlays]), 'and')}", ruleset)
        return held.commit(self._pack_names.written_in(held.scene, base, overlays), entry)

    def follow_rename(self, old: Location, new: Location, ruleset: Ruleset) -> Entry:
        """Logged even if that overlay is off, since an undo or a redo may bring it back."""
        with self._held() as held:
            entry = new_entry(history.RENAME, f"rename {old.path.name} to {new.path.name}", ruleset)
            entry["renamed"] = self._pack_names.of([old, new])
            return held.commit(self._pack_names.with_renamed(held.scene, old, entry["renamed"][1]), entry)

    def undo(self, *, force: bool = False) -> Entry:
        return self._reverse("undo", force)

    def redo(self, *, force: bool = False) -> Entry:
        return self._reverse("redo", force)

    def _reverse(self, action: str, force: bool) -> Entry:
        with self._held() as held:
            reversing = history.latest(self.storage.entries(), action)
            if reversing is None:
                fail("bad-input", f"There is nothing to {action}.")
            pack_now = partial(self._pack_names.now, reversing["number"])
            changed, warnings, in_part = history.reversed_(reversing, held.scene, force, pack_now)
            same_packs = self.rules or all(changed.data.get(key) == held.scene.data.get(key) for key in _PACK_KEYS)
            ruleset = self.ruleset(changed) if same_packs else self._load(*self.packs(changed))
            about = reversing.get("about", reversing["summary"])
            try:
                Contents(ruleset, changed, packs_left_out=bool(same_packs))
            except ThrowbookError as error:
                cause = error.problems[0].message
                message = f"The scene would not open after that {action}, so nothing was changed. {cause}"
                fail("would-overwrite", message, advice="Mend that in the file first.")
            entry = new_entry(action, f"{action}: {about}", ruleset)
            entry.update({"about": about, "lines": warnings})
            if in_part:
                entry["partial"] = True
            return held.commit(changed, entry)


def _drop_unchanged(contents: Contents, supplied: Things) -> None:
    for key, as_made in supplied.items():
        if Saver(contents).same_inside(as_made, contents.things[key]):
            del contents.things[key]


def example_scenes() -> dict[str, Path]:
    """Those that the bundled packs carry, by name."""
    return {path.stem: path for path in sorted(files.bundled_folder().glob("*/scenes/*.yaml"))}


def _example(name: str) -> str:
    found = example_scenes()
    if name.lower() not in found:
        fail("unknown-name", f"There is no example scene called {name}." + did_you_mean(name, found, "There are"))
    return found[name.lower()].read_text("utf-8")
