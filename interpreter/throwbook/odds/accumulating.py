"""Finds the numbers that some steps only add to, and the lists of which only a sum, a count or an extreme is read."""

from collections.abc import Sequence
from itertools import islice

from throwbook.base.nodes import replace
from throwbook.odds.gathering import signed_terms
from throwbook.odds.weights import MOST_REWRITES
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.effects import Survey
from throwbook.program.shapes import expressions, statements, with_blocks, with_expressions, with_operands


def only_added_to(body: Sequence[Stmt], survey: Survey) -> list[int]:
    """The slots that are read only to add to them, so that what is added cannot depend on them."""
    added, otherwise_used = dict[int, None](), set[int | None]()
    for statement in statements(body):
        nodes = expressions(statement)
        if type(statement) is code.Assign and (terms := _what_is_added(statement)) is not None:
            added[statement.slot or 0], nodes = None, terms
        elif isinstance(statement, (code.Assign, code.Draw, code.Call, code.Loop)):
            otherwise_used.add(statement.slot)
        otherwise_used |= survey.of(*nodes).slots
    return [slot for slot in added if slot not in otherwise_used]


def _what_is_added(step: code.Assign) -> list[Expr] | None:
    value = step.value
    if type(value) is code.Bounded and value.low is None and value.high is None:
        value = value.of
    if type(value) is not Binary and type(value) is not code.Total:
        return None
    terms = signed_terms(value)
    own = next((term for sign, term in terms if sign > 0 and type(term) is Slot and term.slot == step.slot), None)
    return [term for _, term in terms if term is not own] if own and not own.optional else None


def with_lists_summed(routine: Routine, every: Sequence[Stmt], survey: Survey) -> Routine:
    """Each figure that is asked of a list which only grows is kept in its place. `every` has its statements."""
    growing = {each.slot: None for each in every if type(each) is code.Assign and _what_is_put(each)}
    for slot in islice(growing, MOST_REWRITES):
        if slot is not None and slot >= len(routine.inputs):
            routine = _Summing(routine, slot, survey).done()
    return routine


def _what_is_put(step: code.Assign) -> Expr | None:
    match step.value:
        case Binary("put", Slot(step.slot), item):
            return item
    return None


class _Summing:
    def __init__(self, routine: Routine, slot: int, survey: Survey) -> None:
        self.routine, self.slot, self.survey = routine, slot, survey
        self.asked: list[code.Summary] = []
        """The figure of each is in a slot past the routine's own. An extreme is a list of at most one item."""
        self.otherwise_used = False

    def done(self) -> Routine:
        body = self._reading(self.routine.body)
        if self.otherwise_used:
            return self.routine
        return replace(self.routine, body=self._filling(body), size=self.routine.size + len(self.asked))

    def _reading(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            if not (isinstance(statement, (code.Assign, code.Draw, code.Call)) and statement.slot == self.slot):
                found.append(with_blocks(with_expressions(statement, self._expression), self._reading))
            elif type(statement) is code.Assign and (item := _what_is_put(statement)):
                found.append(code.Assign(self.slot, self._expression(item)))
            else:
                empty = type(statement) is code.Assign and type(statement.value) is Const and not statement.value.value
                self.otherwise_used |= not empty
                found.append(code.Assign(self.slot, code.UNKNOWN_VALUE))
        return found

    def _expression(self, node: Expr) -> Expr:
        if type(node) is code.Summary and node.how in ("sum", "count", "highest", "lowest") and self._is_kept(node.of):
            figure = Slot(self.routine.size + len(self.asked))
            self.asked.append(node)
            return figure if node.how in ("sum", "count") else replace(node, of=figure)
        self.otherwise_used |= type(node) is Slot and node.slot == self.slot
        return with_operands(node, self._expression)

    def _is_kept(self, items: Expr) -> bool:
        """The list, or those of its items that pass a test which can be tried as each goes in."""
        if type(items) is code.Through and items.how == "where":
            test = self.survey.of(items.value)
            fixed = test.slots <= {items.slot} and not (test.reads or test.fails)
            return fixed and type(items.of) is Slot and items.of.slot == self.slot
        return type(items) is Slot and items.slot == self.slot

    def _filling(self, body: Sequence[Stmt]) -> list[Stmt]:
        """By now the list's own slot takes each item in turn."""
        found: list[Stmt] = []
        for statement in body:
            found.append(with_blocks(statement, self._filling))
            if type(statement) is code.Assign and statement.slot == self.slot:
                for figure, asked in enumerate(self.asked, self.routine.size):
                    if statement.value is code.UNKNOWN_VALUE:
                        found.append(code.Assign(figure, Const(0 if asked.how in ("sum", "count") else ())))
                    else:
                        found += self._taking_in(figure, asked)
        return found

    def _taking_in(self, figure: int, asked: code.Summary) -> list[Stmt]:
        item = Slot(self.slot)
        if asked.how in ("sum", "count"):
            grown: Expr = Binary("+", Slot(figure), item if asked.how == "sum" else Const(1))
        else:
            grown = code.ListOf([code.Summary(asked.how, Binary("put", Slot(figure), item))])
        if type(asked.of) is not code.Through:
            return [code.Assign(figure, grown)]
        return [code.Assign(asked.of.slot, item), code.when(asked.of.value, [code.Assign(figure, grown)])]
