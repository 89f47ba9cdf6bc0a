"""The sentences that are made for rules with no words of their own."""

import pytest

import throwbook
from generated import Generator
from helpers import draft
from throwbook.base.nodes import find_all
from throwbook.present.book.printing import as_html, as_markdown
from throwbook.present.book.reading import prose_text
from throwbook.present.book.sections import section_of
from throwbook.present.book.shelf import Shelf
from throwbook.syntax import tree

WORLD = """
scale pace: slow, quick
die fudge: -1, 0, 1
kind ship
  moving_fast: flag = no
  aircraft: flag = no
  sails_torn: flag = no
  has_anchor: flag = no
  can_dive: flag = no
  pace: pace = slow
  holes: number = 0
  cargo: list of number = ()
value ram = 3D
table storm "Storm"
  given target: ship
  roll 1D
  1-6 calm
"""


def told(steps, more=""):
    body = "".join(f"  {line}\n" for line in steps.splitlines())
    text = f"{WORLD}{more}\nprocedure p\n  given target: ship\n  given n: number\n  given fleet: list of ship\n{body}"
    ruleset = throwbook.load(draft(text))
    return prose_text(ruleset, ruleset.rule("p")).rstrip()


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("target.moving_fast and not target.aircraft", "the target is moving fast and is not an aircraft"),
        ("not (target.has_anchor or target.can_dive)", "the target does not have anchor and cannot dive"),
        ("not (n above 2 and n below 9)", "the n is 2 or less or is 9 or more"),
        ("not not target.sails_torn", "the target's sails are torn"),
        ("target.holes 2+ and target.pace is not quick", "the target's holes are 2 or more and its pace is not quick"),
        ("n is 1 and (target.aircraft or n is 2)", "the n is 1, and either the target is an aircraft or the n is 2"),
        ("n is 1 or target.aircraft and n is 2", "the n is 1, or both the target is an aircraft and the n is 2"),
        ("n is not between 4 and 9", "the n is not from 4 to 9"),
        ("n is one of (1, 3, 5)", "the n is 1, 3 or 5"),
        ("n is not one of target.cargo", "the n is not among the target's cargo"),
    ],
)
def test_conditions(condition, words):
    assert told(f'if {condition}\n  say "So."') == f"If {words}: So."


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("ram + 2", "3D + 2"),
        ("(n + 1) * 2", "(the n plus 1) times 2"),
        ("n - (n - 1)", "the n minus (the n minus 1)"),
        ("n / 2 rounded up", "the n divided by 2 (rounded up)"),
        ("remainder of n / 2", "the remainder of the n divided by 2"),
        ("4D rerolling 1 drop lowest 1", "4D (reroll each 1 once, then drop the lowest 1)"),
        ("D10 exploding on 9+", "1D10 (each 9+ adds another die)"),
        ("4D(fudge)", "4 fudge dice"),
        ("count of ((n)D where it is 6)", "the number of 6s in a roll of as many dice as the n"),
        ("count of (fleet where moving_fast)", "the number of those of the fleet that are moving fast"),
        ("highest of (n, 1)", "the higher of the n and 1"),
        ("lowest of (3, n - 1)", "the lower of 3 and (the n minus 1)"),
        ("lowest of (3, n) - 1", "(the lower of 3 and the n) minus 1"),
        ("1 if target.aircraft else 2", "1 if the target is an aircraft, otherwise 2"),
    ],
)
def test_values(formula, words):
    assert told(f"result {formula}") == f"The result is {words}."


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("set target.holes = target.holes + ram", "Add 3D to the target's holes."),
        ("decrease target.holes by 1", "Subtract 1 from the target's holes."),
        ("set target.moving_fast = no", "The target is no longer moving fast."),
        ("take 3 from target.cargo", "Take 3 out of the target's cargo."),
        ('require not target.aircraft else "No."', "Not if the target is an aircraft."),
        (
            'require not target.aircraft or n 3+ else "No."',
            "If the target is an aircraft, then only if the n is 3 or more.",
        ),
        ('refuse "No." if not target.aircraft', "Only if the target is an aircraft."),
        ("if n is 1\n  result 0\nresult 1", "If the n is 1: Stop, with the result 0.\nThe result is 1."),
        ("for each ship in fleet\n  do storm(ship)", "For each ship among the fleet: Roll on Storm for the ship."),
        ("let low = n 3-\nif low\n  result 1", "If the n is 3 or less: The result is 1."),
        ("let luck = 1D\nif luck is 1\n  result 1", "Roll 1D for the luck.\nIf the luck is 1: The result is 1."),
    ],
)
def test_steps(steps, words):
    assert told(steps) == words


def test_the_usual_dice_come_first():
    ruleset = throwbook.load(draft("task t\n  given edge: flag = no\n  throw (3D if edge else 2D) for 8+"))
    assert prose_text(ruleset, ruleset.rule("t")) == "Throw 2D for 8+, but 3D if “edge” applies\n"


@pytest.mark.parametrize("seed", range(15))
def test_every_number_of_a_generated_rule_is_in_its_layout(seed):
    ruleset = throwbook.load(draft(Generator(seed).pack()))
    assert "{" not in as_markdown(ruleset) + as_markdown(ruleset, True)
    rule = ruleset.rule("r0")
    shown = {piece.node for item in section_of(Shelf(ruleset), rule).items() for piece in item.words}
    lines = [line for line in find_all(tree.Line, ruleset.written(rule).definition) if isinstance(line, STATED)]
    assert {number for line in lines for number in find_all(tree.Number, line.value)} <= shown


STATED = (tree.Modifier, tree.Adjust, tree.Result)
HOLE = "procedure hole\n  helper\n  given hull: ship\n  given size: number\n  increase hull.holes by size\n  increase hull.holes by size\n"


def test_a_small_helper_is_told_where_it_is_used_and_has_no_section():
    assert told("do hole(target, 2)", HOLE) == "Add 2 to the target's holes.\nAdd 2 to the target's holes."
    text = f"{WORLD}{HOLE}procedure p\n  given target: ship\n  do hole(target, 2)"
    assert "Hole" not in as_markdown(throwbook.load(draft(text)))


def test_dice_that_are_rolled_once_are_not_told_twice():
    assert told("do hole(target, ram)", HOLE) == "Follow Hole for the target, where the size is 3D."


def test_a_helper_that_calls_itself_has_an_end():
    again = "procedure again\n  helper\n  if 1D is 6\n    do again()\n"
    assert told("do again()", again) == "Follow Again."


def test_a_long_chain_of_helpers_is_told_to_its_end():
    chain = "".join(f"procedure h{n}\n  helper\n  do h{n + 1}()\n" for n in range(1200))
    assert "Deep." in as_markdown(throwbook.load(draft(f'{chain}procedure h1200\n  say "Deep."')))


def test_helpers_inside_helpers_do_not_swell_the_book():
    levels = "".join(f"procedure h{n}\n  helper\n" + f"  do h{n + 1}()\n" * 4 for n in range(12))
    text = f'{levels}procedure h12\n  helper\n  say "Deep."\nprocedure p\n  do h0()'
    assert len(as_html(throwbook.load(draft(text)))) < 30_000
