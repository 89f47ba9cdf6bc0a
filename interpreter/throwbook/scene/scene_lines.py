"""A scene's things and its log, for a terminal or as Markdown."""

from collections.abc import Iterator, Sequence

from throwbook.present.text import Line, Span, columns, markdown_block, markdown_text
from throwbook.scene.entries import Entry
from throwbook.scene.glance import Card


def card_lines(cards: Sequence[Card]) -> list[Line]:
    rows: list[list[Span]] = []
    for card in cards:
        facts = [", ".join([*card["glance"], *card["details"]]), *card["holds"]]
        title = f"{card['own_title']} ({card['title']})" if card["own_title"] else card["title"]
        rows.append([(card["name"], "strong"), (title, "faint"), "; ".join(filter(None, facts))])
    return columns(rows)


def _context(entries: Sequence[Entry]) -> Iterator[tuple[Entry, list[str]]]:
    """Each entry, with its packs if they differ from those of the entry before."""
    packs = None
    for entry in entries:
        news = [f"Packs: {', '.join(map(str, entry['packs']))}", *map(str, entry.get("notices") or ())]
        yield entry, news if entry["packs"] != packs else []
        packs = entry["packs"]


def _when(entry: Entry) -> str:
    return entry["time"][:16].replace("T", " ")


def log_lines(entries: Sequence[Entry]) -> Iterator[Line]:
    for entry, news in _context(entries):
        yield from ([(text, "faint")] for text in news)
        yield [(f"{entry['number']:4}  {_when(entry)}  ", "faint"), (entry["summary"], "strong")]
        if "account" in entry:
            yield [(f"        {entry['account']}", "faint")]
        yield from ([f"        {line}"] for line in entry["lines"])


def log_markdown(entries: Sequence[Entry], title: str) -> list[str]:
    lines = [f"# {markdown_text(title)}"]
    for entry, news in _context(entries):
        lines += [line for text in news for line in ("", f"*{markdown_text(text)}*")]
        lines += ["", f"**{entry['number']}. {markdown_text(entry['summary'])}** ({markdown_text(_when(entry))})"]
        if "account" in entry:
            lines += ["", markdown_text(str(entry["account"]))]
        if entry["lines"]:
            lines += ["", markdown_text(str(entry["lines"][0]))]
        if entry["lines"][1:]:
            lines += ["", *markdown_block(map(str, entry["lines"][1:]))]
    return lines
