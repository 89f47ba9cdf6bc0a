"""The types of plain data, as it comes in from outside and goes out again."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeAlias

Json: TypeAlias = "bool | int | float | str | Sequence[Json] | Mapping[str, Json] | None"
JsonObject: TypeAlias = "dict[str, Json]"

Yaml: TypeAlias = "str | list[Yaml] | dict[str, Yaml]"
"""Every plain value stays text, so that `1.10` and `no` keep their spelling."""

if TYPE_CHECKING:
    from typing import TypedDict as TypedDict
else:

    class TypedDict:
        """For modules that every roll imports. The real one compiles each annotation, which only mypy needs."""

        def __init_subclass__(cls, total=True):
            pass

        def __new__(cls, *given, **entries):
            return type(given[0], (cls,), {}) if cls is TypedDict else dict(*given, **entries)
