"""Which definition a name means, seen from a given pack."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.problems import Report
from throwbook.base.spans import Span
from throwbook.base.words import heading, listed

Sort: TypeAlias = Literal["scale", "kind", "die", "preset", "value", "lookup", "DMs", "task", "table", "procedure"]
Namespace: TypeAlias = Literal["type", "preset", "rule", "die"]

RULES: tuple[Sort, ...] = ("task", "table", "procedure")

NAMESPACES: dict[Sort, Namespace] = {
    "task": "rule",
    "table": "rule",
    "procedure": "rule",
    "value": "rule",
    "lookup": "rule",
    "DMs": "rule",
    "scale": "type",
    "kind": "type",
    "preset": "preset",
    "die": "die",
}
"""Definitions may share a name when their namespaces differ, as a `weather` scale and a `weather` table do."""


class PackFacts(NamedTuple):
    """What a manifest says, and where the pack stands among those loaded."""

    name: str
    label: str
    path: str
    bundled: bool = False
    lone: bool = False
    chosen: bool = False
    gathers: bool = False
    """It has no rules of its own."""
    requires: Sequence[str] = ()
    beneath: Sequence[str] = ()
    """Every pack that this one requires, directly or not."""
    title: str = ""
    version: str = ""
    description: str = ""
    author: str = ""
    license: str = ""
    source: str = ""
    provenance: str = ""
    original_of: str = ""
    """The pack that is a later edition of this one."""
    chapters: Sequence[tuple[str, Sequence[str]]] = ()
    """Each title, with the files and names that belong under it."""


class Heading(NamedTuple):
    """What is known of a definition without reading it."""

    id: str
    """`namespace/pack:name`, in lower case."""
    pack: str
    name: str
    sort: Sort
    title: str | None
    at: Span
    helper: bool = False
    removed_by: Span | None = None

    @property
    def words(self) -> str:
        return heading(self.name, self.title)

    @property
    def qualified(self) -> str:
        return f"{self.pack}:{self.name}"


class Names:
    def __init__(self, packs: Iterable[PackFacts], headings: Iterable[Heading] = ()) -> None:
        self.packs = {pack.name: pack for pack in packs}
        self._beneath = {pack.name: frozenset(pack.beneath) for pack in self.packs.values()}
        self.headings = {each.id: each for each in headings}
        self._candidates: dict[tuple[Namespace, str, str], Sequence[Heading]] = {}

    def enter(self, new: Heading) -> None:
        """In place of any that has its id."""
        self.headings[new.id] = new
        self._candidates.clear()

    def builds_on(self, pack: str, other: str) -> bool:
        """Whether `pack` may change what `other` changed."""
        return pack == other or other in self._beneath[pack]

    def sees(self, pack: str, other: str) -> bool:
        """What is typed on the command line belongs to no pack, and sees them all, as a lone file does."""
        return not pack or self.packs[pack].lone or self.builds_on(pack, other)

    def candidates(self, namespace: Namespace, reference: str, pack: str = "") -> Sequence[Heading]:
        """What `reference` may mean in `pack`. More than one means that it is ambiguous."""
        if (found := self._candidates.get(key := (namespace, reference, pack))) is None:
            self._candidates[key] = found = self._search(*key)
        return found

    def _search(self, namespace: Namespace, reference: str, pack: str) -> list[Heading]:
        owner, _, name = reference.lower().rpartition(":")
        found = []
        for home in (owner,) if owner else self.packs:
            if (each := self.headings.get(f"{namespace}/{home}:{name}")) and self.sees(pack, home):
                found.append(each)
        if len(found) < 2:
            return found
        found = [each for each in found if not each.removed_by] or found
        if not pack:
            return found
        # Bundled names come last, so that a new one never changes what someone else's pack means.
        found = (
            [each for each in found if each.pack == pack]
            or [each for each in found if not self.packs[each.pack].bundled]
            or found
        )
        return [each for each in found if not any(each.pack in self._beneath[other.pack] for other in found)]

    def visible(self, namespace: Namespace, pack: str = "") -> Iterator[Heading]:
        for each in self.headings.values():
            if NAMESPACES[each.sort] == namespace and not each.removed_by and self.sees(pack, each.pack):
                yield each

    def find(self, namespace: Namespace, reference: str, at: Span, what: str, report: Report) -> Heading | None:
        """The one definition meant, or None once the reason is reported."""
        found = self.candidates(namespace, reference, at.pack)
        if not found:
            if hidden := self.candidates(namespace, reference):
                message = f"{reference} belongs to {hidden[0].pack}, which {at.pack} does not list under `requires`."
                report.error("unknown-name", message, at)
            else:
                known = (each.name for each in self.visible(namespace, at.pack))
                report.unknown(f"There is no {what} called {reference}.", reference, known, at)
        elif remover := found[0].removed_by:
            report.error("unknown-name", f"{reference} is needed here, but {remover.pack} removes it.", at, [remover])
        elif len(found) > 1:
            report.error("ambiguous-name", ambiguity(reference, found), at, [each.at for each in found])
        else:
            return found[0]
        return None

    def to_type(self, each: Heading) -> str:
        """The name to type: `pack:name` where the bare one would be ambiguous."""
        return each.qualified if len(self.candidates(NAMESPACES[each.sort], each.name)) > 1 else each.name


def ambiguity(reference: str, found: Sequence[Heading]) -> str:
    return f"More than one pack has {reference}. Say {listed(each.qualified for each in found)}."
