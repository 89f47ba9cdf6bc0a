"""Odds and estimates as bar charts, grids and spreadsheets."""

import csv
import io
from collections.abc import Sequence
from fractions import Fraction

from throwbook.api.comparing import outcomes, shifts
from throwbook.odds.answer import Odds
from throwbook.odds.sampling import CONFIDENCE, Estimate
from throwbook.present.text import Line, Span, columns, harmless
from throwbook.runtime.things import as_text
from throwbook.runtime.typed_values import whole_number

Axes = Sequence[tuple[str, list[str]]]
Grid = dict[tuple[str, ...], Odds]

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
    chances = outcomes(odds)
    largest = max(chances.values())
    lines = columns(
        ([label, percent(each), _fraction(each), _bar(each, largest)] for label, each in chances.items()), [1]
    )
    if odds.mean is not None:
        over = " where not refused" if odds.refusals else ""
        lines += [[], [f"Mean{over}: {float(odds.mean):.2f}  ", _fraction(odds.mean)]]
    if odds.unresolved:
        doubt = f"A probability of {float(odds.unresolved):.3g} is unresolved, and any chance may be that much higher."
        lines += [[], [(f"The rule leads back to itself. {doubt}", "warn")]]
    return lines


def estimate_lines(estimate: Estimate) -> list[Line]:
    counts = {as_text(value): count for value, count in estimate.counts.items()}
    counts.update({f"refused: {reason}": count for reason, count in estimate.refusals.items()})
    rows: list[list[Span]] = []
    largest = max(counts.values())
    for label, count in counts.items():
        low, high = estimate.interval(count)
        rows.append(
            [label, f"~{count / estimate.rolls:.2%}", (f"{low:.2%} to {high:.2%}", "faint"), _bar(count, largest)]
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


def shift_lines(before: Odds, after: Odds) -> list[Line]:
    rows: list[list[Span]] = [[(title, "strong") for title in ("", "before", "after", "change")]]
    for label, old, new in shifts(before, after):
        change = points(new - old), "changed" if new != old else "faint"
        rows.append(
            [label, percent(old), percent(new), change, (f"{_fraction(old)[0]} -> {_fraction(new)[0]}", "faint")]
        )
    if before.mean is not None and after.mean is not None:
        rows.append(
            ["mean", f"{float(before.mean):.2f}", f"{float(after.mean):.2f}", f"{float(after.mean - before.mean):+.2f}"]
        )
    return columns(rows, [1, 2, 3])


def _labels(grid: Grid) -> list[str]:
    labels = list(dict.fromkeys(label for odds in grid.values() for label in outcomes(odds)))
    return sorted(labels, key=lambda label: (whole_number(label) is None, whole_number(label) or 0))


def grid_lines(axes: Axes, grid: Grid) -> list[Line]:
    chances = {cell: outcomes(odds) for cell, odds in grid.items()}
    figures = {
        label: {cell: percent(found.get(label, 0)) for cell, found in chances.items()} for label in _labels(grid)
    }
    if any(odds.mean is not None for odds in grid.values()):
        figures["mean"] = {cell: "" if odds.mean is None else f"{float(odds.mean):.2f}" for cell, odds in grid.items()}
    across, values = axes[-1]
    right = range(1, len(values) + 1)
    if len(axes) == 1:
        header: list[Span] = [(text, "strong") for text in (across, *values)]
        return columns([header, *([label, *row.values()] for label, row in figures.items())], right)
    lines: list[Line] = []
    if "mean" in figures and len(figures) > _MOST_TABLES:
        figures = {label: row for label, row in figures.items() if whole_number(label) is None}
        lines += [[("There are too many outcomes for a grid each. --csv has them all.", "faint")], []]
    for label, row in figures.items():
        header = [(text, "faint") for text in (f"{axes[0][0]} \\ {across}", *values)]
        body = ([down, *(row[down, value] for value in values)] for down in axes[0][1])
        lines += [[(label, "strong")], *columns([header, *body], right, "  "), []]
    return lines[:-1]


def grid_csv(axes: Axes, grid: Grid) -> str:
    """Chances are decimals, since a spreadsheet would take 5/12 for a date."""

    def inert(text: str) -> str:
        text = harmless(text).strip()
        return f"'{text}" if text[:1] in ("=", "+", "-", "@") and whole_number(text) is None else text

    labels, sheet = _labels(grid), io.StringIO()
    writer = csv.writer(sheet, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(inert, (*(path for path, _ in axes), *labels)))
    for cell, odds in grid.items():
        keys = (inert(key) if whole_number(key) is None else whole_number(key) for key in cell)
        chances = outcomes(odds)
        writer.writerow([*keys, *(float(chances.get(label, 0)) for label in labels)])
    return sheet.getvalue()
