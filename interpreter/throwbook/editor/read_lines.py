"""Each line of a file as the parser takes it, word by word, whether or not it can be read to its end."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import Silence
from throwbook.syntax import tree
from throwbook.syntax.blocks import start_inside
from throwbook.syntax.expression_builder import SUMMARIES
from throwbook.syntax.lines import LineReader
from throwbook.syntax.outline import Outlined, outline, stretches
from throwbook.syntax.parse_table import Start
from throwbook.syntax.plans import Plan, opening_words, plan_for
from throwbook.syntax.tokens import LineFault


class Word(NamedTuple):
    text: str
    """With pasted signs made plain."""
    shape: str
    """Its kind, with a space in front unless it touches the word before."""
    line: int
    column: int
    terminal: str = ""
    """What the grammar read it as, if the line can be read."""

    @property
    def kind(self) -> str:
        return self.shape.lstrip()

    @property
    def key(self) -> str:
        return self.text.lower()

    @property
    def end_column(self) -> int:
        return self.column + len(self.text)

    @property
    def is_keyword(self) -> bool:
        return self.terminal.islower()


class ReadLine:
    def __init__(self, outlined: Outlined, start: Start, parent: "ReadLine | None", reader: LineReader) -> None:
        self.outlined, self.start, self.parent = outlined, start, parent
        self.number = outlined.pieces[0][0]
        self.level: int = parent.level + 1 if parent else 0
        try:
            read = reader.read(start, outlined.pieces, [])
        except LineFault:
            read = None
        self.node = read[0] if isinstance(read, list) else read
        """None if it cannot be read."""
        short = sum(len(text) for _, text in outlined.pieces) <= limits.LINE_LENGTH
        scanned = [word for number, text in outlined.pieces if short for word in words_in(text, number, reader)]
        self.words = _with_terminals(scanned, start)
        opens_amendment = self.node is None and self.words and self.words[0].key == "amend"
        inside = "change_line" if opens_amendment else "rule_line" if self.node is None else start_inside(self.node)
        self.children: list[ReadLine] = [ReadLine(child, inside, self, reader) for child in outlined.children]

    @property
    def part(self) -> object:
        """Its node, without the `add` or `replace` in front."""
        wrapped = tree.AddPart, tree.ReplacePart, tree.AddWhole, tree.ReplaceWhole
        return self.node.part if isinstance(self.node, wrapped) else self.node

    def lineage(self) -> list["ReadLine"]:
        """From the margin down to this line."""
        return [*self.parent.lineage(), self] if self.parent else [self]

    def within(self) -> Iterator["ReadLine"]:
        yield self
        for child in self.children:
            yield from child.within()


def words_in(text: str, line: int, reader: LineReader, shift: int = 0) -> list[Word]:
    shapes, words, ends, _ = reader.scanned(text)
    found = zip(shapes, words, ends, strict=True)
    return [Word(word, shape, line, shift + end - len(word) + 1) for shape, word, end in found]


def _with_terminals(words: list[Word], start: Start) -> list[Word]:
    plan = plan_for(start, tuple(word.shape for word in words))
    if isinstance(plan, Plan):
        terminals = dict(plan.terminals)
    else:
        # A line that is half written still shows its opening keywords.
        terminals = {}
        for position, word in enumerate(words[:2]):
            if word.kind.islower() and word.kind in opening_words(start, tuple(w.shape for w in words[:position])):
                terminals[position] = word.kind
    for position, word in enumerate(words):
        if word.key in SUMMARIES and terminals.get(position + 1) == "of":
            terminals[position] = word.key
    return [Word(*word[:4], terminals.get(position, "")) for position, word in enumerate(words)]


def blocks_of(lines: Sequence[str]) -> list[tuple[int, str]]:
    """The first line and the text of each that can be read by itself. A file that is past the limits has none."""
    if len(lines) > limits.LINES or sum(map(len, lines)) > limits.FILE_BYTES:
        return []
    text = "\n".join(lines)
    return [(line, text[start:end]) for line, start, end in stretches(text)]


def read_lines(blocks: Iterable[tuple[int, str]], reader: LineReader) -> Iterator[ReadLine]:
    """All of them, in order."""
    for first, text in blocks:
        for top in outline(text, "", "", Silence(), first)[0]:
            yield from ReadLine(top, "top_line", None, reader).within()
