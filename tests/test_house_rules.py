"""The bundled house rules together, and the game of the tutorial."""

import re
from collections import defaultdict
from fractions import Fraction
from itertools import product

import pytest

import throwbook
from helpers import ROOT, draft, roll, run, words

HOUSE_RULES = ["natural-rolls", "boon-and-bane", "wound-dm", "luck-points", "ammunition"]


@pytest.fixture(scope="module")
def all_five():
    return throwbook.load(overlays=HOUSE_RULES)


@pytest.mark.parametrize("name", HOUSE_RULES)
def test_each_is_under_ten_lines(name):
    assert sum(len(file.read_text("utf-8").splitlines()) for file in (ROOT / "rulesets" / name).glob("*.rules")) < 10


@pytest.mark.parametrize(
    ("boon", "bane", "wounds", "luck", "dm"), list(product((0, 1), (0, 1), (0, 3), (0, 2), (-9, 0, 9)))
)
def test_they_stack(all_five, boon, bane, wounds, luck, dm):
    throws = list(product(range(1, 7), repeat=2 if boon == bane else 3))
    naturals = [sum(sorted(faces, reverse=boon)[:2]) for faces in throws]
    fails = Fraction(sum(each == 2 or (each < 12 and each + dm - (wounds > 0) < 7) for each in naturals), len(throws))
    inputs = {"boon": bool(boon), "bane": bool(bane), "who.wounds": wounds, "who.luck": luck}
    assert all_five.odds("lay_smoke", inputs, dm=dm).chances["failure"] == fails ** (2 if luck else 1)


def test_a_lucky_shot_uses_its_rounds_once_in_any_order(all_five):
    for ruleset in all_five, throwbook.load(overlays=HOUSE_RULES[::-1]):
        state = roll(ruleset, "attack weapon=smg target=atv range=medium who.luck=2", 1, 1, 1, 1).state
        assert (state["weapon"]["rounds"], state["who"]["luck"]) == (16, 1)


@pytest.mark.parametrize(
    "line",
    [
        "walk_minefield team=1 team.1.wounds=2 team.1.skills.combat_engineering=5",
        "cross_minefield target=atv field.TL=15",
        "injury_save who.wounds=4",
    ],
)
def test_mines_and_saves_are_as_they_were(all_five, classic, line):
    assert all_five.odds(*words(line), of="succeeded") == classic.odds(*words(line), of="succeeded")


def test_they_reach_packs_that_they_do_not_require():
    own = "task haggle\n  given who: character\n  throw 2D for 8+\ntask guess\n  throw 1D20 for 2+"
    ruleset = throwbook.load(overlays=[*HOUSE_RULES, "called-shots", "personal-combat", "low-tide", draft(own)])

    def success(line, **options):
        return ruleset.odds(*words(line), of="succeeded", **options).chances[True]

    assert success("find_weak_spot target=atv who.wounds=1") == Fraction(3, 36)
    assert success("haggle", dm=-9) == Fraction(1, 36)
    assert success("haggle who.luck=1") == 1 - Fraction(21, 36) ** 2
    assert success("haggle boon=yes") == Fraction(147, 216)
    assert success("guess") == Fraction(19, 20)


def test_a_gun_in_a_scene_remembers_its_rounds():
    run("scene new s.yaml --with ammunition")
    run("scene add s.yaml gun rifle rounds=2")
    shot = "roll attack weapon=gun target=atv range=medium --dice 1,1 --scene s.yaml"
    assert ["rounds 1" in run(shot), "rounds 0" in run(shot)] == [True, True]
    assert "needs reloading" in run(shot, status=1)


def test_the_tutorial_writes_the_bundled_game():
    files = defaultdict(str)
    tutorial = (ROOT / "docs/your-own-game.md").read_text("utf-8")
    for name, block in re.findall(r"^```\w+ (?:file|append)=low-tide/(\S+)\n(.*?)^```$", tutorial, re.M | re.S):
        files[name] += block
    assert files == {file.name: file.read_text("utf-8") for file in (ROOT / "rulesets/low-tide").iterdir()}


def test_none_of_them_is_on_by_default(classic):
    assert {pack.name for pack in classic.packs}.isdisjoint([*HOUSE_RULES, "low-tide"])


def test_an_escape_takes_the_wounds_and_the_luck_of_the_scout(all_five):
    escape = all_five.roll("escape", {"range": "medium", "who.wounds": 2, "who.luck": 1}, dice=[4, 4, 5, 4])
    # 8, with +1 for the range and -1 for the wound, is one short of 9.
    assert (escape.result, escape.state["who"]["luck"]) == ("success", 0)
