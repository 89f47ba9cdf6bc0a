"""`throwbook check` and `throwbook test`. docs/checking.md holds one more example of each code, which is run too."""

import subprocess
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, PROGRAM, answer, codes, pack, problems, run, write


def table(dice, *lines, given=""):
    return "table t\n" + "".join(f"  {line}\n" for line in (given and f"given {given}", f"roll {dice}", *lines) if line)


def procedure(*lines):
    return "procedure p\n" + "".join(f"  {line}\n" for line in lines)


def task(*lines):
    return procedure(*lines).replace("procedure", "task", 1)


SHARE = "value share = 0\n"
SHARES = "scale s: a, b\nlookup l: number by s\n  a: 0\n  b: 2\n"
UNIT = "kind unit\n  hp: number\npreset ghost: unit\n"
SMALL = "procedure small\n  given n: number from 0 to 3\n  result n\n"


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
        table("D66 + 10 * n", "11-16 a", "21+ b", given="n: number"),
        table("1D exploding", "1-5 a", "7-11 b", "13+ c"),
        table("2D(0, 5)", "0 a", "5 b", "10 c"),
        table("sum of (2D where it 6+)", "0 a", "6 b", "12 c"),
        table("4D drop lowest 1 rerolling 1", "3-18 a"),
        table("two() + 1D2", "1-2 a", "11-12 b") + "procedure two\n  result 10 if 1D is 1 else 0",
        SHARES + table("1D2 + l(b)", "3 a", "4 b"),
        "table t\n  let x = 2D\n  roll x\n  2-10 a",
        "table t\n  given big: flag\n  roll (3D if big else 2D)\n  2-12 a",
        'table t\n  weight 5 a\n  "Some text"',
        task("let die = D20", "if die is 20", "  result success", "throw die for 25+"),
        task("let die = D20", "if die is 20", "  result hit", "throw die for 25+", "on success", "  result hit"),
        task("throw 2D for 13+", "succeed if natural is 12"),
        task("throw 2D for 2+", "fail if natural is 2", "throw again"),
        task("throw 2D for 2+", "on success", "  result failure if natural is 2 else success"),
        task("throw 2D for 0+", "result total"),
        procedure("result 0 if 1D is 1 else 1 + p()"),
        procedure("result 1D is 1 or p()"),
        procedure('require 1D above 1 else "Enough."', "do p()"),
        procedure("repeat until 1D is 1", '  say "Again."'),
        procedure("given done: flag", "repeat until done", "  if 1D is 1", "    result early"),
        "kind k\n  n: number = 0\n  full = n 3+\nprocedure fill\n  given it: k\n  increase it.n by 1\n"
        + procedure("given cup: k", "repeat until cup.full", "  do fill(cup)"),
        SHARE + procedure("if share is not 0", "  result 10 / share", "result 0"),
        SHARE + "value each = 10 / share\n" + procedure("result each if share above 0 else 0"),
        SHARE + procedure("result share is 0 or 10 / share is 2"),
        SHARE + procedure("repeat share times", '  say "{10 / share}"'),
        SHARES + procedure("result 10 / l(b)"),
        procedure("let n = 0", "repeat 2 times", "  increase n by 1", "result 10 / n"),
        procedure("let rolled = faces of 3D", "result (rolled.4 + 1D) otherwise 0"),
        procedure("let rolled = faces of 3D", "result rolled.4 if rolled.4 is given else 0"),
        procedure("let rolled = faces of 3D exploding", "result rolled.4"),
        procedure("let all = (1,)", "put 2 in all", "result all.2"),
        SMALL + procedure("result small(1D + 2)"),
        UNIT + "preset solid: ghost\n  hp = 1\n" + procedure("let one = solid", "result one.hp"),
        procedure("given n: number", "given sides: number", "given all: list of number", "put (n)D(sides) in all"),
        'value big = 1D8\nkind k\n  hit: dice = big\n  when w: limit_ 1+\n    say "x"\nvalue limit_ = 1',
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
        (
            "kind k\n  n: number from 0 to 3\n  size = n\n" + table("2D + w.size", "2-6 a", "8+ b", given="w: k"),
            "table-gap",
            "7,",
        ),
        (table("1D + other()", "1-6 a", "8+ b") + "procedure other\n  result 1D", "table-gap", "7,"),
        (table("count of (6D where it 5+)", "0-1 a", "3+ b"), "table-gap", "2,"),
        (table("highest of 3D", "1-3 a", "5-6 b"), "table-gap", "4,"),
        (table("1D exploding", "1-5 a", "8+ b"), "table-gap", "for 7,"),
        (table("1D exploding", "1-11 a"), "uncovered-total", "13 to 17"),
        ("die fudge: -1, 0, 1\n" + table("4D(fudge)", "-4 to -1 a", "1-4 b"), "table-gap", "0,"),
        (
            SHARES + "table t\n  given k: s\n  let x = l(k)\n  roll 1D2 * 10 + x\n  10 a\n  20-22 b\n",
            "table-gap",
            "for 12,",
        ),
        ("lookup l: number by number and number\n  columns 1-3 5+\n  1: 0 1\n  2: 0 1", "table-gap", "column for 4,"),
        ("lookup l: number by number and number\n  columns 1-3 3+\n  1: 0 1\n  2: 0 1", "table-overlap", "cover 3"),
        (SHARE + procedure("result 10 / share"), "arithmetic", "always 0"),
        (SHARE + procedure("let n = share * 1D", 'say "{remainder of 10 / n}"'), "arithmetic", "always 0"),
        (SHARE + "value each = 10 / share\n" + procedure("result each + each"), "arithmetic", "always 0"),
        (SHARES + procedure("result 10 / l(a)"), "arithmetic", "always 0"),
        (SHARE + "kind k\n  n: number = 1 / share", "arithmetic", "always 0"),
        (SMALL + procedure("result small(1D + 3)"), "type", "comes to 4 to 9"),
        ("kind k\n  a: number at least 5 = 5\n  b: number at most 3 = a", "type", "comes to 5 or more"),
        (procedure("let rolled = faces of 4D keep highest 3", "result rolled.4"), "missing-item", "at most 3"),
        (
            procedure("given n: number", "let m = 0", "repeat until n is 3", "  increase m by 1"),
            "never-ends",
            "changes",
        ),
        (procedure("result 1 + p() if 1D is 1 else p()"), "never-ends", ""),
        (procedure("result 1", 'say "a"', 'say "b"'), "never-runs", "p always"),
        (procedure("if 1D is 1", "  result a", "else", "  result b", "result c"), "never-runs", "p always"),
        (table("1D", "1-3 a", "  result 1", "4-6 b", "  result 2", 'say "a"'), "never-runs", "t always"),
        (task("throw 2D for 13+", "on success", "  result hit", "on failure", "  result miss"), "never-succeeds", "p"),
        (UNIT, "missing-field", "ghost has no value for hp"),
        (UNIT + procedure("let one = ghost", "result one.hp"), "missing-field", "Nothing gives this ghost"),
        ("value a = nothing\n" + procedure("result 10 / a"), "unknown-name", "nothing"),
        ("value a = nothing\n" + table("1D + a", "1-6 a", "7 b"), "unknown-name", "nothing"),
        ("kind k\n  n: numbr\n" + task("given w: k", "throw 2D for 13+", "DM n: w.n"), "unknown-name", "numbr"),
    ],
)
def test_one_problem(text, code, says):
    [found] = problems(text)
    assert (found.code, says in found.message) == (code, True), found


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        (UNIT + procedure("given one: unit = ghost", "result one.hp"), "warning"),
        (UNIT + procedure("given one: unit = ghost", "result one.hp") + "procedure q\n  result p()", "error"),
        (UNIT + "kind lair\n  boss: unit = ghost\n" + procedure("let den = new lair", "result den.boss.hp"), "error"),
        ("kind unit\n  hp: number\n" + procedure("given one: unit = new unit", "result one.hp"), "warning"),
    ],
)
def test_a_missing_field_is_an_error_where_nobody_can_give_it(text, severity):
    assert [(each.code, each.severity) for each in problems(text)] == [("missing-field", severity)]


BASE = """
choice harm: none, surface, internal
choice skill: guns, driving, cooking, medic, recon
kind unit
  shots: number = 9
  trade: skill = guns
preset scout: unit
task shoot
  given who: unit
  throw 2D for 8+
  DM trained: +1 if who.trade is guns or who.trade is recon
  on success
    result hit
  on failure
    result miss
task parley
  throw 2D for 8+
  on success
    if natural is 12
      result friends
  step talk
    say "They talk."
procedure hurt
  given damage: harm
  if damage is surface
    say "A scratch."
  else if damage is internal
    say "Smoke."
  else
    say "Nothing."
"""
SAY = '\n    say "Noted."'


def overlay_problems(text):
    return throwbook.check(write("house.rules", text), rules=[pack("base", BASE)])


@pytest.mark.parametrize(
    ("text", "code", "severity", "says"),
    [
        ("amend shoot\n  add step spend" + SAY, "never-runs", "error", "`add step spend before throw`"),
        ("amend shoot\n  add step spend after failure" + SAY, "never-runs", "error", "before throw"),
        ("amend parley\n  add step spend" + SAY, "sometimes-skipped", "warning", "`add step spend before throw`"),
        ("amend parley\n  add step spend after success" + SAY, "sometimes-skipped", "warning", "before throw"),
        ('amend parley\n  add say "Noted."', "sometimes-skipped", "warning", "`add step NAME before throw`"),
        ("amend parley\n  add result friends before talk", "never-runs", "warning", "If that is meant"),
        ("amend parley\n  add to on success" + SAY, "sometimes-skipped", "warning", "Replace the part"),
        ("amend harm\n  add member critical", "passed-over", "warning", "Amend that rule"),
        ("amend unit\n  add luck: number", "missing-field", "warning", "a default"),
    ],
)
def test_an_overlay_is_told_of_its_own_line(text, code, severity, says):
    [found] = overlay_problems(text)
    assert (found.code, found.severity, found.place.file) == (code, severity, "house.rules")
    assert says in found.fix


@pytest.mark.parametrize(
    "text",
    [
        "amend shoot\n  add step spend before throw" + SAY,
        "amend shoot\n  add step spend after throw" + SAY,
        "amend shoot\n  add to on success" + SAY,
        "amend parley\n  add step spend before talk" + SAY,
        "amend parley\n  add step spend after talk" + SAY,
        "amend parley\n  add to talk" + SAY,
        "amend skill\n  add member sailing",
    ],
)
def test_overlays_that_do_what_they_say(text):
    assert overlay_problems(text) == []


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
    assert "neither a bundled pack" in run("test packs/garden", 1)


def test_check_reads_the_examples_too():
    write(f"{pack('garden', GARDEN)}/examples.yaml", "examples:\n- roll: weather\n  reslt: dry")
    assert {(each["code"], each["file"]) for each in answer("check garden", 1)["problems"]} == {
        ("schema", "garden/examples.yaml")
    }
    assert codes(problems(GARDEN)) == []
