"""The definitions of a ruleset, as the book looks them up."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING

from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import find_all, walk
from throwbook.packs.layered import Layered
from throwbook.packs.names import RULES, Heading, Namespace
from throwbook.program.cache import outline
from throwbook.program.definitions import OnDemand
from throwbook.program.types import UNKNOWN, Type
from throwbook.syntax import tree
from throwbook.syntax.expression_printer import expression
from throwbook.syntax.parts import body_of

if TYPE_CHECKING:
    from fractions import Fraction

_SMALL_HELPER = 5
_SMALL_VALUE = 9
_SILENT = (tree.Given, tree.Helper, tree.Step, tree.On)


class Shelf:
    def __init__(self, ruleset: Ruleset, brief: bool = False) -> None:
        self.ruleset, self.names, self.program = ruleset, ruleset.names, ruleset.program
        self.brief = brief
        """It is for the referee's screen."""
        self.told: set[str] = set()
        """The helpers, lists of DMs and values that have been told where they are used."""
        self.told_once: set[tree.Written] = set()
        """What many rules share, where the book tells it apart from them."""
        self.looked_at: set[str] = set()
        """The definitions whose lines may have been told."""
        self._chances: dict[object, list[Fraction] | None] = {}
        self._fields: dict[str, dict[str, tree.Field | tree.Setting]] = {}
        self.inputs: dict[str, dict[str, tree.Given]] = OnDemand(self._inputs_of)
        self._outlines: dict[str, tuple[int, list[str]]] = OnDemand(self._outline)
        self._calls: dict[str, Counter[str]] = OnDemand(
            lambda id_: Counter(each.id for each in self.called_by(self.layered(id_).definition))
        )
        self._questions: dict[str, int] = OnDemand(lambda id_: len([*find_all(tree.Ask, self.layered(id_).definition)]))

    def find(self, namespace: Namespace, name: str, where: tree.Written) -> Heading | None:
        found = self.names.candidates(namespace, name, where.at.pack)
        return found[0] if found and not found[0].removed_by else None

    def layered(self, id_: str) -> Layered:
        self.looked_at.add(id_)
        return self.ruleset.written(self.names.headings[id_])

    def row_chances(self, table: Heading) -> "list[Fraction] | None":
        """The tables of a collection mostly have the same dice and ranges, and nothing else that bears on these."""
        parts = body_of(self.layered(table.id).definition)
        rows = tuple((part.range, part.weight) for part in parts if type(part) is tree.Row)
        dice = tuple((part.dice.at.pack, expression(part.dice)) for part in parts if type(part) is tree.Roll)
        key = (dice, rows) if len(dice) + len(rows) == len(parts) else table.id
        if key not in self._chances:
            self._chances[key] = self.ruleset.row_chances(table)
        return self._chances[key]

    def rule(self, heading: Heading) -> tree.Rule | None:
        definition = self.layered(heading.id).definition
        return definition if isinstance(definition, tree.Rule) else None

    def fields(self, kind: str) -> dict[str, tree.Field | tree.Setting]:
        """Stored and derived, by lower-case name."""
        if kind not in self._fields:
            definition = self.layered(kind).definition
            body = definition.body if isinstance(definition, tree.Kind) else ()
            self._fields[kind] = {
                each.name.lower(): each for each in body if isinstance(each, tree.Field | tree.Setting)
            }
        return self._fields[kind]

    def field_type(self, kind: str, name: str) -> Type:
        if stored := self.program.fields[kind].get(name.lower()):
            return stored.type
        return next(
            (each.type for each in self.program.kinds[kind].derived if each.name.lower() == name.lower()), UNKNOWN
        )

    def type_named(self, written: tree.TypeName) -> Type:
        if written.name.lower() == "flag":
            return Type("flag", many=written.many)
        found = self.find("type", written.name, written)
        if not found and written.name.lower() == "dice":
            return Type("dice", many=written.many)
        by = self.find("type", written.by, written) if written.by else None
        if not found:
            return Type("unknown", "", written.many, by.id if by else "")
        return Type("kind" if found.sort == "kind" else "scale", found.id, written.many, by.id if by else "")

    def asks_once(self, id_: str) -> bool:
        return self._questions[id_] == 1

    def is_member(self, name: str) -> bool:
        return name.lower() in self._members

    @cached_property
    def _members(self) -> set[str]:
        scales = (each for each in self.ruleset.definitions if each.sort == "scale")
        return {member for scale in scales for member in self.program.spellings[scale.id]}

    def plain_value(self, heading: Heading) -> tree.Value | None:
        """A value that is best told by its figure."""
        value = self.layered(heading.id).definition
        if not isinstance(value, tree.Value):
            return None
        nodes = list(walk(value.value))
        return (
            value
            if len(nodes) <= _SMALL_VALUE and not any(isinstance(n, tree.Name | tree.Call) for n in nodes)
            else None
        )

    def is_short(self, heading: Heading) -> bool:
        """Whether a helper or a list of DMs can be told wherever it is used, without swelling the book."""
        return self._is_small(heading.id) or self._is_called_once(heading.id)

    def _is_small(self, id_: str) -> bool:
        """Counting the lines of the helpers that it calls, however deep, or however often it leads back to itself."""
        waiting, size = [id_], 0
        while waiting and size <= _SMALL_HELPER:
            lines, helpers = self._outlines[waiting.pop()]
            size += lines
            waiting += helpers[: _SMALL_HELPER + 1]
        return size <= _SMALL_HELPER

    def _outline(self, id_: str) -> tuple[int, list[str]]:
        definition = self.layered(id_).definition
        lines = sum(not isinstance(line, _SILENT) for line in find_all(tree.Line, definition)) - 1
        return max(lines, 1), [each.id for each in self.called_by(definition) if each.helper or each.sort == "DMs"]

    def _inputs_of(self, id_: str) -> dict[str, tree.Given]:
        parts = body_of(self.layered(id_).definition)
        return {part.name.lower(): part for part in parts if isinstance(part, tree.Given)}

    def _is_called_once(self, id_: str) -> bool:
        counts = (self._calls[user][id_] for user in self._users.get(id_, ()))
        return list(islice(filter(None, counts), 2)) == [1]

    @cached_property
    def _users(self) -> dict[str, list[str]]:
        """The rules and lists of DMs that name each definition."""
        found: dict[str, list[str]] = {}
        for user in (each for each in self.ruleset.definitions if each.sort in (*RULES, "DMs")):
            for id_ in outline(self.program, user.id).uses:
                found.setdefault(id_, []).append(user.id)
        return found

    def called_by(self, node: tree.Written) -> Iterator[Heading]:
        return filter(None, (self.find("rule", call.name, call) for call in find_all(tree.Call, node)))


def changer(line: tree.Line, home: str) -> str:
    """The pack that changed a line of one of `home`'s definitions, if another did."""
    return line.changed_by.pack if line.changed_by and line.changed_by.pack != home else ""
