"""Estimates the answer to a question by rolling many times."""

from collections.abc import Callable
from contextlib import suppress

from throwbook.base import limits
from throwbook.base.nodes import replace
from throwbook.base.problems import Refused, fail
from throwbook.odds.flattening import flattened
from throwbook.odds.specialising import Specialiser
from throwbook.odds.stages import Posed, Stage
from throwbook.odds.weights import Budget, TooMuchWork
from throwbook.program.values import Value
from throwbook.runtime.draws import RandomDice
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Evaluate, Frame, Run

_BATCH = 2_000


def estimate(
    whole: str, posed: Posed, machine: Machine, rolls: int, seed: int, progress: Callable[[int], object] | None
) -> tuple[dict[Value, int], dict[str, int]]:
    """How often each answer came, and each refusal."""
    run = Run()
    run.dice, run.dm, run.asker, run.roots = RandomDice(seed), posed.dm, posed.asker, posed.roots
    # One whole roll meets the limits that the parts about to be cut away would pass.
    _sample(machine.callable[whole], posed.frame, run, 1, None)
    # A program too large to cut down is sampled as it is.
    with suppress(TooMuchWork, RecursionError):
        specialiser = Specialiser(machine, posed.roots, "sampling")
        routine = specialiser.for_inputs(whole, posed.frame)
        stage = Stage(specialiser.program, machine.maker)
        flat = flattened(stage.plan(routine.id, Budget()), stage.chunks.machine)
        whole, machine = flat.id, stage.chunks.machine
        machine.program.routines[whole] = replace(flat, sort="rule")
    run.dm = posed.dm
    return _sample(machine.callable[whole], posed.frame, run, rolls, progress)


def _sample(
    whole: Evaluate, frame: Frame, run: Run, rolls: int, progress: Callable[[int], object] | None
) -> tuple[dict[Value, int], dict[str, int]]:
    counts: dict[Value, int] = {}
    refusals: dict[str, int] = {}
    dm, journal, letters = run.dm, run.journal, 0
    for done in range(0, rolls, _BATCH):
        for _ in range(batch := min(_BATCH, rolls - done)):
            run.steps, run.dm = 0, dm
            try:
                value = whole(frame.copy(), run)
                if value in counts:
                    counts[value] += 1
                else:
                    counts[value], letters = 1, _within_limits(len(counts), letters + len(str(value)))
            except Refused as refusal:
                if refusal.reason not in refusals:
                    letters = _within_limits(len(refusals), letters + len(refusal.reason))
                refusals[refusal.reason] = refusals.get(refusal.reason, 0) + 1
                run.chain.clear()
            if journal:
                run.roll_back()
        # Only a roll that is told has a use for these.
        run.trace.clear()
        run.faces.clear()
        if progress:
            progress(batch)
    return counts, refusals


def _within_limits(answers: int, letters: int) -> int:
    if answers >= limits.ANSWERS or letters > limits.ANSWER_LETTERS:
        most = f"{limits.ANSWERS:,} different answers, or {limits.ANSWER_LETTERS:,} characters of them"
        fail("limit", f"This has more than the limit of {most}. Ask about a range.")
    return letters
