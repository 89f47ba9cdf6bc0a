"""Resolves a lookup, and sees that every cell is there."""

from itertools import islice, product
from math import prod

from throwbook.base.problems import listed
from throwbook.base.tree import Node
from throwbook.compile.expressions import need
from throwbook.compile.scope import Scope
from throwbook.compile.steps import origin
from throwbook.compile.types import NUMBER, UNKNOWN, Type
from throwbook.syntax.printer import cell_key


def lookup(scope: Scope) -> Node:
    definition, catalogue = scope.owner, scope.catalogue
    name, at = definition["name"], definition["at"]
    gives = catalogue.named_type(definition["gives"], at)
    by = [catalogue.named_type(key, at) for key in definition["by"]]
    if not gives.plain:
        gives = scope.mistake("A lookup gives a number, flag, text or name.", at)[1]
    if by[0].sort not in ("scale", "number") or (len(by) == 2 and by[1].sort != "scale"):
        scope.mistake("The rows of a lookup go by a scale or a number, and its columns by a scale.", at, *by)
        return {"type": gives, "by": [UNKNOWN] * len(by), "cells": [], "rows": [], "rolls": False}
    cells: dict[tuple[str, ...], Node] = {}
    rows: dict[str, Node] = {}
    sound = not definition.get("incomplete")
    for cell in definition.get("body", ()):
        keys = _keys(cell, by, scope)
        value = need(cell["value"], scope, gives, name)
        if keys is None:
            sound = False
        elif keys in cells:
            message = f"{name} has the cell {', '.join(keys)} twice."
            scope.report.error("duplicate-name", message, cell["at"], [cells[keys]["at"]])
        else:
            cells[keys] = {**origin(cell), "keys": keys, "value": value}
            if "range" in cell:
                rows.setdefault(keys[0], {"name": keys[0], "at": cell["at"], **cell["range"]})
    axes = [list(catalogue.members(key.id).values()) if key.id else list(rows) for key in by]
    if sound and (not cells or len(cells) < prod(map(len, axes))):
        missing = islice((f"({', '.join(keys)})" for keys in product(*axes) if keys not in cells), 13)
        added = [
            part["at"] for key in by if key.id for part in scope.names.definitions[key.id]["body"] if part.get("added")
        ]
        scope.report.error("missing-cell", f"{name} has no cell for {listed(missing) or 'anything'}.", at, added[:3])
    checked = {"type": gives, "by": by, "cells": list(cells.values()), "rows": list(rows.values())}
    return {**checked, "rolls": scope.rolls > 0, "size": scope.size}


def _keys(cell: Node, by: list[Type], scope: Scope) -> tuple[str, ...] | None:
    written = [cell_key(cell), *([cell["column"]] if "column" in cell else [])]
    if len(written) != len(by) or ("range" in cell) != (by[0] == NUMBER):
        scope.mistake(f"A cell of {scope.owner['name']} goes by {listed(by, 'and')}.", cell["at"])
        return None
    keys = []
    for index, (key, type_) in enumerate(zip(written, by, strict=True)):
        members = scope.catalogue.members(type_.id) if type_.id else {key: key}
        if key.lower() not in members:
            # A misspelt heading is one fault, however many cells are under it.
            at = scope.owner["at"] if index and "changed_by" not in cell else (*cell["at"][:3], 1)
            scope.report.unknown(f"{key} is not {type_}.", key, members.values(), at, "It can be")
            return None
        keys.append(members[key.lower()])
    return tuple(keys)
