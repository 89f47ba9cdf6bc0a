"""Builds the nodes of expressions from what the grammar's rules keep."""

from collections.abc import Callable
from typing import Literal

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.base.words import did_you_mean
from throwbook.syntax import tree
from throwbook.syntax.tokens import LineFault
from throwbook.syntax.tree import Arithmetic, Comparer, Dice, Expression, Name, Number, Operation, Summary

SIDES_OF_A_PLAIN_D = 6

SUMMARIES: tuple[Literal["sum", "count", "highest", "best", "lowest", "worst", "first", "rank", "faces", "name"], ...]
SUMMARIES = ("sum", "count", "highest", "best", "lowest", "worst", "first", "rank", "faces", "name")


def _operation(left: Expression, operator: Arithmetic, right: Expression, at: Span) -> Operation:
    return Operation(operator, left, right, at=at)


def _rounded_up(left: Expression, operator: str, right: Expression, at: Span) -> Operation:
    if operator != "/":
        raise LineFault("`rounded up` comes straight after a division, as in (a * b) / 2 rounded up.", at)
    return Operation("rounded up", left, right, at=at)


def _remainder(left: Expression, right: Expression, at: Span) -> Operation:
    return Operation("remainder", left, right, at=at)


def _shift(left: Expression, right: Expression, at: Span) -> Operation:
    return Operation("shifted by", left, right, at=at)


def _count_as(number: Expression, noun: Expression, at: Span) -> Operation:
    return Operation("counted as", number, noun, at=at)


def _where(items: Expression, test: Expression, at: Span) -> Expression:
    # "count of team where hurt" means the count of those who are hurt.
    if isinstance(items, Summary) and items.summary != "faces":
        inner = at._replace(line=items.of.at.line, column=items.of.at.column)
        return Summary(items.summary, Operation("where", items.of, test, at=inner), at=at)
    return Operation("where", items, test, at=at)


def _comparer(*words: str, at: Span) -> str:
    phrase = " ".join(words)
    return phrase if phrase in ("is", "is not") else phrase.removeprefix("is ")


def _compare(left: Expression, operator: Comparer, right: Expression, at: Span) -> Operation:
    match right:
        case Operation("-", Number() as low, Number() as high) if operator in ("is", "is not"):
            bare = (low.at.column, high.at.end_column) == (right.at.column, at.end_column)
            # With spaces, `10 - 1` is plainly a sum.
            if bare and (low.value < high.value or high.at.column == low.at.end_column + 1):
                message = f"Here {low.value}-{high.value} would be the sum {low.value - high.value}, and not a range."
                raise LineFault(message, right.at)
    return Operation(operator, left, right, at=at)


def _at_least(left: Expression, number: Number, at: Span) -> Operation:
    return Operation("at least", left, number, at=at)


def _at_most(left: Expression, number: Number, at: Span) -> Operation:
    return Operation("at most", left, number, at=at)


def _unless(denied: str | None, test: Expression) -> Expression:
    return tree.Not(test, at=test.at) if denied else test


def _is_given(of: Expression, denied: str | None, at: Span) -> Expression:
    return _unless(denied, tree.IsGiven(of, at=at))


def _between(of: Expression, denied: str | None, low: Expression, high: Expression, at: Span) -> Expression:
    return _unless(denied, tree.Between(of, low, high, at=at))


def _one_of(of: Expression, denied: str | None, items: Expression, at: Span) -> Expression:
    return _unless(denied, Operation("is one of", of, items, at=at))


def _negate(of: Expression, at: Span) -> Expression:
    return Number(-of.value, at=at) if isinstance(of, Number) else tree.Negate(of, at=at)


def _summary(word: str, of: Expression, at: Span) -> Summary:
    for summary in SUMMARIES:
        if summary == word.lower():
            return Summary(summary, of, at=at)
    only_word = at._replace(end_line=at.line, end_column=at.column + len(word))
    raise LineFault(f'"{word} of" means nothing here.' + did_you_mean(word, SUMMARIES, "Say"), only_word)


def _number(digits: str, at: Span) -> Number:
    return Number(int(digits), at=at)


def _dice(token: str, faces: Expression | None = None, *, at: Span) -> Dice:
    count, _, sides = token.lower().replace("%", "100").partition("d")
    word = token if token.isidentifier() else ""
    return Dice(int(count or 1), faces or int(sides or SIDES_OF_A_PLAIN_D), (), word, at=at)


def _counted_dice(count: Expression, token: str, faces: Expression | None = None, *, at: Span) -> Dice:
    if token[0].isdigit():
        raise LineFault("These dice have two counts. Write the one in brackets only, as in (level)D.", at)
    return Dice(count, _dice(token, faces, at=at).sides, at=at)


def _suffixed(dice: Dice, *suffixes: tree.Suffix, at: Span) -> Dice:
    # No name takes a suffix, so these are surely dice.
    return replace(dice, suffixes=suffixes, word="", at=at)


def _keep(verb: Literal["keep", "drop"], end: tree.End, count: str, at: Span) -> tree.Keep:
    return tree.Keep(verb, end, int(count), at=at)


def _explode(face: str | None, at: Span) -> tree.Explode:
    return tree.Explode(int(face) if face else None, at=at)


def _reroll(face: str, at: Span) -> tree.Reroll:
    return tree.Reroll(int(face), at=at)


def _reroll_up_to(face: str, at: Span) -> tree.Reroll:
    return tree.Reroll(int(face), up_to=True, at=at)


def _list(*items: Expression, at: Span) -> tree.ListOf:
    return tree.ListOf(items, at=at)


def _name(word: str, at: Span) -> Expression:
    return tree.Flag(word.lower() == "yes", at=at) if word.lower() in ("yes", "no") else Name(word, at=at)


def _dot(of: Expression, key: Name | Number, at: Span) -> Expression:
    return tree.Dot(of, key.name, at=key.at) if isinstance(key, Name) else tree.Index(of, key, at=key.at)


def _index(of: Expression, key: Expression, at: Span) -> tree.Index:
    return tree.Index(of, key, at=key.at)


def _call(name: str, *arguments: tree.Argument, at: Span) -> tree.Call:
    return tree.Call(name, arguments, at=at)


def _argument(name: str | None, value: Expression, at: Span) -> tree.Argument:
    return tree.Argument(value, name, at=at)


def _joined(*words: str, at: Span) -> str:
    if len(word := "".join(words)) > limits.NAME_LENGTH:
        raise LineFault(f"This name is longer than the limit of {limits.NAME_LENGTH:,} characters.", at, "limit")
    return word


BUILDERS: dict[str, Callable[..., object]] = {
    # A node is its own builder where the rule keeps just its fields, in order.
    "choose": tree.Choose, "not": tree.Not, "new": tree.New, "every": tree.Every, "word": Name,
    "operation": _operation, "rounded_up": _rounded_up, "remainder": _remainder, "shift": _shift, "where": _where,
    "comparer": _comparer, "compare": _compare, "at_least": _at_least, "at_most": _at_most, "is_given": _is_given,
    "between": _between, "one_of": _one_of, "negate": _negate, "summary": _summary, "number": _number,
    "dice": _dice, "counted_dice": _counted_dice, "suffixed": _suffixed, "keep": _keep, "explode": _explode,
    "reroll": _reroll, "reroll_up_to": _reroll_up_to, "list": _list, "name": _name, "dot": _dot, "index": _index,
    "count_as": _count_as, "call": _call, "argument": _argument, "joined": _joined, "qualified": _joined,
}  # fmt: skip
