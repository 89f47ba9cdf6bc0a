"""The players' handout: what each house rule changes, and what that does to the odds."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import find_all, replace
from throwbook.base.spans import Span
from throwbook.base.words import heading, in_words, listed, name_key
from throwbook.packs.names import RULES, Heading, PackFacts
from throwbook.packs.slots import key_of
from throwbook.present.book import handout_odds as odds
from throwbook.present.book.model import (
    Block,
    Book,
    Chapter,
    Item,
    Phrase,
    Section,
    Steps,
    Table,
    TableRow,
    figure,
    phrase,
    sentence,
    text_of,
)
from throwbook.present.book.own_words import dice_words, inside, target_words
from throwbook.present.book.phrases import value
from throwbook.present.book.preset_tables import setting_label
from throwbook.present.book.sections import figure_words, key_words, range_words, row_label, section_of
from throwbook.present.book.shelf import Shelf
from throwbook.present.book.steps import Teller, removed_words
from throwbook.present.book.throws import AtThrow, dm_item
from throwbook.present.book.viewpoint import view_of
from throwbook.present.book.widespread import which_rules
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

_MOST_TITLES = 30


def lay_out_changes(before: Ruleset, after: Ruleset) -> Book:
    shelves, chapters = (Shelf(before, brief=True), Shelf(after, brief=True)), []
    for pack in after.packs:
        if pack.name not in before.names.packs and (sections := [*map(_unmarked, _sections(pack, *shelves))]):
            about = [Section("", [Steps([Item(phrase(pack.description), role="aside")])])] * bool(pack.description)
            chapters.append(
                Chapter(pack.title or heading(name_key(pack.name.removesuffix(".rules")), None), [*about, *sections])
            )
    none = [] if chapters else ["No house rule changes anything."]
    return Book("changes", f"House rules for {before.title}", [*after.notices, *none], chapters)


def _sections(pack: PackFacts, old: Shelf, new: Shelf) -> Iterator[Section]:
    amended: dict[tuple[Span, ...] | str, list[Heading]] = {}
    for each in new.ruleset.definitions:
        layered = new.layered(each.id)
        if spans := tuple(span for span in layered.amended_by if span.pack == pack.name):
            amended.setdefault(spans, []).append(each)
        elif layered.definition.changed_by and layered.definition.changed_by.pack == pack.name:
            amended[each.id] = [each]
    for group in amended.values():
        # What another house rule defines is told whole, as it stands, under that one.
        if (group := [each for each in group if each.id in old.names.headings]) and (
            section := _group(group, pack, old, new)
        ):
            yield section
    own = [each for each in new.ruleset.definitions if each.pack == pack.name and each.sort != "scale"]
    sections = [(each, section_of(new, each)) for each in own]
    yield from (
        replace(section, title=f"New: {section.title}") for each, section in sections if each.id not in new.told
    )
    gone = [each.words for each in new.names.headings.values() if each.removed_by and each.removed_by.pack == pack.name]
    if gone:
        yield Section("No longer used", [Steps([Item(sentence(listed(gone, "and", _MOST_TITLES)))])])


def _group(group: Sequence[Heading], pack: PackFacts, old: Shelf, new: Shelf) -> Section | None:
    """One definition, or the many that one `amend every` changed. The one with the commonest throw speaks for them."""
    throws = [next(find_all(tree.Throw, old.layered(each.id).definition), None) for each in group]
    needs = [
        throw.target.value.value if throw and throw.target and isinstance(throw.target.value, tree.Number) else None
        for throw in throws
    ]
    typical = group[needs.index(max(dict.fromkeys(needs), key=lambda need: needs.count(need) * (need is not None)))]
    blocks = _Differences(typical, pack, old, new, len(group) > 1).blocks()
    if not blocks or len(group) == 1:
        return Section(typical.words, blocks) if blocks else None
    kept = [each for each in new.ruleset.definitions if each.id in old.names.headings]
    title, which = which_rules(group, kept, _MOST_TITLES)
    return Section(title, [*([Steps(which)] if which else []), *blocks])


def _unmarked(section: Section) -> Section:
    """All that is here is a change, so nothing needs a tag."""

    def item(old: Item) -> Item:
        words = [piece._replace(changed_by="") if piece.changed_by else piece for piece in old.words]
        return replace(old, words=words, inside=[*map(item, old.inside)], changed_by="")

    def block(old: Block) -> Block:
        if isinstance(old, Table):
            return replace(old, rows=[TableRow([*map(item, row.cells)], row.node) for row in old.rows])
        return Steps([*map(item, old.items)])

    return replace(section, blocks=[*map(block, section.blocks)], changed_by="")


def _odds(words: str) -> list[Item]:
    return [Item(phrase(words), role="odds")] * bool(words)


def _instead(now: Phrase, was: Phrase) -> Phrase:
    return phrase(now, ", in place of ", was) if was and text_of(was) != text_of(now) else now


class _Differences:
    """Between one definition before the house rules and after them, as far as they are one pack's doing."""

    def __init__(self, heading: Heading, pack: PackFacts, old: Shelf, new: Shelf, of_many: bool) -> None:
        self.heading, self.pack, self.of_many = heading, pack, of_many
        self.was, self.now = old.layered(heading.id).definition, new.layered(heading.id).definition
        self.old, self.new = self.views = view_of(old, heading), inside(self.now, view_of(new, heading))
        self.earlier = {key_of(part): part for part in body_of(self.was)}
        self.throw = self._throw()

    def _throw(self) -> odds.BareThrow | None:
        """The rule's own, or for a list of DMs that of the first task that uses it."""
        shelf, task = self.old.shelf, self.old.home
        if task.sort == "DMs":
            users = (each for each in shelf.ruleset.definitions if each.sort == "task")
            task = next((each for each in users if task.id in shelf.program.routines[each.id].uses), task)
        rule = shelf.rule(task)
        return odds.bare_throw(rule, view_of(shelf, task)) if rule else None

    def _is_ours(self, line: tree.Line) -> bool:
        return line.changed_by is not None and line.changed_by.pack == self.pack.name

    def blocks(self) -> list[Block]:
        now, was, whole = self.now, self.was, list[Block]()
        match now:
            case tree.Value() | tree.Scale() | tree.Die():
                assert isinstance(was, tree.Value | tree.Scale | tree.Die)
                items = [Item(sentence(_instead(figure_words(now, self.new), figure_words(was, self.old))), now)]
                items += _odds(
                    odds.of_value(was, now, self.views)
                    if isinstance(was, tree.Value) and isinstance(now, tree.Value)
                    else ""
                )
            case tree.Rule() | tree.Lookup() | tree.Kind() | tree.Preset() if self._is_ours(now):
                whole, items = list(section_of(self.new.shelf, self.heading).blocks), self._whole_odds()
            case tree.Rule():
                items = [*self._lines(now.body), *self._removed()]
                items += _odds(
                    odds.of_rows(self.views)
                    if not self.of_many and not any(each.role == "odds" for each in items)
                    else ""
                )
            case tree.Lookup():
                items = [*(self._cell(cell) for cell in now.body if self._is_ours(cell)), *self._removed()]
            case tree.Preset():
                items = [
                    *(
                        self._setting(each)
                        for each in now.body
                        if isinstance(each, tree.Setting) and self._is_ours(each)
                    ),
                    *self._removed(),
                ]
            case tree.Kind():
                told = section_of(self.new.shelf, self.heading).items()
                ours = (each for each in told if isinstance(each.node, tree.FieldPart) and self._is_ours(each.node))
                items = [
                    Item(
                        sentence("keep a note of " * isinstance(each.node, tree.Field), each.words),
                        each.node,
                        inside=each.inside,
                    )
                    for each in ours
                ]
                items += self._removed()
            case _:
                assert_never(now)
        if (
            (items or whole)
            and not any(each.role == "odds" for each in items)
            and self.heading.sort not in ("kind", "scale")
        ):
            items += _odds(odds.in_an_example(self.old.shelf.ruleset, self.new.shelf.ruleset, self.pack, self.heading))
        return [*whole, *([Steps(items)] if items else [])]

    def _whole_odds(self) -> list[Item]:
        new = odds.bare_throw(self.now, self.new) if isinstance(self.now, tree.Rule) else None
        if self.throw and new:
            return _odds(odds.of_bare_throws(self.throw, new))
        return _odds(odds.of_rows(self.views) if self.heading.sort in RULES else "")

    def _cell(self, cell: tree.Cell) -> Item:
        was = self.earlier.get(key_of(cell))
        old = value(was.value, self.old) if isinstance(was, tree.Cell) else []
        place = ", ".join(key_words(key) for key in (cell.row, cell.column) if key)
        return Item(sentence(place, ": ", _instead(value(cell.value, self.new), old)), cell)

    def _setting(self, setting: tree.Setting) -> Item:
        was = self.earlier.get(key_of(setting))
        old = value(was.value, self.old) if isinstance(was, tree.Setting) else []
        label = setting_label(setting.name, self.new.shelf.program.presets[self.heading.id].kind, self.new.shelf)
        return Item(sentence(label, ": ", _instead(value(setting.value, self.new), old)), setting)

    def _removed(self) -> Iterator[Item]:
        for removal in self.new.shelf.layered(self.heading.id).removed:
            if removal.by.pack == self.pack.name and not isinstance(removal.part, tree.Show | tree.Given):
                yield Item(removed_words(removal.part, self.old), removal.part, "removed")
                if isinstance(removal.part, tree.Modifier) and self.throw:
                    yield from _odds(odds.of_dm(self.throw, removal.part, None, self.views))

    def _lines(self, body: Sequence[tree.RulePart]) -> Iterator[Item]:
        for part in body:
            if isinstance(part, tree.Throw):
                yield from self._halves(part)
            elif self._is_ours(part):
                yield from self._line(part)
            elif under := list(self._lines([each for each in body_of(part) if isinstance(each, tree.RulePart)])):
                yield Item(sentence(self._place(part), ":"), part, "case", under)

    def _place(self, part: tree.RulePart) -> Phrase:
        if isinstance(part, tree.Row):
            return phrase(
                figure(range_words(part.range), part) if part.range else "",
                " " * bool(part.range),
                row_label(part, self.new),
            )
        if isinstance(part, tree.On):
            return phrase(f"on a {part.name}")
        if isinstance(part, tree.Step):
            return phrase(in_words(part.name))
        return [piece for each in Teller(self.now).line(part, self.new, False)[:1] for piece in each.words[:-1]]

    def _halves(self, throw: tree.Throw) -> Iterator[Item]:
        was = next(find_all(tree.Throw, self.was), None)
        if throw.dice and throw.dice.at.pack == self.pack.name:
            old = dice_words(was, self.old) if was and not self.of_many else []
            yield Item(sentence("throw ", _instead(value(throw.dice, self.new), old)), throw)
            yield from _odds(odds.of_dice(self.throw, throw.dice, self.new) if self.throw else "")
        if throw.target and throw.target.value.at.pack == self.pack.name:
            old = target_words(was, self.old) if was and not self.of_many else []
            yield Item(sentence("the throw needs ", _instead(target_words(throw, self.new), old)), throw)
            yield from _odds(odds.of_target(self.throw, throw.target, self.new) if self.throw else "")

    def _line(self, part: tree.RulePart) -> Iterator[Item]:
        was, teller = None if part.added else self.earlier.get(key_of(part)), Teller(self.now)
        if isinstance(part, AtThrow):
            old = dm_item(was, self.old) if isinstance(was, AtThrow) else []
            for each in dm_item(part, self.new):
                lead = "DM " * isinstance(part, tree.Modifier | tree.Include)
                yield Item(sentence(lead, _instead(each.words, old[0].words if len(old) == 1 else [])), each.node)
            yield from _odds(self._odds_at_throw(part, was))
        elif isinstance(part, tree.Row):
            same_steps = isinstance(was, tree.Row) and not any(each.at.pack == self.pack.name for each in part.body)
            steps = [] if same_steps else teller.worded(part, self.new)
            yield Item(sentence(self._place(part), ":" * bool(steps)), part, "case" if steps else "step", steps)
        elif isinstance(part, tree.Roll):
            yield Item(
                sentence(
                    "roll ",
                    _instead(
                        dice_words(part, self.new), dice_words(was, self.old) if isinstance(was, tree.Roll) else []
                    ),
                ),
                part,
            )
        elif isinstance(part, tree.Given):
            if part.default and isinstance(was, tree.Given):
                usual = _instead(value(part.default, self.new), value(was.default, self.old) if was.default else [])
                yield Item(sentence(value(tree.Name(part.name), self.new), " is normally ", usual), part)
        else:
            yield from teller.line(part, self.new, False)
            if self.throw and any(find_all(tree.ThrowAgain, part)):
                yield from _odds(odds.of_throwing_again(self.throw))

    def _odds_at_throw(self, part: AtThrow, was: tree.Part | None) -> str:
        if isinstance(part, tree.Modifier) and isinstance(self.was, tree.Rule) and self.was.sort == "table":
            return "" if was or self.of_many else odds.of_table_dm(self.was, part, self.new)
        if isinstance(part, tree.Modifier) and self.throw:
            return odds.of_dm(self.throw, was if isinstance(was, tree.Modifier) else None, part, self.views)
        return odds.of_settling(self.throw, part, self.new) if isinstance(part, tree.Settle) and self.throw else ""
