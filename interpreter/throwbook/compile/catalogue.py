"""What each definition offers to the others: members, fields, inputs and types, worked out when first needed."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import NamedTuple, TypeVar

from throwbook.base.nodes import replace
from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.packs.layered import Layered
from throwbook.packs.names import Heading, Names
from throwbook.program.code import Declared, Expr
from throwbook.program.types import DICE, FLAG, NUMBER, TEXT, UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.parts import body_of

Named = TypeVar("Named", bound=tree.Member | tree.Given | tree.FieldPart)
Bounds = tuple[int | str | None, int | str | None]

_RESERVED = ("yes", "no", "not", "is")
_DECLARING = (tree.Given, tree.Field, tree.Setting, tree.Digits)
_BUILT_IN = {"number": NUMBER, "flag": FLAG, "text": TEXT}


class Variable(NamedTuple):
    """A stored field or an input, before its default is lowered."""

    declared: Declared
    part: tree.Field | tree.Given


class Catalogue:
    def __init__(self, names: Names, written: Mapping[str, Layered], report: Report) -> None:
        self.names, self.written, self.report = names, written, report
        self.plain_dice: dict[tuple[int, int], Expr] = {}
        """By count and sides. Packs roll the same few again and again."""
        self.counted: dict[str, set[str]] = {}
        """For each definition, the scales that would have it lowered otherwise if any member came or went."""
        self._members: dict[str, dict[str, str]] = {}
        self._scales_with: dict[str, list[str]] | None = None
        self._variables: dict[str, dict[str, Variable]] = {}
        self._derived: dict[str, dict[str, tree.Setting]] = {}

    @cached_property
    def types(self) -> list[Heading]:
        """Every kind and scale."""
        return [*self.names.visible("type")]

    def members(self, scale: str) -> dict[str, str]:
        """Each member's spelling, by its lower-case name and in order."""
        if scale not in self._members:
            definition = self.written[scale].definition
            assert isinstance(definition, tree.Scale)
            self._members[scale] = {key: each.name for key, each in self.unique(definition.body, definition).items()}
        return self._members[scale]

    def rank(self, scale: str, member: object) -> int | None:
        members = list(self.members(scale).values())
        return members.index(member) + 1 if isinstance(member, str) and member in members else None

    def scales_with(self, member: str, pack: str) -> list[str]:
        if self._scales_with is None:
            self._scales_with = {}
            for scale in self.types:
                for name in self.members(scale.id) if scale.sort == "scale" else ():
                    self._scales_with.setdefault(name, []).append(scale.id)
        scales = [self.names.headings[id_] for id_ in self._scales_with.get(member.lower(), ())]
        scales = [scale for scale in scales if self.names.sees(pack, scale.pack)]
        own = [scale for scale in scales if scale.pack == pack]
        unbundled = [scale for scale in scales if not self.names.packs[scale.pack].bundled]
        return [scale.id for scale in own or unbundled or scales]

    def is_ordered(self, type_: Type) -> bool:
        if type_.sort != "scale":
            return type_.sort == "number"
        definition = self.written[type_.id].definition
        return isinstance(definition, tree.Scale) and not definition.unordered

    def variables(self, owner: str) -> dict[str, Variable]:
        """A kind's stored fields or a rule's inputs, by lower-case name."""
        if owner not in self._variables:
            definition = self.written[owner].definition
            parts = self.unique([part for part in body_of(definition) if isinstance(part, _DECLARING)], definition)
            self._variables[owner] = {
                key: self._variable(part) for key, part in parts.items() if isinstance(part, (tree.Given, tree.Field))
            }
            self._derived[owner] = {key: part for key, part in parts.items() if isinstance(part, tree.Setting)}
        return self._variables[owner]

    def _variable(self, part: tree.Given | tree.Field) -> Variable:
        declared = self.declare(part.name, part.type, part.at, part.title)
        return Variable(
            replace(declared, helper=True) if isinstance(part, tree.Field) and part.helper else declared, part
        )

    def derived(self, kind: str) -> dict[str, tree.Setting]:
        self.variables(kind)
        return self._derived[kind]

    def has_field(self, kind: str, key: str) -> bool:
        return key in self.variables(kind) or key in self.derived(kind)

    def field_names(self, kind: str) -> list[str]:
        stored = (each.declared.name for each in self.variables(kind).values())
        return [*stored, *(each.name for each in self.derived(kind).values())]

    def unique(self, parts: Iterable[Named], owner: tree.Definition) -> dict[str, Named]:
        found: dict[str, Named] = {}
        for part in parts:
            first = found.setdefault(part.name.lower(), part)
            if first is not part:
                self.report.error("duplicate-name", f"{owner.name} has {part.name} twice.", part.at, [first.at])
            elif part.name.lower() in _RESERVED:
                self.report.error("syntax", f'"{part.name}" belongs to the language. Use another name.', part.at)
        return found

    def named_type(self, name: str, at: Span) -> Type:
        if name.lower() in _BUILT_IN:
            return _BUILT_IN[name.lower()]
        # A pack's own `dice` comes before the word of the language.
        if name.lower() == "dice" and not self.names.candidates("type", name, at.pack):
            return DICE
        if not self.names.candidates("type", name):
            known = [*_BUILT_IN, "dice", *(each.name for each in self.names.visible("type", at.pack))]
            self.report.unknown(f"There is no kind or scale called {name}.", name, known, at, "It can be")
            return UNKNOWN
        found = self.names.find("type", name, at, "kind or scale", self.report)
        return Type("scale" if found.sort == "scale" else "kind", found.id) if found else UNKNOWN

    def declare(self, name: str, written: tree.TypeName, at: Span, title: str | None = None) -> Declared:
        where = written.at if written.at.line else at
        type_ = self.named_type(written.name, where)
        type_ = type_.listed if written.many else type_
        if written.by:
            key = self.named_type(written.by, where)
            if UNKNOWN.sort not in (key.sort, type_.sort) and (key.sort != "scale" or not type_.plain):
                self.report.error("type", "A keyed field holds a number, flag, text or name `by` a scale.", where)
            type_ = type_._replace(by=key.id) if key.sort == "scale" and type_.plain else UNKNOWN
        return Declared(name, type_, at, written.optional, *self.bounds(written, type_, where), title)

    def bounds(self, written: tree.TypeName | tree.Limit, type_: Type, at: Span) -> Bounds:
        ends = [written.low, written.high]
        if ends == [None, None] or type_.sort == "unknown":
            return None, None
        if not self.is_ordered(type_):
            self.report.error("type", f"Only numbers and scales have bounds, and this is {type_}.", at)
            return None, None
        members = self.members(type_.id) if type_.id else {}
        for end in ends:
            if end is not None and str(end).lower() not in members and (members or isinstance(end, str)):
                self.report.unknown(f"The bound {end} is not {type_.item}.", str(end), members.values(), at)
                return None, None
        low, high = (members.get(str(end).lower(), end) if end is not None else None for end in ends)
        first, last = self.as_numbers(type_, low, high)
        if first is not None and last is not None and first > last:
            self.report.error("backwards-range", f"The bounds run backwards, from {low} to {high}.", at)
            return None, None
        return low, high

    def as_numbers(self, type_: Type, *ends: int | str | None) -> list[int | None]:
        """The bounds of a scale are given by their ranks."""
        return [self.rank(type_.id, end) if isinstance(end, str) else end for end in ends]
