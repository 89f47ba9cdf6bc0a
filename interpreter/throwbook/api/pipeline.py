"""Takes packs through every stage, from their files to a checked ruleset."""

import gc
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from throwbook.base import limits
from throwbook.base.problems import Report, ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.compile.compiler import Compiler
from throwbook.compile.lints.linter import lint
from throwbook.packs.files import Location, decode
from throwbook.packs.gather import Pack, gather
from throwbook.packs.layering import layer
from throwbook.packs.subjects import check_chapters
from throwbook.packs.words import check_words
from throwbook.program.cache import Checked, RecordingReader
from throwbook.syntax.reading import read_rules
from throwbook.syntax.tree import File

_WORD = re.compile(rb'"[^"{\n]{0,999}"|#.*|[\w\x80-\xff]+|\S')


def build(chosen: Sequence[Location], report: Report) -> Checked:
    """Leaves the warnings in `report`, and raises ThrowbookError with every problem if any is an error."""
    reader = RecordingReader()
    with _without_cycle_collection():
        packs = gather(chosen, reader, report, reader.beside)
        # Without all of its packs, a ruleset would show a host of faults that it does not have.
        report.stop_on_errors()
        _check_bulk(packs)
        files = {pack.name: list(_parsed(pack, report)) for pack in packs}
        names, written = layer([pack.facts() for pack in packs], files, report)
        try:
            program = Compiler(names, written, report).program()
            lint(program, written, report)
            check_words(names, written, report)
            check_chapters(packs, names, report)
        except RecursionError:
            fail("limit", "Values and derived fields depend on each other past the limit of nesting.")
    report.stop_on_errors()
    return Checked(program, written, report.sources, reader.seen)


def _check_bulk(packs: list[Pack]) -> None:
    """Work goes by lines and words, which small files can have a great many of."""
    lines = words = 0
    for file, data in (item for pack in packs for item in pack.files.rules.items()):
        lines += 0 if file.lower().endswith(".json") else max(data.count(b"\n"), data.count(b"\r"))
        words += (
            data.count(b"{")
            if file.lower().endswith(".json")
            else sum(1 for _ in islice(_WORD.finditer(data), limits.WORDS + 1))
        )
        if lines > limits.LINES or words > limits.WORDS:
            message = (
                f"The packs have more than the limit of {limits.LINES:,} lines or {limits.WORDS:,} words and signs."
            )
            fail("limit", message, Span("", file))


def _parsed(pack: Pack, report: Report) -> Iterator[File]:
    report.files_at[pack.location.path] = list(pack.files.rules)
    for file, data in pack.files.rules.items():
        try:
            report.sources[file] = decode(data, file)
            yield read_rules(report.sources[file], pack.name, file, report)
        except ThrowbookError as error:
            if len(error.problems) > 1:
                raise
            report.add(*error.problems)
            report.lose(data.decode(errors="replace"))


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """The trees built here have no cycles, and searching them again and again makes large packs slow."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
