"""Builds a scene's things, which can have titles and belong to groups."""

from collections.abc import Mapping, Sequence

from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.words import as_text, name_key, split_list, whole_number
from throwbook.program.code import Declared
from throwbook.program.definitions import Kind
from throwbook.program.types import TEXT, Type
from throwbook.program.values import Thing, Things, Value
from throwbook.runtime.building import Builder, item_of
from throwbook.runtime.typed_values import Input, quoted

TITLE_KEY = "title"


def takes_title(kind: Kind) -> bool:
    """Whether `title` is free to mean what a thing of this kind is called."""
    names = (
        [each.name for each in kind.fields] + [each.name for each in kind.derived] + [each.name for each in kind.digits]
    )
    return TITLE_KEY not in map(str.lower, names)


def items_of(value: Input) -> list[Input]:
    """A list as it is given, or as it is typed with commas."""
    if isinstance(value, str):
        return [*split_list(value)]
    return list(value) if isinstance(value, (list, tuple)) else [value]


class SceneBuilder(Builder):
    def __init__(self, ruleset: Ruleset, named: Things) -> None:
        super().__init__(ruleset.machine, named)
        self.groups: dict[str, list[str]] = {}
        """The names of each group's members, by its lower-case name."""
        self.codes_given: set[tuple[str, str]] = set()
        """The path of each thing that was given a `digits` word, and the word's lower-case name."""
        self.reading = True
        """While the file is read, a list may hold a thing twice, since a rule may have put it there twice."""
        self._inside: dict[Type, dict[str, Declared]] = {}

    def assign(self, thing: Thing, keys: Sequence[str], value: Input) -> None:
        key = name_key(keys[0])
        if key == TITLE_KEY and len(keys) == 1 and takes_title(self.program.kinds[thing.kind]):
            title = "" if value is None else as_text(value).strip()
            if isinstance(value, (list, tuple, Mapping)) or len(title) > limits.NAME_LENGTH:
                fail("bad-input", f"A title is text of up to {limits.NAME_LENGTH} characters, and not {quoted(value)}.")
            thing.own_title = title or self.usual_title(thing)
            return
        super().assign(thing, keys, value)
        if key in self.program.digit_names:
            self.codes_given.add((thing.path, key))

    def usual_title(self, thing: Thing) -> str:
        return self.program.names.headings[thing.preset].words if thing.preset and not thing.name else ""

    def value(self, value: Input, declared: Declared, path: str, current: Value = None) -> Value:
        if declared.type.sort == "kind" and declared.type.many:
            value = self.spelt_out(value)
            if self.reading and isinstance(value, list) and len(value) <= limits.LIST_LENGTH:
                one = item_of(declared)
                return tuple(self.value(item, one, f"{path}.{place}") for place, item in enumerate(value, 1))
        elif declared.type.sort == "kind":
            self.refuse_group(path, value)
        return super().value(value, declared, path, current)

    def refuse_group(self, path: str, value: Input) -> None:
        if isinstance(value, str) and self.groups.get(name_key(value)):
            fail("bad-input", f"{path} takes one, and {value} is a group. Name one, such as {self.members(value)[0]}.")

    def members(self, name: Input) -> list[Input]:
        """Those of the group of that name, or else just the name."""
        return [*self.groups.get(name_key(name), [name])] if isinstance(name, str) else [name]

    def spelt_out(self, value: Input) -> Input:
        """A list of things, with its members in place of each group."""
        items = items_of(value)
        members = [member for item in items for member in self.members(item)]
        return value if members == items else members

    def inside(self, type_: Type) -> dict[str, Declared]:
        """What can follow a dot, by lower-case name. Every place in a list goes by "1"."""
        if type_ not in self._inside:
            self._inside[type_] = {each.name.lower(): each for each in self._parts(type_)}
        return self._inside[type_]

    def _parts(self, type_: Type) -> list[Declared]:
        if type_.by:
            return [Declared(member, type_.item, optional=True) for member in self.program.members[type_.by]]
        if type_.many:
            return [item_of(Declared("1", type_))]
        if type_.sort != "kind":
            return []
        kind = self.program.kinds[type_.id]
        words = [each.name for each in kind.digits] + [TITLE_KEY] * takes_title(kind)
        return [*kind.fields, *(Declared(name, TEXT) for name in words)]

    def declared_at(self, outer: Declared, keys: Sequence[str]) -> Declared | None:
        """An item or an entry has the bounds of its field."""
        for key in keys:
            inner = self.inside(outer.type).get("1" if outer.type.many and whole_number(key) else name_key(key))
            if inner is None:
                return None
            outer = inner if outer.type.single else item_of(outer, inner.optional)
        return outer


def whole(thing: Thing) -> Declared:
    """A thing itself, as the start of a path."""
    return Declared(thing.path, Type("kind", thing.kind))
