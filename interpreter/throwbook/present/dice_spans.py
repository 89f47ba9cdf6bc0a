"""The faces of a throw, marked so that a player can follow them without colour."""

from collections.abc import Sequence

from throwbook.present.text import Span
from throwbook.runtime.trace import DiceStep, Face, Step

_COUNT_MARKS = "*#^~"


def pools_in(working: Sequence[Step]) -> list[DiceStep]:
    return [entry for entry in working if entry["step"] == "dice"]


def standing(pool: DiceStep) -> list[int]:
    """The faces that count."""
    if "pool" not in pool:
        return pool["faces"]
    return [die["face"] for die in pool["pool"] if die["fate"] in ("kept", "exploded")]


def is_plain_sum(pool: DiceStep) -> bool:
    return "pool" not in pool and all(face >= 0 for face in pool["faces"])


def face_spans(pools: Sequence[DiceStep]) -> list[Span]:
    """As in `3+4`, `6! 2 [1 dropped]` or `6* 5* 2 (* 2 where it is at least 5)`."""
    spans: list[Span] = []
    for pool in pools:
        spans += [*[", "] * bool(spans), (_faces(pool) or "no dice", "dice"), *_key(pool)]
    return spans


def _mark(index: int) -> str:
    return _COUNT_MARKS[index] if index < len(_COUNT_MARKS) else f"({index + 1})"


def _faces(pool: DiceStep) -> str:
    if "pool" not in pool:
        return ("+" if is_plain_sum(pool) else " ").join(map(str, pool["faces"]))
    counted = [set(count["faces"]) for count in pool.get("counts", ())]

    def marked(die: Face) -> str:
        face, fate = die["face"], die["fate"]
        if fate in ("dropped", "rerolled"):
            return f"[{face} {fate}]"
        marks = (_mark(index) for index, faces in enumerate(counted) if face in faces)
        return f"{face}{'!' * (fate == 'exploded')}{''.join(marks)}"

    return " ".join(map(marked, pool["pool"]))


def _key(pool: DiceStep) -> list[Span]:
    keys = ["! exploded"] if any(die["fate"] == "exploded" for die in pool.get("pool", ())) else []
    for index, count in enumerate(pool.get("counts", ())):
        many = f"{_mark(index)} {len(count['faces'])}" if count["faces"] else "none"
        keys.append(f"{many} where {count['condition']}")
    return [(f" ({'; '.join(keys)})", "faint")] if keys else []
