"""Reads the examples of a pack."""

from typing import NamedTuple

from throwbook.base.problems import ThrowbookError, with_sources
from throwbook.base.tree import At, Node
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.syntax.yaml_data import Document


class Example(NamedTuple):
    data: Node
    at: At
    location: Location

    @property
    def name(self) -> str:
        return str(self.data.get("name") or self.data["roll"])

    @property
    def overlays(self) -> list[str]:
        written = self.data.get("with", [])
        return [name.strip() for name in (written.split(",") if isinstance(written, str) else written) if name.strip()]


def examples_of(pack: Node) -> list[Example]:
    """`pack` is one of a ruleset's `packs`."""
    location, found = files.location_of(pack), []
    for file, data in files.read(location).examples.items() if files.is_pack(location.path) else ():
        text = files.decode(data, file)
        try:
            document = Document(text, file)
            listed = document.validated("examples").get("examples") or []
        except ThrowbookError as error:
            raise ThrowbookError(with_sources(error.problems, {file: text})) from None
        found += [Example(each, document.at("examples", index), location) for index, each in enumerate(listed)]
    return found
