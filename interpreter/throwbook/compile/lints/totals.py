"""Which numbers an expression can come to, whatever the inputs and the dice."""

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from throwbook.base.tree import Node, bounds, walk

Span = tuple[float, float]

_MOST_SPANS = 400
_D66 = [(tens * 10 + 1, tens * 10 + 6) for tens in range(1, 7)]


class Totals(NamedTuple):
    spans: list[Span]
    """In order, and apart from each other."""
    exact: bool = True
    """If not, the spans also hold numbers that cannot come up."""

    @property
    def low(self) -> float:
        return self.spans[0][0]

    @property
    def high(self) -> float:
        return self.spans[-1][1]

    def blurred(self) -> "Totals":
        return Totals([(self.low, self.high)], exact=False)

    def plus(self, other: "Totals") -> "Totals":
        if len(self.spans) * len(other.spans) > _MOST_SPANS * 10:
            return self.blurred().plus(other.blurred())
        return joined(((a + c, b + d) for a, b in self.spans for c, d in other.spans), self.exact and other.exact)

    def either(self, other: "Totals") -> "Totals":
        return joined([*self.spans, *other.spans], self.exact and other.exact)

    def negated(self) -> "Totals":
        return Totals([(-high, -low) for low, high in reversed(self.spans)], self.exact)

    def numbers(self) -> list[int] | None:
        """Each one, if there are few."""
        if sum(high - low + 1 for low, high in self.spans) > _MOST_SPANS:
            return None
        return [number for low, high in self.spans for number in range(int(low), int(high) + 1)]


ANY = Totals([(-math.inf, math.inf)])
ZERO = Totals([(0, 0)])
_VAGUE = ANY.blurred()


def merged(spans: Iterable[Span]) -> list[Span]:
    found: list[Span] = []
    for low, high in sorted(spans):
        if found and low <= found[-1][1] + 1:
            found[-1] = found[-1][0], max(high, found[-1][1])
        else:
            found.append((low, high))
    return found


def joined(spans: Iterable[Span], exact: bool = True) -> Totals:
    found = Totals(merged(spans), exact)
    if any(1e15 < abs(end) < math.inf for end in (found.low, found.high)):
        return _VAGUE
    return found if len(found.spans) <= _MOST_SPANS else found.blurred()


def common(first: list[Span], second: list[Span]) -> list[Span]:
    found, left, right = [], 0, 0
    while left < len(first) and right < len(second):
        low, high = max(first[left][0], second[right][0]), min(first[left][1], second[right][1])
        if low <= high:
            found.append((low, high))
        left, right = (left + 1, right) if first[left][1] < second[right][1] else (left, right + 1)
    return found


class Reckoner:
    def __init__(self, codes: Mapping[str, Node]) -> None:
        self.codes = codes
        self._named: dict[str, Totals] = {}
        self._lets: dict[int, Totals] = {}

    def enter(self, steps: list[Node]) -> None:
        """Learns the rule's `let` names that are never set again."""
        self._lets = {}
        inner = [node for node in walk(steps) if "do" in node]
        changed = {step["target"].get("slot") for step in inner if step["do"] == "set"}
        for step in inner:
            if step["do"] == "let":
                self._lets[step["slot"]] = _VAGUE if step["slot"] in changed else self.of(step["value"])

    def modifiers(self, holder: Node) -> Totals:
        total = ZERO
        for modifier in holder["DMs"]:
            value = self.of(modifier["value"])
            total = total.plus(value.either(ZERO) if "test" in modifier else value)
        low, high = bounds(holder.get("limit", {}))
        return joined(((min(max(a, low), high), min(max(b, low), high)) for a, b in total.spans), total.exact)

    def of(self, node: Node) -> Totals:
        match node["op"]:
            case "constant" if isinstance(node["value"], int):
                return Totals([(node["value"], node["value"])])
            case "slot" if node["slot"] in self._lets:
                return self._lets[node["slot"]]
            case "slot" | "field" | "entry" if all(isinstance(end, (int, float)) for end in bounds(node)):
                return Totals([bounds(node)], exact="name" in node or "of" in node)
            case "dice":
                return self._dice(node)
            case "+":
                return self.of(node["left"]).plus(self.of(node["right"]))
            case "-":
                return self.of(node["left"]).plus(self.of(node["right"]).negated())
            case "*" | "/":
                return _product(node["op"], self.of(node["left"]), self.of(node["right"]))
            case "negate":
                return self.of(node["of"]).negated()
            case "otherwise":
                return self.of(node["left"]).either(self.of(node["right"]))
            case "choose":
                return self.of(node["value"]).either(self.of(node["otherwise"]))
            case "highest" | "lowest" if node["of"]["op"] == "list":
                items = [self.of(item) for item in node["of"]["items"]]
                best = max if node["op"] == "highest" else min
                return Totals([(best(item.low for item in items), best(item.high for item in items))], exact=False)
            case "value" | "lookup" | "DMs":
                return self._definition(node)
        return _VAGUE

    def _definition(self, node: Node) -> Totals:
        if node["id"] not in self._named:
            code, lets, self._lets = self.codes[node["id"]], self._lets, {}
            if node["op"] == "lookup":
                cells = [self.of(cell["value"]) for cell in code["cells"]] or [_VAGUE]
                found = joined((span for cell in cells for span in cell.spans), all(cell.exact for cell in cells))
            else:
                found = self.modifiers(code) if node["op"] == "DMs" else self.of(code["value"])
            self._named[node["id"]], self._lets = found, lets
        return self._named[node["id"]]

    def _dice(self, node: Node) -> Totals:
        count = self.of(node["count"])
        fewest, most = max(count.low, 0), max(count.high, 0)
        if node["keep"]:
            fewest, most = min(fewest, node["kept"]), min(most, node["kept"])
        if node["sides"] == 66:
            return Totals(list(_D66)) if fewest == most == 1 else Totals([(11 * fewest, 66 * most)], exact=False)
        return Totals([(fewest, most * node["sides"])], exact=count.exact and len(count.spans) == 1)


def _product(operator: str, left: Totals, right: Totals) -> Totals:
    lefts, rights = left.numbers(), right.numbers()
    if (
        lefts is None
        or rights is None
        or len(lefts) * len(rights) > _MOST_SPANS * 10
        or (operator == "/" and 0 in rights)
    ):
        return _VAGUE
    values = (a * b if operator == "*" else a // b for a in lefts for b in rights)
    return joined(((value, value) for value in values), left.exact and right.exact)
