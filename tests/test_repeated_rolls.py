"""A roll whose inputs have come many times before starts part of the way through, and no one can tell."""

import pytest

import throwbook
from helpers import GARDEN, rules, words
from throwbook.runtime import repeats

ORCHARD = (
    GARDEN
    + """
amend plant
  add neighbours: list of plant = ()
  add when droops: state is ripe and not watered
    set state = rotten
    say "{it} droops."
procedure graft
  given target: plant
  given times: number = 1
  let shoot = new plant
  put shoot in target.neighbours
  increase target.height by times
  say "Grafted {times} times."
  ask prune: flag = no "Prune it?"
  increase shoot.height by 1D if not prune else 0
  set shoot.state = ripe
  result sum of target.neighbours.height
"""
)


def told(ruleset, line, seed, **options):
    try:
        roll = ruleset.roll(*words(line), seed=seed, **options)
    except throwbook.Refused as refusal:
        return refusal.reason
    return roll.as_json(), roll.notices, roll.steps


def assert_alike(ruleset, line, monkeypatch, **options):
    monkeypatch.setattr(repeats, "WORTH_A_HEAD_START", 1_000)
    afresh = [told(ruleset, line, seed, **options) for seed in range(40)]
    monkeypatch.setattr(repeats, "WORTH_A_HEAD_START", 1)
    assert [told(ruleset, line, seed, **options) for seed in range(40)] == afresh


@pytest.mark.parametrize(
    "line",
    [
        "attack weapon=autorifle target=air_raft range=medium who.skills.autorifle=1",
        "attack weapon=fgmp target=heavy_apc range=long target.occupants=3 who.DEX=12",
        "chase_round chase.pursuer=air_raft chase.quarry=atv",
    ],
)
@pytest.mark.parametrize("dm", [0, 2])
def test_bundled_rules(line, dm, monkeypatch):
    assert_alike(throwbook.load(), line, monkeypatch, dm=dm)


@pytest.mark.parametrize("line", ["graft target=oak", "graft target.state=ripe times=3", "tend target.state=ripe"])
def test_what_is_made_changed_and_said_before_the_dice(line, monkeypatch):
    assert_alike(rules(ORCHARD), line, monkeypatch)


def test_a_later_answer_still_counts():
    ruleset = rules(ORCHARD)
    assert {ruleset.roll("graft", {"target": "oak"}).result for _ in range(200)} == {2, 3, 4, 5, 6, 7}
    assert ruleset.roll("graft", {"target": "oak"}, answers={"prune": True}).result == 1


def test_rolls_share_nothing(monkeypatch):
    monkeypatch.setattr(repeats, "WORTH_A_HEAD_START", 1)
    ruleset = rules(ORCHARD)
    first, second = (ruleset.roll("graft", {"target": "oak"}, seed=1) for _ in range(2))
    for step in second.trace[0]["steps"]:
        step.clear()
    second.inputs["target"].fields["height"] = 99
    assert ruleset.roll("graft", {"target": "oak"}, seed=1).as_json() == first.as_json()


def test_yes_is_not_taken_for_the_number_one():
    ruleset = rules(ORCHARD)
    for _ in range(2 * repeats.WORTH_A_HEAD_START):
        ruleset.roll("graft", {"target": "oak", "times": 1})
    with pytest.raises(throwbook.ThrowbookError, match="whole number"):
        ruleset.roll("graft", {"target": "oak", "times": True})


def test_inputs_that_hash_alike_are_told_apart():
    ruleset = rules("kind pot\n  n: number = 0\nprocedure p\n  given pot: pot\n  result pot.n + 0 * 1D\n")
    assert hash(-1) == hash(-2)
    given = [-1, -2, -2] * 2 * repeats.WORTH_A_HEAD_START
    assert [ruleset.roll("p", {"pot.n": n}).result for n in given] == given
