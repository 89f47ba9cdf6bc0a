"""Rolling every way that the dice can fall, exact odds and sampling all give one meaning to a pack."""

from collections import Counter
from fractions import Fraction
from functools import partialmethod
from math import sqrt
from typing import get_args, get_type_hints

import pytest

import throwbook
from generated import Generator
from helpers import draft, every_way, words
from throwbook.base.nodes import Node, walk
from throwbook.base.problems import Report
from throwbook.compile.lints.flows import Flows
from throwbook.odds import exact, passes, world
from throwbook.odds.answers import Odds
from throwbook.odds.questions import Oracle
from throwbook.syntax import tree
from throwbook.syntax.reading import read_rules

SEEDS = 160
ROLLS = 200
WORK = 20_000
"""A small budget, so that odds with no end are given up quickly."""
EAGER = [
    *((world, "CROWDED", 0), (passes, "_MANY_STATES", 1)),
    *((exact, "_FEW_CALLS", 1), (exact, "_FEW_IN_A_CIRCLE", 1), (exact, "_SLOW_CALL", 0)),
]
"""Settings with which small questions go the ways of large ones."""
QUESTIONS = [
    *("s.score", "u.hp", "n", "u.gear.calm", "u.hurt", "u.down", "s.units.2.hp", "s.units.1.mood", "s.leader.hp"),
    *("sum of s.bag", "count of s.extras", "sum of s.units.hp", "count of s.units where down"),
    *("highest of s.units.hp", "lowest of s.units.hp", "total"),
]


def read(roll, question):
    if question is None:
        return roll.result
    if question == "total":
        totals = [step["total"] for step in roll.trace[0]["steps"] if step["step"] in ("throw", "roll")]
        return totals[-1] if totals else "no throw"
    if "of s.units" in question:
        units = roll.inputs["s"].fields["units"]
        summary = {"highest": max, "lowest": min}.get(question.split()[0], sum)
        return summary(unit.fields["hp" if "hp" in question else "down"] for unit in units)
    how, _, path = question.rpartition(" of ")
    first, *keys = path.split(".")
    value = roll.inputs[first]
    for key in keys:
        if key.isdigit():
            value = value[int(key) - 1]
        elif key in value.fields or not value.kind:
            value = value.fields.get(key, value.absent)
        else:
            return roll.state[first][key]
    return {"sum": sum, "count": len}[how](value) if how else value


def ending(way, question):
    return ("refused", way.reason) if isinstance(way, throwbook.Refused) else ("gave", read(way, question))


def shares(given, refused):
    return Counter({("gave", key): n for key, n in given.items()} | {("refused", key): n for key, n in refused.items()})


def asked(engine, *arguments, **options):
    """The answer, or else the refusal or the code of the fault that stopped it."""
    try:
        return engine(*arguments, **options)
    except throwbook.Refused as refusal:
        return refusal
    except throwbook.ThrowbookError as error:
        return error.problems[0].code


def assert_same_odds(ruleset, rule, inputs, ways, question, **options):
    """Whether the odds were found and compared."""
    unseen = 1 - sum(chance for _, chance in ways)
    faults, seen = Counter(), Counter()
    for way, chance in ways:
        if isinstance(way, throwbook.ThrowbookError):
            faults[way.problems[0].code] += chance
        else:
            seen[ending(way, question)] += chance
    odds = asked(ruleset.odds, rule, inputs, of=question, **options)
    if isinstance(odds, str):
        assert odds in faults or odds == "too-much-work" or unseen, (question, odds)
        return odds in faults
    odds = Odds({}, {odds.reason: Fraction(1)}) if isinstance(odds, throwbook.Refused) else odds
    chances = shares(odds.chances, odds.refusals)
    assert chances.total() + odds.unresolved == 1
    assert unseen or not odds.unresolved
    assert faults.total() <= odds.unresolved, (question, faults)
    for key in {*chances, *seen}:
        assert -odds.unresolved <= chances[key] - seen[key] <= unseen, (question, key)
    return True


def assert_plausible_sample(ruleset, rule, inputs, ways, question, **options):
    unseen = 1 - sum(chance for _, chance in ways)
    faulty = sum(chance for way, chance in ways if isinstance(way, throwbook.ThrowbookError))
    found = asked(ruleset.simulate, rule, inputs, of=question, rolls=ROLLS, seed=1, **options)
    if isinstance(found, str):
        assert faulty or unseen, (question, found)
        return
    assert faulty < 0.1, question
    refused = isinstance(found, throwbook.Refused)
    counts = shares({}, {found.reason: ROLLS}) if refused else shares(found.counts, found.refusals)
    seen = Counter()
    for way, chance in ways:
        if not isinstance(way, throwbook.ThrowbookError):
            seen[ending(way, question)] += chance
    assert counts.total() == ROLLS and (unseen or counts.keys() <= seen.keys()), question
    for key in {*counts, *seen}:
        least, most = ROLLS * seen[key], ROLLS * (seen[key] + unseen)
        assert least - 5 * sqrt(least) <= counts[key] <= most + 5 * sqrt(most) + 3, (question, key)


def assert_foreseen(ruleset, ways):
    """The lints take a table's totals to be among those that they work out."""
    dice = Flows(ruleset.program, (), ()).of(ruleset.routine("r0")).dice
    for total in {read(way, "total") for way, _ in ways if isinstance(way, throwbook.Roll)} - {"no throw"}:
        assert dice.total.within(total, total)


def check_generated(seed, monkeypatch):
    """Whether every way was followed, and all the odds were found."""
    generator = Generator(seed)
    text, overlay = generator.pack(1 + seed % 3 // 2), generator.overlay()
    ruleset = throwbook.load(draft(text), overlays=[draft(overlay, "house.rules")])
    # The same thing may be given under two names.
    inputs = generator.one_of(
        {}, {"s.units": 3, "hint": 2}, {"u": "chief", "n": 2}, {"s.units.1.hp": 0, "n": 0}, {"u": "one"}
    )
    options = {"dm": generator.one_of(0, 0, 1, -1)}
    if inputs == {"u": "one"}:
        options["things"] = {"one": ruleset.machine.builder().make(ruleset.find("brute")[0].id)}
        options["things"]["one"].name = inputs["s.leader"] = "one"
        ruleset.machine.builder().finish(options["things"]["one"])
    ways = every_way(ruleset, "r0", inputs, most=150, **options)
    faults = {way.problems[0].code for way, _ in ways if isinstance(way, throwbook.ThrowbookError)}
    assert faults <= ({"limit", "arithmetic", "missing-input", "bad-input"} if generator.faulty else {"limit"})
    if "limit" in faults:
        return False
    if not options["dm"]:
        assert_foreseen(ruleset, ways)
    questions = [None, *generator.random.sample(QUESTIONS[: None if ruleset.routine("r0").throw else -1], 2)]
    with monkeypatch.context() as patch:
        patch.setattr(Oracle, "exact", partialmethod(Oracle.exact, units=WORK))
        compared = [assert_same_odds(ruleset, "r0", inputs, ways, question, **options) for question in questions]
        for module, threshold, lowest in EAGER[: 1 if seed % 3 == 0 else None]:
            patch.setattr(module, threshold, lowest)
        compared += [assert_same_odds(ruleset, "r0", inputs, ways, question, **options) for question in questions]
    assert_plausible_sample(ruleset, "r0", inputs, ways, questions[seed % 2], **options)
    return all(compared) and sum(chance for _, chance in ways) == 1


@pytest.mark.parametrize("batch", range(4))
def test_generated_packs(batch, monkeypatch):
    compared = sum(check_generated(seed, monkeypatch) for seed in range(batch * SEEDS // 4, (batch + 1) * SEEDS // 4))
    assert compared >= SEEDS // 12


CAMP = """
choice stat: STR, DEX
kind mook
  hp: number = 2
  stats: number by stat = 0
  fourth = hp * hp * hp * hp
kind camp
  mooks: list of mook = 3
  boss: mook
  score: number = 0
procedure scaled
  given n: number
  result 1D2 * n + 1D2
procedure scoring
  given at: camp
  set at.score = 1D3
  let n = 1D3
  if 1D2 is 1
    result scaled(n)
  set at.score = 0
  result 1
procedure p
  given at: camp
"""
GUARDED = (
    "let n = 1 if 1D2 is 1 else 5000 | set at.boss.hp = n | let k = 0 | repeat until k 2+ |   increase k by 1D2"
    " |   if n below 10 |     increase k by {} | result k"
)


@pytest.mark.parametrize(
    "steps",
    [
        "let s = STR if 1D2 is 1 else DEX | for each m in at.mooks |   set m.stats.STR = 1D2"
        " |   increase m.stats[s] by 1D2 |   set m.hp = m.stats.STR | result sum of at.mooks.hp",
        "let x = scoring(at) | result x + 100 * at.score",
        *map(GUARDED.format, ["(n)D2", "n * n * n * n", "at.boss.fourth"]),
    ],
    ids=["a key chosen before a loop", "a result handed on", "too many dice", "too large", "too large in a field"],
)
def test_a_rewrite_keeps_what_lies_around_it(steps, monkeypatch):
    for setting in EAGER:
        monkeypatch.setattr(*setting)
    ruleset = throwbook.load(draft(CAMP + "".join(f"  {line}\n" for line in steps.split(" | "))))
    expected = Counter()
    for way, chance in every_way(ruleset, "p", {}):
        expected[way.result] += chance
    assert ruleset.odds("p").chances == expected


def test_every_form_is_generated():
    nodes = []
    for seed in range(SEEDS):
        generator = Generator(seed)
        text = generator.pack(1 + seed % 3 // 2) + generator.overlay()
        nodes += walk(read_rules(text, "test", "test.rules", Report()))
    sorts = {each for each in vars(tree).values() if isinstance(each, type) and issubclass(each, Node)}
    assert sorts - set(map(type, nodes)) == {Node, tree.Written, tree.Line}

    def written(sort, *fields):
        return {tuple(getattr(node, field) for field in fields) for node in nodes if type(node) is sort}

    def choices(annotation):
        return {annotation} if isinstance(annotation, str) else set().union(*map(choices, get_args(annotation)))

    for sort, field in [
        *((tree.Operation, "operator"), (tree.Summary, "summary"), (tree.Adjust, "verb"), (tree.Settle, "verdict")),
        *((tree.Target, "needs"), (tree.Rule, "sort"), (tree.Order, "end")),
    ]:
        assert {value for (value,) in written(sort, field)} == choices(get_type_hints(sort)[field])
    assert len(written(tree.Keep, "verb", "end")) == 4
    assert len(written(tree.Reroll, "up_to")) == len(written(tree.Explode, "on")) == 2


@pytest.mark.parametrize(
    ("line", "questions"),
    [
        ("chase_round chase.pursuer=air_raft chase.quarry=atv chase.range=very_long", [None, "chase.escaped"]),
        ("mine_effect target=atv field.TL=6 target.occupants=2", ["target.status", "target.occupants.2.wounds"]),
        ("shell_structure target=house caliber=medium target.DP=1", [None, "target.demolished"]),
        ("abstract_corrections unit=brigade who.skills.forward_observer=1", [None]),
        ("surprise who.skills.recon=1", [None, "enemy.has_surprise"]),
    ],
)
def test_bundled_rules(classic, line, questions):
    ways = every_way(classic, *words(line))
    assert sum(chance for _, chance in ways) == 1
    assert all(assert_same_odds(classic, *words(line), ways, question) for question in questions)
