"""Asks the person at the terminal for real dice, and for their choices in mid-roll."""

import sys
from contextlib import suppress

import click

from throwbook.api.playing import GivenDice, Plain, Question, RandomDice, RealDice, Wanted, faces_typed
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import as_text, counted, listed
from throwbook.cli import output
from throwbook.present.text import harmless
from throwbook.present.trace_lines import lines_before


def _typed(prompt: str, code: str, if_none: str) -> str:
    click.echo(harmless(prompt), nl=False, err=True)
    line = sys.stdin.readline()
    if not line or not sys.stdin.isatty():
        click.echo(err=True)
    return line.strip() if line else fail(code, if_none)


def _complain(text: str) -> None:
    output.show([[(text, "warn")]], err=True)


class PromptedDice(RealDice):
    def read(self, wanted: Wanted) -> list[int]:
        prompt = f"Throw {wanted.purpose} (or press Enter to have it rolled): "
        while typed := _typed(prompt, "dice", f"No faces were typed for {wanted.purpose}."):
            with suppress(ThrowbookError):
                if len(faces := faces_typed(typed, wanted)) == wanted.dice:
                    return GivenDice(faces).read(wanted)
            each = " " if isinstance(wanted.faces, range) else ", each "
            _complain(f"Type {counted(wanted.dice, 'face')}{each}{wanted.allowed}, with spaces between.")
        return [wanted.faces[side - 1] for side in RandomDice().faces(wanted.dice, len(wanted.faces), wanted.purpose)]


class Prompter:
    """Shows what the rule has done so far, since the choice depends on that."""

    def __init__(self) -> None:
        self._last: Question | None = None
        self._shown = 0

    def __call__(self, question: Question) -> Plain:
        start = self._shown if self._last and self._last.so_far is question.so_far else 0
        output.show(lines_before(question, start), err=True)
        # The next entry is this question.
        self._last, self._shown = question, len(question.so_far) + 1
        choices = f"{listed(question.choices)}; " if question.choices else ""
        prompt = f"{question.text} ({choices}Enter for {as_text(question.default)}): "
        while typed := _typed(prompt, "bad-input", f"No answer was typed to: {question.text}"):
            try:
                return question.check(typed)
            except ThrowbookError as error:
                _complain(error.problems[0].message)
        return question.default
