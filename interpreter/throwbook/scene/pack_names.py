"""How a scene's file names its packs."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from pathlib import Path

from throwbook.base.data import Yaml
from throwbook.base.problems import problem
from throwbook.base.words import did_you_mean
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.scene import history
from throwbook.scene.scene_text import SceneText
from throwbook.scene.storage import Storage


class PackNames:
    def __init__(self, storage: Storage) -> None:
        self._storage, self._folder = storage, storage.path.parent

    def _path(self, name: Yaml) -> Path:
        return Path(os.path.realpath(self._folder / _tidy(name)))

    def _find(self, name: str) -> Location | None:
        if files.is_pack(self._folder / name):
            return Location(self._path(name), os.path.normpath(Path(self._storage.label).parent / name))
        return files.bundled(name)

    def under(self, scene: SceneText, key: str) -> Iterator[Location]:
        for index, name in enumerate(_written(scene, key)):
            if not (found := self._find(name)):
                hint = did_you_mean(name, files.bundled_names()) or " Take it out here, or name the packs with --rules."
                message = f"The scene's pack {name} is not there.{hint}"
                scene.refuse([problem("missing-pack", message, scene.at(key, index))])
            yield found

    def of(self, packs: Sequence[Location]) -> list[Yaml]:
        """A pack that is near goes by its path from the scene's folder, so that the two can be moved together."""

        def path_to(pack: Path) -> str:
            for start, prefix in ((self._folder, "./"), (self._folder.parent, "../")):
                if pack.is_relative_to(start):
                    return prefix + pack.relative_to(start).as_posix()
            return pack.as_posix()

        return [pack.path.name if pack.bundled else path_to(pack.path) for pack in packs]

    def written_in(self, scene: SceneText, base: Sequence[Location], overlays: Sequence[Location]) -> SceneText:
        return scene.holding({**scene.data, "rules": self.of(base), "with": self.of(overlays)})

    def with_renamed(self, scene: SceneText, old: Location, new: Yaml) -> SceneText:
        overlays = _written(scene, "with")
        now = [new if self._path(name) == old.path else name for name in overlays]
        return scene if now == overlays else scene.holding({**scene.data, "with": now})

    def now(self, since: int, name: Yaml) -> "Yaml | None":
        """What a pack goes by that had this name at that entry of the log. None if it is gone."""
        latest = name
        for old, new in history.renamings(takewhile(lambda each: each["number"] > since, self._storage.entries())):
            latest = new if self._path(old) == self._path(latest) else latest
        return next((each for each in (latest, name) if self._find(_tidy(each))), None)


def _written(scene: SceneText, key: str) -> list[str]:
    written = scene.data.get(key) or []
    return [*map(_tidy, written.split(",") if isinstance(written, str) else written)]


def _tidy(name: Yaml) -> str:
    return str(name).strip().replace("\\", "/")
