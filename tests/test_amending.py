"""Pointing at what to change."""

from fractions import Fraction
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, answer, draft, fault, run, write
from throwbook.editor.amending import Amender
from throwbook.editor.documents import Document
from throwbook.editor.keeping_examples import Made, keep_example
from throwbook.scene.scene import Scene

BASE = draft(
    GARDEN
    + """
table crop
  roll 2D
  2-5 poor "Poor"
  6-8 fair "Fair"
    say "{3} baskets"
  9-11 good "Good"
  12 "Glut"

table pest
  slug
  weight 3 crow

lookup days: number by ripeness
  green: 9
  ripe: 2
  rotten: 0
""",
    "garden.rules",
)


def form_in(text, subject, title, base=BASE):
    amender = Amender(Document("house.rules", text, [base]))
    return amender, next(form for form in amender.forms(amender.ruleset.find(subject)[0]) if form.title == title)


def fill(text, subject, title, *values, base=BASE):
    amender, form = form_in(text, subject, title, base)
    return amender.filled(form, values).text


def remove(text, subject, title):
    amender, form = form_in(text, subject, title)
    return amender.removed(form).text


def in_36(text, rule):
    odds = throwbook.load(BASE, throwbook.Draft("house.rules", text)).odds(rule)
    return {result: chance * 36 for result, chance in odds.chances.items()}


def test_the_night_rule():
    text = fill("", "attack", "The throw", "2D", "9", base="classic-traveller")
    text = fill(text, "attack", "Add a DM", "-1", "Night", "(ticked)", base="classic-traveller")
    assert text == (
        "amend attack\n  replace throw 2D for 9+\n  add given night: flag = no\n  add DM night: -1 if night\n"
    )
    inputs = {"weapon": "rifle", "target": "ground_car", "range": "medium", "night": "yes"}
    ruleset = throwbook.load(overlays=[draft(text)])
    assert ruleset.odds("attack", inputs).chances["miss"] == Fraction(30, 36)


@pytest.mark.parametrize(
    ("subject", "title", "values", "written"),
    [
        ("tend", "DM: tall", ["−2"], "amend tend\n  replace DM tall: -2 if target.height at least tall\n"),
        ("tend", "The throw", ["3D", "5-"], "amend tend\n  replace throw 3D for 5-\n"),
        ("tend", "This figure", ["7"], "replace value tall = 7\n"),
        (
            "tend",
            "Add a DM",
            ["2", "wet soil", "target.watered"],
            "amend tend\n  add DM wet_soil: +2 if target.watered\n",
        ),
        ("tall", "Tall", ["1D"], "replace value tall = 1D\n"),
        ("days", "Cell: ripe", ["3"], "amend days\n  replace cell ripe = 3\n"),
        ("oak", "Field: height", ["12"], "amend oak\n  replace height = 12\n"),
        ("oak", "Set another field", ["state", "ripe"], "amend oak\n  add state = ripe\n"),
        ("oak", "New from this preset", ['Cork "oak"'], 'preset cork_oak: oak "Cork \\"oak\\""\n'),
        ("pest", "Row: slug", ["2", ""], "amend pest\n  replace weight 2 slug\n"),
        ("pest", "Add a row", ["2", "A {hare}"], 'amend pest\n  add weight 2 a_hare "A \\{hare\\}"\n'),
    ],
)
def test_each_form_writes_its_amendment(subject, title, values, written):
    assert fill("", subject, title, *values) == written


def test_a_second_change_rewrites_the_line_and_keeps_the_rest_as_typed():
    typed = "# Mine\nAMEND tend\n\treplace throw for 7+   # kinder\n\n# Next\nvalue spare   = 1\n"
    text = fill(fill(typed, "tend", "The throw", "2D", "6+"), "tend", "Add a DM", "+1", "luck", "(always)")
    assert text == typed.replace("for 7+   # kinder", "2D for 6+   # kinder\n\tadd DM luck: +1")


def test_its_own_definitions_are_changed_where_they_stand():
    own = "lookup cost: number by ripeness\n  green: 1\n  ripe: 2\n  rotten: 3\n\npreset elm: oak\n"
    text = fill(fill(own, "cost", "Cell: ripe", "20"), "elm", "Set another field", "height", "4")
    assert text == own.replace("2", "20") + "\namend elm\n  add height = 4\n"


def test_a_change_to_one_rule_leaves_every_other_alone():
    every = "amend every task\n  add DM cold: -1\n"
    assert fill(every, "tend", "DM: cold", "-2") == every + "\namend tend\n  replace DM cold: -2\n"


def test_removing():
    assert remove("", "tend", "DM: tall") == "amend tend\n  remove DM tall\n"
    assert remove(fill("", "tend", "DM: tall", "-2"), "tend", "DM: tall") == "amend tend\n  remove DM tall\n"
    assert remove(fill("", "tend", "Add a DM", "-1", "night", "(ticked)"), "tend", "DM: night") == ""
    assert in_36(remove("", "crop", "Row: fair"), "crop") == {"poor": 26, "good": 9, "glut": 1}
    assert in_36(remove("", "crop", "Row: poor"), "crop") == {"fair": 26, "good": 9, "glut": 1}


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ([("Row: poor", "2-6", "Poor")], {"poor": 15, "fair": 11, "good": 9, "glut": 1}),
        ([("Row: fair", "7", "Fair")], {"poor": 15, "fair": 6, "good": 14, "glut": 1}),
        ([("Row: glut", "9+", "Too much")], {"poor": 10, "fair": 16, "glut": 10}),
        ([("Add a row", "7", "Blight")], {"poor": 10, "fair": 10, "blight": 6, "good": 9, "glut": 1}),
        ([("Add a row", "12", "Blight")], {"poor": 10, "fair": 16, "good": 9, "blight": 1}),
        ([("Row: fair", "6-7", "Fair"), ("Row: fair", "12", "Fair")], {"poor": 21, "good": 14, "fair": 1}),
        ([("Row: good", "9-12", "Good"), ("Row: good", "12", "Good")], {"poor": 10, "fair": 25, "good": 1}),
    ],
)
def test_neighbouring_rows_make_room(changes, expected):
    text = ""
    for title, *values in changes:
        text = fill(text, "crop", title, *values)
    assert in_36(text, "crop") == expected
    ruleset = throwbook.load(BASE, draft(text))
    rolls = (ruleset.roll("crop", dice=[total // 2, total - total // 2]) for total in range(2, 13))
    assert all("3 baskets" in roll.headline for roll in rolls if roll.result == "fair")


@pytest.mark.parametrize(
    ("subject", "title", "values", "said"),
    [
        ("tend", "The throw", ["2D", "lots of it"], "Give the target as 8+"),
        ("tend", "Add a DM", ["1", "?", "(always)"], "Give it a name"),
        ("tend", "Add a DM", ["1", "tall", "(always)"], "already has DM tall"),
        ("tend", "DM: tall", [""], "Fill in a value"),
        ("crop", "Add a row", ["seven", "Blight"], "as 7, 2-5 or 11+"),
        ("crop", "Add a row", ["9-7", "Blight"], "lower"),
    ],
)
def test_a_change_that_cannot_be_made_is_refused(subject, title, values, said):
    assert said in fault(fill, "", subject, title, *values).message


def test_kept_examples_pass_and_join_those_that_are_there():
    write("house.rules", "amend attack\n  replace throw for 9+\n")
    path = Path(write("house.examples.yaml", "# Mine\nexamples:\n- roll: 2D  # plain\n  dice: 1, 2\n  result: 3\n"))
    ruleset = throwbook.load(overlays=["house.rules"])
    inputs = {"weapon": "rifle", "target": "ground_car", "range": "medium"}
    for _ in range(2):
        keep_example(path, ruleset, Made("attack", inputs, [5, 4], dm=-1))
    assert "# Mine" in path.read_text() and "# plain" in path.read_text() and "result: miss" in path.read_text()
    assert answer("test house.rules")["passed"] == 2
    in_a_scene = Made("attack", {**inputs, "target": "ours"}, [1, 1])
    assert "without the scene" in fault(keep_example, path, ruleset, in_a_scene).message


def test_an_example_is_kept_with_the_things_of_the_scene_that_took_part():
    write("night.rules", "amend attack\n  add DM night: -1\n")
    run("scene new s.yaml --example evening")
    run("roll attack jo car1 long --dice 1,1 --dm -9 --scene s.yaml")
    view = Scene("s.yaml", overlays=["night.rules"]).view()
    made = Made("attack", {"who": "jo", "target": "car1"}, [1, 1], 0, view.written, view.things)
    also = [pack for pack in view.ruleset.packs if pack.name == "personal-combat"]
    keep_example(Path("night.examples.yaml"), view.ruleset, made, also)
    kept = Path("night.examples.yaml").read_text()
    # 2, with +2 for Gunnery, +4 for range and -1 for night, is one short.
    assert "result: miss" in kept and "range: long" in kept and "carrier:" in kept and "kane" not in kept
    assert "1 passed" in run("test night.rules")


PATRONS = draft(
    """
    table patron
      roll 2D
      2-4 "A spy, with {1D} guards"
      5-7 "Merchant (Cr1,000)"
      8-9 "Merchant: Cr1 000"
      10-12 "Noble"

    table rumour
      "A mine!"
      "Gold (lots)"
    """,
    "patrons.rules",
)


@pytest.mark.parametrize(
    ("subject", "changes"),
    [
        ("patron", [(0, "2-5")]),
        ("patron", [(0, "2-5"), (0, "2-3"), (1, "4-8")]),
        ("patron", [(2, "8-10")]),
        ("patron", [(1, "5-6"), (1, "5-7"), (2, "8-11")]),
        ("patron", [(3, "9-12")]),
        ("rumour", [(1, "3")]),
    ],
)
def test_a_row_with_only_text_is_still_shown_as_that_text(subject, changes):
    def shown(text):
        odds = throwbook.load(PATRONS, draft(text)).odds(subject)
        return {odds.label(result) for result in odds.chances}

    text = ""
    for place, value in changes:
        amender = Amender(Document("house.rules", text, [PATRONS]))
        form = [each for each in amender.forms(amender.ruleset.rule(subject)) if each.title.startswith("Row")][place]
        text = amender.filled(form, [value, *(blank.value for blank in form.blanks[1:])]).text
    assert text and shown(text) == shown("")


@pytest.mark.parametrize(
    ("title", "mistyped", "meant", "expected"),
    [
        ("Row: poor", "2-8", "2-5", {"poor": 10, "fair": 16, "good": 9, "glut": 1}),
        ("Row: poor", "2-9", "2-5", {"poor": 10, "fair": 16, "good": 9, "glut": 1}),
        ("Row: poor", "2-12", "2-6", {"poor": 15, "fair": 11, "good": 9, "glut": 1}),
        ("Row: poor", "2-8", "2-4", {"poor": 6, "fair": 20, "good": 9, "glut": 1}),
        ("Row: glut", "5-12", "11-12", {"poor": 10, "fair": 16, "good": 7, "glut": 3}),
    ],
)
def test_a_row_that_a_mistyped_range_swallowed_comes_back(title, mistyped, meant, expected):
    text = fill(fill("", "crop", title, mistyped, "Text"), "crop", title, meant, "Text")
    assert in_36(text, "crop") == expected and "remove" not in text
    assert "3 baskets" in throwbook.load(BASE, draft(text)).roll("crop", dice=[3, 4]).headline


def test_a_row_comes_back_when_the_one_added_over_it_goes_and_not_when_a_neighbour_does():
    assert remove(fill("", "crop", "Add a row", "12", "Blight"), "crop", "Row: blight") == ""
    assert in_36(remove(remove("", "crop", "Row: fair"), "crop", "Row: poor"), "crop") == {"good": 35, "glut": 1}
