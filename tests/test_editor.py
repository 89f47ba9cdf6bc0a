"""The editing service. A ¦ in a text marks the cursor."""

from pathlib import Path
from textwrap import dedent

import pytest

from helpers import GARDEN, mended, pack, write
from throwbook.editor import service
from throwbook.editor.service import Document


@pytest.fixture(autouse=True)
def _garden(_in_scratch_folder):
    pack("garden", GARDEN)


def at(text, path="mine.rules", among=("garden",)):
    before, after = dedent(text).lstrip("\n").split("¦")
    return Document(path, before + after, among), before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def offered(text, keywords=False):
    return [each.label for each in service.completions(*at(text)) if (each.sort == "keyword") == keywords]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("title", ["Cafe", "Cafe\u0301", "🎲"])
def test_a_quick_fix_mends_the_problem(start, title):
    text = f'{start}value high "{title}" = tal + 1\n'
    [finding] = [each for each in service.problems(Document("mine.rules", text, ["garden"])) if each.problem.edit]
    assert text[finding.at.column - 1 : finding.at.end_column - 1] == "tal"
    assert mended(text, finding.problem.edit) == text.replace("tal ", "tall ")


def test_unsaved_text_is_checked_as_part_of_its_pack():
    write("garden/parts/more.rules", "nonsense on disk")
    assert service.problems(Document("garden/parts/more.rules", "procedure p\n  result tall\n")) == []
    [finding] = service.problems(Document("garden/parts/more.rules", "procedure p\n  result wide + 1\n"))
    assert (finding.problem.code, finding.at.line, finding.at.column) == ("unknown-name", 2, 10)


def test_a_problem_in_another_file_has_no_span():
    write("garden/broken.rules", "tabel t")
    assert [finding.at for finding in service.problems(Document("garden/new.rules", ""))] == [None]


TASK = "task t\n  given p: plant\n  given n: number\n"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("amend task ¦", {"tend"}),
        ("amend wea¦", {"weather"}),
        ("amend every task with ¦", {"target", "skill"}),
        ("amend every task with target\n  add DM x: target.he¦", {"height"}),
        ("amend every task\n  add succeed if natu¦", {"natural"}),
        ("preset elm: ¦", {"plant", "oak"}),
        ("preset elm: oak\n  ¦", {"height", "state", "watered"}),
        ("preset elm: oak\n  state = ¦", {"green", "ripe", "rotten", "state"}),
        ("amend tend\n  remove DM ¦", {"skill", "tall"}),
        ("amend tend\n  remove DM ta¦ll", {"tall"}),
        ("amend tend\n  replace given ¦", {"target", "skill"}),
        ("amend tend\n  add to ¦", {"success", "failure"}),
        ("amend tend\n  add DM ¦", set()),
        ("amend weather\n  replace 3-5 ¦", {"dry", "rain"}),
        ("amend oak\n  replace ¦", {"height", "state", "watered"}),
        ("amend yield_of\n  replace cell ¦", {"green", "ripe", "rotten"}),
        ("amend tend\n  add given night: flag = no\n  add DM dark: -1 if nig¦", {"night"}),
        ("amend tend\n  add DM dry: -1 if target.¦", {"height", "state", "watered"}),
        (TASK + "  given r: ¦", {"plant", "ripeness"}),
        (TASK + "  given r: ripeness = r¦", {"green", "ripe", "rotten", "r"}),
        (TASK + "  if p.state is not ro¦", {"rotten"}),
        (TASK + "  do ¦", {"t", "tend", "weather", "harvest"}),
        (TASK + "  do tend(p, ski¦", {"skill"}),
        (TASK + '  say "It is {p.wa¦', {"watered"}),
        (TASK + '  say "It is p.wa¦', set()),
        (TASK + "  # p.wa¦", set()),
        (TASK + "  for each tree in every plant\n    set tree.h¦", {"height"}),
        (TASK + "  if n 2+\n    let inner = p\n  set inn¦", set()),
        (TASK + "  let same = p\n  throw oops oops\n  set same.sta¦", {"state"}),
    ],
)
def test_completion_offers_the_names_that_fit(text, names):
    assert set(offered(text)) == names


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("am¦", ["amend"]),
        (TASK + "  thr¦", ["throw"]),
        (TASK + "  throw 2D fo¦", ["for"]),
        (TASK + "  on ¦", ["success", "failure"]),
        ("amend tend\n  re¦", ["reads", "remove", "replace"]),
        ("amend tend\n  add dm¦", ["DM", "DMs"]),
    ],
)
def test_completion_offers_the_keywords_that_fit(text, words):
    assert offered(text, keywords=True) == words


def test_a_completion_replaces_the_whole_word():
    document, line, column = at("amend te¦xx\n")
    assert mended(document.text, service.completions(document, line, column)[0].edit) == "amend tend\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("amend te¦nd\n  remove DM tall", 'task tend "Tend a plant"'),
        ("amend tend\n  remove DM ta¦ll", "DM tall: -1 if target.height at least tall"),
        ("amend tend\n  add DM big: ta¦ll", "value tall = 5"),
        ("amend tend\n  add DM big: garden:ta¦ll", "value tall = 5"),
        ("amend tend\n  add DM big: target.hei¦ght", "height: number at least 0 = 1"),
        ('amend tend\n  add to success\n    say "{target.wat¦ered}"', "watered: flag = no"),
        ("remove har¦vest", "procedure harvest"),
    ],
)
def test_hover_and_definition_find_the_same_line(text, line):
    assert service.hover(*at(text)).text.split("\n")[0] == line
    target = service.definition(*at(text))
    assert Path(target.path).read_text().split("\n")[target.at.line - 1][target.at.column - 1 :] == line


def test_an_input_hides_a_value_of_its_name():
    target = service.definition(*at("procedure p\n  given tall: number\n  result ta¦ll"))
    assert (target.path, target.at.line) == (str(Path("mine.rules").absolute()), 2)


def test_hover_explains_a_keyword_and_nothing_else():
    assert "target" in service.hover(*at("task t\n  thr¦ow 2D for 8+")).text
    assert service.hover(*at('task t "thr¦ow"')) is None
    assert service.hover(*at("task t\n  DM x: unheard¦_of")) is None


def test_a_keyword_used_as_a_name_has_the_colour_of_a_name():
    text = 'task roll "A # b" # why\n  throw 2D for limit+\n  given\n'
    lines = text.split("\n")
    found = [(lines[c.line - 1][c.column - 1 : c.end_column - 1], c.hue) for c in service.colours(Document("a", text))]
    assert found == [
        ("task", "keyword"), ("roll", "name"), ('"A # b"', "text"), ("# why", "comment"), ("throw", "keyword"),
        ("2D", "dice"), ("for", "keyword"), ("limit", "name"), ("+", "sign"), ("given", "keyword"),
    ]  # fmt: skip


def test_every_stage_of_typing_gets_an_answer():
    text = 'amend tend\n  add DM x: 1 if (target.state is ripe)\n  add to success\n    do garden:weather(target = oak)\n    say "{skill}"\n  remove 1-2\npreset a: a\n  b.c = d\nlookup l: x by y\n  a: b\n'
    for end in range(len(text)):
        cursor = at(text[:end] + "¦")
        assert all(each.edit.at.line == cursor[1] for each in service.completions(*cursor))
        assert (found := service.hover(*cursor)) is None or found.text
