"""What a scene holds from packs that are off."""

from pathlib import Path

import pytest

from helpers import answer, run, write


@pytest.mark.parametrize("written", ["weapon: {is: autorifle, rounds: 3}", "weapon: autorifle, weapon.rounds: 3"])
def test_a_gun_that_is_swapped_takes_the_fields_of_a_pack_that_is_off(written):
    write("g.yaml", f"format: 1\nthings:\n  kane: {{is: character, {written}}}\n")
    run("scene set g.yaml kane weapon=rifle")
    assert "rounds" not in Path("g.yaml").read_text()
    run("scene undo g.yaml")
    run("scene set g.yaml kane weapon.TL=9")
    assert "rounds: 3" in Path("g.yaml").read_text()


def test_removing_stops_where_a_pack_that_is_off_still_has_the_name():
    write(
        "more.rules",
        "kind pair\n  first: character\n  rest: list of character\namend character\n  add pals: list of character = ()",
    )
    run("scene new g.yaml --with more.rules")
    run("scene add g.yaml al,bo,cy character")
    run("scene add g.yaml both pair first=cy rest=al,bo")
    run("scene set g.yaml cy pals=bo,al")
    run("scene packs g.yaml --rules classic-traveller")
    before = Path("g.yaml").read_text()
    output = run("scene remove g.yaml al", 1)
    assert "cy.pals belongs to a pack that is off, and still says al." in output and "both belongs to" in output
    assert Path("g.yaml").read_text() == before
    assert "still says al" in run("scene remove g.yaml al --force")
    assert "al" not in answer("scene show g.yaml")["things"]
    run("scene undo g.yaml")
    assert "still says" not in run("scene remove g.yaml al --with more.rules")
    after = answer("scene show g.yaml --with more.rules")["things"]
    assert (len(after["cy"]["pals"]), len(after["both"]["rest"])) == (1, 1)


@pytest.mark.parametrize("removed", ["squad", "al"])
def test_a_group_that_a_pack_that_is_off_names_is_not_lost_with_its_last_member(removed):
    things = "things:\n  al: {is: character}\n  cy: {is: character, pals: squad}\n"
    write("g.yaml", f"format: 1\n{things}groups:\n  squad: [al]\n")
    assert "still says squad" in run(f"scene remove g.yaml {removed}", 1)
    run(f"scene remove g.yaml cy {removed}")


CARS = """
kind hat
  size: number = 1
kind person
  hat: hat
kind car
  driver: person
  gunner: optional person
  riders: list of person = ()
procedure share
  given car: car
  set car.gunner = car.driver
procedure move_over
  given car: car
  put car.driver in car.riders
  set car.driver = car.riders.1
  take car.driver from car.riders
"""


@pytest.mark.parametrize("written", ["driver.luck: 3, driver.hat.feathers: 2", "driver: {luck: 3, hat: {feathers: 2}}"])
@pytest.mark.parametrize(("rule", "expected"), [("share", "3 2 0"), ("move_over", "0 0 3")])
def test_the_fields_of_a_pack_that_is_off_go_where_their_thing_goes(written, rule, expected):
    write("cars.rules", CARS)
    write("more.rules", "amend person\n  add luck: number = 0\namend hat\n  add feathers: number = 0\n")
    write("g.yaml", f"format: 1\nrules: [cars.rules]\nthings:\n  van: {{is: car, riders: 1, {written}}}\n")
    run(f"roll {rule} van --scene g.yaml")
    told = '"{van.driver.luck} {van.driver.hat.feathers} {van.riders.1.luck}"'
    assert answer(f"odds share van --scene g.yaml --with more.rules --of '{told}'")["odds"] == {expected: "1"}


def test_a_kept_field_that_is_given_through_a_named_thing_never_passes_to_another():
    text = "format: 1\nthings:\n  gun: {is: autorifle}\n  kane: {is: character, weapon: gun, weapon.rounds: 3}\n"
    assert "Move that line" in run(f"scene set {write('g.yaml', text)} kane weapon=rifle", 1)
    assert Path("g.yaml").read_text() == text


def test_a_field_that_many_have_from_a_pack_that_is_off_is_told_once():
    write("g.yaml", "format: 1\nthings:\n" + "".join(f"  m{n}: {{is: character, luck: 2}}\n" for n in range(9)))
    assert answer("scene show g.yaml")["notices"] == [
        "g.yaml:3: m0 has luck, which no loaded pack defines. It is kept, here and in 8 other places, and not used."
    ]


def test_a_roll_tells_of_a_pack_that_was_tried_only_where_its_fields_take_part():
    run("scene new g.yaml --example evening --with ammunition")
    run("scene set g.yaml jo.DEX=9")
    assert "has burst" in run("scene packs g.yaml --with personal-combat")
    run("scene add g.yaml al character weapon=smg")
    for line in ("2d6", "2d6 -n 2", "attack who=al target=tank range=long --dm -30"):
        assert "burst" not in run(f"roll {line} --scene g.yaml")
    assert "dov.weapon has burst" in run("roll attack who=dov target=tank range=long --dm -30 --scene g.yaml")
    assert "has burst" in run("scene show g.yaml")


@pytest.mark.parametrize(
    ("written", "owner"),
    [
        ("weapon: {is: smg, burst: 3}", "weapon"),
        ("weapon: smg, weapon.burst: 3", "weapon"),
        ("skills: {burst: 3}", "skills"),
    ],
)
def test_a_kept_field_is_told_as_its_owners_and_can_be_cleared(written, owner):
    text = f"format: 1\nthings:\n  kane: {{is: character, {written}}}\n  jo: {{is: character}}\n"
    assert f"kane.{owner} has burst," in run(f"scene show {write('g.yaml', text)}")
    run(f"scene set g.yaml kane {owner}.burst=4", 1)
    assert "Note" not in run(f"scene set g.yaml jo,kane {owner}.burst= DEX=9")
    assert "burst" not in Path("g.yaml").read_text()
    run("scene undo g.yaml")
    assert Path("g.yaml").read_text() == text
