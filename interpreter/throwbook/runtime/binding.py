"""Fills a rule's frame from the inputs that a user gives."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NoReturn

from throwbook.base.nodes import replace
from throwbook.base.problems import Problem, ThrowbookError, fail, problem
from throwbook.base.words import bounds_text, did_you_mean, listed, name_key
from throwbook.program import code
from throwbook.program.code import Declared
from throwbook.program.definitions import Routine
from throwbook.program.values import Thing, Things, Value
from throwbook.runtime.building import Builder
from throwbook.runtime.layout import Layout, Path, Ready, may_be_left_out, ready_for
from throwbook.runtime.machine import Machine
from throwbook.runtime.making import housed
from throwbook.runtime.notes import shown
from throwbook.runtime.run import Frame, Missing, Run
from throwbook.runtime.trace import placed
from throwbook.runtime.typed_values import Input, Inputs, choices_for, is_mapping

Watch = Callable[[Frame], None]
"""Is shown the inputs as they were given, before anything has read them."""


class Binder:
    def __init__(self, machine: Machine, routine: Routine) -> None:
        """`machine` is the traced one, so that what `when` lines say before the roll is told."""
        self.machine, self.routine, self.inputs = machine, routine, routine.inputs
        filled = sum(bool(given.default or given.type.by) for given in self.inputs)
        self.bound = replace(routine, id=f"{routine.id}!", body=routine.body[filled:])
        """The rule without the statements that fill in its defaults, since binding does that."""
        machine.program.routines.setdefault(self.bound.id, self.bound)
        self.slots = {given.name.lower(): slot for slot, given in enumerate(self.inputs)}
        self.spare: Frame = [None] * (routine.size - len(self.inputs))
        """The slots in which a default is worked out."""
        self._blank: Frame = []
        self._wanted: list[int] = []
        """The slots that a plain frame must be given. Nothing that can hold a thing ever is."""
        self._ready: dict[str, tuple[int, *Ready]] = {}
        for slot, given in enumerate(self.inputs):
            plain = given.type.plain
            self._blank.append(given.default.value if plain and isinstance(given.default, code.Const) else None)
            if self._blank[slot] is None and not (plain and may_be_left_out(given)):
                self._wanted.append(slot)
            if plain:
                self._ready[given.name] = slot, *ready_for(given, machine.program)

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.inputs, self.slots, self.machine.program)

    def plain_frame(self, inputs: Inputs) -> Frame | None:
        """If nothing has to be read, built or worked out, which makes a small roll several times faster."""
        frame, ready = [*self._blank], self._ready
        for key, value in inputs.items():
            if key not in ready:
                return None
            slot, sort, values = ready[key]
            if type(value) is not sort or value not in values:
                return None
            frame[slot] = value
        for slot in self._wanted:
            if frame[slot] is None:
                return None
        return frame

    def bind(self, inputs: Inputs, things: Things | None, run: Run, watch: Watch | None = None) -> Frame:
        """Changes the things, which have been finished, and the run's roots, and tells its trace what was filled in."""
        frame = None if things else self.plain_frame(inputs)
        return Binding(self, things, run).read(inputs, watch) if frame is None else frame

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


class Binding:
    """The filling of one frame, whatever the inputs are."""

    def __init__(self, binder: Binder, things: Things | None, run: Run) -> None:
        self.binder, self.run, self.builder = binder, run, Builder(binder.machine.maker, things or {})
        self.layout = layout = binder.layout
        self.frame: Frame = [None] * len(binder.inputs)
        self.settled = layout.idle.copy()
        """The slots that have their values, even if those are unknown."""
        run.roots = self.scene = (*things.values(),) if things else ()

    def read(self, inputs: Inputs, watch: Watch | None = None) -> Frame:
        builder, frame, run, scene, machine = self.builder, self.frame, self.run, self.scene, self.binder.machine
        faulty, faults = self._give_all(inputs)
        if watch and not faults:
            watch(frame)
        for slot, given in self.layout.at_once:
            if frame[slot] is not None and (faults or not builder.unfinished):
                continue
            if None not in faulty and slot not in faulty:
                faults += self._finish(slot, given)
        if faults:
            raise ThrowbookError(faults)
        run.roots = scene + tuple(frame)
        if scene and builder.unfinished and any("." in path for path in inputs):
            builder.finish(scene)
        if machine.program.settling:
            machine.settle(run.around(), run)
        builder.roots, builder.searched = run.roots, run.searched
        for slot, given in self.layout.waiting:
            if (frame[slot] is None or builder.unfinished) and (faults := self._finish(slot, given)):
                raise ThrowbookError(faults)
        builder.root_in(scene + tuple(frame))
        run.roots, run.searched = builder.roots, builder.searched
        return frame

    def value_of(self, inputs: Inputs, slot: int) -> Value:
        """One input as given or filled in, for less work than `read`: it tries no `when` line, and tells no faults."""
        faulty, _ = self._give_all(inputs)
        if slot not in self.settled | faulty:
            self._start(slot)
        return self.frame[slot]

    def _give_all(self, inputs: Inputs) -> tuple[set[int | None], list[Problem]]:
        frame, settled = self.frame, self.settled
        faulty: set[int | None] = set()
        faults: list[Problem] = []
        for path, repeated in self.layout.in_turn[tuple(inputs)]:
            slot, value = path.slot, inputs[path.text]
            try:
                if slot is None or repeated:
                    self._refuse(path)
                if slot in faulty:
                    continue
                if slot not in settled and (path.in_part or (type(value) is not str and is_mapping(value))):
                    self._start(slot)
                if type(value) is not path.sort or value not in path.values:
                    self._give(slot, path, value)
                elif not path.field:
                    frame[slot] = value
                elif type(held := frame[slot]) is Thing:
                    owner = entries if type(entries := held.fields[path.field]) is Thing else held
                    owner.fields[path.entry or path.field] = value
                else:
                    self._give(slot, path, value)
                settled.add(slot)
            except ThrowbookError as error:
                faults += [found for found in error.problems if found not in faults]
                faulty.update([slot] if not path.keys or slot is None else [])
        return faulty, faults

    def _refuse(self, path: Path) -> NoReturn:
        if path.slot is not None:
            fail("bad-input", f"{path.text} is given twice.")
        first = path.text.split(".")[0]
        hint = did_you_mean(name_key(first), (given.name for given in self.binder.inputs), "It has")
        fail("bad-input", f"{self.binder.routine.name} has no input called {first}.{hint}")

    def _give(self, slot: int, path: Path, value: Input) -> None:
        given = self.binder.inputs[slot]
        if path.kind and type(value) is str and value:
            held: Value = self.builder.thing(value, path.kind, given.name)
        else:
            held = self.builder.changed(self.frame[slot], given, given.name, path.keys, value)
        self.frame[slot] = housed(held, None, given.name)

    def _start(self, slot: int) -> None:
        """Fills in the default of an input of which a part is given, and first those that it may read."""
        given = self.binder.inputs[slot]
        for earlier in self.layout.filling[: given.turn] if given.waits else ():
            self._default(earlier)
            if self.builder.finish(self.frame[earlier]):
                raise ThrowbookError(self._finish(earlier, self.binder.inputs[earlier]))
        self._default(slot)

    def _default(self, slot: int) -> None:
        if slot in self.settled:
            return
        self.settled.add(slot)
        given, reads = self.layout.defaults[slot]
        for read in reads:
            self._default(read)
        frame = self.frame
        if given.waits:
            self.builder.root_in(self.scene + tuple(frame))
        try:
            if (value := self.builder.start(given, frame + self.binder.spare if given.default else frame)) is None:
                return
        except Missing:
            return
        frame[slot] = housed(value, None, given.name)
        if given.waits and not given.type.by:
            origin = self.binder.routine.origin
            filled = shown(value, self.run, origin)
            self.run.trace.append({"step": "filled", **placed(origin), "name": given.name, "value": filled})

    def _finish(self, slot: int, given: Declared) -> list[Problem]:
        builder, left_out = self.builder, slot not in self.settled
        self._default(slot)
        value = self.frame[slot]
        missing = builder.finish(value) if builder.unfinished and given.type.sort == "kind" else ()
        unnamed = missing and left_out and not given.default and builder.options(given.type.id)
        if (value is None and not given.optional) or unnamed:
            needs = f"{given.name}. {self.binder.what_fits(given, builder)}"
        elif missing:
            options = builder.options(given.type.id)
            presets = f" Or name a preset, as in {given.name}={options[0]}." if options else ""
            needs = f"{listed(missing, 'and')}.{presets}"
        else:
            return []
        return [problem("missing-input", f"{self.binder.routine.name} needs {needs}")]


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
