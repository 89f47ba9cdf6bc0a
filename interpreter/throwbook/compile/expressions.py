"""Resolves an expression to its checked form and its type."""

from collections.abc import Callable

from throwbook.base import limits
from throwbook.base.problems import listed
from throwbook.base.tree import RULES, Node
from throwbook.compile import references
from throwbook.compile.references import constant
from throwbook.compile.scope import BROKEN, Scope, Typed
from throwbook.compile.types import FLAG, NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax.printer import expression as written

_NAMED = ("scale", "outcome", "mixed")


def resolve(node: Node, scope: Scope, expected: Type | None = None) -> Typed:
    """`expected` only decides what a bare name means. `need` also insists on it."""
    return _RESOLVERS[node["is"]](node, scope, expected)


def need(node: Node, scope: Scope, wanted: Type, what: str) -> Node:
    return fit(resolve(node, scope, wanted), wanted, node, scope, what)


def fit(found: Typed, wanted: Type, node: Node, scope: Scope, what: str) -> Node:
    code, type_ = found
    if type_ == wanted or (type_.is_a("outcome") and wanted.is_a("outcome")):
        return code
    if type_.is_a("outcome") and wanted.is_a("scale"):
        scope.compared_outcomes.append((type_, wanted.id, node["at"]))
        return {"op": "member", "of": code, "scale": wanted.id}
    if wanted.many and type_ == wanted.item:
        return {"op": "list", "items": [code]}
    message = f"{what} takes {wanted}, but {written(node)[:80]} is {type_}."
    return scope.mistake(message, node["at"], type_, wanted)[0]


def condition(node: Node, scope: Scope) -> Node:
    return need(node, scope, FLAG, "A condition")


def ranked(code: Node, type_: Type) -> Node:
    return {"op": "rank", "of": code, "scale": type_.id} if type_.sort == "scale" else code


def _text(node: Node, scope: Scope, _: Type | None = None) -> Typed:
    parts = []
    for part in node["parts"]:
        code, type_ = (constant(part), TEXT) if isinstance(part, str) else resolve(part, scope)
        if type_.by:
            scope.mistake(f"{written(part)} is {type_}. Name one of them.", part["at"])
        parts.append(code if type_ == TEXT else {"op": "words", "of": code})
    if all(part["op"] == "constant" for part in parts):
        return constant("".join(str(part["value"]) for part in parts)), TEXT
    return {"op": "text", "parts": parts, "at": node["at"]}, TEXT


def _dice(node: Node, scope: Scope, _: Type | None) -> Typed:
    count, at = node["count"], node["at"]
    scope.note_dice(at)
    count = constant(count) if isinstance(count, int) else need(count, scope, NUMBER, "A count of dice")
    if count["op"] == "constant" and count["value"] > limits.DICE_COUNT:
        return scope.mistake(f"That is more than the limit of {limits.DICE_COUNT:,} dice.", at, code="limit")
    if not 0 < node["sides"] <= limits.DICE_SIDES:
        return scope.mistake(f"A die has from 1 to the limit of {limits.DICE_SIDES:,} sides.", at, code="limit")
    if "keep" in node and count["op"] == "constant" and node["kept"] > count["value"]:
        return scope.mistake(f"{node['kept']} dice cannot be kept out of {count['value']}.", at)
    pool = {"sides": node["sides"], "keep": node.get("keep", ""), "kept": node.get("kept", 0)}
    return {"op": "dice", "count": count, **pool, "at": at}, NUMBER


def _index(node: Node, scope: Scope, _: Type | None) -> Typed:
    of, type_ = resolve(node["of"], scope)
    if type_.many:
        key = need(node["key"], scope, NUMBER, "A place in a list")
        if key["op"] == "constant" and key["value"] < 1:
            scope.mistake("The items of a list are counted from 1.", node["at"])
        return {"op": "item", "of": of, "key": key, "text": written(node), "at": node["at"]}, type_._replace(many=False)
    if type_.by:
        return references.entry((of, type_), need(node["key"], scope, Type("scale", type_.by), "This key"), node)
    return scope.mistake(f"{written(node['of'])} is {type_}, which has no items.", node["at"], type_)


def _alike(nodes: list[Node], scope: Scope, expected: Type | None, what: str) -> tuple[list[Node], Type]:
    """Values that must share a type. The first that can stand by itself says what the bare names mean."""
    leader = next((each for each in nodes if each["is"] != "name" or references.is_known(each, scope)), nodes[0])
    first, type_ = resolve(leader, scope, expected)
    wanted = expected if expected and expected.sort == type_.sort == "outcome" else type_
    return [first if each is leader else need(each, scope, wanted, what) for each in nodes], type_


def _list(node: Node, scope: Scope, expected: Type | None) -> Typed:
    items, type_ = _alike(node["items"], scope, expected and expected.item, "This list")
    if len(items) > limits.LIST_LENGTH:
        return scope.mistake(f"A list has at most the limit of {limits.LIST_LENGTH:,} items.", node["at"], code="limit")
    if not type_.single:
        return scope.mistake("A list cannot hold lists.", node["at"])
    return {"op": "list", "items": items}, type_._replace(many=True)


def _choose(node: Node, scope: Scope, expected: Type | None) -> Typed:
    test = condition(node["condition"], scope)
    (value, otherwise), type_ = _alike([node["value"], node["otherwise"]], scope, expected, "Each side of `else`")
    return {"op": "choose", "test": test, "value": value, "otherwise": otherwise}, type_


def _summary(node: Node, scope: Scope, expected: Type | None) -> Typed:
    word: str = node["summary"]
    how = {"best": "highest", "worst": "lowest"}.get(word, word)
    of, type_ = resolve(node["of"], scope, expected if how in ("highest", "lowest", "first") else None)
    summary = {"op": how, "of": of, "text": written(node), "at": node["at"]}
    if how == "rank" and type_.is_a("scale"):
        return ranked(of, type_), NUMBER
    if how == "count" and not type_.single:
        return summary, NUMBER
    if how == "first" and type_.many:
        return summary, type_._replace(many=False)
    if type_.many and not type_.by:
        if how == "sum" and type_.sort == "number":
            return summary, NUMBER
        if how in ("highest", "lowest") and scope.catalogue.is_ordered(type_):
            return {**summary, "scale": type_.id}, type_.item
    wanted = {"rank": "a member of a scale", "count": "a list", "first": "a list"}.get(how, "a list of numbers")
    message = f"`{node['summary']} of` takes {wanted}, but {written(node['of'])} is {type_}."
    return scope.mistake(message, node["at"], type_)


def _operation(node: Node, scope: Scope, expected: Type | None) -> Typed:
    operator, left, right = node["operator"], node["left"], node["right"]
    if operator in ("+", "-", "*", "/", "and", "or"):
        type_ = FLAG if operator in ("and", "or") else NUMBER
        sides = [need(side, scope, type_, f"`{operator}`") for side in (left, right)]
        if operator == "/" and sides[1] == constant(0) and right["is"] == "number":
            scope.mistake("Nothing can be divided by 0.", right["at"], code="arithmetic")
        return {"op": operator, "left": sides[0], "right": sides[1], "at": node["at"]}, type_
    if operator == "otherwise":
        sides, type_ = _alike([left, right], scope, expected, "Each side of `otherwise`")
        return {"op": "otherwise", "left": sides[0], "right": sides[1]}, type_
    if operator == "where":
        return _where(node, scope)
    if operator == "shifted by":
        of, type_ = resolve(left, scope, expected)
        steps = need(right, scope, NUMBER, "`shifted by`")
        if not type_.is_a("scale") or not scope.catalogue.is_ordered(type_):
            return scope.mistake(f"Only a scale can be shifted, and {written(left)} is {type_}.", node["at"], type_)
        return {"op": "shift", "of": of, "by": steps, "scale": type_.id}, type_
    return _comparison(node, scope)


def _where(node: Node, scope: Scope) -> Typed:
    of, type_ = resolve(node["left"], scope)
    if not type_.many or type_.sort != "kind":
        message = f"`where` takes a list of things, but {written(node['left'])} is {type_}."
        return scope.mistake(message, node["at"], type_)
    scope.things.append((scope.new_slot(), type_.id))
    test = condition(node["right"], scope)
    return {"op": "where", "of": of, "slot": scope.things.pop()[0], "test": test}, type_


def _comparison(node: Node, scope: Scope) -> Typed:
    operator, left, right = node["operator"], node["left"], node["right"]
    if left["is"] == "name" and not references.is_known(left, scope) and right["is"] != "number":
        second = resolve(
            right, scope, UNKNOWN if right["is"] == "name" and not references.is_known(right, scope) else None
        )
        first = resolve(left, scope, second[1] if second[1] != UNKNOWN else None)
        second = second if second[1] != UNKNOWN else resolve(right, scope, first[1])
    else:
        first = resolve(left, scope)
        second = resolve(right, scope, first[1])
    types = first[1], second[1]
    if operator in ("is", "is not"):
        if types[0] == types[1] and types[0].single and types[0].sort not in ("outcome", "mixed"):
            return {"op": operator, "left": first[0], "right": second[0]}, FLAG
        sorts = {type_.sort for type_ in types}
        if all(type_.plain for type_ in types) and ("mixed" in sorts or ("outcome" in sorts and sorts <= {*_NAMED})):
            sides = [{"op": "outcome", "of": code} for code, _ in (first, second)]
            return {"op": operator, "left": sides[0], "right": sides[1]}, FLAG
    elif types[0] == types[1] and types[0].single and scope.catalogue.is_ordered(types[0]):
        return {"op": operator, "left": ranked(*first), "right": ranked(*second)}, FLAG
    message = f"{written(left)} is {types[0]} and {written(right)} is {types[1]}, so `{operator}` cannot compare them."
    scope.mistake(message, node["at"], *types)
    return BROKEN[0], FLAG


def call(node: Node, scope: Scope, _: Type | None = None) -> Typed:
    """A lookup, or a list of DMs read as a number."""
    definition = scope.names.find("rule", node["name"], node["at"], "lookup or list of DMs", scope.report)
    if definition is None:
        return BROKEN
    if definition["is"] in (*RULES, "value"):
        hint = f"Roll it on a line of its own, as in `let outcome = {written(node)}`."
        message = (
            f"{node['name']} is a {definition['is']}. {hint if definition['is'] in RULES else 'Drop the brackets.'}"
        )
        return scope.mistake(message, node["at"])
    code = scope.definitions.formula(definition)
    if code is None:
        return BROKEN
    scope.uses[definition["id"]] = None
    if code["rolls"]:
        scope.note_dice(node["at"])
    if definition["is"] == "DMs":
        return {
            "op": "DMs",
            "id": definition["id"],
            "arguments": arguments(node, definition, scope),
            "at": node["at"],
        }, NUMBER
    if len(node["arguments"]) != len(code["by"]) or any("name" in each for each in node["arguments"]):
        message = f"{node['name']} is looked up by {listed(code['by'], 'and')}, in that order and without names."
        return scope.mistake(message, node["at"], code="missing-input")
    given = zip(node["arguments"], code["by"], strict=True)
    keys = [need(each["value"], scope, type_, node["name"]) for each, type_ in given]
    return {"op": "lookup", "id": definition["id"], "keys": keys, "at": node["at"]}, code["type"]


def arguments(node: Node, callee: Node, scope: Scope) -> list[Node]:
    """Each value that a call passes, with the slot that it fills in the callee's frame."""
    inputs = scope.catalogue.declared(callee["id"])
    slots = {key: slot for slot, key in enumerate(inputs, 1)}
    # An overlay's inputs go by name only, so that the order of packs cannot matter.
    in_order = [key for key, declared in inputs.items() if not _added_with(declared)]
    passed: dict[str, Node] = {}
    sound = not callee.get("incomplete")
    for index, argument in enumerate(node["arguments"]):
        key = argument["name"].lower() if "name" in argument else "".join(in_order[index : index + 1])
        if key in inputs and key not in passed:
            passed[key] = _argument(argument["value"], inputs[key], callee, scope)
            continue
        resolve(argument["value"], scope, UNKNOWN)
        names = [declared["name"] for declared in inputs.values()]
        if key in passed:
            scope.report.error("duplicate-name", f"This call gives {inputs[key]['name']} twice.", argument["at"])
        elif key:
            message = f"{callee['name']} has no input called {argument['name']}."
            scope.report.unknown(message, key, names, argument["at"], "It has")
        elif sound:
            takes = f"only {listed((inputs[key]['name'] for key in in_order), 'and')}" if in_order else "no inputs"
            scope.report.error("type", f"{callee['name']} takes {takes} by position.", argument["at"])
        sound = False
    for key, declared in inputs.items():
        own = scope.locals.get(key)
        if key in passed:
            continue
        if own and _added_with(declared) and _added_with(declared) == _added_with(own.declared):
            passed[key] = _argument({"is": "name", "name": key, "at": own.declared["at"]}, declared, callee, scope)
        elif sound and not declared["optional"] and "default" not in declared["written"]:
            message = f"This call to {callee['name']} lacks its input {declared['name']}, which is {declared['type']}."
            scope.report.error("missing-input", message, node["at"], [declared["at"]])
    return [{"slot": slots[key], "value": value} for key, value in passed.items()]


def _added_with(declared: Node) -> str:
    """The overlay that added this input, if one did."""
    part = declared.get("written", {})
    return str(part["at"][0] if part.get("added") else part.get("added_with", ""))


def _argument(node: Node, declared: Node, callee: Node, scope: Scope) -> Node:
    value = need(node, scope, declared["type"], f"{callee['name']}'s input {declared['name']}")
    return {"op": "if_given", "of": value} if declared["optional"] else value


def _wrapping(op: str, type_: Type, what: str) -> Callable[[Node, Scope, Type | None], Typed]:
    return lambda node, scope, _: ({"op": op, "of": need(node["of"], scope, type_, what)}, type_)


_RESOLVERS: dict[str, Callable[[Node, Scope, Type | None], Typed]] = {
    "number": lambda node, *_: (constant(node["value"]), NUMBER),
    "flag": lambda node, *_: (constant(node["value"]), FLAG),
    "text": _text,
    "dice": _dice,
    "name": references.name,
    "dot": lambda node, scope, _: references.field_of(resolve(node["of"], scope), node, scope),
    "index": _index,
    "call": call,
    "list": _list,
    "negate": _wrapping("negate", NUMBER, "`-`"),
    "not": _wrapping("not", FLAG, "`not`"),
    "is_given": lambda node, scope, _: ({"op": "is_given", "of": resolve(node["of"], scope)[0]}, FLAG),
    "summary": _summary,
    "choose": _choose,
    "operation": _operation,
}
