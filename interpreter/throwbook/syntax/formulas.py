"""Reads an expression by itself, outside any file."""

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.tree import Node, depth, walk
from throwbook.syntax.lines import parse_line
from throwbook.syntax.tokens import LineFault


def read_formula(text: str, origin: tuple[str, str]) -> Node:
    """One expression, such as the question after --of."""
    try:
        formula: Node = parse_line("formula", [(1, text)], starts=("formula",))
    except LineFault as fault:
        fail(fault.code, fault.message, (*origin, 1, fault.column))
    if depth(formula) > limits.EXPRESSION_NESTING:
        fail("limit", f"This nests past the limit of {limits.EXPRESSION_NESTING} levels.", (*origin, 1, 1))
    stamp(formula, origin)
    return formula


def stamp(root: Node | list[Node], origin: tuple[str, str]) -> None:
    """Turns each `line:column` into a place with its pack and file."""
    for node in walk(root):
        if "at" in node:
            line, column = node["at"].split(":")
            node["at"] = (*origin, int(line), int(column))
