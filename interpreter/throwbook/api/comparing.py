"""What a variant changes: in the text of the rules, and in the odds."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias, TypedDict

from throwbook.api import describe, notices
from throwbook.api.browsing import questions_of
from throwbook.api.line_matching import shared_lines
from throwbook.api.loading import PackName, base_packs, is_lone, load, locate
from throwbook.api.outcomes import Odds, chances_in, labels
from throwbook.api.playing import Inputs, Plain, Things
from throwbook.api.ruleset import Ruleset
from throwbook.api.taking_part import names_taking_part, refuse_gaps
from throwbook.base.problems import Refused, fail
from throwbook.base.words import did_you_mean, name_key
from throwbook.packs.files import Location, location_of
from throwbook.packs.names import NAMESPACES, Heading
from throwbook.program.cache import written_alike
from throwbook.syntax import printer

Mark: TypeAlias = Literal["-", "+", " "]
Verdict: TypeAlias = Literal["changed", "added", "removed"]


class MarkedLine(TypedDict):
    mark: Mark
    text: str


class ChangeData(TypedDict):
    name: str
    title: str
    sort: str
    change: Verdict
    before: str | None
    after: str | None
    lines: list[MarkedLine]


class Change(NamedTuple):
    definition: Heading
    """As it is after the change, or as it was if it is removed."""
    before: list[str]
    after: list[str]
    lines: list[tuple[Mark, str]]
    """Each line of both versions, marked "-" if it went, "+" if it came, or " "."""

    @property
    def verdict(self) -> Verdict:
        return "changed" if self.before and self.after else "added" if self.after else "removed"

    def as_json(self) -> ChangeData:
        return {
            "name": self.definition.name,
            "title": self.definition.words,
            "sort": self.definition.sort,
            "change": self.verdict,
            "before": "".join(f"{line}\n" for line in self.before) or None,
            "after": "".join(f"{line}\n" for line in self.after) or None,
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
    theirs = {pack.name for pack in other.packs}
    asked_for = (pack for pack in other.packs if pack.chosen)
    chosen = {name for pack in asked_for for name in (pack.name, *(pack.beneath if pack.gathers else ()))}
    taken = {_key(definition) for definition in other.definitions if definition.pack in chosen}
    rivals = chosen | {definition.pack for definition in ruleset.definitions if _key(definition) in taken}
    kept = [pack for pack in ruleset.packs if pack.name not in theirs and rivals.isdisjoint([pack.name, *pack.beneath])]
    return load(*map(location_of, kept), *newcomers)


def _key(definition: Heading) -> tuple[str, str]:
    return NAMESPACES[definition.sort], definition.name.lower()


def changes(before: Ruleset, after: Ruleset) -> list[Change]:
    found = (_change(before, after, was, now) for was, now in _differing(before, after))
    return [change for change in found if change]


def verdicts(before: Ruleset, after: Ruleset) -> Iterator[tuple[Verdict, Heading]]:
    """What `changes` finds, without the text of what came or went whole."""
    for was, now in _differing(before, after):
        if now and not was:
            yield "added", now
        elif was and not now:
            yield "removed", was
        elif change := _change(before, after, was, now):
            yield "changed", change.definition


def _differing(before: Ruleset, after: Ruleset) -> Iterator[tuple[Heading | None, Heading | None]]:
    """A definition is matched by its pack and name, or else by name alone, as in a copied pack."""
    old = {definition.id: definition for definition in before.definitions}
    pairs = [(old.pop(definition.id, None), definition) for definition in after.definitions]
    unmatched = {_key(definition): id_ for id_, definition in old.items()}
    for same, now in pairs:
        was = same or old.pop(unmatched.pop(_key(now), ""), None)
        if was != now or not written_alike(before.checked, after.checked, now.id):
            yield was, now
    yield from ((was, None) for was in old.values())


def _change(before: Ruleset, after: Ruleset, was: Heading | None, now: Heading | None) -> Change | None:
    old, new = (
        [*map(str, printer.lines(side.written(definition).definition))] if definition else []
        for side, definition in ((before, was), (after, now))
    )
    lines, definition = list(_marked(old, new)) if old != new else [], now or was
    return Change(definition, old, new, lines) if definition and any(mark != " " for mark, _ in lines) else None


def _marked(old: list[str], new: list[str]) -> Iterator[tuple[Mark, str]]:
    # A lookup's columns move when one cell grows, which changes no other line.
    was, now = ([(len(line) - len(line.lstrip()), *line.split()) for line in side] for side in (old, new))
    before = after = 0
    for start, other in (*shared_lines(was, now), (len(old), len(new))):
        yield from (("-", line) for line in old[before:start])
        yield from (("+", line) for line in new[after:other])
        yield from ((" ", line) for line in new[other : other + 1])
        before, after = start + 1, other + 1


class Query(NamedTuple):
    """A question about the odds of a rule."""

    rule: str
    inputs: Inputs
    of: str | None = None
    dm: int = 0
    answers: Mapping[str, Plain] = {}

    def odds(self, ruleset: Ruleset, things: Things | None) -> Odds:
        """A refusal is one more outcome here, even a certain one."""
        refuse_gaps(things, names_taking_part(ruleset, self.rule, self.inputs, things), "the rules that have it")
        try:
            return ruleset.odds(self.rule, self.inputs, of=self.of, dm=self.dm, answers=self.answers, things=things)
        except Refused as refusal:
            return Odds({}, {refusal.reason: Fraction(1)})


def notices_for_all(first: Iterable[Odds], rest: Iterable[Odds] = ()) -> list[str]:
    """What all of them left unused, and what any of the first answered by default.

    Finding the notices takes work, so the rest are looked at only while something may be unused in all.
    """
    told = [odds.notices for odds in first]
    defaults = dict.fromkeys(notice for each in told for notice in each if isinstance(notice, notices.ByDefault))
    unused = [notice for notice in told[0] if notice not in defaults]
    for each in told[1:]:
        unused = notices.in_both(unused, each)
    for odds in rest:
        unused = unused and notices.in_both(unused, odds.notices)
    return [*defaults, *unused]


def notices_for_both(before: Ruleset, rule: str, old: Odds, new: Odds) -> list[str]:
    return notices_for_all((old, new)) if questions_of(before, rule) else notices_for_all([new], [old])


def has_rule(ruleset: Ruleset, name: str) -> bool:
    return any(each.sort in describe.RULES for each in ruleset.find(name))


def both_odds(
    before: Ruleset, after: Ruleset, query: Query, things: Callable[[Ruleset], Things | None]
) -> tuple[Odds, Odds]:
    """`things` gives a scene's things as each side reads them."""
    names = [given.name for side in (after, before) for given in side.binders[query.rule].inputs]
    for name in (path.split(".")[0] for path in query.inputs):
        if name_key(name) not in map(str.lower, names):
            hint = did_you_mean(name, names, "It has")
            fail("bad-input", f"{after.routine(query.rule).name} has no input called {name}.{hint}")
    # The later side goes first, since it mostly knows more names to suggest for a misspelt field or answer.
    asked = [(side, _query_for(side, other, query), things(side)) for side, other in ((after, before), (before, after))]
    for (_, _, read), when in zip(asked, ("after", "before"), strict=True):
        # Either side may be the one that fills a thing in.
        parts = (name for side, one, own in asked for name in names_taking_part(side, one.rule, one.inputs, own))
        refuse_gaps(read, parts, f"the rules {when} the change")
    new, old = (one.odds(side, read) for side, one, read in asked)
    return old, new


def _query_for(ruleset: Ruleset, other: Ruleset, query: Query) -> Query:
    """Leaves out the inputs and answers that only the other side of a comparison has."""

    def knows(side: Ruleset, path: str) -> bool:
        return describe.declared_at(side, describe.inputs_of(side, query.rule), path) is not None

    def asks(side: Ruleset, name: str) -> bool:
        return any(each.declared.name.lower() == name_key(name) for each in questions_of(side, query.rule))

    return query._replace(
        inputs={path: value for path, value in query.inputs.items() if knows(ruleset, path) or not knows(other, path)},
        answers={name: value for name, value in query.answers.items() if asks(ruleset, name) or not asks(other, name)},
    )


class Shift(NamedTuple):
    label: str
    before: Fraction
    after: Fraction


def shifts(before: Odds, after: Odds, by_name: bool = False) -> list[Shift]:
    """Each outcome with its chance before and after, largest change first."""
    old, new, never = chances_in(before), chances_in(after), Fraction(0)
    named = labels((before, after), by_name).items()
    rows = [Shift(label, old.get(outcome, never), new.get(outcome, never)) for outcome, label in named]
    return sorted(rows, key=lambda row: (-abs(row.after - row.before), row.before - row.after))
