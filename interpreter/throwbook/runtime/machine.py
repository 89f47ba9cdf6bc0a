"""A program as closures, each made when it is first needed."""

from collections.abc import Sequence
from typing import cast

from throwbook.base import limits
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.values import Thing, Things, Value, Worded, plain
from throwbook.runtime.building import Builder
from throwbook.runtime.draws import OutOfDice
from throwbook.runtime.notes import add_origin, placed
from throwbook.runtime.run import Evaluate, Frame, Run
from throwbook.runtime.statements import HandedOn, Statements
from throwbook.runtime.trace import RuleStep, Step, entries

_MOST_NESTED_HANDINGS = 8


class Machine:
    """A traced machine explains itself as it runs."""

    def __init__(self, program: Program, traced: bool = False, maker: "Machine | None" = None) -> None:
        """`maker` is the untraced machine of the program as it was compiled, which builds things."""
        self.program, self.traced, self.maker = program, traced, maker or self
        self.callable: dict[str, Evaluate] = OnDemand(self._callable)
        """Each routine takes a list of its arguments, which becomes its frame."""
        self.prototypes: dict[str, tuple[Thing, int, int]] = {}
        self._entered: dict[str, Evaluate] = OnDemand(self._enter)
        self._closures: dict[Expr, Evaluate] = OnDemand(lambda node: Statements(self).value(node))

    def builder(self, named: Things | None = None) -> Builder:
        return Builder(self.maker, named or {})

    def evaluate(self, node: Expr, frame: Frame, run: Run) -> Value:
        """For the expressions of definitions, whose closures are worth keeping."""
        return node.value if isinstance(node, code.Const) else self._closures[node](frame, run)

    def make(self, new: code.New, run: Run) -> Value:
        builder = self.builder()
        made = builder.new(new)
        builder.finish(made, complete=True)
        run.spend(builder.fields // 4 + builder.things, new.at)
        return made

    def settle(self, things: Sequence[Thing], run: Run) -> None:
        """Tries the `when` lines of each thing, kind by kind in the order in which the kinds are defined."""
        for kind in self.program.settling:
            for thing in things:
                if thing.kind == kind:
                    told, changed = len(run.trace), len(run.journal)
                    self.callable[self.program.kinds[kind].settle]([thing], run)
                    if len(run.trace) > told and not _came_to_anything(run, told, changed):
                        del run.trace[told:]

    def _callable(self, id_: str) -> Evaluate:
        enter = self._entered[id_]
        if self.program.routines[id_].sort != "rule":
            return enter

        def call(arguments: Frame, run: Run) -> Value:
            result: Value | HandedOn = enter(arguments, run)
            return self._handed_on(result, run) if type(result) is HandedOn else cast(Value, result)

        return call

    def _handed_on(self, result: "Value | HandedOn", run: Run) -> Value:
        """Rules that are handed on to run in turn. In the trace they nest, but never far."""
        outer, waiting = run.trace, list[RuleStep]()
        nested = 0
        while type(result) is HandedOn:
            call = result.call
            if self.traced:
                waiting.append(last := cast(RuleStep, run.trace[-1]))
                name = self.program.routines[call.routine].name
                again = nested and (
                    nested >= _MOST_NESTED_HANDINGS or any(e["name"] == name for e in waiting[-nested - 1 :])
                )
                if not again:
                    run.trace, nested = last["steps"], nested + 1
            result = self._entered[call.routine](result.arguments, run)
            if self.traced:
                entry = cast(RuleStep, run.trace[-1])
                entry["handed_on"] = True
                if again:
                    entry["again"] = True
                if call.changed_by:
                    entry["changed_by"] = call.changed_by
        run.trace = outer
        for entry in waiting:
            entry["result"] = plain(cast(Value, result))
        return cast(Value, result)

    def _enter(self, id_: str) -> Evaluate:
        routine = self.program.routines[id_]
        body, weight = Statements(self).weighed(routine.body)
        spare: Frame = [None] * (routine.size - len(routine.inputs))
        weight += routine.size // 10
        if routine.sort == "rule":
            return (
                self._traced_rule(routine, body, weight, spare) if self.traced else _rule(routine, body, weight, spare)
            )

        def formula(frame: Frame, run: Run) -> Value:
            run.steps += weight
            if run.steps > limits.STEPS:
                run.spend(0, routine.origin.at)
            frame += spare
            return body(frame, run)

        return formula

    def _traced_rule(self, routine: Routine, body: Evaluate, weight: int, spare: Frame) -> Evaluate:
        quietly, origin = _rule(routine, body, weight, spare), placed(routine.origin)
        things = [slot for slot, given in enumerate(routine.inputs) if given.type.is_a("kind")]
        name, title, unnamed = routine.name, routine.title, {row.name for row in routine.wordings}

        def titles(frame: Frame) -> list[str]:
            held = (list.__getitem__(frame, slot) for slot in things)
            return [thing.title for thing in held if isinstance(thing, Thing)]

        def rule(frame: Frame, run: Run) -> Value:
            outer = run.trace
            steps: list[Step] = []
            run.trace = steps
            try:
                result = quietly(frame, run)
            except OutOfDice as short:
                short.things = short.things or titles(frame)
                raise
            given = result if type(result) is str else plain(result) if isinstance(result, (int, Worded)) else ""
            entry: RuleStep = {"step": "rule", "name": name, "title": title, "steps": steps, "result": given}
            add_origin(entry, origin)
            if things:
                entry["things"] = titles(frame)
            for step in steps if unnamed else ():
                if step["step"] == "row" and step["name"] in unnamed:
                    step["unnamed"] = True
            outer.append(entry)
            run.trace = outer
            return result

        return rule


def _came_to_anything(run: Run, told: int, changed: int) -> bool:
    """Whether anything has been said or left changed since the trace and the journal were so long."""
    first_values = {(thing, key): old for thing, key, old in reversed(run.journal[changed:])}
    differs = any(dict.get(thing.fields, key) != old for (thing, key), old in first_values.items())
    return differs or any(entry["step"] == "say" for entry in entries(run.trace[told:]))


def _rule(routine: Routine, body: Evaluate, weight: int, spare: Frame) -> Evaluate:
    name = routine.name

    def rule(frame: Frame, run: Run) -> Value:
        run.chain.append(name)
        run.steps += weight
        if run.steps > limits.STEPS:
            run.spend(0, routine.origin.at)
        frame += spare
        result = body(frame, run)
        run.chain.pop()
        return result

    return rule
