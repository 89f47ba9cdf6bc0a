"""The one way out to the terminal, so that no text from a pack reaches it unchecked."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import TypeAlias

import click

from throwbook.present.text import Line, harmless, plain

Document: TypeAlias = Mapping[str, object]
"""A typed dictionary, or plain data."""

_STYLES: dict[str, Callable[[str], str]] = {
    "strong": partial(click.style, bold=True),
    "faint": partial(click.style, dim=True),
    "good": partial(click.style, fg="green"),
    "bad": partial(click.style, fg="red"),
    "warn": partial(click.style, fg="yellow"),
    "dice": partial(click.style, fg="cyan"),
    "changed": partial(click.style, fg="magenta"),
}


def wants_json() -> bool:
    return bool(click.get_current_context().meta.get("json"))


def show(lines: Iterable[Line], err: bool = False) -> None:
    coloured = (sys.stderr if err else sys.stdout).isatty() and not os.environ.get("NO_COLOR")
    texts = [_painted(line) if coloured else plain(line) for line in lines]
    if texts:
        click.echo("\n".join(texts), err=err)


def _painted(line: Line) -> str:
    parts = (harmless(span) if isinstance(span, str) else _STYLES[span[1]](harmless(span[0])) for span in line)
    return "".join(parts).rstrip()


def show_json(document: Document) -> None:
    click.echo(json.dumps(document, indent=2 if sys.stdout.isatty() else None))


def notes_aside(notices: Iterable[str]) -> None:
    """For when standard output holds a file's contents."""
    show(([f"Note: {notice}"] for notice in notices), err=True)


def answer(document: Document, lines: Iterable[Line], notices: Iterable[str] = ()) -> None:
    """Prints one or the other, as --json says."""
    notices = list(dict.fromkeys(notices))
    if wants_json():
        show_json({**document, "notices": notices} if notices else document)
    else:
        show([*lines, *([(f"Note: {notice}", "warn")] for notice in notices)])


def either(document: Callable[[], Document], lines: Callable[[], Iterable[Line]], notices: Iterable[str]) -> None:
    """The same, for answers so large that only the one wanted should be made."""
    answer(document(), (), notices) if wants_json() else answer({}, lines(), notices)
