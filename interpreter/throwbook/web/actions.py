"""What the page can ask for, through the same API as the command line."""

from collections.abc import Callable
from itertools import islice

from throwbook.api import comparing, outcomes
from throwbook.api.at_hand import Draft
from throwbook.api.loading import check, load
from throwbook.api.notices import ByDefault
from throwbook.api.playing import OutOfDice, Plain, Question, Things, new_seed, rule_and_inputs
from throwbook.api.ruleset import Ruleset
from throwbook.api.telling import typed_fields
from throwbook.base.data import JsonObject
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import as_text
from throwbook.present.definition_lines import change_lines, definition_lines
from throwbook.present.odds_lines import percent, points
from throwbook.present.text import Line
from throwbook.present.trace_lines import roll_lines, trace_lines
from throwbook.scene import glance
from throwbook.web import forms, pack_actions, replies, workbench_files
from throwbook.web.desk import Desk
from throwbook.web.replies import styled
from throwbook.web.requests import Asked

_LOG_ENTRIES = 30
_MOST_BARS = 200


def _things(desk: Desk, ruleset: Ruleset | None = None) -> Things | None:
    return desk.scene().view(ruleset).things if desk.scene_path else None


def stamp(desk: Desk, asked: Asked) -> replies.Stamp:
    return {"stamp": desk.stamp()}


def state(desk: Desk, asked: Asked) -> replies.State:
    current, ruleset = desk.stamp(), desk.ruleset()
    return {
        "stamp": current,
        "rules": forms.rule_forms(ruleset, in_scene=bool(desk.scene_path)),
        "kinds": forms.kind_forms(ruleset),
        "title": ruleset.title,
        "notices": ruleset.notices,
        "broken": [found.as_json() for found in desk.problems],
        "variants": [
            {
                "name": pack.name,
                "label": pack.label,
                "title": pack.title,
                "description": pack.description,
                "provenance": pack.provenance,
                "on": on,
            }
            for pack, on in desk.variants()
        ],
        "files": desk.house_rules.names(),
        "folder": str(desk.folder.resolve()),
        "scene": _scene(desk) if desk.scene_path else None,
    }


def _scene(desk: Desk) -> replies.SceneState:
    scene = desk.scene()
    found: replies.SceneState = {"file": desk.scene_path, "cards": [], "log": [], "notices": [], "problems": []}
    try:
        contents, last = scene.view(), scene.last_roll()
        found["log"] = [
            {"number": each["number"], "summary": each["summary"], "lines": each["lines"], "action": each["action"]}
            for each in islice(scene.log(), _LOG_ENTRIES)
        ]
        found["cards"] = [
            {**card, "values": typed_fields(contents.named(card["name"])[0])} for card in glance.cards(contents)
        ]
        found["notices"] = [notice for notice in contents.notices if notice not in contents.ruleset.notices]
        found["undo"], found["redo"] = scene.can("undo"), scene.can("redo")
        if last:
            found["last"] = {"rule": last[0], "inputs": {key: as_text(value) for key, value in last[1].items()}}
    except ThrowbookError as error:
        found["problems"] = [each.as_json() for each in error.problems]
    return found


def fields(desk: Desk, asked: Asked) -> replies.Fields:
    return {"fields": forms.unfolded(desk.ruleset(), asked.text("rule"), asked.inputs, _things(desk))}


def rule_text(desk: Desk, asked: Asked) -> replies.RuleText:
    ruleset = desk.ruleset()
    return {"lines": styled(definition_lines(ruleset, ruleset.rule(asked.text("rule"))))}


def odds(desk: Desk, asked: Asked) -> replies.Chart:
    of = asked.text("of", "") or None
    found = desk.ruleset().odds(asked.text("rule"), asked.inputs, of=of, dm=asked.dm, things=_things(desk))
    chances, labels = outcomes.chances_in(found), outcomes.labels([found])
    return {
        "bars": [
            {"label": labels[outcome], "share": float(each), "percent": percent(each), "exact": str(each)}
            for outcome, each in islice(chances.items(), _MOST_BARS)
        ],
        "more": max(len(chances) - _MOST_BARS, 0),
        "mean": None if found.mean is None else f"{float(found.mean):.2f}",
        "notices": [notice.fact if isinstance(notice, ByDefault) else notice for notice in found.notices],
    }


class _Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


def roll(desk: Desk, asked: Asked) -> replies.Rolled | replies.NextDice | replies.NextQuestion:
    """Too few dice or answers is no fault: the reply says what comes next, and nothing has happened."""
    dice, answers = asked.dice, iter(asked.answers)
    seed = None if dice is not None else new_seed() if asked.seed is None else asked.seed

    def answer(question: Question) -> Plain:
        if (typed := next(answers, None)) is None:
            raise _Unanswered(question)
        return typed.strip() or question.default

    rule, inputs, dm = asked.text("rule"), asked.inputs, asked.dm
    try:
        if desk.scene_path:
            rolled = desk.scene().roll(rule, inputs, dice=dice, seed=seed, dm=dm, answers=answer)[0]
        else:
            rolled = desk.ruleset().roll(rule, inputs, dice=dice, seed=seed, dm=dm, answers=answer)
    except _Unanswered as stop:
        return {"question": _answer_wanted(stop.question), "seed": seed}
    except ThrowbookError as error:
        if not isinstance(error.__cause__, OutOfDice):
            raise
        next_ = error.__cause__.wanted
        return {
            "next": {"count": next_.dice, "purpose": next_.purpose, "allowed": next_.allowed, "digits": next_.digits}
        }
    notices: list[Line] = [[(notice, "warn")] for notice in rolled.notices]
    return {
        "headline": rolled.headline,
        "seed": rolled.seed,
        "trace": styled([*roll_lines(rolled)[2:], *notices]),
        "detail": styled([*roll_lines(rolled, True)[2:], *notices]),
    }


def _answer_wanted(question: Question) -> replies.AnswerWanted:
    so_far = styled(trace_lines(question.so_far))
    return {"text": question.text, "default": as_text(question.default), "choices": question.choices, "so_far": so_far}


def _comparison(desk: Desk, before: Ruleset, after: Ruleset, asked: Asked) -> replies.Comparison:
    shifts, why_not = list[comparing.Shift](), ""
    try:
        if words := asked.text("roll", "").split():
            query = comparing.Query(*rule_and_inputs(words[0], words[1:]), asked.text("of", "") or None)
            shifts = comparing.shifts(*pack_actions.both_odds(before, after, query, lambda side: _things(desk, side)))
    except ThrowbookError as error:
        why_not = error.problems[0].message
    bars: list[replies.ShiftBars] = [
        {
            "label": label,
            "before": (float(was), percent(was)),
            "after": (float(now), percent(now)),
            "change": points(now - was),
        }
        for label, was, now in shifts[:_MOST_BARS]
    ]
    changes = styled(change_lines(comparing.changes(before, after)))
    return {"changes": changes, "notices": after.notices, "shifts": bars, "why_not": why_not}


def compare(desk: Desk, asked: Asked) -> replies.Comparison:
    return _comparison(desk, *pack_actions.sides(desk, asked), asked)


def try_draft(desk: Desk, asked: Asked) -> replies.Comparison:
    """A house rule as it is being typed, on top of everything else in use."""
    path = desk.house_rules.path(asked.text("name"))
    draft = Draft(str(path), asked.text("text"))
    beneath = [each for each in (*desk.base, *desk.overlays) if each.path != path.resolve()]
    problems = check(draft, rules=beneath)
    listed: list[JsonObject] = [
        {**found.as_json(), "own": found.place is not None and found.place.file == draft.path} for found in problems
    ]
    if any(found.severity == "error" for found in problems):
        return {"problems_found": listed}
    return {**_comparison(desk, load(*beneath), load(*beneath, draft), asked), "problems_found": listed}


def _doing(work: Callable[[Desk, Asked], object]) -> Callable[[Desk, Asked], replies.Stamp]:
    """For a change, which the page sees by asking for the state."""

    def act(desk: Desk, asked: Asked) -> replies.Stamp:
        work(desk, asked)
        return stamp(desk, asked)

    return act


ACTIONS: dict[str, Callable[[Desk, Asked], replies.Reply]] = {
    "stamp": stamp,
    "state": state,
    "fields": fields,
    "rule_text": rule_text,
    "odds": odds,
    "roll": roll,
    "compare": compare,
    "try_draft": try_draft,
    "open_file": workbench_files.open_file,
    "save_file": workbench_files.save_file,
    "use_file": workbench_files.use_file,
    "rename_file": workbench_files.rename_file,
    "delete_file": workbench_files.delete_file,
    "tick": _doing(lambda desk, asked: desk.tick(asked.text("label"), asked.flag("on"))),
    "start_scene": _doing(lambda desk, _: desk.start_scene()),
    "add": _doing(lambda desk, asked: desk.scene().add(asked.text("name"), asked.text("is"), asked.inputs)),
    "set": _doing(lambda desk, asked: desk.scene().set(asked.inputs)),
    "remove": _doing(lambda desk, asked: desk.scene().remove(asked.text("name"))),
    "undo": _doing(lambda desk, asked: desk.scene().undo(asked.flag("force", False))),
    "redo": _doing(lambda desk, asked: desk.scene().redo(asked.flag("force", False))),
}
SLOW = ("odds", "compare", "try_draft")
"""These wait their turn apart from the rest, so that a hard question never holds up a roll."""
