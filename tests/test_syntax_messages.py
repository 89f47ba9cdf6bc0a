"""What a newcomer types is either read or shown put right."""

import pytest

import helpers
from helpers import mended
from throwbook.base.problems import Report, ThrowbookError
from throwbook.syntax.formulas import read_formula
from throwbook.syntax.reading import read_rules

STEP, CHANGE, FIELD, TOP = "task t\n  ", "amend t\n  ", "kind k\n  ", ""
ROW = "table t\n  "


def problems(text):
    report = Report()
    read_rules(text, "p", "t.rules", report)
    return report.problems


SURE = [
    (STEP, "given armed: yes or no = no", "given armed: flag = no"),
    (STEP, "let x = 1D6!", "let x = 1D exploding"),
    (STEP, "let x = 4d6kh3 + 1", "let x = 4D keep highest 3 + 1"),
    (STEP, "let x = 4d6-L + 2d6r1", "let x = 4D drop lowest 1 + 2D rerolling 1"),
    (STEP, "roll 4dF", "roll 4D(-1, 0, 1)"),
    (STEP, "roll 2W6", "roll 2D"),
    (STEP, "let x = 6d10cs>=8", "let x = count of (6D10 where it is at least 8)"),
    (STEP, "let x = 50% of price", "let x = (price * 50 / 100)"),
    (STEP, "let x = half of price", "let x = price / 2"),
    (STEP, "let x = price / 2 rounded down", "let x = price / 2"),
    (STEP, "let x = 1D x 10", "let x = 1D * 10"),
    (STEP, "let x = 10,000", "let x = 10000"),
    (STEP, "let x = 4D drop lowest", "let x = 4D drop lowest 1"),
    (STEP, "let x = [1, 2]", "let x = (1, 2)"),
    (STEP, "if x >= 3:", "if x at least 3"),
    (STEP, "if x = 3 then", "if x is 3"),
    (STEP, "if x != 3 && !y", "if x is not 3 and not y"),
    (STEP, "if x is greater than 3", "if x above 3"),
    (STEP, "if x is 8+", "if x 8+"),
    (STEP, "if x in (1, 2)", "if x is one of (1, 2)"),
    (STEP, "if x is one of a, b, c", "if x is one of (a, b, c)"),
    (STEP, "result air is 4-9", "result air is between 4 and 9"),
    (STEP, "result air is not 4–9", "result air is not between 4 and 9"),
    (STEP, "if air 4-9", "if air is between 4 and 9"),
    (STEP, "if air is 4 to 9", "if air is between 4 and 9"),
    (STEP, "if air between 4 and 9", "if air is between 4 and 9"),
    (STEP, 'say "a >= b" if a>b', 'say "a >= b" if a above b'),
    (STEP, "elif x", "else if x"),
    (STEP, "else:", "else"),
    (STEP, "x += 1", "increase x by 1"),
    (STEP, "set who.hp -= 1D", "decrease who.hp by 1D"),
    (STEP, "who.hp = 0", "set who.hp = 0"),
    (STEP, "set x to 3", "set x = 3"),
    (STEP, "while x < 3:", "repeat until not (x below 3)"),
    (STEP, "for x in crew", "for each x in crew"),
    (STEP, "increase x 1", "increase x by 1"),
    (STEP, "return 3", "result 3"),
    (STEP, "do other", "do other()"),
    (STEP, "DM cover -2", "DM cover: -2"),
    (STEP, "DM cover: -2 when hidden", "DM cover: -2 if hidden"),
    (STEP, "DM hard cover: -2", "DM hard_cover: -2"),
    (STEP, "2D + 1 8+", "throw 2D + 1 for 8+"),
    (STEP, "throw 2D >= 8", "throw 2D for 8+"),
    (STEP, "roll 2D for 8+", "throw 2D for 8+"),
    (STEP, "given n = 3", "given n: number = 3"),
    (STEP, "given n: number 1-6", "given n: number from 1 to 6"),
    (STEP, "say 'Hello'", 'say "Hello"'),
    (STEP, "on fail", "on failure"),
    (STEP, "let x = highest 3 of 4D", "let x = 4D keep highest 3"),
    (STEP, "throw the worst 2 of 3D for 8+", "throw 3D keep lowest 2 for 8+"),
    (STEP, "let x = count 6D where it 5+", "let x = count of 6D where it 5+"),
    (STEP, "throw 3D keep highest 2 if x else 2D for 8+", "throw (3D keep highest 2 if x else 2D) for 8+"),
    (STEP, "roll 3D if x else 2D", "roll (3D if x else 2D)"),
    (STEP, "if r contains 6", "if 6 is one of r"),
    (STEP, "if who.bag does not contain red", "if red is not one of who.bag"),
    (TOP, "amend every task in all packs", "amend every task in any pack"),
    (CHANGE, "throw 2D for 9+", "replace throw 2D for 9+"),
    (CHANGE, "delete DM cover", "remove DM cover"),
    (FIELD, "lit: yes or no", "lit: flag"),
    (TOP, "amend all tasks", "amend every task"),
    (TOP, "amend every tables", "amend every table"),
    (TOP, "task climb:", "task climb"),
    (TOP, "task first-aid", "task first_aid"),
    ("lookup l: number by number\n  ", "1-3 4", "1-3: 4"),
]
LIKELY = [
    (STEP, "1-3: Nothing at all", '1-3 "Nothing at all"'),
    (STEP, "say Hello there", 'say "Hello there"'),
    (STEP, "let x = 7 // 2", "let x = 7 / 2"),
    (STEP, "DM +1 if who.prone", "DM who_prone: +1 if who.prone"),
    (STEP, "DM -2", "DM bonus: -2"),
    (STEP, "throw 2D for 8", "throw 2D for 8+"),
    (STEP, "throw 8+", "throw 2D for 8+"),
    (STEP, "x = 1D", "let x = 1D"),
    (STEP, "let odd = x % 2", "let odd = remainder of x / 2"),
    (STEP, "given n", "given n: number"),
    (STEP, "roll on weather", "do weather()"),
    (STEP, "if count of rolled where it is 6 at least 2", "if count of (rolled where it is 6) at least 2"),
    (STEP, "DM mob: count of crowd where awake", "DM mob: count of (crowd where awake)"),
    (STEP, "throw count of 6D where it 5+ for 2+", "throw count of (6D where it 5+) for 2+"),
    (STEP, "let x = 4D keep 3", "let x = 4D keep highest 3"),
    (STEP, "let x = 4D drop 1", "let x = 4D drop lowest 1"),
    (STEP, "let x = who.skill D", "let x = (who.skill)D"),
    (STEP, "roll n d10", "roll (n)D10"),
    (STEP, "let x = n dice", "let x = (n)D"),
    (STEP, "let x = highest of 1D, 1D8", "let x = highest of (1D, 1D8)"),
    (STEP, "let x = (2D / 2) rounded up", "let x = (2D / 2 rounded up)"),
    (STEP, "add red to who.bag", "put red in who.bag"),
    (STEP, "add 2 to who.hp", "increase who.hp by 2"),
    (STEP, "remove red from who.bag", "take red from who.bag"),
    (STEP, "reroll", "throw again"),
    (ROW, "wolf weight 3", "weight 3 wolf"),
    (ROW, 'wolf "A wolf" x3', 'weight 3 wolf "A wolf"'),
    (ROW, "- wolf", '"wolf"'),
    (ROW, "* A grey wolf", '"A grey wolf"'),
    (TOP, "die coin: heads, tails", "choice coin: heads, tails"),
    (CHANGE, "DM night: -1", "add DM night: -1"),
    (CHANGE, "add DM +1 if night", "add DM night: +1 if night"),
    (FIELD, "health: 10", "health = 10"),
    (TOP, "table Random Encounters", 'table random_encounters "Random Encounters"'),
]


@pytest.mark.parametrize(("above", "typed", "right"), SURE + LIKELY)
def test_a_line_is_shown_put_right(above, typed, right):
    text = f"{above}{typed}  # why"
    [found] = problems(text)
    assert found.code == "syntax"
    assert found.message.endswith(f"Write: {right}")
    if (above, typed, right) in SURE:
        assert mended(text, found.edit) == f"{above}{right}  # why"
    else:
        assert found.edit is None


@pytest.mark.parametrize(
    "line", ["throw 2D for 8 or less", "throw 2D for 8 or more", "if x 8 or less", "8 or less low"]
)
def test_or_less_is_accepted(line):
    assert problems(STEP + line) == []


@pytest.mark.parametrize(
    ("text", "line", "column", "says", "cured"),
    [
        ("tabel t", 1, 1, "Did you mean table?", "table t"),
        ("task t\n  thorw 2D for 8+", 2, 3, "Did you mean throw?", "task t\n  throw 2D for 8+"),
        ('table t\n  roll 1D\n  sya "Hi"', 3, 3, "Did you mean say?", 'table t\n  roll 1D\n  say "Hi"'),
        ("table t\n  helpr\n  roll 1D", 2, 3, "Did you mean helper?", "table t\n  helper\n  roll 1D"),
        ("amend t\n  replace thorw 2D for 8+", 2, 17, "Did you mean throw?", "amend t\n  replace throw 2D for 8+"),
        ("table t\nroll 1D", 2, 1, "only lacks its indent. Indent a line", "table t\n  roll 1D"),
        ("kind k\nhp: number", 2, 1, "only lacks its indent", "kind k\n  hp: number"),
        ("amend t\nadd DM a: 1", 2, 1, "only lacks its indent", "amend t\n  add DM a: 1"),
        ('amend t\n  add to hit\n  say "Ow"', 3, 3, "only lacks its indent", 'amend t\n  add to hit\n    say "Ow"'),
        ("kind k\n  when a: b\n  set b = no", 3, 3, "only lacks its indent", "kind k\n  when a: b\n    set b = no"),
        ("task t\n  task u", 2, 3, "left margin", "task t\ntask u"),
        ("table t\n  roll 1D\n    1-6 a", 3, 5, "Only a source, ruling or note", None),
        ("table t\n  roll 1D\n  goblin", 3, 3, "each row starts with its numbers", None),
        ("table t\n  Al McTavish", 2, 3, "double quotes", None),
        ('procedure p\n  "Hello"', 2, 3, "put `say` in front", None),
        ('table t\n  refuse "No"', 2, 14, "stops too soon", None),
        ("table t\n  fail", 2, 7, "weight 1 fail", None),
        ("task t\n  throw 2D for 8", 2, 17, "End the target with +", None),
        ("task t\n  roll 3d6!!", 2, 11, "compound", None),
        ("task t\n  if 2D 8", 2, 10, "say `is 8`, 8+ or 8-", None),
        ("task t\n  result Two Words", 2, 14, "with _", None),
        ("kind k\n  hp number", 2, 6, "health: number = 7", None),
        ("amend t\n  set x = 1", 2, 3, "under `add step`", None),
        ('amend t\n  remove "Orc"', 2, 10, "picked by its name", None),
        ('task t "Oops', 1, 8, "no closing quote", None),
        ("value v = 5D keep highest (n)", 1, 27, "is a plain number", None),
        ("amend every table throwing 2D", 1, 28, "is for tasks", None),
        ("value v = who.sword exploding", 1, 21, 'where "sword" gets its dice', None),
        ("value v = 1.5", 1, 12, "Numbers are whole", None),
        ("value v = 1 +", 1, 14, "a value, such as", None),
        ("value v = (1 + 2", 1, 17, "bracket is still open", None),
        ("value v = 1 if a", 1, 17, "else", None),
        ("table t\n    roll 1D\n  1-6 a", 3, 3, "indentation matches none", None),
        ("table t\n  roll 1D\n\t1-6 a", 3, 2, "mix tabs and spaces", None),
        ('procedure p\n  say "a {b"', 2, 10, "Braces", None),
        ('procedure p\n  say "a {1 +} b"', 2, 14, "a value, such as", None),
        ("amend t\n  add throw for 9+", 2, 3, "say `replace`", None),
        ("lookup l: number by number and number\n  columns 1 - 3", 2, 13, "without spaces", None),
    ],
)
def test_a_fault_has_its_place_cause_and_cure(text, line, column, says, cured):
    [found] = problems(text)
    assert (found.place.line, found.place.column) == (line, column)
    assert says in found.message
    assert not any(name in found.message for name in ("NAME", "$END", "QUALIFIED", "PLAIN_D"))
    assert (found.edit and mended(text, found.edit)) == cured


@pytest.mark.parametrize(
    ("typed", "condition", "step"),
    [
        ("set who.hp = 0 if dead  # why", "if dead", "set who.hp = 0"),
        ("decrease who.hp by 1 if hurt", "if hurt", "decrease who.hp by 1"),
        ('result "as if" if far', "if far", 'result "as if"'),
        ("do wound(who) if hit and near", "if hit and near", "do wound(who)"),
        ("put coin in who.bag if rich", "if rich", "put coin in who.bag"),
        ("throw again if lucky", "if lucky", "throw again"),
        ("reroll if lucky", "if lucky", "throw again"),
        ("return miss when far >= 3", "if far at least 3", "result miss"),
    ],
)
def test_a_condition_after_a_step_is_moved_above_it(typed, condition, step):
    [found] = problems(STEP + typed)
    assert f"Write `{condition}`, and indent `{step}` under it." in found.message


def test_a_formula_is_put_right_too():
    with pytest.raises(ThrowbookError, match="Write: total at least 8"):
        read_formula("total >= 8", "--of")


@pytest.mark.parametrize("text", ["", " ", "# no", '"{}"', '"{#}"', "\\", "a\nb", '"{" + "', "\0"])
def test_a_formula_that_is_none(text):
    with pytest.raises(ThrowbookError):
        read_formula(text, "--of")


@pytest.mark.parametrize(
    "value",
    [
        "-" * 5_000 + "x", "not " * 2_000 + "x", "1" + " + 1" * 2_000, "x" + ".y" * 5_000, "f(" * 2_000 + ")" * 2_000,
        '"{' * 2_000 + "x" + '}"' * 2_000, '"{' * 60 + "x" + '}"' * 60, '"{' + "-" * 60 + 'x}"', "x" * 101, "a" * 60 + ":" + "b" * 60,
        '"' + "x" * 10_001 + '"', "1000000001", "9" * 5_000, "(1" + ", 1" * 7_000 + ")",
    ],
    ids=lambda value: value[:12],
)  # fmt: skip
def test_limits(value):
    assert [found.code for found in problems(f"value v = {value}")] == ["limit"]


def test_two_results_after_is_are_offered_one_of():
    [found] = helpers.problems("table loot\n  gold\n  gems\nprocedure p\n  result loot() is gold or gems")
    assert "Write `loot() is one of (gold, gems)`." in found.fix
