"""Answers one question about one rule with exact fractions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.tree import Node, walk
from throwbook.odds.calls import Calls, NotLinear
from throwbook.odds.exact import Stop
from throwbook.odds.relevance import NOTHING, Live, Plan, Planner, Reads
from throwbook.odds.world import UNCHANGED, Cell, Chances, State, TooMuchWork, World, add, arithmetic_work
from throwbook.runtime.program import Program
from throwbook.runtime.things import Frame, Missing, as_text

_DEPTHS = (1, 2, 4, 6, 8, 12, 16, 32, limits.CALL_DEPTH)
_NEGLIGIBLE = Fraction(1, 10**12)


@dataclass(frozen=True)
class Odds:
    """The chances, the refusals and what is unresolved add up to 1."""

    chances: dict[Any, Fraction]
    refusals: dict[str, Fraction] = field(default_factory=dict)
    unresolved: Fraction = Fraction(0)
    """The chance of rolls that lead back to themselves further than could be followed."""

    @property
    def mean(self) -> Fraction | None:
        """For numbers: the mean over the rolls that are not refused. None if any is unresolved."""
        if self.unresolved or not self.chances or any(type(value) is not int for value in self.chances):
            return None
        return Fraction(sum(value * chance for value, chance in self.chances.items()), 1) / sum(self.chances.values())

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {"odds": {as_text(value): str(chance) for value, chance in self.chances.items()}}
        if self.mean is not None:
            found["mean"] = str(self.mean)
        if self.refusals:
            found["refusals"] = {reason: str(chance) for reason, chance in self.refusals.items()}
        return {**found, "unresolved": str(self.unresolved)} if self.unresolved else found


def in_order(chances: dict[Any, Any], ranks: dict[str, int] | None) -> dict[Any, Any]:
    """Numbers upwards, the members of a scale in its order, and other names likeliest first."""

    def position(value: Any) -> tuple[Any, ...]:
        if type(value) is int:
            return 0, value
        return (1, ranks[value]) if ranks else (1, -chances[value], as_text(value))

    return {value: chances[value] for value in sorted(chances, key=position)}


def exact_odds(program: Program, reads: Reads, rule: str, frame: Frame, question: Node | None, dm: int) -> Odds:
    world = World(reads, dm)
    start: State = tuple(frame), UNCHANGED
    try:
        watched, live = _asked_about(question, program, world, rule, start) if question else (set(), NOTHING)
        wants_result = not question or len(frame) in live
        planner = Planner(program, reads, frozenset(cell[2] for cell in watched), bool(dm), world.work)
        plan = planner.settled(rule, live, wants_result)
        try:
            return _odds(Calls(program, world, watched, None), plan, start, question)
        except NotLinear:
            return _deepest(lambda depth: _odds(Calls(program, world, watched, depth), plan, start, question))
    except (TooMuchWork, RecursionError):
        budget = f"the limit of {limits.ODDS_WORK:,} units of work"
        fail("too-much-work", f"An exact answer needs more than {budget}. Estimate it with `throwbook simulate`.")


def _deepest(follow_to: Callable[[int], Odds]) -> Odds:
    """Follows the loops deeper and deeper, until little is unresolved or the budget is spent."""
    best = follow_to(_DEPTHS[0])
    try:
        for depth in _DEPTHS[1:]:
            best = best if best.unresolved < _NEGLIGIBLE else follow_to(depth)
    except (TooMuchWork, RecursionError):
        if 2 * best.unresolved > 1:
            raise
    return best


def _asked_about(question: Node, program: Program, world: World, rule: str, start: State) -> tuple[set[Cell], Live]:
    """The cells that the question names outright, and whatever else it reads."""
    cells: dict[int, Cell] = {}
    for node in walk(question["value"]):
        if node["op"] == "field" and _is_fixed(node["of"], start[0]):
            try:
                thing = world.evaluate(program.compiler(rule)(node["of"]), start)
            except Missing:
                continue
            cells[id(node)] = thing, node["name"], node["name"]
    return set(cells.values()), world.reads.besides(question["value"], lambda node: id(node) in cells)


def _is_fixed(node: Node, slots: tuple[Any, ...]) -> bool:
    """Whether this names the same thing before and after the roll."""
    if node["op"] == "field" or (node["op"] == "item" and node["key"]["op"] == "constant"):
        return _is_fixed(node["of"], slots)
    return bool(node["op"] == "slot" and node["slot"] < len(slots) and slots[node["slot"]] is not None)


def _odds(calls: Calls, plan: Plan, start: State, question: Node | None) -> Odds:
    chances: Chances = {}
    stops: Chances = {}
    program = calls.program
    asked = question and program.compiler(plan.rule)(question["value"])
    for ((slots, heap), result), chance in calls.exits(plan, start).items():
        if isinstance(result, Stop):
            add(stops, result.reason, chance)
        elif question and asked:
            add(chances, calls.world.evaluate(asked, ((*slots, result, *[None] * question["size"]), heap)), chance)
        else:
            add(chances, result, chance)
    calls.world.work(
        arithmetic_work(math.lcm(*(each.denominator for each in (*chances.values(), *stops.values()))).bit_length())
    )
    unresolved = stops.pop(None, Fraction(0))
    return Odds(in_order(chances, ranks_for(program, plan.rule, question)), stops, unresolved)


def ranks_for(program: Program, rule: str, question: Node | None) -> dict[str, int] | None:
    sort, scale, *_ = (question or program.codes[rule])["type"]
    return program.ranks[scale] if sort == "scale" else None
