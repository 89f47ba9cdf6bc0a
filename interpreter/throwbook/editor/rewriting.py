"""Writes changes to definitions into the text of a house rule, and leaves its other lines as they were typed."""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import Node, children, replace, walk
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.packs.names import Heading
from throwbook.packs.slots import Slot, key_of, trails
from throwbook.syntax import printer, tree
from throwbook.syntax.parts import body_of, keyword, with_body
from throwbook.syntax.reading import read_rules
from throwbook.syntax.tokens import leading_space

Piece = tree.Part | tree.Definition
_Wrapper = tree.AddPart | tree.ReplacePart | tree.AddWhole | tree.ReplaceWhole
_INDENT = "  "


class Swap(NamedTuple):
    """With nothing old it adds, and with nothing new it removes."""

    within: Heading
    old: Piece | None
    new: Piece | None


def swapped(root: Piece, old: Node, new: Node) -> Piece:
    """A copy with one node in place of another. What does not hold that node is shared."""

    def copy(node: Node) -> Node:
        if node is old or not any(each is old for each in walk(*children(node))):
            return new if node is old else node
        return type(node)(**{name: inside(value) for name, value in vars(node).items()})

    def inside(value: object) -> object:
        if type(value) is list or type(value) is tuple:
            return [inside(each) for each in value]
        return copy(value) if isinstance(value, Node) else value

    found = copy(root)
    assert isinstance(found, Piece)
    return found


def nameable(definition: tree.Definition) -> list[Piece]:
    """What an amendment can pick out, with each block before the parts in it."""
    if isinstance(definition, tree.Value):
        return [definition]
    return [trail[-1].node for trail in trails(Slot(definition)) if not isinstance(trail[-1].node, tree.Result)]


class Rewriter:
    """`ruleset` has the text layered on it, as the file `file`."""

    def __init__(self, text: str, file: str, ruleset: Ruleset, in_place: bool) -> None:
        self._file, self._ruleset, self._in_place = file, ruleset, in_place
        self._typed = text.split("\n")
        self._lines: list[str | None] = [*self._typed]
        self._entries = read_rules(text, "", file, Report()).entries
        self._below: dict[int, list[str]] = {}
        self._new_blocks: dict[str, list[str]] = {}

    def rewritten(self, swaps: Sequence[Swap]) -> str:
        for swap in swaps:
            if self._bring_back(swap):
                continue
            if not (self._in_place and swap.old and self._change_own_line(swap, swap.old)):
                self._append(swap)
        for entry in self._entries:
            if isinstance(entry, tree.Amend) and entry.body and self._is_emptied(entry.at):
                self._lines[entry.at.line - 1] = None
        kept = (each for number, line in enumerate(self._lines, 1) for each in (line, *self._below.get(number, ())))
        own = "\n".join(line for line in kept if line is not None).strip("\n")
        blocks = [own, *("\n".join([head, *lines]) for head, lines in self._new_blocks.items())]
        return "\n\n".join(filter(None, blocks)) + "\n" * any(blocks)

    def _entry_at(self, at: Span) -> tree.Entry | None:
        above = [entry for entry in self._entries if at.file == self._file and entry.at.line <= at.line]
        return above[-1] if above else None

    def _last_line(self, at: Span) -> int:
        """Of the line that starts here, and all that is indented under it."""
        last, depth = max(at.line, at.end_line), len(leading_space(self._typed[at.line - 1]))
        for number, line in enumerate(self._typed[last:], last + 1):
            if line.strip() and not line.lstrip().startswith("#"):
                if len(leading_space(line)) <= depth:
                    break
                last = number
        return last

    def _is_emptied(self, at: Span) -> bool:
        last = self._last_line(at)
        return last not in self._below and not any(self._lines[at.line : last])

    def _bring_back(self, swap: Swap) -> bool:
        """False unless the old part is one that the house rule removes. The line that does so gives way."""
        within, old, new = swap
        at = next((each.by for each in self._ruleset.written(within).removed if each.part is old), None)
        if not at or not isinstance(new, tree.Row):
            return False
        indent, lines = leading_space(self._typed[at.line - 1]), _change_lines(old, new)
        as_it_was = isinstance(old, tree.Row) and old.range == new.range
        self._lines[at.line - 1] = None if as_it_was else "\n".join(indent + line for line in lines)
        return True

    def _change_own_line(self, swap: Swap, old: Piece) -> bool:
        """False unless the house rule itself states the line, and for this definition alone."""
        new = swap.new
        while new and len(body_of(old)) == len(body_of(new)) and printer.line(old) == printer.line(new):
            differing = [pair for pair in zip(body_of(old), body_of(new), strict=True) if pair[0] is not pair[1]]
            if not differing:
                return True
            old, new = differing[0]
        entry = self._entry_at(old.at)
        if not entry or isinstance(entry, tree.AmendEvery):
            return False
        wrappers = (each for each in walk(entry) if isinstance(each, _Wrapper) and each.at.line == old.at.line)
        wrapper = next(wrappers, None)
        if isinstance(old, tree.Cell) and isinstance(new, tree.Cell):
            self._overwrite(old.value.at, printer.expression(new.value))
        elif new:
            self._overwrite(old.at, printer.line(_restated(wrapper, new) if wrapper else new))
        else:
            for number in range(old.at.line, self._last_line(old.at) + 1):
                self._lines[number - 1] = None
            if isinstance(wrapper, tree.ReplacePart):
                self._lines[old.at.line - 1] = leading_space(self._typed[old.at.line - 1]) + _removal(old)
        return True

    def _overwrite(self, at: Span, text: str) -> None:
        first, last = (unicodedata.normalize("NFC", self._typed[number - 1]) for number in (at.line, at.end_line))
        gone = [None] * (at.end_line - at.line)
        self._lines[at.line - 1 : at.end_line] = [first[: at.column - 1] + text + last[at.end_column - 1 :], *gone]

    def _append(self, swap: Swap) -> None:
        within, old, new = swap
        if isinstance(new, tree.Definition):
            named = replace(new, name=self._ruleset.name_of(within) if old else new.name, notes=())
            self._new_blocks["replace " * bool(old) + printer.line(named)] = []
            return
        lines = _change_lines(old, new)
        amendments = map(self._entry_at, self._ruleset.written(within).amended_by)
        if blocks := [entry for entry in amendments if isinstance(entry, tree.Amend) and entry.body]:
            indent = leading_space(self._typed[blocks[-1].body[0].at.line - 1])
            self._below.setdefault(self._last_line(blocks[-1].at), []).extend(indent + line for line in lines)
        else:
            name = self._ruleset.name_of(within)
            head = printer.line(tree.Amend(name, within.sort if len(self._ruleset.find(name)) > 1 else None))
            self._new_blocks.setdefault(head, []).extend(_INDENT + line for line in lines)


def _restated(wrapper: _Wrapper, new: Piece) -> _Wrapper:
    """With the `add` or `replace` that it had, and a definition's or a row's name as it was typed."""
    if isinstance(wrapper, tree.AddWhole | tree.ReplaceWhole):
        assert isinstance(new, tree.Definition)
        return replace(wrapper, part=replace(new, name=wrapper.part.name))
    assert not isinstance(new, tree.Definition)
    if isinstance(new, tree.Row) and isinstance(wrapper.part, tree.Row):
        new = replace(new, unnamed=new.unnamed and wrapper.part.unnamed)
    return replace(wrapper, part=new)


def _change_lines(old: Piece | None, new: tree.Part | None) -> list[str]:
    if not new:
        assert old
        return [_removal(old)]
    # Its source and its wording told of the old line.
    new = replace(new, notes=())
    if isinstance(new, tree.Row) and isinstance(old, tree.Row):
        same_steps = list(new.body) == list(old.body)
        new = replace(new, unnamed=False, text=None if new.text is old.text else new.text)
        new = with_body(new, ()) if same_steps else new
    return [str(line) for line in printer.lines(tree.ReplacePart(new) if old else tree.AddPart(new))]


def _removal(part: Piece) -> str:
    if isinstance(part, tree.Row) and part.range:
        return printer.line(tree.RemovePart(tree.Selector(name=part.name, range=part.range)))
    if isinstance(part, tree.Setting):
        return printer.line(tree.RemovePart(tree.Selector(name=part.name)))
    name = key_of(part).name
    return printer.line(tree.RemovePart(tree.Selector(None if name == keyword(part) else keyword(part), name)))
