"""throwbook import and throwbook export"""

import shlex
from collections.abc import Sequence
from pathlib import Path

import click

from throwbook.api.starting import pack_name
from throwbook.base.problems import fail
from throwbook.base.words import counted
from throwbook.base.writing import create_folder, write_file
from throwbook.cli import options, output
from throwbook.exchange.foundry_writing import export_foundry
from throwbook.exchange.importing import import_tables
from throwbook.exchange.parsed_form import export_json
from throwbook.present.problem_lines import problem_lines, tally
from throwbook.present.text import Line

_PATH = click.Path(path_type=Path)


@click.command("import")
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=_PATH)
@click.option("--output", "-o", "folder", required=True, metavar="FOLDER", type=_PATH, help="The new pack.")
@click.option("--formula", metavar="DICE", help="The dice to roll, where the tables do not say.")
@options.json_option
def import_(paths: Sequence[Path], folder: Path, formula: str | None) -> None:
    """Make a pack from Foundry roll tables, or from CSV, TSV or Markdown tables."""
    tables, problems = import_tables(paths, folder, formula)
    faulty = any(found.severity == "error" for found in problems)
    command = (
        f"throwbook check {shlex.quote(str(folder))}"
        if faulty
        else shlex.join(["throwbook", "roll", tables[0], "--rules", str(folder)])
    )
    lines: list[Line] = [*problem_lines(problems), *[[]] * bool(problems)]
    lines.append([f"Wrote {counted(len(tables), 'table')} to {folder}. {tally(problems)}"])
    lines.append([("Mend the errors there, then: " if faulty else "Try: ", "strong"), command])
    output.answer({"folder": str(folder), "tables": tables, "problems": [found.as_json() for found in problems]}, lines)
    raise SystemExit(faulty)


@click.group()
def export() -> None:
    """Write the loaded packs for other tools."""


@export.command()
@click.option("--output", "-o", "folder", required=True, metavar="FOLDER", type=_PATH, help="A new folder.")
@options.pack_options
def foundry(folder: Path, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """One Foundry VTT RollTable file for each table."""
    ruleset, _, notices = options.table(rules, overlays, scene, with_things=False)
    files, losses, tables = export_foundry(ruleset, pack_name(folder))
    if not tables:
        fail("bad-input", "These packs have no table that Foundry can roll.")
    create_folder(folder, files)
    lines: list[Line] = [[f"Wrote {counted(len(tables), 'table')} to {folder}."]]
    if losses:
        lines += [[], [("Foundry cannot carry:", "strong")]]
        lines += [
            line for rule, lost in losses.items() for line in ([f"  {rule}"], *([f"    {each}"] for each in lost))
        ]
    output.answer({"folder": str(folder), "files": list(files), "not_carried": losses}, lines, notices)


@export.command("json")
@click.option("--output", "-o", "file", metavar="FILE", type=_PATH, help="A new NAME.rules.json, in place of printing.")
@options.pack_options
def json_(file: Path | None, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """The parsed form of the rules, with every overlay applied."""
    ruleset, _, notices = options.table(rules, overlays, scene, with_things=False)
    text = export_json(ruleset)
    if file is None:
        click.echo(text, nl=False)
        output.notes_aside(notices)
        return
    if not file.name.lower().endswith(".json"):
        raise click.UsageError("The file's name should end in .rules.json.")
    write_file(file, text)
    output.answer({"file": str(file)}, [[f"Wrote {file}. Load it with --rules."]], notices)
