"""Undo and redo. Each is logged as a change of its own, so a redo is just the undoing of an undo."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias

from throwbook.base.data import Yaml
from throwbook.base.problems import fail
from throwbook.base.words import name_key
from throwbook.scene.contents import dotted
from throwbook.scene.entries import Change, Entry
from throwbook.scene.scene_text import SceneText, Written, spelling

Keys = Sequence[str | int]
PackNow: TypeAlias = Callable[[Yaml], "Yaml | None"]
"""Gives the name that a pack has now, or None if it is gone."""

RENAME = "rename"
"""The action of an entry that follows a pack to its new name. The file stays renamed, so it is never reversed."""
_SECTIONS = ("things", "groups")


def record(entry: Entry, old: SceneText, new: SceneText) -> None:
    """Adds what it takes to undo: the old lines, and the old values in case the file is edited meanwhile."""
    entry["after"], entry["edits"] = _mark_of(new.text), []
    entry["changes"] = list(_changes([], old.data, new.data))
    if old.text != new.text:
        from difflib import SequenceMatcher

        was = old.text.split("\n")
        edits = SequenceMatcher(None, new.text.split("\n"), was).get_opcodes()
        entry["edits"] = [(start, end, was[first:last]) for how, start, end, first, last in edits if how != "equal"]


def _changes(path: Keys, old: Yaml | None, new: Yaml | None) -> Iterator[Change]:
    if old == new:
        return
    is_section = len(path) == 1 and path[0] in _SECTIONS
    if is_section or (len(path) > 2 and isinstance(new, dict) and not old and "is" not in new):
        old, new = old or {}, new or {}
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changes([*path, key], old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        within = _digest_of(new)
        for index, pair in enumerate(zip(old, new, strict=True)):
            for change in _changes([*path, index], *pair):
                change["within"] = within
                yield change
    else:
        yield {"path": list(path), "from": old, "to": new}


def _mark_of(text: str) -> str:
    """Part of the log's format, and so, unlike the cache's digest, the same on every Python."""
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def _digest_of(value: Yaml | None) -> str:
    return _mark_of(json.dumps(value, sort_keys=True))[:12]


def latest(entries: Iterable[Entry], action: str) -> Entry | None:
    """The entry that an undo, or a redo, would reverse. `entries` run backwards in time."""
    skipping = 0
    for entry in (each for each in entries if each["action"] != RENAME):
        if entry["action"] == "new" or (action == "redo" and entry["action"] not in ("undo", "redo")):
            break
        if (entry["action"] == "undo") == (action == "undo"):
            skipping += 1
        elif skipping:
            skipping -= 1
        else:
            return entry
    return None


def marked(entries: Iterable[Entry]) -> Iterator[tuple[Entry, bool]]:
    """Latest first, each with whether it stands undone."""
    undos = 0
    for entry in entries:
        if entry["action"] in ("undo", "redo"):
            undos += 1 if entry["action"] == "undo" else -1
            yield entry, False
        elif entry["action"] == RENAME:
            yield entry, False
        else:
            yield entry, undos > 0
            undos = max(undos - 1, 0)


def renamings(entries: Iterable[Entry]) -> Iterator[tuple[Yaml, Yaml]]:
    """The old and the new name of each pack that was renamed, earliest first."""
    for entry in reversed([*entries]):
        match entry.get("renamed"):
            case [old, new]:
                yield old, new


def comings_and_goings(entry: Entry) -> dict[str, bool]:
    """For each thing or group that the entry added or took out, by lower-case name: whether it was added."""
    try:
        whole = (change for change in entry.get("changes", ()) if len(change["path"]) == 2)
        return {name_key(change["path"][1]): change["from"] is None for change in whole}
    except (LookupError, TypeError):
        return {}


class _Obstacle(NamedTuple):
    path: Keys
    says: str
    placeless: bool
    """Even by force, there is no telling where the old value should go."""


class Reversed(NamedTuple):
    scene: SceneText
    warnings: list[str]
    partial: bool = False


def reversed_(entry: Entry, scene: SceneText, force: bool, pack_now: PackNow) -> Reversed:
    """It never brings back the name of an overlay that is not there."""
    back = _put_all_back(entry, scene, force, pack_now)
    overlays = back.scene.data.get("with")
    if not isinstance(overlays, list) or overlays == scene.data.get("with"):
        return back
    gone = [f"{name} is no longer there, so it stays off." for name in overlays if not pack_now(name)]
    mended = back.scene.holding({**back.scene.data, "with": _as_now(overlays, pack_now)})
    return Reversed(mended, [*back.warnings, *gone], back.partial)


def _as_now(packs: Yaml, pack_now: PackNow) -> Yaml:
    return [*filter(None, map(pack_now, packs))] if isinstance(packs, list) else pack_now(packs) or packs


def _put_all_back(entry: Entry, scene: SceneText, force: bool, pack_now: PackNow) -> Reversed:
    try:
        if entry["after"] == _mark_of(scene.text):
            lines = scene.text.split("\n")
            for start, end, old_lines in reversed(entry["edits"]):
                lines[start:end] = old_lines
            return Reversed(SceneText("\n".join(lines), scene.label), [])
        # Through JSON, so that values which the file shares by an alias come apart.
        data: Written = json.loads(json.dumps(scene.data))
        reverser, obstacles = _Reverser(scene.data, entry["changes"]), dict[str, _Obstacle]()
        for change in entry["changes"]:
            if change["path"][0] == "with" and change["to"]:
                # A pack that has been renamed or deleted since is no hand edit.
                change = {**change, "to": _as_now(change["to"], pack_now)}
            if obstacle := reverser.obstacle(change):
                obstacles[obstacle.says] = obstacle
            if not obstacle or not obstacle.placeless:
                _put_back(data, change)
    except (LookupError, TypeError, ValueError, AttributeError):
        fail("unreadable", f"Entry {entry['number']} of the log is damaged, so it cannot be reversed.")
    found = list(obstacles.values())
    partial = any(each.placeless for each in found)
    if found and not force:
        edits = "; ".join(each.says for each in found[:5])
        message = (
            f"A hand edit is in the way: {edits}. Nothing was changed. Put that back, or add --force to leave it out."
            if partial
            else f"That would discard a hand edit: {edits}. Nothing was changed. Add --force to go ahead."
        )
        fail("would-overwrite", message, scene.at(*found[0].path), advice="Choose between the edit and going back.")
    warnings = [f"{'Not restored' if each.placeless else 'Discarded a hand edit'}: {each.says}." for each in found]
    return Reversed(scene.holding(data), warnings, partial)


def _at(value: Yaml | None, path: Keys) -> Yaml | None:
    for step in path:
        if isinstance(step, int):
            value = value[step] if isinstance(value, list) and step < len(value) else None
        else:
            value = value.get(spelling(value, step)) if isinstance(value, dict) else None
    return value


def _name(path: Keys) -> str:
    return dotted(path) if len(path) > 1 else "".join(map(str, path))


class _Reverser:
    """Finds what stands between a change and its reversal, in a file that has been edited since."""

    def __init__(self, data: Written, changes: Sequence[Change]) -> None:
        self.data = data
        self.old_values = {tuple(change["path"]): change["from"] for change in changes}

    def obstacle(self, change: Change) -> _Obstacle | None:
        from throwbook.syntax.splicing import alike, inline

        path, current = change["path"], _at(self.data, change["path"])
        for depth in range(2, len(path) + 1):
            held, step = _at(self.data, path[:depth]), path[depth] if depth < len(path) else None
            if step is None:
                gone = held is None and (isinstance(path[-1], int) or (depth == 2 and change["from"] is None))
            else:
                gone = (
                    not isinstance(held, list) if isinstance(step, int) else not isinstance(held, dict) and held != ""
                )
            if gone:
                return _Obstacle(path, f"{_name(path[:depth])} has been renamed, rewritten or taken out", True)
        if moved := self._reordered(change):
            return _Obstacle(path, f"the items of {_name(moved)} may have changed places", True)
        if alike(current, change["to"]):
            return None
        now = "was taken out" if current is None else f"is now {inline(current)[:200]}"
        return _Obstacle(path, f"{_name(path)} {now}", False)

    def _reordered(self, change: Change) -> Keys | None:
        """A list on the path in which some other item could be the one that was changed."""
        path = change["path"]
        for depth, step in enumerate(path):
            if isinstance(step, int) and isinstance(items := _at(self.data, path[:depth]), list):
                if change.get("within") == _digest_of(items):
                    return None
                in_place = _at(self.data, path) == change["to"]
                for place, item in enumerate(items):
                    twin = (*path[:depth], place, *path[depth + 1 :])
                    changed_alike = twin in self.old_values and self.old_values[twin] == change["from"]
                    if _at(item, path[depth + 1 :]) == change["to"] and not (in_place and changed_alike):
                        return path[:depth]
        return None


def _put_back(data: Written, change: Change) -> None:
    *parents, key = change["path"]
    holder = _at(data, parents)
    if not holder and parents:
        # A mapping that has been emptied reads as empty text.
        holder = {}
        _put_back(data, {"path": parents, "from": holder, "to": ""})
    if isinstance(holder, list) and change["from"] is not None:
        holder[int(key)] = change["from"]
    elif not isinstance(holder, dict):
        raise TypeError(key)
    elif change["from"] is None:
        holder.pop(spelling(holder, str(key)), None)
    else:
        holder[spelling(holder, str(key))] = change["from"]
