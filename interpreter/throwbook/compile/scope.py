"""The names that one rule, value or derived field can use, and the frame slots that hold them."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from throwbook.base.problems import Report
from throwbook.base.tree import At, Node
from throwbook.compile.catalogue import Catalogue
from throwbook.compile.types import UNKNOWN, Type

Typed = tuple[Node, Type]

BROKEN: Typed = ({"op": "constant", "value": 0}, UNKNOWN)


class Definitions(Protocol):
    """The checked form of what an expression refers to, or None if that is at fault."""

    def formula(self, definition: Node) -> Node | None: ...
    def derived_field(self, kind: str, part: Node) -> Node | None: ...


class Local(NamedTuple):
    slot: int
    declared: Node
    fixed: bool = False


class Scope:
    def __init__(self, catalogue: Catalogue, definitions: Definitions, owner: Node, report: Report) -> None:
        self.catalogue, self.definitions, self.owner, self.report = catalogue, definitions, owner, report
        self.names = catalogue.names
        self.size = 1
        """Slots in the frame. Slot 0 holds the run."""
        self.locals: dict[str, Local] = {}
        self.things: list[tuple[int, str]] = []
        """The slot and kind of each thing whose fields go by their bare names, innermost last."""
        self.no_dice = ""
        """What is being resolved, if it may not roll."""
        self.rolls = 0
        self.uses: dict[str, None] = {}
        self.used_slots: set[int] = set()
        self.outcomes: dict[str, None] = {}
        self.compared_outcomes: list[tuple[Type, str, At]] = []
        """Checked once every rule's results are known: a rule's result against a name, or against a scale's id."""

    def new_slot(self) -> int:
        self.size += 1
        return self.size - 1

    def declare(self, declared: Node, fixed: bool = False) -> int:
        name = declared["name"]
        if earlier := self.locals.get(name.lower()):
            message = f"{name} is already a name in {self.owner['name']}. To change it, say `set {name} = ...`."
            self.report.error("duplicate-name", message, declared["at"], [earlier.declared["at"]])
        self.locals[name.lower()] = Local(self.new_slot(), declared, fixed)
        return self.size - 1

    @contextmanager
    def block(self) -> Iterator[None]:
        outer = len(self.locals)
        yield
        while len(self.locals) > outer:
            self.locals.popitem()

    def note_dice(self, at: At) -> None:
        self.rolls += 1
        if self.no_dice:
            self.report.error("misplaced", f"Dice cannot be rolled in {self.no_dice}.", at)

    def mistake(self, message: str, at: At, *types: Type, code: str = "type") -> Typed:
        """Reports it, unless one of the types shows that an earlier fault is to blame."""
        if all(type_.sort != "unknown" for type_ in types):
            self.report.error(code, message, at)
        return BROKEN
