"""How an amendment names the parts of a definition, and where a new part goes."""

from collections.abc import Iterator

from throwbook.base.tree import Node, bounds
from throwbook.syntax.printer import cell_key, range_text

Trail = list[Node]
"""A definition, the blocks inside one another below it, and last the part itself."""

SORTS = {
    **{sort: sort for sort in ("given", "field", "show", "let", "require", "step", "on", "row", "member", "cell")},
    "dm": "DM",
    "dms": "DMs",
    "input": "given",
}
"""The words that may follow `remove` or `add to`."""

DECLARATIONS = ("given", "helper")
THROWING = ("throw", "roll", "DM", "include", "limit")
_ONE_OF_A_KIND = ("throw", "roll", "limit", "helper", "result")
_ANY_DEPTH = ("let", "require", "step")


def key(part: Node) -> tuple[str, str] | None:
    """A part's sort and name, if it has what an amendment needs to pick it out."""
    tag = part["is"]
    if tag in _ONE_OF_A_KIND:
        return tag, tag
    if tag == "include":
        return "DMs", part["call"]["name"].lower()
    if tag == "cell":
        return tag, ", ".join(filter(None, (cell_key(part), part.get("column")))).lower()
    if tag in ("each", "pick") or "name" not in part:
        return None
    return "field" if tag == "setting" else tag, part["name"].lower()


def label(part: Node) -> str:
    sort, name = key(part) or ("line", "")
    if sort == "row":
        return f"row {range_text(part['range'])} {part['name']}"
    return f"the {sort}" if name in (sort, "") else f"{sort} {part.get('name', name)}"


def trails(parent: Node, above: Trail | None = None) -> Iterator[Trail]:
    """The way to each part that can be picked out."""
    here = [*(above or ()), parent]
    for part in parent.get("body", ()):
        if key(part) and (above is None or part["is"] in _ANY_DEPTH):
            yield [*here, part]
        if "body" in part:
            yield from trails(part, here)


def pick_rows(rows: list[Trail], name: str, numbers: Node | None, may_rename: bool) -> list[Trail]:
    """By name; among rows that share the name, by range; and by range alone to give a row another name."""
    named = [trail for trail in rows if trail[-1]["name"].lower() == name]
    if numbers is None:
        return named
    low, high = bounds(numbers)
    exact = [trail for trail in rows if bounds(trail[-1]["range"]) == (low, high)]
    touching = [
        trail for trail in named if bounds(trail[-1]["range"])[0] <= high and low <= bounds(trail[-1]["range"])[1]
    ]
    same = [trail for trail in exact if trail[-1]["name"].lower() == name]
    return same or touching or (exact if may_rename or not name else []) or (named if may_rename else [])


def index_of(part: Node, body: list[Node]) -> int:
    return next(index for index, each in enumerate(body) if each is part)


def place_for(part: Node, body: list[Node]) -> int:
    tag = part["is"]

    def after_last(*tags: str) -> int:
        return max((index + 1 for index, each in enumerate(body) if each["is"] in tags), default=0)

    if tag in DECLARATIONS:
        return after_last(*DECLARATIONS)
    if tag in ("let", "require"):
        opening = (*DECLARATIONS, "let", "require")
        return next((index for index, each in enumerate(body) if each["is"] not in opening), len(body))
    if tag in THROWING:
        return after_last(*DECLARATIONS, *THROWING)
    if tag == "row":
        rows = [(index, bounds(each["range"])) for index, each in enumerate(body) if each["is"] == "row"]
        later = (index for index, numbers in rows if numbers > bounds(part["range"]))
        return next(later, after_last("row", *THROWING))
    if tag == "on":
        return after_last("on", *THROWING)
    return end_of(body)


def end_of(body: list[Node]) -> int:
    """Nothing runs after a `result`, so new steps go before it."""
    return len(body) - bool(body and body[-1]["is"] == "result")
