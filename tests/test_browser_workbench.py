"""The Workbench, in a real browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from helpers import GARDEN, answer, pack, run, write
from test_browser import browser, visit  # noqa: F401

KINDER = "amend tend\n  replace throw 2D for 7+\n"
NIGHT = "amend attack\n  replace throw 2D for 9+\n  add given night: flag = no\n  add DM night: -1 if night\n"


@pytest.fixture
def bench(visit):  # noqa: F811
    with visit("--rules", pack("garden", GARDEN)) as page:
        page.get_by_role("link", name="Workbench").click()
        expect(page.locator("#open-file")).to_have_value("house.rules")
        yield page


def press(page, name):
    page.locator("#workbench-view").get_by_role("button", name=name, exact=True).click()


def saved(page, text):
    page.fill("#source", text)
    press(page, "Save")
    expect(page.locator("#save-state")).to_contain_text("Saved")


def test_no_text_is_lost(bench):
    source, state = bench.locator("#source"), bench.locator("#save-state")
    source.fill("# never saved")
    bench.reload()
    expect(source).to_have_value("# never saved")

    saved(bench, "# first")
    Path("house.rules").unlink()
    expect(state).to_have_text("Not saved")
    bench.select_option("#open-file", "")
    expect(source).to_have_value("")
    bench.select_option("#open-file", label="house.rules (not saved)")
    expect(source).to_have_value("# first")

    write("house.rules", "# theirs")
    press(bench, "Save")
    press(bench, "Load that version")
    expect(source).to_have_value("# theirs")
    press(bench, "Undo")
    expect(source).to_have_value("# first")

    source.fill(KINDER)
    press(bench, "Use in play")
    expect(state).to_have_text("Saved, and in play")
    assert Path("house.rules").read_text() == KINDER


def test_files_of_any_name_are_renamed_deleted_and_replaced(bench):
    write("night (1).rules", KINDER)
    write("night (1).examples.yaml", "examples: []")
    write("old.rules", b"# caf\xe9")
    bench.select_option("#open-file", "night (1).rules")
    expect(bench.locator("#source")).to_have_value(KINDER)
    press(bench, "Use in play")
    expect(bench.locator("#save-state")).to_have_text("Saved, and in play")
    bench.fill("#file-name", "old")
    press(bench, "Rename")
    expect(bench.locator("#conflict")).to_contain_text("already a file called old.rules")
    bench.fill("#file-name", "vehicle combat")
    press(bench, "Rename")
    expect(bench.locator("#open-file")).to_have_value("vehicle combat.rules")
    expect(bench.locator("#save-state")).to_have_text("Saved, and in play")
    assert not list(Path().glob("night*")) and Path("vehicle combat.examples.yaml").exists()

    press(bench, "Delete")
    expect(bench.locator("#conflict")).to_contain_text("is deleted")
    assert not Path("vehicle combat.rules").exists()
    press(bench, "Bring it back")
    expect(bench.locator("#save-state")).to_have_text("Saved")
    expect(bench.locator("#banners")).to_be_empty()
    assert Path("vehicle combat.rules").read_text() == KINDER

    bench.select_option("#open-file", "old.rules")
    expect(bench.locator("#conflict")).to_contain_text("old.rules cannot be read. This file is not saved as UTF-8.")
    bench.fill("#source", "# café")
    press(bench, "Replace it with the text here")
    expect(bench.locator("#save-state")).to_have_text("Saved")
    assert (Path("old.rules").read_text("utf-8"), Path("old.rules.bak").read_bytes()) == ("# café", b"# caf\xe9")


def point_at(page, search):
    page.get_by_label("What do you want to change?").fill(search)
    page.locator("#subjects button").first.click()


def test_the_night_rule_with_no_typed_syntax_and_sharing_it(visit):  # noqa: F811
    with visit() as page:
        page.get_by_role("link", name="Workbench").click()
        source, form = page.locator("#source"), page.locator("#amend-form")
        point_at(page, "attack")
        press(page, "8+")
        page.keyboard.type("9\n")
        expect(source).to_have_value("amend attack\n  replace throw 2D for 9+\n")
        press(page, "Add a DM")
        page.keyboard.type("-1\n")
        expect(form).to_contain_text("Give it a name")
        form.get_by_label("For", exact=True).fill("night")
        press(page, "Add")
        expect(source).to_have_value(NIGHT)

        for name, value in (("weapon", "rifle"), ("target", "ground_car"), ("range", "medium")):
            page.select_option(f"#bench-inputs [name={name}]", value)
        page.locator("#bench-inputs").get_by_label("Night").check()
        # 8+ misses on 21 throws in 36, and 10+ on 30.
        expect(page.locator("#workbench-effect").get_by_role("row", name=re.compile("^Miss"))).to_contain_text(
            "58.33%83.33%"
        )

        press(page, "Try a roll")
        press(page, "Keep as an example")
        expect(page.locator("#tried")).to_contain_text("Kept in house.examples.yaml")
        with page.expect_download() as download:
            press(page, "Download")
        download.value.save_as(download.value.suggested_filename)
    assert answer("test house-1.0.0.zip")["passed"] == 1
    assert "night" in run("diff --with house-1.0.0.zip")


def test_a_new_preset_can_be_changed_and_rolled_at_once(bench):
    point_at(bench, "oak")
    press(bench, "New from this preset")
    bench.keyboard.type("Sapling\n")
    expect(bench.locator("#subject h2")).to_have_text("Sapling")
    press(bench, "Set another field")
    bench.locator("#amend-form select").select_option("height")
    bench.locator("#amend-form input").fill("2")
    press(bench, "Add")
    expect(bench.locator("#subject")).to_contain_text("Height: 2")
    bench.select_option("#bench-rule", "tend")
    bench.select_option("#bench-inputs [name=target]", "sapling")
    press(bench, "Try a roll")
    expect(bench.locator("#tried")).to_contain_text("needs 8+")


def test_help_with_typing(bench):
    source = bench.locator("#source")
    source.press_sequentially("amend te")
    expect(bench.locator("#completions")).to_contain_text("Tend a plant")
    bench.keyboard.press("Tab")
    bench.keyboard.type("\nadd DM luck: +1")
    bench.keyboard.press("Shift+Tab")
    expect(source).to_have_value("amend tend\nadd DM luck: +1")
    bench.keyboard.press("Tab")
    bench.keyboard.press("Tab")
    expect(source).to_have_value("amend tend\n    add DM luck: +1")
    press(bench, "Tidy")
    expect(source).to_have_value("amend tend\n  add DM luck: +1\n")
    expect(bench.locator("#painted .hue-keyword").first).to_have_text("amend")

    source.fill('amend tend\n  add DM luck "🎲": skil\n')
    expect(bench.locator("#painted .squiggle-error").first).to_be_attached()
    press(bench, "Fix: skill")
    expect(source).to_have_value('amend tend\n  add DM luck "🎲": skill\n')
    expect(bench.locator("#problems")).to_have_text("No problems.")
    bench.locator("#painted span", has_text="tend").hover(force=True)
    expect(bench.locator("#word-help")).to_contain_text("throw 2D for 8+")
    press(bench, "Go to definition")
    expect(bench.locator("#subject h2")).to_have_text("Tend a plant")

    source.focus()
    bench.keyboard.press("Escape")
    bench.keyboard.press("Tab")
    expect(source).not_to_be_focused()


def test_pointing_waits_while_the_text_is_broken(bench):
    point_at(bench, "tend")
    press(bench, "-1")
    press(bench, "Remove")
    expect(bench.locator("#subject .removed")).to_contain_text("removed by house")
    bench.fill("#source", "amend")
    expect(bench.locator("#subject-fault")).to_contain_text("Mend the problems")
    press(bench, "Undo")
    press(bench, "8+")
    bench.keyboard.type("7\n")
    expect(bench.locator("#source")).to_have_value("amend tend\n  remove DM tall\n  replace throw 2D for 7+\n")


def test_a_scene_follows_its_house_rule_to_a_new_name(visit):  # noqa: F811
    run("scene new s.yaml")
    with visit("--scene", "s.yaml") as page:
        page.get_by_role("link", name="Workbench").click()
        expect(page.locator("#open-file")).to_have_value("house.rules")
        page.fill("#source", NIGHT)
        press(page, "Use in play")
        expect(page.locator("#save-state")).to_have_text("Saved, and in play")
        page.fill("#file-name", "night (1)")
        press(page, "Rename")
        expect(page.locator("#open-file")).to_have_value("night (1).rules")
        assert "night (1).rules" in Path("s.yaml").read_text() and "house.rules" not in Path("s.yaml").read_text()
        press(page, "Delete")
        expect(page.locator("#conflict")).to_contain_text("is deleted")
        assert ".rules" not in Path("s.yaml").read_text()


def test_the_form_says_what_the_scene_fills_in(visit):  # noqa: F811
    run("scene new s.yaml --example evening")
    with visit("--scene", "s.yaml") as page:
        for name in ("Act: kane", "Target: squad1"):
            page.get_by_role("button", name=name, exact=True).click()
        page.select_option("#inputs [name=range]", "long")
        page.get_by_role("link", name="Workbench").click()
        weapon, behind = (page.locator(f"#bench-inputs [name={name}] option:checked") for name in ("weapon", "behind"))
        expect(weapon).to_have_text("Autorifle (filled in)")
        expect(behind).to_have_text("Fort (filled in)")
        page.select_option("#bench-inputs [name=who]", "mira")
        expect(weapon).to_have_text("Submachine gun (filled in)")


EXAMPLES = """examples:
  # Mine
  - {name: "Tend a plant: Success.", roll: tend, inputs: target=oak, dice: "4, 5", result: success}
  - {name: a gone input, roll: tend, inputs: target=oak luck=1, dice: "4, 4", result: success}
  - {name: a six, roll: tend, inputs: target=oak, dice: "6, 6", result: success}
"""


def test_an_example_that_is_out_of_date_is_recorded_again_or_dropped(bench):
    write("house.examples.yaml", EXAMPLES)
    # 9, less 1 for a tall plant, now fails, and that takes one more die for the weather.
    saved(bench, "amend tend\n  replace throw 2D for 9+\n")
    press(bench, "Download")
    expect(bench.locator("#conflict")).to_contain_text("under Examples")
    rows = bench.locator("#example-list li")
    expect(rows).to_contain_text(["Fails", "no input called luck", "Passes"])
    press(bench, "Record again")
    expect(rows.first).to_contain_text(re.compile(r"Tend a plant: Failure.*dice 4 5 \dPasses"))
    bench.once("dialog", lambda dialog: dialog.accept())
    rows.nth(1).get_by_role("button", name="Drop").click()
    expect(rows).to_contain_text(["Failure", "a six"])
    expect(rows).to_have_count(2)
    with bench.expect_download():
        press(bench, "Download")
    assert "# Mine" in Path("house.examples.yaml").read_text()

    for left in (1, 0):
        bench.once("dialog", lambda dialog: dialog.accept())
        rows.first.get_by_role("button", name="Drop").click()
        expect(rows).to_have_count(left)
    with bench.expect_download():
        press(bench, "Download")


def test_examples_go_and_come_back_with_their_house_rule(bench):
    examples = Path(write("house.examples.yaml", EXAMPLES))
    saved(bench, KINDER)
    press(bench, "Delete")
    expect(bench.locator("#conflict")).to_contain_text("Its examples are kept in house.examples.yaml.bak.")
    assert not examples.exists()
    press(bench, "Bring it back")
    bench.get_by_text("Examples", exact=True).click()
    expect(bench.locator("#example-list li")).to_have_count(3)
    assert examples.read_text() == EXAMPLES and not list(Path().glob("*.bak"))

    press(bench, "Delete")
    expect(bench.locator("#example-list")).to_contain_text("None yet")
    saved(bench, "amend tend\n  replace throw 2D for 12+\n")
    with bench.expect_download():
        press(bench, "Download")
    assert Path("house.examples.yaml.bak").read_text() == EXAMPLES

    write("other.examples.yaml", EXAMPLES)
    bench.fill("#file-name", "other")
    press(bench, "Rename")
    expect(bench.locator("#conflict")).to_contain_text("already a file called other.examples.yaml")
