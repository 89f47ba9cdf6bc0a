"""What a pack's pack.yaml says."""

import operator
import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from throwbook.base import limits
from throwbook.base.data import Yaml
from throwbook.base.problems import fail
from throwbook.base.remembering import remember, remembered
from throwbook.base.spans import Span
from throwbook.syntax.yaml_values import KeyPath, mapping_in, text_in

Version: TypeAlias = tuple[int, ...]

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][A-Za-z0-9_-]{0,99})\s*(.*)", re.DOTALL)
_CLAUSE = re.compile(r"[\s,]*(>=|<=|==|!=|~=|[<>=^~]|)\s*[vV]?([0-9]{1,9}(?:\.[0-9]{1,9}){0,2})((?:\.[*xX])*)[\s,]*")
_TESTS: dict[str, Callable[[Version, Version], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "!=": operator.ne,
}


class Clause(NamedTuple):
    test: str
    numbers: Version
    open_ended: bool
    """It ends in `.x` or `.*`, and so stands for every version that starts with its numbers."""

    def allows(self, version: Version) -> bool:
        floor, written = _padded(self.numbers), len(self.numbers)
        if self.test in _TESTS:
            compared = written if self.open_ended else len(floor)
            return _TESTS[self.test](version[:compared], floor[:compared])
        to_first_nonzero = next((place for place, number in enumerate(self.numbers, 1) if number), written)
        all_but_last = max(written + self.open_ended - 1, 1)
        fixed = {"^": to_first_nonzero, "~": min(written, 2), "~=": all_but_last}.get(self.test, written)
        return version >= floor and version[:fixed] == floor[:fixed]


class Requirement(NamedTuple):
    name: str
    versions: str
    clauses: list[Clause]
    at: Span

    def allows(self, version: Version) -> bool:
        return all(clause.allows(version) for clause in self.clauses)


class Chapter(NamedTuple):
    title: str
    members: list[str]
    at: Span


class Manifest(NamedTuple):
    name: str
    requirements: list[Requirement]
    at: Span
    title: str
    version: str
    description: str
    author: str
    license: str
    source: str
    provenance: str
    original_of: str
    chapters: list[Chapter]

    @property
    def numbers(self) -> Version:
        """Its version as three numbers."""
        return _padded(_numbers(self.version or "0"))


@lru_cache(maxsize=limits.PACKS)
def read_manifest(text: str, file: str) -> Manifest:
    if (read := remembered(file, text)) is None:
        remember(file, text, read := _read(text, file))
    data, places = mapping_in(read["data"]), mapping_in(read["places"])

    def at(*path: str | int) -> Span:
        line, column = text_in(places[repr(path)]).split()
        return Span("", file, int(line), int(column))

    requires = _written(data.get("requires", ""))
    return Manifest(
        name=text_in(data["name"]).lower(),
        requirements=[_requirement(words, at("requires", *path)) for path, words in requires],
        at=at("version"),
        title=text_in(data.get("title")),
        version=text_in(data.get("version")),
        description=text_in(data.get("description")),
        author=text_in(data.get("author")),
        license=text_in(data.get("license")),
        source=text_in(data.get("source")),
        provenance=text_in(data.get("provenance")),
        original_of=text_in(data.get("original_of")).lower(),
        chapters=[
            Chapter(title, [member.strip() for _, member in _written(members)], at("chapters", title))
            for title, members in mapping_in(data.get("chapters")).items()
        ],
    )


def _read(text: str, file: str) -> dict[str, Yaml]:
    """Its data, and the line and column of each part that a message may point at."""
    from throwbook.syntax.yaml_data import Document

    document = Document(text, file, limits.MANIFEST_ITEMS)
    data = document.validated("manifest")
    paths: list[KeyPath] = [("version",), *(("chapters", title) for title in mapping_in(data.get("chapters")))]
    paths += [("requires", *path) for path, _ in _written(data.get("requires", ""))]
    spans = {repr(path): document.at(*path) for path in paths}
    return {"data": data, "places": {path: f"{at.line} {at.column}" for path, at in spans.items()}}


def _written(requires: Yaml) -> Iterator[tuple[KeyPath, str]]:
    """Each requirement as one text, whether they came as a list, as a mapping or on one line."""
    if isinstance(requires, dict):
        yield from (((name,), f"{name} {versions}") for name, versions in requires.items())
    elif isinstance(requires, list):
        yield from (((index,), text) for index, item in enumerate(requires) for _, text in _written(item))
    elif requires:
        yield from (((), text) for text in re.split(r",\s*(?=[A-Za-z])", requires))


def _requirement(text: str, at: Span) -> Requirement:
    found = _REQUIREMENT.fullmatch(text[:1000])
    versions = found[2].strip() if found else ""
    if not found or _CLAUSE.sub("", versions) not in ("", "*"):
        fail("schema", f'"{text[:100]}" should be the name of a pack, then perhaps versions, as in base >=1.2 <2.', at)
    clauses = [Clause(test, _numbers(version), bool(rest)) for test, version, rest in _CLAUSE.findall(versions)]
    return Requirement(found[1].lower(), versions, clauses, at)


def _numbers(version: str) -> Version:
    return tuple(int(number) for number in version.strip().lstrip("vV").split("."))


def _padded(version: Version) -> Version:
    return (*version, 0, 0)[:3]
