"""Times Throwbook beside its peers, in one run, and says whether each target is met.

    python tests/bench/run.py [NAME]...

d20 pins a package that overwrites Lark, so it is installed into an environment of its own, .venv-d20.
"""

import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
import venv
from pathlib import Path

import icepool

import throwbook
from throwbook.scene.scene import Scene

ROOT = Path(__file__).parents[2]
COMMAND = str(Path(sys.executable).with_name("throwbook"))
ATTACK = {"weapon": "autorifle", "target": "air_raft", "range": "medium", "who.skills.autorifle": 1}
ROLL = [COMMAND, "roll", "attack", *(f"{name}={value}" for name, value in ATTACK.items())]
TASK = """task shoot
  given skill: number = 0
  given far: flag = no
  throw 2D for 8+
  DM skill: skill
  DM range: -1 if far
"""
ROUNDS = 9


def d20_python():
    folder = ROOT / ".venv-d20"
    python = folder / ("Scripts" if os.name == "nt" else "bin") / "python"
    if not folder.exists():
        venv.create(folder, with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "d20"], check=True)
    return str(python)


def process_seconds(command, before=None):
    if before:
        before()
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def call_seconds(work, number):
    return timeit.timeit(work, number=number) / number


def d20_call_seconds(statement):
    script = f"import timeit, d20; print(timeit.timeit({statement!r}, globals=globals(), number=10000) / 10000)"
    return float(subprocess.run([d20_python(), "-c", script], check=True, capture_output=True).stdout)


def medians(ours, theirs, rounds=ROUNDS):
    """Taking turns spreads the machine's moods over both sides."""
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    return tuple(statistics.median(side) for side in zip(*pairs, strict=True))


def d20_process():
    return process_seconds([d20_python(), "-c", "import d20; print(d20.roll('2d6+1'))"])


def second_run(scratch):
    process_seconds(ROLL), d20_process()
    yield "Attack as a process, second run", *medians(lambda: process_seconds(ROLL), d20_process), 1.5
    # A small parent, since a child's peak counts what it was forked from.
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = int(subprocess.run([sys.executable, "-c", script, *ROLL], check=True, capture_output=True).stdout)
    megabytes = peak / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"Peak memory of that process: {megabytes:.0f} MB (target: under 100) {'ok' if megabytes < 100 else 'MISSED'}"
    )
    assert megabytes < 100


def first_run(scratch):
    def forget():
        shutil.rmtree(os.environ["THROWBOOK_CACHE"], ignore_errors=True)

    yield "Attack as a process, first run", *medians(lambda: process_seconds(ROLL, forget), d20_process), 6


def task(scratch):
    rules, inputs = throwbook.load(throwbook.Draft("task.rules", TASK)), {"skill": 2, "far": True}
    traced = medians(
        lambda: call_seconds(lambda: rules.roll("shoot", inputs).trace, 20_000),
        lambda: d20_call_seconds('str(d20.roll("2d6+2[skill]-1[range]"))'),
    )
    yield "A task with its trace", *traced, 1 / 2
    sampled = medians(
        lambda: call_seconds(lambda: rules.simulate("shoot", inputs, rolls=100_000), 1) / 100_000,
        lambda: d20_call_seconds('d20.roll("2d6+2-1").total'),
    )
    yield "The task in simulate", *sampled, 1 / 5


def by_hand():
    """The attack's effect on the Air/Raft's status, reduced to what matters."""
    two = 2 @ icepool.d6
    critical = icepool.d6.map(lambda roll: "knocked_out" if roll <= 2 else "destroyed" if roll >= 5 else "same")
    power_plant = (two >= 10).if_else("disabled", critical.map({"same": "disabled"}))
    internal = two.map(lambda roll: power_plant if roll == 11 else critical if roll == 12 else "same")
    return (two + 3 >= 8).if_else((two + 2 >= 12).if_else(internal, "same"), "same")


def odds(scratch):
    rules = throwbook.load()

    def ask(occupants=1):
        return rules.odds("attack", {**ATTACK, "target.occupants": occupants}, of="target.status")

    assert ask().chances["destroyed"] == by_hand().probability("destroyed")
    yield "Odds of the attack's status", *medians(lambda: call_seconds(ask, 20), lambda: call_seconds(by_hand, 100)), 25
    crowds = medians(lambda: call_seconds(lambda: ask(80), 20), lambda: call_seconds(lambda: ask(8), 20))
    yield "The same, 80 occupants against 8", *crowds, 10


def scale(scratch):
    def pack(tables):
        path = scratch / f"tables-{tables}.rules"
        rows = '  roll 2D\n  DM luck: luck\n  2-5 low "Low"\n  6-9 middle "Middle"\n  10-12 high "High"\n'
        text = "".join(f"table t{n}\n  given luck: number = 0\n{rows}    result t{n + 1}()\n" for n in range(tables))
        path.write_text(text + f"procedure t{tables}\n  result last\n")
        return path

    def seconds(path):
        return call_seconds(lambda: throwbook.check(path, rules=[path]) and sys.exit("The tables have problems."), 1)

    small, large = pack(300), pack(3_000)
    seconds(small)
    yield "Check 3,000 tables against 300", *medians(lambda: seconds(large), lambda: seconds(small), rounds=5), 12


def scene(scratch):
    def make(name, entries):
        path = scratch / name
        opened = Scene.new(path)
        opened.add(",".join(f"soldier{n}" for n in range(50)), "character", {"skills.autorifle": "1"})
        opened.add(",".join(f"raft{n}" for n in range(50)), "air_raft", {})
        opened.roll("attack", {"who": "soldier1", "weapon": "autorifle", "target": "raft1", "range": "medium"}, seed=3)
        entry = next(opened.log())
        opened.storage.log.write_text("".join(json.dumps({**entry, "number": n + 1}) + "\n" for n in range(entries)))
        return [*ROLL[:3], "--scene", path, "who=soldier2", "weapon=autorifle", "target=raft2", "range=medium"]

    long, empty = make("long.yaml", 5_000), make("empty.yaml", 0)
    times = medians(lambda: process_seconds(long), lambda: process_seconds(empty, (scratch / "empty.yaml.log").unlink))
    yield "Roll with 5,000 log entries against none", *times, 2


def readable(seconds):
    return f"{seconds * 1e3:,.1f} ms" if seconds >= 1e-4 else f"{1 / seconds:,.0f} a second"


def main():
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed = False
    with tempfile.TemporaryDirectory() as folder:
        os.environ["THROWBOOK_CACHE"] = str(Path(folder, "cache"))
        for benchmark in (second_run, first_run, task, odds, scale, scene):
            for name, ours, theirs, most in (
                benchmark(Path(folder)) if benchmark.__name__ in (sys.argv[1:] or [benchmark.__name__]) else ()
            ):
                missed |= ours / theirs > most
                verdict = "ok" if ours / theirs <= most else "MISSED"
                print(
                    f"{name}: {readable(ours)} against {readable(theirs)}, "
                    f"{ours / theirs:.2f} times the time (target: {most:.3g}) {verdict}"
                )
    sys.exit(missed)


if __name__ == "__main__":
    main()
