"""The names that one routine can use, the slots that hold them, and what is learnt while it is lowered."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from throwbook.base.nodes import replace
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.compile.catalogue import Catalogue
from throwbook.packs.names import Heading
from throwbook.program import code
from throwbook.program.code import Declared, Expr, Stmt
from throwbook.program.definitions import Routine
from throwbook.program.marks import Origin
from throwbook.program.types import UNKNOWN, Type
from throwbook.syntax import tree


class Lowered(NamedTuple):
    code: Expr
    type: Type
    before: Sequence[Stmt] = ()
    """The dice and the calls, which run first and leave what they give in slots."""
    purpose: str = ""
    """What these dice are for, if that is not the rule in hand."""

    def with_code(self, other: Expr) -> "Lowered":
        return Lowered(other, self.type, self.before, self.purpose)


BROKEN = Lowered(code.Const(0), UNKNOWN)
"""Its 0 is a node of its own, which the lints tell from a real one."""

ANY_RESULT = Type("outcome")


class Library(Protocol):
    """The other definitions, as far as lowering needs them. None is for one that is at fault."""

    catalogue: Catalogue

    def lower(self, node: tree.Expression, scope: "Scope", expected: Type | None) -> Lowered: ...
    def formula(self, heading: Heading) -> Routine | None: ...
    def derived(self, kind: str, part: tree.Setting) -> Routine | None: ...
    def kind_of(self, preset: Heading) -> str | None: ...
    def faces_of(self, die: Heading) -> tuple[int, ...]: ...
    def result_type(self, rule: Heading) -> Type | None: ...


class Local(NamedTuple):
    slot: int
    declared: Declared
    fixed: bool = False
    added_with: str = ""
    """The overlay that added this input, if it passes by itself to the rules that gained it too."""


class Comparison(NamedTuple):
    """A rule's result against a name or a scale's id, to be checked once every rule's results are known."""

    rule: str
    other: str
    at: Span


class Scope:
    def __init__(self, library: Library, owner: Heading, report: Report) -> None:
        self.library, self.owner, self.report = library, owner, report
        self.catalogue, self.names = library.catalogue, library.catalogue.names
        self.size = 0
        self.locals: dict[str, Local] = {}
        self.implicit: dict[str, Local] = {}
        """Words of the language that give way to any name of a pack's own."""
        self.ended: dict[str, Span] = {}
        """Where each name was declared whose block is over."""
        self.unindented: set[str] = set()
        """The names of loops with nothing under them."""
        self.in_hand: list[Local] = []
        """What `it` means, innermost last. The fields of those that are things go by their bare names."""
        self.no_dice = ""
        """What is being lowered, if it may not roll."""
        self.line: tree.Line | None = None
        """The line being lowered, if it stands directly under a rule."""
        self.mistakes = 0
        self.uses: dict[str, None] = {}
        self.used_slots: set[int] = set()
        self.outcomes: dict[str, None] = {}
        self.named_results: list[tree.Name] = []
        self.lets: list[Local] = []
        self.comparisons: list[Comparison] = []

    def new_slot(self) -> int:
        self.size += 1
        return self.size - 1

    def count_on(self, scale: str) -> None:
        """Notes that what is lowered rests on all the members, and not just on those that it names."""
        self.catalogue.counted.setdefault(self.owner.id, set()).add(scale)

    def rank_on(self, scale: str) -> None:
        """Notes that it rests on the ranks of some members, which those above them settle."""
        self.count_on(ranks_of(scale))

    def declare(self, local: Local) -> int:
        name = local.declared.name
        if earlier := self.locals.get(name.lower()):
            message = f"{name} is already a name in {self.owner.name}. To change it, say `set {name} = ...`."
            self.report.error("duplicate-name", message, local.declared.at, [earlier.declared.at])
        self.locals[name.lower()] = local
        return local.slot

    def retype(self, name: str, type_: Type) -> None:
        """A `let` list learns what it holds from how it is used."""
        local = self.locals[name.lower()]
        self.locals[name.lower()] = local._replace(declared=replace(local.declared, type=type_))

    def end_block(self, outer: int) -> None:
        """`outer` is how many names there were when it began."""
        while len(self.locals) > outer:
            name, local = self.locals.popitem()
            self.ended[name] = local.declared.at

    @contextmanager
    def holding(self, type_: Type) -> Iterator[int]:
        """Gives the slot of a new item in hand."""
        self.in_hand.append(Local(self.new_slot(), Declared("it", type_), fixed=True))
        yield self.size - 1
        self.in_hand.pop()

    @contextmanager
    def without_dice(self, what: str) -> Iterator[None]:
        outer, self.no_dice = self.no_dice, what
        yield
        self.no_dice = outer

    def only_a_name(self, result: tree.Name, advice: str) -> None:
        message = f"As a result, {result.name} is only a name: nothing is rolled or worked out for it."
        self.report.warn("only-a-name", message, result.at, advice=advice)

    def may_roll(self, at: Span, what: str = "Dice") -> bool:
        if self.no_dice:
            advice = "Roll it in a rule, and `set` the field there. A field of the type `dice` holds dice unrolled."
            message = f"{what} cannot be rolled in {self.no_dice}."
            self.mistake(message, at, code="misplaced", advice=advice if self.owner.sort in ("kind", "preset") else "")
        return not self.no_dice

    def mistake(self, message: str, at: Span, *types: Type, code: str = "type", advice: str = "") -> Lowered:
        """Reports it, unless one of the types shows that an earlier fault is to blame."""
        self.mistakes += 1
        if all(type_.sort != "unknown" for type_ in types):
            self.report.error(code, message, at, advice=advice)
        return BROKEN


def ranks_of(scale: str) -> str:
    """Among the scales that a definition counts on, one that it only ranks."""
    return f"{scale} ranks"


def changer(line: tree.Line) -> str:
    return line.changed_by.pack if line.changed_by else ""


def origin(line: tree.Line) -> Origin:
    """What the trace tells about a line."""
    if not (line.notes or line.changed_by):
        return Origin(line.at)
    rulings = [note.text for note in line.notes if note.sort == "ruling"]
    return Origin(line.at, changer(line), rulings)
