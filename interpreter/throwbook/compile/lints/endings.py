"""Finds the rules that lead back to themselves whatever the dice show."""

from collections import deque
from collections.abc import Mapping

from throwbook.base.problems import Report
from throwbook.base.tree import Node, walk


def check_endings(definitions: Mapping[str, Node], codes: Mapping[str, Node], report: Report) -> None:
    rules = {id_: code for id_, code in codes.items() if "steps" in code}
    ending = {"", *(id_ for id_ in rules if definitions[id_].get("incomplete"))}
    callers: dict[str, list[str]] = {}
    for id_, code in rules.items():
        for callee in code["calls"]:
            callers.setdefault(callee, []).append(id_)
    waiting, queued = deque(rules), set(rules)
    while waiting:
        id_ = waiting.popleft()
        queued.remove(id_)
        if id_ not in ending and any(_ways_out(rules[id_]["steps"], ending)):
            ending.add(id_)
            fresh = [caller for caller in callers.get(id_, ()) if caller not in queued]
            queued.update(fresh)
            waiting += fresh
    _report_loops({id_: code for id_, code in rules.items() if id_ not in ending}, definitions, report)


def _ways_out(steps: list[Node], ending: set[str]) -> tuple[bool, bool]:
    """Whether some way through leaves the rule, and whether some way reaches the next step."""
    leaves = False
    for step in steps:
        goes_on = True
        if step["do"] == "call":
            leaves |= step["rule"] in ending and "hand_on" in step
            goes_on = step["rule"] in ending and "hand_on" not in step
        elif step["do"] in ("result", "require"):
            leaves, goes_on = True, step["do"] == "require"
        elif step["do"] in ("if", "cases"):
            blocks = step.get("branches") or step["cases"]
            ways = [_ways_out(block["steps"], ending) for block in blocks]
            leaves |= any(way[0] for way in ways)
            goes_on = "test" in blocks[-1] or any(way[1] for way in ways)
        elif "steps" in step:
            inner = _ways_out(step["steps"], ending)
            leaves |= inner[0]
            always = step["do"] == "repeat" and step["count"]["op"] == "constant" and step["count"]["value"] > 0
            goes_on = inner[1] or not always
        if not goes_on:
            return leaves, False
    return leaves, True


def _report_loops(endless: Mapping[str, Node], definitions: Mapping[str, Node], report: Report) -> None:
    """One problem for each loop, and none for the rules that only lead into one."""
    seen: set[str] = set()
    for id_ in endless:
        trail: dict[str, Node] = {}
        while id_ not in seen:
            seen.add(id_)
            trail[id_] = next(step for step in walk(endless[id_]["steps"]) if step.get("rule") in endless)
            id_ = trail[id_]["rule"]
        if id_ in trail:
            loop = list(trail)[list(trail).index(id_) :]
            chain = " > ".join(definitions[each]["name"] for each in [*loop[:20], id_])
            places = [trail[each]["at"] for each in loop[:5]]
            report.error("never-ends", f"{definitions[id_]['name']} can never end: {chain}.", places[0], places[1:])
