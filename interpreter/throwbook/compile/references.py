"""Resolves bare names and the fields of things."""

import re
from collections.abc import Iterator

from throwbook.base.nodes import replace
from throwbook.base.problems import Edit
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.compile import slips
from throwbook.compile.calls import invoked
from throwbook.compile.scope import ANY_RESULT, BROKEN, Comparison, Local, Lowered, Scope
from throwbook.packs.names import RULES, Heading
from throwbook.program import code
from throwbook.program.code import Const, Declared, Expr
from throwbook.program.marks import Named
from throwbook.program.types import FLAG, Type, name_in
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

_LONGEST_TEXT_IN_PLACE = 100
_AFTER_A_THROW = ("total", "margin", "natural", "succeeded")


def _reading(local: Local, at: Span, scope: Scope) -> Lowered:
    scope.used_slots.add(local.slot)
    declared = local.declared
    may_fail = declared.optional and not declared.type.by
    return Lowered(code.Slot(local.slot, declared.name, at=at) if may_fail else code.Slot(local.slot), declared.type)


def _holder(key: str, scope: Scope) -> Local | None:
    """The innermost thing in hand that has such a field."""
    things = (each for each in reversed(scope.in_hand) if each.declared.type.is_a("kind"))
    return next((each for each in things if scope.catalogue.has_field(each.declared.type.id, key)), None)


def _nearby(node: tree.Name, scope: Scope) -> Lowered | None:
    """An input or local name, or else a field of a thing in hand."""
    key = node.name.lower()
    if local := scope.locals.get(key):
        return _reading(local, node.at, scope)
    holder = _holder(key, scope) if scope.in_hand else None
    return holder and field_of(_reading(holder, node.at, scope), node.name, node, scope)


def _implicit(key: str, scope: Scope) -> Local | None:
    return scope.in_hand[-1] if key == "it" and scope.in_hand else scope.implicit.get(key)


def _value(name: str, at: Span, scope: Scope) -> Heading | None:
    return next((each for each in scope.names.candidates("rule", name, at.pack) if each.sort == "value"), None)


def is_declared(name: str, at: Span, scope: Scope) -> bool:
    key = name.lower()
    return key in scope.locals or _holder(key, scope) is not None or _value(name, at, scope) is not None


def is_bare(node: tree.Expression, scope: Scope) -> bool:
    """Whether this is a name that needs a type to say what it means."""
    name = node.name if isinstance(node, tree.Name) else node.word if isinstance(node, tree.Dice) else ""
    if not name or is_declared(name, node.at, scope):
        return False
    in_a_scale = bool(scope.catalogue.scales_with(name, node.at.pack))
    return in_a_scale or (isinstance(node, tree.Name) and not _implicit(name.lower(), scope))


def is_member(node: tree.Expression, scope: Scope) -> bool:
    """Whether this is a member of a scale, and can be nothing else."""
    if not isinstance(node, tree.Name) or _implicit(node.name.lower(), scope):
        return False
    return is_bare(node, scope) and bool(scope.catalogue.scales_with(node.name, node.at.pack))


def name(node: tree.Name, scope: Scope, expected: Type | None) -> Lowered:
    key, pack, wants_list = node.name.lower(), node.at.pack, bool(expected and expected.many)
    expected = expected.item if expected and expected.sort != "nothing" else None
    members = scope.catalogue.members(expected.id) if expected and expected.sort == "scale" else {}
    is_result = expected is not None and expected.sort in ("outcome", "mixed")
    near = _nearby(node, scope)
    if near and not (key in members and near.type.item != expected) and not (is_result and not near.type.plain):
        return near
    if expected and key in members:
        return Lowered(Const(members[key]), expected)
    value = _value(node.name, node.at, scope)
    # Another pack's new value must not capture the name of a result.
    if value and not (is_result and value.pack != pack and ":" not in key):
        return _named_value(node, scope)
    if expected == ANY_RESULT and key in scope.unindented:
        return _unknown(node, scope, expected, [])
    if expected == ANY_RESULT:
        if advice := slips.result_meant(node, scope):
            scope.only_a_name(node, advice)
        scope.named_results.append(node)
        scope.outcomes[key] = None
        return Lowered(Const(key), Type("outcome", scope.owner.id))
    implicit = _implicit(key, scope)
    if implicit and expected and implicit.declared.type.sort == expected.sort:
        return _reading(implicit, node.at, scope)
    if expected and is_result:
        scope.comparisons.append(Comparison(expected.id, key, node.at))
        return Lowered(Const(key), expected)
    if expected and expected.sort == "kind" and scope.names.candidates("preset", key, pack):
        return fresh_from(node, scope)
    if wants_list and (whole := _whole_scale(node, scope)):
        return whole
    scales = scope.catalogue.scales_with(key, pack) if not members else []
    if len(scales) == 1:
        return Lowered(Const(scope.catalogue.members(scales[0])[key]), Type("scale", scales[0]))
    if implicit:
        return _reading(implicit, node.at, scope)
    if expected and expected.sort == "unknown":
        return BROKEN
    if scales:
        message = f"{node.name} is in {listed(map(name_in, scales), 'and')}, and nothing here says which is meant."
        return scope.mistake(message, node.at, code="ambiguous-name")
    if scope.names.candidates("preset", key, pack) and expected is None:
        return fresh_from(node, scope)
    return _unknown(node, scope, expected, list(members.values()))


def _whole_scale(node: tree.Name, scope: Scope) -> Lowered | None:
    if not any(each.sort == "scale" for each in scope.names.candidates("type", node.name, node.at.pack)):
        return None
    type_ = scope.catalogue.named_type(node.name, node.at)
    if type_.sort != "scale":
        return BROKEN
    scope.count_on(type_.id)
    ranks, slot = code.Binary("to", Const(1), Const(len(scope.catalogue.members(type_.id)))), scope.new_slot()
    return Lowered(code.Through("each", ranks, slot, code.OnScale("member", code.Slot(slot), type_.id)), type_.listed)


def _named_value(node: tree.Name, scope: Scope) -> Lowered:
    heading = scope.names.find("rule", node.name, node.at, "value", scope.report)
    routine = heading and scope.library.formula(heading)
    if not heading or not routine:
        return BROKEN
    found = invoked(routine, [], scope, node.at)
    match routine.body:
        case [code.Return(Const(known) as constant)] if len(str(known)) <= _LONGEST_TEXT_IN_PLACE:
            found = found._replace(code=constant)
    if routine.origin.changed_by:
        found = found._replace(code=code.Noted(Named(routine.origin, "value", routine.name), found.code))
    return found._replace(purpose=heading.words)


def preset_named(node: tree.Expression, scope: Scope) -> tuple[str, Type] | None:
    """The id and the kind of the preset that this names, if it is the name of one and of nothing nearer."""
    name = node.name if isinstance(node, tree.Name) else node.word if isinstance(node, tree.Dice) else ""
    if not name or is_declared(name, node.at, scope) or not scope.names.candidates("preset", name, node.at.pack):
        return None
    heading = scope.names.find("preset", name, node.at, "preset", scope.report)
    kind = heading and scope.library.kind_of(heading)
    if not heading or not kind:
        return "", BROKEN.type
    scope.uses[heading.id] = None
    return heading.id, Type("kind", kind)


def fresh_from(node: tree.Name, scope: Scope) -> Lowered:
    id_, type_ = preset_named(node, scope) or ("", BROKEN.type)
    return Lowered(code.New(id_, at=node.at), type_) if id_ else BROKEN


def _unknown(node: tree.Name, scope: Scope, expected: Type | None, members: list[str]) -> Lowered:
    word, at = node.name, node.at
    rules = [each for each in scope.names.candidates("rule", word, at.pack) if not each.removed_by]
    if rules and not members:
        return scope.mistake(
            f"{word} takes brackets after it, as in `{word}({'' if rules[0].sort in RULES else '...'})`.", at
        )
    scope.mistakes += 1
    if members:
        scope.report.unknown(f"{word} is not {expected}.", word, members, at, "It can be")
    elif word.lower() in _AFTER_A_THROW:
        advice = "Move the line below the throw. To settle a throw by its dice, write `succeed if natural is 12`."
        message = f"{word} is known only after a task's throw or a table's roll, and so never in its DMs."
        scope.report.error("unknown-name", message, at, advice=advice)
    elif word.lower() in ("less", "more") and expected == FLAG:
        advice = f"Leave out `is`, as in `size 8 or {word}`."
        scope.report.error("unknown-name", f"`or {word}` does not go with `is`.", at, advice=advice)
    elif dice := slips.counted_dice(word, lambda count: is_declared(count, at, scope)):
        message = f"Nothing here is called {word}. For that many dice, write `{dice}`."
        scope.report.error("unknown-name", message, at, advice="Put the name in brackets.", edit=Edit(at, dice))
    elif word.lower() == "it":
        scope.report.error("unknown-name", "`it` means something only after `where`, or inside a kind.", at)
    else:
        slip = slips.second_option(node, scope) or slips.unknown_name(word, at.pack, scope)
        advice, edit = _declaring(node, scope, expected)
        if slip and not advice.startswith("Say whose"):
            advice, edit = slip, None
        known = _names_in_reach(scope, at.pack, expected)
        scope.report.unknown(f"Nothing here is called {word}.", word, known, at, advice=advice, edit=edit)
    return BROKEN


def _declaring(node: tree.Name, scope: Scope, expected: Type | None) -> tuple[str, Edit | None]:
    """The line that would make a name known."""
    for local in scope.locals.values():
        if local.declared.type.is_a("kind") and scope.catalogue.has_field(local.declared.type.id, node.name.lower()):
            path = f"{local.declared.name}.{node.name}"
            return f"Say whose it is, as in {path}.", Edit(node.at, path)
    if scope.owner.sort not in (*RULES, "DMs") or ":" in node.name or not node.at.pack:
        return "", None
    declaration = "flag = no" if expected and expected.sort == "flag" else "number = 0"
    line = scope.line
    in_an_overlay = bool(line.changed_by) if line else node.at.file != scope.owner.at.file
    text = f"{'add ' * in_an_overlay}given {node.name}: {declaration}"
    sources = scope.report.sources.get(node.at.file, "") if len(scope.report) < scope.report.suggestions else ""
    edit = None
    if (
        line
        and not isinstance(line, tree.Given)
        and (start := line.changed_by or line.at).line <= sources.count("\n") + 1
    ):
        indent = re.match(r"\s*", sources.split("\n")[start.line - 1])
        edit = Edit(Span(start.pack, start.file, start.line, 1, start.line, 1), f"{indent and indent[0]}{text}\n")
    return f"To make it an input, write this line above: {text}", edit


def _names_in_reach(scope: Scope, pack: str, expected: Type | None) -> Iterator[str]:
    yield from (local.declared.name for local in (*scope.locals.values(), *scope.implicit.values()))
    for held in scope.in_hand:
        yield from scope.catalogue.field_names(held.declared.type.id) if held.declared.type.is_a("kind") else ()
    yield from (each.name for each in scope.names.visible("rule", pack) if each.sort == "value")
    if expected and expected.sort == "kind":
        yield from (each.name for each in scope.names.visible("preset", pack))
    if expected and expected.sort == "flag":
        yield from ("yes", "no")


def field_of(owner: Lowered, name: str, node: tree.Dot | tree.Name, scope: Scope) -> Lowered:
    """A field of a thing, a key of a keyed field, or either of these for every item in a list."""
    of, type_, key, catalogue, at = owner.code, owner.type, name.lower(), scope.catalogue, node.at
    if type_.many and (type_.sort == "kind" or type_.by):
        # A key is read from the field itself, which knows what an absent key stands for.
        through = of if isinstance(of, code.Through) and type_.by else None
        slot = through.slot if through else scope.new_slot()
        item = Lowered(through.value if through else code.Slot(slot), type_._replace(many=False))
        each = field_of(item, name, node, scope)
        if each.type.many:
            return scope.mistake(f"Each {name} is a list itself. Use `for each`.", at)
        return Lowered(
            code.Through("each", through.of if through else of, slot, each.code), each.type.listed, owner.before
        )
    if type_.by:
        members = catalogue.members(type_.by)
        if key in members:
            return owner._replace(code=entry(of, Const(members[key]), type_.by, scope, at), type=type_.item)
        scope.report.unknown(f"{name} is not {Type('scale', type_.by)}.", name, members.values(), at, "It can be")
    elif type_.sort != "kind":
        return scope.mistake(
            f"{written(node.of if isinstance(node, tree.Dot) else node)} is {type_}, which has no fields.", at, type_
        )
    elif variable := catalogue.variables(type_.id).get(key):
        declared = variable.declared
        field = code.Field(of, type_.id, declared.name, declared.optional and not declared.type.by, at=at)
        return Lowered(field, declared.type, owner.before)
    elif part := catalogue.derived(type_.id).get(key):
        routine = scope.library.derived(type_.id, part)
        return Lowered(code.Apply(routine.id, [of], at=at), routine.type, owner.before) if routine else BROKEN
    else:
        message = f"{str(type_).capitalize()} has no field called {name}."
        scope.report.unknown(message, name, catalogue.field_names(type_.id), at, "It has")
    scope.mistakes += 1
    return BROKEN


def entry(keyed: Expr, key: Expr, by: str, scope: Scope, at: Span) -> code.Entry:
    declared = declaration_of(keyed, scope)
    return code.Entry(keyed, key, "default" if declared and declared.default else "unknown", by, at=at)


def declaration_of(place: Expr, scope: Scope) -> Declared | None:
    """That of the field, entry or local name that this reads. Its default is only a sign that it has one."""
    match place:
        case code.Field(_, kind, name):
            declared, part = scope.catalogue.variables(kind)[name.lower()]
            return replace(declared, default=code.YES if part.default else None)
        case code.Entry(keyed):
            whole = declaration_of(keyed, scope)
            return whole and replace(whole, type=whole.type.item)
        case code.Slot(slot):
            return next((each.declared for each in scope.locals.values() if each.slot == slot), None)
    return None
