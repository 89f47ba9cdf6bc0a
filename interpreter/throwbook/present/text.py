"""Lines of styled text, and what makes a stranger's text safe to print."""

import re
from collections.abc import Iterable, Sequence

Span = str | tuple[str, str]
"""Text, with one of the styles strong, faint, good, bad, warn, dice or changed."""
Line = Sequence[Span]

# Controls, line separators, overrides of writing direction, and halves of characters.
_UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def harmless(text: str) -> str:
    return text if text.isprintable() else re.sub(_UNSAFE, "\ufffd", text).replace("\n", " ").replace("\t", " ")


def text_of(span: Span) -> str:
    return span if isinstance(span, str) else span[0]


def plain(line: Line) -> str:
    return harmless("".join(map(text_of, line))).rstrip()


def columns(rows: Iterable[Sequence[Span]], right: Sequence[int] = (), indent: str = "") -> list[Line]:
    """Rows laid out as a table. The columns numbered in `right` are set flush right."""
    table = list(rows)
    count = max(map(len, table), default=0)
    widths = [min(max(len(text_of(row[index])) for row in table if index < len(row)), 70) for index in range(count)]
    lines: list[Line] = []
    for row in table:
        line: list[Span] = [indent]
        for index, cell in enumerate(row):
            padding = " " * (widths[index] - len(text_of(cell)))
            line += [padding, cell, "  "] if index in right else [cell, padding + "  "]
        lines.append(line)
    return lines


def markdown_text(text: str) -> str:
    """Text that a Markdown reader shows as it is."""
    escaped = re.sub(
        r"[\\`*\[\]<>|&~$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.", r"\\\g<0>", harmless(text).strip()
    )
    return re.sub(r"^(\d*)([#+=.)-])(?=\s|[#=-]|$)", r"\1\\\2", escaped)


def markdown_block(lines: Iterable[str]) -> list[str]:
    body = [harmless(line) for line in lines]
    fence = "`" * max([3, *(len(ticks) + 1 for line in body for ticks in re.findall("`+", line))])
    return [fence + "text", *body, fence]
