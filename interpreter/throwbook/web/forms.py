"""Describes inputs and fields, so that the page can build a form for any pack."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset, Things
from throwbook.base.problems import Refused, ThrowbookError
from throwbook.base.tree import Node, heading, only
from throwbook.runtime.dice import GivenDice, OutOfDice
from throwbook.runtime.inputs import Inputs
from throwbook.runtime.things import Missing, Run, Thing, as_text, copied

_MOST_UNFOLDED = 10


def control(ruleset: Ruleset, declared: Node) -> Node:
    sort, id_, many, by = declared["type"]
    default = declared.get("default", {})
    return {
        **only(declared, "name", "title"),
        **(only(declared, "low", "high") if sort == "number" else {}),
        "sort": sort,
        "many": many,
        "kind": id_ if sort == "kind" else None,
        "keys": ruleset.codes[by]["members"] if by else None,
        "choices": describe.choices(ruleset, {**declared, "type": (sort, id_, many, "")}) if sort != "kind" else [],
        "default": as_text(default["value"]) if default.get("op") == "constant" else "",
        "required": describe.is_required(ruleset, declared),
        "optional": declared["optional"],
    }


def catalogue(ruleset: Ruleset) -> Node:
    rules = [
        {
            "name": ruleset.name_of(rule),
            "title": heading(rule),
            "pack": rule["pack"],
            "helper": describe.is_helper(rule),
            "inputs": [control(ruleset, given) for given in ruleset.codes[rule["id"]]["inputs"]],
        }
        for rule in ruleset.rules()
    ]
    kinds = {
        kind["id"]: {
            "name": ruleset.name_of(kind),
            "title": heading(kind),
            "fields": [control(ruleset, field) for field in ruleset.codes[kind["id"]]["fields"].values()],
            "presets": [
                {"name": ruleset.name_of(each), "title": heading(each)}
                for each in describe.presets_of(ruleset, kind["id"])
            ],
        }
        for kind in ruleset.definitions
        if kind["is"] == "kind"
    }
    return {"rules": rules, "kinds": kinds}


class _Watched(dict[str, Any]):
    """A thing's fields, which note the paths that are read."""

    def __init__(self, fields: dict[str, Any], path: str, reads: dict[str, Any], settled: set[str] | None) -> None:
        super().__init__(fields)
        self._path, self._reads, self._settled = path, reads, settled

    def __getitem__(self, key: str) -> Any:
        return self.get(key)

    def get(self, key: str, default: Any = None) -> Any:
        value = super().get(key, default)
        open_to_choice = self._settled is not None and key not in self._settled
        if not isinstance(value, (Thing, tuple)) and (open_to_choice or (value is None and key in self)):
            self._reads.setdefault(f"{self._path}.{key}", value)
        return value


def telling_fields(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None) -> list[Node]:
    """The fields worth asking for: those that bear on the first throw, and that no preset or scene has settled."""
    binder, reads = ruleset.binders[rule], dict[str, Any]()
    with suppress(ThrowbookError, Refused, Missing, OutOfDice, RecursionError):
        frame = binder.bind(inputs, things and copied(things))
        for slot, given in enumerate(binder.declared, 1):
            for thing, path, settled in list(_things_in(ruleset, frame[slot], given["name"], set())):
                thing.fields = _Watched(thing.fields, path, reads, settled)
        frame[0] = Run(GivenDice(()))
        ruleset.traced.rules[binder.rule](frame)
    declared = ((path, describe.declared_at(ruleset, binder.declared, path)) for path in reads)
    found = [{**control(ruleset, field), "name": path, "now": reads[path]} for path, field in declared if field]
    return sorted(found, key=lambda field: (field["name"].count(".") > 2, field["sort"] == "flag"))[:_MOST_UNFOLDED]


def _things_in(
    ruleset: Ruleset, value: Any, path: str, settled: set[str] | None
) -> Iterator[tuple[Thing, str, set[str] | None]]:
    """Each thing with its path, and the fields that its preset settles, or None if all are settled."""
    if isinstance(value, tuple) and value:
        yield from _things_in(ruleset, value[0], f"{path}.1", settled)
    elif isinstance(value, Thing) and path.count(".") < 5:
        preset, settled = (
            value.preset,
            None if value.name or settled is None else set(settled if not value.kind else ()),
        )
        while preset and settled is not None:
            settled |= {setting["path"].split(".")[0] for setting in ruleset.codes[preset]["settings"]}
            preset = ruleset.codes[preset]["base"]
        yield value, path, settled
        for name, field in value.fields.items():
            yield from _things_in(
                ruleset, field, f"{path}.{name}", None if settled is None or name in settled else set()
            )
