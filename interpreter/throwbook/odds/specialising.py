"""Makes a copy of a program for one set of inputs, in which all that follows from those is already worked out."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from functools import cached_property
from typing import Literal, TypeAlias, assert_never

from throwbook.base.nodes import replace
from throwbook.odds.folding import Folding, alike, listed_in
from throwbook.odds.ways import Ways
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import OnDemand, Program, Routine
from throwbook.program.effects import LINKS, MADE, Place, Survey, name_of, overlap
from throwbook.program.shapes import assigned, ends, expressions, leaves, operands, with_expressions, with_operands
from throwbook.program.types import UNKNOWN
from throwbook.program.values import Thing, Value, reachable, things_in
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Run

_WORK = 300_000
_DEEPEST = 24
_MOST_SWEEPS = 10
_MOST_KEYS = 12
_FEW_THINGS = 4
_ANY_INPUT = code.Declared("", UNKNOWN)

Purpose: TypeAlias = Literal["survey", "sampling", "crowds"]
"""Which loops over known things are written out for each: none, those that then run faster, or all."""


class Specialiser:
    def __init__(self, machine: Machine, roots: Sequence[Value], purpose: Purpose, work: int = _WORK) -> None:
        """Past so much `work`, what is left stays as it is, which is slower and as right."""
        self.machine, self.purpose, self.unrolling = machine, purpose, purpose == "crowds"
        self.program: Program = machine.program.extendable()
        self.survey, self.budget, self.run = Survey(self.program), Budget(work), Run()
        self.run.roots = roots
        self.slots_read: dict[str, set[int]] = {}
        """For each routine, as it was first called."""
        self._made: dict[tuple[str, tuple[Value, ...], frozenset[Place]], tuple[Routine, set[Place]]] = {}
        self._open: list[str] = []
        self._in_circles: set[str] = set()
        """These stay as they are, since a copy of the first round would start the circle once for each of its ways."""
        self.entries: dict[Stmt, list[code.Entry]] = OnDemand(lambda statement: _entries_in(expressions(statement)))
        self.crowd: Set[Value] = frozenset()
        """The things of the loop that is being written out."""

    def for_inputs(self, id_: str, frame: Sequence[Value]) -> Routine:
        self.ways_to = Ways(id_, things_in((*self.run.roots,)), self.survey)
        return self.specialised(id_, [Const(value) for value in frame], set())

    def specialised(self, id_: str, arguments: Sequence[Expr], written: set[Place]) -> Routine:
        """Adds to `written` what the routine may change."""
        routine = self.program.routines[id_]
        if id_ in self._open and self.unrolling:
            self._in_circles.update(self._open[self._open.index(id_) :])
        if id_ in self._open or id_ in self._in_circles or self.budget.left < 0 or len(self._open) > _DEEPEST:
            written |= self.survey.of_routine(id_).writes
            return routine
        known: dict[int, Expr] = {slot: each for slot, each in enumerate(arguments) if isinstance(each, Const)}
        key = id_, tuple((each.value,) if isinstance(each, Const) else () for each in arguments), frozenset(written)
        if key not in self._made:
            self._open.append(id_)
            copy = _Copy(self, routine, known, set(written))
            body = copy.block(routine.body)
            if self._open.pop() in self._in_circles:
                return self.specialised(id_, arguments, written)
            made = replace(routine, id=f"{id_} @{len(self._made)}", size=copy.size, body=body)
            self.program.routines[made.id], self.slots_read[id_] = made, copy.slots_read
            self._made[key] = made, copy.written | copy.written_by_the_end
        made, changed = self._made[key]
        written |= changed
        return made

    def shared(self, call: code.Call, written: set[Place]) -> code.Call | None:
        """A call on one of a crowd needs no copy of its routine, if what it is given tells which fields it changes."""
        if not self.crowd:
            return None
        taken = zip(self.program.routines[call.routine].inputs, call.arguments, strict=True)
        given = [argument for declared, argument in taken if declared.type.sort == "kind" or declared.type.by]
        effects = self.survey.of_routine(call.routine)
        if effects.fails or effects.refuses or not {LINKS, MADE}.isdisjoint(effects.reads | effects.writes):
            return None
        things = reachable(each.value for each in given if isinstance(each, Const))
        self.budget.left -= 50 + len(things)
        if len(self.crowd & {*things}) != 1 or not all(isinstance(each, Const) for each in given):
            return None
        if LINKS in written and overlap({(thing, name) for thing in things for name in thing.links}, written):
            return None
        call = replace(call, within=tuple(things))
        changed = {cell for cell in self.survey.of_call(call).writes if not isinstance(cell, str)}
        return call if len({(cell[0], name_of(cell)) for cell in changed}) == len({*map(name_of, changed)}) else None


class _Copy(Folding):
    def __init__(self, specialiser: Specialiser, routine: Routine, known: dict[int, Expr], written: set[Place]) -> None:
        super().__init__(specialiser, known, written)
        self.specialiser, self.routine, self.size = specialiser, routine, routine.size
        self.written_by_the_end: set[Place] = set()
        """On the ways that have already given a result."""

    def block(self, body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for place, statement in enumerate(body):
            if self.specialiser.unrolling and (entry := self._chosen_entry(statement)):
                return [*found, *self._by_key(entry, body[place:])]
            found += (more := self._statement(statement))
            if ends(more):
                break
        return found

    def _chosen_entry(self, statement: Stmt) -> code.Entry | None:
        """One whose key is rolled, among a few entries that have been changed."""
        if type(statement) is code.While or self.setting.budget.left < 0:
            return None
        for entry in self.specialiser.entries[statement]:
            keyed, key = self.fold(entry.of), self.fold(entry.key)
            members, found = self.setting.survey.program.members[entry.by], self.setting.survey.of(key)
            if isinstance(key, Const) or found.fails or found.writes or len(members) > _MOST_KEYS:
                continue
            if isinstance(keyed, Const) and any((keyed.value, member) in self.written for member in members):
                return entry
        return None

    def _by_key(self, entry: code.Entry, body: Sequence[Stmt]) -> list[Stmt]:
        """The steps that use the key go in one arm for each, where the other entries can be forgotten."""
        survey, key, end = self.setting.survey, entry.key, 1
        members = [Const(member) for member in survey.program.members[entry.by]]
        if type(key) is Slot:
            end += max(place for place, step in enumerate(body) if key.slot in survey.of_body([step]).slots)
            arms = [(code.Arm(body[:end]), {key.slot: member}) for member in members]
        else:
            arms = [(code.Arm([_with_key(body[0], entry, member)]), {}) for member in members]
        split = self._forked(self.fold(Binary("-", code.OnScale("rank", key, entry.by), Const(1))), arms)
        return split if ends(split) else [*split, *self.block(body[end:])]

    def _statement(self, statement: Stmt) -> list[Stmt]:
        match statement:
            case code.Assign(slot, value):
                before, folded = self._snapshot(self.fold(value))
                if slot is not None:
                    self.known.pop(slot, None)
                    self.known.update({slot: folded} if isinstance(folded, (Const, code.Subset)) else {})
                return [*before, code.Assign(slot, folded)]
            case code.Branch():
                return self._branch(statement)
            case code.Loop() | code.While():
                return self._loop(statement)
            case code.Store() | code.Draw() | code.Call() | code.Return() | code.Refuse():
                return [self._simple(with_expressions(statement, self.fold))]
            case code.Note():
                raise AssertionError("Only quiet routines are specialised.")
            case _:
                assert_never(statement)

    def _simple(self, statement: Stmt) -> Stmt:
        if isinstance(statement, code.Store):
            self.written.update(self.specialiser.survey.places_of(statement.place), [LINKS] * statement.links)
        elif isinstance(statement, code.Call) and (shared := self.specialiser.shared(statement, self.written)):
            self.written |= self.specialiser.survey.of_call(statement := shared).writes
        elif isinstance(statement, code.Call):
            routine = self.specialiser.specialised(statement.routine, statement.arguments, self.written)
            statement = replace(statement, routine=routine.id)
        if isinstance(statement, (code.Draw, code.Call)) and statement.slot is not None:
            self.known.pop(statement.slot, None)
        return statement

    def _snapshot(self, value: Expr) -> tuple[list[Stmt], Expr]:
        """A list is fixed when it is worked out, so the tests of a subset go into slots of their own."""
        if not isinstance(value, code.Subset):
            return [], value
        slots = range(self.size, self.size + len(value.tests))
        self.size += len(slots)
        before: list[Stmt] = [code.Assign(slot, test) for slot, test in zip(slots, value.tests, strict=True)]
        return before, code.Subset(value.items, [Slot(slot) for slot in slots])

    def _branch(self, branch: code.Branch) -> list[Stmt]:
        index = self.fold(branch.index)
        if isinstance(index, Const) and isinstance(index.value, int):
            return self.block(branch.arms[index.value].body)
        return self._forked(index, [(arm, {}) for arm in branch.arms])

    def _forked(self, index: Expr, ways: Sequence[tuple[code.Arm, Mapping[int, Expr]]]) -> list[Stmt]:
        """Each arm comes with what the slots are known to hold if it is taken."""
        known, written, arms = self.known, self.written, []
        going_on: list[tuple[dict[int, Expr], set[Place]]] = []
        for arm, implied in ways:
            self.setting.budget.left -= 2 + (len(known) + len(written)) // 16
            self.known, self.written = {**known, **implied}, set(written)
            arms.append(code.Arm(self.block(arm.body)))
            if ends(arms[-1].body):
                self.written_by_the_end |= self.written
            else:
                going_on.append((self.known, self.written))
        self.known, self.written = going_on[0] if going_on else (known, written)
        for other_known, other_written in going_on[1:]:
            self.known = {slot: each for slot, each in self.known.items() if alike(each, other_known.get(slot))}
            self.written |= other_written
        return [code.Branch(index, arms)]

    def _loop(self, loop: code.Loop | code.While) -> list[Stmt]:
        if isinstance(loop, code.Loop):
            loop = replace(loop, items=self.fold(loop.items))
            if (listed := listed_in(loop.items)) and self._unrolls(loop, listed[0]):
                outer, self.specialiser.crowd = self.specialiser.crowd, self._crowd(listed[0])
                turns, self.specialiser.crowd = self._unrolled(loop), outer
                return turns
        changing = {*assigned([loop])}
        known = {slot: each for slot, each in self.known.items() if slot not in changing}
        while True:
            self.known, written = dict(known), set(self.written)
            done = replace(loop, test=self.fold(loop.test)) if isinstance(loop, code.While) else loop
            done = replace(done, body=self.block(loop.body))
            self.known = known
            self.written |= written
            if self.written == written:
                return [done]

    def _crowd(self, items: Sequence[Value]) -> Set[Value]:
        return {*items} if self.specialiser.unrolling and things_in(tuple(items[:1])) else self.specialiser.crowd

    def _unrolls(self, loop: code.Loop, items: Sequence[Value]) -> bool:
        """Numbers that only count the rounds are left as they are, unless each of a few rounds goes over a list."""
        if len(items) < 2:
            return True
        if self.specialiser.purpose == "sampling" and isinstance(items[0], Thing) and self.setting.budget.left > 0:
            return len(items) <= _FEW_THINGS or self._is_idle_for_most(loop)
        sweeps = len(items) <= _MOST_SWEEPS and any(isinstance(each, code.Loop) for each in loop.body)
        return self.specialiser.unrolling and (_is_named(items) or sweeps) and self.setting.budget.left > 0

    def _is_idle_for_most(self, loop: code.Loop) -> bool:
        """As with the `when` lines of a whole scene, where it is known which few things may have changed."""
        effects = self.setting.survey.of_body(loop.body)
        return not effects.draws and self.written.isdisjoint(effects.reads - {LINKS})

    def _unrolled(self, loop: code.Loop) -> list[Stmt]:
        survey, (values, tests) = self.specialiser.survey, listed_in(loop.items) or ((), ())
        own = self._own_slots(loop) if self.specialiser.unrolling and values and _is_named(values) else None
        before, turns, changed = list[Stmt](), list[Stmt](), set[Place]()
        for item, test in zip(values, tests, strict=True):
            self.setting.budget.left -= 10
            # A test that the turns before it cannot sway waits for its own, so that it need not be remembered.
            if (found := survey.of(test)).slots or found.fails or found.writes or overlap(changed, found.reads):
                before.append(code.Assign(self.size, test))
                test, self.size = Slot(self.size), self.size + 1
            turn = self._branch(code.when(test, [code.Assign(loop.slot, Const(item)), *loop.body]))
            if own is None and not isinstance(loop.items, code.Subset):
                turns += turn
            else:
                changed |= (effects := survey.of_body(turn)).writes
                turns += [self._called(turn, effects.slots - own)] if own and effects.draws else turn
            if ends(turn):
                break
        return [*before, *turns]

    @cached_property
    def _filled(self) -> Counter[int]:
        return Counter(assigned(self.routine.body))

    def _own_slots(self, loop: code.Loop) -> set[int] | None:
        """Those that it fills, if nothing outside it fills them too, and it never gives a result."""
        own, everywhere = Counter(assigned([loop])), self._filled
        alone = all(slot >= len(self.routine.inputs) and everywhere[slot] == own[slot] for slot in own)
        return set(own) if alone and not leaves([loop]) else None

    def _called(self, turn: list[Stmt], reads: set[int]) -> code.Call:
        """One turn as a routine of its own, since a call can be put off, and its odds are worked out just once."""
        routines, reads = self.specialiser.program.routines, reads.difference(assigned(turn))
        id_, taken = f"turn @{len(routines)}", range(max(reads, default=-1) + 1)
        routines[id_] = Routine(id_, [_ANY_INPUT] * len(taken), self.size, turn)
        return code.Call(None, id_, [Slot(slot) if slot in reads else code.UNKNOWN_VALUE for slot in taken])


def _entries_in(nodes: Sequence[Expr]) -> list[code.Entry]:
    """Those whose keys are worked out, other than for each item of a list. Inner ones come first."""
    found: list[code.Entry] = []
    for node in nodes:
        if not isinstance(node, (Const, Slot, code.Through)):
            found += _entries_in(operands(node))
        if type(node) is code.Entry and type(node.key) is not Const:
            found.append(node)
    return found


def _with_key(statement: Stmt, entry: code.Entry, key: Const) -> Stmt:
    def expression(node: Expr) -> Expr:
        return replace(entry, key=key) if node is entry else with_operands(node, expression)

    return with_expressions(statement, expression)


def _is_named(items: Sequence[Value]) -> bool:
    return isinstance(items[0], (str, Thing))
