"""Lays the loaded packs out as chapters of entries, whatever they will be printed as."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset
from throwbook.base.tree import Node, heading, in_words
from throwbook.present.book.prose import Item, Prose, Words, item
from throwbook.present.definition_lines import chances_by_row
from throwbook.syntax import printer

_ON_THE_SCREEN = ("table", "task", "lookup", "DMs", "value")
_NO_PART: Node = {}


@dataclass
class Block:
    """Sentences, or with a `header` a table whose cells hold sentences."""

    sort: str
    items: list[Item] = field(default_factory=list)
    header: list[str] = field(default_factory=list)
    rows: list[list[list[Item]]] = field(default_factory=list)


@dataclass
class Entry:
    anchor: str
    title: str
    name: str = ""
    changed_by: str = ""
    notes: list[Node] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


@dataclass
class Chapter:
    pack: Node
    anchor: str
    entries: list[Entry]
    changes: list[Item]


@dataclass
class Book:
    title: str
    notices: list[str]
    chapters: list[Chapter]
    anchors: dict[str, str]
    """Where each definition is, by its id."""
    screen: bool
    marked: set[str]
    """The packs whose changes are marked: all but those that one pack gathers into an edition."""


def _cell(text: str | list[Words], part: Node = _NO_PART) -> list[Item]:
    return [item(part, text)]


def lay_out(ruleset: Ruleset, screen: bool) -> Book:
    anchors: dict[str, str] = {}
    chapters = []
    for number, pack in enumerate(ruleset.packs, 1):
        own = [each for each in ruleset.definitions if each["pack"] == pack["name"]]
        own = [each for each in own if each["is"] in _ON_THE_SCREEN and _has_figures(each)] if screen else own
        singles = [each for each in own if each["is"] not in ("preset", "value", "scale")]
        singles.sort(key=lambda each: (each["is"] == "kind", describe.is_helper(each)))
        entries = []
        for index, definition in enumerate(singles, 1):
            anchors[definition["id"]] = f"r{number}-{index}"
            entries.append(_Layout(ruleset, definition, screen).entry(anchors[definition["id"]]))
        for index, (title, members) in enumerate(_groups(ruleset, own).items(), 1):
            anchors.update({each["id"]: f"g{number}-{index}" for each in members})
            rows = [_Layout(ruleset, each, screen).summary() for each in members]
            entries.append(
                Entry(f"g{number}-{index}", title, blocks=[Block("list", header=["Name", "What it is"], rows=rows)])
            )
        changed = (
            each for each in ruleset.definitions if each["pack"] != pack["name"] and pack["name"] in _changers(each)
        )
        changes = [Item([Words(heading(each), each["id"])]) for each in changed]
        if entries or not screen:
            chapters.append(Chapter(pack, f"p{number}", entries, [] if screen else changes))
    edition = {name for pack in ruleset.packs if pack["gathers"] for name in pack["beneath"]}
    return Book(
        ruleset.title, ruleset.notices, chapters, anchors, screen, {pack["name"] for pack in ruleset.packs} - edition
    )


def _has_figures(definition: Node) -> bool:
    return definition["is"] != "DMs" or any(part["is"] in ("DM", "include") for part in definition.get("body", ()))


def _changers(definition: Node) -> set[str]:
    return {definition["at"][0], *(at[0] for at in definition.get("amended_by", ()))}


def _groups(ruleset: Ruleset, definitions: list[Node]) -> dict[str, list[Node]]:
    groups: dict[str, list[Node]] = {}
    for each in definitions:
        if each["is"] == "preset":
            kind = ruleset.names.definitions[ruleset.codes[each["id"]]["kind"]]
            groups.setdefault(f"{heading(kind)} presets", []).append(each)
        elif each["is"] in ("value", "scale"):
            groups.setdefault(f"{each['is'].capitalize()}s", []).append(each)
    return groups


class _Layout:
    def __init__(self, ruleset: Ruleset, definition: Node, screen: bool) -> None:
        self.ruleset, self.definition, self.screen = ruleset, definition, screen
        self.prose, self.body = Prose(ruleset, definition), definition.get("body", [])

    def entry(self, anchor: str) -> Entry:
        definition = self.definition
        blocks = (
            [self._grid()]
            if definition["is"] == "lookup"
            else list(self._fields() if definition["is"] == "kind" else self._rule())
        )
        if (removed := definition.get("removed")) and not self.screen:
            gone = [Item([Words(f"Removed: {printer.line(part)}")], part["removed_by"][0]) for part in removed]
            blocks.append(Block("steps", gone))
        facts = item(definition)
        return Entry(
            anchor, heading(definition), self.ruleset.name_of(definition), facts.changed_by, facts.notes, blocks
        )

    def summary(self) -> list[list[Item]]:
        definition = self.definition
        name = item(definition, heading(definition), f" ({definition['name']})" * (not self.screen))
        if definition["is"] == "value":
            return [[name], _cell(self.prose.expression(definition["value"]))]
        if definition["is"] == "scale":
            return [[name], [item(member, in_words(member["name"])) for member in self.body]]
        base = _cell(f"as {in_words(definition['base'])}") if self.ruleset.codes[definition["id"]]["base"] else []
        names = (in_words(part["name"]).replace(".", " ") + " " for part in self.body)
        settings = [
            item(part, text, self.prose.expression(part["value"])) for part, text in zip(self.body, names, strict=True)
        ]
        return [[name], base + settings]

    def _grid(self) -> Block:
        columns, rows = printer.grid(self.definition)
        header = [
            in_words(self.definition["by"][0]),
            *(in_words(column or self.definition["gives"]) for column in columns),
        ]
        cells = [
            [_cell(in_words(key)), *(_cell(self.prose.expression(cell["value"]), cell) for cell in row if cell)]
            for key, row in rows.items()
        ]
        return Block("grid", header=[text.capitalize() for text in header], rows=cells)

    def _declared(self, part: Node) -> list[list[Item]]:
        types = self.ruleset.names.candidates("type", part["type"]["name"], part["at"][0])
        takes = Words(in_words(printer.type_text(part["type"])), types[0]["id"] if types else "")
        default: list[str | list[Words]] = (
            [", by default ", self.prose.expression(part["default"])] if "default" in part else []
        )
        return [
            _cell(part["name"], part),
            [item({}, [takes], *default, f". {part['title']}" if "title" in part else "")],
        ]

    def _fields(self) -> Iterator[Block]:
        yield Block(
            "fields",
            header=["Field", "Holds"],
            rows=[self._declared(part) for part in self.body if part["is"] == "field"],
        )
        derived = [
            [_cell(part["name"], part), _cell(self.prose.expression(part["value"]))]
            for part in self.body
            if part["is"] == "setting"
        ]
        if derived:
            yield Block("fields", header=["Worked out", "As"], rows=derived)

    def _rule(self) -> Iterator[Block]:
        sorts = {"given": "fields", "throw": "dice", "roll": "dice", "DM": "DMs", "include": "DMs", "row": "rows"}
        for sort, grouped in groupby(
            (part for part in self.body if part["is"] != "helper"), lambda part: sorts.get(part["is"], "steps")
        ):
            parts = list(grouped)
            if sort == "dice":
                target: list[str | list[Words]] = [" for ", self.prose.target(parts[0])] if "target" in parts[0] else []
                yield Block(
                    sort,
                    [
                        item(
                            parts[0],
                            f"{parts[0]['is'].capitalize()} ",
                            self.prose.expression(parts[0]["dice"]),
                            *target,
                        )
                    ],
                )
            elif sort == "DMs" and self.screen:
                yield Block(sort, [self._brief_modifier(part) for part in parts])
            elif sort == "DMs":
                yield Block(sort, header=["For", "DM", "When"], rows=[self._modifier(part) for part in parts])
            elif sort == "rows":
                chances = chances_by_row(self.ruleset, self.definition)
                header = ["Total", "Result", *["Chance"] * bool(chances)]
                yield Block(sort, header=header, rows=[self._row(part, chances) for part in parts])
            elif sort == "fields" and not self.screen:
                yield Block(sort, header=["Input", "Takes"], rows=[self._declared(part) for part in parts])
            elif sort == "steps" and (kept := [part for part in parts if not self.screen or part["is"] == "limit"]):
                yield Block(sort, self.prose.steps(kept))

    def _modifier(self, part: Node) -> list[list[Item]]:
        if part["is"] == "include":
            name, value = part["call"]["name"], self.prose.expression({**part["call"], "arguments": []})
        else:
            name = part["name"]
            value = (
                [Words(printer.signed(part["value"]))]
                if part["value"]["is"] == "number"
                else self.prose.expression(part["value"])
            )
        when = item(part, self.prose.expression(part["condition"]) if "condition" in part else "always")
        return [_cell(in_words(name)), _cell(value), [when]]

    def _brief_modifier(self, part: Node) -> Item:
        [name], [value], [when] = self._modifier(part)
        label = [Words(" "), *name.words] if part.get("value", {}).get("is") == "number" else []
        return item(part, value.words, label, [Words(", if "), *when.words] if "condition" in part else [])

    def _row(self, part: Node, chances: dict[int, str]) -> list[list[Item]]:
        result = item(part, self.prose.text(part["text"]) if "text" in part else in_words(part["name"]).capitalize())
        result.inside = [] if self.screen else self.prose.steps(part.get("body", []))
        return [_cell(printer.range_text(part["range"])), [result], *([_cell(chances[id(part)])] if chances else [])]
