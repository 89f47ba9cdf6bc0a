"""Describes a scene's cards and log for the page."""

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
from throwbook.scene.repeating import last_roll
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
    notices: list[str]
    """Of the inputs that are not repeated."""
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
    marked = history.marked(scene.log())
    return {"log": [_logged(*each) for each in islice(marked, count)], "earlier": next(marked, None) is not None}


def _as_typed(value: Input) -> str:
    if isinstance(value, dict):
        return _as_typed(value.get("is"))
    return ", ".join(map(_as_typed, value)) if isinstance(value, list) else "" if value is None else as_text(value)


def _last_roll(scene: Scene, contents: Contents) -> LastRoll | None:
    if not (last := last_roll(scene.log(), contents)):
        return None
    inputs, notices = last.inputs_now({})
    return {
        "rule": last.rule,
        "inputs": {key: _as_typed(value) for key, value in inputs.items()},
        "presets": [key for key, value in inputs.items() if isinstance(value, dict)],
        "notices": [assignments_in_words(notice) for notice in notices],
        "dm": last.entry.get("dm", 0),
        "entry": _logged(last.entry, last.undone),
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
