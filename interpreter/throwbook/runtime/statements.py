"""Turns statements into closures. Each gives None to carry on, or else the routine's result."""

from collections.abc import Callable, Sequence
from typing import assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.program import code
from throwbook.program.code import Stmt
from throwbook.program.definitions import OnDemand
from throwbook.program.marks import Natural
from throwbook.program.values import Value
from throwbook.runtime import notes
from throwbook.runtime.drawing import drawer, natural_drawer
from throwbook.runtime.expressions import Expressions
from throwbook.runtime.run import Evaluate, Frame, Run


class HandedOn:
    """In place of a result: the call that is to give it. The caller's caller makes it, so it costs no depth."""

    __slots__ = ("arguments", "call")

    def __init__(self, call: code.Call, arguments: Frame) -> None:
        self.call, self.arguments = call, arguments


def _nothing(frame: Frame, run: Run) -> None:
    return None


class Statements(Expressions):
    def block(self, body: Sequence[Stmt]) -> Evaluate:
        """The commonest statements, which fill a slot or hang on a test, need no closure of their own."""
        steps: list[tuple[Evaluate | None, int | None, Evaluate]] = []
        for statement in body:
            self.weight += 1
            if type(statement) is code.Assign and statement.slot is not None:
                steps.append((None, statement.slot, self.value(statement.value)))
            elif type(statement) is code.Branch and len(statement.arms) == 2 and not statement.arms[0].body:
                steps.append((self.value(statement.index), None, self.block(statement.arms[1].body)))
            else:
                steps.append((None, None, self._statement(statement)))
        if not steps or (len(steps) == 1 and steps[0][:2] == (None, None)):
            return steps[0][2] if steps else _nothing

        def run_all(frame: Frame, run: Run) -> Value:
            for test, slot, step in steps:
                if slot is not None:
                    frame[slot] = step(frame, run)
                elif (test is None or test(frame, run)) and (result := step(frame, run)) is not None:
                    return result
            return None

        return run_all

    def weighed(self, body: Sequence[Stmt]) -> tuple[Evaluate, int]:
        """A block that counts its own steps when it runs, and how many they are."""
        own = Statements(self.host)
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
        return natural or notes.noting(note.mark, self.block(note.body), self.arguments(note.values), self)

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
            run.journal.append((thing, name, dict.get(thing.fields, name)))
            thing.fields[name] = new
            if links:
                run.searched = None

        return store

    def _branch(self, statement: code.Branch) -> Evaluate:
        index, arms = self.number(statement.index), statement.arms
        # A roll takes one row of a table, however many there are.
        compiled: dict[int, tuple[Evaluate, int]] = OnDemand(lambda place: self.weighed(arms[place].body))

        def branch(frame: Frame, run: Run) -> Value:
            block, weight = compiled[index(frame, run)]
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
            first = len(run.trace)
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
