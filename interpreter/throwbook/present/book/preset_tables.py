"""The presets of a kind as one table, and a single preset as a list."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from throwbook.base.nodes import replace
from throwbook.base.words import capitalised, in_words
from throwbook.packs.names import Heading
from throwbook.packs.words import short_name
from throwbook.present.book.model import (
    Block,
    Item,
    Phrase,
    Piece,
    Section,
    Steps,
    Table,
    TableRow,
    joined,
    phrase,
    sentence,
    signed,
    text_of,
)
from throwbook.present.book.own_words import own_words
from throwbook.present.book.phrases import reference, text, value
from throwbook.present.book.shelf import Shelf, changer
from throwbook.present.book.throws import dms_in_brief, item_for
from throwbook.present.book.viewpoint import Viewpoint, view_of
from throwbook.syntax import tree

_MOST_COLUMNS = 13
_MANY_TAGS = 4


def _told(setting: tree.Expression, view: Viewpoint) -> Phrase:
    return text(setting, view) if isinstance(setting, tree.Text) else value(setting, view)


def setting_label(path: str, kind: str, shelf: Shelf) -> str:
    first, *rest = path.split(".")
    field = shelf.fields(kind).get(first.lower())
    is_flag = shelf.field_type(kind, first).sort == "flag"
    name = (short_name(field) if field and not is_flag else "") or in_words(field.name if field else first)
    return ": ".join([name, *map(in_words, rest)])


def preset_list(preset: tree.Preset, view: Viewpoint) -> list[Item]:
    shelf, compiled = view.shelf, view.shelf.program.presets[view.home.id]
    base = reference(shelf.names.headings[compiled.base or compiled.kind], preset)
    settings = (part for part in preset.body if isinstance(part, tree.Setting))
    return [
        Item(sentence("like " if compiled.base else "a sort of ", base), preset, "aside"),
        *(
            item_for(
                each, view, sentence(setting_label(each.name, compiled.kind, shelf), ": ", _told(each.value, view))
            )
            for each in settings
        ),
    ]


def _settings(shelf: Shelf, preset: Heading) -> dict[str, Item]:
    """By lower-case path, with those of the presets that it starts from."""
    found = {}
    for id_ in reversed([*shelf.program.lineage(preset.id)]):
        view, definition = view_of(shelf, shelf.names.headings[id_]), shelf.layered(id_).definition
        for part in definition.body if isinstance(definition, tree.Preset) else ():
            if isinstance(part, tree.Setting):
                found[part.name.lower()] = item_for(part, view, _told(part.value, view), "cell")
    return found


def preset_table(shelf: Shelf, kind: Heading, presets: Sequence[Heading]) -> Section:
    """A field that many of them set has a column. The rest of what each sets comes last."""
    settings = [_settings(shelf, preset) for preset in presets]
    counts, fields = Counter(path for each in settings for path in each), shelf.fields(kind.id)
    order = {name: index for index, name in enumerate(fields)}

    def place(path: str) -> tuple[int, int]:
        first, _, key = path.partition(".")
        by = shelf.field_type(kind.id, first).by
        ranks = {member: rank for rank, member in enumerate(shelf.program.spellings[by])} if by else {}
        return order.get(first, 0), ranks.get(key, 0)

    common = [
        path
        for path, count in counts.most_common()
        if count * 3 >= len(presets) and shelf.field_type(kind.id, path).sort != "flag"
    ]
    columns = sorted(common, key=place)
    in_columns, tags = set(columns), _column_tags(columns, settings)
    dms = {
        path for path in columns if any(text_of(each[path].words).startswith("-") for each in settings if path in each)
    }
    groups_of_dms = {path.partition(".")[0] for path in dms}
    dms = {path for path in columns if path.partition(".")[0] in groups_of_dms}
    dms |= {path for path in columns if {"dm", "dms"} & set(path.partition(".")[0].split("_"))}
    view, rows = view_of(shelf, kind), []
    for preset, own in zip(presets, settings, strict=True):
        definition = shelf.layered(preset.id).definition
        marks = (changer(definition, preset.pack), *(each.by.pack for each in shelf.layered(preset.id).removed))
        name = Item(
            [Piece(preset.words, definition)], definition, "cell", (), definition.notes, next(filter(None, marks), "")
        )
        cells = [_cell(own.get(path), fields.get(path), path in dms, view) for path in columns]
        cells = [
            replace(cell, changed_by="") if path in tags else cell for path, cell in zip(columns, cells, strict=True)
        ]
        others = [_other(path, item, kind.id, shelf) for path, item in own.items() if path not in in_columns]
        words = own_words(definition, view_of(shelf, preset), dms_in_brief)
        others += [words.words] if words and words.words else []
        notes = [note for path, item in own.items() if path not in in_columns for note in item.notes]
        rows.append(TableRow([name, *cells, Item(joined(others), role="cell", notes=notes)], definition))
    labels = [[*map(capitalised, setting_label(path, kind.id, shelf).split(": ", 1))] for path in columns]
    tagged: dict[str, dict[str, None]] = {}
    for path, pack in tags.items():
        tagged.setdefault(pack, {})[setting_label(path.partition(".")[0], kind.id, shelf)] = None
    legend = [
        Item(
            sentence("the figures for ", joined([phrase(name) for name in names], ", ", " and ")),
            None,
            "aside",
            changed_by=pack,
        )
        for pack, names in tagged.items()
    ]
    blocks: list[Block] = [*_tables(labels, rows), *([Steps(legend)] if legend else [])]
    return Section(f"{kind.words} table", blocks, [each.id for each in presets])


def _column_tags(columns: Sequence[str], settings: Sequence[Mapping[str, Item]]) -> dict[str, str]:
    """A column that is all one other pack's work is tagged once, and not in each cell."""
    packs = {path: [own[path].changed_by for own in settings if path in own] for path in columns}
    return {path: some[0] for path, some in packs.items() if len(some) >= _MANY_TAGS and some[0] and len({*some}) == 1}


def _tables(labels: Sequence[Sequence[str]], rows: Sequence[TableRow]) -> Iterator[Table]:
    """As many as it takes to fit the page. Each starts with the names, and a field's columns stay together."""
    parts: list[list[int]] = [[]]
    for _, field in groupby(range(len(labels)), lambda index: labels[index][0]):
        indexes = [*field]
        for start in range(0, len(indexes), _MOST_COLUMNS):
            run = indexes[start : start + _MOST_COLUMNS]
            if len(parts[-1]) + len(run) > _MOST_COLUMNS:
                parts.append([])
            parts[-1] += run
    labels = [*labels, ["Also"]]
    parts[-1] += [len(labels) - 1] * any(row.cells[-1].words for row in rows)
    for part in parts:
        tops = ["", *(labels[index][0] * (len(labels[index]) > 1) for index in part)]
        groups = [(top, len([*run])) for top, run in groupby(tops)] if any(tops) else []
        body = [TableRow([row.cells[0], *(row.cells[index + 1] for index in part)], row.node) for row in rows]
        yield Table("presets", ["", *(labels[index][-1] for index in part)], body, groups)


def _cell(own: Item | None, field: tree.Field | tree.Setting | None, is_dm: bool, view: Viewpoint) -> Item:
    if not own:
        usual = field.default if isinstance(field, tree.Field) else None
        own = Item(_told(usual, view) if usual else phrase("—"), usual, "cell")
    return Item(signed(own.words), own.node, "cell", (), own.notes, own.changed_by) if is_dm else own


def _other(path: str, item: Item, kind: str, shelf: Shelf) -> Phrase:
    label, said = setting_label(path, kind, shelf), text_of(item.words)
    is_flag = shelf.field_type(kind, path).sort == "flag" and said in ("yes", "no")
    words = [Piece(f"{'not ' * (said == 'no')}{label}", item.node)] if is_flag else phrase(f"{label} ", item.words)
    return [*words[:-1], words[-1]._replace(changed_by=item.changed_by or words[-1].changed_by)]
