"""Holds the things in any one of the many states that a rule may be in."""

from collections.abc import Callable, Hashable, Sequence
from typing import TypeAlias, cast

from throwbook.base.spans import Span
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.effects import LINKS, MADE, REFEREE, Cell, Place, name_of
from throwbook.program.values import Thing, Value, reachable, things_in
from throwbook.runtime.draws import Asker
from throwbook.runtime.run import Run

CROWDED = 400
"""With things in more states than this, the question is asked again of a program specialised for it."""
PENDING = "#pending"
"""Marks a state whose chance is a multiple of one that is still to be solved for."""

Cells: TypeAlias = dict[Cell, Value]


class Crowded(Exception):
    """The things are in so many states that it is worth telling their fields apart."""


class Heap:
    """The cells that differ from how they started. There is one Heap for each such state."""

    __slots__ = ("cells", "made", "parts", "rests")

    def __init__(self, cells: Cells, made: int = 0) -> None:
        self.cells, self.made = cells, made
        """`made` counts the makings of fresh things."""
        self.parts: dict[frozenset[Place], Heap] = {}
        """What is left of it where only some places are live."""
        self.rests: dict[frozenset[Place], Heap] = {}
        """What is left of it without some places."""


class World(Run):
    def __init__(
        self, roots: Sequence[Value], dm: int, asker: Asker | None, budget: Budget, crowded: int | None
    ) -> None:
        """Past `crowded` heaps it gives up, if two cells have one name. Past `CROWDED` it does so in any case."""
        super().__init__()
        self.roots, self.dm, self.asker, self.budget, self._crowded = roots, dm, asker, budget, crowded
        self.heap = self.start = Heap({})
        self.made: dict[Thing, int] = {}
        """Which making each fresh thing came from. States that make things alike share them, and so can be merged."""
        self._own = Thing("#", {REFEREE: False, MADE: 0, PENDING: None})
        self._heaps = {frozenset(self.start.cells.items()): self.start}
        self._joined: dict[tuple[Heap, Heap], Heap] = {}
        self._originals: Cells = {}
        self._fresh: dict[tuple[str, int | None, Value, int], Value] = {}

    def take_dm(self) -> int:
        return 0 if self._change(REFEREE, True) else self.dm

    def fresh(self, new: code.New, absent: Value, make: Callable[[], Value]) -> Value:
        number = cast(int, self._own.fields[MADE])
        self._change(MADE, number + 1)
        if (key := (new.base or new.by, new.count, absent, number)) not in self._fresh:
            self._fresh[key] = make()
            self.made.update(dict.fromkeys(reachable([self._fresh[key]]), number))
        return self._fresh[key]

    def spend_on_list(self, items: int, at: Span) -> None:
        """Here a list is also kept, and compared with others."""
        self.budget.spend(items // 8)
        super().spend_on_list(items, at)

    def _change(self, name: str, value: Value) -> Value:
        self.journal.append((self._own, name, was := self._own.fields[name]))
        self._own.fields[name] = value
        return was

    def load(self, heap: Heap) -> None:
        for cell in self.heap.cells:
            cell[0].fields[cell[1]] = self._originals[cell]
        for (thing, key), value in heap.cells.items():
            thing.fields[key] = value
        self.budget.left -= len(heap.cells) // 4
        self.heap, self.searched = heap, None

    def abandon(self) -> None:
        """Takes back what was under way when some work was cut short."""
        self.roll_back()
        self.chain.clear()

    def close(self) -> None:
        """Puts the things back as they were, and unties the heaps so that they are freed at once."""
        self.roll_back()
        self.load(self.start)
        for heap in self._heaps.values():
            heap.parts.clear()
            heap.rests.clear()

    def commit(self) -> Heap:
        """The heap that the journal's changes lead to. The things go back to the one that is loaded."""
        cells, originals = dict(self.heap.cells), self._originals
        for thing, key, was in self.journal:
            cell = thing, key
            cells[cell] = value = thing.fields[key]
            if value == originals.setdefault(cell, was):
                del cells[cell]
        self.roll_back()
        return self._heap(cells)

    def _heap(self, cells: Cells) -> Heap:
        self.budget.spend(2 + len(cells) // 2)
        if (heap := self._heaps.get(key := frozenset(cells.items()))) is None:
            self.budget.left -= 2 + len(cells)
            heap = self._heaps[key] = Heap(cells, cast(int, cells.get((self._own, MADE), 0)))
            if self._crowded is not None and len(self._heaps) > self._crowded:
                if len(self._heaps) > CROWDED or len({*map(name_of, self._originals)}) < len(self._originals):
                    raise Crowded
                self._crowded = min(2 * self._crowded, CROWDED)
        return heap

    def only(self, heap: Heap, live: frozenset[Place]) -> Heap:
        if (part := heap.parts.get(live)) is None:
            kept = {
                cell: value
                for cell, value in heap.cells.items()
                if self._is_among(cell, value, live) or cell[1] == PENDING
            }
            part = heap.parts[live] = heap if len(kept) == len(heap.cells) else self._heap(kept)
        return part

    def _is_among(self, cell: Cell, value: Value, places: frozenset[Place]) -> bool:
        if cell in places or name_of(cell) in places:
            return True
        return LINKS in places and cell[1] != PENDING and any(things_in((value, self._originals[cell])))

    def without(self, heap: Heap, places: frozenset[Place]) -> Heap:
        if (rest := heap.rests.get(places)) is None:
            kept = {cell: value for cell, value in heap.cells.items() if not self._is_among(cell, value, places)}
            rest = heap.rests[places] = heap if len(kept) == len(heap.cells) else self._heap(kept)
        return rest

    def joined(self, first: Heap, second: Heap) -> Heap:
        if not (first.cells and second.cells):
            return first if first.cells else second
        if (both := self._joined.get((first, second))) is None:
            both = self._joined[first, second] = self._heap(first.cells | second.cells)
        return both

    def pending(self, heap: Heap) -> Hashable:
        return heap.cells.get((self._own, PENDING))

    def marked(self, heap: Heap, mark: Hashable) -> Heap:
        """With that mark in place of its own. None is no mark."""
        cell = self._own, PENDING
        if mark is None and cell not in heap.cells:
            return heap
        self._originals[cell] = None
        cells = {other: value for other, value in heap.cells.items() if other != cell}
        return self._heap(cells if mark is None else {**cells, cell: cast(Value, mark)})

    def collected(self, heap: Heap, held: tuple[Value, ...], floor: int) -> Heap:
        """Without the fresh things, from the making `floor` on, that nothing holds any more."""
        if heap.made <= floor:
            return heap
        self.budget.spend(3 + len(heap.cells) // 2)
        made, alive = self.made, set[int]()
        cells: Cells = {}
        waiting, values = heap.cells, held
        while True:
            things = things_in(values)
            self.budget.left -= len(things) // 3
            alive.update([made.get(thing, -1) for thing in things])
            more = {
                cell: value
                for cell, value in waiting.items()
                if (number := made.get(cell[0], -1)) < floor or number in alive
            }
            if not more:
                break
            cells |= more
            waiting = {cell: value for cell, value in waiting.items() if cell not in more}
            values = tuple([value for cell, value in more.items() if cell[1] != PENDING])
        cells[self._own, MADE] = max(floor, max(alive, default=-1) + 1)
        return self._heap({cell: value for cell, value in cells.items() if value != 0 or cell != (self._own, MADE)})
