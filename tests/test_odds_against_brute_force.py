from collections import Counter

import pytest

import throwbook
from generated import QUESTIONS, Generator
from helpers import every_way, rules, words
from throwbook.api.comparing import odds_or_refusal


def read(roll, question):
    if question is None:
        return roll.result
    value = roll.state
    for key in question.split("."):
        value = value[int(key) - 1] if key.isdigit() else value.get(key, 0)
    return value


def assert_same_odds(ruleset, rule, inputs, ways, questions, dm=0):
    for question in questions:
        chances, refusals = Counter(), Counter()
        for roll, chance in ways:
            if isinstance(roll, throwbook.Refused):
                refusals[roll.reason] += chance
            else:
                chances[read(roll, question)] += chance
        odds = odds_or_refusal(ruleset, rule, inputs, of=question, dm=dm)
        assert (odds.chances, odds.refusals) == (chances, refusals), question
        assert sum(odds.chances.values()) + sum(odds.refusals.values()) == 1


def check_generated(seed):
    ruleset, dm = rules(Generator(seed).pack()), seed % 3 - 1
    inputs = {"s.units": 2 + seed % 2}
    ways = every_way(ruleset, "r0", inputs, dm, most=600)
    if ways:
        assert_same_odds(ruleset, "r0", inputs, ways, QUESTIONS, dm)
    return bool(ways)


@pytest.mark.parametrize("batch", range(4))
def test_generated_packs(batch):
    compared = sum(check_generated(seed) for seed in range(batch * 30, batch * 30 + 30))
    assert compared >= 15


@pytest.mark.parametrize(
    ("line", "questions"),
    [
        ("chase_round chase.pursuer=air_raft chase.quarry=atv chase.range=very_long", [None, "chase.escaped"]),
        ("mine_effect target=atv field.TL=6 target.occupants=2", ["target.status", "target.occupants.2.wounds"]),
        ("shell_structure target=house caliber=medium target.DP=1", [None, "target.demolished"]),
        ("abstract_corrections unit=brigade who.skills.forward_observer=1", [None]),
        ("surprise who.skills.recon=1", [None, "enemy.has_surprise"]),
    ],
)
def test_bundled_rules(classic, line, questions):
    assert_same_odds(classic, *words(line), every_way(classic, *words(line)), questions)
