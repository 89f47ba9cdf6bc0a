"""Enters every pack's definitions, then applies each pack's changes in order."""

from collections.abc import Mapping, Sequence

from throwbook.base import limits
from throwbook.base.problems import Report, fail, listed
from throwbook.base.tree import NAMESPACES, Node, only, walk
from throwbook.packs.amend import Amendment, clashes, marks
from throwbook.packs.names import Names, ambiguity

_SORTS = {**{tag.lower(): space for tag, space in NAMESPACES.items()}, "choice": "type", "rule": "rule"}


def layer(packs: Sequence[Node], entries: Mapping[str, list[Node]], report: Report) -> Names:
    """`packs` are in layering order. The entries are changed in place."""
    names = Names(packs)
    for pack in packs:
        for entry in entries[pack["name"]]:
            if entry["is"] in NAMESPACES or entry["is"] == "add":
                _define(entry.get("part", entry), entry["is"] == "add", names, report)
    amended: dict[str, Node] = {}
    work = 0
    for pack in packs:
        for entry in entries[pack["name"]]:
            if entry["is"] in ("amend", "replace", "remove") and (target := _target(entry, names, report)):
                # Each change searches the parts of its definition.
                changes = len(entry.get("body", ())) + 1
                if (work := work + changes * (_parts_in(target) + changes)) > limits.LAYERING_WORK:
                    message = "The changes to this are past the limit of work. Replace it whole instead."
                    fail("limit", message, entry["at"])
                _change(entry, target, names, report)
                amended[target["id"]] = target
    for definition in amended.values():
        _sweep(definition)
    return names


def _parts_in(block: Node) -> int:
    return 1 + len(block.get("notes", ())) + sum(map(_parts_in, block.get("body", ())))


def _define(definition: Node, must_be_new: bool, names: Names, report: Report) -> None:
    pack, name, namespace = definition["at"][0], definition["name"], NAMESPACES[definition["is"]]
    definition.update(pack=pack, id=f"{namespace}/{pack}:{name.lower()}")
    existing = names.candidates(namespace, name, pack)
    if ":" in name:
        report.error("syntax", f"A new name has no colon. Did you mean `replace {name}`?", definition["at"])
    elif definition["id"] in names.definitions:
        first = names.definitions[definition["id"]]["at"]
        report.error("duplicate-name", f"{name} is defined twice.", definition["at"], [first])
    elif must_be_new and existing:
        report.error("already-exists", f"{name} cannot be added: it exists.", definition["at"], [existing[0]["at"]])
    else:
        names.enter(definition)


def _target(entry: Node, names: Names, report: Report) -> Node | None:
    named = entry.get("part", entry)
    name, at = named["name"], entry["at"]
    sort = named["is"].lower() if "part" in entry else entry.get("sort", "").lower()
    if sort and sort not in _SORTS:
        report.unknown(f'"{sort}" is no sort of definition.', sort, _SORTS, at, "Say")
        return None
    namespaces = [_SORTS[sort]] if sort else ["rule", "type", "preset"]
    found = [each for namespace in namespaces for each in names.candidates(namespace, name, at[0])]
    if not found:
        known = (each["name"] for namespace in namespaces for each in names.visible(namespace, at[0]))
        report.unknown(f"There is no {name} to {entry['is']}.", name, known, at, code="stale-overlay")
    elif len({NAMESPACES[each["is"]] for each in found}) > 1:
        options = listed(f"`{entry['is']} {each['is']} {name}`" for each in found)
        report.error("ambiguous-name", f"More than one thing is called {name}. Say {options}.", at)
    elif len(found) > 1:
        report.error("ambiguous-name", ambiguity(name, found), at)
    else:
        return found[0]
    return None


def _change(entry: Node, target: Node, names: Names, report: Report) -> None:
    at = entry["at"]
    touched = marks([target], whole=entry["is"] != "amend")
    if clashes(touched, at, target["name"], names, report):
        return
    if "removed_by" in target:
        message = f"There is no {target['name']} to {entry['is']}: {target['removed_by'][0]} removes it."
        report.error("stale-overlay", message, at, [target["removed_by"]])
    elif entry["is"] == "remove":
        target["removed_by"] = at
    elif entry["is"] == "replace":
        kept = only(target, "id", "pack", "name", "title")
        target.clear()
        target.update({**kept, **entry["part"], "name": kept["name"], "changed_by": at})
    else:
        Amendment(target, names, report).apply(entry)


def _sweep(definition: Node) -> None:
    """Removed parts stay in place while packs are layered, so that a clash over one is found."""
    removed = []
    for node in list(walk(definition)):
        if "body" in node:
            removed += [part for part in node["body"] if "removed_by" in part]
            node["body"] = [part for part in node["body"] if "removed_by" not in part]
    if removed:
        definition["removed"] = removed
