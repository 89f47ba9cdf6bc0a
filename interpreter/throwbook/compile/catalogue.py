"""What each definition offers to the others: members, fields, inputs and types, worked out when first needed."""

from collections.abc import Callable, Iterable
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Report
from throwbook.base.tree import At, Node, only
from throwbook.compile.types import BUILT_IN, UNKNOWN, Type
from throwbook.packs.names import Names

_RESERVED = ("yes", "no", "not", "is")


class Catalogue:
    def __init__(self, names: Names, report: Report) -> None:
        self.names, self.report = names, report
        self.result_types: dict[str, Type] = {}
        self._members: dict[str, dict[str, str]] = {}
        self._scales_with: dict[str, list[str]] | None = None
        self._declared: dict[str, dict[str, Node]] = {}
        self._derived: dict[str, dict[str, Node]] = {}
        self._done: dict[Any, Node] = {}
        self._open: dict[Any, str] = {}

    def members(self, scale: str) -> dict[str, str]:
        """Each member's spelling, by its lower-case name and in order."""
        if scale not in self._members:
            written = self.unique(self.names.definitions[scale]["body"], self.names.definitions[scale])
            self._members[scale] = {key: member["name"] for key, member in written.items()}
        return self._members[scale]

    def scales_with(self, member: str, pack: str) -> list[str]:
        if self._scales_with is None:
            self._scales_with = {}
            for scale in self.names.visible("type"):
                for name in self.members(scale["id"]) if scale["is"] == "scale" else ():
                    self._scales_with.setdefault(name, []).append(scale["id"])
        scales = [self.names.definitions[id_] for id_ in self._scales_with.get(member.lower(), ())]
        scales = [scale for scale in scales if self.names.sees(pack, scale["pack"])]
        own = [scale for scale in scales if scale["pack"] == pack]
        unbundled = [scale for scale in scales if not self.names.packs[scale["pack"]]["bundled"]]
        return [scale["id"] for scale in own or unbundled or scales]

    def is_ordered(self, type_: Type) -> bool:
        return type_.sort == "number" or (
            type_.sort == "scale" and not self.names.definitions[type_.id].get("unordered")
        )

    def declared(self, owner: str) -> dict[str, Node]:
        """A kind's stored fields or a rule's inputs, by lower-case name."""
        if owner not in self._declared:
            definition = self.names.definitions[owner]
            tags = ("field", "setting") if definition["is"] == "kind" else ("given",)
            written = self.unique((part for part in definition.get("body", ()) if part["is"] in tags), definition)
            self._declared[owner] = {key: self._declare(part) for key, part in written.items() if "type" in part}
            self._derived[owner] = {key: part for key, part in written.items() if "type" not in part}
        return self._declared[owner]

    def derived(self, kind: str) -> dict[str, Node]:
        self.declared(kind)
        return self._derived[kind]

    def has_field(self, kind: str, key: str) -> bool:
        return key in self.declared(kind) or key in self.derived(kind)

    def field_names(self, kind: str) -> list[str]:
        return [field["name"] for field in (*self.declared(kind).values(), *self.derived(kind).values())]

    def unique(self, parts: Iterable[Node], owner: Node) -> dict[str, Node]:
        found: dict[str, Node] = {}
        for part in parts:
            first = found.setdefault(part["name"].lower(), part)
            if first is not part:
                message = f"{owner['name']} has {part['name']} twice."
                self.report.error("duplicate-name", message, part["at"], [first["at"]])
            elif part["name"].lower() in _RESERVED:
                self.report.error("syntax", f'"{part["name"]}" belongs to the language. Use another name.', part["at"])
        return found

    def named_type(self, name: str, at: At) -> Type:
        if name.lower() in BUILT_IN:
            return BUILT_IN[name.lower()]
        if not self.names.candidates("type", name):
            known = [*BUILT_IN, *(each["name"] for each in self.names.visible("type", at[0]))]
            self.report.unknown(f"There is no kind or scale called {name}.", name, known, at, "It can be")
            return UNKNOWN
        found = self.names.find("type", name, at, "kind or scale", self.report)
        return Type(found["is"], found["id"]) if found else UNKNOWN

    def _declare(self, part: Node) -> Node:
        written, at = part["type"], part["type"].get("at", part["at"])
        type_ = self.named_type(written["name"], at)._replace(many=written.get("list", False))
        if "by" in written:
            key = self.named_type(written["by"], at)
            if UNKNOWN.sort not in (key.sort, type_.sort) and (key.sort != "scale" or not type_.plain):
                self.report.error("type", "A keyed field holds a number, flag, text or name `by` a scale.", at)
            type_ = type_._replace(by=key.id) if key.sort == "scale" and type_.plain else UNKNOWN
        declared = only(part, "name", "title", "at")
        declared.update(type=type_, optional=written.get("optional", False), written=part)
        return {**declared, **self.bounds(written, type_, at)}

    def bounds(self, written: Node, type_: Type, at: At) -> Node:
        found = only(written, "low", "high")
        if not found or type_.sort == "unknown":
            return {}
        if not self.is_ordered(type_):
            self.report.error("type", f"Only numbers and scales have bounds, and this is {type_}.", at)
            return {}
        members = self.members(type_.id) if type_.id else {}
        for end, bound in found.items():
            if str(bound).lower() in members:
                found[end] = members[bound.lower()]
            elif members or isinstance(bound, str):
                self.report.unknown(f"The bound {bound} is not {type_.item}.", str(bound), members.values(), at)
                return {}
        ranks = [list(members.values()).index(bound) if members else bound for bound in found.values()]
        if ranks != sorted(ranks):
            self.report.error("backwards-range", f"The bounds run backwards, from {ranks[0]} to {ranks[1]}.", at)
            return {}
        return found

    def once(self, key: Any, part: Node, work: Callable[[], Node]) -> Node | None:
        """What `work` gives, remembered. None if it turns out to need itself."""
        if key in self._done:
            return self._done[key]
        if key in self._open:
            chain = [*list(self._open.values())[list(self._open).index(key) :], part["name"]]
            self.report.error("never-ends", f"{part['name']} depends on itself: {' > '.join(chain)}.", part["at"])
            return None
        if len(self._open) >= limits.DEFINITION_CHAIN:
            message = f"Values depend on each other past the limit of {limits.DEFINITION_CHAIN} levels."
            self.report.error("limit", message, part["at"])
            return None
        self._open[key] = part["name"]
        self._done[key] = work()
        del self._open[key]
        return self._done[key]
