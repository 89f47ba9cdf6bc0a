"""The plain data that passes between the stages."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

Node = dict[str, Any]
"""A part of the parsed form (schemas/rules.schema.json) or of the checked form (docs/architecture.md)."""

At = Sequence[Any]
"""Where a node was written: pack, file, line and column."""

_LONGEST_HEADING = 200

RULES = ("task", "table", "procedure")

NAMESPACES = {
    "scale": "type",
    "kind": "type",
    "preset": "preset",
    "value": "rule",
    "lookup": "rule",
    "DMs": "rule",
    "task": "rule",
    "table": "rule",
    "procedure": "rule",
}
"""Definitions may share a name when their namespaces differ, as a `weather` scale and a `weather` table do."""


def walk(root: Node | list[Any]) -> Iterator[Node]:
    """Every node at or below `root`, parents first."""
    waiting: list[Any] = [root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, dict):
            yield item
            children: Any = item.values()
        else:
            children = item
        waiting += [child for child in reversed(children) if isinstance(child, (dict, list))]


def depth(root: Node | list[Any]) -> int:
    """How many nodes lie inside one another at the deepest point."""
    deepest, waiting = 0, [(root, 0)]
    while waiting:
        item, level = waiting.pop()
        level += isinstance(item, dict)
        deepest = max(deepest, level)
        children = item.values() if isinstance(item, dict) else item
        waiting += [(child, level) for child in children if isinstance(child, (dict, list))]
    return deepest


def only(node: Node, *keys: str) -> Node:
    """Those of the keys that the node has."""
    return {key: node[key] for key in keys if key in node}


def bounds(node: Node) -> tuple[float, float]:
    """Its low and high ends. An open end is infinite."""
    return node.get("low", -math.inf), node.get("high", math.inf)


def own_step(rule: Node, do: str) -> Node:
    """A checked rule's "throw", "roll" or "cases" step. Empty if it has none."""
    return next((step for step in rule.get("steps", ()) if step["do"] == do), {})


def place(at: At) -> str:
    return f"{at[1]}:{at[2]}:{at[3]}"


def in_words(name: str) -> str:
    return name.replace("_", " ")


def capitalised(text: str) -> str:
    """Unlike str.capitalize, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def heading(node: Node) -> str:
    """A definition's title, or else its name in words."""
    return str(node.get("title") or capitalised(in_words(node["name"])))[:_LONGEST_HEADING]
