"""Lowers a lookup, and sees that every cell is there."""

from itertools import islice, product
from math import prod

from throwbook.base.words import listed, range_text
from throwbook.compile.fitting import need
from throwbook.compile.rules import routine_for
from throwbook.compile.scope import Scope, origin
from throwbook.compile.throws import row_for
from throwbook.program import code, marks
from throwbook.program.code import Binary, Const, Declared, Expr, Slot
from throwbook.program.definitions import Routine
from throwbook.program.types import NUMBER, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

Key = str | tree.Range


def lookup(definition: tree.Lookup, scope: Scope, incomplete: bool) -> Routine:
    catalogue, name, at = scope.catalogue, definition.name, definition.at
    gives = catalogue.named_type(definition.gives, at)
    by = [catalogue.named_type(key, at) for key in definition.by]
    if not gives.plain:
        gives = scope.mistake("A lookup gives a number, flag, text or name.", at).type
    if not all(key.is_a("scale", "number") for key in by):
        scope.mistake("The rows and columns of a lookup go by a scale or a number.", at, *by)
        by = [UNKNOWN] * len(by)
    for scale in filter(None, (key.id for key in by)):
        scope.count_on(scale)
    inputs = [Declared(written, type_) for written, type_ in zip(definition.by, by, strict=True)]
    scope.size = len(inputs)
    cells: dict[tuple[Key, ...], tuple[tree.Cell, code.Arm]] = {}
    for cell in definition.body if UNKNOWN not in by else ():
        keys, found = _keys(cell, by, scope), need(cell.value, scope, gives, name)
        if keys is None:
            incomplete = True
        elif keys in cells:
            scope.report.error(
                "duplicate-name", f"{name} has the cell {_spelt(keys)} twice.", cell.at, [cells[keys][0].at]
            )
        else:
            ends = [end for key in keys for end in (key if isinstance(key, tree.Range) else (None, None))]
            mark = marks.LookedUp(origin(cell), name, scope.owner.words, ends)
            noted = code.Noted(mark, found.code, [Slot(slot) for slot in range(len(keys))])
            cells[keys] = cell, code.Arm([*found.before, code.Return(noted)])
    axes: list[list[Key]] = [
        [*catalogue.members(key.id).values()] if key.id else [*dict.fromkeys(keys[place] for keys in cells)]
        for place, key in enumerate(by)
    ]
    if not cells or len(cells) < prod(map(len, axes)):
        if not incomplete and UNKNOWN not in by:
            missing = islice((f"({_spelt(keys)})" for keys in product(*axes) if keys not in cells), 13)
            members = (part for key in by if key.id for part in body_of(catalogue.written[key.id].definition))
            added = [member.at for member in members if member.added]
            scope.report.error(
                "missing-cell", f"{name} has no cell for {listed(missing) or 'anything'}.", at, added[:3]
            )
        return routine_for(scope, definition, inputs, [code.Return(code.UNKNOWN_VALUE)], gives)
    index = _place(0, by[0], axes[0], definition)
    if len(by) == 2:
        index = Binary("+", Binary("*", index, Const(len(axes[1]))), _place(1, by[1], axes[1], definition))
    return routine_for(
        scope, definition, inputs, [code.Branch(index, [cells[keys][1] for keys in product(*axes)])], gives
    )


def _place(slot: int, type_: Type, axis: list[Key], definition: tree.Lookup) -> Expr:
    if type_.id:
        return Binary("-", code.OnScale("rank", Slot(slot), type_.id), Const(1))
    return row_for(Slot(slot), [key for key in axis if isinstance(key, tree.Range)], definition.name, definition.at)


def _spelt(keys: tuple[Key, ...]) -> str:
    return ", ".join(key if isinstance(key, str) else range_text(*key) for key in keys)


def _keys(cell: tree.Cell, by: list[Type], scope: Scope) -> tuple[Key, ...] | None:
    written = [cell.row] if cell.column is None else [cell.row, cell.column]
    if [isinstance(key, tree.Range) for key in written] != [type_ == NUMBER for type_ in by]:
        scope.mistake(f"A cell of {scope.owner.name} goes by {listed(by, 'and')}.", cell.at)
        return None
    keys: list[Key] = []
    for index, (key, type_) in enumerate(zip(written, by, strict=True)):
        if isinstance(key, str):
            members = scope.catalogue.members(type_.id)
            if key.lower() not in members:
                # A misspelt heading is one fault, however many cells are under it.
                at = (
                    scope.owner.at
                    if index and not cell.changed_by
                    else cell.at._replace(column=1, end_line=0, end_column=0)
                )
                scope.report.unknown(f"{key} is not {type_}.", key, members.values(), at, "It can be")
                return None
            key = members[key.lower()]
        keys.append(key)
    return tuple(keys)
