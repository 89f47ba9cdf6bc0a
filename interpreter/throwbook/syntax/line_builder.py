"""Builds the parsed form of the lines that the grammar recognises. Each method is named for a grammar rule."""

from typing import Any

from lark import Token, v_args

from throwbook.base.tree import Node
from throwbook.syntax.expression_builder import ExpressionNodes, fault, node
from throwbook.syntax.tokens import name_from, unescape


def _title(token: Token | None) -> str | None:
    return unescape(token[1:-1]) if token else None


@v_args(inline=True)
class Nodes(ExpressionNodes):
    """A line's own position is added by blocks.py; a key that is None is left out."""

    def _maybe(self, *children: Any) -> Any:
        return children[-1] if children else None

    title = keyed = default = condition = optional = many = verb = scale_word = rule_word = _maybe

    def _all(self, *children: Any) -> tuple[Any, ...]:
        return children

    members = keys = dotted = pair = position = _all

    # At the left margin

    def format(self, number: Token) -> Node:
        return node("format", number=int(number))

    def change_whole(self, verb: Token, definition: Node) -> Node:
        return node(verb.lower(), part=definition)

    def whole(self, *words: Token) -> Node:
        return {"name": str(words[-1]), "sort": words[0].lower() if len(words) > 1 else None}

    def amend(self, whole: Node) -> Node:
        return node("amend", **whole)

    def remove_whole(self, whole: Node) -> Node:
        return node("remove", **whole)

    def scale(self, word: Token, name: Token, title: Token | None, members: tuple[Token, ...]) -> Node:
        body = [node("member", member, name=member) for member in members]
        return node("scale", name=name, title=_title(title), unordered=word.lower() == "choice" or None, body=body)

    def kind(self, name: Token, title: Token | None) -> Node:
        return node("kind", name=name, title=_title(title))

    def preset(self, name: Token, base: Token, title: Token | None) -> Node:
        return node("preset", name=name, base=base, title=_title(title))

    def value(self, name: Token, title: Token | None, value: Node) -> Node:
        return node("value", name=name, title=_title(title), value=value)

    def lookup(self, name: Token, gives: Token, keys: tuple[Token, ...], title: Token | None) -> Node:
        return node("lookup", name=name, gives=gives, by=[str(key) for key in keys], title=_title(title))

    def rule(self, word: Token, name: Token, title: Token | None) -> Node:
        return node("DMs" if word.lower() == "dms" else word.lower(), name=name, title=_title(title))

    # Kinds and presets

    def field(self, name: Token, type_: Node, default: Node | None, title: Token | None) -> Node:
        return node("field", name=name, type=type_, default=default, title=_title(title))

    def type(self, optional: Token | None, many: Token | None, name: Token, bounds: Node, by: Token | None) -> Node:
        return node("type", name, name=name, optional=optional and True, list=many and True, by=by, **bounds)

    def bounds(self, low: Any = None, high: Any = None) -> Node:
        return {"low": getattr(low, "number", low), "high": getattr(high, "number", high)}

    def low_bound(self, low: Any) -> Node:
        return self.bounds(low)

    def high_bound(self, high: Any) -> Node:
        return self.bounds(None, high)

    def setting(self, path: tuple[Token, ...], value: Node) -> Node:
        return node("setting", name=".".join(path), value=value)

    def settings(self, path: tuple[Token, ...], *pairs: tuple[Token, Node]) -> Any:
        return [node("setting", key, name=".".join((*path, key)), value=value) for key, value in pairs]

    def show(self, name: Token, text: Token, condition: Node | None) -> Node:
        return node("show", name=name, text=self.text(text), condition=condition)

    # Lookups

    def columns(self, *names: Token) -> Node:
        return {"is": "columns", "names": names}

    def cells(self, key: Token | Node, *values: Node) -> Node:
        return {"is": "cells", "key": self._row_key(key), "values": values}

    def cell(self, token: Any) -> Node:
        if isinstance(token, _Signed):
            return node("number", token.token, value=token.number)
        built: Node = self.dice(token, {}) if token.type == "DICE" else getattr(self, token.type.lower())(token)
        return built

    def one_cell(self, key: Token | Node, *rest: Any) -> Node:
        return node("cell", **self._row_key(key), column=rest[0] if len(rest) > 1 else None, value=rest[-1])

    def _row_key(self, key: Token | Node) -> Node:
        return {"range": key} if isinstance(key, dict) else {"row": str(key)}

    # Rules

    def given(self, field: Node) -> Node:
        return {**field, "is": "given"}

    def helper(self) -> Node:
        return node("helper")

    def throw(self, dice: Node, target: Node) -> Node:
        return node("throw", dice=dice, **target)

    def or_more(self, target: Node) -> Node:
        return {"target": target, "needs": "at least"}

    def or_less(self, target: Node) -> Node:
        return {"target": target, "needs": "at most"}

    def roll(self, dice: Node) -> Node:
        return node("roll", dice=dice)

    def dm(self, name: Token, value: Node, condition: Node | None = None) -> Node:
        return node("DM", name=name, value=value, condition=condition)

    def include(self, call: Node, condition: Node | None) -> Node:
        return node("include", call=call, condition=condition)

    def limit(self, bounds: Node) -> Node:
        return node("limit", **bounds)

    def on(self, outcome: Token) -> Node:
        if outcome.lower() not in ("success", "failure"):
            raise fault(f'"{outcome}" does not fit here. Write `on success` or `on failure`.', outcome)
        return node("on", name=outcome.lower())

    def row(self, range_: Node, name: Token, text: Token | None) -> Node:
        return node("row", range=range_, name=name, text=self.text(text) if text else None)

    def unnamed_row(self, range_: Node, text: Token) -> Node:
        return node("row", range=range_, name=name_from(unescape(text)) or "nothing", text=self.text(text))

    def signed(self, *parts: Token) -> "_Signed":
        return _Signed(parts[0], int("".join(parts)), parts[-1] == "00")

    def range(self, low: "_Signed", high: "_Signed | None" = None) -> Node:
        # Percentile tables write 100 as 00.
        top = 100 if (high or low).double_zero else (high or low).number
        return {"low": low.number if high else top, "high": top}

    def range_up(self, low: "_Signed") -> Node:
        return {"low": low.number}

    def range_down(self, high: "_Signed") -> Node:
        return {"high": high.number}

    def require(self, *parts: Any) -> Node:
        name = parts[0] if len(parts) == 3 else None
        return node("require", name=name, condition=parts[-2], text=self.text(parts[-1]))

    def let(self, name: Token, value: Node) -> Node:
        return node("let", name=name, value=value)

    def set(self, path: Node, value: Node) -> Node:
        return node("set", path=path, value=value)

    def do(self, call: Node) -> Node:
        return node("do", call=call)

    def result(self, value: Node) -> Node:
        return node("result", value=value)

    def say(self, text: Token, condition: Node | None) -> Node:
        return node("say", text=self.text(text), condition=condition)

    def if_(self, condition: Node) -> Node:
        return node("if", condition=condition)

    def else_(self, condition: Node | None) -> Node:
        return node("else", condition=condition)

    def each(self, name: Token, items: Node) -> Node:
        return node("each", name=name, items=items)

    def pick(self, count: Node, items: Node, name: Token) -> Node:
        return node("pick", name=name, count=count, items=items)

    def repeat(self, count: Node) -> Node:
        return node("repeat", count=count)

    def step(self, name: Token) -> Node:
        return node("step", name=name)

    def note(self, word: Token, text: Token) -> Node:
        return {"is": "note", "sort": word.lower(), "text": _title(text)}

    # Amendments

    def change(self, verb: Token, part: Any, position: tuple[Token, ...]) -> Any:
        where = {position[0].lower(): position[1]} if position else {}
        changes = [node(verb.lower(), part=one, **where) for one in (part if isinstance(part, list) else [part])]
        return changes if isinstance(part, list) else changes[0]

    def extend(self, selector: Node) -> Node:
        return node("extend", **selector)

    def remove(self, selector: Node) -> Node:
        return node("remove", **selector)

    def member(self, name: Token, new_name: Token | None = None) -> Node:
        return node("member", name=new_name or name, replaces=name if new_name else None)

    def selector(self, *parts: Any) -> Node:
        sort, rest = (parts[0].lower(), parts[1:]) if isinstance(parts[0], Token) else (None, parts)
        words = [".".join(part) if isinstance(part, tuple) else part for part in rest if not isinstance(part, dict)]
        return {"sort": sort, "range": rest[0] if isinstance(rest[0], dict) else None, "name": ", ".join(words) or None}


class _Signed:
    def __init__(self, token: Token, number: int, double_zero: bool) -> None:
        self.token, self.number, self.double_zero = token, number, double_zero
