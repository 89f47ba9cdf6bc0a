"""The odds as the page draws them: exact where they can be, and otherwise a marked estimate."""

from collections.abc import Callable
from fractions import Fraction
from itertools import islice
from time import monotonic

from throwbook.api import outcomes
from throwbook.api.notices import ByDefault
from throwbook.api.outcomes import Odds
from throwbook.api.playing import Inputs, Things
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError
from throwbook.present.odds_lines import percent
from throwbook.web.replies import Bar, Chart

MOST_BARS = 200
_FEWEST_ROLLS, _MOST_ROLLS, _SECONDS = 100, 10_000, 0.5


def chart(ruleset: Ruleset, rule: str, inputs: Inputs, of: str | None, dm: int, things: Things | None) -> Chart:
    def sampled(rolls: int) -> Odds:
        found = ruleset.simulate(rule, inputs, rolls=rolls, of=of, dm=dm, things=things)
        odds = Odds(
            {value: Fraction(count, rolls) for value, count in found.counts.items()},
            {reason: Fraction(count, rolls) for reason, count in found.refusals.items()},
        )
        said = f"An estimate from {rolls:,} rolls, since the exact odds would take too long."
        odds.texts, odds.tell = found.texts, lambda: [said, *found.notices]
        return odds

    try:
        return _drawn(ruleset.odds(rule, inputs, of=of, dm=dm, things=things), "")
    except ThrowbookError as error:
        if error.problems[0].code != "too-much-work":
            raise
    return _drawn(_in_time(sampled), "~")


def _in_time(sampled: Callable[[int], Odds]) -> Odds:
    """From ten times as many rolls each time, for as long as that stays quick."""
    rolls, start = _FEWEST_ROLLS, monotonic()
    while (found := sampled(rolls)) and rolls < _MOST_ROLLS and monotonic() - start < _SECONDS:
        rolls *= 10
    return found


def _drawn(found: Odds, mark: str) -> Chart:
    chances, labels = outcomes.chances_in(found), outcomes.labels([found])
    bars: list[Bar] = [
        {
            "label": labels[key],
            "share": float(each),
            "percent": mark + percent(each),
            "exact": "" if mark else str(each),
        }
        for key, each in islice(chances.items(), MOST_BARS)
    ]
    return {
        "bars": bars,
        "more": max(len(chances) - MOST_BARS, 0),
        "mean": None if found.mean is None else f"{mark}{float(found.mean):.2f}",
        "notices": [each.fact if isinstance(each, ByDefault) else each for each in found.notices],
    }
