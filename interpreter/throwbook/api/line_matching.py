"""Finds the lines that two versions share, in time that grows little faster than their length."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher

_SEARCHED_IN_FULL = 2_500
"""Up to this many pairs of lines, every pair is tried."""
_ROUNDS = 4


def shared_lines(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The place of each in both versions, in order."""

    def between(was: range, now: range, rounds: int) -> Iterator[tuple[int, int]]:
        while was and now and old[was[0]] == new[now[0]]:
            yield was[0], now[0]
            was, now = was[1:], now[1:]
        tail = 0
        while tail < min(len(was), len(now)) and old[was[-1 - tail]] == new[now[-1 - tail]]:
            tail += 1
        last = zip(was[len(was) - tail :], now[len(now) - tail :], strict=True)
        was, now = was[: len(was) - tail], now[: len(now) - tail]
        left, right = old[was.start : was.stop], new[now.start : now.stop]
        if 1 < len(was) * len(now) <= _SEARCHED_IN_FULL:
            for start, other, size in SequenceMatcher(None, left, right).get_matching_blocks():
                yield from zip(was[start : start + size], now[other : other + size], strict=True)
        elif rounds and len(was) * len(now) > 1 and (anchors := _anchors(left, right)):
            before = after = 0
            for start, other in anchors:
                yield from between(was[before:start], now[after:other], rounds - 1)
                yield was[start], now[other]
                before, after = start + 1, other + 1
            yield from between(was[before:], now[after:], rounds - 1)
        yield from last

    return between(range(len(old)), range(len(new)), _ROUNDS)


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """The most lines that come once in each version and keep their order."""
    in_old, in_new, places = Counter(old), Counter(new), {line: place for place, line in enumerate(new)}
    pairs = [(place, places[line]) for place, line in enumerate(old) if in_old[line] == in_new[line] == 1]
    ends: list[int] = []
    lengths = []
    for _, place in pairs:
        lengths.append(length := bisect_left(ends, place))
        ends[length : length + 1] = [place]
    found: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(ends) - 1 - len(found):
            found.append(pair)
    return found[::-1]
