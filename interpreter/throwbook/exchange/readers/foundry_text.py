"""Reads the formulas of Foundry VTT, and the rolls and links in its text."""

import re
from collections.abc import Iterator

from throwbook.base.problems import ThrowbookError
from throwbook.exchange.readers.dice_text import formula_in, has_dice, mentions
from throwbook.exchange.tables import Doubt, Link, Piece
from throwbook.syntax.tree import Expression

_BRACKETED = r"(?:[^\]\[]|\[[^\]\[]{0,200}\]){0,500}"
_ENRICHED = re.compile(
    rf"(?:[@&](?P<sort>\w{{1,30}})\[(?P<target>{_BRACKETED})\]|\[\[(?P<roll>{_BRACKETED})\]\])"
    r"(?:\{(?P<label>[^{}]{0,300})\})?"
)
_COMMAND = re.compile(r"\s*(?:/(\w+)\s*)?([^#]*)")
_ROLL_COMMANDS = (None, "r", "roll", "gmr", "gmroll", "br", "broll", "blindroll", "sr", "selfroll", "pr", "publicroll")
_DOCUMENTS = ("UUID", "Compendium", "Embed", "Actor", "Item", "JournalEntry", "Scene", "Macro", "Playlist", "Cards")
_ID = re.compile(r"[A-Za-z0-9]{16}")
_FLAVOUR = re.compile(r"\[[^\]\[]*\]")
_EXPLODING_ON = re.compile(r"d([0-9]{1,9})x([0-9]{1,9})", re.IGNORECASE)


def foundry_formula(text: str) -> Expression:
    """Raises ThrowbookError. In Foundry 1d6x6 explodes on a 6, so an x multiplies only by what no face shows."""

    def spelt_out(found: re.Match[str]) -> str:
        return f"d{found[1]}x={found[2]}" if int(found[2]) <= int(found[1]) else found[0]

    return formula_in(_EXPLODING_ON.sub(spelt_out, _FLAVOUR.sub("", text)).strip(), d66_is_two_dice=False)


def link_to(address: str, label: str) -> Piece:
    """A link to anything but a table is just its name."""
    *path, last = address.partition("#")[0].strip().split(".")
    is_id = bool(_ID.fullmatch(last))
    label = label or ("" if is_id else last)
    is_untyped = path[:1] == ["Compendium"] and len(path) <= 3
    surely = path[-1:] == ["RollTable"] or (is_untyped and "table" in path[-1].lower())
    if surely or is_untyped:
        return Link(last, label, surely_a_table=surely)
    shown = f"(unnamed {' '.join([*path[-1:], last])})"
    return label or Doubt(shown, f"The link to {address[:200]} has no name, and is not to a table")


def enriched(text: str, keeps_labels: bool = True) -> list[Piece]:
    pieces: list[Piece] = []
    start = 0
    for found in _ENRICHED.finditer(text):
        pieces.append(text[start : found.start()])
        start, label = found.end(), found["label"] or ""
        if found["sort"]:
            piece = _reference(found["sort"], found["target"], label, found[0])
            pieces.append(piece._replace(keeps_label=keeps_labels) if isinstance(piece, Link) else piece)
        else:
            pieces += _roll(found["roll"], label, found[0])
    return [piece for piece in (*pieces, text[start:]) if piece]


def without_markup(text: str) -> str:
    def words(found: re.Match[str]) -> str:
        if found["sort"]:
            piece = _reference(found["sort"], found["target"], found["label"] or "", "")
            return piece.label if isinstance(piece, Link) else piece.text if isinstance(piece, Doubt) else str(piece)
        return found["label"] or re.sub(r"^\s*/\w+\s*|#.*|\b\w+=", "", found["roll"])

    return _ENRICHED.sub(words, text)


def _reference(sort: str, target: str, label: str, written: str) -> Piece:
    if sort in ("UUID", "Embed"):
        return link_to(target.partition(" ")[0] if sort == "Embed" else target, label)
    if sort == "RollTable" or sort in _DOCUMENTS:
        return link_to(f"{sort}.{target}", label)
    if label or re.fullmatch(r"[\w '’-]+", target):
        return label or target
    words = " ".join(re.sub(r"[\]\[|:=]", " ", target).split())
    return Doubt(words, f"{written[:100]} belongs to a game system, and only its words are kept")


def _roll(inner: str, label: str, written: str) -> Iterator[Piece]:
    command = _COMMAND.match(inner)
    assert command
    name, formula = command[1] and command[1].lower(), command[2].strip()
    if name in _ROLL_COMMANDS:
        try:
            dice = foundry_formula(formula)
        except ThrowbookError:
            yield Doubt(label or formula, f"{written[:100]} cannot be read as dice, and is kept as text")
        else:
            yield from (f"{label} (", dice, ")") if label else (dice,)
        return
    # Settings such as type=fire read well enough as their values.
    words = " ".join(re.sub(r"\bformat=\w+|\b\w+=(?![0-9])", "", formula).replace("=", " ").split())
    first = next(iter(mentions(words)), None)
    if not label and first and first.dice and has_dice(first.dice) and words.startswith(first.written):
        yield first.dice
        yield Doubt(first.rest, f"{written[:100]} belongs to a game system. Its dice are rolled, and its words kept")
    else:
        yield Doubt(
            label or f"{name} {words}", f"{written[:100]} belongs to a game system, and only its words are kept"
        )
