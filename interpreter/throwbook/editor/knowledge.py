"""What the packs around a document define, however many faults the document has."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from throwbook.api.loading import layered
from throwbook.api.pipeline import layered_without
from throwbook.base.nodes import replace
from throwbook.base.problems import Silence
from throwbook.base.spans import NOWHERE, Span
from throwbook.compile.catalogue import Catalogue
from throwbook.editor.documents import Document
from throwbook.packs import files
from throwbook.packs.gather import gather
from throwbook.packs.names import NAMESPACES, Heading, Sort
from throwbook.packs.slots import Slot, trails
from throwbook.program.types import UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import AnyLine, body_of, keyword

_DEEPEST_GUESS = 4
_CHANGES = tree.Amend, tree.ReplaceWhole, tree.RemoveWhole


class Symbol(NamedTuple):
    """Something that a name can stand for."""

    name: str
    sort: str
    line: AnyLine | None = None
    """The line that defines it."""
    type: Type = UNKNOWN
    heading: Heading | None = None

    @property
    def at(self) -> Span:
        return self.line.at if self.line else NOWHERE


def named(name: str, among: Iterable[Symbol]) -> Symbol | None:
    return next((each for each in among if each.name.lower() == name.lower()), None)


def qualified(name: str, among: Iterable[Symbol]) -> Symbol | None:
    """The definition that `pack:name` means."""
    return next((each for each in among if each.heading and each.heading.qualified.lower() == name.lower()), None)


class Knowledge:
    """The change that starts on `line` is left out, so that what it changes is seen as it was."""

    def __init__(self, document: Document, line: int) -> None:
        location, own_file = document.location, document.file

        self.packs = gather(layered([location], document.among), files.read_if_there, Silence())
        self.pack = next((pack.name for pack in self.packs if own_file in pack.files.rules), "")

        def is_the_change(entry: object) -> bool:
            return isinstance(entry, _CHANGES) and entry.at.line == line and entry.at.file == own_file

        self.names, self.written = layered_without(self.packs, is_the_change)
        self._catalogue = Catalogue(self.names, self.written, Silence())
        self._insides: dict[tuple[Type, int], list[Symbol]] = {}

    def definitions(self, *sorts: Sort) -> list[Symbol]:
        """Of those sorts, or of all. Where packs share a name, the one that the document means comes first."""
        spaces = dict.fromkeys(NAMESPACES[sort] for sort in sorts or NAMESPACES)
        visible = (each for space in spaces for each in self.names.visible(space, self.pack))
        return [
            self._defined(each) for each in visible if each.id in self.written and each.sort in (sorts or NAMESPACES)
        ]

    def _defined(self, heading: Heading) -> Symbol:
        meant = self.names.candidates(NAMESPACES[heading.sort], heading.name, self.pack)
        name = heading.name if meant == [heading] else heading.qualified
        return Symbol(name, heading.sort, self.written[heading.id].definition, heading=heading)

    def type_named(self, written: tree.TypeName) -> Type:
        at = written.at if written.at.pack else Span(self.pack, "")
        return self._catalogue.declare("", replace(written, at=at), at).type

    def type_made_by(self, name: str) -> Type:
        """The kind that a preset starts from, or the kind or scale of that name."""
        for _ in self.written:
            presets = self.names.candidates("preset", name, self.pack)
            preset = self.written[presets[0].id].definition if presets and presets[0].id in self.written else None
            if not isinstance(preset, tree.Preset) or preset.base.lower() == name.lower():
                break
            name = preset.base
        return self.type_named(tree.TypeName(name))

    def inside(self, type_: Type, level: int = 0) -> list[Symbol]:
        """The members of a scale, the fields of a kind, or the keys of a keyed field."""
        if type_.by:
            return [each._replace(type=type_.item) for each in self.inside(Type("scale", type_.by))]
        body = body_of(self.written[type_.id].definition) if type_.id in self.written else ()
        members = [Symbol(part.name, "member", part, type_.item) for part in body if isinstance(part, tree.Member)]
        return members or self.declared(body, [], level)

    def declared(self, parts: Iterable[object], outer: list[Symbol], level: int = 0) -> list[Symbol]:
        """`outer` and the names that some lines bring in, the latest first."""
        found = list(outer)
        for part in parts:
            if isinstance(part, tree.Given | tree.Field | tree.Ask):
                sort = "input" if isinstance(part, tree.Given) else keyword(part)
                found.insert(0, Symbol(part.name, sort, part, self.type_named(part.type)))
            elif isinstance(part, tree.Let | tree.Setting):
                sort = "let" if isinstance(part, tree.Let) else "field"
                found.insert(0, Symbol(part.name, sort, part, self.type_of(part.value, found, level)))
            elif isinstance(part, tree.Each | tree.Pick):
                found.insert(0, Symbol(part.name, "item", part, self.type_of(part.items, found, level).item))
        return found

    def type_of(self, value: tree.Expression, scope: list[Symbol], level: int = 0) -> Type:
        """Only as far as names and paths show it. The compiler stops at faults, which a draft is full of."""
        if isinstance(value, tree.Name):
            return symbol.type if (symbol := named(value.name, scope)) else UNKNOWN
        if isinstance(value, tree.Dot) and level < _DEEPEST_GUESS:
            return self.type_within(self.type_of(value.of, scope, level), value.name, level + 1)
        if isinstance(value, tree.Operation) and value.operator in ("where", "otherwise", "shifted by"):
            return self.type_of(value.left, scope, level)
        if isinstance(value, tree.Index) or (isinstance(value, tree.Summary) and value.summary == "first"):
            return self.type_of(value.of, scope, level).item
        if isinstance(value, tree.New | tree.Every):
            return self.type_made_by(value.kind)._replace(many=isinstance(value, tree.Every))
        return UNKNOWN

    def type_within(self, type_: Type, name: str, level: int = 0) -> Type:
        if name.isdigit():
            return type_.item
        if (key := (type_, level)) not in self._insides:
            self._insides[key] = self.inside(type_, level)
        return field.type if (field := named(name, self._insides[key])) else UNKNOWN


def parts_of(definition: tree.Definition) -> Iterator[tuple[str, Symbol]]:
    """Each part that an amendment can name, with the sort that it is picked by."""
    for *_, slot in trails(Slot(definition)):
        spelling = vars(slot.node).get("name") or slot.key.name
        yield slot.key.sort, Symbol(spelling, slot.key.sort, slot.node)
