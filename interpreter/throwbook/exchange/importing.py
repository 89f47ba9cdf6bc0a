"""Turns files of tables into a pack."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple, NoReturn

from throwbook.api.starting import manifest_files, pack_name
from throwbook.base import limits
from throwbook.base.problems import Problem, fail, problem, with_sources
from throwbook.base.writing import create_folder
from throwbook.exchange.account import Account, BroughtIn
from throwbook.exchange.linking import Links, headings_of, links_in
from throwbook.exchange.naming import file_stem, unique
from throwbook.exchange.readers.dice_text import dice_or_none, has_dice
from throwbook.exchange.rules_writing import Written, written
from throwbook.exchange.sources import File, Reading, files_at
from throwbook.exchange.table_names import name_tables
from throwbook.exchange.tables import TOLD_OF_ONE_TABLE, LeftOut, Source, Table, length_of
from throwbook.exchange.vetting import keep_needed_rerolls, problems_by_file

_SET_ASIDE = "set-aside"
_ROUNDS = 10


class Options(NamedTuple):
    formula: str | None = None
    """The dice to roll, where a table does not say."""
    encoding: str | None = None
    """That of every text file, if not UTF-8."""
    each_column: bool = False
    """Makes a table of each result column too."""


def import_tables(paths: Sequence[Path], folder: Path, options: Options = Options()) -> Account:  # noqa: B008
    """Writes the pack, if there is anything to write. Raises ThrowbookError only for a fault of the whole import."""
    account = _imported(files_at(paths), folder, options)
    if account.files:
        create_folder(folder, account.files)
    return account


def import_files(files: Mapping[str, bytes], name: str, options: Options = Options()) -> Account:  # noqa: B008
    """The same for files in memory, whose names may have folders. The pack is in the account, and is not written."""
    paths = {label: PurePosixPath(label.replace("\\", "/")) for label in files}
    given = (
        File(
            label,
            path if path.stem.strip(".") else PurePosixPath("table"),
            partial(bytes, files[label]),
            len(files) == 1,
        )
        for label, path in paths.items()
    )
    return _imported(given, Path(name), options)


def _too_much(limit: str) -> NoReturn:
    fail("limit", f"These files come to more than the limit of {limit}. Import fewer at once.")


class _Tally:
    """Keeps an import within what one pack may hold."""

    def __init__(self) -> None:
        self.tables: dict[Table, None] = {}
        self.rows = self.length = 0

    def add(self, table: Table) -> None:
        if table in self.tables:
            return
        self.tables[table] = None
        self.rows += len(table.rows)
        self.length += sum(length_of(row.text) for row in table.rows) + sum(map(len, table.notes))
        if len(self.tables) > limits.IMPORTED_TABLES:
            _too_much(f"{limits.IMPORTED_TABLES:,} tables")
        if self.rows > limits.IMPORTED_LINES or self.length > limits.PACK_BYTES:
            _too_much(f"{limits.IMPORTED_LINES:,} rows or {limits.PACK_BYTES:,} characters")


def _imported(files: Iterable[File], folder: Path, options: Options) -> Account:
    dice = dice_or_none(options.formula) if options.formula else None
    if options.formula and not has_dice(dice):
        fail("bad-input", f'"{options.formula}" is not dice that a pack can roll. Write them as in 2d6, 1d20+1 or d66.')
    reading, tally, left_out = Reading(options.encoding), _Tally(), list[LeftOut]()
    files = list(islice(files, limits.IMPORTED_FILES + 1))
    if len(files) > limits.IMPORTED_FILES:
        _too_much(f"{limits.IMPORTED_FILES:,} files")
    for file in files:
        for found in reading.found_in(file, Source(file.label, file.path, dice)):
            if isinstance(found, Table):
                tally.add(found)
            elif len(left_out) < limits.IMPORTED_FILES:
                left_out.append(found)
            else:
                _too_much(f"{limits.IMPORTED_FILES:,} things that are left out")
        if reading.size > limits.PACK_BYTES:
            _too_much(f"{limits.PACK_BYTES:,} bytes")
    links = _with_column_tables(tally, options.each_column)
    tables = list(tally.tables)
    name_tables(tables)
    for table in tables:
        keep_needed_rerolls(table)
    pack = _Pack(tables, links)
    pack.set_aside_the_faulty()
    return _account(pack, left_out, folder, reading.texts)


def _with_column_tables(tally: _Tally, each_column: bool) -> Links:
    """A column becomes a table of its own if that was asked for, or if a link rolls on it."""
    tables = list(tally.tables)
    links = Links(tables)
    for table in tables:
        for heading in headings_of(table) if each_column else ():
            tally.add(links.column(table, heading))
        for link in links_in(table):
            if target := links.target(link, table):
                tally.add(target)
    return links


class _Pack:
    def __init__(self, tables: list[Table], links: Links) -> None:
        self.links, stems = links, set[str]()
        self.stems = {table: unique(file_stem(table.name), stems) for table in tables}
        self.good: dict[Table, Written] = {}
        self.faults: dict[Table, list[Problem]] = {}
        self.warnings: list[Problem] = []

    def set_aside_the_faulty(self) -> None:
        """One fault can hide another, so what is left is checked again."""
        for _ in range(_ROUNDS):
            self.good = {each: written(each, self.links, self.faults) for each in self.stems if each not in self.faults}
            tables = {f"{self.stems[table]}.rules": table for table in self.good}
            found = problems_by_file({file: self.good[table] for file, table in tables.items()}) if tables else {}
            faulty = {file: [each for each in found[file] if each.severity == "error"] for file in found}
            if not any(faulty.values()):
                self.warnings = [each for problems in found.values() for each in problems[:TOLD_OF_ONE_TABLE]]
                return
            self.faults.update((tables[file], errors[:TOLD_OF_ONE_TABLE]) for file, errors in faulty.items() if errors)
        fail("limit", "Too many of these tables have faults. Import fewer at once.")


def _account(pack: _Pack, left_out: list[LeftOut], folder: Path, texts: Mapping[str, str]) -> Account:
    files = {f"{pack.stems[table]}.rules": each.text for table, each in pack.good.items()}
    problems = [found for table, each in pack.good.items() for found in (*table.warnings, *each.warnings)]
    problems += pack.warnings
    unreadable = [each for each in left_out if each.why == "unreadable"]
    skipped = [each for each in left_out if each.why == "not a table"]
    for each in unreadable:
        problems += [found._replace(severity="warning" if pack.good else "error") for found in each.problems]
    faulty = []
    for table, faults in pack.faults.items():
        stem = pack.stems[table]
        faulty.append(LeftOut(table.title, table.at, "faulty", faults, f"{_SET_ASIDE}/{stem}.txt"))
        advice = [
            f"To use this, mend it and move it up one folder as {stem}.rules.",
            *(each.message for each in faults),
        ]
        comments = "".join(f"# {' '.join(line.split())}\n" for line in advice)
        files[faulty[-1].kept_as] = comments + written(table, pack.links, pack.faults).text
        problems += faults
    if files:
        facts = {"name": pack_name(folder), "title": folder.resolve().name, "version": "0.1.0"}
        files |= manifest_files({**facts, "description": "Imported tables."}, [])
    elif not unreadable:
        problems.append(problem("no-table", "No table was found, and nothing was written."))
    brought_in = [
        BroughtIn(table.name, table.title, table.at, len(table.rows), each.links) for table, each in pack.good.items()
    ]
    in_order = sorted(dict.fromkeys(problems), key=lambda found: found.place or ("", 0, 0))
    return Account(files, brought_in, [*unreadable, *faulty], skipped, with_sources(in_order, texts))
