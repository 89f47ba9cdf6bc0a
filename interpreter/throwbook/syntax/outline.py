"""Nests the lines of a rules file by their indentation."""

import re
from collections.abc import Iterator
from itertools import pairwise

from throwbook.base import limits
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.syntax import tokens
from throwbook.syntax.tree import Comment

_CARRIES_ON = re.compile(r"""(and|or|otherwise)\s|else\s+["“„]""", re.IGNORECASE)
_WORD_AT_THE_MARGIN = re.compile(r"\n[A-Za-z]")
_NOTHING_TO_READ = re.compile(r"(?:[^\S\n]|[\u200b\ufeff])*+[#\n]")


class Outlined:
    """A line that is yet to be read."""

    __slots__ = ("children", "comments", "indent", "misaligned", "pieces")

    def __init__(self, number: int, text: str, indent: str, comments: list[Comment]) -> None:
        self.pieces = [(number, text)]
        """Line number and text: several, where a long line carries on below."""
        self.indent = indent
        """Only tabs and plain spaces."""
        self.comments = comments
        """The comments and blank lines above it, and between its pieces."""
        self.children: list[Outlined] = []
        self.misaligned = False

    def ends_in_comma(self) -> bool:
        text = self.pieces[-1][1][: limits.LINE_LENGTH]
        if "," not in text or "#" not in text:
            return text.rstrip().endswith(",")
        return [token.strip() for token in tokens.split(text) if token.lstrip()[0] != "#"][-1:] == [","]


def stretches(text: str) -> Iterator[tuple[int, int, int]]:
    """The first line, start and end of each part that can be outlined by itself: a block, with the comments above."""
    starts = [0]
    for found in _WORD_AT_THE_MARGIN.finditer(text):
        start = found.start() + 1
        while start and _NOTHING_TO_READ.match(text, above := text.rfind("\n", 0, start - 1) + 1):
            start = above
        starts += [start] if start else ()
    line = 1
    for start, end in pairwise([*starts, len(text)]):
        yield line, start, end
        line += text.count("\n", start, end)


def outline(text: str, pack: str, file: str, report: Report, first: int = 1) -> tuple[list[Outlined], list[Comment]]:
    """The lines at the margin, each holding those indented under it, and the comments after the last line."""
    margin: list[Outlined] = []
    open_lines: list[Outlined] = []
    comments: list[Comment] = []
    for number, raw in enumerate(text.split("\n"), first):
        rest = raw.lstrip(" \t")
        indent = raw[: len(raw) - len(rest)]
        if not "!" <= rest[:1] <= "~":
            # Pasted text brings several sorts of space, which all count alike.
            indent = re.sub(r"[^\t]", " ", tokens.leading_space(raw))
            rest = raw[len(indent) :]
        if not rest or rest[0] == "#":
            comments.append(Comment(rest.rstrip(), "above"))
            continue
        level = len(open_lines)
        while level and not (len(indent) > len(above := open_lines[level - 1].indent) and indent.startswith(above)):
            level -= 1
        line, comments = Outlined(number, raw, indent, comments), []
        if level and level == len(open_lines) and (_CARRIES_ON.match(rest) or open_lines[-1].ends_in_comma()):
            open_lines[-1].pieces += line.pieces
            open_lines[-1].comments += [comment for comment in line.comments if comment.text]
        elif fault := _fault(indent, open_lines, level):
            report.error(*fault, Span(pack, file, number, len(indent) + 1))
            line.misaligned = True
            open_lines[0].children.append(line)
        else:
            open_lines[level:] = [line]
            (open_lines[level - 1].children if level else margin).append(line)
    while comments and not comments[-1].text:
        comments.pop()
    return margin, [Comment(comment.text, "below") for comment in comments]


def _fault(indent: str, open_lines: list[Outlined], level: int) -> tuple[str, str] | None:
    if level > limits.BLOCK_NESTING:
        return "limit", f"Lines are nested past the limit of {limits.BLOCK_NESTING} levels."
    if level == len(open_lines) or not indent or indent == open_lines[level].indent:
        return None
    if ("\t" in indent) != ("\t" in open_lines[level].indent):
        return "indentation", "This line and those above it mix tabs and spaces, so it is unclear how they line up."
    return "indentation", "This line's indentation matches none of the lines above it."
