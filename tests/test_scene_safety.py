"""A roll counts whole or not at all, whatever happens to the process."""

import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import PROGRAM, answer, run, write

TALLY = """
kind pot
  coins: number = 0
procedure pay
  given target: pot
  set target.coins = target.coins + 1
  require 1D 2+ else "A one."
"""
PAY = ["roll", "pay", "--scene", "s.yaml", "target=pot"]

# Runs the real command, and stops the process dead just before the Nth step of saving.
DYING = """
import os, sys
from throwbook.__main__ import main
signal, steps = int(sys.argv.pop(1)), [int(sys.argv.pop(1))]
def fatal(work):
    def step(*arguments):
        steps[0] -= 1
        if not steps[0]:
            os.kill(os.getpid(), signal)
        return work(*arguments)
    return step
os.fsync, os.replace = fatal(os.fsync), fatal(os.replace)
import filelock
filelock.FileLock.release = lambda *arguments, **options: fatal(lambda: None)()
main()
"""


@pytest.fixture(autouse=True)
def _scene(_in_scratch_folder):
    run(f"scene new s.yaml --rules {write('tally.rules', TALLY)}")
    run("scene add s.yaml pot pot")


def coins_and_logged_rolls():
    log = answer("scene log s.yaml")["log"]
    assert [entry["number"] for entry in log] == list(range(1, len(log) + 1))
    return answer("scene show s.yaml")["things"]["pot"]["coins"], sum(entry["action"] == "roll" for entry in log)


def assert_carries_on_from(coins):
    assert coins_and_logged_rolls() == (coins, coins)
    run(" ".join([*PAY, "--dice 6"]))
    assert coins_and_logged_rolls() == (coins + 1, coins + 1)
    run(f"scene undo s.yaml {coins + 1}")
    assert answer("scene show s.yaml")["things"]["pot"]["coins"] == 0


@pytest.mark.parametrize("dice", ["--dice 1", "--dice ''", "--dice 6,6", "--dice 9", "--ask"])
def test_a_roll_that_stops_halfway_changes_nothing(dice):
    before = Path("s.yaml").read_bytes(), Path("s.yaml.log").read_bytes()
    run(" ".join([*PAY, dice]), 1, input="")
    assert (Path("s.yaml").read_bytes(), Path("s.yaml.log").read_bytes()) == before


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
@pytest.mark.parametrize(("step", "counts"), [(1, 0), (2, 0), (3, 0), (4, 1)])
def test_killed_or_interrupted_while_saving(how, step, counts):
    done = subprocess.run(
        [sys.executable, "-c", DYING, str(int(how)), str(step), *PAY, "--dice", "6"], capture_output=True, text=True
    )
    assert done.returncode != 0 and "Traceback" not in done.stderr
    assert_carries_on_from(counts)


def test_interrupted_at_the_prompt():
    with subprocess.Popen(
        [*PROGRAM, *PAY, "--ask"], stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr.read(5) == "Throw"
        run(" ".join([*PAY, "--dice 6"]))
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.stderr.read()
    assert_carries_on_from(1)


@pytest.mark.parametrize("room", [lambda: 20, lambda: Path("s.yaml.log").stat().st_size + 40], ids=["scene", "log"])
def test_the_disk_fills_in_mid_write(room):
    def limit_file_size(most=room()):  # noqa: B008
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))

    done = subprocess.run([*PROGRAM, *PAY, "--dice", "6"], preexec_fn=limit_file_size, capture_output=True, text=True)
    assert (done.returncode, "cannot be written" in done.stderr, "Traceback" in done.stderr) == (1, True, False)
    assert_carries_on_from(0)


def test_commands_at_once_all_count():
    processes = [subprocess.Popen([*PROGRAM, *PAY, "--dice", "6"], stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [process.wait() for process in processes] == [0] * 6
    assert_carries_on_from(6)
