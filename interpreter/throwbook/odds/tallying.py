"""Where all that is asked of some faces is counts, sums and extremes, only those figures need be drawn."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property, reduce

from throwbook.base.nodes import find_all, replace
from throwbook.odds.weights import MOST_REWRITES
from throwbook.program import code
from throwbook.program.code import Const, Expr, Slot, Stmt
from throwbook.program.effects import Survey, overlap
from throwbook.program.shapes import (
    assigned,
    expressions,
    renumbered,
    statements,
    with_blocks,
    with_expressions,
    with_operands,
)

_TRIES = 3
_LONGEST_STRETCH = 100


def tallied(body: Sequence[Stmt], pools: Sequence[code.Draw], survey: Survey, put_off: bool = True) -> Sequence[Stmt]:
    """`pools` are the draws of faces in the body. With `put_off`, one may be drawn later than it is written."""
    filled, stretches = Counter(assigned(body)), _Stretches(body, survey)
    draws: dict[int, list[code.Draw]] = {}
    for pool in pools:
        draws.setdefault(pool.slot, []).append(pool)
    fit = [
        slot for slot, own in draws.items() if filled[slot] == len(own) and all(each.at == own[0].at for each in own)
    ]
    # A pool that turns out unfit may have been counted on by another.
    for _ in range(_TRIES):
        tallying = _Tallying(fit, survey)
        changed = tallying.block(body)
        counted = [
            slot for slot, tallies in tallying.tallies.items() if tallies and slot not in tallying.otherwise_used
        ]
        still = [slot for slot in counted if stretches.leave_alone(tallying.tallies[slot], draws[slot][0])]
        if still == fit:
            return changed
        if put_off and (early := {*counted}.difference(still)):
            late = [pool for pool in pools if pool.slot in early][:MOST_REWRITES]
            return tallied(_put_off(body, late, survey), pools, survey, put_off=False)
        if not (fit := still):
            break
    return body


def _put_off(body: Sequence[Stmt], pools: Collection[code.Draw], survey: Survey) -> list[Stmt]:
    """Each is drawn as late as it can be, when what it is tested against may be known."""
    found = [with_blocks(statement, lambda inner: _put_off(inner, pools, survey)) for statement in body]
    for draw in [each for each in found if type(each) is code.Draw and each in pools]:
        end = (start := found.index(draw)) + 1
        while end < min(len(found), start + _LONGEST_STRETCH) and _may_go_first(found[end], draw, survey):
            end += 1
        found[start:end] = [*found[start + 1 : end], draw]
    return found


def _may_go_first(step: Stmt, draw: code.Draw, survey: Survey) -> bool:
    """A pick never does, since it must stay next to its loop."""
    if not isinstance(step, (code.Assign, code.Draw)) or any(find_all(code.Picked, step)):
        return False
    filling, reading = {draw.slot, *survey.of(*expressions(draw)).slots}, survey.of(*expressions(step)).slots
    return step.slot not in filling and draw.slot not in reading


class _Stretches:
    """The statements between each pool's draw and its last use."""

    def __init__(self, body: Sequence[Stmt], survey: Survey) -> None:
        self.body, self.survey = body, survey

    @cached_property
    def _every(self) -> list[Stmt]:
        return statements(self.body)

    @cached_property
    def _places(self) -> dict[Stmt | int, int]:
        """That of each statement, and of the last to read each slot."""
        found: dict[Stmt | int, int] = {}
        for place, each in enumerate(self._every):
            found.update(dict.fromkeys((each, *self.survey.of(*expressions(each)).slots), place))
        return found

    def leave_alone(self, tallies: Sequence[code.Tally], draw: code.Draw) -> bool:
        """The tests are tried as the dice fall, so nothing that they read may change between then and their use."""
        tests = self.survey.of(*(each.test for each in tallies))
        slots = tests.slots - {each.slot for each in tallies}
        if tests.fails or tests.writes:
            return False
        if not (slots or tests.reads):
            return True
        stretch = self._every[self._places[draw] : self._places[draw.slot] + 1]
        if len(stretch) > _LONGEST_STRETCH:
            return False
        between = [with_blocks(each, lambda _: ()) for each in stretch[:-1]]
        between += [each for each in stretch if isinstance(each, (code.Loop, code.While))]
        return slots.isdisjoint(assigned(between)) and not overlap(self.survey.of_body(between).writes, tests.reads)


class _Tallying:
    def __init__(self, slots: Collection[int], survey: Survey) -> None:
        self.survey = survey
        self.tallies: dict[int, list[code.Tally]] = {slot: [] for slot in slots}
        self.otherwise_used: set[int] = set()
        self._bound: list[int] = []
        """The slots of the lists that are being gone through."""

    def block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            statement = with_blocks(with_expressions(statement, self._expression), self.block)
            if type(statement) is code.Draw and statement.slot in self.tallies:
                [dice] = expressions(statement)
                statement = replace(statement, source=code.Tallied(dice, self.tallies[statement.slot]))
            found.append(statement)
        return found

    def _expression(self, node: Expr) -> Expr:
        if type(node) is Slot:
            self.otherwise_used.add(node.slot)
        if type(node) is Slot or type(node) is Const:
            return node
        if type(node) is code.Summary and (figure := self._figure(node)):
            return figure
        if type(node) is code.Through:
            return replace(node, of=self._expression(node.of), value=self._within(node.slot, node.value))
        return with_operands(node, self._expression)

    def _within(self, slot: int, node: Expr) -> Expr:
        self._bound.append(slot)
        changed = self._expression(node)
        self._bound.pop()
        return changed

    def _figure(self, node: code.Summary) -> Expr | None:
        """What reads the tally that stands for it."""
        of, filters = node.of, list[code.Through]()
        while type(of) is code.Through and of.how == "where":
            filters.append(of)
            of = of.of
        if type(of) is not Slot or of.slot not in self.tallies or node.how == "first" or node.how == "entries":
            return None
        if not self.survey.of(*(each.value for each in filters)).slots.isdisjoint((*self._bound, of.slot)):
            return None
        slot = filters[0].slot if filters else of.slot
        tests = [each.value if each.slot == slot else renumbered(each.value, each.slot, slot) for each in filters]
        test = reduce(lambda rest, first: code.Choose(first, rest, code.NO), tests) if tests else code.YES
        test = self._within(slot, test)
        self.tallies[of.slot].append(code.Tally(node.how, slot, test))
        return code.Item(of, Const(len(self.tallies[of.slot])))
