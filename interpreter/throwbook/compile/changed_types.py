"""What the changes to the members of scales and the fields of kinds reach, for reuse.py."""

from collections.abc import Iterable, Mapping, Sequence, Set

from throwbook.compile.groundwork import Built
from throwbook.compile.mentions import as_given, words_in, words_of
from throwbook.compile.scope import ranks_of
from throwbook.packs.layered import Layered
from throwbook.packs.names import Names
from throwbook.syntax import printer, tree


class Scales:
    def __init__(self, earlier: Built, written: Mapping[str, Layered], changed: Set[str]) -> None:
        self.earlier = earlier
        self.ids: set[str] = set()
        """Of the scales whose members differ."""
        self.recounted: set[str] = set()
        """Those, and the ranks of each in which a member that stayed has another."""
        self.upset: set[str] = set()
        """Their names, and the words that may now come to other values."""
        self.respelt: set[str] = set()
        """The members that came or went."""
        self.recast = False
        """Whether more than that was done to any."""
        self._gone_through: list[set[str]] = []
        for id_ in (each for each in changed & earlier.links.keys() if each.startswith("type/")):
            old, new = earlier.written[id_].definition, written[id_].definition
            if isinstance(old, tree.Scale) and isinstance(new, tree.Scale):
                self._compare(id_, old, new)

    def _compare(self, id_: str, old: tree.Scale, new: tree.Scale) -> None:
        was, now = ({(rank, *_member(each)) for rank, each in enumerate(side.body)} for side in (old, new))
        is_recast = (old.unordered, old.name) != (new.unordered, new.name)
        if was == now and not is_recast:
            return
        came_or_went = {each.name for each in old.body} ^ {each.name for each in new.body}
        stayed = [[each.name for each in side.body if each.name not in came_or_went] for side in (old, new)]
        self.ids.add(id_)
        self.recounted.add(id_)
        if any(name not in came_or_went for _, name, _, _ in was ^ now):
            self.recounted.add(ranks_of(id_))
        self.upset.update(words_of(new.name, *_upset(old, new, [name for _, name, _, _ in was ^ now])))
        self.respelt.update(words_of(*came_or_went))
        self.recast |= is_recast or stayed[0] != stayed[1]
        self._gone_through.append(set(words_of(*(each.name for each in new.body if not each.added))))

    def to_lower(self) -> set[str]:
        return self._counting(self.recounted) | self.earlier.holding(self.respelt)

    def to_lint(self) -> set[str]:
        found = self._counting({*self.ids, *map(ranks_of, self.ids)}) | self.earlier.holding(self.upset)
        for members in self._gone_through:
            # One that names half of the members may be warned that it passes over a new one.
            links = self.earlier.links.values()
            found.update(each.id for each in links if len(members.intersection(each.words)) * 2 >= len(members))
        return found

    def _counting(self, scales: Set[str]) -> set[str]:
        links = self.earlier.links.values() if scales else ()
        return {each.id for each in links if not scales.isdisjoint(each.counted)}


def _upset(old: tree.Scale, new: tree.Scale, moved: list[str]) -> list[str]:
    """The words that may work otherwise once these members have come, gone or moved."""
    if old.unordered and new.unordered:
        return moved
    if old.unordered == new.unordered and len(moved) == len({name.lower() for name in moved}):
        # Every other member has its rank, but a shift may now stop elsewhere.
        return [*moved, "shifted"]
    return [each.name for each in (*old.body, *new.body)]


def _member(member: tree.Member) -> tuple[str, bool, str]:
    return member.name, member.added, member.at.pack


class Fields:
    """`renamed` are the words that came, went or mean another sort of thing. Those of types are also in `retyped`."""

    def __init__(
        self,
        earlier: Built,
        names: Names,
        written: Mapping[str, Layered],
        changed: Set[str],
        renamed: Set[str],
        retyped: Set[str],
    ) -> None:
        self.earlier, self.names, self.written = earlier, names, written
        self.renamed, self.retyped = renamed, retyped
        self.made_otherwise = False
        """Whether a thing may now lack a field, wherever it is made."""
        self._gone: list[tree.FieldPart] = []
        self._came: list[tree.FieldPart] = []
        for id_ in (each for each in changed & earlier.links.keys() if each.startswith("type/")):
            old, new = earlier.written[id_].definition, written[id_].definition
            if isinstance(old, tree.Kind) and isinstance(new, tree.Kind):
                gone, came = _differing(old.body, new.body)
                self._gone += gone
                self._came += came

    def causes(self, stale: Set[str], upset: Set[str]) -> set[str]:
        """The words that may now be lowered otherwise, but for the names of fields."""
        headings = self.earlier.names.headings
        return {
            *words_of(*(headings[id_].name for id_ in stale if headings[id_].sort != "kind")),
            *upset,
            *self.renamed,
        }

    def stale(self, stale: Set[str], upset: Set[str]) -> set[str]:
        """The names of the fields that were changed or read what was, or whose type or formula names what is upset."""
        headings, causes = self.earlier.names.headings, self.causes(stale, upset)
        found, reached = set(_read_or_given(self._gone)), [*self._came]
        reads: dict[tree.FieldPart, Set[str]] = {}
        for part in self._parts_of(each for each in stale if headings[each].sort == "kind"):
            if isinstance(part, tree.Setting):
                reads[part] = words_in(part.value)
            elif isinstance(part, tree.Field):
                if self.retyped and not self.retyped.isdisjoint(words_in(part.type)):
                    reached.append(part)
                    self.made_otherwise = True
                elif upset and not upset.isdisjoint(_name_and_bounds(part.type)):
                    found.update(words_of(part.name))
                reads.update({part: words_in(part.default)} if part.default else {})
        while True:
            self.made_otherwise |= not all(self._asks_nothing(part) for part in reached if isinstance(part, tree.Field))
            found.update(_read_or_given(reached))
            causes |= found
            if not (reached := [part for part, words in reads.items() if not causes.isdisjoint(words)]):
                return found
            reads = {part: reads[part] for part in reads.keys() - reached}

    def _parts_of(self, kinds: Iterable[str]) -> list[tree.FieldPart]:
        standing = (self.written[id_].definition for id_ in kinds if id_ in self.written)
        return [part for kind in standing if isinstance(kind, tree.Kind) for part in kind.body]

    def _asks_nothing(self, field: tree.Field) -> bool:
        """Whether a thing can be made without a thought for this field, wherever that is done."""
        holds_things = any(each.sort == "kind" for each in self.names.candidates("type", field.type.name))
        if field.default:
            return not holds_things
        return field.type.optional or field.type.many or bool(field.type.by)


def _name_and_bounds(type_: tree.TypeName) -> list[str]:
    return words_of(type_.name, *(end for end in (type_.low, type_.high) if isinstance(end, str)))


def _read_or_given(fields: Iterable[tree.FieldPart]) -> list[str]:
    names = words_of(*(part.name for part in fields))
    return [*names, *map(as_given, names)]


def _differing(
    old: Sequence[tree.FieldPart], new: Sequence[tree.FieldPart]
) -> tuple[list[tree.FieldPart], list[tree.FieldPart]]:
    """The parts that went, and those that came. One that has only moved is neither."""
    shared = set(old).intersection(new)
    was, now = (
        {(part.at.pack, printer.as_text(part)): part for part in side if part not in shared} for side in (old, new)
    )
    return [was[key] for key in was.keys() - now.keys()], [now[key] for key in now.keys() - was.keys()]
