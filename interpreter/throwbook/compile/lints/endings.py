"""Finds the rules that lead back to themselves whatever the dice show."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import assert_never

from throwbook.base.problems import Report
from throwbook.program import code, marks
from throwbook.program.code import Stmt
from throwbook.program.definitions import Routine


class _Rest:
    """The statements that are left in a block, and what follows it. Many ways may reach it, and the first goes on."""

    def __init__(self, routine: str, statements: Iterator[Stmt], after: "_Rest | None") -> None:
        self.routine, self.statements, self.after = routine, statements, after
        self.reached = False


def check_endings(routines: Mapping[str, Routine], doubtful: Collection[str], report: Report) -> None:
    """Follows each statement once. A way stops at a call until the rule that it calls is known to end."""
    ending = set(doubtful)
    for id_, routine in routines.items():
        if routine.sort == "formula" or all(used in ending or used not in routines for used in routine.uses):
            ending.add(id_)
    waiting = [_Rest(id_, iter(routine.body), None) for id_, routine in routines.items() if id_ not in ending]
    stopped_by: dict[str, list[_Rest]] = {}
    stops: dict[str, list[code.Call]] = {}
    while waiting:
        rest = waiting.pop()
        if rest.reached or rest.routine in ending:
            continue
        rest.reached = True
        statement = next(rest.statements, None)
        onward = _Rest(rest.routine, rest.statements, rest.after)
        if statement is None and rest.after:
            waiting.append(rest.after)
        elif statement is None or isinstance(statement, (code.Return, code.Refuse)):
            ending.add(rest.routine)
            waiting += stopped_by.pop(rest.routine, ())
        elif isinstance(statement, code.Call):
            onward = _Rest(rest.routine, iter(()), None) if statement.hands_on else onward
            stops.setdefault(rest.routine, []).append(statement)
            (waiting if statement.routine in ending else stopped_by.setdefault(statement.routine, [])).append(onward)
        else:
            waiting += [_Rest(rest.routine, iter(block), onward) for block in reversed(_ways(statement))]
    endless = {
        id_: next(call for call in calls if call.routine not in ending)
        for id_, calls in stops.items()
        if id_ not in ending
    }
    _report_loops(endless, routines, report)


def _ways(
    statement: code.Assign | code.Store | code.Draw | code.Branch | code.Loop | code.While | code.Note,
) -> Sequence[Sequence[Stmt]]:
    match statement:
        case code.Branch():
            return [arm.body for arm in statement.arms]
        case code.Loop(items=code.Binary("to", code.Const(int(first)), code.Const(int(last)))) if first <= last:
            return [statement.body]
        case code.Loop() | code.While():
            return [statement.body, ()]
        case code.Note(marks.Threw(again=True)) | code.Assign() | code.Store() | code.Draw():
            return [()]
        case code.Note():
            return [statement.body]
        case _:
            assert_never(statement)


def _report_loops(endless: Mapping[str, code.Call], routines: Mapping[str, Routine], report: Report) -> None:
    """One problem for each loop, and none for the rules that only lead into one."""
    seen: set[str] = set()
    for id_ in sorted(endless, key=lambda each: routines[each].origin.at):
        trail: list[str] = []
        while id_ not in seen:
            seen.add(id_)
            trail.append(id_)
            id_ = endless[id_].routine
        if id_ in trail:
            loop = trail[trail.index(id_) :]
            chain = " > ".join(routines[each].name for each in [*loop[:20], id_])
            places = [endless[each].at for each in loop[:5]]
            report.error("never-ends", f"{routines[id_].name} can never end: {chain}.", places[0], places[1:])
