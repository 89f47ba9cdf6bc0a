"""throwbook check, test and new"""

import gc
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from throwbook.api import loading
from throwbook.api.at_hand import on_disk
from throwbook.base.problems import ThrowbookError
from throwbook.base.shell_words import command_line
from throwbook.base.words import counted
from throwbook.cli import completion, options, output
from throwbook.present.problem_lines import github_line, problem_lines, tally
from throwbook.present.text import Line
from throwbook.present.trace_lines import trace_lines

if TYPE_CHECKING:
    from throwbook.api.testing import Findings, Verdict

_WATCH_SECONDS = 0.4
_DIFFERENCES_SHOWN = 20

packs_argument = click.argument("packs", nargs=-1, required=True, metavar="PACK...", shell_complete=completion.packs)


@click.command()
@packs_argument
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--watch", is_flag=True, help="Check again whenever a file changes, until Ctrl+C.")
@click.option(
    "--format", "style", type=click.Choice(["text", "github"]), default="text", help="github annotates a workflow run."
)
@options.rules_option
@options.with_option
@options.json_option
def check(
    packs: Sequence[str], strict: bool, watch: bool, style: str, rules: Sequence[str], overlays: Sequence[str]
) -> None:
    """Find every mistake in packs, layered together on what they require.

    A lone rules file is layered on --rules, or else on the default pack.
    """
    if output.wants_json() and (watch or style != "text"):
        raise click.UsageError("--json goes with neither --watch nor --format.")
    packs = [*packs, *overlays]
    if not watch:
        click.get_current_context().with_resource(_leaving_garbage())
    while True:
        contents = _contents(packs, rules) if watch else None
        problems = loading.check(*packs, rules=rules)
        lines = (
            [[github_line(found)] for found in problems]
            if style == "github"
            else [*problem_lines(problems), *[[]] * bool(problems)]
        )
        output.answer({"problems": [found.as_json() for found in problems]}, [*lines, [(tally(problems), "strong")]])
        if not watch:
            raise SystemExit(any(strict or found.severity == "error" for found in problems))
        output.show([[("Watching for changes. Ctrl+C stops.", "faint")], []])
        try:
            while _contents(packs, rules) == contents:
                time.sleep(_WATCH_SECONDS)
        except KeyboardInterrupt:
            return


@contextmanager
def _leaving_garbage() -> Iterator[None]:
    """Clearing away a large ruleset is slow, and the process is about to end."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _contents(packs: Sequence[str], rules: Sequence[str]) -> object:
    try:
        return on_disk(loading.layered(packs, rules))
    except ThrowbookError as error:
        return error.problems


@click.command()
@packs_argument
@click.option("--coverage", is_flag=True, help="List the rows, DMs, branches and loops that no example reaches.")
@options.rules_option
@options.with_option
@options.json_option
def test(packs: Sequence[str], coverage: bool, rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Run the examples that packs carry."""
    from throwbook.api.testing import run_examples

    findings = run_examples([*packs, *overlays], rules)
    output.answer(findings.as_json(), _findings_lines(findings, coverage), findings.ruleset.notices)
    raise SystemExit(bool(findings.failures))


def _verdict_lines(verdict: "Verdict", label: tuple[str, str]) -> Iterator[Line]:
    yield [label, f" {verdict.example.at.file}:{verdict.example.at.line}: ", (verdict.example.name, "strong")]
    yield from ([f"  {each}"] for each in verdict.differences)


def _findings_lines(findings: "Findings", coverage: bool) -> Iterator[Line]:
    for verdict in findings.failures:
        yield from _verdict_lines(verdict, ("failed", "bad"))
        yield from (["    ", *line] for line in trace_lines(verdict.trace))
        yield []
    if findings.different:
        yield [(f"Of the examples in the packs beneath, {len(findings.different)} now come out differently:", "strong")]
        for verdict in findings.different[:_DIFFERENCES_SHOWN]:
            yield from _verdict_lines(verdict, ("differs", "warn"))
        yield ["--json lists the rest."] if len(findings.different) > _DIFFERENCES_SHOWN else []
    if coverage:
        for at, text in findings.unreached:
            yield [("not reached", "warn"), f" {at.file}:{at.line}: {text}"]
        yield [
            f"{counted(len(findings.unreached), 'line')} not reached."
            if findings.unreached
            else "Every row, DM and branch is reached."
        ]
    if not findings.verdicts:
        yield [
            ("There are no examples. They go in examples.yaml, or in NAME.examples.yaml beside a lone file.", "warn")
        ]
    yield [(f"{len(findings.verdicts) - len(findings.failures)} passed, {len(findings.failures)} failed", "strong")]


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option(
    "--from",
    "source",
    metavar="PACK",
    shell_complete=completion.packs,
    help="Copy this bundled pack, to edit it whole.",
)
@options.json_option
def new(name: Path, source: str | None) -> None:
    """Make a new pack in the folder NAME."""
    from throwbook.api.starting import new_pack

    written = new_pack(name, source)
    use = command_line(["throwbook", *(("list", "--rules") if source else ("diff", "--with")), str(name)])
    lines: list[Line] = [[f"Made {name}:"], *([f"  {file}"] for file in written), [], [("Try: ", "strong"), use]]
    output.answer({"folder": str(name), "files": written}, lines)
