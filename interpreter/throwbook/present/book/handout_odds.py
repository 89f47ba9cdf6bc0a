"""What a house rule does to the odds, in a line that a player can read."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import NamedTuple, TypeAlias, cast

from throwbook.api.comparing import Query, both_odds, shifts
from throwbook.api.loading import load
from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import heading, in_words
from throwbook.packs.examples import examples_of, flattened
from throwbook.packs.files import location_of
from throwbook.packs.names import Heading, PackFacts
from throwbook.present.book.model import text_of
from throwbook.present.book.phrases import condition, value
from throwbook.present.book.sections import chance_text
from throwbook.present.book.viewpoint import Viewpoint
from throwbook.runtime.typed_values import Inputs
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import expression

Spread: TypeAlias = Mapping[int, Fraction]

_MOST_SHIFTS = 3
_EXAMPLES_TRIED = 12


def _arrow(before: Fraction, after: Fraction) -> str:
    return f"{chance_text(before)} → {chance_text(after)}"


def _plain(node: tree.Expression, view: Viewpoint) -> tree.Expression:
    """A value's name gives way to its figure."""
    named = view.shelf.find("rule", node.name, node) if isinstance(node, tree.Name) else None
    found = view.shelf.plain_value(named) if named and isinstance(node, tree.Name) and not view.local(node) else None
    return found.value if found else node


def number_in(node: tree.Expression, view: Viewpoint) -> int | None:
    """None unless it is always the same."""
    node = _plain(node, view)
    if isinstance(node, tree.Negate) and (number := number_in(node.of, view)) is not None:
        return -number
    return node.value if isinstance(node, tree.Number) else None


def spread_of(dice: tree.Expression, view: Viewpoint) -> Spread:
    """Empty unless they are plain dice."""
    dice = _plain(dice, view)
    if not any(find_all(tree.Dice, dice)):
        return {}
    with suppress(ThrowbookError):
        return {
            total: chance
            for total, chance in view.shelf.ruleset.odds(expression(dice)).chances.items()
            if type(total) is int
        }
    return {}


class BareThrow(NamedTuple):
    """A throw with no DMs."""

    dice: str
    spread: Spread
    need: int
    upwards: bool

    def beats(self, total: int) -> bool:
        return total >= self.need if self.upwards else total <= self.need

    def chance(self, dm: int = 0) -> Fraction:
        return sum((chance for total, chance in self.spread.items() if self.beats(total + dm)), Fraction(0))

    def __str__(self) -> str:
        return f"{self.dice} for {self.need}{'+' if self.upwards else ' or less'}"


def bare_throw(rule: tree.Rule, view: Viewpoint) -> BareThrow | None:
    """Where the target varies, one just past the middle stands for it."""
    throw = next(find_all(tree.Throw, rule), None)
    if not throw or not throw.dice or not throw.target or not (spread := spread_of(throw.dice, view)):
        return None
    need = number_in(throw.target.value, view)
    usual = int(sum(total * chance for total, chance in spread.items())) + 1
    return BareThrow(
        text_of(value(throw.dice, view)), spread, usual if need is None else need, throw.target.needs == "at least"
    )


def _cases(node: tree.Expression, view: Viewpoint) -> Iterator[tuple[tree.Expression, str]]:
    while isinstance(node, tree.Choose):
        yield node.value, f" if {text_of(condition(node.condition, view))}"
        node = node.otherwise
    yield node, ""


def of_dice(old: BareThrow, dice: tree.Expression, view: Viewpoint) -> str:
    cases = ((spread_of(each, view), when) for each, when in _cases(dice, view))
    told = [
        _arrow(old.chance(), old._replace(spread=new).chance()) + when
        for new, when in cases
        if new and new != old.spread
    ]
    return f"On {old}: {'; '.join(told)}." if told else ""


def of_target(old: BareThrow, target: tree.Target, view: Viewpoint) -> str:
    if (need := number_in(target.value, view)) is None:
        return ""
    new = old._replace(need=need, upwards=target.needs == "at least")
    return of_bare_throws(old, new)


def of_bare_throws(old: BareThrow, new: BareThrow) -> str:
    return f"With no DMs: {_arrow(old.chance(), new.chance())}."


def of_dm(
    old: BareThrow, was: tree.Modifier | None, now: tree.Modifier | None, views: tuple[Viewpoint, Viewpoint]
) -> str:
    before, after = (number_in(dm.value, view) if dm else 0 for dm, view in zip((was, now), views, strict=True))
    if before is not None and after is not None:
        before = 0 if before == after else before
        return f"On {old}, where the DM applies: {_arrow(old.chance(before), old.chance(after))}."
    if was or not now:
        return ""
    step = -1 if isinstance(now.value, tree.Negate) else 1
    return f"On {old}, with a DM of {step:+}: {_arrow(old.chance(), old.chance(step))}."


def of_settling(old: BareThrow, line: tree.Settle, view: Viewpoint) -> str:
    test = line.condition
    if not isinstance(test, tree.Operation) or expression(test.left).lower() != "natural":
        return ""
    if (face := number_in(test.right, view)) is None or test.operator not in ("is", "at least", "at most"):
        return ""
    low, high = (
        min(old.spread) if test.operator == "at most" else face,
        max(old.spread) if test.operator == "at least" else face,
    )
    chance = sum((each for total, each in old.spread.items() if low <= total <= high), Fraction(0))
    if line.verdict == "succeed":
        return f"A hopeless throw of {old.dice}: {_arrow(Fraction(0), chance)}."
    return f"A sure throw of {old.dice}: {_arrow(Fraction(1), 1 - chance)}."


def of_throwing_again(old: BareThrow) -> str:
    return f"On {old}, if a failure is thrown again: {_arrow(old.chance(), 1 - (1 - old.chance()) ** 2)}."


def of_value(was: tree.Value, now: tree.Value, views: tuple[Viewpoint, Viewpoint]) -> str:
    spreads = [spread_of(each.value, view) for each, view in zip((was, now), views, strict=True)]
    means = (float(sum(total * chance for total, chance in each.items())) for each in spreads)
    return f"On average: {' → '.join(f'{round(mean, 1):g}' for mean in means)}." if all(spreads) else ""


def _row_shifts(before: Mapping[str, Fraction], after: Mapping[str, Fraction]) -> str:
    pairs = [(name, before.get(name, Fraction(0)), after.get(name, Fraction(0))) for name in {**before, **after}]
    moved = sorted((each for each in pairs if each[1] != each[2]), key=lambda each: -abs(each[2] - each[1]))
    return "; ".join(f"{heading(name, None)} {_arrow(old, new)}" for name, old, new in moved[:_MOST_SHIFTS])


def _by_name(rows: Sequence[tree.Row], chances: Sequence[Fraction]) -> dict[str, Fraction]:
    found: dict[str, Fraction] = {}
    for row, chance in zip(rows, chances, strict=False):
        found[row.name] = found.get(row.name, Fraction(0)) + chance
    return found


def of_rows(views: tuple[Viewpoint, Viewpoint]) -> str:
    def chances(view: Viewpoint) -> dict[str, Fraction]:
        rows = list(find_all(tree.Row, view.shelf.layered(view.home.id).definition))
        return _by_name(rows, view.shelf.ruleset.row_chances(view.home) or ())

    before, after = map(chances, views)
    return f"{moved}." if before and after and (moved := _row_shifts(before, after)) else ""


def of_table_dm(table: tree.Rule, dm: tree.Modifier, view: Viewpoint) -> str:
    roll, amount = next(find_all(tree.Roll, table), None), number_in(dm.value, view)
    ranged = sorted((row for row in find_all(tree.Row, table) if row.range), key=lambda row: _top(row))
    if not roll or not amount or not ranged or not (spread := spread_of(roll.dice, view)):
        return ""

    def chances(shift: int) -> dict[str, Fraction]:
        read = [next((row for row in ranged if total + shift <= _top(row)), ranged[-1]) for total in spread]
        return _by_name(read, list(spread.values()))

    return f"Where the DM applies: {moved}." if (moved := _row_shifts(chances(0), chances(amount))) else ""


def _top(row: tree.Row) -> float:
    return row.range.high if row.range and row.range.high is not None else float("inf")


def in_an_example(before: Ruleset, after: Ruleset, pack: PackFacts, changed: Heading) -> str:
    """The largest shift in the worked examples that lead to a definition, with this house rule alone."""
    found: list[tuple[Fraction, str]] = []
    with suppress(ThrowbookError):
        if len(after.packs) > len(before.packs) + 1:
            after = load(*(location_of(each) for each in before.packs if each.chosen), overlays=[location_of(pack)])
        examples = (each for base in before.packs for each in examples_of(base) if each.stands_alone)
        for example in islice((each for each in examples if _leads_to(before, each.rule, changed)), _EXAMPLES_TRIED):
            with suppress(ThrowbookError):
                query = Query(example.rule, cast(Inputs, dict(flattened(example.inputs))))
                label, old, new = shifts(*both_odds(before, after, query, lambda _: None))[0]
                given = ", ".join(
                    f"{in_words(path)} {in_words(str(each))}" for path, each in query.inputs.items() if "." not in path
                )
                case = before.rule(example.rule).words + f" ({given})" * bool(given)
                found.append((abs(new - old), f"For example, in {case}: {in_words(label)} {_arrow(old, new)}."))
    shift, words = max(found, key=lambda each: each[0], default=(Fraction(0), ""))
    return words if shift else ""


def _leads_to(ruleset: Ruleset, rule: str, changed: Heading) -> bool:
    """Directly, or through one other definition."""
    definitions, first = ruleset.program.definitions, [each.id for each in ruleset.find(rule)[:1]]
    near = [*first, *(id_ for each in first for id_ in definitions[each].uses)]
    return changed.id in near or any(changed.id in definitions[id_].uses for id_ in near)
