"""Creates new files and folders, whole or not at all, and never over old ones."""

import os
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from throwbook.base.problems import fail


@contextmanager
def reporting(path: Path | str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        fail("unreadable", f"{path} cannot be written: {error.strerror or error}.")


def create_folder(folder: Path, files: Mapping[str, str]) -> None:
    """The folder may exist if it is empty."""
    with reporting(folder):
        if os.path.lexists(folder) and not (folder.is_dir() and not any(folder.iterdir())):
            fail("would-overwrite", f"{folder} already exists, and nothing was written.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            for name, text in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_text(text, "utf-8", "replace", newline="\n")
        except BaseException:
            for name in {Path(name).parts[0] for name in files}:
                shutil.rmtree(folder / name) if (folder / name).is_dir() else (folder / name).unlink(missing_ok=True)
            raise


def write_file(path: Path, text: str, overwrite: bool = False) -> None:
    with reporting(path):
        if os.path.lexists(path) and not overwrite:
            fail("would-overwrite", f"{path} already exists, and nothing was written.")
        path = Path(os.path.realpath(path))
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch, path.name)
            draft.write_text(text, "utf-8", "replace", newline="\n")
            if path.exists():
                shutil.copymode(path, draft)
            draft.replace(path)
