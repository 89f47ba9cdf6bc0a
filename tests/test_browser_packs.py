"""Editions, a friend's pack, imports and printing, in a real browser."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from helpers import GARDEN, pack, run, write
from test_browser import browser, visit  # noqa: F401

KINDER = "amend tend\n  replace throw 2D for 7+\n"


def variants(page):
    page.get_by_role("link", name="Variants").click()
    return page.locator("#variants-effect")


def row(page, title):
    return page.locator(".pack-list > li").filter(has=page.locator("label b").get_by_text(title, exact=True))


def drop(page, *paths):
    data = {"items": [], "files": [str(Path(path).resolve()) for path in paths], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": 5, "y": 5, "data": data})


def test_editions_are_chosen_compared_and_kept(visit):  # noqa: F811
    run("scene new s.yaml")
    with visit("--scene", "s.yaml") as page:
        effect = variants(page)
        row(page, "Soft skin ignores higher TL").get_by_role("checkbox").check()
        needed = row(page, "Technology and penetration")
        expect(needed.get_by_role("checkbox")).to_be_checked()
        expect(needed).to_contain_text("needed by Soft skin")

        row(page, "Military skills, by the book").get_by_role("radio").check()
        expect(page.locator("#in-use")).to_contain_text("by the book")
        assert "abstract_corrections" not in run("list --scene s.yaml")

        page.select_option("#compare-before", "military-skills-original")
        page.select_option("#compare-after", "military-skills")
        expect(effect).to_contain_text("gunner.skills.field_artillery")
        effect.get_by_label("Roll to compare").fill("abstract_corrections who.skills.forward_observer=1 unit=brigade")
        expect(effect.get_by_role("row").nth(1)).to_contain_text("is new)100%0%")
        page.select_option("#compare-before", "military-skills")
        page.select_option("#compare-after", "/in use")
        expect(effect.get_by_role("row").nth(1)).to_contain_text("is removed)0%100%")

        page.reload()
        expect(row(page, "Military skills, by the book").get_by_role("radio")).to_be_checked()


def test_a_friends_pack_gets_a_verdict(visit):  # noqa: F811
    Path("table").mkdir()
    pack("kind", KINDER, ["garden"])
    write("kind/examples.yaml", "examples:\n- {name: A seven, roll: tend, dice: [3, 4], result: nonsense}")
    shutil.make_archive("kind", "zip", ".", "kind")
    pack("harsh", KINDER.replace("7+", "11+"), ["garden"])
    with visit("--rules", pack("garden", GARDEN), "--folder", "table") as page:
        drop(page, "kind.zip", "harsh")
        expect(row(page, "kind")).to_contain_text("1 example fails, 0 pass")
        expect(row(page, "kind")).to_contain_text("Changes: Tend a plant")
        expect(row(page, "harsh")).to_contain_text("No problems. It has no examples.")
        row(page, "kind").get_by_role("checkbox").check()
        expect(row(page, "harsh")).to_contain_text("Clashes with the packs in use")
        row(page, "harsh").get_by_role("checkbox").click()
        expect(row(page, "harsh").locator("#tick-fault")).to_contain_text("both change")
        expect(row(page, "harsh").get_by_role("checkbox")).not_to_be_checked()

        write("table/torn.zip", Path("kind.zip").read_bytes()[:90])
        write("table/typo/pack.yaml", "name: typo\nrequirs: [garden]")
        expect(row(page, "torn.zip")).to_contain_text("damaged")
        expect(row(page, "typo").locator("code")).to_have_text("requirs: [garden]")
        write("table/typo/pack.yaml", "name: typo\nrequires: [garden]")
        expect(row(page, "typo")).to_contain_text("No problems.")


def test_tables_are_imported_and_printed(visit):  # noqa: F811
    write("cafés.csv", "d4,Result\n1-2,Café noir\n3-4,<b>Thé</b>\n".encode("cp1252"))
    write("kinder.rules", KINDER)
    with visit("--rules", pack("garden", GARDEN), "--with", "kinder.rules") as page:
        variants(page)
        page.set_input_files("#chosen-files", "cafés.csv")
        page.get_by_role("button", name="Import", exact=True).click()
        account = page.locator("#import-account")
        expect(account).to_contain_text('choose "Excel on Windows" under Saved by')
        expect(account).not_to_contain_text("--")
        page.get_by_label("Saved by").select_option("Excel on Windows")
        page.get_by_role("button", name="Import", exact=True).click()
        expect(account).to_contain_text("1 brought in")
        row(page, "cafés").get_by_role("checkbox").check()
        expect(page.locator("#in-use")).to_contain_text("cafés")

        page.get_by_role("link", name="Print").click()
        for what, words in (("rulebook", "Café noir"), ("screen", "Café noir"), ("handout", "House rules for garden")):
            with page.expect_popup() as opened:
                page.get_by_role("link", name=f"Open the {what}").click()
            expect(opened.value.locator("body")).to_contain_text(words)
            assert opened.value.evaluate("document.styleSheets[0].cssRules.length") > 0
            opened.value.close()
