"""What the page can ask for, through the same API as the command line."""

from collections.abc import Callable
from functools import cache

from throwbook.api import comparing, telling
from throwbook.api.playing import Things, rule_and_inputs
from throwbook.api.ruleset import Ruleset
from throwbook.api.taking_part import gap_notices
from throwbook.base.problems import ThrowbookError
from throwbook.present.definition_lines import change_lines
from throwbook.present.odds_lines import percent, points
from throwbook.scene.scene import example_scenes
from throwbook.web import (
    forms,
    pack_actions,
    page_words,
    play_actions,
    replies,
    workbench_editing,
    workbench_examples,
    workbench_files,
    workbench_pointing,
    workbench_sharing,
)
from throwbook.web.desk import Desk
from throwbook.web.odds_chart import MOST_BARS
from throwbook.web.play_actions import one_roll, pointing_at_boxes
from throwbook.web.replies import styled
from throwbook.web.requests import Asked
from throwbook.web.scene_state import scene_state


def stamp(desk: Desk, asked: Asked) -> replies.Stamp:
    return {"stamp": desk.stamp()}


def state(desk: Desk, asked: Asked) -> replies.State:
    current, ruleset = desk.stamp(), desk.ruleset()
    scene = scene_state(desk.scene(), desk.scene_path) if desk.scene_path else None
    names = [name for card in (scene["cards"] if scene else ()) for name in (card["name"], *card["groups"])]
    return {
        "stamp": current,
        "rules": forms.rule_forms(ruleset, in_scene=bool(desk.scene_path)),
        "kinds": forms.kind_forms(ruleset, names),
        "title": ruleset.title,
        "notices": ruleset.notices,
        "broken": [found.as_json() for found in desk.problems],
        "left_out": desk.left_out,
        "variants": [{"label": pack.label, "on": on} for pack, on in desk.variants()],
        "files": desk.house_rules.names(),
        "folder": str(desk.folder.resolve()),
        "scene": scene,
        "examples": list(example_scenes()),
    }


def _comparison(desk: Desk, before: Ruleset, after: Ruleset, asked: Asked) -> replies.Comparison:
    shifts, why_not, notices, view = list[comparing.Shift](), "", list[str](), cache(desk.view)
    filled: dict[str, str] = {}

    def things(side: Ruleset) -> Things | None:
        return contents.things if (contents := view(side)) else None

    try:
        if words := asked.text("roll", "").split():
            rule, inputs = rule_and_inputs(words[0], words[1:])
            knowing = after if after.find(rule) else before
            inputs_of_one = one_roll(view(knowing), rule, inputs).inputs
            filled = telling.filled_in(knowing, rule, inputs_of_one, things(knowing))
            query = comparing.Query(rule, inputs_of_one, asked.text("of", "") or None, asked.dm)
            shifts = comparing.shifts(*pack_actions.both_odds(before, after, query, things))
            notices = gap_notices(things(before), things(after))
    except ThrowbookError as error:
        needs = page_words.paths_needed(found := error.problems[0])
        why_not = f"Under Play: {page_words.asking_for(needs)}" if needs else page_words.reworded(found.message)
    bars: list[replies.ShiftBars] = [
        {
            "label": label,
            "before": (float(was), percent(was)),
            "after": (float(now), percent(now)),
            "change": points(now - was),
        }
        for label, was, now in shifts[:MOST_BARS]
    ]
    notices += [each for each in (*before.notices, *after.notices) if each not in desk.ruleset().notices]
    changes = styled(change_lines(comparing.changes(before, after)))
    return {"changes": changes, "notices": notices, "shifts": bars, "why_not": why_not, "filled": filled}


def compare(desk: Desk, asked: Asked) -> replies.Comparison:
    return _comparison(desk, *pack_actions.sides(desk, asked), asked)


def try_draft(desk: Desk, asked: Asked) -> replies.Comparison:
    """A house rule as it is being typed, on top of everything else in use."""
    written = workbench_editing.document(desk, asked)
    before, after = workbench_editing.without_draft(desk, written), workbench_editing.with_draft(desk, written)
    return _comparison(desk, before, after, asked)


def _doing(work: Callable[[Desk, Asked], object]) -> Callable[[Desk, Asked], replies.Stamp]:
    """For a change, which the page sees by asking for the state."""

    def act(desk: Desk, asked: Asked) -> replies.Stamp:
        work(desk, asked)
        return stamp(desk, asked)

    return act


ACTIONS: dict[str, Callable[[Desk, Asked], replies.Reply]] = {
    "stamp": stamp,
    "state": state,
    "fields": play_actions.fields,
    "rule_text": play_actions.rule_text,
    "odds": pointing_at_boxes(play_actions.odds),
    "roll": pointing_at_boxes(play_actions.roll),
    "log": play_actions.log,
    "compare": compare,
    "try_draft": try_draft,
    "open_file": workbench_files.open_file,
    "save_file": workbench_files.save_file,
    "use_file": workbench_files.use_file,
    "rename_file": workbench_files.rename_file,
    "delete_file": workbench_files.delete_file,
    "restore_examples": _doing(workbench_files.restore_examples),
    "review": workbench_editing.review,
    "colours": workbench_editing.colours,
    "completions": workbench_editing.completions,
    "hover": workbench_editing.hover,
    "definition": workbench_editing.definition,
    "tidy": workbench_editing.tidy,
    "lay_out": workbench_pointing.lay_out,
    "amend": workbench_pointing.amend,
    "try_roll": workbench_sharing.try_roll,
    "keep_example": workbench_sharing.keep,
    "examples": workbench_examples.examples,
    "record_example": _doing(workbench_examples.record),
    "drop_example": _doing(workbench_examples.drop),
    "download": workbench_sharing.download,
    "tick": _doing(lambda desk, asked: desk.tick(asked.text("label"), asked.flag("on"))),
    "start_scene": _doing(play_actions.start_scene),
    "add": pointing_at_boxes(_doing(play_actions.add)),
    "set": pointing_at_boxes(_doing(lambda desk, asked: desk.scene().set(asked.inputs))),
    "remove": pointing_at_boxes(_doing(play_actions.remove)),
    "undo": pointing_at_boxes(_doing(lambda desk, asked: desk.scene().undo(force=asked.flag("force", False)))),
    "redo": pointing_at_boxes(_doing(lambda desk, asked: desk.scene().redo(force=asked.flag("force", False)))),
}
SLOW = ("odds", "compare", "try_draft", "review", "examples")
"""These wait their turn apart from the rest, so that a hard question never holds up a roll."""
