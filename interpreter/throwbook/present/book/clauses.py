"""Clauses, and how "and" and "or" join them without saying a subject twice."""

from collections.abc import Sequence
from typing import NamedTuple

from throwbook.present.book.model import Phrase, joined, phrase, text_of

_LEADS = {"or": "either ", "and": "both ", "": ""}


class Clause(NamedTuple):
    subject: Phrase
    """Empty where the clause has several."""
    predicate: Phrase
    joiner: str = ""

    @property
    def words(self) -> Phrase:
        return phrase(self.subject, self.subject and " ", self.predicate)


def chained(clauses: Sequence[Clause], joiner: str) -> Clause:
    shared = bool(clauses[0].subject) and len({text_of(each.subject) for each in clauses}) == 1
    parts = [
        phrase(_LEADS[each.joiner], each.predicate if shared else _after(before, each))
        for before, each in zip([None, *clauses], clauses, strict=False)
    ]
    between = f", {joiner} " if any(each.joiner for each in clauses) else f" {joiner} "
    return Clause(clauses[0].subject if shared else [], joined(parts, between), joiner)


def _after(before: Clause | None, clause: Clause) -> Phrase:
    if not before or before.joiner or clause.joiner or not before.subject or not clause.subject:
        return clause.words
    if text_of(before.subject) == text_of(clause.subject):
        return clause.predicate
    owner, *rest = clause.words
    if owner.text == before.subject[0].text and rest[0].text == "'s " and len(before.subject) <= len(clause.subject):
        return phrase("its ", rest[1:])
    return clause.words
