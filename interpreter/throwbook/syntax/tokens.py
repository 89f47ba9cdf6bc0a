"""Splits a line into words, numbers, dice, text and signs, however they were typed or pasted."""

import re

from throwbook.base import limits
from throwbook.base.problems import Edit
from throwbook.base.spans import Span
from throwbook.base.words import DASHES

SIGNS = {**dict.fromkeys(DASHES, "-"), "×": "*", "÷": "/", "＋": "+"}
QUOTES = '"“”„'

WORD = re.compile(r"[^\W\d]\w*")
SPACE = re.compile(r"[\s\u200b\ufeff]*+")
DICE = re.compile(r"[0-9]*+[dD](?:[0-9]++|%)?(?!\w)")
TEXT = re.compile(
    r'"(?:[^"\\]++|\\.)*+"'
    r"|(?:“(?:[^“”\\]++|\\.)*+){1,20}+”"
    r'|["“”„](?:[^"“”\\]++|\\.)*+["“”]',
)
# A comment takes the rest of the line. So do a lone quote and a backslash, which would have it searched many times.
_TOKEN = re.compile(
    rf"{SPACE.pattern}(?:{DICE.pattern}|[0-9]+|{WORD.pattern}|{TEXT.pattern}|[#\\{QUOTES}].*|.|$)", re.DOTALL
)
_QUOTE_IN_BRACES = re.compile(rf"\{{[^{{}}{QUOTES}]*+[{QUOTES}]")
_PLAIN_WORD = re.compile(r"[^\W_]+")
_ESCAPES = str.maketrans({"\n": "\\n", "\r": " "} | {sign: f"\\{sign}" for sign in '"\\{}'})
_MARK = re.compile(rf"\\.|[{{}}{QUOTES}]")


class LineFault(Exception):
    def __init__(self, message: str, at: Span, code: str = "syntax", edit: Edit | None = None) -> None:
        self.message, self.at, self.code, self.edit = message, at, code, edit


class BadBraces(Exception):
    def __init__(self, position: int, too_deep: bool = False) -> None:
        self.position, self.too_deep = position, too_deep


def split(line: str) -> list[str]:
    """The tokens, each with the space before it. The last may be a comment."""
    found = _split_around_braces(line) if "{" in line and _QUOTE_IN_BRACES.search(line) else _TOKEN.findall(line)
    found.pop()
    if found and not found[-1][-1].isalnum() and SPACE.fullmatch(found[-1]):
        found.pop()
    return found


def _split_around_braces(line: str) -> list[str]:
    found, position = [], 0
    while (token := _TOKEN.match(line, position)) and token[0]:
        end, start = token.end(), position + len(leading_space(token[0]))
        if "{" in token[0] and line[start] in QUOTES:
            try:
                end = scan_text(line, start)[0]
            except BadBraces as bad:
                # A title or a note may hold any braces. In a text, its builder meets the fault again.
                end = len(line) if bad.too_deep else end
        found.append(line[position:end])
        position = end
    return [*found, ""]


def leading_space(text: str) -> str:
    return found[0] if (found := SPACE.match(text)) else ""


def scan_text(line: str, start: int, depth: int = 0) -> tuple[int, list[tuple[int, int]]]:
    """Where the text that opens at `start` ends, and the stretches of it that are inside braces."""
    plain = TEXT.match(line, start)
    if not plain or depth > limits.EXPRESSION_NESTING:
        raise BadBraces(start, too_deep=bool(plain))
    closers = plain[0][-1] if plain[0][0] + plain[0][-1] in ('""', "“”") else '"“”'
    holes, opened, position = [], 0, start + 1
    while mark := _MARK.search(line, position):
        position = mark.end()
        if mark[0] == "{" and not opened:
            opened = position
        elif mark[0] == "}" and opened:
            holes.append((opened, mark.start()))
            opened = 0
        elif mark[0] in "{}":
            raise BadBraces(opened - 1 if opened else mark.start())
        elif not opened and mark[0] in closers:
            return position, holes
        elif opened and mark[0] in QUOTES:
            try:
                position = scan_text(line, mark.start(), depth + 1)[0]
            except BadBraces as bad:
                raise BadBraces(opened - 1, bad.too_deep) from None
    raise BadBraces(opened - 1 if opened else start)


def unescape(text: str) -> str:
    if "\\" not in text:
        return text
    return re.sub(r'\\(["“”\\{}n])', lambda found: "\n" if found[1] == "n" else found[1], text)


def quote(text: str) -> str:
    return '"' + escape(text) + '"'


def escape(text: str) -> str:
    return text.translate(_ESCAPES)


def name_from(text: str, longest: int = 40) -> str:
    """A name made of the first words of some text, or "" if it has none."""
    name = "_".join(_PLAIN_WORD.findall(text.lower().replace("'", "").replace("’", "")))
    if len(name) > longest:
        name = name[: longest + 1].rpartition("_")[0] or name[:longest]
    return f"n{name}" if name[:1].isdecimal() else name
