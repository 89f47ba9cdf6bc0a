"""Natural rolls, throwing again, questions, loops, and the order in which things are rolled."""

from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import throwbook
from helpers import codes, fault, problems, roll, rules

F = Fraction


def counted(work, *sides):
    """The chance of each value of `work`, over every way that dice of these sides can fall."""
    ways = Counter(work(*faces) for faces in product(*(range(1, each + 1) for each in sides)))
    return {value: F(count, ways.total()) for value, count in ways.items()}


SURE = """
task t
  given bonus: number = 0
  given cursed: flag = no
  succeed boxcars: if natural is 12
  throw 2D for 8 or more
  DM bonus: bonus
  fail if natural is 2
  fail if cursed and natural 11+
"""


@pytest.mark.parametrize(("bonus", "cursed"), list(product((-9, 0, 9), (False, True))))
def test_succeed_and_fail_settle_a_throw_and_fail_wins(bonus, cursed):
    def outcome(a, b):
        failed = a + b == 2 or (cursed and a + b >= 11)
        return "success" if not failed and (a + b == 12 or a + b + bonus >= 8) else "failure"

    ruleset, inputs = rules(SURE), {"bonus": bonus, "cursed": cursed}
    assert ruleset.odds("t", inputs).chances == counted(outcome, 6, 6)
    for faces in product(range(1, 7), repeat=2):
        assert ruleset.roll("t", inputs, dice=faces).result == outcome(*faces)


@pytest.mark.parametrize(
    ("of", "work"),
    [
        ("natural", lambda a, b: a + b),
        ("total", lambda a, b: a + b + 3),
        ("margin", lambda a, b: a + b - 5),
        ("succeeded", lambda a, b: a + b >= 5),
        ("margin 2+ and natural below 12", lambda a, b: 7 <= a + b < 12),
    ],
)
def test_the_odds_of_the_throw_itself(of, work):
    assert rules(SURE).odds("t", {"bonus": 2}, dm=1, of=of).chances == counted(work, 6, 6)


def test_a_roll_under_has_its_margin_below_the_target():
    ruleset = rules("task t\n  throw 1D20 for 8 or less\n  DM hard: +2\n  result margin")
    assert ruleset.odds("t").chances == counted(lambda face: 6 - face, 20)


def test_a_table_has_a_natural_roll():
    ruleset = rules("table t\n  roll 1D\n  DM big: +2\n  1-6 low\n  7+ high\n    result natural * 10")
    assert ruleset.odds("t").chances == {"low": F(2, 3), 50: F(1, 6), 60: F(1, 6)}


@pytest.mark.parametrize("word", ["natural", "succeeded"])
def test_alone_after_result_it_is_the_name_of_a_result(word):
    assert roll(rules(f"task t\n  throw 1D for 4+\n  result {word}"), "t", 5).result == word


AGAIN = """
task t
  given bonus: number = 0
  throw 1D for 6+
  DM bonus: bonus + 1D2
  fail if natural is 1
  if not succeeded
    set bonus = 100
    throw again
  on success
    result natural * 100 + total * 10 + margin
  on failure
    result 0
"""


def test_throw_again_keeps_the_dms_and_settles_everything_anew():
    def outcome(first, extra, second):
        face = first if first > 1 and first + extra + 1 >= 6 else second
        total = face + extra + 1
        return face * 100 + total * 10 + total - 6 if face > 1 and total >= 6 else 0

    ruleset = rules(AGAIN)
    assert roll(ruleset, "t", 2, 2, 4, dm=1).result == outcome(2, 2, 4) == 471
    assert roll(ruleset, "t bonus=9", 1, 1, 1).result == 0
    assert ruleset.odds("t", dm=1).chances == counted(outcome, 6, 2, 6)


def test_throwing_until_it_succeeds_has_exact_odds():
    ruleset = rules("task t\n  throw 1D for 5+\n  repeat until succeeded\n    throw again")
    assert roll(ruleset, "t", 1, 2, 3, 6).result == "success"
    assert ruleset.odds("t", of="natural").chances == {5: F(1, 2), 6: F(1, 2)}


@pytest.mark.parametrize(
    "text",
    [
        "task t\n  throw again\n  throw 1D for 4+",
        "task t\n  throw 1D for 4+\n  on failure\n    throw again",
        "table t\n  roll 1D\n  throw again\n  1-6 a",
        "procedure t\n  succeed if 1D is 6",
    ],
)
def test_a_line_of_a_throw_out_of_its_place(text):
    assert codes(problems(text)) == ["misplaced"]


ASKING = """
scale nerve: timid, bold
procedure p
  let pot = 0
  repeat 2 times
    let face = 1D2
    ask stake: number from 0 to 3 = face "You see {face}. How much?"
    ask manner: nerve = timid "How?"
    increase pot by stake * rank of manner
  result pot
"""


def test_a_question_takes_its_default_or_the_answer_each_time():
    ruleset = rules(ASKING)
    assert roll(ruleset, "p", 1, 2).result == 3
    assert roll(ruleset, "p", 1, 2, answers={"stake": 3, "manner": "Bold"}).result == 12
    assert ruleset.odds("p").chances == counted(lambda a, b: a + b, 2, 2)
    assert ruleset.odds("p", answers={"manner": "bold"}).chances == counted(lambda a, b: 2 * (a + b), 2, 2)
    assert all("stake" in "".join(each.notices) for each in (ruleset.odds("p"), roll(ruleset, "p", 1, 2)))


@pytest.mark.parametrize("answers", [{"stake": 4}, {"manner": "rash"}, {"steak": 1}])
def test_an_answer_that_does_not_fit_is_an_error(answers):
    ruleset, [name] = rules(ASKING), answers
    assert name in fault(roll, ruleset, "p", 1, 2, answers=answers).message
    assert name in fault(ruleset.odds, "p", answers=answers).message


def test_refuse_is_require_the_other_way_round():
    ruleset = rules('procedure p\n  let face = 1D\n  refuse low: "Only {face}." if face 2 or less\n  result face / 6')
    with pytest.raises(throwbook.Refused, match="Only 2"):
        roll(ruleset, "p", 2)
    odds = ruleset.odds("p")
    assert (odds.chances, odds.refusals) == ({0: F(1, 2), 1: F(1, 6)}, {"Only 1.": F(1, 6), "Only 2.": F(1, 6)})


def test_a_loop_that_comes_back_to_a_state_is_exact():
    text = "procedure p\n  let pot = 2\n  repeat until pot is 0 or pot is 5\n    increase pot by 1 if 1D 3+ else -1\n  result pot"
    # The gambler's ruin, with losing half as likely as winning.
    wins = (1 - F(1, 2) ** 2) / (1 - F(1, 2) ** 5)
    odds = rules(text).odds("p")
    assert (odds.chances, odds.unresolved) == ({0: 1 - wins, 5: wins}, 0)
    assert roll(rules(text), "p", 1, 3, 2, 2).result == 0


def test_until_tests_before_each_round_and_rolls_its_dice_each_time():
    ruleset = rules(
        "procedure p\n  given n: number at most 2 = 0\n  repeat until 1D 5+\n    increase n by 1\n  result n"
    )
    assert [roll(ruleset, "p", *faces).result for faces in ((5,), (1, 6), (1, 2, 3, 6))] == [0, 1, 2]
    assert ruleset.odds("p").chances == {0: F(1, 3), 1: F(2, 9), 2: F(4, 9)}


ORDER = """
kind tally
  n: number = 0
procedure bump
  given t: tally
  increase t.n by 1D2
  result t.n
procedure pair
  given a: number
  given b: number
  result a * 10 + b
procedure p
  given t: tally
  given unknown: optional number
"""


@pytest.mark.parametrize(
    ("expression", "dice", "work"),
    [
        ("bump(t) * 10 + bump(t)", 2, lambda a, b: a * 10 + a + b),
        ("t.n * 100 + bump(t) * 10 + t.n", 1, lambda a: a * 11),
        ('"{t.n} {bump(t)} {t.n} {1D2}"', 2, lambda a, b: f"0 {a} {a} {b}"),
        ("(t.n, bump(t), t.n).1", 1, lambda a: 0),
        ("pair(t.n, bump(t))", 1, lambda a: a),
        ("pair(b = bump(t), a = t.n)", 1, lambda a: a * 11),
        ("pair(b = 1D2, a = 1D2)", 2, lambda first, second: second * 10 + first),
        ("t.n below bump(t)", 1, lambda a: True),
        ("bump(t) is between t.n and t.n", 1, lambda a: True),
        ("t.n is between bump(t) and 9", 1, lambda a: False),
        ("t.n is one of (bump(t), 9)", 1, lambda a: False),
        ("bump(t) if t.n is 0 else bump(t) * 100", 1, lambda a: a),
        ("t.n if bump(t) above 0 else 1D2", 1, lambda a: a),
        ("t.n is 0 or bump(t) is 1", 0, lambda: True),
        ("t.n is 1 and bump(t) is 1", 0, lambda: False),
        ("bump(t) above 0 and t.n is 2", 1, lambda a: a == 2),
        ("t.n otherwise bump(t)", 0, lambda: 0),
        ("unknown otherwise bump(t)", 1, lambda a: a),
        ('"{"Ag" if t.n is 0 else "{bump(t)}"}{""}"', 0, lambda: "Ag"),
        ("count of (1, 2) where it is bump(t)", 2, lambda a, b: (a == 1) + (a + b == 2)),
    ],
)
def test_rolls_go_from_left_to_right_and_only_where_reached(expression, dice, work):
    ruleset = rules(f"{ORDER}  result {expression}")
    for faces in product((1, 2), repeat=dice):
        assert roll(ruleset, "p", *faces).result == work(*faces)
    assert ruleset.odds("p").chances == counted(work, *[2] * dice)


def test_a_dm_that_does_not_apply_rolls_nothing():
    ruleset = rules("task t\n  given aid: flag = no\n  throw 1D20 for 10+\n  DM aid: 1D4 if aid\n  result total")
    assert (roll(ruleset, "t", 15).result, roll(ruleset, "t aid=yes", 15, 4).result) == (15, 19)


def test_a_table_with_no_roll_line_takes_one_die_of_its_weights():
    ruleset = rules('table t\n  weight 3 wolf\n  bear "A bear"\n  weight 1 result\n  weight 2 "{1D2} crows"')
    assert [roll(ruleset, "t", face).result for face in range(1, 6)] == ["wolf", "wolf", "wolf", "bear", "result"]
    assert roll(ruleset, "t", 7, 2).headline == "2 crows."
    assert sorted(ruleset.odds("t").chances.values()) == [F(1, 7), F(1, 7), F(2, 7), F(3, 7)]


@pytest.mark.parametrize(
    ("rows", "code"),
    [
        ("  weight 0 a\n  b", "type"),
        ("  weight 100000 a\n  b", "limit"),
        ("  roll 1D\n  1-6 a\n  b", "syntax"),
        ("  a\n  1-3 b", "misplaced"),
        ("  DM up: +1\n  a\n  b", "misplaced"),
    ],
)
def test_rows_have_ranges_or_weights(rows, code):
    assert set(codes(problems(f"table t\n{rows}"))) == {code}


@pytest.mark.parametrize(
    "texts",
    [
        ["A tall man in a grey coat who says that he knows your " + who for who in ("father", "mother")],
        ("Yes!", "Yes?"),
        ("Wolf", "wolf"),
        ("{1D2} rats", "{1D2 + 2} rats"),
        ("狼", "熊"),
    ],
)
def test_rows_with_different_texts_never_share_a_result(texts):
    first, second = texts
    assert list(rules(f'table t\n  "{first}"\n  "{second}"').odds("t").chances.values()) == [F(1, 2)] * 2


@pytest.mark.parametrize(
    "steps",
    [
        'result "Sir {who()}"',
        'let name = who()\n  result "Sir {name}"',
        'result "Sir {handed_on()}"',
        "result knight(who())",
    ],
)
def test_a_row_of_only_text_reads_as_that_text(steps):
    ruleset = rules(
        'table who\n  "Al McTavish"\n  "Bo of {1D2} Rivers"\nprocedure handed_on\n  result who()\n'
        f'procedure knight\n  given name: text\n  result "Sir {{name}}"\nprocedure p\n  {steps}'
    )
    assert roll(ruleset, "p", 2, 1).result == "Sir Bo of 1 Rivers"
    expected = {"Sir Al McTavish": F(1, 2), "Sir Bo of 1 Rivers": F(1, 4), "Sir Bo of 2 Rivers": F(1, 4)}
    assert ruleset.odds("p").chances == expected


@pytest.mark.parametrize(("one", "other"), [("1", '"1"'), ("yes", '"yes"'), ("hit", '"hit"')])
def test_results_that_print_alike_are_one(one, other):
    ruleset = rules(f"procedure p\n  if 1D2 is 1\n    result {one}\n  result {other}")
    assert list(ruleset.odds("p").chances.values()) == [1]
    assert list(ruleset.simulate("p", rolls=50, seed=1).counts.values()) == [50]


def test_a_table_may_hand_on_to_itself_many_times():
    ruleset = rules("table t\n  roll 2D\n  2-11 again\n    result t()\n  12 done")
    assert roll(ruleset, "t", *[1] * 400, 6, 6).result == "done"
    assert ruleset.simulate("t", rolls=500, seed=1).counts == {"done": 500}
    assert ruleset.odds("t").chances == {"done": 1}


def test_columns_go_by_ranges():
    ruleset = rules(
        "lookup grid: number by number and number\n  columns -2 -1 0 +1 2-3 4+\n  1-: 1 2 3 4 5 6\n  2+: 7 8 9 10 11 1D2\n"
        "procedure p\n  given row: number\n  result grid(row, 1D8 - 3)"
    )
    assert [roll(ruleset, "p row=1", face).result for face in range(1, 9)] == [1, 2, 3, 4, 5, 5, 6, 6]
    assert ruleset.odds("p", {"row": 2}).chances == counted(lambda a, b: (7, 8, 9, 10, 11, 11, b, b)[a - 1], 8, 2)


def test_a_list_holds_the_results_of_several_rules():
    ruleset = rules(
        "table sky\n  sun\n  rain\ntable sea\n  calm\n  rough\n"
        "procedure p\n  let day = ()\n  put sky() in day\n  put sea() in day\n  result day.1 is sun and day.2 is calm"
    )
    assert ruleset.odds("p").chances == {True: F(1, 4), False: F(3, 4)}
