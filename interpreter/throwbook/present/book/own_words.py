"""Puts an author's words in place of the generated ones, for as long as they are true."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, assert_never

from throwbook.base.nodes import find_all, replace
from throwbook.base.words import in_words
from throwbook.packs.words import Figure, Mention, OfThrow, Variable, WordsPart, WordsReader, words_for
from throwbook.present.book.model import Phrase, Piece, figure, is_figure, joined, opening, phrase, signed
from throwbook.present.book.phrases import condition, named_value, operand, reference, value
from throwbook.present.book.shelf import changer
from throwbook.present.book.viewpoint import Viewpoint, entered, view_of
from throwbook.syntax import tree

_NAMED = (tree.Field, tree.Setting, tree.Given, tree.Let)
_SUMS = ("+", "-", "*")

TellDMs = Callable[[Viewpoint], Phrase]


class OwnWords(NamedTuple):
    words: Phrase
    """Empty where the author leaves the line out."""
    added: Sequence[tree.Line]
    brief: bool


def own_words(line: tree.Line, view: Viewpoint, tell_dms: TellDMs) -> OwnWords | None:
    shelf = view.shelf
    short = words_for(line, "briefly") if shelf.brief and not isinstance(line, _NAMED) else None
    for note in filter(None, (short, words_for(line, "reads"))):
        reading = WordsReader(note, line, view.home, shelf.names, shelf.layered).read(shelf.told_once)
        if not reading.faults and not reading.outdated:
            words: Phrase = []
            for part in reading.parts:
                filled = _filled(part, line, view, tell_dms)
                words += opening(filled) if words and words[-1].text.endswith((". ", "! ", "? ")) else filled
            return OwnWords(words, reading.added, note is short)
    return None


def _filled(part: WordsPart, line: tree.Line, view: Viewpoint, tell_dms: TellDMs) -> Phrase:
    match part:
        case str():
            return [Piece(part, line)]
        case Figure():
            return figure(part.text, part.node)
        case Variable():
            if part.name in view.names:
                return operand(tree.Name(part.name, at=line.at), view)
            return [Piece(f"the {in_words(part.name)}", line)]
        case Mention(heading, label):
            if label:
                return [Piece(label, line, heading.id)]
            return named_value(heading, line, view) if heading.sort == "value" else reference(heading, line)
        case OfThrow():
            return _of_throw(part, line, view, tell_dms)
    assert_never(part)


def _of_throw(hole: OfThrow, line: tree.Line, view: Viewpoint, tell_dms: TellDMs) -> Phrase:
    elsewhere = hole.rule.id != view.home.id
    if elsewhere:
        # What the line gives to that rule, such as the number to beat, is filled in too.
        calls = [call for call in find_all(tree.Call, line) if view.shelf.find("rule", call.name, call) == hole.rule]
        view = (len(calls) == 1 and entered(calls[0], hole.rule, inside(line, view))) or view_of(view.shelf, hole.rule)
    told = hole.line
    if isinstance(told, tree.Modifier):
        words = signed(value(told.value, view))
    elif hole.part == "target number" and isinstance(told, tree.Throw):
        words = target_words(told, view)
    else:
        words = throw_words(told, view) if hole.part == "throw" else dice_words(told, view)
    if pack := throw_changer(told, view) if isinstance(told, tree.Throw) else changer(told, hole.rule.pack):
        words[-1] = words[-1]._replace(changed_by=pack)
    dms = tell_dms(view) if elsewhere and hole.part == "throw" else []
    return phrase(words, " (", dms, ")") if dms else words


def throw_changer(line: tree.Throw, view: Viewpoint) -> str:
    """The packs that changed either half of a throw."""
    if not (last := changer(line, view.home.pack)):
        return ""
    halves = [half for half in (line.dice, line.target and line.target.value) if half]
    packs = [half.at.pack for half in halves if half not in view.shelf.told_once]
    packs += [last] * (len(packs) == len(halves))
    return ", ".join(pack for pack in dict.fromkeys(packs) if pack != view.home.pack)


def inside(line: tree.Line, view: Viewpoint) -> Viewpoint:
    """With the names that are made under a line."""
    inner = view.block()
    for each in find_all(tree.Line, line):
        if isinstance(each, tree.Each | tree.Pick):
            inner.name(each.name, inner.type_of(each.items).item, each)
        elif isinstance(each, tree.Let):
            inner.name(each.name, inner.type_of(each.value), each)
    return replace(inner, depth=0)


def dice_words(line: tree.Throw | tree.Roll, view: Viewpoint) -> Phrase:
    return _thrown(line.dice, view)


def _thrown(dice: tree.Expression | None, view: Viewpoint) -> Phrase:
    """No more of the formula follows, so a summary needs no brackets."""
    return value(dice, view) if isinstance(dice, tree.Summary) else operand(dice, view, _SUMS) if dice else []


def target_words(line: tree.Throw, view: Viewpoint) -> Phrase:
    return _needed(line.target.value, line.target.needs == "at least", view) if line.target else []


def _needed(written: tree.Expression, upwards: bool, seen_from: Viewpoint) -> Phrase:
    target, view = seen_from.followed(written)
    if isinstance(target, tree.Choose) and not isinstance(target.value, tree.Choose):
        first, other = (_needed(each, upwards, view) for each in (target.value, target.otherwise))
        return phrase(first, " if ", condition(target.condition, view), ", otherwise ", other)
    words = operand(target, view, _SUMS)
    if usual := usual_target(target, view):
        return phrase(words, " (normally ", _needed(usual, upwards, view), ")")
    if not is_figure(words):
        return phrase("at least " if upwards else "at most ", words)
    if upwards and not words[0].text.startswith("-"):
        return [words[0]._replace(text=f"{words[0].text}+")]
    return phrase(words, " or more" if upwards else " or less")


def usual_target(target: tree.Expression, view: Viewpoint) -> tree.Expression | None:
    """The figure that a target comes to, if it is an input with one for its default."""
    given = local.line if isinstance(target, tree.Name) and (local := view.local(target)) else None
    usual = given.default if isinstance(given, tree.Given) else None
    return usual if usual and is_figure(value(usual, view)) else None


def varied_dice(line: tree.Throw | tree.Roll, view: Viewpoint) -> tuple[Phrase, list[Phrase]]:
    """The usual dice, and each other case."""
    usual, others = line.dice, []
    while isinstance(usual, tree.Choose):
        others.append(phrase(operand(usual.value, view, _SUMS), " if ", condition(usual.condition, view)))
        usual = usual.otherwise
    return _thrown(usual, view), others


def throw_words(line: tree.Throw | tree.Roll, view: Viewpoint) -> Phrase:
    """Where the dice vary, the usual ones come first."""
    dice, others = varied_dice(line, view)
    others = [] if line.dice in view.shelf.told_once else others
    target = target_words(line, view) if isinstance(line, tree.Throw) else []
    link = (" for " if is_figure(dice) else ", for ") * bool(target)
    return phrase(dice, link, target, ", but " * bool(others), joined(others, ", or else "))
