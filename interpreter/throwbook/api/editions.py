"""An original and its update are editions of the same rules. Whichever lies on top is the one in force."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from throwbook.base.words import listed
from throwbook.packs.names import PackFacts

Loaded = Mapping[str, PackFacts]
"""The packs of one ruleset, by name."""


def families(packs: Iterable[PackFacts]) -> list[list[PackFacts]]:
    """Each update that has an original among these packs, followed by its originals."""
    by_name, found = {pack.name: pack for pack in packs if not pack.lone}, dict[str, list[PackFacts]]()
    for pack in by_name.values():
        if pack.original_of in by_name and pack.original_of != pack.name:
            found.setdefault(pack.original_of, [by_name[pack.original_of]]).append(pack)
    return list(found.values())


def in_force(family: Sequence[PackFacts], loaded: Loaded) -> str | None:
    names = {pack.name for pack in family}
    return next((name for name in reversed(list(loaded)) if name in names), None)


def superseded(loaded: Loaded) -> list[PackFacts]:
    """The originals that were asked for, and lie beneath their own update."""
    updates = ((pack, loaded.get(pack.original_of)) for pack in loaded.values() if pack.chosen)
    return [pack for pack, update in updates if update and pack.name in update.beneath]


class Parted(NamedTuple):
    kept: list[PackFacts]
    dependent: list[PackFacts]
    """These cannot do without what is left out."""


def without(names: Collection[str], packs: Iterable[PackFacts], loaded: Loaded) -> Parted:
    """A pack that only gathers others gives way to those of them that can stay."""
    kept, dependent, waiting = list[PackFacts](), list[PackFacts](), list(packs)
    seen = set(names)
    for pack in waiting:
        if pack.name in seen:
            continue
        seen.add(pack.name)
        if pack.lone or set(names).isdisjoint(pack.beneath):
            kept.append(pack)
        elif pack.gathers:
            waiting += [loaded[name] for name in pack.requires]
        else:
            dependent.append(pack)
    return Parted(kept, dependent)


def what_to_type(original: PackFacts, loaded: Loaded) -> str:
    from throwbook.base.shell_words import command_line

    kept, dependent = without([original.original_of], (pack for pack in loaded.values() if pack.chosen), loaded)
    options = [word for pack in kept for word in ("--with" if pack.lone else "--rules", pack.label)]
    lost = f" That leaves out {listed((pack.name for pack in dependent), 'and')}, which cannot do without the update."
    return (
        f"{original.name} is not the edition in force, since {original.original_of} updates it."
        f" To play the original, name the packs as `{command_line(options)}`." + lost * bool(dependent)
    )
