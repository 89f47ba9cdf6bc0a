"""Reads the files of one pack, from a folder, a zip or a single file, and never from outside it."""

import os
import stat
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import NamedTuple, NoReturn

from throwbook.base import limits
from throwbook.base.problems import Place, Problem, ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.base.words import nearest
from throwbook.packs.names import PackFacts

MANIFESTS = ("pack.yaml", "pack.yml")
RULES_ENDINGS = (".rules", ".rules.json", ".rules.txt")
LONE_EXAMPLES = ".examples.yaml"
"""In place of the ending of a lone rules file, for the examples beside it."""
_EXAMPLES_ENDINGS = ("examples.yaml", "examples.yml")


class Draft(NamedTuple):
    """A single rules file whose text is given here, in place of what is on disk."""

    path: str
    text: str


class Location(NamedTuple):
    path: Path
    label: str
    """How messages name it: as the user typed it, or by its name if it is bundled."""
    draft: str | None = None
    draft_file: str = ""
    """Which file of a folder the draft stands for."""

    @property
    def bundled(self) -> bool:
        return self.path.parent == bundled_folder()

    def beside(self, file: str) -> "Location":
        return Location(self.path.parent / file, os.path.normpath(Path(self.label, "..", file)))


class PackFiles(NamedTuple):
    """Contents by the name that messages give each file."""

    manifest: tuple[str, bytes] | None
    rules: dict[str, bytes]
    examples: dict[str, bytes]


@cache
def bundled_folder() -> Path:
    return Path(import_module("throwbook.rulesets").__path__[0]).resolve()


def bundled_names() -> list[str]:
    return list(_bundled_in(bundled_folder()))


@cache
def _bundled_in(folder: Path) -> list[str]:
    return sorted(name for name in os.listdir(folder) if os.path.isfile(os.path.join(folder, name, "pack.yaml")))


def bundled(name: str) -> Location | None:
    name = name.lower().replace("_", "-")
    return Location(bundled_folder() / name, name) if name in _bundled_in(bundled_folder()) else None


def location_of(pack: PackFacts) -> Location:
    return Location(Path(pack.path), pack.label)


def is_pack(path: Path) -> bool:
    return os.path.isfile(path) or any(os.path.lexists(path / name) for name in MANIFESTS)


def is_plainly_a_pack(path: Path) -> bool:
    """By its name or its manifest, for a path that the user did not give. A link is none."""
    return (
        not os.path.islink(path)
        and is_pack(path)
        and (os.path.isdir(path) or _has_ending(path, ".zip", *RULES_ENDINGS))
    )


def _has_ending(path: Path, *endings: str) -> bool:
    return path.name.lower().endswith(endings)


def packs_in(folder: Path, lone_files: bool = False) -> list[Path]:
    """The pack folders and zips directly in a folder, in order."""
    found = (path for path in sorted(listing(folder)) if not _is_clutter(path.name) and is_plainly_a_pack(path))
    return [path for path in found if lone_files or os.path.isdir(path) or _has_ending(path, ".zip")]


def locations_in(folder: Path) -> list[Location]:
    """The packs and rules files directly in a folder, whether or not they can be read."""
    return [Location(path.resolve(), str(path)) for path in packs_in(folder, lone_files=True)]


def locate(pack: "str | os.PathLike[str] | Draft | Location") -> Location:
    """A file or pack folder of that name comes first, so that a new bundled pack never hides a user's own."""
    if isinstance(pack, Location):
        return pack
    if isinstance(pack, Draft):
        return Location(Path(os.path.realpath(pack.path)), pack.path, pack.text)
    path = Path(pack)
    if path.name.lower() in MANIFESTS:
        path = path.parent
    if is_pack(path):
        return Location(Path(os.path.realpath(path)), str(path))
    if found := bundled(str(pack)):
        return found
    if os.path.isdir(path):
        fail("missing-pack", f"The folder {path} has no pack.yaml. Add one with the line `name: my-pack`.")
    fail("missing-pack", f"There is no pack, folder or file called {pack}." + _pack_meant(path))


def _pack_meant(path: Path) -> str:
    """A file may have been named without its ending."""
    beside = [file for file in sorted(listing(path.parent)) if is_pack(file)]
    stems = {str(file.parent / file.name.partition(".")[0]): str(file) for file in beside if is_plainly_a_pack(file)}
    names = stems | {name: name for name in (*bundled_names(), *map(str, beside))}
    meant = nearest(str(path), names)
    return f" Did you mean {names[meant]}?" if meant else ""


def listing(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())[: limits.PACK_FILES]
    except (OSError, ValueError):
        return []


def read_if_there(location: Location) -> PackFiles | None:
    return read(location) if location.draft is not None or is_pack(location.path) else None


def read(location: Location) -> PackFiles:
    if location.draft is not None:
        _check_size(location.label, len(location.draft))
        draft = location.draft.encode(errors="replace")
        if location.draft_file:
            return _sorted_out({**_read_folder(location), location.draft_file: draft}, location)
        return PackFiles(None, {location.label: draft}, {})
    if location.path.is_dir():
        return _sorted_out(_read_folder(location), location)
    if location.label.lower().endswith(".zip"):
        return _sorted_out(_read_zip(location), location)
    if not location.label.lower().endswith((".rules", ".json", ".txt")):
        _refuse("missing-pack", "A pack is a folder, a .zip, a .rules file or a .rules.json file.", location.label)
    examples = Path(location.label).with_name(lone_name(location) + LONE_EXAMPLES)
    path = location.path.with_name(examples.name)
    found = {str(examples): read_file(path, str(examples))} if path.is_file() and not path.is_symlink() else {}
    return PackFiles(None, {location.label: read_file(location.path, location.label)}, found)


def lone_name(location: Location) -> str:
    name = Path(location.label).name
    return name[: name.lower().rfind(".rules")] if ".rules" in name.lower()[1:] else Path(name).stem


def read_file(path: Path | str, label: str, most: int | None = None) -> bytes:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            _refuse("unreadable", "This is not an ordinary file.", label)
        _check_size(label, status.st_size, most)
        with open(path, "rb", buffering=0) as file:
            return file.readall()
    except OSError as error:
        _refuse("unreadable", f"This file cannot be read: {error.strerror}.", label)


def decode(data: bytes, label: str) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        before = error.object[: error.start]
        source = error.object.split(b"\n")[before.count(b"\n")].decode(errors="replace").rstrip()[:160]
        column = len(before.rpartition(b"\n")[2].decode()) + 1
        place = Place(label, before.count(b"\n") + 1, column, source, column)
        raise ThrowbookError([Problem("encoding", "This file is not saved as UTF-8.", place)]) from None
    if "\0" in text:
        _refuse("encoding", "This file is not plain text saved as UTF-8.", label)
    return with_plain_line_ends(text)


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _refuse(code: str, message: str, label: str) -> NoReturn:
    fail(code, message, Span("", label))


def _check_size(label: str, size: int, most: int | None = None) -> None:
    most = most or (limits.YAML_BYTES if label.lower().endswith((".yaml", ".yml")) else limits.FILE_BYTES)
    if size > most:
        _refuse("limit", f"This file is larger than the limit of {most:,} bytes.", label)


def _is_clutter(name: str) -> bool:
    return name.startswith(".") or name in ("__MACOSX", "__pycache__")


def _is_examples(inner: str) -> bool:
    inner = inner.lower()
    return inner.endswith(_EXAMPLES_ENDINGS) or (inner.startswith("examples/") and inner.endswith((".yaml", ".yml")))


def _is_wanted(inner: str) -> bool:
    return inner.lower() in MANIFESTS or inner.lower().endswith(RULES_ENDINGS) or _is_examples(inner)


def _check_totals(location: Location, files: int, size: int) -> None:
    if files > limits.PACK_FILES:
        _refuse("limit", f"This pack has more than the limit of {limits.PACK_FILES:,} files.", location.label)
    if size > limits.PACK_BYTES:
        _refuse("limit", f"This pack is larger than the limit of {limits.PACK_BYTES:,} bytes.", location.label)


def _read_folder(location: Location) -> dict[str, bytes]:
    found: dict[str, bytes] = {}
    size = 0

    for count, (inner, entry) in enumerate(_entries(location), 1):
        if not _is_clutter(entry.name):
            label = _label(location.label, inner)
            if entry.is_symlink() and not Path(os.path.realpath(entry)).is_relative_to(location.path):
                _refuse("unsafe-path", "This link leads outside the pack.", label)
            if _is_wanted(inner) and not (os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()):
                found[inner] = read_file(entry.path, label)
                size += len(found[inner])
        _check_totals(location, count, size)
    return found


def _entries(location: Location) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All that is in a pack's folders, each with its path inside the pack."""
    folders = [("", str(location.path))]
    for above, folder in folders:
        try:
            entries = [*os.scandir(folder)]
        except OSError as error:
            _refuse("unreadable", f"A folder in this pack cannot be read: {error.strerror}.", location.label)
        for entry in entries:
            yield above + entry.name, entry
            # A pack kept inside another is a pack of its own.
            if entry.is_dir(follow_symlinks=False) and not _is_clutter(entry.name) and not is_pack(Path(entry)):
                folders.append((f"{above}{entry.name}/", entry.path))


def _read_zip(location: Location) -> dict[str, bytes]:
    import io
    import zipfile
    import zlib

    data = read_file(location.path, location.label, limits.PACK_BYTES)
    _check_totals(location, data.count(b"PK\x01\x02"), 0)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > limits.UNPACKED_ZIP_BYTES:
                message = f"Unpacked, this is larger than the limit of {limits.UNPACKED_ZIP_BYTES:,} bytes."
                _refuse("limit", message, location.label)
            entries = {}
            for entry in archive.infolist():
                path = PurePosixPath(entry.filename.replace("\\", "/"))
                linked = stat.S_ISLNK(entry.external_attr >> 16)
                if linked or path.is_absolute() or ".." in path.parts or str(path)[1:2] == ":":
                    _refuse("unsafe-path", f"The entry {entry.filename} leads outside the pack.", location.label)
                if path.parts and not entry.is_dir() and not any(map(_is_clutter, path.parts)):
                    entries[path] = entry
            inner_names = _inside_top_folder(list(entries), location)
            _check_totals(location, 0, sum(entries[path].file_size for path in inner_names))
            found = {}
            for path, inner in inner_names.items():
                _check_size(f"{location.label}/{inner}", entries[path].file_size)
                # Other methods unpack without regard to the size that the entry declares.
                if entries[path].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    _refuse("unreadable", "Zip this again with the ordinary method, deflate.", location.label)
                with archive.open(entries[path]) as file:
                    found[inner] = file.read(entries[path].file_size + 1)
            return found
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, ValueError, OSError):
        _refuse("unreadable", "This zip file is damaged, or has a password.", location.label)


def _inside_top_folder(paths: list[PurePosixPath], location: Location) -> dict[PurePosixPath, str]:
    tops = sorted({path.parent for path in paths if path.name.lower() in MANIFESTS}, key=lambda top: len(top.parts))
    if not tops or not all(top.is_relative_to(tops[0]) for top in tops):
        _refuse("missing-pack", "A zip holds one pack, with one pack.yaml at its top.", location.label)
    others = set(tops[1:])
    inside = (path for path in paths if path.is_relative_to(tops[0]) and others.isdisjoint(path.parents))
    return {path: inner for path in inside if _is_wanted(inner := path.relative_to(tops[0]).as_posix())}


@lru_cache(maxsize=limits.PACK_FILES)
def _label(label: str, inner: str) -> str:
    return str(Path(label, inner))


def _sorted_out(found: dict[str, bytes], location: Location) -> PackFiles:
    files = [(inner, _label(location.label, inner), found[inner]) for inner in sorted(found)]
    manifests = [(label, data) for inner, label, data in files if inner.lower() in MANIFESTS]
    if not manifests:
        _refuse("missing-pack", "This pack has no pack.yaml.", location.label)
    rules = {label: data for inner, label, data in files if inner.lower().endswith(RULES_ENDINGS)}
    return PackFiles(manifests[0], rules, {label: data for inner, label, data in files if _is_examples(inner)})
