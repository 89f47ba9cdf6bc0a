"""Turns statements into closures. Each gives None to carry on, or else the routine's result."""

from collections.abc import Callable, Sequence
from typing import TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.program import code
from throwbook.program.code import Stmt
from throwbook.program.definitions import OnDemand
from throwbook.program.marks import Named, Natural
from throwbook.program.values import Value, unwatched
from throwbook.runtime import notes
from throwbook.runtime.closures import letters, plain_slot
from throwbook.runtime.drawing import drawer, natural_drawer
from throwbook.runtime.expressions import Expressions
from throwbook.runtime.run import Evaluate, Frame, Run

_Step: TypeAlias = tuple[Evaluate | None, int | None, Evaluate]
"""The test that it hangs on, the slot that it fills, and its closure."""


class HandedOn:
    """In place of a result: the call that is to give it. The caller's caller makes it, so it costs no depth."""

    __slots__ = ("arguments", "call")

    def __init__(self, call: code.Call, arguments: Frame) -> None:
        self.call, self.arguments = call, arguments


def _nothing(frame: Frame, run: Run) -> None:
    return None


def _in_turn(steps: Sequence[_Step], ending: Value) -> Evaluate:
    if len(steps) == 1 and steps[0][1] is None:
        only_if, _, only = steps[0]
        if only_if is not None:
            return lambda frame, run: (
                result if only_if(frame, run) and (result := only(frame, run)) is not None else ending
            )
        if ending is None:
            return only

    def run_all(frame: Frame, run: Run) -> Value:
        for test, slot, step in steps:
            if slot is not None:
                frame[slot] = step(frame, run)
            elif (test is None or test(frame, run)) and (result := step(frame, run)) is not None:
                return result
        return ending

    return run_all if steps else _nothing


def _as_assignment(note: code.Note) -> code.Assign | None:
    """A `let` that rolls nothing is just a value that the trace tells of."""
    match note:
        case code.Note(Named() as mark, [code.Slot(told)], [code.Assign(slot, value)]) if slot == told:
            return code.Assign(slot, code.Noted(mark, value))
    return None


class Statements(Expressions):
    _taken = False
    """Inside a block that was put off no other is, since each would deepen the stack."""

    def block(self, body: Sequence[Stmt]) -> Evaluate:
        """The commonest statements, which fill a slot or hang on a test, need no closure of their own."""
        steps: list[_Step] = []
        ending: Value = None
        if len(body) > 1 and type(last := body[-1]) is code.Return and type(last.value) is code.Const:
            self.weight += 2 + letters(last.value)
            body, ending = body[:-1], last.value.value
        for statement in body:
            self.weight += 1
            if type(statement) is code.Note and self.host.traced and (assignment := _as_assignment(statement)):
                self.weight += 1
                statement = assignment
            if type(statement) is code.Assign and statement.slot is not None:
                steps.append((None, statement.slot, self.value(statement.value)))
            elif type(statement) is code.Branch and len(statement.arms) == 2 and not statement.arms[0].body:
                steps.append((self.value(statement.index), None, self._if_so(statement.arms[1].body)))
            else:
                steps.append((None, None, self._statement(statement)))
        return _in_turn(steps, ending)

    def _if_so(self, body: Sequence[Stmt]) -> Evaluate:
        """A roll takes few of the blocks that hang on a test, so each that does more than fill a slot is put off."""
        if self._taken or not self.host.traced or all(type(statement) is code.Assign for statement in body):
            return self.block(body)
        block: Evaluate | None = None
        weight = 0

        def when_taken(frame: Frame, run: Run) -> Value:
            nonlocal block, weight
            if block is None:
                block, weight = self.weighed(body, taken=True)
            run.steps += weight
            return block(frame, run)

        return when_taken

    def weighed(self, body: Sequence[Stmt], needed: bool = True, taken: bool = False) -> tuple[Evaluate, int]:
        """A block that counts its own steps when it runs, and how many they are."""
        own = Statements(self.host, self.title)
        own._taken = taken or self._taken
        if len(body) == 1 and type(only := body[0]) is code.Return:
            return own.value(only.value, needed), own.weight + 2
        return own.block(body), own.weight + 1

    def _statement(self, statement: Stmt) -> Evaluate:
        match statement:
            case code.Return():
                return self.value(statement.value)
            case code.Note():
                return self._note(statement) if self.host.traced else self.block(statement.body)
            case code.Branch():
                return self._branch(statement)
            case code.Store():
                return self._store(statement)
            case code.Draw():
                return drawer(statement, self)
            case code.Call():
                return self._call(statement)
            case code.Assign():
                return self._attempt(statement.value)
            case code.Loop() | code.While():
                return self._loop(statement)
            case code.Refuse():
                return self._refuse(statement)
            case _:
                assert_never(statement)

    def _note(self, note: code.Note) -> Evaluate:
        natural = natural_drawer(note.body, self) if type(note.mark) is Natural else None
        return natural or notes.noting(note.mark, self.block(note.body), note.values, self)

    def _attempt(self, node: code.Expr) -> Evaluate:
        value = self.value(node)

        def attempt(frame: Frame, run: Run) -> None:
            value(frame, run)

        return attempt

    def _store(self, statement: code.Store) -> Evaluate:
        place, value, links = statement.place, self.value(statement.value), statement.links
        of = self.thing(place.of)
        key = self.text(code.Const(place.name) if isinstance(place, code.Field) else place.key)

        def store(frame: Frame, run: Run) -> None:
            new, thing, name = value(frame, run), of(frame, run), key(frame, run)
            run.journal.append((thing, name, unwatched(thing.fields, name)))
            thing.fields[name] = new
            if links:
                run.searched = None

        return store

    def _branch(self, statement: code.Branch) -> Evaluate:
        index, slot, arms = self.number(statement.index), plain_slot(statement.index), statement.arms
        # A roll takes one row of a table, however many there are.
        compiled: dict[Value, tuple[Evaluate, int]] = OnDemand(lambda place: self.weighed(arms[cast(int, place)].body))

        def branch(frame: Frame, run: Run) -> Value:
            block, weight = compiled[index(frame, run) if slot is None else frame[slot]]
            run.steps += weight
            return block(frame, run)

        return branch

    def _loop(self, statement: code.Loop | code.While) -> Evaluate:
        (block, weight), at = self.weighed(statement.body), statement.at
        if isinstance(statement, code.While):
            before, test = self.weight, self.value(statement.test)
            weight += self.weight - before

            def repeat(frame: Frame, run: Run) -> Value:
                while test(frame, run):
                    run.spend(weight, at)
                    if (result := block(frame, run)) is not None:
                        return result
                return None

            return repeat
        items, slot = self.items(statement.items), statement.slot

        def each(frame: Frame, run: Run) -> Value:
            for item in items(frame, run):
                frame[slot] = item
                run.spend(weight, at)
                if (result := block(frame, run)) is not None:
                    return result
            return None

        return each

    def _call(self, statement: code.Call) -> Evaluate:
        arguments, routines, slot = self.arguments(statement.arguments), self.host.callable, statement.slot
        if statement.hands_on:
            hand_on: Callable[[Frame, Run], HandedOn] = lambda frame, run: HandedOn(statement, arguments(frame, run))  # noqa: E731
            return cast(Evaluate, hand_on)
        id_, changed_by = statement.routine, statement.changed_by if self.host.traced else ""

        def call(frame: Frame, run: Run) -> None:
            if len(run.chain) >= limits.CALL_DEPTH:
                what = f"goes deeper than the limit of {limits.CALL_DEPTH} rules inside one another"
                run.runaway(what, statement.at)
            first = len(run.trace) if changed_by else 0
            result = routines[id_](arguments(frame, run), run)
            if slot is not None:
                frame[slot] = result
            if changed_by:
                next(entry for entry in run.trace[first:] if entry["step"] == "rule")["changed_by"] = changed_by

        return call

    def _refuse(self, statement: code.Refuse) -> Evaluate:
        reason = self.text(statement.reason)

        def refuse(frame: Frame, run: Run) -> None:
            raise Refused(reason(frame, run), str(statement.at))

        return refuse
