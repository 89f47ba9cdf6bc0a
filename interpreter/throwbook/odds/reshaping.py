"""Rewrites a routine so that its exact odds need fewer states. What it means stays the same."""

from collections.abc import Sequence
from functools import reduce

from throwbook.base.nodes import replace
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.effects import Survey, overlap
from throwbook.program.shapes import assigned, statements, with_blocks, with_expressions, with_operands


class Reshaping:
    def __init__(self, routine: Routine, survey: Survey) -> None:
        self.survey, self.size, self._routine = survey, routine.size, routine

    def routine(self) -> Routine:
        body = self._routine.body
        pools = (
            each
            for each in statements(body)
            if isinstance(each, code.Draw) and isinstance(each.source, code.Rolled) and each.source.faces
        )
        for draw in {each.slot: each for each in pools}.values():
            body = _Tallying(draw, body, self.survey).tallied()
        body = self._block(body)
        return replace(self._routine, body=body, size=self.size)

    def _slot(self) -> int:
        self.size += 1
        return self.size - 1

    def _block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            statement = with_blocks(statement, self._block)
            match statement, found[-1:]:
                case code.Loop(_, Slot(slot)) as loop, [code.Draw(drawn, code.Picked() as pick)] if slot == drawn:
                    found[-1:] = self._picked(pick, loop)
                case code.While() as repeat, _:
                    found += self._hoisted(repeat)
                case code.Branch(index, arms), _ if (
                    not isinstance(index, Slot) and self.survey.of_body([statement]).draws
                ):
                    # Then a number that is only compared is forgotten before the states are told apart.
                    found += [code.Assign(slot := self._slot(), index), code.Branch(Slot(slot), arms)]
                case _:
                    found.append(statement)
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
        """What every round works out alike from some fields is worked out once, and those can be forgotten."""
        inside, filled, before = self.survey.of_body([loop]), set(assigned(loop.body)), list[Stmt]()

        def expression(node: Expr) -> Expr:
            found = self.survey.of(node)
            if not found.reads or isinstance(node, (code.Field, code.Entry)):
                return node
            if found.fails or found.writes or not found.slots.isdisjoint(filled) or overlap(inside.writes, found.reads):
                return node if isinstance(node, code.Through) else with_operands(node, expression)
            before.append(code.Assign(slot := self._slot(), node))
            return Slot(slot)

        def block(body: Sequence[Stmt]) -> list[Stmt]:
            return [with_blocks(with_expressions(statement, expression), block) for statement in body]

        hoisted = replace(loop, body=block(loop.body))
        return [*before, hoisted]


class _Tallying:
    """Where all that is asked of some faces is counts, sums and extremes, only those figures need be drawn."""

    def __init__(self, draw: code.Draw, body: Sequence[Stmt], survey: Survey) -> None:
        self.draw, self.body, self.survey = draw, body, survey
        self.tallies: list[code.Tally] = []
        self.other_uses = False

    def tallied(self) -> Sequence[Stmt]:
        draw, every = self.draw, list(statements(self.body))
        own = [each for each in every if isinstance(each, code.Draw) and each.slot == draw.slot]
        assert isinstance(draw.source, code.Rolled)
        if assigned(self.body).count(draw.slot) > len(own) or any(each.at != draw.at for each in own):
            return self.body
        changed = self._block(self.body)
        tests = self.survey.of(*(code.Through("each", code.ZERO, each.slot, each.test) for each in self.tallies))
        if self.other_uses or not self.tallies or tests.fails or tests.writes:
            return self.body
        # The tests are tried as the dice fall, so nothing that they read may change between then and their use.
        uses = [
            index
            for index, each in enumerate(every)
            if draw.slot in self.survey.of_body([with_blocks(each, lambda _: ())]).slots
        ]
        between = [with_blocks(each, lambda _: ()) for each in every[every.index(own[0]) : uses[-1]]]
        between += [
            each for each in every[every.index(own[0]) : uses[-1] + 1] if isinstance(each, (code.Loop, code.While))
        ]
        if not tests.slots.isdisjoint(assigned(between)) or overlap(self.survey.of_body(between).writes, tests.reads):
            return self.body
        return changed

    def _block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            match statement:
                case code.Draw(slot, code.Rolled(dice), at) if slot == self.draw.slot:
                    found.append(code.Draw(slot, code.Tallied(dice, self.tallies), at))
                case _:
                    found.append(with_blocks(with_expressions(statement, self._expression), self._block))
        return found

    def _expression(self, node: Expr, bound: frozenset[int] = frozenset()) -> Expr:
        if isinstance(node, code.Summary) and node.how != "first" and node.how != "entries":
            of, filters = node.of, list[code.Through]()
            while isinstance(of, code.Through) and of.how == "where":
                filters.append(of)
                of = of.of
            closed = all(self.survey.of(each.value).slots.isdisjoint({*bound, self.draw.slot}) for each in filters)
            if isinstance(of, Slot) and of.slot == self.draw.slot and closed:
                slot = filters[0].slot if filters else of.slot
                tests = [_renumbered(each.value, each.slot, slot) for each in filters]
                test = reduce(lambda rest, first: code.Choose(first, rest, code.NO), tests) if tests else code.YES
                self.tallies.append(code.Tally(node.how, slot, test))
                return code.Item(of, Const(len(self.tallies)))
        self.other_uses |= isinstance(node, Slot) and node.slot == self.draw.slot
        inner = bound | {node.slot} if isinstance(node, code.Through) else bound
        return with_operands(node, lambda operand: self._expression(operand, inner))


def _renumbered(node: Expr, old: int, new: int) -> Expr:
    if isinstance(node, Slot):
        return Slot(new) if node.slot == old else node
    return with_operands(node, lambda operand: _renumbered(operand, old, new))
