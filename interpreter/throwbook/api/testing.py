"""Runs examples, and finds the lines that none of them reaches."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from throwbook.api.comparing import outcomes
from throwbook.api.loading import PackName, layered, load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.tree import Node, place, walk
from throwbook.packs import files
from throwbook.packs.examples import Example, examples_of
from throwbook.packs.files import Location
from throwbook.runtime.outcome import entries
from throwbook.runtime.things import as_text
from throwbook.runtime.typed_values import faces_from, flag_from, inputs_from, name_key, whole_number
from throwbook.syntax import printer

_COVERABLE = ("row", "DM", "on", "if", "else")
_ABSENT = "nothing of that name"


@dataclass
class Verdict:
    example: Example
    differences: list[tuple[str, str, str]] = field(default_factory=list)
    """What differs, what was expected, and what came."""
    trace: list[Node] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        differences = [dict(zip(("what", "expected", "actual"), each, strict=True)) for each in self.differences]
        where = {"file": self.example.at[1], "line": self.example.at[2]}
        return {"name": self.example.name, **where, "differences": differences, "trace": self.trace}


@dataclass
class Findings:
    ruleset: Ruleset
    verdicts: list[Verdict]
    different: list[Verdict]
    """The examples of the packs beneath that now come out differently."""
    unreached: list[Node]

    @property
    def failures(self) -> list[Verdict]:
        return [verdict for verdict in self.verdicts if verdict.differences]

    def as_json(self) -> dict[str, Any]:
        return {
            "passed": len(self.verdicts) - len(self.failures),
            "failed": len(self.failures),
            "failures": [verdict.as_json() for verdict in self.failures],
            "different": [verdict.as_json() for verdict in self.different],
            "unreached": [
                {"file": part["at"][1], "line": part["at"][2], "text": printer.line(part)} for part in self.unreached
            ],
        }


def example_inputs(example: Example) -> dict[str, Any]:
    written = example.data.get("inputs", "")
    if not isinstance(written, str):
        return dict(written)
    try:
        return dict(inputs_from(shlex.split(written)))
    except ValueError:
        fail("bad-input", "A quote in these inputs is never closed.", example.at)


def flattened(nested: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in nested.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def run_examples(packs: Iterable[PackName], rules: Iterable[PackName] = ()) -> Findings:
    chosen = locate(packs)
    together = layered(chosen, rules)
    bench = _Bench(together)
    ruleset = bench.ruleset(())
    own = {pack["name"] for pack in ruleset.packs if pack["path"] in {str(location.path) for location in chosen}}
    # A pack that only gathers others is tested through them.
    for pack in reversed(ruleset.packs):
        if pack["name"] in own and pack["gathers"]:
            own.update(pack["beneath"])
    beneath = [pack for pack in ruleset.packs if pack["name"] not in own]
    verdicts = [bench.run(example) for pack in ruleset.packs if pack["name"] in own for example in examples_of(pack)]
    without = _Bench([files.location_of(pack) for pack in beneath])
    theirs = (bench.run(example) for pack in beneath for example in examples_of(pack))
    different = [verdict for verdict in theirs if verdict.differences and not without.run(verdict.example).differences]
    reached = {
        entry.get("place") for verdict in verdicts for entry in entries(verdict.trace) if entry.get("applied", True)
    }
    parts = (
        part for definition in ruleset.definitions for part in walk(definition.get("body", [])) if _coverable(part)
    )
    return Findings(
        ruleset,
        verdicts,
        different,
        [part for part in parts if part["at"][0] in own and place(part["at"]) not in reached],
    )


def _coverable(part: Node) -> bool:
    return part.get("is") in _COVERABLE or (part.get("is") == "say" and "condition" in part)


class _Bench:
    def __init__(self, packs: list[Location]) -> None:
        self.packs = packs
        self._rulesets: dict[tuple[Location, ...], Ruleset] = {}

    def ruleset(self, overlays: tuple[Location, ...]) -> Ruleset:
        if overlays not in self._rulesets:
            self._rulesets[overlays] = load(*self.packs, overlays=overlays)
        return self._rulesets[overlays]

    def run(self, example: Example) -> Verdict:
        verdict, data = Verdict(example), example.data
        refusal = data.get("refused", "no")
        expects_refusal = flag_from(refusal) is not False
        try:
            ruleset = self.ruleset(tuple(_overlay(name, example) for name in example.overlays))
            verdict.differences += _differences(ruleset, example, verdict)
            if expects_refusal:
                verdict.differences.append(("refusal", refusal, "no refusal"))
        except Refused as refused:
            if not expects_refusal or not (flag_from(refusal) or refusal.lower() in refused.reason.lower()):
                verdict.differences.append(("refusal", refusal if expects_refusal else "no refusal", refused.reason))
        except ThrowbookError as error:
            verdict.differences.append(("the roll", "no problem", str(error)))
        return verdict


def _overlay(name: str, example: Example) -> Location:
    """Like `requires`, an example names a pack that is beside its own or bundled, and never a path."""
    if re.fullmatch(r"\w[\w.-]{0,120}", name):
        for file in (name, f"{name}.zip", f"{name}.rules"):
            if files.is_pack(path := example.location.path.with_name(file)):
                return Location(path, file)
    return files.bundled(name) or fail("missing-pack", f"{name} is neither bundled nor beside this pack.", example.at)


def _differences(ruleset: Ruleset, example: Example, verdict: Verdict) -> Iterator[tuple[str, str, str]]:
    data = example.data
    owner = next((pack["name"] for pack in ruleset.packs if pack["path"] == str(example.location.path)), "")
    seen_from_pack = ruleset.names.candidates("rule", data["roll"], owner)
    rule = ruleset.name_of(seen_from_pack[0]) if len(seen_from_pack) == 1 else data["roll"]
    dm = int(data.get("dm", 0))
    if "odds" in data:
        chances = {
            name_key(label): chance
            for label, chance in outcomes(ruleset.odds(rule, example_inputs(example), of=data.get("of"), dm=dm)).items()
        }
        for label, expected in data["odds"].items():
            key = (
                as_text(flag_from(label)) if flag_from(label) is not None and name_key(label) not in chances else label
            )
            actual = chances.get(name_key(key), Fraction(0))
            if actual != Fraction(expected.replace(" ", "")):
                yield f"odds of {label}", expected, str(actual)
        if not data.keys() & {"dice", "result", "state"}:
            return
    roll = ruleset.roll(rule, example_inputs(example), dice=faces_from(data.get("dice", "")), dm=dm)
    verdict.trace, state = roll.trace, roll.state
    if "result" in data and not _same(data["result"], roll.result):
        yield "result", data["result"], as_text(roll.result)
    for path, expected in flattened(data.get("state", {})):
        if not _same(expected, actual := _read(state, path)):
            yield path, str(expected), as_text(actual)


def _read(value: Any, path: str) -> Any:
    for key in path.split("."):
        entries_ = enumerate(value, 1) if isinstance(value, list) else value.items() if isinstance(value, dict) else ()
        value = next((entry for name, entry in entries_ if name_key(name) == name_key(key)), _ABSENT)
    return value


def _same(expected: Any, actual: Any) -> bool:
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
