"""Keeps checked rulesets between runs. Any trouble with the cache only costs the time to check them again.

An entry holds each definition by itself, so that a roll decodes only those that it uses. Then come a line of their
outlines, and a line of index.
"""

import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar, cast

from throwbook.base.folders import cache_folder
from throwbook.base.nodes import Node
from throwbook.base.problems import ThrowbookError
from throwbook.base.remembering import digest, read_kept, write_kept
from throwbook.base.spans import Span
from throwbook.base.version import VERSION
from throwbook.packs import files
from throwbook.packs.files import Location, PackFiles
from throwbook.packs.names import Heading, Names, PackFacts
from throwbook.program import codec
from throwbook.program.definitions import Definition, Preset, Program

if TYPE_CHECKING:
    from throwbook.packs.layered import Layered

Stored = TypeVar("Stored")

_ENTRIES_KEPT = 100


class Seen(NamedTuple):
    """What was found at a place that was looked at, or that there was nothing."""

    path: str
    label: str | None
    """None for a folder that was searched for packs."""
    draft: str | None
    fingerprint: str


class Checked(NamedTuple):
    program: Program
    written: "Mapping[str, Layered]"
    sources: Mapping[str, str]
    seen: Sequence[Seen]
    groundwork: Mapping[str, object]
    """What compile/groundwork.py leaves for a later build, if this one is to be built on."""


class Outline(Node):
    """What is asked of every definition at once, and so is kept apart from them."""

    uses: Sequence[str]
    kind: str
    """That of a preset."""


class RecordingReader:
    def __init__(self) -> None:
        self.seen: list[Seen] = []

    def __call__(self, location: Location) -> PackFiles | None:
        fingerprint = "unreadable"
        try:
            fingerprint = _fingerprint(found := files.read_if_there(location))
        finally:
            self.seen.append(Seen(str(location.path), location.label, location.draft, fingerprint))
        return found

    def beside(self, folder: Path) -> list[Path]:
        found = files.packs_in(folder)
        self.seen.append(Seen(str(folder), None, None, digest(repr(found).encode())))
        return found


def _fingerprint(found: PackFiles | None) -> str:
    contents = [found.manifest or ("", b""), *found.rules.items()] if found else []
    return digest(repr([(name, digest(data)) for name, data in contents]).encode())


def unchanged(seen: Sequence[Seen]) -> bool:
    now = RecordingReader()
    for path, label, draft, _ in seen:
        with suppress(ThrowbookError):
            now.beside(Path(path)) if label is None else now(Location(Path(path), label, draft))
    return now.seen == list(seen)


@cache
def _program_stamp() -> str:
    """Changes with the program, even in a checkout where the version stays the same."""
    root, found = os.path.dirname(os.path.dirname(__file__)), [VERSION]
    for stage in ("base", "syntax", "packs", "program", "compile", os.path.join("compile", "lints"), "api"):
        sources = (entry for entry in os.scandir(os.path.join(root, stage)) if entry.is_file())
        found += sorted(f"{entry.name} {entry.stat().st_size} {entry.stat().st_mtime_ns}" for entry in sources)
    return repr(found)


def _entry(chosen: Sequence[Location]) -> str:
    return digest(repr((_program_stamp(), sorted(map(repr, chosen)))).encode()) + ".ruleset"


class _Lazy(Mapping[str, Stored]):
    def __init__(self, places: Mapping[str, list[int]], data: bytes) -> None:
        self._places, self._data = places, data
        self._decoded: dict[str, Stored] = {}

    def __getitem__(self, key: str) -> Stored:
        if key not in self._decoded:
            self._decoded[key] = cast(Stored, codec.decode(self.encoded(key)))
        return self._decoded[key]

    def encoded(self, key: str) -> bytes:
        start, end = self._places[key]
        return self._data[start:end]

    def __contains__(self, key: object) -> bool:
        return key in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


class _LazyDefinitions(_Lazy[Definition]):
    def __init__(self, places: Mapping[str, list[int]], data: bytes, outlines: bytes) -> None:
        super().__init__(places, data)
        self._outlines = outlines

    @cached_property
    def outlines(self) -> dict[str, Outline]:
        return {id_: Outline(*each) for id_, each in zip(self, json.loads(self._outlines), strict=True)}


class Patched(Mapping[str, Stored]):
    """Fresh values among earlier ones, which are neither decoded nor encoded again until that is needed.

    Each stays in the home that it has, so a long run of builds leaves no chain behind.
    """

    def __init__(self, keys: Iterable[str], fresh: Mapping[str, Stored], earlier: Mapping[str, Stored]) -> None:
        homes = earlier.homes if isinstance(earlier, Patched) else dict.fromkeys(earlier, earlier)
        # A home that several shared would be kept whole for the last of them.
        self.homes: dict[str, Mapping[str, Stored]] = {
            key: {key: fresh[key]} if key in fresh else homes[key] for key in keys
        }

    def __getitem__(self, key: str) -> Stored:
        return self.homes[key][key]

    def __contains__(self, key: object) -> bool:
        return key in self.homes

    def __iter__(self) -> Iterator[str]:
        return iter(self.homes)

    def __len__(self) -> int:
        return len(self.homes)


def _home(values: Mapping[str, Stored], key: str) -> Mapping[str, Stored]:
    return values.homes[key] if isinstance(values, Patched) else values


def _encoded(values: Mapping[str, object], key: str) -> bytes:
    home = _home(values, key)
    return home.encoded(key) if isinstance(home, _Lazy) else codec.encode(home[key])


def outline(program: Program, id_: str) -> Outline:
    """Told without decoding the definition."""
    if isinstance(home := _home(program.definitions, id_), _LazyDefinitions):
        return home.outlines[id_]
    definition = home[id_]
    return Outline(definition.uses, definition.kind if isinstance(definition, Preset) else "")


def may_hold(program: Program, id_: str, sort: type[Node]) -> bool:
    """False if a definition need not be decoded to look for such a node."""
    home = _home(program.definitions, id_)
    return not isinstance(home, _Lazy) or codec.holds(home.encoded(id_), sort)


def written_alike(one: Checked, other: Checked, id_: str) -> bool:
    """Told without decoding either."""
    return _encoded(one.written, id_) == _encoded(other.written, id_)


def recall(chosen: Sequence[Location]) -> Checked | None:
    if (data := read_kept(_entry(chosen))) is None:
        return None
    index = data.rindex(b"\n")
    seen, packs, headings, settling, digit_names, scene_kinds, compiled, *others = json.loads(data[index:])
    if not unchanged(seen := [Seen(*each) for each in seen]):
        return None
    names = Names(
        (PackFacts(*pack) for pack in packs),
        (Heading._make((*each[:5], Span(*each[5]), each[6], each[7] and Span(*each[7]))) for each in headings),
    )
    outlines = data[data.rindex(b"\n", 0, index) : index]
    program = Program(names, _LazyDefinitions(compiled, data, outlines), settling, digit_names, scene_kinds)
    written, sources, groundwork = others
    return Checked(program, _Lazy(written, data), _Lazy(sources, data), seen, _Lazy(groundwork, data))


def keep(chosen: Sequence[Location], checked: Checked) -> None:
    data = bytearray()

    def stored(values: Mapping[str, object]) -> dict[str, tuple[int, int]]:
        places = {}
        for key in values:
            start = len(data)
            data.extend(_encoded(values, key))
            places[key] = start, len(data)
        return places

    program = checked.program
    names = list(program.names.packs.values()), list(program.names.headings.values())
    parts = stored(program.definitions), stored(checked.written), stored(checked.sources), stored(checked.groundwork)
    index = checked.seen, *names, program.settling, program.digit_names, program.scene_kinds, *parts
    outlines = [(each.uses, each.kind) for each in (outline(program, id_) for id_ in program.definitions)]
    lines = (json.dumps(each, separators=(",", ":")).encode() for each in (outlines, index))
    write_kept(_entry(chosen), b"\n".join([data, *lines]))
    with suppress(OSError):
        for old in sorted(cache_folder().glob("*.ruleset"), key=os.path.getmtime)[:-_ENTRIES_KEPT]:
            old.unlink()
