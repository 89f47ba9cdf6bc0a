"""Rewrites a routine so that its exact odds need fewer states. What it means stays the same."""

from collections.abc import Sequence

from throwbook.base.nodes import replace
from throwbook.odds.accumulating import with_lists_summed
from throwbook.odds.dealing import dealt
from throwbook.odds.gathering import gathered
from throwbook.odds.handing import Handing
from throwbook.odds.liveness import is_single
from throwbook.odds.places import cut_short
from throwbook.odds.tallying import tallied
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.effects import Survey, overlap
from throwbook.program.shapes import assigned, rewritten, statements, with_blocks, with_operands


def reshaped(routine: Routine, handing: Handing) -> Routine:
    every, survey = statements(routine.body), handing.survey
    sorts = [type(each.source if type(each) is code.Draw else each) for each in every]
    summed = with_lists_summed(routine, every, survey) if code.Loop in sorts or code.While in sorts else routine
    if summed is not routine:
        routine, every = summed, statements(summed.body)
    if pools := _pools(every):
        if (handed := handing.figures_for(routine, {pool.slot for pool in pools})) is not routine:
            routine, pools = handed, _pools(statements(handed.body))
        routine = replace(routine, body=tallied(routine.body, pools, survey))
        if listed := _pools(statements(routine.body)):
            routine = cut_short(routine, listed)
            routine = dealt(routine, _pools(statements(routine.body)), survey)
    if sum(map(sorts.count, (code.Rolled, code.Picked, code.Asked, code.Call))) > 2:
        routine = gathered(routine, survey)
    if not (code.Picked in sorts or code.While in sorts or (pools and code.Loop in sorts)):
        return routine
    reshaping = _Loops(routine, survey, {pool.slot for pool in pools})
    return replace(routine, body=reshaping.block(routine.body), size=reshaping.size)


def _pools(every: Sequence[Stmt]) -> list[code.Draw]:
    """The draws of faces."""
    return [
        each for each in every if type(each) is code.Draw and type(each.source) is code.Rolled and each.source.faces
    ]


def _tallies(loop: code.While) -> list[code.Tally]:
    sources = (each.source for each in statements(loop.body) if type(each) is code.Draw)
    return [tally for source in sources if type(source) is code.Tallied for tally in source.tallies]


def _at_most_once(loop: code.Loop) -> Stmt:
    taken = code.Assign(loop.slot, code.Item(loop.items, Const(1)))
    return code.when(code.Summary("count", loop.items), [taken, *loop.body])


class _Loops:
    def __init__(self, routine: Routine, survey: Survey, pools: set[int]) -> None:
        self.size, self.inputs, self.survey, self.pools = routine.size, range(len(routine.inputs)), survey, pools

    def _slot(self) -> int:
        self.size += 1
        return self.size - 1

    def block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            match with_blocks(statement, self.block), found[-1:]:
                case code.While() as repeat, _:
                    found += self._hoisted(repeat)
                case code.Loop(_, Slot(slot)) as loop, [code.Draw(drawn, code.Picked() as pick)] if slot == drawn:
                    found[-1:] = [found[-1], _at_most_once(loop)] if is_single(pick) else self._picked(pick, loop)
                case code.Loop(_, Slot(slot), inner) as loop, _ if slot in self.pools:
                    found.append(replace(loop, stepwise=bool(self.survey.of_body(inner).writes)))
                case other, _:
                    found.append(other)
        return found

    def _picked(self, pick: code.Picked, loop: code.Loop) -> list[Stmt]:
        """Going down the list, an item is picked with the chance of picks left over items left."""
        picks, items, left, taken = (self._slot() for _ in range(4))
        one_fewer = [code.Assign(slot, Binary("-", Slot(slot), Const(1))) for slot in (left, picks)]
        each: list[Stmt] = [
            code.Draw(taken, code.Chance(Slot(picks), Slot(left))),
            one_fewer[0],
            code.when(Slot(taken), [one_fewer[1], *loop.body]),
        ]
        return [
            code.Assign(picks, pick.count),
            code.Assign(items, pick.items),
            code.Assign(left, code.Summary("count", Slot(items))),
            code.Loop(loop.slot, Slot(items), each, loop.at),
        ]

    def _hoisted(self, loop: code.While) -> list[Stmt]:
        """What every round works out alike from some values is worked out once, and those can be forgotten."""
        inside, before = self.survey.of_body([loop]), list[Stmt]()
        filled = {*assigned(loop.body), *(tally.slot for tally in _tallies(loop))}
        if inside.reads <= inside.writes and not inside.slots.difference(filled, self.inputs):
            return [loop]

        def expression(node: Expr) -> Expr:
            if isinstance(node, (Const, Slot, code.Field, code.Entry)):
                return node
            if not ((found := self.survey.of(node)).reads or found.slots.difference(filled, self.inputs)):
                return node
            changes = found.writes or not found.slots.isdisjoint(filled) or overlap(inside.writes, found.reads)
            # It may stand under an `if` that keeps it from a fault.
            if changes or found.fails or found.grows:
                return node if isinstance(node, code.Through) else with_operands(node, expression)
            before.append(code.Assign(slot := self._slot(), node))
            return Slot(slot)

        hoisted = replace(loop, body=rewritten(loop.body, expression))
        return [*before, hoisted]
