"""Closures that make, read and go through lists."""

from collections.abc import Callable, Sequence
from operator import countOf, itemgetter
from typing import cast

from throwbook.base.spans import Span
from throwbook.program import code
from throwbook.program.values import Value
from throwbook.runtime.closures import Compiler, GetThing, plain_slot
from throwbook.runtime.run import Evaluate, Frame, Missing, Run

_SUMMARIES: dict[str, Callable[[Sequence[int]], int]] = {
    "sum": sum,
    "highest": max,
    "lowest": min,
    "first": itemgetter(0),
}


def list_of(compiler: Compiler, node: code.ListOf) -> Evaluate:
    listed = compiler.arguments(node.items)
    return lambda frame, run: tuple(listed(frame, run))


def item_at(compiler: Compiler, node: code.Item) -> Evaluate:
    of, key = compiler.items(node.of), compiler.number(node.place)
    if not node.text and (slot := plain_slot(node.of)) is not None and type(node.place) is code.Const:
        index = cast(int, node.place.value) - 1
        sure: Callable[[list[Sequence[Value]], Run], Value] = lambda frame, run: frame[slot][index]  # noqa: E731
        return cast(Evaluate, sure)

    def read(frame: Frame, run: Run) -> Value:
        items, place = of(frame, run), key(frame, run)
        if not 0 < place <= len(items):
            raise Missing(f"{node.text}, and that list has {len(items)}", node.at, givable=False)
        return items[place - 1]

    return read


def every(compiler: Compiler, node: code.Every) -> Evaluate:
    kind, at, also = node.kind, node.at, compiler.arguments(node.also) if node.also else None

    def of_the_kind(frame: Frame, run: Run) -> Value:
        census = run.search(also(frame, run), at) if also else run.searched or run.search((), at)
        if kind not in census:
            return ()
        if len(things := census[kind]) > 9:
            run.spend(len(things) // 10, at)
        return tuple(things)

    return of_the_kind


def subset(compiler: Compiler, node: code.Subset) -> Evaluate:
    pairs = [(item, compiler.value(test)) for item, test in zip(node.items, node.tests, strict=True)]
    return lambda frame, run: tuple([item for item, test in pairs if test(frame, run)])


def summary(compiler: Compiler, node: code.Summary, needed: bool) -> Evaluate:
    if node.how == "entries":
        return _given_entries(compiler.thing(node.of), node.at)
    if node.how == "count":
        return compiler.applied(len, node.of)
    if type(node.of) is code.ListOf and len(node.of.items) == 2 and node.how in ("highest", "lowest"):
        pick, (first, second) = max if node.how == "highest" else min, map(compiler.number, node.of.items)
        return lambda frame, run: pick(first(frame, run), second(frame, run))
    listed = compiler.arguments(node.of.items) if type(node.of) is code.ListOf else compiler.value(node.of)
    of = cast("Callable[[Frame, Run], Sequence[int]]", listed)
    summarise, needs_items = _SUMMARIES[node.how], node.needs_items

    def summed_up(frame: Frame, run: Run) -> Value:
        if items := of(frame, run):
            if len(items) > 9:
                run.spend(len(items) // 10, node.at)
            return summarise(items)
        if needs_items and needed:
            raise Missing(f"the {needs_items}, and that list is empty", node.at, givable=False)
        return None if needs_items else 0

    return summed_up


def through(compiler: Compiler, node: code.Through) -> Evaluate:
    of, slot, how, before = compiler.items(node.of), node.slot, node.how, compiler.weight
    apply = compiler.number(node.value)
    weight, at = compiler.weight - before, node.at

    def sift(frame: Frame, run: Run) -> Value:
        if not (items := of(frame, run)):
            return ()
        run.spend(len(items) * weight, at)
        kept = []
        for item in items:
            frame[slot] = item
            if apply(frame, run):
                kept.append(item)
        return (*kept,)

    def go_through(frame: Frame, run: Run) -> Value:
        items = of(frame, run)
        values: list[Value] = []
        run.spend(len(items) * weight, at)
        for item in items:
            frame[slot] = item
            values.append(apply(frame, run))
        return tuple(values) if how == "each" else _in_order(items, values, how == "by highest")

    return sift if how == "where" else go_through


def _in_order(items: Sequence[Value], keys: Sequence[Value], highest_first: bool) -> Value:
    order = sorted(range(len(items)), key=cast(Sequence[int], keys).__getitem__, reverse=highest_first)
    return tuple([items[place] for place in order])


def _given_entries(keyed: GetThing, at: Span) -> Evaluate:
    def given_entries(frame: Frame, run: Run) -> int:
        entries = keyed(frame, run).fields
        if (count := len(entries)) > 9:
            run.spend(count // 10, at)
        return count - countOf(entries.values(), None)

    return given_entries
