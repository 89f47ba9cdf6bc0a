"""The words of the bundled packs."""

import re
from functools import cache

import pytest

import throwbook
from helpers import draft
from throwbook.base.nodes import find_all
from throwbook.packs.files import bundled_names
from throwbook.packs.names import RULES
from throwbook.packs.words import words_for
from throwbook.present.book.printing import as_markdown
from throwbook.present.book.reading import prose_text
from throwbook.syntax import tree

HOUSE_RULES = ("natural-rolls", "wound-dm", "luck-points", "ammunition", "boon-and-bane")
TUTORIAL = "low-tide"


def plain(ruleset, screen=False):
    text = re.sub(r"\[([^][]*)\]\(#[\w-]+\) \([\d.]+\)", r"\1", as_markdown(ruleset, screen))
    return re.sub(r"\\|\*\*|\[\^\d+\]", "", text)


def power_plant_row(ruleset):
    return re.search(r"\| 11 \| Power plant hit.*", plain(ruleset, True))[0]


@cache
def with_house_rules():
    return throwbook.load(overlays=HOUSE_RULES)


@pytest.mark.parametrize("name", sorted(set(bundled_names()) - {TUTORIAL}))
def test_every_rule_that_can_be_rolled_has_words(name):
    ruleset = throwbook.load(name)
    bare = [
        each.name
        for each in ruleset.definitions
        if each.sort in RULES
        and not each.helper
        and not any(
            (words := words_for(line, "reads")) and words.text
            for line in find_all(tree.Line, ruleset.written(each).definition)
        )
    ]
    assert bare == []


def test_no_bookkeeping_is_read_aloud(classic):
    everything = throwbook.load(overlays=["personal-combat", "called-shots", "tech-penetration"])
    for ruleset in (classic, everything):
        assert re.findall(r"(?m)^ *- (?:Let |Set |Follow |Only if|Not if|The result is|“).*", plain(ruleset)) == []


def test_a_power_plant_hit_can_be_played_from_the_screen(classic):
    # The post: a save of 8+, at +1 for END 8+, against 3D, and a landing on 10+.
    assert re.search(r"2D for 8\+ \(\+1 with END 8\+\) or takes 3D.*forced landing on 10\+", power_plant_row(classic))
    landing = plain(classic, True).partition("Forced landing\n")[2].partition("Destroyed\n")[0]
    assert all(part in landing for part in ("Critical Damage", "driver's skill", "-2 flyer's", "+2 DEX 10+"))


def test_the_words_follow_a_house_rule():
    text = "replace value failed_save_damage = 5D\nreplace value speed_per_hit = 30"
    ruleset = throwbook.load(overlays=[draft(text)])
    assert "or takes 5D" in power_plant_row(ruleset) and "loses 30 (changed by test)%" in plain(ruleset)


@pytest.mark.parametrize("screen", [False, True])
def test_what_amend_every_adds_is_told_once(screen):
    text = plain(with_house_rules(), screen).partition("\n## Packs")[0]
    first = text.partition("\n## 1 Throughout")[2].partition("\n## 2 ")[0]
    for words in ("natural 12 always", "-1 if wounded", "Use a luck point", "drop the lowest 1"):
        assert (text.count(words), first.count(words)) == (1, 1)
    assert re.search(r"Except [^\n]*Avoid injury[^\n]*\n- DM -1 if wounded", first)


def test_a_rule_that_is_shown_alone_keeps_those_lines():
    ruleset = with_house_rules()
    assert "-1 if wounded" in prose_text(ruleset, ruleset.rule("lay_gas"))
    assert "or takes 3D" in power_plant_row(ruleset)


def test_a_rule_in_which_that_line_was_changed_again_tells_its_own():
    text = "amend every task\n  add DM cold: -1\namend lay_gas\n  replace DM cold: -3"
    screen = plain(throwbook.load(overlays=[draft(text)]), True)
    assert screen.count("-1 for cold") == 1 and "Except “Fire gas rounds”." in screen
    assert "-3 for cold" in screen.partition("Fire gas rounds\n")[2].partition("##")[0]


def test_a_kinds_words_outlast_a_new_field_but_hide_no_new_rule():
    text = "amend side\n  add tired: flag = no\n  add when rests: tired\n    set tired = no"
    ruleset = throwbook.load(overlays=[draft(text)])
    assert "The party, or those whom it meets." in plain(ruleset) and "no longer tired" in plain(ruleset, True)


def test_presets_with_too_many_columns_go_on_in_a_second_table():
    screen = plain(throwbook.load(overlays=["personal-combat"]), True)
    assert re.findall(r"(?m)^\| Revolver .*", screen) == [
        "| Revolver | small arms | light | 4 | revolver | +1 | +2 | -3 | -5 | — | 7 | -2 | 9 | +1 |",
        "| Revolver | 3D | +1 | +1 | -1 | -3 | +1 | -1 | -5 |  |",
    ]
    assert "The figures for damage and armor DMs. (changed by personal-combat)" in screen
