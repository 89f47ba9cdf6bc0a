"""Builds things from the values that a user gives."""

from collections.abc import Mapping, Sequence

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import fail
from throwbook.base.words import as_text, did_you_mean, listed, name_key, split_list, whole_number, with_article
from throwbook.packs.names import ambiguity
from throwbook.program.code import Declared
from throwbook.program.definitions import Digits
from throwbook.program.values import Thing, Things, Value, things_in
from throwbook.runtime.making import Evaluator, Maker, housed
from throwbook.runtime.typed_values import Input, is_mapping, plain_value, quoted

BASE_KEY = "is"
"""In a mapping that describes a thing, the key that names its kind or preset."""

DIGITS = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def item_of(declared: Declared, optional: bool = False) -> Declared:
    """The declaration of one item of a list, or one entry of a keyed field."""
    return replace(declared, type=declared.type.item, optional=optional, default=None)


class Builder(Maker):
    def __init__(self, evaluator: Evaluator, named: Things) -> None:
        super().__init__(evaluator)
        self.named = named

    def assign(self, thing: Thing, keys: Sequence[str], value: Input) -> None:
        """Gives a value to a field of the thing, or to something inside that field."""
        field = self.program.fields[thing.kind].get(name_key(keys[0]))
        if field is None:
            return self._assign_other(thing, keys, value)
        into = len(keys) > 1 or field.type.by or is_mapping(value)
        current = self.held(thing, field) if into else None
        changed = self.changed(current, field, f"{thing.path}.{field.name}", keys[1:], value)
        if not field.type.by:
            self.put(thing, field.name, changed)

    def _assign_other(self, thing: Thing, keys: Sequence[str], value: Input) -> None:
        kind, key = self.program.kinds[thing.kind], name_key(keys[0])
        if digits := next((each for each in kind.digits if each.name.lower() == key and len(keys) == 1), None):
            return self._assign_digits(thing, digits, value)
        if derived := next((each for each in kind.derived if each.name.lower() == key), None):
            fail("bad-input", f"{thing.path}.{derived.name} is worked out from other fields, so it cannot be given.")
        hint = did_you_mean(
            keys[0], [*(each.name for each in kind.fields), *(each.name for each in kind.digits)], "It has"
        )
        fail("bad-input", f"{thing.path} has no field called {keys[0]}.{hint}")

    def _assign_digits(self, thing: Thing, digits: Digits, value: Input) -> None:
        word = as_text(value).strip().upper()
        if len(word) != len(digits.fields) or not set(word) <= set(DIGITS):
            takes = f"one character each for {listed(digits.fields, 'and')}, with A for 10"
            fail("bad-input", f"{thing.path}.{digits.name} takes {takes}, and cannot be {quoted(value)}.")
        for name, digit in zip(digits.fields, word, strict=True):
            self.assign(thing, [name], DIGITS.index(digit))

    def changed(self, current: Value, declared: Declared, path: str, keys: Sequence[str], value: Input) -> Value:
        """What a field or input holds once `value` is given to it, or to the part of it that `keys` lead to."""
        type_ = declared.type
        if type_.by:
            assert isinstance(current, Thing)
            return self._entries(current, declared, path, keys, value)
        if not keys:
            return self.value(value, declared, path, current)
        if type_.many:
            items, place = list(current) if isinstance(current, tuple) else [], whole_number(keys[0])
            if place is None or not 0 < place <= len(items):
                more = f" Give {path}={place} for that many." if place and place > 0 and type_.sort == "kind" else ""
                fail("bad-input", f"{path} has {len(items)}, counted from 1, so there is no {path}.{keys[0]}.{more}")
            items[place - 1] = self.changed(items[place - 1], item_of(declared), f"{path}.{place}", keys[1:], value)
            return tuple(items)
        if type_.sort != "kind":
            fail("bad-input", f"{path} is one value, so there is no {path}.{keys[0]}.")
        thing = current if isinstance(current, Thing) else self._made_at(type_.id, path)
        self.assign(thing, keys, value)
        thing.label = thing.label if thing is current else ""
        return thing

    def _made_at(self, base: str, path: str) -> Thing:
        """Until it is put in its place, a thing goes by the path that messages should give it."""
        if path.count(".") > 2 * limits.THING_NESTING:
            fail("limit", f"Things lie inside each other past the limit of {limits.THING_NESTING} levels.")
        thing = self.make(base)
        housed(thing, None, path)
        return thing

    def _entries(self, entries: Thing, declared: Declared, path: str, keys: Sequence[str], value: Input) -> Thing:
        members = self.program.spellings[declared.type.by]
        given = {keys[0]: value} if len(keys) == 1 else value if not keys and is_mapping(value) else None
        if given is None:
            fail("bad-input", f"Give {path} one entry at a time, as in {path}.{next(iter(members.values()))}=1.")
        for key, entry in given.items():
            member = members.get(name_key(key))
            if member is None:
                fail("bad-input", f"{path} has no {key}." + did_you_mean(str(key), members.values(), "It has"))
            unknown = entry is None or (entry == "" and declared.type.sort != "text")
            entries.fields[member] = None if unknown else plain_value(entry, declared, f"{path}.{member}", self.program)
        return entries

    def value(self, value: Input, declared: Declared, path: str, current: Value = None) -> Value:
        type_ = declared.type
        if declared.optional and (value is None or (value == "" and type_.sort != "text")):
            return None
        if type_.many:
            return self._items(value, declared, path, current)
        if type_.sort == "kind":
            return self.thing(value, type_.id, path, current if isinstance(current, Thing) else None)
        return plain_value(value, declared, path, self.program)

    def _items(self, value: Input, declared: Declared, path: str, current: Value) -> Value:
        count = whole_number(value) if declared.type.sort == "kind" else None
        if isinstance(value, Mapping) and value and all(map(whole_number, value)):
            for place, item in value.items():
                current = self.changed(current, declared, path, [str(place)], item)
            return current
        if isinstance(value, str):
            value = split_list(value)
        items = value if isinstance(value, (list, tuple)) else [value]
        if not 0 <= (len(items) if count is None else count) <= limits.LIST_LENGTH:
            fail("limit", f"{path} can have from 0 to the limit of {limits.LIST_LENGTH:,} items.")
        if count is not None:
            return tuple([self.make(declared.type.id) for _ in range(count)])
        one = item_of(declared)
        found = tuple([self.value(item, one, f"{path}.{place}") for place, item in enumerate(items, 1)])
        if len(set(things := list(things_in(found)))) < len(things):
            fail("bad-input", f"{path} lists {next(each.path for each in things if things.count(each) > 1)} twice.")
        return found

    def thing(self, value: Input, kind: str, path: str, current: Thing | None = None) -> Thing:
        """From a name in the scene, a preset, the kind's own name, or a mapping of fields."""
        if not isinstance(value, str) and is_mapping(value):
            thing = current
            if BASE_KEY in value or thing is None:
                # What follows `is` is never a name in the scene.
                base = value.get(BASE_KEY)
                thing = self._made_at(self._base(base, kind, path) if base else kind, path)
            self.fill(thing, value)
            thing.label = thing.label if thing is current else ""
            return thing
        named = self.in_scene(value) if self.named and isinstance(value, str) else None
        if named and named.kind != kind and "." in str(value):
            fail("bad-input", f"{path} is {self._a(kind)}, but {value} is {self._a(named.kind)}.")
        return named if named and named.kind == kind else self.make(self._base(value, kind, path))

    def in_scene(self, path: str) -> Thing | None:
        """The thing of that name, or the one at the end of a path from it, such as `cart.riders.2`."""
        name, *keys = map(name_key, path.split("."))
        found: Value = self.named.get(name)
        if found is None:
            return None
        for key in keys:
            if isinstance(found, tuple) and 0 < (place := whole_number(key) or 0) <= len(found):
                found = found[place - 1]
            elif isinstance(found, Thing) and found.kind and key in self.program.fields[found.kind]:
                found = found.fields[self.program.fields[found.kind][key].name]
            else:
                count = f": that list has {len(found)}, counted from 1" if isinstance(found, tuple) else ""
                fail("bad-input", f"The scene has no {path}{count}.")
        return found if isinstance(found, Thing) else fail("bad-input", f"{path} is not one thing.")

    def _base(self, value: Input, kind: str, path: str) -> str:
        """The id of the preset or kind that is named."""
        if not isinstance(value, str):
            fail("bad-input", f"{path} is {self._a(kind)}, and cannot be {quoted(value)}. {self.choices(kind)}")
        if known := self.evaluator.bases.get((value, kind)):
            return known
        key, names = name_key(value), self.program.names
        presets = names.candidates("preset", value) or names.candidates("preset", key)
        fitting = [each for each in presets if not each.removed_by and self.program.presets[each.id].kind == kind]
        if len(fitting) > 1:
            fail("ambiguous-name", ambiguity(value, fitting))
        if fitting and key == value:
            self.evaluator.bases[value, kind] = fitting[0].id
        if fitting or key.rpartition(":")[2] == self.kind_name(kind).lower():
            return fitting[0].id if fitting else kind
        if presets or (key in self.named and self.named[key].kind != kind):
            other = self.named[key].kind if key in self.named else self.program.presets[presets[0].id].kind
            fail("bad-input", f"{path} is {self._a(kind)}, but {value} is {self._a(other)}. {self.choices(kind)}")
        hint = did_you_mean(value, self.options(kind))
        adding = f" To bring in a new one: throwbook scene add NAME {self.kind_name(kind)}" if self.named else ""
        fail("bad-input", f"{path} cannot be {quoted(value)}.{hint or ' ' + self.choices(kind) + adding}")

    def fill(self, thing: Thing, fields: Mapping[str, Input]) -> None:
        # A roll's state lists derived fields too, and can be passed back as it is.
        skipped = {BASE_KEY, *(each.name for each in self.program.kinds[thing.kind].derived)}
        for key in sorted(fields.keys() - skipped, key=lambda key: self.turn(thing, str(key))):
            self.assign(thing, str(key).split("."), fields[key])

    def turn(self, thing: Thing, path: str) -> tuple[int, bool, str]:
        """Orders paths so that a whole comes before its parts, and several fields in one word before each alone."""
        return path.count("."), name_key(path) in self.program.fields[thing.kind], path

    def kind_name(self, kind: str) -> str:
        return self.program.names.headings[kind].name

    def _a(self, kind: str) -> str:
        return with_article(self.kind_name(kind))

    def options(self, kind: str) -> list[str]:
        """The scene's things and the presets of a kind."""
        return [*(thing.name for thing in self.named.values() if thing.kind == kind), *self.presets_of(kind)]

    def choices(self, kind: str) -> str:
        options = self.options(kind)
        return f"It can be {listed(options, most=30)}." if options else "Give its fields one by one."
