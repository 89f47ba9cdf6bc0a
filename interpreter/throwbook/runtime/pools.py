"""Rolls dice: the pool first, and then its suffixes from left to right."""

from throwbook.base.spans import Span
from throwbook.program.dice import DiceSum, Pool, Suffix
from throwbook.runtime.draws import RealDice, Wanted
from throwbook.runtime.run import Run
from throwbook.runtime.trace import DiceStep, Face

_POOLS_REMEMBERED = 8


def roll_dice(dice: DiceSum, as_list: bool, purpose: str, run: Run, at: Span) -> int | tuple[int, ...]:
    """The sum or the faces. A number that is added to the dice counts as one more face."""
    values: list[int] = [dice.bonus] if dice.bonus else []
    for pool in dice.pools:
        first, text = len(run.faces), str(pool)
        kept = _thrown(pool, pool.count, f"{text} for {purpose}", run, at)
        rolled = None
        if pool.suffixes or pool.paired or as_list:
            rolled = _with_fates(kept, pool, purpose, run, at)
            kept = [die["face"] for die in rolled if die["fate"] in ("kept", "exploded")]
        values += kept if pool.sign > 0 else [-face for face in kept]
        entry: DiceStep = {"step": "dice", "dice": text, "faces": run.faces[first:], "total": sum(kept)}
        if rolled is not None:
            entry["pool"] = rolled
        if as_list:
            entry["as_list"] = True
        run.trace.append(entry)
    if not as_list:
        return sum(values)
    faces = tuple(sorted(values, reverse=True))
    if len(dice.pools) == 1:
        run.pools = ((faces, entry), *run.pools[:_POOLS_REMEMBERED])
    return faces


def _all_kept(faces: list[int]) -> list[Face]:
    return [{"face": face, "fate": "kept"} for face in faces]


def _with_fates(faces: list[int], pool: Pool, purpose: str, run: Run, at: Span) -> list[Face]:
    dice = _all_kept(faces)
    for suffix in pool.suffixes:
        standing = [die for die in dice if die["fate"] in ("kept", "exploded")]
        if suffix.cuts:
            kept = suffix.kept(len(standing))
            for place, die in enumerate(sorted(standing, key=lambda die: -die["face"])):
                die["fate"] = die["fate"] if place in kept else "dropped"
            continue
        while taken := _taken(suffix, pool, standing):
            why = f"{taken} {'more' if suffix.verb == 'exploding' else 'again'} of {pool} for {purpose}"
            standing = _all_kept(_thrown(pool, taken, why, run, at))
            dice += standing
            if suffix.verb != "exploding":
                break
    return dice


def _taken(suffix: Suffix, pool: Pool, dice: list[Face]) -> int:
    """Marks the dice that explode or are rerolled, and counts them."""
    top = max(pool.own_faces) if pool.own_faces else pool.faces[-1]
    taken = [die for die in dice if suffix.takes(die["face"], top)]
    for die in taken:
        die["fate"] = "exploded" if suffix.verb == "exploding" else "rerolled"
    return len(taken)


def _thrown(pool: Pool, count: int, purpose: str, run: Run, at: Span) -> list[int]:
    run.spend(count, at)
    dice = run.dice
    if not count:
        return []
    if not pool.own_faces:
        faces = dice.faces(2 * count, 6, purpose) if pool.paired else dice.faces(count, pool.sides, purpose)
    elif isinstance(dice, RealDice):
        faces = dice.read(Wanted(count, pool.own_faces, purpose))
    else:
        faces = [pool.own_faces[side - 1] for side in dice.faces(count, pool.sides, purpose)]
    run.faces += faces
    return [10 * tens + units for tens, units in zip(faces[::2], faces[1::2], strict=True)] if pool.paired else faces
