"""The `throwbook` command. Each subcommand is imported only when it is used, to start quickly."""

from importlib import import_module

import click

from throwbook.base.problems import Problem, Refused, ThrowbookError, problem
from throwbook.base.version import VERSION
from throwbook.base.words import did_you_mean
from throwbook.cli import output
from throwbook.cli.streams import standard_streams
from throwbook.present.problem_lines import problem_lines

_COMMANDS = {
    "list": "browse",
    "show": "browse",
    "roll": "roll",
    "odds": "odds",
    "simulate": "odds",
    "diff": "diff",
    "check": "authoring",
    "test": "authoring",
    "new": "authoring",
    "fmt": "editing",
    "pack": "editing",
    "lsp": "editing",
    "scene": "scenes",
    "book": "publishing",
    "serve": "publishing",
    "import": "exchange",
    "export": "exchange",
    "completion": "completion",
}


def _parameters_given(command: click.Command, words: list[str]) -> list[click.Parameter]:
    """Each as often as it is given, however it is spelt. Faults are left for the command's own reading."""
    lenient = click.Context(command, resilient_parsing=True, ignore_unknown_options=True)
    return command.make_parser(lenient).parse_args([*words])[2]


class _Throwbook(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.lower()
        if name not in _COMMANDS:
            if not ctx.resilient_parsing:
                ctx.fail(f"There is no command {cmd_name!r}.{did_you_mean(cmd_name, _COMMANDS)}")
            return None
        members = vars(import_module(f"throwbook.cli.{_COMMANDS[name]}")).values()
        return next(member for member in members if isinstance(member, click.Command) and member.name == name)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        leaf = command.get_command(ctx, rest[0]) if isinstance(command, click.Group) and rest else command
        # Click would keep the last, and drop the others in silence.
        given = _parameters_given(leaf, rest) if leaf and not ctx.resilient_parsing else []
        for option in dict.fromkeys(given):
            once = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if once and given.count(option) > 1:
                ctx.fail(f"{option.opts[-1]} is given twice, and takes one value.")
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Refused as refusal:
            if output.wants_json():
                output.show_json({"refused": refusal.reason})
            else:
                output.show([[("Refused: ", "warn"), refusal.reason]], err=True)
        except ThrowbookError as error:
            _tell(error.problems)
        except BrokenPipeError:
            raise
        except OSError as error:
            if error.filename is None:
                # Most likely the output itself is what cannot be written.
                ctx.meta["json"] = False
            _tell([problem("unreadable", f"{error.filename or 'A file'} cannot be used: {error.strerror or error}.")])
        ctx.exit(1)


def _tell(problems: list[Problem]) -> None:
    if output.wants_json():
        output.show_json({"problems": [found.as_json() for found in problems]})
    else:
        output.show(problem_lines(problems), err=True)


@click.group(cls=_Throwbook, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(VERSION, prog_name="throwbook")
def throwbook() -> None:
    """Roll, check and work out the odds of tabletop rules.

    Start with `throwbook list`, then `throwbook show RULE`, which gives a command to try.
    """


def run() -> None:
    with standard_streams():
        throwbook(prog_name="throwbook")
