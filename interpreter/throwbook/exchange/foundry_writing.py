"""Writes the tables of a ruleset as a Foundry VTT module, in the form of v13."""

import hashlib
import html
import json
import re
from collections.abc import Iterator, Sequence
from importlib import resources
from typing import NamedTuple

from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.data import Json, JsonObject
from throwbook.base.nodes import find_all, walk
from throwbook.base.words import capitalised, in_words, listed, range_text
from throwbook.exchange.foundry_formulas import Formulas
from throwbook.exchange.naming import file_stem
from throwbook.packs.names import Heading
from throwbook.syntax import printer, tree
from throwbook.syntax.tree import Call, Range, Row

OPEN_END = 9_999
"""The end rows are widened this far."""
WORD_JOINER = "\u2060"
"""Unseen, it keeps Foundry from taking text for a roll or a link."""

_DEEPEST_CHAIN = 5
_CORE_VERSION = "13.341"
"""An early build of v13. Foundry refuses data from a later version than its own."""
_COMPENDIUM = "tables"
_SCRIPT = "fill-compendium.mjs"


class Exported(NamedTuple):
    files: dict[str, str]
    """By their paths inside the module's folder."""
    losses: dict[str, list[str]]
    """What Foundry cannot carry, by the rule that has it."""
    tables: list[str]


def export_foundry(ruleset: Ruleset, module: str = "throwbook-tables") -> Exported:
    """Foundry wants the files in a folder that is named `module`."""
    writer = _Writer(ruleset, module)
    files, paths = {}, {}
    for table in writer.tables.values():
        stem = file_stem(table.heading.name).replace("_", "-")
        paths[table.id] = f"{_COMPENDIUM}/fvtt-RollTable-{stem}-{table.id}.json"
        files[paths[table.id]] = _as_file(writer.table(table))
    writer.note_deep_chains()
    if others := [ruleset.name_of(rule) for rule in ruleset.rules() if rule.sort != "table"]:
        writer.losses["tasks and procedures"] = [f"not tables, so not exported: {listed(others, 'and', most=500)}"]
    files["module.json"] = _as_file(_manifest(ruleset, module, paths))
    files[_SCRIPT] = resources.files("throwbook.exchange").joinpath("static", _SCRIPT).read_text("utf-8")
    return Exported(files, writer.losses, [ruleset.name_of(table.heading) for table in writer.tables.values()])


def _as_file(document: JsonObject) -> str:
    return json.dumps(document, indent=2) + "\n"


def _manifest(ruleset: Ruleset, module: str, paths: dict[str, str]) -> JsonObject:
    title = _label(ruleset.title)
    return {
        "id": module,
        "title": title,
        "description": _paragraphs(["Roll tables exported from Throwbook.", *ruleset.notices]),
        "version": "1.0.0",
        "compatibility": {"minimum": _CORE_VERSION.partition(".")[0]},
        "packs": [{"name": _COMPENDIUM, "label": title, "path": f"packs/{_COMPENDIUM}", "type": "RollTable"}],
        "esmodules": [_SCRIPT],
        "flags": {"throwbook": {"files": paths}},
    }


def _id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _inert(text: str) -> str:
    """Foundry turns [[...]], @Name[...] and &Name[...] into rolls and links, even in escaped HTML."""
    return re.sub(r"(\[(?=\[)|(?:@|&|&amp;)(?=\w+\[))", rf"\1{WORD_JOINER}", text)


def _escaped(text: str) -> str:
    return _inert(html.escape(text))


def _label(text: str) -> str:
    return _inert(text.replace("<", "‹").replace(">", "›"))


def _paragraphs(texts: Sequence[str]) -> str:
    return "".join(f"<p>{_escaped(text)}</p>" for text in texts)


class _Table(NamedTuple):
    heading: Heading
    rule: tree.Rule
    own_names: set[str]
    dice: str
    rows: list[tuple[Range, Row]]

    @property
    def id(self) -> str:
        return _id(self.heading.id)


def _ranged(rows: Sequence[Row]) -> Iterator[tuple[Range, Row]]:
    """The rows of a weighted table take the faces of its die in turn."""
    top = 0
    for row in rows:
        weight = 1 if row.weight is None else row.weight
        if row.range or weight:
            yield row.range or Range(top + 1, top + weight), row
        top += weight


def _unrolled(steps: Sequence[tree.RulePart]) -> Iterator[tree.RulePart]:
    """Foundry rolls on a table several times by linking to it several times."""
    for step in steps:
        match step:
            case tree.Repeat(tree.Number(times), [tree.Do() as roll]) if times <= limits.IMPORTED_REPEATS:
                yield from [roll] * times
            case _:
                yield step


class _Writer:
    def __init__(self, ruleset: Ruleset, module: str) -> None:
        self.ruleset, self.module, self.formulas = ruleset, module, Formulas(ruleset)
        self.losses: dict[str, list[str]] = {}
        self.tables: dict[str, _Table] = {}
        self.links: dict[str, set[str]] = {}
        for heading in (rule for rule in ruleset.rules() if rule.sort == "table"):
            rule = ruleset.written(heading).definition
            assert isinstance(rule, tree.Rule)
            naming = (tree.Given, tree.Let, tree.Ask, tree.Each, tree.Pick)
            own_names = {node.name.lower() for node in walk(rule) if isinstance(node, naming)}
            rows = list(_ranged([part for part in rule.body if isinstance(part, Row)]))
            roll = next((part for part in rule.body if isinstance(part, tree.Roll)), None)
            if dice := self.formulas.of(roll.dice, own_names) if roll else f"1d{rows[-1][0].high}":
                self.tables[heading.id] = _Table(heading, rule, own_names, dice, rows)
            else:
                why = f"depend on its inputs, have no like in Foundry, or take over {limits.NOTATION_LENGTH} characters"
                self._lose(heading, f"not exported, since its dice {why}")

    def _lose(self, table: Heading, what: str) -> None:
        self.losses.setdefault(self.ruleset.name_of(table), []).append(what)

    def note_deep_chains(self) -> None:
        deep = set(self.tables)
        for _ in range(_DEEPEST_CHAIN + 1):
            deep = {table for table in deep if not deep.isdisjoint(self.links.get(table, ()))}
        for table in (table for id_, table in self.tables.items() if id_ in deep):
            self._lose(table.heading, f"a chain of more than {_DEEPEST_CHAIN} links, where Foundry stops with an error")

    def table(self, table: _Table) -> JsonObject:
        formula, by_hand = self._formula(table)
        for part in table.rule.body:
            if not isinstance(part, tree.Given | tree.Helper | tree.Roll | tree.Modifier | tree.Include | Row):
                self._lose(table.heading, f"step: {printer.line(part)}")
        in_order = sorted(table.rows, key=lambda each: -limits.NUMBER - 1 if each[0].low is None else each[0].low)
        results: list[Json] = []
        for (low, high), row in in_order:
            # Foundry rolls again on a total that has no row, where Throwbook reads the end row.
            if row is in_order[0][1]:
                low = min(((high or 0) if low is None else low) - 1, -OPEN_END)
            if row is in_order[-1][1]:
                high = max(((low or 0) if high is None else high) + 1, OPEN_END)
            for index, result in enumerate(self._results(table, row)):
                id_ = _id(table.heading.id, low, index)
                keys = {"_id": id_, "_key": f"!tables.results!{table.id}.{id_}", "img": "icons/svg/d20-black.svg"}
                results.append({**keys, "range": [low, high], "weight": row.weight or 1, "drawn": False, **result})
        own = (note.text for note in table.rule.notes if note.sort not in tree.WORDS)
        notes = [*self.ruleset.notices, *own, *by_hand]
        return {
            "_id": table.id,
            "_key": f"!tables!{table.id}",
            "name": _label(table.heading.words),
            "img": "icons/svg/d20-grey.svg",
            "description": _paragraphs(notes),
            "formula": formula,
            "replacement": True,
            "displayRoll": True,
            "results": results,
            "ownership": {"default": 0},
            "flags": {"throwbook": {"name": table.heading.name}},
            "_stats": {"coreVersion": _CORE_VERSION},
        }

    def _formula(self, table: _Table) -> tuple[str, list[str]]:
        """The dice with the DMs that always apply, and the lines of the other DMs."""
        terms, by_hand = [table.dice], []
        limited = any(isinstance(part, tree.Limit) for part in table.rule.body)
        for part in table.rule.body:
            always = isinstance(part, tree.Modifier) and not part.condition and not limited
            if always and isinstance(part, tree.Modifier) and (term := self.formulas.term(part.value, table.own_names)):
                terms.append(term)
            elif isinstance(part, tree.Modifier | tree.Include):
                by_hand.append(printer.line(part))
                self._lose(table.heading, f"conditional DM, to add by hand: {by_hand[-1]}")
        return " + ".join(terms), by_hand

    def _called(self, node: tree.Expression | str) -> _Table | None:
        found = self.ruleset.names.candidates("rule", node.name, node.at.pack) if isinstance(node, Call) else []
        return self.tables.get(found[0].id) if found else None

    def _uuid(self, table: _Table) -> str:
        return f"Compendium.{self.module}.{_COMPENDIUM}.RollTable.{table.id}"

    def _results(self, table: _Table, row: Row) -> Iterator[JsonObject]:
        """A link is replaced by what its table draws, so the row's own text is a result beside it."""
        which = range_text(*row.range) if row.range else row.name
        in_text = [called for part in (row.text.parts if row.text else ()) if (called := self._called(part))]
        links, hands_on = [], False
        for step in _unrolled(row.body):
            value = step.call if isinstance(step, tree.Do) else step.value if isinstance(step, tree.Result) else ""
            if called := self._called(value):
                links.append(called)
                hands_on = isinstance(step, tree.Result)
            else:
                changes = any(isinstance(node, tree.Set | tree.Adjust) for node in walk(step))
                sort = "state change" if changes or any(find_all(tree.Do, step)) else "step"
                self._lose(table.heading, f"{sort} in row {which}: {printer.line(step)}")
        self.links.setdefault(table.heading.id, set()).update(each.heading.id for each in (*in_text, *links))
        text = self._text(table, row, which)
        only_a_link = hands_on and len(links) == 1 and not in_text
        own: JsonObject = {"keeps_result": not only_a_link, **({} if row.unnamed else {"name": row.name})}
        if not only_a_link:
            yield {"type": "text", "name": "", "description": text, "flags": {"throwbook": own}}
        for index, linked in enumerate((*in_text, *links)):
            name = _label(linked.heading.words)
            yield {
                "type": "document",
                "documentUuid": self._uuid(linked),
                "name": name,
                "description": text if only_a_link and text != _escaped(name) else "",
                "flags": {"throwbook": {**own, "in_text": index < len(in_text)}},
            }

    def _text(self, table: _Table, row: Row, which: str) -> str:
        if row.text is None:
            return _escaped(capitalised(in_words(row.name)))
        pieces = []
        for part in row.text.parts:
            if isinstance(part, str):
                pieces.append(_escaped(part))
            elif called := self._called(part):
                pieces.append(f"@UUID[{self._uuid(called)}]{{{_escaped(re.sub('[{}]', '', called.heading.words))}}}")
            elif formula := self.formulas.of(part, table.own_names):
                pieces.append(f"[[{formula}]]")
            else:
                pieces.append(_escaped(in_words(printer.expression(part))))
                self._lose(table.heading, f"value in the text of row {which}")
        return "".join(pieces)
