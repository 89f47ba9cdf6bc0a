"""Finds the rows that are only a table's name, where nothing shows that a name was meant."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain

from throwbook.base.nodes import walk
from throwbook.base.problems import Report
from throwbook.packs.layered import Layered, Links
from throwbook.program import code
from throwbook.program.definitions import Definition, Program, Routine
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of


class BareRows:
    def __init__(self, program: Program, fresh: Mapping[str, Definition], kept: Mapping[str, Links]) -> None:
        self.program, self.fresh, self.kept = program, fresh, kept

    def check(self, written: Mapping[str, Layered], once_used: Iterable[str], report: Report) -> None:
        """A table that was left alone may have lost the rule that tested its result."""
        names, program = self.program.names, self.program
        called = (id_ for id_ in once_used if id_.startswith("rule/") and id_ in self.kept)
        for id_ in dict.fromkeys(chain(self.fresh, *map(program.givers, sorted(called)))):
            if id_ not in written or names.headings[id_].sort != "table":
                continue
            for row in body_of(written[id_].definition):
                if type(row) is tree.Row and not (row.text or row.body) and self._is_a_slip(row, id_):
                    advice = f"To roll it, indent `result {row.name}()` under the row."
                    message = f"As a row, {row.name} is only a name: the table {row.name} is not rolled."
                    report.warn(
                        "only-a-name", message, row.at, advice=f"{advice} Otherwise give the row a text in quotes."
                    )

    def _is_a_slip(self, row: tree.Row, table: str) -> bool:
        candidates = self.program.names.candidates("rule", row.name, row.at.pack)
        namesakes = {each.id for each in candidates if each.sort == "table" and not each.removed_by} - {table}
        return bool(namesakes) and not any(
            _tests_a_result(caller) and (namesakes.intersection(caller.uses) or _mentions(caller, row.name.lower()))
            for caller in self._given_the_result(table)
        )

    def _given_the_result(self, table: str) -> Iterator[Routine]:
        """Those that roll it, or roll a rule that hands its result on."""
        givers = [table]
        for giver in givers:
            for id_ in self._users.get(giver, ()):
                if isinstance(caller := self.program.definitions[id_], Routine):
                    yield caller
                    if id_ not in givers and table in self.program.givers(id_):
                        givers.append(id_)

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        users: dict[str, list[str]] = {}
        for id_, each in (*self.fresh.items(), *self.kept.items()):
            for used in each.uses:
                users.setdefault(used, []).append(id_)
        return users


def _tests_a_result(routine: Routine) -> bool:
    return any(isinstance(node, code.Convert) and node.to == "name" for node in walk(*routine.body))


def _mentions(routine: Routine, name: str) -> bool:
    constants = (node.value for node in walk(*routine.body) if isinstance(node, code.Const))
    return any(name in (each if isinstance(each, tuple) else (each,)) for each in constants)
