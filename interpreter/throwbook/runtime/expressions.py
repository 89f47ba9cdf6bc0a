"""Turns expressions into closures."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from math import inf
from operator import attrgetter
from typing import Protocol, TypeAlias, assert_never, cast

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import fail
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import Program
from throwbook.program.dice import ENDLESS, DiceSum
from throwbook.program.marks import Modified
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
_MAY_FAIL = {*ON_LISTS, *DIVISIONS, *LIMITED}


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
        constants = [node.value if type(node) is code.Const else None for node in nodes]
        copies: list[tuple[int, int]] = []
        others: list[tuple[int, Evaluate]] = []
        for place, node in enumerate(nodes):
            if (slot := plain_slot(node)) is not None:
                copies.append((place, slot))
            elif type(node) is code.Const:
                self.weight += _letters(node)
            else:
                others.append((place, self.value(node)))
        self.weight += len(nodes) - len(others)

        def listed(frame: Frame, run: Run) -> Frame:
            values = [*constants]
            for place, slot in copies:
                values[place] = frame[slot]
            for place, value in others:
                values[place] = value(frame, run)
            return values

        return listed

    def value(self, node: Expr) -> Evaluate:
        self.weight += 1
        match node:
            case code.Slot():
                return self._slot(node)
            case code.Binary():
                return self._binary(node)
            case code.Const():
                self.weight += _letters(node)
                return _constant(node.value)
            case code.Choose():
                return self._choose(node)
            case code.Field():
                return self._field(node)
            case code.Noted():
                return self._noted(node) if self.host.traced else self.value(node.value)
            case code.Apply():
                return self._apply(node)
            case code.Bounded():
                return self._bounded(node)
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
            case code.Convert():
                return self._convert(node)
            case code.OnScale():
                return self._on_scale(node)
            case code.Text():
                return self._text(node)
            case code.ListOf():
                return self._list(node)
            case code.RowFor():
                return self._row_for(node)
            case code.MakeDice():
                return self._make_dice(node)
            case code.Subset():
                return self._subset(node)
            case code.Through():
                return self._through(node)
            case code.New():
                return self._new(node)
            case code.Every():
                return self._every(node)
            case code.MadeFrom():
                return self._made_from(node)
            case code.RefereeDM():
                return lambda frame, run: run.dm and run.take_dm()
            case _:
                assert_never(node)

    def _noted(self, node: code.Noted) -> Evaluate:
        mark, value = node.mark, node.value
        if type(mark) is Modified and type(value) is code.Const and type(value.value) is int and not mark.if_any:
            return notes.fixed_modifier(mark, value.value, self)
        noting = notes.noting(mark, self.value(value), self.arguments(node.details), self)
        return (lambda frame, run: run.dm and noting(frame, run)) if type(value) is code.RefereeDM else noting

    def _apply(self, node: code.Apply) -> Evaluate:
        routines, routine = self.host.callable, node.routine
        if len(node.arguments) == 1 and (slot := plain_slot(node.arguments[0])) is not None:
            return lambda frame, run: routines[routine]([frame[slot]], run)
        given = self.arguments(node.arguments)
        return lambda frame, run: routines[routine](given(frame, run), run)

    def _convert(self, node: code.Convert) -> Evaluate:
        convert, source = _CONVERSIONS[node.to], self.value(node.of)
        return lambda frame, run: convert(source(frame, run))

    def _list(self, node: code.ListOf) -> Evaluate:
        listed = self.arguments(node.items)
        return lambda frame, run: tuple(listed(frame, run))

    def _row_for(self, node: code.RowFor) -> Evaluate:
        lows = [-inf if low is None else low for low in node.lows]
        order = sorted(range(len(lows)), key=lows.__getitem__)
        starts, of, gaps = sorted(lows), self.number(node.of), node.gaps

        def find(frame: Frame, run: Run) -> int:
            position = bisect_right(starts, total := of(frame, run), 1) - 1
            if gaps and position + 1 < len(order) and total > (node.highs[order[position]] or 0):
                fail("table-gap", f"{node.name} has no row for a total of {total}.", node.at)
            return order[position]

        return find

    def _subset(self, node: code.Subset) -> Evaluate:
        pairs = [(item, self.value(test)) for item, test in zip(node.items, node.tests, strict=True)]
        return lambda frame, run: tuple([item for item, test in pairs if test(frame, run)])

    def _made_from(self, node: code.MadeFrom) -> Evaluate:
        thing, preset, lineage = self.thing(node.of), node.preset, self.program.lineage
        return lambda frame, run: preset in lineage(thing(frame, run).preset)

    def _slot(self, node: code.Slot) -> Evaluate:
        slot = node.slot
        if not node.optional:
            return lambda frame, run: frame[slot]

        def read(frame: Frame, run: Run) -> Value:
            if (value := frame[slot]) is None:
                raise Missing(node.optional, node.at)
            return value

        return read

    def _field(self, node: code.Field) -> Evaluate:
        name = node.name
        if not node.optional and (slot := plain_slot(node.of)) is not None:
            in_slot: Callable[[list[Thing], Run], Value] = lambda frame, run: frame[slot].fields[name]  # noqa: E731
            return cast(Evaluate, in_slot)
        if not node.optional and type(node.of) is code.Const and type(known := node.of.value) is Thing:
            return lambda frame, run: known.fields[name]
        of = self.thing(node.of)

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
        if node.operator in _MAY_FAIL:
            return self._carefully(node)
        if type(node.left) is code.Total and node.operator == "+":
            return self._total(code.Total([*node.left.terms, node.right]))
        apply, slot = OPERATORS[node.operator], plain_slot(node.left)
        if slot is not None and (in_line := _in_line(node.operator, slot, node.right)):
            self.weight += 2
            return cast(Evaluate, in_line)
        if type(node.right) is code.Const:
            constant = node.right.value
            self.weight += 1 + _letters(node.right)
            if slot is not None:
                return lambda frame, run: apply(frame[slot], constant)
            left = self.value(node.left)
            return lambda frame, run: apply(left(frame, run), constant)
        if slot is not None and (other := plain_slot(node.right)) is not None:
            self.weight += 2
            return lambda frame, run: apply(frame[slot], frame[other])
        left, right = self.value(node.left), self.value(node.right)
        return lambda frame, run: apply(left(frame, run), right(frame, run))

    def _carefully(self, node: code.Binary) -> Evaluate:
        apply, left, right = OPERATORS[node.operator], self.value(node.left), self.value(node.right)
        on_list, list_is_second = node.operator in ON_LISTS, node.operator == "is one of"

        def carefully(frame: Frame, run: Run) -> Value:
            first, second = left(frame, run), right(frame, run)
            if on_list and type(items := second if list_is_second else first) is tuple and len(items) > 9:
                run.spend(len(items) // 10, node.at)
            try:
                return apply(first, second)
            except Impossible as fault:
                fail(fault.code, fault.message, node.at)

        return carefully

    def _total(self, node: code.Total) -> Evaluate:
        terms = [self.number(term) for term in node.terms]
        if len(terms) == 2:
            first, second = terms
            return lambda frame, run: first(frame, run) + second(frame, run)
        if len(terms) == 3:
            first, second, third = terms
            return lambda frame, run: first(frame, run) + second(frame, run) + third(frame, run)

        def add_up(frame: Frame, run: Run) -> int:
            total = 0
            for term in terms:
                total += term(frame, run)
            return total

        return add_up

    def _choose(self, node: code.Choose) -> Evaluate:
        asked, first, second = node.test, node.then, node.otherwise
        while negated := negation_of(asked):
            asked, first, second = negated, second, first
        test, slot = self.value(asked), plain_slot(asked)
        if type(first) is code.Const and type(second) is code.Const:
            yes, no = first.value, second.value
            self.weight += 2 + _letters(first) + _letters(second)
            if slot is not None:
                return lambda frame, run: yes if frame[slot] else no
            return lambda frame, run: yes if test(frame, run) else no
        then, otherwise = self.value(first), self.value(second)
        if slot is not None:
            return lambda frame, run: then(frame, run) if frame[slot] else otherwise(frame, run)
        if type(second) is code.Const:
            no = second.value
            return lambda frame, run: then(frame, run) if test(frame, run) else no
        if type(first) is code.Const:
            yes = first.value
            return lambda frame, run: yes if test(frame, run) else otherwise(frame, run)
        return lambda frame, run: then(frame, run) if test(frame, run) else otherwise(frame, run)

    def _otherwise(self, node: code.Otherwise) -> Evaluate:
        right = self.value(node.right)
        if type(node.left) is code.Slot:
            # Raising is slow, and a slot need not.
            slot = node.left.slot
            return lambda frame, run: right(frame, run) if (value := frame[slot]) is None else value
        left = self.value(node.left)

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
        listed = self.arguments(node.of.items) if type(node.of) is code.ListOf else self.value(node.of)
        of = cast("Callable[[Frame, Run], Sequence[int]]", listed)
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
            if not (items := of(frame, run)):
                return ()
            values = []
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


_CONVERSIONS: dict[str, Callable[[Value], Value]] = {
    "words": spoken,
    "name": _as_name,
    "scene name": attrgetter("name"),
    "bag": _as_bag,
}


def _in_line(operator: code.Operator, slot: int, right: Expr) -> Callable[[list[int], Run], int] | None:
    """The sums that every throw makes, with no call to the operator."""
    if type(right) is code.Const and type(number := right.value) is int:
        if operator == "at least":
            return lambda frame, run: frame[slot] >= number
        if operator == "+" or operator == "-":
            added = number if operator == "+" else -number
            return lambda frame, run: frame[slot] + added
    elif operator == "+" and (other := plain_slot(right)) is not None:
        return lambda frame, run: frame[slot] + frame[other]
    return None


def _constant(value: Value) -> Evaluate:
    return lambda frame, run: value


def _letters(node: code.Const) -> int:
    """The steps that a long text counts as."""
    return len(node.value) // 100 if type(node.value) is str else 0


def plain_slot(node: Expr) -> int | None:
    """The slot, if the expression gives just what that holds."""
    if type(node) is code.Slot:
        return None if node.optional else node.slot
    if type(node) is code.Otherwise and type(node.left) is code.Slot and type(node.right) is code.Const:
        return node.left.slot if node.right.value is None else None
    return None


def negation_of(node: Expr) -> Expr | None:
    """The test that this is the opposite of, if it is written so."""
    if type(node) is code.Choose and type(node.then) is code.Const and type(node.otherwise) is code.Const:
        return node.test if node.then.value is False and node.otherwise.value is True else None
    return None
