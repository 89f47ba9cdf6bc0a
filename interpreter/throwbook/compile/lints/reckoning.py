"""Works out what an expression can come to, and notes where it is sure to stop a roll."""

from collections.abc import Sequence
from itertools import islice
from typing import Protocol, assert_never

from throwbook.base.spans import Span
from throwbook.compile.lints import possible
from throwbook.compile.lints.findings import Fault, Findings, Grounds
from throwbook.compile.lints.possible import (
    ANYTHING,
    MAYBE,
    MOST_NAMES,
    NO,
    NOTHING,
    Items,
    Possible,
    as_dice,
    as_items,
    as_number,
    compared,
    denied,
    either,
    loosened,
)
from throwbook.compile.lints.totals import COUNT, MOST_PAIRS, ZERO, Totals, among, between, exactly, told, union
from throwbook.compile.scope import BROKEN
from throwbook.program import code
from throwbook.program.code import Declared, Expr
from throwbook.program.definitions import Program
from throwbook.program.operators import DIVISIONS
from throwbook.program.shapes import operands
from throwbook.program.values import Value

WORK_OF_A_NODE = 10
_FEW_STRETCHES = 8
_FACES_TRIED = 20
_FAULTS_PASSED_ON = 10


class Library(Protocol):
    program: Program
    spare: int
    """The work that is left for being precise. Without it, time goes by the size of the packs alone."""

    def constant(self, value: Value) -> Possible: ...
    def declared(self, declared: Declared) -> Possible: ...
    def applied(self, routine: str, arguments: Sequence[Possible]) -> Findings | None: ...


class Reckoner:
    def __init__(self, library: Library) -> None:
        self.library, self.program = library, library.program
        self.grounds = Grounds()
        self.frame: dict[int, Possible] = {}
        self.faults: dict[Fault, None] = {}
        self.excused: set[Span] = set()
        """Where something may be unknown, because the rule has said what to do then."""
        self.excusing = False
        self.made: list[code.New] = []
        self.worked = 0
        """How many operators have been reckoned."""
        self.sound = True
        """Nothing so far stood in for something at fault."""

    def fault(self, found: Fault) -> None:
        if found.code == "missing-item" and (self.excusing or found.at in self.excused):
            self.excused.add(found.at)
        elif self.sound:
            self.faults[found] = None

    def of(self, node: Expr) -> Possible:
        if type(node) is code.Slot:
            found = self.frame.get(node.slot, ANYTHING)
            return found if self.library.spare > 0 else self._afforded(found)
        if type(node) is code.Const:
            self.sound &= node is not BROKEN.code
            return self.library.constant(node.value)
        self.worked += 1
        return self._afforded(self._of(node))

    def _afforded(self, found: Possible) -> Possible:
        if type(found) is Totals and (found.cycle or len(found.stretches) > _FEW_STRETCHES):
            self.library.spare -= found.cycle + min(len(found.stretches) ** 2, MOST_PAIRS)
            return found if self.library.spare > 0 else between(found.low, found.high)
        return found

    def _of(self, node: Expr) -> Possible:
        match node:
            case code.Binary():
                return self._binary(node, self.of(node.left), self.of(node.right))
            case code.Noted():
                return self.of(node.value)
            case code.RefereeDM():
                return ZERO
            case code.RowFor():
                return self._row_for(node)
            case code.Choose():
                test = as_number(self.of(node.test))
                if test.only is not None:
                    return self.of(node.then if test.only else node.otherwise)
                found = either([self.of(node.then), self.of(node.otherwise)])
                return found if test.exact else loosened(found)
            case code.Field():
                self.of(node.of)
                name = node.name.lower()
                found = self.grounds.fields[node.kind, name] = self.library.declared(
                    self.program.fields[node.kind][name]
                )
                return found
            case code.Total():
                total, known = ZERO, self.grounds.beneath.dms if self.grounds.beneath else {}
                for term in node.terms:
                    found = self.grounds.dms[term] = known[term] if term in known else self.of(term)
                    total = as_number(self._afforded(total.plus(as_number(found))))
                return total
            case code.Apply():
                return self.call(node.routine, [self.of(each) for each in node.arguments])
            case code.Entry():
                # A keyed field is reckoned as what its entries can be.
                self.of(node.key)
                return self.of(node.of)
            case code.Otherwise():
                outer, self.excusing = self.excusing, True
                left = self.of(node.left)
                self.excusing = outer
                return loosened(either([left, self.of(node.right)]))
            case code.Bounded():
                return self._bounded(node)
            case code.OnScale():
                return self._on_scale(node)
            case code.Summary():
                return self._summary(node)
            case code.Item():
                return self._item(node)
            case code.ListOf():
                items = [self.of(item) for item in node.items]
                return NOTHING if NOTHING in items else possible.written_out(items)
            case code.Through():
                return self._through(node)
            case code.MakeDice():
                return self._dice(node)
            case code.Convert():
                names = self.of(node.of)
                return (
                    frozenset(map(str.lower, names)) if node.to == "name" and isinstance(names, frozenset) else ANYTHING
                )
            case code.New():
                self.made.append(node)
                if node.absent:
                    return self.of(node.absent)
                return (
                    NOTHING
                    if not node.base
                    else ANYTHING
                    if node.count is None
                    else Items(exactly(node.count), ANYTHING)
                )
            case code.Text() | code.Subset() | code.Every() | code.MadeFrom():
                for operand in operands(node):
                    self.of(operand)
                return MAYBE if isinstance(node, code.MadeFrom) else ANYTHING
            case code.Slot() | code.Const():
                return self.of(node)
            case _:
                assert_never(node)

    def call(self, routine: str, arguments: Sequence[Possible]) -> Possible:
        """A value or a lookup that cannot be worked out is a fault of the rules that come to use it."""
        found = self.library.applied(routine, arguments)
        if found is None:
            self.grounds.rules[routine] = None
            return ANYTHING
        if is_rule := found.routine.sort == "rule":
            self.grounds.rules[routine] = found.result, found.sound
        else:
            self.grounds.formulas.append(found)
            for fault in islice(found.faults, _FAULTS_PASSED_ON):
                self.fault(fault)
        self.sound &= found.sound
        return loosened(found.result) if arguments or is_rule else found.result

    def _binary(self, node: code.Binary, left: Possible, right: Possible) -> Possible:
        operator = node.operator
        if operator in DIVISIONS and isinstance(right, Totals) and right.only == 0:
            self.fault(Fault("arithmetic", "This is always 0 here, and nothing can be divided by 0.", node.at))
            return ANYTHING
        if (left is NOTHING or right is NOTHING) and operator != "is" and operator != "is not":
            return left if operator == "take" else NOTHING
        match operator:
            case "+":
                return as_number(left).plus(as_number(right))
            case "is" | "at least":
                return compared(operator, left, right)
            case "-":
                return as_number(left).plus(as_number(right).negated())
            case "is not":
                return denied(compared("is", left, right))
            case "at most":
                return compared("at least", right, left)
            case "above":
                return denied(compared("at least", right, left))
            case "below":
                return denied(compared("at least", left, right))
            case "*" | "/" | "rounded up" | "remainder":
                return self._product(operator, as_number(left), as_number(right))
            case "is one of":
                items = as_items(right)
                return NO if not items.length.high or not compared("is", left, items.item).high else MAYBE
            case "put":
                items = as_items(left)
                return Items(items.length.plus(exactly(1)), loosened(either([items.item, right])))
            case "take":
                items = as_items(left)
                return Items(items.length.plus(between(-1, 0)).held(0, None), loosened(items.item))
            case "to":
                first, last = as_number(left), as_number(right)
                length = last.plus(first.negated()).plus(exactly(1)).held(0, None)
                return Items(length, between(first.low, max(first.low, last.high)))
            case "dice +" | "dice -":
                return possible.dice_sum(as_dice(left), as_dice(right), 1 if operator == "dice +" else -1)
            case "worded":
                return ANYTHING
            case _:
                assert_never(operator)

    def _product(self, operator: code.Operator, left: Totals, right: Totals) -> Totals:
        self.library.spare -= int(min((left.high - left.low + 1) * (right.high - right.low + 1), MOST_PAIRS))
        if self.library.spare < 0 and (left.only is None or right.only is None):
            return as_number(ANYTHING)
        if operator == "rounded up":
            return left.negated().divided(right).negated()
        return (
            left.times(right) if operator == "*" else left.divided(right) if operator == "/" else left.remainder(right)
        )

    def _row_for(self, node: code.RowFor) -> Totals:
        number = as_number(self.of(node.of)).only
        if number is not None:
            for index, (low, high) in enumerate(zip(node.lows, node.highs, strict=True)):
                if (low is None or low <= number) and (high is None or number <= high):
                    return exactly(index)
        return between(0, max(len(node.lows) - 1, 0))

    def _bounded(self, node: code.Bounded) -> Possible:
        if (found := self.of(node.of)) is NOTHING:
            return found
        number, allowed = as_number(found), between(node.low, node.high)
        if node.insists and not number.within(allowed.low, allowed.high):
            is_member = isinstance(node.of, code.OnScale) or not node.insists[-1].isdigit()
            what = "never is" if is_member else f"comes to {told(number.stretches)}"
            advice = "Give a value within the bounds, or widen them."
            self.fault(Fault("type", f"{node.insists}, but this {what}.", node.at, advice))
        return number.held(node.low, node.high)

    def _on_scale(self, node: code.OnScale) -> Possible:
        found, members = self.of(node.of), self.program.members[node.scale]
        self.grounds.members[node.scale] = members
        if found is NOTHING or not members or node.to == "spelling":
            return found if found is NOTHING else ANYTHING
        if node.to == "member":
            numbers = as_number(found).held(1, len(members)).numbers(MOST_NAMES)
            return frozenset(members[rank - 1] for rank in numbers) if numbers else ANYTHING
        ranks = self.program.ranks[node.scale]
        if isinstance(found, frozenset) and all(name in ranks for name in found):
            return among((ranks[name] for name in found), exact=False)
        return between(1, len(members))

    def _summary(self, node: code.Summary) -> Possible:
        if (found := self.of(node.of)) is NOTHING:
            return found
        items = as_items(found)
        if node.needs_items and not items.length.high:
            self.fault(Fault("missing-item", f"{node.needs_items} has no answer: the list is always empty.", node.at))
            return NOTHING
        match node.how:
            case "count":
                return items.length
            case "entries":
                return COUNT
            case "first":
                return loosened(items.each[0] if items.each else items.item)
            case "sum":
                return possible.sum_of(items) if self._affords(items) else ANYTHING
            case "highest" | "lowest":
                return possible.best(node.how, items) if self._affords(items) else ANYTHING
            case _:
                assert_never(node.how)

    def _affords(self, items: Items) -> bool:
        self.library.spare -= (len(items.each) + 1) * min(len(as_number(items.item).stretches) ** 2, MOST_PAIRS)
        return self.library.spare > 0

    def _item(self, node: code.Item) -> Possible:
        found, place = self.of(node.of), as_number(self.of(node.place))
        items = as_items(found)
        if found is not NOTHING and node.text and (place.low > items.length.high or place.high < 1):
            why = "items are counted from 1" if place.high < 1 else f"the list holds at most {items.length.high}"
            self.fault(Fault("missing-item", f"There is never a {node.text}: {why}.", node.at))
            return NOTHING
        at = place.only
        return loosened(items.each[at - 1] if at and 0 < at <= len(items.each) else items.item)

    def _through(self, node: code.Through) -> Possible:
        found = self.of(node.of)
        items = as_items(found)
        if found is NOTHING or not items.length.high:
            return found
        self.frame[node.slot] = loosened(items.item)
        worked, value = self.worked, self.of(node.value)
        worked = self.worked - worked + 1
        if node.how != "where":
            return Items(items.length, loosened(value if node.how == "each" else items.item))
        faces = items.item.numbers(_FACES_TRIED) if isinstance(items.item, Totals) else None
        test, item = as_number(value), items.item
        if faces and self.library.spare > (work := len(faces) * worked * WORK_OF_A_NODE):
            self.library.spare -= work
            # A fault for one face alone is not sure to be met.
            faults, self.faults, tests = self.faults, {}, {}
            for face in faces:
                self.frame[node.slot] = exactly(face)
                tests[face] = as_number(self.of(node.value))
            self.faults, test = faults, union(list(tests.values()))
            item = among([face for face in faces if tests[face].high] or faces, exact=False)
        if test.only is not None:
            return items if test.only else Items(ZERO, NOTHING)
        exact = test.exact and items.length.exact and as_number(items.item).exact and not items.each
        return Items(Totals(((0, items.length.high),), exact), loosened(item))

    def _dice(self, node: code.MakeDice) -> Possible:
        count, sides = as_number(self.of(node.count)), as_number(self.of(node.sides))
        if sides.high < 1:
            message = f"A die has at least 1 side, but this comes to {told(sides.stretches)}."
            self.fault(Fault("arithmetic", message, node.at))
            return ANYTHING
        if node.like.own_faces or node.like.paired:
            self.library.spare -= MOST_PAIRS
            face = possible.faces_of(node.like)
            return possible.pool_of(node.like, count, face if self.library.spare > 0 else face.blurred())
        return possible.pool_of(node.like, count, Totals(((1, sides.high),), sides.exact and sides.only is not None))
