"""What one build leaves for the next.

Each passage that has to do with a problem is left out. The next build reads it afresh, and so meets the problem again.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, cast

from throwbook.base.problems import Problem
from throwbook.base.spans import Span
from throwbook.packs.layered import Edits, Groundwork, Layered, Links, Passage, Reading
from throwbook.packs.layering import heading_of
from throwbook.packs.layers import Earlier, Layers
from throwbook.packs.names import Names, PackFacts
from throwbook.program.cache import Checked, Patched
from throwbook.program.definitions import Definition, Preset
from throwbook.syntax import tree
from throwbook.syntax.parts import nodes_in

_WHOLE = "whole"
_WORD = re.compile(r"\w+")
_NAMING_NOTHING = (tree.Text, tree.Modifier, tree.Row)
"""Their own words are never looked up."""
_HOLE = re.compile(r"\{[^{}]*\}")


class Built(NamedTuple):
    """A build that another can start from."""

    names: Names
    sources: Mapping[str, str]
    passages: Mapping[tuple[str, str], Sequence[Passage]]
    """By pack and file."""
    edits: Mapping[str, Sequence[Span]]
    links: Mapping[str, Links]
    written: Mapping[str, Layered]
    originals: Mapping[str, Layered]
    """Those that were changed, as they were first written."""
    definitions: Mapping[str, Definition]

    @property
    def layers(self) -> Earlier:
        return Earlier(self.names.headings, self.edits, self.written, self.originals)

    def reading_of(self, pack: PackFacts, file: str) -> tuple[str, Sequence[Passage]]:
        """Its text and passages, unless its pack now sees other packs."""
        if (pack.name, file) not in self.passages or _standing(self.names.packs[pack.name]) != _standing(pack):
            return "", ()
        return self.sources[file], self.passages[pack.name, file]

    def for_the_cache(self) -> Mapping[str, object]:
        files = [Reading(pack, file, passages) for (pack, file), passages in self.passages.items()]
        edits = [Edits(id_, places) for id_, places in self.edits.items()]
        return {**self.originals, _WHOLE: Groundwork(files, edits, list(self.links.values()))}


def _standing(pack: PackFacts) -> object:
    return pack.lone, pack.bundled, tuple(pack.beneath)


def recalled(checked: Checked) -> Built | None:
    """None if it was kept without its groundwork."""
    stored = checked.groundwork
    if not isinstance(whole := stored.get(_WHOLE), Groundwork):
        return None
    return Built(
        checked.program.names,
        checked.sources,
        {(each.pack, each.file): each.passages for each in whole.files},
        dict(whole.edits),
        {each.id: each for each in whole.links},
        checked.written,
        Patched((id_ for id_ in stored if id_ != _WHOLE), {}, cast(Mapping[str, Layered], stored)),
        checked.program.definitions,
    )


def troubled(layers: Layers, problems: Sequence[Problem], doubtful: Set[str]) -> set[tuple[str, int]] | None:
    """The file and line of each passage to leave out.

    None if a problem may reach further than can be told, as an error in a kind does.
    """
    if not all(found.place for found in problems):
        return None
    headings = layers.names.headings
    faulty = layers.made_from(layers.holding(found.place for found in problems if found.severity == "error"))
    if not all(id_.startswith("rule/") for id_ in (*faulty, *doubtful)):
        return None
    left_out = layers.holding(place for found in problems for place in (found.place, *found.also))
    # One that is changed by a passage that is left out will be worked on again anyway.
    others = doubtful - layers.made_from(left_out).intersection(layers.changed)
    # What a preset lacks is not always told on its own lines.
    if any(found.code == "missing-field" for found in problems):
        others |= {id_ for id_, each in headings.items() if each.sort == "preset"}
    return left_out | layers.holding(layers.defined_at[id_] for id_ in others)


def settled(files: Iterable[Reading], left_out: Set[tuple[str, int]]) -> dict[tuple[str, str], Sequence[Passage]]:
    """With a heading in place of each definition."""

    def outlined(passage: Passage) -> Passage:
        entries = [heading_of(each) if isinstance(each, tree.Definition) else each for each in passage.entries]
        return passage._replace(entries=entries, fresh=False)

    return {
        (pack, file): [
            outlined(each) if each.fresh else each
            for each in passages
            if not each.incomplete and (file, each.line) not in left_out
        ]
        for pack, file, passages in files
    }


def links_of(
    layers: Layers,
    written: Mapping[str, Layered],
    definitions: Mapping[str, Definition],
    callees: Callable[[str], Sequence[str]],
    circular: Set[str],
    worded: Mapping[str, Sequence[str]],
    earlier: Mapping[str, Links],
    kept: Set[str],
) -> Iterator[Links]:
    for id_ in written:
        if id_ in kept and id_ not in worded:
            yield earlier[id_]
            continue
        compiled = definitions[id_]
        yield Links(
            id_,
            callees(id_),
            compiled.uses,
            compiled.base if isinstance(compiled, Preset) else "",
            worded[id_] if id_ in worded else earlier[id_].worded,
            " ".join(words_in(written[id_].definition)) if id_ in layers.anew else earlier[id_].words,
            id_ in circular,
        )


def words_of(*texts: str) -> list[str]:
    return _WORD.findall(" ".join(texts).lower())


def words_in(root: tree.Written) -> set[str]:
    """All that it names, and perhaps more. A name that is not among them cannot matter to it."""
    texts: list[str] = []
    targets = [part for part in root.body if isinstance(part, tree.Setting)] if isinstance(root, tree.Preset) else []
    for node in nodes_in(root):
        if not isinstance(node, _NAMING_NOTHING) and not (targets and isinstance(node, tree.Setting)):
            texts += [value for name, value in vars(node).items() if type(value) is str and name != "title"]
        if isinstance(node, tree.Line) and node.notes:
            texts += _HOLE.findall(" ".join(note.text for note in node.notes if note.sort in tree.WORDS))
        if isinstance(node, tree.Digits):
            texts += node.fields
        elif isinstance(node, tree.Lookup):
            texts += node.by
    paths = [words_of(part.name) for part in targets]
    keys = (key for path in paths for key in (*path[1:], *map(as_given, path)))
    return {*words_of(*texts), *keys}


def as_given(field: str) -> str:
    """Among a preset's words, a field that it gives a value to and does not read."""
    return f"{field}="
