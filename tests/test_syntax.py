"""The parser, the printer and the reader of short dice notation."""

import subprocess
import sys
from typing import get_args

import lark
import pytest

from throwbook.base.nodes import replace, walk
from throwbook.base.problems import Report, ThrowbookError
from throwbook.base.spans import Span
from throwbook.syntax import parse_table, printer, tree
from throwbook.syntax.formulas import read_formula
from throwbook.syntax.json_form import node_json
from throwbook.syntax.lines import LineReader
from throwbook.syntax.notation import read_notation
from throwbook.syntax.parts import with_row_names
from throwbook.syntax.plans import opening_words
from throwbook.syntax.reading import read_rules


def parse(text):
    report = Report()
    file = read_rules(text, "p", "t.rules", report)
    assert report.problems == []
    return file


def outline(node):
    """Prefix notation, with every bracket."""
    match node:
        case tree.Name():
            return node.name
        case tree.Number():
            return str(node.value)
        case tree.Operation():
            return f"({node.operator} {outline(node.left)} {outline(node.right)})"
        case tree.Dice():
            return f"<{printer.expression(node)}>"
    values = [vars(node).get(name) for name in node.field_names if name != "at"]
    items = [item for value in values for item in (value if isinstance(value, (list, tuple)) else [value]) if item]
    return f"({' '.join([type(node).__name__, *(item if isinstance(item, str) else outline(item) for item in items)])})"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 + 7 / 2 rounded up * 3", "(+ 1 (* (rounded up 7 2) 3))"),
        ("2 * remainder of 7 / 2 + 1", "(+ (* 2 (remainder 7 2)) 1)"),
        ("count of 6D where it 5+", "(Summary count (where <6D> (at least it 5)))"),
        ("highest of 2D exploding on 5+ + 1", "(+ (Summary highest <2D exploding on 5+>) 1)"),
        ("x is between -1 and 4 and y", "(and (Between x -1 4) y)"),
        ("x is not between (a) and b + 1", "(Not (Between x a (+ b 1)))"),
        ("x is between - 1 and y", "(and (is x (- between 1)) y)"),
        ("x is between(1) and y", "(and (is x (Call between (Argument 1))) y)"),
        ("x is not one of (a, b)", "(Not (is one of x (ListOf a b)))"),
        ("x is one", "(is x one)"),
        ("x is (4-9)", "(is x (- 4 9))"),
        ("x is 10 - 1", "(is x (- 10 1))"),
        ("x is (above - 1)", "(is x (- above 1))"),
        ("new p:goblin", "(New p:goblin)"),
        ("new or -every", "(or new (Negate every))"),
        ("every if new else every torch", "(Choose every new (Every torch))"),
        ("(a,)", "(ListOf a)"),
        ("()", "(ListOf)"),
        ("d1.hp + d[2] + D20.1", "(+ (+ (Dot d1 hp) (Index d 2)) (Index D20 1))"),
        ("d1(x) + d() + d(d = 1)", "(+ (+ (Call d1 (Argument x)) (Call d)) (Call d (Argument 1 d)))"),
        ("f(x).hp", "(Dot (Call f (Argument x)) hp)"),
        ("my-pack2:x - 1", "(- my-pack2:x 1)"),
        (r'"a{"\}" if b else "{c}"}"', "(Text a (Choose (Text }) b (Text c)))"),
        ("“a{“b” if c else “”}”", "(Text a (Choose (Text b) c (Text)))"),
    ],
)
def test_expressions_read_and_print(text, expected):
    read = read_formula(text, "f")
    assert outline(read) == expected
    assert node_json(read_formula(printer.expression(read), "f")) == node_json(read)


@pytest.mark.parametrize(
    ("text", "word"),
    [("d", "d"), ("D20", "D20"), ("d(x)", "d"), ("1d20", ""), ("d%", ""), ("(n)D", ""), ("D exploding", "")],
)
def test_dice_that_could_be_a_name_keep_their_spelling(text, word):
    assert read_formula(text, "f").word == word


@pytest.mark.parametrize("word", [*sorted(filter(str.isalpha, parse_table.parse_table().spellings - {"not", "is"})), "d", "d1"])  # fmt: skip
def test_any_keyword_can_be_a_name(word):
    kind, rule, table, amend, amended = parse(
        f"kind {word}\n  {word}: number\n  {word} = 1\n"
        f"task {word}\n  given {word}: number\n  let {word} = {word} + 1\n  set {word} = {word}.{word}\n"
        f"  throw {word} for {word}+\n  repeat {word} times\n  if {word} 3+ and 1 above {word}\n  result {word}\n"
        f'table t\n  1 {word}\n  2+ {word} "x"\n  weight 2 {word}\n'
        f"amend t\n  add {word}: flag\n  replace {word} = 2\n  remove {word}\n"
        f"amend {word}"
    ).entries
    given, let, set_, throw, repeat, if_, result = rule.body
    named = [kind, *kind.body, rule, given, let, set_.path, set_.value, *table.body, amended, amend.body[2].selector]
    assert {each.name for each in (*named, amend.body[0].part, amend.body[1].part)} == {word}
    condition = if_.condition
    read = [let.value.left, throw.dice, throw.target.value, repeat.count, result.value]
    for each in (*read, condition.left.left, condition.right.right):
        assert (each.word if isinstance(each, tree.Dice) else each.name) == word


def test_columns_are_parted_by_spaces():
    [lookup] = parse("lookup l: number by number and number\n  columns -5- -4--3 -2 -1 0 +1 2-3 4+\n  1: 1 2 3 4 5 6 7 8").entries  # fmt: skip
    assert [cell.column for cell in lookup.body] == [(None, -5), (-4, -3), (-2, -2), (-1, -1), (0, 0), (1, 1), (2, 3), (4, None)]  # fmt: skip


def test_spans():
    line = '  let x = (who.hp + 2) * -crew[1] if "a {b}" is c else 2D keep lowest 1  # why'
    [let] = parse(f"task t\n{line}").entries[0].body
    assert [line[node.at.column - 1 : node.at.end_column - 1] for node in walk(let)] == [
        line[2:-7], line[10:-7], "(who.hp + 2) * -crew[1]", "who.hp + 2", "hp", "who", "2", "-crew[1]", "1", "crew", "1",
        '"a {b}" is c', '"a {b}"', "b", "c", "2D keep lowest 1", "keep lowest 1",
    ]  # fmt: skip
    assert parse("scale s: a,\n   bc").entries[0].at == Span("p", "t.rules", 1, 1, 2, 6)


def test_every_comment_is_kept():
    file = parse(
        "# 1\nformat 1 # 2\n\n# 3\nscale s: a, # 4\n  # 5\n  b # 6\n  # 7\n  note 'x' # 8\n".replace("'", '"')
        + "lookup l: number by s and s\n  # 9\n  columns a b # 10\n  # 11\n  a: 1 2 # 12\n"
        + "amend t\n  # 13\n  add x = a: 1, b: 2 # 14\n# 15\n\n"
    )
    lines = [node for node in walk(*file.entries) if isinstance(node, tree.Line)]
    kept = [comment.text for holder in (file, *lines) for comment in holder.comments]
    assert sorted(kept) == sorted(["", *(f"# {n}" for n in range(1, 16))])
    assert file.entries[0].comments[:2] == [("", "above"), ("# 3", "above")]
    assert file.states_format


def test_an_entry_that_lost_a_line_is_marked():
    file = read_rules("task a\ntask b\n  throw ?\ntask c\n  helper\nroll 1D\ntask d", "p", "t.rules", Report())
    assert file.incomplete == [1, 2]


def test_rows_with_different_texts_never_share_a_name():
    texts = ["+1 Str", "-1 Str", "1 Str 2", "+1 Str", "★", "★★", "Orc", "Elf"]
    [table] = parse("table t\n" + "".join(f'  "{text}"\n' for text in texts) + '  orc\n  elf "Elf"').entries
    names = ["n1_str", "n1_str_3", "n1_str_2", "n1_str", "nothing", "nothing_2", "orc_2", "elf", "orc", "elf"]
    assert [row.name for row in table.body] == names
    assert with_row_names(table.body) == table.body
    added = replace(parse('table t\n  "☆"').entries[0].body[0], changed_by=table.at)
    assert [row.name for row in with_row_names([added, *table.body])] == ["nothing_3", *names]


def test_the_grammar_has_no_conflicts_and_a_builder_for_every_rule(caplog):
    with caplog.at_level("WARNING", "lark"):
        lark.Lark(parse_table.GRAMMAR.read_text("utf-8"), parser="lalr", start=list(get_args(parse_table.Start)), debug=True)  # fmt: skip
    assert caplog.messages == []
    productions = parse_table.parse_table().productions
    needed = {each.builder for each in productions if each.builder and not (each.passes_one and len(each.kept) == 1)}
    assert needed | {"qualified"} == set(LineReader("", "").builders)
    assert set(filter(str.islower, opening_words("rule_line"))) == printer.STEP_WORDS


def test_the_kept_table_saves_importing_lark_and_mends_itself(tmp_path, monkeypatch):
    monkeypatch.setenv("THROWBOOK_CACHE", str(tmp_path))
    program = (
        "import sys\nfrom throwbook.syntax import formulas, notation, printer, reading\n"
        "print(printer.expression(formulas.read_formula('1+2', '')), *{'lark', 'jsonschema'} & set(sys.modules))"
    )

    def run():
        return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout

    assert (run(), run()) == ("1 + 2 lark\n", "1 + 2\n")
    kept = tmp_path / "grammar.table"
    kept.write_bytes(kept.read_bytes()[:-50])
    assert run() == "1 + 2 lark\n"


@pytest.mark.parametrize(
    ("short", "words"),
    [
        ("2d6+1", "2D + 1"), (" 2D6 − 1 ", "2D - 1"), ("4D", "4D"), ("d", "1D"), ("2W6", "2D"), ("d%", "1D100"), ("7", "7"),
        ("4d6kh3", "4D keep highest 3"), ("4d6k3", "4D keep highest 3"), ("2d20kl", "2D20 keep lowest 1"),
        ("4d6d1", "4D drop lowest 1"), ("4d6dl", "4D drop lowest 1"), ("4d6dh2", "4D drop highest 2"),
        ("4d6-L", "4D drop lowest 1"), ("4D6-H+1", "4D drop highest 1 + 1"), ("4D drop lowest 1", "4D drop lowest 1"),
        ("1d6!", "1D exploding"), ("1d6x+1", "1D exploding + 1"), ("1d6!6", "1D exploding"), ("5d10!>=9", "5D10 exploding on 9+"), ("5d10x>8", "5D10 exploding on 9+"),
        ("2d6r1", "2D rerolling 1"), ("2d6ro<=2", "2D rerolling up to 2"), ("4d6r<3kh3", "4D rerolling up to 2 keep highest 3"),
        ("6d10cs>=8", "count of (6D10 where it is at least 8)"), ("count of 6D where it 5+", "count of (6D where it is at least 5)"),
        ("4dF", "4D(-1, 0, 1)"), ("d66", "D66"), ("d666", "1D * 100 + 1D * 10 + 1D"),
        ("1d4x10", "1D4 * 10"), ("1d4 × 10", "1D4 * 10"), ("2*1d6*10+1d6", "2 * 1D * 10 + 1D"), ("(1d4+1)d8", "(1D4 + 1)D8"), ("-(1d4+1)*2", "-(1D4 + 1) * 2"),
        ("floor(1d6/2)", "1D / 2"), ("ceil(1d6/2+1)", "1D / 2 rounded up + 1"), ("floor(9-1d6/2)", "9 - 1D / 2 rounded up"),
    ],
)  # fmt: skip
def test_short_notation(short, words):
    assert node_json(read_notation(short)) == node_json(read_formula(words, "f"))
    assert printer.expression(read_notation(words)) == words


def test_d66_may_have_66_sides():
    assert [printer.expression(read_notation(text, "", False)) for text in ("d66", "d666")] == ["1D(66)", "1D666"]


@pytest.mark.parametrize("text", ["", "attack", "death_saves", "d6_loot", "pack:damage", "3 days", "first-aid", "x" * 9_999])  # fmt: skip
def test_what_is_not_dice(text):
    assert read_notation(text) is None


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("2d6+str", '"str" cannot be read'), ("@level+1d6", "cannot be read"), ("2d6+", "stops too soon"), ("3d6!!", "compound"),
        ("2d6rr1", "again and again"), ("2d6r>4", "high faces"), ("1d6!1", "top face"), ("2d666", "one at a time"),
        ("floor(1d6/2+1d6/2)", "one division"), ("1d6+9999999999", "limit"), ("1d6" + "+1" * 999, "limit"),
        ("(" * 200 + "1d6" + ")" * 200, "limit"), ("1d6" + "+1" * 99, "limit"),
    ],
)  # fmt: skip
def test_dice_that_cannot_be_said(text, says):
    with pytest.raises(ThrowbookError, match=says):
        read_notation(text)
