"""The inputs and dice of a roll, as they are written in a command, on the page and in an example."""

import re
from collections.abc import Iterable

from throwbook.base.problems import fail
from throwbook.base.words import whole_number


def rejoined(words: Iterable[str]) -> list[str]:
    """One word for each input. Spaces may stand around the = and after a comma."""
    groups: list[list[str]] = []
    for word in words:
        if groups and (word.startswith("=") or ("=" not in word and groups[-1][-1].endswith(("=", ",")))):
            groups[-1] += [word] if word else []
        else:
            groups.append([word])
    return ["".join(group) for group in groups]


def inputs_from(words: Iterable[str]) -> dict[str, str]:
    """From words such as `range=long`."""
    inputs: dict[str, str] = {}
    for word in rejoined(words):
        path, equals, value = word.partition("=")
        if not equals or not path.strip():
            fail("bad-input", f'An input is written name=value, and "{word[:60]}" is not.')
        if path.strip() in inputs:
            fail("bad-input", f"{path} is given twice.")
        inputs[path.strip()] = value.strip()
    return inputs


def faces_from(written: str | Iterable[object]) -> list[int]:
    """From `3,4,6`, `3 4 6`, `3+4` or a list."""
    faces = []
    for word in re.findall(r"[^\s,;+]+", written) if isinstance(written, str) else written:
        if (face := whole_number(word)) is None:
            fail("dice", f'Dice are given as their faces, as in 3,4,6, and "{str(word)[:60]}" is not one.')
        faces.append(face)
    return faces
