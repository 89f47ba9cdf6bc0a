"""Writes the loaded packs, with every overlay applied, as one `.rules.json` document."""

import json
from typing import Any

from throwbook.api.loading import load
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError, fail, listed
from throwbook.base.tree import NAMESPACES, RULES, Node, walk
from throwbook.base.version import FORMAT
from throwbook.exchange.tables import unique
from throwbook.packs.files import Draft
from throwbook.packs.names import qualified

_LAYERING_KEYS = {"at", "id", "pack", "changed_by", "amended_by", "added", "added_with", "removed", "replaces"}


def export_json(ruleset: Ruleset) -> str:
    for definition in ruleset.definitions:
        twins = ruleset.names.candidates(NAMESPACES[definition["is"]], definition["name"])
        if len(twins) > 1:
            names = listed(map(qualified, twins), "and")
            fail(
                "duplicate-name",
                f"One file cannot hold both {names}. Rename one, or export one pack.",
                definition["at"],
            )
    entries = [_flattened(definition, ruleset) for definition in ruleset.definitions]
    text = json.dumps({"format": FORMAT, "entries": entries}, indent=1) + "\n"
    _check_same_meaning(ruleset, text)
    return text


def _flattened(definition: Node, ruleset: Ruleset) -> Node:
    passed = {tuple(node["at"]): node for node in walk(ruleset.codes[definition["id"]]) if "arguments" in node}

    def copy(value: Any) -> Any:
        if not isinstance(value, dict):
            return [copy(item) for item in value] if isinstance(value, list) else value
        node = {key: copy(item) for key, item in value.items() if key not in _LAYERING_KEYS}
        for key in ("name", "base", "gives", "by"):
            if key in node:
                node[key] = [_bare(name) for name in node[key]] if isinstance(node[key], list) else _bare(node[key])
        if value.get("is") == "call" and (call := passed.get(tuple(value["at"]))):
            _name_arguments(node, call, ruleset)
        return node

    entry: Node = copy(definition)
    taken: set[str] = set()
    for part in entry.get("body", ()):
        if part["is"] == "DM" and (name := unique(part["name"].lower(), taken)) != part["name"].lower():
            part["name"] = name
    if entry["is"] in RULES and ruleset.notices:
        entry["notes"] = [*entry.get("notes", ()), *({"sort": "note", "text": notice} for notice in ruleset.notices)]
    return entry


def _bare(name: str) -> str:
    return name.rpartition(":")[2]


def _name_arguments(node: Node, call: Node, ruleset: Ruleset) -> None:
    """In one file no input is an overlay's, so each is passed by name, even those that passed by themselves."""
    inputs = ruleset.codes[call.get("rule") or call["id"]]["inputs"]
    names = [inputs[argument["slot"] - 1]["name"] for argument in call["arguments"]]
    unwritten = [{"is": "name", "name": name} for name in names[len(node["arguments"]) :]]
    values = [argument["value"] for argument in node["arguments"]] + unwritten
    node["arguments"] = [
        {"is": "argument", "name": name, "value": value} for name, value in zip(names, values, strict=True)
    ]


def _check_same_meaning(ruleset: Ruleset, text: str) -> None:
    """A bare name can come to mean something else once it shares a pack with every other."""

    def outline(of: Ruleset) -> list[list[Any]]:
        return [[node.get("op") for node in walk(of.codes[definition["id"]])] for definition in of.definitions]

    try:
        reloaded = load(Draft("export.rules.json", text))
    except ThrowbookError as error:
        fail(error.problems[0].code, f"These packs do not fit into one file. {error.problems[0].message}")
    for definition, before, after in zip(ruleset.definitions, outline(ruleset), outline(reloaded), strict=True):
        if list(filter(None, before)) != list(filter(None, after)):
            fail(
                "ambiguous-name",
                f"In one file, a name in {definition['name']} would change its meaning.",
                definition["at"],
            )
