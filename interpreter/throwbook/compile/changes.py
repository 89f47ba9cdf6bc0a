"""Lowers the steps that change a field or a local name: set, increase, decrease, put and take."""

from typing import assert_never

from throwbook.base.nodes import replace
from throwbook.compile import references
from throwbook.compile.comparisons import made_from
from throwbook.compile.composing import into, kept
from throwbook.compile.fitting import bounded, fit, need, value
from throwbook.compile.scope import BROKEN, Lowered, Scope, origin
from throwbook.program import code
from throwbook.program.code import Declared, Slot, Stmt
from throwbook.program.marks import Changed
from throwbook.program.types import NUMBER, UNKNOWN
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

Place = code.Slot | code.Field | code.Entry


def change(part: tree.Set | tree.Adjust, scope: Scope) -> list[Stmt]:
    target = scope.library.lower(part.path, scope, None)
    declared = _settable(part, target, scope)
    if declared is None or not isinstance(place := target.code, (code.Slot, code.Field, code.Entry)):
        value(part.value, scope, UNKNOWN)
        return []
    if isinstance(part, tree.Set):
        new = _assigned(part, place, declared, scope)
        before = [*into(raw := scope.new_slot(), new), *target.before]
    else:
        new = _adjusted(part, place, declared, scope)
        before = [*target.before, *into(raw := scope.new_slot(), new)]
    is_list = isinstance(part, tree.Adjust) and part.verb in ("put", "take")
    held = Slot(raw) if is_list else bounded(Slot(raw), declared, scope, part.at)
    if declared.type == NUMBER and isinstance(held, Slot) and not isinstance(new.code, (code.Const, Slot)):
        held = code.Bounded(held, at=part.at)
    if isinstance(place, Slot):
        old = scope.new_slot()
        body = [*before, code.Assign(old, Slot(place.slot)), code.Assign(place.slot, held)]
        return [code.Note(Changed(origin(part), declared.name), [Slot(raw), Slot(old), Slot(place.slot)], body)]
    store = code.Store(place, held, links=declared.type.sort == "kind")
    return [code.Note(Changed(origin(part), helper=declared.helper), [Slot(raw)], [*before, store])]


def _settable(part: tree.Set | tree.Adjust, target: Lowered, scope: Scope) -> Declared | None:
    path, place = written(part.path), target.code
    local = scope.locals.get(path.lower())
    declared = references.declaration_of(place, scope)
    if isinstance(place, code.Apply) and place.routine.startswith("type/"):
        scope.mistake(f"{path} is worked out from other fields, so it cannot be set.", part.at)
    elif declared is None or (isinstance(place, Slot) and (not local or local.fixed)):
        scope.mistake(
            f"{path} cannot be set. Only a field, an entry of one, an input or a `let` can.", part.at, target.type
        )
    elif declared.type.by:
        scope.mistake(f"{path} is {declared.type}. Set one of them at a time.", part.at)
    else:
        return declared
    return None


def _assigned(part: tree.Set, place: Place, declared: Declared, scope: Scope) -> Lowered:
    path, type_ = written(part.path), declared.type
    found = value(part.value, scope, type_)
    if type_.sort == "nothing" and found.type.many:
        return _first_items(found, place, declared, scope)
    if type_.sort == "outcome" and found.type.id not in type_.id.split("|") and found.type != type_:
        return scope.mistake(f"{path} holds the results of one rule only.", part.at, found.type)
    return fit(found, type_, part.value, scope, path)


def _first_items(found: Lowered, place: Place, declared: Declared, scope: Scope) -> Lowered:
    """After `let NAME = ()`, the first thing to go in says what the list holds."""
    scope.retype(declared.name, found.type.listed)
    return found


def _adjusted(part: tree.Adjust, place: Place, declared: Declared, scope: Scope) -> Lowered:
    path, type_, at = written(part.path), declared.type, part.at
    match part.verb:
        case "increase" | "decrease":
            by = need(part.value, scope, NUMBER, f"`{part.verb}`")
            on_scale = type_.is_a("scale") and scope.catalogue.is_ordered(type_)
            if type_ != NUMBER and not on_scale:
                return scope.mistake(f"`{part.verb}` takes a number or a scale, but {path} is {type_}.", at, type_)
            now = code.OnScale("rank", place, type_.id) if on_scale else place
            moved = code.Binary("+" if part.verb == "increase" else "-", now, by.code, at=at)
            return Lowered(code.OnScale("member", moved, type_.id) if on_scale else moved, type_, by.before)
        case "put" | "take":
            if not type_.many:
                return scope.mistake(f"`{part.verb}` takes a list, but {path} is {type_}.", at, type_)
            item = _item(part, place, declared, scope)
            return Lowered(code.Binary(part.verb, place, item.code, at=at), type_, item.before)
        case _:
            assert_never(part.verb)


def _item(part: tree.Adjust, place: Place, declared: Declared, scope: Scope) -> Lowered:
    type_ = declared.type
    if type_.sort == "nothing":
        found = value(part.value, scope)
        if not found.type.single:
            return scope.mistake("A list cannot hold lists.", part.value.at)
        return _first_items(found, place, declared, scope)
    if part.verb == "take" and type_.sort == "kind" and (made := made_from(part.value, Lowered(place, type_), scope)):
        return BROKEN._replace(code=code.known(code.Summary("first", made, "thing")))
    found = need(part.value, scope, type_.item, written(part.path))
    if part.verb == "take":
        return found
    if found.type.is_a("outcome") and isinstance(place, Slot):
        givers = dict.fromkeys((*type_.id.split("|"), *found.type.id.split("|")))
        scope.retype(declared.name, type_._replace(id="|".join(givers)))
    found = kept(found, scope)
    return found._replace(code=bounded(found.code, replace(declared, type=type_.item), scope, part.at))
