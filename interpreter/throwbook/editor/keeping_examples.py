"""Turns a roll into an example at the end of an examples file, records one anew, or drops it."""

import random
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple, cast

from throwbook.api.rolls import Roll
from throwbook.api.ruleset import Ruleset
from throwbook.api.telling import filled_in
from throwbook.api.testing import Findings, things_from
from throwbook.base.data import Yaml
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.words import as_text
from throwbook.base.writing import encoded_like, write_file
from throwbook.packs import files
from throwbook.packs.examples import Example
from throwbook.packs.names import PackFacts
from throwbook.program.values import Things, reachable
from throwbook.runtime.draws import RealDice, Wanted
from throwbook.runtime.trace import RuleStep
from throwbook.syntax.splicing import rewritten, with_item, without_item
from throwbook.syntax.yaml_data import Document
from throwbook.syntax.yaml_values import mapping_in

_KEY = "examples"


class Made(NamedTuple):
    """How a roll was made."""

    rule: str
    inputs: Mapping[str, str]
    dice: Sequence[int]
    dm: int = 0
    scene: Mapping[str, Mapping[str, Yaml]] = {}
    """The scene's things, as its file has them."""
    things: Things | None = None


def _words(path: str, value: Yaml) -> Iterator[tuple[str, str]]:
    """A field of a scene's file, as inputs."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for key, inner in value.items():
            yield from _words(path if key == "is" else f"{path}.{key}", inner)
    elif all(isinstance(item, str) for item in value):
        yield path, ",".join(map(str, value))
    else:
        yield path, str(len(value))
        for place, item in enumerate(value, 1):
            yield from _words(f"{path}.{place}", item)


def _standing_alone(ruleset: Ruleset, made: Made) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """The inputs, with the names that the scene filled in, and the fields of the scene's things that took part."""
    if not made.things:
        return dict(made.inputs), {}
    rolled = ruleset.roll(made.rule, made.inputs, dice=made.dice, dm=made.dm, things=made.things)
    filled = filled_in(ruleset, made.rule, made.inputs, made.things)
    inputs = {name: value for name, value in rolled.inputs.items() if name in filled and isinstance(value, str)}
    things = {
        name: dict(word for key, value in made.scene[name].items() if key != "title" for word in _words(key, value))
        for name in (thing.name for thing in reachable(rolled.inputs.values()))
        if name in made.scene
    }
    return {**made.inputs, **inputs}, things


def keep_example(path: Path, ruleset: Ruleset, made: Made, also: Sequence[PackFacts] = ()) -> None:
    """`also` is the optional packs that the roll was made with."""
    rule, dice, dm = made.rule, made.dice, made.dm
    try:
        inputs, things = _standing_alone(ruleset, made)
        rolled = ruleset.roll(rule, inputs, dice=dice, dm=dm, things=things_from(things, ruleset))
    except ThrowbookError as error:
        fail("bad-input", f"An example is rolled without the scene, so use presets. {error.problems[0].message}")
    if things and rolled.result != ruleset.roll(rule, made.inputs, dice=dice, dm=dm, things=made.things).result:
        fail("bad-input", "This roll depends on more of the scene than took part in it, so use presets.")
    if isinstance(rolled.result, list | dict):
        fail("bad-input", "An example can be kept only of a roll whose result is one word or number.")
    example: dict[str, Yaml] = {"name": _name_of(rolled), "roll": rule}
    if also:
        example["with"] = [pack.name if pack.bundled else Path(pack.path).name for pack in also]
    if things:
        example["things"] = {
            name: shlex.join([fields["is"], *(f"{key}={value}" for key, value in fields.items() if key != "is")])
            for name, fields in things.items()
        }
    example |= {"inputs": dict(inputs)} if inputs else {}
    example |= {"dm": str(dm)} if dm else {}
    example |= {"dice": ", ".join(map(str, dice))} if dice else {}
    example |= {} if rolled.result is None else {"result": as_text(rolled.result)}
    _change(path, lambda old: old if example in _examples_in(old) else with_item(old, _KEY, example))


def _name_of(rolled: Roll) -> str:
    return f"{_title_of(rolled)}: {rolled.headline}"[:120]


def _title_of(rolled: Roll) -> str:
    return cast(RuleStep, rolled.trace[0])["title"]


class _ThenAny(RealDice):
    """Some faces for as long as they fit the dice that are called for, and after that any."""

    def __init__(self, faces: Sequence[int]) -> None:
        self._left = [*faces]

    def read(self, wanted: Wanted) -> list[int]:
        taken = [*takewhile(wanted.faces.__contains__, map(wanted.meant_by, self._left[: wanted.dice]))]
        self._left = self._left[wanted.dice :] if len(taken) == wanted.dice else []
        return taken + random.choices(wanted.faces, k=wanted.dice - len(taken))


def rolled_anew(findings: Findings, example: Example) -> Roll | None:
    """None if it cannot be rolled any more, or expects more than a result, which only its author could mend."""
    if not (example.state or example.odds or example.refused or example.answers):
        with suppress(ThrowbookError, Refused):
            return findings.rolled(example, _ThenAny(example.dice or ()))
    return None


def record_example(path: Path, place: int, rolled: Roll) -> None:
    def recorded(document: Document) -> Document:
        examples = _examples_in(document)
        examples[place] = example = {**mapping_in(examples[place])}
        # A name that its author chose stays.
        if str(example.get("name")).startswith(f"{_title_of(rolled)}: "):
            example["name"] = _name_of(rolled)
        example["dice"], example["result"] = ", ".join(map(str, rolled.dice)), as_text(rolled.result)
        if not rolled.dice:
            del example["dice"]
        return rewritten(document, {**mapping_in(document.data), _KEY: examples})

    _change(path, recorded)


def drop_example(path: Path, place: int) -> None:
    _change(path, lambda document: without_item(document, _KEY, place))


def _examples_in(document: Document) -> list[Yaml]:
    return [*mapping_in(document.data)[_KEY]]


def _change(path: Path, edit: Callable[[Document], Document]) -> None:
    if path.is_symlink():
        fail("unsafe-path", f"{path.name} is a link, and is not written through.")
    old = files.read_file(path, path.name) if path.exists() else f"{_KEY}: []\n".encode()
    document = Document(files.decode(old, path.name), path.name)
    document.validated("examples")
    try:
        document = edit(document)
    except ThrowbookError:
        if document.text.endswith("\n"):
            raise
        # A block of text under | or > reads differently where no line break ends it.
        document = edit(Document(document.text + "\n", path.name))
    document.validated("examples")
    write_file(path, encoded_like(document.text, old), overwrite=True)
