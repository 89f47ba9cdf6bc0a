"""A scene as rules other than its own read it, for a comparison or a trial."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import cast

from throwbook.api.playing import bases_called
from throwbook.api.ruleset import Ruleset
from throwbook.api.taking_part import WithGaps
from throwbook.base.data import Yaml
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import name_key
from throwbook.program.code import Declared
from throwbook.scene.contents import Contents, KeyPath, cause_of
from throwbook.scene.scene_builder import items_of
from throwbook.scene.scene_text import SceneText


class UnderOtherRules(Contents):
    """What they cannot read of a thing is left out, so that the rest can be rolled. This is never saved."""

    def __init__(self, ruleset: Ruleset, scene: SceneText, own_rules: Ruleset) -> None:
        self._own_rules, self.gaps = own_rules, dict[str, str]()
        super().__init__(ruleset, scene, packs_left_out=True)
        self.builder.named = self.things = WithGaps(self.things, self.gaps)

    @contextmanager
    def _at(self, *path: str | int) -> Iterator[None]:
        try:
            yield
        except ThrowbookError as error:
            self.gaps.setdefault(name_key(path[1]), cause_of(error.problems[0]))

    def _known(self, value: Yaml, declared: Declared, path: KeyPath) -> Yaml | None:
        """A plain one stands in for an unknown preset in a list, so that the others stay in it."""
        if declared.type.many and declared.type.sort == "kind" and not isinstance(value, dict):
            items = cast(list[Yaml], items_of(value))
            if lacking := [each for each in items if isinstance(each, str) and self._is_lacking(each)]:
                self.gaps.setdefault(name_key(path[1]), f"{path[1]}.{path[-1]} has {lacking[0]}")
                value = [{} if each in lacking else each for each in items]
        return super()._known(value, declared, path)

    def _is_lacking(self, name: str) -> bool:
        in_scene = name_key(name) in self.things or name_key(name) in self.builder.groups
        return not (in_scene or bases_called(self.ruleset, name)) and bool(bases_called(self._own_rules, name))

    def _create(self, name: str, written: str) -> None:
        """A plain one of its kind stands in for an unknown preset, so that it keeps its place in lists and groups."""
        if not bases_called(self.ruleset, written):
            self.gaps[name_key(name)] = f"{name} is {written}"
            with suppress(ThrowbookError, LookupError):
                own = self._own_rules
                kind = own.program.presets[bases_called(own, written)[0].id].kind
                written = self.ruleset.name_of(self.ruleset.names.headings[kind])
        super()._create(name, written)
