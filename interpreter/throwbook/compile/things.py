"""Resolves kinds and presets."""

from throwbook.base import limits
from throwbook.base.problems import listed
from throwbook.base.tree import Node
from throwbook.compile.expressions import condition, need, resolve
from throwbook.compile.scope import Scope
from throwbook.compile.types import TEXT, Type


def declaration(declared: Node, scope: Scope, what: str) -> Node:
    """The checked form of a field or an input."""
    checked = {key: value for key, value in declared.items() if key != "written"}
    if "default" in declared["written"]:
        scope.no_dice = what
        keyed_or_not = {**declared, "type": declared["type"]._replace(by="")}
        checked["default"] = _starting_value(declared["written"]["default"], keyed_or_not, scope)
        scope.no_dice = ""
    return checked


def _starting_value(node: Node, declared: Node, scope: Scope) -> Node:
    type_, name, at = declared["type"], declared["name"], node["at"]
    if type_.many and type_.sort == "kind" and node["is"] == "number":
        if not 0 <= node["value"] <= limits.LIST_LENGTH:
            scope.mistake(f"A list has from 0 to the limit of {limits.LIST_LENGTH:,} items.", at, code="limit")
        return {"op": "blanks", "count": node["value"], "kind": type_.id, "at": at}
    value = need(node, scope, type_, name)
    if value["op"] == "constant" and type_.is_a("number", "scale") and not _within(value["value"], declared, scope):
        ends = [
            f"{word} {declared[end]}" for word, end in (("at least", "low"), ("at most", "high")) if end in declared
        ]
        scope.mistake(f"{name} is {listed(ends, 'and')}, so it cannot be {value['value']}.", at)
    return value


def _within(value: int | str, declared: Node, scope: Scope) -> bool:
    order = list(scope.catalogue.members(declared["type"].id).values()) if declared["type"].id else []
    if order and value not in order:
        return True
    ends = (declared.get("low", value), value, declared.get("high", value))
    ranks = [order.index(str(each)) if order else each for each in ends]
    return ranks == sorted(ranks)


def derived_field(part: Node, scope: Scope) -> Node:
    scope.things.append((scope.new_slot(), scope.owner["id"]))
    scope.no_dice = "a derived field"
    value, type_ = resolve(part["value"], scope)
    if "." in part["name"] or type_.by:
        type_ = scope.mistake("A derived field has a plain name and one value or list.", part["at"])[1]
    return {"value": value, "type": type_, "size": scope.size, "uses": list(scope.uses)}


def kind(scope: Scope) -> Node:
    definition, catalogue = scope.owner, scope.catalogue
    stored = catalogue.declared(definition["id"]).values()
    fields = {declared["name"]: declaration(declared, scope, "a field's default") for declared in stored}
    derived = {}
    for part in catalogue.derived(definition["id"]).values():
        if code := scope.definitions.derived_field(definition["id"], part):
            derived[part["name"]] = code
            scope.uses.update(dict.fromkeys(code["uses"]))
    thing = scope.new_slot()
    scope.things.append((thing, definition["id"]))
    scope.no_dice = "a `show` line"
    shows = []
    for part in catalogue.unique(
        (part for part in definition.get("body", ()) if part["is"] == "show"), definition
    ).values():
        test = {"test": condition(part["condition"], scope)} if "condition" in part else {}
        shows.append({"text": need(part["text"], scope, TEXT, "`show`"), **test})
    bulk = (
        len(fields)
        + len(derived)
        + len(shows)
        + sum(len(str(each.get("default", ""))) // 200 for each in fields.values())
    )
    return {"fields": fields, "derived": derived, "shows": shows, "bulk": bulk, "thing": thing, "size": scope.size}


def lineage(scope: Scope) -> Node:
    """A preset's kind, and the preset that it starts from, if any."""
    definition, names = scope.owner, scope.names
    base, at = definition["base"], definition["at"]
    presets = [each for each in names.candidates("preset", base, at[0]) if each is not definition]
    kinds = [each for each in names.candidates("type", base, at[0]) if each["is"] == "kind"]
    if not kinds and not presets:
        known = (
            each["name"]
            for space in ("type", "preset")
            for each in names.visible(space, at[0])
            if each["is"] != "scale"
        )
        scope.report.unknown(f"There is no kind or preset called {base}.", base, known, at)
        return {"kind": "", "base": ""}
    is_kind = kinds and not (presets and presets[0]["pack"] == at[0] != kinds[0]["pack"])
    found = names.find("type" if is_kind else "preset", base, at, "kind or preset", scope.report)
    if found and found["is"] == "kind":
        return {"kind": found["id"], "base": "", "generation": 1}
    parent = scope.definitions.formula(found) if found and found["is"] == "preset" else None
    if not found or not parent or not parent["kind"]:
        return {"kind": "", "base": ""}
    if parent["generation"] >= limits.DEFINITION_CHAIN:
        scope.mistake(
            f"Presets start from each other past the limit of {limits.DEFINITION_CHAIN} levels.", at, code="limit"
        )
        return {"kind": "", "base": ""}
    return {"kind": parent["kind"], "base": found["id"], "generation": parent["generation"] + 1}


def settings(kind_id: str, scope: Scope) -> Node:
    scope.no_dice = "a preset"
    parts = []
    for part in scope.owner.get("body", ()):
        if part["is"] == "setting":
            parts.append(part)
        else:
            scope.report.error("misplaced", "A preset only gives values to fields, as in `size = 3`.", part["at"])
    found = []
    for part in scope.catalogue.unique(parts, scope.owner).values():
        if declared := _field_at(part, kind_id, scope):
            found.append(
                {"path": part["name"], "value": _starting_value(part["value"], declared, scope), "at": part["at"]}
            )
    return {"settings": found, "size": scope.size}


def _field_at(part: Node, kind_id: str, scope: Scope) -> Node | None:
    catalogue, at = scope.catalogue, part["at"]
    declared: Node = {"name": scope.owner["name"], "type": Type("kind", kind_id)}
    for key in part["name"].split("."):
        type_ = declared["type"]
        is_item = type_.many and type_.sort == "kind" and key.isascii() and key.isdigit()
        if is_item or (type_.by and key.lower() in catalogue.members(type_.by)):
            declared = {**declared, "type": type_.item}
        elif type_.is_a("kind") and key.lower() in catalogue.declared(type_.id):
            declared = catalogue.declared(type_.id)[key.lower()]
        elif type_.is_a("kind") and key.lower() in catalogue.derived(type_.id):
            scope.mistake(f"{key} is worked out from other fields, so a preset cannot give it.", at)
            return None
        else:
            known = catalogue.field_names(type_.id) if type_.is_a("kind") else []
            if type_.sort != "unknown":
                known = list(catalogue.members(type_.by).values()) if type_.by else known
                scope.report.unknown(f"{declared['name']} has no {key}.", key, known, at, "It has")
            return None
    if declared["type"].by:
        scope.mistake(f"{part['name']} is {declared['type']}. Give them as in `= one: 1, other: 2`.", at)
        return None
    return declared
