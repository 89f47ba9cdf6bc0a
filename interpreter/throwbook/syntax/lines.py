"""Runs one line through the Lark grammar."""

import re
from collections.abc import Sequence
from functools import cache
from importlib import resources
from typing import Any

from lark import Lark, Token
from lark.exceptions import UnexpectedToken
from lark.parsers.lalr_analysis import Shift

from throwbook.base import limits
from throwbook.syntax import tokens
from throwbook.syntax.complaints import complaint
from throwbook.syntax.line_builder import Nodes
from throwbook.syntax.tokens import LineFault

_STARTS = ("top_line", "field_line", "lookup_line", "rule_line", "note_line", "change_line", "formula")


@cache
def _grammar(starts: tuple[str, ...]) -> tuple[Lark, dict[str, str]]:
    """The parser, and its name for each keyword and sign."""
    text = resources.files("throwbook.syntax").joinpath("grammar.lark").read_text("utf-8")
    nodes = Nodes(lambda line, column, formula: parse_line("formula", [(line, formula)], column))
    parser = Lark(text, parser="lalr", lexer="basic", start=[*starts], transformer=nodes, maybe_placeholders=False)
    return parser, {terminal.pattern.value: terminal.name for terminal in parser.terminals}


def parse_line(start: str, pieces: Sequence[tuple[int, str]], shift: int = 0, starts: tuple[str, ...] = _STARTS) -> Any:
    """What the grammar makes of a line. `shift` is added to each column, for a formula inside a text.

    A parser for fewer `starts` is quicker to build.
    """
    lark, terminals = _grammar(starts)
    parser: Any = lark.parse_interactive(start=start)
    if sum(len(text) for _, text in pieces) > limits.LINE_LENGTH:
        message = f"This line is longer than the limit of {limits.LINE_LENGTH:,} characters."
        raise LineFault(message, pieces[0][0], 1, "limit")
    seen: list[Token] = []
    line, column = pieces[0][0], 1
    try:
        for line, text in pieces:
            position = 0
            while (found := tokens.TOKEN.match(text, position)) and found.lastgroup != "END":
                begin = found.start(str(found.lastgroup))
                # In `require name:condition` the colon ends a name, and marks no pack.
                sort, value = _classify(found, parser, terminals, not seen or seen[-1].type != "REQUIRE")
                position = begin + len(value)
                column = position + shift + 1
                seen.append(_within_limits(Token(sort, value, line=line, column=begin + shift + 1)))
                parser.feed_token(seen[-1])
        seen.append(Token("$END", "", line=line, column=column))
        return parser.feed_token(seen[-1])
    except UnexpectedToken:
        raise LineFault(
            complaint(start, seen, lambda count: _acceptable(start, seen[:count])), line, seen[-1].column or 1
        ) from None


def _classify(found: re.Match[str], parser: Any, terminals: dict[str, str], may_qualify: bool) -> tuple[str, str]:
    """A token's type and text. A word is a keyword, or dice, only where the parser can take that."""
    sort, text = str(found.lastgroup), found.string
    value, begin = found[sort], found.start(sort)
    if sort == "SIGN":
        value = tokens.SIGNS.get(value, value)
        return terminals.get(value, "SIGN"), value
    qualified = may_qualify and tokens.QUALIFIED.match(text, begin, begin + 2 * limits.NAME_LENGTH)
    if qualified and _takes(parser, "QUALIFIED"):
        return "QUALIFIED", qualified.group()
    if sort == "DICE" and tokens.WORD.fullmatch(value) and not _takes(parser, "DICE"):
        return "NAME", value
    keyword = terminals.get(value.lower()) if sort == "NAME" else None
    if keyword and _takes(parser, keyword):
        return "NAME" if tokens.NAMES_SOMETHING.match(text, found.end()) and _takes(parser, "NAME") else keyword, value
    return sort, value


def _takes(parser: Any, terminal: str) -> bool:
    """Plays out the reductions that a terminal would cause, since an LALR state also lists some that then fail."""
    table, stack = parser.parser_state.parse_conf.states, parser.parser_state.state_stack.copy()
    while terminal in table[stack[-1]]:
        action, rule = table[stack[-1]][terminal]
        if action is Shift:
            return True
        del stack[len(stack) - len(rule.expansion) :]
        stack.append(table[stack[-1]][rule.origin.name][1])
    return False


def _within_limits(token: Token) -> Token:
    if len(token) > (limits.TEXT_LENGTH + 2 if token.type == "TEXT" else limits.NAME_LENGTH):
        what, most = ("text", limits.TEXT_LENGTH) if token.type == "TEXT" else ("name or number", limits.NAME_LENGTH)
        message = f"This {what} is longer than the limit of {most:,} characters."
    elif token.type == "NUMBER" and int(token) > limits.NUMBER:
        message = f"This number is past the limit of {limits.NUMBER:,}."
    else:
        return token
    raise LineFault(message, token.line or 1, token.column or 1, "limit")


def _acceptable(start: str, seen: list[Token]) -> set[str]:
    """The keywords, signs and sorts of token that could follow these."""
    lark, terminals = _grammar(_STARTS)
    parser: Any = lark.parse_interactive(start=start)
    parser.parser_state.parse_conf.callbacks = {}
    for token in seen:
        parser.feed_token(token)
    spellings = {name: spelling for spelling, name in terminals.items()}
    return {spellings.get(name, name) for name in parser.accepts()}
