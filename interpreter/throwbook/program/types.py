"""The types of values, and how messages name them."""

from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.words import with_article

TypeSort: TypeAlias = Literal[
    "number", "flag", "text", "dice", "scale", "kind", "outcome", "mixed", "nothing", "unknown"
]
"""An outcome is a rule's named result, and mixed is a result of several sorts. Only `()` is a list of nothing."""

_DESCRIPTIONS: dict[TypeSort, str] = {
    "number": "a number",
    "flag": "yes or no",
    "text": "text",
    "dice": "dice",
    "outcome": "the name of a result",
    "mixed": "a result that is not always of one sort",
    "unknown": "something unknown",
}


class Type(NamedTuple):
    sort: TypeSort
    id: str = ""
    """The scale, the kind, or the rule whose result it is."""
    many: bool = False
    by: str = ""
    """The scale whose members are the keys, for a keyed field."""

    @property
    def item(self) -> "Type":
        return Type(self.sort, self.id)

    @property
    def listed(self) -> "Type":
        return Type(self.sort, self.id, True, self.by)

    @property
    def single(self) -> bool:
        return not self.many and not self.by

    @property
    def plain(self) -> bool:
        """Whether it is one value that is not a thing."""
        return self.single and self.sort != "kind"

    def is_a(self, *sorts: TypeSort) -> bool:
        return self.single and self.sort in sorts

    def __str__(self) -> str:
        if self.sort == "nothing":
            return "an empty list"
        one = _DESCRIPTIONS.get(self.sort) or with_article(name_in(self.id))
        if self.single:
            return one
        return f"a list, each {one}" if self.many else f"{one} for each {name_in(self.by)}"


NUMBER, FLAG, TEXT, DICE = Type("number"), Type("flag"), Type("text"), Type("dice")
UNKNOWN = Type("unknown")
"""Stands in after a reported fault and fits anywhere, so that the fault is reported once."""


def name_in(id_: str) -> str:
    return id_.rpartition(":")[2]
