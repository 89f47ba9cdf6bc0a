"""Carries definitions from build to build. One whose lines have moved gets its new places only when it is asked for."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar, cast

from throwbook.base.nodes import Node
from throwbook.base.spans import Span
from throwbook.packs.layered import Passage
from throwbook.packs.names import Heading
from throwbook.program.cache import Patched

Held = TypeVar("Held")

_PLAIN = frozenset((str, int, bool, type(None)))


class Shift(NamedTuple):
    """Everything from one line of a file on stands so many lines lower."""

    file: str
    line: int
    by: int

    def moves(self, at: Span) -> bool:
        return at.line >= self.line and at.file == self.file

    def of(self, at: Span) -> Span:
        if not self.moves(at):
            return at
        pack, file, line, column, end_line, end_column = at
        return Span._make((pack, file, line + self.by, column, end_line and end_line + self.by, end_column))

    def of_heading(self, heading: Heading) -> Heading:
        id_, pack, name, sort, title, at, helper, remover = heading
        return Heading._make((id_, pack, name, sort, title, self.of(at), helper, remover and self.of(remover)))

    def of_passage(self, passage: Passage) -> Passage:
        line, start, end, entries, incomplete, fresh = passage
        entries = [self.of_heading(each) if isinstance(each, Heading) else shifted(each, [self]) for each in entries]
        return Passage._make((line + self.by, start, end, entries, incomplete, fresh))


def shifted(value: Held, shifts: Sequence[Shift]) -> Held:
    """A copy of as much as holds a place that has moved."""
    if type(value) is Span:
        at = cast(Span, value)
        for shift in shifts:
            at = shift.of(at)
        return cast(Held, at)
    old = [*value.__dict__.values()] if isinstance(value, Node) else [*cast(Iterable[object], value)]
    new = [each if type(each) in _PLAIN else shifted(each, shifts) for each in old]
    if new == old:
        return value
    if isinstance(value, Node):
        return type(value)(**dict(zip(value.__dict__, new, strict=True)))
    return cast(Held, tuple.__new__(type(value), new) if isinstance(value, tuple) else new)


class _Moved(Mapping[str, Held]):
    """The home of one definition that has yet to be shifted."""

    def __init__(self, key: str, home: Mapping[str, Held], shift: Shift) -> None:
        shifts: Sequence[Shift] = ()
        if type(home) is _Moved:
            home, shifts = home._state
        # A run of new lines in one place comes to one shift.
        if shifts and (last := shifts[-1]).file == shift.file and last.by > 0 and last.line + last.by == shift.line:
            shifts, shift = shifts[:-1], Shift(last.file, last.line, last.by + shift.by)
        self._key = key
        self._state: tuple[Mapping[str, Held], Sequence[Shift]] = home, (*shifts, shift)

    def __getitem__(self, key: str) -> Held:
        home, shifts = self._state
        if shifts:
            self._state = (home := {key: shifted(home[key], shifts)}), ()
        return home[key]

    def __iter__(self) -> Iterator[str]:
        return iter([self._key])

    def __len__(self) -> int:
        return 1


def with_moved(values: Mapping[str, Held], keys: Iterable[str], shift: Shift) -> Mapping[str, Held]:
    carried = Patched(values, {}, values)
    homes = carried.homes
    homes |= {key: _Moved(key, homes[key], shift) for key in keys if key in homes}
    return carried
