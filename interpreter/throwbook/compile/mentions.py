"""The names and words that a definition holds, told from its tree alone."""

import re
from collections.abc import Iterable, Sequence, Set
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from throwbook.packs.layered import Layered
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of, nodes_in, without_plain_rows

Mention: TypeAlias = tuple[str, str, bool]
"""A name, the pack that wrote it, and whether it is bare and so can call nothing."""

MAKES = "new"
"""Among the words of whatever makes a thing straight from its kind."""

_WORD = re.compile(r"\w+")
_NAMING_NOTHING = (tree.Text, tree.Modifier, tree.Row)
"""Their own words are never looked up."""
_HOLE = re.compile(r"\{[^{}]*\}")
_PARTS_REMEMBERED = 4_000


def names_used(layered: Layered) -> Iterable[Mention]:
    """Those that may be the name of a rule or a formula."""
    if amended := _amended(layered):
        return chain.from_iterable(map(names_in, amended.body))
    return _names_in(layered.definition)


def words_used(layered: Layered) -> list[str]:
    """All that it names, and perhaps more. A name that is not among them cannot matter to it."""
    # A bare row is warned of if a table has its name.
    rows = [part.name.lower() for part in body_of(layered.definition) if type(part) is tree.Row and not part.text]
    if amended := _amended(layered):
        return [
            *set[str]().union(
                _words_in_notes(tuple(amended.notes)), words_of(amended.name), rows, *map(words_in, amended.body)
            )
        ]
    return [*_words_in(layered.definition), *rows]


def _amended(layered: Layered) -> tree.Rule | tree.Kind | None:
    """An amendment leaves most parts as they were, so what they hold is remembered while it is being typed."""
    whole = without_plain_rows(layered.definition) if layered.amended_by else None
    return whole if isinstance(whole, (tree.Rule, tree.Kind)) else None


def _names_in(root: tree.Written) -> Sequence[Mention]:
    found: list[Mention] = []
    for node in nodes_in(root):
        if type(node) is tree.Name or type(node) is tree.Call:
            found.append((node.name, node.at.pack, type(node) is tree.Name))
        elif type(node) is tree.Dice and node.word:
            found.append((node.word, node.at.pack, False))
    return found


def _words_in(root: tree.Written) -> Set[str]:
    texts: list[str] = []
    targets = [part for part in root.body if isinstance(part, tree.Setting)] if isinstance(root, tree.Preset) else []
    for node in nodes_in(root):
        if not isinstance(node, _NAMING_NOTHING) and not (targets and isinstance(node, tree.Setting)):
            texts += [value for name, value in vars(node).items() if type(value) is str and name != "title"]
        if isinstance(node, tree.Line) and node.notes:
            texts += _words_in_notes(tuple(node.notes))
        if isinstance(node, tree.Digits):
            texts += node.fields
        elif isinstance(node, tree.Lookup):
            texts += node.by
        elif type(node) is tree.New or (type(node) is tree.Given and node.type.many and node.default):
            texts.append(MAKES)
    paths = [words_of(part.name) for part in targets]
    keys = (key for path in paths for key in (*path[1:], *map(as_given, path)))
    return {*words_of(*texts), *keys}


@lru_cache(maxsize=_PARTS_REMEMBERED)
def _words_in_notes(notes: Sequence[tree.Note]) -> Sequence[str]:
    return words_of(*_HOLE.findall(" ".join(note.text for note in notes if note.sort in tree.WORDS)))


names_in = lru_cache(maxsize=_PARTS_REMEMBERED)(_names_in)
words_in = lru_cache(maxsize=_PARTS_REMEMBERED)(_words_in)


def words_of(*texts: str) -> list[str]:
    return _WORD.findall(" ".join(texts).lower())


def as_given(field: str) -> str:
    """Among a preset's words, a field that it gives a value to and does not read."""
    return f"{field}="
