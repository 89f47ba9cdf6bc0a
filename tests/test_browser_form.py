"""What the form shows is what is rolled."""

import re
from pathlib import Path

from playwright.sync_api import expect

from helpers import answer, run, write
from test_browser import browser, choose, throw, visit  # noqa: F401

# ruff: noqa: F811


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def box(page, name):
    return page.locator(f'#inputs [name="{name}"]')


def odds_of(page, result):
    return page.get_by_role("table", name="Odds", exact=True).get_by_role("row", name=re.compile(f"^{result}"))


def example(name):
    run(f"scene new s.yaml --example {name}")
    return "--scene", "s.yaml"


def test_a_form_starts_clean_and_folds_no_input_away(visit):
    with visit(*example("chase")) as page:
        choose(page, "attack", who="cop", weapon="autorifle", target="raft")
        expect(box(page, "range").locator("option:checked")).to_have_text("Long (filled in)")
        expect(box(page, "from").locator("option:checked")).to_have_text("Patrol (filled in)")
        box(page, "range_DM").fill("9")
        choose(page, "observed fire")
        expect(box(page, "caliber")).to_be_visible()
        expect(box(page, "target")).to_be_visible()
        choose(page, "attack")
        expect(box(page, "range_DM")).to_have_value("")
        expect(box(page, "who")).to_have_value("cop")
        choose(page, "chase round")
        expect(box(page, "chase")).to_have_value("hunt")


def test_a_cleared_box_shows_what_then_counts(visit):
    with visit() as page:
        choose(page, "attack", weapon="autorifle", target="air_raft", range="medium")
        skill = page.get_by_label("Skills autorifle")
        skill.fill("1")
        expect(odds_of(page, "Miss")).to_contain_text("1/6")
        box(page, "range_DM").focus()
        box(page, "range").select_option("medium")
        skill.fill("")
        expect(odds_of(page, "Miss")).to_contain_text("5/18")
        assert skill.get_attribute("placeholder") != "1"


def test_an_edit_to_a_card_wins_over_the_form(visit):
    with visit(*example("chase")) as page:
        choose(page, "attack", who="cop", weapon="autorifle", target="raft")
        page.get_by_text("More inputs").click()
        page.get_by_label("Set another field").select_option("target.TL")
        box(page, "target.TL").fill("7")
        page.get_by_text("More inputs").click()
        expect(box(page, "target.TL")).to_be_visible()
        press(page, "Edit raft")
        page.get_by_role("dialog").get_by_label("TL", exact=True).fill("12")
        press(page, "Save")
        expect(page.locator("#cards")).to_contain_text("TL 12")
        press(page, "Roll")
        expect(page.locator("#log details")).to_have_count(1)
        assert answer("scene show s.yaml")["things"]["raft"]["TL"] == 12


def test_an_input_of_a_pack_that_is_off_is_gone(visit):
    write("luck.rules", "amend lay_smoke\n  add given luck: number = 0\n  add DM lucky: luck\n")
    with visit() as page:
        for on in (True, False):
            page.get_by_role("link", name="Variants").click()
            page.get_by_role("checkbox", name="luck.rules").set_checked(on)
            page.get_by_role("link", name="Play").click()
            if on:
                choose(page, "lay smoke")
                box(page, "luck").fill("3")
        expect(box(page, "luck")).to_have_count(0)
        press(page, "Roll")
        expect(page.locator("#trace")).to_be_visible()


def test_your_own_dm_counts_again_and_under_variants(visit):
    with visit(*example("chase")) as page:
        choose(page, "attack", who="cop", weapon="autorifle", target="raft")
        page.locator("#dm").fill("-30")
        press(page, "Roll")
        press(page, "Roll attack again, DM -30")
        expect(page.locator("#log summary")).to_have_text([re.compile("cop.*raft.*DM -30: Miss")] * 2)
        page.get_by_role("link", name="Variants").click()
        expect(page.locator("#variants-effect").get_by_role("row", name="Miss")).to_contain_text("100%100%")


def test_a_preset_is_not_the_card_of_its_name(visit):
    run("scene new s.yaml")
    with visit("--scene", "s.yaml") as page:
        choose(page, "critical damage", target="speeder")
        run("scene add s.yaml Speeder atv")
        expect(page.locator("#cards")).to_contain_text("Speeder")
        before = answer("scene show s.yaml")["things"]
        expect(box(page, "target").locator("optgroup[label=Presets] option:checked")).to_have_text("Speeder")
        press(page, "Roll")
        expect(page.locator("#trace")).to_contain_text("not in the scene")
        assert answer("scene show s.yaml")["things"] == before


def test_real_dice_tell_whose_throw_it_is_go_back_and_follow_the_form(visit):
    with visit(*example("chase")) as page:
        choose(page, "chase round")
        press(page, "Use real dice")
        expect(page.locator("#dice-prompt")).to_contain_text("(patrol)")
        throw(page, "2D", "43")
        expect(page.locator("#dice-prompt")).to_contain_text("(raft)")
        expect(page.locator("#steps")).to_contain_text("(patrol) 4 3")
        press(page, "Back")
        expect(page.locator("#steps li")).to_have_count(0)
        throw(page, "2D", "65")
        expect(page.locator("#steps")).to_contain_text("6 5")
        box(page, "pursuer_tries").select_option("open")
        expect(page.locator("#roll-fault")).to_contain_text("You had thrown 6 5.")
        expect(page.locator("#faces")).to_be_hidden()
        expect(page.locator("#log details")).to_have_count(0)


def test_a_double_click_counts_once(visit):
    with visit(*example("chase")) as page:
        press(page, "2D6")
        for rolls in (1, 2):
            page.locator("#roll").dblclick(delay=300)
            expect(page.locator("#log details")).to_have_count(rolls)
        page.locator("#undo").dblclick(delay=300)
        expect(page.locator("#log .mark")).to_have_count(1)
        assert len(Path("s.yaml.log").read_text().splitlines()) == 4


def test_a_fault_points_at_its_box(visit):
    with visit() as page:
        choose(page, "attack", weapon="autorifle", target="air_raft")
        press(page, "Roll")
        expect(page.locator("#roll-fault")).to_have_text("Fill in Range.")
        expect(box(page, "range")).to_be_focused()
        expect(box(page, "range")).to_have_attribute("aria-invalid", "true")
        choose(page, "attack", weapon="hmg", range="long")
        expect(page.locator("#odds")).to_contain_text("Range DM")
        expect(box(page, "range_DM")).to_have_attribute("aria-invalid", "true")


def test_the_search_and_reading_a_rule(visit):
    with visit() as page:
        for word, rule in {"observer": "observed_fire", "bombproof": "bomb_proof", "shoot": "attack"}.items():
            page.locator("#search").fill(word)
            expect(page.locator("#matches").get_by_text(rule, exact=True)).to_be_visible()
        page.locator("#matches").get_by_text("attack", exact=True).click()
        page.get_by_text("Read the rule").click()
        expect(page.locator("#rule-lines")).to_contain_text("Throw 2D")
        expect(page.locator("#rule-lines")).not_to_contain_text("task attack")
        page.get_by_label("Show its source").check()
        expect(page.locator("#rule-lines")).to_contain_text("task attack")


def test_a_roll_is_repeated_at_the_new_range(visit):
    with visit(*example("chase")) as page:
        run("roll chase_round hunt --dice 6,6,1,1 --scene s.yaml")
        run("roll attack cop raft autorifle medium --dm -30 --scene s.yaml")
        run("scene set s.yaml hunt range=short")
        expect(page.locator("#cards")).to_contain_text("at short range")
        choose(page, "attack")
        page.locator("#dm").fill("-30")
        page.locator("#again").click()
        expect(page.locator("#trace")).to_contain_text("Range was not given, so it is short")
        expect(page.locator("#trace")).to_contain_text("range: medium is not repeated")


def test_an_input_that_is_gone_is_said_to_come_from_the_last_roll(visit):
    scene = example("chase")
    run("roll attack cop raft autorifle long boon=yes --with boon-and-bane --dm -30 --scene s.yaml")
    run("scene set s.yaml hunt range=short")
    with visit(*scene) as page:
        page.locator("#again").click()
        expect(page.locator("#roll-fault")).to_contain_text("The last roll was given boon=yes.")
        page.locator("#words").fill("")
        press(page, "Roll")
        expect(page.locator("#trace")).to_contain_text("so it is short")


def test_a_question_comes_under_its_own_rule(visit):
    scene = example("chase")
    run("scene packs s.yaml --with luck-points")
    run("scene set s.yaml cop luck=1")
    with visit(*scene) as page:
        choose(page, "attack", who="cop", weapon="autorifle", target="raft")
        page.locator("#dm").fill("-30")
        press(page, "Roll")
        expect(page.locator("#so-far")).to_have_text(re.compile("^Attack a vehicle"))
        expect(page.locator("#so-far")).not_to_contain_text("Remember a range")
