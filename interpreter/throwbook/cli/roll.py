"""throwbook roll"""

import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NotRequired, TypedDict, Unpack

import click

from throwbook.api.playing import (
    Asker,
    Dice,
    Inputs,
    RandomDice,
    Recorder,
    answering,
    new_seed,
    read_words,
    replaying,
    roll_notices,
)
from throwbook.api.rolls import Roll
from throwbook.base.roll_words import faces_from
from throwbook.base.words import counted
from throwbook.cli import opening, options, output
from throwbook.cli.prompts import PromptedDice, Prompter
from throwbook.present.text import Line
from throwbook.present.trace_lines import roll_lines, series_lines

if TYPE_CHECKING:
    from throwbook.scene.contents import Contents
    from throwbook.scene.rolling import Volley
    from throwbook.scene.scene import Scene


class RollOptions(TypedDict):
    dice: str | None
    ask: bool
    seed: int | None
    answers: Mapping[str, str]
    verbose: bool
    dm: int
    rules: Sequence[str]
    overlays: Sequence[str]
    scene: str | None
    times: NotRequired[int | None]
    unique: NotRequired[bool]


dice_options = options.together(
    click.option("--dice", metavar="3,4,6", help="Use these faces, in order."),
    click.option("--ask", is_flag=True, help="Prompt for real dice as each is needed, and for choices."),
    options.seed_option,
    options.answer_option,
    click.option("--verbose", "-v", is_flag=True, help="Also show the DMs that did not apply, and the rulings."),
)


@click.command(cls=options.RuleCommand)
@options.rule_arguments
@dice_options
@click.option("-n", "--rolls", "times", type=click.IntRange(1), metavar="N", help="Roll N times, with a line for each.")
@click.option("--unique", is_flag=True, help="With -n, draw no result twice.")
@options.dm_option
@options.pack_options
def roll(rule: str, inputs: Sequence[str], **settings: Unpack[RollOptions]) -> None:
    """Roll a rule, or plain dice such as 2d6+1, and show what happened and why.

    Each INPUT is name=value or name.path=value. `throwbook show RULE` lists them. A value alone fills the first
    free input of its type.
    """
    roll_and_show(*read_words(rule, inputs), **settings)


def roll_and_show(
    rule: str,
    named: Inputs,
    bare: Sequence[str] = (),
    notices: Sequence[str] = (),
    opened: "Scene | None" = None,
    **settings: Unpack[RollOptions],
) -> None:
    """`opened` is the scene of the settings, if the caller has it already."""
    if (settings["dice"] is not None) + settings["ask"] + (settings["seed"] is not None) > 1:
        raise click.UsageError("Use only one of --dice, --ask and --seed.")
    if settings.get("unique") and not settings.get("times"):
        raise click.UsageError("--unique goes with -n, which says how many results to draw.")
    rolling = _Rolling(rule, named, bare, opened, settings)
    if times := settings.get("times"):
        rolling.several(times)
    else:
        rolling.once(notices)


class _Rolling:
    """A scene is never held while someone is prompted: the roll is made on a view of it, and then played again."""

    def __init__(
        self, rule: str, named: Inputs, bare: Sequence[str], opened: "Scene | None", settings: RollOptions
    ) -> None:
        self.rule, self.named, self.bare, self.settings = rule, named, bare, settings
        self.dm, self.answers = settings["dm"], settings["answers"]
        self.dice: Dice | list[int] | None = PromptedDice() if settings["ask"] else None
        if settings["dice"] is not None:
            self.dice = faces_from(settings["dice"])
        self.seed = new_seed() if self.dice is None and settings["seed"] is None else settings["seed"]
        prompts = settings["ask"] or (sys.stdin.isatty() and not output.wants_json())
        self.asker: Asker | None = Prompter() if prompts else None
        self.scene = opened
        if settings["scene"] and not opened:
            self.scene = opening.open_scene(settings["scene"], settings["rules"], settings["overlays"])

    def _table(self) -> opening.Table:
        if self.scene:
            return opening.table_of(self.scene.view())
        return opening.table(self.settings["rules"], self.settings["overlays"], None)

    def _inputs(self, table: opening.Table) -> Inputs:
        return table.with_bare(self.rule, self.named, self.bare)

    def _in_scene(self, scene: "Scene") -> "tuple[Roll | Volley, Contents]":
        from throwbook.scene.rolling import play

        rule, dice, seed, dm = self.rule, self.dice, self.seed, self.dm

        def inputs_in(contents: "Contents") -> Inputs:
            return self._inputs(opening.table_of(contents))

        if not self.asker:
            return scene.play(rule, inputs_in, dice=dice, seed=seed, dm=dm, answers=self.answers)
        inputs = inputs_in(view := scene.view())
        recorder = Recorder(answering(view.ruleset, rule, self.answers, self.asker))
        played, _ = play(view, rule, inputs, dice=dice, seed=seed, dm=dm, answers=recorder)
        faces = played.dice if seed is None else None
        return scene.play(rule, inputs, dice=faces, seed=seed, dm=dm, answers=replaying(recorder.answered))

    def once(self, first_notices: Sequence[str]) -> None:
        if self.scene:
            played, view = self._in_scene(self.scene)
            notices = view.notices
        else:
            ruleset, _, notices, _ = table = self._table()
            inputs = self._inputs(table)
            answers = answering(ruleset, self.rule, self.answers, self.asker) if self.asker else self.answers
            played = ruleset.roll(self.rule, inputs, dice=self.dice, seed=self.seed, dm=self.dm, answers=answers)
        rolls, lines = (
            ([played], partial(roll_lines, played)) if isinstance(played, Roll) else (played.rolls, played.lines)
        )
        notices = [*first_notices, *notices, *roll_notices(rolls, self.answers)]
        output.either(played.as_json, lambda: [*lines(self.settings["verbose"]), *self._footer()], notices)

    def several(self, times: int) -> None:
        from throwbook.api.series import roll_series

        ruleset, things, _, _ = table = self._table()
        inputs, notices = self._inputs(table), [*ruleset.notices]
        rolls, repeats, refusal = roll_series(
            ruleset,
            self.rule,
            table.spelt_out(self.rule, inputs),
            times,
            unique=self.settings.get("unique", False),
            dice=RandomDice(self.seed) if self.dice is None else self.dice,
            dm=self.dm,
            answers=self.answers,
            asker=self.asker,
            things=things,
        )
        if self.scene:
            for index, each in enumerate(rolls):
                answers = replaying(each.answers)
                rolls[index], view = self.scene.roll(self.rule, inputs, dice=each.dice, dm=self.dm, answers=answers)
                notices += view.notices
        notices = [*notices, *roll_notices(rolls, self.answers)]
        if repeats and self.seed is None:
            notices.append(f"{counted(repeats, 'roll')} gave a result that had come before, and did not count.")
        refused = {"refused": refusal.reason} if refusal else {}
        stop: list[Line] = [[(f"Roll {len(rolls) + 1} was refused: ", "warn"), refusal.reason]] if refusal else []
        output.either(
            lambda: {"rolls": [each.as_json() for each in rolls], "seed": self.seed, **refused},
            lambda: [*series_lines(rolls, self.settings["verbose"]), *stop, *self._footer()],
            notices,
        )
        if refusal:
            raise SystemExit(1)

    def _footer(self) -> list[Line]:
        return [] if self.seed is None else [[], [(f"Seed {self.seed}", "faint")]]
