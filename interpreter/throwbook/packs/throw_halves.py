"""The dice and the target of a throw are separate parts, so that two packs can change one each."""

from typing import NamedTuple

from throwbook.base.nodes import find_all
from throwbook.base.spans import Span
from throwbook.packs.picking import Picker
from throwbook.packs.slots import revised
from throwbook.syntax.printer import expression
from throwbook.syntax.tree import Call, Expression, Name, Throw


class ThrowChange(NamedTuple):
    throw: Throw
    """With only the halves that it changes."""
    at: Span
    by_every: bool
    written_whole: bool


def changed_throw(
    original: Throw, earlier: list[ThrowChange], new: Throw, at: Span, by_every: bool, picker: Picker
) -> Throw | None:
    """The throw once `new` is added to the `earlier` changes, or None once a clash is reported."""
    whole = bool(new.dice and new.target)
    if whole:
        new = _without_restated_half(new, _as_known(original, earlier, picker), picker)
    if new.dice and picker.clashes((each.at for each in earlier if each.throw.dice), at, "the dice"):
        return None
    if new.target and picker.clashes((each.at for each in earlier if each.throw.target), at, "the target"):
        return None
    if not by_every:
        same_half = (each for each in earlier if (each.throw.dice and new.dice) or (each.throw.target and new.target))
        picker.warn_if_twice((each.at for each in same_half if not each.by_every), at, "the throw")
    earlier.append(ThrowChange(new, at, by_every, whole))
    # The notes on a line go when that line is written anew.
    noted = [(change.at.pack, change.throw.notes) for change in earlier]
    first = max((index for index, change in enumerate(earlier) if change.written_whole), default=None)
    if first is None:
        notes = [*original.notes, *(note for _, some in noted for note in some)]
    else:
        writer = earlier[first].at.pack
        kept = [some for pack, some in noted[:first] if not picker.names.builds_on(writer, pack)]
        notes = [note for some in (*kept, *(some for _, some in noted[first:])) for note in some]
    return revised(_merged(original, earlier), at=new.at, comments=new.comments, notes=tuple(notes), changed_by=at)


def _merged(throw: Throw, changes: list[ThrowChange]) -> Throw:
    dice, target = throw.dice, throw.target
    for change in changes:
        dice, target = change.throw.dice or dice, change.throw.target or target
    return revised(throw, dice=dice, target=target)


def _as_known(original: Throw, earlier: list[ThrowChange], picker: Picker) -> Throw:
    """The line that this pack's author had before them. Another pack's `amend every` is no part of it."""
    known = (each for each in earlier if picker.builds_on(each.at))
    return _merged(original, [each for each in known if not each.by_every or each.at.pack == picker.pack])


def _without_restated_half(new: Throw, old: Throw, picker: Picker) -> Throw:
    """A line that changes neither half still lays claim to the target."""
    assert new.dice and new.target and old.dice and old.target
    if _same(new.dice, old.dice, picker):
        return revised(new, dice=None)
    if new.target.needs == old.target.needs and _same(new.target.value, old.target.value, picker):
        return revised(new, target=None)
    return new


def _same(new: Expression, old: Expression, picker: Picker) -> bool:
    """The same words may name different things in two packs."""

    def meanings(root: Expression) -> list[list[str]]:
        named: list[Name | Call] = [*find_all(Name, root), *find_all(Call, root)]
        find = picker.names.candidates
        return [
            [found.id for found in (*find("rule", each.name, each.at.pack), *find("die", each.name, each.at.pack))]
            for each in named
        ]

    return expression(new).lower() == expression(old).lower() and meanings(new) == meanings(old)
