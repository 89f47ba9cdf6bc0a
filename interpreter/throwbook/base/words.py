"""Names, numbers and lists as people type and read them."""

import re
from collections.abc import Iterable

from throwbook.base import limits

DASHES = "-−–—‐‑‒﹣－"

_FLAGS = {**dict.fromkeys(("yes", "y", "true", "on"), True), **dict.fromkeys(("no", "n", "false", "off"), False)}
_WHOLE = re.compile(rf"([+{re.escape(DASHES)}]?)\s*([0-9]{{1,20}})")
_BETWEEN_WORDS = re.compile(rf"[\s/{re.escape(DASHES)}]+")
_LONGEST_HEADING = 200
SURELY_MISSPELT = 0.8
_CLOSE = 0.65


def in_words(name: str) -> str:
    return name.replace("_", " ")


def capitalised(text: str) -> str:
    """Unlike str.capitalize, this leaves the other letters as they are."""
    return text[:1].upper() + text[1:]


def heading(name: str, title: str | None) -> str:
    """A title, or else the name in words."""
    return (title or capitalised(in_words(name)))[:_LONGEST_HEADING]


def with_article(noun: str) -> str:
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def plural(noun: str) -> str:
    """By the regular rules of English."""
    if re.search("(?i)[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s")


def listed(names: Iterable[object], joiner: str = "or", most: int = 12) -> str:
    words = [str(name) for name in names]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def nearest(wrong: str, names: Iterable[str], closeness: float = _CLOSE) -> str | None:
    import difflib

    spellings = {name.lower(): name for name in names}
    found = difflib.get_close_matches(wrong.lower()[: limits.NAME_LENGTH], spellings, n=1, cutoff=closeness)
    return spellings[found[0]] if found else None


def did_you_mean(wrong: str, names: Iterable[str], otherwise: str = "", closeness: float = _CLOSE) -> str:
    """A sentence to append: the nearest name, or else `otherwise` followed by all the names."""
    spellings = {name.lower(): name for name in names}
    if (meant := nearest(wrong, spellings.values(), closeness)) is not None:
        return f" Did you mean {meant}?"
    return f" {otherwise} {listed(spellings.values())}." if otherwise and spellings else ""


def bounds_text(low: int | str | None, high: int | str | None) -> str:
    """With a space in front, or empty."""
    if low is not None and high is not None:
        return f" from {low} to {high}"
    return f" at least {low}" if low is not None else f" at most {high}" if high is not None else ""


def range_text(low: int | None, high: int | None) -> str:
    """As a row is written."""
    if low is None:
        return f"{high}-" if (high or 0) >= 0 else f"{high} or less"
    if high is None:
        return f"{low}+" if low >= 0 else f"{low} or more"
    return str(low) if low == high else f"{low}-{high}" if min(low, high) >= 0 else f"{low} to {high}"


def as_text(value: object) -> str:
    """A plain value as it is typed on the command line."""
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


def name_key(text: object) -> str:
    """A name as it is looked up: `Very long` and `very-long` both find very_long."""
    if type(text) is str and text.isidentifier():
        return text.lower()
    return _BETWEEN_WORDS.sub("_", as_text(text).strip().strip("\"“”'‘’").lower())


def split_list(text: str) -> list[str]:
    """The items of a list as it is typed: `a, b`, `a;b` or `[a, b]`."""
    return [item.strip() for item in re.split("[,;]", text.strip().strip("[]")) if item.strip()]


def split_names(*words: str) -> list[str]:
    """Each word lists some. One that lists none is kept as it is, so that it is refused and not passed over."""
    return [name for word in words for name in split_list(word) or [word]]


def whole_number(value: object) -> int | None:
    if type(value) is int:
        return value
    found = _WHOLE.fullmatch(value.strip()) if isinstance(value, str) else None
    return int(found[2]) * (1 if found[1] in ("", "+") else -1) if found else None


def flag_from(value: object) -> bool | None:
    return value if isinstance(value, bool) else _FLAGS.get(name_key(value))
