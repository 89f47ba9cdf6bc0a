"""One definition as a section of the book."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, assert_never

from throwbook.base.nodes import replace
from throwbook.base.words import bounds_text, capitalised, heading, in_words, range_text
from throwbook.packs.names import Heading
from throwbook.packs.words import short_name
from throwbook.present.book import english
from throwbook.present.book.model import (
    Block,
    Item,
    Phrase,
    Piece,
    Section,
    Steps,
    Table,
    TableRow,
    figure,
    joined,
    opening,
    phrase,
    sentence,
    signed,
    text_of,
)
from throwbook.present.book.own_words import own_words, usual_target
from throwbook.present.book.phrases import condition, flag, text, value
from throwbook.present.book.preset_tables import preset_list
from throwbook.present.book.shelf import Shelf, changer
from throwbook.present.book.steps import Teller, removed_words
from throwbook.present.book.throws import dm_items, dms_in_brief, item_for
from throwbook.present.book.viewpoint import Viewpoint, view_of
from throwbook.syntax import printer, tree

if TYPE_CHECKING:
    from fractions import Fraction

_MOST_ACROSS = 6
_SHORT_KEY = 12


def section_of(shelf: Shelf, found: Heading) -> Section:
    definition, view = shelf.layered(found.id).definition, view_of(shelf, found)
    teller = Teller(definition)
    blocks: list[Block]
    match definition:
        case tree.Rule():
            blocks = _rule(definition, view, teller)
        case tree.Lookup():
            blocks = [_lookup(definition, view)]
        case tree.Kind():
            blocks = _kind(definition, view, teller)
        case tree.Preset():
            blocks = [Steps(preset_list(definition, view))]
        case tree.Value() | tree.Scale() | tree.Die():
            blocks = [Steps([Item(sentence(figure_words(definition, view)), definition)])]
        case _:
            assert_never(definition)
    if not isinstance(definition, tree.Rule) and (own := own_words(definition, view, dms_in_brief)) and own.words:
        blocks.insert(0, Steps([Item(sentence(own.words), definition, "words")]))
    gone = [] if shelf.brief else shelf.layered(found.id).removed
    blocks.append(
        Steps([Item(removed_words(each.part, view), each.part, "removed", changed_by=each.by.pack) for each in gone])
    )
    return Section(
        found.words,
        [block for block in blocks if not isinstance(block, Steps) or block.items],
        [found.id],
        shelf.ruleset.name_of(found),
        definition,
        [*dict.fromkeys((*definition.notes, *teller.stray_notes))],
        changer(definition, found.pack),
    )


def figure_words(definition: tree.Value | tree.Scale | tree.Die, view: Viewpoint) -> Phrase:
    match definition:
        case tree.Value():
            return value(definition.value, view)
        case tree.Die():
            return phrase("a die marked ", joined([figure(str(face), definition) for face in definition.faces]))
        case tree.Scale():
            members = (
                [Piece(in_words(each.name), each, changed_by=changer(each, view.home.pack))] for each in definition.body
            )
            return phrase("" if definition.unordered else "in order: ", joined(list(members)))
    assert_never(definition)


def chance_text(chance: "Fraction") -> str:
    """To the nearest percent, but never rounded to a certainty."""
    rounded = f"{float(chance):.0%}"
    return "<1%" if rounded == "0%" and chance else ">99%" if rounded == "100%" and chance != 1 else rounded


# Rules


def _rule(rule: tree.Rule, view: Viewpoint, teller: Teller) -> list[Block]:
    steps = teller.rule(rule, view)
    if rule.sort == "DMs":
        steps += dm_items(view) or [Item(phrase("None, unless another pack adds some."), role="aside")]
    rows = [part for part in rule.body if isinstance(part, tree.Row)]
    targets = (part.target for part in rule.body if isinstance(part, tree.Throw))
    at_throw = [usual_target(each.value, view) for each in targets if each]
    inputs = input_items([part for part in rule.body if part not in view.shelf.told_once], view, teller, at_throw)
    if not rows:
        return [Steps([*inputs, *steps])]
    # Steps that are written below the rows are taken after the row's own.
    below = {part for part in rule.body[rule.body.index(rows[-1]) :] if not isinstance(part, tree.Roll)}
    cut = next((index for index, item in enumerate(steps) if item.node in below), len(steps))
    return [Steps([*inputs, *steps[:cut]]), *_rows(rows, view, teller), Steps(steps[cut:])]


def input_items(
    parts: Sequence[tree.RulePart],
    view: Viewpoint,
    teller: Teller,
    told_at_throw: Sequence[tree.Expression | None] = (),
) -> list[Item]:
    """Those that have more to them than a name: what they are when no one says, and what they mean."""
    found = []
    for part in parts:
        if not isinstance(part, tree.Given):
            continue
        own, name = own_words(part, view, dms_in_brief), value(tree.Name(part.name), view)
        is_flag = view.type_of(tree.Name(part.name)).sort == "flag"
        usual = value(part.default, view) if part.default and part.default not in told_at_throw else []
        usual = [] if text_of(usual) in ("0", "no", "none") else usual
        is_needed = not view.shelf.brief or view.type_of(tree.Name(part.name)).sort == "kind"
        explains = part.title and is_needed and text_of(name).lower() != part.title.lower()
        if own:
            words = own.words
        elif usual or explains:
            name = phrase(f"“{in_words(part.name)}”") if is_flag else name
            means = f" ({english.uncapitalised(part.title)})" if part.title and explains else ""
            verb = english.verb_for(text_of(name), "is")
            words = phrase(name, means, f" {verb} normally ", usual) if usual else phrase(name, f": {means[2:-1]}")
        else:
            words = []
        if words:
            found.append(item_for(part, view, sentence(words), "aside"))
        else:
            teller.stray_notes += part.notes
    return found


def _rows(rows: Sequence[tree.Row], view: Viewpoint, teller: Teller) -> Iterator[Block]:
    chances = None if view.shelf.brief else view.shelf.row_chances(view.home)
    laid_out, details, sides = [], [], 0
    for index, row in enumerate(rows):
        low, sides = sides + 1, sides + (1 if row.weight is None else row.weight)
        numbers = figure(range_words(row.range or tree.Range(low, sides)) if row.range or low <= sides else "-", row)
        label = row_label(row, view)
        steps = teller.worded(row, view)
        cell = item_for(row, view, label, "cell")
        if view.shelf.brief and _fits_a_cell(steps):
            cell = replace(cell, inside=steps)
        elif steps:
            details.append(Item(phrase(numbers, " ", label, ":"), row, "case", steps))
        chance = [Item(figure(chance_text(chances[index]), None), role="cell")] if chances else []
        laid_out.append(TableRow([Item(numbers, row, "cell"), cell, *chance], row))
    if not rows[0].range:
        yield Steps([Item(phrase("Roll ", figure(f"1D{'' if sides == 6 else sides}", None)), role="throw")])
    yield Table("rows", ["Roll", "Result", *["Chance"] * bool(chances)], laid_out)
    yield Steps(details)


def row_label(row: tree.Row, view: Viewpoint) -> Phrase:
    return opening(text(row.text, view)) if row.text else [Piece(heading(row.name, None), row)]


def _fits_a_cell(steps: Sequence[Item]) -> bool:
    return len(steps) == 1 and not steps[0].inside


def range_words(numbers: tree.Range) -> str:
    return f"{numbers.high} or less" if numbers.low is None else range_text(*numbers)


# Lookups


def key_words(key: str | tree.Range | None) -> str:
    return range_words(key) if isinstance(key, tree.Range) else capitalised(in_words(key or ""))


def _lookup(lookup: tree.Lookup, view: Viewpoint) -> Table:
    columns, rows = printer.grid(lookup)
    amounts = [cell.value.value for cell in lookup.body if isinstance(cell.value, tree.Number)]
    are_dms = min(amounts, default=0) < 0 or "dm" in lookup.name.lower().split("_")

    def told(cell: tree.Cell | None) -> Item:
        if not cell:
            return Item(phrase("-"), role="cell")
        words = text(cell.value, view) if isinstance(cell.value, tree.Text) else value(cell.value, view)
        return item_for(cell, view, signed(words) if are_dms else words, "cell")

    keys = [key_words(next(filter(None, row)).row) for row in rows.values()]
    names = [capitalised(in_words(name.rpartition(":")[2])) for name in lookup.by]
    cells = [[told(cell) for cell in row] for row in rows.values()]
    if (
        not any(columns)
        and len(keys) <= _MOST_ACROSS
        and all(len(text_of(row[0].words)) <= _SHORT_KEY for row in cells)
    ):
        return Table("grid", keys, [TableRow([row[0] for row in cells])])
    tops = {printer.column_key(cell).lower(): key_words(cell.column) for cell in lookup.body}
    body = [TableRow([Item(phrase(key), role="cell"), *row]) for key, row in zip(keys, cells, strict=True)]
    groups = [("", 1), (names[1], len(columns))] if len(names) > 1 else []
    return Table("grid", [names[0], *(tops[key] or "Result" for key in columns)], body, groups)


# Kinds


def _kind(kind: tree.Kind, view: Viewpoint, teller: Teller) -> list[Block]:
    stored, terms = [], []
    for part in kind.body:
        own = own_words(part, view, dms_in_brief) if isinstance(part, tree.Field | tree.Setting) else None
        if own and not own.words:
            teller.stray_notes += part.notes
            continue
        match part:
            case tree.Field(helper=True) | tree.Setting(helper=True):
                teller.stray_notes += part.notes
            case tree.Field():
                stored.append(item_for(part, view, own.words if own else _field(part, view), "DM"))
            case tree.Setting():
                terms.append(item_for(part, view, sentence(own.words if own else _term(part, view))))
            case tree.When():
                steps = teller.worded(part, view)
                if not steps:
                    teller.stray_notes += part.notes
                elif (words := steps[0]).node is part:
                    pack = changer(part, view.home.pack) or words.changed_by
                    terms += [replace(words, notes=(*part.notes, *words.notes), changed_by=pack), *steps[1:]]
                else:
                    head = phrase("When ", condition(part.condition, view), ":")
                    terms.append(item_for(part, view, head, "step", steps))
            case tree.Digits():
                fields = ", ".join(map(in_words, part.fields))
                terms.append(
                    item_for(part, view, sentence(f"its {in_words(part.name)} is one character each for {fields}"))
                )
            case tree.Show():
                teller.stray_notes += part.notes
            case _:
                assert_never(part)
    return [Steps([Item(phrase("Keep a note of:"), kind, "aside", stored)] * bool(stored)), Steps(terms)]


def _field(field: tree.Field, view: Viewpoint) -> Phrase:
    type_, facts = view.shelf.field_type(view.home.id, field.name), []
    if field.title and field.title.lower() != in_words(field.name).lower():
        facts.append(phrase(english.uncapitalised(field.title)))
    if type_.by:
        facts.append(phrase("by ", in_words(view.shelf.names.headings[type_.by].name)))
    if field.type.high is not None or field.type.low not in (None, 0):
        facts.append(phrase(in_words(bounds_text(field.type.low, field.type.high).strip())))
    if field.default and text_of(usual := value(field.default, view)) not in ("0", "no", "nothing"):
        facts.append(phrase("normally ", usual))
    name = short_name(field) if type_.sort != "flag" else ""
    return phrase([Piece(name or in_words(field.name), field)], phrase(" (", joined(facts, "; "), ")") if facts else "")


def _term(field: tree.Setting, view: Viewpoint) -> Phrase:
    name = tree.Name(field.name, at=field.at)
    if view.shelf.field_type(view.home.id, field.name).is_a("flag"):
        return phrase(flag(name, view, "is").words, " if ", condition(field.value, view))
    subject = value(name, view)
    return phrase(subject, f" {english.verb_for(text_of(subject), 'is')} ", value(field.value, view))
