"""Which sections the book and the screen have, and in which chapters."""

from collections.abc import Sequence

from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import replace
from throwbook.packs.names import RULES, Heading, PackFacts
from throwbook.packs.subjects import subjects
from throwbook.packs.words import words_for
from throwbook.present.book.model import Book, Chapter, Item, Piece, Section, Steps, Table, TableRow
from throwbook.present.book.own_words import own_words
from throwbook.present.book.preset_tables import preset_table
from throwbook.present.book.sections import figure_words, section_of
from throwbook.present.book.shelf import Shelf, changer
from throwbook.present.book.throws import dms_in_brief
from throwbook.present.book.viewpoint import view_of
from throwbook.present.book.widespread import told_once
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

_FIGURES = ("value", "scale", "die")


def lay_out(ruleset: Ruleset, screen: bool = False) -> Book:
    shelf = Shelf(ruleset, screen)
    throughout = told_once(shelf)
    sections = _sections(shelf, throughout)
    chapters = [(False, Chapter("Throughout", throughout))]
    for title, members in subjects(ruleset.names).items():
        own = [sections[each.id] for each in members if each.id in sections and each.sort not in _FIGURES]
        figures = [each for each in members if each.id in sections and each.sort in _FIGURES]
        own += [_figures(shelf, figures)] if figures else []
        chapters.append((not any(each.sort in RULES and not each.helper for each in members), Chapter(title, own)))
    in_order = [chapter for _, chapter in sorted(chapters, key=lambda each: each[0]) if chapter.sections]
    credits = [] if screen else [*filter(None, map(_credit, ruleset.packs))]
    return Book("screen" if screen else "book", ruleset.title, ruleset.notices, in_order, credits)


def _credit(pack: PackFacts) -> str:
    facts = (
        pack.description,
        pack.author and f"By {pack.author}.",
        pack.source and f"Source: {pack.source.rstrip('.')}.",
    )
    return (
        f"{pack.title or pack.name} ({pack.name}). {' '.join(filter(None, facts))}"
        if any(facts) and not pack.gathers
        else ""
    )


def _sections(shelf: Shelf, throughout: Sequence[Section]) -> dict[str, Section]:
    """What is told where it is used has no section, unless something also refers to it."""
    definitions = [each for each in shelf.ruleset.definitions if not _is_left_out(shelf, each)]
    presets: dict[str, list[Heading]] = {}
    for each in definitions:
        if each.sort == "preset":
            presets.setdefault(shelf.program.presets[each.id].kind, []).append(each)
    found = {some[0].id: preset_table(shelf, shelf.names.headings[kind], some) for kind, some in presets.items()}
    singles = {each.id: section_of(shelf, each) for each in definitions if each.sort != "preset"}
    alone = (each for each in definitions if each.sort != "preset" and _stands_alone(shelf, each))
    found |= {each.id: _for_play(singles[each.id]) if shelf.brief else singles[each.id] for each in alone}
    found = {id_: section for id_, section in found.items() if section.blocks or not shelf.brief}
    waiting = [*throughout, *found.values()]
    while waiting:
        for id_ in {piece.link for item in waiting.pop().items() for piece in item.words} - found.keys():
            if id_ and shelf.names.headings[id_].sort != "preset":
                found[id_] = singles.get(id_) or section_of(shelf, shelf.names.headings[id_])
                waiting.append(found[id_])
    return found


def _for_play(section: Section) -> Section:
    """A kind's brief words stand in for its list of what to keep a note of."""
    if not isinstance(kind := section.node, tree.Kind) or not words_for(kind, "briefly"):
        return section
    noted = (block for block in section.blocks if isinstance(block, Steps) and block.items[0].role == "aside")
    fields = next(noted, None)
    return replace(section, blocks=[block for block in section.blocks if block is not fields])


def _is_left_out(shelf: Shelf, each: Heading) -> bool:
    """By an author's empty words. A rule's leave out only its steps."""
    if each.sort in (*RULES, "DMs"):
        return False
    own = own_words(shelf.layered(each.id).definition, view_of(shelf, each), dms_in_brief)
    return own is not None and not own.words


def _stands_alone(shelf: Shelf, each: Heading) -> bool:
    if each.helper or each.sort == "DMs":
        return each.id not in shelf.told
    if not shelf.brief:
        return True
    if isinstance(kind := shelf.layered(each.id).definition, tree.Kind):
        # Play needs its `when` lines, and what a bag or a deck starts with.
        defaults = (part.default for part in kind.body if isinstance(part, tree.Field))
        is_stocked = any(isinstance(default, tree.ListOf) and default.items for default in defaults)
        return is_stocked or any(isinstance(part, tree.When) for part in kind.body)
    return each.sort != "scale" and each.id not in shelf.told


def _figures(shelf: Shelf, definitions: Sequence[Heading]) -> Section:
    rows = []
    for each in definitions:
        definition, view = shelf.layered(each.id).definition, view_of(shelf, each)
        assert isinstance(definition, tree.Value | tree.Scale | tree.Die)
        own = own_words(definition, view, dms_in_brief)
        notes = [*definition.notes, *(note for part in body_of(definition) for note in part.notes)]
        marks = (changer(definition, each.pack), *(removal.by.pack for removal in shelf.layered(each.id).removed))
        name = Item([Piece(each.words, definition)], definition, "cell", (), notes)
        words = own.words if own and own.words else figure_words(definition, view)
        rows.append(
            TableRow([name, Item(words, definition, "cell", changed_by=next(filter(None, marks), ""))], definition)
        )
    return Section("Figures and terms", [Table("figures", [], rows)], [each.id for each in definitions])
