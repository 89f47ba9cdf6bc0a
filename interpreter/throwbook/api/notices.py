"""Says what a user gave that came to nothing, so that it is never ignored in silence."""

from collections.abc import Collection, Iterable

from throwbook.base.words import as_text, listed


def ignored(unread: Collection[str], dm: int, unasked: Collection[str], never: str) -> list[str]:
    """`never` is how the sentence about inputs starts."""
    notices = [f"{never} {listed(unread, 'or')}."] if unread else []
    if dm:
        notices.append(f"No throw or table takes the DM of {dm:+}, so it was not used.")
    if unasked:
        notices.append(f"The question {listed(unasked, 'or')} never came, so the answer was not used.")
    return notices


def defaults_answered(answers: Iterable[tuple[str, object]]) -> list[str]:
    """Each question's name, with its answer if there was just one."""
    return [
        f"The question {name} was answered by its default{'' if answer is None else f', {as_text(answer)}'}."
        f" To choose, give --answer {name}=..."
        for name, answer in dict.fromkeys(answers)
    ]
