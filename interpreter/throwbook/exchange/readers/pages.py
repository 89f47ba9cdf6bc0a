"""A page of headings, prose, tables and lists, as Markdown and HTML both have."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from throwbook.exchange.readers.grid_dice import dice_over, is_title
from throwbook.exchange.readers.grids import RESULT_WORDS, tables_in
from throwbook.exchange.readers.markdown_text import note_key
from throwbook.exchange.readers.pasted import lines_of
from throwbook.exchange.readers.ranges import ranges_in
from throwbook.exchange.readers.records import Grid, Record, grids_in, is_roll_heading, without_page_breaks
from throwbook.exchange.tables import Found, Source, Table, not_a_table

_LINES_KEPT = 5
"""Of the prose over a table. More would be the page's, and not the table's."""


class Page:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.grids: list[Grid] = []
        self._headings: dict[int, str] = {}
        self._prose: list[str] = []
        self.has_prose = False
        self._latest: list[Grid] = []

    def heading(self, level: int, text: str) -> None:
        self._headings = {above: each for above, each in self._headings.items() if above < level} | {level: text}
        self._prose, self._latest = [], []

    def prose(self, text: str) -> None:
        self._latest = []
        if text:
            self._prose.append(text)
            self.has_prose = self.has_prose or not is_title(text)

    def block_id(self, name: str) -> None:
        """It names what stands just above it."""
        for grid in self._latest[:1]:
            grid.block_id = name
        self._latest = []

    def table(self, records: Sequence[Record], has_header: bool) -> None:
        records = [record for record in records if record.filled]
        if not records:
            return
        first, is_one_column = records[0], all(len(record.cells) == 1 for record in records)
        is_plain = has_header and not first.is_header and not ranges_in(first.filled[0])
        if is_one_column:
            self.list(records[has_header:], numbered=False, header=first if has_header else None)
        elif is_plain and len(first.filled) > 1 and not any(record.is_header for record in records[1:2]):
            self.add([Grid(first, records[1:])])
        else:
            self.add(without_page_breaks(grids_in(records)))

    def list(self, items: Sequence[Record], numbered: bool, header: Record | None = None) -> None:
        """A numbered item has its number in its first cell."""
        if not items:
            return
        lines = [lines_of(item.cell(0))[0] for item in items]
        if not numbered and len(items) > 1 and all(line.roll and line.rest for line in lines):
            # "3 wolves" and "12 crows" are results, and no rolls.
            counts_up = [line.range.low for line in lines[:2]] == [1, 2]
            if counts_up or any(line.range.low != line.range.high for line in lines):
                items = [_after_its_roll(item, line.roll, line.rest) for item, line in zip(items, lines, strict=True)]
        grid = Grid(Record(header.line if header else items[0].line, []), [*items], is_list=header is None)
        grid.above = header.filled if header else []
        self.add([grid])

    def add(self, grids: Sequence[Grid]) -> None:
        for grid in grids:
            grid.above = [*self._prose[-_LINES_KEPT:], *grid.above]
            grid.headings = [text for text in reversed(self._headings.values()) if text]
            self._prose = []
        self.grids += grids
        self._latest = [*grids]

    def found(self) -> Iterator[Found]:
        for _, group in groupby(self.grids, lambda grid: grid.headings):
            _give_titles([*group])
        only_lists = not self.has_prose and all(grid.is_list for grid in self.grids)
        for grid in self.grids:
            if grid.is_list and not (only_lists or grid.block_id or dice_over(grid)):
                title = next(iter(grid.headings), self.source.words)
                yield not_a_table(title, self.source.at(grid.header.line), "It is a list in prose, and names no dice.")
                continue
            for place, found in enumerate(tables_in(grid, self.source)):
                if isinstance(found, Table) and not place:
                    self._give_keys(found, grid)
                yield found

    def _give_keys(self, table: Table, grid: Grid) -> None:
        parts = [f"^{grid.block_id}"] * bool(grid.block_id) + grid.headings[:1] + [""] * (len(self.grids) == 1)
        path = self.source.path.with_suffix("").parts
        table.keys = [note_key("/".join(path[start:]), part) for start in range(len(path)) for part in parts]
        if grid.block_id:
            table.name, table.places = grid.block_id, [self.source.words, *self.source.folders]


def _after_its_roll(item: Record, roll: str, rest: str) -> Record:
    first, *others = item.pieces(0)
    lead = item.cell(0).removesuffix(rest)
    pieces = [first.lstrip().removeprefix(lead.strip()) if isinstance(first, str) else first, *others]
    return Record(item.line, [roll, rest], {1: pieces} if item.marked_up and others else {})


def _own_title(grid: Grid) -> str:
    """The heading of its only column of results, unless that is a word such as Result."""
    results = {cell for cell in grid.header.filled if not is_roll_heading(cell)}
    title = results.pop() if len(results) == 1 else ""
    return title if is_title(title) and not RESULT_WORDS.fullmatch(title.removesuffix("s")) else ""


def _give_titles(grids: Sequence[Grid]) -> None:
    """Tables under one heading go by their own headers, so that none takes its neighbour's name."""
    titles = [_own_title(grid) for grid in grids]
    tell_them_apart = len(set(titles)) > 1
    for grid, title in zip(grids, titles, strict=True):
        has_caption = any(map(is_title, grid.above[-1:]))
        if grid.block_id:
            own_heading = grid.headings[0] if grid.headings and len(grids) == 1 else ""
            grid.title = own_heading or title or grid.block_id.replace("-", " ").capitalize()
        elif tell_them_apart and not has_caption:
            grid.title = title
