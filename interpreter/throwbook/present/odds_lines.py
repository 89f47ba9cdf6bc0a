"""Odds and estimates as bar charts, grids and spreadsheets."""

import io
from collections.abc import Iterable
from fractions import Fraction
from typing import TYPE_CHECKING

from throwbook.api.outcomes import MEAN, Outcome, chances_in, counts_in, labels
from throwbook.base.words import whole_number
from throwbook.odds.answers import CONFIDENCE, Estimate, Odds
from throwbook.present.text import Line, Span, columns, harmless

if TYPE_CHECKING:
    from throwbook.api.comparing import Shift
    from throwbook.api.varying import Grid

_BAR_WIDTH = 30
_LONGEST_FRACTION = 41
_MOST_TABLES = 16


def percent(chance: Fraction | float) -> str:
    """Never rounds a possibility to 0% or a doubt to 100%."""
    if chance in (0, 1):
        return f"{int(chance) * 100}%"
    return "<0.01%" if chance < 0.0001 else ">99.99%" if chance > 0.9999 else f"{float(chance):.2%}"


def _bar(chance: Fraction | float, largest: Fraction | float) -> Span:
    return "█" * round(_BAR_WIDTH * chance / largest) or "▏", "dice"


def _fraction(value: Fraction) -> Span:
    return (str(value) if len(str(value)) <= _LONGEST_FRACTION else "(long: see --json)"), "faint"


def odds_lines(odds: Odds) -> list[Line]:
    chances, named = chances_in(odds), labels([odds])
    largest = max(chances.values())
    lines = columns(
        ([named[outcome], percent(each), _fraction(each), _bar(each, largest)] for outcome, each in chances.items()),
        [1],
    )
    if odds.mean is not None:
        over = " where not refused" if odds.refusals else ""
        lines += [[], [f"Mean{over}: {float(odds.mean):.2f}  ", _fraction(odds.mean)]]
    if odds.unresolved:
        doubt = f"A probability of {float(odds.unresolved):.3g} is unresolved, and any chance may be that much higher."
        lines += [[], [(f"The rule leads back to itself. {doubt}", "warn")]]
    return lines


def estimate_lines(estimate: Estimate) -> list[Line]:
    counts, named = counts_in(estimate), labels([estimate])
    rows: list[list[Span]] = []
    largest = max(counts.values())
    for outcome, count in counts.items():
        low, high = estimate.interval(count)
        rows.append(
            [
                named[outcome],
                f"~{count / estimate.rolls:.2%}",
                (f"{low:.2%} to {high:.2%}", "faint"),
                _bar(count, largest),
            ]
        )
    lines = columns(rows, [1, 2])
    if mean := estimate.mean:
        lines += [[], [f"Mean: ~{mean[0]:.2f}  ", (f"{mean[0] - mean[1]:.2f} to {mean[0] + mean[1]:.2f}", "faint")]]
    method = (
        f"Estimated from {estimate.rolls:,} rolls, with {CONFIDENCE:.0%} confidence intervals. Seed {estimate.seed}."
    )
    return [*lines, [], [(method, "faint")]]


def points(change: Fraction) -> str:
    """A change in percentage points."""
    if change and abs(change) < 0.0001:
        return "+<0.01" if change > 0 else "-<0.01"
    return f"{float(change) * 100:+.2f}" if change else "same"


def shift_lines(shifts: "Iterable[Shift]", before: Odds, after: Odds) -> list[Line]:
    rows: list[list[Span]] = [[(title, "strong") for title in ("", "before", "after", "change")]]
    for label, old, new in shifts:
        change = points(new - old), "changed" if new != old else "faint"
        rows.append(
            [label, percent(old), percent(new), change, (f"{_fraction(old)[0]} -> {_fraction(new)[0]}", "faint")]
        )
    if before.mean is not None and after.mean is not None:
        rows.append(
            [MEAN, f"{float(before.mean):.2f}", f"{float(after.mean):.2f}", f"{float(after.mean - before.mean):+.2f}"]
        )
    return columns(rows, [1, 2, 3])


def _labels(grid: "Grid") -> dict[Outcome, str]:
    """Numbers come first, in order."""
    named = labels(grid.cells.values()).items()
    return dict(sorted(named, key=lambda each: (whole_number(each[1]) is None, whole_number(each[1]) or 0)))


def grid_lines(grid: "Grid") -> list[Line]:
    axes, cells = grid
    chances = {cell: chances_in(odds) for cell, odds in cells.items()}
    figures = {
        label: {cell: percent(found.get(outcome, 0)) for cell, found in chances.items()}
        for outcome, label in _labels(grid).items()
    }
    if any(odds.mean is not None for odds in cells.values()):
        figures[MEAN] = {cell: "" if odds.mean is None else f"{float(odds.mean):.2f}" for cell, odds in cells.items()}
    across, values = axes[-1]
    right = range(1, len(values) + 1)
    if len(axes) == 1:
        header: list[Span] = [(text, "strong") for text in (across, *values)]
        return columns([header, *([label, *row.values()] for label, row in figures.items())], right)
    lines: list[Line] = []
    if MEAN in figures and len(figures) > _MOST_TABLES:
        figures = {label: row for label, row in figures.items() if whole_number(label) is None}
        lines += [[("There are too many outcomes for a grid each. --csv has them all.", "faint")], []]
    for label, row in figures.items():
        header = [(text, "faint") for text in (f"{axes[0].path} \\ {across}", *values)]
        body = ([down, *(row[down, value] for value in values)] for down in axes[0].values)
        lines += [[(label, "strong")], *columns([header, *body], right, "  "), []]
    return lines[:-1]


def grid_csv(grid: "Grid") -> str:
    """Chances are decimals, since a spreadsheet would take 5/12 for a date."""
    import csv

    def inert(text: str) -> str:
        text = harmless(text).strip()
        return f"'{text}" if text[:1] in ("=", "+", "-", "@") and whole_number(text) is None else text

    named, sheet = _labels(grid), io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, (*(path for path, _ in grid.axes), *named.values())))
    for cell, odds in grid.cells.items():
        keys = (inert(key) if whole_number(key) is None else whole_number(key) for key in cell)
        chances = chances_in(odds)
        writer.writerow([*keys, *(float(chances.get(outcome, 0)) for outcome in named)])
    return sheet.getvalue()
