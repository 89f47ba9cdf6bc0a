"""What a referee should know of a pack before ticking it."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import TypedDict

from throwbook.api import comparing
from throwbook.api.at_hand import Location, on_disk
from throwbook.api.loading import check, is_lone, load
from throwbook.api.testing import run_examples
from throwbook.base.data import JsonObject
from throwbook.base.problems import Problem, ThrowbookError
from throwbook.web.remembered import Choice


class Failure(TypedDict):
    name: str
    file: str
    line: int
    differences: list[dict[str, str]]


class Verdict(TypedDict):
    usable: bool
    """It may be, even with errors, if those are in its examples."""
    errors: list[JsonObject]
    warnings: list[JsonObject]
    clashes: list[JsonObject]
    """Errors that it has only together with the packs in use."""
    passed: int
    failures: list[Failure]
    changes: dict[comparing.Verdict, list[str]]


def _listed(problems: Sequence[Problem], severity: str = "error") -> list[JsonObject]:
    return [found.as_json() for found in problems if found.severity == severity]


def verdict_on(pack: Location, choice: Choice) -> Verdict:
    base = choice.base
    others = [each for each in choice.overlays if each.path != pack.path]
    if not _loads([*base, *others]):
        others = [each for each in others if _loads([*base, each])]
    in_use = [*base, *others] if _loads([*base, *others]) else base
    problems_on = cache(lambda *ground: check(pack, rules=ground))
    together = problems_on(*in_use)
    own_ground, alone = _on_its_own(problems_on, [base, in_use] if is_lone(pack) else [[], base, in_use])
    fits = not _listed(together)
    verdict: Verdict = {
        "usable": not _listed(alone) or _loads([*own_ground, pack]),
        "errors": _listed(alone),
        "warnings": _listed(alone, "warning"),
        "clashes": [],
        "passed": 0,
        "failures": [],
        "changes": {},
    }
    if verdict["errors"]:
        return verdict
    verdict["clashes"] = _listed(together)
    try:
        tried = run_examples([pack], own_ground).verdicts if _may_have_examples(pack) else []
    except ThrowbookError as error:
        verdict["errors"] = _listed(error.problems)
    else:
        failures = [each.as_json() for each in tried if each.differences]
        verdict["passed"] = len(tried) - len(failures)
        verdict["failures"] = [
            {"name": each["name"], "file": each["file"], "line": each["line"], "differences": each["differences"]}
            for each in failures
        ]
    beneath = in_use if fits else base
    if fits or _loads([*base, pack]):
        for how, definition in comparing.verdicts(load(*beneath), load(*beneath, pack)):
            verdict["changes"].setdefault(how, []).append(definition.words)
    return verdict


def _may_have_examples(pack: Location) -> bool:
    """One that only gathers others is tested through them."""
    return any(isinstance(found, list) or found.examples or not found.rules for _, found in on_disk([pack])[:1])


def _on_its_own(
    problems_on: Callable[..., list[Problem]], grounds: list[list[Location]]
) -> tuple[list[Location], list[Problem]]:
    """The least ground on which it is sound, or else the least that has all it requires, with its problems there."""
    faulty = []
    for ground in grounds:
        if not _listed(problems := problems_on(*ground)):
            return ground, problems
        faulty.append((ground, problems))
    return min(faulty, key=lambda tried: any(found.code == "missing-pack" for found in tried[1]))


def _loads(packs: Sequence[Location]) -> bool:
    try:
        load(*packs)
    except ThrowbookError:
        return False
    return True
