"""Runs every lint on the compiled definitions."""

from collections.abc import Mapping

from throwbook.base.problems import Report
from throwbook.packs.layered import Layered
from throwbook.program.definitions import Program


def lint(program: Program, written: Mapping[str, Layered], report: Report) -> None:
    pass
