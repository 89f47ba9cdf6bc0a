"""The lines of a scene's log. They are plain dictionaries, as they are in the file."""

from datetime import datetime
from typing import NotRequired, TypeAlias, TypedDict

from throwbook.api.ruleset import Ruleset
from throwbook.base.data import JsonObject, Yaml
from throwbook.base.words import as_text
from throwbook.runtime.typed_values import Input, Inputs

LineEdit: TypeAlias = tuple[int, int, list[str]]
"""A stretch of lines, and what stood there before."""

Change = TypedDict(
    "Change", {"path": list[str | int], "from": "Yaml | None", "to": "Yaml | None", "within": NotRequired[str]}
)
"""A value that is absent is None. `within` is a digest of the list that the path goes through, as it was left."""


class Entry(TypedDict):
    number: int
    time: str
    action: str
    """One of new, add, set, remove, roll, packs, rename, undo and redo."""
    summary: str
    packs: list[str]
    notices: list[str]
    lines: list[str]

    # A roll
    rule: NotRequired[str]
    inputs: NotRequired[dict[str, Input]]
    echoed: NotRequired[list[str]]
    """Those of the inputs that only said what the scene says, and so give way to it at a repeat."""
    dm: NotRequired[int]
    dice: NotRequired[list[int]]
    seed: NotRequired[int | None]
    answers: NotRequired[list[JsonObject]]
    account: NotRequired[str]
    """Who did what to whom."""
    result: NotRequired[int | str]
    results: NotRequired[dict[str, int | str]]
    """In place of `result`, where each of several rolled."""

    # A rename
    renamed: NotRequired[list[Yaml]]
    """The pack's old name and its new one."""

    # An undo or a redo
    about: NotRequired[str]
    partial: NotRequired[bool]
    """It was forced, and some of the values had no place to go back to."""

    # What it takes to reverse it
    after: NotRequired[str]
    edits: NotRequired[list[LineEdit]]
    changes: NotRequired[list[Change]]


def new_entry(action: str, summary: str, ruleset: Ruleset) -> Entry:
    """It gets its number when it is committed."""
    return {
        "number": 0,
        "time": datetime.now().astimezone().isoformat(timespec="seconds"),
        "action": action,
        "summary": summary,
        "packs": [f"{pack.name} {pack.version}".strip() for pack in ruleset.packs],
        "notices": ruleset.notices,
        "lines": [],
    }


def packs_since_off(entry: Entry, ruleset: Ruleset) -> list[str]:
    """Those that were in force for an entry, and are not among these in any version."""
    names = [pack.name for pack in ruleset.packs]
    return [each for each in entry["packs"] if not any(f"{each} ".startswith(f"{name} ") for name in names)]


def as_typed(inputs: Inputs) -> list[str]:
    def text(value: Input) -> str:
        return ",".join(map(text, value)) if isinstance(value, (list, tuple)) else as_text(value)

    return [f"{path}={'' if value is None else text(value)}" for path, value in inputs.items()]
