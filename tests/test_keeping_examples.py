"""Keeping, recording and dropping an example change only its own lines."""

from pathlib import Path

import pytest

import throwbook
from helpers import write
from throwbook.editor.keeping_examples import Made, drop_example, keep_example, record_example

HEAD = "# Mine\nformat: 1\nexamples:\n"
ONE = "  # The first\n  - roll: p\n    inputs: {a: +1, b: null, c: 2024-13-45}\n    result: 1\n"
TWO = "  # Book 4: p. 12\n  - roll: p\n    dice: 2\n    result: 3 # by hand\n    # Check this\n"
TAIL = "# - roll: p\n#   result: 2\n"
KEPT = '  - name: "P: P: 4."\n    roll: p\n    dice: 4\n    result: 4\n'
TWIN = "  # Its twin\n" + ONE.partition("\n")[2]
FOLDED = "  - roll: p\n    result: 1\n    name: >\n      A long\n      name\n"
SHELVED = "  # - roll: p\n  #   result: 2\n"


@pytest.fixture(params=[("\n", "utf-8"), ("\r\n", "utf-8-sig")], ids=["plain", "windows"])
def check(request):
    def check(before, change, after):
        ending, encoding = request.param
        path = Path("p.examples.yaml")
        path.write_bytes(before.replace("\n", ending).encode(encoding))
        change(path)
        assert path.read_bytes() == after.replace("\n", ending).encode(encoding)

    return check


@pytest.fixture
def ruleset():
    return throwbook.load(write("p.rules", "procedure p\n  result 1D\n"))


@pytest.mark.parametrize(
    ("before", "place", "after"),
    [
        (HEAD + ONE + TWO + TWIN + TAIL, 0, HEAD + TWO + TWIN + TAIL),
        (HEAD + ONE + TWO + TWIN + TAIL, 1, HEAD + ONE + TWIN + TAIL),
        (HEAD + ONE + TWO + TWIN + TAIL, 2, HEAD + ONE + TWO + TAIL),
        (HEAD + ONE + TWIN, 0, HEAD + TWIN),
        (HEAD + FOLDED + ONE.rstrip(), 1, HEAD + FOLDED),
        (HEAD + ONE + TAIL, 0, "# Mine\nformat: 1\nexamples: []\n" + TAIL),
        (HEAD + ONE + SHELVED + "  - {roll: p, result: 1}\n", 1, HEAD + ONE + SHELVED),
        ("examples: # All\n-\n  roll: p\n  result: 1", 0, "examples: [] # All"),
        ("examples: [{roll: p, result: 1}, {roll: q, result: +1}]\n", 0, "examples: [{roll: q, result: +1}]\n"),
    ],
)
def test_drop(check, before, place, after):
    check(before, lambda path: drop_example(path, place), after)


def test_record_again(check, ruleset):
    recorded = "  # Book 4: p. 12\n  - roll: p\n    dice: 2\n    result: 2 # by hand\n    # Check this\n"
    rolled = ruleset.roll("p", dice=[2])
    check(HEAD + ONE + TWO + TAIL, lambda path: record_example(path, 1, rolled), HEAD + ONE + recorded + TAIL)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (HEAD + ONE + TWO + TAIL, HEAD + ONE + TWO + KEPT + TAIL),
        (HEAD + KEPT + ONE, HEAD + KEPT + ONE),
        (HEAD + FOLDED.rstrip(), HEAD + FOLDED + KEPT),
        ("examples: [] # None yet\n" + TAIL, "examples: # None yet\n" + KEPT + TAIL),
        (HEAD + TAIL, HEAD + KEPT + TAIL),
        ('"examples":  # None yet\nformat: 1', '"examples":  # None yet\n' + KEPT + "format: 1"),
        ("examples: null\n", "examples:\n" + KEPT),
        ("examples: [\n  # None yet\n]\n", "examples:\n  # None yet\n" + KEPT),
        ("{examples: ~}", '{examples: [{name: "P: P: 4.", roll: p, dice: 4, result: 4}]}'),
        (
            "examples:\n- roll: p\n  result: +1\n",
            'examples:\n- roll: p\n  result: +1\n- name: "P: P: 4."\n  roll: p\n  dice: 4\n  result: 4\n',
        ),
        (
            "examples: [{roll: p, result: +1}]\n",
            'examples: [{roll: p, result: +1}, {name: "P: P: 4.", roll: p, dice: 4, result: 4}]\n',
        ),
    ],
)
def test_keep(check, ruleset, before, after):
    check(before, lambda path: keep_example(path, ruleset, Made("p", {}, [4])), after)
