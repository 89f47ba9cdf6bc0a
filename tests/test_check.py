"""`throwbook check` and `throwbook test`. docs/checking.md holds one more example of each code, which is run too."""

import subprocess
from pathlib import Path

import pytest

from helpers import GARDEN, PROGRAM, answer, codes, pack, problems, run, write


def table(dice, *lines):
    return f"table t\n  roll {dice}\n" + "".join(f"  {line}\n" for line in lines)


@pytest.mark.parametrize(
    "text",
    [
        table("D66", "11-16 a", "21-36 b", "41-66 c"),
        table("D66", "11-20 a", "17-66 b"),
        table("1D * 10", "10 a", "20-40 b", "50 c", "60 d"),
        table("1D - 2", "-1 a", "0-4 b"),
        table("1D", "DM up: +3", "4-9 a"),
        table("1D", "DM up: +6 if 1D is 1", "1-6 a", "7-12 b"),
        table("4D keep highest 3", "3-18 a"),
        "table t\n  given n: number = 0\n  roll 1D + n\n  1-6 a\n  7+ b",
        "table t\n  given n: number from 0 to 2 = 0\n  roll D66\n  DM n: 10 * n\n  11-16 a\n  21+ b",
        "task t\n  given n: number = 0\n  throw 2D for 13+\n  DM n: n",
        table("1D", "1-5 a", "6 again", "  result t()"),
        "procedure p\n  given n: number = 3\n  repeat n times\n    do p(n - 1)",
    ],
)
def test_no_false_alarms(text):
    assert problems(text) == []


@pytest.mark.parametrize(
    ("text", "code", "says"),
    [
        (table("2D", "2-6 a", "8-12 b"), "table-gap", "7, between row 2-6 a and row 8-12 b"),
        (table("D66", "11-15 a", "22-66 b"), "table-gap", "16 and 21,"),
        (table("D66", "DM up: +1 if 1D is 1", "11-16 a", "21+ b"), "table-gap", "17,"),
        (table("2D", "2-8 a", "6-12 b"), "table-overlap", "row 2-8 a and row 6-12 b both cover 6, 7, 8"),
        (table("2D", "7- a", "7+ b"), "table-overlap", "cover 7"),
        (table("3D", "4-18 a"), "uncovered-total", "3,"),
        (table("1D", "1-6 a", "DM x: -1 if 1D is 1", "7 b"), "unreachable-row", "row 7 b"),
        (table("D66", "11-16 a", "17-20 b", "21-66 c"), "unreachable-row", "row 17-20 b"),
        ("lookup l: number by number\n  1-2: 0\n  4+: 1", "table-gap", "3,"),
        ("scale s: a, b\nlookup l: number by s and s\n  columns a\n  a: 1\n  b: 2", "missing-cell", "(a, b) or (b, b)"),
        ("task t\n  given n: number from 0 to 2 = 0\n  throw 2D for 15+\n  DM n: n", "never-succeeds", "t"),
        ("task t\n  throw 1D100 for 100-", "never-fails", "t"),
        (table("1D", "1-3 a", "  do t()", "4-6 b", "  result t()"), "never-ends", "t > t"),
        ("value a = b\nvalue b = a", "never-ends", "a > b > a"),
        ("preset a: b\npreset b: a", "never-ends", "a > b > a"),
        ("kind k\n  n: number from 0 to 3 = 4", "type", "cannot be 4"),
        ("kind k\n  n: number = 1D", "misplaced", "Dice cannot"),
    ],
)
def test_one_problem(text, code, says):
    [found] = problems(text)
    assert (found.code, says in found.message) == (code, True), found


def test_every_problem_in_one_run_and_each_once():
    text = """
        tabel lost
          roll 1D
        table t
          given bonus number
          roll 1D
          DM bonus: bonus
          1-6 a
            do lost()
            do nowhere()
        table u
          roll 1D
          1-2 a
          4-6 b
        task v
          given spare: flag = no
          throw 2D for 8+
        value w = 1 + yes
        """
    found = [(each.place.line, each.code) for each in problems(text)]
    assert found == [
        (1, "syntax"),
        (4, "syntax"),
        (9, "unknown-name"),
        (13, "table-gap"),
        (15, "unused-input"),
        (17, "type"),
    ]


def test_warnings_are_only_for_the_pack_being_checked():
    pack("base", "value spare = 1")
    assert answer(f"check {pack('top', requires=['base'])}") == {"problems": []}


def test_exit_status_and_formats():
    write("a,b.rules", "value spare = 1")
    assert "0 errors, 1 warning." in run("check a,b.rules")
    [found] = answer("check a,b.rules --strict", 1)["problems"]
    assert {key: found[key] for key in ("file", "line", "column", "severity", "code", "source")} == {
        "file": "a,b.rules",
        "line": 1,
        "column": 1,
        "severity": "warning",
        "code": "unused-value",
        "source": "value spare = 1",
    }
    assert run("check a,b.rules --format github").startswith(
        "::warning file=a%2Cb.rules,line=1,col=1,title=unused-value::Nothing uses"
    )


def test_watch_checks_again_after_an_edit():
    pack("a", "tabel t")
    with subprocess.Popen([*PROGRAM, "check", "a", "--watch"], stdout=subprocess.PIPE, text=True) as process:
        try:
            tallies = (line for line in process.stdout if line.startswith(("1 error", "No problems")))
            assert next(tallies).startswith("1 error")
            pack("a", GARDEN)
            assert next(tallies) == "No problems.\n"
        finally:
            process.kill()


EXAMPLES = """
examples:
  - name: grows
    roll: tend
    inputs: {target: oak, skill: 01}
    dice: [4, 04]
    result: Success
    state: {target: {height: 10, watered: no}}
  - roll: tend
    inputs: target.state=rotten
    refused: past help
  - roll: weather
    of: target.watered
    odds: {yes: 1/2}
"""


def test_examples_and_coverage():
    write(f"{pack('garden', GARDEN)}/examples.yaml", EXAMPLES)
    found = answer("test garden --coverage")
    assert (found["passed"], found["failed"]) == (3, 0)
    assert [each["text"].split()[0] for each in found["unreached"]] == ["on", "1-2", "3-5", "6"]


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("height: 10", "height: 11", "target.height: expected 11, got 10"),
        ("1/2", "1/3", "expected 1/3, got 1/2"),
        ("=rotten", "=ripe", "Too few dice"),
        ("past help", "too dry", "is past help"),
        ("watered: no", "waterd: no", "nothing of that name"),
    ],
)
def test_a_failing_example_shows_expected_and_actual(old, new, says):
    write(f"{pack('garden', GARDEN)}/examples.yaml", EXAMPLES.replace(old, new))
    output = run("test garden", 1)
    assert says in output and "2 passed, 1 failed" in output
    assert ("needs 8+" in output) == (old in ("height: 10", "watered: no"))


def test_an_overlay_is_told_which_base_examples_differ():
    write(f"{pack('garden', GARDEN)}/examples.yaml", EXAMPLES)
    write("hard.rules", "amend tend\n  replace throw 2D for 9+")
    write("hard.examples.yaml", "examples:\n- {roll: tend, odds: {success: 5/18}}")
    found = answer("test hard.rules --rules garden")
    assert (found["passed"], [each["name"] for each in found["different"]]) == (1, ["grows"])


def test_an_example_names_no_path():
    write("outside.rules", "")
    write(
        f"{pack('packs/garden', GARDEN)}/examples.yaml",
        "examples:\n- {roll: weather, with: ../outside.rules, dice: 1, result: dry}",
    )
    Path("packs/garden/pack.yaml").write_text("name: garden")
    assert "neither bundled nor beside" in run("test packs/garden", 1)


def test_check_reads_the_examples_too():
    write(f"{pack('garden', GARDEN)}/examples.yaml", "examples:\n- roll: weather\n  reslt: dry")
    assert {(each["code"], each["file"]) for each in answer("check garden", 1)["problems"]} == {
        ("schema", "garden/examples.yaml")
    }
    assert codes(problems(GARDEN)) == []
