"""Book 1 shooting, wounds, recovery and morale, against a plain calculation of the same rules."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import throwbook
from helpers import answer, lowest_success, net_dm, roll, run, words

PARTS = ("STR", "DEX", "END")
STATES = ("wounded", "unconscious", "seriously_wounded", "dead")


@pytest.fixture(scope="module")
def personal():
    return throwbook.load(overlays=["personal-combat"])


def first_blood(left, points):
    """Each way that it can end, with its chance."""
    standing = [place for place in range(3) if left[place]]
    if not points or not standing:
        yield left, Fraction(1)
        return
    for place in standing:
        after = tuple(max(0, each - points) if index == place else each for index, each in enumerate(left))
        for end, chance in first_blood(after, max(0, points - left[place])):
            yield end, chance / len(standing)


def later_wound(left, faces):
    left = list(left)
    for points in sorted(faces, reverse=True):
        while points and any(left):
            place = left.index(max(left))
            taken = min(points, left[place])
            left[place], points = left[place] - taken, points - taken
    return tuple(left)


@pytest.mark.parametrize("full", [(7, 7, 7), (3, 9, 2), (12, 1, 5)])
@pytest.mark.parametrize("lost", [0, 1])
def test_the_odds_of_a_wound(personal, full, lost):
    left, states, dex = (full[0] - lost, *full[1:]), Counter(), Counter()
    for faces in product(range(1, 7), repeat=3):
        for end, chance in [(later_wound(left, faces), 1)] if lost else first_blood(left, sum(faces)):
            states[STATES[end.count(0)]] += Fraction(chance, 216)
            dex[full[1] - end[1]] += Fraction(chance, 216)
    # An autorifle at medium range is +2, and +6 against no armour, so it cannot miss.
    inputs = {"weapon": "autorifle", "range": "medium", "target.lost.STR": lost}
    inputs |= {f"target.{part}": each for part, each in zip(PARTS, full, strict=True)}
    assert personal.odds("shoot", inputs).chances == states
    assert personal.odds("shoot", inputs, of="target.lost.DEX").chances == dex


@pytest.mark.parametrize(
    ("inputs", "dm"),
    [
        ("weapon=laser_rifle range=long target.body_armor=reflec", 2 - 8),
        ("weapon=shotgun range=short target.body_armor=ablat who.skills.shotgun=2 who.DEX=9", 1 + 2 + 2 + 1),
        ("weapon=rifle range=medium behind=bunker behind.cover=-6", 3 - 6),
        ("weapon=rifle range=medium behind=bunker behind.demolished=yes", 3),
        ("weapon=hmg range=long range_DM=1 weapon.damage=4D weapon.armor_DMs.nothing=2", 1 + 2),
        ("weapon=autocannon range=long from=armored_car who.skills.gunnery=1 target.body_armor=combat", 4 + 1 + 4),
    ],
)
def test_the_dms_of_a_shot(personal, inputs, dm):
    assert net_dm(personal, f"shoot {inputs}") == dm


@pytest.mark.parametrize(
    ("weapon", "range_", "dice"), [("pgmp", "long", 10), ("pgmp", "very_long", 5), ("fgmp", "very_long", 8)]
)
def test_plasma_does_half_at_very_long_range(personal, weapon, range_, dice):
    line = f"shoot weapon={weapon} range={range_} target.STR=20"
    assert roll(personal, line, 6, 6, *[1] * dice, 1).state["target"]["wounds"] == dice


def test_a_choice_of_what_is_already_at_0_falls_to_the_most_left(personal):
    hit = roll(personal, "wound who.lost.STR=7 who.END=9 damage=1D", 4, answers={"falls_on": "STR"})
    assert hit.state["who"]["lost"] == {"STR": 7, "END": 4}


@pytest.mark.parametrize(
    ("side", "needs"),
    [
        ("size=8 down=2", 7),
        ("size=8 down=4 military=yes leader=yes tactics=yes", 4),
        ("size=8 down=5", 9),
        ("members=4 members.1.dead=yes members.2.skills.tactics=1", 9),
        ("members=4 members.1.dead=yes members.2.skills.leader=1 members.3.skills.tactics=1", 6),
    ],
)
def test_morale(personal, side, needs):
    assert lowest_success(personal, "morale " + " ".join(f"side.{each}" for each in side.split())) == needs


def test_wounds_stay_the_total_through_edits_rolls_and_recovery():
    def jo(command):
        run(command)
        state = answer("scene show s.yaml")["things"]["jo"]
        return state["wounds"], [state[f"{part}_left"] for part in PARTS], state["unconscious"]

    run("scene new s.yaml --with personal-combat")
    assert jo("scene add s.yaml jo character UPP=957777") == (0, [9, 5, 7], False)
    assert jo("scene set s.yaml jo wounds+=4") == (4, [6, 5, 6], False)
    assert jo("scene set s.yaml jo lost.DEX=5") == (9, [6, 0, 6], True)
    assert jo("roll end_fight --scene s.yaml") == (6, [7, 2, 6], False)
    assert jo("roll end_fight --scene s.yaml") == (6, [7, 2, 6], False)
    # First blood again: 3 and 2 fall together, on the third of three.
    assert jo("roll wound who=jo damage=2D --scene s.yaml --dice 3,2,3") == (11, [7, 2, 1], False)
    assert jo("scene set s.yaml jo wounds=0") == (0, [9, 5, 7], False)


def test_the_figures_from_one_transcription_say_so(personal):
    def sources(name):
        [preset] = [each for each in personal.find(name) if each.sort == "preset"]
        return [note.text for note in personal.written(preset).definition.notes if "armour DMs" in note.text]

    assert "one transcription" in sources("gauss_rifle")[0] and "three transcriptions" in sources("rifle")[0]


def test_a_vehicle_fares_as_it_does_without_the_pack(personal, classic):
    rule, inputs = words("vehicle_hit weapon=pgmp target=g_carrier target.occupants=4")
    assert (
        personal.odds(rule, inputs, of="target.status").chances
        == classic.odds(rule, inputs, of="target.status").chances
    )
