"""The forms by which rules lean on a scene: `scene kind`, `helper` fields, `name of`, and defaults that read below."""

from itertools import permutations
from pathlib import Path

import pytest

from helpers import answer, codes, pack, problems, roll, rules, run, write
from throwbook.api.testing import run_examples

CLOCK = """
scene kind clock
  hour: number = 1
  helper seen: list of text = ()

kind guest
  coins: number = 0
  helper visits: number = 0
  helper regular = visits 2+

procedure wait
  for each clock in every clock
    increase clock.hour by 1

procedure call
  given who: guest
  increase who.visits by 1
  result "[{name of who}]"
"""


@pytest.fixture
def inn():
    run(f"scene new s.yaml --rules {pack('inn', CLOCK)}")
    run('scene add s.yaml bo guest title="Old Bo"')


def test_a_scene_kind_is_written_once_a_roll_changes_it(inn):
    run("roll call who=bo --scene s.yaml")
    assert "clock" not in Path("s.yaml").read_text()
    run("roll wait --scene s.yaml")
    run("roll wait --scene s.yaml")
    assert answer("scene show s.yaml")["things"]["clock"]["hour"] == 3


def test_one_that_the_scene_has_is_used(inn):
    run("scene add s.yaml time clock hour=5")
    run("roll wait --scene s.yaml")
    things = answer("scene show s.yaml")["things"]
    assert (list(things), things["time"]["hour"]) == (["bo", "time"], 6)


def test_a_scene_kind_needs_defaults():
    assert codes(problems("scene kind clock\n  hour: number")) == ["missing-input"]


def test_a_helper_field_is_kept_and_told_only_in_full(inn):
    assert "visits" not in run("roll call who=bo --scene s.yaml") + run("scene show s.yaml")
    assert "visits: 1 -> 2" in run("roll call who=bo --scene s.yaml -v")
    assert answer("scene show s.yaml")["things"]["bo"] == {"is": "guest", "title": "Old Bo", "coins": 0, "visits": 2}


def test_a_name_is_the_one_that_is_typed_and_is_empty_outside_the_scene(inn):
    assert [answer(f"roll call {who} --scene s.yaml")["result"] for who in ("who=bo", "")] == ["[bo]", "[]"]
    assert codes(problems("procedure p\n  result name of 3")) == ["type"]


def test_a_default_reads_an_input_below_it():
    ruleset = rules("""
        procedure p
          given a: number = 1
          given b: number = c * 10
          given c: number = a + 1
          result b
        procedure q
          result p(3) + p(3, c = 7)
    """)
    assert [roll(ruleset, line).result for line in ("p", "p a=2", "p c=5", "p b=1 c=5", "q")] == [20, 30, 50, 1, 110]


@pytest.mark.parametrize("order", list(permutations(["a: number = b * 2", "b: number = c * 3", "c: number = 5"])))
def test_defaults_lean_on_each_other_in_any_order(order):
    ruleset = rules("procedure p\n" + "".join(f"  given {each}\n" for each in order) + "  result a")
    assert [roll(ruleset, line).result for line in ("p", "p c=1", "p b=1 c=1")] == [30, 6, 2]


def test_an_input_that_is_filled_early_still_reads_those_above_it():
    inputs = "given a: number = c\n  given b: number = 2\n  given c: number = b"
    assert roll(rules(f"value b = 9\nprocedure p\n  {inputs}\n  result a"), "p").result == 2


@pytest.mark.parametrize(
    "order",
    list(
        permutations(["a: number = b.load * 10 + b.wheels + extra", "b: cart = c.ride", "c: hand", "extra: number = 0"])
    ),
)
def test_a_default_sees_all_that_is_given_for_the_inputs_it_reads(order):
    kinds = "kind cart\n  load: number = 4\n  wheels: number = 2\nkind hand\n  ride: cart\n"
    ruleset = rules(f"{kinds}procedure p\n" + "".join(f"  given {each}\n" for each in order) + "  result a")
    lines = ("p", "p b.load=1", "p b.load=1 c.ride.wheels=3", "p b.load=1 extra=100")
    assert [roll(ruleset, line).result for line in lines] == [42, 12, 13, 112]


def test_any_other_meaning_wins_over_an_input_below():
    ruleset = rules("value c = 4\nprocedure p\n  given b: number = c\n  given c: number = 9\n  result b + c")
    assert roll(ruleset, "p").result == 13


def test_two_defaults_cannot_wait_for_each_other():
    text = "procedure p\n  given a: number = b\n  given b: number = a\n  result a + b"
    assert codes(problems(text)) == ["unknown-name"]


@pytest.mark.parametrize(("base", "failures"), [("guest coins=2", 0), ("guest", 1), ("ghost", 1)])
def test_an_example_can_name_things(base, failures):
    example = f"roll: call\n    things: {{bo: {base}}}\n    inputs: who=bo\n    state: {{bo.coins: 2, bo.visits: 1}}"
    write(f"{pack('inn', CLOCK)}/examples.yaml", f"examples:\n  - {example}\n")
    assert len(run_examples(["inn"]).failures) == failures


@pytest.mark.parametrize("names", ["jo,kes", "'jo, kes,'", "'jo;kes'", "'[jo, kes]'"])
def test_names_are_listed_as_any_list_is(names):
    run("scene new n.yaml")
    run(f"scene add n.yaml {names} character")
    run(f"scene set n.yaml {names} STR=9")
    shown = answer(f"scene show n.yaml {names}")["things"]
    assert {name: thing["STR"] for name, thing in shown.items()} == {"jo": 9, "kes": 9}
    run(f"scene remove n.yaml {names}")
    assert answer("scene show n.yaml")["things"] == {}


@pytest.mark.parametrize("line", ["add n.yaml , character", "set n.yaml , STR=9", "show n.yaml ,", "remove n.yaml ''"])
def test_a_list_of_no_names_is_refused(line):
    run("scene new n.yaml")
    run(f"scene {line}", 1)
