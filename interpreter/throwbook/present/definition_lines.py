"""Definitions, and changes to them, in rulebook form."""

from collections.abc import Iterator, Sequence

from throwbook.api import describe
from throwbook.api.comparing import Change
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import listed
from throwbook.base.tree import RULES, Node, heading
from throwbook.compile.compiler import outcomes
from throwbook.present.odds_lines import percent
from throwbook.present.text import Line, Span, columns
from throwbook.syntax import printer

_CONTEXT = 2


def changer(printed: printer.Printed) -> str:
    """The pack that changed this line, if one did."""
    if printed.part["is"] == "scale" and not printed.note:
        marked = (part["changed_by"][0] for part in (printed.part, *printed.part["body"]) if "changed_by" in part)
        return ", ".join(dict.fromkeys(marked))
    return "" if printed.note else str(printed.part.get("changed_by", [""])[0])


def chances_by_row(ruleset: Ruleset, definition: Node) -> dict[int, str]:
    rows = (part for part in definition.get("body", ()) if part["is"] == "row")
    return {id(row): percent(chance) for row, chance in zip(rows, ruleset.row_chances(definition) or (), strict=False)}


def results_of(ruleset: Ruleset, definition: Node) -> list[str]:
    sort = ruleset.codes[definition["id"]]["type"][0]
    plain = {"number": ["a number"], "flag": ["yes", "no"], "text": ["text"], "mixed": ["another value"]}.get(sort, [])
    return [*outcomes(definition["id"], ruleset.codes), *plain]


def definition_lines(ruleset: Ruleset, definition: Node) -> Iterator[Line]:
    _, file, line, _ = definition["at"]
    yield [(heading(definition), "strong"), (f"  {definition['is']} in {definition['pack']}, {file}:{line}", "faint")]
    yield []
    chances = chances_by_row(ruleset, definition)
    for printed in printer.lines(definition):
        chance = "" if printed.note else chances.get(id(printed.part), "")
        spans: list[Span] = [(f"{chance:>7} ", "dice")] if chances else ["  "]
        spans.append((str(printed), "faint") if printed.note else str(printed))
        yield [*spans, (f"  [{changer(printed)}]", "changed")] if changer(printed) else spans
    for part in definition.get("removed", ()):
        yield ["    ", (f"removed: {printer.line(part)}  [{part['removed_by'][0]}]", "changed")]
    if chances and any(part["is"] in ("DM", "include") for part in definition["body"]):
        yield [("The chances leave out the DMs that depend on inputs.", "faint")]
    if definition["is"] in RULES:
        yield from _usage(ruleset, definition)
    elif definition["is"] == "kind" and (presets := describe.presets_of(ruleset, definition["id"])):
        yield []
        yield [("Presets: ", "strong"), ", ".join(map(ruleset.name_of, presets))]


def _usage(ruleset: Ruleset, rule: Node) -> Iterator[Line]:
    code = ruleset.codes[rule["id"]]
    rows: list[list[Span]] = []
    for declared in code["inputs"]:
        options = describe.choices(ruleset, declared)
        sort, id_, many, _ = declared["type"]
        takes = (
            listed(options, most=6)
            if options
            else "a number" + printer.bounds_text(declared)
            if sort == "number"
            else ""
        )
        if sort == "kind":
            fields = f"fields as in `show {ruleset.names.definitions[id_]['name']}`"
            takes = "a list, or a number for that many" if many else f"{takes}; {fields}" if takes else fields
        needed = ("needed", "warn") if describe.is_required(ruleset, declared) else ("optional", "faint")
        rows.append([declared["name"], needed, takes or "text"])
    if rows:
        yield from ([], [("Inputs", "strong")], *columns(rows, indent="  "))
    yield []
    yield [("Results: ", "strong"), listed(results_of(ruleset, rule), most=40)]
    if uses := [ruleset.name_of(ruleset.names.definitions[id_]) for id_ in code["uses"]]:
        yield [("Uses: ", "strong"), listed(uses, "and", most=40)]


def change_lines(changes: Sequence[Change]) -> Iterator[Line]:
    for index, change in enumerate(changes):
        facts = change.as_json()
        if index:
            yield []
        yield [(facts["title"], "strong"), (f"  {facts['sort']} {facts['name']}, {facts['change']}", "faint")]
        marked = [place for place, (mark, _) in enumerate(change.lines) if mark != " "]
        near = {0, *(place + offset for place in marked for offset in range(-_CONTEXT, _CONTEXT + 1))}
        for place, (mark, text) in enumerate(change.lines):
            if place in near:
                yield [(f"{mark} {text}", {"+": "good", "-": "bad"}.get(mark, "faint"))]
            elif place - 1 in near:
                yield [("    ...", "faint")]
