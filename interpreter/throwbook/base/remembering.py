"""Keeps what was read from a text, since YAML is slow to read. Any trouble with the cache only costs that time."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import cast

from throwbook.base.data import Yaml
from throwbook.base.folders import cache_folder
from throwbook.base.version import VERSION


def digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def remember(place: str, text: str, data: dict[str, Yaml]) -> None:
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        body = json.dumps(data)
        _slot(place).write_text(f"{digest(VERSION + text + body)}\n{body}", "ascii")


def remembered(place: str, text: str) -> dict[str, Yaml] | None:
    with suppress(OSError):
        checksum, _, body = _slot(place).read_text("ascii", "replace").partition("\n")
        if checksum == digest(VERSION + text + body):
            return cast(dict[str, Yaml], json.loads(body))
    return None


def _slot(place: str) -> Path:
    """All places share 256 files, so the cache never needs clearing."""
    return cache_folder() / f"{digest(place)[:2]}.read"
