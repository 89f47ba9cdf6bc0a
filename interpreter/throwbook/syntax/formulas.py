"""Reads an expression by itself, outside any file."""

from throwbook.base.problems import ThrowbookError, problem
from throwbook.syntax.complaints import Setting, explain
from throwbook.syntax.lines import LineReader
from throwbook.syntax.tokens import LineFault
from throwbook.syntax.tree import Expression


def read_formula(text: str, file: str) -> Expression:
    """One expression, such as the question after --of."""
    reader = LineReader("", file)
    try:
        return reader.formula(text)
    except LineFault as fault:
        explained = explain(fault, [(1, text)], Setting(reader, "formula"))
        raise ThrowbookError([problem(explained.code, explained.message, explained.at)]) from None
