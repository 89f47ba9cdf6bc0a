"""Reads one line: from its tokens, by the plan for their shape, to its nodes."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple, TypeAlias, cast

from throwbook.base import limits
from throwbook.base.nodes import Node, depth, replace
from throwbook.base.spans import Span
from throwbook.syntax import expression_builder, line_builder, tokens
from throwbook.syntax.parse_table import Start, parse_table
from throwbook.syntax.plans import Plan, Shape, Stuck, plan_for
from throwbook.syntax.tokens import BadBraces, LineFault, name_from, unescape
from throwbook.syntax.tree import Expression, Text

Piece: TypeAlias = tuple[int, str]
"""A line number and its text. A long line that carries on below has several."""

_TOO_DEEP = f"This line nests past the limit of {limits.EXPRESSION_NESTING} levels."
_SURELY_SHALLOW = limits.EXPRESSION_NESTING // 3
_new_tuple = tuple.__new__


class Token(NamedTuple):
    kind: str
    word: str
    at: Span


class Misfit(LineFault):
    """A line that the grammar cannot read. complaints.py finds the words for it."""

    def __init__(self, start: Start, seen: Sequence[Token], acceptable: frozenset[str]) -> None:
        super().__init__("", seen[-1].at)
        self.start, self.acceptable = start, acceptable
        self.seen = seen
        """Ends with the token that does not fit, whose word is empty at the end of the line."""


class _Kinds(dict[str, tuple[str, str]]):
    """For a token with the space before it: its part of a line's shape, and the token alone."""

    def __missing__(self, spaced: str) -> tuple[str, str]:
        space = tokens.leading_space(spaced)
        word = spaced[len(space) :]
        word = tokens.SIGNS.get(word, word)
        self[spaced] = found = (" " if space else "") + _kind(word), word
        return found


def _kind(word: str) -> str:
    if word[0] == "#":
        return "COMMENT"
    if word[0] in tokens.QUOTES:
        return "UNCLOSED" if not tokens.TEXT.match(word) else "TEXT" if len(word) <= limits.TEXT_LENGTH + 2 else "LONG"
    if word[0] == "\\":
        return "SIGN"
    if len(word) > limits.NAME_LENGTH:
        return "LONG"
    if word.isascii() and word.isdigit():
        return "NUMBER" if int(word) <= limits.NUMBER else "LARGE"
    if tokens.DICE.fullmatch(word):
        plain = word[-1] in "dD"
        return ("D_WORD" if plain else "DICE_WORD") if word.isidentifier() else "PLAIN_D" if plain else "DICE"
    if word.lower() in parse_table().spellings:
        return word.lower()
    return "NAME" if tokens.WORD.match(word) else "SIGN"


class LineReader:
    """Reads the lines of one file."""

    def __init__(self, pack: str, file: str) -> None:
        self.pack, self.file = pack, file
        self._kinds = _Kinds()
        self.scanned = lru_cache(maxsize=1_000)(self._scan)
        self.builders: dict[str, Callable[..., object]] = {
            **expression_builder.BUILDERS,
            **line_builder.BUILDERS,
            "text": self._text,
            "row_text": self._row_text,
        }

    def read(self, start: Start, pieces: Sequence[Piece], comments: list[str], shift: int = 0) -> object:
        """What the grammar makes of a line. Its comments are added to `comments`, and `shift` to each column."""
        number, text = pieces[0]
        if (len(text) if len(pieces) == 1 else sum(len(text) for _, text in pieces)) > limits.LINE_LENGTH:
            message = f"This line is longer than the limit of {limits.LINE_LENGTH:,} characters."
            raise LineFault(message, Span(self.pack, self.file, number), "limit")
        shape, words, ends, remarks = self.scanned(text)
        numbers = [number] * len(shape)
        for number, text in pieces[1:]:
            more = self.scanned(text)
            shape, words, ends, remarks = shape + more[0], words + more[1], ends + more[2], remarks + more[3]
            numbers += [number] * len(more[0])
        comments += remarks
        plan = plan_for(start, shape)
        pack, file, builders, shift = self.pack, self.file, self.builders, shift + 1
        if type(plan) is not Plan:
            assert isinstance(plan, Stuck)
            seen = [
                Token(kind.lstrip(), word, Span(pack, file, number, end - len(word) + shift, number, end + shift))
                for kind, word, number, end in zip(shape[: plan.position + 1], words, numbers, ends, strict=False)
            ]
            if len(seen) == plan.position:
                number, column = (numbers[-1], ends[-1] + shift) if seen else (pieces[0][0], shift)
                seen.append(Token("END", "", Span(pack, file, number, column, number, column)))
            raise Misfit(start, seen, plan.acceptable)
        values: list[object] = [*words, *plan.constants]
        for builder, operands, first, last in plan.buildings:
            column = ends[first] - len(words[first]) + shift
            at = _new_tuple(Span, (pack, file, numbers[first], column, numbers[last], ends[last] + shift))
            values.append(builders[builder](*operands(values), at=at))
        if len(plan.buildings) > _SURELY_SHALLOW or len(pieces) > 1 or "{" in text:
            _refuse_deep(values[-1], at)
        return values[-1]

    def _scan(self, text: str) -> tuple[Shape, tuple[str, ...], tuple[int, ...], tuple[str, ...]]:
        """Its shape, its tokens, where each ends, and its comment if it has one."""
        found = tokens.split(text)
        has_comment = "#" in text and self._kinds[found[-1]][0].endswith("COMMENT")
        comment = (self._kinds[found.pop()][1].rstrip(),) if has_comment else ()
        shape, words = zip(*map(self._kinds.__getitem__, found), strict=True) if found else ((), ())
        return shape, words, tuple(accumulate(map(len, found))), comment

    def formula(self, text: str, line: int = 1, shift: int = 0) -> Expression:
        return cast(Expression, self.read("formula", [(line, text)], [], shift))

    def _text(self, token: str, at: Span) -> Text:
        if "{" not in token and "}" not in token:
            return Text([unescape(token[1:-1])] if len(token) > 2 else [], at=at)
        try:
            holes = tokens.scan_text(token, 0)[1]
        except BadBraces as bad:
            if bad.too_deep:
                raise LineFault(_TOO_DEEP, at, "limit") from None
            brace = "}" if token[bad.position] == "}" else "{"
            message = f"Braces put a value into text, as in {{name}}. For the brace itself write \\{brace}."
            column = at.column + bad.position
            raise LineFault(message, at._replace(column=column, end_column=column + 1)) from None
        parts: list[str | Expression] = []
        position = 1
        for start, end in holes:
            parts.append(unescape(token[position : start - 1]))
            parts.append(self.formula(token[start:end], at.line, at.column + start - 1))
            position = end + 1
        return Text([part for part in (*parts, unescape(token[position:-1])) if part], at=at)

    def _row_text(self, token: str, at: Span) -> line_builder.RowText:
        text = self._text(token, at)
        text = replace(text, spelling=token) if "{" in token else text
        return line_builder.RowText(name_from(unescape(token)) or "nothing", text)


def _refuse_deep(built: object, at: Span) -> None:
    roots = built.values if isinstance(built, line_builder.Cells) else built if isinstance(built, list) else [built]
    if any(isinstance(root, Node) and depth(root) > limits.EXPRESSION_NESTING for root in roots):
        raise LineFault(_TOO_DEEP, at, "limit")
