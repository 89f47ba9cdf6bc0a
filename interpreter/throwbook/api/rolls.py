"""What a roll gives back."""

from collections.abc import Callable
from typing import cast

from throwbook.base.data import Json, JsonObject
from throwbook.base.words import capitalised
from throwbook.program.values import Plain, Thing, Things, Value, Worded, plain, spoken
from throwbook.runtime.binding import Binder
from throwbook.runtime.draws import Answered, Answers
from throwbook.runtime.run import Frame, Run
from throwbook.runtime.state import StateReader
from throwbook.runtime.trace import RuleStep, Step, entries
from throwbook.runtime.typed_values import Inputs

Given = tuple[Inputs, int, Answers | None, Things | None]
"""The inputs, the referee's DM, the answers and the scene's things."""


class Roll:
    __slots__ = ("_binder", "_frame", "_given", "_notices", "_result", "_run", "seed", "things")

    def __init__(
        self,
        binder: Binder,
        frame: Frame,
        result: Value,
        seed: int | None,
        run: Run,
        things: Things | None,
        given: Given,
        notices: Callable[["Roll", Binder, Given], list[str]],
    ) -> None:
        self._binder, self._frame, self._result = binder, frame, result
        self._run, self._given, self._notices = run, given, notices
        self.seed = seed
        self.things = things
        """Copies of the scene's things, as the roll left them."""

    @property
    def rule(self) -> str:
        return self._binder.routine.name

    @property
    def result(self) -> Plain:
        return plain(self._result)

    @property
    def dice(self) -> list[int]:
        """Every face, in the order drawn."""
        return self._run.faces

    @property
    def answers(self) -> list[Answered]:
        """Every question that came, in order."""
        return list(self._run.answered)

    @property
    def trace(self) -> list[Step]:
        """Why it came out so: one entry for the rule, with its `steps` inside."""
        return self._run.trace

    @property
    def steps(self) -> int:
        """How much work it took, as the limit on a roll counts it."""
        return self._run.steps

    @property
    def unused_dm(self) -> int:
        """The referee's DM, if nothing was thrown that could take it."""
        return self._run.dm

    @property
    def notices(self) -> list[str]:
        """What was given and never used, and what was answered by default."""
        return self._notices(self, self._binder, self._given)

    @property
    def state(self) -> JsonObject:
        """Each input as it ended."""
        reader = StateReader(self._binder.machine, self.things)
        return {given.name: reader.data(value) for given, value in zip(self._binder.inputs, self._frame, strict=False)}

    @property
    def inputs(self) -> dict[str, Value]:
        """As `state`, but with the things themselves."""
        return {given.name: value for given, value in zip(self._binder.inputs, self._frame, strict=False)}

    @property
    def headline(self) -> str:
        """The result in words, then whatever the rules said on the way."""
        rule = cast(RuleStep, self.trace[0])
        while onward := [step for step in rule["steps"] if step["step"] == "rule" and step.get("handed_on")]:
            rule = onward[-1]
        rows = (step for step in rule["steps"] if step["step"] == "row" and step["name"] == self.result)
        said = list(dict.fromkeys(step["text"] for step in entries(self.trace) if step["step"] == "say"))
        result = next((row.get("text") for row in rows), None) or self._in_words()
        if isinstance(self._result, int):
            result = f"{rule['title']}: {result}"
        sentences = said if self._result == "done" and said else [result, *said]
        return " ".join(capitalised(text) + "." * text[-1].isalnum() for text in sentences if text)

    def _in_words(self) -> str:
        is_text = self._binder.routine.type.sort == "text" and not isinstance(self._result, Worded)
        return str(self._result) if is_text else spoken(self._result)

    @property
    def changed_things(self) -> list[Thing]:
        """Those that end with a field, or an entry of one, other than it started. `helper` fields do not count."""
        is_helper = self._binder.machine.program.is_helper
        changed = (thing for thing, key in self._run.changes() if not is_helper(thing, key))
        owners = (thing if thing.kind else thing.holder for thing in changed)
        return list(dict.fromkeys(owner for owner in owners if owner))

    @property
    def changed(self) -> dict[str, list[str]]:
        """The `show` lines of each thing that the roll changed, by its title."""
        reader = StateReader(self._binder.machine, self.things)
        found: dict[str, list[str]] = {}
        for thing in self.changed_things:
            if lines := reader.glance(thing):
                title, twins = thing.title, 1
                while title in found:
                    twins += 1
                    title = f"{thing.title} ({thing.path if twins == 2 and thing.label else len(found) + twins - 1})"
                found[title] = lines
        return found

    def as_json(self) -> JsonObject:
        found: JsonObject = {
            "rule": self.rule,
            "result": self.result,
            "headline": self.headline,
            "state": self.state,
            "changed": self.changed,
            "dice": self.dice,
            "seed": self.seed,
            "trace": cast(Json, self.trace),
        }
        if self.answers:
            found["answers"] = [each._asdict() for each in self.answers]
        if self.unused_dm:
            found["unused_dm"] = self.unused_dm
        return found

    def __repr__(self) -> str:
        return f"<Roll {self.rule}: {self.result!r}>"
