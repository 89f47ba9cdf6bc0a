"""Lowers comparisons."""

from functools import reduce

from throwbook.compile import dice_forms, references
from throwbook.compile.composing import binary, chosen, combined, in_order, kept
from throwbook.compile.fitting import ANY_LIST, need, ranked, value
from throwbook.compile.scope import BROKEN, Lowered, Scope
from throwbook.program import code
from throwbook.program.types import FLAG, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

_NAMED = {"scale", "outcome", "mixed"}
_YES, _NO = Lowered(code.YES, FLAG), Lowered(code.NO, FLAG)


def compare(operator: tree.Comparer, left: tree.Expression, right: tree.Expression, scope: Scope) -> Lowered:
    match left:
        case tree.Summary("count", tree.Dice(int(), suffixes=[]) as dice) if not dice_forms.as_name(
            dice, scope, ANY_LIST
        ):
            advice = f"To count some of them, write `count of ({written(dice)} where it {operator} {written(right)})`."
            return scope.mistake(f"{written(left)} is always {dice.count}.", left.at, advice=advice)
    if references.is_bare(left, scope) and not references.is_bare(right, scope):
        return _against(operator, value(right, scope), right, left, scope, swapped=True)
    if references.is_bare(left, scope) and (second := value(right, scope, UNKNOWN)).type != UNKNOWN:
        return _against(operator, second, right, left, scope, swapped=True)
    return _against(operator, value(left, scope), left, right, scope)


def _against(
    operator: tree.Comparer,
    known: Lowered,
    known_node: tree.Expression,
    node: tree.Expression,
    scope: Scope,
    swapped: bool = False,
) -> Lowered:
    """The side that is `known` says what a bare name on the other means."""
    equality = operator in ("is", "is not")
    if equality and known.type.is_a("kind") and (preset := references.preset_named(node, scope)):
        if preset[1] != known.type:
            return _mismatch(operator, [(known_node, known.type), (node, preset[1])], scope)
        made = code.MadeFrom(known.code, preset[0])
        return Lowered(made if operator == "is" else code.negation(made), FLAG, known.before)
    other = value(node, scope, known.type if known.type.single else None)
    sides = [(known_node, known), (node, other)][:: -1 if swapped else 1]
    first, second = (side for _, side in sides)
    sorts, at = {first.type.sort, second.type.sort}, sides[0][0].at
    if equality and first.type == second.type and first.type.single and not sorts & {"outcome", "mixed"}:
        if isinstance(first.code, code.New) or isinstance(second.code, code.New):
            return scope.mistake("A new thing is never the same as another. Compare a field of it.", at)
        return combined(operator, first, second, FLAG, scope, at)
    if equality and first.type.plain and second.type.plain and ("mixed" in sorts or {"outcome"} <= sorts <= _NAMED):
        return combined(operator, _as_name(first), _as_name(second), FLAG, scope, at)
    if not equality and first.type == second.type and first.type.single and scope.catalogue.is_ordered(first.type):
        return combined(operator, ranked(first, scope), ranked(second, scope), FLAG, scope, at)
    return _mismatch(operator, [(side_node, side.type) for side_node, side in sides], scope)


def _as_name(found: Lowered) -> Lowered:
    if isinstance(found.code, code.Const) and isinstance(found.code.value, str):
        return found._replace(code=code.Const(found.code.value.lower()))
    return found._replace(code=code.Convert("name", found.code))


def _mismatch(operator: str, sides: list[tuple[tree.Expression, Type]], scope: Scope) -> Lowered:
    (left, first), (right, second) = sides
    message = f"{written(left)} is {first} and {written(right)} is {second}, so `{operator}` cannot compare them."
    items, item = (left, right) if first.many else (right, left)
    advice = f"To look in a list, write `{written(item)} is one of {written(items)}`." * (first.many != second.many)
    scope.mistake(message, left.at, first, second, advice=advice)
    return Lowered(code.NO, FLAG)


def between(node: tree.Between, scope: Scope) -> Lowered:
    of = value(node.of, scope)
    if not of.type.single or not scope.catalogue.is_ordered(of.type):
        scope.mistake(f"`between` takes a number or a scale, but {written(node.of)} is {of.type}.", node.at, of.type)
        return _NO
    low, high = (ranked(need(end, scope, of.type, "`between`"), scope) for end in (node.low, node.high))
    match low.code, high.code:
        case code.Const(int(first)), code.Const(int(last)) if first > last and not scope.mistakes:
            scope.mistake(
                f"Nothing is between {written(node.low)} and {written(node.high)}.", node.at, code="backwards-range"
            )
    number = ranked(of, scope)
    # Where nothing is rolled, the value may as well be read twice, and so this also serves in a derived field.
    before, (middle, bottom, top) = in_order([kept(number, scope) if of.before else number, low, high], scope)
    tests = binary("at least", middle, bottom, scope), binary("at most", middle, top, scope)
    return Lowered(code.Choose(*tests, code.NO), FLAG, before)


def one_of(node: tree.Operation, scope: Scope) -> Lowered:
    left, right = node.left, node.right
    if references.is_bare(left, scope):
        items = value(right, scope, ANY_LIST)
        if items.type.sort == "kind" and (made := made_from(left, items, scope)):
            return Lowered(code.Binary("above", code.Summary("count", made), code.ZERO), FLAG, items.before)
        item = value(left, scope, items.type.item)
    else:
        item = value(left, scope)
        if isinstance(right, tree.ListOf) and item.type.is_a("kind", "outcome", "mixed"):
            one = kept(item, scope) if item.before else item
            tests = [_against("is", one._replace(before=()), left, each, scope) for each in right.items]
            found = reduce(lambda rest, test: chosen(test, _YES, rest, FLAG, scope), reversed(tests), _NO)
            return found._replace(before=[*one.before, *found.before])
        items = value(right, scope, item.type.listed)
    if items.type.sort == "nothing":
        items = items._replace(type=item.type.listed)
    if item.type.is_a("outcome", "mixed") and items.type.many and items.type.sort in _NAMED:
        slot = scope.new_slot()
        names = code.Through("each", items.code, slot, code.Convert("name", code.Slot(slot)))
        return combined("is one of", _as_name(item), items._replace(code=names), FLAG, scope, node.at)
    if items.type != item.type.listed or not item.type.single:
        return _mismatch("is one of", [(left, item.type), (right, items.type._replace(many=False))], scope)
    return combined("is one of", item, items, FLAG, scope, node.at)


def made_from(node: tree.Expression, things: Lowered, scope: Scope) -> code.Expr | None:
    """Those of the things that were made from the preset, if `node` names one."""
    preset = references.preset_named(node, scope)
    if preset is None:
        return None
    if preset[1] != things.type.item:
        scope.mistake(f"{written(node)} is {preset[1]}, and this is {things.type}.", node.at, preset[1])
        return BROKEN.code
    slot = scope.new_slot()
    return code.Through("where", things.code, slot, code.MadeFrom(code.Slot(slot), preset[0]))
