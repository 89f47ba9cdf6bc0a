"""Resolves a task, table, procedure or list of DMs."""

from throwbook.base.tree import Node
from throwbook.compile import expressions
from throwbook.compile.expressions import condition, need
from throwbook.compile.references import constant
from throwbook.compile.scope import Local, Scope
from throwbook.compile.steps import Steps, always_ends, origin
from throwbook.compile.things import declaration
from throwbook.compile.types import NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax.printer import expression as written

_MODIFIERS = ("DM", "include", "limit")
_DICE_LINE = {"task": "throw", "table": "roll"}
_BLOCK_LINE = {"task": "on", "table": "row"}
PLAIN_ENDING = "done"
"""The result of a procedure that gives none."""


def inputs(scope: Scope) -> list[Node]:
    """Declares a rule's inputs. A default may use the inputs above it."""
    checked = []
    for declared in scope.catalogue.declared(scope.owner["id"]).values():
        checked.append(declaration(declared, scope, "an input's default"))
        scope.declare(declared)
    return checked


def list_of_dms(scope: Scope) -> Node:
    checked_inputs = inputs(scope)
    for part in scope.owner.get("body", ()):
        if part["is"] not in ("given", "helper", *_MODIFIERS):
            scope.report.error("misplaced", "A list of DMs holds only `given`, `DM`, `DMs` and `limit`.", part["at"])
    return {"inputs": checked_inputs, **_modifiers(scope), **_usage(scope), "rolls": scope.rolls > 0}


def _usage(scope: Scope) -> Node:
    count = len(scope.catalogue.declared(scope.owner["id"]))
    return {"size": scope.size, "unused": [slot for slot in range(1, count + 1) if slot not in scope.used_slots]}


def _modifiers(scope: Scope) -> Node:
    found: Node = {"DMs": []}
    seen: dict[tuple[str, str], Node] = {}
    for part in scope.owner.get("body", ()):
        if part["is"] not in _MODIFIERS:
            continue
        name = part.get("name") or part.get("call", {}).get("name", "limit")
        first = seen.setdefault((part["is"], name.lower()), part)
        if first is not part and not part.get("added") and part["is"] != "include":
            message = f"{scope.owner['name']} has {'the DM' if part['is'] == 'DM' else 'a'} {name} twice."
            scope.report.error("duplicate-name", message, part["at"], [first["at"]])
        if part["is"] == "limit":
            found["limit"] = {**origin(part), **scope.catalogue.bounds(part, NUMBER, part["at"])}
            continue
        modifier = {**origin(part), "name": name}
        if "condition" in part:
            modifier.update(test=condition(part["condition"], scope), condition=written(part["condition"]))
        if part["is"] == "DM":
            modifier["value"] = need(part["value"], scope, NUMBER, f"DM {name}")
        else:
            modifier["value"], type_ = expressions.call(part["call"], scope)
            modifier["spread"] = True
            if modifier["value"]["op"] != "DMs":
                scope.mistake(f"{name} is not a list of DMs. Write `DM name: {name}(...)`.", part["at"], type_)
        found["DMs"].append(modifier)
    return found


class Rule:
    """A task or a table is a procedure with one line of dice, and blocks chosen by what they show."""

    def __init__(self, scope: Scope) -> None:
        self.scope, self.definition = scope, scope.owner
        self.resolver = Steps(scope)
        self.steps: list[Node] = []
        self.dice: Node | None = None
        self.cases: list[Node] = []

    def checked(self) -> Node:
        scope, sort = self.scope, self.definition["is"]
        checked_inputs = inputs(scope)
        previous = self.definition
        for part in self.definition.get("body", ()):
            if part["is"] == _DICE_LINE.get(sort) and self.dice is None:
                self._dice(part)
            elif part["is"] == _BLOCK_LINE.get(sort) and (self.dice or self._lacks_dice()):
                self._case(part)
            elif part["is"] not in ("given", "helper") and not (part["is"] in _MODIFIERS and sort in _DICE_LINE):
                self.resolver.add(part, previous, self.steps)
            previous = part
        if not self.definition.get("incomplete"):
            self._check_whole()
        self._finish()
        types = [type_ for type_, _ in self.resolver.results]
        return {
            "inputs": checked_inputs,
            "steps": self.steps,
            "type": self._result_type(),
            "outcomes": list(scope.outcomes),
            "hands_on": [type_.id for type_ in types if type_.id and type_.id != self.definition["id"]],
            "calls": list(self.resolver.calls),
            **_usage(scope),
        }

    def _lacks_dice(self) -> bool:
        return all(part["is"] != _DICE_LINE[self.definition["is"]] for part in self.definition["body"])

    def _check_whole(self) -> None:
        name, sort, at = self.definition["name"], self.definition["is"], self.definition["at"]
        if sort in _DICE_LINE and self.dice is None:
            model = "throw 2D for 8+" if sort == "task" else "roll 2D"
            self.scope.report.error("misplaced", f"The {sort} {name} lacks a line such as `{model}`.", at)
        elif sort == "table" and not self.cases:
            self.scope.report.error("misplaced", f"The table {name} has no rows.", at)

    def _dice(self, part: Node) -> None:
        scope = self.scope
        step = {**origin(part), "do": part["is"], "dice": need(part["dice"], scope, NUMBER, f"`{part['is']}`")}
        rolls_before = scope.rolls
        if part["is"] == "throw":
            step.update(target=need(part["target"], scope, NUMBER, "A target"), needs=part["needs"])
        step.update(_modifiers(scope))
        step["more_dice"] = scope.rolls > rolls_before
        for name in ("total", "margin") if part["is"] == "throw" else ("total",):
            step[name] = scope.new_slot()
            declared = {"name": name, "type": NUMBER, "at": part["at"]}
            scope.locals.setdefault(name, Local(step[name], declared, fixed=True))
        step["case"] = scope.new_slot()
        self.dice = step
        self.steps.append(step)

    def _case(self, part: Node) -> None:
        scope = self.scope
        case = {**origin(part), "name": part["name"].lower()}
        if part["is"] == "row":
            case.update(part["range"])
            if "text" in part:
                case["text"] = need(part["text"], scope, TEXT, "A row")
        elif first := next((each for each in self.cases if each["name"] == case["name"]), None):
            message = f"{self.definition['name']} has `on {case['name']}` twice."
            scope.report.error("duplicate-name", message, part["at"], [first["at"]])
        if not self.cases and self.dice:
            self.steps.append({"do": "cases", "slot": self.dice["case"], "cases": self.cases, "at": part["at"]})
        self.cases.append({**case, "steps": self.resolver.block(part)})

    def _finish(self) -> None:
        """Adds the result that the rule has when no `result` line gives one."""
        if self.definition["is"] == "task":
            blocks = {case["name"]: case for case in self.cases}
            self.cases[:] = [blocks.get(name, {"name": name, "steps": []}) for name in ("failure", "success")]
        if always_ends(self.steps):
            return
        if self.dice:
            names = [case["name"] for case in self.cases if not always_ends(case["steps"])]
            value = {"op": "case", "slot": self.dice["case"], "names": [case["name"] for case in self.cases]}
        else:
            names, value = [PLAIN_ENDING], constant(PLAIN_ENDING)
        if names:
            self.scope.outcomes.update(dict.fromkeys(names))
            self.resolver.results.append((Type("outcome", self.definition["id"]), self.definition))
        self.steps.append({"do": "result", "value": value, "at": self.definition["at"]})

    def _result_type(self) -> Type:
        known = {type_: part for type_, part in self.resolver.results if type_ != UNKNOWN}
        sorts = {type_.sort for type_ in known}
        if sorts >= {"number", "flag"} or ("flag" in sorts and "mixed" in sorts):
            message = f"{self.definition['name']} gives yes or no as one result, and a number as another."
            self.scope.report.error("type", message, list(known.values())[-1]["at"])
        if len(known) <= 1 and not sorts & {"outcome", "mixed"}:
            return next(iter(known), UNKNOWN)
        return Type("outcome" if sorts <= {"outcome", "scale"} else "mixed", self.definition["id"])
