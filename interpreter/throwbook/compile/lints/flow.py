"""Follows every way through a routine at once, with what each slot can hold."""

from collections.abc import Iterable, Sequence
from typing import assert_never

from throwbook.compile.lints.findings import Dice, DiceLine, Fault, Findings, Grounds
from throwbook.compile.lints.possible import (
    ANYTHING,
    MAYBE,
    Items,
    Possible,
    as_dice,
    as_items,
    as_number,
    either,
    loosened,
)
from throwbook.compile.lints.reckoning import WORK_OF_A_NODE, Library, Reckoner
from throwbook.compile.lints.totals import between
from throwbook.program import code, marks, shapes
from throwbook.program.code import Declared, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.effects import Survey, overlap


def _is_dice_line(mark: marks.Mark) -> bool:
    return type(mark) is marks.RolledOn or (type(mark) is marks.Threw and not mark.again)


class Flow(Reckoner):
    def __init__(self, library: Library, survey: Survey, inputs: Sequence[Declared], is_amended: bool) -> None:
        super().__init__(library)
        self.survey, self.inputs, self._is_amended = survey, inputs, is_amended
        self.results: list[Possible] = []
        self.handed_on: list[str] = []
        self.calls: list[code.Call] = []
        self.dice: Dice | None = None
        self.dice_line: DiceLine | None = None
        self._before: dict[int, Possible | None] = {}
        """What the slots that this arm has filled held before it."""

    def through(
        self, routine: Routine, arguments: Sequence[Possible], body: Iterable[Stmt], doubtful: bool
    ) -> Findings:
        self.frame.update(enumerate(arguments))
        self.sound = not doubtful
        self.run(body)
        result = self._afforded(either(self.results)) if self.results else ANYTHING
        met = self.faults, self.dice, self.results, self.handed_on, self.calls, self.made
        return Findings(routine, arguments, doubtful, self.grounds, self.dice_line, result, self.sound, *met)

    def _fill(self, slot: int | None, value: Possible) -> None:
        if slot is not None:
            if slot not in self._before:
                self._before[slot] = self.frame.get(slot)
            self.frame[slot] = value

    def run(self, body: Iterable[Stmt]) -> bool:
        """Whether some way reaches the end."""
        for statement in body:
            match statement:
                case code.Note():
                    if self._is_amended and _is_dice_line(statement.mark):
                        self.through_dice_line(statement)
                    elif not self._note(statement):
                        return False
                case code.Assign():
                    self._fill(statement.slot, self.of(statement.value))
                case code.Branch():
                    if not self._branch(statement):
                        return False
                case code.Return():
                    self.results.append(self.of(statement.value))
                    return False
                case code.Draw():
                    self._fill(statement.slot, self._drawn(statement.source))
                case code.Call():
                    self.calls.append(statement)
                    arguments = [self.of(each) for each in statement.arguments]
                    if statement.hands_on:
                        self.handed_on.append(statement.routine)
                        self.results.append(self.call(statement.routine, arguments))
                        return False
                    if statement.slot is not None:
                        self._fill(statement.slot, self.call(statement.routine, arguments))
                case code.Store():
                    self.of(statement.value)
                    self.of(statement.place)
                case code.Refuse():
                    self.of(statement.reason)
                    return False
                case code.Loop():
                    items = as_items(self.of(statement.items))
                    if items.length.high:
                        self._forget(statement.body)
                        self._fill(statement.slot, loosened(items.item))
                        self._apart(statement.body)
                case code.While():
                    if as_number(self.of(statement.test)).high:
                        self._check_ends(statement, self._forget(statement.body))
                        self._apart(statement.body)
                case _:
                    assert_never(statement)
        return True

    def through_dice_line(self, statement: code.Note, beneath: Grounds | None = None) -> DiceLine:
        outer, before, was_sound, met = self.grounds, {**self.frame}, self.sound, self._met()
        self.grounds = Grounds(beneath)
        self._note(statement)
        sound, is_plain = (was_sound, self.sound), self._met() == met
        self.dice_line = DiceLine(statement, before, {**self.frame}, sound, self.dice, self.grounds, is_plain)
        self.grounds = outer
        return self.dice_line

    def _met(self) -> int:
        return len(self.faults) + len(self.excused) + len(self.calls) + len(self.made)

    def _note(self, note: code.Note) -> bool:
        mark = note.mark
        if type(mark) is marks.Threw and mark.again:
            self.library.spare -= len(note.body) * WORK_OF_A_NODE
            if self.library.spare < 0:
                self.sound = False
                return True
        if note.body and not self.run(note.body):
            return False
        if type(mark) is marks.RolledOn or type(mark) is marks.Threw:
            natural, total = as_number(self.of(note.values[0])), as_number(self.of(note.values[1]))
            succeeded = self.of(note.values[3]) if type(mark) is marks.Threw else MAYBE
            succeeded = either([succeeded, self.dice.succeeded]) if self.dice else succeeded
            self.dice = Dice(natural, total, as_number(succeeded)) if self.sound else self.dice
        elif type(mark) is marks.Named and type(named := note.values[0]) is code.Slot:
            self._fill(named.slot, loosened(self.of(named)))
        else:
            for value in note.values:
                if type(value) is not code.Const:
                    self.of(value)
        return True

    def _drawn(self, source: code.Source) -> Possible:
        match source:
            case code.Rolled():
                dice = as_dice(self.of(source.dice))
                return dice.faces if source.faces else self._afforded(dice.total)
            case code.Picked():
                count, items = as_number(self.of(source.count)), as_items(self.of(source.items))
                return Items(between(0, max(min(count.high, items.length.high), 0)), loosened(items.item))
            case code.Asked():
                self.of(source.default)
                self.of(source.question)
                if (type_ := source.declared.type).sort == "scale":
                    self.grounds.members[type_.id] = self.program.members[type_.id]
                return self.library.declared(source.declared)
            case code.Chance() | code.Tallied() | code.Dealt():
                return ANYTHING
            case _:
                assert_never(source)

    def _apart(self, body: Sequence[Stmt]) -> dict[int, Possible] | None:
        """Runs a block and takes it back. Gives what it left in the slots that it filled, if it reaches its end."""
        outer, frame, left = self._before, self.frame, {}
        self._before = {}
        goes_on = self.run(body)
        for slot, value in self._before.items():
            left[slot] = frame.pop(slot)
            if value is not None:
                frame[slot] = value
        self._before = outer
        return left if goes_on else None

    def _branch(self, branch: code.Branch) -> bool:
        index, last = as_number(self.of(branch.index)), len(branch.arms) - 1
        arms: list[code.Arm] = []
        for low, high in index.stretches:
            arms += branch.arms[int(max(low, 0)) : int(min(high, last)) + 1]
        if len(arms) == 1:
            return self.run(arms[0].body)
        ways = 0
        filled: dict[int, list[Possible]] = {}
        for arm in arms:
            if (left := self._apart(arm.body) if arm.body else {}) is not None:
                ways += 1
                for slot, value in left.items():
                    filled.setdefault(slot, []).append(value)
        for slot, values in filled.items():
            if len(values) < ways and slot in self.frame:
                values.append(self.frame[slot])
            value = self._afforded(either(values))
            self._fill(slot, value if index.exact else loosened(value))
        return ways > 0

    def _forget(self, body: Sequence[Stmt]) -> set[int]:
        """What a loop fills can hold anything, in each round and afterwards."""
        slots = set(shapes.assigned(body))
        for slot in slots:
            self._fill(slot, self.library.declared(self.inputs[slot]) if slot < len(self.inputs) else ANYTHING)
        return slots

    def _check_ends(self, loop: code.While, filled: set[int]) -> None:
        for each in shapes.statements(loop.body):
            if isinstance(each, code.Return) or (isinstance(each, code.Call) and each.hands_on):
                return
        self.grounds.whole = False
        if self.sound and self.library.spare > 0 and (test := self.survey.of(loop.test)).slots.isdisjoint(filled):
            body = self.survey.of_body(loop.body)
            self.library.spare -= len(body.reads) + len(body.writes) + len(test.reads)
            if not body.refuses and not overlap(body.writes, test.reads):
                message = "Nothing under this `repeat until` changes its condition, so once it starts it never ends."
                self.fault(Fault("never-ends", message, loop.at, "Change what the condition reads inside the loop."))
