"""What it takes to repeat a logged roll, in a scene that has moved on since."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from operator import attrgetter

from throwbook.api import describe
from throwbook.base.problems import Problem, Refused, ThrowbookError, fail
from throwbook.base.words import name_key
from throwbook.program.code import Declared
from throwbook.program.values import Thing, Value, copied
from throwbook.runtime.binding import Binding
from throwbook.runtime.building import BASE_KEY
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Input, Inputs
from throwbook.scene import history, rolling
from throwbook.scene.contents import Contents
from throwbook.scene.entries import Entry, as_typed
from throwbook.scene.scene_text import SceneText


def last_roll(log: Iterable[Entry], view: Contents, rule: str | None = None) -> "PastRoll | None":
    since: list[Entry] = []
    for entry, undone in history.marked(log):
        if isinstance(entry.get("inputs"), dict) and (rule is None or name_key(entry.get("rule")) == name_key(rule)):
            return PastRoll(entry, undone, since, view)
        since.append(entry)
    return None


class PastRoll:
    def __init__(self, entry: Entry, undone: bool, since: Sequence[Entry], view: Contents) -> None:
        """`since` has the later entries, latest first."""
        self.rule, self.entry, self.undone = str(entry.get("rule")), entry, undone
        self._since, self._view = since, view
        self._declared: Sequence[Declared] = ()
        with suppress(ThrowbookError):
            self._declared = view.ruleset.binders[self.rule].inputs
        added = {name: is_new for each in since for name, is_new in history.comings_and_goings(each).items()}
        # A name that meant a preset then still does.
        inputs = {
            path: {BASE_KEY: value} if self._takes_thing(path) and added.get(name_key(value)) else value
            for path, value in entry["inputs"].items()
        }
        kept = dict(rolling.given_to_things(self.rule, inputs, view))
        self._inputs = {path: value for path, value in inputs.items() if path not in kept}
        """Less those that it set on the scene's own things, which may have moved on since."""

    def inputs_now(self, changes: Inputs) -> tuple[dict[str, Input], list[str]]:
        """With a notice for each input that gives way to the scene."""
        given = {path: value for path, value in changes.items() if value != "" or not self._is_dropped(path)}
        logged, notices = _without(self._inputs, changes), []
        for declared in sorted(self._declared, key=attrgetter("turn")):
            path = next((each for each in logged if name_key(each) == declared.name.lower()), None)
            if path and declared.waits and not declared.type.by and self._gives_way(declared, logged, given):
                typed = as_typed({path: logged[path]})[0]
                notices.append(f"The last {self.rule}'s {typed} is not repeated, since the scene has moved on.")
                logged = _without(logged, [path])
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
            others = self._faults(_without(inputs, [path]))
            if own := [found for found in faults if found not in others]:
                cause = f"The last {self.rule} in the log was given {as_typed({path: inputs[path]})[0]}"
                ways = f"Add {path}= to go without it" + ", or give it another value" * bool(self._at(path))
                fail(own[0].code, f"{cause}, which no longer fits: {own[0].message} {ways}.")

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
        return bool(declared and "." not in path) or _without(self._inputs, [path]) != self._inputs

    def _gives_way(self, declared: Declared, logged: Inputs, given: Inputs) -> bool:
        """A value yields once its default has moved. A thing does so only if it was the default then."""

        def default(contents: Contents, inputs: Inputs) -> set[Hashable]:
            return self._values(contents, _without(inputs, [declared.name]), declared)

        typed, now = self._values(self._view, {**logged, **given}, declared), default(self._view, {**logged, **given})
        if typed in ({None}, now - {None}):
            return False
        is_thing, still = declared.type.sort == "kind", default(self._view, self._inputs)
        # A hand edit hides how things stood, and then whatever the scene knows is taken to be the newer.
        then = [default(each, self._inputs) for each in self._scenes_then]
        if not then:
            return not is_thing and now != {None}
        agreed = any(typed == each - {None} for each in then)
        if typed != still - {None} and any(each != still for each in then):
            return agreed or not is_thing
        return agreed and None not in now and any(map(self._takes_thing, given))

    @cached_property
    def _scenes_then(self) -> list[Contents]:
        """As the roll found the scene and, unless it was undone, as it left it. Empty if that cannot be told."""
        view, texts = self._view, [self._view.scene.text]
        with suppress(ThrowbookError, LookupError, TypeError, ValueError):
            for entry in (*self._since, self.entry):
                if (before := history.text_before(entry, texts[-1])) is None:
                    return []
                texts = [texts[-1], before]
            return [
                view if text == view.scene.text else Contents(view.ruleset, SceneText(text, ""), True).settled()
                for text in dict.fromkeys(texts[self.undone :])
            ]
        return []

    def _values(self, contents: Contents, inputs: Inputs, declared: Declared) -> set[Hashable]:
        """What the input comes to, for each of those who roll. None is unknown."""
        slot = self._declared.index(declared)
        with suppress(ThrowbookError, RecursionError):
            return {_comparable(binding.value_of(slot)) for binding, _ in self._bound(contents, inputs)} or {None}
        return {None}

    def _faults(self, inputs: Inputs) -> list[Problem]:
        return [each for _, found in self._bound(self._view, inputs) for each in found if each.code != "missing-input"]

    def _bound(self, contents: Contents, inputs: Inputs) -> Iterator[tuple[Binding, list[Problem]]]:
        """For each of those who roll, as far as the inputs can be filled in."""
        with suppress(ThrowbookError):
            for one in rolling.inputs_of_each(contents, self.rule, inputs):
                binding, faults = Binding(contents.ruleset.binders[self.rule], copied(contents.things), Run()), []
                try:
                    with suppress(Refused, Missing, RecursionError):
                        binding.read(one)
                except ThrowbookError as error:
                    faults = error.problems
                yield binding, faults


def _without(inputs: Inputs, paths: Iterable[str]) -> dict[str, Input]:
    """An input takes its fields along."""
    keys = set(map(name_key, paths))
    return {path: value for path, value in inputs.items() if keys.isdisjoint(map(name_key, (path, path.split(".")[0])))}


def _comparable(value: Value) -> Hashable:
    if isinstance(value, tuple):
        return tuple(map(_comparable, value))
    return value.path.lower() if isinstance(value, Thing) else value
