"""What the Workbench is told."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias, TypedDict

from throwbook.base.data import JsonObject
from throwbook.editor import service
from throwbook.web import forms
from throwbook.web.house_rules import HouseRule


class Stretch(NamedTuple):
    line: int
    column: int
    end_line: int
    end_column: int


class Edit(TypedDict):
    at: Stretch
    text: str


class Finding(TypedDict):
    problem: JsonObject
    at: Stretch | None
    edit: Edit | None


class Completion(Edit):
    sort: str
    detail: str


class Help(TypedDict, total=False):
    findings: list[Finding]
    colours: list[service.Colour]
    completions: list[Completion]
    text: str
    at: Stretch
    """Where a name is defined, if that is in the house rule."""
    subject: str
    """Otherwise, the id of the definition that holds it."""


class Subject(TypedDict):
    id: str
    name: str
    title: str
    sort: str
    helper: bool


class BlankData(TypedDict):
    label: str
    value: str
    choices: Sequence[tuple[str, str]]
    hint: str
    at: "JsonObject | None"


class FormData(TypedDict):
    title: str
    within: str
    blanks: list[BlankData]
    removable: bool
    at: "JsonObject | None"


class LaidOut(TypedDict, total=False):
    subjects: list[Subject]
    rules: list[forms.RuleForm]
    kinds: dict[str, forms.KindForm]
    subject: Subject
    layout: JsonObject
    forms: list[FormData]


class AmendedText(TypedDict):
    text: str
    made: str


class Tried(TypedDict):
    headline: str
    trace: list[list[tuple[str, str]]]
    dice: list[int]


class Kept(TypedDict):
    file: str


class Deleted(HouseRule):
    examples: str
    """The file in which they are kept, if it had any."""


class ExampleData(TypedDict):
    name: str
    roll: str
    fault: str
    """Empty if it passes."""
    recordable: bool


class Examples(TypedDict):
    examples: list[ExampleData]
    version: str


class Download(TypedDict):
    file: str
    base64: str
    told: list[str]


WorkbenchReply: TypeAlias = HouseRule | Help | LaidOut | AmendedText | Tried | Kept | Examples | Download
