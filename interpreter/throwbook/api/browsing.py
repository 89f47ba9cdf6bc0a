"""What the packs define, as someone who looks through them is told."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NotRequired, TypedDict, TypeVar, cast

from throwbook.api import describe
from throwbook.api.ruleset import Ruleset
from throwbook.base.data import Yaml
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError
from throwbook.base.remembering import remember, remembered
from throwbook.base.shell_words import command_line
from throwbook.base.words import range_text
from throwbook.packs import files
from throwbook.packs.names import RULES, Heading, PackFacts
from throwbook.program import code
from throwbook.program.cache import may_hold, outline
from throwbook.program.code import Declared
from throwbook.program.types import TypeSort
from throwbook.syntax import printer, tree
from throwbook.syntax.parts import body_of

Whole = TypeVar("Whole", bound=tree.Line)

_UNNAMED_RESULTS: dict[TypeSort, list[str]] = {
    "number": ["a number"],
    "flag": ["yes", "no"],
    "text": ["text"],
    "mixed": ["another value"],
}


class Asking(NamedTuple):
    """An `ask` line, with its words and default as they were written."""

    declared: Declared
    text: str
    default: str
    line: tree.Ask
    rule: str
    """The id of the rule that asks."""


class NoteData(TypedDict):
    sort: str
    text: str


class ChangedLine(TypedDict):
    line: str
    pack: str


class InputData(TypedDict):
    name: str
    required: bool
    choices: list[str]


class QuestionData(TypedDict):
    name: str
    question: str
    default: str
    choices: list[str]


class RowData(TypedDict):
    range: str | None
    name: str
    chance: str


class DefinitionData(TypedDict):
    name: str
    title: str
    sort: str
    pack: str
    file: str
    line: int
    text: str
    notes: list[NoteData]
    changes: list[ChangedLine]
    results: NotRequired[list[str]]
    inputs: NotRequired[list[InputData]]
    questions: NotRequired[list[QuestionData]]
    rows: NotRequired[list[RowData]]


def written_text(ruleset: Ruleset, definition: Heading) -> str:
    return printer.as_text(ruleset.written(definition).definition)


def results_of(ruleset: Ruleset, rule: Heading) -> list[str]:
    program = ruleset.program
    return [*program.outcomes(rule.id), *_UNNAMED_RESULTS.get(program.routines[rule.id].type.sort, [])]


def questions_of(ruleset: Ruleset, rule: str) -> list[Asking]:
    """What a rule may ask, or any rule that it leads to."""
    program, reached = ruleset.program, [ruleset.routine(rule).id]
    seen, found = set(reached), dict[str, Asking]()
    for id_ in reached:
        if not id_.startswith("rule/"):
            continue
        uses = outline(program, id_).uses
        reached += [each for each in uses if each not in seen]
        seen.update(uses)
        body = program.routines[id_].body if may_hold(program, id_, code.Asked) else ()
        asked = {each.declared.name: each.declared for each in find_all(code.Asked, *body)}
        for line in find_all(tree.Ask, ruleset.checked.written[id_].definition) if asked else ():
            if line.name in asked:
                text, default = printer.expression(line.question)[1:-1], printer.expression(line.default)
                found.setdefault(line.name.lower(), Asking(asked[line.name], text, default, line, id_))
    return list(found.values())


def parts_of(part: Whole) -> Iterator[Whole | tree.Part]:
    """A line, and all those under it."""
    yield part
    for child in body_of(part):
        yield from parts_of(child)


def as_data(ruleset: Ruleset, definition: Heading) -> DefinitionData:
    written = ruleset.written(definition).definition
    parts = list(parts_of(written))
    data: DefinitionData = {
        "name": definition.name,
        "title": definition.words,
        "sort": definition.sort,
        "pack": definition.pack,
        "file": definition.at.file,
        "line": definition.at.line,
        "text": written_text(ruleset, definition),
        "notes": [{"sort": note.sort, "text": note.text} for part in parts for note in part.notes],
        "changes": [{"line": printer.line(part), "pack": part.changed_by.pack} for part in parts if part.changed_by],
    }
    if definition.sort in RULES:
        data["results"] = results_of(ruleset, definition)
        data["inputs"] = [
            {
                "name": each.name,
                "required": describe.is_required(ruleset, each),
                "choices": describe.choices(ruleset, each),
            }
            for each in ruleset.program.routines[definition.id].inputs
        ]
        data["questions"] = [
            {"name": each.name, "question": text, "default": default, "choices": describe.choices(ruleset, each)}
            for each, text, default, *_ in questions_of(ruleset, ruleset.name_of(definition))
        ]
    if chances := ruleset.row_chances(definition):
        rows = (part for part in body_of(written) if isinstance(part, tree.Row))
        data["rows"] = [
            {"range": range_text(*row.range) if row.range else None, "name": row.name, "chance": str(chance)}
            for row, chance in zip(rows, chances, strict=True)
        ]
    return data


def command_to_try(ruleset: Ruleset, rule: Heading, options: Sequence[str]) -> str:
    """With the inputs of the rule's first worked example, which are known to roll, or else a guess."""
    inputs = ruleset.program.routines[rule.id].inputs
    words = _worked_inputs(ruleset, rule) if inputs else []
    given = describe.sample_inputs(ruleset, inputs) if words is None else words
    return command_line(["throwbook", "roll", ruleset.name_of(rule), *given, *options])


def _worked_inputs(ruleset: Ruleset, rule: Heading) -> list[str] | None:
    pack = ruleset.names.packs[rule.pack]
    with suppress(ThrowbookError):
        text = repr(files.read(files.location_of(pack)).examples) if files.is_pack(Path(pack.path)) else ""
        if (worked := remembered(pack.path, text)) is None:
            remember(pack.path, text, worked := _first_examples(pack))
        return cast(list[str] | None, worked.get(rule.name.lower()))
    return None


def _first_examples(pack: PackFacts) -> dict[str, Yaml]:
    """The inputs of each rule's first example that needs nothing else, as words."""
    from throwbook.packs.examples import examples_of, flattened

    return {
        example.rule.lower(): [
            f"{path}={','.join(map(str, value)) if isinstance(value, list) else value}"
            for path, value in flattened(example.inputs)
        ]
        for example in reversed(examples_of(pack))
        if example.stands_alone
    }
