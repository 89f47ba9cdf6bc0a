"""Compiles what is typed at the table against a program that is already compiled."""

from collections.abc import Mapping
from typing import cast

from throwbook.base.nodes import replace
from throwbook.base.problems import Report, ThrowbookError, with_sources
from throwbook.compile import expressions
from throwbook.compile.catalogue import Catalogue
from throwbook.compile.fitting import value
from throwbook.compile.rules import routine_for
from throwbook.compile.scope import Local, Scope
from throwbook.packs.layered import Layered
from throwbook.packs.names import Heading
from throwbook.program import code
from throwbook.program.code import Declared
from throwbook.program.definitions import Die, Program, Routine
from throwbook.program.types import FLAG, NUMBER, Type
from throwbook.syntax import tree

NO_THROW = "no throw"


class Recalled:
    """The library of a program that has passed every check."""

    lower = staticmethod(expressions.lower)

    def __init__(self, program: Program, written: Mapping[str, Layered], report: Report) -> None:
        self.program, self.catalogue = program, Catalogue(program.names, written, report)

    def formula(self, heading: Heading) -> Routine:
        return self.program.routines[heading.id]

    def derived(self, kind: str, part: tree.Setting) -> Routine:
        return self.program.routines[f"{kind}.{part.name.lower()}"]

    def kind_of(self, preset: Heading) -> str:
        return self.program.presets[preset.id].kind

    def faces_of(self, die: Heading) -> tuple[int, ...]:
        return cast(Die, self.program.definitions[die.id]).faces

    def result_type(self, rule: Heading) -> Type:
        return self.program.routines[rule.id].type


def compile_question(text: str, rule: Routine, program: Program, written: Mapping[str, Layered]) -> Routine:
    """Its inputs are the rule's as they end, then its result, and then natural, total, margin and succeeded."""
    from throwbook.syntax.formulas import read_formula

    report = Report()
    report.sources["--of"] = text
    try:
        formula = read_formula(text, "--of")
    except ThrowbookError as error:
        raise ThrowbookError(with_sources(error.problems, report.sources)) from None
    scope = Scope(
        Recalled(program, written, report), Heading(rule.id, "", rule.name, "value", None, formula.at), report
    )
    of_throw = [("natural", NUMBER), ("total", NUMBER), ("margin", NUMBER), ("succeeded", FLAG)]
    count = 0 if rule.throw is None else 2 if rule.throw.margin is None else 4
    figures = [Declared(name, type_, optional=True) for name, type_ in of_throw[:count]]
    inputs = [*rule.inputs, Declared("result", rule.type), *figures]
    for declared in inputs:
        scope.locals.setdefault(declared.name.lower(), Local(scope.new_slot(), declared))
    with scope.without_dice("a question"):
        found = value(formula, scope)
    if not found.type.plain:
        scope.mistake(f"Ask about one number, flag or name. This is {found.type}.", formula.at, found.type)
    if scope.comparisons:
        from throwbook.compile.compiler import check_comparisons

        check_comparisons(scope.comparisons, program, report)
    report.stop_on_errors()
    answer = found.code
    if isinstance(answer, code.Slot) and answer.slot > len(rule.inputs):
        answer = code.Otherwise(answer, code.Const(NO_THROW))
    routine = routine_for(scope, tree.Line(at=formula.at), inputs, [*found.before, code.Return(answer)], found.type)
    return replace(routine, id=f"{rule.id}?{text}")
