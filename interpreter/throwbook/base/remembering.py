"""Keeps what is slow to read or to work out. Any trouble with the cache only costs that time."""

import json
from contextlib import suppress
from importlib.util import source_hash
from typing import cast

from throwbook.base.data import Yaml
from throwbook.base.folders import cache_folder
from throwbook.base.version import VERSION


def digest(data: bytes) -> str:
    """The hash by which Python checks its own cache. `hashlib` takes longer to import than a roll takes."""
    return source_hash(data).hex()


def write_kept(name: str, body: bytes, source: bytes = b"") -> None:
    """`source` is what it was made from. A reader that meets a half-written file sees a wrong checksum."""
    with suppress(OSError):
        (folder := cache_folder()).mkdir(parents=True, exist_ok=True, mode=0o700)
        (folder / name).write_bytes(_checksum(body, source) + body)


def read_kept(name: str, source: bytes = b"") -> bytes | None:
    """None unless it is whole, and was made from the same source."""
    with suppress(OSError), (cache_folder() / name).open("rb", buffering=0) as file:
        stated, body = file.read(len(_checksum(b"", b""))), file.read()
        return body if stated == _checksum(body, source) else None
    return None


def _checksum(body: bytes, source: bytes) -> bytes:
    return f"{digest(source)} {digest(body)}\n".encode()


def remember(place: str, text: str, data: dict[str, Yaml]) -> None:
    """What was read from a text, since YAML is slow to read."""
    write_kept(_slot(place), json.dumps(data).encode(), _source(text))


def remembered(place: str, text: str) -> dict[str, Yaml] | None:
    body = read_kept(_slot(place), _source(text))
    return None if body is None else cast(dict[str, Yaml], json.loads(body))


def _source(text: str) -> bytes:
    return (VERSION + text).encode(errors="replace")


def _slot(place: str) -> str:
    """All places share 256 files, so the cache never needs clearing."""
    return f"{digest(place.encode(errors='replace'))[:2]}.read"
