"""The optional rules, the originals and the house rules, and what holds for every bundled pack."""

import json
import re
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

import throwbook
from helpers import ROOT, ThenOnes, answer, fault, lowest_success, net_dm, run, words
from throwbook.api.testing import run_examples
from throwbook.base.nodes import find_all
from throwbook.packs.files import bundled_names
from throwbook.packs.slots import Slot, trails
from throwbook.runtime.trace import entries
from throwbook.syntax import tree


@cache
def with_(*overlays):
    return throwbook.load(overlays=overlays)


def category(ruleset, inputs):
    trace = ruleset.roll(*words(f"vehicle_hit {inputs}"), dice=ThenOnes()).trace
    return next(entry["keys"][0] for entry in entries(trace) if entry["step"] == "lookup")


@pytest.mark.parametrize("name", bundled_names())
def test_it_checks_clean_and_its_examples_reach_every_line(name):
    findings = run_examples([name])
    assert findings.verdicts
    assert (throwbook.check(name), findings.failures, findings.unreached) == ([], [], [])


@pytest.mark.parametrize(
    ("weapon", "below", "same", "above"),
    [
        ("rifle", "harmless", "small_arms", "small_arms"),
        ("laser_rifle", "harmless", "small_arms", "support"),
        ("acr_ds", "harmless", "small_arms", "support"),
        ("pgmp", "small_arms", "support", "heavy"),
        ("fgmp", "support", "heavy", "overwhelming"),
    ],
)
def test_each_optional_rule_shifts_one_step(weapon, below, same, above):
    found = [
        category(with_("tech-penetration"), f"weapon={weapon} weapon.TL={tl} target=atv") for tl in (1, 5, 6, 7, 15)
    ]
    assert found == [below, below, same, above, above]
    assert category(with_("called-shots"), f"weapon={weapon} target=atv called_shot=yes") == above


@pytest.mark.parametrize("order", [("tech-penetration", "called-shots"), ("called-shots", "tech-penetration")])
def test_the_steps_are_summed_before_the_ends_are_checked(order):
    assert category(with_(*order), "weapon=laser_rifle target=atv called_shot=yes") == "heavy"
    assert category(with_(*order), "weapon=laser_rifle target=atv target.TL=12 called_shot=yes") == "small_arms"


@pytest.mark.parametrize(
    ("line", "needs"),
    [
        ("find_weak_spot target=afv who.INT=8", 10),
        ("find_weak_spot target=afv who.INT=9 who.skills.tactics=1", 8),
        ("attack weapon=rifle target=afv range=medium target.weak_spot_known=yes called_shot=yes", 10),
    ],
)
def test_called_shot_thresholds(line, needs):
    assert lowest_success(with_("called-shots"), line) == needs


def test_house_rules(classic):
    assert category(with_("soft-skin-no-tl"), "weapon=smg target=air_raft") == "small_arms"
    assert category(with_("soft-skin-no-tl"), "weapon=lag_he target=g_carrier target.TL=9") == "small_arms"
    one_step = with_("one-step-shift", "called-shots", "tech-penetration")
    assert category(one_step, "weapon=laser_rifle target=atv called_shot=yes") == "support"
    fast = "attack weapon=rifle target=biplane target.moving_fast=yes range=medium"
    assert (net_dm(classic, fast), net_dm(with_("stacking-speed-dms"), fast)) == (-4, -6)
    built = "spot_position target=bunker range=long target.builder_CE=2"
    assert (net_dm(classic, built), net_dm(with_("spot-builder-ce"), built)) == (0, -2)
    mined = words("mine_effect target=ground_car field.TL=15")
    # Five in six fail to bail out, and 6D of 21 or more kills the rest.
    killed = Fraction(sum(sum(faces) >= 21 for faces in product(range(1, 7), repeat=6)), 6**6)
    assert with_("mine-bail-out").odds(*mined, of="target.occupants.1.dead").chances[True] == (5 + killed) / 6


def test_the_military_original_has_no_gunner_or_scout():
    original = throwbook.load("military-skills-original")
    assert (
        lowest_success(original, "observed_fire shot=2 who.skills.forward_observer=1 gunner.skills.field_artillery=3")
        == 7
    )
    assert "no input called who" in fault(original.roll, "escape", {"range": "long", "who.skills.recon": 1}).message


@pytest.mark.parametrize(
    "command",
    [
        "list",
        "show attack",
        "roll critical_damage target=atv",
        "odds critical_damage target=atv",
        "simulate critical_damage target=atv -n 5",
        "diff --against vehicle-combat",
        "export foundry -o {}",
        "scene new {}.yaml",
        "book -o {}.md",
    ],
)
def test_the_reconstruction_is_announced(command):
    assert run(f"{command.format('a')} --rules vehicle-combat-original").count("is a reconstruction") == 1
    assert "is a reconstruction" in answer(f"{command.format('b')} --rules vehicle-combat-original")["notices"][0]


def test_the_reconstruction_only_removes():
    changes = answer("diff --with vehicle-combat-original")["changes"]
    assert {"chase_move", "chase_position", "chase_round"} <= {
        change["name"] for change in changes if change["change"] == "removed"
    }
    # All that it restates is the default range, less the chase.
    added, *wording = [line["text"] for change in changes for line in change["lines"] if line["mark"] == "+"]
    assert [each.strip() for each in wording] == ['ruling "Unless told, the range is the one last known."']
    assert added.strip().startswith("given range") and not re.search(r"\d", added)


def test_every_ruling_is_on_a_part_that_an_overlay_can_name():
    ruleset = with_("called-shots", "tech-penetration")
    for heading in ruleset.definitions:
        definition = ruleset.written(heading).definition
        nameable = [definition, *(trail[-1].node for trail in trails(Slot(definition)))]
        for part in find_all(tree.Line, definition):
            if any(note.sort == "ruling" for note in part.notes):
                assert any(part is each for each in nameable), part.at


def test_every_released_name_can_still_be_amended():
    released = json.loads((ROOT / "tests/released/names.json").read_text("utf-8"))
    ruleset = with_("called-shots", "tech-penetration")
    found = {f"{each.pack} {each.sort} {each.name}": ruleset.written(each).definition for each in ruleset.definitions}
    for name, parts in released.items():
        keys = [" ".join(trail[-1].key) for trail in trails(Slot(found[name]))]
        # A second part of one name would make an amendment ambiguous.
        assert [part for part in parts if keys.count(part) != parts.count(part)] == [], name
        # Calls give inputs by position.
        inputs = [part for part in parts if part.startswith("given ")]
        assert [key for key in keys if key in inputs] == inputs, name


def test_all_the_bundled_packs_load_together():
    assert throwbook.check(*bundled_names()) == []


def test_the_interpreter_knows_no_game():
    sources = [file for file in (ROOT / "interpreter").rglob("*") if file.suffix in (".py", ".lark", ".js", ".html")]
    assert not [
        file.name
        for file in sources
        if re.search(r"(?i)locomotion|soft_skin|gunnery|vehicle|weapon", file.read_text("utf-8"))
    ]
