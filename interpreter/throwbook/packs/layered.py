"""A definition once every overlay has been applied to it, and what else the cache keeps of how packs were read."""

from collections.abc import Sequence
from typing import NamedTuple

from throwbook.base.nodes import Node
from throwbook.base.spans import Span
from throwbook.packs.names import Heading
from throwbook.syntax.tree import Definition, Entry, Part


class Removal(Node):
    part: Part
    by: Span
    within: Span
    """The line that it stood under."""


class Layered(Node):
    definition: Definition
    amended_by: Sequence[Span] = ()
    removed: Sequence[Removal] = ()
    written_inputs: Sequence[str] = ()
    """The lower-case names of a rule's inputs as it was defined, which is the order in which calls give them."""
    incomplete: bool = False
    """A line of it was lost to a fault that has been reported, so what it lacks is no further fault."""


class Passage(NamedTuple):
    """A stretch of a file that can be read by itself: as a rule one entry, with the comments above it."""

    line: int
    start: int
    end: int
    """Offsets in the text."""
    entries: Sequence[Entry | Heading]
    """A heading stands for a definition that an earlier build holds."""
    incomplete: Sequence[int] = ()
    """The indexes of the entries that lost a line to a syntax error."""
    fresh: bool = True
    """It is not taken over from an earlier build."""


class Links(NamedTuple):
    """The definitions that one depends on."""

    id: str
    callees: Sequence[str]
    """Those that its lines may name, which settle the order of compiling."""
    uses: Sequence[str]
    base: str
    worded: Sequence[str]
    """Those that were read to check its author's words."""
    words: Sequence[str]
    """The words of its lines."""
    circular: bool
    """It leads into a loop of calls."""
    counted: Sequence[str]
    """The scales whose members were counted to lower it, and the `ranks_of` those that were only ranked."""
    signature: str
    """All of a rule that bears on how its callers are lowered."""
    incomplete: bool


class Edits(NamedTuple):
    id: str
    places: Sequence[Span]
    """Of the entries that are aimed at that definition, in turn."""


class Reading(NamedTuple):
    pack: str
    file: str
    passages: Sequence[Passage]


class Groundwork(NamedTuple):
    """What a later build must know of this one without decoding its definitions."""

    files: Sequence[Reading]
    """Without the passages that have to do with a problem in reading or lowering."""
    edits: Sequence[Edits]
    links: Sequence[Links]
    unsound: Sequence[str]
    warned: Sequence[str]
    badly_worded: Sequence[str]
