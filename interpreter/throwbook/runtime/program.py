"""A checked ruleset as closures, each made when first needed."""

from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.tree import Node, bounds, heading
from throwbook.packs.names import Names
from throwbook.runtime import throws
from throwbook.runtime.building import Builder
from throwbook.runtime.expressions import Expressions, weight, within_limit
from throwbook.runtime.steps import Steps, cost
from throwbook.runtime.things import Evaluate, Frame, Run, Thing
from throwbook.syntax.printer import bounds_text

Key = TypeVar("Key")
Value = TypeVar("Value")


class OnDemand(dict[Key, Value], Generic[Key, Value]):
    def __init__(self, make: Callable[[Key], Value]) -> None:
        self._make = make

    def __missing__(self, key: Key) -> Value:
        self[key] = made = self._make(key)
        return made


class Program:
    """A traced program explains itself as it runs. An untraced one asks its Run for the totals of dice."""

    def __init__(self, names: Names, codes: Mapping[str, Node], traced: bool, untraced: "Program | None" = None):
        self.names, self.codes, self.traced = names, codes, traced
        self.untraced = untraced or self
        self.rules: dict[str, Evaluate] = OnDemand(self._rule)
        self.formulas: dict[str, Callable[..., Any]] = OnDemand(self._formula)
        self.explained: dict[str, throws.Explain] = OnDemand(self._explained)
        self.derived: dict[tuple[str, str], Callable[[Run, Thing], Any]] = OnDemand(self._derived)
        self.blank_frames: dict[str, Frame] = OnDemand(self._blank_frame)
        self.ranks: dict[str, dict[str, int]] = OnDemand(
            lambda scale: {member: rank for rank, member in enumerate(codes[scale]["members"], 1)}
        )
        self.spellings: dict[str, dict[str, str]] = OnDemand(self._spellings)
        self.constants: dict[int, Any] = {}

    def compiler(self, id_: str) -> Expressions:
        return Expressions(self, heading(self.names.definitions[id_]))

    def builder(self, named: Mapping[str, Thing] | None = None) -> Builder:
        return Builder(self.untraced, named or {})

    def constant(self, node: Node, owner: str) -> Any:
        """The value of a default or a preset's setting, which depends on nothing that a roll changes."""
        if id(node) not in self.constants:
            self.constants[id(node)] = self.compiler(owner)(node)([Run(), *[None] * self.codes[owner]["size"]])
        return self.constants[id(node)]

    def _spellings(self, id_: str) -> dict[str, str]:
        """The members of a scale, or the fields of a kind, by their lower-case names."""
        code = self.codes[id_]
        return {name.lower(): name for name in code.get("members") or (*code["fields"], *code["derived"])}

    def _blank_frame(self, id_: str) -> Frame:
        code = self.codes[id_]
        frame: Frame = [None] * code["size"]
        for slot, given in enumerate(code["inputs"], 1):
            if given.get("default", {}).get("op") == "constant" and not given["type"][3]:
                frame[slot] = given["default"]["value"]
        return frame

    def late_defaults(self, id_: str) -> list[tuple[int, Node]]:
        """The inputs whose defaults are worked out as the rule starts."""
        inputs, blank = enumerate(self.codes[id_]["inputs"], 1), self.blank_frames[id_]
        return [
            (slot, given) for slot, given in inputs if blank[slot] is None and ("default" in given or given["type"][3])
        ]

    def default(self, id_: str, given: Node) -> Evaluate:
        if not given["type"][3]:
            return self.compiler(id_)(given["default"])
        absent = self.compiler(id_)(given.get("default") or {"op": "constant", "value": None})

        def keyed(frame: Frame) -> Thing:
            entries: Thing = frame[0].made.setdefault(id(given), Thing("", {}, given["name"], given["name"]))
            entries.absent = absent(frame)
            return entries

        return keyed

    def _with_defaults(self, id_: str, body: Callable[..., Any]) -> Callable[..., Any]:
        defaults = [(slot, self.default(id_, given)) for slot, given in self.late_defaults(id_)]

        def fill_in(frame: Frame, *more: Any) -> Any:
            for slot, default in defaults:
                if frame[slot] is None:
                    frame[slot] = default(frame)
            return body(frame, *more)

        return fill_in if defaults else body

    def caller(self, id_: str, call: Node, compile_: Expressions) -> Callable[[Frame], Frame]:
        """Makes the frame for a call from the frame of the caller."""
        blank = self.blank_frames[id_]
        arguments = [(each["slot"], self.argument(id_, each, call, compile_)) for each in call["arguments"]]

        def enter(frame: Frame) -> Frame:
            inner = blank.copy()
            inner[0] = frame[0]
            for slot, value in arguments:
                if (passed := value(frame)) is not None:
                    inner[slot] = passed
            return inner

        return enter

    def argument(self, id_: str, argument: Node, call: Node, compile_: Expressions) -> Evaluate:
        given, value = self.codes[id_]["inputs"][argument["slot"] - 1], compile_(argument["value"])
        sort, scale, many, by = given["type"]
        if by or many or sort not in ("number", "scale"):
            return value
        bounded = self.bounder({"target": given, "scale": scale, "at": call["at"]})

        def checked(frame: Frame) -> Any:
            passed = value(frame)
            if passed is not None and bounded(passed) != passed:
                rule = self.names.definitions[id_]["name"]
                fail(
                    "bad-input", f"{rule} takes {given['name']}{bounds_text(given)}, and is given {passed}.", call["at"]
                )
            return passed

        return checked

    def bounder(self, step: Node) -> Callable[[Any], Any]:
        """Holds a value within the bounds of what a step sets."""
        target, at = step["target"], step["at"]
        if "low" not in target and "high" not in target:
            return lambda value: within_limit(value, at) if type(value) is int else value
        if not step["scale"]:
            low, high = bounds(target)
            return lambda value: within_limit(int(min(max(value, low), high)), at)
        ranks, members = self.ranks[step["scale"]], self.codes[step["scale"]]["members"]
        first, last = ranks[target.get("low", members[0])], ranks[target.get("high", members[-1])]
        return lambda value: members[min(max(ranks[value], first), last) - 1]

    def body(self, id_: str) -> Evaluate:
        return self._with_defaults(id_, Steps(self.compiler(id_), self.codes[id_]).block(self.codes[id_]["steps"]))

    def _rule(self, id_: str) -> Evaluate:
        definition, body, keeps_trace = self.names.definitions[id_], self.body(id_), self.traced
        name, steps = definition["name"], cost(self.codes[id_]["steps"]) + self.codes[id_]["size"] // 10
        start = {**throws.traced("rule", definition), "name": name, "title": heading(definition)}
        start.update({"changed_by": definition["changed_by"][0]} if "changed_by" in definition else {})

        inputs = enumerate(self.codes[id_]["inputs"], 1)
        things = [slot for slot, given in inputs if given["type"][0] == "kind" and not given["type"][2]]

        def run_rule(frame: Frame) -> Any:
            run = frame[0]
            run.chain.append(name)
            run.steps += steps
            if run.steps > limits.STEPS:
                run.spend(0, definition["at"])
            if keeps_trace:
                outer = run.trace
                inner: list[Node] = []
                run.trace = inner
                result = body(frame)
                outer.append({**start, "steps": inner, "result": result})
                if things:
                    outer[-1]["things"] = [frame[slot].title for slot in things if frame[slot]]
                run.trace = outer
            else:
                result = body(frame)
            run.chain.pop()
            return result

        return run_rule

    def _derived(self, key: tuple[str, str]) -> Callable[[Run, Thing], Any]:
        code = self.codes[key[0]]["derived"][key[1]]
        value, spare, steps = self.compiler(key[0])(code["value"]), [None] * code["size"], weight(code["value"])
        at = self.names.definitions[key[0]]["at"]

        def read(run: Run, thing: Thing) -> Any:
            run.spend(steps, at)
            return value([run, thing, *spare])

        return read

    def _explained(self, id_: str) -> throws.Explain:
        return self._counted(id_, throws.explained_dms(self.codes[id_], self.compiler(id_)))

    def _counted(self, id_: str, add_up: Callable[..., int]) -> Callable[..., int]:
        steps, at = weight(self.codes[id_]["DMs"]) + 1, self.names.definitions[id_]["at"]
        filled = self._with_defaults(id_, add_up)

        def counted(frame: Frame, *account: list[Node]) -> int:
            frame[0].spend(steps, at)
            return within_limit(filled(frame, *account), at)

        return counted

    def _formula(self, id_: str) -> Callable[..., Any]:
        definition, code = self.names.definitions[id_], self.codes[id_]
        if definition["is"] == "lookup":
            return self._lookup(definition, code)
        if definition["is"] == "DMs":
            return (
                self._sum(definition)
                if self.traced
                else self._counted(id_, throws.sum_of_dms(code, self.compiler(id_)))
            )
        value, spare, steps = self.compiler(id_)(code["value"]), [None] * code["size"], weight(code["value"])
        entry = {**throws.traced("value", definition), "name": definition["name"]}
        entry.update({"changed_by": definition["changed_by"][0]} if "changed_by" in definition else {})

        def read(run: Run) -> Any:
            run.spend(steps, definition["at"])
            found = value([run, *spare])
            if self.traced and "changed_by" in entry:
                run.trace.append({**entry, "value": list(found) if isinstance(found, tuple) else found})
            return within_limit(found, definition["at"]) if type(found) is int else found

        return read

    def _sum(self, definition: Node) -> Evaluate:
        entry = {**throws.traced("DMs", definition), "name": definition["name"], "title": heading(definition)}

        def add_up(frame: Frame) -> int:
            account: list[Node] = []
            total = self.explained[definition["id"]](frame, account)
            frame[0].trace.append({**entry, "DMs": account, "total": total})
            return total

        return add_up

    def _lookup(self, definition: Node, code: Node) -> Callable[..., Any]:
        compile_, rows, spare = self.compiler(definition["id"]), code["rows"], [None] * code["size"]
        cells = {tuple(cell["keys"]): (compile_(cell["value"]), cell) for cell in code["cells"]}
        find = throws.row_finder(rows, definition["name"], definition)

        def read(run: Run, *keys: Any) -> Any:
            value, cell = cells[(rows[find(keys[0])]["name"], *keys[1:]) if rows else keys]
            run.spend(weight(cell), cell["at"])
            found = value([run, *spare])
            if self.traced:
                named = {"name": definition["name"], "title": heading(definition)}
                run.trace.append({**throws.traced("lookup", cell), **named, "keys": list(keys), "value": found})
            return found

        return read
