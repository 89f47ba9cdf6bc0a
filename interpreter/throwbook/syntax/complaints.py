"""Says in a referee's words why a line does not fit the grammar, and shows it put right where that can be done."""

from collections.abc import Sequence
from typing import NamedTuple

from throwbook.base import limits
from throwbook.base.problems import Edit, ThrowbookError
from throwbook.base.spans import Span
from throwbook.base.words import capitalised, did_you_mean, listed
from throwbook.syntax import habits, tokens
from throwbook.syntax.cures import cures
from throwbook.syntax.lines import LineReader, Misfit, Piece, Token
from throwbook.syntax.parse_table import END, Start
from throwbook.syntax.plans import opening_words
from throwbook.syntax.tokens import LineFault
from throwbook.syntax.tree import Row

_LONGEST_PUT_RIGHT = 400

_SORTS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "DICE": "dice",
    "TEXT": "text in double quotes",
    END: "the end of the line",
}
_SPELLINGS = {"dm": "DM", "dms": "DMs"}
_JOIN_VALUES = {"+", "-", "*", "/", ".", "[", "(", "NUMBER", "DICE", "of", "shifted", "otherwise", "where", "rounded"}
_JOIN_VALUES |= {"is", "at", "above", "below", "and", "or", "keep", "drop", "exploding", "rerolling", "counted"}
_STEPS_UNDER_IF = ("set", "increase", "decrease", "put", "take", "do", "result")

_LEAVING = ("stop", "break", "exit", "continue")
_HOW_TO_LEAVE = "`result` ends the whole rule, and `repeat until` gives a loop its condition for ending."
_OPENINGS: dict[Start, str] = {
    "top_line": "A line at the left margin starts with task, table, procedure, kind, preset, scale, choice, die, "
    "value, lookup, DMs or amend. Indent a line that belongs to the rule above it.",
    "rule_line": "A line in a rule starts with a row's numbers, or with a word such as given, throw, roll, DM, on, "
    "set, do, if or result.",
    "field_line": "A line here is a field, as in `health: number = 7`, or gives one its value, as in `health = 7`.",
    "lookup_line": "A line in a lookup starts with `columns`, or with a key and a colon.",
    "change_line": "A line in an amendment starts with add, replace or remove. Steps go indented under "
    "`add step` and a new name, or `add to` and the name of a row or block.",
    "note_line": "Only a source, ruling or note can be indented under the line above, or `reads` or `briefly`.",
    "formula": "A value should stand here.",
}
_MODELS = {
    "throw": "throw 2D for 8+",
    "roll": "roll 2D",
    "dm": "DM cover: -2 if hidden",
    "given": "given bonus: number = 0",
    "set": "set target.pain = 0",
    "increase": "increase target.pain by 1",
    "decrease": "decrease target.pain by 1",
    "put": "put coin in bag.tokens",
    "take": "take coin from bag.tokens",
    "let": "let damage = 3D",
    "ask": 'ask push: flag = no "Push your luck?"',
    "do": "do other_rule(target)",
    "say": 'say "The door opens." if unlocked',
    "require": 'require target.awake else "They are asleep."',
    "refuse": 'refuse "They are asleep." if not target.awake',
    "succeed": "succeed if natural is 12",
    "fail": "fail if natural is 2",
    "for": "for each guest in crowd.guests",
    "pick": "pick 2 from crowd.guests as victim",
    "repeat": "repeat 3 times, or: repeat until hits 3+",
    "weight": 'weight 3 rain "It rains"',
    "when": "when dies: health is 0",
    "scale": "scale mood: calm, angry",
    "choice": "choice colour: red, green",
    "die": "die fudge: -1, 0, 1",
    "preset": 'preset veteran: patient "Veteran"',
    "value": "value bruise = 1D",
    "lookup": "lookup fine: number by mood",
    "table": 'table weather "The weather"',
    "task": 'task climb "Climb a wall"',
    "amend": "amend climb, or: amend every task",
}


class Setting(NamedTuple):
    reader: LineReader
    start: Start
    outer: Start | None = None
    """How the line would be read with less indent."""
    inner: Start | None = None
    """And with more."""

    def fits(self, start: Start | None, pieces: Sequence[Piece]) -> bool:
        """A word alone does not count, though it could be a row."""
        try:
            read = start and self.reader.read(start, pieces, [])
        except LineFault:
            return False
        return bool(read) and not (isinstance(read, Row) and not (read.range or read.weight or read.unnamed))


class LacksIndent(LineFault):
    pass


def explain(fault: LineFault, pieces: Sequence[Piece], setting: Setting) -> LineFault:
    if isinstance(fault, Misfit) and (plain := _plain_fault(fault.seen[-1])):
        return plain
    if fault.code != "syntax":
        return fault
    short = sum(len(text) for _, text in pieces) <= _LONGEST_PUT_RIGHT
    try:
        better = short and (
            _wrong_indent(fault, pieces, setting)
            or _put_right(fault, pieces, setting)
            or _trailing_condition(fault, pieces, setting)
        )
    except ThrowbookError as no_such_dice:
        return LineFault(no_such_dice.problems[0].message, fault.at)
    return better or (_described(fault, pieces if short else (), setting) if isinstance(fault, Misfit) else fault)


def stray_row(row: Row, in_table: bool) -> LineFault:
    """For a row with no range, anywhere but in a table with no `roll` line."""
    if row.weight is None and not row.unnamed:
        word = Token("NAME", row.name, row.at._replace(end_line=row.at.line, end_column=row.at.column + len(row.name)))
        if not in_table and row.name.lower() == "reroll":
            return LineFault("A task's dice are thrown anew like this. Write: throw again", word.at)
        if not in_table or _keyword_meant(word, opening_words("rule_line")):
            return _bad_opening(word, "rule_line")
    if in_table:
        message = "This table has a `roll` line, so each row starts with its numbers, as in 2-5 or 9+."
    elif row.weight is None:
        message = "Text alone is a row of a table with no `roll` line. To tell it here, put `say` in front."
    else:
        message = "`weight` starts a row of a table with no `roll` line."
    return LineFault(message, row.at)


def _plain_fault(wrong: Token) -> LineFault | None:
    if wrong.kind == "LONG":
        is_text = wrong.word[0] in tokens.QUOTES
        what, most = ("text", limits.TEXT_LENGTH) if is_text else ("name or number", limits.NAME_LENGTH)
        return LineFault(f"This {what} is longer than the limit of {most:,} characters.", wrong.at, "limit")
    if wrong.kind == "LARGE":
        return LineFault(f"This number is past the limit of {limits.NUMBER:,}.", wrong.at, "limit")
    return LineFault("This text has no closing quote.", wrong.at) if wrong.kind == "UNCLOSED" else None


def _stretch(at: Span, number: int, start: int, end: int) -> Span:
    return Span(at.pack, at.file, number, start + 1, number, end + 1)


def _wrong_indent(fault: LineFault, pieces: Sequence[Piece], setting: Setting) -> LineFault | None:
    number, text = pieces[0]
    indent = tokens.leading_space(text)
    at = _stretch(fault.at, number, len(indent), len(text.rstrip()))
    if setting.inner != setting.start and setting.fits(setting.inner, pieces):
        more = Edit(_stretch(at, number, len(indent), len(indent)), "\t" if "\t" in indent else "  ")
        message = "This line only lacks its indent. Indent a line under the one that it belongs to."
        return LacksIndent(message, at, edit=more)
    if setting.start == "note_line" and setting.fits(setting.outer, pieces):
        return LineFault(f"This line is indented too far. {_OPENINGS['note_line']}", at)
    if setting.start not in ("top_line", "formula") and setting.fits("top_line", pieces):
        first = text.split()[0].lower()
        if setting.start == "change_line" or first not in ("add", "replace", "remove", "dms"):
            unindent = Edit(_stretch(at, number, 0, len(indent)), "")
            return LineFault("This line starts at the left margin, with no indent.", at, edit=unindent)
    return None


def _without_comment(text: str) -> str:
    return "".join(token for token in tokens.split(text) if token.lstrip()[0] != "#")


def _put_right(fault: LineFault, pieces: Sequence[Piece], setting: Setting) -> LineFault | None:
    """Undoes one habit after another, until the line can be read."""
    index = next((index for index, (number, _) in enumerate(pieces) if number == fault.at.line), 0)
    number, text = pieces[index]
    indent = tokens.leading_space(text)
    words = _without_comment(text)[len(indent) :]
    for cure in cures(words, setting.start):
        if setting.fits(setting.start, [*pieces[:index], (number, indent + cure.line), *pieces[index + 1 :]]):
            edit = Edit(_stretch(fault.at, number, len(indent), len(indent) + len(words)), cure.line)
            message = " ".join(filter(None, (fault.message, cure.why, f"Write: {cure.line}")))
            return LineFault(message, fault.at, edit=edit if cure.certain else None)
    return None


def _trailing_condition(fault: LineFault, pieces: Sequence[Piece], setting: Setting) -> LineFault | None:
    """For a step that ends in an `if`, which only a few sorts of line can."""
    if setting.start != "rule_line" or len(pieces) > 1:
        return None
    [(number, text)] = pieces
    words = _without_comment(text).strip()
    for line in (words, *(cure.line for cure in cures(words, setting.start))):
        parts = tokens.split(line)
        cut = next((index for index, part in enumerate(parts) if index and part.strip().lower() == "if"), 0)
        step, condition = "".join(parts[:cut]), "".join(parts[cut:]).strip()
        if not cut or (parts[0].lower() not in _STEPS_UNDER_IF and step.lower() != "throw again"):
            continue
        if setting.fits("rule_line", [(number, step)]) and setting.fits("rule_line", [(number, condition)]):
            message = f"A condition comes before this step. Write `{condition}`, and indent `{step}` under it."
            if parts[0].lower() in ("set", "result"):
                message += " To choose between two values, end the line with `else` and the other one."
            return LineFault(message, fault.at)
    return None


def _described(misfit: Misfit, pieces: Sequence[Piece], setting: Setting) -> LineFault:
    start, seen, wrong = misfit.start, misfit.seen, misfit.seen[-1]
    # A misspelt keyword passes for the name of a row or a field.
    opening = 1 if start == "change_line" else 0
    if len(seen) > opening + 1 and seen[opening].kind == "NAME" and start != "formula":
        shape = tuple(token.kind for token in seen[:opening])
        meant = _keyword_meant(seen[opening], opening_words(start, shape))
        if start == "rule_line":
            fault = _sure_if_it_fits(_bad_opening(seen[0], start), pieces, setting)
            if not fault.edit and seen[1].kind == "NAME":
                fault.message += " If this is a row of several words, put it in double quotes."
            return fault
        if meant and len(seen) == opening + 2:
            message = f"{_found(wrong)} Did you mean {meant}?"
            return _sure_if_it_fits(LineFault(message, wrong.at, edit=Edit(seen[opening].at, meant)), pieces, setting)
    if len(seen) == 1:
        return _sure_if_it_fits(_bad_opening(wrong, start), pieces, setting)
    if meant := _keyword_meant(wrong, misfit.acceptable):
        fault = LineFault(f"{_found(wrong)} Did you mean {meant}?", wrong.at, edit=Edit(wrong.at, meant))
        return _sure_if_it_fits(fault, pieces, setting)
    keywords = opening_words(start) | (opening_words(start, ("add",)) if opening else frozenset())
    first = next((token.kind for token in seen[: opening + 1] if token.kind in keywords & _MODELS.keys()), None)
    model = f" Such a line looks like: {_MODELS[first]}" if first else ""
    if start == "field_line" and not first and len(seen) == 2:
        return LineFault(f"{_found(wrong)} {_OPENINGS[start]}", wrong.at)
    if start == "rule_line" and len(seen) == 2 and seen[0].kind.islower() and wrong.kind in ("END", "TEXT"):
        model = f" A row of that name, in a table with no `roll` line, starts: weight 1 {seen[0].word}.{model}"
    return LineFault(f"{_found(wrong)}{_hint(seen, misfit.acceptable, bool(model))}{model}", wrong.at)


def _sure_if_it_fits(fault: LineFault, pieces: Sequence[Piece], setting: Setting) -> LineFault:
    """A guess at a spelling is offered as an edit only if the line can then be read."""
    if edit := fault.edit:
        start, end = edit.at.column - 1, edit.at.end_column - 1
        mended = [(n, text[:start] + edit.text + text[end:] if n == edit.at.line else text) for n, text in pieces]
        if not (mended and setting.fits(setting.start, mended)):
            fault.edit = None
    return fault


def _bad_opening(word: Token, start: Start) -> LineFault:
    if not word.word:
        return LineFault(_OPENINGS[start], word.at)
    if word.word.lower() in _LEAVING and start in ("rule_line", "change_line"):
        return LineFault(f"{_quoted(word)} is not a step. {_HOW_TO_LEAVE}", word.at)
    meant = _keyword_meant(word, opening_words(start))
    advice = f"Did you mean {meant}?" if meant else habits.COMMENTS if word.word == "/" else _OPENINGS[start]
    message = f"{capitalised(_quoted(word))} cannot start a line here. {advice}"
    return LineFault(message, word.at, edit=Edit(word.at, meant) if meant else None)


def _keyword_meant(token: Token, acceptable: frozenset[str]) -> str:
    keywords = sorted(_SPELLINGS.get(word, word) for word in acceptable if word.islower())
    hint = did_you_mean(token.word, keywords) if token.kind == "NAME" or token.kind.islower() else ""
    return hint.removeprefix(" Did you mean ").removesuffix("?")


def _quoted(token: Token) -> str:
    return "the text" if token.kind == "TEXT" else f'"{token.word[: limits.NAME_LENGTH]}"'


def _found(wrong: Token) -> str:
    if wrong.kind == "TEXT":
        return "Text does not fit here."
    return f"{_quoted(wrong)} does not fit here." if wrong.word else "The line stops too soon."


def _hint(seen: Sequence[Token], acceptable: frozenset[str], has_model: bool) -> str:
    before, wrong = seen[-2], seen[-1]
    if wrong.word in ("<", ">", "!", "≥", "≤"):
        return f" {habits.COMPARE_IN_WORDS}"
    if wrong.word in ("'", "‘", "’"):
        return " Text goes in double quotes."
    if wrong.word == "." and before.kind == "NUMBER":
        return " Numbers are whole."
    if wrong.kind == "TEXT" and before.kind in ("remove", "to"):
        return " A row is picked by its name or its numbers. One with only text is named for its words, joined by _."
    if wrong.kind in ("exploding", "rerolling", "keep", "drop") and "." in acceptable:
        return f" It follows dice, and never a name. Put it where {_quoted(before)} gets its dice."
    if before.kind in ("highest", "lowest") and acceptable == {"NUMBER"}:
        return " The count of dice to keep or drop is a plain number. Choose among whole dice with `if` and `else`."
    if before.kind == "NUMBER" and acceptable == {"+", "-", "or"}:
        return f" To compare, say `is {before.word}`, {before.word}+ or {before.word}-."
    if wrong.kind == before.kind == "NAME" and END in acceptable and "*" in acceptable:
        return " Join the words of a name with _, or put text in double quotes."
    if ")" in acceptable and not wrong.word:
        return " A bracket is still open."
    if {"NAME", "NUMBER", "DICE", "("} <= acceptable:
        return f" After {_quoted(before)} comes a value, such as a number, dice or a name."
    options = acceptable - {"QUALIFIED", "PLAIN_D"}
    if "*" in options and options - _JOIN_VALUES:
        options -= _JOIN_VALUES
    if has_model and len(options) > 2:
        return ""
    words = [_SORTS.get(word) or f'"{_SPELLINGS.get(word, word)}"' for word in sorted(options)]
    words.sort(key=lambda word: not word.startswith('"'))
    return f" After {_quoted(before)} comes {listed(words, most=8)}."
