"""A small derived field is written out where a roll reads it, and no one can tell."""

import pytest

from helpers import fault, roll, rules

POTS = """
kind pot
  depth: number = 1
  age: optional number
  deep = depth above 3
  older = age + 1
  ancient = deep and older above 10
procedure compare
  given first: pot
  given second: pot
  result 1 if second.ancient else 2 if first.deep else second.older otherwise 3
"""


@pytest.mark.parametrize(
    ("inputs", "result"),
    [
        ("", 3),
        ("first.depth=4", 2),
        ("second.age=6", 7),
        ("second.depth=4 second.age=10", 1),
        ("second.depth=4 second.age=9", 10),
        ("first.depth=4 first.age=10", 2),
    ],
)
def test_each_is_read_from_its_own_thing(inputs, result):
    assert roll(rules(POTS), f"compare {inputs}").result == result


def test_an_unknown_field_is_named_with_its_thing():
    assert "second.age" in fault(roll, rules(POTS), "compare second.depth=4").message


def test_a_field_that_was_not_needed_is_not_read():
    [notice] = roll(rules(POTS), "compare first.depth=4 second.age=6").notices
    assert "second.age" in notice and "first.depth" not in notice


def test_fields_that_double_are_not_written_out_without_end():
    doubling = "".join(f"  d{n + 1} = d{n} + d{n}\n" for n in range(25))
    ruleset = rules(
        f"kind k\n  d0: number = 1\n{doubling}"
        "procedure p\n  given k: k\n  given all: flag = no\n  result k.d25 if all else k.d6\n"
    )
    assert ruleset.roll("p").result == 2**6
    assert fault(ruleset.roll, "p", {"all": True}).code == "limit"
