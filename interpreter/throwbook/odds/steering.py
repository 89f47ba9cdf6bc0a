"""Tells the values that steer a loop from those that only keep a score, such as a count of its rounds."""

from throwbook.odds.liveness import Live
from throwbook.program import code
from throwbook.program.effects import Place, Survey, name_of, place_of
from throwbook.program.shapes import expressions, statements


def steering(loop: code.While, survey: Survey) -> Live:
    """The slots, and the names of the places, on which its going on may depend."""
    found: set[int | Place] = set()
    sources: dict[int | Place, set[int | Place]] = {}
    for step in statements([loop]):
        effects = survey.of_body([step]) if isinstance(step, code.Call) else survey.of(*expressions(step))
        read: set[int | Place] = {*effects.slots, *map(name_of, effects.reads)}
        if isinstance(step, (code.Assign, code.Draw)) and step.slot is not None:
            sources.setdefault(step.slot, set()).update(read)
        elif isinstance(step, code.Store) and not step.links:
            sources.setdefault(name_of(place_of(step.place)), set()).update(read)
        elif not isinstance(step, (code.Return, code.Refuse)):
            found |= read
    waiting = list(found)
    for each in waiting:
        waiting += (more := sources.pop(each, set()) - found)
        found |= more
    return frozenset(found)
