"""Builds things from kinds, presets and the values that a user gives."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError, did_you_mean, fail, listed, problem
from throwbook.base.tree import Node, heading, in_words
from throwbook.packs.names import ambiguity
from throwbook.runtime.things import Thing
from throwbook.runtime.typed_values import name_key, plain_value, shown, whole_number

if TYPE_CHECKING:
    from throwbook.runtime.program import Program

BASE_KEY = "is"
"""In a mapping that describes a thing, the key that names its kind or preset."""


def item_of(declared: Node) -> Node:
    """The declaration of one item of a list, or one entry of a keyed field."""
    return {**declared, "type": (*declared["type"][:2], False, "")}


class Builder:
    """Builds everything for one roll or one scene, within the limits on things."""

    def __init__(self, program: "Program", named: Mapping[str, Thing]) -> None:
        self.program, self.codes, self.named = program, program.codes, named
        self.things = self.fields = 0

    def blank(self, kind: str, path: str, title: str) -> Thing:
        declarations = self.codes[kind]["fields"]
        self.things += 1
        self.fields += self.codes[kind]["bulk"]
        at = self.program.names.definitions[kind]["at"]
        if self.things > limits.THINGS or self.fields > limits.THING_FIELDS:
            fail(
                "limit",
                f"This needs more than the limit of {limits.THINGS:,} things or {limits.THING_FIELDS:,} fields.",
                at,
            )
        if path.count(".") > limits.THING_NESTING:
            message = f"Things lie inside each other past the limit of {limits.THING_NESTING} levels."
            fail("limit", f"{message} A field of a kind's own kind must be `optional`.", at)
        thing = Thing(kind, {}, path, title)
        for name, declared in declarations.items():
            default = declared.get("default")
            if default and default["op"] == "constant" and not declared["type"][3]:
                thing.fields[name] = default["value"]
            else:
                thing.fields[name] = self.default(declared, f"{path}.{name}", kind, title)
        return thing

    def default(self, declared: Node, path: str, owner: str, owner_title: str = "") -> Any:
        sort, kind, many, by = declared["type"]
        if by:
            entries = Thing("", {}, path, f"{owner_title} {declared['name']}".strip())
            entries.absent = self.program.constant(declared["default"], owner) if "default" in declared else None
            return entries
        if "default" in declared:
            return self.starting_value(declared["default"], path, owner)
        if declared["optional"]:
            return None
        return () if many else self.blank(kind, path, _title(path)) if sort == "kind" else None

    def starting_value(self, node: Node, path: str, owner: str) -> Any:
        if node["op"] == "preset":
            return self.from_preset(node["id"], path)
        if node["op"] == "blanks":
            return self._blanks(node["kind"], node["count"], path)
        if node["op"] == "list":
            items = enumerate(node["items"], 1)
            return tuple(self.starting_value(item, f"{path}.{place}", owner) for place, item in items)
        return self.program.constant(node, owner)

    def _blanks(self, kind: str, count: int, path: str) -> tuple[Thing, ...]:
        return tuple(self.blank(kind, f"{path}.{n}", _title(f"{path}.{n}")) for n in range(1, count + 1))

    def from_preset(self, id_: str, path: str) -> Thing:
        lineage = [id_]
        while self.codes[lineage[-1]]["base"]:
            lineage.append(self.codes[lineage[-1]]["base"])
        preset = self.program.names.definitions[id_]
        path = path or preset["name"]
        thing = self.blank(self.codes[id_]["kind"], path, heading(preset))
        thing.preset = id_
        for ancestor in reversed(lineage):
            for setting in sorted(self.codes[ancestor]["settings"], key=lambda each: each["path"].count(".")):
                try:
                    self.assign(thing, setting["path"].split("."), _Starting(setting["value"], ancestor))
                except ThrowbookError as error:
                    first = error.problems[0]
                    raise ThrowbookError([first if first.place else problem(*first[:2], setting["at"])]) from None
        return thing

    def assign(self, thing: Thing, keys: Sequence[str], value: Any) -> None:
        """Gives a value to a field of the thing, or to something inside that field."""
        code, spellings = self.codes[thing.kind], self.program.spellings[thing.kind]
        name = spellings.get(name_key(keys[0]))
        if name is None:
            hint = did_you_mean(keys[0], code["fields"], "It has")
            fail("bad-input", f"{thing.path} has no field called {keys[0]}.{hint}")
        if name not in code["fields"]:
            fail("bad-input", f"{thing.path}.{name} is worked out from other fields, so it cannot be given.")
        path = f"{thing.path}.{name}"
        thing.fields[name] = self.changed(thing.fields[name], code["fields"][name], path, keys[1:], value)

    def changed(self, current: Any, declared: Node, path: str, keys: Sequence[str], value: Any) -> Any:
        """What a field or input holds once `value` is given to it, or to the part of it that `keys` lead to."""
        sort, id_, many, by = declared["type"]
        if by:
            return self._entries(current, declared, path, keys, value)
        if not keys:
            return self.value(value, declared, path, current)
        if many:
            items, place = list(current or ()), whole_number(keys[0])
            if place is None or not 0 < place <= len(items):
                more = f" Give {path}={place} for that many." if place and place > 0 and sort == "kind" else ""
                fail("bad-input", f"{path} has {len(items)}, counted from 1, so there is no {path}.{keys[0]}.{more}")
            items[place - 1] = self.changed(items[place - 1], item_of(declared), f"{path}.{place}", keys[1:], value)
            return tuple(items)
        if sort != "kind":
            fail("bad-input", f"{path} is one value, so there is no {path}.{keys[0]}.")
        thing = current or self.blank(id_, path, _title(path))
        self.assign(thing, keys, value)
        return thing

    def _entries(self, entries: Thing, declared: Node, path: str, keys: Sequence[str], value: Any) -> Thing:
        members = self.program.spellings[declared["type"][3]]
        if len(keys) > 1 or not (keys or isinstance(value, Mapping)):
            fail("bad-input", f"Give {path} one entry at a time, as in {path}.{next(iter(members.values()))}=1.")
        for key, entry in {keys[0]: value}.items() if keys else value.items():
            member = members.get(name_key(key))
            if member is None:
                fail("bad-input", f"{path} has no {key}." + did_you_mean(str(key), members.values(), "It has"))
            given = {**item_of(declared), "optional": True}
            entries.fields[member] = self.value(entry, given, f"{path}.{member}")
        return entries

    def value(self, value: Any, declared: Node, path: str, current: Any = None) -> Any:
        sort, id_, many, _ = declared["type"]
        if isinstance(value, _Starting):
            return self.starting_value(value.node, path, value.owner)
        if declared["optional"] and (value is None or (value == "" and sort != "text")):
            return None
        if many:
            return self._items(value, declared, path, current)
        if sort == "kind":
            return self.thing(value, id_, path, current)
        return plain_value(value, declared, path, self.program.spellings[id_] if id_ else {})

    def _items(self, value: Any, declared: Node, path: str, current: Any) -> tuple[Any, ...]:
        count = whole_number(value) if declared["type"][0] == "kind" else None
        if isinstance(value, Mapping) and value and all(map(whole_number, value)):
            for place, item in value.items():
                current = self.changed(current, declared, path, [str(place)], item)
            return tuple(current)
        if isinstance(value, str):
            value = [item for item in re.split("[,;]", value.strip().strip("[]")) if item.strip()]
        items = value if isinstance(value, (list, tuple)) else [value]
        if not 0 <= (len(items) if count is None else count) <= limits.LIST_LENGTH:
            fail("limit", f"{path} can have from 0 to the limit of {limits.LIST_LENGTH:,} items.")
        if count is not None:
            return self._blanks(declared["type"][1], count, path)
        one = {**item_of(declared), "optional": False}
        found = tuple(self.value(item, one, f"{path}.{place}") for place, item in enumerate(items, 1))
        if declared["type"][0] == "kind" and len(set(found)) < len(found):
            fail("bad-input", f"{path} lists {next(each.name for each in found if found.count(each) > 1)} twice.")
        return found

    def thing(self, value: Any, kind: str, path: str, current: Thing | None = None) -> Thing:
        """From a name in the scene, a preset, the kind's own name, or a mapping of fields."""
        if isinstance(value, Mapping):
            if BASE_KEY in value or current is None:
                current = self.thing(value.get(BASE_KEY) or self.kind_name(kind), kind, path)
            self.fill(current, value)
            return current
        if not isinstance(value, str):
            fail("bad-input", f"{path} is {self._a(kind)}, and cannot be {shown(value)}. {self.choices(kind)}")
        key, names = name_key(value), self.program.names
        if key in self.named and self.named[key].kind == kind:
            return self.named[key]
        presets = [each for name in dict.fromkeys((value, key)) for each in names.candidates("preset", name)]
        fitting = {each["id"]: each for each in presets if self.codes[each["id"]]["kind"] == kind}
        if len(fitting) > 1:
            fail("ambiguous-name", ambiguity(value, list(fitting.values())))
        if fitting:
            return self.from_preset(next(iter(fitting)), path)
        if key.rpartition(":")[2] == self.kind_name(kind).lower():
            return self.blank(kind, path, _title(path))
        if key in self.named or presets:
            other = self.named[key].kind if key in self.named else self.codes[presets[0]["id"]]["kind"]
            fail("bad-input", f"{path} is {self._a(kind)}, but {value} is {self._a(other)}. {self.choices(kind)}")
        hint = did_you_mean(value, self.options(kind))
        adding = f" To bring in a new one: throwbook scene add NAME {self.kind_name(kind)}" if self.named else ""
        fail("bad-input", f"{path} cannot be {shown(value)}.{hint or ' ' + self.choices(kind) + adding}")

    def fill(self, thing: Thing, fields: Mapping[Any, Any]) -> None:
        derived = self.codes[thing.kind]["derived"]
        for key in sorted(fields, key=lambda key: str(key).count(".")):
            # A roll's state lists derived fields too, and can be passed back as it is.
            if key != BASE_KEY and key not in derived:
                self.assign(thing, str(key).split("."), fields[key])

    def kind_name(self, kind: str) -> str:
        return str(self.program.names.definitions[kind]["name"])

    def _a(self, kind: str) -> str:
        return f"{'an' if self.kind_name(kind)[0].lower() in 'aeiou' else 'a'} {self.kind_name(kind)}"

    def options(self, kind: str) -> list[str]:
        """The scene's things and the presets of a kind."""
        presets = (
            each["name"] for each in self.program.names.visible("preset") if self.codes[each["id"]]["kind"] == kind
        )
        return [*(thing.name for thing in self.named.values() if thing.kind == kind), *presets]

    def choices(self, kind: str) -> str:
        options = self.options(kind)
        return f"It can be {listed(options, most=30)}." if options else "Give its fields one by one."

    def lacking(self, value: Any, seen: set[Thing]) -> Iterator[str]:
        """The paths of the fields that have no default and were not given."""
        for thing in value if isinstance(value, tuple) else (value,):
            if isinstance(thing, Thing) and thing.kind and not thing.name and thing not in seen:
                seen.add(thing)
                yield from self.lacking_in(thing, seen)

    def lacking_in(self, thing: Thing, seen: set[Thing]) -> Iterator[str]:
        for name, declared in self.codes[thing.kind]["fields"].items():
            field = thing.fields[name]
            if field is None and not declared["optional"]:
                yield f"{thing.path}.{name}"
            elif declared["type"][0] == "kind":
                for each in field if isinstance(field, tuple) else (field,):
                    missing = list(self.lacking(each, seen))
                    whole = len(missing) and not each.preset and self.options(each.kind)
                    yield from [f"{each.path} (such as {whole[0]})"] if whole else missing

    def complete(self, value: Any) -> Any:
        if missing := list(self.lacking(value, set())):
            fail("missing-input", f"Give {listed(missing, 'and')}: there is no default.")
        return value


class _Starting:
    """A preset's own setting, already checked."""

    def __init__(self, node: Node, owner: str) -> None:
        self.node, self.owner = node, owner


def _title(path: str) -> str:
    """target.occupants.2 is "occupant 2"."""
    *rest, last = path.split(".")
    return in_words(f"{rest[-1].removesuffix('s')} {last}" if last.isdigit() and rest else last)
