"""The files in released/ were written by the first release, and are never regenerated. shown.json is what it showed."""

import json
import shutil
from fractions import Fraction
from pathlib import Path

import pytest

import throwbook
from helpers import ROOT, answer, run, write

ENTRIES_THAT_STAND = 10


@pytest.fixture(autouse=True)
def _released(_in_scratch_folder, monkeypatch):
    shutil.copytree(ROOT / "tests/released", ".", dirs_exist_ok=True)
    monkeypatch.setenv("THROWBOOK_SCENE", "evening.yaml")


def things():
    return answer("scene show")["things"]


def text():
    return Path("evening.yaml").read_text()


def edit(old, new):
    assert old in text()
    write("evening.yaml", text().replace(old, new))


def holds(now, then):
    """Packs may gain fields, and lose none."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], value) for key, value in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


def test_the_scene_opens_whole():
    shown = answer("scene show")
    assert holds(shown["things"], json.loads(Path("shown.json").read_text())["things"])
    assert {"called-shots", "house-rules"} <= set(shown["packs"])
    assert not [notice for notice in shown.get("notices", ()) if "no loaded pack" in notice]


def test_the_log_opens_whole():
    lines = Path("evening.yaml.log").read_text().splitlines()
    assert answer("scene log")["log"] == [json.loads(line) for line in lines]
    assert "Everyone aboard is hit." in run("scene log") and "Everyone aboard is hit." in run("scene log --markdown")


@pytest.mark.parametrize("by_hand", ["", "# The fourth evening\n"])
def test_every_entry_is_undone_and_redone(by_hand):
    write("evening.yaml", edited := by_hand + text())
    run("scene undo 3")
    assert (things()["jo"]["wounds"], things()["car"]["occupants"][0]["dead"], "cop" in things()) == (0, False, True)
    assert run("scene undo 99").count("Undid") == ENTRIES_THAT_STAND - 3
    assert (things(), "house-rules" in text()) == ({}, False)
    run("scene redo 99")
    assert text() == edited


def test_its_last_roll_can_be_repeated():
    run("scene undo 2")
    assert (
        answer("scene again critical_damage --dice 5,1,1,6,6,1,1,1,1,1,1")["state"]["target"]["status"] == "destroyed"
    )


def test_undo_stops_at_a_thing_renamed_since():
    run("scene undo 2")
    write("evening.yaml", renamed := text().replace("jo", "joanna"))
    assert "jo has been renamed" in run("scene undo", 1)
    assert text() == renamed


def test_a_new_name_does_not_capture_its_nested_preset():
    run("scene add tank tank")
    assert (things()["tank"]["breaches"], things()["hunt"]["quarry"]["breaches"]) == (0, 2)


def test_the_pack_checks_clean_and_passes_its_example(monkeypatch):
    monkeypatch.delenv("THROWBOOK_SCENE")
    assert throwbook.check("house-rules") == []
    assert "1 " in run("test house-rules")


@pytest.mark.parametrize("file", ["garden.rules", "garden.rules.json"])
def test_the_parsed_form_means_what_its_text_does(file):
    # An oak needs 9+, which is 10 throws of 36. Otherwise it is dry on 2 faces of 6.
    failing = Fraction(26, 36)
    expected = {"success": 1 - failing, "dry": failing / 3, "rain": failing * 2 / 3}
    assert throwbook.load(file).odds("tend", {"target": "oak"}).chances == expected
