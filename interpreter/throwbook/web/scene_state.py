"""Describes a scene's cards and log for the page."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NotRequired, TypedDict

from throwbook.api.playing import Input
from throwbook.api.telling import typed_fields
from throwbook.base.data import JsonObject
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import as_text, capitalised, in_words
from throwbook.scene import glance, history
from throwbook.scene.contents import Contents
from throwbook.scene.entries import Entry
from throwbook.scene.scene import Scene
from throwbook.web.page_words import assignments_in_words, reworded

LOG_ENTRIES = 30


class Logged(TypedDict):
    number: int
    action: str
    account: str
    """Who did what to whom."""
    lines: list[str]
    undone: bool


class Log(TypedDict):
    log: list[Logged]
    earlier: bool
    """Whether there is more."""


class LastRoll(TypedDict):
    rule: str
    inputs: dict[str, str]
    presets: list[str]
    """The inputs that name a preset, although a card has that name by now."""
    dm: int
    entry: Logged


class ThingCard(glance.Card):
    values: dict[str, str]
    inside: list[glance.Held]


class SceneState(Log):
    file: str | None
    cards: list[ThingCard]
    notices: list[str]
    problems: list[JsonObject]
    undo: NotRequired[bool]
    redo: NotRequired[bool]
    last: NotRequired[LastRoll]


def _marked(entries: Iterable[Entry]) -> Iterator[tuple[Entry, bool]]:
    """Latest first, each with whether it stands undone."""
    undos = 0
    for entry in entries:
        if entry["action"] in ("undo", "redo"):
            undos += 1 if entry["action"] == "undo" else -1
            yield entry, False
        elif entry["action"] == history.RENAME:
            yield entry, False
        else:
            yield entry, undos > 0
            undos = max(undos - 1, 0)


def account_of(entry: Entry) -> str:
    if entry["action"] != "roll":
        return capitalised(assignments_in_words(entry["summary"]))
    account = str(entry.get("account") or capitalised(in_words(entry["summary"].partition(" ")[0])))
    return f"{account}, DM {dm:+}" if isinstance(dm := entry.get("dm"), int) and dm else account


def _logged(entry: Entry, undone: bool) -> Logged:
    return {
        "number": entry["number"],
        "action": entry["action"],
        "account": account_of(entry),
        "lines": [assignments_in_words(str(line)) for line in entry["lines"]],
        "undone": undone,
    }


def latest_entries(scene: Scene, count: int) -> Log:
    marked = _marked(scene.log())
    return {"log": [_logged(*each) for each in islice(marked, count)], "earlier": next(marked, None) is not None}


def _as_typed(value: Input) -> str:
    if isinstance(value, dict):
        return _as_typed(value.get("is"))
    return ", ".join(map(_as_typed, value)) if isinstance(value, list) else "" if value is None else as_text(value)


def _last_roll(scene: Scene, contents: Contents) -> LastRoll | None:
    last = scene.last_roll(view=contents)
    marked = last and next((each for each in _marked(scene.log()) if each[0]["action"] == "roll"), None)
    if not last or not marked:
        return None
    return {
        "rule": last.rule,
        "inputs": {key: _as_typed(value) for key, value in last.inputs.items()},
        "presets": [key for key, value in last.inputs.items() if isinstance(value, dict)],
        "dm": marked[0].get("dm", 0),
        "entry": _logged(*marked),
    }


def scene_state(scene: Scene, file: str | None) -> SceneState:
    found: SceneState = {"file": file, "cards": [], "log": [], "earlier": False, "notices": [], "problems": []}
    try:
        contents, log = scene.view(), latest_entries(scene, LOG_ENTRIES)
        found["log"], found["earlier"] = log["log"], log["earlier"]
        for card in glance.cards(contents):
            thing = contents.named(card["name"])[0]
            values = typed_fields(contents.ruleset, thing, card["name"])
            found["cards"].append({**card, "values": values, "inside": glance.held_by(contents, thing)})
        found["notices"] = [reworded(each) for each in contents.notices if each not in contents.ruleset.notices]
        found["undo"], found["redo"] = scene.can("undo"), scene.can("redo")
        if last := _last_roll(scene, contents):
            found["last"] = last
    except ThrowbookError as error:
        found["problems"] = [each.as_json() for each in error.problems]
    return found
