"""Likely slips are understood, or answered with what to type."""

import shlex
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, answer, codes, draft, fault, mended, pack, problems, rules, run, write

NIGHT = """
amend tend
  add given night: flag = no
  add DM night: -2 if night
remove harvest
task prune
  throw 1D for 5+
"""


@pytest.mark.parametrize(
    ("text", "wrong", "right"),
    [
        ("amend tned  # tned\n  remove DM skill\n  add DM s: skill\n", "tned", "tend"),
        ("amend tend\n  remove DM Tal\n", "Tal", "tall"),
        ('amend tend\n  replace DM tal "tal": 1\n', "tal", "tall"),
        ("remove procedure harvset\n", "harvset", "harvest"),
        ("procedure p\n  given target: plant\n  result target.hieght\n", "hieght", "height"),
        ("task t\n  given n: number = 2\n  throw nD for 8+\n", "nD", "(n)D"),
        ("task t\n  given pool: number = 2\n  throw poold10 + 1 for 8+\n", "poold10", "(pool)d10"),
    ],
)
def test_a_quick_fix_changes_only_the_name(text, wrong, right):
    base = [pack("garden", GARDEN)]
    (found,) = (each for each in throwbook.check(draft(text), rules=base) if each.severity == "error")
    assert mended(text, found.edit) == text.replace(wrong, right, 1)
    assert throwbook.load(*base, overlays=[draft(mended(text, found.edit))]).find("tend")


@pytest.fixture
def night():
    return f"--rules {pack('garden', GARDEN)} --with {write('night.rules', NIGHT)}"


def test_diff_gives_the_odds_of_a_rule_that_one_side_has(night):
    assert "prune is new" in (shown := run(f"diff prune {night}")) and "1/3" in shown
    assert "harvest is removed" in run(f"diff harvest target=oak {night}")
    found = answer(f"diff prune {night}")
    assert (found["before"], found["change"]) == (None, "added") and found["after"]


def test_diff_suggests_the_names_of_either_side(night):
    assert "Did you mean night?" in run(f"diff tend target=oak nigth=yes {night}", 1)
    assert "Did you mean night?" in run("diff tend target=oak nigth=yes --rules garden --against night.rules", 1)
    assert "Did you mean prune?" in run(f"diff prnue {night}", 1)


@pytest.mark.parametrize("typed", ["night", "nigth", "night.rule"])
def test_a_file_named_without_its_ending_is_suggested(night, typed):
    assert "Did you mean night.rules?" in run(f"diff --with {typed}", 1)


def test_scene_packs_names_what_it_drops_and_how_to_keep_it():
    for name in "abc":
        pack(name, f"table {name}_roll\n  roll 1D\n  1-6 any\n", ["garden"])
    pack("garden", GARDEN)
    write("my scene.yaml", "format: 1\nrules: [garden]\nwith: [a, b]\nthings: {}\n")
    (notice,) = (line for line in run("scene packs 'my scene.yaml' --with c").splitlines() if "no longer" in line)
    assert "no longer uses a and b." in notice
    assert "no longer" not in run(shlex.join(shlex.split(notice.split("type: throwbook ")[1])))
    assert answer("scene packs 'my scene.yaml'")["with"] == ["a", "b", "c"]


def test_zero_is_the_top_face_of_a_d10_or_d100():
    assert answer("roll d100 --dice 00")["result"] == 100
    assert answer("roll 2d10 --dice 0,3")["result"] == 13
    assert "from 1 to 20" in run("roll d20 --dice 0", 1)


def test_a_change_to_a_rule_of_a_pack_that_is_off_names_the_pack():
    text = "amend shoot\n  add DM luck: 1\n"
    shown = run(f"check {write('house.rules', text)}", 1)
    assert "`--with personal-combat`" in shown
    run("check house.rules --with personal-combat")
    assert "personal-combat to `requires`" in fault(throwbook.load, pack("house", text)).fix


def test_show_puts_the_holes_of_a_question_in_words():
    assert "{" not in run("show shoot --with personal-combat")


@pytest.mark.parametrize("name", ["con", "NUL", "com1.pack", "aux/mine"])
def test_a_new_pack_has_no_name_that_windows_forbids(name):
    assert "Windows allows no" in run(f"new {name}", 1)
    assert name.split("/")[0] not in [each.name for each in Path().iterdir()]


@pytest.mark.parametrize("name", ["natural", "succeeded", "loot"])
def test_a_result_that_only_looks_like_a_value_is_warned_of(name):
    text = "table loot\n  roll 1D\n  1-6 gold\ntask t\n  throw 2D for 8+\n  {}\n"
    found = problems(text.format(f"result {name}"))
    assert codes(found) == ["only-a-name"]
    cured = text.format(found[0].fix.split("`")[1])
    assert not problems(cured)
    dice, result = {"natural": ((4, 5), 9), "succeeded": ((4, 5), True), "loot": ((4, 5, 1), "gold")}[name]
    assert rules(cured).roll("t", dice=dice).result == result


def on_the_garden(text):
    return throwbook.check(draft(text), rules=[pack("garden", GARDEN)])


@pytest.mark.parametrize(
    ("text", "code", "line", "says"),
    [
        ("procedure p\n  if 1D 4+\n    let harm = 2\n  result harm", "only-a-name", 4, "line 3 is known only inside"),
        ("procedure p\n  let damage = 1D\n  result damge", "only-a-name", 3, "write `result damage`"),
        ("table t\n  roll 1D\n  1-2 calm\n  3-6 weather", "only-a-name", 4, "indent `result weather()`"),
        ('task t\n  throw 2D for 8+\n  on success\n  say "Hit"', "misplaced", 3, "Indent its steps"),
        ('procedure p\n  repeat 3 times\n  say "Hit"', "misplaced", 2, "Indent its steps"),
        ("amend tend\n  replace throw 2D for 9+\namend tend\n  replace throw for 10+", "clash", 4, "Remove one"),
        ("amend tend\n  replace DM tall: -2\n  replace DM tall: -tall", "clash", 3, "Remove one"),
        ("replace value tall = 4\nreplace value tall = 6", "clash", 2, "Remove one"),
        ("table weather\n  roll 1D\n  1-6 snow", "ambiguous-name", 1, "`replace`"),
        ("value tall = 4", "ambiguous-name", 1, "`replace`"),
        ("preset oak: plant\n  height = 2", "ambiguous-name", 1, "`amend oak`"),
    ],
)
def test_a_line_that_would_quietly_do_nothing_is_warned_of(text, code, line, says):
    (found,) = on_the_garden(text)
    assert (found.severity, found.code, found.place.line) == ("warning", code, line)
    assert says in found.fix


@pytest.mark.parametrize(
    "text",
    [
        "procedure p\n  let hits = 1D\n  result hit if hits 4+ else miss",
        'table t\n  roll 1D\n  1-2 calm\n  3-6 weather "Look at the sky"',
        'task t\n  throw 2D for 8+\n  on success\n  on failure\n    say "No"',
        "procedure p\n  let damage = 2D\n  if 1D is 1\n    result damaged\n  result hurt if damage 7+ else fine",
        'amend plant\n  replace watered = wet\n  add wet = yes\namend weather\n  replace 3-5 rain\n    say "Rain"',
        "amend tend\n  replace throw 3D\n  replace throw for 10+",
        "amend every task\n  replace throw for 9+\namend tend\n  replace throw for 10+",
        "table weather\n  roll 1D\n  1-6 snow\nprocedure p\n  result weather()",
    ],
)
def test_lines_that_only_look_like_those_slips(text):
    assert on_the_garden(text) == []


@pytest.mark.parametrize(
    ("steps", "warned"),
    [
        ("if t() is storm\n    do storm()", False),
        ("let found = t()\n  if found is one of (storm, fog)\n    do storm()", False),
        ("if t() is calm\n    result calm\n  result storm()", False),
        ("if t() is storm\n    do q()\nprocedure q\n  do storm()", False),
        ("if q() is storm\n    do storm()\nprocedure q\n  result t()", False),
        ("do t()\n  do storm()", True),
        ('if t() is calm\n    say "Calm"', True),
        ("if q() is done\n    do storm()\nprocedure q\n  do t()", True),
    ],
)
def test_a_row_with_the_name_of_a_table_is_no_slip_if_a_rule_acts_on_it(steps, warned):
    found = problems(f"table t\n  calm\n  fog\n  storm\ntable storm\n  hail\n  sleet\nprocedure p\n  {steps}")
    assert [(each.code, each.place.line) for each in found] == [("only-a-name", 4)] * warned


def test_a_preset_that_two_packs_have_is_asked_about_as_a_bare_word():
    write("oak.rules", "preset oak: plant\n  height = 2\n")
    assert "More than one pack has oak" in run(f"roll tend oak --rules {pack('garden', GARDEN)} --with oak.rules", 1)


def test_a_stored_field_that_is_replaced_by_a_figure_gets_a_new_default():
    packs = throwbook.load(
        pack("garden", GARDEN), overlays=[draft('amend plant\n  replace height = 6\n    note "Tall"')]
    )
    grown = packs.roll("tend", dice=[5, 4])
    assert (grown.result, grown.state["target"]["height"]) == ("success", 7)
    (found,) = on_the_garden("amend plant\n  replace height = yes")
    assert found.place.line == 2


def test_a_result_line_that_cannot_be_read_is_the_only_problem():
    assert codes(problems("procedure a\n  result 1 +\nprocedure b\n  result a() * 2")) == ["syntax"]


@pytest.mark.parametrize("word", ["stop", "break"])
def test_a_word_for_leaving_a_loop_is_answered_with_the_way_to_do_it(word):
    (found,) = problems(f'procedure p\n  repeat 3 times\n    say "On"\n    {word}')
    assert "repeat until" in found.message and not found.edit


def test_one_overlay_may_be_given_without_a_list():
    assert throwbook.load(overlays="ammunition").title == throwbook.load(overlays=["ammunition"]).title


def test_a_misspelt_keyword_after_add_is_not_taken_for_a_row():
    [found] = throwbook.check(draft('amend tend\n  add sya "Done"\n'), rules=[pack("garden", GARDEN)])
    assert found.message == '"sya" cannot start a line here. Did you mean say?'


def test_a_slip_in_a_change_to_every_task_is_told_once():
    game = "task hop\n  given luck: number = 0\n  throw 2D + luck for 8+\ntask skip\n  throw 2D for 8+\n  do hop()\n"
    for line in "add given calm: numb", "add DM calm: luc":
        assert codes(problems(f"{game}amend every task\n  {line}\n")) == ["unknown-name"]
