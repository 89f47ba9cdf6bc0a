"""What the page can ask for, as plain data in and out, through the same API as the command line."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import Any

from throwbook.api import comparing
from throwbook.api.loading import check, load
from throwbook.api.ruleset import Ruleset, Things
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.tree import Node, only
from throwbook.packs.files import Draft
from throwbook.present.definition_lines import change_lines, definition_lines
from throwbook.present.odds_lines import percent, points
from throwbook.present.text import Line, harmless
from throwbook.present.trace_lines import roll_lines
from throwbook.runtime.dice import OutOfDice, new_seed
from throwbook.runtime.things import Thing, as_text
from throwbook.runtime.typed_values import faces_from, inputs_from, whole_number
from throwbook.scene import glance
from throwbook.scene.contents import Contents
from throwbook.web import forms
from throwbook.web.desk import Desk

_LOG_ENTRIES = 30
_MOST_BARS = 200


def _field(request: Node, key: str, type_: type, default: Any = None) -> Any:
    value = request.get(key, default)
    return value if isinstance(value, type_) else fail("bad-input", f"The request lacks {key}.")


def _inputs(request: Node, key: str = "inputs") -> dict[str, str]:
    given = _field(request, key, dict, {})
    if not all(isinstance(value, str) for value in given.values()):
        fail("bad-input", "Inputs are text.")
    return {**given, **inputs_from(_field(request, "words", str, "").split())}


def _dm(request: Node) -> int:
    number = whole_number(request.get("dm") or 0)
    return number if number is not None else fail("bad-input", "Your own DM is a whole number, such as -2.")


def _spans(lines: Iterable[Line]) -> list[list[tuple[str, str]]]:
    return [
        [(harmless(span), "") if isinstance(span, str) else (harmless(span[0]), span[1]) for span in line]
        for line in lines
    ]


def _things(desk: Desk, ruleset: Ruleset | None = None) -> Things | None:
    return desk.scene().view(ruleset).things if desk.scene_path else None


def stamp(desk: Desk, request: Node) -> Node:
    return {"stamp": desk.stamp()}


def state(desk: Desk, request: Node) -> Node:
    current, ruleset = desk.stamp(), desk.ruleset()
    shown = ("name", "label", "title", "description", "provenance", "on")
    return {
        "stamp": current,
        **forms.catalogue(ruleset),
        "title": ruleset.title,
        "notices": ruleset.notices,
        "broken": [found.as_json() for found in desk.problems],
        "variants": [only(pack, *shown) for pack in desk.variants()],
        "unkept": desk.differs_from_scene,
        "files": desk.house_rules(),
        "scene": _scene(desk) if desk.scene_path else None,
    }


def _scene(desk: Desk) -> Node:
    scene = desk.scene()
    try:
        contents, last = scene.view(), scene.last_roll()
        log = [only(entry, "number", "summary", "lines", "action") for entry in islice(scene.log(), _LOG_ENTRIES)]
        cards = [
            {**card, "values": _values(thing)}
            for card, thing in zip(glance.cards(contents), contents.things.values(), strict=True)
        ]
        notices = [notice for notice in contents.notices if notice not in contents.ruleset.notices]
        facts = {
            "undo": scene.can("undo"),
            "redo": scene.can("redo"),
            "last": last and {"rule": last[0], "inputs": {key: as_text(value) for key, value in last[1].items()}},
        }
        return {"file": desk.scene_path, "cards": cards, "log": log, "notices": notices, "problems": [], **facts}
    except ThrowbookError as error:
        return {
            "file": desk.scene_path,
            "cards": [],
            "log": [],
            "notices": [],
            "problems": [found.as_json() for found in error.problems],
        }


def _values(thing: Thing) -> dict[str, str]:
    """Its fields as a form shows them."""

    def text(value: Any) -> str:
        if isinstance(value, tuple):
            return (
                str(len(value))
                if any(isinstance(each, Thing) and not each.name for each in value)
                else ", ".join(map(text, value))
            )
        return value.name if isinstance(value, Thing) else "" if value is None else as_text(value)

    keyed = {name: value for name, value in thing.fields.items() if isinstance(value, Thing) and not value.kind}
    entries = {f"{name}.{key}": text(entry) for name, value in keyed.items() for key, entry in value.fields.items()}
    return {**{name: text(value) for name, value in thing.fields.items() if name not in keyed}, **entries}


def fields(desk: Desk, request: Node) -> Node:
    return {
        "fields": forms.telling_fields(desk.ruleset(), _field(request, "rule", str), _inputs(request), _things(desk))
    }


def rule_text(desk: Desk, request: Node) -> Node:
    ruleset = desk.ruleset()
    return {"lines": _spans(definition_lines(ruleset, ruleset.rule(_field(request, "rule", str))))}


def odds(desk: Desk, request: Node) -> Node:
    rule, of = _field(request, "rule", str), _field(request, "of", str, "") or None
    found = desk.ruleset().odds(rule, _inputs(request), of=of, dm=_dm(request), things=_things(desk))
    chances = comparing.outcomes(found)
    bars = [
        {"label": label, "share": float(each), "percent": percent(each), "exact": str(each)}
        for label, each in chances.items()
    ]
    return {
        "bars": bars[:_MOST_BARS],
        "more": len(bars[_MOST_BARS:]),
        "mean": None if found.mean is None else f"{float(found.mean):.2f}",
    }


def roll(desk: Desk, request: Node) -> Node:
    """With `dice`, too few of them is no fault: the answer says which to throw next, and nothing has happened."""
    rule, inputs = _field(request, "rule", str), _inputs(request)
    dice = faces_from(_field(request, "dice", list)) if "dice" in request else None
    options: Node = {"dice": dice, "seed": new_seed() if dice is None else None, "dm": _dm(request)}
    try:
        rolled = (
            desk.scene().roll(rule, inputs, **options)[0]
            if desk.scene_path
            else desk.ruleset().roll(rule, inputs, **options)
        )
    except ThrowbookError as error:
        if isinstance(wanted := error.__cause__, OutOfDice):
            return {"next": {"count": wanted.short, "sides": wanted.sides, "purpose": wanted.purpose}}
        raise
    return {
        "headline": rolled.headline,
        "seed": rolled.seed,
        "trace": _spans(roll_lines(rolled)[2:]),
        "detail": _spans(roll_lines(rolled, True)[2:]),
    }


def _comparison(desk: Desk, before: Ruleset, after: Ruleset, request: Node) -> Node:
    changes = _spans(change_lines(comparing.changes(before, after)))
    words = _field(request, "roll", str, "").split()
    answer: Node = {"changes": changes, "notices": after.notices, "shifts": [], "why_not": ""}
    try:
        if words:
            of = _field(request, "of", str, "") or None
            old, new = comparing.both_odds(
                before, after, words[0], inputs_from(words[1:]), lambda side: _things(desk, side), of=of
            )
            for label, was, now in comparing.shifts(old, new)[:_MOST_BARS]:
                sides = {"before": (float(was), percent(was)), "after": (float(now), percent(now))}
                answer["shifts"].append({"label": label, **sides, "change": points(now - was)})
    except ThrowbookError as error:
        answer["why_not"] = error.problems[0].message
    return answer


def compare(desk: Desk, request: Node) -> Node:
    return _comparison(desk, load(*desk.base), desk.ruleset(), request)


def try_draft(desk: Desk, request: Node) -> Node:
    """A house rule as it is being typed, on top of everything else in use."""
    path = desk.house_rule_path(_field(request, "name", str))
    draft = Draft(str(path), _field(request, "text", str))
    beneath = [each for each in (*desk.base, *desk.overlays) if each.path != path.resolve()]
    problems = check(draft, rules=beneath)
    listed = [
        {**found.as_json(), "own": found.place is not None and found.place.file == draft.path} for found in problems
    ]
    if any(found.severity == "error" for found in problems):
        return {"problems_found": listed}
    return {"problems_found": listed, **_comparison(desk, load(*beneath), load(*beneath, draft), request)}


def open_file(desk: Desk, request: Node) -> Node:
    return dict(zip(("text", "version"), desk.read_house_rule(_field(request, "name", str)), strict=True))


def save_file(desk: Desk, request: Node) -> Node:
    return {"version": desk.save_house_rule(*(_field(request, key, str) for key in ("name", "text", "version")))}


def _doing(work: Callable[[Desk, Node], Node | tuple[Node, Contents] | None]) -> Callable[[Desk, Node], Node]:
    def act(desk: Desk, request: Node) -> Node:
        done = work(desk, request)
        return only(done[0] if isinstance(done, tuple) else done or {}, "summary", "lines")

    return act


ACTIONS: dict[str, Callable[[Desk, Node], Node]] = {
    **{
        each.__name__: each
        for each in (stamp, state, fields, rule_text, odds, roll, compare, try_draft, open_file, save_file)
    },
    "tick": _doing(lambda desk, request: desk.tick(_field(request, "label", str), _field(request, "on", bool))),
    "keep_packs": _doing(lambda desk, _: desk.keep_packs()),
    "start_scene": _doing(lambda desk, _: desk.start_scene()),
    "add": _doing(
        lambda desk, request: desk.scene().add(
            _field(request, "name", str), _field(request, "is", str), _inputs(request)
        )
    ),
    "set": _doing(lambda desk, request: desk.scene().set(_inputs(request))),
    "remove": _doing(lambda desk, request: desk.scene().remove(_field(request, "name", str))),
    "undo": _doing(lambda desk, request: desk.scene().undo(_field(request, "force", bool, False))),
    "redo": _doing(lambda desk, request: desk.scene().redo(_field(request, "force", bool, False))),
}
SLOW = ("odds", "compare", "try_draft")
"""These wait their turn apart from the rest, so that a hard question never holds up a roll."""
