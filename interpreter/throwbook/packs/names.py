"""Which definition a name means, seen from a given pack."""

from collections.abc import Iterator, Sequence

from throwbook.base.problems import Report, listed
from throwbook.base.tree import NAMESPACES, At, Node


class Names:
    def __init__(self, packs: Sequence[Node], definitions: Sequence[Node] = ()) -> None:
        self.packs = {pack["name"]: pack for pack in packs}
        self._beneath = {pack["name"]: frozenset(pack["beneath"]) for pack in packs}
        self.definitions: dict[str, Node] = {}
        self._by_name: dict[tuple[str, str], list[str]] = {}
        for definition in definitions:
            self.enter(definition)

    def enter(self, definition: Node) -> None:
        self.definitions[definition["id"]] = definition
        key = NAMESPACES[definition["is"]], definition["name"].lower()
        self._by_name.setdefault(key, []).append(definition["id"])

    def builds_on(self, pack: str, other: str) -> bool:
        """Whether `pack` may change what `other` changed."""
        return pack == other or other in self._beneath[pack]

    def sees(self, pack: str, other: str) -> bool:
        """What is typed on the command line belongs to no pack, and sees them all, as a lone file does."""
        return not pack or self.packs[pack]["lone"] or self.builds_on(pack, other)

    def candidates(self, namespace: str, reference: str, pack: str = "") -> list[Node]:
        """What `reference` may mean in `pack`. More than one means that it is ambiguous."""
        owner, _, name = reference.lower().rpartition(":")
        found = [self.definitions[id_] for id_ in self._by_name.get((namespace, name), ())]
        found = [each for each in found if self.sees(pack, each["pack"]) and owner in ("", each["pack"])]
        found = [each for each in found if "removed_by" not in each] or found
        if len(found) < 2 or not pack:
            return found
        # Bundled names come last, so that a new one never changes what someone else's pack means.
        found = (
            [each for each in found if each["pack"] == pack]
            or [each for each in found if not self.packs[each["pack"]]["bundled"]]
            or found
        )
        return [each for each in found if not any(each["pack"] in self._beneath[other["pack"]] for other in found)]

    def visible(self, namespace: str, pack: str = "") -> Iterator[Node]:
        for definition in self.definitions.values():
            here = NAMESPACES[definition["is"]] == namespace and "removed_by" not in definition
            if here and self.sees(pack, definition["pack"]):
                yield definition

    def find(self, namespace: str, reference: str, at: At, what: str, report: Report) -> Node | None:
        """The one definition meant, or None once the reason is reported."""
        found = self.candidates(namespace, reference, at[0])
        if not found:
            known = (definition["name"] for definition in self.visible(namespace, at[0]))
            if hidden := self.candidates(namespace, reference):
                message = f"{reference} belongs to {hidden[0]['pack']}, which {at[0]} does not list under `requires`."
                report.error("unknown-name", message, at)
            else:
                report.unknown(f"There is no {what} called {reference}.", reference, known, at)
        elif "removed_by" in found[0]:
            remover = found[0]["removed_by"]
            report.error("unknown-name", f"{reference} is needed here, but {remover[0]} removes it.", at, [remover])
        elif len(found) > 1:
            report.error("ambiguous-name", ambiguity(reference, found), at, [each["at"] for each in found])
        else:
            return found[0]
        return None


def qualified(definition: Node) -> str:
    return f"{definition['pack']}:{definition['name']}"


def ambiguity(reference: str, found: Sequence[Node]) -> str:
    return f"More than one pack has {reference}. Say {listed(map(qualified, found))}."
