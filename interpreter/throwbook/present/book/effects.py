"""The steps that change something or end a rule, each as one sentence."""

from typing import assert_never

from throwbook.base.nodes import replace
from throwbook.base.words import in_words
from throwbook.packs.names import RULES
from throwbook.packs.words import short_name
from throwbook.present.book.model import Phrase, is_figure, opening, phrase, text_of
from throwbook.present.book.phrases import call_details, condition, flag, operand, reference, text, value
from throwbook.present.book.viewpoint import Viewpoint, name_for
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import expression
from throwbook.syntax.tree import Operation


def setting(line: tree.Set, view: Viewpoint) -> Phrase:
    new, place = line.value, value(line.path, view)

    def is_place(node: tree.Expression) -> bool:
        return expression(node).lower() == expression(line.path).lower()

    if isinstance(new, tree.Flag) and isinstance(line.path, tree.Name | tree.Dot):
        return flag(line.path, view, "is now" if new.value else "is no longer").words
    if isinstance(new, Operation) and new.operator in ("+", "-") and is_place(new.left):
        return adjustment(tree.Adjust("increase" if new.operator == "+" else "decrease", line.path, new.right), view)
    if isinstance(new, Operation) and new.operator == "shifted by" and is_place(new.left):
        return phrase("move ", place, " along its scale by ", operand(new.right, view))
    if isinstance(new, tree.Summary) and new.summary in ("highest", "lowest") and isinstance(new.of, tree.ListOf):
        others = [item for item in new.of.items if not is_place(item)]
        if len(others) == 1 and len(new.of.items) == 2:
            up = new.summary == "highest"
            return phrase(
                "raise " if up else "lower ", place, " to at ", "least " if up else "most ", value(others[0], view)
            )
    return phrase("set ", place, " to ", value(new, view))


def adjustment(line: tree.Adjust, view: Viewpoint) -> Phrase:
    amount, place = operand(line.value, view, ("+", "-", "*")), value(line.path, view)
    match line.verb:
        case "increase":
            return phrase("add ", amount, " to ", place)
        case "decrease":
            return phrase("subtract ", amount, " from ", place)
        case "put":
            return phrase("put ", amount, " in ", place)
        case "take":
            return phrase("take ", amount, " out of ", place)
    assert_never(line.verb)


def rolling(node: tree.Expression, view: Viewpoint) -> Phrase:
    """An order to go to another rule. Empty for anything but the call of one."""
    called = view.shelf.find("rule", node.name, node) if isinstance(node, tree.Call) else None
    if not called or called.sort not in RULES or not isinstance(node, tree.Call):
        return []
    verb = "roll on " if called.sort == "table" else "throw " if called.sort == "task" else "follow "
    return phrase(verb, reference(called, node), call_details(node, called, view))


def ending(line: tree.Result, view: Viewpoint, is_last: bool) -> Phrase:
    if onward := rolling(line.value, view):
        return onward if is_last else phrase(onward, ", and stop")
    return phrase("the result is " if is_last else "stop, with the result ", value(line.value, view))


def naming(line: tree.Let, view: Viewpoint, changes: bool) -> Phrase:
    """`changes` is whether a later step gives it another value. Empty where it only gives `a.b` the name `b`."""
    name = name_for(line.name, line)
    is_thing = view.type_of(line.value).is_a("kind")
    if is_thing and not changes and isinstance(line.value, tree.Dot) and line.value.name == line.name:
        return []
    if onward := rolling(line.value, view):
        return phrase(onward, f", and call the result {name}")
    words = value(line.value, view)
    if text_of(words).startswith("whether "):
        if short_name(line):
            return phrase(f"{name} if ", condition(line.value, view))
        return phrase(f"“{in_words(line.name)}” applies if ", condition(line.value, view))
    if changes:
        return phrase(f"start {name} at ", words)
    rolled = is_figure(words) and "D" in text_of(words)
    return phrase("roll ", words, f" for {name}") if rolled else phrase(f"let {name} be ", words)


def saying(line: tree.Say, view: Viewpoint) -> Phrase:
    words = text(line.text, view)
    return phrase("if ", condition(line.condition, view), ": ", opening(words)) if line.condition and words else words


def proviso(line: tree.Require | tree.Refuse, view: Viewpoint) -> Phrase:
    """Said whichever way round has fewer denials."""
    allowed = isinstance(line, tree.Require)
    if allowed and (case := _without_first_denial(line.condition)):
        return phrase("if ", condition(case[0], view), ", then only if ", condition(case[1], view))
    ways = [
        phrase("only if ", condition(line.condition, view, allowed)),
        phrase("not if ", condition(line.condition, view, not allowed)),
    ]
    return min(ways, key=lambda words: text_of(words).count("not ", 1))


def _without_first_denial(test: tree.Expression) -> tuple[tree.Expression, tree.Expression] | None:
    """`not A or B` as A and B."""
    if not isinstance(test, Operation) or test.operator != "or":
        return None
    if isinstance(test.left, tree.Not):
        return test.left.of, test.right
    inner = _without_first_denial(test.left)
    return inner and (inner[0], replace(test, left=inner[1]))


def question(line: tree.Ask, view: Viewpoint) -> Phrase:
    return phrase("ask the player: ", value(line.question, view))
