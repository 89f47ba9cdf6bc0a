"""Applies one `amend` block to a definition."""

from collections.abc import Iterable

from throwbook.base.problems import Report, listed
from throwbook.base.tree import At, Node, only, walk
from throwbook.packs import parts
from throwbook.packs.names import Names
from throwbook.packs.parts import Trail
from throwbook.syntax.printer import range_text

_FITS = {"scale": ("member",), "lookup": ("cell",), "kind": ("field", "setting", "show"), "preset": ("setting",)}
_STEPS = ("set", "do", "result", "say", "if", "else", "each", "pick", "repeat", "step")
_BLOCKS = ("on", "row", "step")


def marks(trail: Trail, whole: bool) -> list[At]:
    """The earlier changes to the parts on a trail and, for a change to the whole last part, to anything in it."""
    found = [part[mark] for part in trail for mark in ("changed_by", "removed_by") if mark in part]
    if whole:
        found += [node[mark] for node in walk(trail[-1]) for mark in ("changed_by", "removed_by") if mark in node]
    return found


def clashes(earlier: Iterable[At], at: At, what: str, names: Names, report: Report) -> bool:
    for other in earlier:
        if not names.builds_on(at[0], other[0]):
            message = f"{other[0]} and {at[0]} both change {what}, and neither requires the other."
            report.error("clash", message, at, [other])
            return True
    return False


class Amendment:
    def __init__(self, definition: Node, names: Names, report: Report) -> None:
        self.definition, self.names, self.report = definition, names, report

    def apply(self, amendment: Node) -> None:
        problems_before = len(self.report)
        for change in amendment.get("body", ()):
            if "part" not in change or self._fits(change["part"]):
                getattr(self, f"_{change['is']}")(change)
        if "notes" in amendment:
            self.definition["notes"] = self.definition.get("notes", []) + amendment["notes"]
        self.definition.setdefault("amended_by", []).append(amendment["at"])
        if amendment.get("incomplete") or len(self.report) > problems_before:
            self.definition["incomplete"] = True

    def _fits(self, part: Node) -> bool:
        name, sort = self.definition["name"], self.definition["is"]
        if sort == "value":
            self.report.error("misplaced", f"A value has no parts. Write `replace value {name} = ...`.", part["at"])
            return False
        if part["is"] in _FITS.get(sort, ()) or (
            sort not in _FITS and all(part["is"] not in f for f in _FITS.values())
        ):
            return True
        self.report.error("misplaced", f"{name} is a {sort}, which has no such line.", part["at"])
        return False

    def _clashes(self, earlier: Iterable[At], at: At, what: str) -> bool:
        return clashes(earlier, at, f"{what} of {self.definition['name']}", self.names, self.report)

    def _add(self, change: Node) -> None:
        part, at = change["part"], change["at"]
        parent = self.definition
        if self._exists(part, at):
            return
        body = parent.setdefault("body", [])
        index = parts.place_for(part, body)
        if anchor := change.get("before") or change.get("after"):
            trail = self._pick({"name": anchor}, at, f"put this {'before' if 'before' in change else 'after'}")
            if trail is None:
                return
            parent, body = trail[-2], trail[-2]["body"]
            index = parts.index_of(trail[-1], body) + ("after" in change)
        if part["is"] == "member" and not parent.get("unordered"):
            if self._clashes(self._members_added_at(index, at), at, "one place in the order"):
                return
        elif _is_step(part) and self._clashes(_added_steps(parent), at, "the steps"):
            return
        body.insert(index, {**part, "changed_by": at, "added": True})

    def _exists(self, part: Node, at: At) -> bool:
        wanted = parts.key(part)
        if part["is"] == "row" or wanted is None:
            return False
        for trail in parts.trails(self.definition):
            twin = trail[-1]
            if parts.key(twin) != wanted:
                continue
            # Added DMs always stack, even when two packs hit on the same name.
            if wanted[0] in ("DM", "DMs") and twin.get("added") and not self.names.builds_on(at[0], twin["at"][0]):
                continue
            if self._clashes(marks(trail, whole=False), at, parts.label(twin)):
                return True
            if "removed_by" not in twin:
                hint = f" To add steps to it, say `add to {parts.label(twin)}`." if twin["is"] in _BLOCKS else ""
                message = f"{self.definition['name']} already has {parts.label(twin)}.{hint}"
                self.report.error("already-exists", message, at, [twin["at"]])
                return True
        return False

    def _members_added_at(self, index: int, at: At) -> list[At]:
        """The members that unrelated packs put into the same gap."""
        body = self.definition["body"]
        neighbours = body[max(index - 1, 0) : index + 1]
        return [member["changed_by"] for member in neighbours if member.get("added") and member["at"][0] != at[0]]

    def _replace(self, change: Node) -> None:
        part, at = change["part"], change["at"]
        sort, name = parts.key(part) or ("", "")
        if not sort or "before" in change or "after" in change:
            message = "Only a named part can be replaced, and it stays where it is. Replace the block that holds this."
            self.report.error("misplaced", message, at)
            return
        selector = {"sort": sort, "name": part.get("replaces", name), "range": part["range"] if sort == "row" else None}
        trail = self._pick(selector, at, "replace")
        if trail is None or self._clashes(marks(trail, whole=True), at, parts.label(trail[-1])):
            return
        old = trail[-1]
        inherited = ("text", "body") if sort == "row" else ("title", "added_with")
        kept = only(old, *inherited)
        if old.get("added") and sort == "given":
            kept["added_with"] = old["at"][0]
        old.clear()
        old.update({**kept, **part, "changed_by": at})

    def _remove(self, change: Node) -> None:
        trail = self._pick(change, change["at"], "remove")
        if trail and not self._clashes(marks(trail, whole=True), change["at"], parts.label(trail[-1])):
            trail[-1]["removed_by"] = change["at"]

    def _extend(self, change: Node) -> None:
        at = change["at"]
        trail = self._pick(change, at, "add to")
        if trail is None:
            return
        block = trail[-1]
        if block["is"] not in _BLOCKS:
            self.report.error("misplaced", f"Steps cannot be added to {parts.label(block)}.", at)
        elif not self._clashes(_added_steps(block), at, f"the steps of {parts.label(block)}"):
            body = block.setdefault("body", [])
            end = parts.end_of(body)
            body[end:end] = [{**step, "changed_by": at, "added": True} for step in change.get("body", ())]

    def _pick(self, selector: Node, at: At, verb: str) -> Trail | None:
        """The part meant, or None once the reason is reported."""
        name, numbers = selector.get("name", "").lower(), selector.get("range")
        sort = parts.SORTS.get(selector.get("sort", "").lower(), selector.get("sort", ""))
        if sort == "cell" and numbers:
            name, numbers = ", ".join(filter(None, (range_text(numbers), name))), None
        keyed = [(parts.key(trail[-1]) or ("", ""), trail) for trail in parts.trails(self.definition)]
        of_sort = [(key[1], trail) for key, trail in keyed if sort in ("", key[0])]
        if numbers:
            found = parts.pick_rows([t for key, t in keyed if key[0] == "row"], name, numbers, verb == "replace")
        else:
            found = [trail for part_name, trail in of_sort if part_name == name]
        found = [trail for trail in found if not any("removed_by" in part for part in trail)] or found
        what = " ".join(filter(None, (sort if sort != name else "", numbers and range_text(numbers), name)))
        missing = f"{self.definition['name']} has no {what} to {verb}"
        if len(found) > 1:
            options = listed(f"`{parts.label(trail[-1])}`" for trail in found)
            message = f"{what} fits more than one part of {self.definition['name']}: {options}."
            self.report.error("ambiguous-name", message, at, [trail[-1]["at"] for trail in found[:3]])
        elif not found:
            known = [trail[-1].get("name", part_name) for part_name, trail in of_sort]
            self.report.unknown(f"{missing}.", name, known, at, "It has", "stale-overlay", [self.definition["at"]])
        elif not self._clashes(marks(found[0], whole=False), at, parts.label(found[0][-1])):
            remover = next((part["removed_by"] for part in found[0] if "removed_by" in part), None)
            if remover is None:
                return found[0]
            self.report.error("stale-overlay", f"{missing}: {remover[0]} removes it.", at, [remover])
        return None


def _is_step(part: Node) -> bool:
    """Whether its place among other packs' additions could change a result."""
    return part["is"] in _STEPS or (part["is"] == "let" and part["value"]["is"] == "call")


def _added_steps(block: Node) -> list[At]:
    return [part["changed_by"] for part in block.get("body", ()) if part.get("added") and _is_step(part)]
