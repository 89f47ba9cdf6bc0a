"""What a person reads under a roll."""

import pytest

from helpers import rules, run, write
from throwbook.present.text import plain
from throwbook.present.trace_lines import roll_lines


def told(text, *dice, inputs=None, verbose=False, **options):
    """The lines of a roll of r, with each run of spaces as one."""
    roll = rules(text).roll("r", inputs or {}, dice=dice, **options)
    return [" ".join(plain(line).split()) for line in roll_lines(roll, verbose) if line]


@pytest.mark.parametrize(
    ("dice", "faces", "shown"),
    [
        ("2D", [3, 4], "3+4"),
        ("4D keep highest 3", [5, 1, 6, 3], "5 [1 dropped] 6 3"),
        ("2D rerolling 1", [1, 4, 1], "[1 rerolled] 4 1"),
        ("2D exploding", [6, 2, 6, 1], "6! 2 6! 1 (! exploded)"),
        ("2D rerolling 1 drop lowest 1", [1, 4, 2], "[1 rerolled] 4 [2 dropped]"),
        ("count of (4D where it 5+)", [6, 2, 5, 5], "6* 2 5* 5* (* 3 where it is at least 5)"),
        ("count of (2D where it 5+)", [1, 2], "1 2 (none where it is at least 5)"),
        ("3D(tilt)", [-1, 0, 1], "-1 0 1"),
    ],
)
@pytest.mark.parametrize("rule", ["procedure r\n  let n = {}\n  result n", "task r\n  throw {} for 1+"])
def test_a_pool_shows_its_faces_once_with_their_marks(rule, dice, faces, shown):
    assert "\n".join(told("die tilt: -1, 0, 1\n" + rule.format(dice), *faces)).count(shown) == 1


def test_each_count_of_one_pool_has_its_own_mark():
    text = """
    procedure r
      let rolled = faces of 4D
      let hits = count of rolled where it 5+
      let sixes = count of rolled where it is 6
      if hits above sixes
        result mixed
      result pure
    """
    assert told(text, 1, 6, 5, 2)[2:] == [
        "rolled = 4D: 1 6*# 5* 2 (* 2 where it is at least 5; # 1 where it is 6)",
        "Result: mixed, because hits above sixes",
    ]


def test_a_settled_throw_says_why():
    text = "task r\n  throw 2D for 8+\n  DM skill: +6\n  fail if natural is 2"
    assert told(text, 1, 1) == ["Failure.", "R 1+1 +6 skill = 8, needs 8+ failure, because natural is 2"]


@pytest.mark.parametrize(
    ("lines", "reason"),
    [
        ("if total above 9\n      result failure", "Result: failure, because total above 9"),
        ("result failure if total above 9 else success", "Result: failure, "),
    ],
)
def test_a_result_that_overrules_its_throw_says_why(lines, reason):
    headline, throw, result = told(f"task r\n  throw 2D for 8+\n  on success\n    {lines}", 6, 6)
    assert (headline, throw.endswith("success"), result.startswith(reason)) == ("Failure.", True, True)


def test_a_question_and_a_second_throw_come_in_order():
    text = (
        'task r\n  throw 2D for 8+\n  DM skill: +1\n  ask retry: flag = yes "Once more?"\n  if retry\n    throw again'
    )
    assert told(text, 1, 2, 3, 4)[1:] == [
        "R 1+2 +1 skill = 4, needs 8+ failure",
        "Once more? yes (by default)",
        "Thrown again: 3+4 +1 skill = 8, needs 8+ success",
    ]
    assert told(text, 1, 2, answers={"retry": "no"})[2:] == ["Once more? no"]


def test_a_lookup_past_its_end_says_so():
    text = 'lookup cost: number by number "Cost"\n  1-2: 5\n  3: 8\nprocedure r\n  given n: number\n  result cost(n)'
    assert "Cost: 7, read as 3, gives 8" in told(text, inputs={"n": 7})
    assert "Cost: 2 gives 5" in told(text, inputs={"n": 2})


def test_an_input_that_was_filled_in_is_told():
    text = "procedure r\n  given a: number\n  given b: number = a + 1\n  result b"
    assert "B was not given, so it is 4" in told(text, inputs={"a": 3})


def test_a_list_tells_only_what_changed():
    text = """
    choice token: coin, gem
    kind bag
      held: list of token = (coin, gem, coin)
    procedure r
      given bag: bag
      take gem from bag.held
      put coin in bag.held
    """
    assert told(text)[2:4] == ["Bag held: took out gem, leaving 2", "Bag held: put in coin, making 3"]


def test_a_row_with_only_text_is_shown_as_that_text():
    text = 'table who\n  "Al McTavish"\n  "Zoë"\nprocedure r\n  result "{who()} waves"'
    assert told(text, 1)[-1].endswith("row 1: Al McTavish")


def test_rolling_again_does_not_drift_to_the_right():
    ruleset = rules("table r\n  roll 1D\n  1-5 more\n    result r()\n  6 stop")
    lines = [plain(line) for line in roll_lines(ruleset.roll("r", dice=[1] * 30 + [6]))[2:]]
    assert (len(lines), max(len(line) - len(line.lstrip()) for line in lines)) == (31, 2)


def test_before_a_question_the_rule_is_told_as_it_is_afterwards():
    text = """
    procedure tidy "Tidy up"
      let n = 1
    task r "Leap"
      do tidy()
      throw 2D for 8+
      if not succeeded
        ask retry: flag = no "Again?"
        let extra = 1D
        ask sure: flag = no "Sure?"
    """
    shown = run(f"roll r --rules {write('r.rules', text)} --ask", input="1 2\nno\n5\nno\n")
    before = [" ".join(line.split()) for line in shown.partition("Sure?")[0].splitlines()]
    assert "Leap 1+2 = 3, needs 8+ failure" in before and "extra = 5 (5)" in before
    assert "Tidy up" not in shown and shown.count("\nLeap") == 2
