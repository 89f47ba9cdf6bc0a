"""Solves the linear equations of rules that come back to a state that they have been in."""

from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

from throwbook.odds.weights import Budget, Mass, TooMuchWork, arithmetic

Unknown = TypeVar("Unknown", bound=Hashable)


def solve(
    equations: Iterable[tuple[Unknown, Mass[Unknown | None]]], budget: Budget, spare: int = 0
) -> dict[Unknown | None, Mass[Unknown | None]]:
    """Each unknown is given as multiples of others, with the plain number under the key None. Only that is left.

    It is quickest if each comes after those that it needs. It gives up rather than leave less than `spare`.
    """
    solver: _Elimination[Unknown] = _Elimination(budget, spare)
    for unknown, terms in equations:
        solver.add(unknown, terms)
    solver.bring_up_to_date(solver.rows)
    return solver.rows


class _Elimination(Generic[Unknown]):
    def __init__(self, budget: Budget, spare: int) -> None:
        self.budget, self.spare = budget, spare
        self.rows: dict[Unknown | None, Mass[Unknown | None]] = {}
        """Each in terms of the unknowns that were added after it."""
        self._open: dict[Unknown | None, int] = {}
        """The turn at which each row was added, until it is a plain number."""

    def add(self, unknown: Unknown, terms: Mass[Unknown | None]) -> None:
        self.bring_up_to_date(terms.weights)
        terms = self._substituted(terms)
        itself = terms.weights.pop(unknown, 0)
        self._open[unknown] = len(self.rows)
        self._keep(unknown, Mass(terms.weights, terms.whole - itself))

    def bring_up_to_date(self, unknowns: Iterable[Unknown | None]) -> None:
        """Afterwards their rows name no unknown that has a row."""
        reached = list(seen := self._open.keys() & unknowns)
        for each in reached:
            reached += (fresh := (self._open.keys() & self.rows[each].weights) - seen)
            seen |= fresh
            self.budget.spend(2 + len(self.rows[each].weights) // 8)
        for each in sorted(reached, key=self._open.__getitem__, reverse=True):
            if not self.rows.keys().isdisjoint(self.rows[each].weights):
                self._keep(each, self._substituted(self.rows[each]))

    def _substituted(self, terms: Mass[Unknown | None]) -> Mass[Unknown | None]:
        if self.budget.left < self.spare:
            raise TooMuchWork
        rows = self.rows
        parts = [(weight, rows[term]) for term, weight in terms.weights.items() if term in rows]
        others = {term: weight for term, weight in terms.weights.items() if term not in rows}
        return Mass.mixed([(1, Mass(others)), *parts], self.budget).over(terms.whole)

    def _keep(self, unknown: Unknown | None, terms: Mass[Unknown | None]) -> None:
        self.budget.spend((4 + len(terms.weights) // 2) * arithmetic(4 * terms.whole.bit_length()))
        self.rows[unknown] = terms.reduced()
        if len(terms.weights) == (None in terms.weights):
            del self._open[unknown]
