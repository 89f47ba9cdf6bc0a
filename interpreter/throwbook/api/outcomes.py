"""Everything that can come of a rule, under labels that tell each from the others."""

from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple, TypeVar

from throwbook.base.words import as_text
from throwbook.odds.answers import Estimate as Estimate
from throwbook.odds.answers import Odds as Odds
from throwbook.program.values import Plain

MEAN = "mean"
"""The label of the line that follows the outcomes."""

Share = TypeVar("Share", int, Fraction)


class Outcome(NamedTuple):
    sort: Literal["result", "refusal", "unresolved"]
    name: str
    """A result as it is typed, or a refusal's reason."""


def _shares(results: Mapping[Plain, Share], refusals: Mapping[str, Share]) -> dict[Outcome, Share]:
    found = {Outcome("result", as_text(value)): share for value, share in results.items()}
    return found | {Outcome("refusal", reason): share for reason, share in refusals.items()}


def chances_in(odds: Odds) -> dict[Outcome, Fraction]:
    found = _shares(odds.chances, odds.refusals)
    return found | {Outcome("unresolved", ""): odds.unresolved} if odds.unresolved else found


def counts_in(estimate: Estimate) -> dict[Outcome, int]:
    return _shares(estimate.counts, estimate.refusals)


def labels(answers: Iterable[Odds | Estimate], by_name: bool = False) -> dict[Outcome, str]:
    """A row with only text reads as that text, unless `by_name`. A result that reads as something else is quoted."""
    found: dict[Outcome, str] = {}
    for answer in answers:
        texts = {} if by_name else {as_text(value): answer.label(value) for value in answer.texts}
        for outcome in chances_in(answer) if isinstance(answer, Odds) else counts_in(answer):
            others = f"refused: {outcome.name}" if outcome.sort == "refusal" else "(unresolved)"
            found[outcome] = texts.get(outcome.name, outcome.name) if outcome.sort == "result" else others
    taken = {label for outcome, label in found.items() if outcome.sort != "result"}
    taken.update(() if by_name else [MEAN])
    uses = Counter(found.values())
    for outcome, label in found.items():
        if outcome.sort == "result":
            if uses[label] > 1 and label != outcome.name:
                label = f"{label} ({outcome.name})"
            while label in taken:
                label = f'"{label}"'
            taken.add(label)
            found[outcome] = label
    return found
