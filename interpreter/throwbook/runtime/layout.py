"""What binding needs to know of a rule's inputs and of their paths. It does not depend on their values."""

from collections.abc import Container, Mapping, Sequence
from operator import attrgetter
from sys import intern
from typing import TypeAlias

from throwbook.base import limits
from throwbook.base.nodes import find_all, replace
from throwbook.base.words import name_key
from throwbook.program import code
from throwbook.program.code import Declared
from throwbook.program.definitions import OnDemand, Program
from throwbook.runtime.typed_values import choices_for

Ready: TypeAlias = tuple[type[int | str], Container[int | str]]
"""The type and the values that need no reading, since a program has given them just as they are held."""

_NONE_READY: Ready = int, ()
_SETS_KEPT = 100


def ready_for(declared: Declared, program: Program) -> Ready:
    if declared.type.sort == "number":
        low = declared.low if isinstance(declared.low, int) else -limits.NUMBER
        high = declared.high if isinstance(declared.high, int) else limits.NUMBER
        return int, range(low, high + 1)
    if declared.type.sort == "scale":
        return str, frozenset(choices_for(declared, program))
    return (bool, (False, True)) if declared.type.sort == "flag" else _NONE_READY


def may_be_left_out(given: Declared) -> bool:
    """Whether it then stays unknown."""
    return given.optional and not given.default and not given.type.by


class Path:
    """A value that is ready goes straight into the input, or else its `field`, or else that field's `entry`."""

    __slots__ = ("entry", "field", "in_part", "keys", "kind", "slot", "sort", "text", "turn", "values")

    def __init__(self, text: str, slots: Mapping[str, int], inputs: Sequence[Declared], program: Program) -> None:
        first, *self.keys = text.split(".")
        """What follows the name of the input."""
        names = [*map(name_key, (first, *self.keys))]
        self.text, self.slot = text, slots.get(names[0])
        given = None if self.slot is None else inputs[self.slot]
        self.turn = given.turn if given else -1, len(names), names[-1] not in program.digit_names, names
        """A whole comes before its parts, and several fields in one word before each alone."""
        self.in_part = bool(self.keys or (given and given.type.by))
        """Whether it leaves the rest of the input to its default."""
        self.kind = given.type.id if given and not self.keys and given.type.is_a("kind") else ""
        """If it names a whole input that is one thing."""
        self.field = self.entry = ""
        declared = given and self._one_value(given, names[1:], program)
        self.sort, self.values = ready_for(declared, program) if declared else _NONE_READY

    def _one_value(self, given: Declared, names: list[str], program: Program) -> Declared | None:
        if not names:
            return given if given.type.plain else None
        if not given.type.is_a("kind") or (field := program.fields[given.type.id].get(names[0])) is None:
            return None
        self.field = intern(field.name)
        if len(names) == 2 and field.type.by and not field.type.many:
            self.entry = program.spellings[field.type.by].get(names[1], "")
        return field if self.entry or (len(names) == 1 and field.type.plain and not field.waits) else None


class Layout:
    def __init__(self, inputs: Sequence[Declared], slots: Mapping[str, int], program: Program) -> None:
        numbered = [*enumerate(inputs)]
        self.filling = sorted(range(len(inputs)), key=lambda slot: inputs[slot].turn)
        self.idle = {
            slot for slot, given in numbered if may_be_left_out(given) or (given.type.many and not given.default)
        }
        """The inputs that nothing fills in."""
        self.defaults: dict[int, tuple[Declared, list[int]]] = OnDemand(
            lambda slot: _default_of(inputs[slot], len(inputs))
        )
        checked = [(slot, given) for slot, given in numbered if given.type.sort == "kind" or not may_be_left_out(given)]
        self.at_once = [(slot, given) for slot, given in checked if not given.waits]
        self.waiting = [(slot, given) for slot, given in checked if given.waits]
        self._paths: dict[str, Path] = OnDemand(lambda text: Path(text, slots, inputs, program))
        self.in_turn = OnDemand(self._in_turn)
        """Some paths in order, each with whether it only spells the one before it in another way."""

    def _in_turn(self, texts: tuple[str, ...]) -> list[tuple[Path, bool]]:
        if len(self.in_turn) >= _SETS_KEPT:
            self.in_turn.clear()
            self._paths.clear()
        paths = sorted([self._paths[text] for text in texts], key=attrgetter("turn"))
        return [(path, index > 0 and path.turn == paths[index - 1].turn) for index, path in enumerate(paths)]


def _default_of(given: Declared, inputs: int) -> tuple[Declared, list[int]]:
    """The input with a default that gives None if it is unknown, and the inputs which that reads."""
    if not (given.waits and given.default):
        return given, []
    read = sorted({each.slot for each in find_all(code.Slot, given.default) if each.slot < inputs})
    return given if given.type.by else replace(given, default=code.known(given.default)), read
