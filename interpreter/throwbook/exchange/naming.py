"""Names for what is imported and exported."""

import unicodedata

from throwbook.base.writing import is_device


def file_stem(name: str) -> str:
    """In ASCII, which every file system can hold, and never a name that Windows keeps for a device."""
    stem = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().strip("_").lower() or "table"
    return f"{stem}_table" if is_device(stem) else stem


def unique(wanted: str, taken: set[str]) -> str:
    """Adds what it gives to `taken`."""
    name, number = wanted, 1
    while name in taken:
        number = number + 1 if number < 20 else max(number + 1, len(taken))
        name = f"{wanted}_{number}"
    taken.add(name)
    return name
