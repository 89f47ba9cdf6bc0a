"""What a variant changes: in the text of the rules, and in the odds."""

import difflib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from throwbook.api import describe
from throwbook.api.loading import PackName, base_packs, is_lone, load, locate
from throwbook.api.ruleset import Ruleset, Things
from throwbook.base.problems import Refused
from throwbook.base.tree import NAMESPACES, Node, heading
from throwbook.odds.answer import Odds
from throwbook.packs.files import Location, location_of
from throwbook.runtime.inputs import Inputs
from throwbook.runtime.things import as_text
from throwbook.syntax import printer


@dataclass(frozen=True)
class Change:
    before: Node | None
    after: Node | None
    lines: list[tuple[str, str]]
    """Each line of both versions, marked "-" if it went, "+" if it came, or " "."""

    def as_json(self) -> dict[str, Any]:
        definition = self.after or self.before or {}
        return {
            "name": definition["name"],
            "title": heading(definition),
            "sort": definition["is"],
            "change": "changed" if self.before and self.after else "added" if self.after else "removed",
            "before": self.before and printer.as_text(self.before),
            "after": self.after and printer.as_text(self.after),
            "lines": [{"mark": mark, "text": text} for mark, text in self.lines],
        }


def sides(
    rules: Iterable[PackName], overlays: Iterable[PackName], against: Iterable[PackName] = ()
) -> tuple[Ruleset, Ruleset]:
    """Before and after: without and with the overlays, or with `against` in their place and then with them."""
    base, added, rivals = base_packs(rules), locate(overlays), locate(against)
    if not rivals:
        return load(*base), load(*base, overlays=added)
    return _swapped_in(base, rivals), _swapped_in(base, added)


def _swapped_in(base: list[Location], newcomers: list[Location]) -> Ruleset:
    """The base with these packs, less any pack that is a later edition of one of them or a copy of it."""
    whole = [location for location in newcomers if not is_lone(location)]
    if not whole:
        return load(*base, overlays=newcomers)
    ruleset, other = load(*base), load(*whole)
    theirs = {pack["name"] for pack in other.packs}
    asked_for = (pack for pack in other.packs if pack["chosen"])
    chosen = {name for pack in asked_for for name in (pack["name"], *pack["beneath"] * pack["gathers"])}
    taken = {_key(definition) for definition in other.definitions if definition["pack"] in chosen}
    rivals = chosen | {definition["pack"] for definition in ruleset.definitions if _key(definition) in taken}
    kept = [
        pack
        for pack in ruleset.packs
        if pack["name"] not in theirs and rivals.isdisjoint([pack["name"], *pack["beneath"]])
    ]
    return load(*map(location_of, kept), *newcomers)


def _key(definition: Node) -> tuple[str, str]:
    return NAMESPACES[definition["is"]], definition["name"].lower()


def changes(before: Ruleset, after: Ruleset) -> list[Change]:
    """A definition is matched by its pack and name, or else by name alone, as in a copied pack."""
    old = dict(before.names.definitions)
    pairs = [(old.pop(definition["id"], None), definition) for definition in after.definitions]
    unmatched = {_key(definition): id_ for id_, definition in old.items()}
    matched = [(was or old.pop(unmatched.pop(_key(now), ""), None), now) for was, now in pairs]
    found = (
        Change(was, now, list(_marked(was, now))) for was, now in (*matched, *((was, None) for was in old.values()))
    )
    return [change for change in found if any(mark != " " for mark, _ in change.lines)]


def _marked(before: Node | None, after: Node | None) -> Iterator[tuple[str, str]]:
    old, new = ([*printer.lines(side)] if side else [] for side in (before, after))
    was, now = ([(line.level, " ".join(line.text.split())) for line in side] for side in (old, new))
    for verdict, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, was, now).get_opcodes():
        if verdict != "equal":
            yield from (("-", str(line)) for line in old[old_start:old_end])
        yield from ((" " if verdict == "equal" else "+", str(line)) for line in new[new_start:new_end])


def odds_or_refusal(ruleset: Ruleset, rule: str, inputs: Inputs, **options: Any) -> Odds:
    try:
        return ruleset.odds(rule, inputs, **options)
    except Refused as refusal:
        return Odds({}, {refusal.reason: Fraction(1)})


def both_odds(
    before: Ruleset,
    after: Ruleset,
    rule: str,
    inputs: Inputs,
    things: Callable[[Ruleset], Things | None] = lambda _: None,
    **options: Any,
) -> tuple[Odds, Odds]:
    """`things` gives a scene's things as each side reads them."""
    old, new = (
        odds_or_refusal(side, rule, _inputs_for(side, other, rule, inputs), things=things(side), **options)
        for side, other in ((before, after), (after, before))
    )
    return old, new


def _inputs_for(ruleset: Ruleset, other: Ruleset, rule: str, inputs: Inputs) -> dict[str, Any]:
    """Leaves out the inputs that only the other side of a comparison has."""

    def knows(side: Ruleset, path: str) -> bool:
        return describe.declared_at(side, describe.inputs_of(side, rule), path) is not None

    return {path: value for path, value in inputs.items() if knows(ruleset, path) or not knows(other, path)}


def outcomes(odds: Odds) -> dict[str, Fraction]:
    """Everything that can happen, by label."""
    found = {as_text(value): chance for value, chance in odds.chances.items()}
    found.update({f"refused: {reason}": chance for reason, chance in odds.refusals.items()})
    return {**found, "(unresolved)": odds.unresolved} if odds.unresolved else found


def shifts(before: Odds, after: Odds) -> list[tuple[str, Fraction, Fraction]]:
    """Each outcome with its chance before and after, largest change first."""
    old, new = outcomes(before), outcomes(after)
    rows = [(label, old.get(label, Fraction(0)), new.get(label, Fraction(0))) for label in {**old, **new}]
    return sorted(rows, key=lambda row: (-abs(row[2] - row[1]), row[1] - row[2]))
