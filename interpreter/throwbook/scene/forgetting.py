"""Rules remember a thing by its name, as text in `helper` fields. That must not pass to the next of that name."""

from collections.abc import Iterator, Set

from throwbook.base.words import listed, name_key
from throwbook.program.code import Declared
from throwbook.program.values import Thing, Value, reachable, things_in
from throwbook.scene.contents import Contents


def forget(contents: Contents, keys: Set[str]) -> Iterator[str]:
    """Drops the records that have one of these names, and takes the names out of any other helper field."""
    yield from _drop_records(contents, keys)
    for thing, field in _helper_fields(contents):
        if names := _names_in(thing, field, keys):
            if isinstance(held := thing.fields[field.name], tuple):
                thing.fields[field.name] = tuple(each for each in held if each not in names)
            else:
                thing.fields[field.name] = None if field.optional else ""
            yield f"Took {listed(names, 'and')} out of {thing.path}.{field.name}."


def _drop_records(contents: Contents, keys: Set[str]) -> Iterator[str]:
    """A record is a nameless thing in a helper list, which has only helper fields itself."""

    def names_of(item: Thing) -> list[str]:
        fields = contents.ruleset.program.kinds[item.kind].fields
        is_record = not item.name and all(field.helper for field in fields)
        return [name for field in fields for name in _names_in(item, field, keys)] if is_record else []

    for holder, field in _helper_fields(contents):
        if isinstance(held := holder.fields[field.name], tuple):
            stale: dict[Value, list[str]] = {item: names for item in things_in(held) if (names := names_of(item))}
            if stale:
                holder.fields[field.name] = tuple(item for item in held if item not in stale)
                named = dict.fromkeys(name for names in stale.values() for name in names)
                yield f"Forgot what {holder.path}.{field.name} had about {listed(named, 'and')}."


def _helper_fields(contents: Contents) -> Iterator[tuple[Thing, Declared]]:
    kinds, things = contents.ruleset.program.kinds, reachable(contents.things.values())
    return ((thing, field) for thing in things if thing.kind for field in kinds[thing.kind].fields if field.helper)


def _names_in(thing: Thing, field: Declared, keys: Set[str]) -> list[str]:
    held = thing.fields[field.name] if field.type.sort == "text" else ()
    items = held if isinstance(held, tuple) else (held,)
    return [each for each in items if isinstance(each, str) and name_key(each) in keys]
