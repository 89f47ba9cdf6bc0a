"""Shows a definition as the book lays it out, with the forms that change it."""

from throwbook.api.describe import RULES, Heading
from throwbook.api.ruleset import Ruleset
from throwbook.base.data import JsonObject
from throwbook.base.problems import fail
from throwbook.base.spans import Span
from throwbook.editor.amending import Amender, Form
from throwbook.present.book.reading import layout_data
from throwbook.web import forms
from throwbook.web.desk import Desk
from throwbook.web.requests import Asked
from throwbook.web.workbench_editing import document, number, with_draft
from throwbook.web.workbench_replies import AmendedText, BlankData, FormData, LaidOut, Subject


def _subject(ruleset: Ruleset, each: Heading) -> Subject:
    return {"id": each.id, "name": ruleset.name_of(each), "title": each.words, "sort": each.sort, "helper": each.helper}


def _heading(ruleset: Ruleset, wanted: str) -> Heading | None:
    """By its id or its name. An id may hold the name that the house rule had before it was renamed."""
    exact = [each for each in ruleset.definitions if each.id == wanted]
    return next(iter(exact or ruleset.find(wanted) or ruleset.find(wanted.rpartition(":")[2])), None)


def _span(at: Span | None) -> "JsonObject | None":
    return dict(at._asdict()) if at else None


def _form(form: Form) -> FormData:
    blanks: list[BlankData] = [
        {"label": each.label, "value": each.value, "choices": each.choices, "hint": each.hint, "at": _span(each.at)}
        for each in form.blanks
    ]
    removable = form.remove is not None
    return {"title": form.title, "within": form.within, "blanks": blanks, "removable": removable, "at": _span(form.at)}


def _amender(desk: Desk, asked: Asked) -> Amender:
    return Amender(document(desk, asked), lambda written: with_draft(desk, written))


def lay_out(desk: Desk, asked: Asked) -> LaidOut:
    amender = _amender(desk, asked)
    ruleset = amender.ruleset
    first = sorted(ruleset.definitions, key=lambda each: (each.helper, each.sort not in RULES, each.words.lower()))
    found: LaidOut = {
        "subjects": [_subject(ruleset, each) for each in first],
        "rules": forms.rule_forms(ruleset, in_scene=bool(desk.scene_path)),
        "kinds": forms.kind_forms(ruleset, view.things if (view := desk.view(ruleset)) else ()),
    }
    if heading := _heading(ruleset, asked.text("subject")):
        found["subject"], found["layout"] = _subject(ruleset, heading), layout_data(ruleset, heading)
        found["forms"] = [_form(each) for each in amender.forms(heading)]
    return found


def amend(desk: Desk, asked: Asked) -> AmendedText:
    amender, index = _amender(desk, asked), number(asked, "form")
    heading = _heading(amender.ruleset, asked.text("subject"))
    chosen = amender.forms(heading)[index : index + 1] if heading else []
    if not chosen or chosen[0].title != asked.text("title"):
        fail("bad-input", "The rules have changed since this was shown. Point at it again.")
    removing = asked.flag("remove", False)
    text, made = amender.removed(chosen[0]) if removing else amender.filled(chosen[0], [*asked.inputs.values()])
    return {"text": text, "made": made}
