"""This version, and the formats that it reads."""

from throwbook.base.problems import fail
from throwbook.base.spans import Span

VERSION = "0.1.0"

FORMAT = 1
"""The newest format of rules, manifests, examples and scenes that this version reads."""


def refuse_newer(number: int, at: Span) -> None:
    if number > FORMAT:
        message = f"This file is in format {number}, and this Throwbook reads format {FORMAT}. Upgrade Throwbook."
        fail("newer-format", message, at)
