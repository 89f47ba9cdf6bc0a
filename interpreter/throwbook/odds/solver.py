"""Solves the linear equations of rules that come back to a state that they have been in."""

from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from typing import TypeVar

from throwbook.odds.weights import Budget, TooMuchWork, arithmetic

Unknown = TypeVar("Unknown", bound=Hashable)

_FRACTION_WORK = 6


def solve(
    equations: Mapping[Unknown, dict[Unknown | None, Fraction]],
    order: Iterable[Unknown],
    budget: Budget,
    spare: int = 0,
) -> dict[Unknown, Fraction]:
    """Each unknown is given as multiples of others, with the plain number under the key None.

    It is quickest if each comes in `order` after those that it needs. It gives up rather than leave less than `spare`.
    """
    users: dict[Unknown | None, set[Unknown]] = {}
    for unknown, terms in equations.items():
        for term in terms:
            users.setdefault(term, set()).add(unknown)
    for unknown in order:
        if budget.left < spare:
            raise TooMuchWork
        terms = equations[unknown]
        if itself := terms.pop(unknown, 0):
            terms.update({term: share / (1 - itself) for term, share in terms.items()})
        bits = max((share.denominator.bit_length() for share in terms.values()), default=0)
        for user in users.pop(unknown, set()) - {unknown}:
            theirs = equations[user]
            factor = theirs.pop(unknown)
            budget.spend(len(terms) * _FRACTION_WORK * arithmetic(4 * (bits + factor.denominator.bit_length())))
            for term, share in terms.items():
                theirs[term] = theirs[term] + factor * share if term in theirs else factor * share
                users.setdefault(term, set()).add(user)
    return {unknown: terms.get(None, Fraction(0)) for unknown, terms in equations.items()}
