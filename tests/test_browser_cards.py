"""Play from the cards, and what the page remembers."""

import re
from pathlib import Path

from playwright.sync_api import expect

from helpers import answer, run, write
from test_browser import browser, throw, visit  # noqa: F401
from test_browser_form import box, example, press

# ruff: noqa: F811


def test_an_attack_takes_three_clicks_and_is_remembered(visit):
    with visit() as page:
        press(page, "Chase")
        expect(page.locator("#cards")).to_contain_text("patrol")
    run("scene set scene.yaml cop.weapon=autorifle")
    with visit() as page:
        press(page, "Act: cop")
        press(page, "Target: raft")
        # A hit could stop to ask a question.
        page.locator("#dm").fill("-30")
        press(page, "Roll")
        expect(page.locator("#log summary")).to_contain_text(re.compile("Attack a vehicle .who: cop;.* target: raft"))
        headline = page.locator("#headline").inner_text()
        page.reload()
        expect(page.locator("#headline")).to_have_text(headline)
        expect(page.locator("#undone")).to_be_hidden()
        press(page, "Undo")
        expect(page.locator("#undone")).to_be_visible()
    with visit() as page:
        expect(page.locator("#headline")).to_have_text(headline)
        expect(page.locator("#undone")).to_be_visible()
        expect(page.locator("#log summary")).to_contain_text("Undone")
        press(page, "Redo")
        expect(page.locator("#log .mark")).to_have_count(0)


def test_a_chase_gets_a_card_and_a_squad_fires_in_turn(visit):
    with visit(*example("evening")) as page:
        for name in ("Act: car1", "Target: rover", "New chase…", "Add"):
            press(page, name)
        expect(page.locator("#cards")).to_contain_text("pursuer: car1; quarry: rover")
        expect(box(page, "chase")).to_have_value("chase")

        press(page, "Act: squad")
        press(page, "Target: kane")
        expect(page.locator("#offers [aria-pressed=true]")).to_contain_text("Shoot")
        box(page, "range").select_option("long")
        expect(page.locator("#odds")).to_contain_text("These are the odds for squad1.")
        press(page, "Use real dice")
        for member in range(1, 9):
            expect(page.locator("#dice-prompt")).to_contain_text(f"squad{member}")
            throw(page, "2D", "11")
        expect(page.locator("#headline")).to_have_text("8 rolls: miss (8).")

        page.locator("#at-hand").get_by_role("button", name="round").click()
        press(page, "Roll")
        expect(page.locator("#cards")).to_contain_text("round 2")


def test_editing_occupants_keeps_each_with_their_wounds(visit):
    run("scene new s.yaml")
    run("scene add s.yaml mira character wounds=1")
    run("scene add s.yaml car atv occupants=2 occupants.1.wounds=3 occupants.2.wounds=4")

    def wounds():
        return [each["wounds"] for each in answer("scene show s.yaml")["things"]["car"]["occupants"]]

    with visit("--scene", "s.yaml") as page:
        dialog = page.get_by_role("dialog")

        def save():
            press(page, "Save")
            expect(dialog).to_be_hidden()

        press(page, "Edit car")
        dialog.get_by_label("Add to Occupants").select_option("mira")
        dialog.get_by_label("Add to Occupants").select_option("character")
        press(page, "Move up: car: occupant 2")
        save()
        assert wounds() == [4, 3, 1, 0]
        page.get_by_text("Inside car").click()
        press(page, "Edit car: occupant 2")
        dialog.get_by_label("Wounds").fill("5")
        save()
        press(page, "Edit car")
        press(page, "Take out: car: occupant 1")
        save()
        assert wounds() == [5, 1, 0]


def test_all_of_the_log_and_an_undo_over_a_hand_edit(visit):
    run("scene new s.yaml")
    run("scene add s.yaml jo character")
    for edit in range(40):
        run(f"scene set s.yaml jo.skills.recon={edit % 4}")
    Path("s.yaml").write_text(Path("s.yaml").read_text().replace("recon: 3", "recon: 5"))
    with visit("--scene", "s.yaml") as page:
        press(page, "Show earlier entries")
        expect(page.locator("#log li")).to_have_count(42)
        press(page, "Undo")
        expect(page.locator("#scene-fault")).to_contain_text("hand edit")
        assert not re.search("--force|s.yaml", page.locator("#scene-fault").inner_text())
        press(page, "Go ahead")
        expect(page.locator("#cards")).to_contain_text("recon 2")
        expect(page.locator("#log li")).to_have_count(43)


def test_a_thing_that_a_pack_that_is_off_names_is_removed_only_on_request(visit):
    write("s.yaml", "format: 1\nthings:\n  alma: {is: character}\n  cy: {is: character, pals: [alma]}\n")
    with visit("--scene", "s.yaml") as page:
        press(page, "Edit alma")
        press(page, "Remove from the scene")
        expect(page.locator("#thing-dialog")).to_contain_text("still says alma")
        assert "--" not in page.locator("#thing-dialog [role=alert]").inner_text()
        press(page, "Go ahead")
        expect(page.locator("#thing-dialog")).to_be_hidden()
        assert [*answer("scene show s.yaml")["things"]] == ["cy"]


def test_rounds_given_to_a_weapon_that_is_filled_in_run_out(visit):
    run("scene new s.yaml --example evening --with ammunition")
    with visit("--scene", "s.yaml") as page:
        press(page, "Act: kane")
        press(page, "Target: squad1")
        box(page, "range").select_option("long")
        page.locator("#dm").fill("-20")
        page.get_by_text("More inputs").click()
        page.select_option("#another-field", "weapon.rounds")
        for given in (box(page, "weapon.rounds"), page.locator("#words")):
            given.fill("8" if given.get_attribute("type") == "number" else "weapon.rounds=8")
            for change in ("8 -> 4", "4 -> 0"):
                press(page, "Roll")
                expect(page.locator("#trace")).to_contain_text(f"rounds: {change}")


def test_an_emptied_box_is_not_saved_as_its_default(visit):
    with visit(*example("evening")) as page:
        dialog = page.get_by_role("dialog")
        press(page, "Edit dov")
        dialog.get_by_label("STR", exact=True).fill("")
        press(page, "Save")
        expect(dialog.get_by_role("alert")).to_contain_text("dov.STR takes a whole number")
    assert answer("scene show s.yaml")["things"]["dov"]["STR"] == 11
