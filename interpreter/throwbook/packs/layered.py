"""A definition once every overlay has been applied to it."""

from collections.abc import Sequence

from throwbook.base.nodes import Node
from throwbook.base.spans import Span
from throwbook.syntax.tree import Definition, Part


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
