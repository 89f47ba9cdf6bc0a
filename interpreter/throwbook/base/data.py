"""The types of plain data, as it comes in from outside and goes out again."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
JsonObject: TypeAlias = "dict[str, Json]"

Yaml: TypeAlias = "str | list[Yaml] | dict[str, Yaml]"
"""Every plain value stays text, so that `1.10` and `no` keep their spelling."""
