"""Tells a typed input that only echoes the scene, such as a range, from one that overrides it."""

from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import suppress

from throwbook.base.problems import ThrowbookError
from throwbook.base.words import name_key
from throwbook.program.values import Thing, Things, Value, copied
from throwbook.runtime.binding import Binding
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Input, Inputs, is_mapping
from throwbook.scene.contents import Contents
from throwbook.scene.rolling import inputs_of_each


def among(inputs: Inputs, kept: Collection[str], rule: str, before: Contents, after: Things) -> Iterator[str]:
    """The echoes among a roll's inputs. `kept` has those that set a field of one of the scene's things."""
    binder = before.ruleset.binders[rule]
    rest = {path: value for path, value in inputs.items() if path not in kept}
    # A fresh thing with fields of its own is more than any default says.
    detailed = {name_key(path.partition(".")[0]) for path in rest if _gives_fields(path, rest[path])}
    for path in rest:
        slot = binder.slots.get(name_key(path))
        declared = None if slot is None else binder.inputs[slot]
        if not declared or not declared.waits or declared.type.by or name_key(path) in detailed:
            continue
        typed = values_of(path, rest, rule, before)
        # A rule may remember a plain value. A thing that it makes the default was still a choice.
        moments = [(rest, after)] * (declared.type.sort != "kind") + [(inputs, before.things)]
        defaults = (values_of(path, without(given, [path]), rule, before, things) for given, things in moments)
        if any(typed == each - {None} for each in defaults):
            yield path


def values_of(name: str, inputs: Inputs, rule: str, contents: Contents, things: Things | None = None) -> set[Hashable]:
    """What an input comes to, for each of those who roll, in a form that compares across copies. None is unknown."""
    binder, things = contents.ruleset.binders[rule], things or contents.things
    changes, found = any(_gives_fields(*each) for each in inputs.items()), set[Hashable]()
    with suppress(ThrowbookError, Missing, RecursionError):
        for one in inputs_of_each(contents, rule, inputs):
            binding = Binding(binder, copied(things) if changes else things, Run())
            found.add(_comparable(binding.value_of(one, binder.slots[name_key(name)])))
        return found
    return {None}


def without(inputs: Inputs, paths: Iterable[str]) -> dict[str, Input]:
    """An input takes its fields along."""
    keys = set(map(name_key, paths))
    return {path: value for path, value in inputs.items() if keys.isdisjoint(map(name_key, (path, path.split(".")[0])))}


def _gives_fields(path: str, value: Input) -> bool:
    if isinstance(value, (list, tuple)):
        return "." in path or any(_gives_fields(path, item) for item in value)
    return "." in path or is_mapping(value)


def _comparable(value: Value) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_comparable, value))
    # Every fresh thing has the input's name as its path.
    return (value.path.lower(), value.preset or value.kind) if isinstance(value, Thing) else value
