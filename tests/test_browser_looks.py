"""Each state of the page passes axe-core, fits its window and keeps its words whole."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from test_browser import browser, choose, throw, visit  # noqa: F401
from test_browser_form import box, example, press

# ruff: noqa: F811

BROKEN_WORDS = """() => {
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) {
    if (texts.currentNode.parentElement.closest("pre, textarea")) continue;
    for (const word of texts.currentNode.data.matchAll(/[a-z]+/gi)) {
      const range = new Range();
      range.setStart(texts.currentNode, word.index);
      range.setEnd(texts.currentNode, word.index + word[0].length);
      if (new Set([...range.getClientRects()].map((each) => each.top)).size > 1) broken.push(word[0]);
    }
  }
  return broken;
}"""


def states(page):
    yield "start"
    press(page, "Act: dov")
    press(page, "Target: car1")
    box(page, "range").select_option("long")
    expect(page.locator("#odds table")).to_be_visible()
    press(page, "Use real dice")
    throw(page, "2D", "66")
    expect(page.locator("#steps li")).to_have_count(1)
    yield "dice"
    page.locator("#dm").fill("-30")
    press(page, "Roll")
    expect(page.locator("#log details")).to_have_count(1)
    press(page, "Undo")
    expect(page.locator("#undone")).to_be_visible()
    expect(page.locator("#odds")).to_have_attribute("aria-busy", "false")
    yield "undone"
    press(page, "Edit car1")
    yield "edit"
    page.keyboard.press("Escape")
    for view in ("Variants", "Workbench"):
        page.get_by_role("link", name=view).click()
        expect(page.locator(f"#{view.lower()}-effect")).to_have_attribute("aria-busy", "false")
        yield view


@pytest.mark.parametrize(("width", "scheme"), [(320, "light"), (1366, "dark")])
def test_every_state(visit, width, scheme):
    with visit(*example("evening"), width=width) as page:
        page.emulate_media(color_scheme=scheme)
        for state in states(page):
            found = Axe().run(page).response["violations"]
            assert [(each["id"], node["html"]) for each in found for node in each["nodes"]] == [], state
            assert page.evaluate("document.documentElement.scrollWidth") <= width, state
            assert page.evaluate(BROKEN_WORDS) == [], state


def test_the_roll_bar_never_covers_the_box_in_focus(visit):
    with visit() as page:
        page.set_viewport_size({"width": 1366, "height": 650})
        choose(page, "attack", weapon="autorifle", target="air_raft", range="long")
        expect(page.get_by_label("Skills autorifle")).to_be_visible()
        page.evaluate("scrollTo(0, 0)")
        box(page, "who").focus()
        expect(box(page, "who")).to_be_focused()
        last = box(page, "from").bounding_box()
        assert last["y"] + last["height"] > page.locator("#roll-bar").bounding_box()["y"]
        while (focused := page.locator("#inputs :focus")).count():
            place = focused.bounding_box()
            assert place["y"] + place["height"] <= page.locator("#roll-bar").bounding_box()["y"]
            page.keyboard.press("Tab")
