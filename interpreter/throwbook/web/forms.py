"""Describes inputs and fields, so that the page can build a form for any pack."""

import re
from collections.abc import Collection, Sequence
from typing import TypedDict
from weakref import WeakKeyDictionary

from throwbook.api import browsing, describe, telling
from throwbook.api.describe import Declared, Heading
from throwbook.api.playing import Inputs, Things
from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import replace
from throwbook.base.words import name_key

_MOST_UNFOLDED = 10


class Control(TypedDict):
    name: str
    title: str | None
    sort: str
    low: int | str | None
    high: int | str | None
    many: bool
    kind: str | None
    keys: Sequence[str] | None
    choices: list[str]
    default: str
    required: bool
    optional: bool
    follows: bool
    """Left out, it is worked out from the other inputs or the scene."""


class RuleForm(TypedDict):
    name: str
    title: str
    pack: str
    helper: bool
    words: str
    """Those of its text, for the search."""
    inputs: list[Control]


class PresetChoice(TypedDict):
    name: str
    """With its pack, if a card or group has the bare name."""
    bare: str
    title: str


class KindForm(TypedDict):
    name: str
    title: str
    fields: list[Control]
    presets: list[PresetChoice]


def control(ruleset: Ruleset, declared: Declared, in_scene: bool = False) -> Control:
    type_ = declared.type
    return {
        "name": declared.name,
        "title": declared.title,
        "sort": type_.sort,
        "low": declared.low,
        "high": declared.high,
        "many": type_.many,
        "kind": type_.id if type_.sort == "kind" else None,
        "keys": ruleset.program.members[type_.by] if type_.by else None,
        "choices": [] if type_.sort == "kind" else describe.choices(ruleset, replace(declared, type=type_.item)),
        "default": telling.typed_default(declared),
        "required": describe.is_required(ruleset, declared, in_scene),
        "optional": declared.optional,
        "follows": declared.waits,
    }


_words: "WeakKeyDictionary[object, str]" = WeakKeyDictionary()
"""By each rule as it is written, which one build hands on to the next."""


def _words_of(ruleset: Ruleset, rule: Heading) -> str:
    if (words := _words.get(written := ruleset.written(rule))) is None:
        found = re.findall(r"[^\W\d_]{3,}", browsing.written_text(ruleset, rule).lower())
        _words[written] = words = " ".join(dict.fromkeys(found))
    return words


def _inputs_of(ruleset: Ruleset, rule: Heading) -> Sequence[Declared]:
    """Most tables have none, and so their code need not be decoded."""
    written = ruleset.written(rule)
    return ruleset.program.routines[rule.id].inputs if written.written_inputs or written.amended_by else ()


def rule_forms(ruleset: Ruleset, in_scene: bool) -> list[RuleForm]:
    return [
        {
            "name": ruleset.name_of(rule),
            "title": rule.words,
            "pack": rule.pack,
            "helper": rule.helper,
            "words": _words_of(ruleset, rule),
            "inputs": [control(ruleset, given, in_scene) for given in _inputs_of(ruleset, rule)],
        }
        for rule in ruleset.rules()
    ]


def kind_forms(ruleset: Ruleset, scene_names: Collection[str]) -> dict[str, KindForm]:
    taken = set(map(name_key, scene_names))

    def choice(preset: Heading) -> PresetChoice:
        name = f"{preset.pack}:{preset.name}" if name_key(preset.name) in taken else ruleset.name_of(preset)
        return {"name": name, "bare": ruleset.name_of(preset), "title": preset.words}

    return {
        kind.id: {
            "name": ruleset.name_of(kind),
            "title": kind.words,
            "fields": [control(ruleset, field) for field in ruleset.program.kinds[kind.id].fields if not field.helper],
            "presets": list(map(choice, describe.presets_of(ruleset, kind.id))),
        }
        for kind in ruleset.definitions
        if kind.sort == "kind"
    }


def unfolded(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None, also: Sequence[str]) -> list[Control]:
    """The fields to show beside the inputs: those that bear on the first throw, those given, and those in `also`.

    Each has as its default what it would be if its box were cleared.
    """
    roots = {path: value for path, value in inputs.items() if "." not in path}
    usual = {each.path: each.now for each in telling.telling_fields(ruleset, rule, roots, things)}
    now = {each.path: each.now for each in telling.telling_fields(ruleset, rule, inputs, things)}
    declared = {
        path: found
        for path in (*usual, *now, *also, *inputs)
        if "." in path and (found := describe.declared_at(ruleset, ruleset.routine(rule).inputs, path))
    }
    paths = sorted(declared, key=lambda path: (path.count(".") > 2, declared[path].type.sort == "flag"))
    return [
        {
            **control(ruleset, declared[path]),
            "name": path,
            "default": usual.get(path, "") if path in inputs else now.get(path, usual.get(path, "")),
            "required": False,
        }
        for place, path in enumerate(paths)
        if place < _MOST_UNFOLDED or path in inputs or path in also
    ]
