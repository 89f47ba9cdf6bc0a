"""Follows `requires` from the chosen packs, and puts them all in the order in which they are layered."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeAlias

from throwbook.base import limits
from throwbook.base.problems import Report, Silence, ThrowbookError
from throwbook.packs import files
from throwbook.packs.files import Location, PackFiles
from throwbook.packs.manifest import Manifest, Requirement, read_manifest
from throwbook.packs.names import PackFacts

Reader: TypeAlias = Callable[[Location], PackFiles | None]
"""Gives a pack's files, or None where there is no pack."""
Lister: TypeAlias = Callable[[Path], list[Path]]
"""Gives the packs in a folder."""


class Pack:
    def __init__(self, name: str, location: Location, files: PackFiles, manifest: Manifest | None) -> None:
        self.name, self.location, self.files, self.manifest = name, location, files, manifest
        self.chosen = False
        self.beneath: set[str] = set()
        """Every pack that this one requires, directly or not."""

    def facts(self) -> PackFacts:
        facts = PackFacts(
            self.name,
            self.location.label,
            str(self.location.path),
            bundled=self.location.bundled,
            lone=self.manifest is None,
            chosen=self.chosen,
            gathers=not self.files.rules,
            beneath=tuple(sorted(self.beneath)),
        )
        if (manifest := self.manifest) is None:
            return facts
        return facts._replace(
            requires=tuple(needed.name for needed in manifest.requirements),
            title=manifest.title,
            version=manifest.version,
            description=manifest.description,
            author=manifest.author,
            license=manifest.license,
            source=manifest.source,
            provenance=manifest.provenance,
            original_of=manifest.original_of,
            chapters=tuple((chapter.title, chapter.members) for chapter in manifest.chapters),
        )


def gather(chosen: Sequence[Location], read: Reader, report: Report, beside: Lister = files.packs_in) -> list[Pack]:
    """Required packs come first and ties go by name, so the order in which packs were chosen never matters.

    The disk is seen only through `read` and `beside`, so that a caller can tell when the answer is out of date.
    """
    finder = _Finder(read, beside, report)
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


def _open(location: Location, read: Reader, report: Report) -> Pack | None:
    try:
        found = read(location)
        if found is None:
            return None
        if found.manifest is None:
            return Pack(re.sub(r"[^\w-]+", "-", files.lone_name(location).lower()), location, found, None)
        label, data = found.manifest
        report.sources[label] = files.decode(data, label)
        manifest = read_manifest(report.sources[label], label)
    except ThrowbookError as error:
        report.add(*error.problems)
        return None
    return Pack(manifest.name, location, found, manifest)


class _Finder:
    def __init__(self, read: Reader, beside: Lister, report: Report) -> None:
        self.read, self.beside, self.report = read, beside, report
        self.manifests_in: dict[Path, dict[str, Manifest | None]] = {}
        """What each folder that was searched holds. None stands for a pack that cannot be read."""
        self.packs: dict[str, Pack] = {}
        self.ordered: list[Pack] = []
        self.visited: set[str] = set()

    def choose(self, location: Location) -> None:
        problems_before = len(self.report)
        pack = _open(location, self.read, self.report)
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
            found = self._search(needed, by.location)
            if found is None:
                if len(self.report) == problems_before:
                    message = f"{by.name} requires {needed.name}, which is neither bundled nor beside it."
                    self.report.unknown(message, needed.name, files.bundled_names(), needed.at, code="missing-pack")
                return None
            self.packs[found.name] = found
        assert found.manifest
        if not needed.allows(found.manifest.numbers):
            version = found.manifest.version
            message = f"{by.name} requires {needed.name} {needed.versions}, and found version {version or 'none'}."
            self.report.error("pack-version", message, needed.at, [found.manifest.at])
        return found

    def _search(self, needed: Requirement, near: Location) -> Pack | None:
        name = needed.name
        exact = [] if near.bundled else [near.beside(name), near.beside(f"{name}.zip")]
        for location in (*exact, files.bundled(name)):
            pack = _open(location, self.read, self.report) if location else None
            if pack and pack.manifest and pack.name == name:
                return pack
        file = None if near.bundled else self._by_manifest(needed, near)
        return _open(near.beside(file), self.read, self.report) if file else None

    def _by_manifest(self, needed: Requirement, near: Location) -> str | None:
        """The file or folder with the highest version that fits, or else the one whose fault is worth telling."""
        folder = near.path.parent
        if folder not in self.manifests_in:
            likeliest_first = sorted(self.beside(folder), key=lambda path: needed.name not in path.name.lower())
            self.manifests_in[folder] = {}
            for path in likeliest_first[: limits.PACKS]:
                pack = _open(near.beside(path.name), self.read, Silence())
                self.manifests_in[folder][path.name] = pack.manifest if pack else None
        there = self.manifests_in[folder]
        versions = {file: each.numbers for file, each in there.items() if each and each.name == needed.name}
        if not versions:
            return next((file for file in there if not there[file] and file.lower().startswith(needed.name)), None)
        manifests = [pack.manifest for pack in self.packs.values() if pack.manifest]
        wanted = [each for manifest in manifests for each in manifest.requirements if each.name == needed.name]
        return max(versions, key=lambda file: (sum(each.allows(versions[file]) for each in wanted), versions[file]))


def available(folder: Path = Path()) -> list[PackFacts]:
    """The bundled packs, and the readable packs and rules files directly in a folder."""
    bundled = filter(None, map(files.bundled, files.bundled_names()))
    locations = {location.path: location for location in (*files.locations_in(folder), *bundled)}
    return [pack.facts() for location in locations.values() if (pack := _open(location, files.read, Silence()))]
