"""Repeating a roll in a scene, or under rules, that have moved on."""

import json
from pathlib import Path

import pytest

from helpers import answer, run, write
from throwbook.scene.scene import Scene

DIVE = """
kind diver
  depth: number = 1
  skill: number = 2
  buddy: optional diver

procedure sound
  given who: diver
  given depth: number = who.depth
  set who.depth = depth
  result depth

procedure sink
  given who: diver
  given depth: number = who.depth
  set who.depth = depth + 1
  result depth

procedure swim
  given who: diver
  given skill: number = who.skill
  given effort: number = 1
  given pace: number = effort * 2
  result skill * 100 + pace

procedure signal
  given who: diver
  given to: optional diver = who.buddy
  result name of to otherwise "nobody"
"""


@pytest.fixture(autouse=True)
def _named_scene(monkeypatch):
    monkeypatch.setenv("THROWBOOK_SCENE", "s.yaml")


def play(*lines):
    for line in lines:
        run(line)


def last_entry():
    return next(Scene("s.yaml").log())


@pytest.mark.parametrize(
    ("lines", "changes", "result", "gives_way"),
    [
        (["roll sound al depth=5"], "", 5, False),
        (["roll sound al depth=5", "scene set al depth=3"], "", 3, True),
        (["roll sound al depth=5", "scene set al depth=1"], "", 1, True),
        (["roll sound al depth=5", "scene set al depth=3"], "depth=5", 5, False),
        (["roll sound al depth=5", "scene undo"], "", 5, False),
        (["roll sound al depth=5", "scene undo", "scene set al depth=3"], "", 3, True),
        (["roll sound al depth=5", "scene undo"], "who=bo", 1, True),
        (["roll sink al depth=1"], "", 2, True),
        (["roll sink al who.depth=4 depth=4"], "", 5, True),
        (["roll sound al depth=5"], "who=bo", 1, True),
        (["roll sink al depth=5"], "", 5, False),
        (["roll swim al skill=7", "scene set al depth=3"], "", 702, False),
        (["roll swim al skill=7"], "who=bo", 702, False),
        (["roll swim al skill=7"], "skill=", 202, False),
        (["roll swim al skill=7", "scene set al skill=3"], "", 702, False),
        (["roll swim al skill=2", "scene set al skill=3"], "", 302, True),
        (["roll swim al pace=2"], "effort=4", 208, True),
        (["roll swim al pace=3"], "effort=4", 203, False),
        (["roll signal who=al to=bo", "scene set al buddy=cy"], "", "bo", False),
        (["scene set al buddy=bo", "roll signal who=al to=bo", "scene set al buddy=cy"], "", "cy", True),
        (["scene set al buddy=bo", "roll signal al to=bo", "scene set al buddy=cy", "scene remove bo"], "", "cy", True),
        (["scene set al buddy=bo", "roll signal who=al to=bo"], "to=", "nobody", False),
    ],
)
def test_which_inputs_give_way(lines, changes, result, gives_way):
    play(f"scene new --rules {write('dive.rules', DIVE)}", "scene add al,bo,cy diver", *lines)
    again = answer(f"scene again {changes}")
    assert (again["result"], "is not repeated" in str(again.get("notices"))) == (result, gives_way)


@pytest.mark.parametrize(
    ("since", "changes", "result"),
    [
        (["scene undo"], "", 702),
        (["scene undo"], "effort=2", 704),
        (["scene undo"], "who=bo", 202),
        (["scene undo"], "who.skill=", 202),
        (["scene undo", "scene set al skill=3"], "", 302),
        (["scene undo", "scene redo", "scene set al skill=3"], "", 302),
    ],
)
def test_a_field_that_the_undo_took_back_is_given_again(since, changes, result):
    play(f"scene new --rules {write('dive.rules', DIVE)}", "scene add al,bo diver", "roll swim al who.skill=7", *since)
    assert answer(f"scene again {changes}")["result"] == result


@pytest.mark.parametrize(("changes", "skills"), [("", [7, 2]), ("who=bo", [2, 2])])
def test_such_a_field_does_not_pass_to_another_thing(changes, skills):
    play(f"scene new --rules {write('dive.rules', DIVE)}", "scene add cy,di diver", "scene add al diver buddy=cy")
    play("scene add bo diver buddy=di", "roll signal al to.skill=7", "scene undo", f"scene again {changes}")
    things = answer("scene show")["things"]
    assert [things[name]["skill"] for name in ("cy", "di")] == skills


def test_a_hand_edit_is_not_undone():
    play(f"scene new --rules {write('dive.rules', DIVE)}", "scene add al diver", "roll sound al depth=5")
    write("s.yaml", Path("s.yaml").read_text().replace("depth: 5", "depth: 8"))
    assert answer("scene again")["result"] == 8


@pytest.mark.parametrize(
    ("example", "shot", "move"),
    [
        ("evening", "dov car2 very_long", "tactical_move rover bands=2"),
        ("evening", "kane,dov car2 very_long", "tactical_move rover bands=2"),
        ("chase", "cop raft autorifle long", "chase_round hunt --dice 6,6,1,1"),
    ],
)
def test_a_shot_is_repeated_at_the_new_range(example, shot, move):
    play(f"scene new --example {example}", f"roll attack {shot} --dm -30", f"roll {move}")
    shown = run("scene again attack --dm -30 -v")
    assert "Range was not given, so it is medium" in shown and f"range={shot.split()[-1]} is not repeated" in shown
    assert "long" not in run("scene show encounter")


def test_a_range_is_repeated_where_the_scene_knows_none():
    play("scene new --example evening", "scene set squad1 dead=yes", "roll attack squad rover long --dm -30")
    assert "7 rolls" in run("scene again --dm -30")
    assert "7 rolls" in run("scene again target=carrier --dm -30")


def test_a_range_that_the_scene_has_forgotten_is_repeated():
    play("scene new --example evening", "roll attack jo car1 long --dm -30", "scene remove car1", "scene add car1 tank")
    assert "is not repeated" not in run("scene again --dm -30")
    assert "so it is long" in run("roll attack jo car1 --dm -30")


def test_a_known_range_outlasts_the_repeat_of_an_undone_shot_at_another():
    shots = [f"roll attack who=dov {at} --dice 1,1" for at in ("target=car2 range=medium", "target=car1 range=long")]
    play("scene new --example evening", *shots, "scene undo")
    assert "so it is medium" in run("scene again target=car2 --dice 1,1")


def test_an_override_outlasts_a_hand_edit():
    play("scene new --example evening", "roll surface_damage weapon=autorifle target=car1 category=heavy --seed 1")
    write("s.yaml", Path("s.yaml").read_text() + "# Mine\n")
    run("scene again --seed 1")
    assert last_entry()["inputs"]["category"] == "heavy"


HEROES = """
kind arm
  power: number = 1
preset fists: arm
preset axe: arm
  power = 9
preset dagger: arm
  power = 3
kind hero
  coins: number = 100
  hp: number = 10
  held: optional arm
procedure strike
  given who: hero
  given weapon: arm = who.held otherwise fists
  result weapon.power
procedure gamble
  given who: hero
  given stake: number = who.coins
  decrease who.coins by stake
  result stake
procedure bite
  given target: hero = first of (every hero where hp is lowest of (every hero).hp)
  decrease target.hp by 3
  result name of target
"""


@pytest.mark.parametrize(
    ("roll", "edit", "result", "echoed"),
    [
        ("strike who=al weapon=axe", "al held=dagger", 9, None),
        ("strike who=al weapon=fists", "al held=dagger", 3, ["weapon"]),
        ("strike who=al weapon=fists weapon.power=5", "al held=dagger", 5, None),
        ("gamble al stake=5", "bo hp=9", 5, None),
        ("bite target=bo", "al hp=5", "bo", None),
        ("bite target=al", "bo hp=5", "bo", ["target"]),
    ],
)
def test_only_an_echo_is_logged_as_one_and_gives_way(roll, edit, result, echoed):
    play(f"scene new --rules {write('heroes.rules', HEROES)}", "scene add al,bo hero", f"roll {roll}")
    assert last_entry().get("echoed") == echoed
    run(f"scene set {edit}")
    assert answer("scene again")["result"] == result


def test_an_entry_that_lists_no_echoes_is_repeated_whole():
    play(f"scene new --rules {write('dive.rules', DIVE)}", "scene add al diver", "roll sound al depth=5")
    write("s.yaml.log", Path("s.yaml.log").read_text().replace('"echoed"', '"other"'))
    run("scene set al depth=3")
    assert answer("scene again")["result"] == 5


@pytest.mark.parametrize(
    ("given", "way_on"), [("boon=yes", "boon="), ("who.grit=1", "who.grit="), ("weapon=pea", "weapon=rifle")]
)
def test_an_input_that_no_longer_fits_is_said_to_come_from_the_log(given, way_on):
    write("more.rules", "amend character\n  add grit: number = 0\npreset pea: rifle\n")
    weapon = "" if "weapon" in given else "rifle"
    play("scene new --with boon-and-bane --with more.rules", f"roll attack {weapon} atv long {given} --dm -30")
    run("scene packs --rules classic-traveller")
    shown = run("scene again", 1)
    assert f"in the log was given {given}" in shown and f"Add {given.partition('=')[0]}= to go without it" in shown
    assert "Miss" in run(f"scene again {way_on} --dm -30")
    assert "in the log" not in run("scene again nonsense=", 1)


def test_an_input_that_no_longer_fits_hides_no_move():
    play("scene new --example chase", "roll attack cop raft autorifle long boon=yes --with boon-and-bane --dm -30")
    run("scene set hunt range=short")
    assert "so it is short" in run("scene again boon= --dm -30")


def test_a_rule_that_is_gone_is_said_to_come_from_the_log():
    play(f"scene new --with {write('dive.rules', DIVE)}", "roll swim", "scene packs --rules classic-traveller")
    assert "The last roll was of swim." in run("scene again", 1)


@pytest.mark.parametrize("key", ["notices", "echoed"])
def test_a_spoilt_entry_is_passed_over(key):
    run("scene new s.yaml --example evening")
    for target in "car1", "car2":
        run(f"roll attack dov {target} long --scene s.yaml --dice 1,1 --dm -9")
    *sound, last = (log := Path("s.yaml.log")).read_text().splitlines()
    log.write_text("\n".join([*sound, json.dumps(json.loads(last) | {key: 5}), ""]))
    assert "car2" not in run("scene log s.yaml")
    run("scene again s.yaml --dice 1,1 --dm -9")
    assert run("scene log s.yaml").count("car1") >= 2
