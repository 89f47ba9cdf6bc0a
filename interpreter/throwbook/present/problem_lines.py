"""Problems as a person, or GitHub, reads them."""

from collections.abc import Iterator, Sequence

from throwbook.base.problems import Place, Problem
from throwbook.present.text import Line, counted, harmless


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


def github_line(found: Problem) -> str:
    """A workflow command, which GitHub shows beside the line."""

    def escaped(text: str, reserved: str) -> str:
        return "".join(f"%{ord(char):02X}" if char in reserved else char for char in harmless(text))

    place = found.place
    where = f"file={escaped(place.file, '%:,')},line={place.line},col={place.column}," if place else ""
    return f"::{found.severity} {where}title={found.code}::{escaped(f'{found.message} {found.fix}', '%')}"
