"""A change of packs at the page is made whole or not at all, and the scene stays open."""

import base64
import io
import re
import zipfile
from pathlib import Path

import pytest

import throwbook
from helpers import answer, fault, pack, run, write
from throwbook.web.desk import Desk
from throwbook.web.requests import Asked
from throwbook.web.server import ACTIONS

GUN = 'preset kanes_gun: autorifle "Kane Gun"\n'
NINE = "amend attack\n  replace throw 2D for 9+\n"


def evening(text, *settings, also=""):
    write("house.rules", text)
    run(f"scene new scene.yaml --example evening {also} --with house.rules")
    for setting in settings:
        run(f"scene {setting.replace(' ', ' scene.yaml ', 1)}")
    return Desk(Path(), None, [], [])


def do(desk, action, **fields):
    return ACTIONS[action](desk, Asked(fields))


def delete(desk, name):
    return do(desk, "delete_file", name=name, version=do(desk, "open_file", name=name)["version"])


def in_play(desk):
    """The house rules that are on, once the page and the file are seen to agree and to be sound."""
    state = do(desk, "state")
    assert state["broken"] == [] and state["scene"]["problems"] == [] and state["scene"]["cards"]
    assert desk.overlays == Desk(Path(), None, [], []).overlays
    return [each.path.name for each in desk.overlays if each.path.suffix == ".rules"]


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.name[0] != "."}


@pytest.mark.parametrize(
    ("text", "setting", "named"),
    [
        (GUN, "set kane weapon=kanes_gun", "kane.weapon"),
        (GUN, "set rover armament=kanes_gun", "rover.armament"),
        ("preset armored_car2: armored_car\n", "add spare armored_car2", "spare is armored_car2"),
    ],
)
def test_a_house_rule_that_a_card_needs_stays_on(text, setting, named):
    desk = evening(text, setting)
    before = files()
    assert named in fault(do, desk, "tick", label="house.rules", on=False).message
    assert named in fault(delete, desk, "house.rules").message
    assert files() == before and in_play(desk) == ["house.rules"]


def test_a_house_rule_that_would_shut_the_scene_stays_off():
    desk = evening(NINE)
    write("strict.rules", "amend character\n  replace STR: number at most 9 = 7\n")
    assert "dov.STR" in fault(do, desk, "use_file", name="strict.rules").message
    assert in_play(desk) == ["house.rules"]


def test_a_house_rule_that_a_card_needs_is_renamed_in_its_place():
    write("last.rules", NINE)
    desk = evening(GUN, "set kane weapon=kanes_gun")
    do(desk, "use_file", name="last.rules")
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    assert in_play(desk) == ["mine.rules", "last.rules"]


def test_broken_house_rules_are_renamed_and_deleted_one_by_one():
    write("other.rules", GUN)
    desk = evening(NINE, also="--with other.rules")
    for name in ("house.rules", "other.rules"):
        write(name, "amend nothing_at_all\n  add DM x: 1\n")
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    delete(desk, "other.rules")
    assert "with: [personal-combat, ./mine.rules]" in Path("scene.yaml").read_text()
    write("mine.rules", NINE)
    assert in_play(desk) == ["mine.rules"]


def test_a_pack_that_a_house_rule_needs_stays_on():
    desk = evening("amend attack\n  remove step second_chance\n", also="--with luck-points")
    before = files()
    assert "luck-points is needed by house.rules" in fault(do, desk, "tick", label="luck-points", on=False).message
    assert files() == before and in_play(desk) == ["house.rules"]


def test_undo_passes_over_a_rename():
    desk = evening(NINE, "set kane wounds=2")
    do(desk, "tick", label="house.rules", on=False)
    do(desk, "tick", label="house.rules", on=True)
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    do(desk, "rename_file", name="mine.rules", to="ours.rules")
    for action, on in (("undo", []), ("undo", ["ours.rules"]), ("undo", ["ours.rules"]), ("redo", ["ours.rules"])):
        assert "problems" not in do(desk, action) and in_play(desk) == on
    assert "wounds: 2" in Path("scene.yaml").read_text()
    log = do(desk, "log")["log"]
    assert [each["action"] for each in log if each["undone"]] == ["packs", "packs"]


@pytest.mark.parametrize("spelt", ["./house.rules", "house.rules", "{}/house.rules"])
def test_undo_and_redo_follow_a_house_rule_that_was_renamed_while_off(spelt):
    desk = evening(NINE)
    write("scene.yaml", Path("scene.yaml").read_text().replace("./house.rules", spelt.format(Path.cwd().as_posix())))
    do(desk, "tick", label="house.rules", on=False)
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    assert "problems" not in do(desk, "undo") and in_play(desk) == ["mine.rules"]
    assert do(desk, "log")["log"][0]["lines"] == []
    do(desk, "redo")
    do(desk, "tick", label="mine.rules", on=True)
    do(desk, "undo")
    do(desk, "rename_file", name="mine.rules", to="ours.rules")
    assert "problems" not in do(desk, "redo") and in_play(desk) == ["ours.rules"]


def test_undo_follows_a_rename_that_brought_in_the_packs_named_at_the_start():
    evening(NINE)
    desk = Desk(Path(), None, [], [str(write("other.rules", GUN))])
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    assert in_play(desk) == ["mine.rules", "other.rules"]
    assert "problems" not in do(desk, "undo") and in_play(desk) == ["mine.rules"]


def test_a_scene_that_is_played_with_other_rules_follows_a_rename():
    evening(NINE)
    do(Desk(Path(), "scene.yaml", ["classic-traveller"], []), "rename_file", name="house.rules", to="mine.rules")
    assert answer("scene packs scene.yaml")["with"] == ["personal-combat", "mine.rules"]


def test_a_house_rule_that_is_off_is_renamed_although_the_scene_is_broken():
    desk = evening(NINE)
    write("other.rules", GUN)
    write("scene.yaml", "things: [")
    assert do(desk, "rename_file", name="other.rules", to="mine.rules")["text"] == GUN


def test_undo_leaves_a_deleted_house_rule_off_and_goes_on():
    write("other.rules", GUN)
    desk = evening(NINE, "set kane wounds=2")
    do(desk, "tick", label="other.rules", on=True)
    delete(desk, "house.rules")
    assert "problems" not in do(desk, "undo") and in_play(desk) == ["other.rules"]
    assert do(desk, "log")["log"][0]["lines"] == ["./house.rules is no longer there, so it stays off."]
    assert "problems" not in do(desk, "undo") and in_play(desk) == []
    run("scene undo scene.yaml")
    assert "wounds" not in Path("scene.yaml").read_text()


def test_an_undo_is_tried_with_the_packs_that_it_brings_back():
    desk = evening(NINE)
    do(desk, "tick", label="house.rules", on=False)
    write("house.rules", "amend attak\n  add DM x: 1\n")
    assert "attak" in do(desk, "undo")["problems"][0]["message"] and in_play(desk) == []


@pytest.mark.parametrize(
    ("text", "required"),
    [
        (NINE, []),
        ("amend shoot\n  replace throw 2D for 9+\n", ["personal-combat"]),
        ("amend shoot\n  add DM full: 1 if weapon.rounds above 9\n", ["ammunition", "personal-combat"]),
        ("replace value depth = 2\n", ["lower"]),
    ],
)
def test_a_download_requires_only_the_packs_that_it_needs(text, required):
    pack("lower", "value depth = 1")
    desk = evening("", also=f"--with wound-dm --with ammunition --with {pack('upper', requires=['lower'])}")
    got = do(desk, "download", name="house.rules", text=text)
    manifest = zipfile.ZipFile(io.BytesIO(base64.b64decode(got["base64"]))).read("house/pack.yaml").decode()
    assert sorted(re.findall(r"([\w-]+) \^", manifest)) == sorted(["classic-traveller", *required])


HOUSE_THINGS = GUN + "preset marine: character\namend body_armor\n  add member mail\n"


@pytest.mark.parametrize(
    ("settings", "card", "gap"),
    [
        (["set kane weapon=kanes_gun"], "kane", 'kane.weapon cannot be "kanes_gun"'),
        (["set kane body_armor=mail"], "kane", 'kane.body_armor cannot be "mail"'),
        (["add ash marine weapon=rifle", "set rover occupants+=ash"], "ash", "ash is marine"),
        (["add spare kanes_gun", "set kane weapon=spare"], "kane", "spare is kanes_gun"),
    ],
)
def test_odds_are_compared_unless_a_card_that_needs_the_house_rule_takes_part(settings, card, gap):
    desk = evening(text := HOUSE_THINGS + NINE, *settings)
    others, own = (f"attack who={who} target=car1 range=medium" for who in ("dov", card))
    for action in ("try_draft", "compare"):
        told = do(desk, action, name="house.rules", text=text, before="personal-combat", roll=others)
        assert gap in told["notices"][0]
        # Dov needs 8+ with his skill of 1 and 2 for the range, and then 9+.
        miss = next(each for each in told["shifts"] if each["label"] == "miss")
        assert (miss["before"][0], miss["after"][0]) == (6 / 36, 10 / 36)
        why_not = do(desk, action, name="house.rules", text=text, before="personal-combat", roll=own)["why_not"]
        assert why_not.endswith(f"takes part in this roll, and the rules before the change lack what it has: {gap}.")
    shown = run(f"diff {others} --scene scene.yaml --with house.rules")
    assert "miss" in shown and f"go without it: {gap}." in shown
    assert "takes part" in run(f"diff {own} --scene scene.yaml --with house.rules", 1)
    tried = {"name": "house.rules", "text": NINE, "rule": "attack", "words": own.partition(" ")[2]}
    assert gap in fault(do, desk, "try_roll", **tried).message


SHOT = "shoot who=kane target=squad1 range=long --scene scene.yaml --with house.rules"


def test_a_slip_in_the_scene_is_no_gap():
    evening(NINE)
    write("scene.yaml", Path("scene.yaml").read_text().replace("occupants: [squad]", "occupants: [squad, nobody]"))
    assert 'cannot be "nobody"' in run(f"diff {SHOT}", 1)


def test_the_others_in_a_list_stay_in_it_where_one_is_of_an_unknown_preset():
    desk = evening(HOUSE_THINGS)
    write("scene.yaml", Path("scene.yaml").read_text().replace("occupants: [squad]", "occupants: [squad, marine]"))
    assert "fort takes part" in run(f"diff {SHOT}", 1)
    things = desk.view(throwbook.load(overlays=["personal-combat"])).things
    assert len(things["fort"].fields["occupants"]) == 9


def test_a_rule_that_one_side_has_is_not_asked_about_a_card_with_a_gap():
    evening(HOUSE_THINGS, "set kane body_armor=mail")
    write("new.rules", "procedure worn\n  given who: character\n  result who.body_armor\n")
    assert "kane takes part" in run("diff worn who=kane --scene scene.yaml --with new.rules --against house.rules", 1)


def test_a_house_rule_that_a_card_needs_is_not_deleted_while_another_is_broken():
    write("other.rules", NINE)
    desk = evening(GUN, "set kane weapon=kanes_gun", also="--with other.rules")
    write("other.rules", "amend attak\n  add DM x: 1\n")
    assert "kane.weapon" in fault(delete, desk, "house.rules").message and Path("house.rules").exists()


def test_undo_follows_a_rename_although_the_old_name_is_in_use_again():
    write("other.rules", GUN)
    desk = evening(NINE)
    write("scene.yaml", Path("scene.yaml").read_text().replace("./house.rules", "house.rules"))
    do(desk, "tick", label="other.rules", on=True)
    do(desk, "rename_file", name="house.rules", to="mine.rules")
    write("house.rules", "value unrelated = 1\n")
    assert "problems" not in do(desk, "undo") and in_play(desk) == ["mine.rules"]


def test_a_gun_that_a_roll_hands_out_is_loaded_only_once():
    evening(NINE, also="--with ammunition")
    first = run(f"roll {SHOT.replace('who=kane', 'who=jo who.weapon=autorifle weapon.rounds=8')} --dm -20")
    assert "8 -> 4" in first and "4 -> 0" in run("scene again scene.yaml --dm -20")


def test_an_undo_that_would_leave_a_field_looking_misspelt_is_refused():
    write("other.rules", "amend character\n  add wound: number = 0\n")
    desk = evening(NINE)
    do(desk, "tick", label="other.rules", on=True)
    write("scene.yaml", Path("scene.yaml").read_text().replace("  kane:\n", "  kane:\n    wound: 1\n"))
    assert "would not open" in do(desk, "undo")["problems"][0]["message"]
    assert in_play(desk) == ["house.rules", "other.rules"]
