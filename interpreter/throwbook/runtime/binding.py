"""Fills a rule's frame from the inputs that a user gives."""

from collections.abc import Callable, Mapping

from throwbook.base import limits
from throwbook.base.nodes import find_all, replace
from throwbook.base.problems import Problem, ThrowbookError, fail, problem
from throwbook.base.words import bounds_text, did_you_mean, listed, name_key
from throwbook.program import code
from throwbook.program.code import Declared
from throwbook.program.definitions import Routine
from throwbook.program.values import Thing, Things, Value
from throwbook.runtime.building import Builder
from throwbook.runtime.machine import Machine
from throwbook.runtime.making import housed
from throwbook.runtime.notes import placed, shown
from throwbook.runtime.run import Frame, Missing, Run
from throwbook.runtime.typed_values import Input, Inputs, choices_for, is_mapping

Watch = Callable[[Frame], None]
"""Is shown the inputs as they were given, before anything has read them."""
Paths = list[tuple[tuple[str, ...], str]]
"""Each path that is given, after its keys."""


class Binder:
    def __init__(self, machine: Machine, routine: Routine) -> None:
        """`machine` is the traced one, so that what `when` lines say before the roll is told."""
        self.machine, self.routine, self.inputs = machine, routine, routine.inputs
        filled = sum(bool(given.default or given.type.by) for given in self.inputs)
        self.bound = replace(routine, id=f"{routine.id}!", body=routine.body[filled:])
        """The rule without the statements that fill in its defaults, since binding does that."""
        machine.program.routines.setdefault(self.bound.id, self.bound)
        self.slots = {given.name.lower(): slot for slot, given in enumerate(self.inputs)}
        self.filling = sorted(range(len(self.inputs)), key=lambda slot: self.inputs[slot].turn)
        self.inputs_read = {
            slot: sorted({read.slot for read in find_all(code.Slot, given.default) if read.slot < len(self.inputs)})
            for slot, given in enumerate(self.inputs)
            if given.waits and given.default
        }
        """The inputs that each default reads, which may stand below it."""
        self._blank: Frame = [
            given.default.value if isinstance(given.default, code.Const) and given.type.plain else None
            for given in self.inputs
        ]
        self._ready = {
            given.name: (
                slot,
                int if given.type.sort == "number" else bool,
                given.low if isinstance(given.low, int) else -limits.NUMBER,
                given.high if isinstance(given.high, int) else limits.NUMBER,
            )
            for slot, given in enumerate(self.inputs)
            if given.type.is_a("number", "flag")
        }
        self._orders: dict[tuple[str, ...], Paths] = {}
        """The latest, since a program tends to give the same paths again."""

    def in_turn(self, paths: tuple[str, ...]) -> Paths:
        """A whole comes before its parts, and several fields in one word before each alone."""
        if (found := self._orders.get(paths)) is None:
            turns = {self.inputs[slot].name.lower(): turn for turn, slot in enumerate(self.filling)}
            digits = self.machine.program.digit_names
            found = [(tuple([name_key(key) for key in path.split(".")]), path) for path in paths]
            found.sort(key=lambda each: (turns.get(each[0][0], -1), len(each[0]), each[0][-1] not in digits, each[0]))
            self._orders = {paths: found}
        return found

    def plain_frame(self, inputs: Inputs) -> Frame | None:
        """Numbers and flags from a program need no reading, which makes the common call several times faster."""
        frame, ready = [*self._blank], self._ready
        for key, value in inputs.items():
            if key not in ready:
                return None
            slot, sort, low, high = ready[key]
            if type(value) is not sort or not low <= value <= high:
                return None
            frame[slot] = value
        return None if None in frame else frame

    def bind(self, inputs: Inputs, things: Things | None, run: Run, watch: Watch | None = None) -> Frame:
        """The things may be changed. So are the run's roots, and its trace is told what was filled in."""
        frame = None if things else self.plain_frame(inputs)
        return _Binding(self, things or {}, run).read(inputs, watch) if frame is None else frame

    def what_fits(self, given: Declared, builder: Builder) -> str:
        type_ = given.type
        if type_.many:
            count = ", or a number for that many" if type_.sort == "kind" else ""
            return f"Give a list, as in {given.name}=a,b{count}."
        if type_.sort == "kind":
            return builder.choices(type_.id)
        if type_.sort == "scale":
            return f"It can be {listed(choices_for(given, builder.program))}."
        if type_.sort == "number":
            return f"It takes a whole number{bounds_text(given.low, given.high)}."
        return {"flag": "It is yes or no.", "dice": "It takes dice, such as 2d6+1."}.get(type_.sort, "It takes text.")

    def explain(self, missing: Missing, frame: Frame) -> Problem:
        """Names the input that would supply a value that the rule found missing."""
        path = missing.name
        if missing.owner:
            roots = {given.name: value for given, value in zip(self.inputs, frame, strict=False)}
            path = f"{_path_to(missing.owner, roots) or missing.owner.path}.{path}"
        message = f"{self.routine.name} needs {path}"
        if not missing.givable:
            return problem("missing-input", f"{message}.", missing.at)
        hint = f" Add {path}=... to the inputs." if path.split(".")[0].lower() in self.slots else ""
        return problem("missing-input", f"{message}, which is not known.{hint}", missing.at)


class _Binding:
    def __init__(self, binder: Binder, things: Things, run: Run) -> None:
        self.binder, self.things, self.run = binder, things, run
        self.name, self.builder = binder.routine.name, binder.machine.builder(things)
        self.frame: Frame = [None] * binder.routine.size
        self.settled: set[int] = set()
        """The slots that have their values, even if those are unknown."""
        run.roots = (*things.values(),)

    def read(self, inputs: Inputs, watch: Watch | None) -> Frame:
        binder, frame, run = self.binder, self.frame, self.run
        faulty, faults = self._give_all(inputs)
        if watch and not faults:
            watch(frame)
        for slot, given in enumerate(binder.inputs):
            if not given.waits and not (faults and (None in faulty or slot in faulty or frame[slot] is not None)):
                faults += self._finish(slot, given)
        if faults:
            raise ThrowbookError(faults)
        run.roots = (*self.things.values(), *frame[: len(binder.inputs)])
        self.builder.finish(tuple(self.things.values()) if any("." in path for path in inputs) else ())
        if binder.machine.program.settling:
            binder.machine.settle(run.around(), run)
        for slot, given in enumerate(binder.inputs):
            if given.waits and (faults := self._finish(slot, given)):
                raise ThrowbookError(faults)
        del frame[len(binder.inputs) :]
        run.roots = (*self.things.values(), *frame)
        return frame

    def _give_all(self, inputs: Inputs) -> tuple[set[int | None], list[Problem]]:
        slots, faulty, faults = self.binder.slots, set[int | None](), list[Problem]()
        paths = self.binder.in_turn(tuple(inputs))
        for index, (keys, path) in enumerate(paths):
            slot = slots.get(keys[0])
            try:
                if slot is None:
                    hint = did_you_mean(keys[0], (given.name for given in self.binder.inputs), "It has")
                    fail("bad-input", f"{self.name} has no input called {path.split('.')[0]}.{hint}")
                if index and keys == paths[index - 1][0]:
                    fail("bad-input", f"{path} is given twice.")
                if slot not in faulty:
                    self._give(slot, path.split(".")[1:], inputs[path])
            except ThrowbookError as error:
                faults += error.problems
                faulty.update([slot] if len(keys) == 1 or slot is None else [])
        return faulty, faults

    def _give(self, slot: int, keys: list[str], value: Input) -> None:
        given = self.binder.inputs[slot]
        if slot not in self.settled and (keys or given.type.by or is_mapping(value)):
            for earlier in self.binder.filling[: given.turn if given.waits else 0]:
                self._default(earlier)
                self.builder.finish(self.frame[earlier])
            self._default(slot)
        self.frame[slot] = housed(
            self.builder.changed(self.frame[slot], given, given.name, keys, value), None, given.name
        )
        self.settled.add(slot)

    def _default(self, slot: int) -> None:
        if slot in self.settled:
            return
        self.settled.add(slot)
        given = self.binder.inputs[slot]
        if not given.default and (given.type.many or (given.optional and not given.type.by)):
            return
        for read in self.binder.inputs_read.get(slot, ()):
            self._default(read)
        self.builder.run.roots = (*self.things.values(), *self.frame[: len(self.binder.inputs)])
        try:
            self.frame[slot] = value = housed(self.builder.start(given, self.frame), None, given.name)
        except Missing:
            return
        if given.waits and value is not None and not given.type.by:
            origin = self.binder.routine.origin
            filled = shown(value, self.run, origin)
            self.run.trace.append({"step": "filled", **placed(origin), "name": given.name, "value": filled})

    def _finish(self, slot: int, given: Declared) -> list[Problem]:
        builder, left_out = self.builder, slot not in self.settled
        self._default(slot)
        value, kind = self.frame[slot], given.type.id
        missing = builder.finish(value) if given.type.sort == "kind" else []
        unnamed = missing and left_out and not given.default and builder.options(kind)
        if (value is None and not given.optional) or unnamed:
            return [
                problem("missing-input", f"{self.name} needs {given.name}. {self.binder.what_fits(given, builder)}")
            ]
        if not missing:
            return []
        presets = f" Or name a preset, as in {given.name}={builder.options(kind)[0]}." if builder.options(kind) else ""
        return [problem("missing-input", f"{self.name} needs {listed(missing, 'and')}.{presets}")]


def _path_to(wanted: Thing, roots: Mapping[str, Value]) -> str:
    waiting, seen = list(roots.items()), set[Thing]()
    for path, value in waiting:
        if value is wanted:
            return path
        if isinstance(value, tuple):
            waiting += [(f"{path}.{place}", item) for place, item in enumerate(value, 1)]
        elif isinstance(value, Thing) and value not in seen:
            seen.add(value)
            waiting += [(f"{path}.{name}", field) for name, field in value.fields.items()]
    return ""
