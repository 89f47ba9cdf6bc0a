"""Reads one number, flag, text, name or sum of dice, as a person types it or a program passes it."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias, TypeGuard

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.words import as_text, bounds_text, did_you_mean, flag_from, listed, name_key, whole_number
from throwbook.program.code import Declared
from throwbook.program.definitions import Program
from throwbook.program.dice import DiceSum
from throwbook.program.types import NUMBER
from throwbook.program.values import Value

Input: TypeAlias = "int | str | Sequence[Input] | Mapping[str, Input] | None"
"""Text as on the command line, or a number, flag, list or mapping."""
Inputs: TypeAlias = "Mapping[str, Input]"
"""By name or dotted path."""


def is_mapping(value: Input) -> TypeGuard[Inputs]:
    """Most inputs are text, and asking an abstract class is slow."""
    return not isinstance(value, (str, int)) and isinstance(value, Mapping)


def quoted(value: object) -> str:
    return "a list" if isinstance(value, (list, tuple, Mapping)) else f'"{as_text(value)[:60]}"'


def plain_value(value: Input, declared: Declared, path: str, program: Program) -> Value:
    sort = declared.type.sort
    if sort == "flag":
        flag = flag_from(value)
        return flag if flag is not None else fail("bad-input", f"{path} is yes or no, and cannot be {quoted(value)}.")
    if sort == "number":
        return _number(value, declared, path)
    if sort == "dice":
        return _dice(value, path, program)
    if sort == "text":
        if not isinstance(value, (str, int)) or len(str(value)) > limits.TEXT_LENGTH:
            fail("bad-input", f"{path} takes text, within the limit of {limits.TEXT_LENGTH:,} characters.")
        return as_text(value)
    member = program.spellings[declared.type.id].get(name_key(value))
    if member is None or ((declared.low or declared.high) and member not in choices_for(declared, program)):
        allowed = choices_for(declared, program)
        hint = did_you_mean(as_text(value), allowed) if member is None else ""
        fail("bad-input", f"{path} cannot be {quoted(value)}.{hint} It can be {listed(allowed)}.")
    return member


def choices_for(declared: Declared, program: Program) -> list[str]:
    """Every value of a flag or a scale that is within the bounds."""
    if declared.type.sort != "scale":
        return ["no", "yes"] if declared.type.sort == "flag" else []
    members, ranks = program.members[declared.type.id], program.ranks[declared.type.id]
    return list(members[ranks.get(str(declared.low), 1) - 1 : ranks.get(str(declared.high), len(members))])


def _number(value: Input, declared: Declared, path: str) -> int:
    number, low, high = whole_number(value), declared.low, declared.high
    if number is not None and abs(number) > limits.NUMBER:
        fail("limit", f"{path} is past the limit of {limits.NUMBER:,}.")
    if number is None or (isinstance(low, int) and number < low) or (isinstance(high, int) and number > high):
        given = quoted(value) if number is None else number
        fail("bad-input", f"{path} takes a whole number{bounds_text(low, high)}, and cannot be {given}.")
    return number


def _dice(value: Input, path: str, program: Program) -> DiceSum:
    if whole_number(value) is not None:
        return DiceSum((), _number(value, Declared(path, NUMBER), path))
    from throwbook.compile.typed_dice import dice_from

    dice = dice_from(value, program) if isinstance(value, str) else None
    return dice or fail("bad-input", f"{path} takes a sum of dice and numbers, such as 2d6+1, and not {quoted(value)}.")
