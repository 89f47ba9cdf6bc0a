"""Builds the parsed form of expressions. Each method is named for a grammar rule."""

import re
from collections.abc import Callable
from typing import Any

from lark import Token, Transformer, v_args

from throwbook.base.problems import did_you_mean
from throwbook.base.tree import Node
from throwbook.syntax.tokens import LineFault, unescape

_SUMMARIES = ("sum", "count", "highest", "best", "lowest", "worst", "first", "rank")
_HOLE_OR_BRACE = re.compile(r"\\.|\{([^{}]*)\}|([{}])")
_SIDES_OF_A_PLAIN_D = 6


def node(tag: str, where: Token | Node | None = None, /, **keys: Any) -> Node:
    """A node placed at a token or at another node, without the keys that are None."""
    built: Node = {"is": tag}
    if where is not None:
        built["at"] = where["at"] if isinstance(where, dict) else f"{where.line}:{where.column}"
    for key, value in keys.items():
        if value is not None:
            built[key] = str(value) if isinstance(value, Token) else value
    return built


def fault(message: str, token: Token, offset: int = 0) -> LineFault:
    return LineFault(message, token.line or 1, (token.column or 1) + offset)


def _operation(operator: str) -> Callable[[Any, Node, Node], Node]:
    def build(_: Any, left: Node, right: Node) -> Node:
        return node("operation", left, operator=operator, left=left, right=right)

    return build


@v_args(inline=True)
class ExpressionNodes(Transformer[Token, Any]):
    def __init__(self, parse_formula: Callable[[int, int, str], Node]) -> None:
        super().__init__()
        self._parse_formula = parse_formula

    add = _operation("+")
    subtract = _operation("-")
    multiply = _operation("*")
    divide = _operation("/")
    and_ = _operation("and")
    or_ = _operation("or")
    otherwise = _operation("otherwise")
    shift = _operation("shifted by")

    def where(self, items: Node, test: Node) -> Node:
        # "count of team where hurt" means the count of those who are hurt.
        if items["is"] == "summary":
            return {**items, "of": node("operation", items["of"], operator="where", left=items["of"], right=test)}
        return node("operation", items, operator="where", left=items, right=test)

    def choose(self, value: Node, condition: Node, otherwise: Node) -> Node:
        return node("choose", value, value=value, condition=condition, otherwise=otherwise)

    def not_(self, of: Node) -> Node:
        return node("not", of, of=of)

    def comparer(self, *words: Token) -> str:
        phrase = " ".join(words).lower()
        return phrase if phrase in ("is", "is not") else phrase.removeprefix("is ")

    def compare(self, left: Node, operator: str, right: Node) -> Node:
        return node("operation", left, operator=operator, left=left, right=right)

    def at_least(self, left: Node, number: Token) -> Node:
        return node("operation", left, operator="at least", left=left, right=self.number(number))

    def at_most(self, left: Node, number: Token) -> Node:
        return node("operation", left, operator="at most", left=left, right=self.number(number))

    def is_given(self, of: Node) -> Node:
        return node("is_given", of, of=of)

    def is_not_given(self, of: Node) -> Node:
        return node("not", of, of=self.is_given(of))

    def negate(self, of: Node) -> Node:
        return {**of, "value": -of["value"]} if of["is"] == "number" else node("negate", of, of=of)

    def summary(self, word: Token, of: Node) -> Node:
        if word.lower() not in _SUMMARIES:
            raise fault(f'"{word} of" means nothing here.' + did_you_mean(word, _SUMMARIES, "Say"), word)
        return node("summary", word, summary=word.lower(), of=of)

    def number(self, token: Token) -> Node:
        return node("number", token, value=int(token))

    def text(self, token: Token) -> Node:
        inside, start = token[1:-1], 0
        parts: list[str | Node] = []
        for found in _HOLE_OR_BRACE.finditer(inside):
            if found[2]:
                message = f"Braces put a value into text, as in {{name}}. For the brace itself write \\{found[2]}."
                raise fault(message, token, found.start() + 1)
            if found[1] is not None:
                value = self._parse_formula(token.line or 1, (token.column or 1) + found.start(1), found[1])
                parts += [unescape(inside[start : found.start()]), value]
                start = found.end()
        return node("text", token, parts=[part for part in (*parts, unescape(inside[start:])) if part])

    def keep(self, end: Token | None = None, count: Token | None = None) -> Node:
        if end is None or count is None:
            return {}
        if end.lower() not in ("highest", "lowest"):
            raise fault(f'"{end}" does not fit here. Keep the highest or the lowest.', end)
        return {"keep": end.lower(), "kept": int(count)}

    def dice(self, token: Token, keep: Node) -> Node:
        count, sides = token.lower().replace("%", "100").split("d")
        return node("dice", token, count=int(count or 1), sides=int(sides or _SIDES_OF_A_PLAIN_D), **keep)

    def counted_dice(self, count: Node, token: Token, keep: Node) -> Node:
        if token[0].isdigit():
            raise fault("These dice have two counts. Write the one in brackets only, as in (level)D.", token)
        return {**self.dice(token, keep), "count": count}

    def list(self, *items: Node) -> Node:
        return node("list", items[0], items=[*items])

    def name(self, token: Token) -> Node:
        if token.lower() in ("yes", "no"):
            return node("flag", token, value=token.lower() == "yes")
        return node("name", token, name=token)

    def dot(self, of: Node, key: Token) -> Node:
        if key.type == "NUMBER":
            return node("index", key, of=of, key=self.number(key))
        return node("dot", key, of=of, name=key)

    def index(self, of: Node, key: Node) -> Node:
        return node("index", key, of=of, key=key)

    def call(self, name: Token, *arguments: Node) -> Node:
        return node("call", name, name=name, arguments=[*arguments])

    def argument(self, *parts: Any) -> Node:
        return node("argument", parts[0], name=parts[0] if len(parts) > 1 else None, value=parts[-1])
