"""Lowers an expression for a place that takes one type of value."""

from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.compile import slips
from throwbook.compile.composing import binary
from throwbook.compile.scope import BROKEN, Comparison, Lowered, Scope
from throwbook.program import code
from throwbook.program.code import Const, Declared, Expr
from throwbook.program.types import DICE, FLAG, NUMBER, TEXT, Type
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

ANY_LIST = Type("nothing", many=True)


def value(node: tree.Expression, scope: Scope, expected: Type | None = None) -> Lowered:
    """`expected` only decides what a bare name means, and whether dice give a sum, their faces or themselves."""
    found = scope.library.lower(node, scope, expected)
    if found.type != DICE or (expected and expected.sort == "dice"):
        return found
    if not scope.may_roll(node.at):
        return BROKEN
    slot, faces = scope.new_slot(), bool(expected and expected.many)
    draw = code.Draw(slot, code.Rolled(found.code, found.purpose or scope.owner.words, faces), node.at)
    return Lowered(code.Slot(slot), NUMBER.listed if faces else NUMBER, [*found.before, draw])


def need(node: tree.Expression, scope: Scope, wanted: Type, what: str) -> Lowered:
    found = value(node, scope, wanted)
    return found if found.type == wanted else fit(found, wanted, node, scope, what)


def condition(node: tree.Expression, scope: Scope) -> Lowered:
    return need(node, scope, FLAG, "A condition")


def fit(found: Lowered, wanted: Type, node: tree.Expression, scope: Scope, what: str) -> Lowered:
    type_, of = found.type, found.code
    if type_ == wanted:
        return found
    if wanted.many and type_.single:
        one = fit(found, wanted.item, node, scope, what)
        return one._replace(code=list_of([one.code]), type=wanted)
    if type_.sort == wanted.sort == "outcome" and type_.many == wanted.many:
        return found
    if wanted.many and type_.sort == "nothing":
        return found._replace(type=wanted)
    if type_.is_a("outcome") and wanted.is_a("scale"):
        scope.count_on(wanted.id)
        scope.comparisons.append(Comparison(type_.id, wanted.id, node.at))
        return found._replace(code=code.OnScale("spelling", code.Convert("name", of), wanted.id), type=wanted)
    if type_.is_a("outcome", "mixed") and wanted == TEXT:
        return found._replace(code=code.Convert("words", of), type=wanted)
    if type_ == NUMBER and wanted == DICE and not any(isinstance(each, code.Draw) for each in found.before):
        return found._replace(code=binary("dice +", code.ZERO, of, scope, node.at), type=wanted)
    takes = "a sum of dice and numbers" if wanted == DICE else wanted
    is_ = "more than that" if wanted == DICE and type_ == NUMBER else type_
    message = f"{what} takes {takes}, but {written(node)[:80]} is {is_}."
    return scope.mistake(message, node.at, type_, wanted, advice=slips.not_a_flag(node, type_, wanted))


def list_of(items: list[Expr]) -> Expr:
    constants = [item.value for item in items if isinstance(item, Const)]
    return Const(tuple(constants)) if len(constants) == len(items) else code.ListOf(items)


def ranked(found: Lowered, scope: Scope) -> Lowered:
    if found.type.sort != "scale":
        return found
    scope.rank_on(found.type.id)
    rank = isinstance(found.code, Const) and scope.catalogue.rank(found.type.id, found.code.value)
    return found._replace(code=Const(rank) if rank else code.OnScale("rank", found.code, found.type.id), type=NUMBER)


def bounded(of: Expr, declared: Declared, scope: Scope, at: Span, insists: str = "") -> Expr:
    """Held within the bounds or, with `insists` to say what takes it, a fault outside them."""
    type_ = declared.type
    low, high = scope.catalogue.as_numbers(type_, declared.low, declared.high)
    if type_.by or (low is None and high is None):
        grows = type_ == NUMBER and isinstance(of, (code.Binary, code.Choose, code.Summary, code.Total))
        return code.Bounded(of, at=at) if grows else of
    if type_.many:
        slot, one = scope.new_slot(), replace(declared, type=type_.item)
        if isinstance(of, Const) and isinstance(of.value, tuple):
            return list_of([bounded(Const(item), one, scope, at, insists) for item in of.value])
        return code.Through("each", of, slot, bounded(code.Slot(slot), one, scope, at, insists), at=at)
    ends = ("at least", declared.low), ("at most", declared.high)
    allowed = listed((f"{word} {end}" for word, end in ends if end is not None), "and")
    number = ranked(Lowered(of, type_), scope).code
    if isinstance(number, Const) and isinstance(rank := number.value, int):
        if (low is None or low <= rank) and (high is None or rank <= high):
            return of
        if insists and isinstance(of, Const):
            return scope.mistake(f"{insists} is {allowed}, so it cannot be {of.value}.", at).code
    held = code.Bounded(number, low, high, insists and f"{insists} is {allowed}", at=at)
    return code.OnScale("member", held, type_.id) if type_.id else held


def for_variable(node: tree.Expression, declared: Declared, scope: Scope, what: str) -> Lowered:
    """A value that a field or an input starts with."""
    mistakes = scope.mistakes
    found = need(node, scope, declared.type, what)
    if scope.mistakes > mistakes:
        return found
    return found.with_code(bounded(found.code, declared, scope, node.at, insists=what))
