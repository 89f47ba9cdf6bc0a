"""throwbook roll"""

import sys
from collections.abc import Sequence
from typing import Any

import click

from throwbook.base.problems import ThrowbookError, fail
from throwbook.cli import options, output
from throwbook.present.text import Line, harmless
from throwbook.present.trace_lines import roll_lines
from throwbook.runtime.dice import GivenDice, RandomDice, new_seed
from throwbook.runtime.typed_values import faces_from, inputs_from


class PromptedDice:
    """Asks for real dice as each is called for."""

    def faces(self, count: int, sides: int, purpose: str) -> list[int]:
        while True:
            click.echo(harmless(f"Throw {purpose} (or press Enter to have it rolled): "), nl=False, err=True)
            typed = sys.stdin.readline()
            if not typed:
                click.echo(err=True)
                fail("dice", f"No faces were typed for {purpose}.")
            typed = typed.strip()
            if not typed:
                return RandomDice().faces(count, sides, purpose)
            try:
                faces = faces_from(list(typed) if typed.isdigit() and sides < 10 and len(typed) == count else typed)
                if len(faces) == count:
                    return GivenDice(faces).faces(count, sides, purpose)
            except ThrowbookError:
                pass
            output.show(
                [[(f"Type {count} face{'s' * (count > 1)} from 1 to {sides}, with spaces between.", "warn")]], err=True
            )


dice_options = options.together(
    click.option("--dice", metavar="3,4,6", help="Use these faces, in order."),
    click.option("--ask", is_flag=True, help="Prompt for real dice as each is needed."),
    options.seed_option,
    click.option("--verbose", "-v", is_flag=True, help="Also show the DMs that did not apply, and the rulings."),
)


@click.command()
@options.rule_arguments
@dice_options
@options.dm_option
@options.pack_options
def roll(rule: str, inputs: Sequence[str], **settings: Any) -> None:
    """Roll a rule, and show what happened and why.

    Each INPUT is name=value or name.path=value. `throwbook show RULE` lists them.
    """
    roll_and_show(rule, inputs_from(inputs), **settings)


def roll_and_show(
    rule: str,
    inputs: dict[str, Any],
    *,
    dice: str | None,
    ask: bool,
    seed: int | None,
    verbose: bool,
    dm: int,
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    if (dice is not None) + ask + (seed is not None) > 1:
        raise click.UsageError("Use only one of --dice, --ask and --seed.")
    source: Any = PromptedDice() if ask else None if dice is None else faces_from(dice)
    seed = new_seed() if source is None and seed is None else seed
    if scene:
        opened = options.open_scene(scene, rules, overlays)
        if ask:
            # The scene is not held while someone looks for their dice.
            view = opened.view()
            source = view.ruleset.roll(rule, inputs, dice=source, dm=dm, things=view.things).dice
        rolled, view = opened.roll(rule, inputs, dice=source, seed=seed, dm=dm)
        notices = view.notices
    else:
        ruleset, _, notices = options.table(rules, overlays, None)
        rolled = ruleset.roll(rule, inputs, dice=source, seed=seed, dm=dm)
    if output.wants_json():
        output.answer(rolled.as_json(), (), notices)
    else:
        footer: list[Line] = [] if seed is None else [[], [(f"Seed {seed}", "faint")]]
        output.answer({}, [*roll_lines(rolled, verbose), *footer], notices)
