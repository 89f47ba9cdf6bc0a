"""Keeps a sum, a count or an extreme over many things as a running total, so that each can be forgotten early.

A thing's share is taken in just after the last step that can change it. Each routine gives back the total of what it
has taken in, so that its odds do not depend on the total so far.
"""

from collections.abc import Sequence, Set
from typing import Literal, TypeAlias

from throwbook.base.nodes import replace, walk
from throwbook.odds.deferring import Deferring
from throwbook.odds.gathering import signed_terms
from throwbook.odds.weights import Budget
from throwbook.program import code
from throwbook.program.code import Binary, Const, Expr, Slot, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.effects import LINKS, Cell, Place, Survey, name_of, overlap
from throwbook.program.shapes import expressions, leaves, with_blocks, with_expressions, with_operands
from throwbook.program.types import NUMBER

How: TypeAlias = Literal["sum", "highest", "lowest"]
Wanted: TypeAlias = Literal["result", "total", "both"]
"""What a routine is to give back. Both come as a list."""
Shares: TypeAlias = frozenset[str]

_NOTHING_YET: dict[How, Const] = {"sum": code.ZERO, "highest": Const(-(10**18)), "lowest": Const(10**18)}
_NONE: Shares = frozenset()


def with_running_total(whole: str, program: Program, budget: Budget) -> tuple[Program, str] | None:
    """For a specialised and pruned question that comes to go over known things. None for any other."""
    routine = program.routines[whole]
    match routine.body:
        case [code.Call(slot, rule), code.Return(Slot(given))] if slot == given:
            routine = program.routines[rule]
    steps = ((step, place) for place, step in enumerate(routine.body) if not isinstance(step, code.While))
    nodes = [(node, place) for step, place in steps for node in walk(*expressions(step)) if _may_total(node, step)]
    summary, end = max(nodes, key=lambda each: len(_terms(each[0])[1]), default=(code.ZERO, 0))
    how, terms = _terms(summary)
    if sum(type(term) is not Const for term in terms) < 2:
        return None
    keeper = _Keeper(program, how, routine.size, budget)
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

    rest = [*tail, with_expressions(routine.body[end], reading_total), *routine.body[end + 1 :]]
    body = [*keeper.totalling(head, frozenset(keeper.shares), total, "result"), *rest]
    keeper.program.routines[id_ := f"{whole} totalled"] = replace(routine, size=total + 2, body=body)
    return keeper.program, id_


def _may_total(node: object, step: Stmt) -> bool:
    """A plain sum in mid-rule is seldom the last that reads its things."""
    return isinstance(node, code.Summary) or isinstance(step, code.Return)


def _terms(node: object) -> tuple[How, Sequence[Expr]]:
    match node:
        case code.Summary("count", code.Subset(_, tests)):
            return "sum", tests
        case code.Summary("sum" | "highest" | "lowest" as how, code.ListOf(items)):
            return how, items
        case code.Total() | Binary("+" | "-"):
            return "sum", [term if sign > 0 else Binary("-", code.ZERO, term) for sign, term in signed_terms(node)]
    return "sum", ()


def _written_as(cell: Cell) -> code.Field | code.Entry | None:
    """None for the order of a list, which is no field of its own."""
    thing, key = cell
    if not thing.kind:
        return code.Entry(Const(thing), Const(key), "unknown", thing.by)
    return code.Field(Const(thing), thing.kind, key) if key in thing.fields else None


class _Keeper:
    def __init__(self, program: Program, how: How, size: int, budget: Budget) -> None:
        """`size` is that of the question's frame."""
        self.how, self.size, self.budget = how, size, budget
        self.program = program.extendable()
        self.survey = Survey(self.program)
        self.shares: list[str] = []
        """The routine that gives each term as it would end if nothing else changed."""
        self._readers: dict[Place, set[str]] = {}
        self._readers_by_name: dict[Place, set[str]] = {}
        self._made: dict[tuple[str | code.Call, Shares, Wanted], str] = {}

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
            changed = [place for cell in found.writes if not isinstance(cell, str) and (place := _written_as(cell))]
            self._add_share(term, needed, changed, reads)
        return True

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
        self.shares.append(id_)
        for place in reads:
            self._readers.setdefault(place, set()).add(id_)
            self._readers_by_name.setdefault(name_of(place), set()).add(id_)

    def _swayed_by(self, written: Set[Place]) -> set[str]:
        self.budget.spend(10 + len(written) // 2)
        found: set[str] = set()
        for place in written:
            readers = self._readers_by_name if isinstance(place, str) else self._readers
            found.update(readers.get(place, ()), self._readers.get(name_of(place), ()))
        return found

    def totalling(self, body: Sequence[Stmt], due: Shares, total: int, wanted: Wanted) -> list[Stmt]:
        """The slot after the total is spare."""
        return [code.Assign(total, _NOTHING_YET[self.how]), *self._block(body, due, _NONE, total, wanted)]

    def _block(self, body: Sequence[Stmt], due: Shares, later: Shares, total: int, wanted: Wanted) -> list[Stmt]:
        """Those `due` are taken in by its end. Those for `later` are taken in only if it gives a result."""
        last_change: dict[str, int] = {}
        for index, step in enumerate(body) if due else ():
            last_change.update(dict.fromkeys(due & self._swayed_by(self.survey.of_body([step]).writes), index))
        found, left = self._taking_in(due.difference(last_change), total), frozenset(last_change)
        for index, step in enumerate(body):
            self.budget.spend(5 + len(left) // 3)
            left -= (now := frozenset(share for share in left if last_change[share] == index))
            found += self._step(step, now, left | later, total, wanted)
        return found

    def _step(self, step: Stmt, due: Shares, later: Shares, total: int, wanted: Wanted) -> list[Stmt]:
        match step:
            case code.Return(value) if wanted != "result":
                given = code.ListOf([value, Slot(total)]) if wanted == "both" else Slot(total)
                return [*self._taking_in(due | later, total), code.Return(given)]
            case code.Call(hands_on=True):
                call = replace(step, slot=None if wanted == "total" else total + 1, hands_on=False)
                ending = self._step(code.Return(Slot(total + 1)), _NONE, _NONE, total, wanted)
                return [*self._call(call, _NONE if wanted == "result" else due | later, total), *ending]
            case code.Call():
                return self._call(step, due, total)
            case code.Branch():
                return [with_blocks(step, lambda arm: self._block(arm, due, later, total, wanted))]
        inner = with_blocks(step, lambda body: self._block(body, _NONE, due | later, total, wanted))
        return [inner, *self._taking_in(due, total)]

    def _call(self, call: code.Call, due: Shares, total: int) -> list[Stmt]:
        if not due:
            return [call]
        spare, slot = total + 1, call.slot
        wanted: Wanted = "total" if slot is None else "both"
        if (id_ := self._made.get(key := (call if call.within else call.routine, due, wanted))) is None:
            routine, id_ = self.program.routines[call.routine], f"totalling {len(self._made)}"
            self._made[key], own = id_, routine.size
            if len(due) > 1 and not call.within:
                body = self.totalling([*routine.body, code.Return(code.UNKNOWN_VALUE)], due, own, wanted)
            else:
                # For one thing alone, its share is taken in once the routine has run as it stands.
                known = (each if call.within and type(each) is Const else None for each in call.arguments)
                whole = replace(call, slot=own + 2, arguments=[each or Slot(place) for place, each in enumerate(known)])
                body = [whole, *self.totalling([code.Return(Slot(own + 2))], due, own, wanted)]
            self.program.routines[id_] = replace(routine, size=own + 3, body=body)
        taken = self._joined(total, Slot(spare) if slot is None else code.Item(Slot(spare), Const(2)))
        result = [] if slot is None else [code.Assign(slot, code.Item(Slot(spare), Const(1)))]
        return [replace(call, slot=spare, routine=id_, within=()), taken, *result]

    def _taking_in(self, shares: Shares, total: int) -> list[Stmt]:
        if len(shares) < 2:
            id_ = next(iter(shares), None)
        elif (id_ := self._made.get(("", shares, "total"))) is None:
            id_ = self._made["", shares, "total"] = f"totalling {len(self._made)}"
            self.budget.spend(5 * len(shares))
            body = [step for share in sorted(shares) for step in self._taking_in(frozenset([share]), 0)]
            body = [code.Assign(0, _NOTHING_YET[self.how]), *body, code.Return(Slot(0))]
            self.program.routines[id_] = Routine(id_, [], 2, body, NUMBER)
        return [code.Call(total + 1, id_, []), self._joined(total, Slot(total + 1))] if id_ else []

    def _joined(self, total: int, more: Expr) -> Stmt:
        if self.how == "sum":
            return code.Assign(total, Binary("+", Slot(total), more))
        return code.Assign(total, code.Summary(self.how, code.ListOf([Slot(total), more])))
