from pathlib import Path

import pytest

import throwbook
from helpers import answer, roll, run, write
from throwbook.exchange.importing import Options, import_files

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
def test_a_faulty_table_is_set_aside_and_the_others_roll(rows, code):
    write("in/bad.csv", CSV.replace("6-9", rows))
    write("in/good.csv", CSV)
    account = answer("import in -o out", 1)
    [found] = account["problems"]
    assert (found["code"], found["file"], found["line"]) == (code, "in/bad.csv", 3)
    assert (account["found"], account["tables"], account["left_out"][0]["kept_as"]) == (
        2,
        ["good"],
        "set-aside/bad.txt",
    )
    assert answer("check out")["problems"] == []
    Path("out/set-aside/bad.txt").rename("out/bad.rules")
    assert answer("check out", 1)["problems"][0]["code"] == code


def test_what_is_no_table_is_listed_and_stops_nothing():
    write("in/good.csv", CSV)
    write("in/LICENSE.txt", "Use it\nShare it\n")
    write(
        "in/terms.txt",
        "You may copy these tables and hand them to anybody, so long as you\nkeep this notice with them.\n",
    )
    write("in/prices.csv", "Item,Cost\nRope,5\nLamp,12\n")
    write("in/map.png", b"\x89PNG")
    write("in/broken.json", "{")
    write("in/odd.csv", CSV.replace("6-9", "six"))
    account = answer("import in -o out")
    assert account["tables"] == ["good"]
    assert [each["file"][3:] for each in account["left_out"]] == ["broken.json", "odd.csv"]
    assert [each["file"][3:] for each in account["skipped"]] == ["LICENSE.txt", "map.png", "prices.csv", "terms.txt"]
    assert "Found 3 tables: 1 brought in, 2 left out. Skipped 4 other things." in run("import in -o again")


def test_nothing_is_written_without_a_table():
    write("a.csv", "Item,Cost\nRope,5\nLamp,12")
    assert answer("import a.csv -o out", 1)["problems"][0]["code"] == "no-table"
    assert "no file or folder called b.csv" in run("import a.csv b.csv -o out", 1)
    assert not Path("out").exists()


def test_import_never_overwrites():
    write("out/mine.txt", "mine")
    assert "already exists" in run(f"import {write('a.csv', CSV)} -o out", 1)
    assert [file.name for file in Path("out").iterdir()] == ["mine.txt"]


def test_files_in_memory_give_a_pack_in_memory():
    account = import_files({"sky/day.csv": CSV.encode("cp1252"), "a.png": b""}, "Mine", Options(encoding="cp1252"))
    assert ([(each.name, each.rows) for each in account.brought_in], len(account.skipped)) == ([("day", 3)], 1)
    assert "Café weather" in account.files["day.rules"] and "name: mine" in account.files["pack.yaml"]
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_asked_for_and_never_guessed(encoding):
    write("a.csv", CSV.replace("-", "–").encode(encoding))
    assert f"--encoding {encoding}" in run("import a.csv -o out", 1)
    assert "is not an encoding" in run("import a.csv -o out --encoding excel", 1)
    run(f"import a.csv -o out --encoding {encoding}")
    assert answer("odds a --rules out")["odds"] == ODDS


def test_no_file_has_the_name_of_a_windows_device():
    write("a.txt", "".join(f"{title}\nd2 Find\n1 A\n2 B\n\n" for title in ("Con", "AUX", "Com1", "No", "D20")))
    assert answer("import a.txt -o out")["tables"] == ["con", "aux", "com1", "no_table", "d20_table"]
    assert {"con_table.rules", "aux_table.rules", "com1_table.rules"} < {file.name for file in Path("out").iterdir()}


def test_namesakes_are_told_apart_by_their_folders():
    for place in ("north/day", "north/night", "south/day"):
        write(f"in/{place}/weather.csv", CSV)
    assert answer("import in -o out")["tables"] == ["north_day_weather", "night_weather", "south_day_weather"]


@pytest.mark.parametrize(
    ("header", "rows", "chance"),
    [
        ("4d6-L", "3|4+", "1/1296"),
        ("1d4x10", "10|20-40", "1/4"),
        ("2W6", "2|3-12", "1/36"),
        ("Roll 2*1d6 + 1", "3|5-13", "1/6"),
        ("Level 2 (d8)", "1|2-8", "1/8"),
        ("2d20kh1", "1|2-20", "1/400"),
        ("d66", "11-16|21-66", "1/6"),
        ("d66", "1-6|7-66", "1/11"),
        ("d88", "11-18|21-88", "1/8"),
        ("d666", "111|112-666", "1/216"),
        ("d6", "1, 3, 5|2, 4 or 6", "1/2"),
        ("d10", "9-0|1-8", "1/5"),
        ("d%", "00-24|25-99", "1/4"),
        ("Roll", "1|2-20", "1/20"),
    ],
)
def test_dice_in_a_header(header, rows, chance):
    first, second = rows.split("|")
    assert imported_odds("a.tsv", f"{header}\tResult\n{first}\tLow\n{second}\tHigh")["low"] == chance


@pytest.mark.parametrize(
    "header", ["2d6!!", "2d6, take best", "2d6/2", "2d6 twice", "2d6q", "2d6 or 1d12", "2d6 x Luck"]
)
def test_dice_that_are_not_understood_are_never_guessed(header):
    write("a.tsv", f"{header}\tResult\n2-6\tLow\n7-12\tHigh")
    assert "--formula" in answer("import a.tsv -o out", 1)["problems"][0]["message"]


def test_a_bonus_that_the_table_cannot_know_is_pointed_out():
    [found] = answer(f"import {write('a.csv', CSV.replace('2d6', '2d6 + Luck'))} -o out")["problems"]
    assert "+ Luck" in found["message"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Weight,Tree\n1,Ash\n2,Elm\n5,Oak"),
        ("a.csv", "Tree;Chance\nAsh;12.5%\nElm;25%\nOak;62.5%\nYew;0"),
        ("a.txt", "Trees:\n- Ash\n- Elm ^2\n- Oak (weight 5)"),
        ("a.txt", "Ash\nElm\nElm\nOak\nOak\nOak\nOak\nOak"),
        ("a.txt", "d8 Tree d8 Tree\n1 Ash 4-8 Oak\n2-3 Elm"),
        ("a.csv", "d8,Tree,,\n1,Ash,4-8,Oak\n2-3,Elm,,"),
    ],
)
def test_weights_lists_and_halves(name, text):
    assert imported_odds(name, text) == {"ash": "1/8", "elm": "1/4", "oak": "5/8"}


def test_a_list_under_dice_holds_their_totals():
    assert imported_odds("a.txt", "Trees (2d2)\nAsh\nElm\nOak") == {"ash": "1/4", "elm": "1/2", "oak": "1/4"}


def test_a_number_in_a_plain_list_is_no_roll():
    assert set(imported_odds("a.txt", "2d6 wolves\n1d4 bears, asleep\n12 crows").values()) == {"1/3"}


def test_tables_side_by_side_and_columns_by_themselves():
    write("a.csv", "d2,Hair,d2,Eyes\n1,Red,1,Blue\n2,Grey,2,Green")
    assert answer("import a.csv -o out")["tables"] == ["hair", "eyes"]
    write("b.csv", "d2,Hair,Eyes\n1,Red,Blue\n2,Grey,Green")
    assert answer("import b.csv -o each --each-column")["tables"] == ["b", "b_hair", "b_eyes"]
    assert [roll(throwbook.load("each"), name, 2).headline for name in ("b", "b_eyes")] == [
        "Grey (Eyes: Green)",
        "Green.",
    ]


def test_a_paste_with_wrapped_lines():
    write(
        "a.txt",
        """
        Attic
        d4 Find
        1 A ﬁne cloak, folded around a purse of
        12 copper coins.
        2 A doll whose face is half-
        painted.
        d4 Find
        3
        A map of
        Old Wyke.
        4 A trunk that somebody has marked for
        Lady Orm.
        From the second printing.
        """,
    )
    [found] = answer("import a.txt -o out")["problems"]
    assert (found["code"], found["line"]) == ("assumed", 4)
    assert [roll(throwbook.load("out"), "attic", face).headline for face in (1, 2, 3, 4)] == [
        "A fine cloak, folded around a purse of 12 copper coins.",
        "A doll whose face is half-painted.",
        "A map of Old Wyke.",
        "A trunk that somebody has marked for Lady Orm.",
    ]
    assert "second printing" in Path("out/attic.rules").read_text("utf-8")
