"""Nests the lines of a rules file by their indentation."""

import re
from dataclasses import dataclass, field

from throwbook.base import limits
from throwbook.base.problems import Report
from throwbook.syntax.tokens import TOKEN

_INDENT = re.compile(r"[\s\u200b\ufeff]*")
_CARRIES_ON = re.compile(r"""(and|or)\s|else\s+["“„]""", re.IGNORECASE)


@dataclass(slots=True)
class Line:
    number: int
    indent: str
    pieces: list[tuple[int, str]]
    """Line number and text: several, where a long line carries on below."""
    children: list["Line"] = field(default_factory=list)
    misaligned: bool = False

    @property
    def ends_in_comma(self) -> bool:
        text = self.pieces[-1][1][: limits.LINE_LENGTH]
        if "," not in text or "#" not in text:
            return text.rstrip().endswith(",")
        return [found["SIGN"] for found in TOKEN.finditer(text) if found.lastgroup != "END"][-1:] == [","]


def outline(text: str, origin: tuple[str, str], report: Report) -> list[Line]:
    """The lines at the margin, each holding those indented under it. Blank lines and comments are left out."""
    margin: list[Line] = []
    open_lines: list[Line] = []
    for number, raw in enumerate(text.split("\n"), 1):
        indent = _INDENT.match(raw).group()  # type: ignore[union-attr]
        if raw[len(indent) : len(indent) + 1] in ("", "#"):
            continue
        line = Line(number, indent, [(number, raw)])
        if open_lines and _carries_on(open_lines[-1], line):
            open_lines[-1].pieces += line.pieces
            continue
        level = sum(_is_under(indent, above.indent) for above in open_lines)
        fault = _fault(indent, open_lines, level)
        if fault:
            report.error(*fault, (*origin, number, len(indent) + 1))
            line.misaligned = True
            open_lines[0].children.append(line)
            continue
        open_lines[level:] = [line]
        (open_lines[level - 1].children if level else margin).append(line)
    return margin


def _is_under(indent: str, above: str) -> bool:
    return len(indent) > len(above) and _tabs(indent).startswith(_tabs(above))


def _tabs(indent: str) -> str:
    """Pasted text brings several sorts of space, which all count alike."""
    return re.sub(r"[^\t]", " ", indent) if indent.strip(" \t") else indent


def _carries_on(above: Line, line: Line) -> bool:
    if not _is_under(line.indent, above.indent):
        return False
    return bool(_CARRIES_ON.match(line.pieces[0][1], len(line.indent)) or above.ends_in_comma)


def _fault(indent: str, open_lines: list[Line], level: int) -> tuple[str, str] | None:
    if level > limits.BLOCK_NESTING:
        return "limit", f"Lines are nested past the limit of {limits.BLOCK_NESTING} levels."
    if level == len(open_lines) or not indent or _tabs(indent) == _tabs(open_lines[level].indent):
        return None
    if ("\t" in indent) != ("\t" in open_lines[level].indent):
        return "indentation", "This line and those above it mix tabs and spaces, so it is unclear how they line up."
    return "indentation", "This line's indentation matches none of the lines above it."
