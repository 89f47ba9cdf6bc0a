"""Turns expressions into closures."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import Protocol, TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import fail
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import Program
from throwbook.program.dice import ENDLESS, DiceSum
from throwbook.program.operators import DIVISIONS, LIMITED, ON_LISTS, OPERATORS, Impossible, within_limit
from throwbook.program.values import Thing, Value, Worded, spoken
from throwbook.runtime import notes
from throwbook.runtime.run import Evaluate, Frame, Missing, Run

GetNumber: TypeAlias = Callable[[Frame, Run], int]
GetText: TypeAlias = Callable[[Frame, Run], str]
GetThing: TypeAlias = Callable[[Frame, Run], Thing]
GetList: TypeAlias = Callable[[Frame, Run], Sequence[Value]]
GetDice: TypeAlias = Callable[[Frame, Run], DiceSum]

_LETTERS_A_STEP = 4


class Host(Protocol):
    """What closures need of the machine that runs them."""

    program: Program
    traced: bool
    callable: dict[str, Evaluate]
    """Each routine, which takes a list of its arguments."""

    def make(self, new: code.New, run: Run) -> Value: ...


class Expressions:
    """The compiler has checked every type, so the casts here cost nothing and cannot fail."""

    def __init__(self, host: Host) -> None:
        self.host, self.program = host, host.program
        self.weight = 0
        """Grows by the steps that each thing compiled counts as."""

    def number(self, node: Expr) -> GetNumber:
        return cast(GetNumber, self.value(node))

    def text(self, node: Expr) -> GetText:
        return cast(GetText, self.value(node))

    def thing(self, node: Expr) -> GetThing:
        return cast(GetThing, self.value(node))

    def items(self, node: Expr) -> GetList:
        return cast(GetList, self.value(node))

    def dice(self, node: Expr) -> GetDice:
        return cast(GetDice, self.value(node))

    def arguments(self, nodes: Sequence[Expr]) -> Callable[[Frame, Run], Frame]:
        values = [self.value(node) for node in nodes]
        if len(values) == 2:
            first, second = values
            return lambda frame, run: [first(frame, run), second(frame, run)]
        if len(values) == 1:
            only = values[0]
            return lambda frame, run: [only(frame, run)]
        return lambda frame, run: [value(frame, run) for value in values]

    def value(self, node: Expr) -> Evaluate:
        self.weight += 1
        match node:
            case code.Const(constant):
                self.weight += len(constant) // 100 if isinstance(constant, str) else 0
                return lambda frame, run: constant
            case code.Slot(slot, optional):
                return self._optional_slot(node) if optional else lambda frame, run: frame[slot]
            case code.Field():
                return self._field(node)
            case code.Binary():
                return self._binary(node)
            case code.Choose():
                return self._choose(node)
            case code.Noted(mark, value, details):
                if not self.host.traced:
                    return self.value(value)
                return notes.noting(mark, self.value(value), self.arguments(details), self)
            case code.Apply(routine, arguments):
                routines, given = self.host.callable, self.arguments(arguments)
                return lambda frame, run: routines[routine](given(frame, run), run)
            case code.Entry():
                return self._entry(node)
            case code.Item():
                return self._item(node)
            case code.Total():
                return self._total(node)
            case code.Otherwise():
                return self._otherwise(node)
            case code.Summary():
                return self._summary(node)
            case code.Convert("scene name", of):
                named = self.thing(of)
                return lambda frame, run: named(frame, run).name
            case code.Convert(to, of):
                convert, source = _CONVERSIONS[to], self.value(of)
                return lambda frame, run: convert(source(frame, run))
            case code.OnScale():
                return self._on_scale(node)
            case code.Bounded():
                return self._bounded(node)
            case code.Text():
                return self._text(node)
            case code.ListOf(items):
                listed = self.arguments(items)
                return lambda frame, run: tuple(listed(frame, run))
            case code.Subset(things, tests):
                pairs = [(item, self.value(test)) for item, test in zip(things, tests, strict=True)]
                return lambda frame, run: tuple([item for item, test in pairs if test(frame, run)])
            case code.Through():
                return self._through(node)
            case code.New():
                return self._new(node)
            case code.Every():
                return self._every(node)
            case code.MadeFrom(of, preset):
                thing, lineage = self.thing(of), self.program.lineage
                return lambda frame, run: preset in lineage(thing(frame, run).preset)
            case code.MakeDice():
                return self._make_dice(node)
            case code.RowFor():
                find, total = row_finder(node), self.number(node.of)
                return lambda frame, run: find(total(frame, run))
            case code.RefereeDM():
                return lambda frame, run: run.dm and run.take_dm()
            case _:
                assert_never(node)

    def _optional_slot(self, node: code.Slot) -> Evaluate:
        slot = node.slot

        def read(frame: Frame, run: Run) -> Value:
            if (value := frame[slot]) is None:
                raise Missing(node.optional, node.at)
            return value

        return read

    def _field(self, node: code.Field) -> Evaluate:
        of, name = self.thing(node.of), node.name
        if not node.optional and isinstance(node.of, code.Slot) and not node.of.optional:
            slot = node.of.slot
            in_slot: Callable[[list[Thing], Run], Value] = lambda frame, run: frame[slot].fields[name]  # noqa: E731
            return cast(Evaluate, in_slot)

        def read(frame: Frame, run: Run) -> Value:
            if (value := (thing := of(frame, run)).fields[name]) is None:
                raise Missing(name, node.at, thing)
            return value

        return read

    def _entry(self, node: code.Entry) -> Evaluate:
        of, key, strict = self.thing(node.of), self.text(node.key), node.absent == "unknown"

        def read(frame: Frame, run: Run) -> Value:
            keyed, name = of(frame, run), key(frame, run)
            if (value := keyed.fields.get(name)) is not None:
                return value
            if strict or keyed.absent is None:
                raise Missing(name, node.at, keyed)
            return keyed.absent

        return read

    def _item(self, node: code.Item) -> Evaluate:
        of, key = self.items(node.of), self.number(node.place)

        def read(frame: Frame, run: Run) -> Value:
            items, place = of(frame, run), key(frame, run)
            if not 0 < place <= len(items):
                raise Missing(f"{node.text}, and that list has {len(items)}", node.at, givable=False)
            return items[place - 1]

        return read

    def _binary(self, node: code.Binary) -> Evaluate:
        apply, left, right = OPERATORS[node.operator], self.value(node.left), self.value(node.right)
        on_list = node.operator in ON_LISTS

        def carefully(frame: Frame, run: Run) -> Value:
            first, second = left(frame, run), right(frame, run)
            if on_list:
                run.spend(sum(len(side) for side in (first, second) if isinstance(side, tuple)) // 10, node.at)
            try:
                return apply(first, second)
            except Impossible as fault:
                fail(fault.code, fault.message, node.at)

        if on_list or node.operator in DIVISIONS or node.operator in LIMITED:
            return carefully
        match node.left, node.right:
            case code.Slot(slot, ""), code.Const(constant):
                return lambda frame, run: apply(frame[slot], constant)
            case code.Slot(slot, ""), code.Slot(other, ""):
                return lambda frame, run: apply(frame[slot], frame[other])
            case _, code.Const(constant):
                return lambda frame, run: apply(left(frame, run), constant)
        return lambda frame, run: apply(left(frame, run), right(frame, run))

    def _total(self, node: code.Total) -> Evaluate:
        terms = [self.number(term) for term in node.terms]
        if len(terms) == 2:
            first, second = terms
            return lambda frame, run: first(frame, run) + second(frame, run)

        def add_up(frame: Frame, run: Run) -> int:
            total = 0
            for term in terms:
                total += term(frame, run)
            return total

        return add_up

    def _choose(self, node: code.Choose) -> Evaluate:
        test, then, otherwise = self.value(node.test), self.value(node.then), self.value(node.otherwise)
        match node.then, node.otherwise:
            case code.Const(yes), code.Const(no):
                return lambda frame, run: yes if test(frame, run) else no
            case _, code.Const(no):
                return lambda frame, run: then(frame, run) if test(frame, run) else no
            case code.Const(yes), _:
                return lambda frame, run: yes if test(frame, run) else otherwise(frame, run)
        return lambda frame, run: then(frame, run) if test(frame, run) else otherwise(frame, run)

    def _otherwise(self, node: code.Otherwise) -> Evaluate:
        right = self.value(node.right)
        # Raising is slow, and a slot need not.
        left = self.value(code.Slot(node.left.slot) if isinstance(node.left, code.Slot) else node.left)

        def either(frame: Frame, run: Run) -> Value:
            try:
                value = left(frame, run)
            except Missing:
                value = None
            return right(frame, run) if value is None else value

        return either

    def _summary(self, node: code.Summary) -> Evaluate:
        if node.how == "entries":
            keyed = self.thing(node.of)
            return lambda frame, run: _given_entries(keyed(frame, run), run, node)
        of = cast("Callable[[Frame, Run], Sequence[int]]", self.value(node.of))
        summarise = SUMMARIES[node.how]

        def summary(frame: Frame, run: Run) -> Value:
            items = of(frame, run)
            if len(items) > 9:
                run.spend(len(items) // 10, node.at)
            if not items and node.needs_items:
                raise Missing(f"the {node.needs_items}, and that list is empty", node.at, givable=False)
            return summarise(items) if items else 0

        return summary

    def _on_scale(self, node: code.OnScale) -> Evaluate:
        if node.to == "member":
            rank, members = self.number(node.of), self.program.members[node.scale]
            return lambda frame, run: members[min(max(rank(frame, run), 1), len(members)) - 1]
        of = self.text(node.of)
        table = self.program.ranks[node.scale] if node.to == "rank" else self.program.spellings[node.scale]
        return lambda frame, run: table[of(frame, run)]

    def _bounded(self, node: code.Bounded) -> Evaluate:
        of = self.number(node.of)
        low = -limits.NUMBER if node.low is None else node.low
        high = limits.NUMBER if node.high is None else node.high

        def bounded(frame: Frame, run: Run) -> int:
            if low <= (value := of(frame, run)) <= high:
                return value
            end = node.low if value < low else node.high
            if end is not None and node.insists:
                given = (
                    self.program.members[node.of.scale][value - 1]
                    if isinstance(node.of, code.OnScale) and node.of.to == "rank"
                    else value
                )
                fail("bad-input", f"{node.insists}, so it cannot be {given}.", node.at)
            try:
                return within_limit(value if end is None else end)
            except Impossible as fault:
                fail(fault.code, fault.message, node.at)

        return bounded

    def _text(self, node: code.Text) -> Evaluate:
        parts = [self.text(part) for part in node.parts]

        def join(frame: Frame, run: Run) -> str:
            text = ""
            for part in parts:
                text += part(frame, run)
                if len(text) > limits.TEXT_LENGTH:
                    fail("limit", f"This text grows past the limit of {limits.TEXT_LENGTH:,} characters.", node.at)
            run.spend(len(text) // _LETTERS_A_STEP, node.at)
            return text

        return join

    def _through(self, node: code.Through) -> Evaluate:
        of, slot, how, before = self.items(node.of), node.slot, node.how, self.weight
        apply = self.number(node.value)
        weight = self.weight - before

        def through(frame: Frame, run: Run) -> Value:
            items, values = of(frame, run), []
            run.spend(len(items) * weight, node.at)
            for frame[slot] in items:
                values.append(apply(frame, run))
            if how == "each":
                return tuple(values)
            if how == "where":
                return tuple([item for item, holds in zip(items, values, strict=True) if holds])
            order = sorted(range(len(items)), key=values.__getitem__, reverse=how == "by highest")
            return tuple([items[place] for place in order])

        return through

    def _new(self, node: code.New) -> Evaluate:
        if node.base:
            make = self.host.make
            return lambda frame, run: run.fresh(node, None, lambda: make(node, run))
        default = self.value(node.absent or code.UNKNOWN_VALUE)

        def keyed(frame: Frame, run: Run) -> Value:
            entries = Thing("", {})
            entries.absent = default(frame, run)
            return run.fresh(node, entries.absent, lambda: entries)

        return keyed

    def _every(self, node: code.Every) -> Evaluate:
        also, kinds = self.arguments(node.also), frozenset(node.kinds)

        return lambda frame, run: run.every(kinds, also(frame, run), node.at)

    def _make_dice(self, node: code.MakeDice) -> Evaluate:
        count, sides = self.number(node.count), self.number(node.sides)
        made: dict[tuple[int, int], DiceSum] = {}

        def make(frame: Frame, run: Run) -> DiceSum:
            key = max(count(frame, run), 0), sides(frame, run)
            if key not in made:
                if key[0] > limits.DICE_COUNT:
                    fail("limit", f"This asks for {key[0]:,} dice, past the limit of {limits.DICE_COUNT:,}.", node.at)
                if not 0 < key[1] <= limits.DICE_SIDES:
                    message = f"A die has from 1 to the limit of {limits.DICE_SIDES:,} sides, and not {key[1]:,}."
                    fail("limit", message, node.at)
                if (pool := replace(node.like, count=key[0], sides=key[1])).endless:
                    fail("never-ends", ENDLESS, node.at)
                made[key] = DiceSum((pool,))
            return made[key]

        return make


SUMMARIES: dict[str, Callable[[Sequence[int]], int]] = {
    "sum": sum,
    "count": len,
    "highest": max,
    "lowest": min,
    "first": lambda items: items[0],
}


def _given_entries(keyed: Thing, run: Run, node: code.Summary) -> int:
    run.spend(len(keyed.fields) // 10, node.at)
    return sum(keyed.fields[key] is not None for key in keyed.fields)


def _as_name(value: Value) -> Value:
    return value.name if isinstance(value, Worded) else value.lower() if isinstance(value, str) else value


def _as_bag(value: Value) -> Value:
    return tuple(sorted(value, key=str)) if isinstance(value, tuple) else value


_CONVERSIONS: dict[str, Callable[[Value], Value]] = {"words": spoken, "name": _as_name, "bag": _as_bag}


def row_finder(node: code.RowFor) -> Callable[[int], int]:
    lows = [-float("inf") if low is None else low for low in node.lows]
    order = sorted(range(len(lows)), key=lows.__getitem__)
    starts = [lows[index] for index in order]

    def find(total: int) -> int:
        position = max(bisect_right(starts, total) - 1, 0)
        if node.gaps and position + 1 < len(order) and total > (node.highs[order[position]] or 0):
            fail("table-gap", f"{node.name} has no row for a total of {total}.", node.at)
        return order[position]

    return find
