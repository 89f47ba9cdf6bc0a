"""Definitions, and changes to them, in rulebook form."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from throwbook.api import browsing, describe
from throwbook.api.describe import RULES, Declared, Heading
from throwbook.api.ruleset import Ruleset
from throwbook.base.words import bounds_text, listed
from throwbook.present.text import Line, Span, columns
from throwbook.syntax import printer, tree
from throwbook.syntax.parts import AnyLine, body_of

if TYPE_CHECKING:
    from throwbook.api.comparing import Change

_CONTEXT = 2


def changer(printed: printer.Printed) -> str:
    """The pack that changed this line, if one did."""
    part = printed.part
    parts = () if printed.note else (part, *part.body) if isinstance(part, tree.Scale) else (part,)
    return ", ".join(dict.fromkeys(each.changed_by.pack for each in parts if each.changed_by))


def definition_lines(ruleset: Ruleset, definition: Heading, source: bool = True, usage: bool = True) -> Iterator[Line]:
    """As it is written, or else as the book tells it. Then, with `usage`, how to use it."""
    at = definition.at
    yield [(definition.words, "strong"), (f"  {definition.sort} in {definition.pack}, {at.file}:{at.line}", "faint")]
    yield []
    if source:
        yield from _source_lines(ruleset, definition)
    else:
        from throwbook.present.book.reading import prose_lines

        yield from prose_lines(ruleset, definition)
    if usage:
        yield from _ways_to_use(ruleset, definition)


def _source_lines(ruleset: Ruleset, definition: Heading) -> Iterator[Line]:
    from throwbook.present.odds_lines import percent

    written = ruleset.written(definition)
    body = body_of(written.definition)
    rows = (part for part in body if isinstance(part, tree.Row))
    chances: dict[AnyLine, str] = dict(zip(rows, map(percent, ruleset.row_chances(definition) or ()), strict=False))
    for printed in printer.lines(written.definition):
        chance = "" if printed.note else chances.get(printed.part, "")
        spans: list[Span] = [(f"{chance:>7} ", "dice")] if chances else ["  "]
        spans.append((str(printed), "faint") if printed.note else str(printed))
        yield [*spans, (f"  [{changer(printed)}]", "changed")] if changer(printed) else spans
    for removal in written.removed:
        yield ["    ", (f"removed: {printer.line(removal.part)}  [{removal.by.pack}]", "changed")]
    if chances and any(isinstance(part, (tree.Modifier, tree.Include)) for part in body):
        yield [("The chances leave out the DMs that depend on inputs.", "faint")]


def _ways_to_use(ruleset: Ruleset, definition: Heading) -> Iterator[Line]:
    if definition.sort in RULES:
        yield from _usage(ruleset, definition)
    elif definition.sort == "kind" and (presets := describe.presets_of(ruleset, definition.id)):
        yield []
        yield [("Presets: ", "strong"), ", ".join(map(ruleset.name_of, presets))]
    elif definition.sort == "die":
        yield []
        yield [("Roll it as: ", "strong"), f"1D({ruleset.name_of(definition)})"]


def _takes(ruleset: Ruleset, declared: Declared) -> str:
    type_, options = declared.type, listed(describe.choices(ruleset, declared), most=6)
    if type_.sort == "kind":
        fields = f"fields as in `show {ruleset.names.headings[type_.id].name}`"
        return "a list, or a number for that many" if type_.many else f"{options}; {fields}" if options else fields
    if type_.by:
        return str(type_)
    one = options or {"dice": "dice, such as 2d6+1"}.get(type_.sort, str(type_.item))
    one += bounds_text(declared.low, declared.high) if type_.sort == "number" else ""
    return f"a list, each {one}" if type_.many else one


def _question(ruleset: Ruleset, asking: browsing.Asking) -> list[Span]:
    from throwbook.present.book.reading import question_words

    text, default = question_words(ruleset, asking)
    return [asking.declared.name, text, (f"{_takes(ruleset, asking.declared)}; by default {default}", "faint")]


def _usage(ruleset: Ruleset, rule: Heading) -> Iterator[Line]:
    routine = ruleset.program.routines[rule.id]
    inputs: list[list[Span]] = [
        [
            each.name,
            ("needed", "warn") if describe.is_required(ruleset, each) else ("optional", "faint"),
            _takes(ruleset, each),
        ]
        for each in routine.inputs
    ]
    questions: list[list[Span]] = [
        _question(ruleset, asking) for asking in browsing.questions_of(ruleset, ruleset.name_of(rule))
    ]
    for title, rows in (("Inputs", inputs), ("Questions", questions)):
        if rows:
            yield from ([], [(title, "strong")], *columns(rows, indent="  "))
    yield []
    texts = {row.name: f'"{row.text}"' for row in routine.wordings}
    yield [
        ("Results: ", "strong"),
        listed((texts.get(each, each) for each in browsing.results_of(ruleset, rule)), most=40),
    ]
    headings = ruleset.names.headings
    if uses := [ruleset.name_of(headings[id_]) for id_ in routine.uses if id_ in headings]:
        yield [("Uses: ", "strong"), listed(uses, "and", most=40)]


def change_lines(changes: "Sequence[Change]") -> Iterator[Line]:
    for index, change in enumerate(changes):
        definition = change.definition
        if index:
            yield []
        yield [(definition.words, "strong"), (f"  {definition.sort} {definition.name}, {change.verdict}", "faint")]
        marked = [place for place, (mark, _) in enumerate(change.lines) if mark != " "]
        near = {0, *(place + offset for place in marked for offset in range(-_CONTEXT, _CONTEXT + 1))}
        for place, (mark, text) in enumerate(change.lines):
            if place in near:
                yield [(f"{mark} {text}", {"+": "good", "-": "bad"}.get(mark, "faint"))]
            elif place - 1 in near:
                yield [("    ...", "faint")]
