"""Problems as a person, or GitHub, reads them."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from throwbook.base.problems import Place, Problem
from throwbook.base.words import counted
from throwbook.present.text import Line, harmless


def problem_lines(problems: Sequence[Problem]) -> Iterator[Line]:
    for index, found in enumerate(problems):
        if index and (found.place or problems[index - 1].place):
            yield []
        label = found.severity, "bad" if found.severity == "error" else "warn"
        if not found.place:
            yield [label, f": {found.message}"]
            continue
        yield [(_where(found.place), "strong"), ": ", label, f": {found.message} ", (f"[{found.code}]", "faint")]
        yield from _quoted(found.place)
        for place in found.also:
            yield ["  see also ", (_where(place), "strong")]
            yield from _quoted(place)
        yield [(f"  To fix: {found.fix}", "faint")]


def _where(place: Place) -> str:
    return f"{place.file}:{place.line}:{place.column}"


def _quoted(place: Place) -> Iterator[Line]:
    if place.source:
        yield [(f"{place.line:5} | ", "faint"), place.source]
        yield [(f"{'':5} | ", "faint"), " " * (place.source_column - 1), ("^", "bad")]


def tally(problems: Sequence[Problem]) -> str:
    errors = sum(found.severity == "error" for found in problems)
    return f"{counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}." if problems else "No problems."


def _in_repository(file: str) -> str:
    """GitHub finds a file by its path from the repository's root, wherever the command was run."""
    path = Path(os.path.abspath(file))
    root = next((folder for folder in path.parents if os.path.exists(folder / ".git")), None)
    root = root or Path(os.environ.get("GITHUB_WORKSPACE", ""))
    return path.relative_to(root).as_posix() if os.path.exists(path) and path.is_relative_to(root) else file


def github_line(found: Problem) -> str:
    """A workflow command, which GitHub shows beside the line."""

    def escaped(text: str, reserved: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in reserved else char for char in harmless(text))

    place = found.place
    where = f"file={escaped(_in_repository(place.file), '%:,')},line={place.line},col={place.column}," if place else ""
    return f"::{found.severity} {where}title={found.code}::{escaped(f'{found.message} {found.fix}', '%')}"
