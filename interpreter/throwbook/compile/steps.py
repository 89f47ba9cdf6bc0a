"""Lowers the steps of a rule: what it does before and after its dice."""

from collections.abc import Sequence
from typing import Literal, assert_never

from throwbook.base.nodes import replace
from throwbook.base.words import in_words, with_article
from throwbook.compile import calls, slips
from throwbook.compile.changes import change
from throwbook.compile.composing import in_order, into
from throwbook.compile.fitting import ANY_LIST, bounded, condition, for_variable, need, ranked, value
from throwbook.compile.scope import ANY_RESULT, Local, Lowered, Scope, changer, origin
from throwbook.program import code, marks
from throwbook.program.code import Const, Declared, Slot, Stmt
from throwbook.program.types import NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import keyword
from throwbook.syntax.printer import expression as written
from throwbook.syntax.printer import line

_WITH_THE_DMS = "directly under a task, a table or a list of DMs"


class Steps:
    def __init__(self, scope: Scope, incomplete: bool) -> None:
        self.scope, self.incomplete = scope, incomplete
        self.results: list[tuple[Type, tree.Line]] = []
        """The type of each `result` line, and the line."""
        self.again: Stmt | None = None
        """What `throw again` does, while it may be written."""
        self._condition = ""

    def block(self, parts: Sequence[tree.RulePart], under: str | None = None) -> list[Stmt]:
        outer, self._condition = self._condition, self._condition if under is None else under
        names, above = len(self.scope.locals), self.scope.line
        body = self.run_of(parts)
        self.scope.end_block(names)
        self._condition, self.scope.line = outer, above
        return body

    def run_of(self, parts: Sequence[tree.RulePart], at_top: bool = False) -> list[Stmt]:
        body: list[Stmt] = []
        index = 0
        while index < len(parts):
            part, index = parts[index], index + 1
            self.scope.line = part if at_top else None
            if not isinstance(part, tree.If):
                body += self._step(part)
                continue
            chain: list[tree.If | tree.Else] = [part]
            while chain[-1].condition and index < len(parts) and isinstance(following := parts[index], tree.Else):
                chain.append(following)
                index += 1
            body += self._choice(chain)
        return body

    def misplaced(self, part: tree.Part, where: str) -> list[Stmt]:
        if not self.incomplete:
            what = "A row" if isinstance(part, tree.Row) else f"`{keyword(part)}`"
            self.scope.report.error("misplaced", f"{what} belongs {where}.", part.at)
        return []

    def _step(self, part: tree.RulePart) -> Sequence[Stmt]:
        scope = self.scope
        in_a_when = scope.owner.sort == "kind"
        if in_a_when and isinstance(part, (tree.Result, tree.Require, tree.Refuse, tree.Ask, tree.Pick, tree.Until)):
            return self.misplaced(part, "in a rule, and not under `when`")
        match part:
            case tree.Set() | tree.Adjust():
                return change(part, scope)
            case tree.Result():
                return self._result(part.value, part)
            case tree.Do(call):
                return self._do(call, part)
            case tree.Say(text, test):
                said = need(text, scope, TEXT, "`say`")
                say = [*said.before, code.Note(marks.Told(origin(part), "say"), [said.code])]
                return self._if(test, part, f"if {written(test)}", say) if test else say
            case tree.Let():
                return self._let(part)
            case tree.Require(test, text) | tree.Refuse(test, text):
                holds, why = condition(test, scope), need(text, scope, TEXT, f"`{keyword(part)}`")
                refuse = [*why.before, code.Refuse(why.code, part.at)]
                stops = holds.code if isinstance(part, tree.Refuse) else code.negation(holds.code)
                return [*holds.before, code.when(stops, refuse)]
            case tree.Ask():
                return self._ask(part)
            case tree.Step():
                return self.block(part.body)
            case tree.Each() | tree.Pick():
                return self._each(part)
            case tree.Repeat(count):
                times = need(count, scope, NUMBER, "`repeat`")
                rounds = code.Binary("to", Const(1), times.code)
                return [*times.before, code.Loop(scope.new_slot(), rounds, self._body(part), part.at)]
            case tree.Until(test):
                done = condition(test, scope)
                return [*done.before, code.While(code.negation(done.code), [*self._body(part), *done.before], part.at)]
            case tree.ThrowAgain():
                return (
                    [self.again]
                    if self.again
                    else self.misplaced(
                        part, "in a task, after its throw and above its `on` blocks, as under `if not succeeded`"
                    )
                )
            case tree.If():
                return self._choice([part])
            case tree.Else():
                return self.misplaced(part, "straight after an `if` and its steps")
            case tree.Given() | tree.Helper():
                return self.misplaced(part, "directly under a rule")
            case tree.Throw():
                return self.misplaced(part, "directly under a task, once")
            case tree.On():
                return self.misplaced(part, "directly under a task, after its throw")
            case tree.Settle():
                return self.misplaced(part, "directly under a task")
            case tree.Roll(tree.Name(name) | tree.Call(name)) if calls.names_a_rule(
                tree.Call(name, [], at=part.at), scope
            ):
                return self.misplaced(part, f"directly under a table. To roll another rule, write `do {name}()`")
            case tree.Roll():
                return self.misplaced(part, "directly under a table, once")
            case tree.Row():
                return self.misplaced(part, "directly under a table, after its roll")
            case tree.Modifier() | tree.Include() | tree.Limit():
                return self.misplaced(part, _WITH_THE_DMS)
            case _:
                assert_never(part)

    def _body(self, part: tree.If | tree.Else | tree.Each | tree.Pick | tree.Repeat | tree.Until) -> list[Stmt]:
        is_choice = isinstance(part, (tree.If, tree.Else))
        if not part.body:
            self.empty(part, is_error=is_choice or isinstance(part, tree.Until))
        return self.block(part.body, line(part) if is_choice else None)

    def empty(self, part: tree.Part, is_error: bool = False) -> None:
        report = self.scope.report
        if not self.incomplete and (is_error or not part.notes):
            message = f"Nothing is indented under this `{keyword(part)}`."
            (report.error if is_error else report.warn)("misplaced", message, part.at, advice="Indent its steps.")

    def _if(self, test: tree.Expression, part: tree.Line, text: str, body: Sequence[Stmt]) -> list[Stmt]:
        holds = condition(test, self.scope)
        return [*holds.before, code.when(holds.code, [taken(part, text), *body])]

    def _choice(self, chain: Sequence[tree.If | tree.Else]) -> list[Stmt]:
        arms = [
            (part.condition and condition(part.condition, self.scope), [taken(part, line(part)), *self._body(part)])
            for part in chain
        ]
        otherwise = [] if chain[-1].condition else arms.pop()[1]
        tests = [test for test, _ in arms if test]
        if len(arms) <= 3:
            for test, (_, body) in zip(reversed(tests), reversed(arms), strict=True):
                otherwise = [*test.before, code.when(test.code, body, otherwise)]
            return otherwise
        # A long chain stays flat.
        which = self.scope.new_slot()
        choose: list[Stmt] = [code.Assign(which, code.ZERO)]
        for number, test in enumerate(tests, 1):
            attempt = [*test.before, code.Assign(which, code.Choose(test.code, Const(number), code.ZERO))]
            choose.append(code.when(code.Binary("is", Slot(which), code.ZERO), attempt))
        return [*choose, code.Branch(Slot(which), [code.Arm(otherwise), *(code.Arm(body) for _, body in arms)])]

    def _do(self, call: tree.Call, part: tree.Line, hands_on: bool = False) -> list[Stmt]:
        is_rule = hands_on or calls.names_a_rule(call, self.scope)
        if not is_rule and self.scope.names.candidates("rule", call.name, call.at.pack):
            self.scope.mistake(f"{call.name} is not a task, table or procedure, so it cannot be done.", call.at)
            return []
        found = calls.call(call, self.scope)
        if hands_on:
            self.results.append((found.type, part))
        if not found.before or not isinstance(last := found.before[-1], code.Call):
            return [code.Return(found.code)] if hands_on else []
        return [*found.before[:-1], replace(last, slot=None, hands_on=hands_on, changed_by=changer(part))]

    def _hands_on(self, node: tree.Expression) -> bool:
        if isinstance(node, tree.Choose):
            return self._hands_on(node.value) or self._hands_on(node.otherwise)
        return calls.names_a_rule(node, self.scope)

    def _result(self, node: tree.Expression, part: tree.Result) -> list[Stmt]:
        scope = self.scope
        if isinstance(node, tree.Call) and self._hands_on(node):
            return self._do(node, part, hands_on=True)
        if isinstance(node, tree.Choose) and self._hands_on(node):
            test = condition(node.condition, scope)
            return [
                *test.before,
                code.when(test.code, self._result(node.value, part), self._result(node.otherwise, part)),
            ]
        found = value(node, scope, ANY_RESULT)
        if not found.type.plain:
            message = f"A result is a name, number, flag or text, but {written(node)} is {found.type}."
            found = scope.mistake(message, part.at, found.type)
        self.results.append((found.type, part))
        result = found.code
        why = line(part) if isinstance(node, tree.Choose) else self._condition
        if found.type.sort == "outcome" and (why or not {"success", "failure"}.isdisjoint(scope.outcomes)):
            result = code.Noted(marks.Decided(origin(part), why), result)
        return [*found.before, code.Return(result)]

    def _let(self, part: tree.Let) -> list[Stmt]:
        scope = self.scope
        found = value(part.value, scope)
        if found.type.by:
            found = scope.mistake(f"{written(part.value)} is {found.type}. Name one of them.", part.at)
        declared = Declared(part.name, found.type, part.at)
        slot = scope.declare(local := Local(scope.new_slot(), declared))
        scope.lets.append(local)
        body = into(slot, found.with_code(bounded(found.code, declared, scope, part.at)))
        mark = marks.Named(origin(part), "let", part.name)
        # A rule that is rolled for the value stands by itself in the trace.
        if calls.names_a_rule(part.value, scope):
            return [*body, code.Note(mark, [Slot(slot)])]
        return [code.Note(mark, [Slot(slot)], body)]

    def _ask(self, part: tree.Ask) -> list[Stmt]:
        scope = self.scope
        declared = scope.catalogue.declare(part.name, part.type, part.at)
        if not declared.type.plain or declared.optional:
            scope.mistake("An answer is one number, flag, text, name or sum of dice.", part.at, declared.type)
            declared = replace(declared, type=UNKNOWN)
        parts = [for_variable(part.default, declared, scope, part.name), need(part.question, scope, TEXT, "A question")]
        before, (default, question) = in_order(parts, scope)
        slot = scope.declare(Local(scope.new_slot(), declared))
        return [*before, code.Draw(slot, code.Asked(declared, default, question, origin(part)), part.at)]

    def _each(self, part: tree.Each | tree.Pick) -> list[Stmt]:
        scope = self.scope
        items = self._picked(part) if isinstance(part, tree.Pick) else self._listed(part)
        if not part.body:
            scope.unindented.add(part.name.lower())
        names = len(scope.locals)
        slot = scope.declare(Local(scope.new_slot(), Declared(part.name, items.type.item, part.at), fixed=True))
        loop = code.Loop(slot, items.code, self._body(part), part.at)
        scope.end_block(names)
        return [*items.before, loop]

    def _items(self, node: tree.Expression) -> Lowered:
        items = value(node, self.scope, ANY_LIST)
        if items.type.many and not items.type.by and items.type.sort != "nothing":
            return items
        message = f"This goes through a list, but {written(node)} is {items.type}."
        return self.scope.mistake(message, node.at, items.type, advice=slips.not_a_list(node, items.type, self.scope))

    def _picked(self, part: tree.Pick) -> Lowered:
        scope = self.scope
        count, items = need(part.count, scope, NUMBER, "`pick`"), self._items(part.items)
        before, (how_many, among) = in_order([count, items], scope)
        purpose = f"{with_article(in_words(part.name))} for {scope.owner.words}"
        picked = code.Picked(how_many, among, purpose, origin(part), items.type.sort == "kind")
        draw = code.Draw(scope.new_slot(), picked, part.at)
        return Lowered(Slot(draw.slot), items.type, [*before, draw])

    def _listed(self, part: tree.Each) -> Lowered:
        scope = self.scope
        if part.to:
            before, ends = in_order([need(end, scope, NUMBER, "Counting") for end in (part.items, part.to)], scope)
            items = Lowered(code.Binary("to", *ends), NUMBER.listed, before)
        else:
            items = self._items(part.items)
        if not part.order:
            return items
        with scope.holding(items.type.item) as slot, scope.without_dice("the order of a list"):
            key = value(part.order.by, scope, UNKNOWN if items.type == UNKNOWN else None)
        if not key.type.single or not scope.catalogue.is_ordered(key.type):
            scope.mistake(f"An order goes by a number or a scale, and this is {key.type}.", part.order.by.at, key.type)
        how: Literal["by highest", "by lowest"] = "by highest" if part.order.end == "highest" else "by lowest"
        return items._replace(code=code.Through(how, items.code, slot, ranked(key, scope).code, at=part.at))


def taken(part: tree.Line, text: str) -> Stmt:
    return code.Note(marks.Told(origin(part), "branch"), [Const(text)])
