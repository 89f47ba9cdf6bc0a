import json
from importlib import resources
from pathlib import Path

import jsonschema
import pytest

import throwbook
from helpers import answer, run, words, write


def exported(options=""):
    losses = answer(f"export foundry -o out {options}")["not_carried"]
    return {
        table["name"]: table for table in (json.loads(file.read_text()) for file in Path("out/tables").iterdir())
    }, losses


def test_end_rows_are_widened_and_chained_tables_linked():
    tables, losses = exported()
    surface = tables["Surface Damage"]
    assert (surface["formula"], surface["replacement"]) == ("2d6", True)
    assert [result["range"] for result in surface["results"]] == [
        [-9999, 5],
        [6, 7],
        [8, 9],
        [10, 10],
        [11, 11],
        [12, 9999],
    ]
    assert (
        surface["results"][-1]["documentUuid"] == f"Compendium.out.tables.RollTable.{tables['Internal Damage']['_id']}"
    )
    assert {lost.split(",")[0].split(" in ")[0] for lost in losses["surface_damage"]} >= {
        "conditional DM",
        "state change",
    }


def test_the_damage_tables_keep_their_odds_there_and_back(classic):
    exported()
    assert answer("import out -o back")["problems"] == []
    back = throwbook.load("back")
    for line in ("surface_damage weapon=rifle target=atv", "internal_damage target=atv", "critical_damage target=atv"):
        rule, inputs = words(line)
        assert [back.odds(rule, dm=dm) for dm in (-2, 0, 2)] == [classic.odds(rule, inputs, dm=dm) for dm in (-2, 0, 2)]


def test_other_dice_and_steps_there_and_back():
    write(
        "a.rules",
        'table a\n  roll D66\n  DM up: +10\n  21-36 x "{2D} rats"\n    do b()\n  41+ y\ntable b\n  roll 4D keep highest 3 - 1D / 2\n  9- low\n  10+ high',
    )
    exported("--rules a.rules")
    assert answer("import out -o back")["problems"] == []
    for rule in "ab":
        assert answer(f"odds {rule} --rules back") == answer(f"odds {rule} --rules a.rules")
    assert answer("roll a --rules back --dice 1,1,2,3,6,6,6,6,1")["headline"] == "5 rats."


def test_text_stays_text_in_foundry():
    write("a.rules", 'table t "<img src=x>"\n  note "<script>"\n  roll 1D\n  1-6 a "<b>&</b> [[/r 1d6]] @Macro[x]"')
    exported("--rules a.rules")
    [text] = [file.read_text() for file in Path("out/tables").iterdir()]
    assert not [markup for markup in ("<img", "<script", "<b>", "[[", "@Macro") if markup in text]
    run("import out -o back")
    assert answer("roll t --rules back")["headline"] == "<b>&</b> [[/r 1d6]] @Macro[x]"


@pytest.mark.parametrize("name", ["rules", "manifest", "examples", "scene"])
def test_the_schemas_are_valid(name):
    schema = json.loads(resources.files("throwbook.schemas").joinpath(f"{name}.schema.json").read_text())
    assert jsonschema.Draft202012Validator.check_schema(schema) is None


def test_the_parsed_form_loads_back_with_the_same_odds():
    overlays = "--with called-shots --with tech-penetration --with one-step-shift"
    text = run(f"export json {overlays}")
    question = "odds attack weapon=laser_rifle target=atv range=short called_shot=yes target.weak_spot_known=yes --of target.status"
    assert answer(f"{question} --rules {write('all.rules.json', text)}") == answer(f"{question} {overlays}")


def test_any_standard_validator_agrees_with_ours():
    schema = json.loads(resources.files("throwbook.schemas").joinpath("rules.schema.json").read_text())
    document = json.loads(run("export json --rules " + write("a.rules", "task t\n  throw 2D for 8+\n  DM a: 1 + 1D")))
    assert jsonschema.Draft202012Validator(schema).is_valid(document)
    document["entries"][0]["body"][1]["value"]["right"]["is"] = "die"
    assert not jsonschema.Draft202012Validator(schema).is_valid(document)
    assert "Did you mean dice?" in run(f"check {write('a.rules.json', json.dumps(document))}", 1)
