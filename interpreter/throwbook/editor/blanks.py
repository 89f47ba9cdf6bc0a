"""The blanks of a small form, and how what is put in them is read."""

from collections.abc import Sequence
from typing import NamedTuple

from throwbook.base.problems import Report, fail
from throwbook.base.spans import Span
from throwbook.base.words import in_words, whole_number
from throwbook.syntax import printer, tree
from throwbook.syntax.formulas import read_formula
from throwbook.syntax.parts import plain_text
from throwbook.syntax.reading import read_rules
from throwbook.syntax.tokens import name_from


class Blank(NamedTuple):
    label: str
    value: str = ""
    choices: Sequence[tuple[str, str]] = ()
    """Each value with its words. With none, anything may be typed."""
    hint: str = ""
    at: Span | None = None
    """The figure that it stands for."""


def _plain_words(value: tree.Expression) -> str | None:
    """The words of a text that has nothing in braces."""
    return plain_text(value) if isinstance(value, tree.Text) else None


def value_blank(label: str, value: tree.Expression, choices: Sequence[str] = ()) -> Blank:
    words = _plain_words(value)
    written = printer.expression(value) if words is None else words
    offered = [(choice, in_words(choice)) for choice in choices] if written in choices else []
    return Blank(label, written, offered, at=value.at)


def value_like(old: tree.Expression, typed: str) -> tree.Expression:
    """The old node itself, if its blank was left alone."""
    if typed == value_blank("", old).value:
        return old
    return value_from(typed) if _plain_words(old) is None else tree.Text([typed])


def value_from(typed: str) -> tree.Expression:
    if (number := whole_number(typed.strip())) is not None:
        return tree.Number(number)
    return read_formula(typed.strip() or fail("bad-input", "Fill in a value."), "")


def name_for(words: str) -> str:
    return name_from(words) or fail("bad-input", "Give it a name, in a word or two.")


def _line_of_a_rule(start: str, text: str, wanted: str) -> tree.Part:
    report = Report()
    entries = read_rules(f"{start} rule\n  {' '.join(text.split())}", "", "", report).entries
    if report.problems or not isinstance(rule := entries[0], tree.Rule) or not rule.body:
        fail("bad-input", wanted)
    return rule.body[0]


def range_from(typed: str) -> tree.Range:
    wanted = "Give the row's numbers as 7, 2-5 or 11+."
    row = _line_of_a_rule("table", f"{typed} row", wanted)
    numbers = row.range if isinstance(row, tree.Row) and row.range else fail("bad-input", wanted)
    if numbers.low is not None and numbers.high is not None and numbers.low > numbers.high:
        fail("backwards-range", "Write the lower number first.")
    return numbers


def target_like(old: tree.Target, typed: str) -> tree.Target:
    """A bare number keeps the old target's direction."""
    if (number := whole_number(typed.strip())) is not None:
        return tree.Target(tree.Number(number), old.needs)
    wanted = "Give the target as 8+ or 5-."
    throw = _line_of_a_rule("task", f"throw 2D for {typed}", wanted)
    return throw.target if isinstance(throw, tree.Throw) and throw.target else fail("bad-input", wanted)


def weight_from(typed: str) -> int:
    number = whole_number(typed.strip())
    return number if number is not None and number >= 0 else fail("bad-input", "A weight is a whole number, such as 2.")
