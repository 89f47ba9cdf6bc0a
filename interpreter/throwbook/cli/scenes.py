"""throwbook scene ..."""

import os
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import click

from throwbook.base.problems import fail
from throwbook.base.tree import Node
from throwbook.cli import options, output
from throwbook.cli.roll import dice_options, roll_and_show
from throwbook.present.scene_lines import card_lines, log_lines, log_markdown
from throwbook.present.text import Line
from throwbook.runtime.typed_values import inputs_from, name_key
from throwbook.scene import glance
from throwbook.scene.contents import Contents
from throwbook.scene.scene import Scene

_shared = options.together(options.rules_option, options.with_option, options.json_option)


def _words(usage: str = "") -> Callable[[options.Command], options.Command]:
    return click.argument("words", nargs=-1, metavar=f"[FILE] {usage}".strip())


def _split(words: Sequence[str], fewest: int = 0, most: int | None = None) -> tuple[str, Sequence[str]]:
    """The scene's file, which the environment may name instead, and the other words."""
    default = os.environ.get(options.SCENE_VARIABLE)
    named = bool(words) and "=" not in words[0] and (not default or words[0].lower().endswith((".yaml", ".yml")))
    if not named and not default:
        raise click.UsageError(f"Name the scene's file first, or set {options.SCENE_VARIABLE}.")
    rest = words[named:]
    if len(rest) < fewest or (most is not None and len(rest) > most):
        raise click.UsageError(
            "Too few arguments." if len(rest) < fewest else f"{rest[-1]!r} is one argument too many."
        )
    return words[0] if named else str(default), rest


def _leading_name(words: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """A first word that is no part of a name=value, and the other words."""
    named = bool(words) and "=" not in words[0] and not "".join(words[1:2]).startswith("=")
    return words[0] if named else None, words[named:]


def _cards_and_states(contents: Contents, names: Iterable[str]) -> tuple[list[Node], dict[str, Node]]:
    keys = set(map(name_key, names))
    cards = [card for card in glance.cards(contents) if name_key(card["name"]) in keys]
    return cards, {name: state for name, state in glance.states(contents).items() if name_key(name) in keys}


def _report(entry: Node, contents: Contents, names: Sequence[str]) -> None:
    cards, states = _cards_and_states(contents, names)
    lines = card_lines(cards) or [[f"Done: {entry['summary']}"]]
    output.answer({"entry": entry, "things": states}, [*lines, *([line] for line in entry["lines"])], contents.notices)


@click.group()
def scene() -> None:
    """Remember things between rolls, in a file.

    FILE may be left out when THROWBOOK_SCENE names it.
    """


@scene.command()
@_words()
@click.option("--example", metavar="NAME", help="Start from a bundled example, such as chase or bunker.")
@_shared
def new(words: Sequence[str], example: str | None, rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Start a scene."""
    path, _ = _split(words, most=0)
    notices = Scene.new(path, rules=rules, overlays=overlays, example=example).view().notices
    output.answer({"scene": path}, [[f"Started {path}. `throwbook scene add` brings things in."]], notices)


@scene.command()
@_words("NAME KIND_OR_PRESET [FIELD=VALUE]...")
@_shared
def add(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Add a thing, or several alike: jo,kes."""
    path, (names, base, *fields) = _split(words, fewest=2)
    _report(*Scene(path, rules=rules, overlays=overlays).add(names, base, inputs_from(fields)), names.split(","))


@scene.command("set")
@_words("[NAME] [NAME.]FIELD=VALUE...")
@_shared
def set_(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Change the fields of things."""
    path, rest = _split(words, fewest=1)
    name, rest = _leading_name(rest)
    if not rest:
        raise click.UsageError(f"Say what to change, as in {name} FIELD=VALUE.")
    fields = {f"{name}.{key}" if name else key: value for key, value in inputs_from(rest).items()}
    _report(*Scene(path, rules=rules, overlays=overlays).set(fields), [key.partition(".")[0] for key in fields])


@scene.command()
@_words("NAME...")
@_shared
def remove(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Take things out."""
    path, names = _split(words, fewest=1)
    _report(*Scene(path, rules=rules, overlays=overlays).remove(*names), [])


@scene.command()
@_words("[NAME]...")
@_shared
def show(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Show the state of things at a glance."""
    path, names = _split(words)
    contents = Scene(path, rules=rules, overlays=overlays).view()
    for name in {*map(name_key, names)} - {*map(name_key, contents.written)}:
        fail("unknown-name", f"The scene has no {name}.")
    cards, states = _cards_and_states(contents, names or contents.written)
    document = {"things": states, "cards": cards, "packs": [pack["name"] for pack in contents.ruleset.packs]}
    output.answer(document, card_lines(cards) or [["The scene is empty."]], contents.notices)


@scene.command()
@_words()
@click.option("--markdown", "--md", is_flag=True, help="Print it as Markdown.")
@click.option("--last", "-n", type=click.IntRange(1), metavar="N", help="Only the latest N entries.")
@options.json_option
def log(words: Sequence[str], markdown: bool, last: int | None) -> None:
    """Print every roll and edit, as it was at the time."""
    path, _ = _split(words, most=0)
    entries = list(islice(Scene(path).log(), last))[::-1]
    lines: list[Line] = (
        [[line] for line in log_markdown(entries, os.path.basename(path))] if markdown else [*log_lines(entries)]
    )
    output.answer({"log": entries}, lines or [["The log is empty."]])


def _reverse(action: str, words: Sequence[str], force: bool, rules: Sequence[str], overlays: Sequence[str]) -> None:
    path, rest = _split(words, most=1)
    if rest and not (rest[0].isascii() and rest[0].isdigit() and len(rest[0]) < 9):
        raise click.UsageError(f"STEPS is a number, and cannot be {rest[0]!r}.")
    opened, entries = Scene(path, rules=rules, overlays=overlays), list[Node]()
    for _ in range(int(rest[0]) if rest else 1):
        if entries and not opened.can(action):
            break
        entries.append(opened.undo(force) if action == "undo" else opened.redo(force))
        # Told at once, in case a later step is stopped by a hand edit.
        done = f"{'Undid' if action == 'undo' else 'Redid'}: {entries[-1]['about']}"
        output.show([[done], *([(line, "warn")] for line in entries[-1]["lines"])], err=output.wants_json())
    output.answer({"entries": entries}, ())


_reversing = options.together(
    _words("[STEPS]"), click.option("--force", is_flag=True, help="Even over a hand edit."), _shared
)


@scene.command()
@_reversing
def undo(**arguments: Any) -> None:
    """Take back the last roll or edit."""
    _reverse("undo", **arguments)


@scene.command()
@_reversing
def redo(**arguments: Any) -> None:
    """Bring back what was undone."""
    _reverse("redo", **arguments)


@scene.command()
@_words("[RULE] [INPUT]...")
@dice_options
@options.dm_option
@_shared
def again(words: Sequence[str], **settings: Any) -> None:
    """Repeat the last roll, or the last of RULE, with any INPUT changed."""
    path, changed = _split(words)
    name, changed = _leading_name(changed)
    last = Scene(path, rules=settings["rules"]).last_roll(name)
    if last is None:
        fail("bad-input", f"The log has no roll{f' of {name}' if name else ''} to repeat.")
    rule, inputs = last
    changes = inputs_from(changed)
    replaced = set(map(name_key, changes))
    kept = {key: value for key, value in inputs.items() if replaced.isdisjoint(map(name_key, (key, key.split(".")[0])))}
    roll_and_show(rule, {**kept, **changes}, scene=path, **settings)


@scene.command()
@_words()
@_shared
def packs(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Show the scene's packs or, given --rules or --with, use those from now on."""
    opened = Scene(_split(words, most=0)[0])
    if rules or overlays:
        opened.save_packs(rules, overlays)
    base, added = ([location.label for location in side] for side in opened.saved_packs())
    lines = [[f"rules: {', '.join(base)}"], [f"with: {', '.join(added) or 'nothing'}"]]
    output.answer({"rules": base, "with": added}, lines, opened.view().notices)
