"""The types of values, and how messages name them."""

from typing import NamedTuple


class Type(NamedTuple):
    sort: str
    """number, flag, text, scale, kind, outcome (a rule's named result), mixed (results of several sorts) or unknown."""
    id: str = ""
    """The scale, the kind, or the rule whose result it is."""
    many: bool = False
    by: str = ""
    """The scale whose members are the keys, for a keyed field."""

    @property
    def item(self) -> "Type":
        return Type(self.sort, self.id)

    @property
    def single(self) -> bool:
        return not self.many and not self.by

    @property
    def plain(self) -> bool:
        """Whether it is one number, flag, text or name."""
        return self.single and self.sort != "kind"

    def is_a(self, *sorts: str) -> bool:
        return self.single and self.sort in sorts

    def __str__(self) -> str:
        name = name_in(self.id)
        one = _DESCRIPTIONS[self.sort].format(f"{'an' if name[:1] in 'aeiou' else 'a'} {name}")
        if self.single:
            return one
        return f"a list, each {one}" if self.many else f"{one} for each {name_in(self.by)}"


_DESCRIPTIONS = {
    "number": "a number",
    "flag": "yes or no",
    "text": "text",
    "scale": "{}",
    "kind": "{}",
    "outcome": "the name of a result",
    "mixed": "a result that is not always of one sort",
    "unknown": "something unknown",
}

NUMBER, FLAG, TEXT = Type("number"), Type("flag"), Type("text")
UNKNOWN = Type("unknown")
"""Stands in after a reported fault and fits anywhere, so that the fault is reported once."""
ANY_RESULT = Type("outcome")
BUILT_IN = {"number": NUMBER, "flag": FLAG, "text": TEXT}


def name_in(id_: str) -> str:
    return id_.rpartition(":")[2]
