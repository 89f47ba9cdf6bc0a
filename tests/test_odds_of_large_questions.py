"""Questions with too many ways to list, each against icepool or a count made here."""

from collections import Counter
from cProfile import Profile
from fractions import Fraction
from itertools import combinations_with_replacement, permutations
from math import comb, factorial, prod
from pstats import Stats

import icepool
import pytest
from icepool import Die, d

import throwbook
from helpers import draft, every_way, rules
from throwbook.odds.handing import Handing
from throwbook.odds.polynomials import power
from throwbook.odds.quieting import quiet
from throwbook.odds.reshaping import reshaped
from throwbook.odds.weights import Budget, Mass, TooMuchWork
from throwbook.program.effects import Survey

AROUND = """
choice stat: STR, DEX, END, INT, EDU, SOC
kind mook
  hp: number at least 0 = 6
  stats: number by stat = 0
  down = hp is 0
kind table_top
  mooks: list of mook = 20
  cards: list of number = (1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 4)
  hand: list of number = ()
procedure p
  given at: table_top
  given who: mook
"""


def ruleset(steps):
    """Lines are parted by ` | `."""
    return rules(AROUND + "".join(f"  {line}\n" for line in steps.split(" | ")))


def lets(dice, names):
    return " | ".join(f"let {name} = {dice}" for name in names)


def assert_as(odds, die):
    assert odds.chances == {value: die.probability(value) for value in die.outcomes() if die.quantity(value)}


def blasted(times):
    """What is left of one mook."""
    return (6 - times @ (d(20) < 12).if_else(d(6), 0)).clip(0)


def top_faces(count, kept):
    """The highest of so many six-sided dice."""
    ways = Counter()
    for faces in combinations_with_replacement(range(6, 0, -1), count):
        ways[faces[:kept]] += factorial(count) // prod(map(factorial, Counter(faces).values()))
    return Die(ways)


BLAST = "for each m in at.mooks{} |   if 1D20 below 12 |     decrease m.hp by 1D"
THRICE = "repeat 3 times |   " + BLAST.replace(" | ", " |   ")
QUESTIONS = {
    "six values added": (f"{lets('2D', 'uvwxyz')} | result z + y - x + w + (v - u)", lambda: 8 @ d(6) - 4 @ d(6)),
    "six values in a list": (f"{lets('2D', 'uvwxyz')} | result sum of (u, v, w, x, y, z)", lambda: 12 @ d(6)),
    "the best of six": (
        f"{lets('3D', 'uvwxyz')} | result highest of (u, v, w, x, y, z)",
        lambda: icepool.highest([3 @ d(6)] * 6),
    ),
    "one against four": (
        f"{lets('1D100', 'vwxyz')} | result v above w and v above x and v above y and v above z",
        lambda: d(100) > icepool.highest([d(100)] * 4),
    ),
    "six keyed values": (
        "for each s in stat |   set who.stats[s] = 2D | result "
        + " + ".join(f"who.stats.{each}" for each in ("STR", "DEX", "END", "INT", "EDU", "SOC")),
        lambda: 12 @ d(6),
    ),
    "keyed values that a second loop reads": (
        "for each s in stat |   set who.stats[s] = 3D | let n = 0 | for each s in stat"
        " |   increase n by (who.stats[s] - 10) / 2 | result n",
        lambda: 6 @ ((3 @ d(6) - 10) // 2),
    ),
    "keyed values that a second loop reads twice": (
        "for each s in stat |   set who.stats[s] = 2D | let n = 0 | let top = 0 | for each s in stat"
        " |   increase n by who.stats[s] / 4 |   set top = highest of (top, who.stats[s]) | result n 9- or top 9-",
        lambda: icepool.map(
            lambda so_far, x: (so_far[0] + x // 4, max(so_far[1], x)), (0, 0), 2 @ d(6), repeat=6, star=False
        ).map(lambda n, top: n <= 9 or top <= 9),
    ),
    "keyed values that are each compared": (
        "for each s in stat |   set who.stats[s] = 3D | result "
        + " and ".join(f"who.stats.{each} 9+" for each in ("STR", "DEX", "END", "INT", "EDU", "SOC")),
        lambda: icepool.lowest([3 @ d(6)] * 6) >= 9,
    ),
    "a keyed value that a roll chooses": (
        "for each s in stat |   set who.stats[s] = 1D + rank of s * 1D | pick 1 from stat as s"
        " |   result who.stats[s] - who.stats.STR | result 0",
        lambda: Die([0, *(d(6) + rank * d(6) - 2 @ d(6) for rank in range(2, 7))]),
    ),
    "a value that changes before it is read": (
        f"{lets('1D20', 'xyz')} | set x = x + z | if y above 10 |   set y = 0 | result x + y - z",
        lambda: d(20) + d(20).map(lambda y: 0 if y > 10 else y),
    ),
    "two large dice added": (
        "result 1D10000 + 1D100",
        lambda: Die({n: min(n - 1, 100, 10_101 - n) for n in range(2, 10_101)}),
    ),
    "two large dice compared": (
        "let x = 1D1000 | result x + 5 at least 1D1000 - 2",
        lambda: Die({False: comb(993, 2), True: 10**6 - comb(993, 2)}),
    ),
    "a difference of sums": ("result 3 - 12D10 + 20D", lambda: 3 - 12 @ d(10) + 20 @ d(6)),
    "the higher of two large dice": (
        "result highest of (1D1000, 7, 1D500)",
        lambda: icepool.highest(d(1000), d(500), Die([7])),
    ),
    "the lower of two, below zero": (
        "let x = 3D - 30 | result lowest of (x, 1D20 - 30) + 1",
        lambda: icepool.lowest(3 @ d(6), d(20)) - 29,
    ),
    "a number that is added and also kept": (
        "let x = 1D20 | let y = x + 1D20 | result y * x",
        lambda: d(20).map(lambda x: (x + d(20)) * x),
    ),
    "many dice with gaps": ("result 30D(0, 0, 1, 5, 6, 7, 8, 9)", lambda: 30 @ Die([0, 0, 1, 5, 6, 7, 8, 9])),
    "many dice read as tens and units": ("result 5D66", lambda: 5 @ (10 * d(6) + d(6))),
    "many large dice": ("result 12D100", lambda: 12 @ d(100)),
    "the top of a large pool": ("let r = faces of 30D10 | result r.1 + r.2 + r.3", lambda: d(10).highest(30, 3)),
    "two pools by place": (
        "let x = faces of 9D | let y = faces of 8D | let n = 0 | for each k in 1 to 3"
        " |   increase n by 1 if x[k] above y[k] else 0 | result n",
        lambda: icepool.map(lambda x, y: sum(map(int.__gt__, x, y)), top_faces(9, 3), top_faces(8, 3), star=False),
    ),
    "a count against another pool's best": (
        "let x = faces of 20D | let y = faces of 30D | result count of y where it above highest of x",
        lambda: d(6).highest(20).map(lambda best: 30 @ (d(6) > best).if_else(1, 0)),
    ),
    "each face of a pool in turn": (
        "set who.hp = 40 | repeat 4 times |   for each face in faces of 3D |     decrease who.hp by face - 1"
        " | result who.hp",
        lambda: (52 - 12 @ d(6)).clip(0),
    ),
    "a long loop": (
        "let n = 0 | repeat 120 times |   if 1D 3+ and 1D 4+ and 1D below 5 |     increase n by 1D3 | result n",
        lambda: 120 @ Die({0: 21, 1: 2, 2: 2, 3: 2}),
    ),
    "a thousand rounds": (
        "let n = 5 | repeat 1000 times |   if 1D2 is 1 |     decrease n by 1 | result n",
        lambda: Die({5 - n: comb(1000, n) for n in range(1001)}),
    ),
    "rounds that add what another changes": (
        "let n = 0 | repeat 6 times |   increase n by who.hp |   decrease who.hp by 1D2 - 1 | result n",
        lambda: 36 - sum(times * (d(2) - 1) for times in range(1, 6)),
    ),
    "a list that is only added up": (
        "let l = () | repeat 40 times |   put 2D + 1 in l | result sum of (l where it below 13)",
        lambda: 40 @ (2 @ d(6) + 1).map({13: 0}),
    ),
    "the best in a list": (
        "let l = () | repeat 6 times |   put 4D drop lowest 1 in l | result highest of l",
        lambda: d(6).highest(4, 3).highest(6),
    ),
    "two values that a loop only compares": (
        "let x = 1D100 | let y = 1D100 | let n = 0 | repeat until n 40+ |   increase n by 1D2 if x above y else 1D3"
        " | result n",
        lambda: (d(100) > d(100)).map(
            lambda first: Die([0]).map(lambda n: n if n >= 40 else n + d(3 - first), repeat=40)
        ),
    ),
    "a keyed value that a roll chooses and changes": (
        "for each s in stat |   set who.stats[s] = 3D | pick 1 from stat as s |   increase who.stats[s] by 2"
        " |   result who.stats[s] + who.stats.END | result 0",
        lambda: Die([6 @ d(6) + 2] * 5 + [(3 @ d(6) + 2) * 2]),
    ),
    "a pool that each round counts": (
        "let n = 0 | let k = 0 | repeat until k is 3 |   increase k by 1"
        " |   increase n by count of (4D where it 5+) + count of (2D where it is who.hp) | result n",
        lambda: 12 @ (d(6) >= 5).if_else(1, 0) + 6 @ (d(6) == 6).if_else(1, 0),
    ),
    "a sum over some of a crowd": (
        f"{BLAST.format('')} | result sum of (at.mooks where hp below 4).hp",
        lambda: 20 @ blasted(1).map(lambda hp: hp if hp < 4 else 0),
    ),
    "a long loop with a way out": (
        "let n = 0 | repeat 40 times |   set n = n + 1 if 1D2 is 1 else 0 |   if n is 5 |     result 1 | result 0",
        lambda: Die([0]).map(lambda n: 5 if n == 5 else Die([0, n + 1]), repeat=40).map(lambda n: int(n == 5)),
    ),
    "a loop that ends, though late": (
        "let n = 1 | repeat until 1D is 6 or n is 300 |   increase n by 1 | result n",
        lambda: Die({n: 5 ** (n - 1) * 6 ** (300 - n) * (6 if n == 300 else 1) for n in range(1, 301)}),
    ),
    "a hand in any order": (
        "repeat 10 times |   pick 1 from at.cards as card |     take card from at.cards |     put card in at.hand"
        " | result count of at.hand where it is 4",
        lambda: Die({n: comb(4, n) * comb(12, 10 - n) for n in range(5)}),
    ),
    "a hand in order": (
        "repeat 3 times |   pick 1 from at.cards as card |     take card from at.cards |     put card in at.hand"
        " | let held = at.hand | result held.1 * 10 + at.hand.3",
        lambda: Die([10 * first + third for first, _, third in permutations([1, 2, 3, 4] * 4, 3)]),
    ),
    "a local list in order": (
        "let l = () | repeat 3 times |   put 1D3 in l | let m = l | result first of (m where it above 0)",
        lambda: d(3),
    ),
    "a count that a rule gives": (
        f"{BLAST.format('')} | result count of at.mooks where down",
        lambda: 20 @ (blasted(1) == 0).if_else(1, 0),
    ),
    "a sum that a rule goes on to use": (
        f"{BLAST.format('')} | let left = sum of at.mooks.hp | result left + 1D2",
        lambda: 20 @ blasted(1) + d(2),
    ),
    "the least that is left": (
        f"{BLAST.format('')} | result lowest of at.mooks.hp",
        lambda: icepool.lowest([blasted(1)] * 20),
    ),
    "one roll of damage for all": (
        "let harm = 4D - 4 | for each m in at.mooks |   decrease m.hp by harm if 1D2 is 1 else harm / 2"
        " | result count of at.mooks where down",
        lambda: (4 @ d(6) - 4).map(lambda harm: 20 @ Die([int(harm >= 6), int(harm // 2 >= 6)])),
    ),
    "a count after an early result": (
        f"if 1D2 is 1 |   result -1 | {BLAST.format('')} | result count of at.mooks where down",
        lambda: Die([-1, 20 @ (blasted(1) == 0).if_else(1, 0)]),
    ),
    "three sweeps over those who stand": (
        f"{THRICE.format(' where not down')} | result count of at.mooks where down",
        lambda: 20 @ (blasted(3) == 0).if_else(1, 0),
    ),
}


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_odds_are_exact(name):
    steps, expected = QUESTIONS[name]
    assert_as(ruleset(steps).odds("p"), expected())


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("highest of at.mooks.hp", lambda: Die([6, icepool.highest([blasted(1)] * 20)])),
        (" + ".join(f"at.mooks.{n}.hp" for n in range(1, 13)), lambda: Die([72, 12 @ blasted(1)])),
    ],
)
def test_a_question_about_all_after_a_rule_that_may_end_early(question, expected):
    assert_as(ruleset(f"if 1D2 is 1 |   result calm | {BLAST.format('')}").odds("p", of=question), expected())


@pytest.mark.parametrize("odd_one", [{"at.mooks.7.hp": 2}, {"at.mooks.7.stats.END": 4}])
def test_one_thing_that_differs_is_not_taken_for_the_others(odd_one):
    packs = ruleset(
        "for each m in at.mooks |   decrease m.hp by 1D + m.stats.END | result count of at.mooks where down"
    )
    assert_as(packs.odds("p", odd_one), 19 @ Die({0: 5, 1: 1}) + Die({0: 1, 1: 5}))


def test_the_best_of_dice_that_explode():
    odds = ruleset("result 6D10 exploding keep highest 3").odds("p")
    # Three ones are kept only if all six dice show 1. A total of 30 takes three tens, from any of the dice.
    assert odds.chances[3] == Fraction(1, 10**6)
    fewer_tens = sum(comb(tens + 5, tens) * Fraction(9, 10) ** 6 / 10**tens for tens in range(3))
    assert 0 <= 1 - fewer_tens - odds.chances[30] <= odds.unresolved < 1e-12


@pytest.mark.parametrize(
    "steps",
    [
        "let r{0} = () | put 1D2 in r{0} | increase x by count of r{0}",
        "let r{0} = faces of 9D | for each f in r{0} |   increase x by 1 if f is 0 else 0 | increase x by 1",
        "let r{0} = faces of 1D2 | increase x by count of r{0} where it above 0",
    ],
    ids=["lists", "pools in loops", "pools that are tested"],
)
def test_the_work_of_rewriting_grows_with_the_rule_and_no_faster(steps):
    def calls(times):
        packs = ruleset(" | ".join(["let x = 0", *map(steps.format, range(times)), 'repeat 1D2 times |   say "On"']))
        routine, profile = quiet(packs.routine("p"), referee=False), Profile()
        profile.runcall(reshaped, routine, Handing(Survey(packs.program)))
        return Stats(profile).total_calls

    assert calls(120) < 2.5 * calls(60)


def test_rounds_that_all_add_the_same_are_paid_for():
    # The chance that an exploding die has stopped is a long fraction, and this is its 9,000th power.
    with pytest.raises(TooMuchWork):
        power(Mass({1: 6**500 - 1}, 6**500), 9_000, Budget())


def test_a_rule_that_calls_itself_on_the_way_to_its_end():
    text = (
        "procedure p\n  given pot: number = 0\n  let r = 1D\n  result pot if pot 50+ else 0 if r is 1 else p(pot + r)\n"
    )
    turn = Die([0]).map(lambda pot: pot if pot >= 50 or pot < 0 else Die([-1, *range(pot + 2, pot + 7)]), repeat=25)
    assert_as(rules(text).odds("p"), turn.clip(0))


def test_a_rule_that_branches_too_widely_to_count_down_is_followed_in_part():
    text = "procedure p\n  given n: number = 25\n  result 1 if n is 0 or 1D20 above 1 else p(n - 1) + p(n - 1)\n"
    odds, stops = rules(text).odds("p"), Fraction(19, 20)
    assert (odds.chances[1], odds.chances[2]) == (stops, stops**2 / 20)
    assert 0 < odds.unresolved < 1e-4


def test_a_loop_with_no_end_says_what_is_left():
    odds = ruleset("let n = 1 | repeat until 1D is 6 |   increase n by 1 | result n").odds("p")
    assert odds.chances == {n: Fraction(5, 6) ** (n - 1) / 6 for n in range(1, len(odds.chances) + 1)}
    assert 0 < odds.unresolved <= 1e-12


def test_a_list_is_settled_before_its_first_turn(monkeypatch):
    monkeypatch.setattr("throwbook.odds.world.CROWDED", 0)
    packs = ruleset(
        "for each m in at.mooks |   set m.hp = 1D2 - 1 | for each m in at.mooks where not down"
        " |   increase m.hp by 1D2 |   set at.mooks.3.hp = 0 if m is not at.mooks.3 else m.hp"
        " | result sum of at.mooks.hp"
    )
    expected = Counter()
    for roll, chance in every_way(packs, "p", {"at.mooks": 3}):
        expected[roll.result] += chance
    assert packs.odds("p", {"at.mooks": 3}).chances == expected


@pytest.mark.parametrize("overlays", [[], ["personal-combat"]])
def test_twenty_shots_are_twenty_single_ones(overlays):
    text = """
        procedure barrage
          given who: character
          given target: vehicle
          repeat 20 times
            if not target.wrecked
              do attack(who, fgmp, target, medium)
    """
    packs, inputs = throwbook.load(overlays=[*overlays, draft(text)]), {"target": "heavy_apc", "target.occupants": 8}
    one = packs.odds("attack", {**inputs, "weapon": "fgmp", "range": "medium"}, of="target.wrecked").chances[False]
    assert packs.odds("barrage", inputs, of="target.wrecked").chances[False] == one**20


def test_personal_combat_kills_as_many_of_twenty():
    # However the points are shared out, 7-7-7 dies of the twenty-first.
    inputs = {"weapon": "fgmp", "target": "heavy_apc", "target.occupants": 20}
    plain, personal = (
        throwbook.load(overlays=overlays).odds("vehicle_hit", inputs, of="count of target.occupants where dead")
        for overlays in ([], ["personal-combat"])
    )
    assert len(plain.chances) == 21
    assert personal == plain


def test_three_shots_at_one_person():
    text = "procedure p\n  given who: character\n  repeat 3 times\n    if 2D 8+\n      do wound(who, 3D)\n"
    odds = throwbook.load(overlays=["personal-combat", draft(text)]).odds("p", of="who.wounds")
    assert_as(odds, (3 @ (2 @ d(6) >= 8).if_else(3 @ d(6), 0)).clip(None, 21))


FIGHT = """
kind fighter
  hp: number at least 0 = 20
procedure attack
  given one: fighter
  given other: fighter
  if 1D20 9+
    decrease other.hp by 1D8
  if other.hp above 0
    do riposte(other, one)
  AFTER
procedure riposte
  given one: fighter
  given other: fighter
  if 1D20 12+
    decrease other.hp by 1D10
  if other.hp above 0
    do attack(other, one)
"""


def fought(ours, theirs):
    """What each has left."""

    def round_(ours, theirs):
        if not (ours and theirs):
            return ours, theirs
        struck = (theirs - (d(20) >= 9).if_else(d(8), 0)).clip(0)
        answered = (ours - (d(20) >= 12).if_else(d(10), 0)).clip(0)
        return icepool.map(lambda them, us: (us if them else ours, them), struck, answered)

    return Die([(ours, theirs)]).map(round_, star=True, repeat="inf")


def test_a_fight_of_rules_that_call_each_other():
    odds = rules(FIGHT.replace("AFTER", "")).odds("attack", {"one.hp": 14, "other.hp": 12}, of="one.hp")
    assert_as(odds, fought(14, 12).marginals[0])


def test_what_follows_a_call_back_is_done_for_every_call():
    # A winner gets a point back for each attack made, up to 3.
    packs = rules(FIGHT.replace("AFTER", "set one.hp = lowest of (one.hp + 1, 3) if other.hp is 0 else one.hp"))
    odds = packs.odds("attack", {"one.hp": 1, "other.hp": 1}, of="one.hp")
    wins, goes_on = Fraction(12, 20), Fraction(8, 20) * Fraction(11, 20)
    assert odds.chances == {0: 1 - wins / (1 - goes_on), 2: wins, 3: wins * goes_on / (1 - goes_on)}


ROLLS_UP = """
procedure roll_up
  given who: mook
  for each rolled in stat
    set who.stats[rolled] = 2D
procedure p
  given who: mook
  do roll_up(who)
  let x = 0
  for each tried in stat
"""
PASSES = (2 @ d(6) <= 2 @ d(6)).if_else(1, 0)


@pytest.mark.parametrize(
    ("steps", "question", "expected"),
    [
        ("set x = highest of (x, who.stats[tried])", None, (2 @ d(6)).highest(6)),
        ("increase x by 1 if 2D at most who.stats[tried] else 0", None, 6 @ PASSES),
        ("if 2D above who.stats[tried] |   result x | increase x by 1", None, PASSES.explode([1], depth=5)),
        ("if 2D above who.stats[tried] |   result x", "who.stats.SOC", 2 @ d(6)),
    ],
    ids=["the best", "throws on all", "until one fails", "one that was never tried"],
)
def test_six_characteristics_that_another_rule_rolls(steps, question, expected):
    text = AROUND.partition("procedure")[0] + ROLLS_UP + "".join(f"    {line}\n" for line in steps.split(" | "))
    assert_as(rules(text + "  result x\n").odds("p", of=question), expected)


def test_a_walk_with_no_bound_is_followed_in_part():
    text = "procedure p\n  given n: number = 1\n  result broke if n is 0 else p(n + 1) if 1D20 11- else p(n - 1)\n"
    odds = rules(text).odds("p")
    assert Fraction(3, 4) < odds.chances["broke"] < Fraction(9, 11) < odds.chances["broke"] + odds.unresolved
