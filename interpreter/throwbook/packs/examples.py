"""Reads the examples of a pack."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from throwbook.base.data import Yaml
from throwbook.base.problems import ThrowbookError, fail, problem, with_sources
from throwbook.base.roll_words import faces_from, inputs_from
from throwbook.base.spans import Span
from throwbook.base.words import flag_from
from throwbook.packs import files
from throwbook.packs.files import Location
from throwbook.packs.names import PackFacts
from throwbook.syntax.yaml_values import mapping_in, text_in

if TYPE_CHECKING:
    from throwbook.syntax.yaml_data import Document


class Example(NamedTuple):
    """Values are text, which is read as whatever sort of value it is given to or compared with."""

    name: str
    rule: str
    at: Span
    location: Location
    """The pack that it belongs to."""
    inputs: Mapping[str, Yaml]
    things: Mapping[str, Mapping[str, Yaml]]
    """The fields of each named thing, with its kind or preset under `is`."""
    answers: Mapping[str, Yaml]
    overlays: Sequence[str]
    dice: Sequence[int] | None
    dm: int
    result: str | None
    state: Mapping[str, Yaml] | None
    """By dotted path."""
    refused: bool | str
    """Whether a refusal is expected, or words that its reason must hold."""
    of: str | None
    odds: Mapping[str, Fraction] | None

    @property
    def stands_alone(self) -> bool:
        """Whether its inputs alone are enough to roll the rule."""
        return not (self.refused or self.overlays or self.things)

    @property
    def rolls(self) -> bool:
        """False if it asks only for odds."""
        return self.odds is None or any(each is not None for each in (self.dice, self.result, self.state))


def examples_of(pack: PackFacts) -> list[Example]:
    location, found = files.location_of(pack), []
    for file, data in files.read(location).examples.items() if files.is_pack(location.path) else ():
        # Most house rules have no examples, and the parser is slow to import.
        from throwbook.syntax.yaml_data import Document

        text = files.decode(data, file)
        try:
            document = Document(text, file)
            for index, each in enumerate(document.validated("examples")["examples"]):
                found.append(_example(mapping_in(each), document, index, location))
        except ThrowbookError as error:
            raise ThrowbookError(with_sources(error.problems, {file: text})) from None
    return found


def _example(data: dict[str, Yaml], document: "Document", index: int, location: Location) -> Example:
    def at(*key: str) -> Span:
        return document.at("examples", index, *key)

    named, refused = data.get("with", ""), text_in(data.get("refused", "no"))
    names = named.split(",") if isinstance(named, str) else map(text_in, named)
    odds = {label: Fraction(text_in(odds).replace(" ", "")) for label, odds in mapping_in(data.get("odds")).items()}
    return Example(
        name=text_in(data.get("name") or data["roll"]),
        rule=text_in(data["roll"]),
        at=at(),
        location=location,
        inputs=_named_values(data.get("inputs", ""), at("inputs")),
        things={
            name: _named_values(f"is={text_in(words)}", at("things", name))
            for name, words in mapping_in(data.get("things")).items()
        },
        answers=_named_values(data.get("answers", ""), at("answers")),
        overlays=[name.strip() for name in names if name.strip()],
        dice=_faces(data["dice"], at("dice")) if "dice" in data else None,
        dm=int(text_in(data.get("dm", "0"))),
        result=text_in(data["result"]) if "result" in data else None,
        state=dict(flattened(mapping_in(data["state"]))) if "state" in data else None,
        refused=(refused or True) if (flag := flag_from(refused)) is None else flag,
        of=text_in(data.get("of")) or None,
        odds=odds or None,
    )


def _named_values(written: Yaml, at: Span) -> Mapping[str, Yaml]:
    try:
        return inputs_from(shlex.split(written)) if isinstance(written, str) else mapping_in(written)
    except ValueError:
        fail("bad-input", "A quote here is never closed.", at)
    except ThrowbookError as error:
        raise _placed(error, at) from None


def _faces(written: Yaml, at: Span) -> list[int]:
    try:
        return faces_from(written)
    except ThrowbookError as error:
        raise _placed(error, at) from None


def _placed(error: ThrowbookError, at: Span) -> ThrowbookError:
    return ThrowbookError(problem(found.code, found.message, at) for found in error.problems)


def flattened(nested: Mapping[str, Yaml], prefix: str = "") -> Iterator[tuple[str, Yaml]]:
    """Each value that is no mapping, by its dotted path."""
    for key, value in nested.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def overlay_named(name: str, example: Example) -> Location:
    """An example comes with its pack from a stranger, so it can name a pack beside that, and no other file or link."""
    if re.fullmatch(r"\w[\w.-]{0,120}", name):
        for file in (name, f"{name}.zip", f"{name}.rules"):
            if files.is_plainly_a_pack(example.location.path.parent / file):
                return example.location.beside(file)
    message = f"{name[:120]} is neither a bundled pack, nor a pack's folder, .zip or .rules file beside this pack."
    return files.bundled(name) or fail("missing-pack", message, example.at)
