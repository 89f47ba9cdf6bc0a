"""The options that several commands share."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import click

from throwbook.api.playing import starts_as_dice
from throwbook.base.problems import ThrowbookError
from throwbook.base.roll_words import inputs_from
from throwbook.base.words import whole_number
from throwbook.cli import completion

Command = TypeVar("Command", bound=Callable[..., object])

SCENE_VARIABLE = "THROWBOOK_SCENE"


def _remember_json(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    context.meta["json"] = wanted


def _whole(_: click.Context, __: click.Parameter, text: str) -> int:
    number = whole_number(text)
    if number is None:
        raise click.BadParameter("give a whole number, such as -2")
    return number


def _answers(context: click.Context, _: click.Parameter, words: Sequence[str]) -> dict[str, str]:
    if not context.resilient_parsing and not all(word.partition("=")[2].strip() for word in words):
        raise click.BadParameter("give the question's name and its answer, as in push=yes")
    try:
        return inputs_from(words)
    except ThrowbookError as error:
        raise click.BadParameter(str(error)) from None


class RuleCommand(click.Command):
    """Takes the -1 of `2d6 -1` for part of the dice, and not for an option."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words: list[str] = []
        for word in args:
            subtracts = re.match(r"-\d", word) and words and starts_as_dice(words[0])
            words += ["-", word[1:]] if subtracts and not words[-1].startswith("--") else [word]
        return super().parse_args(ctx, words)


def together(*decorators: Callable[[Callable[..., object]], Callable[..., object]]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            # Click's decorators note their parameter on the function, and give it back.
            decorator(command)
        return command

    return decorate


json_option = click.option(
    "--json",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_remember_json,
    help="Answer with one JSON document.",
)
rules_option = click.option(
    "--rules", multiple=True, metavar="PACK", shell_complete=completion.packs, help="Use this in place of the default."
)
with_option = click.option(
    "--with", "overlays", multiple=True, metavar="PACK", shell_complete=completion.packs, help="Layer this on top."
)
scene_option = click.option(
    "--scene",
    envvar=SCENE_VARIABLE,
    type=click.Path(),
    help=f"Use this scene's packs and things (or set {SCENE_VARIABLE}).",
)
dm_option = click.option(
    "--dm", default="0", metavar="N", callback=_whole, help="Your own DM on the first throw or roll."
)
answer_option = click.option(
    "--answer",
    "answers",
    multiple=True,
    metavar="NAME=VALUE",
    callback=_answers,
    help="Answer this question each time that the rule asks it.",
)
seed_option = click.option("--seed", type=int, metavar="N", help="Make the dice repeatable.")
of_option = click.option("--of", metavar="EXPRESSION", help="Ask about the final state, as in target.status.")
inputs_argument = click.argument("inputs", nargs=-1, metavar="[INPUT]...", shell_complete=completion.inputs)
pack_options = together(rules_option, with_option, scene_option, json_option)
rule_arguments = together(click.argument("rule", shell_complete=completion.rules), inputs_argument)
