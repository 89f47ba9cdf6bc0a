"""What a front end needs to give a roll its inputs, dice and answers."""

import re
from collections.abc import Mapping, Sequence

from throwbook.api import notices
from throwbook.api.rolls import Roll
from throwbook.api.ruleset import Ruleset
from throwbook.base.roll_words import faces_from, inputs_from, rejoined
from throwbook.base.words import name_key
from throwbook.packs.names import Heading
from throwbook.program.values import Plain, Things
from throwbook.runtime.draws import (
    Answered,
    Answers,
    Asker,
    Dice,
    GivenDice,
    OutOfDice,
    Question,
    RandomDice,
    RealDice,
    Wanted,
    new_seed,
    replaying,
)
from throwbook.runtime.typed_values import Input, Inputs

__all__ = [
    "Answers",
    "Asker",
    "Dice",
    "GivenDice",
    "Input",
    "Inputs",
    "OutOfDice",
    "Plain",
    "Question",
    "RandomDice",
    "RealDice",
    "Recorder",
    "Things",
    "Wanted",
    "answering",
    "bases_called",
    "faces_typed",
    "new_seed",
    "read_words",
    "replaying",
    "roll_notices",
    "rule_and_inputs",
    "starts_as_dice",
]


def starts_as_dice(word: str) -> bool:
    return bool(re.match(r"(?i)[\d(]|d([\d%(]|f?$)", word))


def read_words(rule: str, words: Sequence[str]) -> tuple[str, dict[str, str], list[str]]:
    """The rule, its inputs, and the words that have no name. Plain dice may be several words, as in `2d6 + 1`."""
    rest = " ".join(words)
    if rest and starts_as_dice(rule) and not re.search(r"(?i)(?<![<>])(?<!cs)=", rest):
        return f"{rule} {rest}", {}, []
    words = rejoined(words)
    return rule, inputs_from(word for word in words if "=" in word), [word for word in words if "=" not in word]


def rule_and_inputs(rule: str, words: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Where every input must have its name."""
    rule, named, bare = read_words(rule, words)
    return rule, inputs_from(words) if bare else named


def bases_called(ruleset: Ruleset, name: str) -> list[Heading]:
    """What a thing that `is` that name may be made from. A preset comes before a kind."""
    found = ruleset.find(name)
    return [each for each in found if each.sort == "preset"] or [each for each in found if each.sort == "kind"]


def faces_typed(typed: str, wanted: Wanted) -> list[int]:
    """Faces of one digit need nothing between them."""
    run_together = typed.isdigit() and len(typed) == wanted.dice and wanted.digits
    return faces_from(list(typed) if run_together else typed)


def answering(ruleset: Ruleset, rule: str, given: Mapping[str, Plain], otherwise: Asker) -> Asker:
    """The answers given beforehand, and `otherwise` for the other questions."""
    keyed = {name_key(name): answer for name, answer in given.items()}
    if keyed:
        ruleset.oracle.check_answers(ruleset.routine(rule), keyed)
    return lambda question: keyed[key] if (key := question.name.lower()) in keyed else otherwise(question)


class Recorder:
    """Keeps the answers that are given, even in a roll that is then refused, so that they can be replayed."""

    def __init__(self, asker: Asker) -> None:
        self._asker, self.answered = asker, list[Answered]()

    def __call__(self, question: Question) -> Plain | None:
        answer = self._asker(question)
        self.answered.append(Answered(question.name, question.default if answer is None else answer, answer is None))
        return answer


def roll_notices(rolls: Sequence[Roll], given: Mapping[str, Plain]) -> list[str]:
    """What every one of the rolls left unused, and what any of them answered by default."""
    shared = rolls[0].notices
    for roll in rolls[1:]:
        shared = shared and notices.in_both(shared, roll.notices)
    answered = [each for roll in rolls for each in roll.answers]
    asked = {each.name.lower() for each in answered}
    defaults = notices.defaults_answered((each.name, each.answer) for each in answered if each.by_default)
    unasked = notices.ignored((), 0, [name for name in given if name_key(name) not in asked], "")
    return list(dict.fromkeys((*defaults, *shared, *unasked)))
