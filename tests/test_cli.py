import os
import pty
import subprocess
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, PROGRAM, answer, pack, roll, run, write

ATTACK = "roll attack weapon=autorifle target=air_raft range=medium who.skills.autorifle=1"


def test_a_roll_leads_with_what_happened():
    lines = run(f"{ATTACK} target.moving_fast=yes --dice 4,6,5,6,4,4").splitlines()
    assert lines[0].startswith("Electronics destroyed.")
    assert (
        " ".join(lines[2].split())
        == "Attack a vehicle 4+6 +1 weapon skill +2 range -2 fast target = 11, needs 8+ success"
    )
    assert "= 13, read as 12" in lines[4]


def test_verbose_adds_the_dms_that_did_not_apply():
    assert "no DM for fast target" in run(f"{ATTACK} --dice 1,1 --verbose")
    assert "fast target" not in run(f"{ATTACK} --dice 1,1")


def test_every_roll_reports_a_seed_that_repeats_it():
    first = answer(ATTACK)
    assert answer(f"{ATTACK} --seed {first['seed']}") == first


def test_ask_prompts_until_the_faces_fit():
    output = run("roll lay_gas --ask", input="9 9\nthree\n34\n")
    assert (output.count("Throw 2D for Fire gas rounds"), "3+4" in output) == (3, True)
    assert "No faces were typed" in run("roll lay_gas --ask", 1, input="")


def test_inputs_as_people_type_them():
    typed = answer(
        "roll Attack TARGET.Moving_Fast=Y Range = 'Very long' weapon=AUTORIFLE target=Air/Raft aircraft_dm=−3 --dice '1 1'"
    )["state"]
    assert (typed["range"], typed["aircraft_DM"], typed["target"]["moving_fast"]) == ("very_long", -3, True)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("roll atack", "Did you mean attack?"),
        ("roll attack weapon=rifle target=atv", "needs range. It can be close, short, medium, long or very_long."),
        ("roll attack weapon=rifle range=long", "needs target. It can be ground_car"),
        ("roll attack weapon=rifel target=atv range=long", "Did you mean rifle?"),
        ("roll attack weapon=atv target=atv range=long", "weapon is a weapon, but atv is a vehicle"),
        ("roll chase_round chase.pursuer=atv", "needs chase.quarry"),
        (f"{ATTACK} rnage_DM=1", "Did you mean range_DM?"),
        (f"{ATTACK} who.skills.autorfle=1", "Did you mean autorifle?"),
        (f"{ATTACK} aircraft_DM=-5", "aircraft_DM takes a whole number from -4 to -2"),
        (f"{ATTACK} weapon.class=overwhelming", "It can be small_arms, support or heavy."),
        (f"{ATTACK} target.occupants.2.DEX=9", "Give target.occupants=2"),
        (f"{ATTACK} target.speed=50", "worked out from other fields"),
        (f"{ATTACK} RANGE=long", "given twice"),
        (f"{ATTACK} medium", "one too many"),
        (f"{ATTACK} --dice 6,6", "Next comes 2D for Surface Damage"),
        (f"{ATTACK} --dice 1,1,5", "5 would be left over"),
        (f"{ATTACK} --dice 0,1", "from 1 to 6"),
        (f"{ATTACK} --dice a,b", '"a" is not one'),
        (f"{ATTACK} --with called-shot", "Did you mean called-shots?"),
    ],
)
def test_a_bad_input_names_itself_and_what_would_be_right(line, says):
    assert says in answer(line, 1)["problems"][0]["message"]


def test_exit_status():
    assert answer("roll repair_breach target=atv", 1) == {"refused": "ATV has no breach to repair."}
    assert "error: " in run(f"scene show {'s' * 300}.yaml", 1)
    assert "Did you mean roll?" in run("rol", 2)
    assert "only one of" in run("roll lay_gas --dice 1,1 --seed 2", 2)


def test_list_searches():
    names = [each["name"] for each in answer("list")["rules"]]
    assert "attack" in names and "check_reach" not in names
    assert [each["name"] for each in answer("list mine clear")["rules"]] == ["clear_mines"]


def test_show_covers_presets_sources_and_rulings():
    assert "seen in one transcription only" in run("show pgmp")
    assert {note["sort"] for note in answer("show attack")["notes"]} == {"source", "ruling", "reads", "briefly"}


def test_every_command_that_show_offers_can_be_tried(classic):
    for rule in answer("list")["rules"]:
        command = answer(f"show {rule['name']}")["try"]
        assert "result" in answer(command.removeprefix("throwbook "))


def test_colour_at_a_terminal_and_plain_in_a_pipe():
    command, environment = (
        [*PROGRAM, "roll", "lay_gas"],
        {key: value for key, value in os.environ.items() if key != "NO_COLOR"},
    )
    screen, terminal = pty.openpty()
    subprocess.run(command, stdout=terminal, check=True, env=environment)
    assert b"\x1b[1m" in os.read(screen, 4096)
    assert b"\x1b" not in subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("roll repair_e", ["repair_electronics"]),
        ("roll attack ta", ["target="]),
        ("roll attack target=air", ["target=air_raft"]),
        ("roll attack who.skills.au", ["who.skills.auto_pistol=", "who.skills.autorifle=", "who.skills.autocannon="]),
        ("odds --with called-shots attack cal", ["called_shot="]),
        ("diff --with tech", ["tech-penetration"]),
    ],
)
def test_completion(typed, offered):
    environment = {
        "_THROWBOOK_COMPLETE": "bash_complete",
        "COMP_WORDS": f"throwbook {typed}",
        "COMP_CWORD": str(len(typed.split())),
    }
    lines = run("", env=environment).splitlines()
    assert [line.removeprefix("plain,") for line in lines if line.startswith("plain,")] == offered


class TestCache:
    @pytest.fixture(autouse=True)
    def _own_cache(self, monkeypatch, tmp_path):
        monkeypatch.setenv("THROWBOOK_CACHE", str(tmp_path / "cache"))

    def result(self, name="garden"):
        return roll(throwbook.load(name), "weather", 3).result

    def test_a_second_run_parses_nothing(self):
        script = "import sys, throwbook; throwbook.load('garden').roll('tend'); print([name for name in ('lark', 'jsonschema', 'ruamel') if name in sys.modules])"
        pack("garden", GARDEN)
        runs = [
            subprocess.run([PROGRAM[0], "-c", script], capture_output=True, text=True, check=True).stdout
            for _ in range(2)
        ]
        assert ("lark" in runs[0], runs[1]) == (True, "[]\n")

    def test_an_edit_takes_effect_at_once_even_in_a_required_pack(self):
        pack("garden", GARDEN)
        pack("top", requires=["garden"])
        assert self.result("top") == "rain"
        before = os.stat("garden/main.rules")
        pack("garden", GARDEN.replace("rain", "hail"))
        os.utime("garden/main.rules", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert self.result("top") == "hail"
        write("top/new.rules", "amend weather\n  replace 3-5 snow")
        assert self.result("top") == "snow"

    @pytest.mark.parametrize(
        "spoil", [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data.replace(b"rain", b"ruin")]
    )
    def test_a_corrupt_cache_changes_nothing(self, spoil):
        self.result(pack("garden", GARDEN))
        [entry] = Path("cache").iterdir()
        assert b"rain" in entry.read_bytes()
        entry.write_bytes(spoil(entry.read_bytes()))
        assert self.result() == "rain"

    def test_a_cache_that_cannot_be_written_changes_nothing(self):
        write("cache", "a file in the folder's place")
        assert self.result(pack("garden", GARDEN)) == "rain"
