"""Reads YAML as people write it. Every plain value stays text, so `1.10`, `no` and `08` keep their spelling."""

import re
from collections.abc import Iterator
from typing import NamedTuple, NoReturn

from ruamel.yaml import YAML, events
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from throwbook.base import limits
from throwbook.base.data import Yaml
from throwbook.base.problems import ThrowbookError, fail, problem
from throwbook.base.spans import Span
from throwbook.base.version import refuse_newer
from throwbook.syntax.quick_check import surely_fits
from throwbook.syntax.yaml_values import KeyPath as KeyPath
from throwbook.syntax.yaml_values import mapping_in

NULLS = ("null", "Null", "NULL", "~")
"""Without quotes, these read as the empty value."""

_CURLY_QUOTED = re.compile(r"“(.*)”|‘(.*)’")
_CURLY_AROUND_A_HASH = re.compile(r"(?:“[^”\n]*”|‘[^\n]*?’)(?=[ \t]+#|[ \t]*$)", re.MULTILINE)
_SPACING = re.compile(r"^[ \t\xa0]*(?:- ?[\t\xa0]+)?(?:[\w.-]+:[ \t\xa0]+)?", re.MULTILINE)


class Extent(NamedTuple):
    """Where a value stands in the text, as offsets."""

    start: int
    end: int
    in_brackets: bool = False


class Document:
    """A YAML file's dicts, lists and texts, and where each was written."""

    def __init__(self, text: str, file: str, most_items: int = limits.YAML_ITEMS) -> None:
        self.file = file
        self._positions: dict[KeyPath, tuple[int, int]] = {(): (1, 1)}
        self._anchors: dict[str, tuple[Yaml, int]] = {}
        self._values = self._aliased = self._last_end = 0
        if sum(map(text.count, "\n,[{")) > most_items:
            fail("limit", f"This file has more than the limit of {most_items:,} lines, commas and brackets.", self.at())
        if (tabbed := re.search(r"(?m)^ *+\t[ \t]*+[^\s#]", text)) and re.search(r"(?m)^ +[^\s#]", text):
            message = "This line is indented with a tab and others with spaces, so it is unclear how they line up."
            fail("yaml", message, Span("", file, text.count("\n", 0, tabbed.start()) + 1))
        self.text = _with_plain_spaces(text)
        self.extents: dict[KeyPath, Extent] = {}
        self.keys: dict[KeyPath, Extent] = {}
        self.aliases: list[tuple[Extent, Yaml]] = []
        # The parsers in C refuse forms that people write, such as the anchor `&Jörg`.
        self._events: Iterator[events.Event] = YAML(typ="base", pure=True).parse(self.text)
        try:
            self.data = self._whole()
        except MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            fail("yaml", _explain(error), Span("", file, mark.line + 1, mark.column + 1))
        except (YAMLError, ValueError, OverflowError, AssertionError) as error:
            line = text.count("\n", 0, getattr(error, "position", 0)) + 1
            fail("yaml", f"This is not valid YAML: {str(error).splitlines()[0]}.", Span("", file, line))

    def at(self, *path: str | int) -> Span:
        while path not in self._positions:
            path = path[:-1]
        return Span("", self.file, *self._positions[path])

    def validated(self, schema_name: str) -> dict[str, Yaml]:
        number = mapping_in(self.data).get("format")
        if isinstance(number, str) and re.fullmatch("[0-9]{1,9}", number):
            refuse_newer(int(number), self.at("format"))
        if not surely_fits(schema_name, self.data):
            from throwbook.syntax.schema import faults

            if found := [problem("schema", says, self.at(*path)) for path, says in faults(schema_name, self.data)]:
                raise ThrowbookError(found)
        return mapping_in(self.data)

    def _whole(self) -> Yaml:
        documents: list[Yaml] = []
        for event in self._events:
            if isinstance(event, events.DocumentStartEvent):
                data = self._value(next(self._events), ())
                if data != "" and documents:
                    self._refuse("yaml", "A second document starts here, and a file holds only one.", event)
                documents += [data] if data != "" else []
        return documents[0] if documents else {}

    def _refuse(self, code: str, message: str, event: events.Event, *also: Span) -> NoReturn:
        fail(code, message, Span("", self.file, *_position(event)), also)

    def _value(self, event: events.Event, path: KeyPath) -> Yaml:
        self._positions.setdefault(path, _position(event))
        if len(path) > limits.YAML_NESTING:
            self._refuse("limit", f"This nests past the limit of {limits.YAML_NESTING} levels.", event)
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        values_before = self._values
        self._values += 1
        value: Yaml
        if isinstance(event, events.ScalarEvent):
            value, self.extents[path] = self._scalar(event)
        else:
            assert isinstance(event, events.CollectionStartEvent)
            value = self._mapping(path) if isinstance(event, events.MappingStartEvent) else self._list(path)
            self.extents[path] = Extent(event.start_mark.index, self._last_end, bool(event.flow_style))
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before
        return value

    def _scalar(self, event: events.ScalarEvent) -> tuple[str, Extent]:
        start, value = event.start_mark.index, _text_of(event)
        self._values += len(value) // 100
        if not value and not event.style:
            self._last_end = self.text.find(":", self._last_end) + 1
            return "", Extent(self._last_end, self._last_end)
        end = start + len(self.text[start : event.end_mark.index].rstrip())
        if not event.style:
            # YAML knows nothing of curly quotes, and would take a # between them to start a comment.
            cut_short = value[0] in "“‘" and self.text.startswith(" #", end)
            if cut_short and (whole := _CURLY_AROUND_A_HASH.match(self.text, start)) and whole.end() > end:
                value, end = whole[0], whole.end()
            curly = _CURLY_QUOTED.fullmatch(value)
            value = curly[curly.lastindex or 1] if curly else "" if value in NULLS and not event.tag else value
        self._last_end = end
        return value, Extent(start, end)

    def _closed(self, event: events.Event) -> None:
        """Only a bracket ends where its event says. A block ends with its last value."""
        if event.end_mark.index > event.start_mark.index:
            self._last_end = event.end_mark.index

    def _alias(self, event: events.AliasEvent) -> Yaml:
        if event.anchor not in self._anchors:
            self._refuse("yaml", f"Nothing above is marked &{event.anchor}. Put text with a * in quotes.", event)
        value, size = self._anchors[event.anchor]
        self._values += size
        self._aliased += size
        self._last_end = event.end_mark.index
        self.aliases.append((Extent(event.start_mark.index, self._last_end), value))
        if self._aliased > limits.YAML_ALIASED_VALUES:
            message = f"The aliases here repeat more than the limit of {limits.YAML_ALIASED_VALUES:,} values."
            self._refuse("limit", message, event)
        return value

    def _list(self, path: KeyPath) -> list[Yaml]:
        found: list[Yaml] = []
        while not isinstance(event := next(self._events), events.SequenceEndEvent):
            found.append(self._value(event, (*path, len(found))))
        self._closed(event)
        return found

    def _mapping(self, path: KeyPath) -> dict[str, Yaml]:
        found: dict[str, Yaml] = {}
        while not isinstance(event := next(self._events), events.MappingEndEvent):
            if not isinstance(event, events.ScalarEvent):
                self._refuse("yaml", "A key must be a plain word.", event)
            key = _text_of(event)
            key = key.lower() if not path or key.lower() == "is" else key
            if key in found:
                self._refuse("yaml", f'The key "{key}" is given twice.', event, self.at(*path, key))
            self._positions[(*path, key)] = _position(event)
            self._last_end = event.end_mark.index
            self.keys[(*path, key)] = Extent(event.start_mark.index, self._last_end)
            found[key] = self._value(next(self._events), (*path, key))
        self._closed(event)
        return _merged(found) if "<<" in found else found


def _merged(mapping: dict[str, Yaml]) -> dict[str, Yaml]:
    """Its own keys win, and then those of the earlier sources."""
    sources = mapping["<<"] if isinstance(mapping["<<"], list) else [mapping["<<"]]
    if not all(isinstance(source, dict) for source in sources):
        return mapping
    borrowed: dict[str, Yaml] = {}
    for source in sources:
        for key, value in mapping_in(source).items():
            borrowed.setdefault(key, value)
    del mapping["<<"]
    return borrowed | mapping


def _position(event: events.Event) -> tuple[int, int]:
    return event.start_mark.line + 1, event.start_mark.column + 1


def _text_of(event: events.ScalarEvent) -> str:
    """Between double quotes, an emoji may be written as two escapes, as JSON writes it."""
    text: str = event.value
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") if event.style == '"' else text


def _with_plain_spaces(text: str) -> str:
    """YAML forbids the tabs and no-break spaces that editors and web pages put around keys."""
    if "\t" not in text and "\xa0" not in text:
        return text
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
