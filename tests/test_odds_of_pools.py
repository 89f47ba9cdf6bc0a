"""Pools that are read a face or a die at a time, against every way that their dice can fall."""

import random
from collections import Counter

import pytest
from icepool import Pool, d

import throwbook
from helpers import every_way, rules
from throwbook.odds import dealing

DICE = [
    *("4D3", "(n)D4", "(1D3 - 1)D3", "3D(1, 1, 2, 4)", "2D3 rerolling 1", "4D3 keep highest 2", "3D3 drop highest 1"),
    *("mixed", "odd", "1D4"),
]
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
    values = "value mixed = 2D2 + 2D3 + 1D2\nvalue odd = 2D3 - 2D2 + 2\n"
    return values + "procedure p\n" + "".join(f"  {line}\n" for line in lines.split(" | "))


def check_generated(seed):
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
    lines = f"let r = faces of {dice} | let x = 0 | {steps} | result x".split(" | ")
    odds = rules("value mixed = 4D + 3D8 + 2D10\nprocedure p\n" + "".join(f"  {line}\n" for line in lines)).odds("p")
    die = expected()
    assert odds.chances == {value: die.probability(value) for value in die.outcomes() if die.quantity(value)}
