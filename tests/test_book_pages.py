"""How many pages of A4 each product takes, when Chromium prints it."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

import throwbook
from helpers import draft
from throwbook.present.book.printing import as_html, changes_as_html

HOUSE_RULES = """
amend attack
  replace throw for 9+
  add given night: flag = no
  add DM night: -1 if night
  remove DM evading
amend critical_damage
  replace 1 knocked_out
  add 2 fire "Fire breaks out"
    set target.burning = yes
amend vehicle
  add burning: flag = no
amend air_raft
  replace TL = 9
amend damage_matrix
  replace cell small_arms, light = surface
replace value crew_hit_damage = 4D
remove repair_power_plant
"""
EVERY_TASK = "amend every task\n  add succeed if natural is 12\n  add fail if natural is 2"


@pytest.fixture(scope="module")
def pages():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("THROWBOOK_NO_SKIPS") else pytest.skip)("Chromium is not on the PATH.")
    with sync_playwright() as playwright:
        arguments = ["--disable-background-networking", "--disable-quic"]
        page = playwright.chromium.launch(executable_path=chromium, args=arguments).new_page()

        def count(html):
            page.set_content(html)
            pdf = page.pdf(prefer_css_page_size=True)
            sizes = {(round(float(x)), round(float(y))) for x, y in re.findall(rb"/MediaBox \[0 0 (\S+) (\S+)\]", pdf)}
            assert sizes == {(595, 842)}
            return len(re.findall(rb"/Type /Page\b", pdf))

        yield count


def test_the_book_is_at_most_16_pages(pages, classic):
    assert 4 < pages(as_html(classic)) <= 16


def test_the_screen_is_at_most_4_pages(pages, classic):
    assert 1 < pages(as_html(classic, True)) <= 4


def test_the_screen_has_room_for_the_five_house_rules(pages):
    overlays = ["natural-rolls", "wound-dm", "luck-points", "ammunition", "boon-and-bane"]
    assert pages(as_html(throwbook.load(overlays=overlays), True)) <= 4


def test_the_handout_is_one_page(pages, classic):
    overlays = [draft(HOUSE_RULES, "grit.rules"), draft(EVERY_TASK, "sure.rules"), "called-shots", "tech-penetration"]
    assert pages(changes_as_html(classic, throwbook.load(overlays=overlays))) == 1
