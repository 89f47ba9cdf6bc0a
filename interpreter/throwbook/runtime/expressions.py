"""Turns expressions into closures."""

from collections.abc import Callable
from operator import attrgetter
from typing import assert_never

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.marks import Modified
from throwbook.program.values import Thing, Value, Worded, no_entries, spoken
from throwbook.runtime import lists, notes, sums
from throwbook.runtime.choices import choice
from throwbook.runtime.closures import Compiler, constant, letters, on_things, plain_field
from throwbook.runtime.inlining import only_slot
from throwbook.runtime.run import Evaluate, Frame, Missing, Run

_LETTERS_A_STEP = 4
_INLINED_A_STEP = 4


class Expressions(Compiler):
    def value(self, node: Expr, needed: bool = True) -> Evaluate:
        self.weight += 1
        match node:
            case code.Slot():
                return self._slot(node, needed)
            case code.Binary():
                return sums.binary(self, node)
            case code.Const():
                self.weight += letters(node)
                return constant(node.value)
            case code.Choose():
                return choice(self, node, needed)
            case code.Field():
                return self._field(node, needed)
            case code.Noted():
                return self._noted(node) if self.host.traced else self.value(node.value)
            case code.Apply():
                return self._apply(node, needed)
            case code.Bounded():
                return sums.bounded(self, node)
            case code.Entry():
                return self._entry(node, needed)
            case code.Item():
                return lists.item_at(self, node)
            case code.Total():
                return sums.total_of(self, node)
            case code.Otherwise():
                return self._otherwise(node, needed)
            case code.Summary():
                return lists.summary(self, node, needed)
            case code.Convert():
                return self._convert(node, needed)
            case code.OnScale():
                return sums.on_scale(self, node)
            case code.Text():
                return self._text(node)
            case code.ListOf():
                return lists.list_of(self, node)
            case code.RowFor():
                return sums.row_for(self, node)
            case code.MakeDice():
                return sums.make_dice(self, node)
            case code.Subset():
                return lists.subset(self, node)
            case code.Through():
                return lists.through(self, node)
            case code.New():
                return self._new(node)
            case code.Every():
                return lists.every(self, node)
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
        noting = notes.noting(mark, self.value(value), node.details, self)
        return (lambda frame, run: run.dm and noting(frame, run)) if type(value) is code.RefereeDM else noting

    def _apply(self, node: code.Apply, needed: bool) -> Evaluate:
        if (written_out := self.host.written_out(node)) is not node:
            # It may stand on a side that is not taken, where a call would cost next to nothing.
            before, value = self.weight, self.value(written_out, needed)
            self.weight = before + (self.weight - before) // _INLINED_A_STEP
            return value
        formula = self.host.formulas[node.routine, needed]
        if (slot := only_slot(node)) is not None:
            return formula.of_slot(slot)
        given = self.arguments(node.arguments)
        return lambda frame, run: formula.enter(given(frame, run), run)

    def _convert(self, node: code.Convert, needed: bool) -> Evaluate:
        convert = _CONVERSIONS[node.to]
        if needed:
            return self.applied(convert, node.of)
        source = self.value(node.of, needed)
        return lambda frame, run: None if (value := source(frame, run)) is None else convert(value)

    def _made_from(self, node: code.MadeFrom) -> Evaluate:
        thing, preset, lineage = self.thing(node.of), node.preset, self.program.lineage
        return lambda frame, run: preset in lineage(thing(frame, run).preset)

    def _slot(self, node: code.Slot, needed: bool) -> Evaluate:
        slot = node.slot
        if not (node.optional and needed):
            return lambda frame, run: frame[slot]

        def read(frame: Frame, run: Run) -> Value:
            if (value := frame[slot]) is None:
                raise Missing(node.optional, node.at)
            return value

        return read

    def _field(self, node: code.Field, needed: bool) -> Evaluate:
        if field := plain_field(node):
            slot, key = field
            return on_things(lambda frame, run: frame[slot].fields[key])
        name = node.name
        if not node.optional and type(node.of) is code.Const and type(known := node.of.value) is Thing:
            return lambda frame, run: known.fields[name]
        if not needed:
            owner = self.value(node.of, needed)
            return lambda frame, run: thing.fields[name] if type(thing := owner(frame, run)) is Thing else None
        of = self.thing(node.of)

        def read(frame: Frame, run: Run) -> Value:
            if (value := (thing := of(frame, run)).fields[name]) is None:
                raise Missing(name, node.at, thing)
            return value

        return read

    def _entry(self, node: code.Entry, needed: bool) -> Evaluate:
        of, key, strict = self.thing(node.of), self.text(node.key), node.absent == "unknown"

        def read(frame: Frame, run: Run) -> Value:
            keyed, name = of(frame, run), key(frame, run)
            if (value := keyed.fields.get(name)) is None and not strict:
                value = keyed.absent
            if value is None and needed:
                raise Missing(name, node.at, keyed)
            return value

        return read

    def _otherwise(self, node: code.Otherwise, needed: bool) -> Evaluate:
        right = self.value(node.right, needed)
        if type(node.left) is code.Slot:
            slot = node.left.slot
            return lambda frame, run: right(frame, run) if (value := frame[slot]) is None else value
        left = self.value(node.left, needed=False)

        def either(frame: Frame, run: Run) -> Value:
            try:
                value = left(frame, run)
            except Missing:
                value = None
            return right(frame, run) if value is None else value

        return either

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

    def _new(self, node: code.New) -> Evaluate:
        if node.base:
            make = self.host.make
            return lambda frame, run: run.fresh(node, None, lambda: make(node, run))
        default = self.value(node.absent or code.UNKNOWN_VALUE)

        def keyed(frame: Frame, run: Run) -> Value:
            entries = no_entries(node.by, default(frame, run))
            return run.fresh(node, entries.absent, lambda: entries)

        return keyed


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
