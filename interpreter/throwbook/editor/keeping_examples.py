"""Turns a roll into an example, at the end of an examples file."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ruamel.yaml import YAML

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import as_text
from throwbook.base.writing import write_file
from throwbook.packs import files
from throwbook.packs.names import PackFacts
from throwbook.syntax.yaml_data import Document


class Made(NamedTuple):
    """How a roll was made."""

    rule: str
    inputs: Mapping[str, str]
    dice: Sequence[int]
    dm: int = 0


def keep_example(path: Path, ruleset: Ruleset, made: Made, also: Sequence[PackFacts] = ()) -> None:
    """`also` is the optional packs that the roll was made with."""
    rule, inputs, dice, dm = made
    try:
        rolled = ruleset.roll(rule, inputs, dice=dice, dm=dm)
    except ThrowbookError as error:
        fail("bad-input", f"An example is rolled without the scene, so use presets. {error.problems[0].message}")
    if isinstance(rolled.result, list | dict):
        fail("bad-input", "An example can be kept only of a roll whose result is one word or number.")
    example: dict[str, object] = {"name": f"{ruleset.rule(rule).words}: {rolled.headline}"[:120], "roll": rule}
    if also:
        example["with"] = [pack.name if pack.bundled else Path(pack.path).name for pack in also]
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
