"""Every threshold and table of the military post. The figures are the post's own."""

import pytest

import throwbook
from helpers import fault, lowest_success, roll, throws, two, words

CE, RECON, FA = "who.skills.combat_engineering", "who.skills.recon", "who.skills.field_artillery"
RANGES = ("close", "short", "medium", "long", "very_long")
BUILDINGS = ("shed", "house", "mansion", "mall", "bunker")


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("bomb_proof target=bunker", 8),
        (f"bomb_proof target=bunker {CE}=2", 6),
        ("camouflage target=bunker", 6),
        (f"camouflage target=bunker difficulty=3 {CE}=1", 8),
        ("build_defenses target=bunker", 8),
        (f"build_defenses target=bunker need=10 {CE}=1", 9),
        ("place_sensors", 4),
        (f"place_sensors {CE}=1", 3),
        (f"lay_mines {CE}=1", 7),
        (f"clear_mines {CE}=1 target.layer_CE=3", 10),
        (f"disable_sensors {CE}=1 target.layer_CE=3", 10),
        *(
            (f"spot_position target=bunker range={band} terrain_DM=-2", 8 - dm)
            for band, dm in zip(RANGES, (5, 5, 3, 0, -2), strict=True)
        ),
        (f"spot_position target=bunker range=long {RECON}=1 target.camouflage_CE=3 target.builder_CE=2", 8),
        (f"spot_defenses target=bunker range=long {RECON}=3 {CE}=1", 5),
        (f"count_group {RECON}=1", 7),
        (f"detect_sensors {RECON}=1 target.layer_CE=2", 9),
        (f"mask_group size=9 {RECON}=1", 8),
        *((f"escape range={band} {RECON}=1", 8 - dm) for band, dm in zip(RANGES, (-1, -1, 1, 2, 3), strict=True)),
        ("reduce_cover target=bunker target.TL=7 explosive_TL=7", 9),
        ("reduce_cover target=bunker target.TL=9 explosive_TL=7 who.skills.demolitions=2 target.builder_CE=1", 10),
        *((f"demolish target={name}", needs) for name, needs in zip(BUILDINGS, (6, 7, 8, 9, 11), strict=True)),
        ("demolish target=bunker who.skills.demolitions=3 target.builder_CE=2", 10),
        (f"shell_structure target=bunker caliber=light {FA}=1 target.builder_CE=2 range_DM=-1", 10),
        *(
            (f"damage_structure target=bunker caliber={size}", needs)
            for size, needs in (("light", 8), ("medium", 6), ("heavy", 5))
        ),
        ("fire_at_defenders weapon=rifle target=house range=medium", 12),
        (f"shell_defenders target=bunker target.cover=-5 target.builder_CE=3 {FA}=3", 10),
        ("lay_smoke", 7),
        (f"lay_gas {FA}=2", 5),
        ("observed_fire shot=2 who.skills.forward_observer=0", 11),
        ("observed_fire shot=2 who.skills.forward_observer=2", 3),
        ("observed_fire shot=2 gunner.skills.field_artillery=3", 12),
        ("cross_minefield target=atv field.TL=6", 8),
        ("cross_minefield target=atv field.TL=8 field.layer_CE=1", 5),
        (
            "cross_minefield target=atv field.TL=5 target.occupants=2 target.occupants.1.skills.combat_engineering=1 target.occupants.2.skills.combat_engineering=2",
            11,
        ),
        ("walk_minefield team=2 field.TL=15 field.layer_CE=2 team.2.skills.combat_engineering=1", 7),
    ],
)
def test_thresholds(classic, line, needs):
    assert lowest_success(classic, line) == needs


@pytest.mark.parametrize(
    ("target", "mine_tl", "dm"), [("afv", 6, 0), ("atv", 6, 2), ("ground_car", 5, 4), ("afv", 9, 3), ("atv", 5, 1)]
)
def test_mine_rows(classic, target, mine_tl, dm):
    for total in range(2, 13):
        row = throws(classic, f"mine_effect target={target} field.TL={mine_tl}", *two(total))[0]["outcome"]
        assert row == ("destroyed" if total + dm >= 11 else "disabled" if total + dm >= 8 else "no_effect")


@pytest.mark.parametrize(("building", "points"), list(zip(BUILDINGS, (1, 2, 3, 5, 8), strict=True)))
def test_damage_points(classic, building, points):
    hit = roll(classic, f"damage_structure target={building} caliber=light", 6, 6)
    assert (hit.state["target"]["DP"], hit.result) == (points - 1, "damaged" if points > 1 else "collapsed")


@pytest.mark.parametrize(("total", "cover"), [(7, -4), (8, -4), (11, -7), (12, -8)])
def test_bomb_proofing(classic, total, cover):
    assert roll(classic, "bomb_proof target=bunker", *two(total)).state["target"]["cover"] == cover


@pytest.mark.parametrize(
    ("start", "total", "cover"), [(-7, 8, -7), (-7, 9, -6), (-7, 10, -6), (-7, 12, -4), (-2, 12, 0)]
)
def test_reducing_cover(classic, start, total, cover):
    line = f"reduce_cover target=bunker target.cover={start} target.TL=7 explosive_TL=7"
    assert roll(classic, line, *two(total)).state["target"]["cover"] == cover


@pytest.mark.parametrize(
    ("inputs", "edge"),
    [
        ("", 0),
        ("party.leader=yes", 1),
        ("party.tactics=yes", 1),
        ("enemy.military=yes", -1),
        ("party.battle_dress=yes", 2),
        ("enemy.in_vehicle=yes", 1),
        ("party.size=7", 0),
        ("party.size=8", -1),
        ("party.size=9 party.seems=7", 0),
        (f"{RECON}=2", 2),
    ],
)
def test_surprise(classic, inputs, edge):
    for ours, theirs in [(face, 1) for face in range(1, 7)] + [(1, face) for face in range(2, 7)]:
        lead = ours - theirs + edge
        assert roll(classic, f"surprise {inputs}", ours, theirs).result == (
            "party" if lead >= 3 else "enemy" if lead <= -3 else "neither"
        )


@pytest.mark.parametrize(("unit", "tries"), [("platoon", 1), ("company", 1), ("battalion", 2), ("brigade", 2)])
def test_corrections(classic, unit, tries):
    assert (
        roll(classic, f"abstract_corrections unit={unit} who.skills.forward_observer=0", *[6, 5] * tries).result
        == tries
    )


def test_a_masked_group_is_at_least_one(classic):
    assert roll(classic, f"mask_group size=2 {RECON}=4", 6, 6).result == 1


def test_adjustments_take_eight_rounds_each(classic):
    assert "16 rounds" in roll(classic, "observed_fire shot=3", 1, 1).headline


def test_survivors_of_a_mine_are_told_what_they_can_carry(classic):
    assert "up to 9 kg" in roll(classic, "mine_effect target=afv field.TL=6 target.occupants.1.STR=9", 4, 4, 1).headline


@pytest.mark.parametrize(
    "line",
    [
        "bomb_proof target=mall",
        "reduce_cover target=house explosive_TL=7",
        "demolish target=shed target.demolished=yes",
    ],
)
def test_refusals(classic, line):
    with pytest.raises(throwbook.Refused):
        classic.roll(*words(line))


@pytest.mark.parametrize(
    ("line", "path"), [("mine_effect target=tank field.TL=6", "target.TL"), ("cross_minefield target=atv", "field.TL")]
)
def test_an_unknown_tech_level_is_asked_for(classic, line, path):
    assert f"Add {path}=" in fault(classic.roll, *words(line)).message
