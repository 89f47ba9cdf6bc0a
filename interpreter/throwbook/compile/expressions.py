"""Lowers an expression, and works out its type."""

from collections.abc import Sequence
from typing import Literal, assert_never

from throwbook.base import limits
from throwbook.base.words import plural
from throwbook.compile import calls, comparisons, dice_forms, references, slips
from throwbook.compile.composing import chosen, combined, if_known, in_order, kept
from throwbook.compile.fitting import ANY_LIST, condition, fit, list_of, need, ranked, value
from throwbook.compile.scope import Lowered, Scope
from throwbook.program import code
from throwbook.program.code import Const, Slot
from throwbook.program.marks import Counted
from throwbook.program.operators import DIVISIONS
from throwbook.program.types import DICE, FLAG, NUMBER, TEXT, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import plain_text
from throwbook.syntax.printer import expression as written

_YES, _NO, _ZERO = Lowered(code.YES, FLAG), Lowered(code.NO, FLAG), Lowered(code.ZERO, NUMBER)


def lower(node: tree.Expression, scope: Scope, expected: Type | None) -> Lowered:
    """Dice stay unrolled. Everything but this module asks through `fitting.value`, which rolls them."""
    match node:
        case tree.Name():
            return references.name(node, scope, expected)
        case tree.Text():
            return _text(node, scope)
        case tree.Number():
            return Lowered(Const(node.value), NUMBER)
        case tree.Dot():
            return references.field_of(value(node.of, scope), node.name, node, scope)
        case tree.Operation():
            return _operation(node, scope, expected)
        case tree.Dice():
            named = dice_forms.as_name(node, scope, expected)
            return lower(named, scope, expected) if named else dice_forms.dice(node, scope)
        case tree.Call():
            return calls.call(node, scope)
        case tree.Flag(flag):
            return Lowered(Const(flag), FLAG)
        case tree.Index():
            return _index(node, scope)
        case tree.ListOf():
            return _list(node, scope, expected)
        case tree.Negate(of):
            return _sum("-", _ZERO, of, node, scope, expected)
        case tree.Not(of):
            found = need(of, scope, FLAG, "`not`")
            return Lowered(code.negation(found.code), FLAG, found.before)
        case tree.IsGiven(of):
            found = if_known(lower(of, scope, None), scope)
            return Lowered(code.Binary("is not", found.code, code.UNKNOWN_VALUE), FLAG, found.before)
        case tree.Between():
            return comparisons.between(node, scope)
        case tree.Summary():
            return _summary(node, scope, expected)
        case tree.Choose(then, test, otherwise):
            holds = condition(test, scope)
            (first, second), type_ = _alike([then, otherwise], scope, expected, "Each side of `else`")
            return chosen(holds, first, second, type_, scope)
        case tree.New() | tree.Every():
            return _of_kind(node, scope)
        case _:
            assert_never(node)


def _of_kind(node: tree.New | tree.Every, scope: Scope) -> Lowered:
    name, word = tree.Name(node.kind, at=node.at), "new" if isinstance(node, tree.New) else "every"
    preset = None if scope.names.candidates("type", node.kind, node.at.pack) else references.preset_named(name, scope)
    type_ = preset[1] if preset else scope.catalogue.named_type(node.kind, node.at)
    if type_.sort != "kind":
        return scope.mistake(f"`{word}` takes a kind of thing, and {node.kind} is not one.", node.at, type_)
    if isinstance(node, tree.New):
        return Lowered(code.New(preset[0] if preset else type_.id, at=node.at), type_)
    if scope.no_dice in ("a field's default", "a preset"):
        return scope.mistake(f"`every` cannot stand in {scope.no_dice}.", node.at, code="misplaced")
    things: code.Expr = code.Every(type_.id, at=node.at)
    if preset:
        things = code.Through("where", things, slot := scope.new_slot(), code.MadeFrom(Slot(slot), preset[0]))
    return Lowered(things, type_.listed)


def _text(node: tree.Text, scope: Scope) -> Lowered:
    if (plain := plain_text(node)) is not None:
        return Lowered(Const(plain), TEXT)
    parts = []
    for part in node.parts:
        if isinstance(part, str):
            parts.append(Lowered(Const(part), TEXT))
            continue
        # Where nothing may be rolled, dice that a field holds are shown as they are.
        found = value(
            part,
            scope,
            DICE
            if scope.no_dice and isinstance(part, (tree.Name, tree.Dot)) and not references.is_bare(part, scope)
            else None,
        )
        if found.type.by:
            scope.mistake(f"{written(part)} is {found.type}. Name one of them.", part.at)
        parts.append(found if found.type == TEXT else found.with_code(code.Convert("words", found.code)))
    before, pieces = in_order(parts, scope)
    return Lowered(code.Text(pieces, at=node.at), TEXT, before)


def _index(node: tree.Index, scope: Scope) -> Lowered:
    of = value(node.of, scope, ANY_LIST)
    if of.type.many and of.type.sort != "nothing":
        key = need(node.key, scope, NUMBER, "A place in a list")
        if isinstance(node.key, tree.Number) and node.key.value < 1:
            scope.mistake("The items of a list are counted from 1.", node.at)
        before, (items, place) = in_order([of, key], scope)
        return Lowered(code.Item(items, place, written(node), at=node.at), of.type._replace(many=False), before)
    if of.type.by:
        key = need(node.key, scope, Type("scale", of.type.by), "This key")
        # A keyed field is never swapped for another, so it need not be read before its key is rolled.
        entry = references.entry(of.code, key.code, of.type.by, scope, node.at)
        return Lowered(entry, of.type.item, [*of.before, *key.before])
    advice = slips.not_a_list(node.of, of.type, scope)
    return scope.mistake(f"{written(node.of)} is {of.type}, which has no items.", node.at, of.type, advice=advice)


def _alike(
    nodes: Sequence[tree.Expression], scope: Scope, expected: Type | None, what: str
) -> tuple[list[Lowered], Type]:
    """Values that must share a type. The first that can stand by itself says what the bare names mean."""
    if expected == DICE:
        return [need(each, scope, DICE, what) for each in nodes], DICE
    standing = (each for each in nodes if not references.is_bare(each, scope))
    leader = next((each for each in standing if not isinstance(each, tree.ListOf) or each.items), nodes[0])
    first = value(leader, scope, expected)
    type_ = first.type
    if expected and expected.many and expected.sort != "nothing" and type_ == expected.item:
        type_ = expected
        first = fit(first, type_, leader, scope, what)
    wanted = expected if expected and expected.sort == type_.sort == "outcome" else type_
    found = [first if each is leader else need(each, scope, wanted, what) for each in nodes]
    if type_.sort == "outcome":
        type_ = type_._replace(id="|".join(dict.fromkeys(each.type.id for each in found if each.type.id)))
    return found, type_


def _list(node: tree.ListOf, scope: Scope, expected: Type | None) -> Lowered:
    if not node.items:
        return Lowered(Const(()), expected if expected and expected.many else ANY_LIST)
    if len(node.items) > limits.LIST_LENGTH:
        return scope.mistake(f"A list has at most the limit of {limits.LIST_LENGTH:,} items.", node.at, code="limit")
    wanted = expected.item if expected and expected.sort != "nothing" else None
    items, type_ = _alike(node.items, scope, wanted, "This list")
    if not type_.single:
        return scope.mistake("A list cannot hold lists.", node.at)
    before, values = in_order(items, scope)
    return Lowered(list_of(values), type_.listed, before)


def _as_numbers(items: Lowered, node: tree.Expression, scope: Scope) -> Lowered:
    """A `let` list that is worked on before anything goes in, as in `repeat until sum of hand 17+`, holds numbers."""
    if items.type != ANY_LIST or not isinstance(node, tree.Name) or node.name.lower() not in scope.locals:
        return items
    scope.retype(node.name, NUMBER.listed)
    return items._replace(type=NUMBER.listed)


def _summary(node: tree.Summary, scope: Scope, expected: Type | None) -> Lowered:
    word = node.summary
    how = "highest" if word == "best" else "lowest" if word == "worst" else word
    if how == "name":
        return _scene_name(node, scope)
    inner = expected.listed if expected and expected.sort in ("scale", "kind") and how != "count" else ANY_LIST
    of = value(node.of, scope, None if how == "rank" else inner)
    of = _as_numbers(of, node.of, scope) if how in ("sum", "highest", "lowest") else of
    type_, items, text = of.type, of.code, written(node)
    if how == "rank":
        if type_.is_a("scale"):
            return ranked(of, scope)
    elif how == "faces":
        if type_ == NUMBER.listed:
            return of
    elif how == "count" and not type_.single:
        counted = code.Summary("count" if type_.many else "entries", items, by=type_.by, at=node.at)
        return Lowered(counted, NUMBER, of.before)
    elif how == "first" and type_.many and type_.sort != "nothing":
        return Lowered(code.Summary(how, items, text, at=node.at), type_._replace(many=False), of.before)
    elif type_ == NUMBER.listed:
        return Lowered(code.Summary(how, items, at=node.at), NUMBER, of.before)
    elif how in ("highest", "lowest") and type_.many and not type_.by and scope.catalogue.is_ordered(type_):
        ranks = code.Through("each", items, slot := scope.new_slot(), code.OnScale("rank", Slot(slot), type_.id))
        never_empty = isinstance(node.of, tree.ListOf)
        best = code.Summary(how, ranks, "" if never_empty else text, at=node.at)
        return Lowered(code.OnScale("member", best, type_.id), type_.item, of.before)
    takes = {"rank": "a member of a scale", "count": "a list", "first": "a list", "faces": "dice"}
    message = f"`{word} of` takes {takes.get(how, 'a list of numbers')}, but {written(node.of)} is {type_}."
    return scope.mistake(message, node.at, type_, advice=slips.not_a_list(node.of, type_, scope) * (how != "rank"))


def _scene_name(node: tree.Summary, scope: Scope) -> Lowered:
    of = value(node.of, scope)
    if not of.type.is_a("kind"):
        return scope.mistake(f"`name of` takes one thing, but {written(node.of)} is {of.type}.", node.at, of.type)
    return Lowered(code.Convert("scene name", of.code), TEXT, of.before)


def _operation(node: tree.Operation, scope: Scope, expected: Type | None) -> Lowered:
    left, right = node.left, node.right
    match operator := node.operator:
        case "+" | "-":
            if advice := slips.range_of_faces(node):
                return scope.mistake("`rerolling` takes one face, and not a range.", node.at, advice=advice)
            return _sum(operator, _term(left, scope, expected, operator), right, node, scope, expected)
        case "*" | "/" | "rounded up" | "remainder":
            first, second = (need(side, scope, NUMBER, f"`{operator}`") for side in (left, right))
            if operator in DIVISIONS and isinstance(right, tree.Number) and not right.value:
                return scope.mistake("Nothing can be divided by 0.", right.at, code="arithmetic")._replace(type=NUMBER)
            return combined(operator, first, second, NUMBER, scope, right.at if operator in DIVISIONS else node.at)
        case "and" | "or":
            if advice := slips.alternatives(node, references.is_member(right, scope)):
                return scope.mistake(f"`{operator}` joins two whole conditions.", node.at, advice=advice)
            first, second = (need(side, scope, FLAG, f"`{operator}`") for side in (left, right))
            return chosen(first, *((second, _NO) if operator == "and" else (_YES, second)), FLAG, scope)
        case "is" | "is not" | "at least" | "at most" | "above" | "below":
            return comparisons.compare(operator, left, right, scope)
        case "is one of":
            return comparisons.one_of(node, scope)
        case "otherwise":
            return _otherwise(node, scope, expected)
        case "where":
            return _where(node, scope, expected)
        case "counted as":
            return _counted(node, scope)
        case "shifted by":
            of, steps = value(left, scope, expected), need(right, scope, NUMBER, "`shifted by`")
            if not of.type.is_a("scale") or not scope.catalogue.is_ordered(of.type):
                return scope.mistake(
                    f"Only a scale can be shifted, and {written(left)} is {of.type}.", node.at, of.type
                )
            rank = combined("+", ranked(of, scope), steps, NUMBER, scope, node.at)
            return Lowered(code.OnScale("member", rank.code, of.type.id), of.type, rank.before)
        case _:
            assert_never(operator)


def _counted(node: tree.Operation, scope: Scope) -> Lowered:
    number = need(node.left, scope, NUMBER, "`counted as`")
    match node.right:
        case tree.Text([str(one)]):
            several = plural(one)
        case tree.ListOf([tree.Text([str(one)]), tree.Text([str(several)])]):
            pass
        case _:
            message = '`counted as` takes a noun in quotes, as in "round", or both forms, as in ("die", "dice").'
            return scope.mistake(message, node.right.at)
    # Where nothing is rolled, the number may as well be read twice, and so this also serves in a `show` line.
    number = kept(number, scope) if number.before else number
    noun = code.Choose(code.Binary("is", number.code, Const(1)), Const(f" {one}"), Const(f" {several}"))
    return Lowered(code.Text([code.Convert("words", number.code), noun], at=node.at), TEXT, number.before)


def _term(node: tree.Expression, scope: Scope, expected: Type | None, operator: str) -> Lowered:
    found = value(node, scope, DICE if expected == DICE else NUMBER)
    return found if found.type == DICE else fit(found, NUMBER, node, scope, f"`{operator}`")


def _sum(
    operator: Literal["+", "-"],
    first: Lowered,
    right: tree.Expression,
    node: tree.Expression,
    scope: Scope,
    expected: Type | None,
) -> Lowered:
    second = _term(right, scope, expected, operator)
    if DICE not in (first.type, second.type):
        return combined(operator, first, second, NUMBER, scope, node.at)
    first, second = (fit(side, DICE, node, scope, "This") for side in (first, second))
    return combined("dice +" if operator == "+" else "dice -", first, second, DICE, scope, node.at)


def _otherwise(node: tree.Operation, scope: Scope, expected: Type | None) -> Lowered:
    (first, second), type_ = _alike([node.left, node.right], scope, expected, "Each side of `otherwise`")
    first = if_known(first, scope)
    if not second.before:
        left = first.code.left if isinstance(first.code, code.Otherwise) else first.code
        return Lowered(code.Otherwise(left, second.code), type_, first.before)
    first = kept(first, scope)
    unknown = Lowered(code.Binary("is", first.code, code.UNKNOWN_VALUE), FLAG, first.before)
    return chosen(unknown, second, first._replace(before=()), type_, scope)


def _where(node: tree.Operation, scope: Scope, expected: Type | None) -> Lowered:
    of = value(node.left, scope, expected if expected and expected.many else ANY_LIST)
    if not of.type.many or of.type.by:
        message = f"`where` takes a list, but {written(node.left)} is {of.type}."
        return scope.mistake(message, node.at, of.type, advice=slips.not_a_list(node.left, of.type, scope))
    of = _as_numbers(of, node.left, scope)
    with scope.holding(of.type.item) as slot:
        test = condition(node.right, scope)
    if not test.before:
        left: code.Expr = code.Through("where", of.code, slot, test.code, at=node.at)
        if of.type.sort == "number" and isinstance(of.code, Slot):
            left = code.Noted(Counted(written(node.right)), left, [of.code])
        return Lowered(left, of.type, of.before)
    found = scope.new_slot()
    keep = code.Assign(found, code.Binary("put", Slot(found), Slot(slot), at=node.at))
    loop = code.Loop(slot, of.code, [*test.before, code.when(test.code, [keep])], node.at)
    return Lowered(Slot(found), of.type, [*of.before, code.Assign(found, Const(())), loop])
