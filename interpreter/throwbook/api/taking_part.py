"""Which of a scene's things take part in a roll, whether they are named or filled in."""

from collections.abc import Iterable, Iterator, Mapping

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.words import as_text, name_key, split_list
from throwbook.program.values import Thing, Things, copied, reachable, things_in
from throwbook.runtime.run import Missing, Run
from throwbook.runtime.typed_values import Inputs


def scene_things_by_input(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things) -> dict[str, list[Thing]]:
    """Copies, by each input's lower-case name. There are none if the inputs are at fault, which the roll will say."""
    copies = copied(things)
    try:
        binder = ruleset.binders[rule]
        frame = binder.bind(inputs, copies, Run())
    except (ThrowbookError, Refused, Missing, RecursionError):
        return {}
    # The inputs may have given one of the scene's things something new to hold.
    in_scene, bound = set(reachable(copies.values())), zip(binder.inputs, frame, strict=True)
    return {given.name.lower(): [each for each in things_in(value) if each in in_scene] for given, value in bound}


class WithGaps(dict[str, Thing]):
    """A scene's things, as rules read them that lack a preset or a member which some of them have."""

    def __init__(self, things: Things, gaps: Mapping[str, str]) -> None:
        super().__init__(things)
        self.gaps = gaps
        """What could not be read of each such thing, by its lower-case name."""


def gap_notices(before: Things | None, after: Things | None) -> list[str]:
    """A rule may come upon a thing that is not among its inputs."""
    return [
        f"The rules {when} the change lack what the scene has, and go without it: {gap}."
        for when, things in (("before", before), ("after", after))
        if isinstance(things, WithGaps)
        for name, gap in things.gaps.items()
        if name in things
    ]


def names_taking_part(ruleset: Ruleset, rule: str, inputs: Inputs, things: Things | None) -> Iterator[str]:
    """The lower-case names of the things that are inputs."""
    for value in inputs.values():
        for item in value if isinstance(value, list) else split_list(as_text(value)):
            yield name_key(as_text(item).partition(".")[0])
    for bound in scene_things_by_input(ruleset, rule, inputs, things or {}).values():
        yield from map(name_in_scene, bound)


def name_in_scene(thing: Thing) -> str:
    """In lower case. One that has no name counts as its holder."""
    while thing.holder and not thing.name:
        thing = thing.holder
    return name_key(thing.name)


def refuse_gaps(things: Things | None, names: Iterable[str], rules: str) -> None:
    """None of those that are named may have a gap. `rules` says which rules read them so."""
    if isinstance(things, WithGaps) and (name := next((each for each in names if each in things.gaps), None)):
        fail("bad-input", f"{name} takes part in this roll, and {rules} lack what it has: {things.gaps[name]}.")
