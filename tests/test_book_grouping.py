"""Formulas that are grouped differently never read alike, unless they always come to the same."""

import random
import re
from collections import defaultdict
from functools import cache
from itertools import product

import throwbook
from helpers import rules
from throwbook.present.book.model import text_of
from throwbook.present.book.phrases import value
from throwbook.present.book.shelf import Shelf
from throwbook.present.book.viewpoint import view_of
from throwbook.syntax.formulas import read_formula

WORLD = """
scale pace: slow, steady, quick
kind ship
  holes: number = 0
lookup grid: number by number
  3-: 1
  4+: 2
procedure twice
  given x: number
  result x * 2
"""
LETTERS = "abcdegh"
INPUTS = {
    **{f"n{letter}": "number" for letter in LETTERS},
    **{f"f{letter}": "flag" for letter in LETTERS},
    "l": "list of number",
    "m": "pace",
    "t": "ship",
    "s": "list of ship",
    "by_pace": "number by pace",
}
# Each form's sort, and the sorts that go in its holes: number, flag, list, member, thing and things.
FORMS = [
    *(("n", f"{{n}} {sign} {{n}}") for sign in ("+", "-", "*", "/", "otherwise")),
    ("n", "{n} / {n} rounded up"),
    ("n", "remainder of {n} / {n}"),
    ("n", "-{n}"),
    ("n", "{n} if {f} else {n}"),
    *(("n", f"{summary} of {{l}}") for summary in ("lowest", "highest", "sum", "count", "first")),
    ("n", "lowest of ({n}, {n}, {n})"),
    ("n", "rank of {m}"),
    ("n", "{l}[{n}]"),
    ("n", "by_pace[{m}]"),
    ("n", "{t}.holes"),
    ("n", "({n})D"),
    ("n", "2D({n})"),
    ("n", "grid({n})"),
    ("n", "twice({n})"),
    ("l", "({n}, {n})"),
    ("l", "{l} where it above {n}"),
    ("l", "{l} where {f}"),
    ("l", "{s}.holes"),
    ("m", "{m} shifted by {n}"),
    ("t", "first of {s}"),
    ("t", "{s}[{n}]"),
    ("t", "{t} otherwise {t}"),
    ("s", "{s} where holes above {n}"),
    ("f", "{f} and {f}"),
    ("f", "{f} or {f}"),
    ("f", "not {f}"),
    ("f", "{f} if {f} else {f}"),
    ("f", "{f} is {f}"),
    ("f", "{n} is {n}"),
    ("f", "{n} at least {n}"),
    ("f", "{n} is between {n} and {n}"),
    ("f", "{n} is one of {l}"),
]


@cache
def formulas(sort, size):
    """All of that sort that are made of so many forms."""
    if not size:
        return [sort]
    found = []
    for form in (form for gives, form in FORMS if gives == sort):
        holes, blank = re.findall(r"{(.)}", form), re.sub(r"{.}", "{}", form)
        for sizes in product(range(size), repeat=len(holes)):
            if sum(sizes) == size - 1:
                found += [f"({blank.format(*parts)})" for parts in product(*map(formulas, holes, sizes))]
    return found


def lettered(formula):
    letters = iter(LETTERS)
    return re.sub(r"\b[nf]\b", lambda found: found[0] + next(letters), formula)


def procedure(name, formula):
    given = "".join(f"  given {each}: {INPUTS[each]}\n" for each in inputs_of(formula))
    return f'procedure {name}\n{given}  result "{{{formula}}}"\n'


def inputs_of(formula):
    return sorted({*re.findall(r"\w+", formula)} & INPUTS.keys())


def some_inputs(rng):
    return {
        **{f"n{letter}": rng.randint(1, 5) for letter in LETTERS},
        **{f"f{letter}": rng.random() < 0.5 for letter in LETTERS},
        "l": rng.sample(range(1, 12), 8),
        "m": "steady",
        "t": {"holes": 3},
        "s": [{"holes": holes} for holes in rng.sample(range(1, 12), 8)],
        "by_pace": {"slow": 1, "steady": 2, "quick": 4},
    }


def outcome(ruleset, rule, formula, inputs):
    try:
        return ruleset.roll(rule, {each: inputs[each] for each in inputs_of(formula)}, seed=1).result
    except throwbook.ThrowbookError:
        return None


def test_formulas_that_read_alike_come_to_the_same():
    world = rules(WORLD + "procedure p\n" + "".join(f"  given {name}: {type_}\n" for name, type_ in INPUTS.items()))
    readings = defaultdict(list)
    view = view_of(Shelf(world), world.rule("p"))
    for formula in (lettered(each) for size in (1, 2, 3) for sort in "nfl" for each in formulas(sort, size)):
        readings[text_of(value(read_formula(formula, "f"), view))].append(formula)
    alike = [group for group in readings.values() if len(group) > 1]
    names = {formula: f"p{number}" for number, formula in enumerate(each for group in alike for each in group)}
    ruleset = rules(WORLD + "".join(procedure(name, formula) for formula, name in names.items()))
    trials = [some_inputs(random.Random(seed)) for seed in range(30)]

    def differ(group):
        return any(len({outcome(ruleset, names[each], each, inputs) for each in group}) > 1 for inputs in trials)

    assert [group for group in alike if differ(group)] == []
