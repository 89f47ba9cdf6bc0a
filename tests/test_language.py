import json

import pytest

import throwbook
from helpers import GARDEN, codes, draft, fault, problems, roll, rules, write
from throwbook.exchange.parsed_form import export_json
from throwbook.runtime.trace import entries

THINGS = """
scale size: tiny, small, big
scale load: light, big
kind cat
  age: number at least 0 = 3
  size: size = small
  tricks: number by size = 0
  nickname: optional text
  old = age 10+
preset elder: cat "The elder"
  age = 12
  tricks = tiny: 0, big: 4
preset giant: elder
  size = big
value seven = 3 + 4
lookup bonus: number by number
  2 or less: -1
  3-8: 0
  9+: +1
lookup fits: flag by size and load
  columns  light  big
  tiny:    yes    no
  small:   yes    no
  big:     yes    yes
DMs edge
  given c: cat
  DM old: -1 if c.old
  DM big: +3 if c.size is big
"""


def evaluate(expression, *dice, **inputs):
    text = (
        THINGS
        + f"procedure p\n  given cats: list of cat = (elder, giant)\n  given c: cat\n  given n: optional number\n  result {expression}\n"
    )
    return rules(text).roll("p", inputs, dice=dice).result


@pytest.mark.parametrize(
    ("expression", "dice", "expected"),
    [
        ("2D", (3, 4), 7), ("2d6", (3, 4), 7), ("D", (6,), 6), ("d20", (20,), 20), ("D66", (2, 5), 25), ("1D100", (100,), 100), ("d%", (7,), 7),
        ("1D-2", (1,), -1), ("2D + -1", (1, 1), 1), ("(c.age)D4", (1, 2, 4), 7), ("(0)D", (), 0),
        ("4D keep highest 3", (1, 6, 2, 3), 11), ("2D20 keep lowest 1", (17, 4), 4),
        ("2 + 3 * 4", (), 14), ("(2 + 3) * 4", (), 20), ("7 / 2", (), 3), ("-7 / 2", (), -4), ("seven", (), 7),
        ("c.age 3+ and c.age 3-", (), True), ("-3 at least -2", (), False), ("c.age is at most 3", (), True), ("not c.old or c.age above 5", (), True),
        ("c.size below big", (), True), ("big is c.size", (), False), ("c.size shifted by 5", (), "big"), ("c.size shifted by -1", (), "tiny"), ("rank of c.size", (), 2),
        ("c.tricks.big", (), 0), ("c.tricks.tiny is given", (), False), ("cats.1.tricks.tiny is given", (), True), ("cats.2.tricks[cats.2.size]", (), 4),
        ("n otherwise 5", (), 5), ("n is not given", (), True), ("1 if c.old else 2", (), 2),
        ("sum of cats.age", (), 24), ("best of cats.tricks.big", (), 4), ("best of cats.tricks.small", (), 0), ("highest of cats.size", (), "big"), ("lowest of (c.age, 2)", (), 2),
        ("count of cats where size is big", (), 1), ("(first of cats where size is big).age", (), 12),
        ("bonus(-5) + bonus(8) + bonus(99) + bonus(9)", (), 1), ("fits(c.size, big)", (), False), ("edge(cats.2)", (), 2), ("edge(elder)", (), -1),
        ('"{cats.1} is {cats.1.age}, {c.size} \\{and\\} \\"{c.old}\\""', (), 'The elder is 12, small {and} "no"'),
    ],
)  # fmt: skip
def test_expressions(expression, dice, expected):
    result = evaluate(expression, *dice)
    assert (result, type(result)) == (expected, type(expected))


def test_a_value_that_is_not_given_is_never_zero():
    assert "Add n=" in fault(evaluate, "n + 1").message
    assert "Add c.nickname=" in fault(evaluate, "c.nickname").message
    assert evaluate("n + 1", n=0) == 1


@pytest.mark.parametrize(
    ("dm", "row", "read_as"),
    [(-9, "deep", -3), (-2, "deep", None), (-1, "zero", None), (0, "low", None), (99, "high", None)],
)
def test_rows(dm, row, read_as):
    table = rules("table t\n  roll 1D - 3\n  -3 to -1 deep\n  0 zero\n  1-2 low\n  3+ high")
    rolled = roll(table, "t", 4, dm=dm)
    assert (rolled.result, rolled.trace[0]["steps"][0].get("read_as")) == (row, read_as)


def test_a_row_may_be_only_text_and_00_is_100():
    assert roll(rules('table t\n  roll D100\n  01-95 "A quiet day"\n  96-00 "Bandits!"'), "t", 100).result == "bandits"


STEPS = """
task shot
  throw 2D for 8+
  on success
    result margin * 100 + total
  on failure
    result 0
task under
  throw 1D100 for 40-
  result margin
procedure keeps
  do shot()
  result mine
procedure hands_on
  result shot()
procedure counts
  given n: number from 0 to 5 = 0
  repeat 1D times
    set n = n + 2
  if n is 2
    result once
  else if n is 4
    result twice
  else
    result often
"""


def test_results_and_steps():
    ruleset = rules(STEPS)
    assert [roll(ruleset, name, 5, 6).result for name in ("shot", "keeps", "hands_on")] == [311, "mine", 311]
    assert roll(ruleset, "under", 25).result == 15
    assert [roll(ruleset, "counts", face).result for face in (1, 2, 3)] == ["once", "twice", "often"]
    assert roll(ruleset, "counts", 6).state == {"n": 5}


def test_the_referees_dm_goes_on_the_first_throw_only():
    rolled = roll(rules(GARDEN), "tend", 4, 4, 3, dm=-1)
    assert [entry["total"] for entry in entries(rolled.trace) if "rolled" in entry] == [7, 3]


def test_the_trace_is_plain_data_and_lists_dms_that_did_not_apply():
    rolled = roll(rules(GARDEN), "tend skill=1", 4, 4)
    assert json.loads(json.dumps(rolled.trace)) == rolled.trace
    modifiers = rolled.trace[0]["steps"][0]["DMs"]
    assert [(each["name"], each["applied"], each["place"]) for each in modifiers] == [
        ("skill", True, "test.rules:18:3"),
        ("tall", False, "test.rules:19:3"),
    ]


def test_a_roll_never_changes_what_was_passed_in():
    ruleset, inputs = rules(GARDEN), {"target": {"is": "oak", "height": 2}}
    after = ruleset.roll("tend", inputs, dice=[6, 6]).state
    assert inputs == {"target": {"is": "oak", "height": 2}}
    assert ruleset.roll("tend", after, dice=[6, 6]).state["target"]["height"] == 4
    assert roll(ruleset, "tend target=oak", 6, 6).state["target"]["height"] == 10


def test_keywords_can_be_names():
    text = "kind k\n  source: number = 1\n  show: number = 2\n  d6: number = 0\nprocedure table\n  given from: k\n  given times: number = 3\n  result from.source + from.show + from.d6 + times"
    assert roll(rules(text), "table").result == 6


def test_long_lines_carry_on_below():
    assert roll(rules("scale s: a,\n  b\nprocedure p\n  result a below b\n    and 1 is 1"), "p").result is True


def test_a_comma_or_hash_in_text_is_only_text():
    assert (
        roll(rules('table t\n  roll 1D\n  1-6 a "Room, #3"\n    say "Locked"  # or not,\n'), "t", 1).headline
        == "Room, #3. Locked."
    )


def test_a_tables_result_can_set_a_field_of_a_scale():
    text = (
        GARDEN
        + "table age\n  roll 1D2\n  1 ripe\n  2 rotten\nprocedure p\n  given target: plant\n  set target.state = age()"
    )
    assert roll(rules(text), "p", 2).state["target"]["state"] == "rotten"
    assert codes(problems(text.replace("2 rotten", "2 gone"))) == ["type"]


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("  ", "\t"),
        lambda text: text.replace("  ", "     "),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace("\n", "  \n\n   # remark\n"),
        lambda text: text.replace("\n", "\n    "),
        lambda text: text.replace("-", "–").replace(' "', " “").replace('"', "”"),
        lambda text: text.replace("-", "−").replace(' "', " „").replace('"', "“"),
        lambda text: text.upper(),
        lambda text: text.title().replace("D\n", "d6\n"),
        lambda text: text.replace(": ", ":").replace(" = ", "=").replace("1-2", "01 - 02"),
        lambda text: "format 1\n" + text.rstrip(),
    ],
)
def test_a_file_as_typed_gives_the_same_odds(retype):
    typed = throwbook.load(write("typed.rules", retype(GARDEN).encode()))
    odds = typed.odds("tend", {"target": "oak", "skill": 2}, of="target.watered")
    assert odds.as_json()["odds"] == {"no": "19/24", "yes": "5/24"}


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_are_named(encoding):
    assert "UTF-8" in fault(throwbook.load, write("a.rules", 'table t "Café"'.encode(encoding))).message


@pytest.mark.parametrize(
    ("text", "line", "column", "says"),
    [
        ("tabel t", 1, 1, "Did you mean table?"),
        ("task t\n  thorw 2D for 8+", 2, 3, "Did you mean throw?"),
        ("task t\n  throw 2D for 8", 2, 17, "End the target with +"),
        ("task t\n  throw 2D 8+", 2, 12, '"for"'),
        ("task first-aid", 1, 11, "with _"),
        ('task t "Oops', 1, 8, "no closing quote"),
        ("task t 'Oops'", 1, 8, "double quotes"),
        ("procedure p\n  if 1 >= 2\n    result a", 2, 8, "Compare in words"),
        ("value v = 1.5", 1, 12, "Numbers are whole"),
        ("value v = 1 +", 1, 14, "a value, such as"),
        ("table t\nroll 1D", 2, 1, "Indent a line"),
        ("table t\n    roll 1D\n  1-6 a", 3, 3, "indentation matches none"),
        ("table t\n  roll 1D\n\t1-6 a", 3, 2, "mix tabs and spaces"),
        ("table t\n  roll 1D\n    1-6 a", 3, 5, "Only a source, ruling or note"),
        ('procedure p\n  say "a {b"', 2, 10, "Braces"),
        ('procedure p\n  given name: text\n  say "Hi {nmae}"', 3, 12, "Did you mean name?"),
        ("procedure p\n  given n: numbr\n  result n", 2, 12, "Did you mean number?"),
        ("procedure t\namend t\n  replace thorw 2D for 8+", 3, 17, "Did you mean throw?"),
        ("format 2", 1, 1, "Upgrade"),
        (GARDEN.lstrip() + "procedure p\n  given t: plant\n  result t.hieght", 43, 12, "Did you mean height?"),
        (GARDEN.lstrip() + "procedure p\n  let r = tend(oak)\n  result r is sucess", 43, 15, "Did you mean success?"),
    ],
)
def test_a_fault_has_its_place_and_cause(text, line, column, says):
    [found] = [each for each in problems(text) if each.severity == "error"][:1]
    assert (found.place.line, found.place.column, found.place.source) == (line, column, text.split("\n")[line - 1])
    assert says in found.message
    assert not any(name in found.message for name in ("NAME", "$END", "QUALIFIED", "Token", "LPAR", "_ANON"))


def test_a_malformed_parsed_form_gives_the_path_and_line():
    document = json.loads(export_json(rules("task t\n  throw 2D for 8+")))
    document["entries"][0]["body"][0]["dice"]["sides"] = "six"
    text = json.dumps(document, indent=1)
    found = fault(throwbook.load, draft(text, "t.rules.json"))
    assert (found.code, found.message) == ("schema", "entries[0].body[0].dice.sides should be a whole number.")
    assert '"dice": {' in found.place.source
