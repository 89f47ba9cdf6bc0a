"""Turns a roll into an example, at the end of an examples file."""

import io
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from throwbook.api.ruleset import Ruleset
from throwbook.api.telling import filled_in
from throwbook.api.testing import things_from
from throwbook.base.data import Yaml
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import as_text
from throwbook.base.writing import write_file
from throwbook.packs import files
from throwbook.packs.names import PackFacts
from throwbook.program.values import Things, reachable
from throwbook.syntax.yaml_data import Document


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
    example: dict[str, object] = {"name": f"{ruleset.rule(rule).words}: {rolled.headline}"[:120], "roll": rule}
    if also:
        example["with"] = [pack.name if pack.bundled else Path(pack.path).name for pack in also]
    if things:
        example["things"] = {
            name: shlex.join([fields["is"], *(f"{key}={value}" for key, value in fields.items() if key != "is")])
            for name, fields in things.items()
        }
    example |= {"inputs": dict(inputs)} if inputs else {}
    example |= {"dm": dm} if dm else {}
    example |= {"dice": ", ".join(map(str, dice))} if dice else {}
    example |= {} if rolled.result is None else {"result": as_text(rolled.result)}
    text = _with_example(_text_of(path), example)
    Document(text, path.name).validated("examples")
    write_file(path, text, overwrite=True)


def _text_of(path: Path) -> str:
    if path.is_symlink():
        fail("unsafe-path", f"{path.name} is a link, and is not written through.")
    if not path.exists():
        return ""
    text = files.decode(files.read_file(path, path.name), path.name)
    Document(text, path.name).validated("examples")
    return text


def _with_example(text: str, example: Mapping[str, object]) -> str:
    yaml, written = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 200
    yaml.indent(mapping=2, sequence=4, offset=2)
    data = yaml.load(text) or {"examples": []}
    if example not in data["examples"]:
        data["examples"].append(example)
    yaml.dump(data, written)
    return written.getvalue()
