"""Finds the presets and new things that lack a field which has no default."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.nodes import find_all
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.compile.lints.findings import Findings
from throwbook.program import code
from throwbook.program.code import Declared, Expr
from throwbook.program.definitions import Definition, Kind, Preset, Program, Routine
from throwbook.program.types import name_in

_MOST_FOLLOWED = 100


class _Need(NamedTuple):
    path: tuple[str, ...]
    field: Declared
    preset: str = ""
    """The innermost preset that lacks it."""


class NeededFields:
    def __init__(self, program: Program, faulty: set[str], report: Report) -> None:
        self.program, self.faulty, self.report = program, faulty, report
        self._needs: dict[str, list[_Need]] = {}
        self._told: set[tuple[str, Span]] = set()
        """The presets and fields of the errors so far."""
        self._nesting = 0

    def check_rule(self, routine: Routine, flow: Findings) -> None:
        """Whoever rolls a rule can complete the default of an input, and nothing can complete any other thing."""
        defaults = [each.default for each in routine.inputs if each.default] if flow.made else []
        in_defaults = {new.at for new in find_all(code.New, *defaults)} if defaults else ()
        for new in flow.made:
            if new.at in in_defaults:
                self._check_new(new)
            else:
                self._stops(list(self._of_value(new)), f"this {name_in(new.base)}", new.at)
        for call in flow.calls:
            for declared, argument in zip(self.program.routines[call.routine].inputs, call.arguments, strict=False):
                left_out = type(argument) is code.Const and argument.value is None
                if left_out and declared.default and declared.type.sort == "kind":
                    self._stops(list(self._of_value(declared.default)), f"the {declared.name} of this call", call.at)

    def check_the_rest(self, definitions: Mapping[str, Definition], other_bases: Iterable[str]) -> None:
        bases = {*other_bases, *(each.base for each in definitions.values() if isinstance(each, Preset))}
        by_overlays: dict[Span, tuple[str, list[str]]] = {}
        for id_, each in definitions.items():
            if isinstance(each, Kind):
                self._check_news(field.default for field in each.fields)
            elif isinstance(each, Preset) and id_ not in bases:
                heading, own = self.program.names.headings[id_], []
                for need in self._of(id_):
                    if need.preset != id_ or (id_, need.field.at) in self._told:
                        continue
                    if self._is_unforeseen(need, heading.at):
                        by_overlays.setdefault(need.field.at, (need.field.name, []))[1].append(heading.name)
                    else:
                        own.append(need)
                if own:
                    self._warn(heading.name, own, heading.at)
        for at, (name, presets) in by_overlays.items():
            message = f"{name} has no default, and is not given by {listed(dict.fromkeys(presets))}."
            self.report.warn("missing-field", message, at)

    def _check_news(self, values: Iterable[Expr | None]) -> None:
        for new in find_all(code.New, *(each for each in values if each)):
            self._check_new(new)

    def _check_new(self, new: code.New) -> None:
        if new.count is None and new.base.startswith("type/") and (needs := self._of(new.base)):
            self._warn(f"A new {name_in(new.base)}", needs, new.at)

    def _warn(self, what: str, needs: list[_Need], at: Span) -> None:
        message = f"{what} has no value for {_paths(needs)}, which will have to be given each time that it is used."
        self.report.warn("missing-field", message, at, [needs[0].field.at])

    def _stops(self, needs: list[_Need], what: str, at: Span) -> None:
        if needs:
            self._told.update((need.preset, need.field.at) for need in needs)
            places = [needs[0].field.at, at] if self._is_unforeseen(needs[0], at) else [at, needs[0].field.at]
            message = f"Nothing gives {what} a value for {_paths(needs)}, and there is no default."
            self.report.error("missing-field", message, places[0], places[1:])

    def _is_unforeseen(self, need: _Need, at: Span) -> bool:
        """An overlay's line is blamed, since its author can mend it."""
        return not self.program.names.builds_on(at.pack, need.field.at.pack) and self.program.names.sees(
            need.field.at.pack, at.pack
        )

    def _of(self, base: str) -> list[_Need]:
        """A thing that holds itself is reported when it is made."""
        if base not in self._needs and base and base not in self.faulty:
            if self._nesting > limits.THING_NESTING + limits.DEFINITION_CHAIN:
                return []
            self._needs[base] = []
            self._nesting += 1
            needs = self._of_preset(base) if base.startswith("preset/") else self._of_kind(base)
            self._needs[base] = list(islice(needs, _MOST_FOLLOWED))
            self._nesting -= 1
        return self._needs.get(base, [])

    def _of_kind(self, id_: str) -> Iterator[_Need]:
        for field in self.program.kinds[id_].fields:
            if field.default:
                yield from _under((field.name,), self._of_value(field.default))
            elif not field.optional and field.type.is_a("kind"):
                yield from _under((field.name,), self._of(field.type.id))
            elif not field.optional and field.type.single:
                yield _Need((field.name,), field)

    def _of_preset(self, id_: str) -> Iterator[_Need]:
        preset = self.program.presets[id_]
        given = {tuple(setting.path) for setting in preset.settings}

        def is_given(need: _Need, below: int) -> bool:
            return any(need.path[:end] in given for end in range(below + 1, len(need.path) + 1))

        for need in self._of(preset.base or preset.kind):
            if not is_given(need, 0):
                yield need._replace(preset=id_) if need.preset in ("", preset.base) else need
        for setting in preset.settings:
            for need in _under(tuple(setting.path), self._of_value(setting.value)):
                if not is_given(need, len(setting.path)):
                    yield need._replace(preset=need.preset or id_)

    def _of_value(self, value: Expr) -> Iterator[_Need]:
        if isinstance(value, code.ListOf):
            for place, item in enumerate(value.items, 1):
                yield from _under((str(place),), self._of_value(item))
        elif isinstance(value, code.New) and value.count is None:
            yield from self._of(value.base)
        elif isinstance(value, code.New) and (needs := self._of(value.base)):
            for place in range(1, min(value.count or 0, _MOST_FOLLOWED // len(needs)) + 1):
                yield from _under((str(place),), needs)


def _under(path: tuple[str, ...], needs: Iterable[_Need]) -> Iterator[_Need]:
    return (need._replace(path=(*path, *need.path)) for need in needs)


def _paths(needs: Iterable[_Need]) -> str:
    return listed(".".join(need.path) for need in needs)
