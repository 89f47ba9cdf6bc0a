"""Which packs the page offers, and what choosing one of them comes to."""

from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from throwbook.api import at_hand, editions
from throwbook.api.at_hand import Location, PackFacts
from throwbook.api.loading import base_packs, load
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import listed
from throwbook.web.remembered import Choice


def loaded(choice: Choice) -> Ruleset:
    return load(*choice.base, overlays=choice.overlays)


def title_of(pack: PackFacts) -> str:
    return pack.title or (Path(pack.label).name if pack.lone else pack.name)


def known(folder: Path, choice: Choice, ruleset: Ruleset) -> list[PackFacts]:
    """Every pack that is bundled, in the folder or in use, whether or not it can be read."""
    unread = (*at_hand.locations_in(folder), *choice.overlays)
    found = {str(each.path): PackFacts(each.path.name, each.label, str(each.path), lone=True) for each in unread}
    found |= {pack.path: pack for pack in (*ruleset.packs, *at_hand.packs_at_hand(folder))}
    return list(found.values())


def offered(packs: Sequence[PackFacts], choice: Choice, ruleset: Ruleset) -> list[PackFacts]:
    """All but the base, and the bundled packs that do not build on it."""
    paths = {str(each.path) for each in choice.base}
    base = [pack for pack in ruleset.packs if pack.path in paths]
    in_base = {name for pack in base for name in (pack.name, *(() if pack.lone else pack.beneath))}
    fixed = paths | {pack.path for pack in ruleset.packs if pack.name in in_base}
    fitting, on = set(in_base), {str(each.path) for each in choice.overlays}
    while more := {pack.name for pack in packs if not fitting.isdisjoint(pack.requires)} - fitting:
        fitting |= more
    # As on the command line, a name means the user's own pack before a bundled one.
    own = {pack.label for pack in packs if not pack.bundled}

    def is_offered(pack: PackFacts) -> bool:
        return not pack.bundled or (pack.name in fitting - in_base and not pack.gathers and pack.label not in own)

    return [pack for pack in packs if pack.path in on - paths or (pack.path not in fixed and is_offered(pack))]


def families(packs: Sequence[PackFacts], ruleset: Ruleset) -> list[list[PackFacts]]:
    """The editions of whatever is in force."""
    found = editions.families([*packs, *ruleset.packs])
    return [family for family in found if editions.in_force(family, ruleset.names.packs)]


def with_overlay(choice: Choice, location: Location) -> Choice:
    return Choice(choice.base, [*(each for each in choice.overlays if each.path != location.path), location])


def refuse_as_needed(leaving: Sequence[Location], error: ThrowbookError) -> NoReturn:
    """`error` is what the other packs come to without these."""
    needy = listed(dict.fromkeys(found.place.file for found in error.problems if found.place), "and") or "another pack"
    needed = listed((each.path.name for each in leaving), "and")
    fail("bad-input", f"Nothing was changed, since {needed} is needed by {needy}. Untick that first.")


def check_editions_stay(packs: Sequence[PackFacts], newcomer: PackFacts, before: Ruleset, after: Ruleset) -> None:
    for family in families(packs, before):
        was, now = (editions.in_force(family, side.names.packs) for side in (before, after))
        if now and now not in (was, newcomer.name):
            needed = title_of(after.names.packs[now])
            fail("bad-input", f'{title_of(newcomer)} needs the edition "{needed}". Choose that first.')


def with_edition(choice: Choice, family: Sequence[PackFacts], edition: PackFacts) -> Choice:
    packs, location = loaded(choice).names.packs, at_hand.location_of(edition)
    needed = load(location).names.packs
    unwanted = {pack.name for pack in family if pack.name not in needed}
    # An original that is named beside its update would only claim to be in force.
    unnamed = {pack.name for pack in family if pack.original_of and pack.name != edition.name}

    def pruned(locations: Sequence[Location]) -> list[Location]:
        paths = {str(each.path) for each in locations}
        kept, dependent = editions.without(unwanted, (pack for pack in packs.values() if pack.path in paths), packs)
        if dependent:
            needy = listed(map(title_of, dependent), "and")
            fail("bad-input", f"The present edition is needed by {needy}. Untick that first.")
        return [at_hand.location_of(pack) for pack in kept if pack.name not in unnamed and pack.name != edition.name]

    base, overlays = pruned(choice.base), pruned(choice.overlays)
    if {each.path for each in base} != {each.path for each in choice.base}:
        return Choice(_gathered_again([*base, location]), overlays)
    stays = Choice(choice.base, overlays)
    return stays if edition.name in loaded(stays).names.packs else with_overlay(stays, location)


def _gathered_again(base: list[Location]) -> list[Location]:
    """The default pack, if that is what these come to."""
    own, default = ({pack.path for pack in load(*side).packs if not pack.gathers} for side in (base, ()))
    return base_packs(()) if own == default else base
