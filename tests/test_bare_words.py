"""Words without a name fill a rule's inputs by their type."""

from pathlib import Path

import pytest

from helpers import answer, run, write
from throwbook.program import cache
from throwbook.scene.storage import Storage

RULES = """
scale size: small, large
scale depth: shallow, large
kind plant
  height: number = 1
preset oak: plant
  height = 9
preset fern: plant
procedure graft
  given stock: plant
  given scion: plant
  given pot: size = small
  result "{stock.height} {scion.height} {pot}"
procedure dig
  given hole: size = small
  given down: depth = shallow
  result "{hole} {down}"
procedure sow
  given rows: number = 1
  given seeds: number = 1
  result rows * 10 + seeds
procedure weed
  given bed: list of plant
  result sum of bed.height
"""


@pytest.fixture(autouse=True)
def garden():
    write("g.rules", RULES)


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("graft oak fern", "9 1 small"),
        ("graft LARGE fern oak", "1 9 large"),
        ("graft oak stock=fern", "1 9 small"),
        ("graft oak fern scion.height=4", "9 4 small"),
        ("dig large hole=small", "small large"),
        ("sow 3 4", 34),
        ("sow 4 rows=2", 24),
        ("weed oak, fern,oak", 19),
    ],
)
def test_each_word_takes_the_first_free_input_of_its_type(words, result):
    assert answer(f"roll {words} --rules g.rules")["result"] == result
    assert answer(f"odds {words} --rules g.rules")["odds"] == {str(result): "1"}


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("dig large", "hole=large or down=large"),
        ("sow 3", "rows=3 or seeds=3"),
        ("graft oak fern oak", "one too many"),
        ("graft oka fern", "oak"),
        ("graft stock oak", "stock=..."),
    ],
)
def test_a_word_with_no_sure_place_is_refused(words, advice):
    assert advice in run(f"roll {words} --rules g.rules", 1)


def test_things_and_groups_of_a_scene():
    run("scene new s.yaml --rules g.rules")
    run("scene add s.yaml row oak --count 2")
    run("scene add s.yaml tiny fern")
    assert answer("roll weed row --scene s.yaml")["result"] == 18
    assert answer("odds weed row --scene s.yaml")["odds"] == {"18": "1"}
    assert [each["result"] for each in answer("roll graft row tiny --scene s.yaml")["rolls"].values()] == [
        "9 1 small"
    ] * 2
    assert "stock=row scion=tiny" in run("scene log s.yaml") + Path("s.yaml.log").read_text()


def test_two_things_that_could_be_either_way_round_must_be_named():
    assert "target=... and from=..." in run("roll attack atv air_raft autorifle medium", 1)


def test_a_stand_in_for_a_thing_that_the_scene_has_is_told():
    run("scene new s.yaml --rules g.rules")
    run("scene add s.yaml tall oak")
    for command in ("roll", "odds"):
        assert "give scion=tall" in run(f"{command} graft fern scion.height=2 --scene s.yaml")
        assert "stands in" not in run(f"{command} graft fern tall --scene s.yaml")


@pytest.mark.parametrize(
    "line",
    [
        "roll 2d6 --dm 2 --dm=1",
        "odds 2d6 --of 1 --of 2",
        "scene again s --seed 1 --seed 2",
        "roll 2d6 -n2 -n3",
        "roll 2d6 -1 -vn2 --rolls 3",
    ],
)
def test_an_option_is_not_dropped_for_a_later_one(line):
    assert "given twice" in run(line, 2)


def test_an_edit_that_a_when_line_overrules_says_so():
    write("w.rules", "kind pot\n  size: number = 1\n  when capped: size above 3\n    set size = 3\n")
    run("scene new s.yaml --rules w.rules")
    run("scene add s.yaml jar pot")
    assert "jar.size is 3, and not 9" in run("scene set s.yaml jar size=9")


def calls_of(monkeypatch, owner, name):
    calls, work = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments: calls.append(arguments) or work(*arguments))
    return calls


def test_a_roll_opens_its_packs_and_its_scene_once(monkeypatch):
    run("scene new s.yaml --rules g.rules")
    run("scene add s.yaml elm oak")
    loads, reads = calls_of(monkeypatch, cache, "recall"), calls_of(monkeypatch, Storage, "read")
    assert answer("roll graft elm fern --scene s.yaml")["result"] == "9 1 small"
    assert (len(loads), len(reads)) == (1, 1)
    assert len(answer("roll graft elm fern --scene s.yaml -n 3")["rolls"]) == 3
    assert answer("roll graft oak fern --rules g.rules")["result"] == "9 1 small"
    assert len(loads) == 3
