"""Closures for the draws: dice, picks and a player's answers."""

from collections.abc import Callable, Sequence
from itertools import product
from math import floor
from typing import assert_never

from throwbook.base.spans import Span
from throwbook.program import code
from throwbook.program.dice import DiceSum, Pool
from throwbook.program.values import Plain, Value, plain
from throwbook.runtime.closures import Compiler
from throwbook.runtime.draws import Answered, Question, RandomDice
from throwbook.runtime.notes import shown
from throwbook.runtime.pools import roll_dice
from throwbook.runtime.run import Evaluate, Frame, Run
from throwbook.runtime.trace import DiceStep, placed
from throwbook.runtime.typed_values import choices_for, plain_value

_LARGEST_LISTED_POOL = 1_300


def natural_drawer(body: Sequence[code.Stmt], compiler: Compiler) -> Evaluate | None:
    """For the dice of a throw, if they are plain ones."""
    match body:
        case [code.Draw(slot, code.Rolled(code.Const(DiceSum([pool], bonus)), purpose, False))] if _is_plain(pool):
            compiler.weight += pool.count + 1
            return _simply(pool, bonus, purpose, slot, natural=True)
    return None


def drawer(draw: code.Draw, compiler: Compiler) -> Evaluate:
    match source := draw.source:
        case code.Rolled():
            return _rolled(source, draw.slot, draw.at, compiler)
        case code.Picked():
            return _picked(source, draw.slot, compiler)
        case code.Asked():
            return _asked(source, draw.slot, compiler)
        case code.Chance() | code.Tallied() | code.Dealt():
            raise AssertionError("Only exact odds make these draws.")
        case _:
            assert_never(source)


def _rolled(source: code.Rolled, slot: int, at: Span, compiler: Compiler) -> Evaluate:
    match source.dice:
        case code.Const(DiceSum([pool], bonus)) if not (compiler.host.traced or source.faces) and is_listed(pool):
            compiler.weight += pool.count
            return _from_list(pool, bonus, slot)
        case code.Const(DiceSum([pool], bonus)) if _is_plain(pool) and not source.faces:
            compiler.weight += pool.count
            return _simply(pool, bonus, source.purpose, slot)
    dice, as_list, purpose = compiler.dice(source.dice), source.faces, source.purpose

    def roll(frame: Frame, run: Run) -> None:
        frame[slot] = roll_dice(dice(frame, run), as_list, purpose, run, at)

    def roll_untold(frame: Frame, run: Run) -> None:
        thrown = dice(frame, run)
        if len(thrown.pools) == 1 and not thrown.bonus and (pool := thrown.pools[0]).simple:
            run.spend(pool.count, at)
            faces = run.dice.faces(pool.count, pool.sides, purpose)
            frame[slot] = tuple(sorted(faces, reverse=True)) if as_list else sum(faces)
        else:
            frame[slot] = roll_dice(thrown, as_list, purpose, run, at)

    return roll if compiler.host.traced else roll_untold


def _is_plain(pool: Pool) -> bool:
    return pool.simple and pool.count > 0


def _simply(pool: Pool, bonus: int, purpose: str, slot: int, natural: bool = False) -> Evaluate:
    count, sides, text, purpose = pool.count, pool.sides, str(pool), f"{pool} for {purpose}"

    def roll(frame: Frame, run: Run) -> None:
        faces = run.dice.faces(count, sides, purpose)
        run.faces += faces
        total = sum(faces)
        entry: DiceStep = {"step": "dice", "dice": text, "faces": faces, "total": total}
        if natural:
            run.working = [entry]
        else:
            run.trace.append(entry)
        frame[slot] = total + bonus

    return roll


def is_listed(pool: Pool) -> bool:
    """Whether these dice can fall in so few ways that it pays to list them."""
    plain_sum = all(suffix.cuts for suffix in pool.suffixes) and pool.sign == 1
    return plain_sum and 0 < pool.count < 11 and len(pool.faces) ** pool.count <= _LARGEST_LISTED_POOL


def every_total(pool: Pool, bonus: int) -> list[int]:
    """One for each way that the dice can fall."""
    kept, ways = pool.kept(), product(pool.faces, repeat=pool.count)
    if len(kept) == pool.count:
        return [sum(faces) + bonus for faces in ways]
    return [sum(sorted(faces, reverse=True)[kept.start : kept.stop]) + bonus for faces in ways]


def _from_list(pool: Pool, bonus: int, slot: int) -> Evaluate:
    """With no trace to keep, the total comes in one go, from a list of every way that the dice can fall."""
    ways = len(totals := every_total(pool, bonus))

    def roll(frame: Frame, run: Run) -> None:
        dice = run.dice
        assert isinstance(dice, RandomDice)
        frame[slot] = totals[floor(dice.fraction() * ways)]

    return roll


def _picked(source: code.Picked, slot: int, compiler: Compiler) -> Evaluate:
    count, items, origin = compiler.number(source.count), compiler.items(source.items), placed(source.origin)

    def pick(frame: Frame, run: Run) -> None:
        wanted, among = count(frame, run), items(frame, run)
        run.spend(len(among), source.origin.at)
        left, faces = list(range(len(among))), list[int]()
        chosen = left if wanted >= len(among) else []
        while len(chosen) < min(wanted, len(among)):
            faces += run.dice.faces(1, len(left), f"one {len(left)}-sided die to pick {source.purpose}")
            chosen.append(left.pop(faces[-1] - 1))
        frame[slot] = found = tuple([among[index] for index in sorted(chosen)])
        run.faces += faces
        if compiler.host.traced:
            picked = shown(found, run, source.origin)
            run.trace.append({"step": "pick", **origin, "among": len(among), "faces": faces, "picked": picked})

    return pick


def _asked(source: code.Asked, slot: int, compiler: Compiler) -> Evaluate:
    declared, program, origin = source.declared, compiler.program, placed(source.origin)
    default, text, choices = (
        compiler.value(source.default),
        compiler.text(source.question),
        choices_for(declared, program),
    )
    read: Callable[[Plain], Value] = lambda typed: plain_value(typed, declared, declared.name, program)  # noqa: E731

    def check(typed: Plain) -> Plain:
        return plain(read(typed))

    def ask(frame: Frame, run: Run) -> None:
        usual, words = default(frame, run), text(frame, run)
        question = Question(declared.name, words, plain(usual), choices, declared, check, run.trace, compiler.title)
        typed = run.asker(question) if run.asker else None
        frame[slot] = value = usual if typed is None else read(typed)
        if compiler.host.traced:
            run.spend(len(run.answered) // 50, source.origin.at)
            run.answered += (Answered(declared.name, plain(value), typed is None),)
            run.trace.append(
                {
                    "step": "ask",
                    **origin,
                    "name": declared.name,
                    "question": words,
                    "answer": plain(value),
                    "by_default": typed is None,
                }
            )

    return ask
