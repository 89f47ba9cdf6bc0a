"""Which of a scene's things take part in a roll, whether they are named or filled in."""

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Refused, ThrowbookError
from throwbook.program.values import Thing, Things, copied, reachable, things_in
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Inputs


def scene_things_by_input(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things) -> dict[str, list[Thing]]:
    """Copies, by each input's lower-case name. There are none if the inputs are at fault, which the roll will say."""
    copies = copied(things)
    in_scene = set(reachable(copies.values()))
    try:
        binder = ruleset.binders[rule]
        frame = binder.bind(inputs, copies, Run())
    except (ThrowbookError, Refused, Missing, RecursionError):
        return {}
    bound = zip(binder.inputs, frame, strict=True)
    return {given.name.lower(): [each for each in things_in(value) if each in in_scene] for given, value in bound}
