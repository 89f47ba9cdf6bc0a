"""Reads dice in the usual short notation, such as 4d6kh3, and in the language's own words."""

import re
from typing import NoReturn

from throwbook.base import limits
from throwbook.base.nodes import depth, replace, walk
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.syntax import tree
from throwbook.syntax.tokens import SIGNS, WORD
from throwbook.syntax.tree import Comparer, Dice, Expression, Number, Operation

_PLAIN_SIGNS = str.maketrans({**SIGNS, "·": "*"})
_SURELY_DICE = re.compile(r"(?:^|[-+*/({,])\s*(?:[0-9]+d(?![a-z]{3})|[0-9]*\s?[dw][0-9%]|[0-9]*df\b)|\)d", re.I)
_COMPARERS: dict[str, Comparer] = {
    ">=": "at least", "≥": "at least", "<=": "at most", "≤": "at most", ">": "above", "<": "below", "=": "is", "": "is",
    "at least": "at least", "at most": "at most", "above": "above", "below": "below", "is": "is",
}  # fmt: skip
_TEST = r"(>=|<=|[<>=≥≤]|)([0-9]+)"
_UNSAYABLE = {
    "!!": "Dice that compound their extra rolls (!!) cannot be written. With ! each extra roll is a die of its own.",
    "!p": "Dice that lose 1 on each extra roll (!p) cannot be written.",
    "xo": "Dice that explode only once (xo) cannot be written.",
    "!o": "Dice that explode only once (!o) cannot be written.",
    "rr": "Dice that are rerolled again and again (rr) cannot be written. With r each is rerolled once.",
}


def read_notation(text: str, file: str = "", d66_is_two_dice: bool = True) -> Expression | None:
    """None if the text is not dice at all, nor a sum of numbers."""
    text = text.translate(_PLAIN_SIGNS)
    try:
        return _Reader(text, file, d66_is_two_dice).whole()
    except ThrowbookError:
        if WORD.fullmatch(text.strip()) or not _SURELY_DICE.search(text[: limits.NOTATION_LENGTH]):
            return None
        raise


class _Reader:
    def __init__(self, text: str, file: str, digit_dice: bool) -> None:
        self.text, self.file, self.digit_dice = text, file, digit_dice
        self.position = self.nesting = 0
        self.unrounded: set[Operation] = set()
        """The divisions that no floor() or ceil() has settled."""

    def whole(self) -> Expression:
        if len(self.text) > limits.NOTATION_LENGTH:
            self.refuse(f"These dice are longer than the limit of {limits.NOTATION_LENGTH:,} characters.", "limit")
        value = self.sum()
        if not self.take(r"\s*$"):
            self.stuck()
        if depth(value) > limits.EXPRESSION_NESTING:
            self.too_deep()
        return value

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.compile(pattern, re.IGNORECASE).match(self.text, self.position):
            self.position = found.end()
        return found

    def expect(self, pattern: str) -> re.Match[str]:
        return self.take(pattern) or self.stuck()

    def since(self, start: int) -> Span:
        return Span("", self.file, 1, start + 1, 1, self.position + 1)

    def refuse(self, message: str, code: str = "syntax") -> NoReturn:
        fail(code, message, self.since(self.position))

    def stuck(self) -> NoReturn:
        rest, whole = self.text[self.position :].strip(), self.text.strip()
        self.refuse(f'In "{whole}", "{rest}" cannot be read as dice.' if rest else f'"{whole}" stops too soon.')

    def too_deep(self) -> NoReturn:
        self.refuse(f"These dice nest past the limit of {limits.EXPRESSION_NESTING} levels.", "limit")

    def whole_number(self, digits: str) -> int:
        if abs(int(digits)) > limits.NUMBER:
            self.refuse(f"This number is past the limit of {limits.NUMBER:,}.", "limit")
        return int(digits)

    def start(self) -> int:
        self.take(r"\s*")
        return self.position

    def sum(self) -> Expression:
        start, value = self.start(), self.product()
        while sign := self.take(r"\s*([-+])"):
            value = Operation("+" if sign[1] == "+" else "-", value, self.product(), at=self.since(start))
        return value

    def product(self) -> Expression:
        start, value = self.start(), self.unary()
        while sign := self.take(r"\s*([*x/])"):
            right = self.unary()
            if sign[1] != "/":
                value = Operation("*", value, right, at=self.since(start))
            elif self.take(r"\s*rounded\s+up\b"):
                value = Operation("rounded up", value, right, at=self.since(start))
            else:
                value = Operation("/", value, right, at=self.since(start))
                self.unrounded.add(value)
        return value

    def unary(self) -> Expression:
        start = self.start()
        self.nesting += 1
        if self.nesting > limits.EXPRESSION_NESTING:
            self.too_deep()
        if sign := self.take("[-+]"):
            value = self.unary()
            if sign[0] == "-":
                at = self.since(start)
                value = Number(-value.value, at=at) if isinstance(value, Number) else tree.Negate(value, at=at)
        else:
            value = self.atom(start)
        self.nesting -= 1
        return value

    def atom(self, start: int) -> Expression:
        if function := self.take(r"(floor|ceil)\s*\("):
            value = self.sum()
            self.expect(r"\s*\)")
            return self.rounded(value, up=function[1].lower() == "ceil")
        if self.take(r"count\s+of\b"):
            return self.counted_in_words(start)
        if self.take(r"\("):
            value = self.sum()
            self.expect(r"\s*\)")
            return self.dice(value, start) or value
        if digits := self.take("[0-9]+"):
            count = self.whole_number(digits[0])
            return self.dice(count, start) or Number(count, at=self.since(start))
        return self.dice(1, start) or self.stuck()

    def rounded(self, value: Expression, up: bool) -> Expression:
        """Only a division rounds here, so there may be just one, with nothing but whole numbers added to it."""

        def fractional(of: Expression) -> bool:
            return any(node in self.unrounded for node in walk(of))

        match value:
            case _ if not fractional(value):
                return value
            case Operation("/", left, right) if not fractional(left) and not fractional(right):
                return Operation("rounded up" if up else "/", left, right, at=value.at)
            case Operation("+" | "-", left, right) if not fractional(right):
                return replace(value, left=self.rounded(left, up))
            case Operation("+" | "-", left, right) if not fractional(left):
                return replace(value, right=self.rounded(right, up == (value.operator == "+")))
        self.refuse("Numbers are whole, so floor() and ceil() can round one division, and not a sum of fractions.")

    def dice(self, count: int | Expression, start: int) -> Expression | None:
        written = self.take(r"\s?[dw]([0-9]+|%)|d(f)|d(\(|)")
        if not written:
            return None
        digits = written[1] or ""
        sides: int | Expression
        if written[2]:
            sides = tree.ListOf([Number(face, at=self.since(start)) for face in (-1, 0, 1)], at=self.since(start))
        elif written[3]:
            faces = [self.sum()]
            while self.take(r"\s*,"):
                faces.append(self.sum())
            self.expect(r"\s*\)")
            sides = tree.ListOf(faces, at=self.since(start)) if len(faces) > 1 else faces[0]
        else:
            sides = 100 if digits in ("%", "00") else self.whole_number(digits or "6")
        if sides == 666 and self.digit_dice:
            return self.three_digits(count, start)
        if sides == 66 and not self.digit_dice:
            sides = Number(66, at=self.since(start))
        suffixes: list[tree.Suffix] = []
        while suffix := self.suffix(sides):
            suffixes.append(suffix)
        word = "D66" if (count, sides, suffixes) == (1, 66, []) else ""
        dice = Dice(count, sides, suffixes, word, at=self.since(start))
        if test := self.take(f"cs{_TEST}"):
            return self.counted(dice, _COMPARERS[test[1]], test[2], start)
        return dice

    def three_digits(self, count: int | Expression, start: int) -> Expression:
        at = self.since(start)
        if count != 1 or self.suffix(6):
            self.refuse("d666 is three dice read as digits, and is rolled one at a time.")
        hundreds, tens = (Operation("*", Dice(1, 6, at=at), Number(worth, at=at), at=at) for worth in (100, 10))
        return Operation("+", Operation("+", hundreds, tens, at=at), Dice(1, 6, at=at), at=at)

    def counted(self, dice: Expression, comparer: Comparer, face: str, start: int) -> Expression:
        at = self.since(start)
        test = Operation(comparer, tree.Name("it", at=at), Number(self.whole_number(face), at=at), at=at)
        return tree.Summary("count", Operation("where", dice, test, at=at), at=at)

    def counted_in_words(self, start: int) -> Expression:
        bracket = self.take(r"\s*\(")
        dice = self.unary()
        self.expect(r"\s*where\s+it\s+")
        if short := self.take(r"([0-9]+)([-+])"):
            comparer, face = _COMPARERS[">=" if short[2] == "+" else "<="], short[1]
        else:
            test = self.expect(r"(?:is )?(at least|at most|above|below|is)\s+(-?[0-9]+)")
            comparer, face = _COMPARERS[test[1].lower()], test[2]
        self.expect(r"\s*\)" if bracket else r"(?=\s*(\)|$))")
        return self.counted(dice, comparer, face, start)

    def suffix(self, sides: int | Expression) -> tree.Suffix | None:
        start = self.position
        if found := self.take("|".join(_UNSAYABLE)):
            self.refuse(_UNSAYABLE[found[0].lower()])
        if found := (
            self.take(r"\s*(k)eep\s+(highest|lowest)\s+([0-9]+)|\s*drop\s+(highest|lowest)\s+([0-9]+)")
            or self.take(r"(k)([hl]?)([0-9]*)|d(?=[hl0-9])([hl]?)([0-9]*)")
        ):
            end, count = (found[2] or "h", found[3]) if found[1] else (found[4] or "l", found[5])
            verb, highest = found[1], end[0] in "hH"
            kept = self.whole_number(count or "1")
            return tree.Keep("keep" if verb else "drop", "highest" if highest else "lowest", kept, at=self.since(start))
        if found := self.take(r"\s*-\s*([hl])\b"):
            return tree.Keep("drop", "highest" if found[1] in "hH" else "lowest", 1, at=self.since(start))
        if found := self.take(r"\s*exploding(?:\s+on\s+(-?[0-9]+)\+)?"):
            return tree.Explode(self.whole_number(found[1]) if found[1] else None, at=self.since(start))
        if found := self.take(r"\s*rerolling\s+(up\s+to\s+)?(-?[0-9]+)"):
            return tree.Reroll(self.whole_number(found[2]), bool(found[1]), at=self.since(start))
        # An x before a number multiplies, as in 1d4x10.
        if self.take(r"!|x(?!\s*[0-9(]|\s*d[0-9])"):
            return tree.Explode(self.exploding_face(sides), at=self.since(start))
        if found := self.take(f"ro?{_TEST}"):
            comparer, face = _COMPARERS[found[1]], self.whole_number(found[2])
            if comparer in ("above", "at least"):
                self.refuse("Dice can be rerolled on one face, or on every face up to one, and not on the high faces.")
            return tree.Reroll(face - (comparer == "below"), comparer != "is", at=self.since(start))
        return None

    def exploding_face(self, sides: int | Expression) -> int | None:
        if not (test := self.take(_TEST)):
            return None
        comparer, face = _COMPARERS[test[1]], self.whole_number(test[2])
        if comparer == "is" and face == sides:
            return None
        if comparer not in ("above", "at least"):
            self.refuse("Dice can explode on their top face, or on every face from one upwards, as in !>=9.")
        return face + (comparer == "above")
