"""Writes the tree back as the rules language."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, assert_never

from throwbook.base.words import bounds_text, range_text
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import ATOM, EITHER, SUM
from throwbook.syntax.expression_printer import expression as expression
from throwbook.syntax.parts import AnyLine, body_of, keyword
from throwbook.syntax.tokens import quote
from throwbook.syntax.tree import Cell, Expression, Lookup, Number, Range

STEP_WORDS = frozenset({
    "ask", "decrease", "dm", "dms", "do", "else", "fail", "for", "given", "helper", "if", "increase", "let", "limit",
    "note", "on", "pick", "put", "refuse", "repeat", "require", "result", "roll", "ruling", "say", "set", "source",
    "step", "succeed", "take", "throw", "weight", *tree.WORDS,
})  # fmt: skip
"""The keywords that start a line in a rule. A row of such a name needs its range or weight in front."""

_HOLE = re.compile(r"\\\{([^{}\\]+)\\\}")


class Printed(NamedTuple):
    level: int
    text: str
    part: AnyLine
    """The part that this line states, or whose note it is."""
    note: bool = False

    def __str__(self) -> str:
        return "  " * self.level + self.text


def as_text(entry: AnyLine) -> str:
    return "\n".join(map(str, lines(entry))) + "\n"


def lines(part: AnyLine, level: int = 0) -> Iterator[Printed]:
    """A definition or overlay, or any part of one, with its notes and all that is under it."""
    yield Printed(level, line(part), part)
    if isinstance(part, (tree.AddPart, tree.ReplacePart, tree.AddWhole, tree.ReplaceWhole)):
        part = part.part
    yield from _notes(part, level + 1)
    if isinstance(part, Lookup):
        yield from _grid(part, level + 1)
    elif not isinstance(part, tree.Scale):
        for child in part.body if isinstance(part, (tree.Amend, tree.AmendEvery)) else body_of(part):
            yield from lines(child, level + 1)


def _notes(part: AnyLine, level: int) -> Iterator[Printed]:
    for note in part.notes:
        text = _HOLE.sub(r"{\1}", quote(note.text)) if note.sort in tree.WORDS else quote(note.text)
        yield Printed(level, f"{note.sort} {text}", part, True)


def _key(key: str | Range | None) -> str:
    return range_text(*key) if isinstance(key, Range) else key or ""


def cell_key(cell: Cell) -> str:
    """Its row, as it is written."""
    return _key(cell.row)


def column_key(cell: Cell) -> str:
    """Its column, as it is written after `cell`. Empty in a lookup on one key."""
    return _key(cell.column)


def grid(lookup: Lookup) -> tuple[list[str], dict[str, list[Cell | None]]]:
    """A lookup's columns (one blank for a single key), and each row's cells. Keys are in lower case."""
    columns = {key: n for n, key in enumerate(dict.fromkeys(column_key(cell).lower() for cell in lookup.body))}
    rows: dict[str, list[Cell | None]] = {}
    for cell in lookup.body:
        if (key := cell_key(cell).lower()) not in rows:
            rows[key] = [None] * len(columns)
        rows[key][columns[column_key(cell).lower()]] = cell
    return list(columns), rows


def _grid(lookup: Lookup, level: int) -> Iterator[Printed]:
    columns, rows = grid(lookup)
    spellings = {column_key(cell).lower(): column_key(cell) for cell in reversed(lookup.body)}
    headings = [["columns", *(_without_spaces(spellings[key]) for key in columns)]] if any(columns) else []
    texts = [
        [f"{cell_key(next(filter(None, row)))}:", *(expression(cell.value) if cell else "?" for cell in row)]
        for row in rows.values()
    ]
    widths = [max(map(len, column)) for column in zip(*headings, *texts, strict=True)]
    laid_out = ["  ".join(map(str.ljust, text, widths)).rstrip() for text in (*headings, *texts)]
    if headings:
        yield Printed(level, laid_out.pop(0), lookup)
    for text, row in zip(laid_out, rows.values(), strict=True):
        cells = [cell for cell in row if cell]
        yield Printed(level, text, next((cell for cell in cells if cell.changed_by), cells[0]))
        for cell in cells:
            yield from _notes(cell, level + 1)


def _without_spaces(key: str) -> str:
    return key.replace(" to ", "-").replace(" or less", "-").replace(" or more", "+")


def type_text(type_: tree.TypeName) -> str:
    start = "optional " * type_.optional + "list of " * type_.many
    return start + type_.name + bounds_text(type_.low, type_.high) + _after(" by ", type_.by)


def signed(value: Expression) -> str:
    """A DM's value, with the plus sign that rulebooks give a bonus."""
    return f"{value.value:+}" if isinstance(value, Number) and value.value else expression(value, EITHER)


def target_text(target: tree.Target) -> str:
    if isinstance(target.value, Number) and target.value.value < 0:
        return f"{target.needs} {target.value.value}"
    return expression(target.value, ATOM) + ("+" if target.needs == "at least" else "-")


def _after(lead: str, text: str | None) -> str:
    return lead + text if text else ""


def _value(lead: str, value: Expression | None) -> str:
    return lead + expression(value) if value else ""


def _title(title: str | None) -> str:
    return "" if title is None else f" {quote(title)}"


def _if(condition: Expression | None) -> str:
    return f" if {expression(condition, EITHER)}" if condition else ""


def _label(name: str | None) -> str:
    return f" {name}:" if name else ""


def _commas(items: Sequence[object]) -> str:
    return ", ".join(map(str, items))


def _sort(sort: str | None) -> str:
    return _after(" ", sort and {"dm": "DM", "dms": "DMs"}.get(sort, sort))


def line(part: AnyLine) -> str:
    word = keyword(part)
    match part:
        case tree.Scale():
            return f"{word} {part.name}{_title(part.title)}: {_commas([member.name for member in part.body])}"
        case tree.Die():
            return f"die {part.name}{_title(part.title)}: {_commas(part.faces)}"
        case tree.Kind(in_every_scene=True):
            return f"scene kind {part.name}{_title(part.title)}"
        case tree.Kind() | tree.Rule():
            return f"{word} {part.name}{_title(part.title)}"
        case tree.Preset():
            return f"preset {part.name}: {part.base}{_title(part.title)}"
        case tree.Value():
            return f"value {part.name}{_title(part.title)} = {expression(part.value)}"
        case Lookup():
            return f"lookup {part.name}: {part.gives} by {' and '.join(part.by)}{_title(part.title)}"
        case tree.Field() | tree.Given():
            declared = f"{part.name}: {type_text(part.type)}{_value(' = ', part.default)}{_title(part.title)}"
            return "helper " * part.helper + declared if isinstance(part, tree.Field) else f"given {declared}"
        case tree.Setting():
            return f"{'helper ' * part.helper}{part.name} = {expression(part.value)}"
        case tree.Show():
            return f"show {part.name}: {expression(part.text)}{_if(part.condition)}"
        case tree.When():
            return f"when {part.name}: {expression(part.condition, EITHER)}"
        case tree.Digits():
            return f"digits {part.name}: {_commas(part.fields)}"
        case tree.Member():
            return f"member {part.replaces} with {part.name}" if part.replaces else f"member {part.name}"
        case Cell():
            return f"cell {cell_key(part)}{_after(', ', column_key(part))} = {expression(part.value)}"
        case tree.Title():
            return f"title{_after(' of ', part.of)}{_title(part.text)}"
        case tree.Helper() | tree.ThrowAgain():
            return word
        case tree.Throw():
            dice = f" {expression(part.dice, SUM)}" if part.dice else ""
            return f"throw{dice} for {target_text(part.target)}" if part.target else f"throw{dice}"
        case tree.Roll():
            return f"roll {expression(part.dice, SUM)}"
        case tree.Modifier():
            return f"DM {part.name}{_title(part.label)}: {signed(part.value)}{_if(part.condition)}"
        case tree.Include():
            return f"DMs {expression(part.call)}{_if(part.condition)}"
        case tree.Limit():
            return f"limit{bounds_text(part.low, part.high)}"
        case tree.Settle():
            return f"{word}{_label(part.name)}{_if(part.condition)}"
        case tree.On() | tree.Step():
            return f"{word} {part.name}"
        case tree.Row():
            return _row(part)
        case tree.Require():
            return f"require{_label(part.name)} {expression(part.condition, EITHER)} else {expression(part.text)}"
        case tree.Refuse():
            return f"refuse{_label(part.name)} {expression(part.text)}{_if(part.condition)}"
        case tree.Let():
            return f"let {part.name} = {expression(part.value)}"
        case tree.Ask():
            return f"ask {part.name}: {type_text(part.type)} = {expression(part.default)} {expression(part.question)}"
        case tree.Set():
            return f"set {expression(part.path)} = {expression(part.value)}"
        case tree.Adjust():
            path, value = expression(part.path), expression(part.value)
            if part.verb in ("increase", "decrease"):
                return f"{word} {path} by {value}"
            return f"{word} {value} {'in' if part.verb == 'put' else 'from'} {path}"
        case tree.Do():
            return f"do {expression(part.call)}"
        case tree.Result():
            return f"result {expression(part.value)}"
        case tree.Say():
            return f"say {expression(part.text)}{_if(part.condition)}"
        case tree.If():
            return _if(part.condition).lstrip()
        case tree.Else():
            return f"else{_if(part.condition)}"
        case tree.Each():
            order = f" by {part.order.end} {expression(part.order.by)}" if part.order else ""
            return f"for each {part.name} in {expression(part.items)}{_value(' to ', part.to)}{order}"
        case tree.Pick():
            return f"pick {expression(part.count, SUM)} from {expression(part.items)} as {part.name}"
        case tree.Repeat():
            return f"repeat {expression(part.count, SUM)} times"
        case tree.Until():
            condition = expression(part.condition, EITHER)
            return f"repeat until ({condition})" if condition.lower() == "times" else f"repeat until {condition}"
        case tree.AddPart() | tree.ReplacePart():
            return f"{word} {line(part.part)}{_after(' before ', part.before)}{_after(' after ', part.after)}"
        case tree.RemovePart() | tree.Extend():
            sort, name, numbers = part.selector
            keys = (", " if sort else " ").join(filter(None, (_key(numbers), name)))
            return f"{word}{_sort(sort)} {keys}"
        case tree.Amend() | tree.RemoveWhole():
            return f"{word}{_sort(part.sort)} {part.name}"
        case tree.AmendEvery():
            excepting = _after(" except ", _commas([name.name for name in part.excepting]))
            throwing = f" throwing {expression(part.throwing)}" if part.throwing else ""
            where = _after(" with ", part.with_input) + _after(" in ", part.in_pack)
            return f"{word} {part.sort}{throwing}{where}{excepting}"
        case tree.AddWhole() | tree.ReplaceWhole():
            return f"{word} {line(part.part)}"
    assert_never(part)


def _row(row: tree.Row) -> str:
    name = "" if row.unnamed else row.name
    if row.range:
        start = f"{range_text(*row.range):5}"
    elif row.weight is not None or name.lower() in STEP_WORDS:
        start = f"weight {1 if row.weight is None else row.weight}"
    else:
        start = ""
    text = row.text.spelling if row.text and row.unnamed else ""
    return " ".join(filter(None, (start, name, text or _value("", row.text))))
