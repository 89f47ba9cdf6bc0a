"""`and`, `or`, `not`, `if` and `otherwise`, however they nest."""

import random
from itertools import product

import pytest

from helpers import fault, rules

HEAD = """
kind box
  open: flag = no
  size: number = 0
  big = size above 1
procedure p
  given box: box
  given lit: flag
  given n: number
"""
TESTS = {
    "lit": lambda given: given["lit"],
    "box.open": lambda given: given["box.open"],
    "box.big": lambda given: given["box.size"] > 1,
    "n is 1": lambda given: given["n"] == 1,
    "n is not 0": lambda given: given["n"] != 0,
    "n at least 2": lambda given: given["n"] >= 2,
    "box.size below 2": lambda given: given["box.size"] < 2,
    "box.size + n at most 2": lambda given: given["box.size"] + given["n"] <= 2,
    "box.size above n": lambda given: given["box.size"] > given["n"],
}


def condition(chance, depth):
    """As it is written, and as a function."""
    if not depth:
        return chance.choice([*TESTS.items()])
    (a, first), (b, second), (c, third) = (condition(chance, chance.randrange(depth // 2, depth)) for _ in range(3))
    return chance.choice(
        [
            (f"not ({a})", lambda given: not first(given)),
            (f"({a}) and ({b})", lambda given: first(given) and second(given)),
            (f"({a}) or ({b})", lambda given: first(given) or second(given)),
            (f"({a}) if ({b}) else ({c})", lambda given: first(given) if second(given) else third(given)),
        ]
    )


@pytest.mark.parametrize("seed", range(25))
def test_a_condition_holds_when_python_says_so(seed):
    text, holds = condition(random.Random(seed), 1 + seed % 7)
    ruleset = rules(f"{HEAD}  result 7 if ({text}) else n\n")
    for values in product((False, True), (False, True), range(3), range(3)):
        given = dict(zip(("lit", "box.open", "box.size", "n"), values, strict=True))
        assert ruleset.roll("p", given).result == (7 if holds(given) else given["n"])


SHELF = """
scale side: left, right
kind box
  size: optional number
  marks: number by side
  inner: list of box = ()
  helper top = first of inner
  top_size = top.size
procedure p
  given box: box
  given insist: flag = no
  result (EXPRESSION) if insist else (EXPRESSION) otherwise -1
"""


@pytest.mark.parametrize(
    ("expression", "given", "needs"),
    [
        ("box.size", {"box.size": 3}, "box.size"),
        ("box.marks.left", {"box.marks.left": 3}, "box.marks.left"),
        ("box.top_size", {"box.inner": 1, "box.inner.1.size": 3}, "the first of inner, and that list is empty"),
        ("box.size otherwise box.top.size", {"box.size": 3}, "the first of inner, and that list is empty"),
        ("box.size + 1 - 1", {"box.size": 3}, "box.size"),
    ],
)
def test_what_is_unknown_gives_way_to_otherwise_and_is_named_elsewhere(expression, given, needs):
    ruleset = rules(SHELF.replace("EXPRESSION", expression))
    assert ruleset.roll("p").result == -1
    assert f"p needs {needs}" in fault(ruleset.roll, "p", {"insist": True}).message
    assert ruleset.roll("p", given).result == ruleset.roll("p", {**given, "insist": True}).result == 3
