"""Where a routine is handed some faces and only counts, sums or takes the best of them, it is handed those figures.

The faces then stay in the routine that rolls them, where they can be tallied.
"""

from collections.abc import Collection, Sequence
from itertools import chain, count
from typing import NamedTuple, TypeVar

from throwbook.base.nodes import find_all, replace, walk
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.definitions import OnDemand, Routine
from throwbook.program.effects import Survey, overlap
from throwbook.program.shapes import assigned, rewritten, with_blocks, with_expressions, with_operands
from throwbook.program.types import NUMBER

Calling = TypeVar("Calling", code.Call, code.Apply)

_MOST_NODES = 200
"""In the figures that one routine takes, which are written out at each call."""
_MOST_COPIED = 20_000
"""In a whole program, since no budget pays for them."""


class _Taker(NamedTuple):
    """A copy of a routine, with the figures that it takes in place of some of its inputs."""

    id: str
    figures: dict[int, list[Expr]]
    nodes: int


class Handing:
    def __init__(self, survey: Survey) -> None:
        """Its program gains the copies."""
        self.survey = survey
        self._takers: dict[str, _Taker | None] = {}
        self._copied = 0

    def figures_for(self, routine: Routine, lists: Collection[int]) -> Routine:
        """With figures in each call that is given one of the `lists`."""
        if not (lists and routine.uses) or self._copied > _MOST_COPIED:
            return routine
        free = count(routine.size)

        def handed(call: Calling) -> Calling:
            given = {place for place, each in enumerate(call.arguments) if type(each) is Slot and each.slot in lists}
            if not (given and (taker := self._taker(call.routine)) and given.issuperset(taker.figures)):
                return call
            self._copied += taker.nodes
            if self._copied > _MOST_COPIED:
                return call
            read = self.survey.of(*chain(*taker.figures.values())).slots
            if not all(_is_plain(call.arguments[place]) for place in read):
                return call
            own: dict[int, int] = OnDemand(lambda _: next(free))
            arguments = list(call.arguments)
            for place, figures in taker.figures.items():
                arguments[place] = code.ListOf([_as_called(each, call.arguments, own) for each in figures])
            return replace(call, routine=taker.id, arguments=arguments)

        def expression(node: Expr) -> Expr:
            if type(node) is Const or type(node) is Slot:
                return node
            node = with_operands(node, expression)
            return handed(node) if type(node) is code.Apply else node

        def block(body: Sequence[Stmt]) -> list[Stmt]:
            found = [with_blocks(with_expressions(statement, expression), block) for statement in body]
            return [handed(each) if type(each) is code.Call else each for each in found]

        return replace(routine, body=block(routine.body), size=next(free))

    def _taker(self, id_: str) -> _Taker | None:
        if id_ not in self._takers:
            # A routine that leads back to itself finds that it has none.
            self._takers[id_] = None
            self._takers[id_] = self._made_taker(self.survey.program.routines[id_])
        return self._takers[id_]

    def _made_taker(self, routine: Routine) -> _Taker | None:
        steady = {slot for slot, given in enumerate(routine.inputs) if not given.optional} - {*assigned(routine.body)}
        lists = {slot for slot in steady if routine.inputs[slot].type == NUMBER.listed}
        routine, writes = self.figures_for(routine, lists), self.survey.of_routine(routine.id).writes
        figures: dict[int, list[Expr]] = {}

        def is_known_at_the_start(node: Expr) -> bool:
            found = self.survey.of(node)
            return found.slots <= steady and not (
                found.fails or found.grows or found.writes or overlap(writes, found.reads)
            )

        def expression(node: Expr) -> Expr:
            of = node.of if type(node) is code.Summary and node.how != "first" else None
            while type(of) is code.Through and of.how == "where":
                of = of.of
            if type(of) is not Slot or of.slot not in lists or not is_known_at_the_start(node):
                return with_operands(node, expression)
            figures.setdefault(of.slot, []).append(node)
            return code.Item(taken[of.slot], Const(len(figures[of.slot])))

        taken = {slot: Slot(slot) for slot in lists}
        body = rewritten(routine.body, expression)
        reads = find_all(Slot, *body)
        if any(each.slot in figures and each is not taken[each.slot] for each in reads):
            return None
        if not 0 < (nodes := len([*walk(*chain(*figures.values()))])) <= _MOST_NODES:
            return None
        copy = replace(routine, id=f"{routine.id} of figures", body=body)
        self.survey.program.routines[copy.id] = copy
        return _Taker(copy.id, figures, nodes)


def _is_plain(argument: Expr) -> bool:
    """Whether it costs nothing to work out again."""
    return isinstance(argument.of if type(argument) is code.Field else argument, (Const, Slot))


def _as_called(node: Expr, arguments: Sequence[Expr], own: dict[int, int]) -> Expr:
    """In the caller's terms. `own` gives each other slot one of the caller's."""
    if type(node) is Slot:
        return arguments[node.slot] if node.slot < len(arguments) else replace(node, slot=own[node.slot])
    node = with_operands(node, lambda operand: _as_called(operand, arguments, own))
    return replace(node, slot=own[node.slot]) if type(node) is code.Through else node
