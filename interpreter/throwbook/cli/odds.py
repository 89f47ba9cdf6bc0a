"""throwbook odds and throwbook simulate"""

import sys
from collections.abc import Iterator, Mapping, Sequence

import click

from throwbook.api.ruleset import Ruleset
from throwbook.cli import opening, options, output
from throwbook.present import odds_lines as chances
from throwbook.present.text import Line


def question_lines(ruleset: Ruleset, rule: str, of: str | None) -> Iterator[Line]:
    yield [(ruleset.routine(rule).title, "strong"), f": {of or 'result'}"]
    yield []


@click.command(cls=options.RuleCommand)
@options.rule_arguments
@options.of_option
@click.option("--vary", multiple=True, metavar="INPUT[=0..4]", help="Give a grid over this input. Once or twice.")
@click.option("--csv", is_flag=True, help="Print for a spreadsheet.")
@options.dm_option
@options.answer_option
@options.pack_options
def odds(
    rule: str,
    inputs: Sequence[str],
    of: str | None,
    vary: Sequence[str],
    csv: bool,
    dm: int,
    answers: Mapping[str, str],
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    """Work out the exact odds of a rule's results, or of plain dice."""
    if len(vary) > 2 or (csv and output.wants_json()):
        raise click.UsageError("Vary at most two inputs, and choose one of --csv and --json.")
    ruleset, things, notices, _ = table = opening.table(rules, overlays, scene)
    rule, given = table.asked(rule, inputs)
    title = question_lines(ruleset, rule, of)
    if not vary and not csv:
        found = ruleset.odds(rule, given, of=of, dm=dm, answers=answers, things=things)
        output.either(found.as_json, lambda: [*title, *chances.odds_lines(found)], [*notices, *found.notices])
        return
    from throwbook.api import comparing, varying

    axes = [varying.axis(ruleset, rule, text, table.members) for text in vary]
    grid = varying.grid(ruleset, comparing.Query(rule, given, of, dm, answers), axes, things)
    notices = [*notices, *grid.notices]
    if csv:
        click.echo(chances.grid_csv(grid), nl=False)
        output.notes_aside(notices)
        return
    paths = [path for path, _ in axes]
    cells = ({"inputs": dict(zip(paths, cell, strict=True)), **each.as_json()} for cell, each in grid.cells.items())
    output.either(lambda: {"vary": dict(axes), "grid": [*cells]}, lambda: [*title, *chances.grid_lines(grid)], notices)


@click.command(cls=options.RuleCommand)
@options.rule_arguments
@options.of_option
@click.option(
    "-n", "--rolls", type=click.IntRange(1, 10**10), default=10_000, show_default=True, help="How many rolls."
)
@options.seed_option
@options.dm_option
@options.answer_option
@options.pack_options
def simulate(
    rule: str,
    inputs: Sequence[str],
    of: str | None,
    rolls: int,
    seed: int | None,
    dm: int,
    answers: Mapping[str, str],
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    """Estimate the odds by rolling many times."""
    ruleset, things, notices, _ = table = opening.table(rules, overlays, scene)
    rule, given = table.asked(rule, inputs)
    title = question_lines(ruleset, rule, of)
    with click.progressbar(length=rolls, label="Rolling", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        found = ruleset.simulate(
            rule, given, rolls=rolls, of=of, seed=seed, dm=dm, answers=answers, things=things, progress=bar.update
        )
    output.either(found.as_json, lambda: [*title, *chances.estimate_lines(found)], [*notices, *found.notices])
