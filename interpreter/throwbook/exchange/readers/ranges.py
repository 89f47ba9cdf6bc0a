"""Reads the cells of a roll column as people write them."""

import re
from functools import lru_cache

from throwbook.base.words import DASHES
from throwbook.syntax.tree import Range

_NUMBER = r"([+-]?[0-9]{1,9})(?:[.,]0(?![0-9]))?"
_BETWEEN = re.compile(rf"{_NUMBER} ?(?:-{{1,2}}|to|\.\.|~|…|through|thru) ?{_NUMBER}")
_UP = re.compile(
    rf"{_NUMBER} ?(?:\+|(?:or|and|&) (?:more|higher|above|greater|over|up|better))|(?:≥|>=|at least) ?{_NUMBER}"
)
_DOWN = re.compile(rf"{_NUMBER} ?(?:-|(?:or|and|&) (?:less|lower|below|fewer|under))|(?:≤|<=|up to|at most) ?{_NUMBER}")
_BEYOND = re.compile(rf"(<|>|under|over|below|above|less than|more than) ?{_NUMBER}")
_AND = re.compile(r" ?(?:, or|,|or|and|&) ?(?=[0-9])")
_MONTHS = "jan|ene|f[eé][bv]|m[aä]r|mrz|a[pvb]r|ma[yi]|ju[nli]|aug|ago|ao[uû]|sep|o[ck]t|nov|d[eéi][cz]"
_DATE = re.compile(
    rf"[0-9]{{1,2}}\.?[- /]?(?:{_MONTHS})[a-zéû]{{0,6}}\.?(?:[- /][0-9]{{2,4}})?"
    rf"|(?:{_MONTHS})[a-zéû]{{0,6}}\.?[- /]?[0-9]{{1,4}}(?:,? [0-9]{{4}})?"
    r"|[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ t][0-9:. apm]*)?|[0-9]{1,2}/[0-9]{1,4}"
    # What a date becomes once its format is cleared: a count of days.
    r"|(?:3[6-9]|4[0-9])[0-9]{3}(?:\.0)?"
)
_DIGIT = re.compile("[0-9]")
_PLAIN_DASHES = str.maketrans(dict.fromkeys(DASHES, "-"))
_LONGEST = 100


def _plain(cell: str) -> str:
    """Empty, if it cannot be a roll."""
    return _plain_if_short(cell) if len(cell) <= _LONGEST else ""


@lru_cache(maxsize=20_000)
def _plain_if_short(cell: str) -> str:
    if not _DIGIT.search(cell):
        return ""
    return " ".join(cell.lower().split()).translate(_PLAIN_DASHES).lstrip("='’").strip("\"'*_`[]() ").rstrip(".:")


def _number(text: str, is_top: bool = True) -> int:
    """Percentile tables write 100 as 00."""
    return 10 ** len(text) if is_top and len(text) > 1 and not text.strip("0") else int(text)


def _range(text: str) -> Range | None:
    if found := re.fullmatch(_NUMBER, text):
        return Range(_number(found[1]), _number(found[1]))
    if found := _BETWEEN.fullmatch(text):
        return Range(_number(found[1], is_top=False), _number(found[2]))
    if found := _UP.fullmatch(text):
        return Range(_number(found[1] or found[2]), None)
    if found := _DOWN.fullmatch(text):
        return Range(None, _number(found[1] or found[2]))
    if found := _BEYOND.fullmatch(text):
        upwards = found[1] in (">", "over", "above", "more than")
        return Range(int(found[2]) + 1, None) if upwards else Range(None, int(found[2]) - 1)
    return None


@lru_cache(maxsize=20_000)
def _ranges(text: str) -> tuple[Range, ...]:
    if whole := _range(text):
        return (whole,)
    found: list[Range] = []
    for part in map(_range, _AND.split(text)):
        if part is None:
            return ()
        if found and part.low is not None and found[-1].high == part.low - 1:
            part = Range(found.pop().low, part.high)
        found.append(part)
    return tuple(found)


def ranges_in(cell: str) -> tuple[Range, ...]:
    """Several for a list such as `1, 3, 5`, and none if the cell is not a roll."""
    return _ranges(text) if (text := _plain(cell)) else ()


def is_date(cell: str) -> bool:
    return bool(_DATE.fullmatch(_plain(cell)))


def looks_like_a_roll(cell: str) -> bool:
    return bool(ranges_in(cell)) or is_date(cell)
