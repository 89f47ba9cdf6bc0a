"""The chance of each row of a table, as a rulebook would print it."""

import operator
from fractions import Fraction

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError
from throwbook.base.tree import own_step
from throwbook.odds.relevance import Reads
from throwbook.odds.world import UNCHANGED, TooMuchWork, World
from throwbook.runtime.program import Program
from throwbook.runtime.things import Missing
from throwbook.runtime.throws import row_finder, sum_of_dms


def row_chances(program: Program, reads: Reads, table: str) -> list[Fraction] | None:
    code, compile_ = program.codes[table], program.compiler(table)
    roll, rows = own_step(code, "roll"), own_step(code, "cases")["cases"]
    if reads(roll["dice"]):
        return None
    always = {**roll, "DMs": [modifier for modifier in roll["DMs"] if not reads(modifier)]}
    world, state = World(reads, 0), ((None,) * code["size"], UNCHANGED)
    world.budget = limits.ODDS_WORK // 20
    chances, find = [Fraction(0)] * len(rows), row_finder(rows, table, roll)
    try:
        modifiers = world.chances(sum_of_dms(always, compile_), any(map(reads.rolls, always["DMs"])), state)
        for total, chance in world.combined(
            operator.add, world.values(roll["dice"], compile_, state), modifiers
        ).items():
            chances[find(total)] += chance
    except (TooMuchWork, ThrowbookError, Missing, RecursionError):
        return None
    return chances
