"""The odds of a rule over a range of one or two of its inputs."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from throwbook.api import describe
from throwbook.api.bare_words import Members
from throwbook.api.comparing import Query, notices_for_all
from throwbook.api.notices import ByDefault
from throwbook.api.outcomes import Odds
from throwbook.api.playing import Things
from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.words import did_you_mean, whole_number

_CELLS_JUDGED = 25


class Axis(NamedTuple):
    path: str
    values: list[str]


class Grid(NamedTuple):
    axes: Sequence[Axis]
    cells: dict[tuple[str, ...], Odds]
    """By the value on each axis."""

    @property
    def notices(self) -> list[str]:
        """Finding them for one cell costs more than its odds, so a large grid is judged by some, and says so."""
        corners = product(*((values[0], values[-1]) for _, values in self.axes))
        cells, last = list(self.cells), _CELLS_JUDGED - 1
        spread = dict.fromkeys(cells[place * (len(cells) - 1) // last] for place in range(_CELLS_JUDGED))
        found = notices_for_all(map(self.cells.__getitem__, corners), map(self.cells.__getitem__, spread))
        caveat = f" That is judged by {len(spread)} of the {len(cells)} cells." * (len(spread) < len(cells))
        return [notice if isinstance(notice, ByDefault) else notice + caveat for notice in found]


def axis(ruleset: Ruleset, rule: str, text: str, members: Members) -> Axis:
    """The input and values meant by `name=0..4`, `name=a,b` or just `name`. A group stands for each of its members."""
    path, equals, values = (part.strip() for part in text.partition("="))
    inputs = describe.inputs_of(ruleset, rule)
    declared = describe.declared_at(ruleset, inputs, path)
    if declared is None:
        hint = did_you_mean(path, (each.name for each in inputs), "It has")
        fail("bad-input", f"{rule} has no input {path} to vary.{hint}")
    options = describe.choices(ruleset, declared)
    if not equals and not options and declared.low is not None and declared.high is not None:
        values = f"{declared.low}..{declared.high}"
    ends = [end.strip().lower() for end in values.replace("…", "..").split("..")]
    low, high = whole_number(ends[0]), whole_number(ends[-1])
    lowered = [option.lower() for option in options]
    if len(ends) == 2 and low is not None and high is not None:
        numbers = range(low, high + 1) if low <= high else range(low, high - 1, -1)
        options = [str(number) for number in numbers[: limits.GRID_CELLS + 1]]
    elif len(ends) == 2 and set(ends) <= set(lowered):
        options = options[lowered.index(ends[0]) : lowered.index(ends[1]) + 1]
    elif equals:
        words = [value.strip() for value in values.split(",") if value.strip()]
        words = [member for word in words for member in members(word)] if declared.type.is_a("kind") else words
        options = list(dict.fromkeys(words))
    if not options:
        fail("bad-input", f"Say which values {path} should take, as in {path}=0..4.")
    return Axis(path, options)


def grid(ruleset: Ruleset, query: Query, axes: Sequence[Axis], things: Things | None) -> Grid:
    if prod(len(values) for _, values in axes) > limits.GRID_CELLS:
        fail("limit", f"That grid has more than the limit of {limits.GRID_CELLS} cells.")
    paths = [path for path, _ in axes]
    if len({path.lower() for path in paths}) < len(paths):
        fail("bad-input", f"{paths[0]} is varied twice.")
    fixed = {path: value for path, value in query.inputs.items() if path.lower() not in map(str.lower, paths)}
    cells = product(*(values for _, values in axes))
    queries = {cell: query._replace(inputs={**fixed, **dict(zip(paths, cell, strict=True))}) for cell in cells}
    return Grid(axes, {cell: each.odds(ruleset, things) for cell, each in queries.items()})
