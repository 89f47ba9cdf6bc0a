"""What the Play view asks for: a form's fields, the odds, rolls, and changes to the scene."""

from collections.abc import Callable
from itertools import islice
from typing import NamedTuple, TypeVar

from throwbook.api import describe, telling
from throwbook.api.playing import Input, Inputs, OutOfDice, Plain, Question, Things, new_seed
from throwbook.api.rolls import Roll
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import as_text
from throwbook.present.definition_lines import definition_lines
from throwbook.present.text import Line
from throwbook.present.trace_lines import lines_before, roll_lines
from throwbook.scene import rolling
from throwbook.scene.contents import Contents
from throwbook.scene.scene import Scene
from throwbook.web import forms, page_words, replies, scene_state
from throwbook.web.desk import NEW_SCENE, Desk
from throwbook.web.odds_chart import chart
from throwbook.web.replies import styled
from throwbook.web.requests import Asked

Answer = TypeVar("Answer")


def pointing_at_boxes(action: Callable[[Desk, Asked], Answer]) -> Callable[[Desk, Asked], Answer | replies.Faults]:
    """A fault is told in the page's terms, with the boxes that would mend it."""

    def act(desk: Desk, asked: Asked) -> Answer | replies.Faults:
        try:
            return action(desk, asked)
        except ThrowbookError as error:
            faults: replies.Faults = {"problems": [], "needs": []}
            ruleset, rule = desk.ruleset(), asked.text("rule", "")
            for found in error.problems:
                needs = page_words.paths_needed(found) if rule else []
                needs = [path for path in needs if describe.declared_at(ruleset, ruleset.routine(rule).inputs, path)]
                message = page_words.asking_for(needs) if needs else page_words.reworded(found.message)
                faults["problems"].append({"code": found.code, "message": message})
                faults["needs"] += needs
            return faults

    return act


class OneRoll(NamedTuple):
    inputs: Inputs
    things: Things | None
    notices: list[str]


def one_roll(contents: Contents | None, rule: str, inputs: Inputs) -> OneRoll:
    """Where a group is to roll in turn, its first member stands for it."""
    if not contents:
        return OneRoll(inputs, None, [])
    given: dict[str, Input] = contents.spelt_out(rule, inputs)
    key, members = rolling.several(contents, rule, inputs) or ("", [])
    if not members:
        return OneRoll(given, contents.things, [])
    notice = f"Each of the {len(members)} rolls in turn. These are the odds for {as_text(members[0])}."
    return OneRoll({**given, key: members[0]}, contents.things, [notice])


def fields(desk: Desk, asked: Asked) -> replies.Fields:
    ruleset, rule = desk.ruleset(), asked.text("rule")
    inputs, things, _ = one_roll(desk.view(), rule, asked.inputs)
    return {
        "fields": forms.unfolded(ruleset, rule, inputs, things, asked.texts("also")),
        "filled": telling.filled_in(ruleset, rule, inputs, things),
    }


def rule_text(desk: Desk, asked: Asked) -> replies.RuleText:
    ruleset, source = desk.ruleset(), asked.flag("source", False)
    lines = definition_lines(ruleset, ruleset.rule(asked.text("rule")), source=source, usage=False)
    # The first two lines give its title, which the form has, and its place, which goes with the source.
    return {"lines": styled(islice(lines, 0 if source else 2, None))}


def odds(desk: Desk, asked: Asked) -> replies.Chart:
    rule = asked.text("rule")
    inputs, things, notices = one_roll(desk.view(), rule, asked.inputs)
    found = chart(desk.ruleset(), rule, inputs, asked.text("of", "") or None, asked.dm, things)
    return {**found, "notices": [*notices, *found["notices"]]}


class _Unanswered(Exception):
    def __init__(self, question: Question) -> None:
        self.question = question


def roll(desk: Desk, asked: Asked) -> replies.Rolled | replies.NextDice | replies.NextQuestion:
    """Too few dice or answers is no fault: the reply says what comes next, and nothing has happened."""
    dice, answers = asked.dice, iter(asked.texts("answers"))
    seed = None if dice is not None else new_seed() if asked.seed is None else asked.seed

    def answer(question: Question) -> Plain:
        if (typed := next(answers, None)) is None:
            raise _Unanswered(question)
        return typed.strip() or question.default

    rule, inputs, dm = asked.text("rule"), asked.inputs, asked.dm
    try:
        if not desk.scene_path:
            return _rolled(desk.ruleset().roll(rule, inputs, dice=dice, seed=seed, dm=dm, answers=answer), [], None)
        played, contents = desk.scene().play(rule, inputs, dice=dice, seed=seed, dm=dm, answers=answer)
        notices = [each for each in contents.notices if each not in contents.ruleset.notices]
        entry = scene_state.latest_entries(desk.scene(), 1)["log"][0]
        return {**_rolled(played, notices, entry), "kept": contents.kept_inputs}
    except _Unanswered as stop:
        return {"question": _answer_wanted(stop.question), "seed": seed}
    except ThrowbookError as error:
        if not isinstance(error.__cause__, OutOfDice):
            raise
        return {"next": _dice_wanted(error.__cause__)}


def _rolled(played: Roll | rolling.Volley, notices: list[str], entry: scene_state.Logged | None) -> replies.Rolled:
    def lines(verbose: bool) -> replies.Styled:
        told = roll_lines(played, verbose) if isinstance(played, Roll) else played.lines(verbose)
        return styled([*told[2:], *warnings])

    notices = [*played.notices, *notices] if isinstance(played, Roll) else notices
    warnings: list[Line] = [[(page_words.assignments_in_words(notice), "warn")] for notice in notices]
    return {
        "headline": played.headline,
        "seed": played.seed,
        "trace": lines(False),
        "detail": lines(True),
        "entry": entry,
        "kept": [],
    }


def _dice_wanted(short: OutOfDice) -> replies.DiceWanted:
    wanted = short.wanted
    return {
        "count": wanted.dice,
        "purpose": wanted.purpose,
        "whose": short.things,
        "allowed": wanted.allowed,
        "digits": wanted.digits,
    }


def _answer_wanted(question: Question) -> replies.AnswerWanted:
    so_far = styled(lines_before(question))
    return {"text": question.text, "default": as_text(question.default), "choices": question.choices, "so_far": so_far}


def log(desk: Desk, asked: Asked) -> scene_state.Log:
    return scene_state.latest_entries(desk.scene(), asked.count or scene_state.LOG_ENTRIES)


def start_scene(desk: Desk, asked: Asked) -> None:
    if example := asked.text("example", ""):
        if desk.scene_path:
            fail("would-overwrite", "A scene is open already.")
        Scene.new(desk.folder / NEW_SCENE, rules=desk.base, overlays=desk.overlays, example=example)
    desk.start_scene()


def add(desk: Desk, asked: Asked) -> None:
    desk.scene().add(asked.text("name"), asked.text("is"), asked.inputs, asked.count)


def remove(desk: Desk, asked: Asked) -> None:
    desk.scene().remove(asked.text("name"), force=asked.flag("force", False))
