import json
from importlib import resources
from pathlib import Path

import jsonschema
import pytest

import throwbook
from helpers import GARDEN, answer, fault, pack, run, words, write
from throwbook.exchange.parsed_form import export_json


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


def test_the_module_has_what_foundry_needs():
    tables, _ = exported()
    manifest = json.loads(Path("out/module.json").read_text())
    assert (manifest["id"], manifest["packs"][0]["name"], manifest["packs"][0]["type"]) == (
        "out",
        "tables",
        "RollTable",
    )
    assert Path("out", manifest["esmodules"][0]).is_file()
    for table in tables.values():
        assert (table["_key"], table["_stats"]["coreVersion"][:3]) == (f"!tables!{table['_id']}", "13.")
        assert json.loads(Path("out", manifest["flags"]["throwbook"]["files"][table["_id"]]).read_text()) == table
        assert all(each["_key"] == f"!tables.results!{table['_id']}.{each['_id']}" for each in table["results"])


@pytest.mark.parametrize(
    ("dice", "formula"),
    [
        ("4D drop lowest 1", "4d6dl1"),
        ("2D10 rerolling up to 2 exploding on 9+", "2d10r<=2x>=9"),
        ("count of (5D where it 5+)", "5d6cs>=5"),
        ("4D(fudge) - (bonus - 1)", "4dF - (1d4 + 2 - 1)"),
        ("(1D4)D(8) / 2 rounded up", "ceil((1d4)d8 / 2)"),
        ("highest of 3D", "3d6kh1"),
    ],
)
def test_dice_as_foundry_writes_them(dice, formula):
    write("a.rules", f"die fudge: -1, 0, 1\nvalue bonus = 1D4 + 2\ntable t\n  roll {dice}\n  2- low\n  3+ high")
    assert exported("--rules a.rules")[0]["T"]["formula"] == formula


def test_weights_and_tables_in_text_there_and_back():
    write("a.rules", 'table a\n  weight 3 "A {b()} hat"\n  "No hat"\ntable b\n  "red"\n  "blue"')
    tables, losses = exported("--rules a.rules")
    assert (tables["A"]["formula"], losses) == ("1d4", {})
    assert [(each["type"], each["range"][1]) for each in tables["A"]["results"]] == [
        ("text", 3),
        ("document", 3),
        ("text", 9999),
    ]
    assert answer("import out -o back")["problems"] == []
    assert answer("roll a --rules back --dice 3,2")["headline"] == "A blue hat."


def test_a_repeated_roll_is_a_link_for_each_time():
    write("a.rules", "table a\n  pair\n    repeat 2 times\n      do b()\ntable b\n  one")
    tables, losses = exported("--rules a.rules")
    assert ([each["type"] for each in tables["A"]["results"]], losses) == (["text", "document", "document"], {})


def test_a_chain_that_is_too_deep_for_foundry_is_pointed_out():
    write("a.rules", "".join(f"table t{n}\n  on_{n}\n    result t{n + 1}()\n" for n in range(6)) + "table t6\n  end")
    assert {rule: "more than 5 links" in lost[0] for rule, lost in exported("--rules a.rules")[1].items()} == {
        "t0": True
    }


def test_dice_too_long_for_foundry_are_refused():
    values = "".join(f"value v{n + 1} = {' + '.join([f'v{n}'] * 10)}\n" for n in range(3))
    write("a.rules", f"value v0 = 1D\n{values}table t\n  roll v3\n  1+ any")
    assert "500 characters" in run("export foundry -o out --rules a.rules", 1)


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


PAIR = "task outer\n  throw 1D for 1+\n  on success\n    result inner(1)\ntask inner\n  given n: number\n  throw 1D + n for 5+\n"


@pytest.mark.parametrize(
    ("overlay", "success"),
    [
        (
            "amend outer\n  add given luck: number = 0\namend inner\n  add given luck: number = 0\n  add DM luck: luck",
            "5/6",
        ),
        ("amend every task\n  add given luck: number = 0\n  add DM luck: luck", "1/2"),
        ("amend outer\n  add given luck: number = 0\namend inner\n  replace throw for 6+", "1/3"),
    ],
    ids=["passes by itself", "stays", "half a throw"],
)
def test_an_overlays_inputs_mean_the_same_in_one_file(overlay, success):
    layered = throwbook.load(pack("pair", PAIR), pack("luck", overlay, ["pair"]))
    flat = throwbook.load(write("all.rules.json", export_json(layered)))
    assert [str(each.odds("outer", {"luck": 2}).chances["success"]) for each in (layered, flat)] == [success] * 2


def test_lines_of_one_name_from_two_packs_both_count():
    overlay = "amend tend\n  add DM sun: +1\n  add fail low: if natural is 12"
    layered = throwbook.load(pack("garden", GARDEN), pack("a", overlay, ["garden"]), pack("b", overlay, ["garden"]))
    flat = throwbook.load(write("all.rules.json", export_json(layered)))
    assert str(flat.odds("tend", {"target": "oak"}).chances["success"]) == "5/9"


def test_the_newer_forms_load_back():
    write(
        "a.rules",
        """
        die fudge: -1, 0, 1
        kind bag
          coins: list of number = (1, 2)
          full: flag = no
          when filled: count of coins 3+
            set full = yes
        table colour
          weight 2 "red"
          "blue"
        task t
          given purse: bag = new bag
          ask bold: flag = yes "Bold?"
          throw 2D(fudge) + count of (2D rerolling 1 where it 5+) for 1+
          succeed if natural is between -2 and -2
          if bold and not succeeded
            throw again
          on success
            put 3 in purse.coins
            result "{colour()} {count of purse.coins}"
        """,
    )
    write("all.rules.json", export_json(throwbook.load("a.rules")))
    assert answer("odds t --rules all.rules.json") == answer("odds t --rules a.rules")


def test_a_name_that_would_change_its_meaning_is_refused():
    layered = throwbook.load(pack("a", "procedure p\n  result prize"), pack("b", "value prize = 5"))
    assert fault(export_json, layered).code == "ambiguous-name"


def test_any_standard_validator_agrees_with_ours():
    schema = json.loads(resources.files("throwbook.schemas").joinpath("rules.schema.json").read_text())
    document = json.loads(run("export json --rules " + write("a.rules", "task t\n  throw 2D for 8+\n  DM a: 1 + 1D")))
    assert jsonschema.Draft202012Validator(schema).is_valid(document)
    document["entries"][0]["body"][1]["value"]["right"]["is"] = "die"
    assert not jsonschema.Draft202012Validator(schema).is_valid(document)
    assert "Did you mean dice?" in run(f"check {write('a.rules.json', json.dumps(document))}", 1)
