"""What the makers of closures share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from operator import itemgetter
from sys import intern
from typing import Protocol, TypeAlias, TypeVar, cast

from throwbook.program import code
from throwbook.program.code import Expr
from throwbook.program.definitions import Program
from throwbook.program.dice import DiceSum
from throwbook.program.values import Thing, Value
from throwbook.runtime.formulas import Formula
from throwbook.runtime.run import Evaluate, Frame, Run

Given = TypeVar("Given")

GetNumber: TypeAlias = Callable[[Frame, Run], int]
GetText: TypeAlias = Callable[[Frame, Run], str]
GetThing: TypeAlias = Callable[[Frame, Run], Thing]
GetList: TypeAlias = Callable[[Frame, Run], Sequence[Value]]
GetDice: TypeAlias = Callable[[Frame, Run], DiceSum]
GetValues: TypeAlias = Callable[[Frame, Run], Frame]
OnThings: TypeAlias = Callable[[list[Thing], Run], Value]
"""A closure that reads only slots that hold things."""


class Host(Protocol):
    """What closures need of the machine that runs them."""

    program: Program
    traced: bool
    callable: dict[str, Evaluate]
    """Each routine, which takes a list of its arguments."""
    formulas: dict[tuple[str, bool], Formula]
    """By id, and by whether the value is needed."""

    def written_out(self, node: Expr) -> Expr:
        """The formula in place of a small derived field, and any other expression as it is."""

    def make(self, new: code.New, run: Run) -> Value: ...


class Compiler(ABC):
    """Every type has been checked, so the casts here cost nothing and cannot fail."""

    def __init__(self, host: Host, title: str = "") -> None:
        """`title` is that of the rule in hand, for its questions."""
        self.host, self.program, self.title = host, host.program, title
        self.weight = 0
        """Grows by the steps that each thing compiled counts as."""

    @abstractmethod
    def value(self, node: Expr, needed: bool = True) -> Evaluate:
        """Unless it is `needed`, what is unknown may come as None, which costs far less than raising Missing."""

    def number(self, node: Expr) -> GetNumber:
        return cast(GetNumber, self.value(node))

    def text(self, node: Expr) -> GetText:
        return cast(GetText, self.value(node))

    def thing(self, node: Expr) -> GetThing:
        return cast(GetThing, self.value(node))

    def items(self, node: Expr) -> GetList:
        return cast(GetList, self.value(node))

    def dice(self, node: Expr) -> GetDice:
        return cast(GetDice, self.value(node))

    def applied(self, function: Callable[[Given], Value], node: Expr) -> Evaluate:
        """Gives the function of the expression. A slot or a field is read with no call."""
        apply = cast("Callable[[Value], Value]", function)
        if (slot := plain_slot(node)) is not None:
            self.weight += 1
            return lambda frame, run: apply(frame[slot])
        if field := plain_field(node):
            self.weight += 1
            owner, name = field
            return on_things(lambda frame, run: apply(frame[owner].fields[name]))
        of = self.value(node)
        return lambda frame, run: apply(of(frame, run))

    def arguments(self, nodes: Sequence[Expr]) -> GetValues:
        copies: list[tuple[int, int]] = []
        others: list[tuple[int, Evaluate]] = []
        constants: Frame = [None] * len(nodes)
        for place, node in enumerate(nodes):
            if type(node) is code.Const:
                constants[place] = node.value
                self.weight += letters(node)
            elif (slot := plain_slot(node)) is not None:
                copies.append((place, slot))
            else:
                others.append((place, self.value(node)))
        self.weight += len(nodes) - len(others)
        if len(copies) == len(nodes) > 0:
            return _copying([slot for _, slot in copies])

        def listed(frame: Frame, run: Run) -> Frame:
            values = constants.copy()
            for place, slot in copies:
                values[place] = frame[slot]
            for place, value in others:
                values[place] = value(frame, run)
            return values

        return listed


def _copying(slots: list[int]) -> GetValues:
    match slots:
        case [only]:
            return lambda frame, run: [frame[only]]
        case [first, second]:
            return lambda frame, run: [frame[first], frame[second]]
        case [first, second, third]:
            return lambda frame, run: [frame[first], frame[second], frame[third]]
    pick = itemgetter(*slots)
    return lambda frame, run: [*pick(frame)]


def constant(value: Value) -> Evaluate:
    return lambda frame, run: value


def on_things(closure: OnThings) -> Evaluate:
    return cast(Evaluate, closure)


def letters(node: code.Const) -> int:
    """The steps that a long text counts as."""
    return len(node.value) // 100 if type(node.value) is str else 0


def plain_slot(node: Expr) -> int | None:
    """The slot, if the expression gives just what that holds."""
    if type(node) is code.Slot:
        return None if node.optional else node.slot
    if type(node) is code.Otherwise and type(node.left) is code.Slot and type(node.right) is code.Const:
        return node.left.slot if node.right.value is None else None
    return None


def plain_field(node: Expr) -> tuple[int, str] | None:
    """The slot and the name, if the expression gives a field that the thing in a slot is sure to have."""
    if type(node) is code.Field and not node.optional and (slot := plain_slot(node.of)) is not None:
        return slot, intern(node.name)
    return None
