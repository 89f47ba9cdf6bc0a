"""What expressions and routines read and write, and whether they can stop a roll."""

from collections.abc import Sequence, Set
from typing import TypeAlias, assert_never

from throwbook.program import code
from throwbook.program.code import Expr, Stmt
from throwbook.program.definitions import Program
from throwbook.program.operators import DIVISIONS, LIMITED
from throwbook.program.shapes import expressions, operands, statements
from throwbook.program.values import Thing

Cell: TypeAlias = tuple[Thing, str]
Place: TypeAlias = str | Cell
"""One field of one known thing, or a field of that name in any thing, or one of the names below.

The id of a scale stands for any entry of any field that is keyed by it.
"""

LINKS = "#links"
"""Any field that holds things."""
REFEREE = "#referee"
"""Whether the referee's DM has been used."""
MADE = "#made"
"""How many fresh things there are."""
_ORDER = " #order"
_GROWING = (*LIMITED, "put")


def place_of(node: code.Field | code.Entry) -> Place:
    key = node.name if isinstance(node, code.Field) else node.key.value if isinstance(node.key, code.Const) else None
    if isinstance(node.of, code.Const) and isinstance(node.of.value, Thing) and isinstance(key, str):
        return node.of.value, key
    return node.name if isinstance(node, code.Field) else node.by


def order_of(place: Place) -> Place:
    """The order of a list's items counts as a place of its own, since many rules never read it."""
    return place + _ORDER if isinstance(place, str) else (place[0], place[1] + _ORDER)


def name_of(place: Place) -> str:
    return place if isinstance(place, str) else place[1] if place[0].kind else place[0].by


def overlap(written: Set[Place], read: Set[Place | int]) -> set[Place]:
    """The places that may be among both, each as closely as either side names it. `read` may be far the larger."""
    found = {place for place in written if place in read or name_of(place) in read}
    if str in map(type, written):
        found.update([place for place in read if type(place) is tuple and name_of(place) in written])
    return found


class Effects:
    __slots__ = ("asks", "calls", "divides", "draws", "grows", "lacks", "reads", "refuses", "slots", "whole", "writes")

    def __init__(self) -> None:
        self.slots: set[int] = set()
        self.whole: set[int] = set()
        """The slots of which more is read than the name of a result, or than the items of a list in any order."""
        self.reads: set[Place] = set()
        self.writes: set[Place] = set()
        self.calls: set[str] = set()
        self.asks: set[str] = set()
        self.lacks = False
        """It may read something unknown."""
        self.divides = False
        """It may meet a fault that `otherwise` does not catch. The limits on size and work are not counted."""
        self.grows = False
        """It may pass a limit on size."""
        self.draws = self.refuses = False

    @property
    def fails(self) -> bool:
        return self.lacks or self.divides

    def absorb(self, other: "Effects") -> bool:
        """Takes in those of a routine that is called, and says whether they added anything."""
        before = self._size()
        self.reads |= other.reads
        self.writes |= other.writes
        self.asks |= other.asks
        self.lacks |= other.lacks
        self.divides |= other.divides
        self.grows |= other.grows
        self.draws |= other.draws
        self.refuses |= other.refuses
        return self._size() > before

    def _size(self) -> int:
        flags = self.lacks + self.divides + self.grows + self.draws + self.refuses
        return len(self.reads) + len(self.writes) + len(self.asks) + flags


def fails_itself(node: Expr) -> tuple[bool, bool]:
    """Whether the node, apart from what is inside it, may find something unknown, and may meet another fault."""
    match node:
        case code.Binary():
            return False, node.operator in DIVISIONS and not (isinstance(node.right, code.Const) and node.right.value)
        case code.Choose() | code.Const():
            return False, False
        case code.Slot() | code.Field():
            return bool(node.optional), False
        case code.Entry():
            return node.absent == "unknown", False
        case code.Item():
            return bool(node.text), False
        case code.Summary():
            return bool(node.needs_items), False
        case code.Bounded():
            return False, bool(node.insists)
        case code.RowFor():
            return False, node.gaps
        case code.MakeDice(_, sides):
            return False, not isinstance(sides, code.Const)
        case (
            code.Total() | code.Otherwise() | code.Convert() | code.OnScale() | code.Text() | code.ListOf()
            | code.Subset() | code.Through() | code.Apply() | code.New() | code.Every() | code.MadeFrom()
            | code.RefereeDM() | code.Noted()
        ):  # fmt: skip
            return False, False
        case _:
            assert_never(node)


class Survey:
    """Works out effects in one program, and remembers those of its routines."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self._routines: dict[str, Effects] = {}
        self._narrowed: dict[tuple[str, tuple[Thing, ...]], Effects] = {}

    def of(self, *nodes: Expr, in_order: bool = True) -> Effects:
        """Without `in_order`, each is a list whose order does not matter."""
        found = Effects()
        for node in nodes:
            self._add(node, found, in_order)
        return found

    def is_bag(self, node: code.Field | code.Entry) -> bool:
        """Whether it holds a list of anything but things, whose order always shows in `every`."""
        if isinstance(node, code.Entry):
            return False
        type_ = self.program.fields[node.kind][node.name.lower()].type
        return type_.many and type_.sort != "kind"

    def of_body(self, body: Sequence[Stmt]) -> Effects:
        found = self._own(body)
        for callee in found.calls:
            found.absorb(self.of_routine(callee))
        return found

    def of_routine(self, id_: str) -> Effects:
        """With those of everything that it calls."""
        if id_ not in self._routines:
            fresh: dict[str, Effects] = {}
            callers: dict[str, list[str]] = {}
            waiting = [id_]
            for each in waiting:
                if each not in fresh and each not in self._routines:
                    fresh[each] = self._own(self.program.routines[each].body)
                    waiting += fresh[each].calls
                    for callee in fresh[each].calls:
                        callers.setdefault(callee, []).append(each)
            waiting = list(callers)
            while waiting:
                grown = fresh.get(callee := waiting.pop()) or self._routines[callee]
                waiting += [caller for caller in callers.get(callee, ()) if fresh[caller].absorb(grown)]
            self._routines.update(fresh)
        return self._routines[id_]

    def of_call(self, call: code.Call) -> Effects:
        """Those of its routine, on just the things that it can reach."""
        if not call.within:
            return self.of_routine(call.routine)
        if (found := self._narrowed.get(key := (call.routine, call.within))) is None:
            found = self._narrowed[key] = Effects()
            found.absorb(self.of_routine(call.routine))
            found.reads, found.writes = self.cells(found.reads, call.within), self.cells(found.writes, call.within)
        return found

    def places_of(self, node: code.Field | code.Entry) -> Set[Place]:
        """An entry of a known thing is one of that thing's own, whatever its key comes to."""
        place = place_of(node)
        if type(place) is str and type(node.of) is code.Const and type(node.of.value) is Thing:
            return self.cells({place}, [node.of.value])
        return {place}

    def cells(self, places: Set[Place], things: Sequence[Thing]) -> set[Place]:
        """The fields and entries of those things that have these names."""
        found: set[Place] = {REFEREE} if REFEREE in places else set()
        names = [(place, place.removesuffix(_ORDER)) for place in places if type(place) is str]
        for thing in things:
            if thing.kind:
                found.update([(thing, place) for place, name in names if name in thing.fields])
            elif thing.by in places:
                found.update([(thing, member) for member in self.program.members[thing.by]])
        return found

    def _own(self, body: Sequence[Stmt]) -> Effects:
        found = Effects()
        for statement in statements(body):
            for node in expressions(statement):
                self._add(node, found)
            match statement:
                case code.Assign() | code.Branch() | code.Return() | code.Loop() | code.While() | code.Note():
                    pass
                case code.Store(place, _, links):
                    found.writes |= self.places_of(place)
                    found.writes.update([LINKS] if links else [order_of(place_of(place))] if self.is_bag(place) else [])
                case code.Draw(_, code.Asked(declared)):
                    found.asks.add(declared.name.lower())
                case code.Draw():
                    found.draws = True
                case code.Call() if statement.within:
                    found.absorb(self.of_call(statement))
                case code.Call():
                    found.calls.add(statement.routine)
                case code.Refuse():
                    found.refuses = True
                case _:
                    assert_never(statement)
        return found

    def _add(self, node: Expr, found: Effects, whole: bool = True) -> None:
        inner = True
        match node:
            case code.Slot():
                found.slots.add(node.slot)
                if whole:
                    found.whole.add(node.slot)
                if node.optional:
                    found.lacks = True
                return
            case code.Const():
                return
            case code.Binary():
                self._add(node.left, found, whole or node.operator not in ("put", "take"))
                self._add(node.right, found, node.operator != "is one of")
                found.divides |= node.operator in DIVISIONS and fails_itself(node)[1]
                found.grows |= node.operator in _GROWING
                return
            case code.Choose():
                pass
            case code.Entry():
                found.reads |= self.places_of(node)
            case code.Field():
                found.reads.add(place := place_of(node))
                if whole and self.is_bag(node):
                    found.reads.add(order_of(place))
            case code.Convert():
                inner = not (node.to == "bag" or (node.to == "name" and type(node.of) is code.Slot))
            case code.Otherwise():
                lacked = found.lacks
                self._add(node.left, found)
                found.lacks = lacked
                return self._add(node.right, found)
            case code.Through():
                self._add(node.of, found, whole)
                self._add(node.value, found)
                found.slots.discard(node.slot)
                return found.whole.discard(node.slot)
            case code.Summary():
                inner = node.how == "first"
                if node.how == "entries":
                    found.reads.add(node.by)
            case code.Apply():
                found.absorb(self.of_routine(node.routine))
            case code.Every():
                found.reads.add(LINKS)
            case code.New() | code.RefereeDM():
                found.reads.add(counter := MADE if isinstance(node, code.New) else REFEREE)
                found.writes.add(counter)
            case code.Bounded() | code.MakeDice() | code.Text():
                found.grows = True
        lacks, divides = fails_itself(node)
        found.lacks |= lacks
        found.divides |= divides
        for operand in operands(node):
            self._add(operand, found, inner)
