"""What one page is playing with: its packs, its scene and its folder of house rules."""

import os
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from throwbook.api import at_hand
from throwbook.api.at_hand import Location, PackFacts
from throwbook.api.loading import base_packs, load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.scene.contents import Contents, cause_of
from throwbook.scene.scene import Scene
from throwbook.scene.scene_text import SceneText
from throwbook.web import choices
from throwbook.web.house_rules import HouseRules, examples_beside, version_of
from throwbook.web.remembered import Choice, RememberedChoice

NEW_SCENE = "scene.yaml"
_WATCHED_IN_A_PACK = 500


class Desk:
    """The choice of packs is kept in the scene or, where no scene holds it, remembered for the folder."""

    def __init__(self, folder: Path, scene: str | None, rules: Sequence[str], overlays: Sequence[str]) -> None:
        self.folder, self.scene_path, self._own_base = folder, scene, locate(rules)
        self._given = locate(overlays)
        self.house_rules = HouseRules(folder)
        self._lock = threading.RLock()
        self._remembered = RememberedChoice(folder, self._own_base)
        self._saved: Choice | None = None
        self._scene_status: object = None
        self._scene_problems: list[Problem] = []
        self._load_problems: list[Problem] = []
        self.generation = 0
        if scene:
            Scene(scene).storage.check_exists()
        else:
            self._open_scene_that_is_there(self._own_base)
        self._adopt((not self.scene_holds_packs and self._remembered.read()) or Choice(base_packs(rules), []))
        self._read_scene_packs()
        try:
            self._ruleset = load(*self.base, overlays=self.overlays)
        except ThrowbookError as error:
            self._ruleset, self._load_problems = _as_much_as_loads(self.choice), error.problems
        self._contents = self._read_packs()

    def _open_scene_that_is_there(self, base: Sequence[Location]) -> None:
        """Unless it is a scene of other rules than were asked for."""
        path = self.folder / NEW_SCENE
        with suppress(ThrowbookError):
            wanted = path.is_file() and not path.is_symlink()
            if wanted and (not base or _paths(Scene(path).saved_packs()[0]) == _paths(base)):
                self.scene_path, self._own_base = str(path), []

    def _adopt(self, choice: Choice) -> None:
        overlays = {each.path: each for each in (*choice.overlays, *self._given)}
        self.choice = Choice(choice.base, list(overlays.values()))

    def _read_scene_packs(self) -> None:
        if not (self.scene_path and self.scene_holds_packs):
            return
        status = self.scene_path, _status(Path(self.scene_path))
        if self._scene_status != status or self._scene_problems:
            try:
                saved = Choice(*Scene(self.scene_path).saved_packs())
            except ThrowbookError as error:
                self._scene_problems = error.problems
                return
            if saved != self._saved:
                self._adopt(saved)
            self._saved, self._scene_status, self._scene_problems = saved, status, []

    @property
    def scene_holds_packs(self) -> bool:
        return bool(self.scene_path) and not self._own_base

    @property
    def base(self) -> list[Location]:
        return self.choice.base

    @property
    def overlays(self) -> list[Location]:
        return self.choice.overlays

    @property
    def problems(self) -> list[Problem]:
        """Why the rules in use are not those on disk. A scene's other faults are reported with the scene."""
        return self._load_problems or [found for found in self._scene_problems if found.code == "missing-pack"]

    @property
    def left_out(self) -> list[str]:
        """The house rules that are on, and have no good version to stand in for them."""
        loaded = {pack.path for pack in self._ruleset.packs}
        return [each.label for each in self.overlays if str(each.path) not in loaded]

    def _read_packs(self) -> object:
        return at_hand.on_disk((*self.base, *self.overlays))

    def ruleset(self) -> Ruleset:
        """The rules as they are on disk or, while those are broken, the last good ones."""
        with self._lock:
            self._read_scene_packs()
            if (contents := self._read_packs()) != self._contents:
                self._contents, self.generation = contents, self.generation + 1
                try:
                    self._ruleset, self._load_problems = load(*self.base, overlays=self.overlays), []
                except ThrowbookError as error:
                    self._load_problems = error.problems
            return self._ruleset

    def stamp(self) -> str:
        """Changes whenever anything that the page shows may have."""
        self.ruleset()
        scene = [self.scene_path, self.scene_path + ".log"] if self.scene_path else []
        watched = [*map(Path, scene), *(self.folder / name for name in self.house_rules.names())]
        facts = self.generation, self.problems, self.statuses, [(str(path), _status(path)) for path in watched]
        return version_of(repr(facts).encode())

    @property
    def statuses(self) -> dict[str, object]:
        """For each pack in the folder, something that changes when its files do."""
        return {str(each.path): _statuses(each.path) for each in at_hand.locations_in(self.folder)}

    def known(self) -> list[PackFacts]:
        return choices.known(self.folder, self.choice, self._ruleset)

    def variants(self) -> list[tuple[PackFacts, bool]]:
        """The packs that can be ticked, and whether each is."""
        on = _paths(self.overlays)
        return [(pack, Path(pack.path) in on) for pack in choices.offered(self.known(), self.choice, self._ruleset)]

    def variant(self, label: str) -> PackFacts:
        found = (pack for pack, _ in self.variants() if pack.label == label)
        return next(found, None) or fail("missing-pack", f"{label} is not on offer.")

    def tick(self, label: str, on: bool) -> None:
        """A pack stays off if it does not load with the others, or would change the edition."""
        with self._lock:
            pack = self.variant(label)
            if on:
                vet = partial(choices.check_editions_stay, self.known(), pack, self.ruleset())
                self.choose(choices.with_overlay(self.choice, at_hand.location_of(pack)), vet)
            else:
                self.take_off(Path(pack.path))

    def choose(
        self,
        choice: Choice,
        vet: Callable[[Ruleset], object] | None = None,
        renamed: tuple[Location, Location] | None = None,
    ) -> None:
        """Puts these packs in force and keeps them, or else raises and changes nothing.

        With `vet`, they must load, and it must raise nothing. Without, they may be broken if those in use are.
        """
        with self._lock:
            if self._scene_problems:
                raise ThrowbookError(self._scene_problems)
            contents = at_hand.on_disk((*choice.base, *choice.overlays))
            leaving = [each for each in self.overlays if each.path not in _paths(choice.overlays)]
            try:
                ruleset, problems = choices.loaded(choice), []
            except ThrowbookError as error:
                if vet:
                    raise
                if not self._load_problems:
                    choices.refuse_as_needed(leaving, error)
                ruleset, problems = self._ruleset, error.problems
            if vet:
                vet(ruleset)
            self._check_scene_stays_open(_as_much_as_loads(choice) if problems and leaving and not renamed else ruleset)
            if renamed and self.scene_path:
                self.scene().follow_rename(*renamed, ruleset)
            if not self.scene_holds_packs:
                self._remembered.write(choice)
            elif self._given or not renamed:
                # Packs that were named at the start join the scene now, and that can be undone.
                self.scene().name_packs(*choice, ruleset)
            # Loaded again, it would come from the cache, and all of it would have to be decoded.
            self._ruleset, self._contents, self._load_problems = ruleset, contents, problems
            self.choice, self._given = choice, []
            self.generation += 1
            # Read later, these would be taken for someone else's choice, and would undo the next.
            self._read_scene_packs()

    def _check_scene_stays_open(self, ruleset: Ruleset) -> None:
        fault = self.scene().fault_under(ruleset) if self.scene_path else None
        if fault and not self.scene().fault_under(self._ruleset):
            where = f", or line {fault.place.line} of the scene's file" if fault.place else ""
            message = f"Nothing was changed, since a card is in the way: {cause_of(fault)}."
            fail("bad-input", f"{message} First edit that card{where}.")

    def take_off(self, path: Path) -> None:
        with self._lock:
            self.ruleset()
            if path in _paths(self.overlays):
                self.choose(Choice(self.base, [each for each in self.overlays if each.path != path]))

    def rename(self, name: str, new_name: str) -> None:
        """A house rule that is in play stays so, in its place among the others."""
        with self._lock:
            ruleset = self.ruleset()
            self.house_rules.rename(name, new_name)
            old, new = (Location(self.folder.resolve() / each, each) for each in (name, new_name))
            if old.path not in _paths(self.overlays):
                # A file that is not in play can be renamed even with no scene, or a broken one.
                with suppress(ThrowbookError):
                    self.scene().follow_rename(old, new, ruleset)
                return
            try:
                [new] = locate([self.house_rules.path(new_name)])
                overlays = [new if each.path == old.path else each for each in self.overlays]
                self.choose(Choice(self.base, overlays), renamed=(old, new))
            except ThrowbookError:
                self.house_rules.rename(new_name, name)
                raise

    def rules_for_scene(self) -> Ruleset:
        """A scene whose own packs were never found is not played with others."""
        ruleset = self.ruleset()
        if self._scene_problems and not self._saved:
            raise ThrowbookError(self._scene_problems)
        return ruleset

    def scene(self) -> Scene:
        if not self.scene_path:
            fail("bad-input", "No scene is open.")
        return _SceneAtDesk(self, self.scene_path, self._own_base)

    def view(self, ruleset: Ruleset | None = None) -> Contents | None:
        """What is in the scene, if one is open."""
        return self.scene().view(ruleset) if self.scene_path else None

    def start_scene(self) -> None:
        with self._lock:
            path = self.folder / NEW_SCENE
            if path.is_symlink():
                fail("unsafe-path", f"{path} is a link, and is not written through.")
            if not self.scene_path and not path.exists():
                self._new_scene(path)
            if not self.scene_path:
                self._open_scene_that_is_there(self.base)
            self.scene_path = self.scene_path or str(path)

    def _new_scene(self, path: Path) -> None:
        ruleset, is_sound = self.ruleset(), not self.problems

        class WithRulesAtHand(Scene):
            """A scene may spell the path of a pack otherwise, and would then have it checked all over again."""

            def ruleset(self, scene: SceneText) -> Ruleset:
                return ruleset if is_sound else super().ruleset(scene)

        WithRulesAtHand.new(path, rules=self.base, overlays=self.overlays)


class _SceneAtDesk(Scene):
    def __init__(self, desk: Desk, path: str, rules: Sequence[Location]) -> None:
        super().__init__(path, rules=rules)
        self._desk = desk

    def ruleset(self, scene: SceneText) -> Ruleset:
        return self._desk.rules_for_scene()


def _paths(locations: Sequence[Location]) -> set[Path]:
    return {each.path for each in locations}


def _as_much_as_loads(choice: Choice) -> Ruleset:
    ruleset, good = load(*choice.base), list[Location]()
    for location in choice.overlays:
        with suppress(ThrowbookError):
            ruleset = load(*choice.base, overlays=[*good, location])
            good.append(location)
    return ruleset


def _statuses(pack: Path) -> object:
    inside = (Path(folder, name) for folder, _, names in os.walk(pack) for name in names)
    watched = pack, examples_beside(pack), *islice(inside, _WATCHED_IN_A_PACK)
    return [(str(path), _status(path)) for path in watched]


def _status(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
