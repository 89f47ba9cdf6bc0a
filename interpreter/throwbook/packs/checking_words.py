"""Warns of an author's words that the book cannot use."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from throwbook.base.problems import Report
from throwbook.base.words import did_you_mean
from throwbook.packs.layered import Layered
from throwbook.packs.names import Names
from throwbook.packs.words import TOKEN, WordsReader, variables, words_for
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of
from throwbook.syntax.tree import Line, Note

_MOST_HINTS = 20
_AT_THE_THROW = (tree.Modifier, tree.Include, tree.Limit, tree.Settle)
_DM_IN_A_HOLE = re.compile(r"\{\s*dm\s", re.IGNORECASE)
_ANY_HOLE = re.compile(r"\{")


def check_words(
    ids: Mapping[str, tree.Definition | None], names: Names, written: Mapping[str, Layered], report: Report
) -> dict[str, list[str]]:
    """Words at fault are only a warning, since the book then tells those lines in its own way.

    An id may come with an earlier form of its definition, whose words were sound. Gives the definitions that were read
    for the words of each.
    """
    read: set[str] = set()
    found = {}

    def looked_up(id_: str) -> Layered:
        read.add(id_)
        return written[id_]

    for id_, before in ids.items():
        whole = written[id_].definition
        for note, line in _upset(whole, before) if before else _words_within(whole):
            _check(WordsReader(note, line, names.headings[id_], names, looked_up), report)
        found[id_] = sorted(read)
        read.clear()
    return found


def _upset(whole: tree.Definition, before: tree.Definition) -> Iterator[tuple[Note, Line]]:
    """The words of a part that is as it was can come to be at fault only through their holes."""
    same = {*body_of(whole)}.intersection(body_of(before))
    differing = {*body_of(whole)}.symmetric_difference(body_of(before))
    is_same_rule = isinstance(whole, tree.Rule) and whole.notes == before.notes
    is_only_dms = is_same_rule and all(isinstance(part, _AT_THE_THROW) for part in differing)
    yield from (each for each in _words_of(whole) if not is_only_dms or _DM_IN_A_HOLE.search(each[0].text))
    for part in body_of(whole):
        yield from (
            _with_holes(part, _DM_IN_A_HOLE if is_only_dms else _ANY_HOLE) if part in same else _words_within(part)
        )


@lru_cache(maxsize=2_000)
def _with_holes(part: tree.Part, hole: re.Pattern[str]) -> list[tuple[Note, Line]]:
    return [(note, line) for note, line in _words_within(part) if hole.search(note.text)]


def _words_of(line: Line) -> list[tuple[Note, Line]]:
    return [(note, line) for note in (words_for(line, "reads"), words_for(line, "briefly")) if note]


def _words_within(line: Line) -> list[tuple[Note, Line]]:
    found = _words_of(line) if line.notes else []
    for part in body_of(line):
        if part.notes or body_of(part):
            found += _words_within(part)
    return found


def _check(reader: WordsReader, report: Report) -> None:
    note, line = reader.note, reader.line
    is_figure = isinstance(line, tree.Cell) or (isinstance(line, tree.Setting) and reader.home.sort == "preset")
    if is_figure or isinstance(line, tree.Show | tree.Digits | tree.Helper | tree.Member):
        report.warn("misplaced", "The book prints no words for this line.", note.at, advice="Make them a `note`.")
        return
    if not note.text and isinstance(line, tree.If | tree.Else | tree.Until | tree.Throw | tree.Roll):
        advice = "To leave out a block, put it in a `step`, and give that the empty words."
        report.warn("misplaced", "This line cannot be left out of the book.", note.at, advice=advice)
    if note.sort == "briefly" and isinstance(reader.line, tree.Field | tree.Setting | tree.Given | tree.Let):
        faults = ["This is a name for sentences to use, so it holds no braces or figures."] * bool(
            TOKEN.search(note.text)
        )
    else:
        reading = reader.read()
        faults = [] if reading.outdated else [*reading.faults]
    for fault in faults:
        hinted = len(report.problems) < _MOST_HINTS
        wrong = re.match(r"\{(.*)\}", fault)
        known = (each.name for each in reader.names.visible("rule", note.at.pack))
        own = variables(reader.written(reader.home.id).definition)
        hint = did_you_mean(wrong[1], [*own, *known, "throw", "dice", "target number"]) if wrong and hinted else ""
        report.warn("stale-words", fault + hint, note.at)
