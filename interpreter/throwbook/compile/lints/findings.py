"""What following a routine finds, and what that rests on, so that a later build can tell whether it still holds."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from throwbook.base.spans import Span
from throwbook.compile.lints.possible import Possible
from throwbook.compile.lints.totals import Totals
from throwbook.program import code
from throwbook.program.definitions import Routine


class Fault(NamedTuple):
    code: str
    message: str
    at: Span
    advice: str = ""


class Dice(NamedTuple):
    """What the line of dice in a task or a table can come to."""

    natural: Totals
    total: Totals
    succeeded: Totals


class Grounds:
    """Everything outside the routine that was looked at, as it was found."""

    def __init__(self, beneath: Grounds | None = None) -> None:
        self.beneath = beneath
        """Those of an earlier look at the same line of dice, whose DMs are taken as they were found."""
        self.dms: dict[code.Expr, Possible] = {}
        self.fields: dict[tuple[str, str], Possible] = {}
        """By kind and lower-case name."""
        self.members: dict[str, Sequence[str]] = {}
        self.rules: dict[str, tuple[Possible, bool] | None] = {}
        """The result of each and whether that is sound, unless it had yet to be followed."""
        self.formulas: list[Findings] = []
        self.whole = True
        """Nothing was looked at that is not noted here."""


class DiceLine(NamedTuple):
    """How the line of dice of an amended rule was followed, so that one with other DMs can be followed by itself."""

    statement: code.Note
    before: Mapping[int, Possible]
    after: Mapping[int, Possible]
    """What the slots held."""
    sound: tuple[bool, bool]
    """Before and after."""
    dice: Dice | None
    grounds: Grounds
    is_plain: bool
    """It met no fault, call or new thing."""


class Findings(NamedTuple):
    routine: Routine
    arguments: Sequence[Possible]
    doubtful: bool
    grounds: Grounds
    """But for those that `dice_line` holds."""
    dice_line: DiceLine | None
    result: Possible
    sound: bool
    """Nothing in it stood in for something at fault."""
    faults: Collection[Fault]
    dice: Dice | None
    results: Sequence[Possible]
    handed_on: Sequence[str]
    calls: Sequence[code.Call]
    made: Sequence[code.New]
