"""throwbook diff"""

from collections.abc import Sequence

import click

from throwbook.api import comparing
from throwbook.api.loading import PackName
from throwbook.cli import completion, options, output
from throwbook.cli.odds import question_lines
from throwbook.present.definition_lines import change_lines
from throwbook.present.odds_lines import shift_lines
from throwbook.runtime.typed_values import inputs_from


@click.command()
@click.argument("rule", required=False, shell_complete=completion.rules)
@options.inputs_argument
@click.option(
    "--against",
    multiple=True,
    metavar="PACK",
    shell_complete=completion.packs,
    help="Compare with this variant or edition.",
)
@options.of_option
@options.dm_option
@options.pack_options
def diff(
    rule: str | None,
    inputs: Sequence[str],
    against: Sequence[str],
    of: str | None,
    dm: int,
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    """Show what the packs after --with change: in the rules or, given a RULE, in its odds."""
    if not overlays and not against:
        raise click.UsageError("Name a pack to compare, with --with or --against.")
    if rule is None and (of or dm):
        raise click.UsageError("--of and --dm go with a rule.")
    opened = options.open_scene(scene, rules) if scene else None
    base: Sequence[PackName] = opened.packs(without=(*overlays, *against)) if opened else rules
    before, after = comparing.sides(base, overlays, against)
    notices = [*before.notices, *after.notices]
    if rule is None:
        changes = comparing.changes(before, after)
        output.answer(
            {"changes": [change.as_json() for change in changes]},
            [*change_lines(changes)] or [["No rule changes."]],
            notices,
        )
        return
    old, new = comparing.both_odds(
        before,
        after,
        rule,
        inputs_from(inputs),
        lambda side: opened.view(side).things if opened else None,
        of=of,
        dm=dm,
    )
    shifts = [{"outcome": label, "change": str(now - was)} for label, was, now in comparing.shifts(old, new)]
    document = {"before": old.as_json(), "after": new.as_json(), "shifts": shifts}
    output.answer(document, [*question_lines(after, rule, of), *shift_lines(old, new)], notices)
