"""A build that reuses an earlier one gives the same program and problems as one from nothing."""

import os
import random
import re
import shutil
import time
from itertools import islice
from pathlib import Path

import pytest

import throwbook
from generated import Generator
from helpers import draft, pack, write
from throwbook.api import earlier_builds, loading, pipeline
from throwbook.api.testing import run_examples
from throwbook.base.problems import Report, ThrowbookError
from throwbook.compile import rules
from throwbook.packs import amend_every, files
from throwbook.program import codec
from throwbook.web.desk import Desk

BUNDLED = files.bundled_folder()
DEFAULT = loading.DEFAULT_PACK
ONE_FILE = sorted(path.parent.name for path in BUNDLED.glob("*/pack.yaml") if len([*path.parent.glob("*.rules")]) == 1)


def outcome(packs, reusing):
    report = pipeline.BuildReport()
    try:
        checked = pipeline.build(loading.locate(packs), report, reusing)
    except ThrowbookError as error:
        return {"problems": error.problems}
    program = checked.program
    return {
        "problems": report.problems,
        "lists": [program.settling, program.digit_names, program.scene_kinds, list(program.definitions)],
        **{id_: codec.encode(each) for id_, each in program.definitions.items()},
        **{f"written {id_}": codec.encode(each) for id_, each in checked.written.items()},
    }


def assert_same(*packs):
    reused, whole = outcome(packs, True), outcome(packs, False)
    assert reused["problems"] == whole["problems"]
    assert [key for key in {*reused, *whole} if reused.get(key) != whole.get(key)] == []
    return whole["problems"]


@pytest.fixture(autouse=True, scope="module")
def _from_the_cache_file(classic):
    earlier_builds.forget()


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """Makes a small pack count as bundled."""
    monkeypatch.setattr(files, "bundled_folder", lambda: tmp_path.resolve() / "bundled")

    def made(text):
        earlier_builds.forget()
        shutil.rmtree("bundled", ignore_errors=True)
        write("bundled/ground/pack.yaml", "name: ground\n")
        write("bundled/ground/main.rules", text)
        ground = files.Location(Path("bundled/ground").resolve(), "ground")
        return ground, "whole" in throwbook.load(ground).checked.groundwork

    return made


@pytest.mark.parametrize("name", ONE_FILE)
def test_a_copy_of_a_bundled_house_rule(name):
    [file] = (BUNDLED / name).glob("*.rules")
    assert_same(DEFAULT, draft(file.read_text("utf-8")))


def test_a_house_rule_in_a_folder_among_several_bundled_packs():
    assert not assert_same("personal-combat", "boon-and-bane", pack("mine", "amend attack\n  add DM x: 1", [DEFAULT]))


def slips(text, rng):
    """Overlays that put one of the definitions back with a figure changed, or a line or the whole left out."""
    blocks = re.findall(r"(?m)^(?:task|table|procedure|value|lookup|DMs|preset|kind) .*\n(?: .*\n)*", text)
    while True:
        lines = rng.choice(blocks).splitlines(keepends=True)
        place, how = rng.randrange(len(lines)), rng.random()
        if how < 0.1:
            yield "remove " + re.match(r"\w+ \w+", lines[0])[0]
            continue
        lines[place] = "" if place and how < 0.6 else re.sub(r"\b\d+\b", rng.choice(["0", "1", "30"]), lines[place])
        yield "replace " + "".join(lines)


def changes_to_kinds(text, rng):
    """Overlays that change a field, remove one, or add one under a name that the packs use for something else."""
    kinds = re.findall(r"(?m)^kind (\w+).*\n((?: .*\n)+)", text)
    words = re.findall(r"(?m)(?<= )[a-z_]{3,}(?= is | [-+*] |$)", text)
    while True:
        kind, body = rng.choice(kinds)
        field = rng.choice(re.findall(r"(?m)^  (\w+)(?::| =)", body) or ["none"])
        shape = rng.choice([" = 0", " = yes", ": number = 0", ": number", ": optional number", ": flag = no"])
        change = rng.choice([f"remove {field}", f"replace {field}{shape}", f"add {rng.choice(words)}{shape}"])
        yield f"amend kind {kind}\n  {change}\n"


@pytest.mark.parametrize("overlays", [slips, changes_to_kinds])
@pytest.mark.parametrize("seed", range(6))
def test_a_slip_in_the_default_packs(classic, seed, overlays):
    text = "\n".join(text for file, text in classic.checked.sources.items() if file.endswith(".rules"))
    assert_same(DEFAULT, draft(next(overlays(text, random.Random(seed)))))


@pytest.mark.parametrize("seed", range(10))
def test_overlays_on_a_generated_pack(bundle, monkeypatch, seed):
    generator = Generator(seed)
    text = generator.pack(3)
    # Its warnings would keep it from being built on.
    monkeypatch.setattr(Report, "warn", lambda *arguments, **options: None)
    ground, built_on = bundle(text)
    assert built_on
    slipped, reshaped = slips(text, random.Random(seed)), changes_to_kinds(text, random.Random(seed))
    for _ in range(3):
        assert_same(ground, draft(generator.overlay()))
        assert_same(ground, draft(next(slipped)))
        assert_same(ground, draft(next(reshaped)))


GROUND = """
value step = 7
value size = 4
procedure share
  result 12 / size
procedure pace
  reads "Go 7."
  result step
task leap
  throw 2D for pace()+
  on success
    result far
procedure lands
  result leap() is far
kind frog
  legs: number = 4
  reach = legs * 2
preset toad: frog
  legs = 2
procedure hop
  given who: frog = toad
  result 12 / who.reach
"""


@pytest.mark.parametrize(
    ("overlay", "code"),
    [
        ("replace value size = 0", "arithmetic"),
        ("replace procedure share\n  result 1", "unused-value"),
        ('replace procedure pace\n  result "far"', "type"),
        ("replace task leap\n  throw 2D for pace()+", "unknown-name"),
        ("replace procedure pace\n  do lands()\n  result step + 0", "never-ends"),
        ("remove value step", "unknown-name"),
        ("amend frog\n  replace reach = yes", "type"),
        ("amend frog\n  remove legs", "unknown-name"),
        ("amend frog\n  add warts: number", "missing-field"),
    ],
)
def test_a_change_shows_as_a_problem_in_what_it_left_alone(bundle, overlay, code):
    ground, built_on = bundle(GROUND)
    assert built_on
    assert code in [found.code for found in assert_same(ground, draft(overlay))]


def test_only_what_a_change_reaches_is_compiled_again(bundle, lowered):
    ground, _ = bundle(GROUND)
    lowered.clear()
    throwbook.load(ground, overlays=[draft("amend leap\n  add DM wind: 1")])
    assert lowered == ["leap"]
    lowered.clear()
    throwbook.load(ground, overlays=[draft("amend leap\n  add given wind: number = 0\n  add DM wind: wind")])
    assert lowered == ["leap", "lands"]


def keystrokes(text, rng):
    """The text after each of a run of slips and changes, most of which are soon taken back."""
    words, sound = re.findall(r"[A-Za-z_]\w+", text), text
    while True:
        lines = text.splitlines(keepends=True)
        line = lines[place := rng.randrange(len(lines))]
        word = rng.choice(re.findall(r"\w+", line) or ["none"])
        block = re.match(r".*\n(?: .*\n)*", "".join(lines[place:]))[0].count("\n")
        lines[place : place + 1] = rng.choice(
            [
                [],
                ["\n", line],
                ["# why\n", line],
                [line, rng.choice(lines)],
                [line[: rng.randrange(len(line))] + "\n"],
                [line.lstrip(" ")],
                [re.sub(r"\b\d+\b", rng.choice(["0", "1", "30"]), line)],
                [line.replace(word, rng.choice(words), 1)],
                [line.replace(word, word + "x", 1)],
                [line.replace(f", {word}", "", 1)],
                [line.replace(",", f", {rng.choice(words)},", 1)],
                [line[:-1] + f", {rng.choice(words)}\n"],
                ["#\n"],
            ]
        )
        if rng.random() < 0.15 and line[0] != " ":
            lines = text.splitlines(keepends=True)
            lines[place : place + block] = ["\n"] * block
        yield (text := "".join(lines))
        if rng.random() < 0.6:
            yield (text := sound)


GAME = (
    GROUND
    + """
scale depth: puddle, pond, lake
choice knack: diving, singing, sitting
choice weather: dry, wet
die odd: 1, 3, 5
kind pool
  deep: depth from pond to lake = pond
  knacks: number by knack = 0
  sky: weather = dry
  far = deep shifted by 1
  when dried: sky is dry
    set deep = pond
preset tarn: pool
  deep = lake
  knacks.diving = 2
preset mere: tarn
lookup chill: number by depth
  puddle: 0
  pond: 1
  lake: 2
DMs wetness
  given place: pool
  DM cold: chill(place.deep)
task dive
  reads "Dive for {size} rounds, with {hop}."
  given place: pool = mere
  throw 2D for 8+
  DMs wetness(place)
  DM knack: place.knacks.diving + size
  on failure
    result catch(place)
table catch
  given place: pool
  roll 1D(odd)
  1 fly "A fly in the {place.far}"
  3 "Nothing, {share()} times"
  5 boot
    set place.sky = wet
procedure forecast
  given place: pool
  if place.sky is dry
    result fine
  else
    result dive(place)
"""
)
CHANGES = """
amend every task with place
  add DM mood: step
amend knack
  add member hiding
amend pool
  add weeds: number = 1
amend catch
  replace 5 boot "A boot"
replace value size = 6
add task hide
  given place: pool
  throw 2D for 9+
  DM knack: place.knacks.hiding - place.weeds
value spare = 3
remove forecast
"""


@pytest.mark.parametrize("seed", range(8))
def test_typing_in_a_pack_of_ones_own(seed):
    text = GAME + CHANGES if seed % 2 else Generator(seed).pack(3)
    for typed in islice(keystrokes(text, random.Random(seed)), 25):
        assert_same(draft(typed))


@pytest.mark.parametrize("seed", range(4))
def test_typing_in_a_house_rule_on_a_pack_of_ones_own(seed):
    game = pack("game", GAME)
    for typed in islice(keystrokes(CHANGES, random.Random(seed)), 25):
        assert_same(game, draft(typed))


@pytest.fixture
def lowered(monkeypatch):
    names, routine = [], rules.RuleLowering.routine
    monkeypatch.setattr(rules.RuleLowering, "routine", lambda self: names.append(self.definition.name) or routine(self))
    return names


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("for 9+", "for 7+", ["hide"]),
        ("member hiding", "member hiding # well", []),
        ("sitting", "squatting", []),
        ("choice weather: dry, wet", "choice weather: dry, wet, icy", []),
        ("result fine", "result mild", []),
        ("result leap() is far", "result leap() is not far", ["lands"]),
    ],
)
def test_a_keystroke_compiles_only_what_it_reaches(lowered, old, new, again):
    text = GAME + CHANGES
    assert [found.code for found in throwbook.check(draft(text), rules=[draft(text)])] == ["unused-value"]
    lowered.clear()
    throwbook.load(draft(text.replace(old, new)))
    assert lowered == again


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("puddle, pond, lake", "puddle, pond, lake, sea", "missing-cell"),
        ("puddle, pond, lake", "puddle, pond", "unknown-name"),
        ("scale size_of", "choice size_of", "type"),
        ("small, fair, big", "small, fair, big, vast", "never-succeeds"),
        ("small, fair, big", "big, fair, small", "type"),
        ("diving, singing", "singing", "unknown-name"),
        ("kind net\n  mesh: size_of", "kind net\n  mash: size_of", "unknown-name"),
        ("value step = 7", "value stop = 7", "type"),
    ],
)
def test_a_keystroke_shows_as_a_problem_in_what_it_left_alone(old, new, code):
    text = f"""{GAME}
scale size_of: small, fair, big
kind net
  mesh: size_of at least small = big
preset seine: net
  mesh = fair
value least = small
task haul
  throw 2D for 8+
  DM fit: -20 if least shifted by 9 is not big
"""
    assert not assert_same(draft(text))
    assert code in [found.code for found in assert_same(draft(text.replace(old, new)))]


@pytest.mark.parametrize(
    ("old", "new", "again"),
    [
        ("value step", "# Far\n\nvalue step", ["pace", "dive", "hide"]),
        ("kind frog", "# A frog\nkind frog", []),
        ("procedure hop", "\nprocedure hop", ["hop"]),
        ("  roll 1D(odd)\n", "  roll 1D(odd)\n\n", ["catch"]),
        ("  on success\n    result far\n", '  on success\n    say "Up"\n    result far\n', ["leap"]),
    ],
)
def test_lines_that_only_move_are_not_compiled_again(lowered, old, new, again):
    text = GAME + CHANGES
    for before, after in (text, text.replace(old, new)), (text.replace(old, new), text):
        earlier_builds.forget()
        throwbook.load(draft(before))
        lowered.clear()
        throwbook.load(draft(after))
        assert sorted(lowered) == sorted(again)
        assert_same(draft(after))


def test_a_problem_is_told_at_the_line_to_which_it_has_moved():
    for blank in 0, 1, 2, 5, 3:
        text = "value size = 4\n" + "\n" * blank + "value spare = 1\nprocedure share\n  result 12 / size\n"
        throwbook.load(draft(text))
        problems = assert_same(draft(text.replace("size = 4", "size = 0\n")))
        assert [(found.code, found.place.line) for found in problems] == [
            ("unused-value", blank + 3),
            ("arithmetic", blank + 5),
        ]


def test_a_warning_does_not_make_each_keystroke_compile_its_rules_again(lowered):
    for size in "7", "8":
        lowered.clear()
        text = GAME + f"amend every task\n  add DM ease: 20\nprocedure last\n  result {size}\n"
        assert {found.code for found in throwbook.check(draft(text), rules=[draft(text)])} >= {"never-fails"}
    assert lowered == ["last"]


THROWN = (
    GAME
    + """
task climb
  given grip: number from 0 to 2 = 1
  throw 2D for 8+
  DM grip: grip
  on success
    result 6 / (margin - 20)
task vault
  helper
  throw 2D for 8+
  DM tall: 2
  if not succeeded
    throw again
procedure tour
  reads "Vault at 2."
  do vault()
task scale_wall
  throw 2D for 8+
  on success
    result 1
  on failure
    result 0
procedure reward
  result 6 / scale_wall()
"""
)


@pytest.mark.parametrize(
    "change",
    [
        "every task\n  add DM mood: -20 + step",
        "every task\n  add DM mood: 1 / 0 if hop() is 1",
        "every task with place\n  add DM x: place.knacks.diving\n  add limit at most -9",
        "every table\n  add DM fate: 1D\n  add DMs wetness(place)",
        'every task\n  add step rest after throw\n    say "{grip}"',
    ],
)
def test_typing_a_change_to_every_rule(change):
    for length in range(len("every task"), len(change) + 1, 2):
        assert_same(draft(f"{THROWN}amend {change[:length]}\n"))
    assert_same(draft(f"{THROWN}amend {change}\n"))


def test_a_dm_for_every_task_lowers_nothing_else_again_and_shows_in_what_follows_the_throw(lowered):
    def codes(dm):
        lowered.clear()
        text = f"{THROWN}amend every task\n  add DM mood: {dm}\n"
        return [found.code for found in throwbook.check(draft(text), rules=[draft(text)])]

    assert codes("1") == []
    assert (codes("1 + nerve"), lowered) == (["unknown-name"], [])
    assert (codes("2"), lowered) == ([], [])
    # The wall is never scaled, so the reward is divided by 0.
    assert ({*codes("-9")}, lowered) == ({"never-succeeds", "arithmetic"}, [])


def test_the_lines_above_a_dm_for_every_task_are_lowered_again_only_if_they_change(lowered):
    def check(default, dm):
        lowered.clear()
        text = f"{THROWN}amend every task\n  add given calm: number = {default}\n  add DM calm: calm + {dm}\n"
        return throwbook.check(draft(text), rules=[draft(text)]), bool(lowered)

    assert [check(0, 0), check(0, 1), check(1, 1)] == [([], True), ([], False), ([], True)]


def test_a_task_that_an_amendment_to_all_does_not_yet_fit_is_lowered_alone(lowered):
    for name in "swim", "swam":
        lowered.clear()
        text = f'{THROWN}amend every task\n  add step rest after throw\n    say "Phew"\ntask {name}\n'
        assert "stale-overlay" in [found.code for found in throwbook.check(draft(text), rules=[draft(text)])]
    assert lowered == ["swam"]


def test_a_new_figure_or_a_member_that_displaces_none_lowers_only_what_reads_it(lowered):
    text = """
value bonus = 2
scale depth: puddle, pond
kind frog
  home: depth = pond
  reach = bonus + 1
procedure hop
  given who: frog
  result who.reach if who.home is at least pond else 0
"""
    for old, new, again in (
        ("= 2", "= 3", []),
        ("puddle, pond", "puddle, pond, lake", []),
        (": pud", ": dew, pud", ["hop"]),
    ):
        throwbook.load(draft(text))
        lowered.clear()
        throwbook.load(draft(text.replace(old, new)))
        assert lowered == again
        assert_same(draft(text.replace(old, new)))


def test_a_thing_that_cannot_be_made_is_told_of_at_each_keystroke():
    def codes(legs, figure):
        text = f"value legs = {legs}\nkind frog\n  hop: number = 6 / legs\n  spawn: list of frog = {figure}\n"
        return [found.code for found in throwbook.check(draft(text), rules=[draft(text)])]

    assert [codes(2, 0), codes(2, 1), codes(2, 1), codes(3, 0)] == [[], ["limit"], ["limit"], []]


WORDED = """
procedure lift
  helper
  result 3
task heave
  reads "Heave twice, for 2 rounds, with {DM grip}."
  given load: number = 1
  say "{2} rounds"
  throw 2D for 8+
  DM weight: -load
  on success
    reads "It takes {load} and 3."
    result lift() + load
  DM far: reach
amend heave
  add DM grip: 1
value reach = 4
  reads "Usually 4."
amend reach
  ruling "It is a guess."
"""


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("DM grip: 1", "DM grasp: 1"),
        ("result 3", "result 4"),
        ("value reach = 4", "value reach = 5"),
        ("add DM grip: 1", 'add DM grip: 1\n    reads "5 for a grip"'),
        ("add DM grip: 1", 'add DM grip: 1\n  reads "Heave 9 times."'),
    ],
)
def test_a_keystroke_shows_in_words_that_it_left_alone(old, new):
    assert not assert_same(draft(WORDED))
    assert [found.code for found in assert_same(draft(WORDED.replace(old, new)))] == ["stale-words"]


MAKING = """
scale size: small, big
kind box
  wide: size = small
procedure pack_up
  let crate = new box
  result crate.wide
procedure stack
  given boxes: list of box = 2
  result count of boxes
procedure store
  result stack()
lookup fee: number by size
  small: 1
  big: 2
procedure sizes
  let many = 0
  for each one in size
    increase many by 1
  result many + fee(big)
procedure pick_size
  result big
procedure fit
  given what: box
  set what.wide = pick_size()
"""


@pytest.mark.parametrize(
    ("old", "new", "problems"),
    [
        ("  wide:", "  tall: number\n  wide:", [("missing-field", 6), ("missing-field", 12)]),
        ("small, big", "small, fair, big", [("missing-cell", 12)]),
        ("  result big", "  result huge", [("type", 24)]),
        ("procedure stack\n", "procedure stack\n  given lid: flag\n", [("unused-input", 8), ("missing-input", 12)]),
    ],
)
def test_a_keystroke_reaches_what_makes_counts_or_calls_a_thing(old, new, problems):
    assert not assert_same(draft(MAKING))
    found = assert_same(draft(MAKING.replace(old, new)))
    assert {(each.code, each.place.line) for each in found} >= {*problems}


def test_a_fault_elsewhere_does_not_make_each_keystroke_start_again(lowered):
    for size in "7", "8":
        lowered.clear()
        text = GAME + f"task broken\n  throw 2D for\nprocedure last\n  result {size}\n"
        assert [found.code for found in throwbook.check(draft(text), rules=[draft(text)])] == ["syntax"]
    assert set(lowered) == {"broken", "last"}


def test_another_process_builds_on_the_pack_that_was_not_edited(lowered):
    game = pack("game", GAME)
    for wind in 1, 2:
        write("house.rules", f"amend leap\n  add DM wind: {wind}\n")
        os.utime("house.rules", (time.time() + 10,) * 2)
        earlier_builds.forget()
        lowered.clear()
        throwbook.load(game, "house.rules")
    assert lowered == ["leap"]
    assert_same(game, "house.rules")


def test_a_long_chain_of_kept_rules_is_followed():
    chain = "".join(f"procedure p{n}\n  result p{n + 1}()\n" for n in range(600)) + "procedure p600\n  result 0\n"
    assert not assert_same(draft(chain + "procedure top\n  result 1 + p0()\n"))
    assert [found.code for found in assert_same(draft(chain + "procedure top\n  result 1 / p0()\n"))] == ["arithmetic"]


def test_an_edit_to_a_bundled_pack_is_seen(bundle):
    for size in 4, 6:
        ground, _ = bundle(GROUND.replace("size = 4", f"size = {size}"))
        write("house.rules", "amend leap\n  add DM wind: 1")
        for _ in "built", "recalled":
            assert throwbook.load(ground, overlays=["house.rules"]).roll("share").result == 12 // size


def test_a_pack_is_not_compiled_again_for_an_example_or_a_new_scene(lowered):
    game, extra = (
        str(Path(each).resolve()) for each in (pack("game", GAME), pack("extra", "procedure more\n  result 1"))
    )
    write("house.rules", "amend leap\n  add DM wind: 1\n")
    write("house.examples.yaml", "examples:\n- {roll: more, with: extra, result: 1}\n")
    house = str(Path("house.rules").resolve())
    desk = Desk(Path(), None, [game], [extra, house])
    lowered.clear()
    assert len(run_examples([house], [game]).verdicts) == 1
    desk.start_scene()
    assert "more" not in lowered and Path("scene.yaml").exists()


def test_a_fault_in_one_field_of_a_kind_hides_no_warning_about_another():
    text = "kind frog\n  legs: number = 4\n  weight = 20\n  age: number = 1\ntask sink\n  given who: frog\n"
    text += "  throw 2D for 8+\n  DM weight: who.weight\n"
    assert [found.code for found in assert_same(draft(text))] == ["never-fails"]
    assert [found.code for found in assert_same(draft(text.replace("age: number", "age: numb")))] == [
        "unknown-name",
        "never-fails",
    ]


def test_a_misspelt_result_in_a_change_to_every_task_is_told_at_each_keystroke():
    change = (
        'table luck\n  good\n  bad\namend every task\n  add step cheer after throw\n    say "Up" if luck() is god\n'
    )
    for figure in range(3):
        text = f"task leap\n  throw 2D for 8+\n{change}procedure last\n  result {figure}\n"
        assert [found.code for found in assert_same(draft(text))] == ["unknown-name"]


def test_a_new_table_is_warned_of_at_a_bare_row_of_its_name():
    text = "table sky\n  roll 1D\n  1-3 calm\n  4-6 storm\n"
    assert not assert_same(draft(text))
    assert [found.code for found in assert_same(draft(f"{text}table storm\n  hail\n  sleet\n"))] == ["only-a-name"]


@pytest.mark.parametrize("rolled", ["sky", "look"])
def test_a_bare_row_is_warned_of_while_no_rule_tests_for_it(rolled):
    tables = "table sky\n  calm\n  storm\ntable storm\n  hail\n  sleet\nprocedure look\n  result sky()\n"
    tested = f"if {rolled}() is storm\n    do storm()"
    for steps, found in ((tested, []), ("result 1", ["only-a-name"]), (tested, [])):
        assert [each.code for each in assert_same(draft(f"{tables}procedure p\n  {steps}\n"))] == found


def test_a_namesake_is_warned_of_when_its_last_use_goes():
    text = "table surface_damage\n  dent\n  scratch\nprocedure p\n  result surface_damage()\n"
    assert not assert_same("classic-traveller", draft(text))
    found = assert_same("classic-traveller", draft(text.replace("surface_damage()", "1")))
    assert [each.code for each in found] == ["ambiguous-name"]


@pytest.mark.parametrize("half_typed", ["add DM mo", "add giv", "add DM mood: 1 +"])
def test_a_keystroke_that_leaves_every_task_as_it_was_lowers_none(monkeypatch, half_typed):
    lowered, with_dms = [], rules.Unmodified.with_dms
    monkeypatch.setattr(rules.Unmodified, "with_dms", lambda *given: lowered.append(given[1].name) or with_dms(*given))
    monkeypatch.setattr(amend_every, "_first_read", {})
    earlier_builds.forget()
    for more in "", " ":
        lowered.clear()
        text = f'{THROWN}amend every task\n  add step cheer after throw\n    say "Up"\n  {half_typed}{more}\n'
        throwbook.check(draft(text), rules=[draft(text)])
    assert lowered == []
    assert_same(draft(text))


def test_a_fault_that_a_removal_brings_is_told_again_while_a_comment_is_typed_beside_it():
    for comment in "", " #", " # why":
        text = f"{THROWN}amend climb\n  remove given grip{comment}\n"
        assert [found.code for found in assert_same(draft(text))] == ["unknown-name"]


def test_a_rules_own_dm_is_looked_at_again_when_what_it_reads_has_changed():
    def found(least, mood):
        text = f"kind frog\n  legs: number from {least} to 9 = 9\ntask hop\n  given who: frog\n  throw 1D for 4+\n"
        text += f"  DM legs: who.legs\namend every task\n  add DM mood: {mood}\n"
        return [each.code for each in assert_same(draft(text))]

    # The least total is 1 + least + mood.
    assert [found(0, 0), found(0, 1), found(0, 2), found(1, 1), found(1, 2)] == [[], [], [], [], ["never-fails"]]
