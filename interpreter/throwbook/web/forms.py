"""Describes inputs and fields, so that the page can build a form for any pack."""

from collections.abc import Sequence
from typing import TypedDict

from throwbook.api import describe, telling
from throwbook.api.describe import Declared
from throwbook.api.playing import Inputs, Things
from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import replace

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


class RuleForm(TypedDict):
    name: str
    title: str
    pack: str
    helper: bool
    inputs: list[Control]


class PresetChoice(TypedDict):
    name: str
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
    }


def rule_forms(ruleset: Ruleset, in_scene: bool) -> list[RuleForm]:
    return [
        {
            "name": ruleset.name_of(rule),
            "title": rule.words,
            "pack": rule.pack,
            "helper": rule.helper,
            "inputs": [control(ruleset, given, in_scene) for given in ruleset.program.routines[rule.id].inputs],
        }
        for rule in ruleset.rules()
    ]


def kind_forms(ruleset: Ruleset) -> dict[str, KindForm]:
    return {
        kind.id: {
            "name": ruleset.name_of(kind),
            "title": kind.words,
            "fields": [control(ruleset, field) for field in ruleset.program.kinds[kind.id].fields if not field.helper],
            "presets": [
                {"name": ruleset.name_of(each), "title": each.words} for each in describe.presets_of(ruleset, kind.id)
            ],
        }
        for kind in ruleset.definitions
        if kind.sort == "kind"
    }


def unfolded(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None) -> list[Control]:
    """The fields to show beside the inputs, each with its present value as its default."""
    found: list[Control] = [
        {**control(ruleset, declared), "name": path, "default": now, "required": False}
        for path, declared, now in telling.telling_fields(ruleset, rule, inputs, things)
    ]
    return sorted(found, key=lambda field: (field["name"].count(".") > 2, field["sort"] == "flag"))[:_MOST_UNFOLDED]
