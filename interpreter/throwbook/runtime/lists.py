"""Closures that make, read and go through lists."""

from collections.abc import Callable, Sequence
from operator import itemgetter
from typing import cast

from throwbook.base.spans import Span
from throwbook.program import code
from throwbook.program.values import Value
from throwbook.runtime.closures import Compiler, GetThing, plain_slot
from throwbook.runtime.run import Evaluate, Frame, Missing, Run

_SUMMARIES: dict[str, Callable[[Sequence[int]], int]] = {
    "sum": sum,
    "count": len,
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


def subset(compiler: Compiler, node: code.Subset) -> Evaluate:
    pairs = [(item, compiler.value(test)) for item, test in zip(node.items, node.tests, strict=True)]
    return lambda frame, run: tuple([item for item, test in pairs if test(frame, run)])


def summary(compiler: Compiler, node: code.Summary, needed: bool) -> Evaluate:
    if node.how == "entries":
        return _given_entries(compiler.thing(node.of), node.at)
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
    weight, at, sifting = compiler.weight - before, node.at, how == "where"

    def go_through(frame: Frame, run: Run) -> Value:
        if not (items := of(frame, run)):
            return ()
        run.spend(len(items) * weight, at)
        values: list[Value] = []
        for item in items:
            frame[slot] = item
            if not sifting:
                values.append(apply(frame, run))
            elif apply(frame, run):
                values.append(item)
        return tuple(values) if sifting or how == "each" else _in_order(items, values, how == "by highest")

    return go_through


def _in_order(items: Sequence[Value], keys: Sequence[Value], highest_first: bool) -> Value:
    order = sorted(range(len(items)), key=cast(Sequence[int], keys).__getitem__, reverse=highest_first)
    return tuple([items[place] for place in order])


def _given_entries(keyed: GetThing, at: Span) -> Evaluate:
    def given_entries(frame: Frame, run: Run) -> int:
        entries, given = keyed(frame, run).fields, 0
        run.spend(len(entries) // 10, at)
        # Each is read by its key, so that a watcher sees it.
        for key in entries:
            if entries[key] is not None:
                given += 1
        return given

    return given_entries
