"""Questions about the things of a scene, while rules move them about, against every way to roll."""

import random
from collections import Counter
from fractions import Fraction

import pytest

from helpers import every_way, procedure, run, write
from throwbook.odds import world
from throwbook.program.values import reachable
from throwbook.scene.scene import Scene

KINDS = """
kind charm
  power: number = 1
kind mook
  hp: number from 0 to 3 = 2
  charms: list of charm = 1
  down: flag = no
  when falls: hp is 0 and not down
    set down = yes
kind cart
  riders: list of mook = ()
kind memo
  size: number = 0
kind diary
  memos: list of memo = ()
  carts: list of cart = ()
procedure ward
  given m: mook
  for each held in m.charms
    increase held.power by 1D2 - 1
"""
SCENE = """
format: 1
rules: [game.rules]
things:
  ann: {is: mook}
  bob: {is: mook, hp: 1}
  wain: {is: cart, riders: [ann, {is: mook}]}
  book: {is: diary}
"""
STEPS = [
    *("put new memo in d.memos", "put new cart in d.carts", "put new mook in c.riders", "put new charm in m.charms"),
    *("take m from c.riders", "set c.riders = ()", "set m.charms = ()", "decrease m.hp by 1D2"),
    "let more = new cart |   put new mook in more.riders |   put more in d.carts",
    "for each one in c.riders |     decrease one.hp by 1D2",
    "for each one in every mook |     decrease one.hp by 1",
    "for each one in c.riders |     do ward(one)",
    "pick 1 from c.riders as one |     set one.hp = 0",
]
QUESTIONS = {
    "ann.down": lambda named, _: named["ann"].fields["down"],
    "bob.hp + ann.hp": lambda named, _: named["bob"].fields["hp"] + named["ann"].fields["hp"],
    "count of every mook where down": lambda _, all_: sum(each.get("down", 0) for each in all_),
    "sum of (every charm).power": lambda _, all_: sum(each.get("power", 0) for each in all_),
    "count of every memo": lambda _, all_: sum("size" in each for each in all_),
}
INPUTS = {"m": "ann", "c": "wain", "d": "book"}


@pytest.mark.parametrize("seed", range(40))
def test_generated_moves(seed, monkeypatch):
    monkeypatch.setattr(world, "CROWDED", 0)
    choose = random.Random(seed).choice
    steps = " | ".join(f"if {choose(['1D2 is 1', 'm.hp above 0'])} |   {choose(STEPS)}" for _ in range(3))
    write("game.rules", KINDS + procedure("p", f"given m: mook | given c: cart | given d: diary | {steps}"))
    scene = Scene(write("s.yaml", SCENE if seed % 2 else SCENE.replace("{is: mook}]", "bob]"))).view()
    ways = every_way(scene.ruleset, "p", INPUTS, things=scene.things)
    for question, read in QUESTIONS.items():
        expected = Counter()
        for roll, chance in ways:
            expected[read(roll.things, [thing.fields for thing in reachable(roll.things.values())])] += chance
        assert scene.ruleset.odds("p", INPUTS, of=question, things=scene.things).chances == expected, question
        sampled = scene.ruleset.simulate("p", INPUTS, of=question, things=scene.things, rolls=300, seed=seed).counts
        assert all(abs(sampled.get(each, 0) / 300 - expected[each]) < 0.15 for each in {*sampled, *expected})
        assert all(expected[each] for each in sampled)


def test_a_sweep_reaches_what_its_members_have_come_to_hold(monkeypatch):
    monkeypatch.setattr(world, "CROWDED", 0)
    steps = "if 1D2 is 1 |   put gem in m.charms | for each one in c.riders |   do ward(one) | result gem.power"
    write("game.rules", KINDS + procedure("p", f"given m: mook | given c: cart | given gem: charm | {steps}"))
    scene = Scene(write("s.yaml", SCENE)).view()
    odds = scene.ruleset.odds("p", {"m": "ann", "c": "wain"}, things=scene.things)
    assert odds.chances == {1: Fraction(3, 4), 2: Fraction(1, 4)}


def test_a_shot_in_the_evening_kills_as_its_hit_does():
    run("scene new s.yaml --example evening")
    scene = Scene("s.yaml").view()

    def chance(rule, question, inputs):
        return scene.ruleset.odds(rule, inputs | {"target": "rover"}, of=question, things=scene.things).chances[True]

    for question in "kane.dead", "(count of rover.occupants where able) is 2":
        hit = chance("vehicle_hit", question, {"weapon": "car1.armament.1"})
        # Only double 1 misses, and then everyone is still able.
        shot = Fraction(35, 36) * hit + Fraction("able" in question, 36)
        assert chance("attack", question, {"who": "car1.occupants.2", "range": "long"}) == shot
