"""Runs the examples that packs carry."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple, TypedDict

from throwbook.api.coverage import Unreached, unreached
from throwbook.api.loading import PackName, layered, load, locate
from throwbook.api.outcomes import Odds, chances_in, labels
from throwbook.api.playing import bases_called
from throwbook.api.rolls import Roll
from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.data import Json, Yaml
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.base.words import as_text, flag_from, name_key, whole_number
from throwbook.packs.examples import Example, examples_of, flattened, overlay_named
from throwbook.packs.files import Location, location_of
from throwbook.program.values import Plain, Thing, Things
from throwbook.runtime.building import BASE_KEY, Builder
from throwbook.runtime.draws import Answers, Dice, Question
from throwbook.runtime.state import StateReader
from throwbook.runtime.trace import Step

_ABSENT = "nothing of that name"
_NO_PROBLEM = "no problem"


class Difference(NamedTuple):
    what: str
    expected: str
    actual: str

    def __str__(self) -> str:
        return f"{self.what}: expected {self.expected}, got {self.actual}"


class VerdictData(TypedDict):
    name: str
    file: str
    line: int
    differences: list[dict[str, str]]
    trace: Sequence[Step]


class UnreachedData(TypedDict):
    file: str
    line: int
    text: str


class FindingsData(TypedDict):
    passed: int
    failed: int
    failures: list[VerdictData]
    different: list[VerdictData]
    unreached: list[UnreachedData]


class Verdict(NamedTuple):
    example: Example
    differences: list[Difference]
    trace: Sequence[Step]

    @property
    def fault(self) -> str:
        """Empty if it passed."""
        return "; ".join(each.actual if each.expected == _NO_PROBLEM else str(each) for each in self.differences)

    def as_json(self) -> VerdictData:
        return {
            "name": self.example.name,
            "file": self.example.at.file,
            "line": self.example.at.line,
            "differences": [each._asdict() for each in self.differences],
            "trace": self.trace,
        }


class Findings:
    """What only a full report needs is worked out when it is asked for."""

    def __init__(self, bench: "_Bench", own: Set[str]) -> None:
        self._bench, self._own = bench, own
        self.ruleset = bench.ruleset(frozenset())
        ours = [example for pack in self.ruleset.packs if pack.name in own for example in examples_of(pack)]
        bench.check_bulk(ours)
        self.verdicts = [bench.run(example) for example in ours]

    @cached_property
    def different(self) -> list[Verdict]:
        """The examples of the packs beneath that now come out differently."""
        beneath = [pack for pack in self.ruleset.packs if pack.name not in self._own]
        theirs = [example for pack in beneath for example in examples_of(pack)]
        self._bench.check_bulk([*theirs, *(verdict.example for verdict in self.verdicts)])
        without = _Bench([location_of(pack) for pack in beneath])
        failing = (verdict for verdict in map(self._bench.run, theirs) if verdict.differences)
        return [verdict for verdict in failing if not without.run(verdict.example).differences]

    @cached_property
    def unreached(self) -> list[Unreached]:
        return unreached(self.ruleset, self._own, (verdict.trace for verdict in self.verdicts))

    def rolled(self, example: Example, dice: Dice) -> Roll:
        """With other dice than its own, and its questions left to their defaults."""
        ruleset, rule, things = self._bench.set_up(example)
        return ruleset.roll(rule, example.inputs, dice=dice, dm=example.dm, things=things)

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.differences]

    def as_json(self) -> FindingsData:
        return {
            "passed": len(self.verdicts) - len(self.failures),
            "failed": len(self.failures),
            "failures": [verdict.as_json() for verdict in self.failures],
            "different": [verdict.as_json() for verdict in self.different],
            "unreached": [{"file": at.file, "line": at.line, "text": text} for at, text in self.unreached],
        }


def run_examples(packs: Iterable[PackName], rules: Iterable[PackName] = ()) -> Findings:
    chosen = locate(packs)
    bench = _Bench(layered(chosen, rules))
    ruleset = bench.ruleset(frozenset())
    own = {pack.name for pack in ruleset.packs if pack.path in {str(location.path) for location in chosen}}
    # A pack that only gathers others is tested through them.
    for pack in reversed(ruleset.packs):
        if pack.name in own and pack.gathers:
            own.update(pack.beneath)
    return Findings(bench, own)


class _Bench:
    """Some packs, loaded once with each set of overlays that an example names."""

    def __init__(self, packs: list[Location]) -> None:
        self.packs = packs
        self._loaded: dict[frozenset[Location], Ruleset | ThrowbookError] = {}
        self._named: dict[tuple[str, Location], Location] = {}

    def ruleset(self, overlays: frozenset[Location]) -> Ruleset:
        if overlays not in self._loaded:
            try:
                self._loaded[overlays] = load(*self.packs, overlays=sorted(overlays))
            except ThrowbookError as error:
                self._loaded[overlays] = error
        if isinstance(found := self._loaded[overlays], ThrowbookError):
            raise ThrowbookError(found.problems)
        return found

    def _overlays(self, example: Example) -> frozenset[Location]:
        for name in example.overlays:
            if (name, example.location) not in self._named:
                self._named[name, example.location] = overlay_named(name, example)
        return frozenset(self._named[name, example.location] for name in example.overlays)

    def check_bulk(self, examples: Iterable[Example]) -> None:
        sets = set()
        for example in examples:
            with suppress(ThrowbookError):
                sets.add(self._overlays(example))
            if len(sets) > limits.EXAMPLE_RULESETS:
                message = f"The examples name more than the limit of {limits.EXAMPLE_RULESETS} different sets of packs."
                fail("limit", message, example.at)

    def set_up(self, example: Example) -> tuple[Ruleset, str, Things]:
        ruleset = self.ruleset(self._overlays(example))
        return ruleset, _rule_of(example, ruleset), things_from(example.things, ruleset, example.at)

    def run(self, example: Example) -> Verdict:
        differences, trace, wanted = list[Difference](), list[Step](), example.refused
        try:
            ruleset, rule, things = self.set_up(example)
            if example.odds is not None:
                answers = {name: _one_answer(name, answer, example) for name, answer in example.answers.items()}
                odds = ruleset.odds(rule, example.inputs, of=example.of, dm=example.dm, answers=answers, things=things)
                differences += _in_odds(example.odds, odds)
            if example.rolls:
                script = _Script(example)
                roll = ruleset.roll(
                    rule, example.inputs, dice=example.dice or (), dm=example.dm, answers=script.answers, things=things
                )
                trace = roll.trace
                differences += [*_in_roll(example, roll, ruleset), *script.unused(roll)]
            if wanted:
                differences.append(Difference("refusal", as_text(wanted), "no refusal"))
        except Refused as refused:
            if not (wanted.lower() in refused.reason.lower() if isinstance(wanted, str) else wanted):
                differences.append(Difference("refusal", as_text(wanted or "no refusal"), refused.reason))
        except ThrowbookError as error:
            differences.append(Difference("the roll", _NO_PROBLEM, str(error)))
        return Verdict(example, differences, trace)


def _rule_of(example: Example, ruleset: Ruleset) -> str:
    owner = next((pack.name for pack in ruleset.packs if pack.path == str(example.location.path)), "")
    seen_from_pack = ruleset.names.candidates("rule", example.rule, owner)
    return ruleset.name_of(seen_from_pack[0]) if len(seen_from_pack) == 1 else example.rule


def things_from(written: Mapping[str, Mapping[str, Yaml]], ruleset: Ruleset, at: Span | None = None) -> Things:
    things: dict[str, Thing] = {}
    builder = Builder(ruleset.machine, things)
    for name, fields in written.items():
        base = str(fields[BASE_KEY])
        if len(found := bases_called(ruleset, base)) != 1:
            fail("unknown-name", f"{name} is {base}, which is not the name of one kind or preset.", at)
        things[name_key(name)] = thing = builder.make(found[0].id)
        thing.name, thing.own_title = name, ""
    for name, fields in written.items():
        builder.fill(things[name_key(name)], fields)
    builder.finish((*things.values(),), complete=True)
    return things


def _one_answer(name: str, answer: Yaml, example: Example) -> Plain:
    return answer if isinstance(answer, str) else fail("bad-input", f"Give one answer to {name} here.", example.at)


class _Script:
    """An example's answers. One answers its question each time, and a list of them answers it in turn."""

    def __init__(self, example: Example) -> None:
        self._example, self._written = example, {name_key(name): each for name, each in example.answers.items()}
        self._turns = {name: iter(each) for name, each in self._written.items() if isinstance(each, list)}
        self.answers: Answers | None = self._answer if self._written else None

    def _answer(self, question: Question) -> Plain | None:
        key = question.name.lower()
        answer = next(self._turns[key], None) if key in self._turns else self._written.get(key)
        return None if answer is None else _one_answer(question.name, answer, self._example)

    def unused(self, roll: Roll) -> Iterator[Difference]:
        for name, written in self._written.items():
            came = sum(each.name.lower() == name for each in roll.answers)
            if came < (expected := len(written) if isinstance(written, list) else 1):
                yield Difference(f"times that {name} is asked", f"at least {expected}", str(came))


def _in_odds(expected: Mapping[str, Fraction], odds: Odds) -> Iterator[Difference]:
    chances = chances_in(odds)
    exact = {label: chances[each] for by_name in (False, True) for each, label in labels([odds], by_name).items()}
    loose = {name_key(label): chance for label, chance in exact.items()}
    for label, chance in expected.items():
        as_flag = loose.get(as_text(flag), Fraction(0)) if (flag := flag_from(label)) is not None else Fraction(0)
        if (actual := exact.get(label, loose.get(name_key(label), as_flag))) != chance:
            yield Difference(f"odds of {label}", str(chance), str(actual))


def _in_roll(example: Example, roll: Roll, ruleset: Ruleset) -> Iterator[Difference]:
    if example.result is not None and not _same(example.result, roll.result):
        yield Difference("result", example.result, as_text(roll.result))
    reader = StateReader(ruleset.machine, roll.things)
    things = {name: reader.fields(thing) for name, thing in (roll.things or {}).items()}
    state = {**things, **roll.state} if example.state else {}
    for path, expected in (example.state or {}).items():
        if not _same(expected, actual := _read(state, path)):
            yield Difference(path, str(expected), as_text(actual))


def _read(value: Json, path: str) -> Json:
    for key in path.split("."):
        named = value.items() if isinstance(value, dict) else enumerate(value, 1) if isinstance(value, list) else ()
        value = next((entry for name, entry in named if name_key(name) == name_key(key)), _ABSENT)
    return value


def _same(expected: Yaml, actual: Json) -> bool:
    """Examples hold only text, which is read as whatever sort of value it is compared with."""
    if isinstance(expected, list):
        return isinstance(actual, list) and len(expected) == len(actual) and all(map(_same, expected, actual))
    if isinstance(expected, dict):
        return all(_same(value, _read(actual, path)) for path, value in flattened(expected))
    if isinstance(actual, bool):
        return flag_from(expected) is actual
    if isinstance(actual, int):
        return whole_number(expected) == actual
    return expected in ("", "null", "~", "unknown") if actual is None else name_key(expected) == name_key(actual)
