"""A scene's text and its data. YAML is slow to read, so no more of it is read than must be."""

import re
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn, TypeAlias, cast

from throwbook.base.data import Yaml
from throwbook.base.problems import Problem, ThrowbookError, with_sources
from throwbook.base.remembering import remember, remembered
from throwbook.base.spans import Span
from throwbook.base.words import name_key

if TYPE_CHECKING:
    from throwbook.syntax.yaml_data import Document

Written: TypeAlias = dict[str, Yaml]
"""A mapping as the file has it."""

_THINGS = re.compile(r"^things: *(?:#.*)?\n(?: *(?:#.*)?\n)*+(?=( +))((?:(?:[ #].*)?\n)*+(?: .*)?)", re.MULTILINE)


def spelling(written: Collection[str], name: str) -> str:
    """The key that stands for a name, as its author wrote it."""
    return name if name in written else next((key for key in written if name_key(key) == name_key(name)), name)


class SceneText:
    def __init__(self, text: str, label: str, data: Written | None = None) -> None:
        """Without `data`, the text is read and checked against the schema."""
        self.text, self.label = text, label
        try:
            self.data = self.document.validated("scene") if data is None else data
        except ThrowbookError as error:
            self.refuse(error.problems)

    @cached_property
    def document(self) -> "Document":
        from throwbook.syntax.yaml_data import Document

        return Document(self.text, self.label)

    @property
    def things(self) -> dict[str, Written]:
        return cast(dict[str, Written], self.data.get("things") or {})

    @property
    def groups(self) -> dict[str, list[str]]:
        return cast(dict[str, list[str]], self.data.get("groups") or {})

    def at(self, *path: str | int) -> Span:
        return self.document.at(*path)

    def refuse(self, problems: list[Problem]) -> NoReturn:
        raise ThrowbookError(with_sources(problems, {self.label: self.text})) from None

    def holding(self, data: Written) -> "SceneText":
        """The same text, changed as little as it takes to hold that data."""
        if data == self.data:
            return self
        from throwbook.syntax.splicing import rewritten

        with suppress(ThrowbookError):
            if narrowly := self._thing_by_thing(data):
                return narrowly
        document = rewritten(self.document, data)
        changed = SceneText(document.text, self.label, document.validated("scene"))
        changed.document = document
        return changed

    def _thing_by_thing(self, data: Written) -> "SceneText | None":
        """Where only the insides of things change, and none borrows from another, the rest need not be read."""
        from throwbook.syntax.splicing import rewritten
        from throwbook.syntax.yaml_data import Document

        wanted, section = SceneText("", "", data).things, _THINGS.search(self.text)
        same_outside = {**data, "things": ""} == {**self.data, "things": ""} and wanted.keys() == self.things.keys()
        if not section or not same_outside or re.search(r"(?<!\w)\*\S|[\t\xa0]", section[2]):
            return None
        head, *blocks = re.split(rf"(?m)^(?={section[1]}[^\s#])", section[2])
        if len(blocks) != len(wanted):
            return None
        things, key = dict[str, Yaml](self.things), "things:\n"
        for place, (name, was) in enumerate(self.things.items()):
            if wanted[name] != was:
                alone = Document(key + blocks[place], self.label)
                if alone.data != {"things": {name: was}}:
                    return None
                alone = rewritten(alone, {"things": {name: wanted[name]}})
                blocks[place] = alone.text.removeprefix(key)
                things[name] = SceneText("", "", cast(Written, alone.data)).things[name]
        text = self.text[: section.start(2)] + head + "".join(blocks) + self.text[section.end(2) :]
        return SceneText(text, self.label, {**self.data, "things": things})

    def remember(self, path: Path) -> None:
        remember(str(path), self.text, self.data)


def recalled(text: str, label: str, path: Path) -> SceneText:
    if (data := remembered(str(path), text)) is not None:
        return SceneText(text, label, data)
    read = SceneText(text, label)
    read.remember(path)
    return read
