"""Ways to time a call or a process beside its peer.

Processes run from an ordinary install in a scratch folder. d20 pins a package that overwrites Lark, so it gets an
environment of its own, .venv-d20.
"""

import os
import re
import shlex
import statistics
import subprocess
import time
import timeit
import venv
from functools import cache, partial
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
ROUNDS = 7


def installed(folder, package):
    """The folder of its programs."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    if not folder.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([programs / "python", "-m", "pip", "install", "-q", package], check=True)
    return programs


@cache
def program():
    return installed(Path("venv").resolve(), ROOT) / "throwbook"


def d20_python():
    return installed(ROOT / ".venv-d20", "d20") / "python"


def process_seconds(words, before=None, status=0):
    if before:
        before()
    start = time.perf_counter()
    ended = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    seconds = time.perf_counter() - start
    assert ended.returncode == status, ended.stderr
    return seconds


def call_seconds(work, number=1):
    return timeit.timeit(work, number=number) / number


def d20_call_seconds(statement):
    script = f"import timeit, d20; print(timeit.timeit({statement!r}, globals=globals(), number=5000) / 5000)"
    return float(subprocess.run([d20_python(), "-c", script], check=True, capture_output=True).stdout)


def medians(ours, theirs, rounds=ROUNDS):
    """Taking turns spreads the machine's moods over both sides."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return tuple(statistics.median(side) for side in zip(*pairs, strict=True))


def command(line, most=None, before=None, rounds=ROUNDS, name=None, status=0):
    """A whole process, against one that rolls with d20."""
    ours = partial(process_seconds, [program(), *shlex.split(line)], before, status)
    theirs = partial(process_seconds, [d20_python(), "-c", "import d20; print(d20.roll('2d6+1'))"])
    ours(), theirs()
    return name or re.sub(r"attack( \S+=\S+)+", "attack ...", line), *medians(ours, theirs, rounds), most
