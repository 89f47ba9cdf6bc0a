import json
from fractions import Fraction
from pathlib import Path

import pytest

import throwbook
from helpers import answer, roll, run, write


def foundry(file, name, formula, *results, **keys):
    write(f"in/{file}.json", json.dumps({"name": name, "formula": formula, "results": results, **keys}, indent=1))


def row(low, high, **keys):
    return {"type": "text", "range": [low, high], **keys}


def headline(table, *dice):
    return roll(throwbook.load("out"), table, *dice).headline


def test_foundry_links_become_calls_and_html_becomes_text():
    cod = row(2, 2, text="<p>Cod &amp;<br>chips</p><script>x</script>")
    foundry("fvtt-RollTable-fish-AAAA", "Fish", "1d2", cod, row(1, 1, text="[[/r 1d4 #Eels]] eels"))
    gull = row(1, 1, name="Gull", description="<b>Loud</b>")
    foundry("birds", "Birds", "1d1", gull, _stats={"exportSource": {"uuid": "RollTable.BBBB"}})
    links = (
        row(1, 1, type="document", text="Fish", documentCollection="RollTable", documentId="AAAA"),
        row(2, 2, type="document", documentUuid="Compendium.a.b.RollTable.BBBB"),
        row(3, 3, type="pack", text="Lost", documentCollection="a.tables", documentId="GONE"),
        row(4, 4, description="See @UUID[RollTable.BBBB]{the birds}"),
        row(5, 5, description="@Compendium[a.b.BBBB]{Birds}"),
        row(6, 6, type="pack", text="Net", documentCollection="a.gear", documentId="CCCCCCCCCCCCCCCC"),
        row(7, 7, description="@UUID[Compendium.a.b.Item.Soaked], &amp;Reference[Cold], @Check[a[b]]{a test}"),
        row(8, 8, type="document", name="Birds", documentUuid="RollTable.OLD"),
    )
    foundry("coast", "Coast", "1d8", *links, _id="CCCC", replacement=False)
    write("in/folder.json", '{"_key": "!folders!x", "name": "Folder"}')
    found = answer("import in -o out")["problems"]
    assert [each["code"] for each in found] == ["not-carried", "dangling-link", "dangling-link"]
    assert (
        "without replacement" in found[0]["message"] and "OLD" in found[1]["message"] and "GONE" in found[2]["message"]
    )
    assert [
        headline("coast", *dice) for dice in ((1, 2), (1, 1, 3), (2, 1), (3,), (4, 1), (5, 1), (6,), (7,), (8, 1))
    ] == [
        "Cod & chips.",
        "3 eels.",
        "Gull: Loud.",
        "Lost (links to the missing table GONE)",
        "See the birds (Gull: Loud)",
        "Gull: Loud.",
        "Net.",
        "Soaked, Cold, a test.",
        "Gull: Loud.",
    ]


def test_every_row_on_a_total_comes_up():
    foundry("t", "T", "1d4", row(1, 3, text="Rain"), row(3, 4, text="Wind"), row(4, 4, text="Hail"))
    assert [each["code"] for each in answer("import in -o out")["problems"]] == ["table-overlap"]
    assert [headline("t", face) for face in (2, 3, 4)] == ["Rain.", "Rain; Wind.", "Wind; Hail."]


def test_a_total_with_no_row_is_rolled_again():
    foundry("t", "T", "1d8", row(2, 2, text="A"), row(4, 6, text="B"))
    [found] = answer("import in -o out")["problems"]
    assert (found["severity"], "1-, 3 or 7+" in found["message"]) == ("warning", True)
    assert answer("odds t --rules out")["odds"] == {"a": "1/4", "b": "3/4"}


def test_an_empty_formula_goes_by_weights():
    foundry("t", "T", "", row(1, 1, text="A", weight=3), row(2, 2, text="B"))
    assert answer("import in -o out")["problems"] == []
    assert answer("odds t --rules out")["odds"] == {"a": "3/4", "b": "1/4"}


@pytest.mark.parametrize(
    ("formula", "low", "high", "chance"),
    [
        ("1d16-1", 0, 15, Fraction(1, 16)),
        ("2d20kh", 1, 20, Fraction(1, 400)),
        ("4d6dl1", 3, 18, Fraction(1, 1296)),
        ("1d66", 1, 66, Fraction(1, 66)),
        ("1d6*10+1d6", 11, 66, Fraction(1, 36)),
        ("3*1d6*10+1d6", 31, 186, Fraction(1, 36)),
        ("floor(1d6 / 2)", 0, 3, Fraction(1, 6)),
        ("1d4x10", 10, 40, Fraction(1, 4)),
        ("1d4[luck] + 1", 2, 5, Fraction(1, 4)),
        ("3d6cs>=5", 0, 3, Fraction(8, 27)),
        ("1d10000", 1, 10000, Fraction(1, 10000)),
    ],
)
def test_foundry_formulas(formula, low, high, chance):
    foundry("t", "T", formula, row(low, low, text="Lowest"), row(low + 1, high, text="Rest"))
    assert answer("import in -o out")["problems"] == []
    assert throwbook.load("out").odds("t").chances["lowest"] == chance


def test_in_foundry_an_x_before_a_face_explodes():
    foundry("t", "T", "1d6x6", row(1, 7, text="Low"), row(8, 99, text="High"))
    run("import in -o out")
    assert (headline("t", 5), headline("t", 6, 2)) == ("Low.", "High.")


@pytest.mark.parametrize("formula", ["1d6xo", "1d6 + @luck", "1d6/2", "1d2" + " + 0" * 60])
def test_dice_that_a_pack_cannot_express_are_reported(formula):
    foundry("t", "T", formula, row(1, 6, text="A"))
    assert "--formula" in run("import in -o out", 1)
    assert answer("import in -o out --formula 1d6")["tables"] == ["t"]


def test_a_game_systems_roll_is_reported():
    foundry("t", "T", "1d1", row(1, 1, text="[[/harm 2d4 type=cold]] unless [[/resist dc=9]]"))
    assert [each["code"] for each in answer("import in -o out")["problems"]] == ["not-carried"]
    assert headline("t", 1, 2, 3) == "5 cold unless resist dc 9."


def test_yaml_sources_and_nedb_packs():
    write(
        "in/a.yml",
        "name: Mud\nformula: 1d2\nresults:\n  - range: [1, 2]\n    type: text\n    description: >-\n      Deep\n      mud\n",
    )
    records = [
        {"_id": "a", "name": "Old", "formula": "1d1", "results": [row(1, 1, text="Old")]},
        {"_id": "b", "name": "Gone", "formula": "1d1", "results": [row(1, 1, text="Gone")]},
        {"_id": "a", "name": "New", "formula": "1d1", "results": [row(1, 1, type=0, text="Fresh")]},
        {"_id": "b", "$$deleted": True},
    ]
    write("in/b.db", "".join(json.dumps(each) + "\n" for each in records))
    assert answer("import in -o out")["tables"] == ["mud", "new"]
    assert (headline("mud", 1), headline("new", 1)) == ("Deep mud.", "Fresh.")


def test_datasworn():
    def oracle(name, *rows):
        numbered = [{"min": number, "max": number, **each} for number, each in enumerate(rows, 1)]
        return {"_id": f"x/oracles/sea/{name}", "name": name.title(), "dice": f"1d{len(rows)}", "rows": numbered}

    on_fish = {"oracle": "x/oracles/sea/fish", "auto": True, "number_of_rolls": 1}
    catch = oracle(
        "catch",
        {"text": "A *big* [Fish](id:x/oracles/sea/fish)", "oracle_rolls": [on_fish]},
        {"text": "Two", "oracle_rolls": [{**on_fish, "number_of_rolls": 2}]},
        {"text": "Shoal", "oracle_rolls": [{**on_fish, "auto": False}]},
        {"text": "Pie", "template": {"text": "{{text:x/oracles/sea/fish}} pie"}},
        {"text": "Boot", "text2": "See [Mend](id:x/moves/mend)"},
    )
    catch["rows"].append({"min": None, "max": None, "text": "Kraken"})
    contents = {"catch": catch, "fish": oracle("fish", {"text": "cod"}, {"text": "eel"})}
    package = {"_id": "x", "datasworn_version": "0.0.10", "oracles": {"sea": {"name": "Sea", "contents": contents}}}
    account = answer(f"import {write('x.json', json.dumps(package))} -o out")
    assert (account["tables"], account["problems"]) == (["sea_catch", "sea_fish"], [])
    assert [headline("sea_catch", *dice) for dice in ((1, 2), (2, 1, 2), (3, 1), (4, 1), (5,))] == [
        "A big eel.",
        "Two: cod, eel.",
        "Shoal.",
        "Cod pie.",
        "Boot (See Mend)",
    ]
    assert "Never rolled: Kraken" in Path("out/sea_catch.rules").read_text("utf-8")
