"""Tells how a house rule's examples do, and records one anew or drops it."""

import os
from pathlib import Path

from throwbook.api import at_hand
from throwbook.api.loading import locate
from throwbook.api.testing import Findings, Verdict, run_examples
from throwbook.base.problems import fail
from throwbook.editor.keeping_examples import drop_example, record_example, rolled_anew
from throwbook.editor.packing import requirable
from throwbook.scene.entries import as_typed
from throwbook.web.desk import Desk
from throwbook.web.house_rules import examples_beside, version_of
from throwbook.web.page_words import assignments_in_words
from throwbook.web.requests import Asked
from throwbook.web.workbench_editing import number
from throwbook.web.workbench_replies import ExampleData, Examples
from throwbook.web.workbench_sharing import draft_and_needs


def examples(desk: Desk, asked: Asked) -> Examples:
    if not (version := _file(desk, asked)[1]):
        return {"examples": [], "version": ""}
    findings = _findings(desk, asked)
    found: list[ExampleData] = [
        {
            "name": verdict.example.name,
            "roll": _roll_in_words(verdict),
            "fault": verdict.fault,
            "recordable": bool(verdict.fault and rolled_anew(findings, verdict.example)),
        }
        for verdict in findings.verdicts
    ]
    return {"examples": found, "version": version}


def record(desk: Desk, asked: Asked) -> None:
    path, place, findings = _chosen(desk, asked)
    rolled = rolled_anew(findings, findings.verdicts[place].example)
    record_example(path, place, rolled or fail("bad-input", "That example cannot be rolled as the rules now stand."))


def drop(desk: Desk, asked: Asked) -> None:
    drop_example(*_chosen(desk, asked)[:2])


def _file(desk: Desk, asked: Asked) -> tuple[Path, str]:
    """With its version, which is empty if there is no such file."""
    path = examples_beside(desk.house_rules.path(asked.text("name")))
    return path, version_of(at_hand.read_file(path, path.name)) if os.path.exists(path) else ""


def _findings(desk: Desk, asked: Asked) -> Findings:
    """Just as Download tests them."""
    draft, needs = draft_and_needs(desk, asked)
    return run_examples([draft], requirable(needs, locate([draft])[0]))


def _chosen(desk: Desk, asked: Asked) -> tuple[Path, int, Findings]:
    (path, version), place, findings = _file(desk, asked), number(asked, "place"), _findings(desk, asked)
    if version != asked.text("version") or not 0 <= place < len(findings.verdicts):
        fail("would-overwrite", f"{path.name} is not as this page last saw it, and was left as it is.")
    return path, place, findings


def _roll_in_words(verdict: Verdict) -> str:
    example = verdict.example
    dm, dice = [f"--dm {example.dm}"] * bool(example.dm), " ".join(map(str, example.dice or ()))
    words = assignments_in_words(" ".join([*as_typed(example.inputs), *dm]))
    return "; ".join(filter(None, [words.lstrip(", "), dice and f"dice {dice}"]))
