"""Says what was worded for a terminal in the terms of a page, which has boxes and buttons."""

import re

from throwbook.base.problems import Problem
from throwbook.base.words import capitalised, in_words, listed

_REWORDINGS = (
    (r"^.*?\.ya?ml:\d+(?::\d+)?: ", ""),
    (r", or add --force to leave it out", ", or go ahead without it"),
    (r" Add --force to go ahead\.", ""),
    (r"To bring in a new one: throwbook scene add NAME \S+", "Add a thing brings in a new one."),
    (r" `throwbook list` shows them all\.", ""),
    (r"Estimate it with `throwbook simulate`\.", "It can still be rolled."),
    (r"Set \S+[+-]=\d+ to .* to make it \d+\.", "Type the new number, without a sign."),
    (r" --count (\d+)", r" (\1 of them)"),
    (r" --dm (-?\d+)", r", DM \1"),
)
_PATH = r"\w+(?:\.\w+)*"
_NEEDS = re.compile(rf"\S+ needs ({_PATH}(?:(?:, and |, | and ){_PATH})*)(?:, which is not known)?\.(?: |$)")


def reworded(text: str) -> str:
    for pattern, wording in _REWORDINGS:
        text = re.sub(pattern, wording, text)
    return text


def _box(path: str) -> str:
    return in_words(path.replace(".", " "))


def assignments_in_words(text: str) -> str:
    """For the log and the notices, which tell of values as they would be typed."""
    parted = re.sub(rf"(=\S*[^\s,]) (?={_PATH}=)", r"\1, ", reworded(text))
    return re.sub(rf"({_PATH})=", lambda found: f"{_box(found[1])}: ", parted)


def paths_needed(found: Problem) -> list[str]:
    """The inputs and fields that it asks for."""
    needs = _NEEDS.match(found.message) if found.code == "missing-input" else None
    return re.split(", and |, | and ", needs[1]) if needs else []


def asking_for(paths: list[str]) -> str:
    return f"Fill in {listed([capitalised(_box(path)) for path in paths], 'and')}."
