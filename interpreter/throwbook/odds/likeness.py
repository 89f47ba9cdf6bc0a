"""Finds the plans that do the same to things that are alike, so that the odds of one can serve for all."""

from collections.abc import Hashable
from operator import attrgetter
from typing import NamedTuple

from throwbook.base.nodes import Alike, Node
from throwbook.odds.liveness import Plan
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.definitions import Program
from throwbook.program.values import Thing

_ONLY_FOR_MESSAGES = ("at", "origin")


class Shape(NamedTuple):
    number: int
    """The same for routines that differ only in which things they name."""
    things: tuple[Thing, ...]
    """Those that it names, in the order in which it first does."""


class _Unlike(Exception):
    pass


def first_alike(whole: Plan, program: Program, budget: Budget) -> dict[Plan, Plan]:
    """For each plan that leaves no change behind, one with the same odds when all things are as they start."""
    likeness, firsts = _Likeness(program, budget), dict[Hashable, Plan]()
    plans = sorted((each for each in whole.reached() if each.uncertain and not each.at_exit), key=attrgetter("id"))
    keys = ((plan, likeness.of(plan.id)) for plan in plans if plan is not whole and plan.routine.type.sort != "kind")
    return {plan: firsts.setdefault((key, plan.wanted), plan) for plan, key in keys if key is not None}


class _Likeness:
    def __init__(self, program: Program, budget: Budget) -> None:
        self.program, self.budget = program, budget
        self._shapes: dict[str, Shape | None] = {}
        self._numbers: dict[Hashable, int] = {}

    def of(self, routine: str) -> Hashable:
        """None, if it may tell its things from others that have the same fields."""
        if (shape := self._shape(routine)) is None:
            return None
        places = {thing: place for place, thing in enumerate(shape.things)}
        found, things = list[Hashable](), list(shape.things)
        for thing in things:
            self.budget.spend(len(thing.fields))
            held = self._plain([*thing.fields.items()], places)
            found.append((thing.kind, thing.preset, thing.absent, held))
            things += list(places)[len(things) :] if len(places) > len(things) else ()
        return shape.number, *found

    def _shape(self, id_: str) -> Shape | None:
        if id_ not in self._shapes:
            self._shapes[id_] = None
            routine, places = self.program.routines[id_], dict[Thing, int]()
            try:
                body = self._plain((len(routine.inputs), routine.body), places)
            except _Unlike:
                return None
            self._shapes[id_] = Shape(self._numbers.setdefault(body, len(self._numbers)), tuple(places))
        return self._shapes[id_]

    def _plain(self, value: object, places: dict[Thing, int]) -> Hashable:
        """With each thing as its place among those met so far."""
        if isinstance(value, (list, tuple)):
            return tuple([self._plain(item, places) for item in value])
        if isinstance(value, Thing):
            return Thing, places.setdefault(value, len(places))
        if not isinstance(value, Node) or isinstance(value, Alike):
            return type(value), value
        if isinstance(value, (code.Every, code.New)) or (type(value) is code.Convert and value.to != "name"):
            raise _Unlike
        fields = [(name, each) for name, each in vars(value).items() if name not in _ONLY_FOR_MESSAGES]
        self.budget.spend(3)
        if isinstance(value, (code.Call, code.Apply)):
            if (callee := self._shape(value.routine)) is None:
                raise _Unlike
            fields = [(name, callee if name == "routine" else each) for name, each in fields]
        return type(value), *[(name, self._plain(each, places)) for name, each in fields]
