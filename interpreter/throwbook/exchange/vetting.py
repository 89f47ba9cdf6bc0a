"""Has the checker look at imported tables, and says where in the source each fault is."""

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory

from throwbook.api.loading import check
from throwbook.base.problems import Place, Problem, ThrowbookError
from throwbook.base.spans import Span
from throwbook.base.words import listed, range_text
from throwbook.base.writing import create_folder
from throwbook.exchange.rules_writing import Written, in_order
from throwbook.exchange.tables import Table
from throwbook.packs.files import Draft
from throwbook.syntax import printer
from throwbook.syntax.tree import Range


def keep_needed_rerolls(table: Table) -> None:
    """A reader offers a row that rolls again for every gap. Only those that the dice can show are kept."""
    if table.dice is None or not any(row.rolls_again for row in table.rows):
        return
    rows = in_order(table.rows)
    # The rows between two gaps are as good as one.
    stretches: list[tuple[Range, bool]] = []
    for row in rows:
        assert row.range
        if stretches and not row.rolls_again and not stretches[-1][1]:
            stretches[-1] = Range(stretches[-1][0].low, row.range.high), False
        else:
            stretches.append((row.range, row.rolls_again))
    unreachable = _unreachable(printer.expression(table.dice), tuple(totals for totals, _ in stretches))
    table.rows = [row for row in rows if not (row.rolls_again and row.range in unreachable)]
    if gaps := [range_text(*row.range) for row in table.rows if row.rolls_again and row.range]:
        table.warn("table-gap", f"{table.title} has no row for {listed(gaps)}. As in Foundry, it then rolls again.")


@lru_cache(maxsize=1_000)
def _unreachable(dice: str, ranges: tuple[Range, ...]) -> frozenset[Range]:
    rows = "".join(f"  {range_text(*totals)} r\n" for totals in ranges)
    draft = Draft("gaps.rules", f"table t\n  roll {dice}\n{rows}")
    found = [each for each in check(draft, rules=[draft]) if each.code == "unreachable-row"]
    return frozenset(ranges[each.place.line - 3] for each in found if each.place)


def problems_by_file(files: Mapping[str, Written]) -> dict[str, list[Problem]]:
    """Raises ThrowbookError for a fault of the whole, such as its size."""
    with TemporaryDirectory() as scratch:
        create_folder(
            Path(scratch), {"pack.yaml": "name: imported", **{file: each.text for file, each in files.items()}}
        )
        problems = check(scratch)

    def origin(place: Place) -> Span | None:
        origins = files[name].origins if (name := Path(place.file).name) in files else ()
        return origins[min(place.line, len(origins)) - 1] if origins else None

    found: dict[str, list[Problem]] = {}
    of_the_whole: list[Problem] = []
    for each in problems:
        if each.place and (at := origin(each.place)):
            also = tuple(Place.of(other) for other in map(origin, each.also) if other)
            found.setdefault(Path(each.place.file).name, []).append(
                each._replace(place=Place.of(at), also=also, edit=None)
            )
        else:
            of_the_whole.append(each._replace(place=None, advice="Import fewer tables at once."))
    if of_the_whole and not any(each.severity == "error" for some in found.values() for each in some):
        if not found:
            raise ThrowbookError(of_the_whole)
        # A pack with a host of warnings does not load, so the table that has the most of them must go.
        most = max(found.values(), key=len)
        most[0] = most[0]._replace(severity="error")
    return found
