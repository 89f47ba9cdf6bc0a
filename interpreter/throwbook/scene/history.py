"""Undo and redo. Each is logged as a change of its own, so a redo is just the undoing of an undo."""

import difflib
import hashlib
from collections.abc import Iterable, Iterator
from copy import deepcopy
from typing import Any

from throwbook.base.problems import fail
from throwbook.base.tree import Node
from throwbook.scene.splicing import inline, rewritten, without_empties
from throwbook.syntax.yaml_data import Document


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]


def reversal(old_text: str, old: Document, new: Document) -> Node:
    """What a log entry needs to be undone: the old lines, and the old values in case the file is edited meanwhile."""
    was, now = old_text.split("\n"), new.text.split("\n")
    edits = difflib.SequenceMatcher(None, now, was).get_opcodes()
    return {
        "after": _digest(new.text),
        "edits": [[start, end, was[first:last]] for verdict, start, end, first, last in edits if verdict != "equal"],
        "changes": list(_changes([], old.data, new.data)),
    }


def _changes(path: list[Any], old: Any, new: Any) -> Iterator[Node]:
    """A value that is absent is None."""
    if path == ["things"] or (len(path) > 2 and isinstance(new, dict) and not old and "is" not in new):
        old, new = old or {}, new or {}
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _changes([*path, key], old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from _changes([*path, index], *pair)
    elif old != new:
        yield {"path": path, "from": old, "to": new}


def latest(entries: Iterable[Node], action: str) -> Node | None:
    """The entry that an undo, or a redo, would reverse. `entries` run backwards in time."""
    skipping = 0
    for entry in entries:
        if entry["action"] == "new" or (action == "redo" and entry["action"] not in ("undo", "redo")):
            break
        if (entry["action"] == "undo") == (action == "undo"):
            skipping += 1
        elif skipping:
            skipping -= 1
        else:
            return entry
    return None


def reversed_(entry: Node, text: str, document: Document, force: bool) -> tuple[Document, list[str]]:
    """The scene with the entry reversed, and a sentence for each hand edit that this overwrites."""
    try:
        if entry["after"] == _digest(text):
            lines = text.split("\n")
            for start, end, old_lines in reversed(entry["edits"]):
                lines[start:end] = old_lines
            return Document("\n".join(lines), document.file), []
        data = {key: _unshared(value) for key, value in document.data.items()}
        lost = [(change["path"], edit) for change in entry["changes"] if (edit := _reverse(data, change))]
    except (KeyError, TypeError, ValueError, IndexError):
        fail("unreadable", f"Entry {entry['number']} of the log is damaged, so it cannot be reversed.")
    if lost and not force:
        edits = "; ".join(edit for _, edit in lost[:5])
        message = f"That would discard a hand edit: {edits}. Nothing was changed. Add --force to go ahead."
        fail("would-overwrite", message, document.at(*lost[0][0]))
    return rewritten(document, data), [f"Discarded a hand edit: {edit}." for _, edit in lost]


def _unshared(value: Any) -> Any:
    return {key: _unshared(item) for key, item in value.items()} if isinstance(value, dict) else deepcopy(value)


def _reverse(data: Node, change: Node) -> str:
    """Puts the old value back. If a hand edit was in the way, says what it was."""
    *parents, key = change["path"]
    name = ".".join(str(step + 1) if isinstance(step, int) else step for step in change["path"][len(parents) > 0 :])
    holder: Any = data
    for depth, step in enumerate((*parents, key)):
        fits = isinstance(holder, list) and step < len(holder) if isinstance(step, int) else isinstance(holder, dict)
        if not fits:
            return ""
        if depth < len(parents):
            # A mapping that has been emptied reads as empty text.
            if not isinstance(step, int) and holder.get(step, "" if step == "things" else None) == "":
                holder[step] = {}
            holder = holder[step] if isinstance(step, int) else holder.get(step)
    current = holder[key] if isinstance(key, int) else holder.get(key)
    if change["from"] is None:
        holder.pop(key, None)
    else:
        holder[key] = change["from"]
    if without_empties(current) in (without_empties(change["to"]), without_empties(change["from"])):
        return ""
    return f"{name} was taken out" if current is None else f"{name} is now {inline(current)[:200]}"
