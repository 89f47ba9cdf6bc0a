"""Puts the packs that are dropped on the page into its folder, each under a name that nothing has yet."""

import base64
import itertools
import os
import re
import tempfile
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath
from typing import TypeAlias

from throwbook.api.at_hand import LONE_EXAMPLES, MANIFESTS, RULES_ENDINGS, bundled_names
from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.words import listed
from throwbook.base.writing import refuse_device, reporting

Files: TypeAlias = Mapping[str, bytes]
"""By their paths, with / between folders."""

_PLAIN_NAME = re.compile(r'(?!\.)[^<>:"/\\|?*\x00-\x1f\ud800-\udfff]{1,120}(?<![. ])')
_OF_A_PACK = (*RULES_ENDINGS, ".yaml", ".yml", ".md", ".txt", "license", "licence")
_lock = threading.Lock()


def decoded(sent: Mapping[str, str]) -> Files:
    try:
        return {path: base64.b64decode(text, validate=True) for path, text in sent.items()}
    except ValueError:
        fail("bad-input", "The files did not arrive whole.")


def check_name(name: str) -> str:
    if not _PLAIN_NAME.fullmatch(name):
        rule = 'A name has 1 to 120 characters, with no dot first or last and none of < > : " / \\ | ? *'
        fail("unsafe-path", f'"{name[:130]}" cannot name a file or folder. {rule}')
    refuse_device(name)
    return name


def receive(folder: Path, files: Files) -> list[str]:
    """Says what became of each thing."""
    if len(files) > limits.PACK_FILES:
        fail("limit", f"That is more than the limit of {limits.PACK_FILES:,} files.")
    loose, folders = dict[str, bytes](), dict[str, dict[str, bytes]]()
    for path, data in files.items():
        top, *inner = map(check_name, path.split("/"))
        if inner:
            folders.setdefault(top, {})["/".join(inner)] = data
        else:
            loose[top] = data
    with _lock, reporting(folder):
        told = [line for name, inside in folders.items() for line in _folder(folder, name, inside)]
        is_one_pack = any(name.lower() in MANIFESTS for name in loose)
        return [*told, *(_folder(folder, "pack", loose) if is_one_pack else _loose(folder, loose))]


def _folder(folder: Path, name: str, files: Files) -> Iterator[str]:
    manifests = (PurePosixPath(path) for path in files if PurePosixPath(path).name.lower() in MANIFESTS)
    homes = {manifest.parent for manifest in manifests}
    tops = sorted(home for home in homes if homes.isdisjoint(home.parents))
    if not tops:
        yield f"The folder {name} has no pack.yaml, and was not added. Drop its rules files by themselves."
        return
    left_out = dict.fromkeys(files)
    for top in tops:
        own = [path for path in files if top in PurePosixPath(path).parents and path.lower().endswith(_OF_A_PACK)]
        stem = top.name or name
        yield _add(folder, stem, "", {f"/{PurePosixPath(path).relative_to(top)}": files[path] for path in own})
        for path in own:
            del left_out[path]
    if left_out:
        yield f"Left out of {name}, as no part of a pack: {listed(left_out, 'and')}."


def _loose(folder: Path, files: Files) -> Iterator[str]:
    left_out = dict.fromkeys(files)
    for name, data in files.items():
        if ending := next((name[-len(each) :] for each in (".zip", *RULES_ENDINGS) if name.lower().endswith(each)), ""):
            stem = name.removesuffix(ending)
            examples = {LONE_EXAMPLES: files[stem + LONE_EXAMPLES]} if stem + LONE_EXAMPLES in files else {}
            yield _add(folder, stem, ending, {ending: data, **examples})
            for each in (ending, *examples):
                left_out.pop(stem + each, None)
    if left_out:
        yield f"Left out, as neither a zip nor a rules file: {listed(left_out, 'and')}."


def _add(folder: Path, stem: str, ending: str, files: Files) -> str:
    """Each file's name is the stem, perhaps with a number, and then its key. A folder has no ending."""
    endings = [each for each in files if ending] or [""]
    for free in itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2))):
        # Under a bundled pack's name, it would stand in for that pack without being ticked.
        if free.lower() in bundled_names() and ending.lower() in ("", ".zip"):
            continue
        if not any(os.path.lexists(folder / (free + each)) for each in endings):
            break
        if all(_holds(folder / (free + rest), data) for rest, data in files.items()):
            return f"{free}{ending} is here already."
    with tempfile.TemporaryDirectory(prefix=".arriving-", dir=folder) as drafts:
        for rest, data in files.items():
            draft = Path(drafts, free + rest)
            draft.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                file.write(data)
        for each in endings:
            Path(drafts, free + each).rename(folder / (free + each))
    return f"Added {stem}{ending}" + f" as {free}{ending}, since its name was taken" * (free != stem) + "."


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data
