import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import answer, write
from throwbook.exchange.importing import import_files


def one_row(name="T", text="Fog", **keys):
    return json.dumps({"name": name, "formula": "1d2", "results": [{"range": [1, 2], "text": text}], **keys})


TOO_MUCH = {
    "row text.json": one_row(text="<b></b>" * 8_000 + "Fog"),
    "description.json": one_row(description="<b></b>" * 8_000 + "At dawn"),
    "name.json": one_row(name="T" * 201),
    "nesting.json": "[" * 100_000,
    "overlaps.json": one_row(results=[{"range": [n, 3_000], "text": "x" * 100} for n in range(3_000)]),
    "columns.csv": "d2,Result\n1-2,Fog" + "," * 200 + "far out",
    "rows.csv": "d2,Result\n" + "1,x\n" * 10_001,
    "lines.csv": "d2,Result\n" + "1,x\n" * 100_001,
    "short rows.md": ("|a" * 200 + "\n" + "|-" * 200 + "\n" + "x\n" * 300 + "\n") * 50,
    "colspan.html": "<table><tr><td colspan=999999999>d2<td>Result</table>",
    "rowspan.html": "<table><tr>" + "<td rowspan=99999>x" * 150 + "<tr>" * 5_000,
    "nesting.html": "<div>" * 5_000 + "<table><tr><td>1<td>x</table>",
    "aliases.yml": "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}x]\n" for n in range(12)),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_what_is_too_much_is_refused_and_never_cut_short(name):
    [found] = answer(f"import '{write(name, TOO_MUCH[name])}' -o out", 1)["problems"]
    assert (found["code"], Path("out").exists()) == ("limit", False)


def test_empty_columns_do_not_count_towards_the_limit():
    write("a.csv", "d2,Result\n1,Fog\n2,Sun\n".replace("\n", "," * 300 + "\n"))
    assert answer("import a.csv -o out")["brought_in"][0]["rows"] == 2


def test_a_table_with_a_host_of_warnings_keeps_no_other_out():
    rows = "".join(f"{n},Fog\n" for n in range(1, 1_200))
    account = import_files({"a.csv": b"d2,Result\n1-2,Fog", "b.csv": f"d2,Result\n{rows}".encode()}, "out")
    assert account.brought_in[0].name == "a"


def test_a_link_in_a_folder_is_not_followed():
    write("in/a.csv", "d2,Result\n1-2,Fog")
    Path("in/b.txt").symlink_to(Path(write("diary.txt", "Monday\nTuesday")).resolve())
    account = answer("import in -o out")
    assert (account["tables"], account["problems"][0]["code"]) == (["a"], "unsafe-path")


PIECES = [
    *("2d6", "d2", "Roll", "Result", "Weight", "Min", "Max", "1", "2", "1-2", "2-5", "12+", "00", "2-May", "rain"),
    *(",", ";", "\t", "|", "\n", "\n", "\n", '"', " ", "#", "- ", "1. ", "\n|-|-|\n", "^a", "`dice: [[#^a]]`", "{"),
    *("<table>", "<tr>", "<td>", "<th>", "<ol>", "<li>"),
]


@pytest.mark.parametrize("ending", ["csv", "txt", "md", "html"])
@given(text=st.lists(st.sampled_from(PIECES), max_size=25).map("".join) | st.text())
def test_any_file(ending, text):
    account = import_files({f"a.{ending}": text.encode(errors="replace")}, "any")
    assert account.brought_in or account.has_errors


KEYS = ["name", "formula", "range", "type", "text", "weight", "documentUuid", "flags", "dice", "rows", "min", "max"]
LEAVES = st.none() | st.booleans() | st.integers(-1, 3) | st.sampled_from(["1d2", "", "document", "@UUID[", "\ud800"])
DATA = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner))


@given(rows=st.lists(st.dictionaries(st.sampled_from(KEYS), DATA), max_size=3), formula=LEAVES)
def test_any_data(rows, formula):
    for data in ({"formula": formula, "results": rows}, {"datasworn_version": "1", "dice": formula, "rows": rows}):
        account = import_files({"a.json": json.dumps(data).encode()}, "any")
        assert account.brought_in or account.has_errors
