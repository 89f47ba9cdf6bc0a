"""The book, the referee's screen and the handout of house rules, each as one HTML file or as Markdown."""

import jinja2

from throwbook.api.ruleset import Ruleset
from throwbook.present.book.chapters import lay_out
from throwbook.present.book.handout import lay_out_changes
from throwbook.present.book.markdown import Markdown
from throwbook.present.book.model import Book, Steps
from throwbook.present.book.numbering import Numbering, leads
from throwbook.present.text import harmless

MARK = "Made by Throwbook"
"""Near the top of every book, so that a later one may replace it and nothing else is overwritten."""


def as_html(ruleset: Ruleset, screen: bool = False) -> str:
    return _html(lay_out(ruleset, screen))


def as_markdown(ruleset: Ruleset, screen: bool = False) -> str:
    return _markdown(lay_out(ruleset, screen))


def changes_as_html(before: Ruleset, after: Ruleset) -> str:
    """The house rules are the packs that only `after` has."""
    return _html(lay_out_changes(before, after))


def changes_as_markdown(before: Ruleset, after: Ruleset) -> str:
    return _markdown(lay_out_changes(before, after))


def _html(book: Book) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("throwbook.present.book"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: harmless(value) if type(value) is str else value,
    )
    environment.tests["steps"] = lambda block: isinstance(block, Steps)
    return environment.get_template("book.html").render(book=book, numbering=Numbering(book), leads=leads, mark=MARK)


def _markdown(book: Book) -> str:
    return f"<!-- {MARK} -->\n" + "\n\n".join(Markdown(book).paragraphs()) + "\n"
