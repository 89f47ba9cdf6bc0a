"""Follows `requires` from the chosen packs, and puts them all in the order in which they are layered."""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from throwbook.base import limits
from throwbook.base.problems import Report, ThrowbookError
from throwbook.base.tree import Node
from throwbook.packs import files
from throwbook.packs.files import Location, PackFiles
from throwbook.packs.manifest import Manifest, Requirement, read_manifest

Reader = Callable[[Location], PackFiles | None]
"""Gives a pack's files, or None where there is no pack."""


@dataclass
class Pack:
    name: str
    location: Location
    files: PackFiles
    manifest: Manifest | None
    chosen: bool = False
    beneath: set[str] = field(default_factory=set)
    """Every pack that this one requires, directly or not."""

    def facts(self) -> Node:
        return {
            **(self.manifest.facts if self.manifest else {}),
            "name": self.name,
            "label": self.location.label,
            "path": str(self.location.path),
            "bundled": self.location.bundled,
            "lone": self.manifest is None,
            "chosen": self.chosen,
            "gathers": not self.files.rules,
            "requires": [needed.name for needed in self.manifest.requirements] if self.manifest else [],
            "beneath": sorted(self.beneath),
        }


def gather(chosen: Sequence[Location], read: Reader, report: Report) -> list[Pack]:
    """Required packs come first and ties go by name, so the order in which packs were chosen never matters."""
    finder = _Finder(read, report)
    for location in sorted({location.path: location for location in chosen}.values(), key=_own_packs_first):
        finder.choose(location)
    for name in sorted(finder.packs):
        if finder.packs[name].manifest:
            finder.visit(finder.packs[name], [])
    with_manifests = {pack.name for pack in finder.ordered}
    lone = [pack for _, pack in sorted(finder.packs.items()) if not pack.manifest]
    for pack in lone:
        pack.beneath = with_manifests
    return sorted(finder.ordered, key=lambda pack: (len(pack.beneath), pack.name)) + lone


def _own_packs_first(location: Location) -> tuple[bool, bool, str]:
    return location.label.lower().endswith(files.RULES_ENDINGS), location.bundled, str(location.path)


class _Finder:
    def __init__(self, read: Reader, report: Report) -> None:
        self.read, self.report = read, report
        self.packs: dict[str, Pack] = {}
        self.ordered: list[Pack] = []
        self.visited: set[str] = set()

    def choose(self, location: Location) -> None:
        problems_before = len(self.report)
        pack = self.open(location)
        if pack is None:
            if len(self.report) == problems_before:
                self.report.error("missing-pack", f"The pack {location.label} is no longer there.", None)
            return
        twin = self.packs.get(pack.name)
        if twin and not pack.manifest:
            pack.name = f"{pack.name}-{len(self.packs)}"
        elif twin and pack.manifest and twin.manifest:
            # A user's copy of a bundled pack stands in for it.
            if not location.bundled:
                message = f"{twin.location.label} and {location.label} are both called {pack.name}."
                self.report.error("duplicate-name", message, pack.manifest.at, [twin.manifest.at])
            return
        pack.chosen = True
        self.packs[pack.name] = pack

    def open(self, location: Location) -> Pack | None:
        try:
            found = self.read(location)
            if found is None:
                return None
            if found.manifest is None:
                return Pack(re.sub(r"[^\w-]+", "-", files.lone_name(location).lower()), location, found, None)
            label, data = found.manifest
            self.report.sources[label] = files.decode(data, label)
            manifest = read_manifest(self.report.sources[label], label)
        except ThrowbookError as error:
            self.report.add(*error.problems)
            return None
        return Pack(manifest.facts["name"], location, found, manifest)

    def visit(self, pack: Pack, chain: list[tuple[str, Requirement]]) -> None:
        if pack.name in self.visited or pack.manifest is None:
            return
        for needed in pack.manifest.requirements:
            longer = [*chain, (pack.name, needed)]
            names = [name for name, _ in longer]
            if needed.name in names:
                loop = longer[names.index(needed.name) :]
                message = f"These packs require each other: {' > '.join(name for name, _ in loop)} > {needed.name}."
                self.report.error("pack-cycle", message, needed.at, [link.at for _, link in loop[:-1]])
            elif found := self._required(needed, pack):
                self.visit(found, longer)
                pack.beneath |= {found.name, *found.beneath}
        self.visited.add(pack.name)
        self.ordered.append(pack)

    def _required(self, needed: Requirement, by: Pack) -> Pack | None:
        found = self.packs.get(needed.name)
        if found and not found.manifest:
            found.name += "-file"
            self.packs[found.name] = self.packs.pop(needed.name)
            found = None
        if found is None:
            if len(self.packs) >= limits.PACKS:
                self.report.error("limit", f"More packs are needed than the limit of {limits.PACKS}.", needed.at)
                return None
            problems_before = len(self.report)
            found = self._search(needed.name, by.location)
            if found is None:
                if len(self.report) == problems_before:
                    message = f"{by.name} requires {needed.name}, which is neither bundled nor beside it."
                    self.report.unknown(message, needed.name, files.bundled_names(), needed.at, code="missing-pack")
                return None
            self.packs[found.name] = found
        assert found.manifest
        version = found.manifest.facts.get("version", "")
        if not needed.allows(version):
            message = f"{by.name} requires {needed.name} {needed.versions}, and found version {version or 'none'}."
            self.report.error("pack-version", message, needed.at, [found.manifest.at])
        return found

    def _search(self, name: str, near: Location) -> Pack | None:
        beside = [
            Location(near.path.with_name(file), os.path.normpath(Path(near.label, "..", file)))
            for file in (name, f"{name}.zip")
            if not near.bundled
        ]
        for location in (*beside, files.bundled(name)):
            pack = location and self.open(location)
            if pack and pack.manifest and pack.name == name:
                return pack
        return None


def available(folder: Path = Path()) -> list[Node]:
    """The facts of the bundled packs, and of the readable packs and rules files directly in a folder."""
    own = [
        Location(path.resolve(), str(path))
        for path in sorted(files.listing(folder))
        if not path.name.startswith(".") and not path.is_symlink() and files.is_pack(path)
        if path.is_dir() or path.name.lower().endswith((".zip", *files.RULES_ENDINGS))
    ]
    locations = {
        location.path: location for location in (*own, *filter(None, map(files.bundled, files.bundled_names())))
    }
    packs = (_Finder(files.read, Report()).open(location) for location in locations.values())
    return [
        {key: value for key, value in pack.facts().items() if key not in ("chosen", "beneath", "gathers")}
        for pack in packs
        if pack
    ]
