"""A program as closures, each made when it is first needed."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import cast

from throwbook.base import limits
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.values import Thing, Things, Value, Worded, plain
from throwbook.runtime.building import Builder
from throwbook.runtime.draws import OutOfDice
from throwbook.runtime.formulas import Body, Formula
from throwbook.runtime.inlining import Inliner
from throwbook.runtime.making import Prototype
from throwbook.runtime.run import Census, Evaluate, Frame, Run
from throwbook.runtime.statements import HandedOn, Statements
from throwbook.runtime.trace import RuleStep, add_origin, entries, placed

_MOST_NESTED_HANDINGS = 8
_NAME = itemgetter("name")
_unwatched: Callable[[Frame, int], Value] = list.__getitem__


class Machine:
    """A traced machine explains itself as it runs."""

    def __init__(self, program: Program, traced: bool = False, maker: "Machine | None" = None) -> None:
        """`maker` is the untraced machine of the program as it was compiled, which builds things."""
        self.program, self.traced, self.maker = program, traced, maker or self
        self.callable: dict[str, Evaluate] = OnDemand(self._enter)
        """Each routine takes a list of its arguments, which becomes its frame."""
        self.formulas: dict[tuple[str, bool], Formula] = OnDemand(lambda key: Formula(lambda: self._bodies[key]))
        self.prototypes: dict[str, Prototype] = {}
        self.bases: dict[tuple[str, str], str] = {}
        self.unsure: dict[str, list[code.Declared]] = {}
        self._inliner = Inliner(program) if traced else None
        self._entered: dict[str, Evaluate] = OnDemand(partial(self._enter, to_the_end=False))
        self._bodies = OnDemand(self._body)
        self._when_lines: dict[str, Body] = OnDemand(lambda kind: self._bodies[program.kinds[kind].settle, True])
        self._closures: dict[Expr, Evaluate] = OnDemand(lambda node: Statements(self).value(node))

    def builder(self, named: Things | None = None) -> Builder:
        return Builder(self.maker, named or {})

    def written_out(self, node: Expr) -> Expr:
        """Only for rolls. The odds fold formulas for themselves, and what is shown of a thing is read just once."""
        return self._inliner.written_out(node) if self._inliner else node

    def evaluate(self, node: Expr, frame: Frame, run: Run) -> Value:
        """For the expressions of definitions, whose closures are worth keeping."""
        return node.value if isinstance(node, code.Const) else self._closures[node](frame, run)

    def make(self, new: code.New, run: Run) -> Value:
        builder = self.builder()
        made = builder.new(new)
        builder.finish(made, complete=True)
        run.spend(builder.fields // 4 + builder.things, new.at)
        return made

    def settle(self, things: Census, run: Run) -> None:
        """Tries the `when` lines of each thing, kind by kind in the order in which the kinds are defined."""
        trace, changed = run.trace, len(run.journal)
        if run.settled == (things, changed):
            return
        told = at_first = len(trace)
        for kind in self.program.settling:
            if kind in things:
                when_lines, weight, spare, at = self._when_lines[kind]
                run.spend(weight * len(things[kind]), at)
                for thing in things[kind]:
                    when_lines([thing, *spare], run)
                    if len(trace) > told:
                        if not _came_to_anything(run, told, changed):
                            del trace[told:]
                        told, changed = len(trace), len(run.journal)
        run.settled = (things, changed) if told == at_first else None

    def _handed_on(self, result: "Value | HandedOn", run: Run) -> Value:
        """Rules that are handed on to run in turn. In the trace they nest, but never far."""
        if not self.traced:
            while isinstance(result, HandedOn):
                result = self._entered[result.call.routine](result.arguments, run)
            return result
        outer, nested = run.trace, 0
        told = [cast(RuleStep, outer[-1])]
        while isinstance(result, HandedOn):
            call = result.call
            again = nested and (
                nested >= _MOST_NESTED_HANDINGS
                or self.program.routines[call.routine].name in map(_NAME, told[-nested - 1 :])
            )
            if not again:
                run.trace, nested = told[-1]["steps"], nested + 1
            result = self._entered[call.routine](result.arguments, run)
            told.append(entry := cast(RuleStep, run.trace[-1]))
            entry["handed_on"] = True
            if again:
                entry["again"] = True
            if call.changed_by:
                entry["changed_by"] = call.changed_by
        run.trace, given = outer, plain(result)
        for entry in told[:-1]:
            entry["result"] = given
        return result

    def _body(self, key: tuple[str, bool]) -> Body:
        id_, needed = key
        routine = self.program.routines[id_]
        body, weight = Statements(self, routine.title).weighed(routine.body, needed)
        return body, weight + routine.size // 10, [None] * (routine.size - len(routine.inputs)), routine.origin.at

    def _enter(self, id_: str, to_the_end: bool = True) -> Evaluate:
        """Without `to_the_end`, a rule that hands on gives back the call that is to be made."""
        if (routine := self.program.routines[id_]).sort != "rule":
            return self.formulas[id_, True].enter
        body, weight, spare, at = self._bodies[id_, True]
        name, most = routine.name, limits.STEPS
        handing: type | None = HandedOn if to_the_end else None
        blank = _blank_entry(routine) if self.traced else None
        things = [slot for slot, given in enumerate(routine.inputs) if given.type.is_a("kind")] if blank else []
        unnamed = {row.name for row in routine.wordings}

        def rule(frame: Frame, run: Run) -> Value:
            run.chain.append(name)
            run.steps = steps = run.steps + weight
            if steps > most:
                run.spend(0, at)
            if spare:
                frame += spare
            if blank is None:
                result = body(frame, run)
            else:
                outer, entry = run.trace, blank.copy()
                entry["steps"] = run.trace = []
                try:
                    result = body(frame, run)
                except OutOfDice as short:
                    short.things = short.things or _titles(frame, things)
                    raise
                if type(result) is str or isinstance(result, int):
                    entry["result"] = result
                elif type(result) is Worded:
                    entry["result"] = result.name
                if things:
                    entry["things"] = _titles(frame, things)
                if unnamed:
                    _mark_unnamed(entry, unnamed)
                outer.append(entry)
                run.trace = outer
            run.chain.pop()
            return self._handed_on(result, run) if type(result) is handing else result

        return rule


def _blank_entry(routine: Routine) -> RuleStep:
    blank: RuleStep = {"step": "rule", "name": routine.name, "title": routine.title, "steps": [], "result": ""}
    add_origin(blank, placed(routine.origin))
    return blank


def _titles(frame: Frame, slots: list[int]) -> list[str]:
    found = []
    for slot in slots:
        if type(thing := _unwatched(frame, slot)) is Thing:
            found.append(thing.own_title or thing.title)
    return found


def _mark_unnamed(entry: RuleStep, rows: set[str]) -> None:
    for step in entry["steps"]:
        if step["step"] == "row" and step["name"] in rows:
            step["unnamed"] = True


def _came_to_anything(run: Run, told: int, changed: int) -> bool:
    """Whether anything has been said or left changed since the trace and the journal were so long."""
    return bool(run.changes(changed)) or any(entry["step"] == "say" for entry in entries(run.trace[told:]))
