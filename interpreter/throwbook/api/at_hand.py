"""The packs that are at hand, and their files."""

from collections.abc import Iterable
from pathlib import Path

from throwbook.base.problems import Problem, ThrowbookError
from throwbook.packs.files import (
    Draft,
    Location,
    PackFiles,
    bundled_names,
    decode,
    listing,
    location_of,
    read,
    read_file,
)
from throwbook.packs.names import PackFacts

__all__ = [
    "Draft",
    "Location",
    "PackFacts",
    "bundled_names",
    "decode",
    "listing",
    "location_of",
    "on_disk",
    "packs_at_hand",
    "read_file",
]


def packs_at_hand(folder: Path = Path()) -> list[PackFacts]:
    """The bundled packs, and the readable packs and rules files directly in a folder."""
    from throwbook.packs.gather import available

    return available(folder)


def on_disk(locations: Iterable[Location]) -> list[tuple[Location, PackFiles | list[Problem]]]:
    """What each pack holds now, or why it cannot be read. It changes whenever one of them does."""
    found: list[tuple[Location, PackFiles | list[Problem]]] = []
    for location in locations:
        try:
            found.append((location, read(location)))
        except ThrowbookError as error:
            found.append((location, error.problems))
    return found
