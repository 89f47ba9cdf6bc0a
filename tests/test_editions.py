"""An original and its update, on the command line."""

import re

import throwbook
from helpers import answer, pack, run, write


def test_an_original_beneath_its_update_says_what_to_type():
    pack("first", "procedure go\n  result 1")
    write("first/pack.yaml", "name: first\noriginal_of: second")
    pack("second", "replace procedure go\n  result 2", ["first"])
    pack("other", "value x = 1")
    pack("needy", "value y = 1", ["second"])
    write("all/pack.yaml", "name: all\nrequires: [second, other]")
    told = run("roll go --rules all --with first --with needy")
    options = re.search("`(.*)`", told)[1]
    assert options == "--rules first --rules other" and "leaves out needy" in told
    assert answer(f"roll go {options}")["result"] == 1 and "edition" not in run(f"roll go {options}")
    assert throwbook.load("all", overlays=["first"]).title == "all"


def test_the_first_vehicle_rules_tell_the_usual_range_in_words():
    shown = run("show attack --with vehicle-combat-original")
    assert "the range is the one last known" in shown and "every contact" not in shown


def test_the_bundled_originals():
    (notice,) = throwbook.load(overlays=["military-skills-original"]).notices
    assert "`--rules military-skills-original --rules vehicle-combat`" in notice
    assert not any("edition" in each for each in throwbook.load(overlays=["vehicle-combat-original"]).notices)
