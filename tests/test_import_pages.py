from pathlib import Path

import pytest

import throwbook
from helpers import answer, roll, write


def headline(table, *dice):
    return roll(throwbook.load("out"), table, *dice).headline


def table(heading, *results, id_="", dice=None):
    rows = "".join(f"| {number} | {text} |\n" for number, text in enumerate(results, 1))
    return f"| dice: {dice or f'1d{len(results)}'} | {heading} |\n|---|---|\n{rows}" + f"^{id_}\n" * bool(id_)


def test_a_block_id_names_the_table_above_it():
    write("a.md", "# Pantry\n" + table("Cheese", "Brie", id_="top") + table("Bread", "Rye") + "\n^low\n")
    assert [(each["name"], each["title"]) for each in answer("import a.md -o out")["brought_in"]] == [
        ("top", "Cheese"),
        ("low", "Bread"),
    ]
    assert (headline("top", 1), headline("low", 1)) == ("Brie.", "Rye.")


def test_tables_under_one_heading_keep_their_own_names():
    write("a.md", "---\ntags: [x]\n---\n# Pantry\n\n" + table("Cheese", "Brie") + "\n" + table("Bread", "Rye"))
    assert answer("import a.md -o out")["tables"] == ["cheese", "bread"]


def test_dice_spans_are_dice_and_links():
    write(
        "in/Road.md",
        table(
            "Road",
            "`dice: 2d4+1\\|nodice` carts of `dice: [[Goods#^main]]`",
            "`dice: [[Folk/People#^main]]|Job`",
            "`dice: 2[[Goods^main]]`&#8203!",
            "[[Folk/People\\|A friend]] and `dice: [[People#^main]]`",
            id_="road",
        ),
    )
    write("in/Goods.md", "These are sold here.\n\n- salt\n- **wool**\n^main\n")
    write("in/Folk/People.md", "| Name | Job |\n|-|-|\n| Ann | Smith |\n| Bo | Cook |\n\n^main\n")
    account = answer("import in -o out")
    assert (account["tables"], account["problems"]) == (["goods_main", "road", "people_main", "main_job"], [])
    assert [headline("road", *dice) for dice in ((1, 1, 2, 2), (2, 2), (3, 1, 2), (4, 1))] == [
        "4 carts of wool.",
        "Cook.",
        "Salt, wool!",
        "A friend and Ann (Job: Smith)",
    ]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("`dice: 1d[3,5]`", "not-carried"),
        ("`dice: #npc\\|link`", "not-carried"),
        ("![[portrait.png]]", "not-carried"),
        ("`dice: 1d4[[a#^t]]`", "not-carried"),
        ("`dice: 1d4", "not-carried"),
        ("`dice: [[Elsewhere#^gone]]`", "dangling-link"),
    ],
)
def test_markup_that_is_not_understood_is_reported(text, code):
    write("a.md", table("T", "Plain", text, id_="t"))
    assert [(each["code"], each["line"]) for each in answer("import a.md -o out")["problems"]] == [(code, 4)]


def test_a_link_to_a_faulty_table_stays_in_view():
    write("a.md", table("A", "See `dice: [[#^b]]`", id_="a") + table("B", "Only one", id_="b", dice="1d2"))
    assert answer("import a.md -o out", 1)["tables"] == ["a"]
    assert headline("a", 1) == "See b (links to b, which is set aside)"


@pytest.mark.parametrize(
    "text",
    [
        "## Finds (d3)\n\n1. Ash\n2. Elm\n3. Oak\n",
        "## Finds (d3)\n\nWords first.\n\n1. Ash\n1. Elm\n1. Oak\n",
        "# Finds\n\n* Ash\n* Elm\n* Oak\n",
        "# Finds\n\nYou have 2d4 days.\n\nRoll 1d3 each morning.\n\n| | |\n|-|-|\n| 1 | Ash |\n| 2 | Elm |\n| 3 | Oak |\n",
        "| 1 | Ash |\n|-|-|\n| 2 | Elm |\n| 3 | Oak |\n",
        "> [!note] Finds\n> | `dice: d3` | Tree |\n> |-|-|\n> | 1 | Ash |\n> | 2 | Elm |\n> | 3 | Oak |\n",
        "- Finds\n\n  | d3 | Tree |\n  |-|-|\n  | 1 | Ash |\n  | 2 | Elm |\n  | 3 | Oak |\n",
        "d3 | Tree\n1 | Ash\n2 | Elm\n3 | Oak\n",
        "d3 Tree\n1 Ash\n2 Elm\n3 Oak\n",
        "## Finds (d6)\n\n- 1-2 Ash\n- 3-4 Elm\n- 5-6 Oak\n",
        "| Tree |\n|-|\n| Ash |\n| Elm |\n| Oak |\n\n%%\n| d2 | Old |\n|-|-|\n| 1-2 | Yew |\n%%",
        "<table><tr><th>d3<th>Tree<tr><td>1<td>Ash<tr><td>2<td>Elm<tr><td>3<td>Oak</table>",
    ],
)
def test_markdown_as_people_write_it(text):
    [name] = answer(f"import {write('a.md', text)} -o out")["tables"]
    assert answer(f"odds {name} --rules out")["odds"] == dict.fromkeys(("ash", "elm", "oak"), "1/3")


def test_a_cell_past_the_header_is_not_lost():
    write("a.md", table("T", "Left | right", id_="t"))
    answer("import a.md -o out")
    assert headline("t", 1) == "Left | right."


def test_a_web_page():
    write(
        "a.html",
        """
        <!DOCTYPE html><html><head><title>Blog</title><style>td { color: red }</style></head><body>
        <nav><ul><li>Home<li>About</ul></nav>
        <table><tr><td>
        <h2>Caves</h2>
        <table>
        <tr><th colspan=3>Damp caves</th></tr>
        <tr><th>d4</th><th>Beast</th><th>Mood</th></tr>
        <tr><td>1&ndash;2</td><td>Bats<br>and <i>moths</i><script>x()</script></td><td rowspan=2>Shy</td></tr>
        <tr><td>3-4</td><td>A newt</td></tr>
        </table>
        <h2>Smells (d2)</h2><ol><li>Moss</li><li>Smoke</li></ol>
        <h2>Shop</h2><table><tr><th>Item<th>Cost<tr><td>Rope<td>3</table>
        </td></tr></table>
        """,
    )
    account = answer("import a.html -o out")
    assert (account["tables"], [each["what"] for each in account["skipped"]]) == (["damp_caves", "smells_d2"], ["Shop"])
    assert [headline("damp_caves", 2), headline("damp_caves", 3), headline("smells_d2", 2)] == [
        "Bats and moths (Mood: Shy)",
        "A newt (Mood: Shy)",
        "Smoke.",
    ]
    assert "Blog" not in Path("out/damp_caves.rules").read_text("utf-8")
