"""Works out each part of a formula as soon as its dice have fallen, so that they can be forgotten before the next.

Six values that are rolled and then added are held as one sum so far, and one that is compared as its side of that.
"""

from collections.abc import Sequence
from math import prod
from operator import itemgetter

from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.dice import DiceSum
from throwbook.program.effects import Place, Survey, name_of, place_of
from throwbook.program.shapes import (
    assigned,
    blocks,
    operands,
    statements,
    with_blocks,
    with_expressions,
    with_operands,
)

_FEW_WAYS = 2_000
_USUAL_WAYS = 12
_NEVER_FAIL = {"+", "-", "is", "is not", "at least", "at most", "above", "below"}
_FIXED = 10**9
"""The turn of an expression that must stay where it is."""


def gathered(routine: Routine, survey: Survey, every_call: bool = False) -> Routine:
    """With `every_call`, one that gives nothing back is taken to draw too."""
    size = routine.size
    if not is_wide(routine.body, every_call):
        return routine

    def block(body: Sequence[Stmt]) -> Sequence[Stmt]:
        nonlocal size
        body = [with_blocks(statement, block) for statement in body]
        if not _is_wide(body, every_call):
            return body
        gathering = _Gathering(survey, size)
        body, size = gathering.block(body), gathering.size
        return body

    return replace(routine, body=block(routine.body), size=size)


def is_wide(body: Sequence[Stmt], every_call: bool) -> bool:
    """Whether it, or some block in it, draws values that can fall in many ways together."""
    inner = (block for each in statements(body) for block in blocks(each))
    return _is_wide(body, every_call) or any(_is_wide(block, every_call) for block in inner)


def _is_wide(body: Sequence[Stmt], every_call: bool) -> bool:
    drawing = [each for each in body if isinstance(each, (code.Draw, code.Call))]
    drawing = [each for each in drawing if every_call or each.slot is not None]
    return len(drawing) > 2 and prod(map(_ways, drawing)) >= _FEW_WAYS


def _ways(statement: Stmt) -> int:
    match statement:
        case code.Draw(_, code.Rolled(Const(DiceSum(pools)))):
            return sum(pool.count * len(pool.faces) * (10 if pool.suffixes else 1) for pool in pools)
    return _USUAL_WAYS


class _Gathering:
    """Time is counted in turns. A turn starts with each statement that draws, and lasts until the next."""

    def __init__(self, survey: Survey, size: int) -> None:
        self.survey, self.size = survey, size
        self.turns: list[list[Stmt]] = [[]]
        self._changed: dict[int | Place, int] = {}
        """The last turn to change each slot and place."""

    def block(self, body: Sequence[Stmt]) -> list[Stmt]:
        for statement in body:
            effects = self.survey.of_body([statement])
            if not blocks(statement):
                statement = self._statement(statement)
            if effects.draws:
                self.turns.append([])
            changes: list[int | Place] = [*assigned([statement]), *effects.writes]
            self._changed.update(dict.fromkeys(changes, len(self.turns) - 1))
            self.turns[-1].append(self._statement(statement) if blocks(statement) else statement)
        return [statement for turn in self.turns for statement in turn]

    def _statement(self, statement: Stmt) -> Stmt:
        if not isinstance(statement, code.Draw):
            statement = with_expressions(statement, lambda node: self._moved(node, len(self.turns) - 1))
        return with_blocks(statement, lambda body: [*map(self._statement, body)])

    def _moved(self, node: Expr, wanted_in: int) -> Expr:
        """With each part that is ready before that turn worked out at the end of its own."""
        match node:
            case code.Summary("sum", code.ListOf(terms)) | code.Summary("count", code.Subset(_, terms)):
                node = code.Total(terms)
            case Const() | Slot() | code.Field() | code.Entry() | code.Through():
                return node
        if (turn := self._turn(node)) < _FIXED:
            node = self._in_turn(node)
        node = with_operands(node, lambda operand: self._moved(operand, min(turn, wanted_in)))
        if not 0 < turn < wanted_in:
            return node
        self.turns[turn].append(code.Assign(self.size, node))
        self._changed[self.size] = turn
        self.size += 1
        return Slot(self.size - 1)

    def _turn(self, node: Expr) -> int:
        """The first at whose end it can be worked out."""
        match node:
            case Const():
                return 0
            case Slot(slot, ""):
                return self._changed.get(slot, 0)
            case code.Field(Const(), _, _, False) | code.Entry(Const(), Const(), "default"):
                place = place_of(node)
                return max(self._changed.get(place, 0), self._changed.get(name_of(place), 0))
            case Binary(operator) if operator in _NEVER_FAIL:
                return max(map(self._turn, operands(node)))
            case code.Choose() | code.Total():
                return max(map(self._turn, operands(node)), default=0)
            case code.Summary("highest" | "lowest", code.ListOf([_, *_] as items)):
                return max(map(self._turn, items))
        return _FIXED

    def _in_turn(self, node: Expr) -> Expr:
        """A sum or an extreme, with the terms of its last turn set against all the earlier ones together."""
        match node:
            case code.Total() | Binary("+" | "-"):
                terms = sorted(((self._turn(term), sign, term) for sign, term in signed_terms(node)), key=itemgetter(0))
                total: Expr = code.ZERO
                for _, sign, term in terms:
                    total = Binary("+" if sign > 0 else "-", total, term)
                return total
            case code.Summary("highest" | "lowest", code.ListOf([_, _, _, *_] as items)):
                *earlier, last = sorted(items, key=self._turn)
                return replace(node, of=code.ListOf([replace(node, of=code.ListOf(earlier)), last]))
        return node


def signed_terms(node: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    match node:
        case code.Total(terms):
            return [each for term in terms for each in signed_terms(term, sign)]
        case Binary("+" | "-" as operator, left, right):
            return [*signed_terms(left, sign), *signed_terms(right, sign if operator == "+" else -sign)]
    return [] if node is code.ZERO else [(sign, node)]
