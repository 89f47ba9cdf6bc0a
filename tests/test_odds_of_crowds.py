"""Rules that sweep over a few things and call each other, taken the way of a crowd, against every way to roll them."""

import random
from collections import Counter

import pytest

from helpers import every_way, procedure, rules
from throwbook.odds import exact, gathering, world

AROUND = """
choice stat: STR, DEX
kind mook
  hp: number from 0 to 4 = 2
  stats: number by stat = 1
kind band
  mooks: list of mook = 3
  up = mooks where hp above 0
"""
HELPERS = procedure("reset", "given m: mook | given n: number | set m.hp = n + 1D2 - 1") + procedure(
    "swap", "given m: mook | let was = m.hp | if 1D2 is 1 |   set m.hp = m.stats.DEX | set m.stats.DEX = was"
)
TURNS = [
    *("decrease m.hp by 1D2", "set m.hp = 1D2 - 1", "set m.stats.DEX = 1D2", "increase m.hp by m.stats.DEX"),
    *("do reset(m, 1D2)", "do reset(m, m.hp - 1)", "do swap(m)", "increase x by m.hp", "decrease m.hp by ONE.hp"),
    "do reset(m, count of ((1, 2) where it above 1))",
    *("if m.hp is 1 |   result 7", "if 1D2 is m.hp |   result x"),
]
STEPS = [
    *("if ONE.hp is 1 |   result x", "increase x by ONE.hp", "set ONE.hp = 3", "increase x by ONE.stats.DEX"),
    "for each k in stat |   set ONE.stats[k] = 1D2",
]
CALLS = ["do RULE(g)", "do RULE(g)", "set x = RULE(g)", "if ONE.hp is 1 |   result RULE(g)"]
QUESTIONS = {
    None: lambda result, _: result,
    "sum of g.mooks.hp": lambda _, points: sum(points),
    "g.mooks.2.hp": lambda _, points: points[1],
}


def pack(seed):
    choose = random.Random(seed).choice

    def step(callees):
        sweep = f"for each m in {choose(['g.mooks', 'g.up'])} |   " + choose(TURNS).replace(" | ", " |   ")
        calls = [choose(CALLS).replace("RULE", callee) for callee in callees]
        return choose([sweep, sweep, choose(STEPS), *calls]).replace("ONE", f"g.mooks.{choose('123')}")

    def rule(name, callees, length):
        steps = " | ".join(step(callees) for _ in range(length))
        return procedure(name, f"given g: band | let x = 0 | {steps} | result {choose(['x', 'sum of g.mooks.hp'])}")

    return AROUND + HELPERS + rule("b", "", 1) + rule("a", "b", choose([1, 2])) + rule("p", "ab", choose([2, 3]))


def test_generated_sweeps(monkeypatch):
    for module, threshold in (
        (world, "CROWDED"),
        (gathering, "_FEW_WAYS"),
        (exact, "_FEW_CALLS"),
        (exact, "_SLOW_CALL"),
    ):
        monkeypatch.setattr(module, threshold, 0)
    compared = 0
    for seed in range(120):
        ways = every_way(packs := rules(pack(seed)), "p", {}, most=300)
        if sum(chance for _, chance in ways) < 1:
            continue
        compared += 1
        for question, read in QUESTIONS.items():
            expected = Counter()
            for roll, chance in ways:
                expected[read(roll.result, [mook["hp"] for mook in roll.state["g"]["mooks"]])] += chance
            assert packs.odds("p", of=question).chances == expected, (question, pack(seed))
    assert compared > 100


@pytest.mark.parametrize("calls", ["night rest rest", "rest night rest", "night night night", "rest night rest night"])
@pytest.mark.parametrize("by", ["1", "count of ((1, 2) where it above m.stats.STR)"])
def test_sweeps_that_are_called_again_and_again(calls, by):
    sweep = f"for each m in g.mooks |   do train(m, {by})"
    text = (
        AROUND
        + procedure("train", "given m: mook | given n: number | increase m.stats.DEX by 1D2 + n")
        + procedure("rest", f"given g: band | {sweep} | {sweep}")
        + procedure("night", "given g: band | do rest(g)")
        + procedure("p", " | ".join(["given g: band", *(f"do {name}(g)" for name in calls.split())]))
    )
    # Each of three starts at 1, and gains 2.5 in each of two sweeps.
    assert rules(text).odds("p", of="sum of g.mooks.stats.DEX").mean == 3 + 15 * len(calls.split())
