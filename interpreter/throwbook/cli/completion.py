"""What the shell offers for Tab."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

import click

from throwbook.api.at_hand import bundled_names
from throwbook.base.problems import ThrowbookError
from throwbook.present.text import harmless

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from throwbook.cli.opening import Table


def _table(context: click.Context) -> "Table | None":
    from throwbook.cli.opening import table

    def paths(option: str) -> list[str]:
        # The shell has not expanded a line that is still being typed.
        return [os.path.expanduser(path) for path in context.params.get(option) or ()]

    try:
        return table(paths("rules"), paths("overlays"), os.path.expanduser(context.params.get("scene") or ""))
    except ThrowbookError:
        return None


def _starting(words: Iterable[str], typed: str) -> list[str]:
    return [harmless(word) for word in dict.fromkeys(words) if word.lower().startswith(typed.lower())]


def packs(context: click.Context, parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Paths are left to the shell, which knows its own quoting."""
    from click.shell_completion import CompletionItem

    return [*map(CompletionItem, _starting(bundled_names(), typed)), CompletionItem(typed, type="file")]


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


# Click's own scripts put a space after `name=`, and cannot offer names and paths together. These three all ask as
# its bash script does, with the line up to the cursor, and get lines such as `plain,attack` and `file,`.
_ASK = "COMP_CWORD=-1 _THROWBOOK_COMPLETE=bash_complete"
_SCRIPTS = {
    "bash": r"""
_throwbook() {
    local line=${COMP_LINE:0:COMP_POINT} item paths=
    # Bash ends a word at = and :, and replaces only what follows.
    local typed=${line##* }
    local settled=${typed%"$2"}
    [[ -z $typed$2 ]] && line+="''"
    COMPREPLY=()
    while IFS= read -r item; do
        [[ $item == plain,* ]] || { paths=yes; continue; }
        item=${item#plain,}
        printf -v item %q "${item#"$settled"}"
        [[ $item == "''" ]] && item=
        COMPREPLY+=("$item")
    done < <(COMP_WORDS=$line ASK "${1/#\~/$HOME}" 2>/dev/null)
    if [[ $paths && ${#COMPREPLY[@]} -gt 0 ]]; then
        compopt -o filenames 2>/dev/null
        while IFS= read -r item; do COMPREPLY+=("$item"); done < <(compgen -f -- "$2")
    elif [[ ${COMPREPLY[0]-} == *[=.] ]]; then
        compopt -o nospace 2>/dev/null
    fi
    return 0
}
complete -o default -F _throwbook throwbook""",
    "zsh": r"""
(( $+functions[compdef] )) || { autoload -Uz compinit && compinit -i }
_throwbook() {
    local line="${words[1,CURRENT-1]} ${(qq)${(Q)PREFIX}}" any_case='m:{a-zA-Z}={A-Za-z}'
    local -a items=("${(@f)$(COMP_WORDS=$line ASK ${${(Q)words[1]}/#\~/$HOME} 2>/dev/null)}")
    local -a names=(${${(M)items:#plain,*}#plain,})
    compset -P 1 '--*='
    compadd -M $any_case -S '' -- ${(M)names:#*[=.]}
    compadd -M $any_case -- ${names:#*[=.]}
    (( $#names && $#names == $#items )) || _files
    (( compstate[nmatches] ))
}
compdef _throwbook throwbook""",
    "fish": r"""
function _throwbook
    set -l typed (commandline -ct)
    set -l line (commandline -opc | string escape) "''$typed"
    set -l items (COMP_WORDS="$line" ASK throwbook 2>/dev/null)
    set -l option (string match -r -- '^--[^=]*=' "$typed")
    string replace -rf -- '^plain,' "$option" $items
    if test -z "$items"; or string match -qrv -- '^plain,' $items
        # A command that has no completions gets fish's own paths.
        complete -C "_throwbook_paths $typed"
    end
end
complete -c throwbook -f -a '(_throwbook)'""",
}


@click.command()
@click.argument("shell", type=click.Choice(list(_SCRIPTS)))
def completion(shell: str) -> None:
    """Print the script that makes Tab complete rules, inputs and presets."""
    click.echo(_SCRIPTS[shell].lstrip().replace("ASK", _ASK))
