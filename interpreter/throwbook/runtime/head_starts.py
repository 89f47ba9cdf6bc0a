"""A rule that is rolled again and again with the same inputs builds its things, and makes its checks, just once."""

from collections.abc import Callable
from typing import cast

from throwbook.base.data import Json
from throwbook.base.nodes import replace
from throwbook.program.effects import REFEREE, Survey
from throwbook.program.shapes import leaves
from throwbook.program.values import Copies, reachable
from throwbook.runtime.binding import Binder
from throwbook.runtime.run import Frame, Run
from throwbook.runtime.statements import Statements
from throwbook.runtime.trace import Step
from throwbook.runtime.typed_values import Inputs


class HeadStart:
    """A roll as it stands before the first statement that may draw, ask or end. Each roll goes on from a copy."""

    def __init__(self, binder: Binder, inputs: Inputs) -> None:
        """The rule has already been rolled with these inputs, so what is certain in it cannot fail."""
        rule, program = binder.bound, binder.machine.program
        survey, certain = Survey(program), 0
        for statement in rule.body:
            if leaves([statement]):
                break
            effects = survey.of_body([statement])
            if effects.draws or effects.asks or REFEREE in effects.reads:
                break
            certain += 1
        self.rest = f"{rule.id} rest"
        """The routine that plays the rest."""
        program.routines.setdefault(self.rest, replace(rule, id=self.rest, body=rule.body[certain:]))
        self._run = run = Run()
        self._frame = binder.bind(inputs, None, run)
        self._frame += [None] * (rule.size - len(self._frame))
        compiler = Statements(binder.machine)
        compiler.block(rule.body[:certain])(self._frame, run)
        run.steps += compiler.weight
        changed = (value for thing, _, was in run.journal for value in (thing, was))
        self._things = reachable((*run.roots, *self._frame, *changed))
        self._told = cast("Callable[[], list[Step]]", _copier(cast(list[Json], run.trace)))

    def frame_for(self, run: Run) -> Frame:
        """Brings a fresh run to this point."""
        own, copies = self._run, Copies(self._things)
        twins = copies.things
        run.steps, run.roots = own.steps, (*copies.each(own.roots),)
        if own.searched is not None:
            run.searched = {kind: [*map(twins.__getitem__, things)] for kind, things in own.searched.items()}
        run.trace = self._told()
        if own.journal:
            run.journal += [(twins[thing], key, copies.of(was)) for thing, key, was in own.journal]
        if run.searched is not None and own.settled == (own.searched, len(own.journal)):
            run.settled = run.searched, len(run.journal)
        return copies.each(self._frame)


def _copier(data: Json) -> Callable[[], Json]:
    """Makes deep copies many times quicker than the standard library, since it has already found what is nested."""
    assert isinstance(data, (list, dict))
    parts = enumerate(data) if isinstance(data, list) else data.items()
    nested = [(key, _copier(value)) for key, value in parts if isinstance(value, (list, dict))]
    shallow = cast("Callable[[], dict[object, Json]]", data.copy)

    def deep() -> dict[object, Json]:
        copy = shallow()
        for key, inner in nested:
            copy[key] = inner()
        return copy

    return cast(Callable[[], Json], deep if nested else shallow)
