"""Finds the lines that a `result` above them keeps from running."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.packs.layered import Layered
from throwbook.packs.names import Names
from throwbook.packs.slots import key_of
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of, lines_in

_NOT_RUN_IN_TURN = frozenset((tree.Given, tree.Helper, tree.Modifier, tree.Include, tree.Limit, tree.Settle))
_BLOCKS = (tree.Row, tree.On)
_RUN_AFTER = (tree.Let, tree.Ask, tree.Require, tree.Refuse)
_RUN_BEFORE = (tree.Throw, tree.Roll, tree.Step, tree.Result, tree.Row)
_RESULTS_SHOWN = 3


class _Exit(NamedTuple):
    at: Span
    """A `result` line."""
    by: Span | None
    """The overlay's line that put it, or a block around it, in the rule."""


class _Exits(NamedTuple):
    """The `result` lines in some steps: the first of each pack, and of each overlay."""

    lines: Sequence[_Exit] = ()
    always: bool = False


_NO_EXITS = _Exits()


def check_dead_lines(rule: Layered, names: Names, report: Report) -> None:
    body = body_of(rule.definition)
    if _goes_on_after_a_result(body):
        _DeadLines(rule, names, report).block(body, rule.definition.changed_by, at_top=True)


class _DeadLines:
    def __init__(self, rule: Layered, names: Names, report: Report) -> None:
        self.rule, self.name, self.names, self.report = rule, rule.definition.name, names, report
        self.removed_row = [each.by for each in rule.removed if isinstance(each.part, tree.Row)][:1]

    def block(self, parts: Sequence[tree.Part], by: Span | None, at_top: bool = False) -> _Exits:
        """Reports the first line that never runs, and those of overlays that sometimes do not."""
        exits: dict[str, _Exit] = {}
        last, ended = _NO_EXITS, False
        place: tree.Part | None = None
        for turn in _turns(parts):
            first = turn[0]
            if last.always:
                if self._never_runs(first, first.changed_by or by, last, place):
                    break
            elif first.added and exits and not isinstance(first, _BLOCKS):
                self._may_be_skipped(first, list(exits.values()), last, place)
            last = self._turn(turn, by)
            ended |= last.always
            if self.rule.amended_by and at_top and not exits and _is_a_place(first):
                place = first
            for each in last.lines:
                exits.setdefault(each.by.pack if each.by else "", each)
        return _Exits(list(exits.values()), ended)

    def _turn(self, turn: Sequence[tree.Part], by: Span | None) -> _Exits:
        first, last = turn[0], turn[-1]
        if isinstance(first, tree.Result):
            return _Exits([_Exit(first.at, first.changed_by or by)], True)
        if len(turn) == 1 and not body_of(first):
            return _NO_EXITS
        inner = [self.block(body, part.changed_by or by) for part in turn if (body := body_of(part))]
        match first:
            case tree.Row() | tree.Step():
                one_runs = True
            case tree.On():
                one_runs = len(turn) == 2
            case tree.Repeat(tree.Number(count)):
                one_runs = count > 0
            case _:
                one_runs = isinstance(last, tree.Else) and last.condition is None
        always = one_runs and len(inner) == len(turn) and all(each.always for each in inner)
        return _Exits([line for each in inner for line in each.lines], always)

    def _never_runs(
        self,
        line: tree.Part,
        by: Span | None,
        last: _Exits,
        place: tree.Part | None,
    ) -> bool:
        """Whether that is the fault of whoever wrote the line. A house rule may mean to cut a rule short."""
        unforeseen = [each.at for each in last.lines if each.by and not (by and self._knows(by, each.by))]
        unforeseen += () if by else self.removed_row
        if unforeseen:
            message = f"With this, {self.name} always has its result before line {line.at.line} of {line.at.file}."
            advice = "If that is meant, remove or replace what no longer runs. If not, put the `result` under an `if`."
            self.report.warn("never-runs", message, unforeseen[0], [line.at], advice)
            return False
        advice = _advice(line, place) if line.added else ""
        message = f"This never runs, because {self.name} always has its result by then."
        self.report.error("never-runs", message, line.at, [each.at for each in last.lines[:_RESULTS_SHOWN]], advice)
        return True

    def _knows(self, overlay: Span, other: Span) -> bool:
        return self.names.builds_on(overlay.pack, other.pack)

    def _may_be_skipped(
        self,
        line: tree.Part,
        exits: Sequence[_Exit],
        last: _Exits,
        place: tree.Part | None,
    ) -> None:
        # Whoever names a place knows what comes before it, and whoever adds a `result` knows of that.
        unseen = {"": exits, "before": (), "after": last.lines}[line.placed]
        places = [each.at for each in unseen if not each.by or each.by.pack != line.at.pack]
        if places and not isinstance(line, tree.Result):
            message = f"This does not run when {self.name} has its result earlier, as it sometimes does."
            advice = _advice(line, place)
            self.report.warn("sometimes-skipped", message, line.at, places[:_RESULTS_SHOWN], advice)


def _goes_on_after_a_result(parts: Sequence[tree.Part]) -> bool:
    """A quick look, which most rules fail: whether any line may have its turn after a `result`."""
    last = len(parts) - 1
    # Rows, and `on` blocks, have one turn between them.
    while last > 0 and isinstance(parts[last], _BLOCKS) and isinstance(parts[last - 1], _BLOCKS):
        last -= 1
    for part in parts[:last]:
        if isinstance(part, (tree.Result, tree.Row, tree.On)) or (body_of(part) and _has_a_result(part)):
            return True
    return any(map(_goes_on_after_a_result, filter(None, map(body_of, parts[last:]))))


@lru_cache(maxsize=1_000)
def _has_a_result(part: tree.Part) -> bool:
    return tree.Result in map(type, lines_in(part))


def _is_a_place(part: tree.Part) -> bool:
    """Whether a step that is put beside it runs before it, or before anything that follows it."""
    if isinstance(part, tree.Row):
        return part.range is None
    return isinstance(part, _RUN_AFTER + _RUN_BEFORE) and bool(key_of(part).name)


def _advice(line: tree.Part, place: tree.Part | None) -> str:
    if place is None:
        return "Replace the part that holds the `result`, and write this above it."
    name, side = (
        line.name if isinstance(line, tree.Step) else "NAME",
        "after" if isinstance(place, _RUN_AFTER) else "before",
    )
    return f"Give it a place before any result: `add step {name} {side} {key_of(place).name}`."


def _turns(parts: Sequence[tree.Part]) -> list[list[tree.Part]]:
    """What runs as one: a line, an `if` with its `else` lines, or all the rows or `on` blocks, where the first is."""
    turns: list[list[tree.Part]] = []
    blocks: list[tree.Part] = []
    for part in parts:
        if isinstance(part, _BLOCKS):
            turns += () if blocks else (blocks,)
            blocks.append(part)
        elif type(part) is tree.Else and turns:
            turns[-1].append(part)
        elif type(part) not in _NOT_RUN_IN_TURN:
            turns.append([part])
    return turns
