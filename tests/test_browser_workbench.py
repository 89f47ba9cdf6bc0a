"""The Workbench, in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from helpers import GARDEN, pack, write
from test_browser import browser, visit  # noqa: F401

KINDER = "amend tend\n  replace throw 2D for 7+\n"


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
