"""Finds the bundled pack that defines a name which the loaded packs lack."""

import re
from functools import cache

from throwbook.packs import files

_DEFINITION = re.compile(rb"(?m)^(?!amend |remove |replace )(?:add )?\w+ +(\w+)")


def bundled_pack_with(name: str) -> str | None:
    return _homes().get(name.lower())


@cache
def _homes() -> dict[str, str]:
    """Of two editions the first by name wins, which is the current one."""
    homes: dict[str, str] = {}
    for location in filter(None, map(files.bundled, sorted(files.bundled_names()))):
        for text in files.read(location).rules.values():
            for found in _DEFINITION.finditer(text):
                homes.setdefault(found[1].decode().lower(), location.label)
    return homes
