"""throwbook import and throwbook export"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from throwbook.base.problems import fail
from throwbook.base.shell_words import command_line
from throwbook.base.words import counted, listed
from throwbook.base.writing import create_folder, write_file
from throwbook.cli import opening, options, output
from throwbook.present.problem_lines import problem_lines, tally
from throwbook.present.text import Line

if TYPE_CHECKING:
    from throwbook.exchange.account import Account

_PATH = click.Path(path_type=Path)
_SKIPPED_NAMED = 8


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=_PATH)
@click.option("--output", "-o", "folder", required=True, metavar="FOLDER", type=_PATH, help="The new pack.")
@click.option("--formula", metavar="DICE", help="The dice to roll, where the tables do not say.")
@click.option("--encoding", metavar="NAME", help="That of the text files, if not UTF-8: cp1252, utf-16.")
@click.option("--each-column", is_flag=True, help="Also make a table of each column of results.")
@options.json_option
def import_(paths: Sequence[Path], folder: Path, formula: str | None, encoding: str | None, each_column: bool) -> None:
    """Make a pack from tables: Foundry, Obsidian, Datasworn, spreadsheets, web pages or pasted text."""
    # The readers' libraries are slow to load, and --help loads this module.
    from throwbook.exchange.importing import Options, import_tables

    account = import_tables(paths, folder, Options(formula, encoding, each_column))
    output.answer({"folder": str(folder), **account.as_json()}, _account_lines(account, folder))
    raise SystemExit(account.has_errors)


def _account_lines(account: "Account", folder: Path) -> Iterator[Line]:
    if account.problems:
        yield from (*problem_lines(account.problems), [])
    if account.skipped:
        places: dict[str, list[str]] = {}
        for each in account.skipped:
            places.setdefault(each.reason, []).append(each.at.file + f":{each.at.line}" * (each.at.line > 1))
        yield [("Skipped:", "strong")]
        for reason, files in places.items():
            yield from ([f"  {reason}"], [f"    {listed(files, 'and', _SKIPPED_NAMED)}"])
        yield []
    if account.left_out:
        yield [("Left out:", "strong")]
        for each in account.left_out:
            yield [f"  {each.what} ({each.at.file}:{each.at.line}): {each.reason}"]
            if each.kept_as:
                yield [f"    Set aside as {folder / each.kept_as}, to be mended."]
        yield []
    yield [account.summary]
    if account.brought_in:
        yield [f"Wrote {counted(len(account.brought_in), 'table')} to {folder}. {tally(account.problems)}"]
        yield [
            ("Try: ", "strong"),
            command_line(["throwbook", "roll", account.brought_in[0].name, "--rules", str(folder)]),
        ]


@click.group()
def export() -> None:
    """Write the loaded packs for other tools."""


@export.command()
@click.option("--output", "-o", "folder", required=True, metavar="FOLDER", type=_PATH, help="A new folder.")
@options.pack_options
def foundry(folder: Path, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """A Foundry VTT module, with a compendium of the tables."""
    from throwbook.api.starting import pack_name
    from throwbook.exchange.foundry_writing import export_foundry

    ruleset = opening.ruleset_of(rules, overlays, scene)
    notices = ruleset.notices
    module = pack_name(folder)
    files, losses, tables = export_foundry(ruleset, module)
    if not tables:
        reasons = "".join(f" {rule}: {lost[0]}." for rule, lost in list(losses.items())[:3])
        fail("bad-input", f"These packs have no table that Foundry can roll.{reasons}")
    create_folder(folder, files)
    lines: list[Line] = [[f"Wrote {counted(len(tables), 'table')} to {folder}."]]
    if losses:
        lines += [[], [("Foundry cannot carry:", "strong")]]
        lines += [
            line for rule, lost in losses.items() for line in ([f"  {rule}"], *([f"    {each}"] for each in lost))
        ]
    lines += [[], [f"Copy the folder to Data/modules/{module} in Foundry's user data, and enable it in your world."]]
    document = {"folder": str(folder), "module": module, "files": list(files), "not_carried": losses}
    output.answer(document, lines, notices)


@export.command("json")
@click.option("--output", "-o", "file", metavar="FILE", type=_PATH, help="A new NAME.rules.json, in place of printing.")
@options.pack_options
def json_(file: Path | None, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """The parsed form of the rules, with every overlay applied."""
    from throwbook.exchange.parsed_form import export_json

    ruleset = opening.ruleset_of(rules, overlays, scene)
    notices = ruleset.notices
    text = export_json(ruleset)
    if file is None:
        click.echo(text, nl=False)
        output.notes_aside(notices)
        return
    if not file.name.lower().endswith(".json"):
        raise click.UsageError("The file's name should end in .rules.json.")
    write_file(file, text)
    output.answer({"file": str(file)}, [[f"Wrote {file}. Load it with --rules."]], notices)
