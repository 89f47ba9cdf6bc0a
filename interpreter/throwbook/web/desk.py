"""What one page is playing with: its packs, its scene and its folder of house rules."""

import hashlib
import os
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from throwbook.api import at_hand
from throwbook.api.at_hand import Location, PackFacts
from throwbook.api.loading import base_packs, load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.base.writing import write_file
from throwbook.scene.scene import Scene
from throwbook.scene.scene_text import SceneText

NEW_SCENE = "scene.yaml"
_HOUSE_RULE = re.compile(r"\w[\w .-]{0,80}\.rules")


class Desk:
    """Packs that are ticked on or off here last as long as the page, unless they are kept in the scene."""

    def __init__(self, folder: Path, scene: str | None, rules: Sequence[str], overlays: Sequence[str]) -> None:
        self.folder, self.scene_path, self._own_base = folder, scene, locate(rules)
        self._ticked = locate(overlays)
        self._unticked: set[Path] = set()
        self._lock = threading.RLock()
        self._saved: tuple[list[Location], list[Location]] = base_packs(rules), []
        self._scene_status: object = None
        self._read_scene_packs()
        self._ruleset = load(*self.base, overlays=self.overlays)
        self._contents = self._read_packs()
        self.generation = 0
        self.problems: list[Problem] = []
        """Why the rules in use are not those on disk."""

    def _read_scene_packs(self) -> None:
        if self.scene_path and not self._own_base and self._scene_status != (status := _status(Path(self.scene_path))):
            self._saved, self._scene_status = Scene(self.scene_path).saved_packs(), status

    @property
    def base(self) -> list[Location]:
        return self._saved[0]

    @property
    def overlays(self) -> list[Location]:
        chosen = {location.path: location for location in (*self._saved[1], *self._ticked)}
        return [location for path, location in chosen.items() if path not in self._unticked]

    @property
    def differs_from_scene(self) -> bool:
        return bool(self.scene_path) and {each.path for each in self.overlays} != {each.path for each in self._saved[1]}

    def _read_packs(self) -> object:
        required = (at_hand.location_of(pack) for pack in self._ruleset.packs if not pack.chosen)
        return at_hand.on_disk((*self.base, *self.overlays, *required))

    def ruleset(self) -> Ruleset:
        """The rules as they are on disk or, while those are broken, the last good ones."""
        with self._lock:
            # A broken scene is reported with the scene, and its last packs stay.
            with suppress(ThrowbookError):
                self._read_scene_packs()
            if (contents := self._read_packs()) != self._contents:
                self._contents, self.generation = contents, self.generation + 1
                try:
                    self._ruleset, self.problems = load(*self.base, overlays=self.overlays), []
                except ThrowbookError as error:
                    self.problems = error.problems
            return self._ruleset

    def stamp(self) -> str:
        """Changes whenever anything that the page shows may have."""
        self.ruleset()
        scene = [self.scene_path, self.scene_path + ".log"] if self.scene_path else []
        watched = [*map(Path, scene), *(self.folder / name for name in self.house_rules())]
        facts = self.generation, self.differs_from_scene, [(str(path), _status(path)) for path in watched]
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
        for location in (*self._saved[1], *self._ticked):
            offered.setdefault(str(location.path), PackFacts(location.path.name, location.label, str(location.path)))
        on, fixed = ({str(location.path) for location in side} for side in (self.overlays, self.base))
        return [(pack, path in on) for path, pack in offered.items() if path not in fixed]

    def tick(self, label: str, on: bool) -> None:
        """A pack that does not load with the others stays off."""
        with self._lock:
            pack = next((pack for pack, _ in self.variants() if pack.label == label), None)
            location = at_hand.location_of(pack) if pack else fail("missing-pack", f"{label} is not on offer.")
            if on:
                load(*self.base, overlays=[*self.overlays, location])
                self._ticked.append(location)
                self._unticked.discard(location.path)
            else:
                self._unticked.add(location.path)

    def keep_packs(self) -> None:
        with self._lock:
            self.scene().save_packs(self._own_base, self.overlays)
            self._own_base, self._ticked, self._unticked = [], [], set()

    def scene(self) -> Scene:
        if not self.scene_path:
            fail("bad-input", "No scene is open.")
        return _SceneAtDesk(self, self.scene_path, some_left_out=bool(self._own_base or self._unticked))

    def start_scene(self) -> None:
        with self._lock:
            path = self.folder / NEW_SCENE
            if path.is_symlink():
                fail("unsafe-path", f"{path} is a link, and is not written through.")
            if not self.scene_path and not path.exists():
                Scene.new(path, rules=self.base, overlays=self.overlays)
            self.scene_path = self.scene_path or str(path)

    # House rules

    def house_rules(self) -> list[str]:
        return sorted(
            path.name
            for path in at_hand.listing(self.folder)
            if _HOUSE_RULE.fullmatch(path.name) and path.is_file() and not path.is_symlink()
        )

    def house_rule_path(self, name: str) -> Path:
        if not _HOUSE_RULE.fullmatch(name):
            fail("bad-input", "Name the file with letters, digits, - and _, and end it in .rules.")
        if (self.folder / name).is_symlink():
            fail("unsafe-path", f"{name} is a link, and is not followed.")
        return self.folder / name

    def read_house_rule(self, name: str) -> tuple[str, str]:
        """Its text and its version, which is empty if there is no such file."""
        path = self.house_rule_path(name)
        data = at_hand.read_file(path, name) if path.exists() else None
        return ("", "") if data is None else (at_hand.decode(data, name), version_of(data))

    def save_house_rule(self, name: str, text: str, replacing: str) -> str:
        """Only over the version that the page has seen."""
        with self._lock:
            if self.read_house_rule(name)[1] != replacing:
                fail("would-overwrite", f"{name} is not as this page last saw it, and was not overwritten.")
            write_file(self.house_rule_path(name), text, overwrite=True)
            return version_of(text.encode(errors="replace"))


class _SceneAtDesk(Scene):
    def __init__(self, desk: Desk, path: str, some_left_out: bool) -> None:
        super().__init__(path, rules=desk.base if some_left_out else ())
        self._desk = desk

    def ruleset(self, scene: SceneText) -> Ruleset:
        return self._desk.ruleset()


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def _status(path: Path) -> object:
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_size, status.st_ino
