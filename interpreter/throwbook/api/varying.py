"""The odds of a rule over a range of one or two of its inputs."""

from collections.abc import Sequence
from itertools import product
from math import prod
from typing import Any

from throwbook.api import describe
from throwbook.api.comparing import odds_or_refusal
from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.problems import did_you_mean, fail
from throwbook.odds.answer import Odds
from throwbook.runtime.inputs import Inputs
from throwbook.runtime.typed_values import whole_number


def axis(ruleset: Ruleset, rule: str, text: str) -> tuple[str, list[str]]:
    """The input and values meant by `name=0..4`, `name=a,b` or just `name`."""
    path, equals, values = (part.strip() for part in text.partition("="))
    inputs = describe.inputs_of(ruleset, rule)
    declared = describe.declared_at(ruleset, inputs, path)
    if declared is None:
        fail(
            "bad-input",
            f"{rule} has no input {path} to vary." + did_you_mean(path, (each["name"] for each in inputs), "It has"),
        )
    options = describe.choices(ruleset, declared)
    if not equals and not options and "low" in declared and "high" in declared:
        values = f"{declared['low']}..{declared['high']}"
    ends = [end.strip().lower() for end in values.replace("…", "..").split("..")]
    low, high = whole_number(ends[0]), whole_number(ends[-1])
    lowered = [option.lower() for option in options]
    if len(ends) == 2 and low is not None and high is not None:
        numbers = range(low, high + 1) if low <= high else range(low, high - 1, -1)
        options = [str(number) for number in numbers[: limits.GRID_CELLS + 1]]
    elif len(ends) == 2 and set(ends) <= set(lowered):
        options = options[lowered.index(ends[0]) : lowered.index(ends[1]) + 1]
    elif equals:
        options = [value.strip() for value in values.split(",") if value.strip()]
    if not options:
        fail("bad-input", f"Say which values {path} should take, as in {path}=0..4.")
    return path, options


def grid(
    ruleset: Ruleset, rule: str, inputs: Inputs, axes: Sequence[tuple[str, list[str]]], **options: Any
) -> dict[tuple[str, ...], Odds]:
    if prod(len(values) for _, values in axes) > limits.GRID_CELLS:
        fail("limit", f"That grid has more than the limit of {limits.GRID_CELLS} cells.")
    paths = [path for path, _ in axes]
    fixed = {path: value for path, value in inputs.items() if path.lower() not in map(str.lower, paths)}
    cells = product(*(values for _, values in axes))
    return {
        cell: odds_or_refusal(ruleset, rule, {**fixed, **dict(zip(paths, cell, strict=True))}, **options)
        for cell in cells
    }
