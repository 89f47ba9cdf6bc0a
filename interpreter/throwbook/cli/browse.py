"""throwbook list and throwbook show"""

from collections.abc import Iterator, Sequence
from itertools import groupby

import click

from throwbook.api import describe
from throwbook.api.at_hand import packs_at_hand
from throwbook.base.problems import fail
from throwbook.base.words import did_you_mean
from throwbook.cli import completion, opening, options, output
from throwbook.present.text import Line, Span, columns


@click.command("list")
@click.argument("words", nargs=-1, metavar="[WORD]...")
@click.option("--packs", is_flag=True, help="List the bundled packs, and those in this folder.")
@click.option("--presets", is_flag=True, help="List the presets.")
@click.option("--all", "everything", is_flag=True, help="Also list helpers, kinds, presets, values and the rest.")
@options.pack_options
def list_(
    words: Sequence[str],
    packs: bool,
    presets: bool,
    everything: bool,
    rules: Sequence[str],
    overlays: Sequence[str],
    scene: str | None,
) -> None:
    """List the rules, or search them and the presets for every WORD."""
    if packs:
        _list_packs(words)
        return
    ruleset = opening.ruleset_of(rules, overlays, scene)
    notices = ruleset.notices
    if presets:
        among = [each for each in ruleset.definitions if each.sort == "preset"]
    else:
        among = ruleset.definitions if everything or words else [each for each in ruleset.rules() if not each.helper]
    found = [
        {"name": ruleset.name_of(each), "title": each.words, "sort": each.sort, "pack": each.pack}
        for each in describe.search(ruleset, among, words)
    ]
    rows = iter(columns(([each["name"], (each["sort"], "faint"), each["title"]] for each in found), indent="  "))
    lines: list[Line] = []
    for pack, members in groupby(found, key=lambda each: each["pack"]):
        lines += [[(pack, "strong")], *(next(rows) for _ in members), []]
    hint = (
        "`throwbook show NAME` explains one."
        if found
        else "Nothing matches." + did_you_mean(" ".join(words), (each.name for each in among))
    )
    output.answer({"rules": found}, [*lines, [(hint, "faint")]], notices)


def _list_packs(words: Sequence[str]) -> None:
    texts = ((pack, " ".join(each for each in pack if isinstance(each, str)).lower()) for pack in packs_at_hand())
    found = [pack for pack, text in texts if all(word.lower() in text for word in words)]
    rows: list[list[Span]] = [
        [
            pack.label,
            (pack.version, "faint"),
            "(reconstructed) " * (pack.provenance == "reconstructed") + (pack.description or pack.title),
        ]
        for pack in found
    ]
    documents = [{key: value for key, value in pack._asdict().items() if value != ""} for pack in found]
    output.answer({"packs": documents}, columns(rows))


@click.command()
@click.argument("name", shell_complete=completion.definitions)
@click.option("--source", is_flag=True, help="As it is written, with the names that a house rule needs.")
@options.pack_options
def show(name: str, source: bool, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """Show a rule, preset, kind or anything else that the packs define."""
    from throwbook.api import browsing
    from throwbook.present.definition_lines import definition_lines

    ruleset = opening.ruleset_of(rules, overlays, scene)
    notices = ruleset.notices
    found = ruleset.find(name)
    if not found:
        hint = did_you_mean(name, (each.name for each in ruleset.definitions)) or " `throwbook list WORD` searches."
        fail("unknown-name", f"Nothing is called {name}.{hint}")
    packs = [
        word
        for option, names in (("--rules", rules), ("--with", overlays))
        for pack in names
        for word in (option, pack)
    ]
    commands = {each: browsing.command_to_try(ruleset, each, packs) for each in found if each.sort in describe.RULES}

    def document() -> output.Document:
        from throwbook.present.book.reading import prose_text

        first, *also = (
            {
                **browsing.as_data(ruleset, each),
                "prose": prose_text(ruleset, each),
                **({"try": commands[each]} if each in commands else {}),
            }
            for each in found
        )
        return {**first, "also": also}

    def lines() -> Iterator[Line]:
        for index, each in enumerate(found):
            yield from [[]] * bool(index)
            yield from definition_lines(ruleset, each, source)
            if each in commands:
                yield []
                yield [("Try: ", "strong"), commands[each]]
        if not source:
            yield []
            yield [("Add --source to see it as it is written, with the name of each part.", "faint")]

    output.either(document, lines, notices)
