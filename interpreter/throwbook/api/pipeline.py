"""Takes packs through every stage, from their files to a checked ruleset."""

import gc
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice

from throwbook.base import limits
from throwbook.base.problems import Report, ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.compile.compiler import Compiler
from throwbook.compile.lints.linter import lint
from throwbook.compile.reuse import Reuse, links_of
from throwbook.packs.files import Location, decode
from throwbook.packs.gather import Pack, gather
from throwbook.packs.layering import layer
from throwbook.packs.subjects import check_chapters
from throwbook.packs.words import check_words
from throwbook.program import cache
from throwbook.program.cache import Checked, Groundwork, Patched, RecordingReader
from throwbook.syntax.reading import read_rules
from throwbook.syntax.tree import File

_WORD = re.compile(rb'"[^"{\n]{0,999}"|#.*|[\w\x80-\xff]+|\S')
_FOUNDATIONS_HELD = 4


def build(chosen: Sequence[Location], report: Report, reusing: bool = True) -> Checked:
    """Leaves the warnings in `report`, and raises ThrowbookError with every problem if any is an error.

    `reusing` the build of the bundled packs among them only saves time.
    """
    reader = RecordingReader()
    with _without_cycle_collection():
        packs = gather(chosen, reader, report, reader.beside)
        # Without all of its packs, a ruleset would show a host of faults that it does not have.
        report.stop_on_errors()
        _check_bulk(packs)
        firm = _bundled_throughout(packs)
        earlier = _foundation(firm) if reusing and 0 < len(firm) < len(packs) else None
        trees = dict(zip(*earlier.groundwork["whole"][:2], strict=True)) if earlier else {}
        files = {pack.name: list(_parsed(pack, trees if pack in firm else {}, report)) for pack in packs}
        touched: dict[str, set[str]] = {}
        names, written = layer([pack.facts() for pack in packs], files, report, touched)
        from_above = (id_ for pack in packs if pack not in firm for id_ in touched.get(pack.name, ()))
        reuse = Reuse(earlier, names, written, from_above) if earlier else None
        try:
            compiler = Compiler(names, written, report, reuse)
            program = compiler.program()
            lint(program, written, report, compiler.kept)
            worded = check_words(reuse.with_words_to_check() if reuse else written, names, written, report)
            check_chapters(packs, names, report)
        except RecursionError:
            fail("limit", "Values and derived fields depend on each other past the limit of nesting.")
    report.stop_on_errors()
    if reuse:
        changed = {id_: written[id_] for id_ in reuse.changed}
        return Checked(program, Patched(written, changed, reuse.earlier.written), report.sources, reader.seen, {})
    if len(firm) < len(packs) or report:
        return Checked(program, written, report.sources, reader.seen, {})
    groundwork = Groundwork(
        [file for pack in packs for file in pack.files.rules],
        [tree for pack in packs for tree in files[pack.name]],
        links_of(program, written, compiler.callees, compiler.circular, worded),
    )
    return Checked(program, written, report.sources, reader.seen, {"whole": groundwork})


def _bundled_throughout(packs: list[Pack]) -> list[Pack]:
    names = {pack.name for pack in packs if pack.location.bundled and pack.manifest and pack.location.draft is None}
    return [pack for pack in packs if pack.name in names and pack.beneath <= names]


def _foundation(packs: list[Pack]) -> Checked | None:
    """The build of these packs alone, from the very bytes that were just read, if it is one to build on."""
    beneath = {name for pack in packs for name in pack.beneath}
    topmost = tuple(pack.location for pack in packs if pack.name not in beneath)
    read = [(pack.location, cache.fingerprint(pack.files)) for pack in packs]
    return _built_alone(topmost, frozenset((str(place.path), place.label, each) for place, each in read))


@lru_cache(maxsize=_FOUNDATIONS_HELD)
def _built_alone(topmost: tuple[Location, ...], read: frozenset[tuple[str, str, str]]) -> Checked | None:
    with suppress(ThrowbookError):
        if (checked := cache.recall(topmost)) is None:
            cache.keep(topmost, checked := build(topmost, Report()))
            # What comes from the cache is stored again without being encoded.
            checked = cache.recall(topmost) or checked
        if checked.groundwork and read == {(each.path, each.label, each.fingerprint) for each in checked.seen}:
            return checked
    return None


def _check_bulk(packs: list[Pack]) -> None:
    """Work goes by lines and words, which small files can have a great many of."""
    lines = words = 0
    may_be_wordy = sum(len(data) for pack in packs for data in pack.files.rules.values()) > limits.WORDS
    for file, data in (item for pack in packs for item in pack.files.rules.items()):
        lines += 0 if file.lower().endswith(".json") else max(data.count(b"\n"), data.count(b"\r"))
        if may_be_wordy:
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


def _parsed(pack: Pack, trees: Mapping[str, File], report: Report) -> Iterator[File]:
    report.files_at[pack.location.path] = list(pack.files.rules)
    for file, data in pack.files.rules.items():
        try:
            report.sources[file] = decode(data, file)
            yield trees.get(file) or read_rules(report.sources[file], pack.name, file, report)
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
