"""Turns statements into closures. Each gives None to carry on, or else the routine's result."""

from collections.abc import Callable, Sequence
from typing import assert_never, cast

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.program import code
from throwbook.program.code import Stmt
from throwbook.program.definitions import OnDemand
from throwbook.program.values import Value
from throwbook.runtime import notes
from throwbook.runtime.drawing import drawer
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
        steps = [self.statement(statement) for statement in body]
        if len(steps) < 2:
            return steps[0] if steps else _nothing
        if len(steps) == 2:
            first, second = steps
            return lambda frame, run: second(frame, run) if (result := first(frame, run)) is None else result

        def run_all(frame: Frame, run: Run) -> Value:
            for step in steps:
                if (result := step(frame, run)) is not None:
                    return result
            return None

        return run_all

    def weighed(self, body: Sequence[Stmt]) -> tuple[Evaluate, int]:
        """A block that counts its own steps when it runs, and how many they are."""
        own = Statements(self.host)
        return own.block(body), own.weight + 1

    def statement(self, statement: Stmt) -> Evaluate:
        self.weight += 1
        match statement:
            case code.Assign():
                return self._assign(statement)
            case code.Store():
                return self._store(statement)
            case code.Draw():
                return drawer(statement, self)
            case code.Branch():
                return self._branch(statement)
            case code.Loop() | code.While():
                return self._loop(statement)
            case code.Call():
                return self._call(statement)
            case code.Return(value):
                return self.value(value)
            case code.Refuse():
                return self._refuse(statement)
            case code.Note(mark, values, body):
                if not self.host.traced:
                    return self.block(body)
                return notes.noting(mark, self.block(body), self.arguments(values), self)
            case _:
                assert_never(statement)

    def _assign(self, statement: code.Assign) -> Evaluate:
        slot, value = statement.slot, self.value(statement.value)

        def attempt(frame: Frame, run: Run) -> None:
            value(frame, run)

        if slot is None:
            return attempt

        def assign(frame: Frame, run: Run) -> None:
            frame[slot] = value(frame, run)

        return assign

    def _store(self, statement: code.Store) -> Evaluate:
        place, value = statement.place, self.value(statement.value)
        of = self.thing(place.of)
        key = self.text(code.Const(place.name) if isinstance(place, code.Field) else place.key)

        def store(frame: Frame, run: Run) -> None:
            new, thing, name = value(frame, run), of(frame, run), key(frame, run)
            run.journal.append((thing, name, dict.get(thing.fields, name)))
            thing.fields[name] = new

        return store

    def _branch(self, statement: code.Branch) -> Evaluate:
        index, arms = self.number(statement.index), statement.arms
        if len(arms) == 2 and not arms[0].body:
            then = self.block(arms[1].body)
            return lambda frame, run: then(frame, run) if index(frame, run) else None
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
