"""The packs that are at hand, and their files."""

from collections.abc import Iterable
from pathlib import Path

from throwbook.base.problems import Problem, Silence, ThrowbookError
from throwbook.packs.files import (
    LONE_EXAMPLES,
    MANIFESTS,
    RULES_ENDINGS,
    Draft,
    Location,
    PackFiles,
    bundled_names,
    decode,
    listing,
    location_of,
    locations_in,
    read_file,
    read_if_there,
)
from throwbook.packs.names import PackFacts

__all__ = [
    "LONE_EXAMPLES",
    "MANIFESTS",
    "RULES_ENDINGS",
    "Draft",
    "Location",
    "PackFacts",
    "bundled_names",
    "decode",
    "listing",
    "location_of",
    "locations_in",
    "on_disk",
    "packs_at_hand",
    "read_file",
]


def packs_at_hand(folder: Path = Path()) -> list[PackFacts]:
    """The bundled packs, and the readable packs and rules files directly in a folder."""
    from throwbook.packs.gather import available

    return available(folder)


def on_disk(locations: Iterable[Location]) -> list[tuple[Location, PackFiles | list[Problem]]]:
    """What the packs and all that they require hold now, or why they cannot be read. Compare two to see a change."""
    from throwbook.packs.gather import gather

    found: list[tuple[Location, PackFiles | list[Problem]]] = []

    def noting(location: Location) -> PackFiles | None:
        try:
            if (contents := read_if_there(location)) is not None:
                found.append((location, contents))
        except ThrowbookError as error:
            found.append((location, error.problems))
            raise
        return contents

    gather(list(locations), noting, Silence())
    return found
