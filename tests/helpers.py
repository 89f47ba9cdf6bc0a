"""Short ways to write packs and run commands. Every test runs in an empty folder of its own."""

import heapq
import json
import math
import random
import shlex
import sys
from fractions import Fraction
from pathlib import Path
from textwrap import dedent

import pytest
from click.testing import CliRunner

import throwbook
from throwbook.cli.main import throwbook as command
from throwbook.runtime.trace import entries

ROOT = Path(__file__).parents[1]
PROGRAM = [sys.executable, "-m", "throwbook"]

GARDEN = """
scale ripeness: green, ripe, rotten

kind plant
  height: number at least 0 = 1
  state: ripeness = green
  watered: flag = no

preset oak: plant "Old oak"
  height = 9

value tall = 5

task tend "Tend a plant"
  given target: plant
  given skill: number = 0
  require alive: target.state is not rotten else "{target} is past help."
  throw 2D for 8+
  DM skill: skill
  DM tall: -1 if target.height at least tall
  on success
    set target.height = target.height + 1
  on failure
    do weather(target)

table weather "Weather"
  given target: plant
  roll 1D
  1-2 dry "A dry spell"
  3-5 rain "Rain"
    set target.watered = yes
  6   dry "A hot wind"

lookup yield_of: number by ripeness
  green:  0
  ripe:   3
  rotten: -1

procedure harvest
  given target: plant
  result yield_of(target.state)
"""


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else dedent(text).lstrip("\n").encode())
    return str(path)


def pack(name, text="", requires=(), version="1.0.0"):
    write(f"{name}/pack.yaml", f"name: {name}\nversion: {version}\nrequires: {json.dumps(list(requires))}\n")
    write(f"{name}/main.rules", text)
    return name


def draft(text, name="test.rules"):
    return throwbook.Draft(name, dedent(text).lstrip("\n"))


def rules(text):
    return throwbook.load(draft(text))


def problems(text):
    return throwbook.check(draft(text), rules=[draft(text)])


def codes(found):
    return [each.code for each in found]


def fault(work, *arguments, **options):
    """The first problem of something that must fail."""
    with pytest.raises(throwbook.ThrowbookError) as caught:
        work(*arguments, **options)
    return caught.value.problems[0]


def mended(text, edit):
    lines = text.split("\n")
    line = lines[edit.at.line - 1]
    lines[edit.at.line - 1] = line[: edit.at.column - 1] + edit.text + line[edit.at.end_column - 1 :]
    return "\n".join(lines)


def words(line):
    rule, *inputs = line.split()
    return rule, dict(word.split("=") for word in inputs)


def roll(ruleset, line, *dice, **options):
    return ruleset.roll(*words(line), dice=dice, **options)


def two(total):
    """Two faces that add up to a total."""
    return total // 2, total - total // 2


class ThenOnes:
    """The given faces, and ones ever after."""

    def __init__(self, *faces):
        self.left = list(faces)

    def faces(self, count, sides, purpose):
        return [self.left.pop(0) if self.left else 1 for _ in range(count)]


def throws(ruleset, line, *dice):
    """The throws and table rolls that follow from some first dice."""
    trace = ruleset.roll(*words(line), dice=ThenOnes(*dice)).trace
    return [entry for entry in entries(trace) if entry["step"] in ("throw", "roll")]


def lowest_success(ruleset, line, *before, index=0):
    """The least that two dice must show for a throw to succeed, found by trying each."""
    succeeding = [
        total for total in range(2, 13) if throws(ruleset, line, *before, *two(total))[index]["outcome"] == "success"
    ]
    assert succeeding == list(range(min(succeeding, default=13), 13))
    return min(succeeding, default=13)


def net_dm(ruleset, line):
    first = throws(ruleset, line)[0]
    return first["total"] - first["rolled"]


class _ThenAny:
    """The given faces, and then any. Keeps each face with its number of sides."""

    def __init__(self, given, rng):
        self.given, self.rng, self.drawn = given, rng, []

    def faces(self, count, sides, purpose):
        for place in range(len(self.drawn), len(self.drawn) + count):
            self.drawn.append((self.given[place] if place < len(self.given) else self.rng.randint(1, sides), sides))
        return [face for face, _ in self.drawn[len(self.drawn) - count :]]


def procedure(name, lines):
    """Its lines are parted by ` | `."""
    return f"procedure {name}\n" + "".join(f"  {line}\n" for line in lines.split(" | "))


def every_way(ruleset, rule, inputs, dm=0, most=4000, **options):
    """Each way that the dice can fall, through the ordinary interpreter: its roll, refusal or fault, and its chance.

    Where there are more than `most`, the chances add up to less than 1.
    """
    waiting, found, rng = [(1, ())], [], random.Random(0)
    while waiting and len(found) < most:
        one_in, given = heapq.heappop(waiting)
        dice = _ThenAny(given, rng)
        try:
            ending = ruleset.roll(rule, inputs, dice=dice, dm=dm, **options)
        except (throwbook.Refused, throwbook.ThrowbookError) as stop:
            ending = stop
        for face, sides in dice.drawn[len(given) : 200]:
            one_in *= sides
            for other in {*range(1, sides + 1)} - {face}:
                heapq.heappush(waiting, (one_in, (*given, other)))
            given += (face,)
        found.append((ending, Fraction(1, math.prod(sides for _, sides in dice.drawn))))
    return found


def run(line, status=0, **options):
    result = CliRunner().invoke(command, shlex.split(line), catch_exceptions=False, prog_name="throwbook", **options)
    assert result.exit_code == status, result.output
    return result.output


def answer(line, status=0):
    result = CliRunner().invoke(command, [*shlex.split(line), "--json"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout)
