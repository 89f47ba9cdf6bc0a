"""Tries a roll under the house rule, keeps it as an example, and packs the two for a friend."""

import base64
from collections.abc import Sequence

from throwbook.api.at_hand import Draft, Location, location_of
from throwbook.api.loading import PackName, check, load
from throwbook.api.playing import Inputs, new_seed
from throwbook.api.ruleset import Ruleset
from throwbook.api.taking_part import gap_notices, names_taking_part, refuse_gaps
from throwbook.base.words import counted
from throwbook.editor.keeping_examples import Made, keep_example
from throwbook.editor.packing import packed
from throwbook.present.trace_lines import roll_lines
from throwbook.scene.contents import Contents
from throwbook.web.desk import Desk
from throwbook.web.house_rules import examples_beside
from throwbook.web.play_actions import OneRoll, one_roll
from throwbook.web.replies import styled
from throwbook.web.requests import Asked
from throwbook.web.workbench_editing import document, with_draft
from throwbook.web.workbench_replies import Download, Kept, Tried


def _drafted_roll(contents: Contents | None, ruleset: Ruleset, rule: str, inputs: Inputs) -> OneRoll:
    one = one_roll(contents, rule, inputs)
    refuse_gaps(one.things, names_taking_part(ruleset, rule, one.inputs, one.things), "the rules with this text")
    return one


def try_roll(desk: Desk, asked: Asked) -> Tried:
    """Nothing in the scene changes."""
    ruleset = with_draft(desk, document(desk, asked))
    rule = asked.text("rule")
    inputs, things, _ = _drafted_roll(desk.view(ruleset), ruleset, rule, asked.inputs)
    rolled = ruleset.roll(rule, inputs, seed=new_seed(), dm=asked.dm, things=things)
    lines = [*roll_lines(rolled)[2:], *([notice] for notice in gap_notices(None, things))]
    return {"headline": rolled.headline, "trace": styled(lines), "dice": rolled.dice}


def keep(desk: Desk, asked: Asked) -> Kept:
    written, path = document(desk, asked), desk.house_rules.path(asked.text("name"))
    ruleset, file = with_draft(desk, written), examples_beside(path)
    ticked = {str(each.path) for each in desk.overlays} - {str(path.resolve())}
    also = [pack for pack in ruleset.packs if pack.path in ticked]
    contents = desk.view(ruleset)
    inputs, things, _ = _drafted_roll(contents, ruleset, rule := asked.text("rule"), asked.inputs)
    typed = {path: ",".join(map(str, each)) if isinstance(each, list) else str(each) for path, each in inputs.items()}
    scene = contents.written if contents else {}
    keep_example(file, ruleset, Made(rule, typed, asked.dice or [], asked.dm, scene, things), also)
    return {"file": file.name}


def download(desk: Desk, asked: Asked) -> Download:
    done = packed(*draft_and_needs(desk, asked), asked.text("version", "").strip() or None)
    data = base64.b64encode(done.data).decode()
    told = f"{done.file_name} is checked" + f", and passed {counted(done.examples, 'example')}" * bool(done.examples)
    return {"file": done.file_name, "base64": data, "told": [f"{told}.", *done.notices]}


def draft_and_needs(desk: Desk, asked: Asked) -> tuple[Draft, list[Location]]:
    path, text, among = document(desk, asked)
    draft = Draft(path, text)
    return draft, _needed(draft, desk.base, among)


def _needed(draft: Draft, base: list[Location], in_use: Sequence[PackName]) -> list[Location]:
    """The base, and those of the other packs that the house rule cannot do without."""

    def stands_on(others: Sequence[Location]) -> bool:
        return all(found.severity != "error" for found in check(draft, rules=[*base, *others]))

    if stands_on([]):
        return base
    in_base = {pack.path for pack in load(*base).packs}
    needed = [location_of(pack) for pack in load(*in_use).packs if pack.path not in in_base]
    # From the top, since a pack may be wanted only for one that it brings along.
    for pack in needed[::-1]:
        if stands_on(fewer := [each for each in needed if each != pack]):
            needed = fewer
    return [*base, *needed]
