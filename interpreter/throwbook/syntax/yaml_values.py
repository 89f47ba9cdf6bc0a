"""What was read from YAML. Looking at it needs no parser, which is slow to import."""

from typing import TypeAlias

from throwbook.base.data import Yaml

KeyPath: TypeAlias = tuple[str | int, ...]
"""The keys and list positions that lead to a value."""


def mapping_in(value: "Yaml | None") -> dict[str, Yaml]:
    """For a value that its schema allows to be a mapping or empty."""
    return value if isinstance(value, dict) else {}


def text_in(value: "Yaml | None") -> str:
    """For a value that its schema allows to be text or absent."""
    return value if isinstance(value, str) else ""
