"""Reads YAML as people write it. Every plain value stays text, so `1.10`, `no` and `08` keep their spelling."""

import re
from typing import Any, NamedTuple

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from throwbook.base import limits
from throwbook.base.problems import ThrowbookError, fail, problem
from throwbook.syntax import schema
from throwbook.syntax.blocks import refuse_newer

_CURLY_QUOTED = re.compile(r"“(.*)”|‘(.*)’")
_SPACING = re.compile(r"^[ \t\xa0]*(?:- ?[\t\xa0]+)?(?:[\w.-]+:[ \t\xa0]+)?", re.MULTILINE)


class Extent(NamedTuple):
    """Where a value stands in the text, as offsets."""

    start: int
    end: int
    in_brackets: bool = False


class Document:
    """A YAML file's dicts, lists and texts, and where each was written."""

    def __init__(self, text: str, file: str) -> None:
        self.file = file
        self._positions: dict[tuple[Any, ...], tuple[int, int]] = {(): (1, 1)}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = self._aliased = self._last_end = 0
        if (tabbed := re.search(r"(?m)^ *+\t[ \t]*+[^\s#]", text)) and re.search(r"(?m)^ +[^\s#]", text):
            message = "This line is indented with a tab and others with spaces, so it is unclear how they line up."
            fail("yaml", message, ("", file, text.count("\n", 0, tabbed.start()) + 1, 1))
        self.text = _with_plain_spaces(text)
        self.extents: dict[tuple[Any, ...], Extent] = {}
        self.keys: dict[tuple[Any, ...], Extent] = {}
        self.aliases: list[tuple[Extent, Any]] = []
        self._events = YAML(typ="base", pure=True).parse(self.text)
        try:
            self.data = self._whole()
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            fail("yaml", _explain(error), ("", file, mark.line + 1, mark.column + 1))
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            fail("yaml", f"This is not valid YAML: {str(error).splitlines()[0]}.", ("", file, line, 1))

    def at(self, *path: Any) -> tuple[str, str, int, int]:
        while path not in self._positions:
            path = path[:-1]
        return ("", self.file, *self._positions[path])

    def validated(self, schema_name: str) -> Any:
        number = self.data.get("format") if isinstance(self.data, dict) else None
        if isinstance(number, str) and re.fullmatch("[0-9]{1,9}", number):
            refuse_newer(int(number), self.at("format"))
        found = [problem("schema", message, self.at(*path)) for path, message in schema.faults(schema_name, self.data)]
        if found:
            raise ThrowbookError(found)
        return self.data

    def _whole(self) -> Any:
        documents: list[Any] = []
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                data = self._value(next(self._events), ())
                if data != "" and documents:
                    fail("yaml", "A second document starts here, and a file holds only one.", self._place(event))
                documents += [data] if data != "" else []
        return documents[0] if documents else {}

    def _place(self, event: Any) -> tuple[str, str, int, int]:
        return ("", self.file, event.start_mark.line + 1, event.start_mark.column + 1)

    def _value(self, event: Any, path: tuple[Any, ...]) -> Any:
        self._positions.setdefault(path, self._place(event)[2:])
        if len(path) > limits.YAML_NESTING:
            fail("limit", f"This nests past the limit of {limits.YAML_NESTING} levels.", self._place(event))
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        values_before = self._values
        self._values += 1
        value: Any
        start, in_brackets = event.start_mark.index, bool(getattr(event, "flow_style", False))
        if isinstance(event, events.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, events.SequenceStartEvent):
            value = []
            while not isinstance(item := next(self._events), events.SequenceEndEvent):
                value.append(self._value(item, (*path, len(value))))
            self._closed(item)
        else:
            curly = None if event.style else _CURLY_QUOTED.fullmatch(event.value)
            value = curly[curly.lastindex or 1] if curly else event.value
            self._values += len(value) // 100
            if event.value or event.style:
                self._last_end = start + len(self.text[start : event.end_mark.index].rstrip())
            else:
                start = self._last_end = self.text.find(":", self._last_end) + 1
        self.extents[path] = Extent(start, self._last_end, in_brackets)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before
        return value

    def _closed(self, event: Any) -> None:
        """Only a bracket ends where its event says. A block ends with its last value."""
        if event.end_mark.index > event.start_mark.index:
            self._last_end = event.end_mark.index

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            fail("yaml", f"Nothing above is marked &{event.anchor}. Put text with a * in quotes.", self._place(event))
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased += size
        self._last_end = event.end_mark.index
        self.aliases.append((Extent(event.start_mark.index, self._last_end), value))
        if self._aliased > limits.YAML_ALIASED_VALUES:
            message = f"The aliases here repeat more than the limit of {limits.YAML_ALIASED_VALUES:,} values."
            fail("limit", message, self._place(event))
        return value

    def _mapping(self, path: tuple[Any, ...]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                fail("yaml", "A key must be a plain word.", self._place(event))
            key = event.value.lower() if not path or event.value.lower() == "is" else event.value
            if key in found:
                fail("yaml", f'The key "{key}" is given twice.', self._place(event), [self.at(*path, key)])
            self._positions[(*path, key)] = self._place(event)[2:]
            self._last_end = event.end_mark.index
            self.keys[(*path, key)] = Extent(event.start_mark.index, self._last_end)
            found[key] = self._value(next(self._events), (*path, key))
        self._closed(event)
        return {**found.pop("<<"), **found} if isinstance(found.get("<<"), dict) else found


def _with_plain_spaces(text: str) -> str:
    """YAML forbids the tabs and no-break spaces that editors and web pages put around keys."""
    return _SPACING.sub(lambda start: start.group().replace("\xa0", " ").replace("\t", "  "), text)


def _explain(error: MarkedYAMLError) -> str:
    cause = error.problem or ""
    if "mapping values are not allowed" in cause:
        return "This colon is read as starting a new key. Put a value with a colon in quotes, or line the key up."
    if "'\\t'" in cause:
        return "YAML takes no tab here. Use spaces."
    if "<block end>" in cause or "expected '-' indicator" in cause:
        return "This does not line up with the lines above it, or it follows a closing quote."
    return f"This is not valid YAML: {re.sub('[<>]', '', cause)}."
