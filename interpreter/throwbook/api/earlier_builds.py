"""The last few builds of this process, and which of them a new one had best start from."""

import os
import threading
from collections.abc import Callable, Mapping, Sequence
from math import inf
from pathlib import Path
from typing import TypeAlias

from throwbook.compile.groundwork import Built
from throwbook.packs.gather import Pack

_Files: TypeAlias = Mapping[tuple[str, str], int]
"""Their sizes, by pack and name."""

_MOST_HELD = 6


class _Held:
    """A build. Most are never built on, so what that needs is worked out only when it is."""

    def __init__(self, files: _Files, finish: Callable[[], Built | None], stored: bool) -> None:
        self.files, self.stored = files, stored
        self._finish: Callable[[], Built | None] | None = finish
        self._built: Built | None = None

    def built(self) -> Built | None:
        if self._finish:
            self._built, self._finish = self._finish(), None
        return self._built


_held: list[_Held] = []
"""The latest comes last."""
_lock = threading.Lock()


def offer(packs: Sequence[Pack], finish: Callable[[], Built | None], stored: bool = False) -> None:
    """`finish` gives None if the build cannot be built on. One that is `stored` came from the cache."""
    with _lock:
        _held.append(_Held(_files(packs), finish, stored))
        del _held[:-_MOST_HELD]


def forget() -> None:
    with _lock:
        _held.clear()


def nearest(packs: Sequence[Pack], ground: Sequence[Pack]) -> Built | None:
    """None if a build of `ground` from the cache would serve as well, since that need not be encoded again."""
    files = _files(packs)
    least = _shared(files, _files(ground))
    with _lock:
        ranked = sorted(
            ((_shared(files, each.files), each.stored, age) for age, each in enumerate(_held)), reverse=True
        )
        for held in [_held[age] for shared, stored, age in ranked if shared + stored > least]:
            _held.remove(held)
            if found := held.built():
                # Earlier states of the same files are of no more use.
                _held[:] = [*(each for each in _held if not _is_outdone(each, held)), held]
                return found
    return None


def _is_outdone(one: _Held, by: _Held) -> bool:
    return not one.stored and one.files.keys() == by.files.keys()


def _files(packs: Sequence[Pack]) -> _Files:
    return {(pack.name, file): len(data) for pack in packs for file, data in pack.files.rules.items()}


def _shared(files: _Files, others: _Files) -> int:
    """A guess at how many bytes need not be worked on."""
    return sum(size if size == others[key] else size // 2 for key, size in files.items() if key in others)


def bundled_throughout(packs: Sequence[Pack]) -> list[Pack]:
    names = {pack.name for pack in packs if pack.location.bundled and pack.manifest and pack.location.draft is None}
    return [pack for pack in packs if pack.name in names and pack.beneath <= names]


def at_rest(packs: Sequence[Pack]) -> list[Pack]:
    """Without the drafts, or else the pack that was last edited, and without what is built on those."""
    own = [pack for pack in packs if not pack.location.bundled or pack.location.draft is not None]
    times = {pack.name: _edited_at(pack) if len(own) > 1 else inf for pack in own}
    moving = {name for name, time in times.items() if time == max(times.values())}
    return [pack for pack in packs if pack.name not in moving and moving.isdisjoint(pack.beneath)]


def _edited_at(pack: Pack) -> float:
    location = pack.location
    if location.draft is not None:
        return inf
    paths = [location.path, *(location.path / Path(file).relative_to(location.label) for file in pack.files.rules)]
    return max((os.path.getmtime(path) for path in paths if os.path.exists(path)), default=inf)
