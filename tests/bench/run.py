"""Times Throwbook beside its peers, in one run, and says whether each target is met.

python tests/bench/run.py [GROUP]...
"""

import itertools
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from page import collection, page
from questions import QUESTIONS, RULES, afresh, d
from timing import ROOT, call_seconds, command, d20_call_seconds, medians, program

import throwbook
from throwbook.scene.scene import Scene

ATTACK = {"weapon": "autorifle", "target": "air_raft", "range": "medium", "who.skills.autorifle": 1}
WORDS = "attack " + " ".join(f"{name}={value}" for name, value in ATTACK.items())
HIT = "odds vehicle_hit weapon=fgmp target=heavy_apc"
SHOT = "attack car1.occupants.2 rover long --scene evening.yaml"
TASK = """task shoot
  given skill: number = 0
  given far: flag = no
  throw 2D for 8+
  DM skill: skill
  DM range: -1 if far
"""
BARRAGE = """procedure barrage
  given who: character
  given target: vehicle
  repeat 20 times
    if not target.wrecked
      do attack(who, fgmp, target, medium)
"""
EDITS = itertools.count(1)


def edit(subject="attack"):
    Path("house.rules").write_text(f"amend {subject}\n  add DM mood: {next(EDITS)}\n")


def warm():
    yield command(f"roll {WORDS}", 0.6)
    for line in ("roll 2d6+1", "list", "show attack", f"odds {WORDS}", f"odds {WORDS} --of target.status"):
        yield command(line, 1)
    # A small parent, since a child's peak counts what it was forked from.
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True); "
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peak = subprocess.run([sys.executable, "-c", script, program(), "roll", *WORDS.split()], capture_output=True)
    megabytes = int(peak.stdout) / (1e6 if sys.platform == "darwin" else 1e3)
    print(f"Peak memory of a warm roll: {megabytes:.0f} MB (target: under 50)")


def edited():
    for line in (f"roll {WORDS} --with house.rules", "check house.rules", f"diff {WORDS} --with house.rules"):
        yield command(line, 2, edit, name=f"{line.split()[0]} after an edit")
        yield command(line, 2, partial(edit, "every task"), name=f"{line.split()[0]} after an edit to every task")
    forget = partial(shutil.rmtree, os.environ["THROWBOOK_CACHE"], ignore_errors=True)
    yield command(f"roll {WORDS}", None, forget, name="roll, the first ever")


def others():
    Path("things.csv").write_text("d1000,Thing\n" + "".join(f"{n},Thing {n}\n" for n in range(1, 1001)))
    edit()
    for line in (
        f"roll {WORDS} -n 1000",
        f"simulate {WORDS}",
        f"odds {WORDS} --vary range_DM=-5..4 --vary who.DEX=1..10",
        "test classic-traveller",
        "book -o book.html",
        "export json",
        "fmt --check house.rules",
    ):
        yield command(line, rounds=3)
    yield command("import things.csv -o things", before=partial(shutil.rmtree, "things", ignore_errors=True), rounds=3)


def calls():
    small, inputs = throwbook.load(throwbook.Draft("task.rules", TASK)), {"skill": 2, "far": True}
    explained = partial(d20_call_seconds, 'str(d20.roll("2d6+2[skill]-1[range]"))')
    bare = partial(d20_call_seconds, 'd20.roll("2d6+2-1").total')
    for name, rules, asked, most_traced, most_sampled in (
        ("A small task", small, ("shoot", inputs), 1 / 2, 1 / 5),
        ("The whole attack", throwbook.load(), ("attack", ATTACK), 4, 1 / 2),
    ):
        roll, simulate = partial(rules.roll, *asked), partial(rules.simulate, *asked, rolls=100_000)
        yield f"{name} with its trace", *medians(partial(call_seconds, roll, 2_000), explained), most_traced
        ours, theirs = medians(partial(call_seconds, simulate), bare)
        yield f"{name} in simulate", ours / 100_000, theirs, most_sampled
    shooters = itertools.cycle([ATTACK | {"who.DEX": 1 + n % 12, "who.STR": 1 + n // 12} for n in range(144)])
    new_inputs = partial(call_seconds, lambda: rules.roll("attack", next(shooters)), 1_000)
    yield "The whole attack with its trace, with new inputs each time", *medians(new_inputs, explained), 4


def status_by_hand():
    """The attack's effect on the Air/Raft's status, reduced to what matters."""
    two = 2 @ d(6)
    critical = d(6).map(lambda roll: "knocked_out" if roll <= 2 else "destroyed" if roll >= 5 else "same")
    power_plant = (two >= 10).if_else("disabled", critical.map({"same": "disabled"}))
    internal = two.map(lambda roll: power_plant if roll == 11 else critical if roll == 12 else "same")
    return (two + 3 >= 8).if_else((two + 2 >= 12).if_else(internal, "same"), "same")


def odds():
    Path("questions.rules").write_text(RULES)
    first, again = [], []
    for rule, inputs, by_hand in QUESTIONS:
        ask = partial(throwbook.load("questions.rules").odds, rule, inputs)
        die, peer = by_hand(*inputs.values()), partial(afresh, call_seconds, partial(by_hand, *inputs.values()))
        found = ask()
        assert all(
            abs(found.chances.get(each, 0) - die.probability(each)) <= 1e-11 * bool(found.unresolved)
            for each in {*found.chances, *die.outcomes()}
        ), rule

        def freshly_loaded(rule=rule, inputs=inputs):
            return call_seconds(partial(throwbook.load("questions.rules").odds, rule, inputs))

        first.append(medians(freshly_loaded, peer, 5))
        again.append(medians(partial(call_seconds, ask), peer, 5))
        yield " ".join(map(str, ["Odds of", rule, *inputs.values()])), *first[-1], 5
    for name, times in (("just loaded", first), ("asked again", again)):
        yield f"Geometric mean, {name}", *map(statistics.geometric_mean, zip(*times, strict=True)), 1
    status = partial(throwbook.load().odds, "attack", ATTACK, of="target.status")
    assert status().chances["destroyed"] == status_by_hand().probability("destroyed")
    times = medians(partial(call_seconds, status, 20), partial(call_seconds, status_by_hand, 20))
    yield "Odds of the attack's status, asked again", *times, 5


def crowds():
    Path("barrage.rules").write_text(BARRAGE)
    for name, line in (
        ("The wounds of eight", f"{HIT} target.occupants=8 --of 'sum of target.occupants.wounds'"),
        ("The dead among twenty", f"{HIT} target.occupants=20 --of 'count of target.occupants where dead'"),
        (
            "The dead among twenty with personal combat",
            f"{HIT} target.occupants=20 --of 'count of target.occupants where dead' --with personal-combat",
        ),
        ("The status with eighty aboard", f"{HIT} target.occupants=80 --of target.status"),
        (
            "Twenty shots with personal combat",
            "odds barrage target=heavy_apc --of target.status --with personal-combat --with barrage.rules",
        ),
    ):
        yield command(line, 5, rounds=3, name=name)
    subprocess.run([program(), "scene", "new", "evening.yaml", "--example", "evening"], check=True, capture_output=True)
    for name, line in (
        ("One man's wounds in the evening's scene", f"odds {SHOT} --of kane.wounds"),
        ("The dead aboard in the evening's scene", f"odds {SHOT} --of 'count of rover.occupants where dead'"),
        ("Sampling the same", f"simulate {SHOT} --of 'count of rover.occupants where dead'"),
    ):
        yield command(line, 5 if line.startswith("odds") else None, rounds=3, name=name)
    Path("questions.rules").write_text(RULES)
    for name, line in (
        ("120 attacks in a loop", "fusillade shots=120"),
        ("A pool of 30 dice", "successes pool=30"),
        ("The sum of 100 dice in a loop", "pile dice_in_it=100"),
        ("One of six rolled characteristics", "audition"),
        ("A duel to the end", "bout"),
        ("Three blasts among twenty", "blasts crowd=20 times=3"),
    ):
        yield command(f"odds {line} --rules questions.rules", 5, rounds=3, name=name)
    line = f"{HIT} target.occupants=200 --of 'count of target.occupants where dead'"
    yield command(line, rounds=3, name="Giving up on the dead among 200", status=1)


def scale():
    rows = '  roll 2D\n  DM luck: luck\n  2-5 low "Low"\n  6-9 middle "Middle"\n  10-12 high "High"\n'

    def chained(tables):
        return "".join(f"table t{n}\n  given luck: number = 0\n{rows}    result t{n + 1}()\n" for n in range(tables))

    def write(tables, text, forgotten):
        Path("tables.rules").write_text(f"{text}procedure t{tables}\n  result last{next(EDITS)}\n")
        for path in Path(os.environ["THROWBOOK_CACHE"]).glob(forgotten):
            path.unlink()

    for name, tables, text, forgotten, most in (
        ("Checking 300 tables", 300, chained(300), "*.ruleset", None),
        ("Checking 3,000 tables", 3_000, chained(3_000), "*.ruleset", 10),
        ("The same, as the first run ever", 3_000, chained(3_000), "*", None),
        ("Checking 3,000 tables of twenty texts", 3_000, collection(3_000), "*.ruleset", None),
    ):
        yield command("check tables.rules --rules tables.rules", most, partial(write, tables, text, forgotten), 3, name)


def scenes():
    for count, entries in ((2, 1), (50, 5_000)):
        path = Path(f"scene-{count}.yaml")
        opened = Scene.new(path)
        opened.add(",".join(f"soldier{n}" for n in range(count)), "character", {"skills.autorifle": "1"})
        opened.add(",".join(f"raft{n}" for n in range(count)), "air_raft", {})
        opened.roll("attack", {"who": "soldier0", "weapon": "autorifle", "target": "raft0", "range": "medium"}, seed=3)
        entry = next(opened.log())
        opened.storage.log.write_text("".join(json.dumps({**entry, "number": n + 1}) + "\n" for n in range(entries)))
        line = f"roll attack --scene {path} who=soldier1 weapon=autorifle target=raft1 range=medium"
        yield command(line, 1, name=f"A roll among {2 * count} things, with {entries:,} in the log")
        yield command(f"scene set {path} raft1 devices_lost+=1", name=f"scene set among {2 * count} things")


def readable(seconds):
    return f"{seconds * 1e3:,.1f} ms" if seconds >= 1e-3 else f"{seconds * 1e6:,.1f} µs"


def main():
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    missed, groups = (
        False,
        {group.__name__: group for group in (warm, edited, others, calls, odds, crowds, scale, scenes, page)},
    )
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["THROWBOOK_CACHE"] = str(Path(folder, "cache"))
        for group in sys.argv[1:] or groups:
            for name, ours, theirs, most in groups[group]():
                missed |= (misses := most is not None and ours / theirs > most)
                target = f"{most:.3g}{', missed' * misses}" if most else ""
                print(
                    f"| {name} | {readable(ours)} | {readable(theirs)} | {ours / theirs:.2f} | {target} |", flush=True
                )
        os.chdir(ROOT)
    sys.exit(missed)


if __name__ == "__main__":
    main()
