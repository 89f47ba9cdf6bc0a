"""The `.rules` files directly in the page's folder. Each is changed only in the version that the page has seen."""

import hashlib
import itertools
import os
import re
import threading
from pathlib import Path
from typing import TypedDict

from throwbook.api import at_hand
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.writing import encoded_like, refuse_device, reporting, write_file

_ENDING = ".rules"
_NEW_NAME = re.compile(r'(?!\.)[^<>:"/\\|?*\x00-\x1f\ud800-\udfff]{1,80}\.rules', re.IGNORECASE)
_UNREAD = "unread"


class HouseRule(TypedDict):
    text: str
    version: str
    """Empty if there is no such file."""
    unreadable: str
    """Why there is no text, if the file is there and cannot be read."""


def version_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]


def examples_beside(path: Path) -> Path:
    return path.with_name(path.name[: -len(_ENDING)] + at_hand.LONE_EXAMPLES)


class HouseRules:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._lock = threading.Lock()

    def names(self) -> list[str]:
        named = (path for path in at_hand.listing(self.folder) if path.suffix.lower() == _ENDING)
        return sorted(path.name for path in named if path.name[0] != "." and path.is_file() and not path.is_symlink())

    def path(self, name: str) -> Path:
        if not _NEW_NAME.fullmatch(name) and name not in self.names():
            fail("bad-input", 'A file name has 1 to 80 characters, with no dot first and none of < > : " / \\ | ? *')
        if os.path.islink(self.folder / name):
            fail("unsafe-path", f"{name} is a link, and is not followed.")
        return self.folder / name

    def read(self, name: str) -> HouseRule:
        path, version = self.path(name), _UNREAD
        if not os.path.exists(path):
            return {"text": "", "version": "", "unreadable": ""}
        try:
            data = at_hand.read_file(path, name)
            version = version_of(data)
            return {"text": at_hand.decode(data, name), "version": version, "unreadable": ""}
        except ThrowbookError as error:
            return {"text": "", "version": version, "unreadable": error.problems[0].message}

    def save(self, name: str, text: str, version: str) -> HouseRule:
        with self._lock:
            path = self.path(name)
            if self.as_seen(name, version)["unreadable"]:
                _set_aside(path)
            old = at_hand.read_file(path, name) if os.path.exists(path) else b""
            write_file(path, encoded_like(text, old), overwrite=True)
            return self.read(name)

    def rename(self, name: str, new_name: str) -> None:
        """Its examples go with it."""
        with self._lock:
            old, new = self.path(name), self.path(new_name)
            refuse_device(new_name)
            with reporting(name):
                _refuse_taken(old, new)
                # Examples that are there already would pass for its own.
                _refuse_taken(examples_beside(old), examples_beside(new))
                old.rename(new)
                if os.path.lexists(examples_beside(old)):
                    examples_beside(old).rename(examples_beside(new))

    def delete(self, name: str, version: str) -> str:
        """Gives the name of the file in which its examples are kept, if it had any."""
        with self._lock, reporting(name):
            unreadable, path = self.as_seen(name, version)["unreadable"], self.path(name)
            spare = _set_aside(examples_beside(path)) if os.path.lexists(examples_beside(path)) else ""
            if unreadable:
                _set_aside(path)
            else:
                path.unlink(missing_ok=True)
            return spare

    def restore_examples(self, name: str, spare: str) -> None:
        """`spare` is what `delete` gave."""
        examples = examples_beside(self.path(name))
        if not re.fullmatch(rf"{re.escape(examples.name)}(\.[0-9]{{1,9}})?\.bak", spare):
            fail("bad-input", f"That file never held the examples of {name}.")
        with self._lock, reporting(spare):
            _refuse_taken(self.folder / spare, examples)
            (self.folder / spare).rename(examples)

    def as_seen(self, name: str, version: str) -> HouseRule:
        if (found := self.read(name))["version"] != version:
            fail("would-overwrite", f"{name} is not as this page last saw it, and was left as it is.")
        return found


def _refuse_taken(source: Path, target: Path) -> None:
    # Where letter case counts for nothing, a file may be renamed to itself.
    if os.path.lexists(target) and not (os.path.lexists(source) and os.path.samestat(source.lstat(), target.lstat())):
        fail("would-overwrite", f"There is already a file called {target.name}.")


def _set_aside(path: Path) -> str:
    """For a file whose text the page does not hold, and so could not bring back. Gives its new name."""
    spares = (path.with_name(f"{path.name}{f'.{n}' if n > 1 else ''}.bak") for n in itertools.count(1))
    with reporting(path.name):
        return path.rename(next(spare for spare in spares if not os.path.lexists(spare))).name
