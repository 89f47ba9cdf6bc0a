from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import throwbook
from helpers import GARDEN, ThenOnes, answer, codes, draft, fault, lowest_success, pack, roll, run, words, write


@pytest.fixture(autouse=True)
def _garden(_in_scratch_folder):
    pack("garden", GARDEN)


def layered(*texts):
    return throwbook.load("garden", overlays=[draft(text, f"house{number}.rules") for number, text in enumerate(texts)])


@pytest.mark.parametrize(
    ("text", "needs"),
    [
        ("amend tend\n  replace throw 2D for 6+", 7),
        ("amend tend\n  add DM luck: +2", 7),
        ("amend tend\n  replace DM tall: -3", 11),
        ("amend tend\n  remove DM tall", 8),
        ("amend Tend\n  Remove Tall", 8),
        ("amend tend\n  replace given skill: number = 2", 7),
        ("amend tend\n  add given tools: number = 3\n  add DM tools: tools", 6),
        ("amend tend\n  add limit at least 0", 8),
        ("replace value tall = 10", 8),
        ("amend oak\n  replace height = 2", 8),
        ("amend oak\n  remove height", 8),
        ("replace preset oak: plant\n  height = 2", 8),
        ("amend plant\n  add sunny: flag = yes\namend tend\n  add DM sun: +1 if target.sunny", 8),
        ("replace task tend\n  given target: plant\n  throw 2D for 4+", 4),
    ],
)
def test_changes_to_a_throw(text, needs):
    assert lowest_success(layered(text), "tend target=oak") == needs


def test_a_replaced_row_keeps_what_is_not_restated():
    ruleset = layered('amend weather\n  replace 3-4 rain\n  add 5 hail\n  replace 6 dry "Scorching"')
    rain = roll(ruleset, "weather", 4)
    assert (rain.headline, rain.state["target"]["watered"]) == ("Rain.", True)
    assert [roll(ruleset, "weather", face).headline for face in (1, 5, 6)] == ["A dry spell.", "Hail.", "Scorching."]


def test_rows_that_share_a_name_are_picked_by_range():
    assert fault(layered, "amend weather\n  remove dry").code == "ambiguous-name"
    assert roll(layered("amend weather\n  remove 6 dry\n  replace 3-6 rain"), "weather", 6).result == "rain"
    assert roll(layered("amend weather\n  replace 6 fog"), "weather", 6).result == "fog"


def test_blocks_cells_and_members():
    ruleset = layered(
        """
        amend tend
          replace on failure
            result wilted
          add to on success
            set target.state = target.state shifted by 1
        amend ripeness
          add member turning after green
        amend yield_of
          add cell turning = 1
          replace cell ripe = 5
        """
    )
    assert roll(ruleset, "tend", 1, 1).result == "wilted"
    assert roll(ruleset, "tend", 6, 6).state["target"] == {"height": 2, "state": "turning", "watered": False}
    assert [roll(ruleset, f"harvest target.state={state}").result for state in ("turning", "ripe")] == [1, 5]


def test_an_added_input_passes_between_the_rules_that_gain_it():
    ruleset = layered(
        "amend tend\n  add given dry: flag = no\namend weather\n  add given dry: flag = no\n  add DM dry: -9 if dry"
    )
    assert not roll(ruleset, "tend dry=yes", 1, 1, 4).state["target"]["watered"]


@pytest.mark.parametrize(
    ("text", "code", "line"),
    [
        ("amend tned\n  add DM a: 1", "stale-overlay", 1),
        ("amend tend\n  remove DM short", "stale-overlay", 2),
        ("amend tend\n  add DM tall: 1", "already-exists", 2),
        ("add value tall = 1", "already-exists", 1),
        ("amend weather\n  remove rain", "table-gap", 2),
        ("amend weather\n  replace 3-4 rain", "table-gap", 2),
        ("amend weather\n  add 5 hail", "table-overlap", 2),
        ("amend ripeness\n  add DM a: 1", "misplaced", 2),
    ],
)
def test_faults_are_laid_at_the_overlay(text, code, line):
    found = fault(layered, text)
    assert (found.code, found.place.file, found.place.line) == (code, "house0.rules", line)


def test_removing_what_is_needed_shows_both_places():
    found = fault(layered, "remove weather")
    assert [place.source for place in (found.place, *found.also)] == ["    do weather(target)", "remove weather"]


CLASHING = [
    ("amend tend\n  replace throw 2D for 7+", "amend tend\n  replace throw 2D for 9+"),
    ("amend tend\n  remove DM tall", "amend tend\n  replace DM tall: 1"),
    ("remove harvest", "amend harvest\n  add given n: number = 0"),
    ("replace value tall = 1", "replace value tall = 2"),
    ("replace table weather\n  given target: plant\n  roll 1D\n  1-6 a", "amend weather\n  add DM a: 1"),
    (
        "amend tend\n  add to on success\n    set target.height = 0",
        "amend tend\n  add to on success\n    set target.height = 1",
    ),
    (
        "amend tend\n  add to on success\n    set target.height = 0",
        "amend tend\n  replace on success\n    result grown",
    ),
    (
        "amend ripeness\n  add member a after green\namend yield_of\n  add cell a = 1",
        "amend ripeness\n  add member b before ripe\namend yield_of\n  add cell b = 1",
    ),
    ("amend plant\n  add age: number = 0", "amend plant\n  add age: number = 1"),
    ("amend weather\n  remove 6\n  add 6 fog", "amend weather\n  replace 6 dry"),
]


@pytest.mark.parametrize("pair", CLASHING)
def test_unrelated_packs_clash_in_either_order(pair):
    for texts in (pair, pair[::-1]):
        with pytest.raises(throwbook.ThrowbookError) as caught:
            layered(*texts)
        clash = next(found for found in caught.value.problems if found.code == "clash")
        assert {place.file for place in (clash.place, *clash.also)} == {"house0.rules", "house1.rules"}


def test_a_pack_may_change_what_one_beneath_it_changed():
    pack("first", "amend tend\n  replace throw 2D for 7+", ["garden"])
    pack("second", "amend tend\n  replace throw 2D for 5+", ["first"])
    assert lowest_success(throwbook.load("second", "first"), "tend") == 5
    assert lowest_success(throwbook.load(draft("amend tend\n  replace throw 2D for 3+"), "second"), "tend") == 3


def test_added_dms_stack_even_under_one_name():
    assert lowest_success(layered(*["amend tend\n  add DM luck: +1"] * 2), "tend") == 6


UNRELATED = [
    "amend tend\n  add DM a: 1D2",
    "amend tend\n  add DM b: -1D3\n  add given extra: number = 0",
    "amend tend\n  replace throw 2D for 9+",
    "amend tend\n  add to on success\n    set target.height = target.height * 1D",
    "amend weather\n  add to rain\n    set target.height = 1D",
    "amend weather\n  add DM c: 1D2",
    "replace value tall = 1",
]


@settings(max_examples=25)
@given(st.lists(st.sampled_from(range(len(UNRELATED))), unique=True, min_size=2), st.randoms(use_true_random=False))
def test_the_order_of_unrelated_packs_never_changes_a_result(chosen, rng):
    def outcomes(order):
        ruleset = throwbook.load(
            draft(GARDEN, "garden.rules"), overlays=[draft(UNRELATED[n], f"{names[n]}.rules") for n in order]
        )
        return [
            (each.result, each.state, each.dice) for each in (ruleset.roll("tend", seed=seed) for seed in range(12))
        ]

    names = rng.sample("abcdefghij", len(UNRELATED))
    assert outcomes(chosen) == outcomes(rng.sample(chosen, len(chosen)))


def test_a_pack_sees_its_own_names_first():
    pack("mine", "table weather\n  roll 1D\n  1-6 mine\nprocedure day\n  result weather()", ["garden"])
    ruleset = throwbook.load("mine")
    assert [roll(ruleset, name, 1).result for name in ("day", "garden:weather", "mine:weather")] == [
        "mine",
        "dry",
        "mine",
    ]
    assert "garden:weather or mine:weather" in fault(ruleset.roll, "weather").message
    assert ruleset.roll(*words("tend"), dice=ThenOnes()).trace[0]["steps"][-1]["result"] == "dry"


def test_a_bundled_name_never_displaces_someone_elses():
    pack("theirs", "procedure escape\n  result theirs")
    pack("mine", "procedure p\n  result escape()", ["theirs", "military-skills-original"])
    assert roll(throwbook.load("mine"), "p").result == "theirs"


def test_a_pack_sees_only_what_it_requires():
    pack("mine", "procedure p\n  result tall + 1")
    assert "tall" in fault(throwbook.load, "mine", "garden").message


def test_two_required_packs_with_one_name_need_the_pack_said():
    pack("other", "value tall = 8")
    assert codes(throwbook.check(pack("mine", "procedure p\n  result 0 + tall", ["garden", "other"]))) == [
        "ambiguous-name"
    ]
    assert (
        roll(throwbook.load(pack("mine", "procedure p\n  result 0 + other:tall", ["garden", "other"])), "p").result == 8
    )


def test_the_trace_show_and_diff_name_the_pack():
    write("kind.rules", "amend tend\n  replace throw 2D for 7+\n  remove DM tall")
    both = "--rules garden --with kind.rules"
    assert "needs 7+ [kind]" in run(f"roll tend --dice 6,6 {both}")
    assert "throw 2D for 7+  [kind]" in run(f"show tend --source {both}")
    [change] = answer(f"diff {both}")["changes"]
    assert [f"{line['mark']}{line['text']}" for line in change["lines"] if line["mark"] != " "] == [
        "-  throw 2D for 8+",
        "+  throw 2D for 7+",
        "-  DM tall: -1 if target.height at least tall",
    ]


def test_diff_against_another_variant_or_edition():
    write("a.rules", "amend tend\n  replace throw 2D for 7+")
    write("b.rules", "amend tend\n  replace throw 2D for 9+")
    odds = answer("diff tend --rules garden --with a.rules --against b.rules")
    assert (odds["before"]["odds"]["success"], odds["after"]["odds"]["success"]) == ("5/18", "7/12")
    names = {
        change["name"]: change["change"]
        for change in answer("diff --with military-skills --against military-skills-original")["changes"]
    }
    assert (names["bomb_proof"], names["observed_fire"], "attack" in names) == ("added", "changed", False)


def test_diff_takes_inputs_that_only_one_side_has():
    odds = answer(
        "diff attack weapon=rifle target=atv range=medium called_shot=yes target.weak_spot_known=yes --with called-shots"
    )
    assert (odds["before"]["odds"]["miss"], odds["after"]["odds"]["miss"]) == ("7/12", "5/6")


def test_a_new_pack_works_and_is_never_overwritten():
    run("new my-rules")
    assert Path("my-rules/pack.yaml").read_text().startswith("# yaml-language-server: $schema=")
    assert (run("check my-rules --strict"), answer("test my-rules")["passed"]) == ("No problems.\n", 1)
    assert "my-rules" in run("list --packs")
    write("my-rules/house.rules", "# mine")
    assert "already exists" in run("new my-rules", 1)
    assert Path("my-rules/house.rules").read_text() == "# mine"


@pytest.mark.parametrize("source", ["vehicle-combat", "classic-traveller"])
def test_a_copy_can_be_edited_whole(source):
    run(f"new mine --from {source}")
    [file] = Path("mine").rglob("attack.rules")
    file.write_text(file.read_text().replace("throw 2D for 8+", "throw 2D for 7+"))
    assert [change["name"] for change in answer(f"diff --rules mine --against {source}")["changes"]] == ["attack"]
    assert answer("test mine", 1)["passed"] > 40


def test_a_row_of_text_that_is_replaced_by_name_is_still_shown_by_its_text():
    base = draft('table find\n  roll 1D\n  1-3 "A coin (Cr1)"\n  4-6 "Dust"')
    house = draft('amend find\n  replace 1-4 a_coin_cr1\n  replace 5-6 dust "Ash (cold)"', "house.rules")
    odds = throwbook.load(base, overlays=[house]).odds("find")
    assert [odds.label(name) for name in ("a_coin_cr1", "dust")] == ["A coin (Cr1)", "Ash (cold)"]


def test_a_row_of_text_keeps_a_name_that_is_written_for_it():
    base = draft('table find\n  roll 1D\n  1-3 "A coin"\n  4-6 "Dust"')
    house = draft('amend find\n  replace 4-6 dust "A coin"', "house.rules")
    assert {*throwbook.load(base, overlays=[house]).odds("find").chances} == {"a_coin", "dust"}


@pytest.mark.parametrize("change", ["DEX = usual", "DEX = usual + 1", "weapon = rifle"])
def test_a_new_default_may_name_a_value_or_a_preset(change):
    packs = throwbook.load(overlays=[draft(f"value usual = 8\namend character\n  replace {change}")])
    who = packs.roll("wound", {"damage": "1D", "who.DEX": 3, "who.weapon": "smg"}, dice=[1]).state["who"]
    assert who["DEX"] == 3
