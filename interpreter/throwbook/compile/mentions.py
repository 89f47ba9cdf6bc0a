"""The names and words that a definition holds, told from its tree alone."""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from functools import lru_cache
from itertools import chain
from typing import TypeAlias, TypeVar

from throwbook.packs.layered import Layered
from throwbook.syntax import tree
from throwbook.syntax.parts import nodes_in, with_body, without_plain_rows

Found = TypeVar("Found")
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
    return _by_part(layered, _names_in, _names_in_part)


def words_used(layered: Layered) -> list[str]:
    """All that it names, and perhaps more. A name that is not among them cannot matter to it."""
    return list(_by_part(layered, _words_in, words_in))


def _by_part(
    layered: Layered,
    search: Callable[[tree.Written], Iterable[Found]],
    recall: Callable[[tree.Written], Iterable[Found]],
) -> Iterable[Found]:
    """An amendment leaves most parts as they were, so what they hold is remembered while it is being typed."""
    if not layered.amended_by or not isinstance(whole := without_plain_rows(layered.definition), tree.Rule | tree.Kind):
        return search(layered.definition)
    return dict.fromkeys(chain(search(with_body(whole, ())), *map(recall, whole.body)))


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
            texts += _HOLE.findall(" ".join(note.text for note in node.notes if note.sort in tree.WORDS))
        if isinstance(node, tree.Digits):
            texts += node.fields
        elif isinstance(node, tree.Lookup):
            texts += node.by
        elif type(node) is tree.New or (type(node) is tree.Given and node.type.many and node.default):
            texts.append(MAKES)
    paths = [words_of(part.name) for part in targets]
    keys = (key for path in paths for key in (*path[1:], *map(as_given, path)))
    return {*words_of(*texts), *keys}


_names_in_part = lru_cache(maxsize=_PARTS_REMEMBERED)(_names_in)
words_in = lru_cache(maxsize=_PARTS_REMEMBERED)(_words_in)


def words_of(*texts: str) -> list[str]:
    return _WORD.findall(" ".join(texts).lower())


def as_given(field: str) -> str:
    """Among a preset's words, a field that it gives a value to and does not read."""
    return f"{field}="
