"""Lowers kinds and presets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import cast

from throwbook.base.nodes import find_all, replace
from throwbook.base.spans import Span
from throwbook.compile.composing import chosen
from throwbook.compile.fitting import condition, need, value
from throwbook.compile.reuse import Kept
from throwbook.compile.rules import routine_for, starting_value, with_default
from throwbook.compile.scope import Local, Lowered, Scope
from throwbook.compile.steps import Steps, taken
from throwbook.program import code
from throwbook.program.code import Const, Declared, Stmt
from throwbook.program.definitions import Derived, Digits, Kind, Preset, Routine, Setting
from throwbook.program.types import NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.printer import line

_SETTLE = "when each"


def _in_hand(scope: Scope, no_dice: str) -> Scope:
    """The thing is in slot 0."""
    scope.in_hand.append(Local(scope.new_slot(), Declared("it", Type("kind", scope.owner.id)), fixed=True))
    scope.no_dice = no_dice
    return scope


def _part(scope: Scope, name: str, part: tree.Line, body: Sequence[Stmt], type_: Type) -> Routine:
    routine = routine_for(scope, part, [scope.in_hand[0].declared], body, type_)
    return replace(routine, id=_id_of(name, scope))


def _id_of(name: str, scope: Scope) -> str:
    return f"{scope.owner.id}.{name.lower()}"


def derived_field(part: tree.Setting, scope: Scope) -> Routine:
    _in_hand(scope, "a derived field")
    holds_dice = isinstance(part.value, (tree.Name, tree.Dot))
    found = scope.library.lower(part.value, scope, None) if holds_dice else value(part.value, scope)
    if "." in part.name or found.type.by:
        found = scope.mistake("A derived field has a plain name and one value or list.", part.at)
    return _part(scope, part.name, part, [*found.before, code.Return(found.code)], found.type)


def kind(
    definition: tree.Kind, new_scope: Callable[[], Scope], incomplete: bool, kept: Kept
) -> tuple[Kind, list[Routine]]:
    """The kind, and the routines of its derived fields and its `show` and `when` lines."""
    scope = _in_hand(new_scope(), "")
    id_, catalogue = scope.owner.id, scope.catalogue
    fields = [with_default(variable, scope, "a field's default") for variable in catalogue.variables(id_).values()]
    _check_order(fields, scope)
    for field in fields if definition.in_every_scene else ():
        if not (field.default or field.optional or field.type.many or field.type.by):
            message = f"A scene makes its {definition.name} by itself, so {field.name} needs a default."
            scope.report.error("missing-input", message, field.at)
    derived = {
        part.name: routine for part in catalogue.derived(id_).values() if (routine := scope.library.derived(id_, part))
    }
    shows = catalogue.unique((part for part in definition.body if isinstance(part, tree.Show)), definition).values()
    whens = catalogue.unique((part for part in definition.body if isinstance(part, tree.When)), definition).values()

    def earlier(name: str, parts: Iterable[tree.FieldPart]) -> Routine | None:
        return (
            cast(Routine, kept.definitions[_id_of(name, scope)]) if all(each in kept.parts for each in parts) else None
        )

    glances = [earlier(f"show {part.name}", [part]) or _show(part, new_scope()) for part in shows]
    settle = [earlier(_SETTLE, whens) or _settle(list(whens), new_scope(), incomplete)] if whens else []
    routines = [*derived.values(), *glances, *settle]
    compiled = Kind(
        fields,
        scope.size,
        [
            Derived(name, each.type, each.id, catalogue.derived(id_)[name.lower()].helper)
            for name, each in derived.items()
        ],
        [routine.id for routine in glances],
        settle[0].id if settle else "",
        [_digits(part, scope) for part in definition.body if isinstance(part, tree.Digits)],
        definition.in_every_scene,
        uses=list(dict.fromkeys((*scope.uses, *(used for routine in routines for used in routine.uses)))),
    )
    return compiled, routines


def _check_order(fields: Sequence[Declared], scope: Scope) -> None:
    above: set[str] = set()
    for field in fields:
        for name, at in _own_fields_read(field.default, scope) if field.default and field.waits else ():
            if name not in above:
                message = f"The default of {field.name} reads {name}, and a default reads only the fields above it."
                scope.report.error("misplaced", message, at if at.line else field.at)
        above.add(field.name)


def _own_fields_read(root: code.Expr | Stmt, scope: Scope) -> Iterator[tuple[str, Span]]:
    for field in find_all(code.Field, root):
        if isinstance(field.of, code.Slot) and field.of.slot == 0:
            yield field.name, field.at
    for applied in find_all(code.Apply, root):
        kind_id, _, name = applied.routine.rpartition(".")
        match applied.arguments:
            case [code.Slot(0)] if kind_id == scope.owner.id:
                routine = scope.library.derived(kind_id, scope.catalogue.derived(kind_id)[name])
                for statement in routine.body if routine else ():
                    yield from ((read, applied.at) for read, _ in dict(_own_fields_read(statement, scope)).items())


def _show(part: tree.Show, scope: Scope) -> Routine:
    _in_hand(scope, "a `show` line")
    text = need(part.text, scope, TEXT, "`show`")
    if part.condition:
        text = chosen(condition(part.condition, scope), text, Lowered(Const(""), TEXT), TEXT, scope)
    return _part(scope, f"show {part.name}", part, [*text.before, code.Return(text.code)], TEXT)


def _settle(whens: Sequence[tree.When], scope: Scope, incomplete: bool) -> Routine:
    steps, body = Steps(_in_hand(scope, "a `when` block"), incomplete), list[Stmt]()
    for part in whens:
        if not part.body and not incomplete:
            scope.report.error("misplaced", "Nothing is indented under this `when`.", part.at)
        test = condition(part.condition, scope)
        body += [*test.before, code.when(test.code, [taken(part, line(part)), *steps.block(part.body)])]
    return _part(scope, _SETTLE, whens[0], body, UNKNOWN)


def _digits(part: tree.Digits, scope: Scope) -> Digits:
    variables, names = scope.catalogue.variables(scope.owner.id), []
    for name in part.fields:
        if (variable := variables.get(name.lower())) is None:
            known = [each.declared.name for each in variables.values()]
            scope.report.unknown(f"{scope.owner.name} has no field called {name}.", name, known, part.at, "It has")
        elif variable.declared.type != NUMBER:
            scope.mistake(
                f"`digits` takes numbers, but {name} is {variable.declared.type}.", part.at, variable.declared.type
            )
        else:
            names.append(variable.declared.name)
    return Digits(part.name, names)


def preset(definition: tree.Preset, lineage: Preset, scope: Scope) -> Preset:
    scope.no_dice = "a preset"
    for part in definition.body:
        if not isinstance(part, tree.Setting) or part.helper:
            scope.report.error("misplaced", "A preset only gives values to fields, as in `size = 3`.", part.at)
    parts = scope.catalogue.unique((part for part in definition.body if isinstance(part, tree.Setting)), definition)
    settings = [
        Setting(found[0], starting_value(part.value, found[1], scope), part.at)
        for part in parts.values()
        if (found := _field_at(part, lineage.kind, scope))
    ]
    return replace(lineage, settings=settings, size=scope.size, uses=list(scope.uses))


def _field_at(part: tree.Setting, kind_id: str, scope: Scope) -> tuple[list[str], Declared] | None:
    """The path as its fields spell it, and what it leads to."""
    catalogue, at, path = scope.catalogue, part.at, []
    declared = Declared(scope.owner.name, Type("kind", kind_id))
    for key in part.name.lower().split("."):
        type_ = declared.type
        members = catalogue.members(type_.by) if type_.by else {}
        if key in members or (type_.many and type_.sort == "kind" and key.isascii() and key.isdigit()):
            declared = replace(declared, type=type_.item)
            path.append(members.get(key, key))
        elif type_.is_a("kind") and key in catalogue.variables(type_.id):
            declared = catalogue.variables(type_.id)[key].declared
            path.append(declared.name)
        elif type_.is_a("kind") and key in catalogue.derived(type_.id):
            scope.mistake(f"{key} is worked out from other fields, so a preset cannot give it.", at)
            return None
        else:
            known = catalogue.field_names(type_.id) if type_.is_a("kind") else members.values()
            if type_.sort != "unknown":
                scope.report.unknown(f"{declared.name} has no {key}.", key, known, at, "It has")
            return None
    if declared.type.by:
        scope.mistake(f"{part.name} is {declared.type}. Give them as in `= one: 1, other: 2`.", at)
        return None
    return path, declared
