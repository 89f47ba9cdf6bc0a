"""Turns checked expressions into closures."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from throwbook.base import limits
from throwbook.base.problems import fail
from throwbook.base.tree import At, Node, walk
from throwbook.runtime.dice import physical, total_of
from throwbook.runtime.things import Evaluate, Frame, Missing, Thing, spoken
from throwbook.syntax.printer import dice_text

if TYPE_CHECKING:
    from throwbook.runtime.program import Program

_PLAIN_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "is": operator.eq,
    "is not": operator.ne,
    "at least": operator.ge,
    "at most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}


def within_limit(number: int, at: At) -> int:
    if abs(number) > limits.NUMBER:
        fail("limit", f"This comes to a number past the limit of {limits.NUMBER:,}.", at)
    return number


def weight(root: Any) -> int:
    """How many steps one pass through this counts as. Long texts count for more, since the trace repeats them."""
    nodes = list(walk(root))
    texts = (text for node in nodes for text in (*node.values(), *node.get("rulings", ())) if isinstance(text, str))
    return len(nodes) + sum(len(text) // 100 for text in texts)


class Expressions:
    """Each method is named for the `op` that it compiles."""

    def __init__(self, program: "Program", purpose: str) -> None:
        self.program, self.purpose = program, purpose

    def __call__(self, node: Node) -> Evaluate:
        op: str = node["op"]
        if op in _PLAIN_OPERATORS:
            return self._plain_operation(node)
        compiled: Evaluate = getattr(self, "_" + {"*": "times", "/": "over"}.get(op, op))(node)
        return compiled

    def location(self, target: Node) -> Callable[[Frame], tuple[Thing, str]]:
        """The thing and the key that a `set` writes to."""
        of, key = self(target["of"]), self(target.get("key") or {"op": "constant", "value": target["name"]})
        return lambda frame: (of(frame), key(frame))

    def _constant(self, node: Node) -> Evaluate:
        value = node["value"]
        return lambda frame: value

    def _slot(self, node: Node) -> Evaluate:
        slot = node["slot"]
        if not node.get("optional"):
            return operator.itemgetter(slot)

        def read(frame: Frame) -> Any:
            if frame[slot] is None:
                raise Missing(node["name"], node["at"])
            return frame[slot]

        return read

    def _field(self, node: Node) -> Evaluate:
        of, name = self(node["of"]), node["name"]

        def read(frame: Frame) -> Any:
            value = of(frame).fields[name]
            if value is None:
                raise Missing(name, node["at"], of(frame))
            return value

        return read

    def _entry(self, node: Node, strict: bool = False) -> Evaluate:
        of, key = self(node["of"]), self(node["key"])

        def read(frame: Frame) -> Any:
            keyed, name = of(frame), key(frame)
            value = keyed.fields.get(name)
            if value is None and (strict or keyed.absent is None):
                raise Missing(name, node["at"], keyed)
            return keyed.absent if value is None else value

        return read

    def _item(self, node: Node) -> Evaluate:
        of, key = self(node["of"]), self(node["key"])

        def read(frame: Frame) -> Any:
            items, place = of(frame), key(frame)
            if not 0 < place <= len(items):
                raise Missing(f"{node['text']}, and that list has {len(items)}", node["at"], givable=False)
            return items[place - 1]

        return read

    def _derived(self, node: Node) -> Evaluate:
        of, derived = self(node["of"]), self.program.derived
        key = node["kind"], node["name"]
        return lambda frame: derived[key](frame[0], of(frame))

    def _value(self, node: Node) -> Evaluate:
        formulas, id_ = self.program.formulas, node["id"]
        return lambda frame: formulas[id_](frame[0])

    def _lookup(self, node: Node) -> Evaluate:
        formulas, id_, keys = self.program.formulas, node["id"], [self(key) for key in node["keys"]]
        return lambda frame: formulas[id_](frame[0], *[key(frame) for key in keys])

    def _DMs(self, node: Node) -> Evaluate:
        formulas, id_, enter = self.program.formulas, node["id"], self.program.caller(node["id"], node, self)
        return lambda frame: formulas[id_](enter(frame))

    def _preset(self, node: Node) -> Evaluate:
        def made(frame: Frame) -> Any:
            things = frame[0].made
            if id(node) not in things:
                builder = self.program.builder()
                things[id(node)] = builder.complete(builder.starting_value(node, "", ""))
                frame[0].spend(builder.fields, node["at"])
            return things[id(node)]

        return made

    _blanks = _preset

    def _dice(self, node: Node) -> Evaluate:
        sides, keep, kept, at = node["sides"], node["keep"], node["kept"], node["at"]
        if node["count"]["op"] == "constant":
            return self._pool(max(node["count"]["value"], 0), sides, keep, kept)
        count = self(node["count"])

        def roll(frame: Frame) -> Any:
            number = max(count(frame), 0)
            if number > limits.DICE_COUNT:
                fail("limit", f"This asks for {number:,} dice, past the limit of {limits.DICE_COUNT:,}.", at)
            frame[0].spend(number, at)
            return self._pool(number, sides, keep, kept)(frame)

        return roll

    def _pool(self, count: int, sides: int, keep: str, kept: int) -> Evaluate:
        pool = count, sides, keep, kept
        if not self.program.traced:
            return lambda frame: frame[0].total(pool)
        text, (in_hand, real_sides) = dice_text(*pool), physical(count, sides)
        purpose, simple = f"{text} for {self.purpose}", not keep and sides == real_sides

        def roll(frame: Frame) -> int:
            run = frame[0]
            faces = run.dice.faces(in_hand, real_sides, purpose) if in_hand else []
            run.faces += faces
            run.steps += in_hand
            total = sum(faces) if simple else total_of(faces, sides, keep, kept)
            run.trace.append({"step": "dice", "dice": text, "faces": faces, "total": total})
            if run.steps > limits.STEPS:
                run.spend(0, ())
            return total

        return roll

    def _plain_operation(self, node: Node) -> Evaluate:
        apply, left = _PLAIN_OPERATORS[node["op"]], self(node["left"])
        if node["right"]["op"] == "constant":
            value = node["right"]["value"]
            return lambda frame: apply(left(frame), value)
        right = self(node["right"])
        return lambda frame: apply(left(frame), right(frame))

    def _times(self, node: Node) -> Evaluate:
        left, right = self(node["left"]), self(node["right"])
        return lambda frame: within_limit(left(frame) * right(frame), node["at"])

    def _over(self, node: Node) -> Evaluate:
        left, right = self(node["left"]), self(node["right"])

        def divide(frame: Frame) -> Any:
            whole, parts = left(frame), right(frame)
            return whole // parts if parts else fail("arithmetic", "This divides by 0.", node["at"])

        return divide

    def _and(self, node: Node) -> Evaluate:
        left, right = self(node["left"]), self(node["right"])
        return lambda frame: left(frame) and right(frame)

    def _or(self, node: Node) -> Evaluate:
        left, right = self(node["left"]), self(node["right"])
        return lambda frame: left(frame) or right(frame)

    def _not(self, node: Node) -> Evaluate:
        of = self(node["of"])
        return lambda frame: not of(frame)

    def _negate(self, node: Node) -> Evaluate:
        of = self(node["of"])
        return lambda frame: -of(frame)

    def _choose(self, node: Node) -> Evaluate:
        test, value, otherwise = self(node["test"]), self(node["value"]), self(node["otherwise"])
        return lambda frame: value(frame) if test(frame) else otherwise(frame)

    def _if_given(self, node: Node) -> Evaluate:
        of = self._entry(node["of"], strict=True) if node["of"]["op"] == "entry" else self(node["of"])

        def read(frame: Frame) -> Any:
            try:
                return of(frame)
            except Missing:
                return None

        return read

    def _is_given(self, node: Node) -> Evaluate:
        of = self._if_given(node)
        return lambda frame: of(frame) is not None

    def _otherwise(self, node: Node) -> Evaluate:
        left, right = self._if_given({"of": node["left"]}), self(node["right"])
        return lambda frame: right(frame) if (value := left(frame)) is None else value

    def _rank(self, node: Node) -> Evaluate:
        of, ranks = self(node["of"]), self.program.ranks[node["scale"]]
        return lambda frame: ranks[of(frame)]

    def _shift(self, node: Node) -> Evaluate:
        rank, by, members = self._rank(node), self(node["by"]), self.program.codes[node["scale"]]["members"]
        return lambda frame: members[min(max(rank(frame) + by(frame), 1), len(members)) - 1]

    def _outcome(self, node: Node) -> Evaluate:
        of = self(node["of"])
        return lambda frame: value.lower() if isinstance(value := of(frame), str) else value

    def _member(self, node: Node) -> Evaluate:
        of, members = self(node["of"]), self.program.spellings[node["scale"]]
        return lambda frame: members[of(frame).lower()]

    def _case(self, node: Node) -> Evaluate:
        slot, names = node["slot"], node["names"]
        return lambda frame: names[frame[slot]]

    def _words(self, node: Node) -> Evaluate:
        of = self(node["of"])
        return lambda frame: spoken(of(frame))

    def _text(self, node: Node) -> Evaluate:
        parts, at = [self(part) for part in node["parts"]], node["at"]

        def join(frame: Frame) -> str:
            text = ""
            for part in parts:
                text += part(frame)
                if len(text) > limits.TEXT_LENGTH:
                    fail("limit", f"This text grows past the limit of {limits.TEXT_LENGTH:,} characters.", at)
            frame[0].spend(len(text) // 20, at)
            return text

        return join

    def _list(self, node: Node) -> Evaluate:
        items = [self(item) for item in node["items"]]
        return lambda frame: tuple([item(frame) for item in items])

    def _through(self, node: Node, inner: Node, filters: bool) -> Evaluate:
        of, slot, apply, cost = self(node["of"]), node["slot"], self(inner), weight(inner)

        def through(frame: Frame) -> tuple[Any, ...]:
            items, found = of(frame), []
            frame[0].spend(len(items) * cost, ())
            for frame[slot] in items:
                value = apply(frame)
                if value or not filters:
                    found.append(frame[slot] if filters else value)
            return tuple(found)

        return through

    def _where(self, node: Node) -> Evaluate:
        return self._through(node, node["test"], filters=True)

    def _each(self, node: Node) -> Evaluate:
        return self._through(node, node["value"], filters=False)

    def _paid_for(self, node: Node) -> Evaluate:
        """The list that a summary goes through."""
        of = self(node["of"])

        def read(frame: Frame) -> Any:
            items = of(frame)
            frame[0].spend(len(items.fields if isinstance(items, Thing) else items) // 10, node["at"])
            return items

        return read

    def _count(self, node: Node) -> Evaluate:
        of = self._paid_for(node)

        def count(frame: Frame) -> int:
            items = of(frame)
            return sum(each is not None for each in items.fields.values()) if isinstance(items, Thing) else len(items)

        return count

    def _sum(self, node: Node) -> Evaluate:
        of = self._paid_for(node)
        return lambda frame: within_limit(sum(of(frame)), node["at"])

    def _first(self, node: Node, pick: Callable[[Any], Any] = operator.itemgetter(0), empty: Any = None) -> Evaluate:
        of = self._paid_for(node)

        def first(frame: Frame) -> Any:
            items = of(frame)
            if not items and empty is None:
                raise Missing(f"the {node['text']}, and that list is empty", node["at"], givable=False)
            return pick(items) if items else empty

        return first

    def _highest(self, node: Node) -> Evaluate:
        best = max if node["op"] == "highest" else min
        if not node["scale"]:
            return self._first(node, best, 0)
        ranks = self.program.ranks[node["scale"]]
        return self._first(node, lambda items: best(items, key=ranks.__getitem__))

    _lowest = _highest
