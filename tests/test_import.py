import json
from fractions import Fraction
from pathlib import Path

import pytest

import throwbook
from helpers import answer, roll, run, write

CSV = '2d6,Result\n2-5,Fog\n6-9,"Rain, then sun"\n10-12,Café weather\n'
ODDS = {"fog": "5/18", "rain_then_sun": "5/9", "café_weather": "1/6"}


def imported_odds(name, text, options=""):
    [table] = answer(f"import {write(name, text.encode())} -o out {options}")["tables"]
    return answer(f"odds {table} --rules out")["odds"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", CSV),
        ("a.csv", "\ufeff" + CSV.replace("\n", "\r\n")),
        ("a.csv", "sep=;\nRoll (2D);Result\n02–05;Fog\n06—09;Rain, then sun\n10 - 12;Café weather\n"),
        ("a.csv", "Weather,\n,\n" + CSV.replace("Fog\n", "Fog\n\n,\n") + ",\nFrom my blog,\n"),
        ("a.csv", CSV.replace('"', "")),
        ("a.csv", CSV.replace("é", "e\u0301").replace("Result\n", "Result\n,(weather)\n")),
        ("a.csv", CSV.replace("2-5", "5 or less").replace("10-12", "10 or more")),
        ("a.csv", CSV.replace("2-5", '="2-5"').replace("6-9", "'6 to 9").replace("10-12", "10+")),
        ("a.csv", 'Result,2D6\nFog,2-5\n"Rain, then sun",6-9\nCafé weather,10-12'),
        ("a.csv", ',2d6,Result\n0,2-5,Fog\n1,6-9,"Rain, then sun"\n2,10-12,Café weather'),
        ("a.csv", 'Roll 2d6 each dawn.\nMin,Max,Result\n2,5,Fog\n6,9,"Rain, then sun"\n10,12,Café weather'),
        ("a.csv", '2d6,Result,2d6,Result\n2-5,Fog,10-12,Café weather\n6-9,"Rain, then sun",,'),
        ("a.csv", CSV.replace("10-12", "2d6,Result\n10-12")),
        ("a.tsv", "2D\tResult\n2-5\tFog\n6-9\tRain, then sun\n10-12\tCafé weather"),
        ("a.txt", "Weather\n2d6 Result\n2-5 Fog\n6-9  Rain, then sun\n10-12 Café weather"),
        (
            "a.md",
            "# Weather\n\nSome words, 1 or 2.\n\n| **2d6** | Result |\n|:-:|---|\n| 2–5 | *Fog* |\n| 6-9 | [Rain](x), then sun |\n| 10-12 | Caf&eacute; weather |\n\nThe end.",
        ),
    ],
)
def test_tables_as_people_save_them(name, text):
    assert imported_odds(name, text) == ODDS


def test_percentile_rolls():
    assert imported_odds("a.csv", "d%,Result\n01-05,Gold\n06-99,Mud\n00,Gem") == {
        "gold": "1/20",
        "mud": "47/50",
        "gem": "1/100",
    }


def test_several_tables_in_one_file():
    write(
        "a.md",
        "## Day\n\n| d4 | Event |\n|---|---|\n| 1-4 | Sun |\n\n## Night\n\n| d4 | Event |\n|---|---|\n| 1-4 | Moon |\n",
    )
    assert answer("import a.md -o out")["tables"] == ["day", "night"]


def test_text_and_other_columns_come_through_whole():
    write("a.csv", 'd2,Result,Worth\n1,"Say ""{hi}"" \\ #1",5\n2,To,\n')
    run("import a.csv -o out")
    assert [roll(throwbook.load("out"), "a", face).headline for face in (1, 2)] == [
        'Say "{hi}" \\ #1 (Worth: 5)',
        "To.",
    ]


def test_unclear_dice_are_asked_for():
    assert "--formula 2d6" in run(f"import {write('a.csv', CSV.replace('2d6', 'Roll'))} -o out", 1)
    assert imported_odds("a.csv", CSV.replace("2d6", "Roll"), "--formula 2d6") == ODDS


@pytest.mark.parametrize(
    "date",
    ["2-May", "May-02", "05/02/2024", "2024-02-05", "05.02.2024", "02. Mai", "2/5", "45327", "2024-02-05 00:00:00"],
)
def test_a_range_that_became_a_date_is_reported_as_that(date):
    [found] = answer(f"import {write('a.csv', CSV.replace('2-5', date))} -o out", 1)["problems"]
    assert (found["code"], found["line"], Path("out").exists()) == ("spreadsheet-date", 2, False)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [("6-9", "six", 3), ("6-9", "", 3), ("Fog", "", 2), ("Fog", '"Fog', 2), ("2-5", "two", 2), ("10-12", "lots", 4)],
)
def test_a_row_that_cannot_be_read_is_never_skipped(old, new, line):
    assert answer(f"import {write('a.csv', CSV.replace(old, new))} -o out", 1)["problems"][0]["line"] == line


@pytest.mark.parametrize(("rows", "code"), [("7-9", "table-gap"), ("5-9", "table-overlap"), ("9-6", "backwards-range")])
def test_the_sources_faults_stay_in_view(rows, code):
    [found] = answer(f"import {write('a.csv', CSV.replace('6-9', rows))} -o out", 1)["problems"]
    assert (found["code"], found["also"][-1]["file"], found["also"][-1]["line"]) == (code, "a.csv", 3)
    assert answer("check out", 1)["problems"][0]["code"] == code


def test_import_never_overwrites():
    write("out/mine.txt", "mine")
    assert "already exists" in run(f"import {write('a.csv', CSV)} -o out", 1)
    assert [file.name for file in Path("out").iterdir()] == ["mine.txt"]


def foundry(file, name, formula, *results, **keys):
    write(f"in/{file}.json", json.dumps({"name": name, "formula": formula, "results": results, **keys}, indent=1))


def row(low, high, **keys):
    return {"type": "text", "range": [low, high], **keys}


def test_foundry_links_become_calls_and_html_becomes_text():
    foundry(
        "fvtt-RollTable-fish-AAAA",
        "Fish",
        "1d2",
        row(2, 2, text="<p>Cod &amp;<br>chips</p><script>x</script>"),
        row(1, 1, text="[[/r 1d4]] eels"),
    )
    foundry(
        "birds",
        "Birds",
        "1d1",
        row(1, 1, name="Gull", description="<b>Loud</b>"),
        _stats={"exportSource": {"uuid": "RollTable.BBBB"}},
    )
    links = (
        row(1, 1, type="document", text="Fish", documentCollection="RollTable", documentId="AAAA"),
        row(2, 2, type="document", documentUuid="Compendium.a.b.RollTable.BBBB"),
        row(3, 3, type="pack", text="Lost", documentCollection="a.b", documentId="GONE"),
        row(4, 4, description="See @UUID[RollTable.BBBB]{the birds}"),
    )
    foundry("coast", "Coast", "1d4", *links, _id="CCCC", replacement=False)
    write("in/folder.json", '{"_key": "!folders!x", "name": "Folder"}')
    found = answer("import in -o out")["problems"]
    assert [each["code"] for each in found] == ["not-carried", "dangling-link"]
    assert "without replacement" in found[0]["message"] and "GONE" in found[1]["message"]
    headlines = [
        roll(throwbook.load("out"), "coast", *dice).headline for dice in ((1, 2), (1, 1, 3), (2, 1), (3,), (4, 1))
    ]
    assert headlines == [
        "Cod & chips.",
        "3 eels.",
        "Gull: Loud.",
        "Lost (links to the missing table GONE)",
        "See the birds.",
    ]


@pytest.mark.parametrize(
    ("formula", "low", "high", "chance"),
    [
        ("1d16-1", 0, 15, Fraction(1, 16)),
        ("2d20kh", 1, 20, Fraction(1, 400)),
        ("4d6dl1", 3, 18, Fraction(1, 1296)),
        ("1d66", 1, 66, Fraction(1, 66)),
        ("1d6*10+1d6", 11, 66, Fraction(1, 36)),
        ("floor(1d6 / 2)", 0, 3, Fraction(1, 6)),
    ],
)
def test_foundry_formulas(formula, low, high, chance):
    foundry("t", "T", formula, row(low, low, text="Lowest"), row(low + 1, high, text="Rest"))
    assert answer("import in -o out")["problems"] == []
    assert throwbook.load("out").odds("t").chances["lowest"] == chance


@pytest.mark.parametrize("formula", ["1d6x", "1d6 + @luck", "1d6/2", ""])
def test_dice_that_a_pack_cannot_express_are_reported(formula):
    foundry("t", "T", formula, row(1, 6, text="A"))
    assert "--formula" in run("import in -o out", 1)


def one_row(name="T", formula="1d2", text="Fog", **keys):
    return json.dumps({"name": name, "formula": formula, "results": [row(1, 2, text=text)], **keys})


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("a.json", one_row(text="<b></b>" * 8_000 + "Fog"), "limit"),
        ("a.json", one_row(description="<b></b>" * 8_000 + "At dawn"), "limit"),
        ("a.json", one_row(name="T" * 201), "limit"),
        ("a.json", one_row(formula="1d2" + " " * 200 + "+ 1"), "missing-input"),
        ("a.csv", "d2,Result\n1-2,Fog" + "," * 200 + "far out", "limit"),
    ],
    ids=["row text", "description", "name", "formula", "columns"],
)
def test_what_is_too_long_is_refused_and_never_cut_short(name, text, code):
    [found] = answer(f"import {write(name, text)} -o out", 1)["problems"]
    assert (found["code"], Path("out").exists()) == (code, False)


def test_empty_columns_do_not_count_towards_the_limit():
    assert imported_odds("a.csv", CSV.replace("\n", "," * 300 + "\n")) == ODDS
