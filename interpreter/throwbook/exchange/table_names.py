"""Gives imported tables names that tell them apart."""

from collections.abc import Iterable, Sequence

from throwbook.base import limits
from throwbook.base.words import capitalised
from throwbook.exchange.naming import unique
from throwbook.exchange.tables import Table, tidy
from throwbook.syntax.tokens import DICE, name_from

_NOT_NAMES = ("yes", "no", "not", "is")
_LONGEST_OWN, _LONGEST_PLACE = 50, 30


def name_tables(tables: Sequence[Table]) -> None:
    """Namesakes get the nearest heading or folder in which they differ, and failing that a number."""
    for table in tables:
        name = name_from(table.name, limits.NAME_LENGTH - 10) or name_from(table.title, _LONGEST_OWN) or "table"
        table.name = f"{name}_table" if name in _NOT_NAMES or DICE.fullmatch(name) else name
    for namesakes in _groups(tables):
        _tell_apart(namesakes, 0)
    taken: set[str] = set()
    for table in tables:
        table.name = unique(table.name, taken)


def _groups(tables: Iterable[Table]) -> list[list[Table]]:
    by_name: dict[str, list[Table]] = {}
    for table in tables:
        by_name.setdefault(table.name, []).append(table)
    return [group for group in by_name.values() if len(group) > 1]


def _tell_apart(namesakes: list[Table], level: int) -> None:
    shared = set.intersection(*(set(table.places) for table in namesakes))
    titles = [table.title for table in namesakes]
    same_titles = len(set(titles)) < len(titles)
    for table in namesakes:
        words = f"_{table.name}_"
        places = (each for each in table.places if each not in shared)
        place = next((each for each in places if f"_{name_from(each, _LONGEST_PLACE)}_" not in words), "")
        prefix = name_from(place, _LONGEST_PLACE)
        if prefix and len(prefix) + len(table.name) < limits.NAME_LENGTH - 10:
            table.name = f"{prefix}_{table.name}"
            if same_titles and name_from(table.title, _LONGEST_PLACE) != prefix:
                table.title = f"{capitalised(tidy(place))[:_LONGEST_OWN]}: {table.title}"
    if level < 2:
        for still_alike in _groups(namesakes):
            _tell_apart(still_alike, level + 1)
