"""What one page is playing with: its packs, its scene and its folder of house rules."""

import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from throwbook.api import at_hand
from throwbook.api.at_hand import Location, PackFacts
from throwbook.api.loading import base_packs, load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.scene.scene import Scene
from throwbook.scene.scene_text import SceneText
from throwbook.web.house_rules import HouseRules, version_of
from throwbook.web.remembered import Choice, RememberedChoice

NEW_SCENE = "scene.yaml"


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
            self._open_scene_that_is_there()
        self._adopt((not self.scene_holds_packs and self._remembered.read()) or Choice(base_packs(rules), []))
        self._read_scene_packs()
        try:
            self._ruleset = load(*self.base, overlays=self.overlays)
        except ThrowbookError as error:
            self._ruleset, self._load_problems = _as_much_as_loads(self.choice), error.problems
        self._contents = self._read_packs()

    def _open_scene_that_is_there(self) -> None:
        """Unless it is a scene of other rules than were asked for."""
        path = self.folder / NEW_SCENE
        with suppress(ThrowbookError):
            wanted = path.is_file() and not path.is_symlink()
            if wanted and (not self._own_base or _paths(Scene(path).saved_packs()[0]) == _paths(self._own_base)):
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

    def _read_packs(self) -> object:
        required = (at_hand.location_of(pack) for pack in self._ruleset.packs if not pack.chosen)
        return at_hand.on_disk((*self.base, *self.overlays, *required))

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
        facts = self.generation, self.problems, [(str(path), _status(path)) for path in watched]
        return version_of(repr(facts).encode())

    def variants(self) -> list[tuple[PackFacts, bool]]:
        """The packs that can be ticked, and whether each is: those in use, and those at hand that build on the base."""
        base = load(*self.base) if not self.problems else self._ruleset
        in_base = {pack.name for pack in base.packs if not self.problems or not pack.chosen}
        known = {pack.path: pack for pack in at_hand.packs_at_hand(self.folder)}
        requires = {pack.name: pack.requires for pack in known.values()}

        def builds_on_base(name: str, level: int = 0) -> bool:
            return name in in_base or (
                level < 5 and any(builds_on_base(each, level + 1) for each in requires.get(name, ()))
            )

        offered = {
            path: pack
            for path, pack in known.items()
            if pack.name not in in_base and (not pack.bundled or builds_on_base(pack.name))
        }
        for location in self.overlays:
            offered.setdefault(str(location.path), PackFacts(location.path.name, location.label, str(location.path)))
        on, fixed = ({str(location.path) for location in side} for side in (self.overlays, self.base))
        return [(pack, path in on) for path, pack in offered.items() if path not in fixed]

    def tick(self, label: str, on: bool) -> None:
        """A pack that does not load with the others stays off."""
        with self._lock:
            pack = next((pack for pack, _ in self.variants() if pack.label == label), None)
            location = at_hand.location_of(pack) if pack else fail("missing-pack", f"{label} is not on offer.")
            others = [each for each in self.overlays if each.path != location.path]
            if on:
                load(*self.base, overlays=[*others, location])
            self.choose(Choice(self.base, [*others, location] if on else others))

    def choose(self, choice: Choice) -> None:
        """Puts these packs in force, and keeps them."""
        with self._lock:
            if self._scene_problems:
                raise ThrowbookError(self._scene_problems)
            self.choice, self._given = choice, []
            self.ruleset()
            if not self.scene_holds_packs:
                self._remembered.write(choice)
            # A scene cannot name broken packs afresh, so of several the last to go off saves the choice.
            elif not self.problems:
                self.scene().save_packs(*choice)

    def rules_for_scene(self) -> Ruleset:
        """A scene whose own packs were never found is not played with others."""
        ruleset = self.ruleset()
        if self._scene_problems and not self._saved:
            raise ThrowbookError(self._scene_problems)
        return ruleset

    def scene(self) -> Scene:
        if not self.scene_path:
            fail("bad-input", "No scene is open.")
        left_out = self._saved and not _paths(self._saved.overlays) <= _paths(self.overlays)
        return _SceneAtDesk(self, self.scene_path, some_left_out=bool(self._own_base or left_out))

    def start_scene(self) -> None:
        with self._lock:
            path = self.folder / NEW_SCENE
            if path.is_symlink():
                fail("unsafe-path", f"{path} is a link, and is not written through.")
            if not self.scene_path and not path.exists():
                Scene.new(path, rules=self.base, overlays=self.overlays)
                self._own_base = []
            self.scene_path = self.scene_path or str(path)


class _SceneAtDesk(Scene):
    def __init__(self, desk: Desk, path: str, some_left_out: bool) -> None:
        super().__init__(path, rules=desk.base if some_left_out else ())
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


def _status(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
