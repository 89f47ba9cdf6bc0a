"""What the Variants and Print views can ask for."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import TypeAlias, TypedDict

from throwbook.api import at_hand, comparing, editions
from throwbook.api.at_hand import PackFacts
from throwbook.api.loading import load
from throwbook.api.outcomes import Odds
from throwbook.api.playing import Things
from throwbook.api.ruleset import Ruleset
from throwbook.base.data import JsonObject
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import as_text, split_names
from throwbook.base.writing import create_folder
from throwbook.web import arrivals, choices
from throwbook.web.desk import Desk
from throwbook.web.house_rules import version_of
from throwbook.web.remembered import Choice
from throwbook.web.requests import Asked
from throwbook.web.verdicts import Verdict, verdict_on

_BASE, _IN_USE = "/base", "/in use"
"""Sides of a comparison, beside the label of any pack."""
_IMPORT_OPTIONS = {
    r"add --encoding cp1252": 'choose "Excel on Windows" under Saved by',
    r"add --encoding utf-16": 'choose "PowerShell" under Saved by',
    r"add --formula (\S*[^\s.])": r"type \1 under Dice",
    r"as in --formula (\S*[^\s.])": r"as in \1, under Dice",
    r"with --formula": "under Dice",
    r"--formula": "What is under Dice",
    r"with --dm": "as your own DM",
}


class Offer(TypedDict):
    label: str
    title: str
    description: str
    in_force: bool
    needed_by: list[str]
    version: str
    """Changes when its verdict may have. Empty for a bundled pack, which needs none."""


class Offers(TypedDict):
    editions: list[list[Offer]]
    packs: list[Offer]


class Told(TypedDict):
    told: list[str]


class Imported(Told):
    written: bool
    problems_found: list[JsonObject]


PackReply: TypeAlias = Offers | Verdict | Told | Imported


def offers(desk: Desk, asked: Asked) -> Offers:
    ruleset = desk.ruleset()
    families = choices.families(desk.known(), ruleset)
    loaded, statuses = {pack.path: pack for pack in ruleset.packs}, desk.statuses
    bringers = [pack for pack in ruleset.packs if pack.chosen and not pack.lone]

    def offer(pack: PackFacts, in_force: bool) -> Offer:
        version = "" if pack.bundled else version_of(repr((desk.generation, statuses.get(pack.path))).encode())
        needing = (each for each in bringers if pack.path in loaded and loaded[pack.path].name in each.beneath)
        return {
            "label": pack.label,
            "title": choices.title_of(pack),
            "description": pack.description,
            "in_force": in_force,
            "needed_by": list(map(choices.title_of, needing)),
            "version": version,
        }

    as_editions = {pack.path for family in families for pack in family if pack.bundled}
    others = sorted((each for each in desk.variants() if each[0].path not in as_editions), key=lambda v: v[0].bundled)
    return {
        "editions": [
            [offer(pack, pack.name == editions.in_force(family, ruleset.names.packs)) for pack in family]
            for family in families
        ],
        "packs": [offer(pack, on or pack.path in loaded) for pack, on in others],
    }


def _with_edition(desk: Desk, choice: Choice, label: str) -> Choice | None:
    families = choices.families(desk.known(), desk.ruleset())
    found = ((family, pack) for family in families for pack in family if pack.label == label)
    return next((choices.with_edition(choice, *each) for each in found), None)


def choose_edition(desk: Desk, asked: Asked) -> Told:
    label = asked.text("label")
    choice = _with_edition(desk, desk.choice, label) or fail("missing-pack", f"{label} is not on offer.")
    desk.choose(choice, vet=lambda ruleset: None)
    return {"told": []}


def verdict(desk: Desk, asked: Asked) -> Verdict:
    return verdict_on(at_hand.location_of(desk.variant(asked.text("label"))), desk.choice)


def sides(desk: Desk, asked: Asked) -> tuple[Ruleset, Ruleset]:
    def side(label: str) -> Ruleset:
        if label == _IN_USE:
            return desk.ruleset()
        base = Choice(desk.base, [])
        if label == _BASE:
            return choices.loaded(base)
        edition = _with_edition(desk, base, label)
        return choices.loaded(edition or choices.with_overlay(base, at_hand.location_of(desk.variant(label))))

    return side(asked.text("before", _BASE)), side(asked.text("after", _IN_USE))


def both_odds(
    before: Ruleset, after: Ruleset, query: comparing.Query, things: Callable[[Ruleset], Things | None]
) -> tuple[Odds, Odds]:
    """A side that lacks the rule or a preset has just one outcome, which says so."""
    try:
        return comparing.both_odds(before, after, query, things)
    except ThrowbookError:
        names = [query.rule, *split_names(*map(as_text, query.inputs.values()))]
        if new := _only_in(after, before, names):
            return Odds({f"({new} is new)": Fraction(1)}, {}), query.odds(after, things(after))
        if removed := _only_in(before, after, names):
            return query.odds(before, things(before)), Odds({f"({removed} is removed)": Fraction(1)}, {})
        raise


def _only_in(side: Ruleset, other: Ruleset, names: Sequence[str]) -> str | None:
    return next((side.find(name)[0].words for name in names if side.find(name) and not other.find(name)), None)


def add_packs(desk: Desk, asked: Asked) -> Told:
    return {"told": arrivals.receive(desk.folder, arrivals.decoded(asked.texts_by_name("files")))}


def import_tables(desk: Desk, asked: Asked) -> Imported:
    # The readers' libraries are slow to load.
    from throwbook.exchange.importing import Options, import_files

    folder = desk.folder / arrivals.check_name(asked.text("name").strip())
    formula, encoding = (asked.text(key, "").strip() or None for key in ("formula", "encoding"))
    options = Options(formula, encoding, asked.flag("each_column", False))
    account = import_files(arrivals.decoded(asked.texts_by_name("files")), folder.name, options)
    if account.files:
        create_folder(folder, account.files)
    told = [account.summary]
    if account.brought_in:
        told.append(f"They are the pack {folder.name}. Tick it to roll them.")
    for each in account.left_out:
        kept = f" It is set aside as {folder.name}/{each.kept_as}, to be mended." if each.kept_as else ""
        told.append(f"Left out {each.what}: {_for_the_page(each.reason)}{kept}")
    told += [
        f"Skipped in {each.at.file}, line {each.at.line}: {_for_the_page(each.reason)}" for each in account.skipped
    ]
    problems = [found._replace(message=_for_the_page(found.message)).as_json() for found in account.problems]
    return {"told": told, "written": bool(account.files), "problems_found": problems}


def _for_the_page(message: str) -> str:
    for option, box in _IMPORT_OPTIONS.items():
        message = re.sub(option, box, message)
    return message


def printed(desk: Desk, name: str) -> str:
    """The HTML of the "book", the "screen" or the "changes"."""
    from throwbook.present.book import printing

    ruleset = desk.ruleset()
    if desk.problems:
        raise ThrowbookError(desk.problems)
    if name == "changes":
        return printing.changes_as_html(load(*desk.base), ruleset)
    return printing.as_html(ruleset, screen=name == "screen")


ACTIONS: dict[str, Callable[[Desk, Asked], PackReply]] = {
    "offers": offers,
    "choose_edition": choose_edition,
    "verdict": verdict,
    "add_packs": add_packs,
    "import_tables": import_tables,
}
SLOW = ("verdict", "import_tables")
UPLOADS = ("add_packs", "import_tables")
PRINTS = ("book", "screen", "changes")
