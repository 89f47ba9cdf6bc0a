"""Writes a small derived field out where it is read, since entering it would cost more than working it out."""

from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import OnDemand, Program
from throwbook.program.shapes import operands, renumbered
from throwbook.runtime.closures import plain_slot

_MOST_NODES = 24
"""With those of the fields that it reads in turn, so that a routine grows by no more than this factor."""


class Inliner:
    def __init__(self, program: Program) -> None:
        self._routines = program.routines
        self._small: dict[str, tuple[Expr, int] | None] = OnDemand(self._if_small)
        """A formula of one thing, and its size."""

    def written_out(self, node: Expr) -> Expr:
        """The node itself, unless it reads a small derived field of the thing in a slot."""
        while small := self._read_by(node):
            formula, _, slot = small
            node = renumbered(formula, 0, slot) if slot else formula
        return node

    def _read_by(self, node: Expr) -> tuple[Expr, int, int] | None:
        """The small formula that it applies, its size, and the slot of the thing."""
        if type(node) is not code.Apply or (slot := only_slot(node)) is None:
            return None
        return (*small, slot) if (small := self._small[node.routine]) else None

    def _if_small(self, id_: str) -> tuple[Expr, int] | None:
        routine = self._routines[id_]
        if routine.size != 1 or len(routine.body) != 1 or type(only := routine.body[0]) is not code.Return:
            return None
        nodes, size = [only.value], 0
        for node in nodes:
            inner = self._read_by(node)
            if (size := size + (inner[1] if inner else 1)) > _MOST_NODES:
                return None
            nodes += () if inner else operands(node)
        return only.value, size


def only_slot(node: code.Apply) -> int | None:
    """If it is given just what one slot holds."""
    return plain_slot(node.arguments[0]) if len(node.arguments) == 1 else None
