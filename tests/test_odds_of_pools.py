"""Pools that are read a face or a die at a time, against every way that their dice can fall."""

import random
from collections import Counter

import pytest
from icepool import Pool, d

import throwbook
from helpers import every_way, procedure, rules
from throwbook.odds import dealing

DICE = [
    *("4D3", "(n)D4", "(1D3 - 1)D3", "3D(1, 1, 2, 4)", "2D3 rerolling 1", "4D3 keep highest 2", "3D3 drop highest 1"),
    *("mixed", "odd", "1D4"),
]
VALUES = "value mixed = 2D2 + 2D3 + 1D2\nvalue odd = 2D3 - 2D2 + 2\n"
FACES = ["1 to 4", "2 to 3", "0 to n", "(3, 1, 2)", "(2, 2, 1)", "(1 to 4) by highest it", "(1 to 4) where it is not n"]
BY_FACE = [
    "set x = highest of (x, count of (r where it is f))",
    "set x = x + 1 if f is one of r else 0",
    "increase x by sum of (r where f is it) * count of r",
    "if count of (r where it is f) 2+ |   result f",
    "increase x by count of (r where it is f) * 1D2",
    "increase x by count of (r where it above f)",
    "repeat 2 times |   increase x by count of (r where it is f)",
]
BY_DIE = [
    "increase x by f * f",
    "set x = 2 + x - (1D2 if f is 2 else 0)",
    "increase x by f | increase n by x",
    "increase x by f + n | increase n by 1",
    "set x = x * 2 + f",
    "if f above 1 |   increase x by 1D2",
    "if f is 2 |   result x",
    "set f = f + 1 | set x = x + f",
]
BY_PLACE = [
    "set x = x * 3 + (r[f] otherwise 0)",
    "if (r[f] otherwise 0) above (q[f] otherwise 2) |   increase x by 1",
    "if f at most count of r |   set x = x * 2 + r[f]",
    "increase x by r[f] * f",
    "if (r[f] otherwise 9) is 1 |   result f",
    "set x = x * 2 + (r[f] otherwise 0) - (r[1] otherwise 0)",
]
AROUND = ["{}", "{}", "{}", "if 1D2 is 1 |   {}", "repeat 2 times |   {}"]


def pack(seed):
    choose = random.Random(seed).choice
    among, steps = choose(
        [(choose(FACES), BY_FACE), ("r", BY_FACE + BY_DIE), (choose(["1 to 3", "1 to n", "2 to 3"]), BY_PLACE)]
    )
    loop = f"for each f in {among} |   " + choose(steps).replace(" | ", " |   ")
    around = choose(AROUND)
    loop = around.format(loop if around == "{}" else loop.replace(" | ", " |   "))
    other = "let q = faces of 2D2 | " if "q[" in loop else ""
    ending = choose(["x", "x", "x + count of r", "x + (highest of r otherwise 0)"])
    lines = f"given n: number = 3 | let r = faces of {choose(DICE)} | {other}let x = 0 | {loop} | result {ending}"
    return VALUES + procedure("p", lines)


HELPER = [
    "result count of r where it at least k",
    "if count of (r where it is 1) above 1 |   result 0 - k | result sum of (r where it above k)",
    "result highest of r + 10 * lowest of (r where it above 1)",
    "increase k by 1 | result count of r where it above k",
    "increase box.size by 1 | result count of r where it above box.size",
    "result count of r where it above box.size",
    "let j = 1D2 | result count of (r where it above j) + sum of r",
    "result count of r + (r[1] otherwise 0)",
    "take 1 from r | result sum of r",
    "result count of r where it is highest of r",
    "result count of (1, 2, 3) where count of (r where it is k) above 0",
    "result deeper(r, k) * 7 + deeper(r, 2)",
    "result count of r if k at most 1 else helper(r, k - 1, box) + sum of r",
]
HANDING = [
    "result helper(r, 2, box)",
    "result helper(r, n, box) * 9 + helper(r, 1, box)",
    "let k = 1D3 | result helper(r, k, box) + count of (r where it is 1)",
    "let a = helper(r, box.size, box) | increase box.size by 1 | result a * 9 + helper(r, box.size, box)",
    "let x = 0 | for each k in 1 to 2 |   increase x by helper(r, k, box) | result x",
    "result helper(r, highest of r, box) + (r[2] otherwise 0)",
    "result sum of ((1, 2) where bonus(r, it) above 0) + bonus(r, 3) + helper((1, 3), 2, box)",
]


def handing_pack(seed):
    choose, takes = random.Random(seed).choice, "given r: list of number | given k: number"
    rolls = f"given box: box | given n: number = 3 | let r = faces of {choose(DICE)}"
    return (
        f"{VALUES}kind box\n  size: number = 1\n"
        + "DMs bonus\n  given r: list of number\n  given k: number\n  DM hits: count of (r where it above k)\n"
        + procedure("deeper", f"{takes} | result count of r where it is k")
        + procedure("helper", f"{takes} | given box: box | {choose(HELPER)}")
        + procedure("p", f"{rolls} | {choose(HANDING)}")
    )


def check_generated(seed, pack=pack):
    try:
        packs = rules(pack(seed))
    except throwbook.ThrowbookError:
        return False
    ways = every_way(packs, "p", {}, most=2_000)
    if sum(chance for _, chance in ways) < 1:
        return False
    if faults := {way.problems[0].message for way, _ in ways if isinstance(way, throwbook.ThrowbookError)}:
        with pytest.raises(throwbook.ThrowbookError) as raised:
            packs.odds("p")
        assert raised.value.problems[0].message in faults, pack(seed)
        return True
    expected = Counter()
    for way, chance in ways:
        expected[way.result] += chance
    assert packs.odds("p").chances == expected, pack(seed)
    return True


def test_generated_loops_over_pools(monkeypatch):
    monkeypatch.setattr(dealing, "_FEW_WAYS", 0)
    assert sum(map(check_generated, range(200))) > 150


def test_generated_pools_handed_to_other_rules():
    assert sum(check_generated(seed, handing_pack) for seed in range(150)) > 140


def test_a_large_pool_that_another_rule_counts():
    counts = procedure("tally", "given r: list of number | given face: number | result count of r where it is face")
    reads = procedure("read", "given r: list of number | result tally(r, 6) - tally(r, 1)")
    odds = rules(counts + reads + procedure("p", "let r = faces of 30D | result read(r)")).odds("p")
    die = 30 @ d(6).map({1: -1, 2: 0, 3: 0, 4: 0, 5: 0, 6: 1})
    assert odds.chances == {value: die.probability(value) for value in die.outcomes()}


SETS = "for each f in 1 to 10 |   set x = highest of (x, count of (r where it is f))"
RUNS = (
    "let run = 0 | for each f in 1 to 6 |   set run = run + 1 if f is one of r else 0 |   set x = highest of (x, run)"
)


@pytest.mark.parametrize(
    ("dice", "steps", "expected"),
    [
        ("10D10", SETS, lambda: d(10).pool(10).largest_count()),
        ("30D", RUNS, lambda: d(6).pool(30).largest_straight()),
        ("30D", "for each f in r |   if f 5+ |     increase x by 1", lambda: 30 @ (d(6) >= 5).if_else(1, 0)),
        (
            "8D",
            "let q = faces of 8D | for each i in 1 to 8 |   if r[i] above q[i] |     increase x by 1",
            lambda: d(6).pool(8).sort_pair(">", d(6).pool(8)).size(),
        ),
        ("30D10", "for each f in r |   increase x by f / 4", lambda: 30 @ (d(10) // 4)),
        (
            "10D10",
            "let q = faces of 8D10 | set x = count of r where it above highest of q",
            lambda: d(10).highest(8).map(lambda best: 10 @ (d(10) > best).if_else(1, 0)),
        ),
        ("mixed", SETS, lambda: Pool([d(6)] * 4 + [d(8)] * 3 + [d(10)] * 2).largest_count()),
    ],
    ids=["sets", "runs", "each die", "by place", "in any order", "against a later pool", "mixed dice"],
)
def test_a_pool_too_large_to_list(dice, steps, expected):
    lines = f"let r = faces of {dice} | let x = 0 | {steps} | result x"
    odds = rules("value mixed = 4D + 3D8 + 2D10\n" + procedure("p", lines)).odds("p")
    die = expected()
    assert odds.chances == {value: die.probability(value) for value in die.outcomes() if die.quantity(value)}


def test_a_count_that_its_rule_would_skip_meets_no_limit():
    steps = "given r: list of number | given k: number | result 0 if k above 9 else count of (r where it * k above 5)"
    packs = rules(procedure("h", steps) + procedure("p", "let r = faces of 3D | result h(r, 1000000000)"))
    assert packs.odds("p").chances == {0: 1}
