"""Writes the parsed form back as the rules language."""

from collections.abc import Iterator
from typing import NamedTuple

from throwbook.base.tree import Node
from throwbook.syntax.tokens import escape, quote

_BINDING = {"where": 0, "or": 1, "and": 2, "otherwise": 5, "shifted by": 6, "+": 7, "-": 7, "*": 8, "/": 8}
_NOT, _TEST, _SUM, _UNARY, _ATOM = 3, 4, 7, 9, 10


class Printed(NamedTuple):
    level: int
    text: str
    part: Node
    """The part that this line states, or whose note it is."""
    note: bool = False

    def __str__(self) -> str:
        return "  " * self.level + self.text


def as_text(entry: Node) -> str:
    return "\n".join(map(str, lines(entry))) + "\n"


def lines(part: Node, level: int = 0) -> Iterator[Printed]:
    """A definition, or any part of one, with its notes and all that is under it."""
    yield Printed(level, line(part), part)
    yield from _notes(part, level + 1)
    if part["is"] == "lookup":
        yield from _grid(part, level + 1)
    elif part["is"] != "scale":
        for child in part.get("body", ()):
            yield from lines(child, level + 1)


def _notes(part: Node, level: int) -> Iterator[Printed]:
    return (Printed(level, f"{note['sort']} {quote(note['text'])}", part, True) for note in part.get("notes", ()))


def cell_key(cell: Node) -> str:
    return str(cell.get("row") or range_text(cell["range"]))


def grid(lookup: Node) -> tuple[list[str], dict[str, list[Node | None]]]:
    """A lookup's column names (one blank for a single key), and each row's cells."""
    cells = lookup.get("body", ())
    columns = list(dict.fromkeys(cell.get("column", "").lower() for cell in cells))
    rows: dict[str, list[Node | None]] = {}
    for cell in cells:
        row = rows.setdefault(cell_key(cell).lower(), [None] * len(columns))
        row[columns.index(cell.get("column", "").lower())] = cell
    return columns, rows


def _grid(lookup: Node, level: int) -> Iterator[Printed]:
    columns, rows = grid(lookup)
    texts = [["columns", *columns]] if len(lookup["by"]) == 2 else []
    texts += [[f"{key}:", *(expression(cell["value"]) if cell else "?" for cell in row)] for key, row in rows.items()]
    widths = [max(map(len, column)) for column in zip(*texts, strict=True)]
    laid_out = ["  ".join(map(str.ljust, text, widths)).rstrip() for text in texts]
    if len(lookup["by"]) == 2:
        yield Printed(level, laid_out.pop(0), lookup)
    for text, row in zip(laid_out, rows.values(), strict=True):
        cells = [cell for cell in row if cell]
        yield Printed(level, text, next((cell for cell in cells if "changed_by" in cell), cells[0]))
        for cell in cells:
            yield from _notes(cell, level + 1)


def range_text(numbers: Node) -> str:
    low, high = numbers.get("low"), numbers.get("high")
    if low is None:
        return f"{high}-" if numbers["high"] >= 0 else f"{high} or less"
    if high is None:
        return f"{low}+" if low >= 0 else f"{low} or more"
    return str(low) if low == high else f"{low}-{high}" if min(low, high) >= 0 else f"{low} to {high}"


def bounds_text(bounded: Node) -> str:
    low, high = bounded.get("low"), bounded.get("high")
    if low is not None and high is not None:
        return f" from {low} to {high}"
    return f" at least {low}" if low is not None else f" at most {high}" if high is not None else ""


def type_text(type_: Node) -> str:
    start = "optional " * type_.get("optional", False) + "list of " * type_.get("list", False)
    return start + type_["name"] + bounds_text(type_) + (f" by {type_['by']}" if "by" in type_ else "")  # type: ignore[no-any-return]


def signed(value: Node) -> str:
    """A DM's value, with the plus sign that rulebooks give a bonus."""
    return f"{value['value']:+}" if value["is"] == "number" and value["value"] else expression(value, 1)


def line(part: Node) -> str:
    name, tag = part.get("name", ""), part["is"]
    title = f" {quote(part['title'])}" if "title" in part else ""
    when = f" if {expression(part['condition'], 1)}" if "condition" in part else ""
    match tag:
        case "scale":
            members = ", ".join(member["name"] for member in part["body"])
            return f"{'choice' if part.get('unordered') else 'scale'} {name}{title}: {members}"
        case "preset":
            return f"preset {name}: {part['base']}{title}"
        case "value" | "let":
            return f"{tag} {name}{title} = {expression(part['value'])}"
        case "lookup":
            return f"lookup {name}: {part['gives']} by {' and '.join(part['by'])}{title}"
        case "field" | "given":
            default = f" = {expression(part['default'])}" if "default" in part else ""
            return f"{'given ' * (tag == 'given')}{name}: {type_text(part['type'])}{default}{title}"
        case "setting":
            return f"{name} = {expression(part['value'])}"
        case "show":
            return f"show {name}: {expression(part['text'])}{when}"
        case "cell":
            column = f", {part['column']}" if "column" in part else ""
            return f"cell {cell_key(part)}{column} = {expression(part['value'])}"
        case "throw":
            return f"throw {expression(part['dice'], _SUM)} for {target_text(part)}"
        case "roll":
            return f"roll {expression(part['dice'], _SUM)}"
        case "DM":
            return f"DM {name}: {signed(part['value'])}{when}"
        case "include":
            return f"DMs {expression(part['call'])}{when}"
        case "limit":
            return f"limit{bounds_text(part)}"
        case "row":
            text = f" {expression(part['text'])}" if "text" in part else ""
            return f"{range_text(part['range']):5} {name}{text}"
        case "require":
            return f"require {name and name + ': '}{expression(part['condition'], 1)} else {expression(part['text'])}"
        case "set":
            return f"set {expression(part['path'])} = {expression(part['value'])}"
        case "do":
            return f"do {expression(part['call'])}"
        case "result":
            return f"result {expression(part['value'])}"
        case "say":
            return f"say {expression(part['text'])}{when}"
        case "if":
            return when.strip()
        case "each":
            return f"for each {name} in {expression(part['items'])}"
        case "pick":
            return f"pick {expression(part['count'], _SUM)} from {expression(part['items'])} as {name}"
        case "repeat":
            return f"repeat {expression(part['count'], _SUM)} times"
    return f"{tag} {name}".strip() + title + when


def target_text(throw: Node) -> str:
    target = throw["target"]
    if target["is"] == "number" and target["value"] < 0:
        return f"{throw['needs']} {target['value']}"
    return expression(target, _ATOM) + ("+" if throw["needs"] == "at least" else "-")


def dice_text(count: int | str, sides: int, keep: str | None = None, kept: int = 0) -> str:
    pool = "D66" if (count, sides) == (1, 66) else f"{count}D{sides if sides != 6 else ''}"
    return f"{pool} keep {keep} {kept}" if keep else pool


def expression(node: Node, binding: int = 0) -> str:
    """In brackets, if it binds more loosely than its surroundings need."""
    text, own = _expression(node)
    return text if own >= binding else f"({text})"


def _expression(node: Node) -> tuple[str, int]:
    match node["is"]:
        case "number":
            return str(node["value"]), _ATOM if node["value"] >= 0 else _UNARY
        case "flag":
            return "yes" if node["value"] else "no", _ATOM
        case "text":
            parts = (escape(part) if isinstance(part, str) else f"{{{expression(part)}}}" for part in node["parts"])
            return f'"{"".join(parts)}"', _ATOM
        case "dice":
            count = node["count"] if isinstance(node["count"], int) else f"({expression(node['count'])})"
            return dice_text(count, node["sides"], node.get("keep"), node.get("kept", 0)), _ATOM
        case "dot":
            return f"{expression(node['of'], _ATOM)}.{node['name']}", _ATOM
        case "index":
            key = expression(node["key"])
            return expression(node["of"], _ATOM) + (f".{key}" if key.isdigit() else f"[{key}]"), _ATOM
        case "call":
            return f"{node['name']}({', '.join(map(expression, node['arguments']))})", _ATOM
        case "argument":
            return (f"{node['name']} = " if "name" in node else "") + expression(node["value"]), _ATOM
        case "list":
            return f"({', '.join(map(expression, node['items']))})", _ATOM
        case "negate":
            return f"-{expression(node['of'], _UNARY)}", _UNARY
        case "summary":
            return f"{node['summary']} of {expression(node['of'], _UNARY)}", _UNARY
        case "is_given":
            return f"{expression(node['of'], _TEST + 1)} is given", _TEST
        case "not" if node["of"]["is"] == "is_given":
            return f"{expression(node['of']['of'], _TEST + 1)} is not given", _TEST
        case "not":
            return f"not {expression(node['of'], _NOT)}", _NOT
        case "choose":
            value, condition = expression(node["value"], 1), expression(node["condition"], 1)
            return f"{value} if {condition} else {expression(node['otherwise'])}", 0
        case "operation":
            operator = node["operator"]
            own = _BINDING.get(operator, _TEST)
            chains = operator in _BINDING and operator not in ("where", "shifted by")
            return (
                f"{expression(node['left'], own + (not chains))} {operator} {expression(node['right'], own + 1)}",
                own,
            )
    return node["name"], _ATOM
