"""The little English that turns a pack's names into parts of sentences."""

from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.words import in_words, with_article

Mood: TypeAlias = Literal["is", "is not", "is now", "is no longer"]

_PRONOUNS = frozenset({"who", "whom", "from", "to", "by", "with", "at", "on", "of", "self", "me", "this", "that"})
_NOUN_ENDINGS = ("craft", "er", "or", "ist", "man", "ship", "boat", "ment")
_NOT_NOUNS = ("over", "under", "water", "sober", "poor", "cover", "ior", "door", "order", "together")
_PARTICIPLES = ("ed", "lost", "known", "broken", "gone", "torn", "worn", "spent", "taken", "open", "shut", "lit")
_LEADING = frozenset({"in", "on", "out", "up", "at", "under", "off", "well", "half", "not", "un"})
_VERBS: dict[str, dict[Mood, str]] = {
    "is": {"is": "is", "is not": "is not", "is now": "is now", "is no longer": "is no longer"},
    "are": {"is": "are", "is not": "are not", "is now": "are now", "is no longer": "are no longer"},
    "has": {"is": "has", "is not": "does not have", "is now": "now has", "is no longer": "no longer has"},
    "has done": {"is": "has", "is not": "has not", "is now": "has now", "is no longer": "no longer counts as having"},
    "can": {"is": "can", "is not": "cannot", "is now": "can now", "is no longer": "can no longer"},
}


class Predicate(NamedTuple):
    """What a flag says of its thing, or of the `part` of it that the name starts with."""

    verb: str
    rest: str
    part: str = ""

    def said(self, mood: Mood, subject: str) -> str:
        return f"{verb_for(self.part or subject, mood) if self.verb == 'is' else _VERBS[self.verb][mood]} {self.rest}"


def verb_for(subject: str, mood: Mood) -> str:
    """A form of "to be". In "the count of dice" it is the count that is the subject."""
    head = subject.split(" of ")[0].split(" that ")[0].split(" for ")[0]
    head = head.rpartition(" ")[0] if head.endswith(_PARTICIPLES) and not head.endswith("eed") else head
    head = head.removesuffix("'s")
    return _VERBS["are" if head.endswith("s") and not head.endswith(("ss", "us", "is")) else "is"][mood]


def worded_predicate(words: str) -> Predicate:
    verb, _, rest = words.partition(" ")
    if verb.lower() == "has" and rest.split(" ")[0].endswith(("ed", "been")):
        return Predicate("has done", rest)
    return Predicate(verb.lower(), rest) if rest and verb.lower() in ("is", "has", "can") else Predicate("is", words)


def predicate(name: str, title: str | None) -> Predicate:
    """A guess from the shape of the name. An author who knows better says so with `briefly`."""
    if title and "," not in title and title.startswith(("Has ", "Is ", "Can ", "A ", "An ")):
        return worded_predicate(uncapitalised(title))
    said = in_words(name)
    first, *others = said.lower().split() or [""]
    if first in ("is", "has", "can") or first in _LEADING or first.endswith(("ly", "ing")):
        return worded_predicate(said)
    if others and first.endswith("ed") and others[0] in ("for", "to"):
        return Predicate("has done", said)
    if others and others[-1].endswith(_PARTICIPLES):
        part, _, state = said.rpartition(" ")
        return Predicate("is", state, part)
    is_noun = said.endswith(_NOUN_ENDINGS) and not said.endswith(_NOT_NOUNS)
    return Predicate("is", with_article(said) if is_noun else said)


def is_clause(title: str) -> bool:
    return not {"is", "has", "can"}.isdisjoint(title.split()[1:3])


def uncapitalised(text: str) -> str:
    """A title as it stands inside a sentence. DEX and TL stay as they are."""
    first = text.split(" ")[0]
    return text[:1].lower() + text[1:] if first == "A" or first[1:].islower() else text


def called(name: str, title: str | None, kind: str = "") -> str:
    """What a sentence calls an input."""
    if title and title.startswith("The ") and "," not in title and len(title.split()) <= (3 if kind else 6):
        return uncapitalised(title)
    if len(name) > 4 and name.endswith(("ed", "ought")) and not name.endswith("eed"):
        return f"“{in_words(name)}”"
    return f"the {in_words(kind if kind and name.lower() in _PRONOUNS else name)}"


def possessive(owner: str) -> str:
    return "s " if owner == "it" else "' " if owner.endswith("s") and not owner.endswith("ss") else "'s "


def statement(words: str, holds: bool) -> str:
    """An author's clause, such as "it is night", or its denial."""
    if holds:
        return words
    for verb in ("is", "are", "can"):
        before, found, after = words.partition(f" {verb} ")
        if found:
            return f"{before} {_VERBS[verb]['is not']} {after}"
    return f"it is not so that {words}"
