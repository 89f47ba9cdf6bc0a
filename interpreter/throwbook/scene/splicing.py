"""Changes the data in a YAML text by the smallest edits, so that comments, order and layout stay as they were."""

import json
import re
from collections.abc import Iterator
from typing import Any

from throwbook.base.problems import ThrowbookError, fail
from throwbook.syntax.yaml_data import Document

Path = tuple[Any, ...]
Splice = tuple[int, int, str]

_PLAIN = re.compile(r"(-?\w|\.{1,2}/)([\w ./()+-]*[\w)])?")
_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    return str(value) if _PLAIN.fullmatch(value) else json.dumps(value, ensure_ascii=not value.isprintable())


def block(key: str, value: Any, indent: str) -> str:
    """A key with its value, each line preceded by a line break."""
    if isinstance(value, dict):
        inside = "".join(block(inner, item, indent + "  ") for inner, item in value.items())
        return f"\n{indent}{inline(key)}:{inside}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"\n{indent}{inline(key)}:" + "".join(f"\n{indent}  - {inline(item)}" for item in value)
    return f"\n{indent}{inline(key)}: {inline(value)}"


def without_empties(value: Any) -> Any:
    """An empty mapping is written as a key with nothing after it, which reads back as empty text."""
    if isinstance(value, dict):
        return {key: without_empties(item) for key, item in value.items()} or ""
    return [without_empties(item) for item in value] if isinstance(value, list) else value


def rewritten(document: Document, data: dict[str, Any]) -> Document:
    """The document with `data`, whose plain values are all text, in place of its own."""
    if without_empties(document.data) == without_empties(data):
        return document
    try:
        if document.aliases:
            # Otherwise a change to one thing would also change those that borrow from it.
            expansions = [(extent.start, extent.end, inline(value)) for extent, value in document.aliases]
            document = Document(_spliced(document.text, expansions), document.file)
        splices = list(_Splicer(document).between((), document.data, data, in_brackets=False))
        result = Document(_spliced(document.text, splices), document.file)
        if without_empties(result.data) == without_empties(data):
            return result
    except (ThrowbookError, KeyError):
        pass
    fail(
        "yaml", "This file's YAML is too unusual to change safely. Write it as plain `key: value` lines.", document.at()
    )


def _spliced(text: str, splices: list[Splice]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


class _Splicer:
    def __init__(self, document: Document) -> None:
        self.text, self.extents, self.keys = document.text, document.extents, document.keys

    def _line_end(self, offset: int) -> int:
        return (self.text + "\n").index("\n", offset)

    def _column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset) - 1

    def _comments(self, start: int, end: int, indent: str) -> str:
        """The comments in a stretch that is about to go, each on a line of its own."""
        outside_quotes = re.sub(r'"(?:[^"\\\n]|\\.)*"', "", self.text[start:end])
        return "".join(f"\n{indent}{comment}" for comment in _COMMENT.findall(outside_quotes))

    def between(self, path: Path, old: Any, new: Any, in_brackets: bool) -> Iterator[Splice]:
        if without_empties(old) == without_empties(new):
            return
        inside_brackets = in_brackets or self.extents[path].in_brackets
        if isinstance(old, dict) and isinstance(new, dict) and self._can_edit_keys(path, old, new, inside_brackets):
            yield from self._keys(path, old, new, inside_brackets)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from self.between((*path, index), *pair, inside_brackets)
        else:
            yield from self._whole(path, old, new, in_brackets)

    def _can_edit_keys(self, path: Path, old: dict[str, Any], new: dict[str, Any], in_brackets: bool) -> bool:
        gone = [self.keys.get((*path, key)) for key in old if key not in new]
        on_own_lines = all(
            key and not self.text[key.start - self._column(key.start) : key.start].strip() for key in gone
        )
        return bool(old) and (not gone or (on_own_lines and not in_brackets))

    def _keys(self, path: Path, old: dict[str, Any], new: dict[str, Any], in_brackets: bool) -> Iterator[Splice]:
        written = [key for key in (*old, "<<") if (*path, key) in self.keys]
        indent = " " * self._column(self.keys[(*path, written[0])].start)
        for key in old:
            if key not in new:
                start, end = self.keys[(*path, key)].start, self._line_end(self.extents[(*path, key)].end)
                yield max(start - len(indent) - 1, 0), end, self._comments(start, end, indent)
            elif key in written:
                yield from self.between((*path, key), old[key], new[key], in_brackets)
        added = {key: value for key, value in new.items() if key not in written and old.get(key) != value}
        end = max(self.extents[(*path, key)].end for key in written)
        if added and in_brackets:
            yield end, end, ", " + inline(added)[1:-1]
        elif added:
            end = self._line_end(end)
            yield end, end, "".join(block(key, value, indent) for key, value in added.items())

    def _whole(self, path: Path, old: Any, new: Any, in_brackets: bool) -> Iterator[Splice]:
        start, end, _ = self.extents[path]
        key = self.keys.get(path)
        if key is None or (in_brackets and end > start) or (isinstance(old, str) and isinstance(new, str) and old):
            yield start, end, inline(new)
        elif in_brackets:
            yield key.end, end, f": {inline(new)}"
        else:
            indent = " " * self._column(key.start)
            first_line, line_break, below = block("k", new, indent)[len(indent) + 2 :].partition("\n")
            yield key.end, end, first_line
            below = self._comments(key.end, end, indent + "  ") + line_break + below
            yield self._line_end(end), self._line_end(end), below
