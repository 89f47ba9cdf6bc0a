"""Pools, suffixes and dice as data: rolled with given faces, and their odds against icepool."""

from fractions import Fraction

import icepool
import pytest
from icepool import Die, d, d4, d6, d8, d10

from helpers import codes, fault, problems, roll, rules

PREAMBLE = """
die fudge: -1, 0, 1
die average: 2, 3, 3, 4, 4, 5
value fireball = 2D + 1
kind blade
  damage: dice = 1D8
preset pike: blade
  damage = fireball
procedure twice
  given dice_held: dice
  result dice_held * 100 + dice_held
procedure p
  given n: number = 3
  given b: blade
"""


def giving(expression):
    return rules(f"{PREAMBLE}  result {expression}\n")


def chances(die):
    return {outcome: Fraction(weight, die.denominator()) for outcome, weight in die.items() if weight}


def each(work, *dice):
    return icepool.map(work, *dice, star=False)


FORMS = [
    ("(faces of 3D).1", (2, 6, 4), 6, d6.highest(3)),
    ("(faces of 3D)[n]", (2, 6, 4), 2, d6.lowest(3)),
    ("(faces of 3D).2", (2, 6, 4), 4, d6.middle(3)),
    ("highest of 3D", (2, 6, 4), 6, d6.highest(3)),
    ("lowest of 2D8", (7, 3), 3, d8.lowest(2)),
    ("first of 2D", (1, 5), 5, d6.highest(2)),
    ("highest of (2D, 1D8)", (3, 4, 6), 7, icepool.highest(2 @ d6, d8)),
    ("count of (n)D", (1, 1, 1), 3, Die([3])),
    ("count of (0)D", (), 0, Die([0])),
    ("highest of (n - 3)D", (), 0, Die([0])),
    ("(n - 9)D", (), 0, Die([0])),
    ("count of 6D where it 5+", (1, 5, 6, 4, 5, 2), 3, 6 @ (d6 >= 5)),
    ("sum of 3D where it 5+", (5, 4, 6), 11, 3 @ d6.map(lambda x: x * (x >= 5))),
    ("highest of 3D where it below 6", (6, 2, 4), 4, d6.map({6: 0}).highest(3)),
    ("2 * count of (3D where it is one of (1, 6))", (1, 6, 3), 4, 2 * (3 @ Die([1, 0, 0]))),
    ("count of 2D where it at least 1D4", (2, 4, 3, 3), 1, 2 @ (d6 >= d4)),
    ("D(n)", (3,), 3, d(3)),
    ("2D(n + 1)", (4, 1), 5, 2 @ d4),
    ("(n)D(n)", (1, 2, 3), 6, 3 @ d(3)),
    ("(1D4)D(1D2 + 1)", (2, 2, 3, 1), 4, each(lambda count, sides: count @ d(sides + 1), d4, d(2))),
    ("D(n) exploding on 9+", (3,), 3, d(3)),
    ("D(66)", (60,), 60, d(66)),
    ("4D(fudge)", (-1, 0, 1, 1), 1, 4 @ Die([-1, 0, 1])),
    ("4D(-1, 0, 1)", (-1, -1, -1, 0), -3, 4 @ Die([-1, 0, 1])),
    ("2D(average) keep highest 1", (5, 3), 5, Die([2, 3, 3, 4, 4, 5]).highest(2)),
    ("D(7,)", (7,), 7, Die([7])),
    ("4D drop lowest 1", (1, 6, 2, 3), 11, d6.highest(4, 3)),
    ("3D drop highest 1", (1, 6, 2), 3, d6.lowest(3, 2)),
    ("5D drop highest 1 drop lowest 1", (1, 6, 2, 3, 4), 9, d6.middle(5, 3)),
    ("(n)D keep highest 5", (1, 2, 3), 6, 3 @ d6),
    ("2D rerolling 1", (1, 4, 1), 5, 2 @ d6.reroll([1], depth=1)),
    ("2D rerolling up to 2", (2, 1, 6, 2), 8, 2 @ d6.reroll([1, 2], depth=1)),
    ("4D rerolling 1 drop lowest 1", (1, 2, 3, 4, 6), 13, d6.reroll([1], depth=1).highest(4, 3)),
    ("2D keep highest 1 rerolling 6", (6, 5, 1), 1, d6.highest(2).map({6: d6})),
    ("2 * 2D keep highest 1 + 1", (3, 5), 11, d6.highest(2) * 2 + 1),
    ("-2D keep lowest 1", (3, 5), -3, -d6.lowest(2)),
    ("1D rerolling 1 - 2", (1, 3), 1, d6.reroll([1], depth=1) - 2),
    ("1D8 - 1D4", (2, 4), -2, d8 - d4),
    ("1D / 2 rounded up", (5,), 3, d(3)),
    ("-1D / 4 rounded up", (5,), -1, Die([0, 0, 0, -1, -1, -1])),
    ("remainder of 1D10 / 3", (8,), 2, d10 % 3),
    ("remainder of -1D10 / 3", (8,), 1, -d10 % 3),
    ("b.damage", (7,), 7, d8),
    ("b.damage - b.damage", (7, 2), 5, d8 - d8),
    ("pike.damage", (2, 3), 6, 2 @ d6 + 1),
    ("twice(1D2 + 1)", (1, 2), 203, Die([202, 203, 302, 303])),
    ("twice(fireball)", (1, 1, 6, 6), 313, (2 @ d6 + 1) * 100 + (2 @ d6 + 1)),
    ("twice(b.damage + n)", (1, 2), 405, (d8 + 3) * 100 + d8 + 3),
    ("twice(4)", (), 404, Die([404])),
    ("count of fireball", (4, 5), 3, Die([3])),
    ("lowest of fireball", (4, 5), 1, Die([1])),
]


@pytest.mark.parametrize(("expression", "faces", "result", "die"), FORMS, ids=[form[0] for form in FORMS])
def test_it_rolls_and_has_its_odds(expression, faces, result, die):
    ruleset = giving(expression)
    assert roll(ruleset, "p", *faces).result == result
    assert ruleset.odds("p").chances == chances(die)


@pytest.mark.parametrize(
    ("expression", "faces", "result"),
    [
        ("1D exploding", (6, 6, 2), 14),
        ("3D exploding", (6, 1, 6, 6, 2, 3), 24),
        ("2D10 exploding on 9+", (9, 8, 10, 1), 28),
        ("1D(average) exploding", (5, 4), 9),
        ("2D exploding keep highest 2", (6, 1, 4), 10),
        ("2D keep highest 1 exploding", (6, 6, 3), 9),
        ("2D rerolling 1 exploding", (1, 6, 6, 2, 3), 17),
        ("2D exploding rerolling 1", (1, 6, 1, 6, 4), 16),
        ("1D exploding + 1D4", (6, 5, 4), 15),
        ("count of 2D exploding where it 5+", (6, 5, 5), 3),
    ],
)
def test_the_pool_comes_first_and_then_its_extra_dice(expression, faces, result):
    assert roll(giving(expression), "p", *faces).result == result


@pytest.mark.parametrize(
    ("expression", "die"),
    [
        ("1D exploding", d6.explode(depth=9)),
        ("2D4 exploding", 2 @ d4.explode(depth=9)),
        ("1D10 exploding on 9+", d10.explode([9, 10], depth=9)),
        ("count of 2D exploding where it 5+", 2 @ Die([0, 0, 0, 0, 1, 1 + icepool.Again], again_depth=12)),
    ],
)
def test_the_odds_of_dice_without_end(expression, die):
    odds, expected = giving(expression).odds("p"), chances(die)
    assert sum(odds.chances.values()) + odds.unresolved == 1
    assert odds.unresolved < Fraction(1, 10**6)
    for total in range(8):
        assert abs(odds.chances.get(total, 0) - expected.get(total, 0)) <= odds.unresolved


def test_a_pool_that_is_named_is_rolled_once():
    ruleset = rules("procedure p\n  let rolled = faces of 3D\n  result rolled.1 - rolled.3")
    assert roll(ruleset, "p", 2, 6, 3).result == 4
    assert ruleset.odds("p").chances == chances(each(lambda *faces: max(faces) - min(faces), d6, d6, d6))


def test_held_dice_are_typed_in_the_short_notation():
    ruleset = giving("b.damage")
    assert roll(ruleset, "p b.damage=2d6+1", 3, 4).result == 8
    assert ruleset.odds("p", {"b.damage": "2d6+1"}).chances == chances(2 @ d6 + 1)
    assert "sum of dice" in fault(roll, ruleset, "p b.damage=sharp").message


def test_let_rolls_held_dice_and_set_keeps_them():
    ruleset = rules(
        "procedure p\n  given held: dice = 1D4\n  set held = held + 1D\n  let once = held\n  result once * 2"
    )
    assert roll(ruleset, "p", 4, 6).result == 20
    assert ruleset.odds("p").chances == chances((d4 + d6) * 2)


def test_a_face_that_the_die_lacks_is_refused():
    assert fault(roll, giving("1D(average)"), "p", 1).code == "dice"


@pytest.mark.parametrize(
    ("expression", "code"),
    [
        ("1D1 exploding", "never-ends"),
        ("1D exploding on 1+", "never-ends"),
        ("1D rerolling 7", "type"),
        ("2D drop lowest 3", "type"),
        ("twice(2 * 1D)", "type"),
        ("D(n, 2)", "type"),
        ("D(fugde)", "unknown-name"),
        ("D(0)", "limit"),
    ],
)
def test_dice_that_make_no_sense(expression, code):
    assert codes(problems(f"{PREAMBLE}  result {expression}\n")) == [code]


@pytest.mark.parametrize(
    "expression", ["D(n - 3)", "(faces of 2D)[n]", "1D(n - 2) exploding", "1 / (n - 3) rounded up"]
)
def test_what_turns_out_to_be_impossible_is_an_error_with_its_place(expression):
    ruleset = giving(expression)
    assert fault(ruleset.roll, "p", seed=1).place.line == fault(ruleset.odds, "p").place.line == 14


@pytest.mark.parametrize("name", ["d", "d1", "D6", "d20", "d66"])
@pytest.mark.parametrize(
    "text",
    [
        "procedure p\n  let {0} = 40\n  result 30 + {0}",
        "procedure p\n  given {0}: number = 40\n  result 30 + {0}",
        "value {0} = 40\nprocedure p\n  result 30 + {0}",
        "kind k\n  {0}: number = 40\n  more = 30 + {0}\nprocedure p\n  given one: k\n  result one.more",
        "procedure p\n  for each {0} in (40,)\n    result 30 + {0}",
        "procedure p\n  let {0} = 1\n  set {0} = 40\n  increase {0} by 30\n  result {0}",
        "scale size: {0}, big\nprocedure p\n  given s: size = {0}\n  result 70 if s is {0} else 0",
        "procedure {0}\n  given n: number\n  result 30 + n\nprocedure p\n  result {0}(40)",
    ],
)
def test_a_declared_name_wins_over_dice(text, name):
    assert rules(text.format(name)).odds("p").chances == {70: 1}
