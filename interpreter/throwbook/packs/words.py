"""An author's own words for a line: what their holes name, and whether they still tell the truth about it."""

import re
from collections.abc import Callable, Container, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias, TypeGuard

from throwbook.base import limits
from throwbook.base.nodes import Node, children
from throwbook.base.spans import Span
from throwbook.packs.layered import Layered
from throwbook.packs.names import Heading, Names
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import expression
from throwbook.syntax.parts import body_of, lines_in
from throwbook.syntax.tree import Line, Note

OF_THE_THROW = (tree.Throw, tree.Roll, tree.Modifier, tree.Include, tree.Limit, tree.Settle)
_SELF_TOLD = (*OF_THE_THROW, tree.Given, tree.Helper, tree.Row, tree.On, tree.Require, tree.Refuse)
_NAMED = tree.Given | tree.Let | tree.Ask | tree.Each | tree.Pick
TOKEN = re.compile(r"(\{[^{}]*\}|(?<!\w)(?:\d*[dD]\d+|\d+[dD]?)(?!\w))")
_OF_A_THROW = re.compile(r"(throw|dice|target number|amount|dm (\S+))(?: of (\S+))?")


class Mention(NamedTuple):
    """A hole that names a definition."""

    heading: Heading
    label: str = ""
    """What follows `as`, to be printed in place of its title."""


class Variable(NamedTuple):
    """A hole that names an input, a `let` or the item of a loop."""

    name: str


class OfThrow(NamedTuple):
    """A hole that names a rule's throw, one half of it, or a DM."""

    part: Literal["throw", "dice", "target number", "amount"]
    line: tree.Throw | tree.Roll | tree.Modifier
    rule: Heading


class Figure(NamedTuple):
    """A number that is written out, with the one in the rule that bears it out."""

    text: str
    node: tree.Written


WordsPart: TypeAlias = str | Mention | Variable | OfThrow | Figure


class Reading(NamedTuple):
    parts: Sequence[WordsPart]
    faults: Sequence[str]
    outdated: bool
    """A pack that their author did not know has changed what they stand for."""
    added: Sequence[Line]
    """Steps that such a pack has put beside them, and that they do not cover."""


def words_for(line: Line, sort: Literal["reads", "briefly"]) -> Note | None:
    """An overlay's come later, and win."""
    for note in reversed(line.notes):
        if note.sort == sort:
            return note
    return None


def short_name(line: Line) -> str:
    """What sentences call a field, an input or a `let`."""
    return note.text if (note := words_for(line, "briefly")) else ""


def is_plain_step(part: tree.Part) -> bool:
    """Whether its rule's words stand for it. Conditions, throws, DMs, rows and `on` blocks speak for themselves."""
    return not isinstance(part, _SELF_TOLD)


def _is_throw(part: tree.Part) -> TypeGuard[tree.Throw | tree.Roll]:
    return isinstance(part, tree.Throw | tree.Roll)


@lru_cache(maxsize=64)
def variables(definition: tree.Definition) -> frozenset[str]:
    return frozenset(line.name.lower() for line in lines_in(definition) if isinstance(line, _NAMED))


@lru_cache(maxsize=64)
def _throw_lines(definition: tree.Definition) -> list[tree.Part]:
    return [part for part in body_of(definition) if isinstance(part, OF_THE_THROW)]


class WordsReader:
    def __init__(self, note: Note, line: Line, home: Heading, names: Names, written: Callable[[str], Layered]) -> None:
        self.note, self.line, self.home, self.names, self.written = note, line, home, names, written
        self.faults: list[str] = []
        self.entered = {home.id}
        """The definitions whose lines the words speak of."""
        self.live_throws: set[str] = set()
        """The rules whose throws and DMs a hole tells."""

    def read(self, told_apart: Container[Node] = ()) -> Reading:
        """The words need not answer for lines that the book has `told_apart`."""
        tokens = TOKEN.split(self.note.text)
        holes = {token: self._hole(token) for token in tokens[1::2] if token.startswith("{")}
        roots, added = self._stands_for()
        covered = self._covered(roots, [hole for hole in holes.values() if hole], told_apart)
        bearing = () if holes.keys() >= {*tokens[1::2]} else reversed(covered)
        figures = {spelling: node for node in bearing for spelling in _spellings(node)}
        if isinstance(self.line, tree.Modifier) and not isinstance(self.line.value, tree.Number):
            figures.setdefault("1", self.line)  # As in "-1 for each breach".
        parts: list[WordsPart] = []
        for index, token in enumerate(tokens):
            if index % 2 == 0 or token in holes:
                parts.append(holes.get(token) or token)
            elif isinstance(node := figures.get(_plain_spelling(token)), tree.Written):
                parts.append(Figure(token, node))
            else:
                self.faults.append(f"These words say {token}, and the lines that they stand for have no such figure.")
        return Reading([part for part in parts if part], self.faults, self._is_outdated(covered), added)

    def _is_news(self, change: Span | None) -> bool:
        return change is not None and not self.names.builds_on(self.note.at.pack, change.pack)

    def _find(self, name: str, pack: str) -> Heading | None:
        found = self.names.candidates("rule", name, pack)
        return found[0] if len(found) == 1 and not found[0].removed_by else None

    # Holes

    def _hole(self, token: str) -> WordsPart | None:
        written, _, label = " ".join(token[1:-1].split()).partition(" as ")
        name, pack = written.lower(), self.note.at.pack
        if not label and name in variables(self.written(self.home.id).definition):
            return Variable(name)
        for space in ("rule", "preset", "type", "die"):
            if (found := self.names.candidates(space, name, pack)) and not found[0].removed_by:
                if label and (found[0].sort == "value" or TOKEN.search(label)):
                    self.faults.append(f"Only the rule can fill in a figure. Write {{{written}}} with no `as`.")
                return Mention(found[0], label)
        if not label and (of_throw := self._of_throw(name)):
            return of_throw
        self.faults.append(f"{{{written[: limits.NAME_LENGTH]}}} names nothing here.")
        return None

    def _of_throw(self, name: str) -> OfThrow | None:
        if not (found := _OF_A_THROW.fullmatch(name)):
            return None
        part, dm, elsewhere = found.groups()
        if part == "amount":
            return (
                OfThrow("amount", self.line, self.home)
                if isinstance(self.line, tree.Modifier) and not elsewhere
                else None
            )
        heading = self._find(elsewhere, self.note.at.pack) if elsewhere else self.home
        if not heading or not isinstance(rule := self.written(heading.id).definition, tree.Rule):
            return None
        if dm:
            dms = (line for line in _throw_lines(rule) if isinstance(line, tree.Modifier) and line.name.lower() == dm)
            return next((OfThrow("amount", line, heading) for line in dms), None)
        throw = next(filter(_is_throw, _throw_lines(rule)), None)
        # Another rule's throw is told with its DMs, so the words of a DM may not name one.
        if not throw or (part == "throw" and elsewhere and isinstance(self.line, OF_THE_THROW)):
            return None
        if part == "target number":
            return OfThrow("target number", throw, heading) if isinstance(throw, tree.Throw) else None
        return OfThrow("dice" if part == "dice" else "throw", throw, heading)

    # What they stand for

    def _stands_for(self) -> tuple[list[Node], list[Line]]:
        line = self.line
        if isinstance(line, tree.If | tree.Else | tree.Until):
            return [line.condition] if line.condition else [], []
        if isinstance(line, tree.Rule):
            steps = [part for part in line.body if is_plain_step(part)]
            added = [part for part in steps if part.added and self._is_news(part.changed_by)]
            return [part for part in steps if part not in added], [*added]
        if isinstance(line, tree.Kind) and self.note.text:
            # They only introduce it, so the fields that others add, which keep their own lines, cannot outdate them.
            return [part for part in line.body if not part.added and not isinstance(part, tree.Show)], []
        if isinstance(line, tree.Row | tree.On | tree.Step | tree.When):
            steps, added = list(line.body), []
            ending = [steps.pop()] if steps and isinstance(steps[-1], tree.Result) else []
            while steps and steps[-1].added and self._is_news(steps[-1].changed_by):
                added.insert(0, steps.pop())
            return [*([line.condition] if isinstance(line, tree.When) else []), *steps, *ending], [*added]
        return [line], []

    def _covered(self, roots: Sequence[Node], holes: Sequence[WordsPart], told_apart: Container[Node]) -> list[Node]:
        """The nodes that the words speak of, through helpers and values, less those that a hole keeps up to date."""
        skipped = {hole.heading.id for hole in holes if isinstance(hole, Mention)}
        live: set[Node] = set()
        self.live_throws = {hole.rule.id for hole in holes if isinstance(hole, OfThrow) and hole.part == "throw"}
        for id_ in self.live_throws:
            live.update(_throw_lines(self.written(id_).definition))
        covered, waiting = [], list(reversed(roots))
        while waiting:
            if (node := waiting.pop()) in live or node in told_apart:
                continue
            covered.append(node)
            waiting += reversed(children(node))
            if len(covered) > limits.WORDED_NODES:
                self.faults.append("These words stand for more than can be checked. Give its parts words of their own.")
                break
            used = self._find(node.name, node.at.pack) if type(node) is tree.Name or type(node) is tree.Call else None
            if not used or used.id in self.entered or used.id in skipped:
                continue
            if used.sort == "value" if isinstance(node, tree.Name) else used.helper or used.sort == "DMs":
                self.entered.add(used.id)
                waiting.append(self.written(used.id).definition)
        return covered

    def _is_outdated(self, covered: Sequence[Node]) -> bool:
        lines = [node for node in covered if isinstance(node, Line)]
        if any(self._is_news(line.changed_by) and not (line.added and isinstance(line, tree.Given)) for line in lines):
            return True
        blocks = {line.at for line in lines}
        if isinstance(self.line, tree.Rule | tree.Row | tree.On | tree.Step | tree.When):
            blocks.add(self.line.at)
        for id_ in self.entered:
            for removal in self.written(id_).removed:
                is_own = isinstance(self.line, tree.Rule) and id_ == self.home.id and not is_plain_step(removal.part)
                is_live = id_ in self.live_throws and isinstance(removal.part, OF_THE_THROW)
                if removal.within in blocks and self._is_news(removal.by) and not is_own and not is_live:
                    return True
        return False


def _plain_spelling(figure: str) -> str:
    """2d6 as 2D, and D20 as 1D20."""
    count, d, sides = figure.upper().partition("D")
    return f"{count or 1}D{'' if sides == '6' else sides}" if d else figure


def _spellings(node: Node) -> Iterator[str]:
    if isinstance(node, tree.Number):
        yield str(abs(node.value))
    elif isinstance(node, tree.Dice):
        yield _plain_spelling(expression(node).split()[0])
    elif isinstance(node, tree.Text):
        for part in node.parts:
            yield from map(_plain_spelling, TOKEN.findall(part)) if isinstance(part, str) else ()
    elif isinstance(node, tree.Keep):
        yield str(node.count)
    elif isinstance(node, tree.Reroll):
        yield str(abs(node.face))
    elif isinstance(node, tree.Explode):
        yield str(node.on)
    elif isinstance(node, (tree.Limit, tree.TypeName)):
        yield from (str(end).lstrip("-") for end in (node.low, node.high))
