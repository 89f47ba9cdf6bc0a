"""Writes dice as Foundry VTT rolls them."""

from collections.abc import Collection
from typing import assert_never

from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.packs.names import Namespace
from throwbook.syntax import tree
from throwbook.syntax.tree import Dice, Expression, Name, Number, Operation, Summary

_SIGNS = {"is": "=", "at least": ">=", "at most": "<=", "above": ">", "below": "<"}
_FUDGE = [-1, 0, 1]


class Formulas:
    """Each method gives empty text for what Foundry cannot roll."""

    def __init__(self, ruleset: Ruleset) -> None:
        self._ruleset = ruleset
        self._values: dict[tree.Value, str] = {}

    def of(self, node: Expression, own_names: Collection[str]) -> str:
        """`own_names` are the rule's inputs and the like, in lower case, which only a roll can know."""
        text = self._written(node, own_names)
        return text if len(text) <= limits.NOTATION_LENGTH else ""

    def term(self, node: Expression, own_names: Collection[str]) -> str:
        """In brackets, unless it is all one piece."""
        text = self.of(node, own_names)
        return f"({text})" if " " in text or text.startswith("-") else text

    def _written(self, node: Expression, own_names: Collection[str]) -> str:
        match node:
            case Number():
                return str(node.value)
            case Name():
                return "" if node.name.lower() in own_names else self._value(node)
            case Dice():
                if node.word.lower() in own_names:
                    return ""
                if node.word and isinstance(self._defined("rule", Name(node.word, at=node.at)), tree.Value):
                    return self._value(Name(node.word, at=node.at))
                return self._dice(node, own_names)
            case tree.Negate():
                return (inner := self.term(node.of, own_names)) and f"-{inner}"
            case Operation():
                return self._operation(node, own_names)
            case Summary():
                return self._summary(node, own_names)
            case (
                tree.Flag() | tree.Text() | tree.Dot() | tree.Index() | tree.Call() | tree.ListOf() | tree.Not()
                | tree.IsGiven() | tree.Between() | tree.Choose() | tree.New() | tree.Every()
            ):  # fmt: skip
                return ""
        assert_never(node)

    def _defined(self, namespace: Namespace, name: Name) -> tree.Definition | None:
        found = self._ruleset.names.candidates(namespace, name.name, name.at.pack)
        return self._ruleset.written(found[0]).definition if found and not found[0].removed_by else None

    def _value(self, name: Name) -> str:
        value = self._defined("rule", name)
        if not isinstance(value, tree.Value):
            return ""
        if value not in self._values:
            self._values[value] = ""
            self._values[value] = self.of(value.value, ())
        return self._values[value]

    def _operation(self, node: Operation, own_names: Collection[str]) -> str:
        left = (self.of if node.operator in ("+", "-") else self.term)(node.left, own_names)
        right = left and self.term(node.right, own_names)
        if right and node.operator in ("+", "-", "*"):
            return f"{left} {node.operator} {right}"
        if right and node.operator in ("/", "rounded up"):
            return f"{'floor' if node.operator == '/' else 'ceil'}({left} / {right})"
        return ""

    def _summary(self, node: Summary, own_names: Collection[str]) -> str:
        match node.summary, node.of:
            case "count", Operation("where", Dice() as dice, Operation(test, Name("it"), Number(face))):
                ending = f"cs{_SIGNS[test]}{face}" if test in _SIGNS and face >= 0 else ""
            case "highest" | "best" | "lowest" | "worst", Dice() as dice:
                ending = "kh1" if node.summary in ("highest", "best") else "kl1"
            case _:
                return ""
        pool = self.of(dice, own_names)
        return pool + ending if pool and ending and " " not in pool and not dice.word else ""

    def _dice(self, dice: Dice, own_names: Collection[str]) -> str:
        count = str(dice.count) if isinstance(dice.count, int) else self._figure(dice.count, own_names)
        if dice.sides == 66:
            return f"{count}d6 * 10 + {count}d6" if count.isdecimal() and not dice.suffixes else ""
        sides = str(dice.sides) if isinstance(dice.sides, int) else self._sides(dice.sides, own_names)
        suffixes = "".join(map(_suffix, dice.suffixes))
        return f"{count}d{sides}{suffixes}" if count and sides and "-" not in suffixes else ""

    def _figure(self, node: Expression, own_names: Collection[str]) -> str:
        text = self.of(node, own_names)
        return text if text.isdecimal() or not text else f"({text})"

    def _sides(self, sides: Expression, own_names: Collection[str]) -> str:
        if isinstance(sides, tree.ListOf):
            faces = [face.value if isinstance(face, Number) else 2 for face in sides.items]
        elif isinstance(sides, Name) and isinstance(die := self._defined("die", sides), tree.Die):
            faces = list(die.faces) if sides.name.lower() not in own_names else []
        else:
            return self._figure(sides, own_names)
        return "F" if faces and sorted(faces) == sorted(_FUDGE * (len(faces) // 3)) else ""


def _suffix(suffix: tree.Suffix) -> str:
    match suffix:
        case tree.Keep():
            return f"{suffix.verb[0]}{suffix.end[0]}{suffix.count}"
        case tree.Explode():
            return "x" if suffix.on is None else f"x>={suffix.on}"
        case tree.Reroll():
            return f"r{'<=' * suffix.up_to}{suffix.face}"
    assert_never(suffix)
