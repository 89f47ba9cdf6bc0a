"""Writes expressions back as the rules language."""

import re
from typing import assert_never

from throwbook.syntax import tree
from throwbook.syntax.tokens import escape
from throwbook.syntax.tree import Dice, Expression, Number, Operation

# How tightly each form binds, loosest first.
ANY, EITHER, _BOTH, _NOT, _TEST, _FALLBACK, _SHIFTED, SUM, _PRODUCT, _UNARY, ATOM, _HOLDER = range(12)

_CHAINS = {"or": EITHER, "and": _BOTH, "otherwise": _FALLBACK, "+": SUM, "-": SUM, "*": _PRODUCT, "/": _PRODUCT}
_MISREAD_AFTER_IS = re.compile(r"(given|above|below|between)\b(?![.:])|-?\d+ - -?\d+$", re.IGNORECASE)


def expression(node: Expression, binding: int = ANY) -> str:
    """In brackets, if it binds more loosely than its surroundings need."""
    text, own = _expression(node)
    return text if own >= binding else f"({text})"


def _expression(node: Expression, denied: str = "") -> tuple[str, int]:
    """`denied` is "not " inside a Not that is said after `is`."""
    match node:
        case Number():
            return str(node.value), ATOM if node.value >= 0 else _UNARY
        case tree.Flag():
            return "yes" if node.value else "no", _HOLDER
        case tree.Text():
            parts = (escape(part) if isinstance(part, str) else f"{{{expression(part)}}}" for part in node.parts)
            return f'"{"".join(parts)}"', ATOM
        case Dice():
            return " ".join([_pool(node), *map(_suffix, node.suffixes)]), ATOM
        case tree.Name():
            return node.name, _HOLDER
        case tree.Dot():
            return f"{expression(node.of, _HOLDER)}.{node.name}", _HOLDER
        case tree.Index():
            key = expression(node.key)
            return expression(node.of, _HOLDER) + (f".{key}" if key.isdecimal() else f"[{key}]"), _HOLDER
        case tree.Call():
            arguments = ((f"{each.name} = " if each.name else "") + expression(each.value) for each in node.arguments)
            return f"{node.name}({', '.join(arguments)})", _HOLDER
        case tree.ListOf():
            return f"({', '.join(map(expression, node.items))}{',' * (len(node.items) == 1)})", _HOLDER
        case tree.Negate():
            return f"-{expression(node.of, _UNARY)}", _UNARY
        case tree.Not(tree.IsGiven() | tree.Between() | Operation("is one of")):
            return _expression(node.of, "not ")
        case tree.Not():
            return f"not {expression(node.of, _NOT)}", _NOT
        case tree.IsGiven():
            return f"{expression(node.of, _FALLBACK)} is {denied}given", _TEST
        case tree.Between():
            of, low, high = (expression(each, _FALLBACK) for each in (node.of, node.low, node.high))
            return f"{of} is {denied}between {low} and {high}", _TEST
        case tree.Summary():
            return f"{node.summary} of {expression(node.of, _UNARY)}", _UNARY
        case tree.Choose():
            value, condition = expression(node.value, EITHER), expression(node.condition, EITHER)
            return f"{value} if {condition} else {expression(node.otherwise)}", ANY
        case Operation():
            return _operation(node, denied)
        case tree.New():
            return f"new {node.kind}", ATOM
        case tree.Every():
            return f"every {node.kind}", ATOM
    assert_never(node)


def _operation(node: Operation, denied: str) -> tuple[str, int]:
    def sides(left: int, between: str, right: int) -> str:
        return f"{expression(node.left, left)} {between} {expression(node.right, right)}"

    match operator := node.operator:
        case "or" | "and" | "otherwise" | "+" | "-" | "*" | "/":
            return sides(_CHAINS[operator], operator, _CHAINS[operator] + 1), _CHAINS[operator]
        case "where":
            return sides(EITHER, operator, EITHER), ANY
        case "shifted by":
            return sides(SUM, operator, SUM), _SHIFTED
        case "counted as":
            return sides(SUM, operator, ATOM), _SHIFTED
        case "rounded up":
            return f"{sides(_PRODUCT, '/', _UNARY)} rounded up", _PRODUCT
        case "remainder":
            return f"remainder of {sides(_UNARY, '/', _UNARY)}", _PRODUCT
        case "is one of":
            return sides(_FALLBACK, f"is {denied}one of", _FALLBACK), _TEST
        case "is" | "is not":
            right = expression(node.right, _FALLBACK)
            right = f"({right})" if _MISREAD_AFTER_IS.match(right) else right
            return f"{expression(node.left, _FALLBACK)} {operator} {right}", _TEST
        case "at least" | "at most" | "above" | "below":
            is_it = isinstance(node.left, tree.Name) and node.left.name.lower() == "it"
            return sides(_FALLBACK, "is " * is_it + operator, _FALLBACK), _TEST
    assert_never(operator)


def _pool(dice: Dice) -> str:
    if isinstance(dice.sides, int):
        sides = "" if dice.sides == 6 else str(dice.sides)
    else:
        sides = expression(dice.sides)
        sides = sides if isinstance(dice.sides, tree.ListOf) and dice.sides.items else f"({sides})"
    if dice.word:
        return dice.word if isinstance(dice.sides, int) else dice.word + sides
    return f"{dice.count if isinstance(dice.count, int) else f'({expression(dice.count)})'}D{sides}"


def _suffix(suffix: tree.Suffix) -> str:
    match suffix:
        case tree.Keep():
            return f"{suffix.verb} {suffix.end} {suffix.count}"
        case tree.Explode():
            return "exploding" if suffix.on is None else f"exploding on {suffix.on}+"
        case tree.Reroll():
            return f"rerolling {'up to ' * suffix.up_to}{suffix.face}"
    assert_never(suffix)
