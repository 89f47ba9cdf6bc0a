"""Reads a rules file as passages, and takes over those that an earlier build has read."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby

from throwbook.base.problems import Report
from throwbook.packs.layered import Passage
from throwbook.syntax.outline import stretches
from throwbook.syntax.reading import is_json, read_rules
from throwbook.syntax.tree import Entry


def read_passages(
    text: str, pack: str, file: str, report: Report, old_text: str = "", old: Sequence[Passage] = ()
) -> Sequence[Passage]:
    """One of `old` serves again if the same text stands on the same line, since each node holds its place."""
    if old and text == old_text and sum(each.end - each.start for each in old) == len(text):
        return old
    known = {(each.line, old_text[each.start : each.end]): each.entries for each in old}
    passages = []
    for line, start, end in [(1, 0, len(text))] if is_json(file) else stretches(text):
        entries = known.get((line, text[start:end])) if known else None
        passages.append(Passage(line, start, end, entries or (), fresh=entries is None))
    # A faulty line is explained by the entry above it, which it may have been meant to be part of.
    wanted = [each.fresh or below.fresh for each, below in zip(passages, [*passages[1:], passages[-1]], strict=True)]
    found: list[Passage] = []
    for is_wanted, pairs in groupby(zip(wanted, passages, strict=True), lambda pair: pair[0]):
        run = [each for _, each in pairs]
        found += _read(run, text, pack, file, report) if is_wanted else run
    return found


def _read(run: Sequence[Passage], text: str, pack: str, file: str, report: Report) -> Iterator[Passage]:
    read = read_rules(text[run[0].start : run[-1].end], pack, file, report, run[0].line)
    lines, incomplete = [each.line for each in run[1:]], {read.entries[index] for index in read.incomplete}
    within: list[list[Entry]] = [[] for _ in run]
    for entry in read.entries:
        within[bisect_right(lines, entry.at.line)].append(entry)
    for passage, entries in zip(run, within, strict=True):
        lacking = [index for index, entry in enumerate(entries) if entry in incomplete] if incomplete else ()
        yield Passage(*passage[:3], entries, lacking) if passage.fresh or lacking else passage
