"""The page's three flows, in a real browser."""

import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from helpers import GARDEN, answer, pack, run, write
from serving import served

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("THROWBOOK_NO_SKIPS") else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=["--disable-background-networking", "--disable-quic"]
        )


@pytest.fixture
def visit(browser):
    @contextmanager
    def open_page(*options, width=1400):
        with served(*options) as url, browser.new_context(viewport={"width": width, "height": 900}) as context:
            page, faults = context.new_page(), []
            page.on("pageerror", faults.append)
            page.on("console", lambda message: message.type == "error" and faults.append(message.text))
            page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
            page.goto(url)
            expect(page.locator("#in-use")).not_to_be_empty()
            yield page
            assert faults == []

    return open_page


def choose(page, search, **inputs):
    page.evaluate("document.activeElement.blur()")
    page.keyboard.press("/")
    page.keyboard.type(search)
    page.keyboard.press("Enter")
    for name, value in inputs.items():
        page.select_option(f"#inputs [name={name}]", value)


def throw(page, purpose, faces):
    page.get_by_label(f"Throw {purpose}").fill(faces)
    page.keyboard.press("Enter")


def test_play(visit):
    run("scene new s.yaml")
    run("scene add s.yaml raft air_raft")
    with visit("--scene", "s.yaml") as page:
        choose(page, "attack", weapon="autorifle", target="raft", range="medium")
        miss = page.get_by_role("row", name=re.compile("^Miss"))
        expect(miss).to_contain_text("5/18")
        page.get_by_label("Skills autorifle").fill("1")
        expect(miss).to_contain_text("1/6")

        page.get_by_role("button", name="Use real dice").click()
        throw(page, "2D for Attack", "4 6")
        throw(page, "2D for Surface Damage", "77")
        expect(page.locator("#roll-fault")).to_contain_text("from 1 to 6")
        throw(page, "2D for Surface Damage", "56")
        throw(page, "2D for Internal Damage", "4,4")
        expect(page.locator("#headline")).to_contain_text("Electronics destroyed")
        expect(page.locator("#trace")).to_contain_text("read as 12")
        expect(page.locator("#cards")).to_contain_text("electronics damaged")
        page.get_by_role("button", name="Undo").click()
        expect(page.locator("#cards")).not_to_contain_text("electronics damaged")

        page.get_by_role("button", name="Roll attack again").click()
        expect(page.locator("#log details")).to_have_count(2)

        page.get_by_role("button", name="Add a thing").click()
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Name").fill("mira")
        dialog.get_by_label("What it is").select_option("character")
        dialog.get_by_label("DEX").fill("10")
        dialog.get_by_role("button", name="Add").click()
        page.get_by_role("button", name="Edit raft").click()
        dialog.get_by_label("Add to Occupants").select_option("mira")
        dialog.get_by_role("button", name="Save").click()
        expect(page.locator("#cards")).to_contain_text("occupants: occupant 1, mira")
        assert answer("scene show s.yaml")["things"]["raft"]["occupants"][1]["DEX"] == 10

        run("scene set s.yaml mira.dead=yes")
        expect(page.locator("#cards")).to_contain_text("dead")


def test_variants(visit):
    write("a.rules", "amend attack\n  replace throw 2D for 7+")
    write("b.rules", "amend attack\n  replace throw 2D for 9+")
    with visit() as page:
        choose(page, "attack", weapon="smg", target="air_raft", range="short")
        page.get_by_role("link", name="Variants").click()
        page.get_by_label("Technology and penetration").check()
        effect = page.locator("#variants-effect")
        expect(effect.get_by_role("row").nth(1)).to_have_text("No effect0%83.33%+83.33")
        expect(effect).to_contain_text("DM lower_TL")
        page.get_by_label("Technology and penetration").uncheck()
        expect(effect).to_contain_text("No rule changes.")
        page.get_by_role("checkbox", name="a.rules").check()
        expect(effect).to_contain_text("throw 2D for 7+")
        page.get_by_role("checkbox", name="b.rules").click()
        expect(page.locator("#tick-fault")).to_contain_text("both change the target of attack")
        expect(page.get_by_role("checkbox", name="b.rules")).not_to_be_checked()
        page.get_by_label("first version").check()
        expect(page.locator("#banners")).to_contain_text("is a reconstruction")


def test_workbench(visit):
    kinder = "amend tend\n  replace throw 2D for 7+\n"
    with visit("--rules", pack("garden", GARDEN)) as page:
        choose(page, "tend")
        page.get_by_role("link", name="Workbench").click()
        source, success = page.locator("#source"), page.locator("#workbench-effect").get_by_role("row", name="Success")
        source.fill("# Kinder\namend tned\n  add DM a: 1")
        expect(page.locator("#problems")).to_contain_text("Line 2 There is no tned to amend. Did you mean tend?")
        source.fill(kinder)
        expect(success).to_contain_text("41.67%58.33%")
        page.get_by_role("button", name="Save").click()
        page.get_by_role("button", name="Use in play").click()
        expect(page.locator("#save-state")).to_have_text("Saved, and in play")
        assert Path("house.rules").read_text() == kinder

        write("house.rules", kinder.replace("7", "6"))
        expect(source).to_have_value(kinder.replace("7", "6"))
        # In one step, since the empty file in between would load, and be the last good rules.
        Path(write("house.new", "amend tend\n  replace thorw")).replace("house.rules")
        expect(page.locator("#banners")).to_contain_text("the last good rules are still in use")
        page.get_by_role("link", name="Play").click()
        expect(page.get_by_role("table", name="Odds", exact=True)).to_contain_text("13/18")

        page.get_by_role("link", name="Workbench").click()
        source.fill("# mine")
        write("house.rules", "# theirs")
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("#conflict")).to_contain_text("# theirs")
        assert Path("house.rules").read_text() == "# theirs"
        page.get_by_role("button", name="Overwrite it with mine").click()
        expect(page.locator("#save-state")).to_contain_text("Saved")
        assert Path("house.rules").read_text() == "# mine"


def test_any_pack_in_a_narrow_window_with_its_text_as_text(visit):
    nasty = "<img src=x onerror=alert(1)>"
    with visit(
        "--rules", pack("garden", GARDEN.replace("Tend a plant", nasty).replace("Old oak", nasty)), width=360
    ) as page:
        page.get_by_role("button", name="Start a scene").click()
        expect(page.locator("#log")).to_contain_text("Start the scene")
        choose(page, "tend", target="oak")
        page.get_by_role("button", name="Roll", exact=True).click()
        expect(page.locator("#trace")).to_contain_text(nasty)
        for view in ("Variants", "Workbench", "Play"):
            page.get_by_role("link", name=view).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("main img").count() == 0
        assert (
            page.evaluate(
                "[...document.querySelectorAll('input, select, textarea')].filter(c => !c.labels.length && !c.ariaLabel).length"
            )
            == 0
        )


GAME = """
die tilt: -1, 0, 1
choice token: coin, gem

procedure haggle
  let offer = 1D1000
  ask extra: number from 0 to 5 = 1 "The offer is {offer}. How much more?"
  ask deal: flag = yes "Shake on it?"
  result offer + extra if deal else 0

procedure sway
  given blow: dice
  given held: list of token
  result 2D(tilt) + blow + count of (held where it is gem)
"""


def test_questions_in_mid_roll_keep_the_dice(visit):
    run(f"scene new s.yaml --rules {pack('game', GAME)}")
    with visit("--scene", "s.yaml") as page:
        choose(page, "haggle")
        expect(page.locator("#odds")).to_contain_text("extra was answered by its default")
        page.get_by_role("button", name="Roll", exact=True).click()
        page.get_by_label("How much more?").fill("9")
        offer = int(re.search(r"\d+", page.locator("#question").inner_text())[0])
        page.keyboard.press("Enter")
        expect(page.locator("#roll-fault")).to_contain_text("from 0 to 5")
        page.get_by_label("How much more?").fill("4")
        page.keyboard.press("Enter")
        expect(page.get_by_label("Shake on it?")).to_have_value("yes")
        page.get_by_role("button", name="Answer").click()
        expect(page.locator("#headline")).to_have_text(f"Haggle: {offer + 4}.")
        expect(page.locator("#log details")).to_have_count(1)


def test_dice_of_every_sort(visit):
    with visit("--rules", pack("game", GAME)) as page:
        choose(page, "sway")
        page.get_by_label("Blow").fill("1d4+10")
        for _ in range(2):
            page.get_by_label("Add to Held").select_option("gem")
        page.get_by_role("button", name="Use real dice").click()
        throw(page, "2D(tilt)", "-1 -1")
        throw(page, "1D4", "3")
        expect(page.locator("#headline")).to_have_text("Sway: 13.")

        choose(page, "4d6kh3")
        expect(page.get_by_role("row", name=re.compile("^18"))).to_contain_text("7/432")
        page.get_by_role("button", name="Use real dice").click()
        throw(page, "4D", "6152")
        expect(page.locator("#trace")).to_contain_text("6 [1 dropped] 5 2 = 13")
