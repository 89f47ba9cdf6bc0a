"""Runs every check on the resolved definitions."""

import re
from collections.abc import Mapping

from throwbook.base.problems import Report
from throwbook.base.tree import Node, own_step, walk
from throwbook.compile.lints.endings import check_endings
from throwbook.compile.lints.tables import check_lookup, check_table
from throwbook.compile.lints.totals import Reckoner


def check(definitions: Mapping[str, Node], codes: Mapping[str, Node], report: Report) -> None:
    so_far = report.problems
    faulty = {(found.place.file, found.place.line) for found in so_far if found.place}
    reckoner = Reckoner(codes)
    used = {id_ for code in codes.values() for id_ in code["uses"]}
    # A line with a fault may be the one that was meant to use a name.
    excused = report.lost_words.union(*(re.findall(r"\w+", found.message.lower()) for found in so_far))
    for id_, code in codes.items():
        definition = definitions[id_]
        if definition.get("incomplete"):
            continue
        if code.get("rows"):
            check_lookup(definition, code["rows"], report)
        dice = own_step(code, "roll") or own_step(code, "throw")
        if dice and tuple(dice["at"][1:3]) not in faulty:
            reckoner.enter(code["steps"])
            if dice["do"] == "throw":
                _check_throw(definition, dice, reckoner, report)
            elif rows := own_step(code, "cases"):
                check_table(definition, dice, rows["cases"], reckoner, report)
        if not (faulty and any(tuple(node.get("at", ())[1:3]) in faulty for node in walk(definition))):
            _check_use(definition, code, definition["id"] in used or definition["name"].lower() in excused, report)
    check_endings(definitions, codes, report)


def _check_throw(definition: Node, throw: Node, reckoner: Reckoner, report: Report) -> None:
    total = reckoner.of(throw["dice"]).plus(reckoner.modifiers(throw))
    margin = total.plus(reckoner.of(throw["target"]).negated())
    margin = margin if throw["needs"] == "at least" else margin.negated()
    at = throw["at"] if "changed_by" in throw else definition.get("amended_by", [throw["at"]])[-1]
    if margin.high < 0:
        report.warn("never-succeeds", f"The throw of {definition['name']} can never succeed.", at)
    elif margin.low >= 0:
        report.warn("never-fails", f"The throw of {definition['name']} can never fail.", at)


def _check_use(definition: Node, code: Node, used: bool, report: Report) -> None:
    if definition["is"] == "value" and not used:
        report.warn("unused-value", f"Nothing uses the value {definition['name']}.", definition["at"])
    # A list of DMs offers its inputs to the overlays that add to it.
    for slot in code.get("unused", ()) if definition["is"] != "DMs" else ():
        unused = code["inputs"][slot - 1]
        report.warn("unused-input", f"{definition['name']} never uses its input {unused['name']}.", unused["at"])
