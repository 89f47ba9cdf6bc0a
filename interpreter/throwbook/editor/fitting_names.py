"""Which names fit at one spot of a document. Completion offers them, and hover looks its word up among them."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from throwbook.base import limits
from throwbook.editor.knowledge import Knowledge, Symbol, named, parts_of, qualified
from throwbook.editor.read_lines import ReadLine, Word, blocks_of, read_lines, words_in
from throwbook.packs.names import NAMESPACES, RULES, Sort
from throwbook.packs.slots import SORTS
from throwbook.program.types import FLAG, NUMBER, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.expression_builder import SUMMARIES
from throwbook.syntax.lines import LineReader
from throwbook.syntax.parse_table import Start
from throwbook.syntax.parts import body_of

_SORT_WORDS: dict[str, Sort] = {**{sort.lower(): sort for sort in NAMESPACES}, "choice": "scale"}
_NEW_NAME_AFTER = ("given", "dm", "let", "ask", "step", "show", "when", "digits", "helper", "member", "field")
_COMPARING = re.compile(r"(?:^| )(is not|is|=|(?:is )?(?:at least|at most|above|below))$")
_FLAGS = [Symbol(word, "keyword", type=FLAG) for word in ("yes", "no")]
_AFTER_A_THROW = [
    *(Symbol(word, "throw", type=NUMBER) for word in ("natural", "total", "margin")),
    Symbol("succeeded", "throw", type=FLAG),
]


class Spot(NamedTuple):
    line: ReadLine
    start: Start
    """A formula's, inside the braces of a text."""
    before: list[Word]
    word: Word
    """The name that the spot is in or just after. It may be empty."""


def spot_at(lines: Sequence[str], number: int, column: int) -> Spot | None:
    """None inside a comment, or in a text outside its braces."""
    text = lines[number - 1]
    if len(text) > limits.LINE_LENGTH:
        return None
    first = column - len(re.split(r"\W", text[: column - 1])[-1])
    name = re.split(r"\W", text[first - 1 :])[0]
    # A blank line would belong to no block.
    filled = [*lines[: number - 1], text if text.strip() else text[: column - 1] + "_", *lines[number:]]
    around = [block for block in blocks_of(filled) if block[0] <= number][-1:]
    line = next((each for each in read_lines(around, LineReader("", "")) if number in dict(each.outlined.pieces)), None)
    if line is None:
        return None
    before = [word for word in line.words if (word.line, word.column) < (number, first)]
    whole = next((each for each in line.words if (each.line, each.column) == (number, first)), None)
    word = Word(name, "NAME", number, first, whole.terminal if whole else "")
    last = before[-1] if before and before[-1].line == number else None
    if last and (last.kind == "UNCLOSED" or (last.kind == "TEXT" and first < last.end_column)):
        if not (hole := re.search(r"(?<!\\)\{([^{}]*)$", text[last.column - 1 : first - 1])):
            return None
        return Spot(line, "formula", words_in(hole[1], number, LineReader("", ""), first - 1 - len(hole[1])), word)
    return None if "#" in text[last.end_column - 1 if last else 0 : first - 1] else Spot(line, line.start, before, word)


def _keywords(*words: str) -> list[Symbol]:
    return [Symbol(word, "keyword") for word in words]


class Fitting:
    def __init__(self, spot: Spot, knowledge: Knowledge) -> None:
        self.spot, self.known = spot, knowledge
        self.said = [word.key for word in spot.before]
        self.subject = self._subject()
        """The definition that the spot is in, or that is amended there."""
        self.scope = self._scope()

    def _subject(self) -> tree.Definition | None:
        entry = self.spot.line.lineage()[0].part
        if not isinstance(entry, tree.Amend):
            return entry if isinstance(entry, tree.Definition) else None
        sort = _SORT_WORDS.get((entry.sort or "").lower())
        symbol = self._definition(entry.name, *([sort] if sort else []))
        return symbol.line if symbol and isinstance(symbol.line, tree.Definition) else None

    def _definition(self, name: str, *sorts: Sort) -> Symbol | None:
        among = self.known.definitions(*sorts)
        return named(name, among) or qualified(name, among)

    def _scope(self) -> list[Symbol]:
        if isinstance(self.subject, tree.Preset):
            return self.known.inside(self.known.type_made_by(self.subject.base))
        loops = tree.Each, tree.Pick
        body = body_of(self.subject) if self.subject else ()
        parts: list[object] = [part for part in body if not isinstance(part, loops)]
        lineage = self.spot.line.lineage()
        if isinstance(entry := lineage[0].part, tree.AmendEvery) and entry.with_input:
            shared = named(entry.with_input, self._inputs_of_every(entry.sort))
            parts += [shared.line] if shared else []
        for holder, inner in pairwise(lineage):
            parts.append(holder.part)
            parts += [
                line.part
                for line in holder.children
                if isinstance(line.part, tree.Given | tree.Field | tree.Setting)
                or (line.number < inner.number and not isinstance(line.part, loops))
            ]
        task = entry if isinstance(entry, tree.AmendEvery) else self.subject
        thrown = isinstance(task, tree.AmendEvery | tree.Rule) and task.sort == "task"
        return self.known.declared(parts, _AFTER_A_THROW if thrown else [])

    def _inputs_of_every(self, sort: Sort) -> list[Symbol]:
        return self._inputs(*(rule.line for rule in self.known.definitions(sort) if rule.line))

    def _inputs(self, *rules: tree.Line) -> list[Symbol]:
        inputs = (part for rule in rules for part in body_of(rule) if isinstance(part, tree.Given))
        return [symbol for part in inputs for symbol in self.known.declared([part], [])]

    def names(self) -> list[Symbol]:
        said, start = self.said, self.spot.start
        if said[-1:] == ["."]:
            return self.known.inside(self._path_type(len(said) - 1))
        if start == "top_line":
            return self._at_margin()
        if start == "change_line" and (found := self._in_change()) is not None:
            return found
        if start == "lookup_line":
            return self._in_cell(2 if ":" in said else 1 if said[:1] == ["columns"] else 0)
        return self._in_formula() if start == "formula" else self._in_part(said[start == "change_line" :])

    def meaning(self) -> Symbol | None:
        """What the word at the spot stands for."""
        name, before = self.spot.word.text, self.spot.before
        if len(before) > 1 and before[-1].shape == ":" and not before[-1].terminal:
            owner = re.split(r"[^\w-]", "".join(" " * (w.shape[0] == " ") + w.key for w in before[:-1]))[-1]
            if found := qualified(f"{owner}:{name}", self.known.definitions()):
                return found
        if (found := named(name, self.names())) or self.said[-1:] == ["."]:
            return found
        line = self.spot.line
        own = self.known.declared([line.part], [])
        if self.said[-1:] and self.said[-1] in (*_NEW_NAME_AFTER, "each", "as"):
            return named(name, own)
        definitions = self.known.definitions()
        scales = (each.heading for each in definitions if each.heading and each.sort == "scale")
        members = (member for scale in scales for member in self.known.inside(Type("scale", scale.id)))
        return named(name, [*own, *self.scope, *definitions]) or named(name, members)

    def _at_margin(self) -> list[Symbol]:
        said = self.said
        if said[:2] == ["amend", "every"]:
            thrown: Sort = "table" if "table" in said[2:3] else "task"
            if said[-1] == "with":
                return self._inputs_of_every(thrown)
            if said[-1] == "in":
                return [Symbol(pack.name, "pack") for pack in self.known.packs if pack.manifest]
            return self.known.definitions(thrown) if said[-1] in ("except", ",") else []
        if said in (["amend"], ["remove"]):
            return self.known.definitions()
        if len(said) == 2 and said[0] in ("amend", "remove", "replace") and said[1] in _SORT_WORDS:
            return self.known.definitions(_SORT_WORDS[said[1]])
        sort = next((word for word in said if word not in ("add", "replace")), "")
        if sort == "preset" and said[-1] == ":":
            return self.known.definitions("kind", "preset")
        if sort == "lookup" and said[-1] in (":", "by", "and"):
            return self._types()
        return self._in_formula() if "=" in said else []

    def _in_change(self) -> list[Symbol] | None:
        """None where the line goes on as it would inside the definition."""
        if not self.said:
            return []
        verb, *rest = self.said
        parts = list(parts_of(self.subject)) if self.subject else []
        if rest[:1] == ["cell"]:
            return self._in_cell(2 if "=" in rest else 1 if "," in rest else 0)
        if rest[-1:] in (["before"], ["after"]) or rest == ["title", "of"]:
            return [symbol for _, symbol in parts]
        if verb == "add" and rest[:1] == ["to"]:
            blocks = tree.On | tree.Row | tree.Step | tree.When
            parts, rest = [(sort, symbol) for sort, symbol in parts if isinstance(symbol.line, blocks)], rest[1:]
        elif verb == "add":
            return None
        if len(rest) == 1 and rest[0] in SORTS:
            return [symbol for sort, symbol in parts if sort == SORTS[rest[0]]]
        if verb != "replace":
            sorts = _keywords(*dict.fromkeys(sort for sort, _ in parts))
            return [] if rest else [*(symbol for sort, symbol in parts if sort != "cell"), *sorts]
        if all(word.isdigit() or word in "+-" for word in rest) and not isinstance(self.subject, tree.Preset):
            return [symbol for sort, symbol in parts if sort in ("row", "field")]
        return None

    def _in_cell(self, place: int) -> list[Symbol]:
        """Place 0 is the row, 1 the column and 2 the value."""
        if not isinstance(lookup := self.subject, tree.Lookup):
            return []
        name = lookup.gives if place == 2 else lookup.by[min(place, len(lookup.by) - 1)]
        return self._of_type(self.known.type_named(tree.TypeName(name, at=lookup.at)))

    def _in_part(self, said: list[str]) -> list[Symbol]:
        if not said:
            return self.scope if isinstance(self.subject, tree.Preset) else []
        if len(said) == 1:
            if said[0] == "on":
                return _keywords("success", "failure")
            if said[0] in ("do", "dms"):
                return self.known.definitions(*RULES) if said[0] == "do" else self.known.definitions("DMs")
            if said[0] in ("set", "increase", "decrease"):
                return self.scope
        if (
            (said[-1] in _NEW_NAME_AFTER and len(said) == 1)
            or said[-1] == "each"
            or (said[0], said[-1]) == ("pick", "as")
        ):
            return []
        if ":" in said and (said[0] in ("given", "ask", "field", "helper") or said[1] == ":"):
            written = said[said.index(":") + 1 :]
            name = next((word for word in written if word not in ("optional", "list", "of")), None)
            if name is None or said[-1] == "by":
                return self.known.definitions("scale") if name else self._types()
            if "=" not in written[:-1]:
                return self._in_formula(self.known.type_named(tree.TypeName(name)))
        return [] if all(word.isdigit() or word in "+-" for word in said) else self._in_formula()

    def _types(self) -> list[Symbol]:
        return [*_keywords("number", "flag", "text", "dice"), *self.known.definitions("kind", "scale")]

    def _in_formula(self, wanted: Type = UNKNOWN) -> list[Symbol]:
        said = self.said
        if said[-1:] in (["new"], ["every"]):
            return self.known.definitions("kind", "preset")
        inputs = self._inputs_of_call()
        if wanted == UNKNOWN and (sign := _COMPARING.search(" ".join(said[-4:]))):
            end = len(said) - len(sign[1].split())
            argument = named(said[end - 1], inputs) if sign[1] == "=" and end else None
            wanted = argument.type if argument else self._path_type(end)
        if fitting := self._of_type(wanted):
            return [*fitting, *(each for each in self.scope if each.type == wanted or each.type.sort == "kind")]
        return [
            *self.scope,
            *(inputs if said[-1:] in (["("], [","]) else ()),
            *self.known.definitions("value", "lookup", "DMs", *RULES, "preset"),
            *_FLAGS,
            *(_keywords("success", "failure") if said[-1:] in (["is"], ["result"]) else ()),
            *_keywords(*(f"{word} of" for word in SUMMARIES)),
        ]

    def _of_type(self, type_: Type) -> list[Symbol]:
        if type_.is_a("kind"):
            return [each for each in self.known.definitions("preset") if self.known.type_made_by(each.name) == type_]
        return _FLAGS if type_ == FLAG else self.known.inside(type_) if type_.is_a("scale") else []

    def _inputs_of_call(self) -> list[Symbol]:
        opened: list[int] = []
        for position, word in enumerate(self.said):
            opened = [*opened, position] if word == "(" else opened[:-1] if word == ")" else opened
        rule = self._definition(self.said[opened[-1] - 1], "DMs", *RULES) if opened and opened[-1] else None
        return self._inputs(rule.line) if rule and rule.line else []

    def _path_type(self, end: int) -> Type:
        """Of the dotted path that ends just before that word."""
        first = end - 1
        while first > 1 and self.said[first - 1] == ".":
            first -= 2
        root = named(self.said[first], self.scope) if first >= 0 else None
        type_ = root.type if root else UNKNOWN
        for name in self.said[first + 2 : end : 2]:
            type_ = self.known.type_within(type_, name)
        return type_
