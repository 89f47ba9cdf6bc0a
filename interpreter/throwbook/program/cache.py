"""Keeps checked rulesets between runs. Any trouble with the cache only costs the time to check them again."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from throwbook.base.problems import ThrowbookError
from throwbook.base.version import VERSION
from throwbook.packs import files
from throwbook.packs.files import Location, PackFiles

_ENTRIES_KEPT = 100


class RecordingReader:
    """Reads packs, and remembers what it found at each place that it looked, or that there was nothing."""

    def __init__(self) -> None:
        self.seen: list[tuple[str, str, str | None, str]] = []

    def __call__(self, location: Location) -> PackFiles | None:
        found = _read(location)
        self.seen.append((str(location.path), location.label, location.draft, _fingerprint(found)))
        return found


def _read(location: Location) -> PackFiles | None:
    return files.read(location) if location.draft is not None or files.is_pack(location.path) else None


def _fingerprint(found: PackFiles | None) -> str:
    contents = [found.manifest or ("", b""), *found.rules.items()] if found else []
    return _digest(repr([(name, _digest(data)) for name, data in contents]).encode())


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def unchanged(seen: Sequence[Sequence[Any]]) -> bool:
    try:
        return all(_fingerprint(_read(Location(Path(path), label, draft))) == was for path, label, draft, was in seen)
    except ThrowbookError:
        return False


@cache
def _program_stamp() -> str:
    """Changes with the program, even in a checkout where the version stays the same."""
    here = Path(__file__).parents[1]
    sources = sorted([*here.glob("*.py"), *here.glob("*/*.py"), *here.glob("*/*.lark")])
    sources += sorted((files.bundled_folder().parent / "schemas").glob("*.json"))
    return repr([VERSION, *((status.st_size, status.st_mtime_ns) for status in map(os.stat, sources))])


def _entry(chosen: Sequence[Location]) -> Path:
    folder = os.environ.get("THROWBOOK_CACHE")
    if not folder:
        import platformdirs

        folder = platformdirs.user_cache_dir("throwbook", appauthor=False)
    return Path(folder, _digest(repr((_program_stamp(), sorted(map(repr, chosen)))).encode())[:32] + ".ruleset")


def recall(chosen: Sequence[Location]) -> Any:
    try:
        checksum, _, body = _entry(chosen).read_bytes().partition(b"\n")
    except OSError:
        return None
    if checksum != _digest(body).encode():
        return None
    checked = json.loads(body)
    return checked if unchanged(checked["seen"]) else None


def keep(chosen: Sequence[Location], checked: Any) -> None:
    entry, body = _entry(chosen), json.dumps(checked, separators=(",", ":"), check_circular=False).encode()
    with suppress(OSError):
        entry.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        # A reader that meets a half-written entry sees a wrong checksum.
        entry.write_bytes(_digest(body).encode() + b"\n" + body)
        for old in sorted(entry.parent.glob("*.ruleset"), key=os.path.getmtime)[:-_ENTRIES_KEPT]:
            old.unlink()
