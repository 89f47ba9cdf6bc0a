"""Adding, changing and removing things. Each gives the lines that the referee should be told."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count as counting
from itertools import islice

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.words import DASHES, as_text, did_you_mean, listed, name_key, split_names, whole_number
from throwbook.program.code import Declared
from throwbook.program.values import Thing, Value, spoken, things_in
from throwbook.runtime.typed_values import Input, Inputs, quoted
from throwbook.scene.contents import Contents
from throwbook.scene.kept_fields import cleared, still_named
from throwbook.scene.scene_builder import items_of, whole
from throwbook.scene.scene_text import spelling

_SIGNS = ("+", *DASHES)


def add(contents: Contents, names: str, base: str, fields: Inputs, count: int | None) -> list[str]:
    heading = contents.base(base)
    if heading is None:
        hint = did_you_mean(base, contents.bases(), "There are")
        fail("unknown-name", f"There is no kind or preset called {base}.{hint}")
    if count is not None and not 0 < count <= limits.LIST_LENGTH:
        fail("limit", f"A group can have from 1 to the limit of {limits.LIST_LENGTH:,} members.")
    taken, made = set(map(name_key, contents.written)), list[Thing]()
    for name in split_names(names):
        if name_key(name) in taken:
            fail("duplicate-name", f"The scene already has {name}.")
        if count is None:
            made.append(contents.make(name, heading))
            continue
        if name_key(name) not in contents.builder.groups:
            contents.check_free(name)
        name = spelling(contents.groups, name)
        numbered = (f"{name}{'_' * name[-1].isdigit()}{number}" for number in counting(1))
        members = list(islice((each for each in numbered if name_key(each) not in taken), count))
        made += [contents.make(member, heading) for member in members]
        contents.set_group(name, [*contents.groups.get(name, ()), *members])
    return [line for thing in made for line in _give(contents, thing, fields)]


def set_(contents: Contents, fields: Inputs) -> list[str]:
    given: dict[Thing, dict[str, Input]] = {}
    lines: list[str] = []
    # What is said of one member wins over what is said of its group.
    for path in sorted(fields, key=lambda path: name_key(path.partition(".")[0]) in contents.things):
        names, dot, inner = path.partition(".")
        if not dot:
            fail("bad-input", f"Say which thing and which field, as in NAME.{path}={as_text(fields[path])}.")
        things = dict.fromkeys(thing for name in split_names(names) for thing in contents.named(name))
        if fields[path] in ("", None) and (had := [each for each in things if cleared(contents, each, inner)]):
            lines.append(f"Cleared {listed([f'{each.path}.{inner}' for each in had], 'and')}.")
            continue
        for thing in things:
            own = given.setdefault(thing, {})
            if inner in own and inner.endswith(_SIGNS):
                fail("bad-input", f"{thing.name}.{inner}= is given twice.")
            own[inner] = fields[path]
    return [*lines, *(line for thing, own in given.items() for line in _give(contents, thing, own))]


def changed_since(before: Mapping[Thing, Mapping[str, Value]]) -> list[tuple[Thing, str, Value]]:
    """Each field that now has another value, with that value."""
    changed = ((thing, was) for thing, was in before.items() if thing.fields != was)
    return [(thing, key, now) for thing, was in changed for key, now in thing.fields.items() if now != was.get(key)]


def overruled(given: Iterable[tuple[Thing, str, Value]]) -> list[str]:
    return [
        f"{thing.path}.{key} is {spoken(thing.fields[key])}, and not {spoken(value)}, since a `when` line sets it."
        for thing, key, value in given
        if value is not None and thing.fields[key] != value
    ]


def _give(contents: Contents, thing: Thing, fields: Inputs) -> Iterator[str]:
    builder = contents.builder
    paths = sorted(fields, key=lambda path: builder.turn(thing, path))
    for path in paths:
        if not path.endswith(_SIGNS):
            refuse_signed(contents, thing, path, fields[path])
            builder.assign(thing, path.split("."), fields[path])
    builder.finish(thing)
    for path in paths:
        if path.endswith(_SIGNS):
            yield from _adjust(contents, thing, path[:-1].strip(), path.endswith("+"), fields[path])
    builder.finish(thing, complete=True)


def refuse_signed(contents: Contents, thing: Thing, path: str, value: Input) -> None:
    """Whoever writes +5 for something that is never negative probably means 5 more."""
    number = whole_number(value)
    if not isinstance(value, str) or number is None or not value.strip().startswith(_SIGNS):
        return
    declared = contents.builder.declared_at(whole(thing), path.split("."))
    if declared and declared.type.is_a("number") and isinstance(declared.low, int) and declared.low >= 0:
        sign, verb = ("+", "add") if "+" in value else ("-", "take off")
        size, name = abs(number), f"{thing.path}.{path}"
        ways = f"Set {name}{sign}={size} to {verb} {size}, or {name}={size} to make it {size}."
        fail("bad-input", f"{name} is never negative, so {value.strip()} could mean two things. {ways}")


def _adjust(contents: Contents, thing: Thing, path: str, adding: bool, value: Input) -> Iterator[str]:
    builder, keys, name = contents.builder, path.split("."), f"{thing.path}.{path}"
    declared = builder.declared_at(whole(thing), keys)
    if declared is None:
        # This fails, with the message that names the nearest field.
        return builder.assign(thing, keys, value)
    current, sign = _value_at(thing, keys), "+=" if adding else "-="
    if declared.type.many:
        return _adjust_list(contents, thing, keys, declared, adding, value)
    if not declared.type.is_a("number"):
        fail("bad-input", f"{name} is not a number or a list, so it takes = and not {sign}.")
    amount = whole_number(value)
    if amount is None:
        fail("bad-input", f"{name}{sign} takes a whole number, and not {quoted(value)}.")
    if not isinstance(current, int):
        fail("bad-input", f"{name} is not known, so it takes = and not {sign}.")
    total = bounded = current + (amount if adding else -amount)
    bounded = max(bounded, declared.low) if isinstance(declared.low, int) else bounded
    bounded = min(bounded, declared.high) if isinstance(declared.high, int) else bounded
    builder.assign(thing, keys, bounded)
    if bounded != total:
        yield f"{name} stops at {bounded}."


def _adjust_list(
    contents: Contents, thing: Thing, keys: list[str], field: Declared, adding: bool, value: Input
) -> None:
    builder, name = contents.builder, ".".join([thing.path, *keys])
    holder, current = _value_at(thing, keys[:-1]), _value_at(thing, keys)
    if not isinstance(holder, Thing):
        fail("bad-input", f"There is no {name}.")
    items = list(current) if isinstance(current, tuple) else []
    given = builder.value(value if whole_number(value) is not None else items_of(value), field, name)
    for item in given if isinstance(given, tuple) else ():
        if adding and isinstance(item, Thing) and item in items:
            fail("bad-input", f"{name} already has {item.path}.")
        if not adding and item not in items:
            fail("bad-input", f"{name} does not have {spoken(item)}.")
        items.append(item) if adding else items.remove(item)
    builder.put(holder, field.name, tuple(items))


def _value_at(value: Value, keys: Sequence[str]) -> Value:
    for key in keys:
        if isinstance(value, tuple):
            place = whole_number(key) or 0
            value = value[place - 1] if 0 < place <= len(value) else None
        elif isinstance(value, Thing):
            held = value.fields.get(spelling(value.fields, key))
            value = value.absent if held is None else held
        else:
            return None
    return value


def remove(contents: Contents, names: Sequence[str], force: bool) -> list[str]:
    """Also takes them out of the lists and groups that hold them. A group goes with all its members."""
    from throwbook.scene.forgetting import forget

    written, keys = set(map(name_key, contents.written)), set[str]()
    for name in split_names(*names):
        if name_key(name) not in written:
            contents.named(name)
        keys.update(map(name_key, [name, *contents.groups.get(spelling(contents.groups, name), ())]))
    gone = {contents.things.pop(key) for key in keys if key in contents.things}
    contents.written = {name: each for name, each in contents.written.items() if name_key(name) not in keys}
    for name, members in list(contents.groups.items()):
        contents.set_group(name, [each for each in members if name_key(each) not in keys])
        if name_key(name) in keys or (members and not contents.groups[name]):
            del contents.groups[name]
            keys.add(name_key(name))
    lines = [line for holder in contents.things.values() for line in _let_go(holder, gone, set())]
    lines += forget(contents, keys)
    dangling = list(still_named(keys, contents))
    if dangling and not force:
        ways = "Switch that pack on first, or the scene may not open with it. Add --force to go ahead."
        message = f"{' '.join(dangling[:5])} Nothing was changed. {ways}"
        fail("would-overwrite", message, advice="Name the pack with --with.")
    return [*lines, *dangling]


def _let_go(holder: Thing, gone: set[Thing], seen: set[Thing]) -> Iterator[str]:
    seen.add(holder)
    for field, value in holder.fields.items():
        if isinstance(value, Thing) and value in gone:
            fail("bad-input", f"{value.name} is {holder.path}.{field}. Change that, or remove both together.")
        if isinstance(value, tuple) and (leaving := [each.name for each in things_in(value) if each in gone]):
            holder.fields[field] = tuple(each for each in value if each not in gone)
            yield f"Took {listed(leaving, 'and')} out of {holder.path}.{field}."
        for each in things_in(value):
            if not each.name and each not in seen:
                yield from _let_go(each, gone, seen)
