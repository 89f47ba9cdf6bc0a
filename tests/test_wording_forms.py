"""The forms that only choose words: a DM's label and a counted noun."""

import pytest

from helpers import codes, problems, roll, rules, throws
from throwbook.base.problems import Report
from throwbook.syntax import printer
from throwbook.syntax.reading import read_rules

LABELLED = """task climb
  given rope: flag = yes
  throw 2D for 8+
  DM help "guide's rope": +2 if rope
  DM bad_weather: -1
"""


def test_a_label_stands_for_the_name_in_a_roll():
    dms = throws(rules(LABELLED), "climb")[0]["DMs"]
    assert [(dm["name"], dm["label"]) for dm in dms] == [("help", "guide's rope"), ("bad_weather", "bad weather")]


def test_a_replaced_dm_does_not_keep_a_label_that_may_no_longer_fit():
    amended = rules(LABELLED + "amend climb\n  replace DM help: +1\n")
    assert throws(amended, "climb")[0]["DMs"][0]["label"] == "help"


@pytest.mark.parametrize(
    ("noun", "one", "several"),
    [
        ('"range band"', "range band", "range bands"),
        ('"hex"', "hex", "hexes"),
        ('"casualty"', "casualty", "casualties"),
        ('"day"', "day", "days"),
        ('("die", "dice")', "die", "dice"),
    ],
)
def test_a_counted_noun_agrees_with_its_number(noun, one, several):
    ruleset = rules(f'procedure tell\n  given n: number\n  result "{{n - 1 counted as {noun}}}"')
    assert [roll(ruleset, f"tell n={n}").result for n in (1, 2, 3)] == [f"0 {several}", f"1 {one}", f"2 {several}"]


def test_counted_dice_are_rolled_once():
    assert roll(rules('procedure tell\n  result "{1D counted as "day"}"'), "tell", 1).result == "1 day"


@pytest.mark.parametrize("wrong", ["2 counted as 3", '"a" counted as "day"', '2 counted as "{1}"', '2 counted as ""'])
def test_a_count_takes_a_number_and_a_plain_noun(wrong):
    assert codes(problems(f"procedure tell\n  result {wrong}")) == ["type"]


def test_both_print_as_they_were_written():
    text = LABELLED + '  say "{1D + 1 counted as ("die", "dice")} fall."\n'
    assert printer.as_text(read_rules(text, "p", "p.rules", Report()).entries[0]) == text


def test_a_line_carries_on_at_otherwise():
    ruleset = rules("procedure tell\n  given n: optional number\n  result n\n    otherwise 4")
    assert roll(ruleset, "tell").result == 4
