"""Turns files of tables into a pack."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from throwbook.api.loading import check
from throwbook.api.starting import manifest_files, pack_name
from throwbook.base import limits
from throwbook.base.problems import Place, Problem, Report, ThrowbookError, fail
from throwbook.base.writing import create_folder
from throwbook.exchange.foundry_reading import read_foundry
from throwbook.exchange.naming import file_stem, unique
from throwbook.exchange.sheets import read_sheet
from throwbook.exchange.tables import Table, as_rules, dice_from, name_all
from throwbook.packs.files import decode, read_file

_ENDINGS = (".json", ".csv", ".tsv", ".tab", ".md", ".markdown", ".txt")


class Imported(NamedTuple):
    tables: list[str]
    problems: list[Problem]
    """The source's faults, and what was left behind. The pack is written all the same."""


def import_tables(paths: Sequence[Path], folder: Path, formula: str | None = None) -> Imported:
    """Raises ThrowbookError, and writes nothing, if a file cannot be read without guessing."""
    dice = dice_from(formula) if formula else None
    if formula and dice is None:
        fail("bad-input", f'"{formula}" is not dice that a pack can roll. Write them as in 2d6, 1d20+1 or d66.')
    report, tables, size = Report(), list[Table](), 0
    for path, named in _files(paths):
        try:
            text = report.sources[str(path)] = decode(read_file(path, str(path)), str(path))
            tables += (read_foundry if path.suffix.lower() == ".json" else read_sheet)(text, str(path), dice, report)
        except ThrowbookError as error:
            # A folder may hold a README among its tables.
            harmless = not named and error.problems[0].message.startswith("No table")
            report.add(*(found._replace(severity="warning" if harmless else "error") for found in error.problems))
        if (size := size + len(report.sources.get(str(path), ""))) > limits.PACK_BYTES:
            fail(
                "limit", f"These files are larger than the limit of {limits.PACK_BYTES:,} bytes. Import fewer at once."
            )
    report.stop_on_errors()
    if not tables:
        raise ThrowbookError([*report.problems, Problem("bad-input", "No table was found, and nothing was written.")])
    name_all(tables)
    names = _resolve_links(tables, report)
    stems: set[str] = set()
    written = {f"{unique(file_stem(table.name), stems)}.rules": as_rules(table, names) for table in tables}
    facts = {
        "name": pack_name(folder),
        "title": folder.resolve().name,
        "version": "0.1.0",
        "description": "Imported tables.",
    }
    create_folder(folder, {**manifest_files(facts, []), **{file: text for file, (text, _) in written.items()}})
    for found in check(os.path.join(".", folder)):
        origin = found.place and written.get(Path(found.place.file).name, ("", {}))[1].get(found.place.line)
        report.add(found._replace(also=(*found.also, Place.of(origin))) if origin else found)
    return Imported([table.name for table in tables], report.problems)


def _files(paths: Sequence[Path]) -> Iterator[tuple[Path, bool]]:
    """Each file, and whether the user named it."""
    for path in dict.fromkeys(paths):
        if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            fail("unreadable", f"Save {path} as CSV (UTF-8), and import that.")
        if not path.is_dir():
            yield path, True
            continue
        for parent, subfolders, names in os.walk(path):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith((".", "__")))
            files = (Path(parent, name) for name in sorted(names) if name.lower().endswith(_ENDINGS) and name[0] != ".")
            yield from ((file, False) for file in files if not file.is_symlink())


def _resolve_links(tables: list[Table], report: Report) -> dict[str, str]:
    """A link to a table that is not here stays in view, in the row's text."""
    names: dict[str, str] = {}
    for table in tables:
        if table.key and names.setdefault(table.key, table.name) != table.name:
            message = f"{table.title} has the id {table.key}, as {names[table.key]} does. Links go to the latter."
            report.warn("duplicate-name", message, table.at)
    for table in tables:
        for row in table.rows:
            for key in [key for key in row.links if key not in names]:
                report.warn(
                    "dangling-link", f"A row of {table.title} links to {key}, which is not among these tables.", row.at
                )
                row.links.remove(key)
                row.text.append(f"{' ' * bool(row.text)}(links to the missing table {key})")
    return names
