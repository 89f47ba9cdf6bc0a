"""What can be wrong with a pack or an input, as data."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, NoReturn

from throwbook.base import limits
from throwbook.base.data import JsonObject
from throwbook.base.spans import Span
from throwbook.base.words import did_you_mean

FIXES = {
    "unreadable": "Check the path, and that you may read or write there.",
    "encoding": "Save the file again with the encoding UTF-8.",
    "unsafe-path": "Put the file itself inside the pack.",
    "limit": "Make it smaller, or split it up.",
    "yaml": "Correct the YAML on that line. Quotes around a value cure most faults.",
    "schema": "Give the value the shape that the message describes.",
    "newer-format": "Upgrade Throwbook.",
    "missing-pack": "Correct the name, or put that pack beside this one.",
    "pack-version": "Get a version that fits, or widen the range in pack.yaml.",
    "pack-cycle": "Take one of the packs out of the other's `requires`.",
    "syntax": "Rewrite the line as the message suggests.",
    "indentation": "Line it up with the lines that it belongs with.",
    "misplaced": "Move the line, or add the one that is missing.",
    "unknown-name": "Correct the spelling, or define the name.",
    "duplicate-name": "Rename or remove one of the two.",
    "ambiguous-name": "Say which one you mean, as the message shows.",
    "type": "Use a value of the sort that the message asks for.",
    "missing-input": "Give the input a value.",
    "table-gap": "Widen a row or add one.",
    "table-overlap": "Narrow one of the two rows.",
    "uncovered-total": "Widen the end row, or leave it open, as in 10+ or 5-.",
    "backwards-range": "Write the lower end first.",
    "missing-cell": "Add the cell.",
    "missing-item": "Name an item that is there, or say what to use `otherwise`.",
    "missing-field": "Give the field a value in the preset, or a default in its kind, or make it `optional`.",
    "never-runs": "Move it above the `result`, or remove it.",
    "sometimes-skipped": "Add it `before` a part that comes earlier.",
    "passed-over": "Amend that rule to say what happens for the new member.",
    "never-ends": "Give it a way out that does not lead back to itself.",
    "stale-overlay": "Correct the name, or take the change out.",
    "already-exists": "Say `replace`, or choose another name.",
    "clash": "Load only one of the two, or make one pack require the other.",
    "unreachable-row": "Remove the row, or change the dice or DMs.",
    "never-succeeds": "Change the target, the dice or the DMs.",
    "never-fails": "Change the target, the dice or the DMs.",
    "unused-input": "Use the input, or remove it.",
    "unused-value": "Use the value, or remove it.",
    "only-a-name": "Write it as the message shows, or give the result another name.",
    "stale-words": "Name a value or a part of the rule in braces, so that the rule fills it in.",
    "bad-input": "Correct the input.",
    "dice": "Give one face for each die, in the order that the rule throws them.",
    "arithmetic": "Guard the line with an `if`.",
    "too-much-work": "Ask a narrower question, or estimate it with `throwbook simulate`.",
    "dangling-link": "Import the missing table along with this one.",
    "no-table": "Give the table a column of rolls or weights, or name its dice in the heading above it.",
    "assumed": "If that is wrong, say it plainly in the source, and import it again.",
    "not-carried": "If it matters, write it into the result by hand.",
    "spreadsheet-date": "Format the column as text, and type the range again.",
    "failed-example": "Mend the rule or the example. `throwbook test` shows the whole roll.",
    "would-overwrite": "Choose another name, or move the old one away.",
}
"""Every problem code, with the usual cure. Codes are public and never change meaning."""

_SOURCE_WIDTH = 160


class Place(NamedTuple):
    file: str
    line: int
    column: int
    source: str = ""
    """The line's text, or the stretch around the column if the line is very long."""
    source_column: int = 0
    end_column: int = 0
    """Just past the fault, if it is known to end on this line."""

    @staticmethod
    def of(at: Span) -> "Place":
        return Place(at.file, at.line, at.column, end_column=at.end_column if at.end_line == at.line else 0)


class Edit(NamedTuple):
    """Text to put in place of a stretch of one file. A stretch that ends where it starts is an insertion."""

    at: Span
    text: str


class Problem(NamedTuple):
    code: str
    message: str
    place: Place | None = None
    also: tuple[Place, ...] = ()
    """Other places involved, such as the first of two clashing changes."""
    severity: Literal["error", "warning"] = "error"
    advice: str = ""
    """What to do in this case, where more can be said than the code's usual cure."""
    edit: Edit | None = None
    """The cure, where an editor can apply it."""

    @property
    def fix(self) -> str:
        return self.advice or FIXES[self.code]

    def as_json(self) -> JsonObject:
        return {
            **_place_json(self.place),
            "severity": self.severity,
            "code": self.code,
            "message": self.message,
            "fix": self.fix,
            "also": [_place_json(place) for place in self.also],
        }

    def __str__(self) -> str:
        return f"{self.place.file}:{self.place.line}: {self.message}" if self.place else self.message


class ThrowbookError(Exception):
    """A pack or an input is at fault. `problems` says where and why."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems)

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Refused(Exception):
    """A rule's `require` or `refuse` line does not allow this."""

    def __init__(self, reason: str, place: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.place = place


def _place_json(place: Place | None) -> JsonObject:
    if place is None:
        return dict.fromkeys(("file", "line", "column", "source"))
    return {"file": place.file, "line": place.line, "column": place.column, "source": place.source}


def problem(code: str, message: str, at: Span | None = None, also: Iterable[Span] = ()) -> Problem:
    return Problem(code, message, Place.of(at) if at and at.file else None, tuple(map(Place.of, also)))


def fail(code: str, message: str, at: Span | None = None, also: Iterable[Span] = (), advice: str = "") -> NoReturn:
    raise ThrowbookError([problem(code, message, at, also)._replace(advice=advice)])


def with_sources(problems: Iterable[Problem], sources: Mapping[str, str]) -> list[Problem]:
    """The same problems, each place now carrying its line of text."""
    lines: dict[str, list[str]] = {}

    def quoted(place: Place) -> Place:
        if place.source or place.file not in sources:
            return place
        if place.file not in lines:
            lines[place.file] = sources[place.file].split("\n")
        if not 0 < place.line <= len(lines[place.file]):
            return place
        start = 0 if place.column < _SOURCE_WIDTH else place.column - _SOURCE_WIDTH // 2
        text = lines[place.file][place.line - 1][start : start + _SOURCE_WIDTH]
        return place._replace(source=text, source_column=place.column - start)

    return [
        found._replace(place=found.place and quoted(found.place), also=tuple(map(quoted, found.also)))
        for found in problems
    ]


class Report:
    """Gathers the problems of one load, each once."""

    suggestions = 50
    """Past this many problems, no more time goes on looking for what was meant."""

    def __init__(self) -> None:
        self._found: dict[Problem, None] = {}
        self.sources: dict[str, str] = {}
        self.files_at: dict[object, list[str]] = {}
        """The rules files of the pack at each path."""
        self.lost_words: set[str] = set()
        """Words on lines that could not be read. Reporting them as unknown would only echo that fault."""
        self.hushed: list[Problem] = []
        """The unknown names that went unreported for that reason."""
        self._hints: dict[tuple[str, Span], str] = {}
        """A line of an `amend every` is met in each rule, and one guess at what it meant is enough."""

    def add(self, *problems: Problem) -> None:
        for found in problems:
            self._found[found] = None
            if len(self._found) >= limits.PROBLEMS:
                stop = problem("limit", f"Stopped at the limit of {limits.PROBLEMS:,} problems.")
                raise ThrowbookError([*self.problems, stop])

    def error(
        self,
        code: str,
        message: str,
        at: Span | None,
        also: Sequence[Span] = (),
        advice: str = "",
        edit: Edit | None = None,
    ) -> None:
        self.add(problem(code, message, at, also)._replace(advice=advice, edit=edit))

    def warn(self, code: str, message: str, at: Span, also: Sequence[Span] = (), advice: str = "") -> None:
        self.add(problem(code, message, at, also)._replace(severity="warning", advice=advice))

    def unknown(
        self,
        message: str,
        name: str,
        known: Iterable[str],
        at: Span,
        otherwise: str = "",
        code: str = "unknown-name",
        also: Sequence[Span] = (),
        advice: str = "",
        edit: Edit | None = None,
    ) -> None:
        """`advice` and `edit` are for when no known name is near."""
        if name.lower() in self.lost_words:
            self.hushed.append(problem(code, message, at, also))
            return
        if (hint := self._hints.get((message, at))) is None:
            is_worth_it = len(self._found) < self.suggestions
            hint = self._hints[message, at] = did_you_mean(name, known, otherwise) if is_worth_it else ""
        if meant := re.fullmatch(r" Did you mean (.*)\?", hint):
            word = self._word_within(at, name) if meant[1].lower() != name.lower() else None
            advice, edit = "", word and Edit(word, meant[1])
        self.error(code, message + hint, at, also, advice, edit)

    def _word_within(self, at: Span, name: str) -> Span | None:
        """Where a name stands on the first line of a span, outside texts and comments, if it does so just once."""
        end = at.end_column if at.end_line == at.line else 0
        if end - at.column == len(name):
            return at
        line = "".join(self.sources.get(at.file, "").split("\n", at.line)[at.line - 1 : at.line])
        pattern = re.compile(rf'(?i)["“„][^"“”]*["“”]?|#.*|(?<![\w:-])({re.escape(name)})(?![\w-])')
        found = [each for each in pattern.finditer(line, at.column - 1, end - 1 if end else len(line)) if each[1]]
        if len(found) != 1:
            return None
        return at._replace(column=found[0].start() + 1, end_line=at.line, end_column=found[0].end() + 1)

    def lose(self, text: str) -> None:
        self.lost_words.update(re.findall(r"\w+", text.lower()))

    def __len__(self) -> int:
        return len(self._found)

    @property
    def problems(self) -> list[Problem]:
        return with_sources(sorted(self._found, key=lambda found: found.place or ("", 0, 0)), self.sources)

    def stop_on_errors(self) -> None:
        if any(found.severity == "error" for found in self._found):
            raise ThrowbookError(self.problems)


class Silence(Report):
    """For a trial run whose problems the real run will find again."""

    suggestions = 0

    def add(self, *problems: Problem) -> None:
        pass
