"""A throw and its DMs in words."""

from collections.abc import Iterable
from typing import TypeAlias, assert_never

from throwbook.base.nodes import replace
from throwbook.base.words import in_words
from throwbook.present.book.model import Item, Phrase, Piece, Role, figure, is_figure, joined, phrase, signed
from throwbook.present.book.own_words import own_words, throw_changer, throw_words
from throwbook.present.book.phrases import call_details, condition, operand, reference, value
from throwbook.present.book.shelf import changer
from throwbook.present.book.viewpoint import Viewpoint, entered
from throwbook.syntax import tree

AtThrow: TypeAlias = tree.Modifier | tree.Include | tree.Limit | tree.Settle


def item_for(line: tree.Line, view: Viewpoint, words: Phrase, role: Role = "step", inside: Iterable[Item] = ()) -> Item:
    return Item(words, line, role, list(inside), line.notes, changer(line, view.home.pack))


def throw_item(line: tree.Throw | tree.Roll, view: Viewpoint) -> Item:
    own = own_words(line, view, dms_in_brief)
    verb = "Throw " if isinstance(line, tree.Throw) else "Roll "
    words = own.words if own and own.words else phrase(verb, throw_words(line, view))
    item = item_for(line, view, words, "throw", dm_items(view))
    return replace(item, changed_by=throw_changer(line, view)) if isinstance(line, tree.Throw) else item


def dm_items(view: Viewpoint) -> list[Item]:
    """All that counts at the throw of the rule in view."""
    rule = view.shelf.rule(view.home)
    parts = [part for part in rule.body if isinstance(part, AtThrow)] if rule else []
    parts.sort(key=lambda part: 2 if isinstance(part, tree.Settle) else isinstance(part, tree.Limit))
    return [item for part in parts if part not in view.shelf.told_once for item in dm_item(part, view)]


def dms_in_brief(view: Viewpoint) -> Phrase:
    marked = ([*each.words[:-1], _marked(each.words[-1], each.changed_by)] for each in dm_items(view))
    return joined(list(marked), "; ")


def _marked(piece: Piece, pack: str) -> Piece:
    return piece._replace(changed_by=pack) if pack else piece


def dm_item(line: AtThrow, view: Viewpoint) -> list[Item]:
    if own := own_words(line, view, dms_in_brief):
        amount = signed(value(line.value, view)) if isinstance(line, tree.Modifier) else []
        lacks_it = is_figure(amount) and not any(piece.figure and piece.node is amount[0].node for piece in own.words)
        return [item_for(line, view, phrase(amount, " ", own.words) if lacks_it else own.words, "DM")] * bool(own.words)
    match line:
        case tree.Modifier():
            words = phrase(_amount(line, view), _if(line.condition, view))
        case tree.Include():
            return _included(line, view)
        case tree.Limit():
            low, high = (signed(figure(str(end), line)) if end is not None else [] for end in (line.low, line.high))
            ends = [phrase(word, end) for word, end in (("at least ", low), ("at most ", high)) if end]
            words = phrase("these DMs together count as ", joined(ends, " and "))
        case tree.Settle():
            words = phrase(f"it always {line.verdict}s", _if(line.condition, view))
        case _:
            assert_never(line)
    return [item_for(line, view, words, "DM")]


def _if(test: tree.Expression | None, view: Viewpoint) -> Phrase:
    return phrase(" if ", condition(test, view)) if test else []


def _amount(line: tree.Modifier, view: Viewpoint) -> Phrase:
    words = operand(line.value, view, ("*", "+", "-") if not line.condition else ("*",))
    if is_figure(words):
        return signed(words) if line.condition else phrase(signed(words), f" for {in_words(line.name)}")
    if isinstance(line.value, tree.Negate):
        return phrase("- ", operand(line.value.of, view))
    return phrase("+ ", words)


def _included(line: tree.Include, view: Viewpoint) -> list[Item]:
    shelf = view.shelf
    if not (called := shelf.find("rule", line.call.name, line.call)):
        return [item_for(line, view, phrase("+ ", value(line.call, view)), "DM")]
    listed = shelf.layered(called.id)
    is_bare = (
        shelf.is_short(called)
        and isinstance(listed.definition, tree.Rule)
        and not listed.removed
        and not listed.definition.changed_by
        and all(isinstance(part, tree.Given | tree.Modifier | tree.Include) for part in listed.definition.body)
    )
    inner = entered(line.call, called, view) if is_bare and not line.condition else None
    if inner and (items := dm_items(inner)):
        shelf.told.add(called.id)
        items[0] = replace(items[0], notes=(*line.notes, *listed.definition.notes, *items[0].notes))
        return [replace(each, changed_by=each.changed_by or changer(line, view.home.pack)) for each in items]
    words = phrase("+ ", reference(called, line.call), call_details(line.call, called, view), _if(line.condition, view))
    return [item_for(line, view, words, "DM")]
