"""Writes the loaded packs, with every overlay applied, as one `.rules.json` document."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import TypeVar

from throwbook.api.loading import load
from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import Node, replace
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.words import listed
from throwbook.exchange.naming import unique
from throwbook.packs.files import Draft
from throwbook.packs.names import NAMESPACES, RULES, Heading
from throwbook.program.definitions import Routine
from throwbook.syntax import tree
from throwbook.syntax.json_form import to_json
from throwbook.syntax.parts import keyword
from throwbook.syntax.tree import Argument, Call, Given

_Copied = TypeVar("_Copied", bound=Node)


def export_json(ruleset: Ruleset) -> str:
    for definition in ruleset.definitions:
        twins = ruleset.names.candidates(NAMESPACES[definition.sort], definition.name)
        if len(twins) > 1:
            names = listed((twin.qualified for twin in twins), "and")
            fail("duplicate-name", f"One file cannot hold both {names}. Rename one, or export one pack.", definition.at)
    text = json.dumps(to_json(_flattened(each, ruleset) for each in ruleset.definitions), indent=1) + "\n"
    _check_same_meaning(ruleset, text)
    return text


def _flattened(heading: Heading, ruleset: Ruleset) -> tree.Definition:
    written = ruleset.written(heading).definition
    flat = _Flattener(ruleset, _inputs(written)).copy(written)
    if not isinstance(flat, tree.Rule):
        return flat
    notices = [tree.Note("note", notice) for notice in ruleset.notices if heading.sort in RULES]
    return replace(flat, body=list(_told_apart(flat.body)), notes=[*flat.notes, *notices])


def _inputs(definition: tree.Definition) -> dict[str, Given]:
    body = definition.body if isinstance(definition, tree.Rule) else ()
    return {part.name.lower(): part for part in body if isinstance(part, Given)}


def _told_apart(body: Iterable[tree.RulePart]) -> Iterable[tree.RulePart]:
    """Lines of one name stack when they come from two packs, and would clash in one."""
    taken: dict[str, set[str]] = {}
    for part in body:
        if isinstance(part, tree.Modifier | tree.Settle) and part.name:
            name = unique(part.name.lower(), taken.setdefault(keyword(part), set()))
            yield part if name == part.name.lower() else replace(part, name=name)
        else:
            yield part


def _bare(name: str) -> str:
    return name.rpartition(":")[2]


class _Flattener:
    def __init__(self, ruleset: Ruleset, inputs: Mapping[str, Given]) -> None:
        self.ruleset, self.inputs = ruleset, inputs

    def copy(self, node: _Copied) -> _Copied:
        fields = {name: self._field(value) for name, value in vars(self._in_one_pack(node)).items()}
        return type(node)(**fields)

    def _field(self, value: object) -> object:
        if type(value) is list or type(value) is tuple:
            return [self._field(item) for item in value]
        return self.copy(value) if isinstance(value, Node) else value

    def _in_one_pack(self, node: Node) -> Node:
        match node:
            case Call():
                return replace(node, name=_bare(node.name), arguments=self._arguments(node))
            case tree.Name():
                return replace(node, name=_bare(node.name))
            case tree.TypeName():
                return replace(node, name=_bare(node.name), by=node.by and _bare(node.by))
            case tree.New() | tree.Every():
                return replace(node, kind=_bare(node.kind))
            case tree.Preset():
                return replace(node, base=_bare(node.base))
            case tree.Lookup():
                return replace(node, gives=_bare(node.gives), by=[_bare(key) for key in node.by])
            case tree.Member():
                return replace(node, replaces=None)
        return node

    def _arguments(self, call: Call) -> list[Argument]:
        """In one file no input is an overlay's, so each is passed by name, even those that passed by themselves."""
        callee = self.ruleset.written(self.ruleset.names.candidates("rule", call.name, call.at.pack)[0])
        if not isinstance(callee.definition, tree.Rule):
            return list(call.arguments)
        inputs = _inputs(callee.definition)
        places = [name for name in callee.written_inputs if name in inputs and not inputs[name].added_with]
        named = {(each.name or places[place]).lower(): each.value for place, each in enumerate(call.arguments)}
        for name, theirs in inputs.items():
            own = self.inputs.get(name)
            if own and own.added_with and own.added_with == theirs.added_with and not (own.stays or theirs.stays):
                named.setdefault(name, tree.Name(name))
        return [Argument(value, name) for name, value in named.items()]


def _check_same_meaning(ruleset: Ruleset, text: str) -> None:
    """A bare name can come to mean something else once it shares a pack with every other."""
    try:
        reloaded = load(Draft("export.rules.json", text))
    except ThrowbookError as error:
        fail(error.problems[0].code, f"These packs do not fit into one file. {error.problems[0].message}")
    for before, after in zip(ruleset.definitions, reloaded.definitions, strict=True):
        if _meanings(ruleset, before) != _meanings(reloaded, after):
            fail("ambiguous-name", f"In one file, a name in {before.name} would change its meaning.", before.at)


def _meanings(ruleset: Ruleset, heading: Heading) -> list[set[object]]:
    """What the names in a definition were taken for, whatever pack that is in."""
    compiled = ruleset.program.definitions[heading.id]
    found: list[set[object]] = [{re.sub("/[^:]*:", "/", id_) for id_ in compiled.uses}]
    return [*found, set(compiled.outcomes), set(compiled.unread)] if isinstance(compiled, Routine) else found
