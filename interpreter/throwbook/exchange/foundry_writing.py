"""Writes tables as Foundry VTT RollTables, in the form of v13."""

import hashlib
import html
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import listed
from throwbook.base.tree import Node, heading, in_words, own_step, walk
from throwbook.exchange.foundry_reading import OPEN_END
from throwbook.exchange.tables import WORD_JOINER, file_stem
from throwbook.syntax import printer


class Exported(NamedTuple):
    files: dict[str, str]
    losses: dict[str, list[str]]
    """What Foundry cannot carry, by the rule that has it."""


def export_foundry(ruleset: Ruleset) -> Exported:
    writer = _Writer(ruleset)
    files = {}
    for table in writer.tables.values():
        file = f"fvtt-RollTable-{file_stem(table['name']).replace('_', '-')}-{_id(table['id'])}.json"
        files[file] = json.dumps(writer.table(table), indent=2) + "\n"
    others = [ruleset.name_of(rule) for rule in ruleset.rules() if rule["is"] != "table"]
    if others:
        writer.losses["tasks and procedures"] = [f"not tables, so not exported: {listed(others, 'and', most=500)}"]
    return Exported(files, writer.losses)


def _id(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _inert(text: str) -> str:
    """Foundry turns [[...]] and @Name[...] into rolls and links, even in escaped HTML."""
    return re.sub(r"(\[(?=\[)|@(?=\w+\[))", rf"\1{WORD_JOINER}", text)


def _escaped(text: str) -> str:
    return _inert(html.escape(text))


def _label(text: str) -> str:
    return _inert(text.replace("<", "‹").replace(">", "›"))


class _Writer:
    def __init__(self, ruleset: Ruleset) -> None:
        self.ruleset, self.codes = ruleset, ruleset.codes
        self.losses: dict[str, list[str]] = {}
        self.tables: dict[str, Node] = {}
        for table in (rule for rule in ruleset.rules() if rule["is"] == "table"):
            if self._formula(own_step(self.codes[table["id"]], "roll")["dice"]):
                self.tables[table["id"]] = table
            else:
                self._lose(table, "not exported, since its dice depend on its inputs")

    def _lose(self, table: Node, what: str) -> None:
        self.losses.setdefault(self.ruleset.name_of(table), []).append(what)

    def _formula(self, node: Node, bracketed: bool = False, level: int = 0) -> str:
        """Empty, if Foundry cannot roll it."""
        op = node["op"]
        if op == "value" and level < 8:
            return self._formula(self.codes[node["id"]]["value"], bracketed, level + 1)
        if op == "constant" and type(node["value"]) is int:
            text = str(node["value"])
        elif op == "dice" and node["count"]["op"] == "constant":
            count, keep = node["count"]["value"], node["keep"] and f"k{node['keep'][0]}{node['kept']}"
            if node["sides"] != 66:
                return f"{count}d{node['sides']}{keep}"
            text = "" if keep else f"{count}d6 * 10 + {count}d6"
        elif op == "negate":
            text = (inner := self._formula(node["of"], True, level)) and f"-{inner}"
        elif op in ("+", "-", "*", "/"):
            left, right = self._formula(node["left"], op in "*/", level), self._formula(node["right"], True, level)
            text = left and right and (f"floor({left} / {right})" if op == "/" else f"{left} {op} {right}")
        else:
            return ""
        return f"({text})" if bracketed and text and not text.isdigit() else text

    def table(self, table: Node) -> Node:
        code = self.codes[table["id"]]
        roll, rows = own_step(code, "roll"), own_step(code, "cases")["cases"]
        formula, by_hand = self._formula(roll["dice"]), []
        written = [part for part in table["body"] if part["is"] in ("DM", "include")]
        for modifier, part in zip(roll["DMs"], written, strict=True):
            if "test" not in modifier and "limit" not in roll and (term := self._formula(modifier["value"], True)):
                formula += f" + {term}"
            else:
                by_hand.append(printer.line(part))
                self._lose(table, f"conditional DM, to add by hand: {printer.line(part)}")
        for part in table["body"]:
            if part["is"] not in ("given", "helper", "roll", "DM", "include", "row"):
                self._lose(table, f"step: {printer.line(part)}")
        lowest = min(rows, key=lambda row: row.get("low", -OPEN_END))
        highest = max(rows, key=lambda row: row.get("high", OPEN_END))
        results = []
        for row, part in zip(rows, (part for part in table["body"] if part["is"] == "row"), strict=True):
            # Foundry rolls again on a total that has no row, where Throwbook reads the end row.
            low = min(row.get("low", row.get("high", 0)) - 1, -OPEN_END) if row is lowest else row["low"]
            high = max(row.get("high", row.get("low", 0)) + 1, OPEN_END) if row is highest else row["high"]
            for index, result in enumerate(self._results(table, row, part)):
                common = {"_id": _id(table["id"], low, index), "range": [low, high], "weight": 1, "drawn": False}
                results.append({**common, "img": "icons/svg/d20-black.svg", **result})
        notes = [*self.ruleset.notices, *(note["text"] for note in table.get("notes", ())), *by_hand]
        return {
            "_id": _id(table["id"]),
            "name": _label(heading(table)),
            "img": "icons/svg/d20-grey.svg",
            "description": "".join(f"<p>{_escaped(note)}</p>" for note in notes),
            "formula": formula,
            "replacement": True,
            "displayRoll": True,
            "results": results,
            "ownership": {"default": 0},
            "flags": {"throwbook": {"name": table["name"]}},
        }

    def _results(self, table: Node, row: Node, part: Node) -> Iterator[Node]:
        links = [step for step in row["steps"] if step["do"] == "call" and step["rule"] in self.tables]
        linked = {tuple(step["at"]) for step in links if "into" not in step}
        for step in part.get("body", ()):
            if tuple(step.get("call", step.get("value", step))["at"]) not in linked:
                sort = "state change" if any(node.get("is") in ("set", "do") for node in walk(step)) else "step"
                self._lose(table, f"{sort} in row {printer.range_text(part['range'])}: {printer.line(step)}")
        text = self._text(table, row, part)
        only_a_link = len(links) == 1 and "hand_on" in links[0]
        flags = {"throwbook": {"name": row["name"], "keeps_result": not only_a_link}}
        if not only_a_link:
            yield {"type": "text", "name": "", "description": text, "flags": flags}
        for step in links:
            name = _label(heading(self.tables[step["rule"]]))
            link = {"type": "document", "documentUuid": f"RollTable.{_id(step['rule'])}", "name": name}
            yield {**link, "description": text if only_a_link and text != _escaped(name) else "", "flags": flags}

    def _text(self, table: Node, row: Node, part: Node) -> str:
        if "text" not in row:
            return _escaped(in_words(row["name"]).capitalize())
        pieces = []
        for written, code in zip(part["text"]["parts"], row["text"].get("parts") or part["text"]["parts"], strict=True):
            if isinstance(written, str):
                pieces.append(_escaped(written))
            elif formula := self._formula(code.get("of", code) if "op" in code else {"op": ""}):
                pieces.append(f"[[{formula}]]")
            else:
                pieces.append(_escaped(in_words(printer.expression(written))))
                self._lose(table, f"value in the text of row {printer.range_text(part['range'])}")
        return "".join(pieces)
