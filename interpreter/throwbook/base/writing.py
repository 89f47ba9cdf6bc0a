"""Creates new files and folders, whole or not at all, and never over old ones."""

import codecs
import os
import re
import stat
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from throwbook.base.problems import fail

_PAUSES = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8)


def is_device(name: str) -> bool:
    """Windows keeps these names for devices, whatever ending they have."""
    return bool(re.match(r"(?i)(con|prn|aux|nul|(com|lpt)[0-9]) *(\.|\Z)", name))


def refuse_device(name: str) -> None:
    if is_device(name):
        fail("bad-input", f"Windows allows no file or folder to be called {name}. Choose another name.")


def _refuse_devices(path: Path) -> None:
    for each in (path, *path.parents):
        if not os.path.lexists(each):
            refuse_device(each.name)


@contextmanager
def reporting(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fail("unreadable", f"{path} cannot be written: {error.strerror or error}.")


def create_folder(folder: Path, files: Mapping[str, str]) -> None:
    """The folder may exist if it is empty."""
    _refuse_devices(folder)
    with reporting(folder):
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            fail("would-overwrite", f"{folder} already exists, and nothing was written.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, "utf-8", "replace", newline="\n")
        except BaseException:
            import shutil

            for name in {Path(name).parts[0] for name in files}:
                shutil.rmtree(folder / name) if (folder / name).is_dir() else (folder / name).unlink(missing_ok=True)
            raise


def encoded_like(text: str, old: bytes) -> bytes:
    """With the line endings and byte-order mark that the file had."""
    text = text.replace("\n", "\r\n") if b"\r\n" in old else text
    return text.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8", "replace")


def write_file(path: Path, contents: str | bytes, overwrite: bool = False) -> None:
    _refuse_devices(path)
    with reporting(path):
        if os.path.lexists(path) and not overwrite:
            fail("would-overwrite", f"{path} already exists, and nothing was written.")
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        # Made in the folder itself, the draft gets the permissions that any new file there gets.
        draft = path.with_name(f".draft-{os.urandom(8).hex()}")
        try:
            with draft.open("xb") as file:
                file.write(contents.encode(errors="replace") if isinstance(contents, str) else contents)
            replace_file(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def replace_file(draft: Path, path: Path) -> None:
    """Puts the draft in place in one step, with the permissions of the file that it replaces. Raises OSError."""
    if path.exists():
        draft.chmod(stat.S_IMODE(path.stat().st_mode))
    # On Windows, a virus scanner or an indexer may hold either file for a moment.
    for seconds in _PAUSES:
        try:
            draft.replace(path)
        except PermissionError:
            time.sleep(seconds)
        else:
            return
    draft.replace(path)
