"""Loads and checks packs."""

import os
from collections.abc import Iterable

from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.problems import Problem, ThrowbookError, fail, with_sources
from throwbook.packs import files
from throwbook.packs.files import Draft, Location
from throwbook.program import cache
from throwbook.program.cache import Checked
from throwbook.program.definitions import Definition

PackName = str | os.PathLike[str] | Draft | Location
"""A bundled name, a folder, a zip or a single rules file."""

DEFAULT_PACK = "classic-traveller"
_THINGS_TRIED = 5 * limits.THINGS
_last_made: list[Definition] = []
"""The kinds, presets and scales from which things were last made without a fault."""


def locate(packs: Iterable[PackName]) -> list[Location]:
    found = [files.locate(pack) for pack in ([packs] if isinstance(packs, (str, os.PathLike)) else packs)]
    if len(found) > limits.PACKS:
        fail("limit", f"That is more than the limit of {limits.PACKS} packs.")
    return found


def base_packs(rules: Iterable[PackName]) -> list[Location]:
    return locate(rules) or [Location(files.bundled_folder() / DEFAULT_PACK, DEFAULT_PACK)]


def load(*rules: PackName, overlays: Iterable[PackName] = ()) -> Ruleset:
    """The packs in `rules`, or else the default one, with `overlays` on top. Raises ThrowbookError."""
    chosen = [*base_packs(rules), *locate(overlays)]
    cacheable = all(location.draft is None for location in chosen)
    checked = cache.recall(chosen) if cacheable else None
    if checked is None:
        from throwbook.api.pipeline import build
        from throwbook.compile.build_report import BuildReport

        try:
            checked = build(chosen, BuildReport())
        except ThrowbookError as error:
            raise ThrowbookError(found for found in error.problems if found.severity == "error") from None
        if cacheable:
            cache.keep(chosen, checked)
    return Ruleset(checked)


def is_lone(location: Location) -> bool:
    if location.draft is not None:
        return not location.draft_file
    return not (location.path.is_dir() or location.label.lower().endswith(".zip"))


def layered(packs: Iterable[PackName], rules: Iterable[PackName] = ()) -> list[Location]:
    """Packs to be checked or tested, on `rules`. Without those, a lone file goes on the default pack."""
    chosen, base = locate(packs), locate(rules)
    return [*(base_packs(base) if all(map(is_lone, chosen)) else base), *chosen]


def check(*packs: PackName, rules: Iterable[PackName] = ()) -> list[Problem]:
    """Every error in the packs as they are layered together, and every warning that is theirs to mend."""
    from throwbook.api.pipeline import build
    from throwbook.compile.build_report import BuildReport

    report, chosen = BuildReport(), []
    try:
        chosen = locate(packs)
        checked = build(layered(chosen, rules), report)
        problems = report.problems + _unbuildable(checked) + _unreadable_examples(checked, chosen)
    except ThrowbookError as error:
        problems = error.problems
    own = {file for location in chosen for file in report.files_at.get(location.path, ())}
    return [found for found in problems if found.severity == "error" or (found.place and found.place.file in own)]


def _unreadable_examples(checked: Checked, chosen: list[Location]) -> list[Problem]:
    from throwbook.packs.examples import examples_of

    found = []
    for pack in checked.program.names.packs.values():
        try:
            if any(pack.path == str(location.path) and location.draft is None for location in chosen):
                examples_of(pack)
        except ThrowbookError as error:
            found += error.problems
    return found


def _unbuildable(checked: Checked) -> list[Problem]:
    """Some faults, such as a kind that holds itself, only show once a thing is made."""
    compiled = checked.program.definitions
    # Each is compiled afresh whenever anything that it uses has changed.
    if (makings := [compiled[id_] for id_ in compiled if id_.startswith(("type/", "preset/"))]) == _last_made:
        return []
    found: dict[Problem, None] = {}
    ruleset = Ruleset(checked)
    builder, built = ruleset.machine.builder(), 0
    for definition in ruleset.definitions:
        # Each has the whole allowance of a roll, but all together get only a few times that.
        if (built := built + builder.things + builder.fields // 10) > _THINGS_TRIED:
            break
        builder.things = builder.fields = 0
        try:
            if definition.sort in ("preset", "kind"):
                builder.finish(builder.make(definition.id))
        except ThrowbookError as error:
            found.update(dict.fromkeys(error.problems))
            if error.problems[0].code == "limit":
                break
    if not found:
        _last_made[:] = makings
    return with_sources(found, checked.sources)
