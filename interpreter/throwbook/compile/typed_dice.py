"""Compiles dice that are typed in short notation: as an input, or in place of a rule."""

from throwbook.base.nodes import replace
from throwbook.base.problems import Report
from throwbook.base.spans import NOWHERE
from throwbook.compile.fitting import value
from throwbook.compile.questions import Recalled
from throwbook.compile.rules import routine_for
from throwbook.compile.scope import Lowered, Scope
from throwbook.packs.names import Heading, Names
from throwbook.program import code, marks
from throwbook.program.definitions import Program, Routine
from throwbook.program.dice import DiceSum
from throwbook.program.types import DICE, NUMBER, Type
from throwbook.syntax import tree
from throwbook.syntax.notation import read_notation


def _lowered(text: str, program: Program, expected: Type) -> tuple[Lowered, Scope] | None:
    """Of all that the packs define, only their dice can be named."""
    node = read_notation(text)
    if node is None:
        return None
    dice = Program(Names(program.names.packs.values(), program.names.visible("die")), program.definitions)
    owner, report = Heading(f"dice/{text}", "", text, "procedure", text, NOWHERE), Report()
    scope = Scope(Recalled(dice, {}, report), owner, report)
    found = value(node, scope, expected)
    report.stop_on_errors()
    return found, scope


def dice_from(text: str, program: Program) -> DiceSum | None:
    match _lowered(text, program, DICE):
        case Lowered(code.Const(DiceSum() as dice), _, []), _:
            return dice
    return None


def plain_roll(text: str, program: Program) -> Routine | None:
    """The referee's DM is added to it."""
    if (lowered := _lowered(text := " ".join(text.split()), program, NUMBER)) is None:
        return None
    found, scope = lowered
    dm = code.Noted(marks.Modified(None, "referee", "referee", if_any=True), code.RefereeDM())
    noted = code.Noted(marks.Summed(marks.Origin(NOWHERE), "referee", "DM"), dm)
    body = [*found.before, code.Return(code.Binary("+", found.code, noted))]
    return replace(routine_for(scope, tree.Line(), (), body, NUMBER), sort="rule")
