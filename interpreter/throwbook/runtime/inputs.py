"""Fills a rule's frame from the inputs that a user gives."""

from collections.abc import Iterator, Mapping
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Problem, ThrowbookError, did_you_mean, fail, listed, problem
from throwbook.base.tree import Node
from throwbook.runtime.building import Builder
from throwbook.runtime.program import Program
from throwbook.runtime.things import Frame, Missing, Thing
from throwbook.runtime.typed_values import allowed_members, name_key
from throwbook.syntax.printer import bounds_text

Inputs = Mapping[str, Any]
"""Values by name or dotted path. A value is text as on the command line, or a number, flag, list or mapping."""

_BUILT_DEFAULTS = ("preset", "blanks", "list")


class Binder:
    def __init__(self, program: Program, rule: str) -> None:
        self.program, self.rule = program, rule
        self.name = program.names.definitions[rule]["name"]
        self.declared: list[Node] = program.codes[rule]["inputs"]
        self.slots = {given["name"].lower(): slot for slot, given in enumerate(self.declared, 1)}
        self._blank = program.blank_frames[rule]
        # Numbers and flags from a program need no reading, which makes the common call several times faster.
        self._ready = {
            given["name"]: (
                slot,
                int if sort == "number" else bool,
                given.get("low", -limits.NUMBER),
                given.get("high", limits.NUMBER),
            )
            for slot, given in enumerate(self.declared, 1)
            if (sort := given["type"][0]) in ("number", "flag") and not any(given["type"][2:])
        }
        self._unfilled = [slot for slot, given in enumerate(self.declared, 1) if self._blank[slot] is None]

    def bind(self, inputs: Inputs, named: Mapping[str, Thing] | None = None) -> Frame:
        frame = self._blank.copy()
        for key, value in inputs.items():
            ready = self._ready.get(key)
            if not ready or type(value) is not ready[1] or not ready[2] <= value <= ready[3]:
                return self._read(inputs, self.program.builder(named))
            frame[ready[0]] = value
        for slot in self._unfilled:
            if frame[slot] is None:
                return self._read(inputs, self.program.builder(named))
        return frame

    def _read(self, inputs: Inputs, builder: Builder) -> Frame:
        frame, faults, faulty = self._blank.copy(), list[Problem](), set[int]()
        paths = sorted(([name_key(key) for key in path.split(".")], path) for path in inputs)
        for index, (keys, path) in enumerate(paths):
            slot = self.slots.get(keys[0], 0)
            try:
                if not slot:
                    hint = did_you_mean(keys[0], (given["name"] for given in self.declared), "It has")
                    fail("bad-input", f"{self.name} has no input called {path.split('.')[0]}.{hint}")
                if index and keys == paths[index - 1][0]:
                    fail("bad-input", f"{path} is given twice.")
                if slot not in faulty:
                    self._give(frame, slot, path.split(".")[1:], inputs[path], builder)
            except ThrowbookError as error:
                faults += error.problems
                faulty.update([slot] if len(keys) == 1 or not slot else [])
        for slot, given in enumerate(self.declared, 1):
            if not faults or (slot not in faulty and 0 not in faulty and frame[slot] is None):
                faults += self._finish(frame, slot, given, builder)
        if faults:
            raise ThrowbookError(faults)
        return frame

    def _give(self, frame: Frame, slot: int, keys: list[str], value: Any, builder: Builder) -> None:
        given = self.declared[slot - 1]
        if frame[slot] is None and (
            given["type"][3] or ((keys or isinstance(value, Mapping)) and self._is_built(given))
        ):
            frame[slot] = builder.default(given, given["name"], self.rule)
        frame[slot] = builder.changed(frame[slot], given, given["name"], keys, value)

    def _is_built(self, given: Node) -> bool:
        """Whether its default is a thing or list that can be made before the rule starts."""
        default = given.get("default", {"op": ""})
        items = default.get("items", ())
        return default["op"] in _BUILT_DEFAULTS and all(item["op"] in ("preset", "constant") for item in items)

    def _finish(self, frame: Frame, slot: int, given: Node, builder: Builder) -> Iterator[Problem]:
        sort, kind, many, by = given["type"]
        name, left_out = given["name"], frame[slot] is None
        needed = left_out and not by and not given["optional"] and "default" not in given
        if left_out and (self._is_built(given) or (needed and sort == "kind" and not many)):
            frame[slot] = builder.default(given, name, self.rule)
        missing = list(builder.lacking(frame[slot], set()))
        if needed and (frame[slot] is None or (missing and builder.options(kind))):
            yield problem("missing-input", f"{self.name} needs {name}. {self.what_fits(given, builder)}")
        elif missing:
            presets = f" Or name a preset, as in {name}={builder.options(kind)[0]}." if builder.options(kind) else ""
            yield problem("missing-input", f"{self.name} needs {listed(missing, 'and')}.{presets}")

    def what_fits(self, given: Node, builder: Builder) -> str:
        sort, id_, many, _ = given["type"]
        if many:
            return f"Give a list, as in {given['name']}=a,b" + (
                ", or a number for that many." if sort == "kind" else "."
            )
        if sort == "kind":
            return builder.choices(id_)
        if sort == "scale":
            return f"It can be {listed(allowed_members(given, builder.codes[id_]['members']))}."
        return {"number": f"It takes a whole number{bounds_text(given)}.", "flag": "It is yes or no."}.get(
            sort, "It takes text."
        )

    def explain(self, missing: Missing, frame: Frame) -> Problem:
        """Names the input that would supply a value that the rule found missing."""
        path = missing.name
        if missing.owner:
            roots = {given["name"]: frame[slot] for slot, given in enumerate(self.declared, 1)}
            path = f"{_path_to(missing.owner, roots) or missing.owner.path}.{path}"
        message = f"{self.name} needs {path}"
        if not missing.givable:
            return problem("missing-input", f"{message}.", missing.at)
        hint = f" Add {path}=... to the inputs." if path.split(".")[0].lower() in self.slots else ""
        return problem("missing-input", f"{message}, which is not known.{hint}", missing.at)


def _path_to(wanted: Thing, roots: Mapping[str, Any]) -> str:
    waiting, seen = list(roots.items()), set()
    for path, value in waiting:
        if value is wanted:
            return path
        if isinstance(value, tuple):
            waiting += [(f"{path}.{place}", item) for place, item in enumerate(value, 1)]
        elif isinstance(value, Thing) and value not in seen:
            seen.add(value)
            waiting += [(f"{path}.{name}", field) for name, field in value.fields.items()]
    return ""
