"""Resolves bare names and the fields of things."""

from collections.abc import Iterator

from throwbook.base.problems import listed
from throwbook.base.tree import RULES, Node, only
from throwbook.compile.scope import BROKEN, Scope, Typed
from throwbook.compile.types import ANY_RESULT, Type, name_in
from throwbook.syntax.printer import expression as written


def constant(value: object) -> Node:
    return {"op": "constant", "value": value}


def _reading(op: str, declared: Node, at: Node, **keys: object) -> Typed:
    bounds = only(declared, "low", "high")
    node = {"op": op, "name": declared["name"], "optional": declared.get("optional", False), "at": at["at"]}
    if declared["type"].by:
        node.update(optional=False, absent="default" in declared["written"])
    return {**node, **bounds, **keys}, declared["type"]


def nearby(node: Node, scope: Scope) -> Typed | None:
    """An input or local name, or else a field of the thing in hand."""
    key = node["name"].lower()
    if local := scope.locals.get(key):
        scope.used_slots.add(local.slot)
        return _reading("slot", local.declared, node, slot=local.slot)
    for slot, kind in reversed(scope.things):
        if scope.catalogue.has_field(kind, key):
            return field_of(({"op": "slot", "slot": slot}, Type("kind", kind)), node, scope)
    return None


def is_known(node: Node, scope: Scope) -> bool:
    """Whether a bare name means something without a type to go by."""
    key = node["name"].lower()
    is_field = any(scope.catalogue.has_field(kind, key) for _, kind in scope.things)
    return key in scope.locals or is_field or _value(node, scope) is not None


def name(node: Node, scope: Scope, expected: Type | None) -> Typed:
    key, pack = node["name"].lower(), node["at"][0]
    expected = expected.item if expected else None
    members = scope.catalogue.members(expected.id) if expected and expected.sort == "scale" else {}
    is_result = expected is not None and expected.sort in ("outcome", "mixed")
    near = nearby(node, scope)
    if near and not (key in members and near[1] != expected) and not (is_result and not near[1].plain):
        return near
    if expected and key in members:
        return constant(members[key]), expected
    value = _value(node, scope)
    # Another pack's new value must not capture the name of a result.
    if value and not (is_result and value["pack"] != pack and ":" not in key):
        return _named_value(node, scope)
    if expected == ANY_RESULT:
        scope.outcomes[key] = None
        return constant(key), Type("outcome", scope.owner["id"])
    if expected and is_result:
        scope.compared_outcomes.append((expected, key, node["at"]))
        return constant(key), expected
    if expected and expected.sort == "kind" and scope.names.candidates("preset", key, pack):
        return preset(node, scope)
    scales = scope.catalogue.scales_with(key, pack) if not members else []
    if len(scales) == 1:
        return constant(scope.catalogue.members(scales[0])[key]), Type("scale", scales[0])
    if expected and expected.sort == "unknown":
        return BROKEN
    if scales:
        message = f"{node['name']} is in {listed(map(name_in, scales), 'and')}, and nothing here says which is meant."
        return scope.mistake(message, node["at"], code="ambiguous-name")
    if scope.names.candidates("preset", key, pack) and expected is None:
        return preset(node, scope)
    return _unknown(node, scope, expected, list(members.values()))


def _value(node: Node, scope: Scope) -> Node | None:
    return next(
        (each for each in scope.names.candidates("rule", node["name"], node["at"][0]) if each["is"] == "value"), None
    )


def _named_value(node: Node, scope: Scope) -> Typed:
    definition = scope.names.find("rule", node["name"], node["at"], "value", scope.report)
    code = definition and scope.definitions.formula(definition)
    if not definition or not code:
        return BROKEN
    scope.uses[definition["id"]] = None
    if code["rolls"]:
        scope.note_dice(node["at"])
    return {"op": "value", "id": definition["id"], "at": node["at"]}, code["type"]


def preset(node: Node, scope: Scope) -> Typed:
    definition = scope.names.find("preset", node["name"], node["at"], "preset", scope.report)
    code = definition and scope.definitions.formula(definition)
    if not definition or not code or not code["kind"]:
        return BROKEN
    scope.uses[definition["id"]] = None
    return {"op": "preset", "id": definition["id"], "at": node["at"]}, Type("kind", code["kind"])


def _unknown(node: Node, scope: Scope, expected: Type | None, members: list[str]) -> Typed:
    word, at = node["name"], node["at"]
    rules = [each for each in scope.names.candidates("rule", word, at[0]) if "removed_by" not in each]
    if rules and not members:
        hint = f"let outcome = {word}(...)" if rules[0]["is"] in RULES else f"{word}(...)"
        return scope.mistake(f"{word} takes brackets after it, as in `{hint}`.", at)
    if members:
        scope.report.unknown(f"{word} is not {expected}.", word, members, at, "It can be")
    elif word.lower() in ("total", "margin"):
        scope.report.error("unknown-name", f"{word} is known only after a task's throw or a table's roll.", at)
    else:
        scope.report.unknown(f"Nothing here is called {word}.", word, _names_in_reach(scope, at[0], expected), at)
    return BROKEN


def _names_in_reach(scope: Scope, pack: str, expected: Type | None) -> Iterator[str]:
    yield from (local.declared["name"] for local in scope.locals.values())
    yield from (name for _, kind in scope.things for name in scope.catalogue.field_names(kind))
    yield from (each["name"] for each in scope.names.visible("rule", pack) if each["is"] == "value")
    if expected and expected.sort == "kind":
        yield from (each["name"] for each in scope.names.visible("preset", pack))
    if expected and expected.sort == "flag":
        yield from ("yes", "no")


def field_of(owner: Typed, node: Node, scope: Scope) -> Typed:
    """`node` names a field of a thing, a key of a keyed field, or either of these for every item in a list."""
    of, type_ = owner
    key, catalogue = node["name"].lower(), scope.catalogue
    if type_.many and (type_.sort == "kind" or type_.by):
        slot = scope.new_slot()
        each, each_type = field_of(({"op": "slot", "slot": slot}, type_._replace(many=False)), node, scope)
        if each_type.many:
            return scope.mistake(f"Each {node['name']} is a list itself. Use `for each`.", node["at"])
        if of["op"] == "each" and type_.by:
            # The key is read from the field itself, which knows what an absent key stands for.
            each, each_type = field_of((of["value"], type_._replace(many=False)), node, scope)
            return {**of, "value": each}, each_type._replace(many=True)
        return {"op": "each", "of": of, "slot": slot, "value": each}, each_type._replace(many=True)
    if type_.by:
        members = catalogue.members(type_.by)
        if key in members:
            return entry(owner, constant(members[key]), node)
        message = f"{node['name']} is not {Type('scale', type_.by)}."
        scope.report.unknown(message, node["name"], members.values(), node["at"], "It can be")
        return BROKEN
    if type_.sort != "kind":
        return scope.mistake(f"{written(node['of'])} is {type_}, which has no fields.", node["at"], type_)
    if declared := catalogue.declared(type_.id).get(key):
        return _reading("field", declared, node, of=of, kind=type_.id)
    if part := catalogue.derived(type_.id).get(key):
        code = scope.definitions.derived_field(type_.id, part)
        reading = {"op": "derived", "of": of, "kind": type_.id, "name": part["name"], "at": node["at"]}
        return (reading, code["type"]) if code else BROKEN
    message = f"{str(type_).capitalize()} has no field called {node['name']}."
    scope.report.unknown(message, node["name"], catalogue.field_names(type_.id), node["at"], "It has")
    return BROKEN


def entry(keyed: Typed, key: Node, node: Node) -> Typed:
    of, type_ = keyed
    bounds = only(of, "low", "high")
    return {"op": "entry", "of": of, "key": key, "at": node["at"], **bounds}, type_.item
