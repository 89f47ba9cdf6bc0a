"""Plain dice, several rolls, questions, notices and labels at the command line."""

import json
import os
import pty
import random
import shlex
import subprocess
from pathlib import Path

import pytest

from helpers import PROGRAM, answer, pack, run, write
from throwbook.api.line_matching import shared_lines
from throwbook.base import limits

GAME = """
die tilt: -1, 0, 1

kind purse
  coins: number at least 0 = 3

procedure haggle
  let offer = 2D
  ask insist: flag = offer below 7 "The offer is {offer}. Ask for another?"
  result 2D if insist else offer

procedure sway
  result 2D(tilt)

procedure spend
  given purse: purse
  refuse "The purse is empty." if purse.coins is 0
  decrease purse.coins by 1
  result 1D

table stall
  "Rope"
  "{1D} lanterns"
  "A map"

task leap
  given far: flag = no
  given wind: number = 0
  given mood: number = 0
  throw 2D for 8+
  DM wind: wind if far

procedure muddle
  let n = 1D3
  refuse "x" if n is 1
  result "refused: x" if n is 2 else "mean"
"""
R = "--rules game.rules"


@pytest.fixture(autouse=True)
def _game(_in_scratch_folder):
    write("game.rules", GAME)


def results(line, status=0):
    return [each["result"] for each in answer(line, status)["rolls"]]


@pytest.mark.parametrize(
    ("dice", "total"),
    [("2D", 7), ("2d6+1", 8), ("2d6 + 1", 8), ("2d6 -1", 6), ("2d6 - 1", 6), ("2d6kh1", 4), ("1d6 + '1d6cs>=4'", 4)],
)
def test_plain_dice(dice, total):
    assert answer(f"roll {dice} --dice 3,4")["result"] == total


def test_plain_dice_have_odds():
    assert answer("odds 2d6 + 1")["odds"]["13"] == "1/36"
    assert run("odds 1d2").startswith("1")
    assert set(answer("simulate 1d2 -n 50 --seed 1")["estimate"]) == {"1", "2"}


def test_several_rolls_share_one_stream_of_dice():
    assert results("roll 2d6 -n 3 --dice 1,2,3,4,5,6") == [3, 7, 11]
    assert "left over" in run("roll 2d6 -n 2 --dice 1,2,3,4,5", 1)
    first = answer("roll 1d100 -n 9")
    assert answer(f"roll 1d100 -n 9 --seed {first['seed']}") == first
    assert "limit" in run(f"roll 1d6 -n {limits.ROLLS_AT_ONCE + 1}", 1)


def test_unique_draws_no_row_twice():
    assert [each["headline"] for each in answer(f"roll stall -n 2 --unique --dice 2,4,2,6,3 {R}")["rolls"]] == [
        "4 lanterns.",
        "A map.",
    ]
    assert sorted(results("roll 2d6 -n 11 --unique --seed 1")) == list(range(2, 13))
    assert "only 3 results" in run(f"roll stall -n 4 --unique {R}", 1)
    assert "goes with -n" in run(f"roll stall --unique {R}", 2)


def test_in_a_scene_each_roll_is_logged_and_a_refusal_ends_them():
    run(f"scene new s.yaml {R}")
    run("scene add s.yaml mine purse")
    assert "only 3 results" in run("roll stall -n 4 --unique --scene s.yaml", 1)
    rolled = answer("roll spend purse=mine -n 5 --dice 4,5,6 --scene s.yaml", 1)
    assert rolled["refused"] == "The purse is empty."
    assert [each["result"] for each in answer("scene log s.yaml")["log"] if each["action"] == "roll"] == [4, 5, 6]
    assert answer("scene show s.yaml")["things"]["mine"]["coins"] == 0


def test_answers_are_given_or_said_to_be_defaults():
    assert "notices" not in (given := answer(f"roll haggle --dice 1,1 --answer insist=no {R}")) and given["result"] == 2
    for command in ("roll haggle --dice 1,1,6,6", "odds haggle", "simulate haggle -n 9"):
        assert "answered by its default" in answer(f"{command} {R}")["notices"][0]
    assert answer(f"odds haggle --answer insist=no {R}")["odds"]["2"] == "1/36"
    assert "insist" in run(f"roll haggle --answer insits=no {R}", 1)
    assert "push=yes" in run(f"roll haggle --answer insist {R}", 2)


def test_ask_prompts_for_answers_and_for_faces_as_they_read():
    output = run(f"roll haggle --ask {R}", input="1 1\nperhaps\n\n66\n")
    assert (output.count("(no or yes; Enter for yes)"), "Haggle: 12." in output, "Note" in output) == (2, True, False)
    output = run(f"roll sway --ask {R}", input="2 3\n-1 -1\n")
    assert "each -1, 0 or 1" in output and "Sway: -2." in output
    assert "No answer was typed" in run(f"roll haggle --ask {R}", 1, input="1 1\n")


def test_a_terminal_is_asked_while_the_scene_stays_free():
    run(f"scene new s.yaml {R}")
    keyboard, terminal = pty.openpty()
    command = [*PROGRAM, *shlex.split("roll haggle --scene s.yaml --dice 1,2")]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            assert [process.stderr.readline() for _ in range(2)] == [b"Haggle\n", b"  offer = 3  (1+2)\n"]
            run("scene add s.yaml mine purse")
        finally:
            os.write(keyboard, b"no\n")
        assert process.stdout.readline() == b"Haggle: 3.\n"
    assert answer("scene log s.yaml")["log"][-1]["answers"] == [
        {"name": "insist", "answer": False, "by_default": False}
    ]


def test_a_grid_or_a_diff_notes_only_what_holds_throughout():
    assert answer(f"odds leap wind=1 mood=1 {R}")["notices"] == ["These odds do not depend on wind or mood."]
    assert answer(f"odds leap wind=1 mood=1 --vary far {R}")["notices"] == ["These odds do not depend on mood."]
    assert answer(f"odds leap mood=1 far=yes --vary wind=1..30 {R}")["notices"] == [
        "These odds do not depend on mood. That is judged by 25 of the 30 cells."
    ]
    write(
        "gusts.rules",
        'amend leap\n  replace DM wind: wind\n  add step luck after throw\n    ask retry: flag = no "Again?"\n    if retry and not succeeded\n      throw again',
    )
    found = answer(f"diff leap wind=1 mood=1 --answer retry=yes --with gusts.rules {R}")
    assert (found["notices"], found["after"]["odds"]["failure"]) == (["These odds do not depend on mood."], "25/144")
    assert "DM of +2" in run(f"roll sway --dm 2 {R}")


def test_labels_tell_every_outcome_apart():
    lines = run(f"odds muddle {R}").splitlines()[2:]
    assert {line.partition("  ")[0] for line in lines} == {'"refused: x"', '"mean"', "refused: x"}
    assert all("33.33%" in line for line in lines)
    assert '"A map"' in run(f"odds stall --csv {R}")


def test_show_has_dice_and_questions():
    assert "die tilt: -1, 0, 1" in run(f"show tilt --source {R}")
    assert answer(f"show haggle {R}")["questions"] == [
        {
            "name": "insist",
            "question": "The offer is {offer}. Ask for another?",
            "default": "offer below 7",
            "choices": ["no", "yes"],
        }
    ]
    assert [row["chance"] for row in answer(f"show stall {R}")["rows"]] == ["1/3"] * 3


def test_shared_lines_are_shared_and_in_order():
    rng = random.Random(1)
    for _ in range(200):
        old, new = ([rng.randrange(most) for _ in range(rng.randrange(150))] for most in [rng.choice((3, 200))] * 2)
        pairs = list(shared_lines(old, new))
        assert all(old[a] == new[b] for a, b in pairs)
        assert all(list(side) == sorted(set(side)) for side in zip(*pairs, strict=True))
    rows = range(10_000)
    assert list(shared_lines(list(rows), [-n if n % 2 else n for n in rows])) == [(n, n) for n in rows[::2]]


def test_examples_give_answers_and_coverage_knows_every_form():
    write(
        "p.rules",
        """
        kind lamp
          fuel: number = 1
          when dry: fuel is 0
            say "Dark"
        task t
          given lamp: lamp
          throw 1D for 4+
          fail if natural is 1
          ask rounds: number = 0 "How many?"
          repeat rounds times
            decrease lamp.fuel by 1
        """,
    )
    first = "examples:\n  - {name: a, roll: t, dice: 4, result: success}\n"
    write("p.examples.yaml", first)
    assert [each["line"] for each in answer("test p.rules")["unreached"]] == [3, 8, 10]
    write("p.examples.yaml", first + "  - {name: b, roll: t, dice: 1, answers: rounds=1, state: {lamp.fuel: 0}}\n")
    assert [answer("test p.rules")[key] for key in ("passed", "unreached")] == [2, []]
    write("p.examples.yaml", first + "  - {name: b, roll: t, dice: 1, answers: runds=1, result: failure}\n")
    assert answer("test p.rules", 1)["failed"] == 1


def test_examples_may_name_only_so_many_sets_of_packs():
    names = [pack(f"p{n}", f"value v{n} = 1") for n in range(limits.EXAMPLE_RULESETS + 1)]
    examples = [{"name": name, "roll": "sway", "with": name, "dice": "0 0", "result": "0"} for name in names]
    write("game.examples.yaml", json.dumps({"examples": examples}))
    assert answer("test game.rules", 1)["problems"][0]["code"] == "limit"


def test_github_paths_start_at_the_repository(monkeypatch):
    Path(".git").mkdir()
    write("packs/bad.rules", "task t\n  thorw 2D")
    monkeypatch.chdir("packs")
    assert run("check bad.rules --format github", 1).startswith("::error file=packs/bad.rules,")


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("roll 2d6 >&-", 0),
        ("roll 2d6 <&- 2>&-", 0),
        ("roll 2d6 --ask <&-", 1),
        ("roll 2d6 >/dev/full", 1),
        ("--help >/dev/full", 1),
        ("roll nothing 2>/dev/full", 1),
        ("rol 2>/dev/full", 1),
        ("odds 1d5000 | true", 0),
    ],
)
def test_a_closed_or_full_stream_gives_no_traceback(line, status):
    done = subprocess.run(["bash", "-c", f"{shlex.join(PROGRAM)} {line}"], capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr or "Exception" in done.stderr) == (status, False)


def test_redirected_output_is_utf_8():
    done = subprocess.run(
        [*PROGRAM, "odds", "1d2"], capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert "█".encode() in done.stdout


def test_ctrl_c_is_caught_from_the_first_import():
    script = """
import sys
class Interrupt:
    def find_spec(self, name, path, target=None):
        if name not in ("throwbook", "throwbook.__main__") and not name.startswith("__editable__"):
            raise KeyboardInterrupt
sys.meta_path.insert(0, Interrupt())
from throwbook.__main__ import main
main()
"""
    done = subprocess.run([PROGRAM[0], "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "")


LOADING = ["lark", "jsonschema", "ruamel"]
TREES = ["throwbook.syntax.tree", "throwbook.compile"]
ODDS = ["throwbook.odds", "fractions"]
SELDOM = ["dataclasses", "hashlib", "shutil", "difflib", "csv", "logging"]


def imported_when_warm(line):
    for _ in range(2):
        done = subprocess.run(
            [PROGRAM[0], "-X", "importtime", *PROGRAM[1:], *line.split()], capture_output=True, text=True, check=True
        )
    return {each.rpartition(" ")[2] for each in done.stderr.splitlines()}


@pytest.mark.parametrize(
    ("line", "also"),
    [
        (f"roll leap {R}", [*TREES, *ODDS, *SELDOM, "shlex"]),
        (f"roll 2d6+1 {R}", [*ODDS, *SELDOM, "throwbook.compile.compiler"]),
        (f"list {R}", [*TREES, *ODDS, *SELDOM]),
        (f"show leap {R}", [*ODDS, *SELDOM, "throwbook.compile"]),
        (f"show stall {R}", [*SELDOM, "throwbook.compile"]),
        (f"odds leap {R}", [*TREES, *SELDOM]),
        (f"odds leap --of natural {R}", [*SELDOM, "throwbook.compile.compiler"]),
        ("--help", ["jinja2", "lxml", "starlette", "pygls", "throwbook.compile"]),
    ],
)
def test_a_warm_command_imports_nothing_slow_that_it_does_not_need(line, also):
    assert imported_when_warm(line) & {*LOADING, *also} == set()
