"""Joins what is drawn to a number in many states at once, where the two are only added, compared or chosen between.

The drawn slot then takes what they come to together, and the other takes a number that makes no difference.
"""

from collections import Counter
from collections.abc import Sequence
from operator import neg
from typing import Literal, NamedTuple

from throwbook.base.nodes import Node, find_all, walk
from throwbook.odds.gathering import signed_terms
from throwbook.odds.liveness import Planned
from throwbook.odds.polynomials import added
from throwbook.odds.weights import Budget, Mass, arithmetic
from throwbook.program import code
from throwbook.program.code import Binary, Expr, Slot
from throwbook.program.shapes import expressions

How = Literal["sum", "difference", "highest", "lowest"]


class Pairing(NamedTuple):
    other: int
    how: How

    def joined(self, numbers: Mass[int], drawn: Mass[int], budget: Budget) -> tuple[int, Mass[int]]:
        """What goes in the other slot, and in the drawn one."""
        if self.how == "sum" or self.how == "difference":
            return 0, added(numbers if self.how == "sum" else numbers.mapped(neg), drawn, budget)
        whole, order = (
            numbers.whole * drawn.whole,
            sorted({*numbers.weights, *drawn.weights}, reverse=self.how == "lowest"),
        )
        budget.spend(len(order) * arithmetic(numbers.bits() + drawn.bits()) // 2)
        weights: dict[int, int] = {}
        first = second = before = 0
        for number in order:
            first, second = first + numbers.weights.get(number, 0), second + drawn.weights.get(number, 0)
            if (both := first * second) > before:
                weights[number], before = both - before, both
        return order[0], Mass(weights, whole)


def pairing_in(steps: Sequence[Planned], drawn: int) -> Pairing | None:
    """The first step to read what is drawn must be the only one to read either of the two."""
    untouched = next((place for place, step in enumerate(steps) if drawn in step.touches), None)
    if untouched is None or isinstance((step := steps[untouched]).statement, code.While):
        return None
    reads = Counter(each.slot for each in find_all(Slot, step.statement))
    filled = step.statement.slot if type(step.statement) is code.Assign else None
    ending = {slot for slot, times in reads.items() if times == 1 and (slot == filled or slot not in step.after)}
    ending.difference_update(*(each.touches for each in steps[:untouched]))
    ending.difference_update(each.slot for each in find_all(code.Through, step.statement))
    for node in walk(*expressions(step.statement)) if drawn in ending else ():
        how, terms = _terms(node)
        signs = {term.slot: sign for sign, term in terms if type(term) is Slot and term.slot in ending}
        if drawn in signs and len(signs) > 1:
            other = max(signs.keys() - {drawn})
            return Pairing(other, how if signs[other] == signs[drawn] else "difference")
    return None


def _terms(node: Node) -> tuple[How, Sequence[tuple[int, Expr]]]:
    match node:
        case Binary("+" | "-") | code.Total():
            return "sum", signed_terms(node)
        case Binary("at least" | "at most" | "above" | "below", left, right):
            return "sum", [*signed_terms(left), *signed_terms(right, -1)]
        case code.Summary("highest" | "lowest" as how, code.ListOf(items)):
            return how, [(1, item) for item in items]
    return "sum", ()
