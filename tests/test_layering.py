"""Overlays, seen in the definitions that they leave behind."""

from itertools import permutations
from textwrap import dedent

import pytest

from throwbook.base import limits
from throwbook.base.problems import Report, ThrowbookError
from throwbook.packs.layered import Passage, Reading
from throwbook.packs.layering import layer_passages
from throwbook.packs.layers import Earlier
from throwbook.packs.names import PackFacts
from throwbook.syntax.printer import as_text
from throwbook.syntax.reading import read_rules

BASE = """
scale size: small, large
die fudge: -1, 0, 1
value toll "Toll" = 2
kind person "Person"
  health: number = 5 "Health"
  dead: flag = no
  digits code: health
  when dying: health is 0
    set dead = yes
lookup fee: number by size and number
  columns 1-3 4+
  small: 1 2
  large: 3 4
task climb "Climb"
  given who: person "Climber"
  require fit: who.health above 0 else "Too weak."
  throw 2D for 8+
  DM tired: -1
  on success
    result up
task guess
  helper
  throw 1D for 4+
table weather
  given who: person
  roll 1D
  1-3 dry "Dry"
  4-6 rain "Rain"
    set who.health = 1
table find
  weight 3 coin "A coin"
  gem "A gem"
"""
BOON = "amend every task\n  replace throw 3D keep highest 2"


class Layers:
    """Each overlay builds on the base alone, unless `above` gives it others."""

    def __init__(self, *texts, above=None, base=BASE):
        self.report = Report()
        written = {"base": base, **dict(zip("abcd", texts, strict=False))}
        packs = [
            PackFacts(name, name, name, beneath=["base", *(above or {}).get(name, "")] * (name != "base"))
            for name in written
        ]
        self.files = {
            name: [read_rules(dedent(text), name, f"{name}.rules", self.report)] for name, text in written.items()
        }
        assert not self.report.problems
        whole = [
            Reading(name, "", [Passage(1, 0, 0, file.entries, file.incomplete)]) for name, [file] in self.files.items()
        ]
        layers = layer_passages(packs, whole, self.report, Earlier())
        self.names, self.layered = layers.names, {id_: layers.anew[id_] for id_ in layers.ids}
        self.codes = [found.code for found in self.report.problems]

    def __getitem__(self, name):
        [found] = [each for each in self.layered.values() if each.definition.name == name]
        return found

    def lines(self, name):
        assert not [found for found in self.report.problems if found.severity == "error"]
        return [" ".join(line.split()) for line in as_text(self[name].definition).splitlines()]


def in_any_order(*texts):
    return [Layers(*order) for order in permutations(texts)]


def test_what_no_overlay_touches_passes_through():
    layers = Layers("amend climb\n  add DM rope: +1")
    written = {entry.name: entry for entry in layers.files["base"][0].entries}
    assert [name for name in written if layers[name].definition is not written[name]] == ["climb"]
    assert [each.definition.name for each in layers.layered.values()] == list(written)


def test_what_layering_records():
    layers = Layers(
        "amend climb\n  add given rope: flag = no\n  remove given who\n  add helper\nremove guess\nreplace table find\n  given n: number\n  a",
        "amend climb\n  replace given rope: flag = yes",
        above={"b": "a"},
    )
    climb, rope = layers["climb"], layers["climb"].definition.body[0]
    assert (rope.added_with, rope.changed_by.pack, rope.stays) == ("a", "b", False)
    assert ([at.pack for at in climb.amended_by], list(climb.written_inputs)) == (["a", "b"], ["who"])
    assert [(each.part.name, each.by.line) for each in climb.removed] == [("who", 3)]
    assert layers.names.headings["rule/base:climb"].helper
    assert (layers.names.headings["rule/base:guess"].removed_by.line, "rule/base:guess" in layers.layered) == (5, False)
    assert (layers["find"].definition.changed_by.pack, list(layers["find"].written_inputs)) == ("a", ["n"])


@pytest.mark.parametrize(
    ("heading", "changed"),
    [
        ("task", ["climb", "guess"]),
        ("task with WHO", ["climb"]),
        ("task except Climb", ["guess"]),
        ("task in base except base:guess", ["climb"]),
        ("table with who", ["weather"]),
        ("task in any pack", ["climb", "guess", "unseen"]),
        ("task In Any Pack except unseen, guess", ["climb"]),
        ("task throwing 2d6 in any pack", ["climb", "unseen"]),
        ("task throwing 1D", ["guess"]),
    ],
)
def test_which_rules_are_every_rule(heading, changed):
    layers = Layers(f"amend every {heading}\n  add given edge: number = 0", "task unseen\n  throw 2D for 3+")
    found = [each.definition for each in layers.layered.values() if each.amended_by]
    assert ([each.name for each in found], layers.codes) == (changed, [])
    assert [part.stays for each in found for part in each.body if part.added] == [True] * len(changed)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("amend every task with nobody\n  add DM a: 1", "stale-overlay"),
        ("amend every task except climb, guess\n  add DM a: 1", "stale-overlay"),
        ("amend every task except clmb\n  add DM a: 1", "unknown-name"),
        ("amend every task in elsewhere\n  add DM a: 1", "unknown-name"),
        ("amend every task\n  remove DM absent", "stale-overlay"),
        ("amend every task\n  add member a", "misplaced"),
        ("amend climb\n  add to on success\n    DM a: 1", "misplaced"),
        ("amend climb\n  add to on success", "misplaced"),
        ("amend climb\n  add limit at most 2 before throw", "misplaced"),
        ("amend climb\n  replace DM tired: 1 before throw", "misplaced"),
        ("amend size\n  add member small with tiny", "misplaced"),
        ("amend size\n  replace member small", "misplaced"),
        ("amend size\n  replace member small with large", "already-exists"),
        ("amend fudge\n  add DM a: 1", "misplaced"),
        ('amend climb\n  add refuse fit: "No." if yes', "already-exists"),
        ('amend climb\n  replace title of nobody "X"', "stale-overlay"),
        ("amend find\n  add gem", "already-exists"),
        ('remove guess\n  note "Dull."', "misplaced"),
    ],
)
def test_a_fault_is_told_once(text, code):
    assert Layers(text).codes == [code]


def test_a_rule_that_has_the_part_already_can_be_excepted():
    [found] = Layers("amend every task\n  add DM tired: -2").report.problems
    assert (found.message, "`except climb`" in found.fix) == ("climb already has DM tired.", True)


@pytest.mark.parametrize("change", ["add DM cold: -3", "replace DM cold: -3"])
def test_what_a_pack_says_of_one_rule_wins(change):
    layers = Layers(f"amend climb\n  {change}\namend every task\n  add DM cold: -1")
    assert [[line for line in layers.lines(name) if "cold" in line] for name in ("climb", "guess")] == [
        ["DM cold: -3"],
        ["DM cold: -1"],
    ]


def test_a_part_removed_from_every_rule_stays_where_it_is_changed():
    layers = Layers('amend every task with who\n  remove on success\namend climb\n  add to on success\n    say "Top."')
    assert layers.lines("climb")[-3:] == ["on success", 'say "Top."', "result up"]


def test_every_rule_is_the_same_whichever_unrelated_pack_comes_first():
    every = "amend every task with who\n  add DM cold: -1"
    for layers in in_any_order(every, "amend guess\n  add given who: person"):
        assert ("DM cold: -1" in layers.lines("climb"), "DM cold: -1" in layers.lines("guess")) == (True, False)
    for layers in in_any_order(every, "replace task guess\n  given who: person\n  throw 3D for 9+", "remove climb"):
        assert layers.lines("guess") == ["task guess", "given who: person", "throw 3D for 9+", "DM cold: -1"]
    for layers in in_any_order(every, "amend climb\n  remove given who"):
        assert layers.codes == ["stale-overlay"]


@pytest.mark.parametrize(
    ("declared", "reached"), [("person", True), ("robot", False), ("optional person", False), ("list of person", False)]
)
def test_any_pack_passes_over_an_input_that_holds_something_else(declared, reached):
    other = f"kind robot\n  oil: number = 1\ntask unseen\n  given who: {declared}\n  throw 2D for 3+"
    for layers in in_any_order("amend every task with who in any pack\n  add DM cold: -1", other):
        assert ("DM cold: -1" in layers.lines("unseen")) == reached


def test_dice_that_another_pack_changes_still_count_as_written():
    for layers in in_any_order(BOON, "amend every task throwing 2D\n  add DM cold: -1"):
        assert ("DM cold: -1" in layers.lines("climb"), "DM cold: -1" in layers.lines("guess")) == (True, False)


def test_a_pack_above_may_undo_what_every_rule_got():
    layers = Layers("amend every task\n  add DM cold: -1", "amend guess\n  remove DM cold", above={"b": "a"})
    assert layers.lines("guess") == ["task guess", "helper", "throw 1D for 4+"]


def test_every_rule_counts_against_the_limit_of_work(monkeypatch):
    monkeypatch.setattr(limits, "LAYERING_WORK", 20_000)
    base = "".join(f"task t{n}\n  throw 2D for 8+\n" for n in range(100))
    with pytest.raises(ThrowbookError, match="limit of work"):
        Layers("amend every task\n  add succeed if natural is 12\n" * 10, base=base)


@pytest.mark.parametrize("harder", ["amend climb\n  replace throw for 9+", "amend climb\n  replace throw 2D for 9+"])
def test_dice_and_target_stack(harder):
    for layers in (*in_any_order(BOON, harder), Layers(BOON, harder, above={"b": "a"})):
        assert "throw 3D keep highest 2 for 9+" in layers.lines("climb")
    throw = Layers(BOON, harder)["climb"].definition.body[2]
    assert (throw.dice.at.pack, throw.target.at.pack, throw.changed_by.pack) == ("a", "b", "b")


def test_a_pack_above_may_put_the_dice_back():
    layers = Layers(
        "amend climb\n  replace throw 3D for 9+", "amend climb\n  replace throw 2D for 9+", above={"b": "a"}
    )
    assert "throw 2D for 9+" in layers.lines("climb")


def test_the_same_words_for_another_value_are_a_change():
    base = "value pool = 2D\ntask t\n  throw pool for 8+"
    layers = Layers("value pool = 3D\namend t\n  replace throw pool for 9+", base=base)
    assert layers["t"].definition.body[0].dice.at.pack == "a"


def step(name, place=""):
    return f'amend climb\n  add step {name} {place}\n    say "{name}"'


@pytest.mark.parametrize(
    "pair",
    [
        ("amend climb\n  replace throw 2D for 7+", "amend climb\n  replace throw for 9+"),
        ("amend climb\n  replace throw 2D for 8+", "amend climb\n  replace throw 2D for 9+"),
        (BOON, "amend climb\n  replace throw 3D for 8+"),
        (BOON, "amend climb\n  remove throw"),
        (step("x", "after throw"), step("y", "after throw")),
        (step("x", "after throw"), step("y", "after tired")),
        (step("x", "before throw"), step("y", "before throw")),
        (step("x"), step("y")),
        ('amend climb\n  add refuse r: "No." if yes', 'amend climb\n  add require r: yes else "No."'),
        ('amend toll\n  replace title "A"', 'amend toll\n  replace title "B"'),
        ('amend toll\n  replace title "A"', 'replace value toll "B" = 3'),
        ('amend person\n  replace title of health "A"', 'amend person\n  replace health: number = 1 "B"'),
        ("amend size\n  replace member small with tiny", "amend size\n  remove member small"),
        ("replace die fudge: 0, 1", "remove fudge"),
    ],
)
def test_clashes_in_either_order(pair):
    assert [layers.codes for layers in in_any_order(*pair)] == [["clash"], ["clash"]]


def test_everything_finds_its_place_in_any_order():
    for layers in in_any_order(
        step("luck", "after throw"),
        step("spend", "before throw") + '\n  add refuse busy: "Busy." if who.dead',
        "amend climb\n  add fail if natural is 2\n  replace throw for 9+\n  add on failure\n    result down",
    ):
        assert layers.lines("climb")[3:] == [
            'refuse busy: "Busy." if who.dead',
            "step spend",
            'say "spend"',
            "throw 2D for 9+",
            "DM tired: -1",
            "fail if natural is 2",
            "step luck",
            'say "luck"',
            "on success",
            "result up",
            "on failure",
            "result down",
        ]


def test_verdicts_stack_and_are_changed_by_name():
    lucky = "amend guess\n  add succeed lucky: if natural is 1"
    assert Layers(lucky, lucky).lines("guess").count("succeed lucky: if natural is 1") == 2
    assert Layers(lucky, "amend guess\n  remove succeed lucky", above={"b": "a"}).lines("guess")[3:] == []


@pytest.mark.parametrize(
    ("name", "change", "lines"),
    [
        ("weather", "replace 4-6 fog", ["4-6 fog"]),
        ("weather", 'replace 4-6 rain "Pluie"', ['4-6 rain "Pluie"', "set who.health = 1"]),
        ("weather", 'replace rain "Pluie"', ['4-6 rain "Pluie"', "set who.health = 1"]),
        ("weather", 'replace 4-6 "Pluie"', ['4-6 "Pluie"', "set who.health = 1"]),
        ("find", 'replace coin "Un sou"', ['weight 3 coin "Un sou"', 'gem "A gem"']),
        ("find", "remove gem\n  add weight 2 key", ['weight 3 coin "A coin"', "weight 2 key"]),
        ("person", 'add to when dying\n    say "Gone."', ["set dead = yes", 'say "Gone."']),
        ("person", "remove when dying\n  remove digits code", ["dead: flag = no"]),
        ("fee", "replace cell large, 4+ = 9", ["large: 3 9"]),
        ("fee", "remove cell large, 4+\n  add cell large, 4+ = 7", ["large: 3 7"]),
        ("guess", 'add ask bold: flag = no "Bold?"\n  remove ask bold', ["helper", "throw 1D for 4+"]),
        ("climb", 'add to on success\n    note "Why."', ["on success", 'note "Why."', "result up"]),
    ],
)
def test_how_a_definition_ends_after_a_change(name, change, lines):
    assert Layers(f"amend {name}\n  {change}").lines(name)[-len(lines) :] == lines


def test_a_note_under_a_removal_stays_with_the_rule():
    assert Layers('amend climb\n  remove DM tired\n    ruling "Too harsh."').lines("climb")[1] == 'ruling "Too harsh."'


@pytest.mark.parametrize("name", ["size", "fudge", "toll", "person", "fee", "climb", "find"])
def test_anything_can_be_given_a_title(name):
    layers = Layers(f'amend {name}\n  replace title "Autre"')
    [heading] = [each for each in layers.names.headings.values() if each.name == name]
    assert (layers.codes, layers[name].definition.title, heading.title) == ([], "Autre", "Autre")


def test_a_translation_goes_with_any_other_change():
    french = """
    amend toll
      replace title "Péage"
    amend guess
      replace title "Deviner"
    amend climb
      replace title of who "Grimpeur"
    """
    house = 'replace value toll "Toll" = 9\nremove guess\namend climb\n  replace given who: number "Climber"'
    for layers in in_any_order(french, house):
        assert (layers.lines("toll"), layers.lines("climb")[1]) == (
            ['value toll "Péage" = 9'],
            'given who: number "Grimpeur"',
        )
