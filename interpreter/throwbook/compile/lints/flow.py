"""Follows every way through a routine at once, with what each slot can hold."""

from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import assert_never

from throwbook.base.graphs import deepest_first
from throwbook.compile.lints.findings import Dice, Fault, Findings, Grounds
from throwbook.compile.lints.possible import (
    ANYTHING,
    MAYBE,
    MOST_NAMES,
    Items,
    Possible,
    as_dice,
    as_items,
    as_number,
    constant,
    either,
    loosened,
)
from throwbook.compile.lints.reckoning import WORK_OF_A_NODE, Library, Reckoner
from throwbook.compile.lints.totals import COUNT, MOST_PAIRS, between
from throwbook.program import code, marks, shapes
from throwbook.program.code import Declared, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.dice import DiceSum
from throwbook.program.effects import Survey, overlap
from throwbook.program.values import Value, Worded

_SPARE_WORK = 2_000_000
_DEEPEST_NESTING = 8
_NONE: Mapping[str, Findings] = {}


class Flow(Reckoner):
    def __init__(self, library: Library, survey: Survey, inputs: Sequence[Declared]) -> None:
        super().__init__(library)
        self.survey, self.inputs = survey, inputs
        self.results: list[Possible] = []
        self.handed_on: list[str] = []
        self.calls: list[code.Call] = []
        self.dice: Dice | None = None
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
        return Findings(routine, arguments, doubtful, self.grounds, result, self.sound, *met)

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
                    if not self._note(statement):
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


class Flows:
    """Follows each routine once, and a lookup or a list of DMs again for what a line gives it."""

    def __init__(
        self,
        program: Program,
        doubtful: Collection[str],
        kept: Collection[str],
        earlier: Mapping[str, Findings] = _NONE,
    ) -> None:
        self._earlier = earlier
        self._holding: dict[Grounds, bool] = {}
        self._kept, self._nesting = kept, 0
        """Rules that would have been followed before their callers, and are followed only if one needs it."""
        self.program, self.doubtful, self.spare = program, doubtful, _SPARE_WORK
        self.survey = Survey(program)
        self.found: dict[str, Findings] = {}
        self._narrow: dict[tuple[str, tuple[Possible, ...]], Findings] = {}
        self._constants: dict[Hashable, Possible] = {}
        self._declared: dict[Declared, Possible] = {}

    def constant(self, value: Value) -> Possible:
        if type(value) is Worded:
            return ANYTHING
        # Dice are slow to hash, and most are one plain pool.
        key: Hashable = value
        if type(value) is DiceSum and len(value.pools) == 1 and (only := value.pools[0]).simple:
            key = DiceSum, only.count, only.sides, value.bonus
        if (found := self._constants.get(key)) is None:
            uneven = sum(not pool.simple for pool in value.pools) if isinstance(value, DiceSum) else 0
            self.spare -= uneven * MOST_PAIRS
            self._constants[key] = found = ANYTHING if uneven and self.spare < 0 else constant(value)
        return found

    def declared(self, declared: Declared) -> Possible:
        if (found := self._declared.get(declared)) is None:
            one = self._one(declared)
            self._declared[declared] = found = Items(COUNT, one) if declared.type.many else one
        return found

    def _one(self, declared: Declared) -> Possible:
        sort, low, high = declared.type.sort, declared.low, declared.high
        if sort == "number" and not isinstance(low, str) and not isinstance(high, str):
            return between(low, high)
        if sort == "scale" and 0 < len(members := self.program.members[declared.type.id]) <= MOST_NAMES:
            ranks = self.program.ranks[declared.type.id]
            return frozenset(members[ranks.get(str(low), 1) - 1 : ranks.get(str(high), len(members))])
        return MAYBE if sort == "flag" else ANYTHING

    def start(self, inputs: Sequence[Declared] = ()) -> Flow:
        return Flow(self, self.survey, inputs)

    def of(self, routine: Routine) -> Findings:
        if (id_ := routine.id) not in self.found:
            inputs, found = [self.declared(each) for each in routine.inputs], self._earlier.get(id_)
            if not (found and found.arguments == inputs and self._holds(found)):
                body = dropwhile(_is_plain_default, routine.body)
                found = self.start(routine.inputs).through(routine, inputs, body, id_ in self.doubtful)
            self.found[id_] = found
        return self.found[id_]

    def _holds(self, found: Findings) -> bool:
        """Whether following it again would meet with just what was met before."""
        program, grounds, id_ = self.program, found.grounds, found.routine.id
        if grounds not in self._holding:
            self._holding[grounds] = (
                grounds.whole
                and program.definitions.get(id_) is found.routine
                and found.doubtful == (id_ in self.doubtful)
                and all(
                    self.declared(program.fields[kind][name]) == was for (kind, name), was in grounds.fields.items()
                )
                and all(program.members[scale] == was for scale, was in grounds.members.items())
                and all(self._given_by(rule) == was for rule, was in grounds.rules.items())
                and all(map(self._holds, grounds.formulas))
            )
        return self._holding[grounds]

    def _given_by(self, rule: str) -> tuple[Possible, bool] | None:
        found = self.applied(rule, ())
        return found and (found.result, found.sound)

    def _of_kept(self, rule: Routine) -> Findings:
        if self._nesting == _DEEPEST_NESTING and rule.id not in self.found:
            # No kept rule leads back to itself, but a chain of them may be longer than Python lets calls nest.
            for callee in deepest_first([rule.id], self._unfollowed_callees):
                self.of(self.program.routines[callee])
        self._nesting += 1
        flow = self.of(rule)
        self._nesting -= 1
        return flow

    def _unfollowed_callees(self, rule: str) -> Iterator[str]:
        return (id_ for id_ in self.program.routines[rule].uses if id_.startswith("rule/") and id_ not in self.found)

    def applied(self, routine: str, arguments: Sequence[Possible]) -> Findings | None:
        """None for a rule that has not been followed yet. Only one that leads back to itself comes after its caller."""
        if routine in self._kept and (before := self._earlier.get(routine)) and before.routine.sort == "rule":
            return before
        found = self.program.routines[routine]
        if found.sort == "rule":
            return self._of_kept(found) if routine in self._kept else self.found.get(routine)
        if (key := (routine, tuple(arguments))) in self._narrow:
            return self._narrow[key]
        if self.spare < 0 or all(each is ANYTHING for each in arguments):
            return self.of(found)
        flow = self.start(found.inputs)
        self._narrow[key] = flow.through(found, arguments, found.body, routine in self.doubtful)
        self.spare -= flow.worked * WORK_OF_A_NODE
        return self._narrow[key]


def _is_plain_default(statement: Stmt) -> bool:
    """Whether it only fills in an input that was left out, with a value that the input might have had anyway."""
    if type(statement) is not code.Branch or type(test := statement.index) is not code.Binary:
        return False
    is_unknown = test.operator == "is" and type(test.right) is code.Const and test.right.value is None
    fill = statement.arms[-1].body[0] if is_unknown else None
    return type(fill) is code.Assign and type(fill.value) is code.Const
