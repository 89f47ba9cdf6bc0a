"""What outlasts a restart of the server, in files that only this account can read."""

import hashlib
import json
import os
import re
import secrets
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from throwbook.api.at_hand import Location
from throwbook.base.folders import cache_folder
from throwbook.base.writing import replace_file, reporting

_SECRET_FILE = "page.secret"


class Choice(NamedTuple):
    """Some packs to play with."""

    base: list[Location]
    overlays: list[Location]


def _write(name: str, text: str) -> None:
    with reporting(cache_folder()):
        cache_folder().mkdir(parents=True, exist_ok=True, mode=0o700)
        handle, draft = tempfile.mkstemp(dir=cache_folder())
        with open(handle, "w", encoding="utf-8") as file:
            file.write(text)
        (cache_folder() / name).unlink(missing_ok=True)
        replace_file(Path(draft), cache_folder() / name)


def _read(name: str) -> str:
    """Empty unless the file is this account's alone, since another may have read it or put it there."""
    with suppress(OSError, ValueError), (cache_folder() / name).open(encoding="utf-8") as file:
        status = os.fstat(file.fileno())
        if os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077):
            return file.read()
    return ""


def new_secret() -> str:
    return secrets.token_hex(16)


def lasting_secret() -> str:
    """Raises ThrowbookError if there is none and none can be kept."""
    if not re.fullmatch("[0-9a-f]{32}", secret := _read(_SECRET_FILE)):
        _write(_SECRET_FILE, secret := new_secret())
    return secret


class RememberedChoice:
    """The packs that were last ticked in a folder, for when no scene holds them."""

    def __init__(self, folder: Path, rules: Sequence[Location]) -> None:
        paths = [folder.resolve(), *(each.path for each in rules)]
        self._name = hashlib.sha256(b"\0".join(map(os.fsencode, paths))).hexdigest()[:32] + ".packs"

    def read(self) -> Choice | None:
        try:
            sides = json.loads(_read(self._name))
            choice = Choice(*([Location(Path(path), label) for path, label in side] for side in sides))
        except (ValueError, TypeError):
            return None
        return choice if all(each.path.exists() for each in choice.base) else None

    def write(self, choice: Choice) -> None:
        _write(self._name, json.dumps([[(str(each.path), each.label) for each in side] for side in choice]))
