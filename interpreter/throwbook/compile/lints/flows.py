"""Has each routine followed, unless what an earlier build found of it still holds."""

from collections.abc import Collection, Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import dropwhile

from throwbook.base.graphs import deepest_first
from throwbook.base.nodes import find_all
from throwbook.compile.lints.findings import Findings, Grounds
from throwbook.compile.lints.flow import Flow
from throwbook.compile.lints.possible import (
    ANYTHING,
    MAYBE,
    MOST_NAMES,
    Items,
    Possible,
    constant,
)
from throwbook.compile.lints.reckoning import WORK_OF_A_NODE
from throwbook.compile.lints.totals import COUNT, MOST_PAIRS, between
from throwbook.program import code
from throwbook.program.code import Declared, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.dice import DiceSum
from throwbook.program.effects import Survey
from throwbook.program.values import Value, Worded

_SPARE_WORK = 2_000_000
_DEEPEST_NESTING = 8
_NONE: Mapping[str, Findings] = {}


class Flows:
    """Follows each routine once, and a lookup or a list of DMs again for what a line gives it."""

    def __init__(
        self,
        program: Program,
        doubtful: Collection[str],
        kept: Collection[str],
        earlier: Mapping[str, Findings] = _NONE,
        amended: Collection[str] = (),
    ) -> None:
        self._earlier, self._amended = earlier, amended
        self._firm: dict[Grounds, bool] = {}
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

    def start(self, inputs: Sequence[Declared] = (), is_amended: bool = False) -> Flow:
        return Flow(self, self.survey, inputs, is_amended)

    def of(self, routine: Routine) -> Findings:
        if (id_ := routine.id) not in self.found:
            inputs, found = [self.declared(each) for each in routine.inputs], self._earlier.get(id_)
            found = self._still(found, routine) if found and found.arguments == inputs else None
            if not found:
                body = dropwhile(_is_plain_default, routine.body)
                found = self.start(routine.inputs, id_ in self._amended).through(
                    routine, inputs, body, id_ in self.doubtful
                )
            self.found[id_] = found
        return self.found[id_]

    def _still(self, found: Findings, routine: Routine) -> Findings | None:
        """Earlier findings, if they hold or only the line of dice has to be followed again."""
        if self._holds(found):
            return found
        if not (old := found.dice_line) or not old.is_plain or found.doubtful != (routine.id in self.doubtful):
            return None
        place, body = found.routine.body.index(old.statement), [*routine.body]
        if len(body) <= place or type(statement := body[place]) is not code.Note:
            return None
        body[place] = old.statement
        if body != found.routine.body or not self._are_firm(found.grounds):
            return None
        flow = self.start(routine.inputs)
        flow.frame, flow.sound = {**old.before}, old.sound[0]
        first = old.grounds.beneath or old.grounds
        new = flow.through_dice_line(statement, first if all(old.sound) and self._are_firm(first) else None)
        differing = [slot for slot, value in new.after.items() if value != old.after.get(slot)]
        if not new.is_plain or new.sound != old.sound or not _slots_read(*body[place + 1 :]).isdisjoint(differing):
            return None
        return found._replace(routine=routine, dice_line=new, dice=found.dice if new.dice == old.dice else new.dice)

    def _holds(self, found: Findings) -> bool:
        """Whether following it again would meet with just what was met before."""
        id_ = found.routine.id
        return (
            self.program.definitions.get(id_) is found.routine
            and found.doubtful == (id_ in self.doubtful)
            and self._are_firm(found.grounds)
            and (not found.dice_line or self._are_firm(found.dice_line.grounds))
        )

    def _are_firm(self, grounds: Grounds) -> bool:
        if grounds not in self._firm:
            fields, members = self.program.fields, self.program.members
            self._firm[grounds] = (
                grounds.whole
                and (not grounds.beneath or self._are_firm(grounds.beneath))
                and all(self.declared(fields[kind][name]) == was for (kind, name), was in grounds.fields.items())
                and all(members[scale] == was for scale, was in grounds.members.items())
                and all(self._given_by(rule) == was for rule, was in grounds.rules.items())
                and all(map(self._holds, grounds.formulas))
            )
        return self._firm[grounds]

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


@lru_cache(maxsize=1_000)
def _slots_read(*statements: Stmt) -> frozenset[int]:
    return frozenset(each.slot for each in find_all(code.Slot, *statements))


def _is_plain_default(statement: Stmt) -> bool:
    """Whether it only fills in an input that was left out, with a value that the input might have had anyway."""
    if type(statement) is not code.Branch or type(test := statement.index) is not code.Binary:
        return False
    is_unknown = test.operator == "is" and type(test.right) is code.Const and test.right.value is None
    fill = statement.arms[-1].body[0] if is_unknown else None
    return type(fill) is code.Assign and type(fill.value) is code.Const
