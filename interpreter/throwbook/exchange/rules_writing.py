"""Writes an imported table in the rules language."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import Problem
from throwbook.base.spans import Span
from throwbook.exchange.foundry_writing import WORD_JOINER
from throwbook.exchange.linking import Links
from throwbook.exchange.tables import Doubt, Link, Piece, Row, Table, tidy, warning
from throwbook.syntax import printer, tree
from throwbook.syntax.tree import Call, Expression, Note, Text

_LEFTOVER_MARKUP = re.compile(
    r"\[\[[^\]\[]{0,60}\]?\]?|@\w{1,30}\[[^\]\[]{0,60}\]?|`dice:[^`]{0,60}`?|\{\{[^{}]{0,60}\}\}"
)
_NOTE_LENGTH = limits.TEXT_LENGTH // 4


class Written(NamedTuple):
    text: str
    origins: list[Span]
    """Where each line came from."""
    links: int = 0
    warnings: Sequence[Problem] = ()


def in_order(rows: Sequence[Row]) -> list[Row]:
    def low(row: Row) -> int:
        return 0 if row.range is None else -limits.NUMBER if row.range.low is None else row.range.low

    return sorted(rows, key=low)


def written(table: Table, links: Links, set_aside: Container[Table]) -> Written:
    writer = _Writer(table, links, set_aside)
    rows = [writer.row(row) for row in in_order(table.rows) if row.weight]
    never = [f"Never rolled: {writer.words(row)}" for row in table.rows if not row.weight]
    source = Note("source", tidy(table.at.file.replace("\\", "/").rpartition("/")[2]))
    body: list[tree.RulePart] = [tree.Roll(table.dice, at=table.at), *rows] if table.dice else [*rows]
    rule = tree.Rule("table", table.name, table.title, body, notes=[source, *_notes(*table.notes, *never)], at=table.at)
    lines = list(printer.lines(rule))
    text = "".join(f"{line}\n" for line in lines).replace(WORD_JOINER, "")
    return Written(text, [line.part.at for line in lines], writer.calls, writer.warnings())


def _notes(*texts: str) -> list[Note]:
    pieces = (text[start : start + _NOTE_LENGTH] for text in texts for start in range(0, len(text), _NOTE_LENGTH))
    return [Note("note", piece) for piece in pieces]


def _text(parts: Sequence[str | Expression]) -> Text:
    """With one space wherever there were any, and none at the ends."""
    merged: list[str | Expression] = []
    for is_text, group in groupby(parts, lambda part: isinstance(part, str)):
        run = list(group)
        merged += [tidy(f"|{''.join(map(str, run))}|")[1:-1]] if is_text else run
    if merged and isinstance(merged[0], str):
        merged[0] = merged[0].lstrip()
    if merged and isinstance(merged[-1], str):
        merged[-1] = merged[-1].rstrip()
    return Text([part for part in merged if part])


class _Writer:
    def __init__(self, table: Table, links: Links, set_aside: Container[Table]) -> None:
        self.table, self.links, self.set_aside = table, links, set_aside
        self.calls = 0
        self._doubts: dict[str, list[tuple[str, Span]]] = {}
        self._weighted = any(row.weight != 1 for row in table.rows)

    def warnings(self) -> list[Problem]:
        """One for each sort of trouble, which names the first and counts the rest."""
        found = []
        for code, doubts in self._doubts.items():
            messages = list(dict.fromkeys(message for message, _ in doubts))
            told = messages if code == "dangling-link" else messages[:1]
            for message in told[:10]:
                at = next(at for each, at in doubts if each == message)
                others = len(messages) - len(told[:10]) if message == told[:10][-1] else 0
                more = f" {self.table.title} has {others} more such." if others else ""
                found.append(warning(code, f"{message}.{more}", at))
        return found

    def _doubt(self, code: str, message: str, at: Span) -> None:
        self._doubts.setdefault(code, []).append((message, at))

    def words(self, row: Row) -> str:
        return "".join(piece for piece in row.text if isinstance(piece, str))

    def row(self, row: Row) -> tree.Row:
        steps: list[tree.RulePart] = []
        pieces = [piece for piece in row.text if not isinstance(piece, str) or tidy(piece)]
        only = pieces[0] if len(pieces) == 1 and not row.then else None
        if row.rolls_again:
            parts: list[str | Expression] = ["Roll again"]
            steps.append(tree.Result(Call(self.table.name), at=row.at))
        elif isinstance(only, Link) and only.times == 1 and (target := self._target(only)):
            parts = [only.label if only.label and not only.key.count("#") else target.title]
            steps.append(tree.Result(self._call(target), at=row.at))
        else:
            parts = [part for piece in row.text for part in self._parts(piece, row.at)]
        for link in row.then:
            if target := self._target(link):
                step = tree.Do(self._call(target), at=row.at)
                steps.append(step if link.times == 1 else tree.Repeat(tree.Number(link.times), [step], at=row.at))
            else:
                parts += [" ", self._unlinked(link._replace(label=""), row.at)]
        text = _text(parts)
        for part in text.parts:
            if isinstance(part, str) and (markup := _LEFTOVER_MARKUP.search(part)):
                self._doubt("not-carried", f"{markup[0]} is not understood, and is kept as text", row.at)
        weight = row.weight if self._weighted else None
        text = text if text.parts else Text(["Nothing"])
        return tree.Row(row.range, row.name, text, weight, not row.name, steps, notes=_notes(*row.notes), at=row.at)

    def _target(self, link: Link) -> Table | None:
        target = self.links.target(link, self.table)
        return None if target in self.set_aside and target is not self.table else target

    def _call(self, target: Table) -> Call:
        self.calls += 1
        return Call(target.name)

    def _parts(self, piece: Piece, at: Span) -> Iterator[str | Expression]:
        if isinstance(piece, Doubt):
            self._doubt("not-carried", piece.message, at)
            yield piece.text
        elif not isinstance(piece, Link):
            yield piece
        elif target := self._target(piece):
            yield f"{piece.label or target.title} (" * piece.keeps_label
            for count in range(piece.times):
                yield from (", " * bool(count), self._call(target))
            yield ")" * piece.keeps_label
        else:
            yield self._unlinked(piece, at)

    def _unlinked(self, link: Link, at: Span) -> str:
        """A link that cannot be followed stays in view."""
        key = link.key + f"|{link.column}" * bool(link.column)
        if aside := self.links.target(link, self.table):
            self._doubt("dangling-link", f"{self.table.title} links to {aside.name}, which is set aside", at)
            return f"{link.label} (links to {aside.name}, which is set aside)"
        if link.surely_a_table or not link.label:
            self._doubt("dangling-link", f"{self.table.title} links to {key}, which is not among these tables", at)
            return f"{link.label} (links to the missing table {key})"
        return link.label
