"""The one pass that resolves every definition, each after those that it needs."""

from collections import Counter, deque
from collections.abc import Iterator, Mapping

from throwbook.base.problems import Report, Silence, listed
from throwbook.base.tree import RULES, At, Node, walk
from throwbook.compile import lookups, rules, things
from throwbook.compile.catalogue import Catalogue
from throwbook.compile.expressions import resolve
from throwbook.compile.scope import Local, Scope
from throwbook.compile.types import UNKNOWN, Type, name_in
from throwbook.packs.names import Names

_TRIALS_PER_RULE = 6


class Resolver:
    def __init__(self, names: Names, report: Report) -> None:
        self.names, self.report = names, report
        self.catalogue = Catalogue(names, report)
        self.compared: list[tuple[Type, str, At]] = []

    def scope(self, owner: Node, report: Report | None = None) -> Scope:
        return Scope(self.catalogue, self, owner, self.report if report is None else report)

    def formula(self, definition: Node) -> Node | None:
        return self.catalogue.once(definition["id"], definition, lambda: self._formula(definition))

    def derived_field(self, kind: str, part: Node) -> Node | None:
        owner = self.names.definitions[kind]
        return self.catalogue.once((kind, part["name"]), part, lambda: things.derived_field(part, self.scope(owner)))

    def _formula(self, definition: Node) -> Node:
        scope = self.scope(definition)
        if definition["is"] == "value":
            value, type_ = resolve(definition["value"], scope)
            if type_.sort == "kind" or type_.by:
                type_ = scope.mistake("A value is a number, flag, text or name, or a list of them.", definition["at"])[
                    1
                ]
            code = {"value": value, "type": type_, "rolls": scope.rolls > 0, "size": scope.size}
        else:
            resolvers = {"lookup": lookups.lookup, "DMs": rules.list_of_dms, "preset": things.lineage}
            code = resolvers[definition["is"]](scope)
        return {**code, "uses": list(scope.uses)}

    def everything(self) -> dict[str, Node]:
        """Each definition's checked form, by its id."""
        live = [each for each in self.names.definitions.values() if "removed_by" not in each]
        codes = {each["id"]: self._other(each) for each in live if each["is"] not in RULES}
        ordered, circular = self._callees_first([each for each in live if each["is"] in RULES])
        for rule in ordered:
            self.catalogue.declared(rule["id"])
        if circular:
            self._settle_result_types(ordered)
        for rule in ordered:
            scope = self.scope(rule)
            codes[rule["id"]] = {**rules.Rule(scope).checked(), "uses": list(scope.uses)}
            found = codes[rule["id"]]["type"]
            if self.catalogue.result_types.setdefault(rule["id"], found) != found and not self.report:
                message = f"What {rule['name']} gives cannot be settled. Give its loop results of one sort."
                self.report.error("type", message, rule["at"])
            self.compared += scope.compared_outcomes
        self.check_outcomes(codes)
        return codes

    def _other(self, definition: Node) -> Node:
        scope = self.scope(definition)
        if definition["is"] == "scale":
            code: Node = {"members": list(self.catalogue.members(definition["id"]).values())}
            if not code["members"]:
                self.report.error("misplaced", f"The scale {definition['name']} has no members left.", definition["at"])
        elif definition["is"] == "kind":
            code = things.kind(scope)
        else:
            code = dict(self.formula(definition) or {})
            if code.get("kind"):
                code.update(things.settings(code["kind"], scope))
        return {**code, "uses": [*code.get("uses", ()), *scope.uses]}

    def _callees(self, rule: Node) -> Iterator[Node]:
        for node in walk(rule.get("body", [])):
            if node.get("is") == "call":
                found = self.names.candidates("rule", node["name"], node["at"][0])
                yield from (each for each in found[:1] if each["is"] in RULES and "removed_by" not in each)

    def _callees_first(self, all_rules: list[Node]) -> tuple[list[Node], bool]:
        """Also whether any rule leads back to itself."""
        finished: dict[str, Node] = {}
        started: set[str] = set()
        circular = False
        stack: list[tuple[Node | None, Iterator[Node]]] = [(None, iter(all_rules))]
        while stack:
            rule, callees = stack[-1]
            callee = next(callees, None)
            if callee is None:
                stack.pop()
                finished.update({rule["id"]: rule} if rule else {})
            elif callee["id"] not in started:
                started.add(callee["id"])
                stack.append((callee, self._callees(callee)))
            elif callee["id"] not in finished:
                circular = True
        return list(finished.values()), circular

    def _settle_result_types(self, ordered: list[Node]) -> None:
        """A rule that leads back to itself takes its result's type from the ways out, found by trial."""
        types = self.catalogue.result_types
        callers: dict[str, dict[str, Node]] = {}
        trials: Counter[str] = Counter()
        waiting, queued = deque(ordered), {rule["id"] for rule in ordered}
        while waiting:
            rule = waiting.popleft()
            queued.remove(rule["id"])
            trials[rule["id"]] += 1
            code = rules.Rule(self.scope(rule, Silence())).checked()
            for callee in code["calls"]:
                callers.setdefault(callee, {})[rule["id"]] = rule
            if code["type"] != types.get(rule["id"], UNKNOWN):
                types[rule["id"]] = code["type"]
                for id_, caller in callers.get(rule["id"], {}).items():
                    if id_ not in queued and trials[id_] < _TRIALS_PER_RULE:
                        queued.add(id_)
                        waiting.append(caller)

    def check_outcomes(self, codes: Mapping[str, Node]) -> None:
        confirmed: set[tuple[str, str]] = set()
        for type_, other, at in self.compared:
            if type_.id not in codes or self.names.definitions[type_.id].get("incomplete"):
                continue
            rule = name_in(type_.id)
            if other in codes:
                if strays := [name for name in outcomes(type_.id, codes) if name not in self.catalogue.members(other)]:
                    self.report.error("type", f"{rule} may give {listed(strays)}, which {name_in(other)} lacks.", at)
            elif any((id_, other) in confirmed or other in _names_of(codes[id_]) for id_ in _givers(type_.id, codes)):
                confirmed.add((type_.id, other))
            else:
                self.report.unknown(f"{rule} never gives {other}.", other, outcomes(type_.id, codes), at, "It gives")

    def question(self, formula: Node, rule: Node, codes: Mapping[str, Node]) -> Node:
        """An expression about a rule's inputs as they end, and its `result`, which takes the slot after its frame."""
        code, scope = codes[rule["id"]], self.scope(rule)
        for declared in self.catalogue.declared(rule["id"]).values():
            scope.declare(declared)
        scope.size, scope.no_dice = code["size"], "a question"
        result = {"name": "result", "type": Type(*code["type"]), "at": rule["at"]}
        scope.locals.setdefault("result", Local(scope.new_slot(), result))
        value, type_ = resolve(formula, scope)
        if not type_.plain:
            scope.mistake(f"Ask about one number, flag or name. This is {type_}.", formula["at"], type_)
        self.compared = scope.compared_outcomes
        self.check_outcomes(codes)
        return {"value": value, "size": scope.size, "type": type_}


def outcomes(rule: str, codes: Mapping[str, Node]) -> dict[str, None]:
    """Every name that a rule may give as its result."""
    return {name: None for id_ in _givers(rule, codes) for name in _names_of(codes[id_])}


def _names_of(code: Node) -> list[str]:
    return [name.lower() for name in code["outcomes" if "outcomes" in code else "members"]]


def _givers(rule: str, codes: Mapping[str, Node]) -> Iterator[str]:
    """A rule, and the rules and scales whose names it may hand on as its result, nearest first."""
    waiting, seen = deque([rule]), {rule}
    while waiting:
        yield waiting[0]
        fresh = [id_ for id_ in dict.fromkeys(codes[waiting.popleft()].get("hands_on", ())) if id_ not in seen]
        seen.update(fresh)
        waiting += fresh
