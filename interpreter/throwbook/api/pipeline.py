"""Takes packs through every stage, from their files to a checked ruleset."""

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from throwbook.api import earlier_builds
from throwbook.base import limits
from throwbook.base.collecting import without_cycle_collection
from throwbook.base.problems import Report, Silence, ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.compile import groundwork
from throwbook.compile.build_report import BuildReport
from throwbook.compile.compiler import Compiler
from throwbook.compile.groundwork import Built
from throwbook.compile.lints.linter import Linter
from throwbook.compile.reuse import Reuse
from throwbook.packs.checking_words import check_words
from throwbook.packs.files import Location, decode
from throwbook.packs.gather import Pack, gather
from throwbook.packs.layered import Layered, Reading
from throwbook.packs.layering import layer_passages
from throwbook.packs.layers import Earlier, Layers
from throwbook.packs.names import Names
from throwbook.packs.passages import read_passages
from throwbook.packs.subjects import check_chapters
from throwbook.program import cache
from throwbook.program.cache import Checked, Patched, RecordingReader
from throwbook.syntax.reading import is_json

_WORD = re.compile(rb'"[^"{\n]{0,999}"|#.*|[\w\x80-\xff]+|\S')


def build(chosen: Sequence[Location], report: BuildReport, reusing: bool = True, founding: bool = False) -> Checked:
    """Leaves the warnings in `report`, and raises ThrowbookError with every problem if any is an error.

    `reusing` an earlier build only saves time. With `founding`, the result holds what another process needs for that.
    """
    reader = RecordingReader()
    with without_cycle_collection():
        packs = gather(chosen, reader, report, reader.beside)
        # Without all of its packs, a ruleset would show a host of faults that it does not have.
        report.stop_on_errors()
        _check_bulk(packs)
        files, earlier = _read(packs, _earlier(packs, founding) if reusing else None, report)
        of_reading = report.news()
        layers, written = _layered(packs, files, earlier, report)
        of_layering = report.news()
        names, reuse = layers.names, earlier and Reuse(earlier, layers, written)
        try:
            compiler = Compiler(names, written, report, reuse)
            program = compiler.program()
            of_lowering = [*report.news(), *report.hushed]
            (linter := Linter(program, layers, written, report, compiler.kept)).run()
            of_lints = report.news()
            worded = check_words(reuse.words_to_check() if reuse else dict.fromkeys(written), names, written, report)
            of_words = report.news()
            check_chapters(packs, names, report)
        except RecursionError:
            fail("limit", "Values and derived fields depend on each other past the limit of nesting.")
    of_building = [*of_reading, *of_layering, *of_lowering]
    problems, sources = [*of_building, *of_lints, *of_words, *report.news()], dict(report.sources)

    def built() -> Built | None:
        if not groundwork.can_be_built_on(layers, problems, linter.faulty):
            return None
        left_out = groundwork.troubled(layers, of_building, linter.faulty)
        shared = groundwork.of_every_rule(layers, left_out - groundwork.troubled(layers, of_reading, set()))
        whole_but_faulty = {id_ for id_ in linter.faulty if not written[id_].incomplete}
        return Built(
            names,
            sources,
            groundwork.settled(layers.files, left_out - shared),
            groundwork.to_make_again(layers.edits, layers.made_from(shared)),
            {each.id: each for each in compiler.links(program, worded)},
            written,
            Patched(layers.changed, layers.originals, earlier.originals if earlier else {}),
            program.definitions,
            groundwork.concerned(layers, of_lowering) | whole_but_faulty,
            groundwork.concerned(layers, of_lints) | linter.excused_ids(),
            groundwork.concerned(layers, of_words),
            linter.findings(),
            compiler.unmodified,
        )

    is_bundled = len(earlier_builds.bundled_throughout(packs)) == len(packs)
    if reusing and not is_bundled:
        earlier_builds.offer(packs, built)
    report.stop_on_errors()
    left = (founding or is_bundled) and built()
    return Checked(program, written, report.sources, reader.seen, left.for_the_cache() if left else {})


def layered_without(packs: list[Pack], is_left_out: Callable[[object], bool]) -> tuple[Names, Mapping[str, Layered]]:
    """The definitions, whatever their faults, as they would be without some entries."""
    whole, earlier = _read(packs, _earlier(packs, founding=False), report := Silence())
    files = [
        reading._replace(
            passages=[
                each._replace(entries=[entry for entry in each.entries if not is_left_out(entry)], incomplete=())
                if any(map(is_left_out, each.entries))
                else each
                for each in reading.passages
            ]
        )
        for reading in whole
    ]
    layers, written = _layered(packs, files, earlier, report)
    return layers.names, written


def _earlier(packs: list[Pack], founding: bool) -> Built | None:
    firm = earlier_builds.bundled_throughout(packs)
    if len(firm) == len(packs):
        return None
    for ground in (*([] if founding else [earlier_builds.at_rest(packs)]), firm):
        if found := earlier_builds.nearest(packs, ground) or (_foundation(ground) if ground else None):
            return found
    return None


def _foundation(packs: list[Pack]) -> Built | None:
    """The build of these packs alone, by way of the cache."""
    beneath = {name for pack in packs for name in pack.beneath}
    topmost = [pack.location for pack in packs if pack.name not in beneath]
    with suppress(ThrowbookError):
        if not (checked := cache.recall(topmost)) or not checked.groundwork:
            cache.keep(topmost, checked := build(topmost, BuildReport(), founding=True))
            # What comes from the cache is stored again without being encoded.
            checked = cache.recall(topmost) or checked
        if found := groundwork.recalled(checked):
            earlier_builds.offer(packs, lambda: found, stored=True)
        return found
    return None


def _layered(
    packs: list[Pack], files: list[Reading], earlier: Built | None, report: Report
) -> tuple[Layers, Mapping[str, Layered]]:
    layers = layer_passages([pack.facts() for pack in packs], files, report, earlier.layers if earlier else Earlier())
    return layers, Patched(layers.ids, layers.anew, earlier.written if earlier else {})


def _check_bulk(packs: list[Pack]) -> None:
    """Work goes by lines and words, which small files can have a great many of."""
    lines = words = 0
    may_be_wordy = sum(len(data) for pack in packs for data in pack.files.rules.values()) > limits.WORDS
    for file, data in (item for pack in packs for item in pack.files.rules.items()):
        lines += 0 if is_json(file) else max(data.count(b"\n"), data.count(b"\r") if b"\r" in data else 0)
        if may_be_wordy:
            words += data.count(b"{") if is_json(file) else _WORD.subn(b"", data, limits.WORDS + 1)[1]
        if lines > limits.LINES or words > limits.WORDS:
            message = (
                f"The packs have more than the limit of {limits.LINES:,} lines or {limits.WORDS:,} words and signs."
            )
            fail("limit", message, Span("", file))


def _read(packs: list[Pack], earlier: Built | None, report: Report) -> tuple[list[Reading], Built | None]:
    """Also gives the earlier build, moved along with any lines that have moved."""
    found = []
    for pack in packs:
        report.files_at[pack.location.path] = list(pack.files.rules)
        facts = pack.facts()
        for file, data in pack.files.rules.items():
            try:
                report.sources[file] = text = decode(data, file)
                earlier = earlier and earlier.in_line_with(facts, file, text)
                old_text, old = earlier.reading_of(facts, file) if earlier else ("", ())
                found.append(Reading(pack.name, file, read_passages(text, pack.name, file, report, old_text, old)))
            except ThrowbookError as error:
                if len(error.problems) > 1:
                    raise
                report.add(*error.problems)
                report.lose(data.decode(errors="replace"))
    return found, earlier
