"""What a writer most likely meant by an expression that parses and does not fit. Each gives advice, or nothing."""

import re
from collections.abc import Callable, Iterator

from throwbook.base.nodes import find_all
from throwbook.base.words import SURELY_MISSPELT, nearest
from throwbook.compile.scope import Scope
from throwbook.packs.names import RULES
from throwbook.program.types import FLAG, NUMBER, Type
from throwbook.syntax import tree
from throwbook.syntax.printer import expression as written

_OF_THE_THROW = {
    **dict.fromkeys(("success", "succeeds", "successful", "passed"), "`succeeded`"),
    **dict.fromkeys(("failure", "failed", "fails"), "`not succeeded`"),
    **dict.fromkeys(("roll", "rolled", "dice", "throw"), "`natural` for the dice, or `total` with their DMs"),
}
_NAMES_COMPARED = 10
_SUMMARIES = {"max": "highest", "min": "lowest", "len": "count"} | {
    word: word for word in ("highest", "lowest", "sum", "count")
}


def unknown_name(name: str, pack: str, scope: Scope) -> str:
    key = name.lower()
    if key in _OF_THE_THROW and "succeeded" in scope.implicit:
        return f"To ask about the throw, write {_OF_THE_THROW[key]}."
    if key in scope.ended:
        return _out_of_reach(name, scope)
    if any(each.sort == "kind" for each in scope.names.candidates("type", name, pack)):
        return f"{name} is a kind. Write `new {name}` for a fresh one, or `every {name}` for all that are in play."
    if key == "empty":
        return "To test for an empty list, write `count of LIST is 0`."
    if key in ("even", "odd"):
        return f"To test for that, write `remainder of NUMBER / 2 is {int(key == 'odd')}`."
    if scope.in_hand and not scope.in_hand[-1].declared.type.is_a("kind"):
        return "Here each item of the list is called `it`, as in `6D where it 5+`."
    return ""


def _out_of_reach(name: str, scope: Scope) -> str:
    known = f"The {name} of line {scope.ended[name.lower()].line} is known only inside its block."
    return f"{known} See to the indents, or start it with `let` above the block and `set` it inside."


def counted_dice(word: str, is_known: Callable[[str], bool]) -> str:
    """`(n)D` for `nD`. A small d that ends a longer word, as in `dodged`, is no die."""
    found = re.fullmatch(r"(.+)(D\d*|d\d+|(?<=^.)d)", word)
    return f"({found[1]}){found[2]}" if found and is_known(found[1]) else ""


def result_meant(node: tree.Name, scope: Scope) -> str:
    """For the name of a result that is also that of a figure of the throw, another rule, or a `let` out of reach."""
    name, key = node.name, node.name.lower()
    if key in scope.implicit:
        is_flag = scope.implicit[key].declared.type == FLAG
        return f"For its value, write `result {name} {'is yes' if is_flag else '+ 0'}`."
    rules = (each for each in scope.names.candidates("rule", name, node.at.pack) if each.sort in RULES)
    if key not in scope.outcomes and any(each.id != scope.owner.id and not each.removed_by for each in rules):
        return f"To roll {name} and give its result, write `result {name}()`. Otherwise choose another name."
    return _out_of_reach(name, scope) if key in scope.ended and key not in scope.outcomes else ""


def misspelt_lets(scope: Scope) -> Iterator[tuple[tree.Name, str]]:
    """Each name of a result that is nearly that of a `let` which nothing reads, with the advice."""
    unread = [each.declared.name for each in scope.lets if each.slot not in scope.used_slots][:_NAMES_COMPARED]
    for node in scope.named_results if unread else ():
        if (meant := nearest(node.name, unread, SURELY_MISSPELT)) and meant.lower() != node.name.lower():
            yield node, f"If you mean the value of {meant}, write `result {meant}`."


def second_option(name: tree.Name, scope: Scope) -> str:
    """For the last word of `loot() is gold or gems`, where the rule's results belong to no scale."""
    for either in find_all(tree.Operation, scope.line) if scope.line else ():
        match either:
            case tree.Operation("or", tree.Operation("is", tree.Call(), tree.Name()), second) if second is name:
                return alternatives(either, True)
    return ""


def unknown_call(node: tree.Call) -> str:
    word = _SUMMARIES.get(node.name.lower())
    return f"Write `{word} of ({', '.join(written(each.value) for each in node.arguments)})`." if word else ""


def not_a_list(node: tree.Expression, type_: Type, scope: Scope) -> str:
    match node:
        case tree.Operation("-", tree.Number(low), tree.Number(high)):
            return f"To count, write `for each n in {low} to {high}`."
        case tree.Name(name) if type_ == NUMBER:
            name = name if name.lower() in scope.locals and name.lower() not in ("total", "margin") else "rolled"
            return f"Dice are added up as they are rolled. To keep each, write `let {name} = faces of 3D`."
    return ""


def not_a_flag(node: tree.Expression, type_: Type, wanted: Type) -> str:
    if wanted == FLAG and type_.is_a("outcome"):
        return f"Say which result, as in `{written(node)} is NAME`. A task gives success or failure."
    return ""


def range_of_faces(node: tree.Operation) -> str:
    match node:
        case tree.Operation("-", tree.Dice(suffixes=[*_, tree.Reroll()]) as dice, tree.Number(high) as number):
            if number.at.column == dice.at.end_column + 1:
                return f"Write `rerolling up to {high}`. To subtract, put spaces round the sign."
    return ""


def alternatives(node: tree.Operation, is_member: bool) -> str:
    """For `and` or `or` with a side that is no condition. `is_member` says that the right is a name of some scale."""
    match node:
        case tree.Operation("or", tree.Operation("is", of, first), second):
            if is_member or isinstance(second, tree.Number):
                return f"Write `{written(of)} is one of ({written(first)}, {written(second)})`."
        case tree.Operation(_, tree.Summary("highest" | "lowest" | "best" | "worst" | "sum" as word, first), second):
            return f"Write `{word} of ({written(first)}, {written(second)})`."
    return ""
