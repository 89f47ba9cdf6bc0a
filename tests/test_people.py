"""People, wrecks and what a scene knows, by the rulings in docs/bundled-rules.md."""

import re
from pathlib import Path

import pytest

import throwbook
from helpers import ROOT, ThenOnes, answer, fault, net_dm, roll, run, words, write


def things():
    return answer("scene show s.yaml")["things"]


def play(line, status=0):
    return answer(f"roll {line} --scene s.yaml", status)


def start(*additions):
    run("scene new s.yaml")
    for each in additions:
        run(f"scene add s.yaml {each}")


def refusal(ruleset, line):
    with pytest.raises(throwbook.Refused) as caught:
        ruleset.roll(*words(line), dice=ThenOnes())
    return caught.value.reason


@pytest.mark.parametrize(("wounds", "able", "dead"), [(15, True, False), (16, False, False), (18, False, True)])
def test_wounds_are_set_against_all_three_characteristics(classic, wounds, able, dead):
    who = roll(classic, f"wound who.UPP=468777 damage={wounds}").state["who"]
    assert (who["able"], who["dead"]) == (able, dead)


def test_every_task_refuses_one_who_cannot_act():
    ruleset = throwbook.load(overlays=["called-shots", "personal-combat"])
    tasks = {each.name for each in ruleset.definitions if each.sort == "task" and not each.helper}
    tasks = {name for name in tasks if "who" in ruleset.binders[name].slots}
    assert len(tasks) > 25
    for name in tasks:
        inputs = answer(f"show {name} --with called-shots --with personal-combat")["try"].split(" --")[0].split()[3:]
        assert "unconscious" in refusal(ruleset, " ".join([name, *inputs, "who.unconscious=yes"])), name


@pytest.mark.parametrize(
    ("line", "dice"),
    [
        ("internal_damage target=atv", (3, 3)),
        ("critical_damage target=atv", (3,)),
        ("critical_damage target=atv", (1,)),
        ("critical_damage target=air_raft", (1, 6, 6)),
        ("critical_damage target=atv", (5, 6, 6)),
        ("mine_effect target=atv field.TL=6", (4, 4)),
    ],
)
def test_one_house_rule_changes_every_wound(line, dice):
    write("soft.rules", "amend wound\n  replace step take_damage\n    increase who.wounds by 1 + 0 * damage\n")
    state = throwbook.load(overlays=["soft.rules"]).roll(*words(line), dice=ThenOnes(*dice)).state
    assert state["target"]["occupants"][0]["wounds"] == 1


@pytest.mark.parametrize(("damage", "wounds"), [("10", 10), ("2D + 2", 4), ("2 * 1D", 2), ("highest of (1D, 3)", 3)])
def test_a_house_rule_may_give_any_figure_for_damage(damage, wounds):
    write("odd.rules", f"replace value all_crew_damage = {damage}\n")
    for more in ([], ["personal-combat"]):
        ruleset = throwbook.load(overlays=["odd.rules", *more])
        state = ruleset.roll("critical_damage", {"target": "atv"}, dice=ThenOnes(3)).state
        assert state["target"]["occupants"][0]["wounds"] == wounds


@pytest.mark.parametrize("target", ["afv", "air_raft", "motorboat"])
def test_a_wreck_is_never_said_to_be_repairable(classic, target):
    for table in ("surface_damage weapon=rifle", "internal_damage"):
        for total in range(2, 12):
            line = f"{table} target={target} target.status=destroyed target.altitude=landed target.locomotion_hits=1"
            assert "until" not in classic.roll(*words(line), dice=ThenOnes(total // 2, total - total // 2)).headline


@pytest.mark.parametrize(
    ("damage", "out"),
    [
        ("weapons_disabled=1", [False, False, True]),
        ("weapons_disabled=2", [False, True, True]),
        ("main_weapon_disabled=yes", [True, False, False]),
        ("status=knocked_out", [True, True, True]),
    ],
)
def test_named_guns_are_lost_one_by_one(damage, out):
    start(f"car armored_car armament=autocannon,lmg,lag_he {damage}")
    assert [gun["disabled"] for gun in things()["car"]["armament"]] == out


def test_a_repaired_gun_fires_again():
    start("jo character", "gun autocannon", "car armored_car occupants=jo armament=gun weapons_disabled=1")
    shot = "attack who=jo weapon=gun target=afv range=long --dice 1,1"
    assert "no working gun" in play(shot, 1)["refused"]
    play("repair_weapon who=jo target=car --dice 4,4")
    assert play(shot)["result"] == "miss"


def test_an_autocannon_takes_gunnery_only_from_a_vehicle(classic):
    line = "attack weapon=autocannon target=atv range=medium who.skills.gunnery=3 who.skills.autocannon=1"
    assert (net_dm(classic, line), net_dm(classic, f"{line} from=armored_car")) == (6 + 1, 6 + 3)


def test_an_aircraft_dm_takes_the_place_of_the_fast_target_dm(classic):
    line = "attack weapon=rifle target=air_raft target.moving_fast=yes range=medium aircraft_DM=-3"
    assert net_dm(classic, line) == -3
    assert "tracking" in refusal(classic, f"{line} target.altitude=high")


def test_what_a_scene_would_fill_in_is_asked_for_without_one(classic):
    assert "needs range. It can be close" in fault(roll, classic, "attack weapon=rifle target=atv").message
    assert "needs weapon" in fault(roll, classic, "attack range=long target=atv").message


def test_a_range_holds_for_all_aboard_both_ways_and_moves_with_the_vehicle():
    start("a,b,c character weapon=rifle", "one atv occupants=a,b", "two atv occupants=c", "three atv")
    assert "range" in play("attack who=a target=two --dice 1,1", 1)["problems"][0]["message"]
    play("attack who=a target=two range=long --dice 1,1")
    play("attack who=a target=three range=very_long --dice 1,1")
    assert play("attack who=b target=two --dice 1,1")["state"]["range"] == "long"
    play("tactical_move vehicle=one bands=2")
    play("tactical_move vehicle=one bands=1 heading=away target=three")
    assert play("attack who=c target=one --dice 1,1")["state"]["range"] == "short"
    assert play("attack who=b target=three --dice 1,1")["state"]["range"] == "long"
    assert play("attack who=c target=three --dice 1,1", 1)["problems"]
    assert play("attack who=a target=one --dice 1,1", 1)["problems"]


def test_a_chase_gives_the_range_from_the_vehicle_that_is_named():
    run("scene new s.yaml --example chase")
    assert play("attack weapon=rifle from=raft target=patrol --dice 1,1")["state"]["range"] == "long"
    assert play("attack weapon=rifle target=patrol --dice 1,1", 1)["problems"]


def test_the_encounter_joins_the_scene_when_first_needed_and_undo_takes_it_out():
    start("encounter character", "car atv")
    before = Path("s.yaml").read_text()
    play("attack weapon=rifle target=car range=long --dice 1,1")
    assert Path("s.yaml").read_text() == before
    play("end_round")
    play("end_round")
    assert things()["encounter_2"]["round"] == 3
    run("scene undo s.yaml 2")
    assert Path("s.yaml").read_text() == before


def test_a_chase_counts_its_rounds():
    run("scene new s.yaml --example chase")
    for _ in range(3):
        play("chase_round chase=hunt --dice 1,1,1,1")
    assert things()["encounter"]["round"] == 3


def test_the_latest_edit_decides_where_someone_sits():
    start("jo character", "one atv occupants=jo", "two atv occupants=jo")
    assert [len(things()[name]["occupants"]) for name in ("one", "two")] == [0, 1]
    assert "leaves two" in run("scene set s.yaml one occupants+=jo")
    assert [len(things()[name]["occupants"]) for name in ("one", "two")] == [1, 0]


def test_a_scene_of_many_crewed_vehicles_stays_within_the_limits():
    crews = "".join(f"  p{n}: {{is: character}}\n  v{n}: {{is: atv, occupants: [p{n}]}}\n" for n in range(600))
    write("s.yaml", f"format: 1\nthings:\n{crews}")
    assert play("attack who=p1 weapon=rifle target=v2 range=long --dice 1,1")["result"] == "miss"
    assert things()["p599"]["able"] is True


def test_those_in_a_mined_vehicle_are_out_when_the_round_ends_and_none_is_lost():
    start("jo character weapon=rifle", "car atv occupants=jo,character", "mines minefield TL=6")
    play("mine_effect target=car field=mines --dice 6,6,2,3")
    assert "destroyed" in play("attack who=jo target=atv range=long", 1)["refused"]
    play("end_round")
    car = things()["car"]
    assert (car["occupants"], [each["wounds"] for each in car["dismounted"]]) == ([], [3])
    assert play("attack who=jo target=atv range=long --dice 1,1")["result"] == "miss"


def test_observed_fire_counts_its_shots_at_each_target():
    start("one,two bunker")
    lines = [("one", ""), ("one", "--dice 1,1"), ("two", ""), ("one", "shot=7 --dice 1,1"), ("one", "--dice 1,1")]
    shots = [play(f"observed_fire caliber=heavy target={name} {more}")["state"]["shot"] for name, more in lines]
    assert shots == [1, 2, 1, 7, 8]


def test_the_odds_of_a_crowded_vehicle_stay_within_the_budget(classic):
    inputs = {"weapon": "fgmp", "target": "heavy_apc", "target.occupants": 80}
    # A power plant hit is 11 on 2D. A critical is 12, and leaves it running on two faces of six.
    assert str(classic.odds("vehicle_hit", inputs, of="target.status").chances["operational"]) == "25/27"
    assert sum(classic.odds("vehicle_hit", inputs, of="target.occupants.2.wounds").chances.values()) == 1


def test_a_gunner_whose_only_gun_is_out_is_told_so():
    start("car armored_car armament=autocannon main_weapon_disabled=yes")
    assert "no working gun" in play("attack who=car.occupants.1 target=atv range=long", 1)["refused"]


def test_the_example_evening_is_what_its_walk_through_sets_up():
    page = (ROOT / "docs/example-evening.md").read_text("utf-8")
    commands = re.findall(r"^\$ throwbook (scene (?:new|add)) (.*)", page, re.MULTILINE)
    assert len(commands) <= 12
    for command, rest in commands:
        run(f"{command} s.yaml {rest}")
    run("scene new example.yaml --example evening")
    assert answer("scene show example.yaml")["things"] == things()
