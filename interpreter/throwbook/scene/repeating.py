"""What it takes to repeat a logged roll, in a scene that has moved on since."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from operator import attrgetter

from throwbook.api import describe
from throwbook.base.problems import Problem, Refused, ThrowbookError, fail
from throwbook.base.words import name_key
from throwbook.program.code import Declared
from throwbook.program.values import copied
from throwbook.runtime.building import BASE_KEY
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Input, Inputs
from throwbook.scene import history, rolling
from throwbook.scene.contents import Contents
from throwbook.scene.echoes import values_of, without
from throwbook.scene.entries import Entry, as_typed


def last_roll(log: Iterable[Entry], view: Contents, rule: str | None = None) -> "PastRoll | None":
    since: list[tuple[Entry, bool]] = []
    for entry, undone in history.marked(log):
        if isinstance(entry.get("inputs"), dict) and (rule is None or name_key(entry.get("rule")) == name_key(rule)):
            return PastRoll(entry, undone, since, view)
        since.append((entry, undone))
    return None


class PastRoll:
    def __init__(self, entry: Entry, undone: bool, since: Sequence[tuple[Entry, bool]], view: Contents) -> None:
        """`since` has the later entries, latest first, each with whether it stands undone."""
        self.rule, self.entry, self.undone = str(entry.get("rule")), entry, undone
        self._view = view
        self._just_undone = undone and all(gone or each["action"] in ("undo", "redo") for each, gone in since)
        self._declared: Sequence[Declared] = ()
        with suppress(ThrowbookError):
            self._declared = view.ruleset.binders[self.rule].inputs
        added = {name: is_new for each, _ in since for name, is_new in history.comings_and_goings(each).items()}
        # A name that meant a preset then still does.
        inputs = {
            path: {BASE_KEY: value} if self._takes_thing(path) and added.get(name_key(value)) else value
            for path, value in entry["inputs"].items()
        }
        self._kept = self._owners(inputs)
        self._inputs = {path: value for path, value in inputs.items() if self._just_undone or path not in self._kept}
        """Less those that it set on the scene's own things, which may have moved on since, unless by its own undo."""

    def inputs_now(self, changes: Inputs) -> tuple[dict[str, Input], list[str]]:
        """With a notice for each input that gives way to the scene."""
        given = {path: value for path, value in changes.items() if value != "" or not self._is_dropped(path)}
        logged, notices = without(self._inputs, changes), []
        # The undo only took back what the roll itself had told the scene.
        echoed = () if self._just_undone and not changes else self.entry.get("echoed", ())
        for declared in sorted(self._declared, key=attrgetter("turn")):
            path = next((each for each in logged if name_key(each) == declared.name.lower()), None)
            if path and path in echoed and self._gives_way(path, {**logged, **given}):
                typed = as_typed({path: logged[path]})[0]
                notices.append(f"The last {self.rule}'s {typed} is not repeated, since the scene has moved on.")
                logged = without(logged, [path])
        if fields := logged.keys() & self._kept.keys():
            # What was said of one thing must not pass to another that is now filled in.
            owners = self._owners({**logged, **given})
            logged = without(logged, [path for path in fields if owners.get(path) != self._kept[path]])
        return {**logged, **given}, notices

    def check(self, inputs: Inputs, changes: Inputs) -> None:
        """Fails at what the log gives and the rules no longer take, since the command itself shows no cause."""
        try:
            self._view.ruleset.routine(self.rule)
        except ThrowbookError as error:
            fail(error.problems[0].code, f"The last roll was of {self.rule}. {error.problems[0].message}")
        faults = self._faults(inputs)
        # A part comes before its whole, which takes it along.
        for path in sorted(inputs.keys() - changes.keys(), reverse=True) if faults else ():
            others = self._faults(without(inputs, [path]))
            if own := [found for found in faults if found not in others]:
                cause = f"The last {self.rule} in the log was given {as_typed({path: inputs[path]})[0]}"
                ways = f"Add {path}= to go without it" + ", or give it another value" * bool(self._at(path))
                fail(own[0].code, f"{cause}, which no longer fits: {own[0].message} {ways}.")

    def _owners(self, inputs: Inputs) -> dict[str, str]:
        return {path: thing.path for path, thing in rolling.given_to_things(self.rule, inputs, self._view)}

    def _at(self, path: str) -> Declared | None:
        return describe.declared_at(self._view.ruleset, self._declared, path)

    def _takes_thing(self, path: str) -> bool:
        return any(each.name.lower() == name_key(path) and each.type.is_a("kind") for each in self._declared)

    def _is_dropped(self, path: str) -> bool:
        """Whether `path=` takes a logged input away. Where nothing is a value, it gives that, as in any roll."""
        declared = self._at(path)
        if declared and (declared.type.many or declared.type.sort == "text"):
            return False
        if declared and declared.optional and (declared.default or "." in path):
            return False
        return bool(declared and "." not in path) or without(self._inputs, [path]) != self._inputs

    def _gives_way(self, path: str, inputs: Inputs) -> bool:
        now = values_of(path, without(inputs, [path]), self.rule, self._view)
        return None not in now and now != values_of(path, inputs, self.rule, self._view)

    def _faults(self, inputs: Inputs) -> list[Problem]:
        view, faults = self._view, list[Problem]()
        with suppress(ThrowbookError):
            for one in rolling.inputs_of_each(view, self.rule, inputs):
                try:
                    with suppress(Refused, Missing, RecursionError):
                        view.ruleset.binders[self.rule].bind(one, copied(view.things), Run())
                except ThrowbookError as error:
                    faults += error.problems
        return [each for each in faults if each.code != "missing-input"]
