"""Checks the rows of tables and lookups against the totals that can reach them."""

import math
from bisect import bisect_left
from itertools import islice

from throwbook.base.problems import Report, listed
from throwbook.base.tree import At, Node, bounds, walk
from throwbook.compile.lints.totals import ANY, Reckoner, Span, Totals, common, merged
from throwbook.syntax.printer import range_text


def check_table(definition: Node, roll: Node, rows: list[Node], reckoner: Reckoner, report: Report) -> None:
    dice = reckoner.of(roll["dice"])
    reach = dice.plus(reckoner.modifiers(roll))
    # Inputs in the dice act like DMs: they may carry a total past the end rows.
    fixed = dice.exact and not any(node.get("op") in ("slot", "lookup", "DMs") for node in walk(roll["dice"]))
    natural = common(dice.spans, reach.spans) if fixed else []
    if not check_rows(definition, rows, reach if reach.exact else Totals(natural), report):
        return
    first, last = min(rows, key=bounds), max(rows, key=lambda row: bounds(row)[1])
    for row, beyond in ((first, (-math.inf, bounds(first)[0] - 1)), (last, (bounds(last)[1] + 1, math.inf))):
        if missing := common(natural, [beyond]):
            message = f"The dice of {definition['name']} can come to {_numbers(missing)}, which no row covers."
            report.error("uncovered-total", message, *_blame(definition, [row, roll]))
    ends = [high for _, high in reach.spans]
    for row in rows:
        low, high = bounds(row)
        # A total past the end reads as the end row.
        low, high = -math.inf if row is first else low, math.inf if row is last else high
        index = bisect_left(ends, low)
        if index == len(ends) or reach.spans[index][0] > high:
            message = f"No dice and DMs of {definition['name']} can reach {_label(row)}."
            report.warn("unreachable-row", message, _blame(definition, [row, roll])[0])


def check_lookup(definition: Node, rows: list[Node], report: Report) -> None:
    check_rows(definition, rows, ANY, report)


def check_rows(definition: Node, rows: list[Node], reach: Totals, report: Report) -> bool:
    """Reports gaps and overlaps. False if the rows are too muddled to say more."""
    backwards = [row for row in rows if bounds(row)[0] > bounds(row)[1]]
    for row in backwards:
        message = f"The range {row['low']}-{row['high']} runs backwards. Did you mean {row['high']}-{row['low']}?"
        report.error("backwards-range", message, row["at"])
    if backwards or not rows:
        return False
    ordered = sorted(rows, key=bounds)
    possible = merged([*reach.spans, (-math.inf, reach.low), (reach.high, math.inf)]) if reach.spans else ANY.spans
    previous = ordered[0]
    for row in ordered[1:]:
        (low, high), reached = bounds(row), bounds(previous)[1]
        pair = f"{_label(previous)} and {_label(row)}"
        if low <= reached and (shared := common([(low, min(high, reached))], possible)):
            message = f"In {definition['name']}, {pair} both cover {_numbers(shared)}."
            report.error("table-overlap", message, *_blame(definition, [row, previous]))
        elif low > reached + 1 and (missing := common([(reached + 1, low - 1)], reach.spans)):
            message = f"{definition['name']} has no row for {_numbers(missing)}, between {pair}."
            report.error("table-gap", message, *_blame(definition, [row, previous]))
        if high > reached:
            previous = row
    return True


def _blame(definition: Node, parts: list[Node]) -> tuple[At, list[At]]:
    """An overlay's line comes first, since its author can mend it."""
    places = [part["at"] for part in sorted(parts, key=lambda part: "changed_by" not in part)]
    if "amended_by" in definition and not any("changed_by" in part for part in parts):
        removals = [part["removed_by"] for part in definition.get("removed", ()) if part["is"] == "row"]
        places.insert(0, (removals or definition["amended_by"])[-1])
    return places[0], places[1:]


def _label(row: Node) -> str:
    numbers = range_text(row)
    return f"row {numbers}" + (f" {row['name']}" if row["name"] != numbers else "")


def _numbers(spans: list[Span]) -> str:
    def words(low: float, high: float) -> str:
        if math.isinf(low) or math.isinf(high):
            return f"{high} or less" if math.isinf(low) else f"{low} or more"
        return f"{low} to {high}" if high - low > 2 else ", ".join(map(str, range(int(low), int(high) + 1)))

    return listed((words(*span) for span in islice(spans, 13)), "and")
