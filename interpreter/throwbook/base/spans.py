"""Where something was written."""

from typing import NamedTuple


class Span(NamedTuple):
    pack: str
    """Empty for what belongs to no pack, such as a scene or the command line."""
    file: str
    line: int = 1
    column: int = 1
    end_line: int = 0
    end_column: int = 0
    """Just past the last character. Both ends are 0 where only the start is known."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


NOWHERE = Span("", "", 0, 0)
