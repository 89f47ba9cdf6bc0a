"""A build that reuses that of the bundled packs gives the same program and problems as one from nothing."""

import random
import re
import shutil
from pathlib import Path

import pytest

import throwbook
from generated import Generator
from helpers import draft, pack, write
from throwbook.api import loading, pipeline
from throwbook.base.problems import Report, ThrowbookError
from throwbook.compile import rules
from throwbook.packs import files
from throwbook.program import codec

BUNDLED = files.bundled_folder()
DEFAULT = loading.DEFAULT_PACK
ONE_FILE = sorted(path.parent.name for path in BUNDLED.glob("*/pack.yaml") if len([*path.parent.glob("*.rules")]) == 1)


def outcome(packs, reusing):
    report = Report()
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
    pipeline._built_alone.cache_clear()


@pytest.fixture
def bundle(tmp_path, monkeypatch):
    """Makes a small pack count as bundled."""
    monkeypatch.setattr(files, "bundled_folder", lambda: tmp_path.resolve() / "bundled")

    def made(text):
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


def test_only_what_a_change_reaches_is_compiled_again(bundle, monkeypatch):
    ground, _ = bundle(GROUND)
    lowered, routine = [], rules.RuleLowering.routine
    monkeypatch.setattr(
        rules.RuleLowering, "routine", lambda self: lowered.append(self.definition.name) or routine(self)
    )
    throwbook.load(ground, overlays=[draft("amend leap\n  add DM wind: 1")])
    assert lowered == ["leap", "lands"]


def test_an_edit_to_a_bundled_pack_is_seen(bundle):
    for size in 4, 6:
        ground, _ = bundle(GROUND.replace("size = 4", f"size = {size}"))
        write("house.rules", "amend leap\n  add DM wind: 1")
        for _ in "built", "recalled":
            assert throwbook.load(ground, overlays=["house.rules"]).roll("share").result == 12 // size
