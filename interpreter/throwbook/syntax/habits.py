from collections.abc import Iterator
from typing import NamedTuple

COMPARE_IN_WORDS = "Compare in words: is, is not, at least, at most, above or below."


class Cure(NamedTuple):
    line: str
    why: str
    certain: bool


def cures(line: str, start: str) -> Iterator[Cure]:
    yield from ()
