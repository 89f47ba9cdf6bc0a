"""Lowers a task, table, procedure or list of DMs."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.nodes import find_all, replace, walk
from throwbook.compile import slips, throws
from throwbook.compile.calls import passes_with
from throwbook.compile.catalogue import Variable
from throwbook.compile.composing import binary, kept, rolls
from throwbook.compile.fitting import for_variable, value
from throwbook.compile.scope import Comparison, Local, Scope, origin
from throwbook.compile.steps import Steps
from throwbook.compile.throws import MODIFIERS
from throwbook.packs.placing import STEPS
from throwbook.program import code, marks, shapes
from throwbook.program.code import Const, Declared, Expr, Slot, Stmt
from throwbook.program.definitions import Routine, Wording
from throwbook.program.types import NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of
from throwbook.syntax.printer import expression as written

PLAIN_ENDING = "done"
"""The result of a procedure that gives none."""


def starting_value(node: tree.Expression, declared: Declared, scope: Scope) -> Expr:
    """A default, or a preset's setting."""
    type_ = declared.type
    if type_.many and type_.sort == "kind" and isinstance(node, tree.Number):
        if not 0 <= node.value <= limits.LIST_LENGTH:
            message = f"A list has from 0 to the limit of {limits.LIST_LENGTH:,} items."
            return scope.mistake(message, node.at, code="limit").code
        return code.New(type_.id, node.value, at=node.at)
    one = replace(declared, type=type_._replace(by="")) if type_.by else declared
    return for_variable(node, one, scope, declared.name).code


def with_default(variable: Variable, scope: Scope, what: str) -> Declared:
    if variable.part.default is None:
        return variable.declared
    first_own_slot = scope.size
    with scope.without_dice(what):
        default = starting_value(variable.part.default, variable.declared, scope)
    waits = type(default) is not Const and any(
        type(each) is code.Every or (type(each) is Slot and each.slot < first_own_slot) for each in walk(default)
    )
    return replace(variable.declared, default=default, waits=waits)


def _filling_order(variables: Sequence[Variable], scope: Scope) -> list[int]:
    """From the top down, except that the inputs which a default names come before its own."""
    if not any(variable.part.default for variable in variables[:-1]):
        return list(range(len(variables)))
    slots = {variable.declared.name.lower(): slot for slot, variable in enumerate(variables)}

    def named_by(slot: int) -> set[int]:
        default = variables[slot].part.default
        names = find_all(tree.Name, default) if default else ()
        named = ((slots.get(each.name.lower(), slot), each) for each in names)
        return {other for other, name in named if other < slot or (other > slot and _is_free(name, scope))}

    order: dict[int, None] = {}
    begun, waiting = set[int](), [*reversed(range(len(variables)))]
    while waiting:
        if (slot := waiting[-1]) in begun:
            order[waiting.pop()] = None
        else:
            begun.add(slot)
            waiting += sorted(named_by(slot) - begun, reverse=True)
    return list(order)


def _is_free(name: tree.Name, scope: Scope) -> bool:
    """Whether nothing else goes by this name, since any other meaning wins over an input below."""
    key, pack = name.name.lower(), name.at.pack
    kinds = (each.id for each in scope.catalogue.types if each.sort == "kind" and scope.names.sees(pack, each.pack))
    return not (
        scope.names.candidates("rule", key, pack)
        or scope.names.candidates("preset", key, pack)
        or scope.catalogue.scales_with(key, pack)
        or any(scope.catalogue.has_field(kind, key) for kind in kinds)
    )


def _inputs(scope: Scope) -> tuple[list[Declared], list[Stmt]]:
    """The inputs, and the statements that fill in those which a call leaves out."""
    variables = list(scope.catalogue.variables(scope.owner.id).values())
    scope.size = len(variables)
    inputs, body = [variable.declared for variable in variables], list[Stmt]()
    for turn, slot in enumerate(_filling_order(variables, scope)):
        variable = variables[slot]
        inputs[slot] = declared = replace(with_default(variable, scope, "an input's default"), turn=turn)
        scope.declare(Local(slot, declared, added_with=passes_with(variable)))
        default = code.New("", absent=declared.default, by=declared.type.by) if declared.type.by else declared.default
        if default:
            fill = code.Assign(slot, code.known(default) if declared.optional else default)
            body.append(code.when(code.Binary("is", Slot(slot), code.UNKNOWN_VALUE), [fill]))
    return inputs, body


def routine_for(
    scope: Scope, line: tree.Line, inputs: Sequence[Declared], body: Sequence[Stmt], type_: Type
) -> Routine:
    owner = scope.owner
    return Routine(
        owner.id,
        inputs,
        scope.size,
        body,
        type_,
        "rolling formula" if body and rolls(body) else "formula",
        origin(line),
        owner.name,
        owner.words,
        unread=[slot for slot in range(len(inputs)) if slot not in scope.used_slots],
        uses=list(scope.uses),
    )


def list_of_dms(definition: tree.Rule, scope: Scope) -> Routine:
    inputs, body = _inputs(scope)
    for part in definition.body:
        if not isinstance(part, (tree.Given, tree.Helper, *MODIFIERS)):
            scope.report.error("misplaced", "A list of DMs holds only `given`, `DM`, `DMs` and `limit`.", part.at)
    total = throws.modifiers(definition.body, scope)
    return routine_for(scope, definition, inputs, [*body, *total.before, code.Return(total.code)], NUMBER)


class Unmodified(NamedTuple):
    """A rule that lacks only the DMs of overlays. Those come last, so that typing one need not lower the rest."""

    routine: Routine
    thrown: throws.Thrown | None
    incomplete: bool
    """It had lost a line, and so was not held to everything."""
    takes_dms: bool
    comparisons: Sequence[Comparison]

    def with_dms(self, definition: tree.Rule, scope: Scope) -> Routine:
        routine, thrown = self.routine, self.thrown
        scope.comparisons[:] = self.comparisons
        if not thrown:
            return routine
        scope.size, body = routine.size, [*routine.body]
        body[body.index(thrown.statement)] = throws.modified(thrown, definition.body, scope)
        unread = [slot for slot in routine.unread if slot not in scope.used_slots]
        uses = [*dict.fromkeys((*scope.uses, *routine.uses))]
        return replace(routine, size=scope.size, body=body, unread=unread, uses=uses)


class RuleLowering:
    """A task or a table is a procedure with one line of dice, and blocks chosen by what they show."""

    def __init__(self, definition: tree.Rule, scope: Scope, incomplete: bool) -> None:
        self.definition, self.scope, self.incomplete = definition, scope, incomplete
        self.steps = Steps(scope, incomplete)
        self.thrown: throws.Thrown | None = None
        self.result: Expr = Const(PLAIN_ENDING)
        """What it gives where no `result` line says otherwise."""
        self.names = [PLAIN_ENDING]
        self.wordings: list[Wording] = []
        parts = definition.body
        self.rows = (
            {part: origin(part) for part in parts if type(part) is tree.Row} if definition.sort == "table" else {}
        )
        self.ons = [part for part in parts if isinstance(part, tree.On)] if definition.sort == "task" else []
        self.dice = next((part for part in parts if isinstance(part, _DICE_LINES[definition.sort])), None)

    def routine(self) -> Unmodified:
        scope = self.scope
        inputs, body = _inputs(scope)
        branched = False
        for is_step, run in groupby(self._run_in_turn(), self._is_step):
            if is_step:
                body += self.steps.run_of(list(run), at_top=True)
                continue
            for part in run:
                if part is self.dice or (self.thrown is None and self.rows and self.dice is None):
                    body += self._throw(part)
                if part is not self.dice and not branched:
                    body += self._branch() if self.thrown or not self.dice else self._too_early(part)
                    branched = True
        self._check_whole()
        for name, advice in slips.misspelt_lets(scope) if scope.lets and not self.incomplete else ():
            scope.only_a_name(name, advice)
        if not shapes.ends(body):
            scope.outcomes.update(dict.fromkeys(self.names))
            # A line that was lost may have been its only `result`.
            may_give_any = self.incomplete and not (self.dice or self.rows or self.steps.results)
            self.steps.results.append((UNKNOWN if may_give_any else Type("outcome", scope.owner.id), self.definition))
            body.append(code.Return(self.result))
        givers = [id_ for type_, _ in self.steps.results for id_ in type_.id.split("|")]
        routine = replace(
            routine_for(scope, self.definition, inputs, (), self._result_type()),
            body=body,
            sort="rule",
            outcomes=list(scope.outcomes),
            hands_on=[id_ for id_ in dict.fromkeys(givers) if id_ and id_ != scope.owner.id],
            wordings=self.wordings,
            throw=self.thrown and self.thrown.slots,
        )
        return Unmodified(routine, self.thrown, self.incomplete, bool(self.dice), [*scope.comparisons])

    def _run_in_turn(self) -> list[tree.RulePart]:
        elsewhere = _COUNTED_ELSEWHERE[self.definition.sort]
        return [part for part in self.definition.body if type(part) not in elsewhere]

    def _is_step(self, part: tree.RulePart) -> bool:
        return not (part in self.rows or part is self.dice or (self.ons and type(part) is tree.On))

    def _too_early(self, part: tree.RulePart) -> list[Stmt]:
        where = "task, after its throw" if isinstance(part, tree.On) else "table, after its roll"
        return self.steps.misplaced(part, f"directly under a {where}")

    def _throw(self, part: tree.RulePart) -> list[Stmt]:
        scope, parts = self.scope, self.definition.body
        scope.line = part
        if isinstance(part, tree.Throw):
            if part.dice is None or part.target is None:
                scope.mistake("A throw has dice and a target, as in `throw 2D for 8+`.", part.at, code="misplaced")
                return []
            self.thrown = throws.throw(part, parts, scope)
            self.names = ["failure", "success"]
            self.result = code.Choose(self.thrown.arm, Const("success"), Const("failure"))
        elif isinstance(part, tree.Roll) or all(row.range is None for row in self.rows):
            self.thrown = throws.roll(part if isinstance(part, tree.Roll) else None, self.rows, parts, scope)
            self.result = Slot(scope.new_slot())
        else:
            return []
        self.steps.again = self.thrown.again
        return [self.thrown.statement]

    def _branch(self) -> list[Stmt]:
        self.steps.again = None
        if self.rows:
            arms = [self._row(row, source) for row, source in self.rows.items()]
            pairs = zip(self.rows, arms, strict=True)
            self.names = [row.name.lower() for row, arm in pairs if not (row.body and shapes.ends(arm))]
        else:
            names = ["failure", "success"]
            arms = [self._on([block for block in self.ons if block.name == name]) for name in names]
            self.names = [name for name, arm in zip(names, arms, strict=True) if not shapes.ends(arm)]
        return [code.Branch(self.thrown.arm, [code.Arm(arm) for arm in arms])] if self.thrown else []

    def _on(self, blocks: Sequence[tree.On]) -> list[Stmt]:
        for twin in blocks[1:]:
            message = f"{self.definition.name} has `on {twin.name}` twice."
            self.scope.report.error("duplicate-name", message, twin.at, [blocks[0].at])
        parts = self.definition.body
        for block, following in pairwise(parts):
            # With no step after it, an empty block may be there for overlays to add to.
            if block in blocks and not body_of(block) and isinstance(following, STEPS) and not following.changed_by:
                self.steps.empty(block)
        return [
            statement
            for block in blocks
            for statement in (
                code.Note(marks.Entered(origin(block), "on", block.name)),
                *self.steps.block(block.body, f"on {block.name}"),
            )
        ]

    def _row(self, row: tree.Row, source: marks.Origin) -> list[Stmt]:
        scope, name = self.scope, row.name.lower()
        text = row.text and value(row.text, scope, TEXT)
        if row.text and text and row.unnamed:
            text = kept(text, scope)
            result = binary("worded", Const(name), text.code, scope)
            holes = [part if isinstance(part, str) else f"{{{written(part)}}}" for part in row.text.parts]
            self.wordings.append(Wording(name, "".join(holes)))
        else:
            result = Const(name)
        body = [
            *(text.before if text else ()),
            code.Note(marks.Entered(source, "row", name), [text.code] if text else []),
        ]
        if isinstance(self.result, Slot):
            body.append(code.Assign(self.result.slot, result))
        return [*body, *self.steps.block(row.body, f"row {name}")] if row.body else body

    def _check_whole(self) -> None:
        name, sort, at, report = self.definition.name, self.definition.sort, self.definition.at, self.scope.report
        if self.incomplete or sort == "procedure":
            return
        if sort == "table" and self.dice and not self.rows:
            report.error("misplaced", f"The table {name} has no rows.", at)
        elif self.thrown is None and self.dice is None:
            model = "throw 2D for 8+" if sort == "task" else "roll 2D"
            report.error("misplaced", f"The {sort} {name} lacks a line such as `{model}`.", at)
        elif self.dice is None and (
            dm := next((each for each in self.definition.body if isinstance(each, MODIFIERS)), None)
        ):
            report.error("misplaced", f"{name} has no `roll` line, so it takes no DMs.", dm.at)

    def _result_type(self) -> Type:
        known = {type_: part for type_, part in self.steps.results if type_ != UNKNOWN}
        sorts = {type_.sort for type_ in known}
        if sorts >= {"number", "flag"} or sorts >= {"flag", "mixed"}:
            message = f"{self.definition.name} gives yes or no as one result, and a number as another."
            self.scope.report.error("type", message, list(known.values())[-1].at)
        if len(known) <= 1 and not sorts & {"outcome", "mixed"}:
            return next(iter(known), UNKNOWN)
        return Type("outcome" if sorts <= {"outcome", "scale"} else "mixed", self.scope.owner.id)


_COUNTED_ELSEWHERE: dict[str, set[type[tree.Line]]] = {
    "task": {tree.Given, tree.Helper, *MODIFIERS, tree.Settle},
    "table": {tree.Given, tree.Helper, *MODIFIERS},
    "procedure": {tree.Given, tree.Helper},
}
_DICE_LINES: dict[str, tuple[type[tree.Line], ...]] = {"task": (tree.Throw,), "table": (tree.Roll,), "procedure": ()}
