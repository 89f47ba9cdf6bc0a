"""Things as plain data, and as their `show` lines put them."""

from throwbook.base import limits
from throwbook.base.data import Json, JsonObject
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import in_words
from throwbook.program.values import Thing, Things, Value, plain, spoken
from throwbook.runtime.machine import Machine
from throwbook.runtime.run import Missing, Run

_STEPS_PER_THING = 1_000
"""Added to the allowance for each thing read, so that a large scene does not run out."""


class StateReader:
    """What cannot be worked out, for want of a fact or of steps, reads as None."""

    def __init__(self, machine: Machine, scene: Things | None = None) -> None:
        self.machine, self.program = machine.maker, machine.program
        self._run = Run()
        self._run.roots = (*(scene or {}).values(),)

    def data(self, value: Value, seen: set[Thing] | None = None, level: int = 0) -> Json:
        """A thing that comes up again inside the same value is given by its name."""
        seen = set() if seen is None else seen
        if isinstance(value, tuple):
            return [self.data(item, seen, level) for item in value]
        if not isinstance(value, Thing):
            return None if value is None else plain(value)
        if not value.kind:
            return {key: plain(entry) for key, entry in value.fields.items() if entry is not None}
        return value.path if value in seen or level > limits.THING_NESTING else self.fields(value, seen, level)

    def fields(self, thing: Thing, seen: set[Thing] | None = None, level: int = 0) -> JsonObject:
        """With the derived ones that are neither things nor helpers."""
        seen = set() if seen is None else seen
        seen.add(thing)
        self._run.steps -= _STEPS_PER_THING
        state = {name: self.data(field, seen, level + 1) for name, field in thing.fields.items()}
        for derived in self.program.kinds[thing.kind].derived:
            if derived.type.sort != "kind" and not derived.helper:
                state[derived.name] = self.data(self._attempt(derived.routine, thing))
        return state

    def glance(self, thing: Thing) -> list[str]:
        """The `show` lines that hold for a thing or, if its kind has none, its plain fields."""
        shows = self.program.kinds[thing.kind].shows
        if not shows:
            fields = ((name, value) for name, value in thing.fields.items() if value is not None)
            told = ((name, value) for name, value in fields if not self.program.is_helper(thing, name))
            return [f"{in_words(name)} {spoken(value)}" for name, value in told if _is_plain(value)]
        self._run.steps -= _STEPS_PER_THING
        return [str(text) for show in shows if (text := self._attempt(show, thing))]

    def _attempt(self, routine: str, thing: Thing) -> Value:
        try:
            return self.machine.callable[routine]([thing], self._run)
        except (Missing, ThrowbookError, RecursionError):
            return None


def _is_plain(value: Value) -> bool:
    return all(map(_is_plain, value)) and bool(value) if isinstance(value, tuple) else not isinstance(value, Thing)
