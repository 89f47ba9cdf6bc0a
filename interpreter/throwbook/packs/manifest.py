"""What a pack's pack.yaml says."""

import operator
import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from throwbook.base.problems import fail
from throwbook.base.tree import At
from throwbook.syntax.yaml_data import Document

_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][A-Za-z0-9_-]{0,99})\s*(.*)", re.DOTALL)
_CLAUSE = re.compile(r"[\s,]*(>=|<=|==|!=|~=|[<>=^~]|)\s*[vV]?([0-9]{1,9}(?:\.[0-9]{1,9}){0,2})(?:\.[*x])?[\s,]*")
_Version = tuple[int, ...]
_TESTS: dict[str, Callable[[_Version, _Version], bool]] = {
    ">=": operator.ge,
    "<=": operator.le,
    ">": operator.gt,
    "<": operator.lt,
    "!=": operator.ne,
}


class Requirement(NamedTuple):
    name: str
    versions: str
    clauses: list[tuple[str, _Version]]
    at: At

    def allows(self, version: str) -> bool:
        return all(_fits(_numbers(version or "0"), test, wanted) for test, wanted in self.clauses)


class Manifest(NamedTuple):
    facts: dict[str, str]
    requirements: list[Requirement]
    at: At


def read_manifest(text: str, file: str) -> Manifest:
    document = Document(text, file)
    data = document.validated("manifest")
    facts = {key: value for key, value in data.items() if key not in ("format", "requires")}
    requirements = [_requirement(text, document.at("requires", *path)) for path, text in _written(data.get("requires"))]
    return Manifest({**facts, "name": data["name"].lower()}, requirements, document.at("version"))


def _written(requires: Any) -> Iterator[tuple[tuple[Any, ...], str]]:
    """Each requirement as one text, whether they came as a list, as a mapping or on one line."""
    if isinstance(requires, dict):
        yield from (((name,), f"{name} {versions}") for name, versions in requires.items())
    elif isinstance(requires, list):
        yield from (((index,), text) for index, item in enumerate(requires) for _, text in _written(item))
    elif requires:
        yield from (((), text) for text in re.split(r",\s*(?=[A-Za-z])", requires))


def _requirement(text: str, at: At) -> Requirement:
    found = _REQUIREMENT.fullmatch(text[:1000])
    versions = found[2].strip() if found else ""
    if not found or _CLAUSE.sub("", versions) not in ("", "*"):
        fail("schema", f'"{text[:100]}" should be the name of a pack, then perhaps versions, as in base >=1.2 <2.', at)
    clauses = [(test, _numbers(version)) for test, version in _CLAUSE.findall(versions)]
    return Requirement(found[1].lower(), versions, clauses, at)


def _numbers(version: str) -> _Version:
    return tuple(int(number) for number in version.strip().lstrip("vV").split("."))


def _fits(version: _Version, test: str, wanted: _Version) -> bool:
    full, floor = (*version, 0, 0)[:3], (*wanted, 0, 0)[:3]
    if test in _TESTS:
        return _TESTS[test](full, floor)
    fixed = {"^": 1, "~": min(len(wanted), 2), "~=": max(len(wanted) - 1, 1)}.get(test, len(wanted))
    return full >= floor and full[:fixed] == floor[:fixed]
