"""The tree as the plain data of schemas/rules.schema.json, and back.

A node is an object with its tag under `is` and a key for each field that differs from its default. A new node needs
only its tag here. The few nodes whose keys are laid out otherwise have a case in `_flatten` and in `_gather`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, cast

from throwbook.base.data import Json, JsonObject
from throwbook.base.nodes import Node
from throwbook.base.spans import Span
from throwbook.base.version import FORMAT
from throwbook.syntax import tree
from throwbook.syntax.parts import with_row_names
from throwbook.syntax.tree import Entry, Note, Range, Selector

TAGS: dict[type[Node], str] = {
    tree.Number: "number", tree.Flag: "flag", tree.Text: "text", tree.Dice: "dice", tree.Keep: "keep",
    tree.Explode: "explode", tree.Reroll: "reroll", tree.Name: "name", tree.Dot: "dot", tree.Index: "index",
    tree.Argument: "argument", tree.Call: "call", tree.ListOf: "list", tree.Negate: "negate", tree.Not: "not",
    tree.IsGiven: "is_given", tree.Between: "between", tree.Summary: "summary", tree.Choose: "choose",
    tree.Operation: "operation", tree.New: "new", tree.Every: "every", tree.TypeName: "type",
    tree.Given: "given", tree.Helper: "helper", tree.Throw: "throw", tree.Roll: "roll", tree.Modifier: "DM",
    tree.Include: "include", tree.Limit: "limit", tree.Settle: "settle", tree.On: "on", tree.Row: "row",
    tree.Require: "require", tree.Refuse: "refuse", tree.Let: "let", tree.Ask: "ask", tree.Set: "set",
    tree.Adjust: "adjust", tree.Do: "do", tree.Result: "result", tree.Say: "say", tree.ThrowAgain: "throw_again",
    tree.If: "if", tree.Else: "else", tree.Order: "order", tree.Each: "each", tree.Pick: "pick",
    tree.Repeat: "repeat", tree.Until: "until", tree.Step: "step",
    tree.Field: "field", tree.Setting: "setting", tree.Show: "show", tree.When: "when", tree.Digits: "digits",
    tree.Member: "member", tree.Cell: "cell", tree.Title: "title",
    tree.Scale: "scale", tree.Die: "die", tree.Kind: "kind", tree.Preset: "preset", tree.Value: "value",
    tree.Lookup: "lookup", tree.Amend: "amend", tree.AmendEvery: "amend_every", tree.Extend: "extend",
    tree.AddWhole: "add", tree.ReplaceWhole: "replace", tree.RemoveWhole: "remove",
    tree.AddPart: "add", tree.ReplacePart: "replace", tree.RemovePart: "remove",
}  # fmt: skip
"""A Rule's tag is its sort, and a Target has no object of its own."""

UNWRITTEN = frozenset({"at", "comments", "changed_by", "added", "placed", "added_with", "stays", "spelling"})
"""The fields that say nothing about what a rule means."""

_RULES = dict.fromkeys(("task", "table", "procedure", "DMs"), tree.Rule)
_INNER: dict[str, type[Node]] = {tag: sort for sort, tag in TAGS.items()} | _RULES
_OUTER = _INNER | {"add": tree.AddWhole, "replace": tree.ReplaceWhole, "remove": tree.RemoveWhole}


def to_json(entries: Iterable[Entry]) -> JsonObject:
    return {"format": FORMAT, "entries": [node_json(entry) for entry in entries]}


def node_json(node: Node) -> JsonObject:
    values = vars(node)
    stated = (name for name in node.field_names if name not in UNWRITTEN and _is_stated(values.get(name)))
    keys: JsonObject = {"is": TAGS.get(type(node)), **{name: _json(values[name]) for name in stated}}
    _flatten(node, keys)
    return keys


def _is_stated(value: object) -> bool:
    return value is not None and value is not False and value not in ((), [])


def _json(value: object) -> Json:
    if isinstance(value, Node):
        return node_json(value)
    if isinstance(value, (Range, Note, Selector)):
        return {key: _json(item) for key, item in value._asdict().items() if item is not None and key != "at"}
    return [_json(item) for item in value] if isinstance(value, (list, tuple)) else cast(Json, value)


def _flatten(node: Node, keys: JsonObject) -> None:
    match node:
        case tree.Flag():
            keys["value"] = node.value
        case tree.Text():
            keys.setdefault("parts", [])
        case tree.ListOf():
            keys.setdefault("items", [])
        case tree.Call():
            keys.setdefault("arguments", [])
        case tree.Rule():
            keys["is"] = keys.pop("sort")
        case tree.TypeName(many=True):
            keys["list"] = keys.pop("many")
        case tree.Cell(row=Range()):
            keys["range"] = keys.pop("row")
        case tree.Throw(target=tree.Target() as target):
            keys.update(target=node_json(target.value), needs=target.needs)
        case tree.RemovePart() | tree.Extend():
            keys.update(cast(JsonObject, keys.pop("selector")))
        case tree.Dice():
            if not node.word:
                keys.pop("word", None)
            match node.suffixes:
                case [tree.Keep("keep", end, count)]:
                    del keys["suffixes"]
                    keys.update(keep=end, kept=count)


def from_json(document: Mapping[str, Any], pack: str = "", file: str = "") -> list[Entry]:
    """The document must fit the schema. An `at` of `line:column` becomes a span in the file."""

    def node(keys: Mapping[str, Any], sorts: Mapping[str, type[Node]]) -> Node:
        sort = sorts[keys["is"]]
        fields = {key: value(key, item) for key, item in keys.items() if key not in ("is", "at")}
        fields["at"] = at = span_at(keys, pack, file)
        if "notes" in fields:
            fields["notes"] = [note._replace(at=at) if note.sort in tree.WORDS else note for note in fields["notes"]]
        _gather(sort, keys["is"], fields)
        return sort(**fields)

    def value(key: str, item: Any) -> Any:
        if isinstance(item, list):
            return [value(key, each) for each in item]
        if not isinstance(item, dict):
            return item
        if "is" in item:
            return node(item, _INNER)
        return Note(item["sort"], item["text"]) if key == "notes" else Range(item.get("low"), item.get("high"))

    return [cast(Entry, node(entry, _OUTER)) for entry in document["entries"]]


def span_at(keys: Mapping[str, Any], pack: str, file: str) -> Span:
    return Span(pack, file, *(int(number) for number in keys.get("at", "1:1").split(":")))


def _gather(sort: type[Node], tag: str, fields: dict[str, Any]) -> None:
    if sort is tree.Rule:
        fields.update(sort=tag, body=with_row_names(fields.get("body", ())))
    elif sort is tree.TypeName:
        fields["many"] = fields.pop("list", False)
    elif sort is tree.Row:
        fields.setdefault("range", None)
    elif sort is tree.Cell:
        fields.update(row=fields.pop("range", None) or fields["row"], column=fields.get("column"))
    elif sort is tree.Throw:
        target = fields.get("target") and tree.Target(fields["target"], fields.pop("needs"), at=fields["target"].at)
        fields.update(dice=fields.get("dice"), target=target)
    elif sort is tree.RemovePart or sort is tree.Extend:
        fields["selector"] = Selector(*(fields.pop(key, None) for key in Selector._fields))
    elif sort is tree.Dice and "keep" in fields:
        keep = tree.Keep("keep", fields.pop("keep"), fields.pop("kept"), at=fields["at"])
        fields["suffixes"] = [keep, *fields.get("suffixes", ())]
