"""Opens the packs and the scene that a command's options name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from throwbook.api.loading import load
from throwbook.api.playing import Inputs, Things, rule_and_inputs
from throwbook.api.ruleset import Ruleset

if TYPE_CHECKING:
    from throwbook.scene.contents import Contents
    from throwbook.scene.scene import Scene


class Table(NamedTuple):
    """What a command plays with."""

    ruleset: Ruleset
    things: Things | None
    notices: list[str]
    contents: "Contents | None" = None

    def members(self, word: str) -> Sequence[str]:
        return [*map(str, self.contents.builder.members(word))] if self.contents else [word]

    def asked(self, rule: str, words: Sequence[str]) -> tuple[str, Inputs]:
        """The rule and inputs that some words mean here, with groups spelt out."""
        rule, inputs = rule_and_inputs(rule, words, lambda: self)
        return rule, self.contents.spelt_out(rule, inputs) if self.contents else inputs


def open_scene(path: str, rules: Sequence[str] = (), overlays: Sequence[str] = ()) -> "Scene":
    from throwbook.scene.scene import Scene

    return Scene(path, rules=rules, overlays=overlays)


def ruleset_of(rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> Ruleset:
    return load(*open_scene(scene, rules, overlays).packs()) if scene else load(*rules, overlays=overlays)


def table(rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> Table:
    if not scene:
        ruleset = load(*rules, overlays=overlays)
        return Table(ruleset, None, ruleset.notices)
    view = open_scene(scene, rules, overlays).view()
    return Table(view.ruleset, view.things, view.notices, view)
