"""Resolves the steps of a rule: what it does before and after its dice."""

from throwbook.base.tree import RULES, Node
from throwbook.compile import expressions
from throwbook.compile.expressions import condition, need, resolve
from throwbook.compile.scope import Scope, Typed
from throwbook.compile.types import ANY_RESULT, NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax.printer import expression as written
from throwbook.syntax.printer import line

_BELONGS = {
    "given": "directly under a rule",
    "helper": "directly under a rule",
    "throw": "directly under a task, once",
    "on": "directly under a task, after its throw",
    "roll": "directly under a table, once",
    "row": "directly under a table, after its roll",
    "DM": "directly under a task, a table or a list of DMs",
    "include": "directly under a task, a table or a list of DMs",
    "limit": "directly under a task, a table or a list of DMs, once",
    "else": "straight after an `if` and its steps",
}


def origin(part: Node) -> Node:
    """What the trace tells about the line behind a step."""
    found = {"at": part["at"]}
    if "changed_by" in part:
        found["changed_by"] = part["changed_by"][0]
    if rulings := [note["text"] for note in part.get("notes", ()) if note["sort"] == "ruling"]:
        found["rulings"] = rulings
    return found


def always_ends(steps: list[Node]) -> bool:
    """Whether every way through gives a result."""
    return any(
        step["do"] == "result"
        or (step["do"] == "call" and step.get("hand_on"))
        or (step["do"] == "if" and "test" not in step["branches"][-1] and all(map(branch_ends, step["branches"])))
        for step in steps
    )


def branch_ends(branch: Node) -> bool:
    return always_ends(branch["steps"])


class Steps:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.results: list[tuple[Type, Node]] = []
        """The type of each `result` line, and the line."""
        self.calls: dict[str, None] = {}

    def block(self, parent: Node) -> list[Node]:
        steps: list[Node] = []
        with self.scope.block():
            previous = parent
            for part in parent.get("body", ()):
                self.add(part, previous, steps)
                previous = part
        return steps

    def add(self, part: Node, previous: Node, steps: list[Node]) -> None:
        tag = part["is"]
        follows_if = previous["is"] in ("if", "else") and "condition" in previous and steps[-1:] != []
        if tag == "else" and follows_if and steps[-1]["do"] == "if":
            steps[-1]["branches"].append(self.branch(part))
        elif tag in _BELONGS:
            self.misplaced(part)
        else:
            steps += [{**origin(part), **step} for step in getattr(self, f"_{tag}")(part)]

    def misplaced(self, part: Node) -> None:
        if not self.scope.owner.get("incomplete"):
            what = "A row" if part["is"] == "row" else f"`{line(part).split()[0]}`"
            self.scope.report.error("misplaced", f"{what} belongs {_BELONGS[part['is']]}.", part["at"])

    def branch(self, part: Node) -> Node:
        test = {"test": condition(part["condition"], self.scope)} if "condition" in part else {}
        if not part.get("body") and not self.scope.owner.get("incomplete"):
            self.scope.report.error("misplaced", f"Nothing is indented under this `{part['is']}`.", part["at"])
        return {**origin(part), **test, "text": line(part), "steps": self.block(part)}

    def _if(self, part: Node) -> list[Node]:
        return [{"do": "if", "branches": [self.branch(part)]}]

    def _step(self, part: Node) -> list[Node]:
        return self.block(part)

    def _say(self, part: Node) -> list[Node]:
        say = {**origin(part), "do": "say", "text": need(part["text"], self.scope, TEXT, "`say`")}
        if "condition" not in part:
            return [say]
        branch = {**origin(part), "test": condition(part["condition"], self.scope), "steps": [say]}
        return [{"do": "if", "branches": [{**branch, "text": f"if {written(part['condition'])}"}]}]

    def _require(self, part: Node) -> list[Node]:
        test = condition(part["condition"], self.scope)
        return [{"do": "require", "test": test, "text": need(part["text"], self.scope, TEXT, "`require`")}]

    def _rule_called(self, node: Node) -> Node | None:
        found = self.scope.names.candidates("rule", node["name"], node["at"][0]) if node["is"] == "call" else []
        return found[0] if found and found[0]["is"] in RULES else None

    def _call(self, node: Node) -> tuple[Node, Type]:
        scope = self.scope
        rule = scope.names.find("rule", node["name"], node["at"], "rule", scope.report)
        if rule and rule["is"] not in RULES:
            scope.mistake(f"{node['name']} is not a task, table or procedure, so it cannot be done.", node["at"])
        if not rule or rule["is"] not in RULES:
            for argument in node["arguments"]:
                resolve(argument["value"], scope, UNKNOWN)
            return {"do": "call", "rule": "", "arguments": []}, UNKNOWN
        scope.uses[rule["id"]] = self.calls[rule["id"]] = None
        step = {
            "do": "call",
            "rule": rule["id"],
            "arguments": expressions.arguments(node, rule, scope),
            "at": node["at"],
        }
        return step, scope.catalogue.result_types.get(rule["id"], UNKNOWN)

    def _is_call(self, node: Node) -> bool:
        """An unknown name with brackets is most likely a misspelt rule."""
        unknown = node["is"] == "call" and not self.scope.names.candidates("rule", node["name"], node["at"][0])
        return unknown or self._rule_called(node) is not None

    def _do(self, part: Node) -> list[Node]:
        return [self._call(part["call"])[0]]

    def _value(self, node: Node, expected: Type | None) -> tuple[list[Node], Typed]:
        """A value, after the call that gives it if it is a rule's result."""
        if not self._is_call(node):
            return [], resolve(node, self.scope, expected)
        step, type_ = self._call(node)
        slot = self.scope.new_slot()
        return [{**step, "into": slot}], ({"op": "slot", "slot": slot}, type_)

    def _let(self, part: Node) -> list[Node]:
        before, (value, type_) = self._value(part["value"], None)
        if type_.by:
            type_ = self.scope.mistake(f"{written(part['value'])} is {type_}. Name one of them.", part["at"])[1]
        slot = self.scope.declare({"name": part["name"], "type": type_, "at": part["at"]})
        return [*before, {"do": "let", "slot": slot, "name": part["name"], "value": value}]

    def _set(self, part: Node) -> list[Node]:
        scope, path = self.scope, written(part["path"])
        target, type_ = resolve(part["path"], scope)
        before, found = self._value(part["value"], type_)
        local = scope.locals.get(path.lower())
        if target["op"] == "derived":
            scope.mistake(f"{path} is worked out from other fields, so it cannot be set.", part["at"])
        elif target["op"] not in ("slot", "field", "entry") or not type_.plain or (local and local.fixed):
            message = f"{path} cannot be set. Only a field, input or `let` with one number, flag, text or name can."
            scope.mistake(message, part["at"], type_)
        elif target["op"] == "entry" and target["of"]["op"] not in ("slot", "field"):
            scope.mistake(f"{path} cannot be set. Name the keyed field itself.", part["at"])
        value = expressions.fit(found, type_, part["value"], scope, path)
        if type_.is_a("outcome") and found[1] != type_:
            scope.mistake(f"{path} holds the results of one rule only.", part["at"], found[1])
        scale = type_.id if type_.sort == "scale" else ""
        return [*before, {"do": "set", "target": target, "value": value, "scale": scale}]

    def _result(self, part: Node) -> list[Node]:
        if self._is_call(part["value"]):
            step, type_ = self._call(part["value"])
            self.results.append((type_, part))
            return [{**step, "hand_on": True}]
        value, type_ = resolve(part["value"], self.scope, ANY_RESULT)
        if not type_.plain:
            message = f"A result is a name, number, flag or text, but {written(part['value'])} is {type_}."
            type_ = self.scope.mistake(message, part["at"], type_)[1]
        self.results.append((type_, part))
        return [{"do": "result", "value": value}]

    def _loop(self, part: Node) -> Node:
        items, type_ = resolve(part["items"], self.scope)
        if not type_.many or type_.by:
            message = f"This goes through a list, but {written(part['items'])} is {type_}."
            type_ = self.scope.mistake(message, part["items"]["at"], type_)[1]
        with self.scope.block():
            slot = self.scope.declare({"name": part["name"], "type": type_.item, "at": part["at"]}, fixed=True)
            return {"items": items, "slot": slot, "steps": self.block(part)}

    def _each(self, part: Node) -> list[Node]:
        return [{"do": "each", **self._loop(part)}]

    def _pick(self, part: Node) -> list[Node]:
        count = need(part["count"], self.scope, NUMBER, "`pick`")
        return [{"do": "pick", "count": count, "name": part["name"], **self._loop(part)}]

    def _repeat(self, part: Node) -> list[Node]:
        count = need(part["count"], self.scope, NUMBER, "`repeat`")
        return [{"do": "repeat", "count": count, "steps": self.block(part)}]
