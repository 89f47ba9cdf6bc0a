"""From things back to a scene's data, changing only what they changed."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from itertools import count

from throwbook.base import limits
from throwbook.base.data import Yaml
from throwbook.base.problems import fail
from throwbook.base.words import as_text, name_key, whole_number
from throwbook.program.definitions import Digits
from throwbook.program.values import Thing, Value, Worded, reachable, things_in
from throwbook.runtime.building import BASE_KEY, DIGITS
from throwbook.scene.contents import Contents, KeyPath
from throwbook.scene.kept_fields import KeptFields
from throwbook.scene.scene_builder import TITLE_KEY, items_of, takes_title
from throwbook.scene.scene_text import Written, spelling

_DEEPEST = 8
"""How many nameless things may lie one inside another, well within what a file may nest."""


def name_shared_things(contents: Contents) -> Iterator[str]:
    """A nameless thing is written where it is held, so one that is held twice needs a name. Tells of each."""
    everything = reachable(contents.things.values())
    held = [(holder, each) for holder in everything for name in holder.links for each in things_in(holder.fields[name])]
    times, depths = Counter(thing for _, thing in held), dict[Thing, int]()
    taken, numbers = {*map(name_key, [*contents.written, *contents.things, *contents.groups])}, count(1)
    for holder, thing in held:
        if thing.name or not thing.kind:
            continue
        depths[thing] = depths.get(holder, 0) + 1
        if times[thing] > 1 or depths[thing] > _DEEPEST:
            stem = contents.ruleset.names.headings[thing.preset or thing.kind].name[: limits.NAME_LENGTH - 10]
            why = "is held in more than one place" if times[thing] > 1 else "lies too deep inside others"
            name = next(name for number in numbers if name_key(name := f"{stem}_{number}") not in taken)
            yield f"{thing.path} {why}, so it joins the scene as {name}."
            if thing.own_title == contents.builder.usual_title(thing):
                thing.own_title = ""
            thing.name, depths[thing] = name, 0
            contents.things[name_key(name)] = thing


def code_of(thing: Thing, digits: Digits) -> str:
    """Its fields as one word, with ? for each that no character stands for."""
    values = (thing.fields[name] for name in digits.fields)
    return "".join(DIGITS[each] if isinstance(each, int) and 0 <= each < len(DIGITS) else "?" for each in values)


def _text(value: Value) -> str:
    return "" if value is None else value.text if isinstance(value, Worded) else as_text(value)


class Saver:
    def __init__(self, contents: Contents) -> None:
        self.contents, self.program, self.builder = contents, contents.ruleset.program, contents.builder
        self._kept = KeptFields(contents)
        self._fresh: dict[str, Thing] = {}

    def data(self) -> Written:
        contents = self.contents
        written: dict[str, Written] = json.loads(json.dumps(contents.written))
        self._protect_names(written)
        for key, thing in contents.things.items():
            if key not in contents.as_written:
                written[thing.name] = self.stored(thing)
            elif not self.same_inside(contents.as_written[key], thing) or self._codes(thing):
                self._patch(written[thing.name], contents.as_written[key], thing, ("things", thing.name))
        data = dict(contents.scene.data)
        if written != contents.scene.things:
            data["things"] = {**written}
        if contents.groups != contents.scene.groups:
            data["groups"] = {name: [*members] for name, members in contents.groups.items()}
            if not contents.groups:
                del data["groups"]
        return data

    def check_reads_back(self, reopened: Contents) -> None:
        # The things that were read back have new origins.
        self._kept.forget()
        for key, thing in self.contents.things.items():
            if not self.same_inside(thing, reopened.things[key]):
                cause = "Some line gives its fields from inside another thing: move that line to the thing itself."
                message = f"{thing.name} would not read back as it should, so nothing was changed. {cause}"
                fail("yaml", message, self.contents.scene.at("things", thing.name))

    def _protect_names(self, written: dict[str, Written]) -> None:
        """A bare name is spelt out if it meant a preset and is now taken, or meant a group that has since grown."""
        contents = self.contents
        grown: dict[str, list[Yaml]] = {
            name_key(name): [*members]
            for name, members in contents.scene.groups.items()
            if not {*contents.groups.get(name, ())} <= {*members}
        }
        new = {*contents.things, *contents.builder.groups} - {
            *contents.as_written,
            *map(name_key, contents.scene.groups),
        }

        def protected(value: Yaml, path: KeyPath) -> Yaml:
            if isinstance(value, dict):
                return {key: protected(item, (*path, key)) for key, item in value.items()}
            if isinstance(value, list):
                places = ((item, (*path, index)) for index, item in enumerate(value))
                return [each for item, place in places for each in spelt_out(item, place)]
            items = spelt_out(value, path)
            return items if items != [value] and naming[path] else items[0]

        def spelt_out(value: Yaml, path: KeyPath) -> list[Yaml]:
            if isinstance(value, (dict, list)):
                return [protected(value, path)]
            words = [str(word) for word in items_of(value)]
            if path not in naming or changed.isdisjoint(map(name_key, words)):
                return [value]
            meant = (grown.get(name_key(word), [{BASE_KEY: word} if name_key(word) in new else word]) for word in words)
            return [each for some in meant for each in some]

        naming, changed = contents.naming, {*new, *grown}
        for name in dict.fromkeys(str(path[1]) for path in naming if changed and path[1] in written):
            written[name] = {key: protected(item, ("things", name, key)) for key, item in written[name].items()}

    # Comparing

    def fresh(self, thing: Thing) -> Thing:
        """A new one of its kind or preset, with the defaults that read other fields not yet worked out."""
        base = thing.preset or thing.kind
        if base not in self._fresh:
            self._fresh[base] = self.contents.ruleset.machine.builder().make(base)
        return self._fresh[base]

    def _title(self, thing: Thing) -> str:
        return "" if thing.own_title == self.builder.usual_title(thing) else thing.own_title

    def same(self, one: Value, other: Value) -> bool:
        """Whether the two would be written alike."""
        if isinstance(one, tuple) and isinstance(other, tuple):
            return len(one) == len(other) and all(map(self.same, one, other))
        if not isinstance(one, Thing) or not isinstance(other, Thing):
            return one == other or (Thing not in (type(one), type(other)) and _text(one) == _text(other))
        if one.name or other.name:
            return one.name == other.name
        return self._kept.of(one) == self._kept.of(other) and self.same_inside(one, other)

    def same_inside(self, one: Thing, other: Thing) -> bool:
        if (one.kind, one.preset, one.unsettled, one.own_title) != (
            other.kind,
            other.preset,
            other.unsettled,
            other.own_title,
        ):
            return False
        if not one.kind:
            return all(_text(_entry(one, key)) == _text(_entry(other, key)) for key in {**one.fields, **other.fields})
        return all(
            value == other.fields[name] or self.same(value, other.fields[name]) for name, value in one.fields.items()
        )

    # Writing

    def base_name(self, thing: Thing) -> str:
        ruleset = self.contents.ruleset
        return ruleset.name_of(ruleset.names.headings[thing.preset or thing.kind])

    def stored(self, thing: Thing) -> Written:
        """What it is, the fields in which it differs from a new one, and those of packs that are off."""
        written = self._patch({BASE_KEY: self.base_name(thing)}, self.fresh(thing), thing, ())
        return written | self._kept.of(thing)

    def _plain(self, value: Value) -> Yaml:
        if isinstance(value, tuple):
            return [self._plain(item) for item in value]
        return (value.name or self.stored(value)) if isinstance(value, Thing) else _text(value)

    def _codes(self, thing: Thing) -> list[Digits]:
        """The `digits` words that the thing has been given and that the file does not have yet."""
        written = self.contents.written.get(thing.name, {})
        given = (
            each
            for each in self.program.kinds[thing.kind].digits
            if (thing.path, each.name.lower()) in self.builder.codes_given
        )
        return [each for each in given if spelling(written, each.name) not in written]

    def _patch(self, written: Written, before: Thing, after: Thing, path: KeyPath) -> Written:
        """Changes `written` as the thing changed, in its author's spelling, and leaves its other keys alone."""
        kind = self.program.kinds[after.kind]
        if self._title(before) != self._title(after) and takes_title(kind):
            written[spelling(written, TITLE_KEY)] = self._title(after)
        coded = self._patch_codes(written, before, after)
        for field in kind.fields:
            was, now = before.fields[field.name], after.fields[field.name]
            # A default that read another field is pinned, so that it does not move with that field.
            pinning = field.name in before.unsettled and (now is not None or field.type.sort != "text")
            if field.name in coded or (not pinning and self.same(was, now)):
                continue
            key = spelling(written, field.name)
            dotted = [each for each in written if name_key(each).startswith(f"{field.name.lower()}.")]
            if field.type.by and isinstance(was, Thing) and isinstance(now, Thing):
                members = self.program.members[field.type.by]
                changed = [
                    each
                    for each in members
                    if (was.fields.get(each) is None and pinning and now.absent is not None)
                    or was.fields.get(each) != now.fields.get(each)
                ]
                _patch_entries(
                    written,
                    key,
                    {each: _text(_entry(now, each) if pinning else now.fields.get(each)) for each in changed},
                )
                continue
            for each in dotted:
                # An unknown field of a nameless thing is written again inside it.
                if (*path, each) in self.contents.unknown and any(one.name for one in things_in(was)):
                    message = f"Nothing was changed, since {each} may be a field of a thing that has a name of its own."
                    fail(
                        "yaml",
                        message,
                        self.contents.scene.at(*path, each),
                        advice="Move that line to the thing itself.",
                    )
                del written[each]
            written[key] = self._merged(written.get(key), None if dotted else was, now, (*path, key))
        return written

    def _patch_codes(self, written: Written, before: Thing, after: Thing) -> set[str]:
        """Keeps each `digits` word right, and gives the fields that it has seen to."""
        coded: set[str] = set()
        for digits in self.program.kinds[after.kind].digits:
            key, code = spelling(written, digits.name), code_of(after, digits)
            moved = any(before.fields[name] != after.fields[name] for name in digits.fields)
            if moved if key in written else digits in self._codes(after):
                written[key] = code.replace("?", "0")
                for name, digit in zip(digits.fields, code, strict=True):
                    coded.add(name)
                    if digit == "?":
                        written[spelling(written, name)] = _text(after.fields[name])
                    else:
                        written.pop(spelling(written, name), None)
        return coded

    def _merged(self, written: Yaml | None, before: Value, after: Value, path: KeyPath) -> Yaml:
        if isinstance(after, tuple):
            return self._merged_list(written, before, after, path)
        if not isinstance(after, Thing) or after.name or not isinstance(written, dict):
            return self._plain(after)
        if not isinstance(before, Thing) or before.name or before.preset != after.preset:
            return self.stored(after)
        is_the_same = self._kept.of(before) == self._kept.of(after)
        return self._patch(written, before, after, path) if is_the_same else self.stored(after)

    def _merged_list(self, written: Yaml | None, before: Value, after: tuple[Value, ...], path: KeyPath) -> list[Yaml]:
        if isinstance(written, dict):
            keys = {whole_number(key): key for key in written}
            places = ((keys.get(place, ""), item) for place, item in enumerate(after, 1))
            return [self._merged(written.get(key), None, item, (*path, key)) for key, item in places]
        groups = {name_key(name) for name in self.contents.scene.groups}
        if not (isinstance(written, list) and isinstance(before, tuple) and groups.isdisjoint(map(name_key, written))):
            return [self._plain(item) for item in after]
        # A nameless thing keeps its label wherever it moves in the list, and so keeps what is written of it.
        origins = {_identity(item): place for place, item in enumerate(before) if len(before) == len(written)}
        merged: list[Yaml] = []
        for item in after:
            place = origins.pop(_identity(item), None)
            if place is None:
                merged.append(self._plain(item))
            elif self.same(before[place], item):
                merged.append(written[place])
            else:
                merged.append(self._merged(written[place], before[place], item, (*path, place)))
        return merged


def _identity(value: Value) -> Value:
    return value.path if isinstance(value, Thing) else value


def _entry(entries: Thing, key: str) -> Value:
    return entries.absent if entries.fields.get(key) is None else entries.fields[key]


def _patch_entries(written: Written, key: str, changed: dict[str, str]) -> None:
    """An entry that is gone is written as empty, since its preset may supply one."""
    for member, text in changed.items():
        if (dotted := spelling(written, f"{key}.{member}")) in written:
            written[dotted] = text
        elif isinstance(entries := written.get(key), dict):
            entries[spelling(entries, member)] = text
        else:
            written[key] = {member: text}
