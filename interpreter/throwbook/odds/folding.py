"""Works out the parts of an expression that are known before any dice are rolled."""

from collections.abc import Sequence
from typing import Protocol

from throwbook.base.nodes import replace
from throwbook.base.problems import ThrowbookError
from throwbook.odds.quieting import without_zeros
from throwbook.odds.ways import Ways
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Const, Expr
from throwbook.program.definitions import Routine
from throwbook.program.effects import LINKS, MADE, Place, Survey, name_of, overlap, place_of
from throwbook.program.shapes import operands, renumbered, with_operands
from throwbook.program.values import Thing, Value, unwatched
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.statements import Statements

_LONGEST_RANGE = 100
_MOST_TOLD_APART = 20


class Setting(Protocol):
    """What the folding of every routine in one question shares."""

    machine: Machine
    run: Run
    budget: Budget
    survey: Survey
    ways_to: Ways

    def specialised(self, id_: str, arguments: Sequence[Expr], written: set[Place]) -> Routine: ...


class Folding:
    def __init__(self, setting: Setting, known: dict[int, Expr], written: set[Place]) -> None:
        self.setting, self.known, self.written = setting, known, written
        """`known` has the slots that are constants or subsets, and `written` the places that may have changed."""
        self.slots_read: set[int] = set()
        self._unknown: set[Expr] = set()
        """The expressions that are sure to find something unknown."""

    def fold(self, node: Expr) -> Expr:
        if isinstance(node, Const):
            return node
        self.setting.budget.left -= 4
        match node:
            case code.Slot(slot, optional):
                self.slots_read.add(slot)
                found = self.known.get(slot, node)
                if optional and isinstance(found, Const) and found.value is None:
                    self._unknown.add(found := replace(node))
                return found
            case code.Choose():
                return self._choose(node)
            case code.Otherwise(left, right):
                first = self.fold(left)
                if first in self._unknown or (isinstance(first, Const) and first.value is None):
                    return self.fold(right)
                return first if isinstance(first, Const) else code.Otherwise(first, self.fold(right))
            case code.Through():
                return self._through(node)
            case code.Summary("sum", code.Through("each", code.Through("where") as among) as each):
                # With 0 for those left out, a sum over some known things is one over them all.
                test, value = among.value, renumbered(each.value, each.slot, among.slot)
                all_of = replace(among, how="each", value=code.Choose(test, value, code.ZERO))
                return self.fold(replace(node, of=all_of))
        folded = with_operands(node, self.fold)
        waiting = next((each for each in operands(folded) if not isinstance(each, Const)), None)
        if waiting in self._unknown and waiting:
            return waiting
        if told_apart := self._told_apart(folded):
            return told_apart
        if isinstance(folded, code.Apply):
            return self._apply(folded, all_known=waiting is None)
        if waiting is None and self._is_fixed(folded):
            return self._worked_out(folded)
        if isinstance(folded, code.Field) and folded.optional and isinstance(folded.of, Const):
            # A fact that is known never becomes unknown.
            thing = folded.of.value
            is_known = isinstance(thing, Thing) and unwatched(thing.fields, folded.name) is not None
            return replace(folded, optional=not is_known)
        return without_zeros(folded)

    def _told_apart(self, node: Expr) -> Expr | None:
        """What is read of one of a few known things becomes a choice among what is read of each."""
        if not isinstance(node, (code.Field, code.Entry)):
            return None
        match node.of:
            case code.Summary("first", code.Subset(items, tests), needs) if needs and len(items) <= _MOST_TOLD_APART:
                found = self.fold(replace(node.of, of=Const(())))
                for item, test in reversed(list(zip(items, tests, strict=True))):
                    found = code.Choose(test, self.fold(replace(node, of=Const(item))), found)
                return found
            case code.Choose(test, Const() as then, otherwise):
                return code.Choose(test, self.fold(replace(node, of=then)), self.fold(replace(node, of=otherwise)))
        return None

    def _is_fixed(self, node: Expr) -> bool:
        match node:
            case code.Field() | code.Entry():
                return (place := place_of(node)) not in self.written and name_of(place) not in self.written
            case code.Summary("entries", Const(keyed)):
                return not any(
                    each == node.by or (isinstance(each, tuple) and each[0] is keyed) for each in self.written
                )
            case code.Every(kind):
                return LINKS not in self.written or self.setting.ways_to[kind].isdisjoint(map(name_of, self.written))
        return not isinstance(node, (code.New, code.RefereeDM))

    def _worked_out(self, node: Expr) -> Expr:
        """A fault is left where it is, to be met only if it is reached."""
        run = self.setting.run
        run.steps = 0
        try:
            value = Statements(self.setting.machine).value(node)([], run)
        except Missing:
            self._unknown.add(node)
            return node
        except ThrowbookError:
            return node
        finally:
            self.setting.budget.left -= 4 + run.steps // 4
        if isinstance(value, range):
            return Const(tuple(value)) if len(value) <= _LONGEST_RANGE else node
        return Const(value)

    def _choose(self, node: code.Choose) -> Expr:
        test = self.fold(node.test)
        if isinstance(test, Const):
            return self.fold(node.then if test.value else node.otherwise)
        if test in self._unknown:
            return test
        then, otherwise = self.fold(node.then), self.fold(node.otherwise)
        if alike(then, otherwise) and not self.setting.survey.of(test).fails:
            return then
        return code.Choose(test, then, otherwise)

    def _apply(self, node: code.Apply, all_known: bool) -> Expr:
        effects = self.setting.survey.of_routine(node.routine)
        if all_known and MADE not in effects.reads and not overlap(self.written, effects.reads):
            return self._worked_out(node)
        routine = self.setting.specialised(node.routine, node.arguments, self.written)
        match [each for each in routine.body if not (isinstance(each, code.Assign) and isinstance(each.value, Const))]:
            case [code.Return(value)] if all_known and not _has_slots(value):
                return value
        return replace(node, routine=routine.id)

    def _through(self, node: code.Through) -> Expr:
        of = self.fold(node.of)
        items, tests = listed_in(of) or ((), ())
        if not listed_in(of) or (isinstance(of, code.Subset) and node.how != "where") or self.setting.budget.left < 0:
            return replace(node, of=of, value=self.fold(node.value))
        values = []
        for item in items:
            self.known[node.slot] = Const(item)
            values.append(self.fold(node.value))
        self.known.pop(node.slot, None)
        if node.how == "each":
            return self.fold(code.ListOf(values))
        if node.how != "where":
            keys = [each.value for each in values if isinstance(each, Const) and isinstance(each.value, int)]
            if len(keys) < len(items):
                return replace(node, of=of, value=self.fold(node.value))
            order = sorted(range(len(items)), key=keys.__getitem__, reverse=node.how == "by highest")
            return Const(tuple(items[place] for place in order))
        both = [
            value if test is code.YES else code.Choose(test, value, code.NO)
            for test, value in zip(tests, values, strict=True)
        ]
        left = [
            (item, test) for item, test in zip(items, both, strict=True) if not isinstance(test, Const) or test.value
        ]
        kept = tuple(item for item, _ in left)
        return (
            Const(kept)
            if all(isinstance(test, Const) for _, test in left)
            else code.Subset(kept, [test for _, test in left])
        )


def listed_in(node: Expr) -> tuple[Sequence[Value], Sequence[Expr]] | None:
    """The items that a list may have, and the test of each, where those are known."""
    if isinstance(node, Const) and isinstance(node.value, tuple):
        return node.value, [code.YES] * len(node.value)
    return (node.items, node.tests) if isinstance(node, code.Subset) else None


def alike(first: Expr, second: Expr | None) -> bool:
    if isinstance(first, Const) and isinstance(second, Const):
        return type(first.value) is type(second.value) and first.value == second.value
    return first is second


def _has_slots(node: Expr) -> bool:
    return isinstance(node, (code.Slot, code.Through)) or any(map(_has_slots, operands(node)))
