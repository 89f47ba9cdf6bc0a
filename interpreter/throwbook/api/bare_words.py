"""Finds the input that each word without a name is meant for: the first free one of its type."""

from collections.abc import Callable, Iterable, Sequence

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import did_you_mean, listed, name_key, split_names, whole_number
from throwbook.program.code import Declared
from throwbook.program.values import Things
from throwbook.runtime.building import Builder, item_of
from throwbook.runtime.typed_values import choices_for

Members = Callable[[str], Sequence[str]]
"""The names that a word stands for: those of a group's members, or else just itself."""


def named_words(
    ruleset: Ruleset, rule: str, words: Sequence[str], taken: Iterable[str], things: Things, members: Members
) -> dict[str, str]:
    """`taken` are the inputs that were given by name."""
    routine, builder, keys = ruleset.routine(rule), ruleset.machine.builder(things), set(map(name_key, taken))
    every = [given for given in routine.inputs if not given.type.by]
    free, found = [given for given in every if given.name.lower() not in keys], dict[str, str]()
    for place, word in enumerate(words):
        fitting = _best(word, [given for given in free if _fits(word, given, builder, members)], builder)
        if not fitting:
            fail("bad-input", _unfitting(word, routine.name, every, builder, members))
        first = fitting[0]
        # A figure or a yes says nothing of what it is for, unless there is one for each input that takes it.
        vague = first.type.sort in ("number", "flag") and not _is_needed(first)
        too_few = vague and sum(_fits(each, first, builder, members) for each in words[place:]) < len(fitting)
        if too_few or any(other.type.item != first.type.item for other in fitting):
            ways = listed([f"{given.name}={word}" for given in fitting])
            fail("bad-input", f'"{word[:60]}" fits more than one input of {routine.name}. Name it: {ways}.')
        # Two of one type, where the second is optional, are as likely to be meant the other way round.
        if (
            first.optional
            and first.type.sort == "kind"
            and (rival := next((e for e in every if e.name in found and e.type == first.type), None))
        ):
            ways = f"{rival.name}=... and {first.name}=..."
            fail("bad-input", f'Either "{found[rival.name]}" or "{word}" could be {rival.name}. Name them: {ways}')
        found[first.name] = word
        free.remove(first)
    return found


def _is_needed(given: Declared) -> bool:
    return not (given.optional or given.default)


def _fits(word: str, given: Declared, builder: Builder, members: Members) -> bool:
    is_thing = given.type.sort == "kind"
    if given.type.sort == "text":
        return _is_needed(given)
    parts = split_names(word) if is_thing or given.type.many else [word]
    try:
        for name in (name for part in parts for name in (members(part) if is_thing else [part])):
            builder.value(name, item_of(given), given.name)
    except ThrowbookError as error:
        # The roll will say which it could be.
        return error.problems[0].code == "ambiguous-name"
    return True


def _best(word: str, fitting: list[Declared], builder: Builder) -> list[Declared]:
    """A scene's name means that thing, and a number a number. Text takes only what nothing else does."""
    surest = "kind" if name_key(word) in builder.named else "number" if whole_number(word) is not None else ""
    typed = [given for given in fitting if given.type.sort != "text"]
    return [given for given in typed if given.type.sort == surest] or typed or fitting


def _unfitting(word: str, rule: str, inputs: Sequence[Declared], builder: Builder, members: Members) -> str:
    if any(given.name.lower() == name_key(word) for given in inputs):
        return f'An input is written name=value, and "{word}" has no value. Write {word}=... with no space.'
    if filled := [given.name for given in inputs if _fits(word, given, builder, members)]:
        return f'"{word[:60]}" is one too many: {listed(filled, "and")} of {rule} cannot be given twice.'
    known = [
        name
        for given in inputs
        for name in (
            builder.options(given.type.id) if given.type.sort == "kind" else choices_for(given, builder.program)
        )
    ]
    hint = did_you_mean(word, known) or f" An input is written name=value, and `throwbook show {rule}` lists them."
    return f'"{word[:60]}" fits no input of {rule}.{hint}'
