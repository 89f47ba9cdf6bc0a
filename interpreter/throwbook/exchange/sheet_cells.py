"""Reads the cells of a table as people write them: ranges, and dice in headings."""

import re

from throwbook.base.words import DASHES
from throwbook.exchange.tables import dice_from
from throwbook.syntax.tree import Expression

Range = tuple[int | None, int | None]

_NUMBER = r"([+-]?[0-9]{1,9})(?:[.,]0(?![0-9]))?"
_BETWEEN = re.compile(rf"{_NUMBER} ?(?:-{{1,2}}|to|\.\.|~|…|through|thru) ?{_NUMBER}")
_UP = re.compile(
    rf"{_NUMBER} ?(?:\+|(?:or|and|&) (?:more|higher|above|greater|over|up|better))|(?:≥|>=|at least) ?{_NUMBER}"
)
_DOWN = re.compile(rf"{_NUMBER} ?(?:-|(?:or|and|&) (?:less|lower|below|fewer|under))|(?:≤|<=|up to|at most) ?{_NUMBER}")
_BEYOND = re.compile(rf"(<|>|under|over|below|above|less than|more than) ?{_NUMBER}")
_SEVERAL = re.compile(r"[0-9]{1,9}(?: ?(?:,|or|, or|and|&) ?[0-9]{1,9})+")
_MONTHS = "jan|ene|f[eé][bv]|m[aä]r|mrz|a[pvb]r|ma[yi]|ju[nli]|aug|ago|ao[uû]|sep|o[ck]t|nov|d[eéi][cz]"
_DATE = re.compile(
    rf"[0-9]{{1,2}}\.?[- /]?(?:{_MONTHS})[a-zéû]{{0,6}}\.?(?:[- /][0-9]{{2,4}})?"
    rf"|(?:{_MONTHS})[a-zéû]{{0,6}}\.?[- /]?[0-9]{{1,4}}(?:,? [0-9]{{4}})?"
    r"|[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ t][0-9:. apm]*)?|[0-9]{1,2}/[0-9]{1,4}"
)
_POOL = r"(?:[0-9]*d(?:[0-9]+(?:[kd][hl]?[0-9]*)?|%)|[0-9]+d)"
_DICE = re.compile(rf"(?<![\w%]){_POOL}(?![\w%])(?: ?[-+*] ?(?:{_POOL}|[0-9]+)(?!\w))*")
_ROLL_WORD = re.compile(r"\b(roll|rolls|rolled|die|dice|throw|range|total)\b")
_DASH = f"[{re.escape(DASHES)}]"
LEADING_RANGE = re.compile(rf"\s*({_DASH}?[0-9]+(?: ?(?:{_DASH}|to) ?[0-9]+|\+| or (?:more|less)|-)?)[.:)]?\s+(\S.*)")


def _plain(cell: str) -> str:
    text = re.sub(_DASH, "-", " ".join(cell[:200].lower().split()))
    return text.lstrip("='’").strip("\"'*_`[]() ").rstrip(".:")


def _number(text: str, is_top: bool = True) -> int:
    """Percentile tables write 100 as 00."""
    return 10 ** len(text) if is_top and len(text) > 1 and not text.strip("0") else int(text)


def range_in(cell: str) -> Range | None:
    text = _plain(cell)
    if found := re.fullmatch(_NUMBER, text):
        return _number(found[1]), _number(found[1])
    if found := _BETWEEN.fullmatch(text):
        return _number(found[1], is_top=False), _number(found[2])
    if found := _UP.fullmatch(text):
        return _number(found[1] or found[2]), None
    if found := _DOWN.fullmatch(text):
        return None, _number(found[1] or found[2])
    if found := _BEYOND.fullmatch(text):
        return (
            (int(found[2]) + 1, None) if found[1] in (">", "over", "above", "more than") else (None, int(found[2]) - 1)
        )
    if _SEVERAL.fullmatch(text):
        numbers = [_number(number) for number in re.findall("[0-9]+", text)]
        if numbers == list(range(numbers[0], numbers[0] + len(numbers))):
            return numbers[0], numbers[-1]
    return None


def is_date(cell: str) -> bool:
    """Also the five-digit count of days that a date becomes once its format is cleared."""
    text = _plain(cell)
    return bool(_DATE.fullmatch(text) or re.fullmatch(r"(3[6-9]|4[0-9])[0-9]{3}(\.0)?", text))


def dice_in(text: str) -> list[Expression]:
    written = dict.fromkeys(found.group() for found in _DICE.finditer(re.sub(_DASH, "-", text[:500].lower())))
    return [dice for dice in map(dice_from, written) if dice]


def names_a_roll(heading: str) -> bool:
    return len(heading) < 40 and bool(dice_in(heading) or _ROLL_WORD.search(heading.lower()))
