"""Exact odds that brute force cannot reach, against figures worked out here by other means."""

import csv
import io
from collections import Counter
from fractions import Fraction

import icepool
import pytest

import throwbook
from helpers import GARDEN, answer, fault, rules, run, words, write
from throwbook.odds import world

F = Fraction
LOOPS = """
kind bag
  gold: number = 0
  odd: flag = no
table again
  roll 1D
  1-3 a
  4-5 b
  6 again
    result again()
table explode
  roll 1D
  1-5 stop
    result total
  6 more
    let rest = explode()
    result rest + 6
table flip
  given b: bag
  roll 1D
  1-3 stop
  4-6 go
    do flip(b)
    set b.odd = not b.odd
table twice
  given b: bag
  roll 1D
  1-5 gold
    set b.gold = b.gold + 1
  6 two
    do twice(b)
    do twice(b)
procedure gamble
  given n: number = 3
  if n is 0 or n is 10
    result n
  result gamble(n + (1 if 1D 4+ else -1))
procedure three_times
  let found = 0
  repeat 3 times
    let one = again()
    set found = found + (1 if one is a else 0)
  result found
"""


@pytest.mark.parametrize(
    ("rule", "of", "expected"),
    [
        ("again", None, {"a": F(3, 5), "b": F(2, 5)}),
        ("flip", "b.odd", {False: F(2, 3), True: F(1, 3)}),
        ("twice", None, {"gold": F(5, 6), "two": F(1, 6)}),
        ("gamble", None, {0: F(7, 10), 10: F(3, 10)}),
        ("three_times", None, {0: F(8, 125), 1: F(36, 125), 2: F(54, 125), 3: F(27, 125)}),
    ],
)
def test_rules_that_lead_back_to_themselves(rule, of, expected):
    odds = rules(LOOPS).odds(rule, of=of)
    assert (odds.chances, odds.unresolved) == (expected, 0)


@pytest.mark.parametrize(
    ("rule", "of", "value", "chance"), [("explode", None, 13, F(1, 216)), ("twice", "b.gold", 2, F(25, 216))]
)
def test_what_cannot_be_resolved_is_stated(rule, of, value, chance):
    odds = rules(LOOPS).odds(rule, of=of)
    assert odds.chances[value] == chance
    assert 0 < odds.unresolved == 1 - sum(odds.chances.values()) < 0.01
    assert odds.mean is None


@pytest.mark.parametrize("aboard", [8, 80])
def test_a_full_apc(classic, aboard):
    rule, inputs = words(f"vehicle_hit weapon=fgmp target=heavy_apc target.occupants={aboard}")
    status = classic.odds(rule, inputs, of="target.status").chances
    assert (status["disabled"], status["destroyed"]) == (F(2, 36), F(1, 108))
    # A Crew hit picks 3.5 people on average; a failed save is 7/12; bailing out is 1/6.
    hurt = F(11, 36) * F(7, 2) / aboard + (F(2, 36) + F(1, 108)) * F(7, 12) + F(1, 108) + F(1, 108) * F(1, 6)
    assert classic.odds(rule, inputs, of="target.occupants.2.wounds").chances[0] == 1 - hurt


def test_a_twenty_round_chase(classic):
    closes, opens = F(5, 12) * F(5, 18), F(7, 12) * F(13, 18)
    bands = Counter({2: F(1)})
    for _ in range(20):
        before, bands = bands, Counter({5: bands[5]})
        for band in range(5):
            for moved, chance in ((max(band - 1, 0), closes), (band + 1, opens), (band, 1 - closes - opens)):
                bands[moved] += before[band] * chance
    odds = classic.odds(*words("run_chase chase.pursuer=atv chase.quarry=air_raft rounds=20"))
    assert odds.chances == dict(
        zip(("close", "short", "medium", "long", "very_long", "escaped"), map(bands.get, range(6)), strict=True)
    )


def test_refused_branches_are_reported():
    ruleset = rules('procedure p\n  let n = 1D\n  require n 5- else "Too high."\n  result n 4+')
    assert ruleset.odds("p").as_json() == {"odds": {"no": "1/2", "yes": "1/3"}, "refusals": {"Too high.": "1/6"}}
    assert list(ruleset.simulate("p", seed=1).refusals) == ["Too high."]
    with pytest.raises(throwbook.Refused):
        rules(GARDEN).odds("tend", {"target.state": "rotten"})


@pytest.mark.parametrize("expression", ["1000D10000", "1D1000 * 1000 + 1D1000"])
def test_a_question_past_the_budget_points_to_simulate(expression):
    assert "throwbook simulate" in fault(rules(f"procedure p\n  result {expression}").odds, "p").message


def test_kept_dice():
    assert rules("procedure p\n  result 4D keep highest 3").odds("p").mean == F(15869, 1296)


def test_simulate_is_repeatable_and_near_the_exact_odds(classic):
    rule, inputs = words("attack weapon=pgmp target=atv range=medium who.DEX=8")
    estimate = classic.simulate(rule, inputs, rolls=4000, of="target.status", seed=5)
    assert estimate == classic.simulate(rule, inputs, rolls=4000, of="target.status", seed=5)
    for status, chance in classic.odds(rule, inputs, of="target.status").chances.items():
        assert abs(estimate.counts[status] - 4000 * chance) < 4 * (4000 * chance * (1 - chance)) ** 0.5
    assert estimate.interval(2000) == pytest.approx((0.4845, 0.5155), abs=1e-4)


def test_an_estimate_never_looks_exact():
    assert "odds" not in answer("simulate lay_gas -n 50")
    assert "Estimated from 50 rolls" in run("simulate lay_gas -n 50")


def test_grids():
    found = answer("odds lay_gas --vary who.skills.field_artillery=0..2")["grid"]
    assert [cell["odds"]["success"] for cell in found] == ["7/12", "13/18", "5/6"]
    sheet = list(
        csv.DictReader(io.StringIO(run("odds attack weapon=shotgun target=atv --vary range --vary who.DEX=3,9 --csv")))
    )
    assert [(row["range"], row["who.DEX"]) for row in sheet[:3]] == [("close", "3"), ("close", "9"), ("short", "3")]
    assert float(sheet[2]["miss"]) == pytest.approx(7 / 12)
    assert float(sheet[-1]["refused: Shotgun cannot be used at very long range."]) == 1


def test_a_spreadsheet_is_given_no_formula():
    write("a.rules", 'procedure p\n  result "=1+1"')
    assert run("odds p --rules a.rules --csv").startswith('"\'=1+1"')


def test_show_gives_each_row_its_chance():
    assert [row["chance"] for row in answer("show surface_damage")["rows"]] == [
        "5/18",
        "11/36",
        "1/4",
        "1/12",
        "1/18",
        "1/36",
    ]


def test_diff_puts_the_largest_change_first():
    write("a.rules", "amend critical_damage\n  add DM a: +1 if 1D2 is 1")
    shifts = answer("diff critical_damage target=atv --with a.rules")["shifts"]
    assert [each["change"] for each in shifts] == ["1/12", "-1/12", "0"]


def test_a_faulty_question_has_its_place():
    [found] = answer("odds lay_gas --of who.wonds", 1)["problems"]
    assert (found["column"], found["message"].endswith("Did you mean wounds?")) == (5, True)


ORCHARD = """
kind tree
  blight: number at least 0 = 0
  felled: flag = no
  when rots: blight at least 7
    set felled = yes
task infect
  given tree: tree
  throw 1D for 3+
  on success
    increase tree.blight by 1D
procedure season
  given trees: list of tree
  for each tree in trees
    increase tree.blight by 1D2 - 1
    if infect(tree) is success and tree.blight is 1
      set tree.felled = yes
  result done
"""


@pytest.mark.parametrize("count", [2, 12])
def test_a_sum_or_count_over_many_things_is_kept_as_a_running_total(count, monkeypatch):
    monkeypatch.setattr(world, "CROWDED", 0)
    ruleset = rules(ORCHARD)
    blight = icepool.d2 - 1 + (icepool.d6 >= 3).if_else(icepool.d6, 0)
    # A fresh blight of 1 on a clean tree, or one of 6 on top of 1.
    felled = icepool.Die({1: 2 * 4, 0: 2 * 6 * 6 - 2 * 4})
    for question, die in (("sum of trees.blight", blight), ("count of trees where felled", felled)):
        wanted = count @ die
        found = ruleset.odds("season", {"trees": count}, of=question).chances
        assert found == {value: wanted.probability(value) for value in wanted.outcomes()}


def test_a_rule_that_calls_itself_twice_and_moves_things():
    text = """
        kind crab
          depth: number = 0
        kind pool
          first: crab
          second: crab
        procedure stir
          given pool: pool
          if 1D4 is 1
            do stir(pool)
            do stir(pool)
          else if 1D3 is 1
            set pool.second = pool.first
        procedure p
          given pool: pool
          do stir(pool)
          result count of every crab
    """
    odds = rules(text).odds("p")
    # Both crabs stay with the chance x, where x = 1/2 + x * x / 4.
    assert 0 <= 2 - 2**0.5 - odds.chances[2] <= odds.unresolved + 1e-12 < 1e-3


@pytest.mark.parametrize("preset", ["ground_car", "atv"], ids=["a preset", "a skill too"])
def test_a_question_may_call_a_thing_by_the_preset_that_was_typed(classic, preset):
    inputs = {"weapon": "pgmp", "target": preset, "range": "medium"}
    by_input = classic.odds("attack", inputs, of="target.status")
    assert len(by_input.chances) > 1
    assert classic.odds("attack", inputs, of=f"{preset}.status") == by_input
    assert classic.odds("attack", inputs, of=f"target is {preset}").chances == {True: 1}
    with pytest.raises(
        throwbook.ThrowbookError, match=f"{preset} could be more than one thing here. Say target or from"
    ):
        classic.odds("attack", {**inputs, "from": preset}, of=f"{preset}.status")


def test_a_question_may_call_a_thing_by_its_name_in_the_scene():
    write("garden.rules", GARDEN)
    run("scene new s.yaml --rules garden.rules")
    run("scene add s.yaml 'oak,Old Tom,ripe' plant height=3")

    def chances(question):
        return answer(f"odds tend target=oak --scene s.yaml --of '{question}'")["odds"]

    assert chances("oak.height") == {"3": "7/12", "4": "5/12"}
    assert chances("old_tom.height + ripe.height") == {"6": "1"}
    assert chances("target is oak and target is not old_tom and ripe.state is not ripe") == {"yes": "1"}


def test_a_typed_name_is_refused_where_the_rule_may_put_another_in_its_place():
    packs = rules(GARDEN + "procedure swap\n  given one: plant\n  given other: plant\n  set one = other\n")
    assert (
        "could be more than one thing here. Say one"
        in fault(packs.odds, "swap", {"one": "oak"}, of="oak.height").message
    )


def test_a_name_in_the_scene_does_not_hide_its_preset_from_every():
    run(f"scene new s.yaml --rules {write('garden.rules', GARDEN)}")
    run("scene add s.yaml oak,elm oak")
    assert answer("odds weather oak --scene s.yaml --of 'count of every oak'")["odds"] == {"2": "1"}
