"""Undoes a line's habits. A cure is only a guess until its line has been read, which complaints.py sees to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from throwbook.syntax import tokens
from throwbook.syntax.habits import HABITS
from throwbook.syntax.parse_table import Start

_HELD = "\0"


class Cure(NamedTuple):
    line: str
    why: str
    certain: bool


def cures(line: str, start: Start) -> Iterator[Cure]:
    """The line with one habit undone, then with the next undone too, and so on. Texts are left as they are.

    Raises ThrowbookError for short dice notation that has no words.
    """
    if _HELD in line:
        return
    texts: list[str] = []
    held = ""
    for token in tokens.split(line):
        space = tokens.leading_space(token)
        word = token[len(space) :]
        if word[0] in tokens.QUOTES:
            texts.append(word)
        held += " " * bool(space) + (_HELD if word[0] in tokens.QUOTES else tokens.SIGNS.get(word, word))
    reasons: dict[str, None] = {}
    certain = True
    for habit in HABITS:
        if habit.only_in and start not in habit.only_in:
            continue
        cured = re.sub(habit.pattern, habit.cure, held, flags=re.IGNORECASE)
        if cured.lower() != held.lower() and cured.count(_HELD) == len(texts):
            held, certain, reasons[habit.why] = cured, certain and habit.certain, None
            whole = "".join(part + text for part, text in zip(held.split(_HELD), (*texts, ""), strict=True))
            yield Cure(whole, " ".join(filter(None, reasons)), certain)
