"""Says in a referee's words why a line does not fit the grammar."""

from collections.abc import Callable, Sequence

from lark import Token

from throwbook.base.problems import did_you_mean, listed

_SORTS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "DICE": "dice",
    "TEXT": "text in double quotes",
    "$END": "the end of the line",
}
_SPELLINGS = {"dm": "DM", "dms": "DMs"}
_JOIN_VALUES = {"+", "-", "*", "/", ".", "[", "(", "NUMBER", "DICE", "of", "keep", "shifted", "otherwise", "where"}
_JOIN_VALUES |= {"is", "at", "above", "below", "and", "or"}

_OPENINGS = {
    "top_line": "A line at the left margin starts with task, table, procedure, kind, preset, scale, choice, value, "
    "lookup, DMs or amend. Indent a line that belongs to the rule above it.",
    "rule_line": "A line in a rule starts with a row's numbers, or with a word such as given, throw, roll, DM, on, "
    "set, do, if or result.",
    "field_line": "A line here starts with the name of a field.",
    "lookup_line": "A line in a lookup starts with `columns`, or with a key and a colon.",
    "change_line": "A line in an amendment starts with add, replace or remove.",
    "note_line": "Only a source, ruling or note can be indented under the line above.",
    "formula": "A value should stand here.",
}
_MODELS = {
    "throw": "throw 2D for 8+",
    "roll": "roll 2D",
    "dm": "DM cover: -2 if hidden",
    "given": "given bonus: number = 0",
    "set": "set target.pain = target.pain + 1",
    "let": "let damage = 3D",
    "do": "do other_rule(target)",
    "require": 'require target.awake else "They are asleep."',
    "scale": "scale mood: calm, angry",
    "preset": 'preset veteran: patient "Veteran"',
    "table": 'table weather "The weather"',
    "task": 'task climb "Climb a wall"',
}


def complaint(start: str, seen: Sequence[Token], acceptable_after: Callable[[int], set[str]]) -> str:
    """`seen` ends with the token that does not fit. `acceptable_after` says what could follow so many tokens."""
    wrong, acceptable = seen[-1], acceptable_after(len(seen) - 1)
    suggestion = _keyword_meant(wrong, acceptable)
    # After `add` or `replace`, a misspelt keyword passes for the name of a field.
    if start == "change_line" and len(seen) == 3:
        suggestion = _keyword_meant(seen[1], acceptable_after(1)) or suggestion
    if wrong.type == "SIGN" and wrong in '"“”„':
        return "This text has no closing quote."
    if len(seen) == 1:
        return (
            f'"{wrong}" cannot start a line here.{suggestion or " " + _OPENINGS[start]}' if wrong else _OPENINGS[start]
        )
    found = f'"{wrong}" does not fit here.' if wrong.type != "TEXT" else "Text does not fit here."
    opening = "The line stops too soon." if wrong.type == "$END" else found
    hint = _habit(seen) or suggestion or f" After {_quoted(seen[-2])} comes {_expected(acceptable)}."
    first = next((word for word in map(str.lower, seen[:2]) if word in _MODELS), None)
    return opening + hint + (f" Such a line looks like: {_MODELS[first]}" if first else "")


def _keyword_meant(token: Token, acceptable: set[str]) -> str:
    keywords = sorted(_SPELLINGS.get(word, word) for word in acceptable if word.isalpha() and word.islower())
    return did_you_mean(token, keywords) if token.type == "NAME" else ""


def _quoted(token: Token) -> str:
    return "the text" if token.type == "TEXT" else f'"{token}"'


def _expected(acceptable: set[str]) -> str:
    if {"NAME", "NUMBER", "DICE", "("} <= acceptable:
        return "a value, such as a number, dice or a name"
    if "*" in acceptable and acceptable - _JOIN_VALUES:
        acceptable = acceptable - _JOIN_VALUES
    words = [_SORTS.get(word) or f'"{_SPELLINGS.get(word, word)}"' for word in sorted(acceptable - {"QUALIFIED"})]
    return listed(sorted(words, key=lambda word: not word.startswith('"')), most=8)


def _habit(seen: Sequence[Token]) -> str:
    """Advice for the slips that other notations lead people into."""
    before, wrong = seen[-2], seen[-1]
    touching = (before.column or 0) + len(before) == wrong.column
    if wrong in ("<", ">", "!", "≥", "≤") or (wrong == "=" and "if" in map(str.lower, seen)):
        return " Compare in words: is, is not, at least, at most, above or below."
    if wrong in ("'", "‘", "’"):
        return " Text goes in double quotes."
    if wrong == "." and before.type == "NUMBER":
        return " Numbers are whole."
    if wrong == "-" and before.type == "NAME" and touching:
        return " Join the words of a name with _ and not with a dash."
    if wrong.type == "$END" and "for" in map(str.lower, seen[1:]) and before.type != "FOR" and "throw" in seen[:2]:
        return " End the target with + for that or more, or with - for that or less."
    return ""
