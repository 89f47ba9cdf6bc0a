"""Lowers the calls of rules, lookups and lists of DMs."""

from collections.abc import Sequence

from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.compile import slips
from throwbook.compile.catalogue import Variable
from throwbook.compile.composing import if_known, in_order
from throwbook.compile.fitting import bounded, need, value
from throwbook.compile.scope import BROKEN, Lowered, Scope
from throwbook.packs.names import RULES, Heading
from throwbook.program import code
from throwbook.program.definitions import Routine
from throwbook.program.marks import Summed
from throwbook.program.types import UNKNOWN
from throwbook.syntax import tree


def invoked(routine: Routine, arguments: Sequence[Lowered], scope: Scope, at: Span) -> Lowered:
    """A value, a lookup or a list of DMs."""
    scope.uses[routine.id] = None
    before, values = in_order(arguments, scope)
    if routine.sort == "formula":
        return Lowered(code.Apply(routine.id, values, at=at), routine.type, before)
    if not scope.may_roll(at):
        return BROKEN
    slot = scope.new_slot()
    return Lowered(code.Slot(slot), routine.type, [*before, code.Call(slot, routine.id, values, at)])


def names_a_rule(node: tree.Expression, scope: Scope) -> bool:
    found = scope.names.candidates("rule", node.name, node.at.pack) if isinstance(node, tree.Call) else []
    return bool(found) and found[0].sort in RULES


def call(node: tree.Call, scope: Scope, spread: bool = False) -> Lowered:
    """With `spread`, a list of DMs adds each of its own to the throw in hand."""
    if (advice := slips.unknown_call(node)) and not scope.names.candidates("rule", node.name):
        return scope.mistake(f"There is no rule called {node.name}.", node.at, code="unknown-name", advice=advice)
    heading = scope.names.find("rule", node.name, node.at, "rule, lookup or list of DMs", scope.report)
    if heading and heading.sort == "value":
        return scope.mistake(f"{node.name} is a value. Drop the brackets.", node.at)
    if heading and spread and heading.sort != "DMs":
        return scope.mistake(f"{node.name} is not a list of DMs. Write `DM name: {node.name}(...)`.", node.at)
    if heading and heading.sort in RULES:
        return _rule(node, heading, scope)
    routine = heading and scope.library.formula(heading)
    if not heading or not routine:
        for argument in node.arguments:
            value(argument.value, scope, UNKNOWN)
        return scope.mistake("", node.at, UNKNOWN)
    if heading.sort == "DMs":
        found = invoked(routine, arguments(node, heading, scope), scope, node.at)
        return found if spread else _summed(found, Summed(routine.origin, routine.name, routine.title))
    if len(node.arguments) != len(routine.inputs) or any(each.name for each in node.arguments):
        keys = listed((each.type for each in routine.inputs), "and")
        return scope.mistake(
            f"{node.name} is looked up by {keys}, in that order and without names.", node.at, code="missing-input"
        )
    pairs = zip(node.arguments, routine.inputs, strict=True)
    return invoked(routine, [need(each.value, scope, key.type, node.name) for each, key in pairs], scope, node.at)


def _summed(found: Lowered, mark: Summed) -> Lowered:
    if isinstance(found.code, code.Apply):
        return found._replace(code=code.Noted(mark, found.code))
    return found._replace(before=[*found.before[:-1], code.Note(mark, body=found.before[-1:])])


def _rule(node: tree.Call, rule: Heading, scope: Scope) -> Lowered:
    if not scope.may_roll(node.at, f"The {rule.sort} {rule.name}"):
        return BROKEN
    scope.uses[rule.id] = None
    before, values = in_order(arguments(node, rule, scope), scope)
    slot, type_ = scope.new_slot(), scope.library.result_type(rule)
    if type_ is None and scope.owner.sort not in RULES:
        message = f"{scope.owner.name} and {rule.name} lead back to each other. Make {scope.owner.name} a procedure."
        return scope.mistake(message, node.at, code="never-ends")
    return Lowered(code.Slot(slot), type_ or UNKNOWN, [*before, code.Call(slot, rule.id, values, node.at)])


def arguments(node: tree.Call, callee: Heading, scope: Scope) -> list[Lowered]:
    """What a call passes for each input. Any dice are rolled in the order written."""
    inputs, passed = scope.catalogue.variables(callee.id), dict[str, Lowered]()
    sound = not scope.catalogue.written[callee.id].incomplete
    places = _places(callee, node.at, scope)
    for index, argument in enumerate(node.arguments):
        key = argument.name.lower() if argument.name else "".join(places[index : index + 1])
        if key in inputs and key not in passed and (argument.name or not _added_with(inputs[key])):
            passed[key] = _argument(argument.value, inputs[key], callee, scope)
            continue
        value(argument.value, scope, UNKNOWN)
        if key in passed:
            scope.report.error("duplicate-name", f"This call gives {inputs[key].declared.name} twice.", argument.at)
        elif remover := _remover(callee, key, scope):
            message = f"This call gives {callee.name} its input {key}, but {remover.pack} removes that."
            advice = "Keep the input, or also replace the line that gives it."
            scope.report.error("stale-overlay", message, remover, [argument.at], advice)
        elif key:
            names = [each.declared.name for each in inputs.values()]
            scope.report.unknown(
                f"{callee.name} has no input called {argument.name or key}.", key, names, argument.at, "It has"
            )
        elif sound:
            takes = f"only {listed(places, 'and')}" if places else "no inputs"
            scope.report.error("type", f"{callee.name} takes {takes} by position.", argument.at)
        sound = False
    before, values = in_order(list(passed.values()), scope)
    if before and list(passed) != [key for key in inputs if key in passed]:
        passed = {key: Lowered(each, UNKNOWN) for key, each in zip(passed, values, strict=True)}
    else:
        before = []
    found = [passed.get(key) or _left_out(node, variable, callee, sound, scope) for key, variable in inputs.items()]
    return [found[0]._replace(before=before), *found[1:]] if before else found


def _left_out(node: tree.Call, variable: Variable, callee: Heading, sound: bool, scope: Scope) -> Lowered:
    declared, own = variable.declared, scope.locals.get(variable.declared.name.lower())
    if own and own.added_with and own.added_with == passes_with(variable):
        return _argument(tree.Name(declared.name, at=own.declared.at), variable, callee, scope)
    if sound and declared.type != UNKNOWN and not declared.optional and not variable.part.default:
        message = f"This call to {callee.name} lacks its input {declared.name}, which is {declared.type}."
        scope.report.error("missing-input", message, node.at, [declared.at])
    return Lowered(code.UNKNOWN_VALUE, UNKNOWN)


def _places(callee: Heading, at: Span, scope: Scope) -> list[str]:
    """The inputs by position. One that is removed keeps its place in calls that were written without knowing."""

    def counts(key: str) -> bool:
        remover = _remover(callee, key, scope)
        return not remover or at.pack == callee.pack or not scope.names.builds_on(at.pack, remover.pack)

    written = scope.catalogue.written[callee.id]
    return list(filter(counts, written.written_inputs) if written.removed else written.written_inputs)


def _remover(callee: Heading, key: str, scope: Scope) -> Span | None:
    removals = scope.catalogue.written[callee.id].removed
    return next(
        (each.by for each in removals if isinstance(each.part, tree.Given) and each.part.name.lower() == key), None
    )


def _added_with(variable: Variable) -> str:
    """An overlay's inputs go by name only, so that the order of packs cannot matter."""
    return variable.part.added_with if isinstance(variable.part, tree.Given) else ""


def passes_with(variable: Variable) -> str:
    return "" if isinstance(variable.part, tree.Given) and variable.part.stays else _added_with(variable)


def _argument(node: tree.Expression, variable: Variable, callee: Heading, scope: Scope) -> Lowered:
    declared, mistakes = variable.declared, scope.mistakes
    what = f"{callee.name}'s input {declared.name}"
    found = need(node, scope, declared.type, what)
    if scope.mistakes == mistakes and not (declared.optional and isinstance(found.code, code.Entry)):
        found = found.with_code(bounded(found.code, declared, scope, node.at, insists=what))
    return if_known(found, scope) if declared.optional else found
