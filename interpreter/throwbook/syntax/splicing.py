"""Changes the data in a YAML text by the smallest edits, so that comments, order and layout stay as they were."""

from __future__ import annotations

import json
import re
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property

from throwbook.base.data import Yaml
from throwbook.base.problems import ThrowbookError, fail
from throwbook.syntax.yaml_data import NULLS, Document, Extent, KeyPath
from throwbook.syntax.yaml_values import mapping_in

Splice = tuple[int, int, str]

_PLAIN = re.compile(r"(-?\w|\.{1,2}/)([\w ./()+-]*[\w)])?")
_COMMENT = re.compile(r"(?:^|\s)(#.*)", re.MULTILINE)
_DASH = re.compile(r"^( *)-(?=\s)", re.MULTILINE)
_JOINERS = "\u200c\u200d"


def inline(value: Yaml) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if _PLAIN.fullmatch(value) and value not in NULLS:
        return value
    quoted = json.dumps(value, ensure_ascii=False)
    return "".join(each if each.isprintable() or each in _JOINERS else f"\\U{ord(each):08x}" for each in quoted)


def block(key: str, value: Yaml, indent: str) -> str:
    """A key with its value, each line preceded by a line break."""
    if isinstance(value, dict):
        inside = "".join(block(inner, item, indent + "  ") for inner, item in value.items())
        return f"\n{indent}{inline(key)}:{inside}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return f"\n{indent}{inline(key)}:" + "".join(f"\n{indent}  - {inline(item)}" for item in value)
    return f"\n{indent}{inline(key)}: {inline(value)}"


def without_empties(value: Yaml) -> Yaml:
    """An empty mapping is written as a key with nothing after it, which reads back as empty text."""
    if isinstance(value, dict):
        return {key: without_empties(item) for key, item in value.items()} or ""
    return [without_empties(item) for item in value] if isinstance(value, list) else value


def alike(one: Yaml | None, other: Yaml | None) -> bool:
    return one == other or (one is not None and other is not None and without_empties(one) == without_empties(other))


def rewritten(document: Document, data: dict[str, Yaml]) -> Document:
    """The document with `data` in place of its own."""
    if alike(document.data, data):
        return document
    return _edited(document, data, lambda splicer: splicer.between((), document.data, data, in_brackets=False))


def with_item(document: Document, key: str, item: dict[str, Yaml]) -> Document:
    """With one more at the end of the list under a top-level key."""
    data = mapping_in(document.data)
    return _edited(document, {**data, key: [*data[key], item]}, lambda splicer: splicer.append(key, item))


def without_item(document: Document, key: str, place: int) -> Document:
    """Goes by its place, since items that are equal may have comments that differ."""
    data = mapping_in(document.data)
    others = [item for index, item in enumerate(data[key]) if index != place]
    return _edited(document, {**data, key: others}, lambda splicer: splicer.remove(key, place, not others))


def _edited(document: Document, data: Yaml, edit: Callable[[_Splicer], Iterator[Splice]]) -> Document:
    def attempt(source: Document) -> Document | None:
        result = Document(_spliced(source.text, [*edit(_Splicer(source))]), source.file)
        return result if alike(result.data, data) else None

    with suppress(ThrowbookError, LookupError):
        if result := attempt(document):
            return result
    with suppress(ThrowbookError, LookupError):
        # A change to a thing that others borrow from must not change them too.
        expansions = [(extent.start, extent.end, inline(value)) for extent, value in document.aliases]
        if expansions and (result := attempt(Document(_spliced(document.text, expansions), document.file))):
            return result
    message = "This file's YAML is too unusual to change safely. Write it as plain `key: value` lines."
    fail("yaml", message, document.at())


def _spliced(text: str, splices: list[Splice]) -> str:
    pieces, position = [], 0
    for start, end, replacement in sorted(splices, key=lambda splice: splice[:2]):
        pieces += [text[position:start], replacement]
        position = end
    return "".join(pieces) + text[position:]


class _Splicer:
    def __init__(self, document: Document) -> None:
        self.text, self.extents, self.keys = document.text, document.extents, document.keys
        self.aliases = [extent for extent, _ in document.aliases]

    def _extent(self, path: KeyPath) -> Extent:
        """A key whose value has no extent of its own is followed by an alias."""
        return self.extents.get(path) or self.aliases[bisect(self.aliases, self.keys[path])]

    def _line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def _column(self, offset: int) -> int:
        return offset - self.text.rfind("\n", 0, offset) - 1

    @cached_property
    def _masked(self) -> str:
        """The text with its keys and plain values blotted out, so that any # that is left starts a comment."""
        holders = {path[:-1] for path in (*self.extents, *self.keys)}
        plain = (extent for path, extent in self.extents.items() if path not in holders and not extent.in_brackets)
        return _spliced(
            self.text, [(start, end, "x" * (end - start)) for start, end, _ in (*plain, *self.keys.values())]
        )

    def _comments(self, start: int, end: int, indent: str) -> str:
        """The comments in a stretch that is about to go, each on a line of its own."""
        return "".join(f"\n{indent}{comment}" for comment in _COMMENT.findall(self._masked[start:end]))

    def _dash(self, offset: int) -> tuple[int, str]:
        """Where the line of the last dash before the offset starts, and its indent."""
        dash = [*_DASH.finditer(self.text, 0, offset)][-1]
        return dash.start(), dash[1]

    def _item_end(self, offset: int, indent: str) -> int:
        """Past the rest of its last line, and the comments below that are indented as part of it."""
        end = self._line_end(offset)
        while self.text.startswith(f"\n{indent} ", end) and self.text[end:].lstrip("\n ").startswith("#"):
            end = self._line_end(end + 1)
        return end

    def append(self, key: str, item: dict[str, Yaml]) -> Iterator[Splice]:
        start, end, in_brackets = self.extents[key,]
        ends, comments = [extent.end for path, extent in self.extents.items() if path[:-1] == (key,)], ""
        if ends and in_brackets:
            yield max(ends), max(ends), f", {inline(item)}"
            return
        if ends:
            indent = self._dash(self.extents[key, 0].start)[1]
        elif self.extents[()].in_brackets:
            yield start, end, " " * (start == end) + inline([item])
            return
        else:
            # An empty list may also be written as null, or as nothing at all.
            indent = " " * (self._column(self.keys[key,].start) + 2)
            comments = self._comments(start, end, indent)
            yield len(self.text[:start].rstrip(" ")), end, ""
        lines = "".join(block(name, value, f"{indent}  ") for name, value in item.items())
        yield (at := self._item_end(end, indent)), at, f"{comments}\n{indent}- {lines.lstrip()}"

    def remove(self, key: str, place: int, is_only: bool) -> Iterator[Splice]:
        start, end, _ = self.extents[key, place]
        if self.extents[key,].in_brackets:
            yield start, len(self.text) - len(re.sub(r"\A\s*, *", "", self.text[end:])), ""
            return
        start, indent = self._dash(start)
        above = re.search(rf"(?m)^({indent}#.*\n)+\Z", self.text[:start])
        # The comment right above it is its own, unless that holds an item which was commented out.
        start = above.start() if above and not re.search(r"# *- ", above[0]) else start
        yield start - 1, self._item_end(end, indent), ""
        if is_only:
            yield (at := self.text.index(":", self.keys[key,].end) + 1), at, " []"

    def between(self, path: KeyPath, old: Yaml, new: Yaml, in_brackets: bool) -> Iterator[Splice]:
        if alike(old, new):
            return
        inside_brackets = in_brackets or self._extent(path).in_brackets
        if isinstance(old, dict) and isinstance(new, dict) and self._can_edit_keys(path, old, new, inside_brackets):
            yield from self._keys(path, old, new, inside_brackets)
        elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and path in self.extents:
            for index, pair in enumerate(zip(old, new, strict=True)):
                yield from self.between((*path, index), *pair, inside_brackets)
        else:
            yield from self._whole(path, old, new, in_brackets)

    def _can_edit_keys(self, path: KeyPath, old: dict[str, Yaml], new: dict[str, Yaml], in_brackets: bool) -> bool:
        gone = [self.keys.get((*path, key)) for key in old if key not in new]
        if gone and (in_brackets or (*path, "<<") in self.keys):
            return False
        on_own_lines = (key and not self.text[key.start - self._column(key.start) : key.start].strip() for key in gone)
        return bool(old) and path in self.extents and all(on_own_lines)

    def _keys(self, path: KeyPath, old: dict[str, Yaml], new: dict[str, Yaml], in_brackets: bool) -> Iterator[Splice]:
        written = dict.fromkeys(key for key in (*old, "<<") if (*path, key) in self.keys)
        indent = " " * self._column(self.keys[(*path, next(iter(written), ""))].start)
        for key in old:
            if key not in new:
                start, end = self.keys[(*path, key)].start, self._line_end(self._extent((*path, key)).end)
                yield max(start - len(indent) - 1, 0), end, self._comments(start, end, indent)
            elif key in written:
                yield from self.between((*path, key), old[key], new[key], in_brackets)
        added = {key: value for key, value in new.items() if key not in written and old.get(key) != value}
        end = max(self._extent((*path, key)).end for key in written)
        if added and in_brackets:
            yield end, end, ", " + inline(added)[1:-1]
        elif added:
            end = self._line_end(end)
            yield end, end, "".join(block(key, value, indent) for key, value in added.items())

    def _whole(self, path: KeyPath, old: Yaml, new: Yaml, in_brackets: bool) -> Iterator[Splice]:
        start, end, _ = self._extent(path)
        key = self.keys.get(path)
        if key is None or (end > start and (in_brackets or (isinstance(old, str) and isinstance(new, str)))):
            yield start, end, inline(new)
        elif in_brackets:
            yield key.end, end, f": {inline(new)}"
        else:
            indent = " " * self._column(key.start)
            first_line, line_break, below = block("k", new, indent)[len(indent) + 2 :].partition("\n")
            yield key.end, end, first_line
            below = self._comments(key.end, end, indent + "  ") + line_break + below
            yield self._line_end(end), self._line_end(end), below
