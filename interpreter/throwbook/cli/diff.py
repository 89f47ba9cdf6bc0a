"""throwbook diff"""

import os
from collections.abc import Mapping, Sequence
from functools import cache

import click

from throwbook.api import comparing
from throwbook.api.loading import PackName, layered, load
from throwbook.api.ruleset import Ruleset
from throwbook.api.taking_part import gap_notices
from throwbook.cli import completion, opening, options, output
from throwbook.cli.odds import question_lines
from throwbook.present.definition_lines import change_lines
from throwbook.present.odds_lines import odds_lines, shift_lines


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
@options.answer_option
@options.pack_options
def diff(
    rule: str | None,
    inputs: Sequence[str],
    against: Sequence[str],
    of: str | None,
    dm: int,
    answers: Mapping[str, str],
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    """Show what the packs after --with change: in the rules or, given a RULE, in its odds.

    `throwbook diff OLD NEW [RULE [INPUT]...]` compares two versions of a pack.
    """
    if two_versions := not overlays and not against:
        if rule is None or not inputs or "=" in inputs[0]:
            raise click.UsageError("Name a pack to compare with --with or --against, or two packs as OLD NEW.")
        if not os.path.exists(rule) and opening.ruleset_of(rules, (), scene).find(rule):
            raise click.UsageError(f"Name the pack whose effect on {rule} you want, with --with or --against.")
        against, overlays = [rule], [inputs[0]]
        rule, inputs = inputs[1] if inputs[1:] else None, inputs[2:]
    if rule is None and (of or dm or answers):
        raise click.UsageError("--of, --dm and --answer go with a rule.")
    opened = opening.open_scene(scene, rules) if scene else None
    base: Sequence[PackName] = opened.packs(without=(*overlays, *against)) if opened else rules
    if two_versions and not base:
        # A pack stands on what it requires, and a game of its own has no use for the default pack.
        before, after = load(*layered(against)), load(*layered(overlays))
    else:
        before, after = comparing.sides(base, overlays, against)
    notices = [*before.notices, *after.notices]
    if rule is None:
        changes = comparing.changes(before, after)
        output.either(
            lambda: {"changes": [change.as_json() for change in changes]},
            lambda: [*change_lines(changes)] or [["No rule changes."]],
            notices,
        )
        return
    was_there, is_there = comparing.has_rule(before, rule), comparing.has_rule(after, rule)
    side = before if was_there and not is_there else after

    @cache
    def table_for(ruleset: Ruleset) -> opening.Table:
        return opening.table_of(opened.view(ruleset)) if opened else opening.Table(ruleset, None, [])

    query = comparing.Query(*table_for(side).asked(rule, inputs), of, dm, answers)
    if was_there != is_there:
        things = table_for(side).things
        only, verdict = query.odds(side, things), "added" if is_there else "removed"
        told = "is new, so it has odds only after" if is_there else "is removed, so it has odds only before"
        odds = {"before": None, "after": None, "after" if is_there else "before": only.as_json()}
        output.either(
            lambda: {**odds, "shifts": [], "change": verdict},
            lambda: [[f"{rule} {told} the change."], [], *question_lines(side, query.rule, of), *odds_lines(only)],
            [*notices, *gap_notices(*((None, things) if is_there else (things, None))), *only.notices],
        )
        return
    old, new = comparing.both_odds(before, after, query, lambda each: table_for(each).things)
    notices += gap_notices(table_for(before).things, table_for(after).things)
    shifts = comparing.shifts(old, new, by_name=output.wants_json())
    changed = ({"outcome": name, "change": str(now - was)} for name, was, now in shifts)
    output.either(
        lambda: {"before": old.as_json(), "after": new.as_json(), "shifts": [*changed]},
        lambda: [*question_lines(after, query.rule, of), *shift_lines(shifts, old, new)],
        [*notices, *comparing.notices_for_both(before, query.rule, old, new)],
    )
