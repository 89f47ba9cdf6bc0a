"""Opens the packs and the scene that a command's options name."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from throwbook.api.loading import load
from throwbook.api.playing import Inputs, Things, read_words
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

    def with_bare(self, rule: str, named: Inputs, bare: Sequence[str]) -> Inputs:
        """Each word that has no name is given to the input that it fits."""
        if not bare:
            return named
        from throwbook.api.bare_words import named_words

        return {**named_words(self.ruleset, rule, bare, named, self.things or {}, self.members), **named}

    def spelt_out(self, rule: str, inputs: Inputs) -> Inputs:
        """For a command that cannot go through several in turn."""
        if not self.contents:
            return inputs
        from throwbook.scene.rolling import refuse_several

        refuse_several(self.contents, rule, inputs)
        return self.contents.spelt_out(rule, inputs)

    def asked(self, rule: str, words: Sequence[str]) -> tuple[str, Inputs]:
        """The rule and inputs that some words mean here, with groups spelt out."""
        rule, named, bare = read_words(rule, words)
        return rule, self.spelt_out(rule, self.with_bare(rule, named, bare))


def table_of(contents: "Contents") -> Table:
    return Table(contents.ruleset, contents.things, contents.notices, contents)


def open_scene(path: str, rules: Sequence[str] = (), overlays: Sequence[str] = ()) -> "Scene":
    from throwbook.scene.scene import Scene

    return Scene(path, rules=rules, overlays=overlays, brief=True)


def ruleset_of(rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> Ruleset:
    return load(*open_scene(scene, rules, overlays).packs()) if scene else load(*rules, overlays=overlays)


def table(rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> Table:
    if not scene:
        ruleset = load(*rules, overlays=overlays)
        return Table(ruleset, None, ruleset.notices)
    return table_of(open_scene(scene, rules, overlays).view())
