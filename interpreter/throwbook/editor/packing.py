"""Turns a lone file or a folder into a checked, tested and versioned zip."""

import io
import re
import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from throwbook.api.loading import PackName, base_packs, check, is_lone, locate
from throwbook.api.starting import manifest_files, pack_name
from throwbook.api.testing import Verdict, run_examples
from throwbook.base.problems import Problem, ThrowbookError, fail, problem
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.packs.manifest import read_manifest
from throwbook.packs.names import PackFacts
from throwbook.syntax.reading import is_json

FIRST_VERSION = "1.0.0"
_PAPERS = re.compile(r"(?i)(readme|licen[cs]e|copying|changelog)(\.md|\.txt)?")


class Packed(NamedTuple):
    file_name: str
    """Such as grit-1.2.zip."""
    data: bytes
    examples: int
    """How many examples it passed."""
    warnings: list[Problem]
    notices: list[str]


def packed(pack: PackName, rules: Sequence[PackName] = (), version: str | None = None) -> Packed:
    """A lone file or a Draft comes to require `rules`. Raises ThrowbookError on an error or a failed example."""
    location = locate([pack])[0]
    if not is_lone(location) and not location.path.is_dir():
        fail("bad-input", f"{location.label} is a zip already.")
    if version is not None and not re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", version):
        fail("bad-input", "A version is one to three numbers with dots between, such as 1.2.0.")
    offered = locate(rules)
    base = requirable(offered, location)
    notices = [f"{each.label} has no manifest, so no pack can require it." for each in offered if each not in base]
    warnings = _checked(location, base, notices)
    findings = run_examples([location], base)
    if findings.failures:
        raise ThrowbookError(map(_failure, findings.failures))
    own = next(each for each in findings.ruleset.packs if each.path == str(location.path))
    beneath = [each for each in findings.ruleset.packs if each.name in own.beneath]
    version = version or own.version.lstrip("vV") or FIRST_VERSION
    if own.lone:
        paths = {str(each.path) for each in base_packs(base)}
        name, contents = _from_lone_file(location, [each for each in beneath if each.path in paths], version)
    else:
        name, contents = own.name, _from_folder(location, version)
        notices += _left_out(location, contents)
    if theirs := [each.name for each in beneath if not each.bundled]:
        notices.append(f"It needs {listed(theirs, 'and')} beside it, which the zip does not hold.")
    file_name, data = f"{name}-{version}.zip", _zipped(name, contents)
    # As a pack of its own it sees less than a lone file does, and it has a zip's limits.
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, file_name)).write_bytes(data)
        _checked(Location(path, file_name), [files.location_of(each) for each in beneath], notices)
    return Packed(file_name, data, len(findings.verdicts), warnings, notices)


def requirable(offered: Sequence[Location], location: Location) -> list[Location]:
    """Those on which that pack is checked and tested."""
    return [each for each in offered if not is_lone(each) or each.path == location.path]


def _checked(location: Location, base: Sequence[Location], notices: Sequence[str]) -> list[Problem]:
    found = check(location, rules=base)
    if errors := [each for each in found if each.severity == "error"]:
        raise ThrowbookError(
            [*errors, *(problem("missing-pack", text)._replace(severity="warning") for text in notices)]
        )
    return found


def _failure(verdict: Verdict) -> Problem:
    return problem("failed-example", f'The example "{verdict.example.name}" fails. {verdict.fault}', verdict.example.at)


def _from_lone_file(location: Location, required: Sequence[PackFacts], version: str) -> tuple[str, dict[str, bytes]]:
    name = pack_name(Path(files.lone_name(location)))
    if files.bundled(name) or name in (each.name for each in required):
        fail("duplicate-name", f"There is a pack called {name} already. Give {location.label} another name.")
    requires = [f"{each.name} ^{each.version}" if each.version else each.name for each in required]
    facts = {"name": name, "title": name.replace("-", " ").capitalize(), "version": version}
    contents = {file: text.encode() for file, text in manifest_files(facts, requires).items()}
    ending = ".rules.json" if is_json(location.label) else ".rules"
    contents[name + ending] = files.read(location).rules[location.label]
    if files.is_pack(location.path) and (examples := files.read(location._replace(draft=None)).examples):
        [contents["examples.yaml"]] = examples.values()
    return name, contents


def _from_folder(location: Location, version: str) -> dict[str, bytes]:
    found = files.read(location)
    assert found.manifest
    label, data = found.manifest
    named = {label: _with_version(files.decode(data, label), label, version).encode(), **found.rules, **found.examples}
    contents = {Path(file).relative_to(location.label).as_posix(): data for file, data in named.items()}
    papers = (path for path in files.listing(location.path) if _PAPERS.fullmatch(path.name) and path.is_file())
    return contents | {path.name: files.read_file(path, str(Path(location.label, path.name))) for path in papers}


def _with_version(manifest: str, file: str, version: str) -> str:
    if read_manifest(manifest, file).version.lstrip("vV") == version:
        return manifest
    changed, count = re.subn(r"(?m)^version:.*", f"version: {version}", manifest)
    changed = changed if count else f"{manifest.rstrip()}\nversion: {version}\n"
    with suppress(ThrowbookError):
        if read_manifest(changed, file).version == version:
            return changed
    fail("schema", f"Write the version, {version}, in this file.", Span("", file))


def _left_out(location: Location, contents: Mapping[str, bytes]) -> list[str]:
    kept = {*contents, *(folder.as_posix() for file in contents for folder in Path(file).parents)}
    inside = (Path(folder, path.name) for folder in kept for path in files.listing(location.path / folder))
    others = sorted(path.as_posix() for path in inside if path.as_posix() not in kept and path.name[0] != ".")
    return [f"Left out, as no part of a pack: {listed(others, 'and')}."] if others else []


def _zipped(top: str, contents: Mapping[str, bytes]) -> bytes:
    """It holds no dates, so the same files always make the same zip."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for file in sorted(contents):
            entry = zipfile.ZipInfo(f"{top}/{file}")
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, contents[file], zipfile.ZIP_DEFLATED)
    return data.getvalue()
