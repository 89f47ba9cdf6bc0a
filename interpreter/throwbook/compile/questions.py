"""Compiles what is typed at the table against a program that is already compiled."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, cast

from throwbook.base.nodes import find_all, replace, walk
from throwbook.base.problems import Report, ThrowbookError, with_sources
from throwbook.base.words import listed, name_key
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
from throwbook.program.shapes import assigned
from throwbook.program.types import FLAG, NUMBER, Type
from throwbook.program.values import Things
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


class Called(NamedTuple):
    """A name that was typed for a thing, by which a question may call it too."""

    name: str
    kind: str
    inputs: tuple[int, ...] = ()
    """Those for which it was typed as a preset. With none, it is a name in the scene."""


def called_in(text: str, rule: Routine, inputs: Mapping[str, object], things: Things) -> tuple[Called, ...]:
    """The scene's names, and the presets given as inputs, that are among the words of a question."""
    words, typed = dict.fromkeys(re.findall(r"\w+", text.lower())), dict[str, list[int]]()
    for name, each in inputs.items():
        if type(each) is str and (word := name_key(each)) in words and word not in things:
            for slot, declared in enumerate(rule.inputs):
                if declared.name.lower() == name_key(name) and declared.type.is_a("kind"):
                    typed.setdefault(word, []).append(slot)
    return (
        *(Called(things[word].name, things[word].kind) for word in words if word in things),
        *(Called(word, rule.inputs[slots[0]].type.id, tuple(slots)) for word, slots in typed.items()),
    )


def compile_question(
    text: str, rule: Routine, called: Sequence[Called], program: Program, written: Mapping[str, Layered]
) -> Routine:
    """Its inputs are the rule's as they end, then its result, and then natural, total, margin and succeeded.

    Last come the scene's things that it names, each with a default that finds it.
    """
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
    in_scene = [*filter(None, (_known_as(each, formula, rule, scope) for each in called))]
    inputs += [_found_by_name(declared, scope) for declared in in_scene]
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
    body = [*found.before, code.Return(answer)]
    routine = routine_for(scope, tree.Line(at=formula.at), inputs, body, found.type)
    return replace(routine, id=f"{rule.id}?{text} {called}")


def _known_as(called: Called, formula: tree.Expression, rule: Routine, scope: Scope) -> Declared | None:
    """Gives one that is to be found in the scene. Its name beats a preset, and all else before a dot."""
    key, declared = name_key(called.name), Declared(called.name, Type("kind", called.kind))
    owners = (dot.of for dot in find_all(tree.Dot, formula) if isinstance(dot.of, tree.Name))
    owner = next((each for each in owners if each.name.lower() == key), None)
    is_a_kind = any(isinstance(each, tree.Every | tree.New) and each.kind.lower() == key for each in walk(formula))
    if key in scope.locals or ((called.inputs or is_a_kind) and not owner):
        return None
    if owner and called.inputs and (called.inputs[1:] or _is_set(called.inputs[0], rule)):
        names = listed([rule.inputs[slot].name for slot in called.inputs])
        scope.mistake(f"{owner.name} could be more than one thing here. Say {names}.", owner.at, code="ambiguous-name")
    slot = called.inputs[0] if called.inputs else scope.new_slot()
    (scope.locals if owner or scope.names.candidates("preset", key, "") else scope.implicit)[key] = Local(
        slot, declared
    )
    return None if called.inputs else declared


def _found_by_name(declared: Declared, scope: Scope) -> Declared:
    each = scope.new_slot()
    has_name = code.Binary("is", code.Convert("scene name", code.Slot(each)), code.Const(declared.name))
    return replace(
        declared, default=code.Summary("first", code.Through("where", code.Every(declared.type.id), each, has_name))
    )


def _is_set(slot: int, rule: Routine) -> bool:
    """Apart from being given its default."""
    return assigned(rule.body).count(slot) > (rule.inputs[slot].default is not None)
