"""Every row boundary, matrix cell and threshold of the vehicle post. The figures are the post's own."""

import pytest

import throwbook
from helpers import ThenOnes, draft, fault, lowest_success, net_dm, roll, throws, two, words

SURFACE = dict(
    enumerate(["bounced_off"] * 4 + ["device"] * 2 + ["locomotion"] * 2 + ["breach", "weapon", "internal_damage"], 2)
)
INTERNAL = dict(
    enumerate(["transmission"] * 4 + ["crew"] * 2 + ["electronics"] * 2 + ["main_weapon", "power_plant", "critical"], 2)
)


def target_after(ruleset, line, *dice):
    return roll(ruleset, line, *dice).state["target"]


@pytest.mark.parametrize(
    ("weapon", "dm"), [("revolver", -2), ("rifle", 0), ("lmg", 2), ("laser_carbine", 2), ("pgmp", 0)]
)
def test_surface_rows(classic, weapon, dm):
    for total in range(2, 13):
        row = throws(classic, f"surface_damage weapon={weapon} target=atv", *two(total))[0]["outcome"]
        assert row == SURFACE[min(max(total + dm, 2), 12)]


def test_internal_rows(classic):
    assert {
        total: throws(classic, "internal_damage target=atv", *two(total))[0]["outcome"] for total in INTERNAL
    } == INTERNAL


def test_critical_rows(classic):
    rows = [throws(classic, "critical_damage target=atv", face)[0]["outcome"] for face in range(1, 7)]
    assert rows == ["knocked_out"] * 2 + ["all_crew"] * 2 + ["destroyed"] * 2


@pytest.mark.parametrize(
    ("weapon", "results"),
    [
        ("rifle", ["bounced_off", "no_effect", "no_effect"]),
        ("pgmp", ["knocked_out", "transmission", "bounced_off"]),
        ("fgmp", ["destroyed", "knocked_out", "transmission"]),
    ],
)
def test_matrix(classic, weapon, results):
    """With every die a 1, the first row of each table shows which was rolled."""
    hits = [
        classic.roll("vehicle_hit", {"weapon": weapon, "target": target}, dice=ThenOnes())
        for target in ("ground_car", "atv", "afv")
    ]
    assert [hit.result for hit in hits] == results


@pytest.mark.parametrize(
    ("armor", "vehicles"),
    [
        ("soft_skin", "ground_car hovercraft biplane fixed_wing helicopter jet air_raft speeder motorboat"),
        ("light", "armored_car light_apc atv tracked_atv g_carrier"),
        ("heavy", "heavy_apc tank afv steamship submersible"),
    ],
)
def test_armour_classes(classic, armor, vehicles):
    assert {target_after(classic, f"come_to_rest target={name}")["armor"] for name in vehicles.split()} == {armor}


@pytest.mark.parametrize(
    ("category", "weapons"),
    [
        (
            "small_arms",
            "body_pistol auto_pistol revolver carbine rifle autorifle shotgun smg laser_carbine laser_rifle",
        ),
        ("small_arms", "assault_rifle acr_ds gauss_rifle snub_heap lmg mmg"),
        ("support", "pgmp hmg autocannon lag_he lag_ds ram_he hand_grenade grenade_launcher"),
        ("heavy", "fgmp artillery_piece ram_heap"),
    ],
)
def test_weapon_classes(classic, category, weapons):
    rolls = [roll(classic, f"check_reach weapon={name} range=medium") for name in weapons.split()]
    assert {each.state["weapon"]["class"] for each in rolls} == {category}


SHOT = "attack weapon=rifle range=medium target="
DRIVER = "vehicle.occupants.1"


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        (SHOT + "atv", 8),
        (SHOT + "atv who.skills.rifle=2", 6),
        (SHOT + "atv who.DEX=5", 10),
        (SHOT + "atv who.DEX=6", 8),
        (SHOT + "atv who.DEX=8", 7),
        (SHOT + "atv weapon.mounted=yes who.DEX=8 who.skills.rifle=3 who.skills.gunnery=1", 7),
        (SHOT + "atv range_DM=3", 5),
        (SHOT + "atv target.moving_fast=yes", 10),
        (SHOT + "air_raft", 8),
        (SHOT + "air_raft target.altitude=high target.moving_fast=yes", 10),
        (SHOT + "biplane", 10),
        (SHOT + "biplane target.altitude=landed", 8),
        (SHOT + "biplane target.altitude=high", 12),
        (SHOT + "biplane target.moving_fast=yes", 12),
        (SHOT + "biplane aircraft_DM=-3", 11),
        (SHOT + "speeder", 12),
        (SHOT + "jet target.altitude=high weapon.tracking=yes", 12),
        (SHOT + "atv from=atv from.position=attack", 6),
        (SHOT + "atv from=atv from.position=evade", 8),
        (SHOT + "atv target.position=evade", 10),
        ("chase_move vehicle=atv", 8),
        (f"chase_move vehicle=atv {DRIVER}.skills.atv=2 {DRIVER}.skills.air_raft=5 {DRIVER}.DEX=12", 6),
        (f"chase_move vehicle=atv vehicle.occupants=2 {DRIVER}.dead=yes vehicle.occupants.2.skills.atv=1", 7),
        ("chase_move vehicle=tracked_atv", 10),
        ("chase_move vehicle=air_raft", 6),
        ("chase_move vehicle=speeder", 6),
        ("chase_move vehicle=air_raft vehicle.electronics_damaged=yes", 8),
        ("chase_move vehicle=atv vehicle.electronics_damaged=yes", 8),
        ("chase_move vehicle=fixed_wing vehicle.locomotion_hits=1", 7),
        ("chase_move vehicle=motorboat vehicle.breaches=3", 11),
        ("chase_move vehicle=submersible vehicle.breaches=3", 8),
        (f"chase_position vehicle=atv {DRIVER}.DEX=9", 10),
        (f"chase_position vehicle=atv {DRIVER}.DEX=10", 8),
        ("chase_position vehicle=tracked_atv", 12),
        ("injury_save who.END=7", 8),
        ("injury_save who.END=8", 7),
        ("bail_out who.DEX=9", 10),
        ("bail_out who.DEX=10", 8),
        ("repair_locomotion target=atv target.locomotion_hits=1 who.skills.mechanic=1", 7),
        ("repair_breach target=atv target.breaches=1", 6),
        ("repair_weapon target=afv target.weapons_disabled=1 who.skills.mechanic=1", 8),
        ("repair_main_weapon target=afv target.main_weapon_disabled=yes", 10),
        ("repair_electronics target=atv target.electronics_damaged=yes", 8),
        ("repair_transmission target=atv target.transmission_damaged=yes who.INT=9", 10),
        ("repair_transmission target=atv target.transmission_damaged=yes who.INT=10", 9),
        ("repair_transmission target=atv target.transmission_damaged=yes workshop=yes", 8),
        ("repair_power_plant target=atv target.power_plant_damaged=yes workshop=yes need=11", 11),
    ],
)
def test_thresholds(classic, line, needs):
    assert lowest_success(classic, line) == needs


@pytest.mark.parametrize(
    ("line", "before", "index", "needs"),
    [
        ("surface_damage weapon=rifle target=biplane", (4, 4), 1, 8),
        ("surface_damage weapon=rifle target=biplane target.occupants.1.DEX=9", (4, 4), 1, 8),
        ("surface_damage weapon=rifle target=biplane target.occupants.1.DEX=10", (4, 4), 1, 6),
        ("surface_damage weapon=rifle target=fixed_wing target.locomotion_hits=1", (4, 4), 1, 10),
        ("internal_damage target=biplane", (1, 1), 1, 11),
        ("internal_damage target=air_raft", (5, 6, 6, 6), 2, 10),
        ("internal_damage target=air_raft target.electronics_damaged=yes", (5, 6, 6, 6), 2, 12),
    ],
)
def test_landings(classic, line, before, index, needs):
    assert lowest_success(classic, line, *before, index=index) == needs


def test_range_dms(classic):
    ranges = ("close", "short", "medium", "long", "very_long")
    assert [net_dm(classic, f"attack weapon=autorifle target=atv range={band}") for band in ranges] == [-8, 0, 2, 1, -2]


@pytest.mark.parametrize(
    ("target", "fall_dice"),
    [
        ("air_raft", 3),
        ("air_raft target.altitude=high", 6),
        ("air_raft target.moving_fast=yes", 6),
        ("speeder", 6),
        ("biplane", 6),
        ("biplane target.altitude=landed", 0),
        ("atv", 0),
    ],
)
def test_knocked_out_fall(classic, target, fall_dice):
    after = target_after(classic, f"critical_damage target={target}", 1, 6, 6, *[2] * fall_dice)
    assert (after["status"], after["altitude"], after["occupants"][0]["wounds"]) == (
        "knocked_out",
        "landed",
        2 * fall_dice,
    )


@pytest.mark.parametrize("target", ["air_raft", "submersible target.submerged=yes"])
def test_no_bailing_out_in_the_air_or_under_water(classic, target):
    assert target_after(classic, f"critical_damage target={target}", 6)["occupants"][0]["dead"]


def test_casualties_are_distinct_and_living_and_go_in_list_order(classic):
    line = "internal_damage target=atv target.occupants=4 target.occupants.2.dead=yes"
    after = target_after(classic, line, 3, 3, 2, 3, 1, 1, 1, 1, 2, 2, 2)
    assert [each["wounds"] for each in after["occupants"]] == [3, 0, 0, 6]


def test_damage_never_improves_status(classic):
    assert (
        target_after(classic, "internal_damage target=atv target.status=destroyed", 5, 6, 6, 6)["status"] == "destroyed"
    )


@pytest.mark.parametrize(
    ("target", "shows"),
    [
        ("ground_car target.locomotion_hits=1", {"speed": 50, "immobile": False}),
        ("ground_car target.locomotion_hits=2", {"speed": 0, "immobile": True}),
        ("motorboat target.locomotion_hits=1", {"adrift": True}),
        ("motorboat target.breaches=3", {"speed": 25, "seal_lost": False}),
        ("submersible target.breaches=4", {"speed": 100, "seal_lost": True, "sinking": False}),
        ("air_raft target.transmission_damaged=yes", {"up_and_down_only": True}),
    ],
)
def test_what_a_vehicle_can_still_do(classic, target, shows):
    assert shows.items() <= target_after(classic, f"come_to_rest target={target}").items()


def test_a_gun_is_lost_only_once(classic):
    assert not target_after(classic, "internal_damage target=g_carrier target.weapons_disabled=1", 5, 5)[
        "main_weapon_disabled"
    ]
    assert not target_after(
        classic, "surface_damage weapon=rifle target=g_carrier target.main_weapon_disabled=yes", 5, 6
    )["weapons_disabled"]


def test_a_new_power_plant_does_not_mend_mine_damage(classic):
    line = "repair_power_plant target=atv target.status=disabled target.power_plant_damaged=yes target.mine_damaged=yes workshop=yes need=8"
    assert target_after(classic, line, 6, 6)["status"] == "disabled"


@pytest.mark.parametrize(
    ("start", "dice", "result"),
    [
        ("medium", (4, 4, 4, 4), "medium"),
        ("close", (4, 4, 1, 1), "close"),
        ("long", (1, 1, 4, 4), "very_long"),
        ("very_long", (4, 4, 4, 4), "very_long"),
        ("very_long", (1, 1, 4, 4), "escaped"),
    ],
)
def test_chase_round(classic, start, dice, result):
    assert roll(classic, f"chase_round chase.pursuer=atv chase.quarry=atv chase.range={start}", *dice).result == result


def test_an_immobile_quarry_throws_nothing(classic):
    assert (
        roll(classic, "chase_round chase.pursuer=atv chase.quarry=speeder chase.quarry.status=disabled", 4, 4).result
        == "short"
    )


@pytest.mark.parametrize(
    "line",
    [
        "attack weapon=rifle target=speeder target.altitude=high range=long",
        "attack weapon=lmg target=atv range=close",
        "attack weapon=autocannon weapon.mounted=yes target=atv range=long from=atv",
        "attack weapon=autocannon weapon.mounted=yes target=atv range=long from=g_carrier from.weapons_disabled=1",
        "chase_move vehicle=atv vehicle.transmission_damaged=yes",
        "chase_position vehicle=atv vehicle.tried_for_position=yes",
        "tactical_move vehicle=atv bands=5",
        "tactical_move vehicle=atv bands=2 vehicle.bands_moved=3",
        "repair_electronics target=atv",
        "repair_breach target=atv target.breaches=1 target.status=destroyed patch=yes",
    ],
)
def test_refusals(classic, line):
    with pytest.raises(throwbook.Refused):
        classic.roll(*words(line))


def test_a_weapon_without_figures_asks_for_its_range_dm(classic):
    assert "Add range_DM=" in fault(roll, classic, "attack weapon=hmg target=atv range=long").message


@pytest.mark.parametrize(
    ("part", "damage", "lost"),
    [
        ("lesser_guns_spared = weapons", "weapons_disabled=1", [False, False]),
        ("lesser_guns_spared = weapons - 2 * weapons_disabled", "weapons_disabled=1", [True, True]),
        ("first_lesser_gun_lost = no", "main_weapon_disabled=yes", [False, False]),
        ("cannon_guns_lost = no", "main_weapon_disabled=yes", [True, False]),
    ],
)
def test_a_house_rule_changes_one_part_of_which_guns_are_lost(part, damage, lost):
    ruleset = throwbook.load(overlays=[draft(f"amend vehicle\n  replace {part}\n")])
    rolled = roll(ruleset, f"surface_damage weapon=rifle target=atv target.armament=lmg,hmg target.{damage}", 1, 2)
    assert [gun["disabled"] for gun in rolled.state["target"]["armament"]] == lost
