"""Says what a user gave that came to nothing, so that it is never ignored in silence."""

from collections.abc import Collection, Iterable

from throwbook.base.words import as_text, listed, name_key
from throwbook.program.code import Declared
from throwbook.program.values import Things


class ByDefault(str):
    """A notice that a question was left to its default."""

    @property
    def fact(self) -> str:
        """Without the advice, which is for the command line."""
        return self.rpartition(" To choose")[0]


class _Unread(str):
    """A notice that remembers the inputs which it names."""

    paths: Collection[str]
    never: str


def _unread(paths: Collection[str], never: str) -> list[str]:
    notice = _Unread(f"{never} {listed(paths, 'or')}.")
    notice.paths, notice.never = paths, never
    return [notice] if paths else []


def in_both(first: Collection[str], second: Collection[str]) -> list[str]:
    """What holds for two rolls, or two sets of odds, alike."""
    unread = {path for notice in second if isinstance(notice, _Unread) for path in notice.paths}
    found: list[str] = []
    for notice in first:
        if isinstance(notice, _Unread):
            found += _unread([path for path in notice.paths if path in unread], notice.never)
        elif notice in second:
            found.append(notice)
    return found


def ignored(unread: Collection[str], dm: int, unasked: Collection[str], never: str) -> list[str]:
    """`never` is how the sentence about inputs starts."""
    notices = _unread(unread, never)
    if dm:
        notices.append(f"No throw or table takes the DM of {dm:+}, so it was not used.")
    if unasked:
        notices.append(f"The question {listed(unasked, 'or')} never came, so the answer was not used.")
    return notices


def defaults_answered(answers: Iterable[tuple[str, object]]) -> list[str]:
    """Each question's name, with its answer if there was just one."""
    return [
        ByDefault(
            f"The question {name} was answered by its default{'' if answer is None else f', {as_text(answer)}'}."
            f" To choose, give --answer {name}=..."
        )
        for name, answer in dict.fromkeys(answers)
    ]


def stand_ins(inputs: Iterable[Declared], given: Collection[str], things: Things | None) -> list[str]:
    """For each thing that was made up with only its defaults, though the scene has some of its kind."""
    named, found = set(map(name_key, given)), list[str]()
    for each in inputs:
        made_up = each.type.is_a("kind") and not (each.optional or each.default or each.name.lower() in named)
        if made_up and (others := [thing.name for thing in (things or {}).values() if thing.kind == each.type.id]):
            has = f"The scene has {listed(others, 'and', most=6)}: to use one, give {each.name}={others[0]}."
            found.append(f"{each.name} was not named, so a plain one stands in. {has}")
    return found
