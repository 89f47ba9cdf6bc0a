"""Reads a rules file as passages, and takes over those that an earlier build has read."""

from bisect import bisect_left, bisect_right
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
    """One of `old` serves again if the same text stands on the same line, since each node holds its place.

    Those that still end the text must have been moved to the lines that they now stand on.
    """
    if old and text == old_text and sum(each.end - each.start for each in old) == len(text):
        return old
    passages = _outlined(text, file, old_text, old)
    # A faulty line is explained by the entry above it, which it may have been meant to be part of.
    wanted = [each.fresh or below.fresh for each, below in zip(passages, [*passages[1:], passages[-1]], strict=True)]
    found: list[Passage] = []
    for is_wanted, pairs in groupby(zip(wanted, passages, strict=True), lambda pair: pair[0]):
        run = [each for _, each in pairs]
        found += _read(run, text, pack, file, report) if is_wanted else run
    return found


def still_last(old: Sequence[Passage], old_text: str, text: str) -> Sequence[Passage]:
    """Those from which on the old text ends as the new one does."""
    return old[bisect_left(old, True, key=lambda each: text.endswith(old_text[each.start :])) :]


def _outlined(text: str, file: str, old_text: str, old: Sequence[Passage]) -> list[Passage]:
    """The fresh ones are yet to be read."""
    first, last = _unchanged_ends(text, old_text, old)
    # Those next to the change are searched for again, since it may have lengthened them.
    line, start = (first[-1].line, first.pop().start) if first else (1, 0)
    between = text[start : last.pop().end] if last else text[start:]
    known = {(each.line, old_text[each.start : each.end]): each for each in old[len(first) : len(old) - len(last)]}
    for lines, head, foot in [(1, 0, len(between))] if is_json(file) else stretches(between):
        same = known.get((line + lines - 1, between[head:foot])) if known else None
        first.append(Passage(line + lines - 1, start + head, start + foot, same.entries if same else (), (), not same))
    return [*first, *reversed(last)]


def _unchanged_ends(text: str, old_text: str, old: Sequence[Passage]) -> tuple[list[Passage], list[Passage]]:
    """The passages that the text still starts and ends with, from the outside in, up to any that was left out."""
    first, last, start, end = list[Passage](), list[Passage](), 0, len(text)
    ending, grown = still_last(old, old_text, text), len(text) - len(old_text)
    for each in reversed(ending):
        if each.end + grown != end:
            break
        last.append(Passage(each.line, end := each.start + grown, each.end + grown, each.entries, (), False))
    for each in old[: len(old) - len(ending)]:
        if each.start != start or not text.startswith(old_text[start : each.end], start, end):
            break
        first.append(each)
        start = each.end
    return first, last


def _read(run: Sequence[Passage], text: str, pack: str, file: str, report: Report) -> Iterator[Passage]:
    read = read_rules(text[run[0].start : run[-1].end], pack, file, report, run[0].line)
    lines, incomplete = [each.line for each in run[1:]], {read.entries[index] for index in read.incomplete}
    within: list[list[Entry]] = [[] for _ in run]
    for entry in read.entries:
        within[bisect_right(lines, entry.at.line)].append(entry)
    for passage, entries in zip(run, within, strict=True):
        lacking = [index for index, entry in enumerate(entries) if entry in incomplete] if incomplete else ()
        yield Passage(*passage[:3], entries, lacking) if passage.fresh or lacking else passage
