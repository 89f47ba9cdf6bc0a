"""Finds the dice in formulas and headings. What they mean is for `read_notation` alone to say."""

import re
from functools import lru_cache
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import DASHES
from throwbook.syntax import printer
from throwbook.syntax.notation import read_notation
from throwbook.syntax.tree import Dice, Expression

_TOKEN = re.compile(r"[\w%!<>=]+|\S")
_LIKE_DICE = re.compile(r"(?:[0-9]+x)?[0-9]*[dw](?:[0-9%]|f$).*|[0-9]+d(?:x[0-9]+|!)?", re.IGNORECASE)
_BEFORE_DICE = re.compile(r"[0-9]+|[(*x×+]|floor|ceil", re.IGNORECASE)
_CHANGES_THE_DICE = re.compile(
    r"\b(keep|drop|take|highest|lowest|best|worst|(dis)?advantage|re-?roll\w*|explod\w+|twice|times|doubled?|halved)\b"
    r"|^\s*[*×/÷^]|^\s*x\s|^\s*(x|plus|minus)\s*[0-9]",
    re.IGNORECASE,
)
_ADDS_TO_THE_DICE = re.compile(rf"\s*(\+|±|plus\b|minus\b)\s*\w|[{re.escape(DASHES)}]\w", re.IGNORECASE)
_ROLL_WORD = re.compile(r"\b(roll|rolls|rolled|die|dice|throw|range|total)\b", re.IGNORECASE)
_LONGEST_HEADING = 500
_MOST_TOKENS = 30
_MOST_THROWS = 3


class Mention(NamedTuple):
    """Dice that a heading or a sentence names."""

    written: str
    dice: Expression | None
    """None if they cannot be read."""
    rest: str
    """What follows them."""

    @property
    def is_changed(self) -> bool:
        return bool(_CHANGES_THE_DICE.search(self.rest))

    @property
    def is_added_to(self) -> bool:
        return bool(_ADDS_TO_THE_DICE.match(self.rest))


@lru_cache(maxsize=1_000)
def formula_in(text: str, d66_is_two_dice: bool = True) -> Expression:
    """The whole text as dice or a number. Raises ThrowbookError with the reason."""
    if len(text) > limits.IMPORTED_FORMULA:
        fail("limit", f"It is past the limit of {limits.IMPORTED_FORMULA} characters.")
    dice = read_notation(text, "", d66_is_two_dice) or fail("syntax", "That is not dice.")
    if len(re.findall("[/÷]", text)) > len(re.findall(r"(?i)floor|ceil|rounded up", text)):
        fail("syntax", "It does not say which way to round.")
    return _with_d66(dice)


def _with_d66(dice: Expression) -> Expression:
    return Dice(1, 66, word="D66") if printer.expression(dice) == "1D * 10 + 1D" else dice


def dice_or_none(text: str, d66_is_two_dice: bool = True) -> Expression | None:
    try:
        return formula_in(text.strip(), d66_is_two_dice)
    except ThrowbookError:
        return None


def has_dice(formula: Expression | None) -> bool:
    return formula is not None and any(find_all(Dice, formula))


@lru_cache(maxsize=1_000)
def _mentions(text: str) -> tuple[Mention, ...]:
    tokens, found, next_free = list(_TOKEN.finditer(text)), list[Mention](), 0
    for place, token in enumerate(tokens):
        if place < next_free or not _LIKE_DICE.fullmatch(token[0]) or len(found) == _MOST_THROWS:
            continue
        first = place
        while first > max(next_free, place - 5) and _BEFORE_DICE.fullmatch(tokens[first - 1][0]):
            first -= 1
        # A number that merely stands before the dice, as in "Level 2 d6", is not how many there are.
        starts = [start for start in range(first, place + 1) if start != place - 1 or not tokens[start][0].isdigit()]
        starts = [start for start in starts if tokens[start][0] != "+"]
        ends = range(min(len(tokens), place + _MOST_TOKENS), place, -1)
        for start, end in ((start, end) for start in starts for end in ends):
            written = text[tokens[start].start() : tokens[end - 1].end()]
            if dice := dice_or_none(written):
                found.append(Mention(written, dice, text[tokens[end - 1].end() :]))
                next_free = end
                break
        else:
            found.append(Mention(token[0], None, text[token.end() :]))
    return tuple(found)


def mentions(text: str) -> tuple[Mention, ...]:
    """The longest stretches of the text that read as dice."""
    return _mentions(text) if len(text) <= _LONGEST_HEADING else ()


def speaks_of_rolling(text: str) -> bool:
    return bool(_ROLL_WORD.search(text))


def names_a_roll(heading: str) -> bool:
    return len(heading) < 60 and (speaks_of_rolling(heading) or any(map(_LIKE_DICE.fullmatch, _TOKEN.findall(heading))))
