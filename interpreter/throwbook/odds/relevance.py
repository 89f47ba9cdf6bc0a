"""Works backwards from a question to the steps and values that it can depend on.

A value is *live* at a step if something that matters may still read it. Live values are frame slots (numbers) and
field names (text). A field is live for every thing at once, except the fields that the question itself names, which
are *watched* on just their own things.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from throwbook.base.tree import Node, walk
from throwbook.runtime.program import Program

Live = frozenset[int | str]

ENTRIES = "#entries"
"""Stands for the entries of every keyed field."""
REFEREE = "#referee"
"""Whether the referee's DM has been used."""
_MORE = "#more"
"""Live while any step that matters is still to come, so that an early `result` matters too."""
_DICE = "#dice"
NOTHING: Live = frozenset()


class Reads:
    """What each expression reads. This depends on no question, so one serves a whole ruleset."""

    def __init__(self, codes: Mapping[str, Node]) -> None:
        self.codes = codes
        self._found: dict[int, Live] = {}

    def __call__(self, root: Any) -> Live:
        return self._all(root) - {_DICE}

    def rolls(self, root: Any) -> bool:
        return _DICE in self._all(root)

    def _all(self, root: Any) -> Live:
        if id(root) not in self._found:
            self._found[id(root)] = NOTHING.union(*map(self.of_one, walk(root)))
        return self._found[id(root)]

    def of_one(self, node: Node) -> Live:
        match node.get("op"):
            case "slot" | "case":
                return frozenset([node["slot"]])
            case "field":
                return frozenset([node["name"]])
            case "entry" | "count":
                return frozenset([ENTRIES])
            case "dice":
                return frozenset([_DICE])
            case "derived":
                return fields(self._all(self.codes[node["kind"]]["derived"][node["name"]]))
            case "value" | "lookup" | "DMs":
                return fields(self._all(self.codes[node["id"]]))
        return NOTHING

    def besides(self, root: Node, skipped: Callable[[Node], bool]) -> Live:
        """Leaves out the reading done by some nodes themselves."""
        return NOTHING.union(*(self.of_one(node) for node in walk(root) if not skipped(node))) - {_DICE}


def fields(live: Live) -> Live:
    return frozenset(item for item in live if isinstance(item, str) and item != _MORE)


@dataclass(slots=True)
class Planned:
    step: Node
    after: Live
    blocks: list[list["Planned"]] = field(default_factory=list)
    callee: "Plan | None" = None


@dataclass(slots=True, eq=False)
class Plan:
    """One rule, cut down to what matters when `at_exit` is live afterwards."""

    rule: str
    at_exit: Live
    wants_result: bool
    steps: list[Planned] = field(default_factory=list)
    at_entry: Live = NOTHING
    circular: bool = False
    """Set on at least one plan in every loop of calls."""
    callees: set["Plan"] = field(default_factory=set)


class Planner:
    def __init__(self, program: Program, reads: Reads, watched: Live, referee: bool, spend: Callable[[int], None]):
        self.program, self.reads, self.watched, self.referee, self.spend = program, reads, watched, referee, spend
        self._plans: dict[tuple[str, Live, bool], Plan] = {}
        self._open: list[Plan] = []
        self._done: set[Plan] = set()
        self._unsettled = False

    def settled(self, rule: str, at_exit: Live, wants_result: bool) -> Plan:
        """Where rules call each other in a loop, plans again until what each needs has stopped growing."""
        while True:
            self._done, self._unsettled = set(), False
            plan = self._plan(rule, at_exit, wants_result)
            if not self._unsettled:
                return plan

    def _plan(self, rule: str, at_exit: Live, wants_result: bool) -> Plan:
        plan = self._plans.setdefault(
            (rule, at_exit, wants_result), Plan(rule, at_exit, wants_result, at_entry=at_exit)
        )
        if plan in self._open:
            plan.circular = True
        elif plan not in self._done:
            self._open.append(plan)
            defaults = [
                {"do": "default", "slot": slot, "given": given} for slot, given in self.program.late_defaults(rule)
            ]
            plan.steps, live = self._block(defaults + self.program.codes[rule]["steps"], at_exit)
            self._unsettled |= plan.circular and not live <= plan.at_entry
            plan.at_entry |= live
            self._done.add(self._open.pop())
        return plan

    def _block(self, steps: list[Node], live: Live) -> tuple[list[Planned], Live]:
        self.spend(len(steps))
        kept = []
        for step in reversed(steps):
            planned = Planned(step, live)
            before = getattr(self, f"_{step['do']}")(planned, step, live)
            if before is not None:
                kept.append(planned)
                live = before | {_MORE}
        return kept[::-1], live

    # Each of these gives what is live before the step, or None if the step does not matter.

    def _say(self, planned: Planned, step: Node, live: Live) -> None:
        return None

    def _require(self, planned: Planned, step: Node, live: Live) -> Live:
        return live | self.reads(step["test"]) | self.reads(step["text"])

    def _default(self, planned: Planned, step: Node, live: Live) -> Live | None:
        return live | self.reads(step["given"]) if step["slot"] in live else None

    def _let(self, planned: Planned, step: Node, live: Live) -> Live | None:
        return live - {step["slot"]} | self.reads(step["value"]) if step["slot"] in live else None

    def _set(self, planned: Planned, step: Node, live: Live) -> Live | None:
        target = step["target"]
        if target["op"] == "slot":
            return self._let(planned, {**step, "slot": target["slot"]}, live)
        name = target["name"] if target["op"] == "field" else ENTRIES
        if name in live:
            return live | self.reads(target) | self.reads(step["value"])
        if name not in self.watched:
            return None
        # Adding to a watched field reads it on that thing alone, and must not make it live on all the others.
        same = _shape(target)
        itself = not self.reads.rolls(target)
        return (
            live
            | self.reads(target["of"])
            | self.reads.besides(step["value"], lambda node: itself and _shape(node) == same)
        )

    def _result(self, planned: Planned, step: Node, live: Live) -> Live | None:
        plan = self._open[-1]
        if plan.wants_result:
            return plan.at_exit | self.reads(step["value"])
        return plan.at_exit if _MORE in live else None

    def _throw(self, planned: Planned, step: Node, live: Live) -> Live | None:
        outputs = {step[name] for name in ("total", "margin", "case") if name in step}
        if outputs.isdisjoint(live):
            return live if REFEREE in live else None
        return live - outputs | self.reads(step) | ({REFEREE} if self.referee else NOTHING)

    _roll = _throw

    def _choice(self, planned: Planned, blocks: list[Node], live: Live) -> Live | None:
        plans = [self._block(block["steps"], live) for block in blocks]
        planned.blocks = [steps for steps, _ in plans]
        return live.union(*(before for _, before in plans)) if any(planned.blocks) else None

    def _cases(self, planned: Planned, step: Node, live: Live) -> Live | None:
        before = self._choice(planned, step["cases"], live)
        return None if before is None else before | {step["slot"]}

    def _if(self, planned: Planned, step: Node, live: Live) -> Live | None:
        before = self._choice(planned, step["branches"], live)
        if before is None:
            return None
        while not planned.blocks[-1]:
            planned.blocks.pop()
        tested = step["branches"][: len(planned.blocks)]
        return before.union(*(self.reads(branch["test"]) for branch in tested if "test" in branch))

    def _each(self, planned: Planned, step: Node, live: Live) -> Live | None:
        while True:
            steps, before = self._block(step["steps"], live)
            before -= {step.get("slot")}
            if not steps:
                return None
            if before <= live:
                planned.blocks = [steps]
                return live.union(*(self.reads(step[part]) for part in ("items", "count") if part in step))
            live |= before

    _pick = _repeat = _each

    def _call(self, planned: Planned, step: Node, live: Live) -> Live | None:
        caller, leaves = self._open[-1], "hand_on" in step
        wanted = caller.wants_result if leaves else step.get("into") in live
        after = caller.at_exit if leaves else live - {step.get("into")}
        planned.callee = callee = self._plan(step["rule"], fields(after), wanted)
        if _MORE not in callee.at_entry and not wanted:
            planned.callee = None
            return after if leaves and _MORE in live else None
        caller.callees.add(callee)
        needed = (each["value"] for each in step["arguments"] if each["slot"] in callee.at_entry)
        return after.union(fields(callee.at_entry), *map(self.reads, needed))


def _shape(node: Any) -> Any:
    """An expression without its places, so that two mentions of one field compare equal."""
    if isinstance(node, dict):
        return {key: _shape(value) for key, value in node.items() if key != "at"}
    return [_shape(item) for item in node] if isinstance(node, list) else node
