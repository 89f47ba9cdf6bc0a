"""The editing service, as the Workbench asks for it."""

import threading
from functools import lru_cache

from throwbook.api.at_hand import Location
from throwbook.api.loading import load, locate
from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.base.words import whole_number
from throwbook.editor import service
from throwbook.editor.amending import loaded
from throwbook.web.desk import Desk
from throwbook.web.requests import Asked
from throwbook.web.workbench_replies import Help, Stretch

_MOST_OFFERED = 60
_loading = threading.Lock()


def beneath(desk: Desk, asked: Asked) -> list[Location]:
    """A house rule that is being typed goes on top of everything else in use."""
    path = desk.house_rules.path(asked.text("name")).resolve()
    return [each for each in (*desk.base, *desk.overlays) if each.path != path]


def document(desk: Desk, asked: Asked) -> service.Document:
    return service.Document(str(desk.house_rules.path(asked.text("name"))), asked.text("text"), beneath(desk, asked))


def with_draft(desk: Desk, written: service.Document) -> Ruleset:
    """Each edit brings several requests, which share one load."""
    desk.ruleset()
    with _loading:
        return _loaded(written._replace(among=tuple(written.among)), desk, desk.generation)


def without_draft(desk: Desk, written: service.Document) -> Ruleset:
    """One serves for every keystroke, and so keeps what it has decoded and planned."""
    desk.ruleset()
    with _loading:
        return _loaded_beneath(tuple(locate(written.among)), desk, desk.generation)


@lru_cache(maxsize=1)
def _loaded_beneath(among: tuple[Location, ...], desk: Desk, generation: int) -> Ruleset:
    return load(*among)


@lru_cache(maxsize=4)
def _loaded(written: service.Document, desk: Desk, generation: int) -> Ruleset:
    return loaded(written)


def number(asked: Asked, key: str) -> int:
    found = whole_number(asked.text(key))
    return found if found is not None else fail("bad-input", f"The request's {key} is no number.")


def _caret(desk: Desk, asked: Asked) -> tuple[service.Document, int, int]:
    return document(desk, asked), number(asked, "line"), number(asked, "column")


def _stretch(at: Span) -> Stretch:
    return Stretch(at.line, at.column, at.end_line, at.end_column)


def review(desk: Desk, asked: Asked) -> Help:
    return {
        "findings": [
            {
                "problem": found.as_json(),
                "at": at and _stretch(at),
                "edit": found.edit and {"at": _stretch(found.edit.at), "text": found.edit.text},
            }
            for found, at in service.problems(document(desk, asked))
        ]
    }


def colours(desk: Desk, asked: Asked) -> Help:
    return {"colours": service.colours(document(desk, asked))}


def completions(desk: Desk, asked: Asked) -> Help:
    return {
        "completions": [
            {"at": _stretch(each.edit.at), "text": each.edit.text, "sort": each.sort, "detail": each.detail}
            for each in service.completions(*_caret(desk, asked))[:_MOST_OFFERED]
        ]
    }


def hover(desk: Desk, asked: Asked) -> Help:
    found = service.hover(*_caret(desk, asked))
    return {"text": found.text} if found else {}


def definition(desk: Desk, asked: Asked) -> Help:
    written, line, column = _caret(desk, asked)
    if not (found := service.definition(written, line, column)):
        return {}
    if found.at.file == written.file:
        return {"at": _stretch(found.at)}
    ruleset = without_draft(desk, written)
    starts = [
        (start.line, each.id)
        for each in ruleset.definitions
        for start in (each.at, *ruleset.written(each).amended_by)
        if start.file == found.at.file and start.line <= found.at.line
    ]
    return {"subject": max(starts)[1]} if starts else {}


def tidy(desk: Desk, asked: Asked) -> Help:
    return {"text": service.formatted(document(desk, asked))}
