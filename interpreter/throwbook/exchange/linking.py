"""Finds the table that each link means."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from throwbook.exchange.tables import Link, Table, name_key


def links_in(table: Table) -> Iterator[Link]:
    return (piece for row in table.rows for piece in (*row.text, *row.then) if isinstance(piece, Link))


def column_table(table: Table, heading: str) -> Table:
    """One result column as a table of its own. An empty cell stays empty."""
    rows = [replace(row, text=row.columns.get(heading, []), columns={}) for row in table.rows]
    title, name = f"{table.title}: {heading}", table.name and f"{table.name} {heading}"
    return replace(table, title=title, name=name, rows=rows, keys=[], warnings=[])


def headings_of(table: Table) -> list[str]:
    return list(dict.fromkeys(heading for row in table.rows for heading in row.columns))


def _shared_folders(one: str, other: str) -> int:
    pairs = zip(re.split(r"[/\\]", one), re.split(r"[/\\]", other), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


class Links:
    def __init__(self, tables: Sequence[Table]) -> None:
        self._by_key: dict[str, list[Table]] = {}
        for table in tables:
            for key in dict.fromkeys(table.keys):
                self._by_key.setdefault(key, []).append(table)
        self._nearest: dict[tuple[str, str], Table | None] = {}
        self._headings = {table: {each.casefold(): each for each in headings_of(table)} for table in tables}
        self._columns: dict[tuple[Table, str], Table] = {}

    def column(self, table: Table, heading: str) -> Table:
        if (table, heading) not in self._columns:
            self._columns[table, heading] = column_table(table, heading)
        return self._columns[table, heading]

    def target(self, link: Link, owner: Table) -> Table | None:
        if (link.key, owner.at.file) not in self._nearest:
            self._nearest[link.key, owner.at.file] = self._choose(link, owner)
        table = self._nearest[link.key, owner.at.file]
        if table and link.column and self._headings[table]:
            heading = self._headings[table].get(link.column.casefold())
            return self.column(table, heading) if heading else None
        return table

    def _choose(self, link: Link, owner: Table) -> Table | None:
        """Of several with one key, that which is nearest among the folders."""
        by_name = self._by_key.get(name_key(link.key), []) if link.surely_a_table else []
        found = self._by_key.get(link.key) or by_name
        if not found and link.surely_a_table and len(named := self._by_key.get(name_key(link.label), [])) == 1:
            message = f"No table has the id {link.key}, so this link goes by its name to {named[0].title}."
            owner.warn("dangling-link", message)
            return named[0]
        nearness = [_shared_folders(each.at.file, owner.at.file) for each in found]
        best = max(nearness, default=0)
        nearest = [each for each, near in zip(found, nearness, strict=True) if near == best]
        if len(nearest) > 1:
            chosen = f"{nearest[0].title}, in {nearest[0].at.file}"
            owner.warn("duplicate-name", f"{len(nearest)} tables go by {link.key}. The link goes to {chosen}.")
        return nearest[0] if nearest else None
