"""The JSON form, and that it, the nodes, the parser and the printer all cover the same language."""

import json
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from jsonschema import Draft202012Validator

from throwbook.base.nodes import Node, walk
from throwbook.base.problems import Report, ThrowbookError
from throwbook.syntax import printer, tree
from throwbook.syntax.json_form import TAGS, UNWRITTEN, to_json
from throwbook.syntax.reading import read_rules

ROOT = Path(__file__).parents[1]
SCHEMA = json.loads((ROOT / "schemas/rules.schema.json").read_text("utf-8"))
DEFINITIONS = SCHEMA["$defs"]
NODES = {each for each in vars(tree).values() if isinstance(each, type) and issubclass(each, Node)}
NODES -= {Node, tree.Written, tree.Line, tree.File}

EVERY_FORM = """\
scale size "Size": small, big
  source "A book"
  ruling "Ours"
  note "So"
choice colour: red, blue
die fudge "Fudge": -1, 0, 1
value v "V" = 4D(fudge) rerolling up to 0 rerolling 1 exploding on 1+ exploding drop lowest 1 keep highest 1 + (n)D(s) - d20
kind k "K"
  a: optional list of number from 1 to top by size = () "A"
  b = -a.1 * a[c] / 2 rounded up + remainder of 3D keep highest 2 / 2 / 2
  show s: "{"x" if b is given else ""}!" if not b
  when w: b is between 1 and 2 or b is not one of (1, 2) and yes
    set b = no
  digits code: a, b
scene kind j
  helper a: flag
  helper b = a
preset p: k "P"
  a.big = sum of count of highest of best of lowest of worst of first of rank of faces of name of x
lookup l: number by number and number "L"
  columns  -3--1  0+
  1-:      1      "a"
  2+:      2D     b
lookup m: number by size
  small:  1
DMs edge
  DM a "A": +1 if a is b or a is not b or a at least b or a at most b or a above b or a below b
  limit from -1 to 1
task t "T"
  given g: k = new k "G"
  helper
  require r: a else "No"
  refuse f: "No" if a
  throw 2D for 8+
  DMs edge(1, x = 2) if a
  succeed s: if a
  fail if a
  throw again
  on success
    let x = a otherwise b shifted by 1 where c
  on failure
    ask q: flag = yes "Well?"
table u
  roll 1D
  1-6   a "A"
    say "{a counted as "B"}" if a
table w
  "Only text"
  "{1d6+1} bats"
  weight 2 fail
procedure q
  if a
    increase a by 1
    decrease a by 1
  else if b
    put a in b
    take a from b
  for each n in 1 to 8 by highest a
    do q()
  for each n in every k by lowest a.b
  pick 1 from a as b
    helper
  repeat 2 times
    helper
  repeat until a
    step s
      result a
amend task t
  add step s before throw
  add member huge after big
  replace step s before a
  replace member small with tiny after a
  replace throw 3D
  replace throw for 9-
  replace title "New"
  replace title of g "New"
  replace cell 1-3, 5+ = 1
  replace cell small, big = 1
  add weight 2 "x"
  add "y"
  add z "z"
  remove cell 1-3, 5+
  remove DM a
  remove refuse f
  add to row 1-6, a
    helper
amend every task throwing 2D with who in my-pack except a, p:b
  add fail if a
amend every table
add value x = 1
replace task t
  throw 2D for at least -1
remove table u
"""


def parse(text, file="t.rules"):
    report = Report()
    entries = read_rules(text, "p", file, report).entries
    assert report.problems == []
    return entries


def objects(data):
    if isinstance(data, dict):
        yield data
    for item in data.values() if isinstance(data, dict) else data if isinstance(data, list) else ():
        yield from objects(item)


def literals(hint):
    return set(get_args(hint)) if get_origin(hint) is Literal else {v for of in get_args(hint) for v in literals(of)}


def test_the_sample_prints_as_it_is_written():
    assert "".join(map(printer.as_text, parse(EVERY_FORM))) == EVERY_FORM


@pytest.mark.parametrize("sort", sorted(NODES, key=str))
def test_the_sample_has_every_node_field_and_word(sort):
    """So the sample's fitting the schema shows that the schema has them all."""
    nodes = [node for node in walk(*parse(EVERY_FORM)) if type(node) is sort]
    assert nodes
    hints = get_type_hints(sort)
    for name in set(sort.field_names) - UNWRITTEN - {"notes"}:
        values = [vars(node).get(name) for node in nodes]
        assert any(values), name
        assert all(word in values for word in literals(hints[name])), name


def test_the_schema_has_nothing_that_the_sample_lacks():
    used = {}
    for each in objects(to_json(parse(EVERY_FORM))):
        for key, value in each.items():
            used.setdefault((each.get("is"), key), []).append(value)
    for definition in DEFINITIONS.values():
        properties = definition.get("properties", {})
        if tag := properties.get("is", {}).get("const"):
            for key in properties.keys() - {"at", "notes"} - ({"title"} if tag in ("table", "procedure", "DMs") else set()):  # fmt: skip
                assert (tag, key) in used
                words = properties[key].get("enum", ()) if key != "keep" else ()
                assert all(word in used[tag, key] for word in words), (tag, key)
            for sort in (sort for sort, its_tag in TAGS.items() if its_tag == tag):
                wraps = "part" in properties or "part" in sort.field_names
                assert wraps or ("notes" in properties) == issubclass(sort, tree.Line)


@pytest.mark.parametrize(
    ("name", "union"),
    [("expression", tree.Expression), ("suffix", tree.Suffix), ("rule_part", tree.RulePart), ("field_part", tree.FieldPart),
     ("part", tree.Part), ("change", tree.Change), ("definition", tree.Definition), ("entry", tree.Entry)],
)  # fmt: skip
def test_the_unions_agree(name, union):
    rules = literals(get_type_hints(tree.Rule)["sort"])
    tags = {tag for sort in get_args(union) for tag in (rules if sort is tree.Rule else [TAGS[sort]])}
    assert set(DEFINITIONS[name]["properties"]["is"]["enum"]) == tags
    assert {branch["if"]["properties"]["is"]["const"] for branch in DEFINITIONS[name]["allOf"]} == tags


@pytest.mark.parametrize("path", [None, *sorted((ROOT / "rulesets").rglob("*.rules"))], ids=lambda path: path and path.name)  # fmt: skip
def test_the_parsed_form_validates_and_round_trips(path):
    entries = parse(path.read_text("utf-8") if path else EVERY_FORM)
    document = to_json(entries)
    again = parse(json.dumps(document), "t.rules.json")
    assert to_json(again) == document
    assert to_json(parse("".join(map(printer.as_text, entries)))) == document


def test_the_schema_works_with_a_plain_validator():
    Draft202012Validator.check_schema(SCHEMA)
    Draft202012Validator(SCHEMA).validate(to_json(parse(EVERY_FORM)))


def test_the_keys_of_a_throw():
    assert to_json(parse("task t\n  throw 3D keep highest 2 for 8+"))["entries"] == [
        {"is": "task", "name": "t", "body": [
            {"is": "throw", "dice": {"is": "dice", "count": 3, "sides": 6, "keep": "highest", "kept": 2},
             "target": {"is": "number", "value": 8}, "needs": "at least"}]}
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("spoil", "message", "source"),
    [
        (lambda throw: throw["dice"].update(sides="six"), "entries[0].body[0].dice.sides should be a whole number.", '"dice": {'),
        (lambda throw: throw.pop("dice"), "entries[0].body[0] lacks dice.", "{"),
    ],
)  # fmt: skip
def test_a_malformed_document_gives_the_path_and_line(spoil, message, source):
    document, report = to_json(parse("task t\n  throw 2D for 8+")), Report()
    spoil(document["entries"][0]["body"][0])
    text = json.dumps(document, indent=1)
    assert read_rules(text, "p", "t.rules.json", report).entries == []
    [found] = report.problems
    assert (found.code, found.message, text.split("\n")[found.place.line - 1].strip()) == ("schema", message, source)


@pytest.mark.parametrize(
    ("text", "code"),
    [("{", "syntax"), ('{"a": 1, "a": 2}', "schema"), ('{"format": 2}', "newer-format"), ("[" * 9_999, "limit"), ('{"a":' * 99, "limit")],
    ids=lambda text: text[:9],
)  # fmt: skip
def test_json_that_cannot_be_read(text, code):
    with pytest.raises(ThrowbookError) as raised:
        read_rules(text, "p", "t.rules.json", Report())
    assert raised.value.problems[0].code == code
