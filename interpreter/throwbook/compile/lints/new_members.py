"""Finds the rules that go through the members of a scale, and were written before an overlay added one."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from throwbook.base.nodes import walk
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.packs.layered import Layered
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import Program, Routine
from throwbook.syntax import tree


class _Grown(NamedTuple):
    name: str
    old: frozenset[str]
    new: list[tree.Member]


class _Tested(NamedTuple):
    """What one value is compared with, all through a routine."""

    at: Span
    names: dict[str, None]


def check_new_members(
    program: Program, written: Mapping[str, Layered], routines: Iterable[Routine], report: Report
) -> None:
    scales: dict[str, list[_Grown]] = {}
    for each in [written[id_] for id_ in written if id_.startswith("type/")]:
        if each.amended_by and isinstance(scale := each.definition, tree.Scale):
            old = frozenset(member.name for member in scale.body if not member.added)
            grown = _Grown(scale.name, old, [member for member in scale.body if member.added])
            for name in old if grown.new else ():
                scales.setdefault(name, []).append(grown)
    for routine in routines if scales else ():
        tested, with_else = _tests(routine)
        for subject, (at, names) in tested.items():
            for grown in scales.get(next(iter(names)), ()):
                named = len(grown.old.intersection(names))
                # A rule that picks out a member or two, among many, is right to say nothing of the others.
                goes_through = named * 2 >= len(grown.old) and (named > 1 or subject in with_else)
                for member in grown.new if goes_through and _fits(names, grown) else ():
                    if member.name not in names and not program.names.builds_on(at.pack, member.at.pack):
                        message = (
                            f"{_what(routine)} tests for {listed(names, 'and')}, "
                            f"and says nothing of the new {grown.name} {member.name}."
                        )
                        report.warn("passed-over", message, member.at, [at])


def _fits(names: Iterable[str], grown: _Grown) -> bool:
    return {name for name in names if name not in grown.old} <= {member.name for member in grown.new}


def _what(routine: Routine) -> str:
    return routine.name if routine.id.startswith("rule/") else f"A line of {routine.name}"


@lru_cache(maxsize=1_000)
def _tests(routine: Routine) -> tuple[dict[str, _Tested], set[str]]:
    """By the value that is tested. Then those values whose test has an `else`."""
    tested: dict[str, _Tested] = {}
    with_else: set[str] = set()
    for node in walk(*routine.body):
        match node:
            case code.Binary():
                for subject, name in _compared(node):
                    tested.setdefault(subject, _Tested(node.at, {})).names[name] = None
            case code.Branch(test, [code.Arm([_, *_]), _]) | code.Choose(test, code.Const(str()), _):
                with_else.update(subject for subject, _ in _compared(test))
            case code.Choose(test, code.Const(int(then)), code.Const()) if not isinstance(then, bool):
                with_else.update(subject for subject, _ in _compared(test))
    return tested, with_else


def _compared(test: Expr) -> Iterator[tuple[str, str]]:
    match test:
        case code.Binary("is" | "is not" | "is one of", subject, code.Const(value)) | code.Binary(
            "is" | "is not", code.Const(value), subject
        ):
            names = [name for name in (value if isinstance(value, tuple) else (value,)) if isinstance(name, str)]
            # A rule's result is compared by its name, and belongs to no scale.
            if names and not isinstance(subject, code.Convert):
                key = repr(subject)
                yield from ((key, name) for name in names)
