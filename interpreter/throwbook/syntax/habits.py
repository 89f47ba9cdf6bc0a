"""The slips that rulebooks, other notations and programming lead people into, each with its cure.

Each pattern sees the line as those above it have left it, with \\0 in place of each text in quotes.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from throwbook.syntax import tokens
from throwbook.syntax.expression_printer import ATOM, expression
from throwbook.syntax.notation import read_notation
from throwbook.syntax.parse_table import Start, parse_table
from throwbook.syntax.plans import opening_words
from throwbook.syntax.tokens import name_from, quote

COMPARE_IN_WORDS = "Compare in words: is, is not, at least, at most, above or below."
COMMENTS = "A comment starts with #."

_COMPARERS = {
    ">=": "at least", "=>": "at least", "≥": "at least", "<=": "at most", "=<": "at most", "≤": "at most",
    "==": "is", "!=": "is not", "<>": "is not", "≠": "is not", ">": "above", "<": "below",
    "equals": "is", "equal to": "is", "isn't": "is not", "greater than": "above", "more than": "above",
    "higher than": "above", "over": "above", "less than": "below", "fewer than": "below", "lower than": "below",
    "under": "below",
}  # fmt: skip
_VERB = r"^((?:add |replace )?)"
_PLACE = r"([^\W\d][\w.\[\]]*)"
_OPERAND = r"(\([^()]*\)|[\w.]+(?: of [\w.]+)?)"
_DICE = r"((?:\([^()]*\)|\b\d*)d\d*\b)"
_SHORT_DICE = r"(?<![\w.])\d*[dw](?:\d+|%|f)(?:[a-z!]+(?:[<>]=?|=)?\d*|-[hl]\b)*|(?<![\w.])\d+d!"


class _Habit(NamedTuple):
    pattern: str
    cure: str | Callable[[re.Match[str]], str]
    why: str
    certain: bool = True
    """Whether nothing else can have been meant."""
    only_in: tuple[Start, ...] = ()


def _in_words(found: re.Match[str]) -> str:
    if re.fullmatch(r"\d*d(\d+|%)", found[0], re.IGNORECASE):
        return found[0]
    dice = read_notation(found[0])
    alone = found.end() == len(found.string) and re.search(r"(=|^roll|^result)\s*$", found.string[: found.start()])
    return found[0] if dice is None else expression(dice) if alone else expression(dice, ATOM)


def _comparer(found: re.Match[str]) -> str:
    return f" {_COMPARERS[found[1].lower()]} "


def _named_dm(found: re.Match[str]) -> str:
    words = [word for word in tokens.WORD.findall(found[3] or found[2]) if not _is_keyword(word)]
    return f"{found[1]}DM {name_from(' '.join(words[-2:])) or 'bonus'}: {found[2]}{found[3] or ''}"


def _quoted_words(found: re.Match[str]) -> str:
    return found[0] if found[2].split()[0].lower() in ("to", "or") else found[1] + quote(found[2])


def _listed_row(found: re.Match[str]) -> str:
    return found[0] if found[1].split()[0].lower() in opening_words("rule_line") else quote(found[1])


def _is_keyword(word: str) -> bool:
    return word.lower() in parse_table().spellings


def _end(word: str) -> str:
    return "highest" if word.lower() in ("highest", "best", "top") else "lowest"


_STEPS: tuple[Start, ...] = ("rule_line", "change_line")
_FIELDS: tuple[Start, ...] = ("field_line", *_STEPS)

HABITS = (
    _Habit(
        r"^[-*•]\s+([^\W\d][\w ,'’-]*)(?<!\d)$",
        _listed_row,
        "A row has no bullet, and its text goes in double quotes.",
        False,
        ("rule_line",),
    ),
    _Habit(r"^\s*[-*•]\s+(?=[^\W\d]|\0)", "", "A line needs no bullet."),
    _Habit(r"(?<=[\w)]) *// *(?=[\w.]+$|\()", " / ", "One / divides, and rounds down.", certain=False),
    _Habit(r" *//", "  #", COMMENTS, certain=False),
    _Habit(r"\s*(?:[:;.{]|\bthen|\bdo)$", "", "A line needs nothing to end it."),
    _Habit(r"(?<!\w)['‘]([^\0\"{}\\]*?)['’](?!\w)", r'"\1"', "Text goes in double quotes."),
    _Habit(_SHORT_DICE, _in_words, "In a rules file, dice are written in words."),
    _Habit(r"^(?:elif|elseif|elsif|otherwise if)\b", "else if", "Another case starts with `else if`.", True, _STEPS),
    _Habit(r"^otherwise$", "else", "The last case is `else`.", True, _STEPS),
    _Habit(r"^unless (.*)", r"if not (\1)", "Say `if not`.", True, _STEPS),
    _Habit(r"^when (?!\w+:)", "if ", "In a rule, a condition starts with `if`.", True, ("rule_line",)),
    _Habit(r" unless (.*)", r" if not (\1)", "Say `if not`."),
    _Habit(r"(?<=\S) when ", " if ", "A condition starts with `if`."),
    _Habit(r"^while (.*)", r"repeat until not (\1)", "A loop says when it stops.", True, _STEPS),
    _Habit(r"^repeat while (.*)", r"repeat until not (\1)", "A loop says when it stops.", True, _STEPS),
    _Habit(r"^until ", "repeat until ", "A loop starts with `repeat`.", True, _STEPS),
    _Habit(r"^(?:for|foreach|for every|for all|each) (\w+ in )", r"for each \1", "Say `for each`.", True, _STEPS),
    _Habit(r"^for (?:each )?(\w+) (?:from|=) ", r"for each \1 in ", "Say `for each` and `in`.", True, _STEPS),
    _Habit(rf"^(increase|decrease) {_PLACE} (?!by )", r"\1 \2 by ", "The amount comes after `by`.", True, _STEPS),
    _Habit(r"^return\b", "result", "A rule ends with `result`.", True, _STEPS),
    _Habit(r"^(?:print|show|tell) (?=\0)", "say ", "Text is told with `say`.", True, ("rule_line",)),
    _Habit(r"^(?:roll on|call|run) (\w+)(?:\(\))?$", r"do \1()", "Another rule is rolled with `do`.", False, _STEPS),
    _Habit(
        _VERB + r"(do|dms) ([\w:]+)(?= if |$)", r"\1\2 \3()", "A rule's name is followed by brackets.", True, _STEPS
    ),
    _Habit(r"^(?:reroll|roll again)\b", "throw again", "A task's dice are thrown anew like this.", False, _STEPS),
    _Habit(r"^on (?:a )?fail(?:ed|s)?$", "on failure", "", True, _STEPS),
    _Habit(rf"^(?:set )?{_PLACE} *\+= *", r"increase \1 by ", "Say `increase`.", True, _STEPS),
    _Habit(rf"^(?:set )?{_PLACE} *-= *", r"decrease \1 by ", "Say `decrease`.", True, _STEPS),
    _Habit(rf"^add ([-+]?\d.*) to {_PLACE}$", r"increase \2 by \1", "Say `increase`.", False, ("rule_line",)),
    _Habit(
        rf"^(?:add|append) (.+) to {_PLACE}$",
        r"put \1 in \2",
        "A number is changed with `increase ... by`, and a list with `put`.",
        False,
        ("rule_line",),
    ),
    _Habit(
        rf"^remove (.+) from {_PLACE}$",
        r"take \1 from \2",
        "A number is changed with `decrease ... by`, and a list with `take`.",
        False,
        ("rule_line",),
    ),
    _Habit(
        _VERB + r"(\w+(?: \0)?|\0),? (?:weight |x)(\d+)$",
        r"\1weight \3 \2",
        "A row's weight comes first.",
        False,
        _STEPS,
    ),
    _Habit(
        r"^die (\w+(?: \0)? *: *[^\W\d])",
        r"choice \1",
        "A die's faces are numbers. Names make a choice, or the rows of a table that picks one of them.",
        False,
        ("top_line",),
    ),
    _Habit(rf"^subtract (.+) from {_PLACE}$", r"decrease \2 by \1", "Say `decrease`.", True, _STEPS),
    _Habit(r"^reduce\b", "decrease", "Say `decrease`.", True, _STEPS),
    _Habit(rf"^(set|let) {_PLACE} (?:to|be) ", r"\1 \2 = ", "The value comes after =.", True, _STEPS),
    _Habit(r"^(\w+) *= *", r"let \1 = ", "`let` names a value, and `set` changes one.", False, ("rule_line",)),
    _Habit(rf"^(?:let )?(?=\w+[.\[]){_PLACE} *= *", r"set \1 = ", "`set` changes a field.", True, ("rule_line",)),
    _Habit(r"^(?:let )?(\w+) *= *", r"value \1 = ", "At the margin, `value` names a value.", False, ("top_line",)),
    _Habit(r"^result *[:=] *", "result ", "The value comes straight after `result`.", True, _STEPS),
    _Habit(_VERB + r"(roll|throw|say|source|ruling|note|reads|briefly) *: *", r"\1\2 ", "This word takes no colon."),
    _Habit(
        r": *(?:yes or no|yes/no|true or false)\b", ": flag", "The type that holds yes or no is `flag`.", True, _FIELDS
    ),
    _Habit(r"(: *\w+) between (\S+) and ", r"\1 from \2 to ", "Bounds are `from` and `to`.", True, _FIELDS),
    _Habit(
        r"(: *number) (?:from )?(-?\d+) *(?:-|to) *(\d+)",
        r"\1 from \2 to \3",
        "Bounds are `from` and `to`.",
        True,
        _FIELDS,
    ),
    _Habit(r"^given (\w+) *= *(?=[-+]?\d+$)", r"given \1: number = ", "An input has a type.", True, _STEPS),
    _Habit(r"^given (\w+) *= *(?=(?:yes|no)$)", r"given \1: flag = ", "An input has a type.", True, _STEPS),
    _Habit(
        r"^given (\w+)$", r"given \1: number", "An input has a type, such as number, flag or a kind.", False, _STEPS
    ),
    _Habit(
        r"^(\w+) *: *([-+]?\d+)$",
        r"\1 = \2",
        "A value comes after =, and a type after a colon.",
        False,
        ("field_line",),
    ),
    _Habit(
        _VERB + r"dm *:? *([-+]? ?\d[^:]*?|[-+][^:]*?)( if [^:]*)?$",
        _named_dm,
        "A DM has a name, for the trace and for house rules.",
        False,
        _STEPS,
    ),
    _Habit(_VERB + r"dm (\w+) *=? *(?=[-+\d])", r"\1DM \2: ", "A colon follows a DM's name.", True, _STEPS),
    _Habit(
        _VERB + r"(?:throw |roll )?(\d*d\d*\b.*?) *(?:>=|≥| vs\.? | against | needs? )\s*(\d+)\+?$",
        r"\1throw \2 for \3+",
        'A target comes after "for".',
        True,
        _STEPS,
    ),
    _Habit(
        _VERB + r"(?:throw |roll )?(\d*d\d*\b.*?)(?: for|,)? (\d+(?:[-+]| or more| or less))$",
        r"\1throw \2 for \3",
        'A task says `throw`, then its dice, then "for" and the target.',
        True,
        _STEPS,
    ),
    _Habit(_VERB + r"throw (\d+[-+])$", r"\1throw 2D for \2", "A throw names its dice.", False, _STEPS),
    _Habit(
        _VERB + r"(throw .*for \w+)$",
        r"\1\2+",
        "End the target with + for that or more, or with - for that or less.",
        False,
        _STEPS,
    ),
    _Habit(r"(\d) or (?:higher|better|above|over|greater)\b", r"\1+", "Say + or `or more`.", False),
    _Habit(r"(\d) or (?:lower|under|below|fewer)\b", r"\1 or less", "Say - or `or less`.", False),
    _Habit(r"\s*(?:\bis )?(>=|=>|≥|<=|=<|≤|==|!=|<>|≠|>|<)\s*", _comparer, COMPARE_IN_WORDS),
    _Habit(
        r" (?:is )?(equals|equal to|isn't|\w+(?:er|ore|ess) than|over|under) (?=[-\w(])",
        lambda found: _comparer(found) if found[1].lower() in _COMPARERS else found[0],
        COMPARE_IN_WORDS,
    ),
    _Habit(r"(\b(?:if|and|or|not|until|where|require) [\w.]+) *= *", r"\1 is ", COMPARE_IN_WORDS),
    _Habit(r" *&&? *", " and ", "Join conditions with `and`, `or` and `not`."),
    _Habit(r" *\|\|? *", " or ", "Join conditions with `and`, `or` and `not`."),
    _Habit(r"(?<![\w)])!(?=[\w(])", "not ", "Join conditions with `and`, `or` and `not`."),
    _Habit(
        r"\bis (not )?(?:from |between )?(-?\d+) *(?:-|to) *(-?\d+)",
        r"is \1between \2 and \3",
        "A range is tested with `is between`.",
    ),
    _Habit(
        r"(\b(?:if|and|or|not|until|where|require|result|=) [\w.]*[^\W\d]\w*) (?:in |from )?(\d+)(?:-| to )(\d+)",
        r"\1 is between \2 and \3",
        "A range is tested with `is between`.",
    ),
    _Habit(r"(?<!\bis)(?<!\bnot) (not )?between ", r" is \1between ", "Say `is between`."),
    _Habit(r"\bis (\d+(?:\+|-| or more| or less))(?= and | or | else |\)|$)", r"\1", "With + or -, leave out `is`."),
    _Habit(r"(\b(?:if|and|or|until|where) [\w.]+) (?:is )?(not )?in ", r"\1 is \2one of ", "Say `is one of`."),
    _Habit(
        r"\bone of (\w+(?:, *\w+)+),? (?:or )?(\w+)$|\bone of (\w+, *\w+)$",
        lambda found: f"one of ({found[3] or f'{found[1]}, {found[2]}'})",
        "A list goes in brackets.",
    ),
    _Habit(rf"(\d+) *% of {_OPERAND}", r"(\2 * \1 / 100)", "Numbers are whole, so multiply and then divide."),
    _Habit(rf"\bhalf (?:of )?{_OPERAND}", r"\1 / 2", "Divide to halve. `rounded up` may follow."),
    _Habit(rf"{_OPERAND} *(?:%| mod ) *{_OPERAND}", r"remainder of \1 / \2", "Say `remainder of`.", False),
    _Habit(r",? round(?:ed|ing)? down\b", "", "A division rounds down unless it says `rounded up`."),
    _Habit(r",? round(?:ed|ing)? up\b", " rounded up", "Say `rounded up`."),
    _Habit(r"(/ *[\w.]+)\) rounded up", r"\1 rounded up)", "`rounded up` comes straight after its division.", False),
    _Habit(r"(?<=[\w)])(?<!\bif) (?:x|times) (?!else\b)(?=[\w(])|(?<=\dD)x(?=\d)", " * ", "Multiply with *."),
    _Habit(r" (plus|minus) ", lambda found: " + " if found[1].lower() == "plus" else " - ", "Use + and -."),
    _Habit(r"(?<=\d),(?=\d{3}\b)", "", "A number has no commas."),
    _Habit(
        r"\b(keep|drop)(?: the)? (highest|lowest|best|worst)(?: (\d+))?",
        lambda found: f"{found[1]} {_end(found[2])} {found[3] or 1}",
        "Say highest or lowest, and how many.",
    ),
    _Habit(
        r"\b(?:(keep)|drop) (?=\d)",
        lambda found: "keep highest " if found[1] else "drop lowest ",
        "Say highest or lowest, and how many.",
        False,
    ),
    _Habit(
        rf"\b(?:the )?(highest|lowest|best|worst|top) (\d+) (?:of|from) {_DICE}",
        lambda found: f"{found[3]} keep {_end(found[1])} {found[2]}",
        "The dice come first, and then which to keep.",
    ),
    _Habit(
        rf"(?<![\w.]){_PLACE} (d\d*|dice)\b",
        lambda found: found[0] if _is_keyword(found[1]) else f"({found[1]})D{found[2][1:].lower().removesuffix('ice')}",
        "A number of dice that is worked out goes in brackets.",
        False,
    ),
    _Habit(rf"(?<!keep )(?<!drop )\b(count|sum|highest|lowest|best|worst) (?={_DICE})", r"\1 of ", "Say `of`."),
    _Habit(
        r"\b((?:sum|highest|lowest|best|worst) of )([\w.]+(?:, *[\w.]+)+)",
        r"\1(\2)",
        "A list goes in brackets.",
        False,
    ),
    _Habit(
        rf"{_OPERAND} (?:(does not|doesn't) )?(?:contains?|includes?) {_OPERAND}",
        lambda found: f"{found[3]} is {'not ' * bool(found[2])}one of {found[1]}",
        "Say `is one of`.",
    ),
    _Habit(
        _VERB + r"(throw|roll) (?!again)(.+ if .+ else .+?)( for .*|$)",
        r"\1\2 (\3)\4",
        "A choice of dice goes in brackets.",
        True,
        _STEPS,
    ),
    _Habit(
        r"\bexplod(?:e|es|ing) on (\d+)(?![\d+])(?: or more)?",
        r"exploding on \1+",
        "Say `exploding on`, and the lowest face with a +.",
        False,
    ),
    _Habit(r"\b(?:reroll|rerolling) (\d+)s?\b", r"rerolling \1", "Say `rerolling`."),
    _Habit(
        r"\b(\w+ of )([^()]+?|\(\w+\)[^()]+?) where "
        r"(\w+ (?:\d+[-+]|(?:is not|is|at least|at most|above|below) \w+)|(?:not )?\w+)",
        r"\1(\2 where \3)",
        "Here `where` needs brackets.",
        False,
    ),
    _Habit(r"\[([^\[\]]*,[^\[\]]*|)\]", r"(\1)", "A list goes in round brackets."),
    _Habit(r"^amend (?:all|each|every) (task|table)s?\b", r"amend every \1", "", True, ("top_line",)),
    _Habit(r" in (?:all|every|each) packs?\b", " in any pack", "", True, ("top_line",)),
    _Habit(r"^amend (?:all|everything)$|^amend all rules$", "amend every task", "", False, ("top_line",)),
    _Habit(
        r"^(?:change|modify|edit|override|update) ", "amend ", "A house rule starts with `amend`.", False, ("top_line",)
    ),
    _Habit(r"^(?:delete|drop) ", "remove ", "Say `remove`.", True, ("top_line", "change_line")),
    _Habit(r"^(?:change|modify|override) ", "replace ", "Say `replace`.", False, ("change_line",)),
    _Habit(r"^(remove dm \w+):.*", r"\1", "To remove a part, give only its name.", True, ("change_line",)),
    _Habit(
        r"^(?=(?:throw|roll)\b)",
        "replace ",
        "A line in an amendment starts with add, replace or remove.",
        True,
        ("change_line",),
    ),
    _Habit(
        r"^(?!(?:add|replace|remove)\b)(?=\d|(?:dm|dms|given|step|on|require|refuse|succeed|fail) |\w+ *[:=])",
        "add ",
        "A line in an amendment starts with add, replace or remove.",
        False,
        ("change_line",),
    ),
    _Habit(
        _VERB + r"(\d+(?:-\d+|[-+])?) *(?:[:.)]|=| - ) *(?=[^\W\d]|\0)",
        r"\1\2 ",
        "Only a space follows a row's numbers.",
        True,
        _STEPS,
    ),
    _Habit(
        r"^((?:add |replace )?\d+(?:-\d+|[-+])? +)([^\W\d][^\0]*)$",
        _quoted_words,
        "A row's text goes in double quotes.",
        False,
        _STEPS,
    ),
    _Habit(
        r"^((?:say|source|ruling|note|reads|briefly) +)([^\0\"]+)$", _quoted_words, "Text goes in double quotes.", False
    ),
    _Habit(
        r"^((?:add |replace )?(?:task|table|procedure|kind|scale|choice|preset|value|lookup|given|let|step|dm|dms) )"
        r"(\w+(?:-\w+)+)",
        lambda found: found[1] + found[2].replace("-", "_"),
        "Join the words of a name with _ and not with a dash.",
    ),
    _Habit(
        r"^((?:add )?(?:given|let|dm|value) )(\w+(?: \w+)+)(?= *[:=])",
        lambda found: found[1] + found[2].replace(" ", "_"),
        "Join the words of a name with _.",
    ),
    _Habit(
        r"^(task|table|procedure|kind) (\w+(?: \w+)+)$",
        lambda found: f"{found[1]} {name_from(found[2])} {quote(found[2])}",
        "A name is one word, and a title goes in double quotes.",
        False,
        ("top_line",),
    ),
    _Habit(
        r"^(?!columns)(\w+(?:-\w+|\+)?) +(?=[-+\w\0])",
        r"\1: ",
        "A colon follows the row's key.",
        True,
        ("lookup_line",),
    ),
    _Habit(r", *", "  ", "Only spaces part the cells.", True, ("lookup_line",)),
)
