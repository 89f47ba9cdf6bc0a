"""Things as plain data, and as their `show` lines put them."""

from typing import Any

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError
from throwbook.base.tree import in_words
from throwbook.runtime.program import Program
from throwbook.runtime.things import Missing, Run, Thing, spoken

_STEPS_PER_THING = 1_000
"""Added to the allowance for each thing read, so that a large scene does not run out."""


class StateReader:
    """What cannot be worked out, for want of a fact or of steps, reads as None."""

    def __init__(self, program: Program) -> None:
        self.program = program.untraced
        self._run = Run()

    def plain(self, value: Any, seen: set[Thing] | None = None, level: int = 0) -> Any:
        """A thing that comes up again inside the same value is given by its name."""
        seen = set() if seen is None else seen
        if isinstance(value, tuple):
            return [self.plain(item, seen, level) for item in value]
        if not isinstance(value, Thing):
            return value
        if not value.kind:
            return {key: entry for key, entry in value.fields.items() if entry is not None}
        if value in seen or level > limits.THING_NESTING:
            return value.name or value.path
        seen.add(value)
        self._run.steps -= _STEPS_PER_THING
        state = {name: self.plain(field, seen, level + 1) for name, field in value.fields.items()}
        for name, code in self.program.codes[value.kind]["derived"].items():
            if code["type"][0] != "kind":
                state[name] = self.plain(self._attempt(self.program.derived[value.kind, name], self._run, value))
        return state

    def glance(self, thing: Thing) -> list[str]:
        """The `show` lines that hold for a thing or, if its kind has none, its plain fields."""
        code, compile_ = self.program.codes[thing.kind], self.program.compiler(thing.kind)
        if not code["shows"]:
            plain = ((name, value) for name, value in thing.fields.items() if isinstance(value, (int, str)))
            return [f"{in_words(name)} {spoken(value)}" for name, value in plain]
        self._run.steps -= _STEPS_PER_THING
        frame: list[Any] = [self._run, *[None] * code["size"]]
        frame[code["thing"]] = thing
        holding = (show for show in code["shows"] if "test" not in show or self._attempt(compile_(show["test"]), frame))
        return [text for show in holding if (text := self._attempt(compile_(show["text"]), frame))]

    def _attempt(self, read: Any, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except (Missing, ThrowbookError, RecursionError):
            return None
