"""throwbook scene ..."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import click

from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.roll_words import inputs_from
from throwbook.base.shell_words import command_line
from throwbook.base.words import listed, name_key, split_names
from throwbook.cli import options, output
from throwbook.cli.opening import open_scene
from throwbook.cli.roll import dice_options, roll_and_show
from throwbook.present.text import Line
from throwbook.scene import glance
from throwbook.scene.contents import Contents
from throwbook.scene.entries import Entry, packs_since_off
from throwbook.scene.scene import Scene
from throwbook.scene.scene_lines import card_lines, log_lines, log_markdown

_shared = options.together(options.rules_option, options.with_option, options.json_option)
_DONE = {"undo": "Undid", "redo": "Redid"}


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
    named = bool(words) and "=" not in words[0] and not "".join(words[1:2]).startswith(("=", "+="))
    return words[0] if named else None, words[named:]


def _fields(words: Sequence[str]) -> dict[str, str]:
    """As `inputs_from`, and spaces may stand around += too."""
    joined: list[str] = []
    for word in words:
        joined.append(joined.pop() + word if joined and word.startswith("+=") else word)
    return inputs_from(joined)


def _report(entry: Entry, contents: Contents, names: Sequence[str]) -> None:
    names = split_names(*names)
    if output.wants_json():
        output.answer({"entry": entry, "things": glance.states(contents, names)}, (), contents.notices)
    else:
        lines = card_lines(glance.cards(contents, names)) or [[f"Done: {entry['summary']}"]]
        output.answer({}, [*lines, *([line] for line in entry["lines"])], contents.notices)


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
@click.option("--count", type=int, metavar="N", help="Make NAME a group of N, numbered from 1.")
@_shared
def add(words: Sequence[str], count: int | None, rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Add a thing, or several alike: jo,kes."""
    path, (names, base, *fields) = _split(words, fewest=2)
    _report(*Scene(path, rules=rules, overlays=overlays).add(names, base, _fields(fields), count), [names])


@scene.command("set")
@_words("[NAME] [NAME.]FIELD=VALUE...")
@_shared
def set_(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Change the fields of things or groups. FIELD+=5 adds, and FIELD-=5 subtracts."""
    path, rest = _split(words, fewest=1)
    name, rest = _leading_name(rest)
    if not rest:
        raise click.UsageError(f"Say what to change, as in {name} FIELD=VALUE.")
    fields = {f"{name}.{key}" if name else key: value for key, value in _fields(rest).items()}
    _report(*Scene(path, rules=rules, overlays=overlays).set(fields), [key.partition(".")[0] for key in fields])


@scene.command()
@_words("NAME...")
@click.option("--force", is_flag=True, help="Even if a field of a pack that is off names one.")
@_shared
def remove(words: Sequence[str], force: bool, rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Take things out."""
    path, names = _split(words, fewest=1)
    _report(*Scene(path, rules=rules, overlays=overlays).remove(*names, force=force), [])


@scene.command()
@_words("[NAME]...")
@_shared
def show(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Show the state of things at a glance."""
    path, names = _split(words)
    contents = Scene(path, rules=rules, overlays=overlays).view()
    chosen, written = split_names(*names) or None, set(map(name_key, contents.written))
    for name in chosen or ():
        if name_key(name) not in written:
            contents.named(name)
    cards = glance.cards(contents, chosen)
    if output.wants_json():
        facts = {"things": glance.states(contents, chosen), "cards": cards, "groups": contents.groups}
        output.answer({**facts, "packs": [pack.name for pack in contents.ruleset.packs]}, (), contents.notices)
    else:
        groups = [[f"{name}: {', '.join(members)}"] for name, members in contents.groups.items() if not chosen]
        output.answer({}, [*(card_lines(cards) or [["The scene is empty."]]), *groups], contents.notices)


@scene.command()
@_words()
@click.option("--markdown", "--md", is_flag=True, help="Print it as Markdown.")
@click.option("--last", "-n", type=click.IntRange(1), metavar="N", help="Only the latest N entries.")
@options.json_option
def log(words: Sequence[str], markdown: bool, last: int | None) -> None:
    """Print every roll and edit, as it was at the time."""
    path, _ = _split(words, most=0)
    entries = list(islice(Scene(path).log(), last))[::-1]

    def lines() -> list[Line]:
        if markdown:
            return [[line] for line in log_markdown(entries, os.path.basename(path))]
        return [*log_lines(entries)] or [["The log is empty."]]

    output.either(lambda: {"log": entries}, lines, ())


def _reverse(action: str, words: Sequence[str], force: bool, rules: Sequence[str], overlays: Sequence[str]) -> None:
    path, rest = _split(words, most=1)
    if rest and not (rest[0].isascii() and rest[0].isdigit() and len(rest[0]) < 9):
        raise click.UsageError(f"STEPS is a number, and cannot be {rest[0]!r}.")
    opened, entries = open_scene(path, rules, overlays), list[Entry]()
    for _ in range(int(rest[0]) if rest else 1):
        if entries and not opened.can(action):
            break
        entries.append(opened.undo(force=force) if action == "undo" else opened.redo(force=force))
        # Told at once, in case a later step is stopped by a hand edit.
        verb = f"Could not {action} all of" if entries[-1].get("partial") else _DONE[action]
        done = f"{verb}: {entries[-1]['about']}"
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
    """Repeat the last roll, or the last of RULE, with any INPUT changed. NAME= leaves one out."""
    from throwbook.scene.repeating import last_roll

    path, changed = _split(words)
    name, changed = _leading_name(changed)
    opened = open_scene(path, settings["rules"], settings["overlays"])
    last = last_roll(opened.log(), view := opened.view(), name)
    if last is None:
        fail("bad-input", f"The log has no roll{f' of {name}' if name else ''} to repeat.")
    off = listed(gone, "and") if (gone := packs_since_off(last.entry, view.ruleset)) else ""
    notices = [f"The last {last.rule} had {off} on, and this one has not. Add --with to repeat that."] * bool(off)
    changes = inputs_from(changed)
    inputs, left_out = last.inputs_now(changes)
    try:
        last.check(inputs, changes)
        roll_and_show(last.rule, inputs, notices=[*notices, *left_out], opened=opened, scene=path, **settings)
    except ThrowbookError as error:
        # What differs from the last time may be the cause.
        first, *others = error.problems
        told = first._replace(message=" ".join([first.message, *notices, *left_out]))
        raise ThrowbookError([told, *others]) from None


@scene.command()
@_words()
@_shared
def packs(words: Sequence[str], rules: Sequence[str], overlays: Sequence[str]) -> None:
    """Show the scene's packs or, given --rules or --with, use those from now on."""
    opened, earlier = Scene(path := _split(words, most=0)[0]), []
    if rules or overlays:
        # This is also how a scene is rid of a pack that is gone.
        with suppress(ThrowbookError):
            earlier = opened.saved_packs()[1]
        opened.save_packs(rules, overlays)
    base, added = ([location.label for location in side] for side in opened.saved_packs())
    lines = [[f"rules: {', '.join(base)}"], [f"with: {', '.join(added) or 'nothing'}"]]
    view = opened.view()
    in_force, notices = {pack.path for pack in view.ruleset.packs}, view.notices
    if dropped := [location.label for location in earlier if str(location.path) not in in_force]:
        every = (word for pack in (*dropped, *added) for word in ("--with", pack))
        command = command_line(["throwbook", "scene", "packs", path, *every])
        them = "them" if dropped[1:] else "it"
        notices = [f"The scene no longer uses {listed(dropped, 'and')}. To keep {them}, type: {command}", *notices]
    output.answer({"rules": base, "with": added}, lines, notices)
