"""Runs the parse table over a line's shape, to find which builders make its nodes.

A shape is the kind of each token, with a space in front unless it touches the token before. Most lines of a pack
share their shape with others, and so share one plan.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from throwbook.syntax.parse_table import END, Production, Start, parse_table

Shape: TypeAlias = tuple[str, ...]
_Stack: TypeAlias = "tuple[int, _Stack] | tuple[()]"
_Trail: TypeAlias = "tuple[Production | _Reading, _Trail] | tuple[()]"

DICE_WORDS = {"DICE_WORD": "DICE", "D_WORD": "PLAIN_D"}
"""The kinds of dice, such as d20 and D, that can also be names."""
_NAMES_FIRST = ("new", "every", "until", "between")
_LONGEST_SHAPE_KEPT = 100
_TRIES_PER_TOKEN = 10


class Building(NamedTuple):
    builder: str
    operands: Callable[[list[object]], Sequence[object]]
    """Picks them from the line's words, followed by the plan's constants and then by all that has been built."""
    first: int
    last: int
    """The tokens that it spans."""


class Plan(NamedTuple):
    constants: Sequence[str | None]
    buildings: Sequence[Building]
    terminals: dict[int, str]
    """What each token was read as, by its position. A QUALIFIED name has only its first."""


class Stuck(NamedTuple):
    position: int
    """The first token that no reading gets past."""
    acceptable: frozenset[str]


class _Reading(NamedTuple):
    terminal: str
    first: int
    last: int


def plan_for(start: Start, shape: Shape) -> Plan | Stuck:
    return (_kept_plan if len(shape) <= _LONGEST_SHAPE_KEPT else _plan)(start, shape)


def _plan(start: Start, shape: Shape) -> Plan | Stuck:
    """Takes each token's likeliest reading, and goes back to another only when the line gets stuck."""
    table, readings = parse_table(), _Readings(start, shape)
    furthest: tuple[int, _Stack] = (0, (table.first_states[start], ()))
    waiting: list[tuple[_Reading, _Stack, _Trail]] = [(each, furthest[1], ()) for each in reversed(readings.at(0))]
    for _ in range(_TRIES_PER_TOKEN * (len(shape) + 10)):
        if not waiting:
            break
        reading, stack, trail = waiting.pop()
        if fed := _feed(start, reading, stack, trail):
            if reading.terminal == END:
                return _replay(fed[1], len(shape))
            position = reading.last + 1
            if position > furthest[0]:
                furthest = position, fed[0]
            waiting += [(each, *fed) for each in reversed(readings.at(position))]
    position, stack = furthest
    listed = table.actions[stack[0]] if stack else ()
    return Stuck(position, frozenset(t for t in listed if t[0] != "<" and _feed(start, _Reading(t, 0, 0), stack, ())))


_kept_plan = lru_cache(maxsize=2_000)(_plan)


def _feed(start: Start, reading: _Reading, stack: _Stack, trail: _Trail) -> tuple[_Stack, _Trail] | None:
    actions, productions, _, last_states, _ = parse_table()
    terminal = reading.terminal
    while stack and (action := actions[stack[0]].get(terminal)) is not None:
        if action >= 0:
            return (action, stack), (reading, trail)
        production = productions[~action]
        for _ in range(production.length):
            stack = stack and stack[1]
        assert stack
        stack = actions[stack[0]][production.symbol], stack
        if production.length > 1 or not production.passes_one or len(production.kept) != 1:
            trail = production, trail
        if terminal == END and stack[0] == last_states[start]:
            return stack, trail
    return None


def opening_words(start: Start, after: Shape = ()) -> frozenset[str]:
    """The terminals that can begin a line, or follow its first words."""
    stuck = plan_for(start, (*after, "SIGN"))
    return stuck.acceptable if isinstance(stuck, Stuck) else frozenset()


class _Readings:
    """The terminals that each token could be, likeliest first."""

    def __init__(self, start: Start, shape: Shape) -> None:
        self.start, self.shape = start, shape
        self.kinds = [kind.lstrip() for kind in shape]
        self.qualified_to: dict[int, int] = {}
        for colon in range(1, len(shape) - 1):
            if shape[colon] == ":" and _is_word(shape[colon + 1]):
                for first in range(colon - 1, -1, -1):
                    kind = self.kinds[first]
                    if _is_word(kind) or kind in ("NUMBER", "DICE", "PLAIN_D"):
                        self.qualified_to[first] = colon + 1
                    elif kind != "-":
                        break
                    if shape[first] != kind:
                        break

    def at(self, position: int) -> list[_Reading]:
        if position == len(self.kinds):
            return [_Reading(END, position, position)]
        found = [_Reading(terminal, position, position) for terminal in self._terminals(position)]
        if position in self.qualified_to:
            # In `require name:condition` the colon ends a name, and marks no pack.
            rank = len(found) if position and self.kinds[position - 1] == "require" else 0
            found.insert(rank, _Reading("QUALIFIED", position, self.qualified_to[position]))
        return found

    def _terminals(self, position: int) -> tuple[str, ...]:
        kind = self.kinds[position]
        if kind in DICE_WORDS:
            return DICE_WORDS[kind], "NAME"
        if not kind.islower() or self._must_be_keyword(position):
            return (kind,)
        return ("NAME", kind) if kind in _NAMES_FIRST and not self._meant_as_keyword(position) else (kind, "NAME")

    def _must_be_keyword(self, position: int) -> bool:
        """Otherwise a step that lacks its end, such as `refuse "No"`, would pass for a row."""
        if position > 1 or (position and (self.start != "change_line" or self.kinds[0] == "remove")):
            return False
        if self.kinds[position + 1 : position + 2] in ([":"], ["="], ["."], ["SIGN"]) or self.start == "formula":
            return False
        return self.kinds[position] in opening_words(self.start, self.shape[:position])

    def _meant_as_keyword(self, position: int) -> bool:
        """`amend every task`, `between -1 and 1` and `between (a) and b` could also be read with a name."""
        if self.kinds[position] != "between":
            return self.start == "top_line" and position == 1
        first, second, *_ = (*self.shape[position + 1 : position + 3], " ", " ")
        return first == " (" or (first in (" -", " +") and second[0] != " ")


def _is_word(kind: str) -> bool:
    return kind == "NAME" or kind in DICE_WORDS or (kind.islower() and kind[0] != " ")


def _picking(places: Sequence[int]) -> Callable[[list[object]], Sequence[object]]:
    if len(places) > 1:
        return itemgetter(*places)
    return itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


def _replay(trail: _Trail, tokens: int) -> Plan:
    moves: list[Production | _Reading] = []
    while trail:
        moves.append(trail[0])
        trail = trail[1]
    keywords = (move.terminal for move in moves if isinstance(move, _Reading) and move.terminal.islower())
    constants: dict[str | None, int] = {word: n for n, word in enumerate(dict.fromkeys((None, *keywords)), tokens)}
    buildings: list[Building] = []
    stack: list[tuple[list[int], int, int]] = []
    for move in reversed(moves):
        if isinstance(move, _Reading):
            first, last = move.first, move.last
            builder = "qualified" if first < last else ""
            operands = [*range(first, last + 1)] if builder else [constants.get(move.terminal, first)]
        else:
            taken = stack[-move.length :]
            del stack[-move.length :]
            first, last = taken[0][1], taken[-1][2]
            operands, *rest = [[constants[None]] if n is None else taken[n][0] for n in move.kept] or [[]]
            for more in rest:
                operands += more
            builder = "" if move.passes_one and len(operands) == 1 else move.builder
        if builder:
            buildings.append(Building(builder, _picking(operands), first, last))
            operands = [tokens + len(constants) + len(buildings) - 1]
        stack.append((operands, first, last))
    return Plan([*constants], buildings, {move.first: move.terminal for move in moves if isinstance(move, _Reading)})
