"""throwbook fmt, pack and lsp"""

import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from throwbook.api import at_hand, loading
from throwbook.base.problems import Problem, ThrowbookError, fail
from throwbook.base.words import counted
from throwbook.base.writing import write_file
from throwbook.cli import completion, options, output
from throwbook.present.problem_lines import problem_lines
from throwbook.present.text import Line

_ENDINGS = (".rules", ".rules.txt")


@click.command()
@click.argument("paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(exists=True, path_type=Path))
@click.option("--check", is_flag=True, help="Change nothing, and fail if a file is not tidy.")
@options.json_option
def fmt(paths: Sequence[Path], check: bool) -> None:
    """Tidy rules files, and those inside folders. Comments and meaning stay as they are."""
    from throwbook.editor.formatting import tidied

    files = list(dict.fromkeys(file for path in paths for file in _rules_files(path)))
    untidy, problems, tidy = list[str](), list[Problem](), 0
    for file in files:
        try:
            data = at_hand.read_file(file, str(file))
            # This says where a file is not UTF-8, but drops the BOM and line endings, which are to be kept.
            at_hand.decode(data, str(file))
            if (text := tidied(data.decode(), str(file))) == data.decode():
                tidy += 1
                continue
            if not check:
                write_file(file, text, overwrite=True)
            untidy.append(str(file))
        except ThrowbookError as error:
            problems += error.problems
    verdict = "not tidy" if check else "tidied"
    lines: list[Line] = [*problem_lines(problems), *([f"{file} is {verdict}."] for file in untidy)]
    lines.append([(f"{counted(len(untidy), 'file')} {verdict}, {tidy} already tidy.", "strong")])
    output.answer({"untidy": untidy, "problems": [found.as_json() for found in problems]}, lines)
    raise SystemExit(bool(problems or (check and untidy)))


def _rules_files(path: Path) -> list[Path]:
    if path.is_dir():
        return list(_inside(path)) or fail("bad-input", f"There is no .rules file in {path}.")
    return [path] if path.name.lower().endswith(_ENDINGS) else fail("bad-input", f"{path} is not a .rules file.")


def _inside(top: Path) -> Iterator[Path]:
    """Never through a link, which may lead out of a stranger's pack."""
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        paths = (Path(folder, name) for name in sorted(names) if name.lower().endswith(_ENDINGS) and name[0] != ".")
        yield from (path for path in paths if not path.is_symlink())


@click.command()
@click.argument("source", metavar="PACK", shell_complete=completion.packs)
@click.option("--version", metavar="N.N.N", help="The zip's version, in place of the manifest's or 1.0.0.")
@click.option("-o", "--output", "target", type=click.Path(path_type=Path), help="The zip, or the folder to put it in.")
@options.rules_option
@options.json_option
def pack(source: str, version: str | None, target: Path | None, rules: Sequence[str]) -> None:
    """Check and test a folder or a lone rules file, and make a zip of it to share.

    A lone file comes to require --rules, or else the default pack.
    """
    from throwbook.editor.packing import packed

    made = packed(source, rules, version)
    path = target if target and target.suffix.lower() == ".zip" else (target or Path()) / made.file_name
    write_file(path, made.data)
    lines: list[Line] = [*problem_lines(made.warnings), *[[]] * bool(made.warnings)]
    lines.append([(f"Made {path}.", "strong"), f" {counted(made.examples, 'example')} passed."])
    document = {"file": str(path), "passed": made.examples, "problems": [found.as_json() for found in made.warnings]}
    output.answer(document, lines, made.notices)


@click.command()
@options.rules_option
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False, help="Some editors always add this.")
def lsp(rules: Sequence[str]) -> None:
    """Serve an editor by the Language Server Protocol, on standard input and output."""
    from throwbook.editor.language_server import language_server

    # pygls closes the stream that it writes to.
    with open(sys.stdout.fileno(), "wb", closefd=False) as stream:
        language_server(loading.locate(rules)).start_io(stdout=stream)
