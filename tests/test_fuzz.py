"""Any text gives a ruleset or problems, and a pack that checks clean never meets a name or type error."""

import json
import random
import re
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import throwbook
from generated import Generator
from helpers import GARDEN, ROOT, draft, pack, rules, write
from throwbook.api import describe
from throwbook.base.roll_words import inputs_from
from throwbook.exchange.foundry_writing import export_foundry
from throwbook.exchange.importing import import_files
from throwbook.exchange.parsed_form import export_json
from throwbook.present.book.printing import as_markdown
from throwbook.present.trace_lines import roll_lines
from throwbook.syntax import printer
from throwbook.syntax.yaml_data import Document

KEYWORDS = sorted(set(re.findall(r'"([^"\n]+)"', (ROOT / "interpreter/throwbook/syntax/grammar.lark").read_text())))
EXTRAS = [
    "yes",
    "0",
    "-1",
    "99",
    "2D",
    "D66",
    '"text"',
    '"{n}"',
    "total",
    "margin",
    "number",
    "flag",
    "text",
    "first",
    "rank",
]
OVERLAY = """
amend tend
  add given lucky: flag = no
  add DM luck: +1 if lucky
  replace throw 2D for 7+
  remove DM tall
  add to on success
    set target.state = ripe
amend weather
  replace 3-4 rain
  add 5 hail "Hail"
amend ripeness
  add member overripe after ripe
amend yield_of
  add cell overripe = 1
amend plant
  add leaves: number by ripeness = 0
  add big = height at least tall
  add seedlings: list of plant
  add show size: "{height} high" if big
amend oak
  replace height = 7
  add leaves = green: 3, ripe: 1
  add seedlings = 2
replace value tall = 3
"""
# What a roll may rightly stop on, in a pack that has no faults.
AT_THE_TABLE = {"missing-input", "bad-input", "limit", "arithmetic", "too-much-work"}


def mutated(text, rng):
    lines = text.split("\n")
    vocabulary = re.findall(r"\w+", text)
    for _ in range(rng.randint(1, 2)):
        at, move = rng.randrange(len(lines)), rng.random()
        tokens = re.findall(r"\w+|\s+|.", lines[at])
        if move < 0.1:
            del lines[at]
        elif move < 0.2:
            lines.insert(at, rng.choice(lines))
        elif move < 0.25:
            lines[at] = rng.choice(["", " ", "  ", "\t"]) + lines[at][rng.choice([0, 2]) :]
        elif places := [index for index, token in enumerate(tokens) if token.strip()]:
            tokens[rng.choice(places)] = rng.choice(
                rng.choice([vocabulary, vocabulary, vocabulary, KEYWORDS, EXTRAS, [""]])
            )
            lines[at] = "".join(tokens)
    return "\n".join(lines)


def exercise(source, seed):
    """True if it loads. Then everything that can be done with it is."""
    try:
        ruleset = throwbook.load(source)
    except throwbook.ThrowbookError as error:
        assert all(found.place and found.place.line >= 1 and found.fix for found in error.problems)
        return False
    for rule in ruleset.rules():
        inputs = inputs_from(describe.sample_inputs(ruleset, describe.inputs_of(ruleset, rule.qualified)))
        try:
            roll = ruleset.roll(rule.qualified, inputs, seed=seed)
            assert json.dumps(roll.as_json()) and roll_lines(roll, verbose=True)
            ruleset.simulate(rule.qualified, inputs, rolls=3, seed=seed)
            ruleset.odds(rule.qualified, inputs)
        except throwbook.Refused:
            pass
        except throwbook.ThrowbookError as error:
            assert error.problems[0].code in AT_THE_TABLE, error
    assert as_markdown(ruleset) and export_foundry(ruleset)
    return True


@pytest.mark.parametrize("batch", range(3))
def test_mutated_packs(batch):
    loaded = 0
    for seed in range(batch * 100, batch * 100 + 100):
        text = GARDEN + OVERLAY if seed % 2 else Generator(seed).pack(1)
        loaded += exercise(draft(mutated(text, random.Random(seed))), seed)
    assert 5 < loaded < 95


def mutated_json(document, rng):
    document = json.loads(document)
    nodes, waiting = [], [document]
    for node in waiting:
        keys = list(node) if isinstance(node, dict) else range(len(node))
        nodes += [(node, key) for key in keys]
        waiting += [node[key] for key in keys if isinstance(node[key], (dict, list))]
    (holder, key), (other, other_key) = rng.choice(nodes), rng.choice(nodes)
    alike = [each[name] for each, name in nodes if name == key]
    if rng.random() < 0.15:
        del holder[key]
    else:
        holder[key] = json.loads(
            json.dumps(rng.choice([None, 1, "x", [], {}, True, other[other_key], *rng.choices(alike, k=9)]))
        )
    return json.dumps(document)


def test_mutated_parsed_form():
    document = export_json(rules(GARDEN + OVERLAY))
    loaded = sum(
        exercise(draft(mutated_json(document, random.Random(seed)), "x.rules.json"), seed) for seed in range(150)
    )
    assert 5 < loaded < 145


@pytest.mark.parametrize("seed", range(20))
def test_printed_rules_read_back_the_same(seed):
    def printed(text):
        ruleset = rules(text)
        return "".join(printer.as_text(ruleset.written(each).definition) for each in ruleset.definitions)

    text = Generator(seed).pack()
    assert export_json(rules(printed(text))) == export_json(rules(text))


@given(
    st.lists(st.sampled_from([*KEYWORDS, *EXTRAS, "\n", "\n  ", "\n    ", "x", "y"]), max_size=25).map(" ".join)
    | st.text()
)
def test_any_text(text):
    assert exercise(throwbook.Draft("any.rules", text), 0) in (True, False)


YAML_PIECES = [
    "name",
    "requires",
    "format",
    ":",
    ": ",
    " ",
    "\n",
    "  ",
    "- ",
    "[",
    "]",
    "{",
    "}",
    "&a",
    "*a",
    "<<",
    "? ",
    "|",
    "1",
    "'",
    '"',
    "!!x",
    "---",
    "%",
    "\t",
    "\\U",
    "#",
]


@given(st.lists(st.sampled_from(YAML_PIECES), max_size=15).map("".join) | st.text())
def test_any_yaml(text):
    for schema in ("manifest", "examples", "scene"):
        with suppress(throwbook.ThrowbookError):
            assert isinstance(Document(text, "any.yaml").validated(schema), dict)


SHEET_PIECES = [
    "2d6",
    "Roll",
    "Result",
    "1",
    "2-5",
    "12+",
    "00",
    "2-May",
    "rain",
    ",",
    ";",
    "\t",
    "|",
    "\n",
    "\n",
    '"',
    " ",
    "#",
    "Min",
    "Max",
]


@given(st.lists(st.sampled_from(SHEET_PIECES), max_size=25).map("".join) | st.text())
def test_any_sheet(text):
    for name in ("any.csv", "any.json"):
        account = import_files({name: text.encode(errors="replace")}, "any")
        assert account.brought_in or account.has_errors


def test_damaged_zips():
    pack("garden", GARDEN)
    with zipfile.ZipFile("good.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(Path("garden").iterdir()):
            archive.writestr(zipfile.ZipInfo(file.as_posix()), file.read_bytes(), zipfile.ZIP_DEFLATED)
    good, rng, refused = Path("good.zip").read_bytes(), random.Random(1), 0
    for _ in range(150):
        data = bytearray(good)
        data[rng.randrange(len(data))] = rng.randrange(256)
        refused += bool(throwbook.check(write("bad.zip", bytes(data))))
    assert refused > 50
