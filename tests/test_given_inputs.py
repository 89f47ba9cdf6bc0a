"""Inputs mean the same whether a program gives them as they are held or a person types them."""

import pytest

import throwbook
from helpers import fault, rules

CELLAR = """
scale taste: sour, dry, sweet, sickly
kind cask
  gallons: number from 0 to 9 = 4
  spare: number = 9 - gallons
  sealed: flag = no
  taste: taste from dry to sweet = dry
  votes: number at least 0 by taste = 0
  when bursts: gallons is 9 and not sealed
    set gallons = 0
kind cart
  size: number
  load: list of cask = (new cask,) if size above 0 else ()
procedure tap
  given cask: cask
  given liking: taste at most sweet = dry
  result "{cask.gallons} {cask.spare} {cask.sealed} {cask.taste} {cask.votes[liking]}"
procedure sip
  given liking: taste at most sweet = dry
  given thirst: optional number from 1 to 3
  result rank of liking + 10 * (thirst otherwise 5)
procedure fill
  given cask: optional cask
  set cask = new cask
  set cask.gallons = 9
procedure count_casks
  given n: number = 1
  given cart: optional cart
  given spare: cask = new cask if n above 0 else first of cart.load
  result count of (every cask)
"""


@pytest.fixture(scope="module")
def cellar():
    return rules(CELLAR)


@pytest.mark.parametrize(
    ("held", "typed", "result"),
    [
        ({"cask.gallons": 7}, {"Cask.Gallons": "7"}, "7 2 no dry 0"),
        ({"cask.spare": 1}, {"cask.spare": "+1"}, "4 1 no dry 0"),
        ({"cask.sealed": True, "cask.taste": "sweet"}, {"cask.sealed": "y", "cask.taste": "Sweet"}, "4 5 yes sweet 0"),
        ({"cask.votes.sour": 3, "liking": "sour"}, {"cask.votes.SOUR": "3", "liking": " sour"}, "4 5 no dry 3"),
    ],
)
def test_held_and_typed_values(cellar, held, typed, result):
    assert cellar.roll("tap", held).result == cellar.roll("tap", typed).result == result


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("cask.gallons", 10, "cask.gallons takes a whole number from 0 to 9, and cannot be 10."),
        ("cask.gallons", True, 'cask.gallons takes a whole number from 0 to 9, and cannot be "yes".'),
        ("cask.sealed", 1, 'cask.sealed is yes or no, and cannot be "1".'),
        ("cask.taste", "sour", 'cask.taste cannot be "sour". It can be dry or sweet.'),
        ("cask.votes.dry", -1, "cask.votes.dry takes a whole number at least 0, and cannot be -1."),
        ("cask.votes", 1, "Give cask.votes one entry at a time, as in cask.votes.sour=1."),
        ("cask.gallons.1", 1, "cask.gallons is one value, so there is no cask.gallons.1."),
        ("liking", "sickly", 'liking cannot be "sickly". It can be sour, dry or sweet.'),
    ],
)
def test_a_held_value_that_does_not_fit(cellar, path, value, message):
    assert fault(cellar.roll, "tap", {path: value}).message == message


def test_members_and_optional_numbers_with_no_things(cellar):
    assert cellar.roll("sip").result == 52
    assert cellar.roll("sip", {"liking": "sweet", "thirst": 1}).result == 13
    assert fault(cellar.roll, "sip", {"liking": "sickly"}).code == "bad-input"
    assert fault(cellar.roll, "sip", {"thirst": 0}).code == "bad-input"


def test_a_thing_that_is_put_in_an_empty_input_has_its_when_lines_tried(cellar):
    assert cellar.roll("fill").state["cask"]["gallons"] == 0


@pytest.mark.parametrize(("inputs", "casks"), [({}, 1), ({"cart.size": 1}, 2), ({"cart.size": 1, "n": 0}, 1)])
def test_every_finds_what_defaults_have_made(cellar, inputs, casks):
    assert cellar.roll("count_casks", inputs).result == casks


def test_more_sets_of_paths_than_are_kept(cellar):
    for spaces in range(250):
        assert cellar.roll("tap", {"cask.gallons" + " " * spaces: 1}).result == "1 8 no dry 0"
    with pytest.raises(throwbook.ThrowbookError, match="given twice"):
        cellar.roll("tap", {"cask.gallons": 1, "cask.gallons ": 2})


TANKS = """
kind tank
  litres: number
  half: number = litres / 2
kind truck
  tank: tank
  range: number = tank.half * 3
procedure drive
  given truck: truck
  result truck.range
procedure share
  given tank: tank
  given shares: number by taste = tank.half + 1
  result shares.dry
"""


@pytest.mark.parametrize(
    ("rule", "inputs", "needed"),
    [
        ("drive", {}, "truck.tank.litres"),
        ("share", {}, "tank.litres"),
        ("share", {"shares.sour": 1, "shares.sweet": 2}, "tank.litres"),
    ],
)
def test_a_field_that_a_default_reads_is_asked_for(rule, inputs, needed):
    packs = rules(CELLAR + TANKS)
    with pytest.raises(throwbook.ThrowbookError) as raised:
        packs.roll(rule, inputs)
    assert [found.message for found in raised.value.problems] == [f"{rule} needs {needed}."]
    assert packs.roll(rule, {**inputs, needed: 8}).result == {"drive": 12, "share": 5}[rule]


def test_a_part_of_a_field_whose_default_reads_what_is_not_given():
    packs = rules("""
        kind tank
          size: number = 1
          rust: number = 0
        preset big: tank
          size = 9
        kind cart
          litres: number
          name: text
          tank: tank = big if litres above 5 else new tank
        procedure p
          given cart: cart
          result cart.tank.size + cart.tank.rust
    """)
    with pytest.raises(throwbook.ThrowbookError) as raised:
        packs.roll("p", {"cart.tank.rust": 3})
    assert raised.value.problems[0].message == "Give cart.litres too, or give cart.tank as a whole."
    assert packs.roll("p", {"cart.tank.rust": 3, "cart.litres": 8, "cart.name": "Bess"}).result == 12
