"""What a roll gives back."""

from collections.abc import Iterator
from typing import Any

from throwbook.base.tree import Node, capitalised
from throwbook.runtime.inputs import Binder
from throwbook.runtime.state import StateReader
from throwbook.runtime.things import Frame, Run, Thing, spoken


class Roll:
    __slots__ = ("_binder", "_frame", "_run", "result", "seed")

    def __init__(self, binder: Binder, frame: Frame, result: Any, seed: int | None, run: Run) -> None:
        self._binder, self._frame, self._run = binder, frame, run
        self.result: str | int | bool = result
        self.seed = seed

    @property
    def rule(self) -> str:
        return str(self._binder.name)

    @property
    def dice(self) -> list[int]:
        """Every face, in the order drawn."""
        return self._run.faces

    @property
    def trace(self) -> list[Node]:
        """Why it came out so: one entry for the rule, with its `steps` inside."""
        return self._run.trace

    @property
    def unused_dm(self) -> int:
        """The referee's DM, if nothing was thrown that could take it."""
        return self._run.dm

    @property
    def state(self) -> dict[str, Any]:
        """Each input as it ended."""
        reader = StateReader(self._binder.program)
        return {given["name"]: reader.plain(self._frame[slot]) for slot, given in enumerate(self._binder.declared, 1)}

    @property
    def headline(self) -> str:
        """The result in words, then whatever the rules said on the way."""
        rule = self.trace[0]
        while rule["steps"] and rule["steps"][-1].get("handed_on"):
            rule = rule["steps"][-1]
        row: Node = next((step for step in rule["steps"] if step["step"] == "row" and step["name"] == self.result), {})
        said = list(dict.fromkeys(step["text"] for step in entries(self.trace) if step["step"] == "say"))
        result = row.get("text") or spoken(self.result)
        if not isinstance(self.result, str):
            result = f"{rule['title']}: {result}"
        sentences = said if self.result == "done" and said else [result, *said]
        return " ".join(capitalised(text) + "." * text[-1].isalnum() for text in sentences if text)

    @property
    def changed(self) -> dict[str, list[str]]:
        """The `show` lines of each thing that the roll changed, by its title."""
        reader = StateReader(self._binder.program)
        first_values: dict[tuple[Thing, str], Any] = {}
        for thing, key, old in self._run.journal:
            first_values.setdefault((thing, key), old)
        things = dict.fromkeys(
            thing for (thing, key), old in first_values.items() if thing.kind and thing.fields[key] != old
        )
        found: dict[str, list[str]] = {}
        for thing in things:
            if lines := reader.glance(thing):
                found[f"{thing.title} ({thing.path})" if thing.title in found else thing.title] = lines
        return found

    def as_json(self) -> dict[str, Any]:
        return {
            "rule": self.rule,
            "result": self.result,
            "headline": self.headline,
            "state": self.state,
            "changed": self.changed,
            "dice": self.dice,
            "seed": self.seed,
            "trace": self.trace,
            **({"unused_dm": self.unused_dm} if self.unused_dm else {}),
        }

    def __repr__(self) -> str:
        return f"<Roll {self.rule}: {self.result!r}>"


def entries(trace: list[Node]) -> Iterator[Node]:
    """Every entry of a trace in order, however deep."""
    for entry in trace:
        yield entry
        for inside in ("working", "DMs", "steps"):
            yield from entries(entry.get(inside, []))
