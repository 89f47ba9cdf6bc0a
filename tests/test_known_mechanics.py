"""Familiar mechanics of other games, each against a count of every way its dice can fall, and slips in typing them."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product

import pytest

from helpers import problems, rules


def risk_losses(a, b, c, x, y):
    return sum(ours > theirs for ours, theirs in zip(sorted((a, b, c))[:0:-1], sorted((x, y))[::-1], strict=True))


def action_roll(*faces):
    return "critical" if faces.count(6) > 1 else {6: "full", 5: "partial", 4: "partial"}.get(max(faces), "bad")


# What the referee says; the rule; the sides of its dice; what they come to.
MECHANICS = [
    ("Roll two d20 and keep the better, for 15 or more.",
     "task p\n  throw 2D20 keep highest 1 for 15 or more\n  DM skill: +3",
     (20, 20), lambda a, b: "success" if max(a, b) >= 12 else "failure"),
    ("A natural 20 always hits, and a 1 always misses.",
     "task p\n  throw D20 for 26+\n  DM attack: +5\n  succeed if natural is 20\n  fail if natural is 1",
     (20,), lambda a: "success" if a == 20 else "failure"),
    ("Roll four dice and drop the lowest.",
     "procedure p\n  result 4D drop lowest 1",
     (6,) * 4, lambda *faces: sum(faces) - min(faces)),
    ("Save for half damage.",
     "task p\n  throw D20 for 13+\n  let damage = 2D\n  result damage / 2 if succeeded else damage",
     (20, 6, 6), lambda save, a, b: (a + b) // (2 if save >= 13 else 1)),
    ("On 10 or more you do it, and on 7 to 9 there is a price.",
     "table p\n  roll 2D + 1\n  6 or less miss\n  7-9 price\n  10 or more clean",
     (6, 6), lambda a, b: "clean" if a + b >= 9 else "price" if a + b >= 6 else "miss"),
    ("Take the highest die. Two sixes are a critical.",
     "table p\n  let pool = faces of 3D\n  roll highest of pool\n  1-3 bad\n  4-5 partial\n"
     "  6 full\n    if pool.2 is 6\n      result critical",
     (6,) * 3, action_roll),
    ("Four dice marked minus, blank and plus.",
     "die fudge: -1, -1, 0, 0, 1, 1\nprocedure p\n  result 4D(fudge) + 2",
     (3,) * 4, lambda *faces: sum(faces) - 6),
    ("Fives and sixes are hits. If more than half are ones, it is a glitch.",
     "procedure p\n  let pool = faces of 4D\n  if count of (pool where it is 1) above count of pool / 2\n"
     "    result glitch\n  result count of pool where it 5+",
     (6,) * 4, lambda *faces: "glitch" if faces.count(1) > 2 else sum(face >= 5 for face in faces)),
    ("Each 1 cancels a success.",
     "procedure p\n  let pool = faces of 3D10\n  result count of (pool where it 6+) - count of (pool where it is 1)",
     (10,) * 3, lambda *faces: sum(face >= 6 for face in faces) - faces.count(1)),
    ("Roll under your skill. Half of it is hard, and a fifth extreme.",
     "task p\n  given skill: number = 55\n  throw d% for skill or less\n  on success\n"
     "    result extreme if natural at most skill / 5 else hard if natural at most skill / 2 else regular",
     (100,), lambda a: "extreme" if a <= 11 else "hard" if a <= 27 else "regular" if a <= 55 else "failure"),
    ("Doubles on the percentile dice are special.",
     "procedure p\n  result remainder of d% / 11 is 0",
     (100,), lambda a: a < 100 and a // 10 == a % 10),
    ("Your die plus 2 must beat each of two d10.",
     "procedure p\n  let action = 1D + 2\n  result count of 2D10 where it below action",
     (6, 10, 10), lambda a, x, y: (a + 2 > x) + (a + 2 > y)),
    ("Match the best dice of each side. The defender wins ties.",
     "procedure p\n  let attack = faces of 3D\n  let defence = faces of 2D\n"
     "  result count of (1, 2) where attack[it] above defence[it]",
     (6,) * 5, risk_losses),
    ("Any pair among three dice is a stunt.",
     "procedure p\n  let pool = faces of 3D\n  result pool.2 is one of (pool.1, pool.3)",
     (6,) * 3, lambda *faces: len(set(faces)) < 3),
    ("The width of a roll is its largest set.",
     "procedure p\n  let pool = faces of 4D\n  let width = 1\n  for each face in pool\n"
     "    set width = highest of (width, count of pool where it is face)\n  result width",
     (6,) * 4, lambda *faces: max(Counter(faces).values())),
    ("Roll three different dice and add the best two.",
     "procedure p\n  let pool = (D4, D6, D8)\n  result sum of pool - lowest of pool",
     (4, 6, 8), lambda *faces: sum(faces) - min(faces)),
    ("On a 1 or 2, the supply die steps down.",
     "scale supply: spent, d4, d6, d8\nlookup sides: number by supply\n  spent: 1\n  d4: 4\n  d6: 6\n  d8: 8\n"
     "procedure p\n  given torch: supply = d6\n  if D(sides(torch)) 2 or less\n    decrease torch by 1\n  result torch",
     (6,), lambda a: "d4" if a <= 2 else "d6"),
    ("Push the roll: keep sixes and ones, and roll the rest again.",
     "procedure p\n  let pool = faces of 2D\n  let loose = count of pool where it is between 2 and 5\n"
     "  result count of (pool where it is 6) + count of ((loose)D where it is 6)",
     (6,) * 4, lambda a, b, x, y: sum((first if first in (1, 6) else second) == 6 for first, second in ((a, x), (b, y)))),
    ("Roll to hit, then to wound for each hit.",
     "procedure p\n  let hits = count of 2D where it 3+\n  result count of (hits)D where it 5+",
     (6,) * 4, lambda a, b, x, y: (a >= 3 and x >= 5) + (b >= 3 and y >= 5)),
    ("Both sides roll, and the higher wins.",
     "task p\n  throw 2D for (2D + 1)+",
     (6,) * 4, lambda a, b, x, y: "success" if a + b > x + y else "failure"),
    ("Take cards until you have 5 or more.",
     "procedure p\n  let hand = ()\n  repeat until sum of hand 5+\n    put 1D4 + 1 in hand\n  result count of hand",
     (4,) * 3, lambda a, b, c: 1 if a + 1 >= 5 else 2 if a + b + 2 >= 5 else 3),
]  # fmt: skip


@pytest.mark.parametrize(("said", "text", "sides", "work"), MECHANICS, ids=[each[0] for each in MECHANICS])
def test_a_mechanic(said, text, sides, work):
    ways = Counter(work(*faces) for faces in product(*(range(1, each + 1) for each in sides)))
    ruleset = rules(text)
    assert problems(text) == []
    assert ruleset.odds("p").chances == {value: Fraction(count, ways.total()) for value, count in ways.items()}
    assert {ruleset.roll("p", seed=seed).result for seed in range(30)} <= set(ways)


def test_draw_three_from_a_bag():
    text = (
        "choice token: white, black\nprocedure p\n  let bag = (white, white, white, black, black)\n  let good = 0\n"
        "  pick 3 from bag as drawn\n    increase good by 1 if drawn is white else 0\n  result good"
    )
    ways = Counter(map(sum, combinations((1, 1, 1, 0, 0), 3)))
    assert rules(text).odds("p").chances == {good: Fraction(count, 10) for good, count in ways.items()}


def test_make_your_point_before_a_seven():
    text = (
        "task p\n  throw 2D for 7+\n  let point = natural\n  if point is one of (2, 3, 7, 11, 12)\n"
        "    result point is one of (7, 11)\n  throw again\n  repeat until natural is one of (7, point)\n"
        "    throw again\n  result natural is point"
    )
    ways = {4: 3, 5: 4, 6: 5, 8: 5, 9: 4, 10: 3}
    wins = Fraction(8, 36) + sum(Fraction(count, 36) * Fraction(count, count + 6) for count in ways.values())
    assert rules(text).odds("p").chances[True] == wins


def test_three_good_saves_before_three_bad():
    text = (
        "procedure p\n  let good = 0\n  let bad = 0\n  repeat until good is 3 or bad is 3\n"
        "    if D20 10+\n      increase good by 1\n    else\n      increase bad by 1\n  result good is 3"
    )
    good, bad = Fraction(11, 20), Fraction(9, 20)
    assert rules(text).odds("p").chances[True] == good**3 * (1 + 3 * bad + 6 * bad**2)


def test_the_better_of_two_dice_that_explode():
    odds = rules("task p\n  throw highest of (1D8 exploding, 1D exploding) for 8+").odds("p")
    assert abs(odds.chances["failure"] - Fraction(7, 8) * Fraction(31, 36)) <= odds.unresolved < 1e-9


AROUND = """
choice stone: red, black
kind hero
  bag: list of stone = (red, black)
table loot
  gold
  gems
task p
  given who: hero
  throw 2D for 8+
"""


@pytest.mark.parametrize(
    ("steps", "taught"),
    [
        ("result count of 6D 5+", "count of (6D where it"),
        ("result count of 6D where it is 5 or 6", "it is one of (5, 6)"),
        ("result who.bag.1 is red or black", "who.bag.1 is one of (red, black)"),
        ("result count of 6D where die 5+", "called `it`"),
        ("result count of 6D where it is even", "remainder of"),
        ("result 2D rerolling 1-2", "rerolling up to 2"),
        ("result 4D(fudge)", "die fudge:"),
        ("result max(1D, 1D8)", "highest of (1D, 1D8)"),
        ("result highest of 1D and 1D8", "highest of (1D, 1D8)"),
        ("let pool = 3D\n  result pool.1", "let pool = faces of 3D"),
        ("let pool = 3D\n  result highest of pool", "let pool = faces of 3D"),
        ("let pool = 3D\n  result count of pool where it 5+", "let pool = faces of 3D"),
        ("result who.bag is red", "red is one of who.bag"),
        ("result who.bag is empty", "count of"),
        ("pick 1 from who.bag as drawn\n  result drawn", "indents"),
        ("if succeeded\n    let bonus = 1\n  result bonus + 1", "inside its block"),
        ('for each one in hero\n    say "Hello"', "every hero"),
        ('for each n in 1-3\n    say "Hello"', "1 to 3"),
        ("if loot()\n    throw again", "loot() is"),
        ("if succeeded\n    roll loot", "do loot()"),
        ("if failed\n    throw again", "not succeeded"),
        ("succeed if roll is 12", "natural"),
        ("on failure\n    throw again", "if not succeeded"),
    ],
)
def test_a_slip_is_one_error_that_shows_the_way(steps, taught):
    [found] = [each for each in problems(f"{AROUND}  {steps}") if each.severity == "error"]
    assert taught in f"{found.message} {found.advice}"
