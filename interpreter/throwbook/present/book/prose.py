"""Puts the lines of a rule into a rulebook's words, with links to what they mention."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from throwbook.api.ruleset import Ruleset
from throwbook.base.tree import Node, heading, in_words, walk
from throwbook.syntax import printer

_PATH_OR_TEXT = re.compile(r'"(?:[^"\\]|\\.)*"|(?<![\w.])(?:\w[\w-]*:)?[^\W\d]\w*(?:\.\w+)*(\(\))?')


class Words(NamedTuple):
    text: str
    link: str = ""
    """The id of a definition."""


@dataclass
class Item:
    """A sentence, with what is indented under it."""

    words: list[Words]
    changed_by: str = ""
    notes: list[Node] = field(default_factory=list)
    inside: list["Item"] = field(default_factory=list)


def item(part: Node, *words: str | list[Words]) -> Item:
    flat = [each for piece in words for each in ([Words(piece)] if isinstance(piece, str) else piece) if each.text]
    return Item(flat, part.get("changed_by", [""])[0], part.get("notes", []))


def _between(signs: str) -> Words:
    return Words(signs.replace(".", " ").replace("[", " for ").replace("]", "").replace("*", "×"))


class Prose:
    def __init__(self, ruleset: Ruleset, definition: Node) -> None:
        used = (ruleset.names.definitions[id_] for id_ in ruleset.codes[definition["id"]]["uses"])
        self.used = {each["name"].lower(): each for each in used}
        self.inputs = {part["name"].lower(): part for part in definition.get("body", ()) if part["is"] == "given"}
        code = ruleset.codes[definition["id"]]
        things = [given["name"].lower() for given in code.get("inputs", ()) if given["type"][0] == "kind"]
        keyed = (node["name"].lower() for node in walk(code) if "absent" in node)
        self.unsaid = {*keyed, *(things if len(things) == 1 else ())}
        """Steps of a path that tell the reader nothing: keyed fields, and the only thing that there is."""

    def expression(self, node: Node) -> list[Words]:
        text, start, words = printer.expression(node), 0, []
        for found in _PATH_OR_TEXT.finditer(text):
            name, called = found.group().removesuffix("()").rpartition(":")[2].lower(), text[found.end() :][:1] == "("
            target = self.used.get(name) if name not in self.inputs or called else None
            words.append(_between(text[start : found.start()]))
            words.append(self._mention(target) if target else Words(self._path(found.group())))
            words += [Words(" ")] if called else []
            start = found.end()
        return [*words, _between(text[start:])]

    def _path(self, path: str) -> str:
        """`target.moving_fast` reads as "moving fast (target)"."""
        if path.startswith('"'):
            return path
        *owners, last = path.split(".")
        owner = " ".join(step for step in owners if step.lower() not in self.unsaid)
        return in_words(f"{last} ({owner})" if owner else last)

    def _mention(self, target: Node) -> Words:
        """A plain value is given in place, since that is what the reader wants to know."""
        if target["is"] == "value" and target["value"]["is"] in ("number", "dice"):
            return Words(printer.expression(target["value"]), target["id"])
        return Words(heading(target), target["id"])

    def text(self, node: Node) -> list[Words]:
        pieces = (
            [Words(part)] if isinstance(part, str) else [Words("["), *self.expression(part), Words("]")]
            for part in node["parts"]
        )
        return [words for piece in pieces for words in piece]

    def target(self, throw: Node) -> list[Words]:
        ending = " or more" if throw["needs"] == "at least" else " or less"
        words = self.expression(throw["target"])
        simple = "".join(each.text for each in words).isdigit()
        if default := self.inputs.get(throw["target"].get("name", "").lower(), {}).get("default"):
            words += [Words(" (usually "), *self.expression(default), Words(")")]
        return [*words, Words("+" if simple and ending == " or more" else ending)]

    def steps(self, parts: list[Node]) -> list[Item]:
        items = []
        for part in parts:
            sentence = item(part, *self._sentence(part))
            sentence.inside = self.steps(part.get("body", []))
            items.append(sentence)
        return items

    def _sentence(self, part: Node) -> list[str | list[Words]]:
        say, name = self.expression, in_words(part.get("name", ""))
        when: list[str | list[Words]] = [" if ", say(part["condition"])] if "condition" in part else []
        match part["is"]:
            case "set":
                return self._setting(part["path"], part["value"])
            case "do":
                return ["Apply ", say(part["call"]), "."]
            case "result":
                return ["Go on to " if part["value"]["is"] == "call" else "The result is ", say(part["value"]), "."]
            case "let":
                return [f"Let {name} be ", say(part["value"]), "."]
            case "say":
                return ["Say “", self.text(part["text"]), "”", *when]
            case "require":
                return ["Allowed only", *when, ". Otherwise: “", self.text(part["text"]), "”"]
            case "if":
                return ["If ", say(part["condition"]), ":"]
            case "else":
                return ["Otherwise", *when, ":"]
            case "each":
                return [f"For each {name} in ", say(part["items"]), ":"]
            case "pick":
                return ["Pick ", say(part["count"]), " at random from ", say(part["items"]), f". For each {name}:"]
            case "repeat":
                return ["Repeat ", say(part["count"]), " times:"]
            case "limit":
                return [f"The DMs together are{printer.bounds_text(part)}."]
        return [f"On {name}:" if part["is"] == "on" else f"{name.capitalize()}:"]

    def _setting(self, path: Node, value: Node) -> list[str | list[Words]]:
        what = self.expression(path)
        if value.get("operator") in ("+", "-") and printer.expression(value["left"]) == printer.expression(path):
            verb, preposition = ("Add ", " to ") if value["operator"] == "+" else ("Take ", " from ")
            return [verb, self.expression(value["right"]), preposition, what, "."]
        if value["is"] == "flag":
            return ["Mark " if value["value"] else "Clear ", what, "."]
        return ["Set ", what, " to ", self.expression(value), "."]
