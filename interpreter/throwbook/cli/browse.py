"""throwbook list and throwbook show"""

import shlex
from collections.abc import Sequence
from itertools import groupby

import click

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset
from throwbook.api.testing import example_inputs, flattened
from throwbook.base.problems import ThrowbookError, did_you_mean, fail
from throwbook.base.tree import RULES, Node, heading, walk
from throwbook.cli import completion, options, output
from throwbook.packs.examples import examples_of
from throwbook.packs.gather import available
from throwbook.present.definition_lines import definition_lines, results_of
from throwbook.present.text import Line, Span, columns
from throwbook.syntax import printer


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
    ruleset, _, notices = options.table(rules, overlays, scene, with_things=False)
    if presets:
        among = [each for each in ruleset.definitions if each["is"] == "preset"]
    else:
        among = (
            ruleset.definitions
            if everything or words
            else [each for each in ruleset.rules() if not describe.is_helper(each)]
        )
    found = [
        {"name": ruleset.name_of(each), "title": heading(each), "sort": each["is"], "pack": each["pack"]}
        for each in describe.search(ruleset, among, words)
    ]
    rows = iter(columns(([each["name"], (each["sort"], "faint"), each["title"]] for each in found), indent="  "))
    lines: list[Line] = []
    for pack, members in groupby(found, key=lambda each: each["pack"]):
        lines += [[(pack, "strong")], *(next(rows) for _ in members), []]
    hint = (
        "`throwbook show NAME` explains one."
        if found
        else "Nothing matches." + did_you_mean(" ".join(words), (each["name"] for each in among))
    )
    output.answer({"rules": found}, [*lines, [(hint, "faint")]], notices)


def _list_packs(words: Sequence[str]) -> None:
    found = [
        pack for pack in available() if all(word.lower() in " ".join(map(str, pack.values())).lower() for word in words)
    ]
    rows: list[list[Span]] = [
        [
            pack["label"],
            (pack.get("version", ""), "faint"),
            ("(reconstructed) " if pack.get("provenance") == "reconstructed" else "")
            + str(pack.get("description") or pack.get("title", "")),
        ]
        for pack in found
    ]
    output.answer({"packs": found}, columns(rows))


@click.command()
@click.argument("name", shell_complete=completion.definitions)
@options.pack_options
def show(name: str, rules: Sequence[str], overlays: Sequence[str], scene: str | None) -> None:
    """Show a rule, preset, kind or anything else that the packs define."""
    ruleset, _, notices = options.table(rules, overlays, scene, with_things=False)
    found = ruleset.find(name)
    if not found:
        hint = did_you_mean(name, (each["name"] for each in ruleset.definitions)) or " `throwbook list WORD` searches."
        fail("unknown-name", f"Nothing is called {name}.{hint}")
    packs = [
        word
        for option, names in (("--rules", rules), ("--with", overlays))
        for pack in names
        for word in (option, pack)
    ]
    lines: list[Line] = []
    documents = []
    for definition in found:
        documents.append(_document(ruleset, definition))
        lines += [*[[]] * bool(lines), *definition_lines(ruleset, definition)]
        if definition["is"] in RULES:
            documents[-1]["try"] = shlex.join(
                ["throwbook", "roll", ruleset.name_of(definition), *_sample(ruleset, definition), *packs]
            )
            lines += [[], [("Try: ", "strong"), documents[-1]["try"]]]
    output.answer({**documents[0], "also": documents[1:]}, lines, notices)


def _document(ruleset: Ruleset, definition: Node) -> Node:
    _, file, line, _ = definition["at"]
    parts = list(walk(definition))
    document = {
        "name": definition["name"],
        "title": heading(definition),
        "sort": definition["is"],
        "pack": definition["pack"],
        "file": file,
        "line": line,
        "text": printer.as_text(definition),
        "notes": [note for part in parts for note in part.get("notes", ())],
        "changes": [
            {"line": printer.line(part), "pack": part["changed_by"][0]} for part in parts if "changed_by" in part
        ],
    }
    if definition["is"] in RULES:
        document["results"] = results_of(ruleset, definition)
        document["inputs"] = [
            {
                "name": each["name"],
                "required": describe.is_required(ruleset, each),
                "choices": describe.choices(ruleset, each),
            }
            for each in ruleset.codes[definition["id"]]["inputs"]
        ]
    if chances := ruleset.row_chances(definition):
        rows = zip((part for part in definition["body"] if part["is"] == "row"), chances, strict=True)
        document["rows"] = [
            {"range": printer.range_text(row["range"]), "name": row["name"], "chance": str(chance)}
            for row, chance in rows
        ]
    return document


def _sample(ruleset: Ruleset, rule: Node) -> list[str]:
    """The inputs of the rule's first worked example, which are known to roll, or else a guess."""
    try:
        for example in examples_of(ruleset.names.packs[rule["pack"]]):
            plain = example.data.keys().isdisjoint(("refused", "with"))
            if plain and example.data["roll"].lower() == rule["name"].lower():
                return [
                    f"{path}={','.join(map(str, value)) if isinstance(value, list) else value}"
                    for path, value in flattened(example_inputs(example))
                ]
    except ThrowbookError:
        pass
    return list(describe.sample_inputs(ruleset, ruleset.codes[rule["id"]]["inputs"]))
