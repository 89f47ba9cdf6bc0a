"""Notices which of the inputs that a user gave are ever read."""

from __future__ import annotations

from collections.abc import Collection
from typing import TYPE_CHECKING, SupportsIndex, overload

from throwbook.base.nodes import find_all
from throwbook.base.words import name_key, whole_number
from throwbook.program import code
from throwbook.program.values import Thing, Value, unwatched
from throwbook.runtime.binding import Binder
from throwbook.runtime.run import Frame
from throwbook.runtime.typed_values import Inputs

if TYPE_CHECKING:
    from throwbook.program.effects import Cell, Place


class WatchedFields(dict[str, Value]):
    """Notes each read of a thing's fields."""

    def __init__(self, thing: Thing, read: dict[Cell, None]) -> None:
        super().__init__(thing.fields)
        self._thing, self._read = thing, read

    def __getitem__(self, key: str) -> Value:
        self._read[self._thing, key] = None
        return super().__getitem__(key)

    def get(self, key: str, default: Value = None) -> Value:  # type: ignore[override]
        self._read[self._thing, key] = None
        return super().get(key, default)

    def values(self) -> list[Value]:  # type: ignore[override]
        return [self[key] for key in self]


class WatchedFrame(list[Value]):
    read: set[int]

    @overload
    def __getitem__(self, slot: SupportsIndex) -> Value: ...
    @overload
    def __getitem__(self, slot: slice) -> list[Value]: ...
    def __getitem__(self, slot: SupportsIndex | slice) -> Value | list[Value]:
        if isinstance(slot, int):
            self.read.add(slot)
        return super().__getitem__(slot)


class Watcher:
    """A field of one of the scene's things is not watched, since the scene keeps it."""

    def __init__(self, binder: Binder, inputs: Inputs) -> None:
        self.binder, self.inputs = binder, inputs
        self.cells_read: dict[Cell, None] = {}
        self._cells: dict[str, Cell] = {}
        given = {binder.slots.get(name_key(path)) for path in inputs}
        defaults = (each.default for slot, each in enumerate(binder.inputs) if slot not in given and each.default)
        self.slots_read = {node.slot for node in find_all(code.Slot, *defaults)}

    def watch(self, frame: Frame) -> None:
        for path in self.inputs:
            first, *keys = path.split(".")
            if keys and (cell := _cell_at(frame[self.binder.slots[name_key(first)]], keys)):
                self._cells[path] = cell
        for thing in {thing for thing, _ in self._cells.values()}:
            thing.fields = WatchedFields(thing, self.cells_read)

    def watched(self, frame: Frame) -> Frame:
        watched = WatchedFrame(frame)
        watched.read = self.slots_read
        return watched

    def unread(self, also_read: Collection[Place] = ()) -> list[str]:
        def is_read(path: str) -> bool:
            if cell := self._cells.get(path):
                return cell in self.cells_read or (bool(also_read) and _is_among(cell, also_read))
            return "." in path or self.binder.slots[name_key(path)] in self.slots_read

        return [path for path, value in self.inputs.items() if value not in (None, "") and not is_read(path)]


def _is_among(cell: Cell, places: Collection[Place]) -> bool:
    from throwbook.program.effects import name_of

    return cell in places or name_of(cell) in places


def _cell_at(value: Value, keys: list[str]) -> Cell | None:
    cell = None
    for key in keys:
        if isinstance(value, tuple):
            value = value[(whole_number(key) or 1) - 1]
        elif isinstance(value, Thing) and not value.name:
            name = next((name for name in value.fields if name.lower() == name_key(key)), None)
            cell, value = (value, name) if name else None, unwatched(value.fields, name or "")
        else:
            return None
    return cell
