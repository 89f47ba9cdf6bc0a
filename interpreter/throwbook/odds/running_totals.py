"""Keeps a sum or a count over many things up to date as they change, so that each can be forgotten early.

Before a change, the thing's share is taken from the total, and after it the new share is added. Each routine gives back
what it has added, so that its odds do not depend on the total so far.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from throwbook.base.nodes import find_all, replace
from throwbook.odds.deferring import Deferring
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.effects import LINKS, Place, Survey, overlap, place_of
from throwbook.program.shapes import expressions, leaves, statements, with_blocks, with_expressions, with_operands
from throwbook.program.types import NUMBER

Wanted: TypeAlias = Literal["result", "total", "both"]
"""What a routine is to give back. Both come as a list."""


def with_running_total(whole: str, program: Program, budget: Budget) -> tuple[Program, str] | None:
    """For a specialised and pruned question that comes to add over known things. None for any other."""
    routine = program.routines[whole]
    match routine.body:
        case [code.Call(slot, rule), code.Return(Slot(given))] if slot == given:
            routine = program.routines[rule]
    summaries = (
        (summary, place)
        for place, step in enumerate(routine.body)
        if not isinstance(step, code.While)
        for summary in find_all(code.Summary, *expressions(step))
    )
    summary, end = max(summaries, key=lambda each: len(_terms(each[0])), default=(None, 0))
    if not summary or len(terms := _terms(summary)) < 2:
        return None
    keeper = _Keeper(program, routine.size, budget)
    # The tail is what can be tried out for each thing at any time, such as its `when` lines.
    start = end
    while start and not (effects := keeper.survey.of_body([routine.body[start - 1]])).draws and not effects.slots:
        start -= 1
    head, tail = routine.body[:start], routine.body[start:end]
    if not start or leaves(tail) or not keeper.share_out(terms, tail):
        return None
    total, head = routine.size, Deferring(keeper.program, budget).block(head)

    def reading_total(node: Expr) -> Expr:
        return Slot(total) if node is summary else with_operands(node, reading_total)

    first = [step for share in keeper.shares for step in _adding(share, "+", total)]
    rest = [with_expressions(routine.body[end], reading_total), *routine.body[end + 1 :]]
    body = [code.Assign(total, code.ZERO), *first, *keeper.block(head, total, "result"), *tail, *rest]
    keeper.program.routines[id_ := f"{whole} totalled"] = replace(routine, size=total + 2, body=body)
    return keeper.program, id_


def _terms(summary: code.Summary) -> Sequence[Expr]:
    match summary:
        case code.Summary("count", code.Subset(_, tests)):
            return tests
        case code.Summary("sum", code.ListOf(items)):
            return items
    return ()


def _adding(share: str, sign: code.Operator, total: int) -> list[Stmt]:
    """The slot after the total is spare."""
    return [code.Call(total + 1, share, []), code.Assign(total, Binary(sign, Slot(total), Slot(total + 1)))]


def _around(change: Stmt, shares: Sequence[str], total: int) -> list[Stmt]:
    out, back = ([step for share in shares for step in _adding(share, sign, total)] for sign in ("-", "+"))
    return [*out, change, *back]


class _Keeper:
    def __init__(self, program: Program, size: int, budget: Budget) -> None:
        """`size` is that of the question's frame."""
        self.size, self.budget = size, budget
        self.program = program.with_routines(program.routines.__getitem__)
        self.survey = Survey(self.program)
        self.shares: dict[str, set[Place]] = {}
        """The routine that gives each term as it would end if nothing else changed, and what that reads."""
        self._read: set[Place] = set()

    def share_out(self, terms: Sequence[Expr], tail: Sequence[Stmt]) -> bool:
        """`tail` runs before the terms are read. False, if a term cannot safely be tried out in mid-roll."""
        effects = [self.survey.of_body([step]) for step in tail]
        for term in terms:
            self.budget.spend(20 + 2 * len(tail))
            reads, needed = self.survey.of(term).reads, list[Stmt]()
            for step, found in zip(reversed(tail), reversed(effects), strict=True):
                if overlap(found.writes, reads) or (LINKS in found.writes and reads):
                    needed.insert(0, step)
                    reads |= found.reads
            found = self.survey.of_body([*needed, code.Return(term)])
            if found.fails or found.refuses or found.draws or found.asks or found.slots:
                return False
            if any(isinstance(place, str) for place in found.writes):
                return False
            changed = list({place_of(place): place for place in self._changed_by(needed, set())}.values())
            self._add_share(term, needed, changed, reads)
        return True

    def _changed_by(self, body: Sequence[Stmt], seen: set[str]) -> Iterator[code.Field | code.Entry]:
        for step in statements(body):
            if isinstance(step, code.Store):
                yield replace(step.place, absent="unknown") if isinstance(step.place, code.Entry) else step.place
            elif isinstance(step, code.Call) and step.routine not in seen:
                seen.add(step.routine)
                yield from self._changed_by(self.program.routines[step.routine].body, seen)

    def _add_share(
        self, term: Expr, needed: Sequence[Stmt], changed: Sequence[code.Field | code.Entry], reads: set[Place]
    ) -> None:
        saved = list(enumerate(changed, self.size + 1))
        body = [
            *(code.Assign(slot, code.known(place)) for slot, place in saved),
            *needed,
            code.Assign(self.size, term),
            *(code.Store(place, Slot(slot)) for slot, place in saved),
            code.Return(Slot(self.size)),
        ]
        id_ = f"share {len(self.shares)}"
        self.program.routines[id_] = Routine(id_, [], self.size + 1 + len(saved), body, NUMBER)
        self.shares[id_] = reads
        self._read |= reads

    def _reading(self, changed: set[Place]) -> list[str]:
        self.budget.spend(len(self.shares) * (2 + len(changed) // 16))
        return [share for share, reads in self.shares.items() if overlap(changed, reads)]

    def block(self, body: Sequence[Stmt], total: int, wanted: Wanted) -> list[Stmt]:
        found: list[Stmt] = []
        for step in body:
            match step:
                case code.Store(place, _, links):
                    changed = {place_of(place), LINKS} if links else {place_of(place)}
                    found += _around(step, self._reading(changed), total)
                case code.Return(value) if wanted != "result":
                    found.append(code.Return(code.ListOf([value, Slot(total)]) if wanted == "both" else Slot(total)))
                case code.Call():
                    found += self._call(step, total, wanted)
                case _:
                    found.append(with_blocks(step, lambda inner: self.block(inner, total, wanted)))
        return found

    def _call(self, call: code.Call, total: int, wanted: Wanted) -> list[Stmt]:
        spare = total + 1
        slot = (None if wanted == "total" else spare) if call.hands_on else call.slot
        ending = self.block([code.Return(Slot(spare))], total, wanted) if call.hands_on else []
        if not (changed := overlap(self.survey.of_routine(call.routine).writes, self._read)):
            return [replace(call, slot=slot, hands_on=False), *ending]
        id_ = f"{call.routine} {'adding' if slot is None else 'giving and adding'}"
        if id_ not in self.program.routines:
            self.program.routines[id_] = routine = self.program.routines[call.routine]
            own = routine.size
            giving: Wanted = "total" if slot is None else "both"
            if len(shares := self._reading(changed)) > 1:
                body = self.block([*routine.body, code.Return(code.UNKNOWN_VALUE)], own, giving)
            else:
                # Where one thing alone can change, its share is taken out just once.
                whole = code.Call(own + 2, call.routine, [*map(Slot, range(len(routine.inputs)))])
                body = [*_around(whole, shares, own), *self.block([code.Return(Slot(own + 2))], own, giving)]
            self.program.routines[id_] = replace(routine, size=own + 3, body=[code.Assign(own, code.ZERO), *body])
        added = Slot(spare) if slot is None else code.Item(Slot(spare), Const(2))
        return [
            replace(call, slot=spare, routine=id_, hands_on=False),
            code.Assign(total, Binary("+", Slot(total), added)),
            *([] if slot is None else [code.Assign(slot, code.Item(Slot(spare), Const(1)))]),
            *ending,
        ]
