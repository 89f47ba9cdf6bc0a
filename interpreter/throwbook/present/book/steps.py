"""The lines of a rule as a list of sentences."""

from collections.abc import Sequence
from typing import assert_never

from throwbook.base.nodes import children, find_all, replace, walk
from throwbook.base.words import in_words
from throwbook.packs.slots import key_of
from throwbook.packs.words import is_plain_step, words_for
from throwbook.present.book import effects
from throwbook.present.book.model import Item, Phrase, Role, every_item, is_figure, opening, phrase, sentence
from throwbook.present.book.own_words import OwnWords, own_words
from throwbook.present.book.phrases import condition, operand, value
from throwbook.present.book.shelf import changer
from throwbook.present.book.throws import dm_item, dms_in_brief, item_for, throw_item
from throwbook.present.book.viewpoint import Local, Viewpoint, entered, names_changed
from throwbook.program.types import NUMBER
from throwbook.syntax import tree
from throwbook.syntax.parts import keyword
from throwbook.syntax.tree import Note, RulePart

_LARGEST_LET = 16
_LONGEST_REST = 50
_TOLD_ELSEWHERE = tree.Row | tree.Given | tree.Helper | tree.Modifier | tree.Include | tree.Limit | tree.Settle


class Teller:
    """Tells the steps of one definition."""

    def __init__(self, definition: tree.Line) -> None:
        self.changing = names_changed(definition)
        self.stray_notes: list[Note] = []
        """Those of lines that were left out."""

    def rule(self, rule: tree.Rule, view: Viewpoint) -> list[Item]:
        """All but its rows."""
        closing = any(isinstance(part, tree.On | tree.Row | tree.Throw | tree.Roll) for part in rule.body[-1:])
        told = self._each(rule.body, view, not closing)
        if not (own := own_words(rule, view, dms_in_brief)):
            return [item for _, items in told for item in items]
        # What a helper forbids is a condition of this rule, and is not hidden by its words.
        plain = (items for part, items in told if is_plain_step(part) and part not in own.added)
        covered = dict.fromkeys(item for items in plain for item in items if item.role != "condition")
        every = [item for _, items in told for item in items]
        first = next((index for index, item in enumerate(every) if item in covered), 0)
        words = self._in_place_of(list(covered), rule, view, own._replace(added=()), "words")
        words = [replace(each, notes=each.notes[len(rule.notes) :], changed_by="") for each in words]
        return [*every[:first], *words, *(item for item in every[first:] if item not in covered)]

    def block(self, body: Sequence[RulePart], view: Viewpoint, is_last: bool) -> list[Item]:
        return [item for _, items in self._each(body, view.block(), is_last) for item in items]

    def worded(self, line: tree.Row | tree.On | tree.When, view: Viewpoint) -> list[Item]:
        """The steps under a line that has its own heading."""
        if not line.body and not line.notes:
            return []
        steps, own = self.block(line.body, view, True), own_words(line, view, dms_in_brief)
        if not own:
            return steps
        return self._in_place_of(steps, replace(line, notes=(), changed_by=None), view, own, "words", line)

    def _each(self, body: Sequence[RulePart], view: Viewpoint, is_last: bool) -> list[tuple[RulePart, list[Item]]]:
        final = max((index for index, part in enumerate(body) if not isinstance(part, tree.Else)), default=0)
        told: list[tuple[RulePart, list[Item]]] = []
        for index, part in enumerate(body):
            if isinstance(part, tree.Let) and self._is_alias(part, body[index + 1 : index + 2 + _LONGEST_REST], view):
                view.names[part.name.lower()] = view.alias(part.value)
                self.stray_notes += part.notes
            elif part not in view.shelf.told_once:
                told.append((part, self.line(part, view, is_last and index >= final)))
        return told

    def _is_alias(self, line: tree.Let, later: Sequence[RulePart], view: Viewpoint) -> bool:
        """Whether it is bookkeeping: a name for something that only the next line reads."""
        name = line.name.lower()
        if line.changed_by or words_for(line, "reads") or words_for(line, "briefly") or name in self.changing:
            return False
        if not later or not view.is_steady(line.value, _LARGEST_LET):
            return False
        if not isinstance(later[0], tree.If | tree.Result | tree.Set | tree.Require | tree.Refuse):
            return False
        head = [each for each in children(later[0]) if not isinstance(each, tree.Line)]
        uses = [each for each in find_all(tree.Name, *later) if each.name.lower() == name]
        return len(later) <= _LONGEST_REST and len(uses) == 1 and uses[0] in walk(*head)

    def line(self, line: RulePart, view: Viewpoint, is_last: bool) -> list[Item]:
        if isinstance(line, _TOLD_ELSEWHERE):
            return []
        if isinstance(line, tree.Throw | tree.Roll):
            return [throw_item(line, view)]
        if isinstance(line, tree.On):
            steps = self.worded(line, view)
            return [item_for(line, view, phrase(f"On a {line.name}:"), "case", steps)] if steps else []
        own = own_words(line, view, dms_in_brief)
        if isinstance(line, tree.If | tree.Else | tree.Until):
            return self._branch(line, view, is_last, own)
        items = self._generated(line, view, is_last)
        role: Role = "condition" if isinstance(line, tree.Require | tree.Refuse) else "words"
        return self._in_place_of(items, line, view, own, role) if own else items

    def _in_place_of(
        self,
        items: Sequence[Item],
        line: tree.Line,
        view: Viewpoint,
        own: OwnWords,
        role: Role,
        node: tree.Line | None = None,
    ) -> list[Item]:
        """The words take over the rulings and marks of all that they stand for."""
        added = {each for part in own.added for each in walk(part)}
        beside = [item for item in items if item.node in added or (own.added and item.changed_by in _packs(own.added))]
        hidden = list(every_item(item for item in items if item not in beside))
        notes = [*line.notes, *(note for item in hidden for note in item.notes if item.node is not line)]
        if not own.words:
            self.stray_notes += notes
            return beside
        pack = changer(line, view.home.pack) or next(filter(None, (item.changed_by for item in hidden)), "")
        return [Item(sentence(own.words), node or line, role, (), notes, pack), *beside]

    def _branch(
        self, line: tree.If | tree.Else | tree.Until, view: Viewpoint, is_last: bool, own: OwnWords | None
    ) -> list[Item]:
        test = own.words if own and own.words else condition(line.condition, view) if line.condition else []
        steps = self.block(line.body, view, is_last and not isinstance(line, tree.Until))
        if isinstance(line, tree.Until):
            lead = "Until "
        else:
            lead = (
                "If "
                if isinstance(line, tree.If)
                else "Otherwise, if "
                if line.condition
                else "Otherwise, " * bool(test)
            )
        nothing = [Item(phrase("Nothing more happens."))]
        return [item_for(line, view, phrase(lead or "Otherwise", test, ":"), "step", steps or nothing)]

    def _generated(
        self,
        line: tree.Require
        | tree.Refuse
        | tree.Let
        | tree.Ask
        | tree.Set
        | tree.Adjust
        | tree.Do
        | tree.Result
        | tree.Say
        | tree.ThrowAgain
        | tree.Each
        | tree.Pick
        | tree.Repeat
        | tree.Step,
        view: Viewpoint,
        is_last: bool,
    ) -> list[Item]:
        match line:
            case tree.Require() | tree.Refuse():
                return [item_for(line, view, sentence(effects.proviso(line, view)), "condition")]
            case tree.Let():
                words = effects.naming(line, view, line.name.lower() in self.changing)
                view.name(line.name, view.type_of(line.value), line)
            case tree.Ask():
                words = effects.question(line, view)
                view.declare(line)
            case tree.Set():
                words = effects.setting(line, view)
            case tree.Adjust():
                words = effects.adjustment(line, view)
            case tree.Do():
                if (told := self._helper(line, view)) is not None:
                    return told
                words = effects.rolling(line.call, view) or value(line.call, view)
            case tree.Result():
                words = effects.ending(line, view, is_last)
            case tree.Say():
                words = effects.saying(line, view)
            case tree.ThrowAgain():
                words = phrase("throw again, with the same DMs")
            case tree.Each() | tree.Pick() | tree.Repeat():
                inner = view.block()
                head = _loop(line, view, inner)
                steps = self.block(line.body, inner, False)
                return [item_for(line, view, opening(phrase(head, ":")), "step", steps)] if steps else []
            case tree.Step():
                return self._under(line, view, self.block(line.body, view, is_last), line.notes)
            case _:
                assert_never(line)
        return [item_for(line, view, sentence(words))] if words else self._under(line, view, [], line.notes)

    def _under(self, line: tree.Line, view: Viewpoint, items: list[Item], notes: Sequence[Note]) -> list[Item]:
        """Steps that stand in for a line, and so carry its notes and its mark."""
        if not items:
            self.stray_notes += notes
            return []
        items[0] = replace(items[0], notes=(*notes, *items[0].notes))
        return [replace(item, changed_by=item.changed_by or changer(line, view.home.pack)) for item in items]

    def _helper(self, line: tree.Do, view: Viewpoint) -> list[Item] | None:
        """A short helper's steps, to stand where it is used."""
        shelf = view.shelf
        called = shelf.find("rule", line.call.name, line.call)
        if not called or not called.helper or called.sort == "table" or not (rule := shelf.rule(called)):
            return None
        if not shelf.is_short(called) or rule.changed_by or shelf.layered(called.id).removed:
            return None
        if any(find_all(tree.Result, rule)) or not (inner := entered(line.call, called, view)):
            return None
        shelf.told.add(called.id)
        teller = Teller(rule)
        items = teller.rule(rule, inner)
        if called.sort == "task" and items:
            items = [_for_whom(line, view, items)]
        return self._under(line, view, items, [*dict.fromkeys((*line.notes, *rule.notes, *teller.stray_notes))])


def _packs(lines: Sequence[tree.Line]) -> set[str]:
    return {line.changed_by.pack for line in lines if line.changed_by}


def _for_whom(line: tree.Do, view: Viewpoint, items: Sequence[Item]) -> Item:
    """A task keeps its title, so that its `on` blocks are not taken for those of the rule around it."""
    called = view.shelf.find("rule", line.call.name, line.call)
    return Item(phrase(called.words if called else "", ":"), line, "step", items)


def _loop(line: tree.Each | tree.Pick | tree.Repeat, view: Viewpoint, inner: Viewpoint) -> Phrase:
    if isinstance(line, tree.Repeat):
        count = operand(line.count, view)
        return phrase("do this ", count, " times") if is_figure(count) else phrase("do this as many times as ", count)
    if isinstance(line, tree.Each) and (scale := _scale_in(line.items, view)):
        inner.names[line.name.lower()] = Local(f"that {scale}")
        return phrase(f"for each {scale} in turn")
    items, each = operand(line.items, view), in_words(line.name)
    inner.name(line.name, view.type_of(line.items).item if isinstance(line, tree.Pick) or not line.to else NUMBER, line)
    if isinstance(line, tree.Pick):
        count = operand(line.count, view)
        single = isinstance(line.count, tree.Number) and line.count.value == 1
        return phrase("pick ", count, " at random from ", items, f", and for {'that' if single else 'each'} {each}")
    if line.to:
        return phrase(f"for each {each} from ", items, " to ", operand(line.to, view))
    order = line.order and phrase(f", {line.order.end} ", _order(line.order.by), " first")
    return phrase(f"for each {each} among ", items, order or "")


def _scale_in(items: tree.Expression, view: Viewpoint) -> str:
    if not isinstance(items, tree.Name) or items.name.lower() in view.names:
        return ""
    found = view.shelf.find("type", items.name, items)
    return in_words(found.name) if found and found.sort == "scale" else ""


def _order(by: tree.Expression) -> str:
    return " ".join(in_words(node.name) for node in reversed([*walk(by)]) if isinstance(node, tree.Name | tree.Dot))


def removed_words(part: tree.Part, view: Viewpoint) -> Phrase:
    """What a line said, before an overlay took it away."""
    if isinstance(part, tree.Modifier | tree.Include | tree.Limit | tree.Settle):
        items = dm_item(replace(part, notes=()), view)
        return items[0].words if len(items) == 1 else phrase(f"the DMs for {in_words(_name_of(part))}")
    if isinstance(part, tree.Require | tree.Refuse):
        return effects.proviso(part, view)
    return phrase(f"the {keyword(part)}", f" “{in_words(_name_of(part))}”" * bool(_name_of(part)))


def _name_of(part: tree.Part) -> str:
    key = key_of(part)
    return "" if key.name == key.sort else key.name
