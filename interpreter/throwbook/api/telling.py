"""Finds the fields that are worth asking for before a roll."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Refused, ThrowbookError
from throwbook.base.words import as_text
from throwbook.program.code import Const, Declared
from throwbook.program.effects import Cell
from throwbook.program.values import Thing, Things, Value, copied, plain, spoken
from throwbook.runtime.draws import GivenDice, OutOfDice
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Inputs
from throwbook.runtime.watching import WatchedFields

_DEEPEST = 5


class Telling(NamedTuple):
    path: str
    declared: Declared
    now: str
    """Its value as it would be typed. Empty if it is unknown."""


class _Found(NamedTuple):
    path: str
    settled: set[str] | None
    """The fields that its preset settles, or None if all are settled."""
    fields: dict[str, Value]


def telling_fields(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None) -> Iterator[Telling]:
    """Those that bear on the first throw, and that no preset or scene has settled."""
    binder, run = ruleset.binders[rule], Run()
    read: dict[Cell, None] = {}
    found: dict[Thing, _Found] = {}
    with suppress(ThrowbookError, Refused, Missing, OutOfDice, RecursionError):
        frame = binder.bind(inputs, things and copied(things), run)
        for given, value in zip(binder.inputs, frame, strict=True):
            _find(ruleset, value, given.name, set(), found)
        for thing in found:
            thing.fields = WatchedFields(thing, read)
        run.dice = GivenDice(())
        ruleset.traced.callable[binder.routine.id](frame, run)
    for thing, key in read:
        path, settled, fields = found[thing]
        value = thing.absent if fields.get(key) is None else fields[key]
        open_to_choice = (settled is not None and key not in settled) or (value is None and key in fields)
        declared = describe.declared_at(ruleset, binder.inputs, f"{path}.{key}")
        if declared and open_to_choice and not isinstance(value, (Thing, tuple)):
            yield Telling(f"{path}.{key}", declared, typed(value))


def _find(ruleset: Ruleset, value: Value, path: str, settled: set[str] | None, found: dict[Thing, _Found]) -> None:
    if isinstance(value, tuple) and value:
        _find(ruleset, value[0], f"{path}.1", settled, found)
    elif isinstance(value, Thing) and value not in found and path.count(".") < _DEEPEST:
        presets = (ruleset.program.presets[id_] for id_ in ruleset.program.lineage(value.preset))
        own = (
            None if value.name or settled is None else {each.path[0] for preset in presets for each in preset.settings}
        )
        found[value] = _Found(path, own, dict(value.fields))
        for name, field in value.fields.items():
            _find(ruleset, field, f"{path}.{name}", None if own is None or name in own else set(), found)


def typed(value: Value) -> str:
    """A value as it would be typed. A list of things that have no names is typed as their number."""
    if isinstance(value, tuple):
        nameless = any(isinstance(each, Thing) and not each.name for each in value)
        return str(len(value)) if nameless else ", ".join(map(typed, value))
    return value.name if isinstance(value, Thing) else "" if value is None else as_text(plain(value))


def typed_default(declared: Declared) -> str:
    """Empty, unless it is always the same."""
    return typed(declared.default.value) if isinstance(declared.default, Const) else ""


def typed_fields(ruleset: Ruleset, thing: Thing, path: str) -> dict[str, str]:
    """By path, with each entry of a keyed field. A nameless thing goes by its preset, or in a list by its path."""
    found: dict[str, str] = {}
    for name, value in thing.fields.items():
        if isinstance(value, Thing) and not value.kind:
            found |= {f"{name}.{key}": typed(entry) for key, entry in value.fields.items()}
        elif isinstance(value, Thing) and value.preset and not value.name:
            found[name] = ruleset.name_of(ruleset.names.headings[value.preset])
        elif isinstance(value, tuple):
            found[name] = ", ".join(
                f"{path}.{name}.{place}" if isinstance(item, Thing) and not item.name else typed(item)
                for place, item in enumerate(value, 1)
            )
        else:
            found[name] = typed(value)
    return found


def filled_in(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None) -> dict[str, str]:
    """What the inputs that were left out take from the other inputs or the scene, in words."""
    run = Run()
    with suppress(ThrowbookError, Refused, Missing, OutOfDice, RecursionError):
        ruleset.binders[rule].bind(inputs, things and copied(things), run)
    filled = ((step["name"], step["value"]) for step in run.trace if step["step"] == "filled")
    return {name: spoken(tuple(value) if isinstance(value, list) else value) for name, value in filled}
