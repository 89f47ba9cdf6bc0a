"""What the shell offers for Tab."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from throwbook.api.at_hand import bundled_names
from throwbook.base.problems import ThrowbookError
from throwbook.present.text import harmless

if TYPE_CHECKING:
    from throwbook.cli.options import Table


def _table(context: click.Context) -> "Table | None":
    from throwbook.cli.options import table

    try:
        return table(
            context.params.get("rules") or (), context.params.get("overlays") or (), context.params.get("scene")
        )
    except ThrowbookError:
        return None


def _starting(words: Iterable[str], typed: str) -> list[str]:
    return [harmless(word) for word in dict.fromkeys(words) if word.lower().startswith(typed.lower())]


def packs(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    import glob

    return _starting([*bundled_names(), *glob.glob(glob.escape(typed) + "*")], typed)


def rules(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    table = _table(context)
    return _starting(map(table.ruleset.name_of, table.ruleset.rules()), typed) if table else []


def definitions(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    table = _table(context)
    return _starting(map(table.ruleset.name_of, table.ruleset.definitions), typed) if table else []


def inputs(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from throwbook.api import describe

    table, rule = _table(context), context.params.get("rule") or ""
    if table is None:
        return []
    ruleset = table.ruleset
    try:
        given = describe.inputs_of(ruleset, rule)
    except ThrowbookError:
        return []
    path, equals, _ = typed.partition("=")
    if equals:
        declared = describe.declared_at(ruleset, given, path)
        named = [thing.name for thing in (table.things or {}).values() if declared and thing.kind == declared.type.id]
        return (
            _starting((f"{path}={value}" for value in (*named, *describe.choices(ruleset, declared))), typed)
            if declared
            else []
        )
    parent, dot, _ = path.rpartition(".")
    outer = describe.declared_at(ruleset, given, parent)
    options = describe.inside(ruleset, outer) if outer else {} if dot else {each.name: each for each in given}
    return _starting((f"{parent}{dot}{name}{'.' if each.type.by else '='}" for name, each in options.items()), typed)


# Bash splits words at = and :, which click's own script does not put together again.
BASH_SCRIPT = """\
_throwbook() {
    local line=${COMP_LINE:0:COMP_POINT} words item
    read -ra words <<< "$line"
    [[ $line == *" " ]] && words+=("")
    local typed=${words[${#words[@]}-1]}
    local settled=${typed%"${typed##*[=:]}"}
    COMPREPLY=()
    while IFS= read -r item; do
        [[ $item == plain,* ]] || continue
        item=${item#plain,}
        COMPREPLY+=("${item#"$settled"}")
    done < <(COMP_WORDS="${words[*]}" COMP_CWORD=$((${#words[@]} - 1)) _THROWBOOK_COMPLETE=bash_complete "$1")
    [[ ${COMPREPLY[0]} == *[=.] ]] && compopt -o nospace 2>/dev/null
    return 0
}
complete -o default -F _throwbook throwbook"""


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the script that makes Tab complete rules, inputs and presets."""
    from click.shell_completion import get_completion_class

    script = get_completion_class(shell)
    assert script
    root = context.find_root().command
    click.echo(BASH_SCRIPT if shell == "bash" else script(root, {}, "throwbook", "_THROWBOOK_COMPLETE").source())
