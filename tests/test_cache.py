"""What the cache gives back, and what it can tell without decoding."""

import pytest

import throwbook
from helpers import run, write
from throwbook.base.remembering import read_kept, write_kept
from throwbook.base.spans import Span
from throwbook.program import cache, code, codec
from throwbook.program.types import Type

RULES = """
kind cup
  full: flag = no
preset mug: cup
procedure pour
  ask milk: flag = no "Milk?"
  result 1D
procedure serve
  result pour()
procedure tease
  result "\\{\\"bAsked \\"\\}"
"""


def test_a_node_comes_back_with_its_spans_named_tuples_and_sequences():
    at, type_ = Span("pack", 'é"\n.rules', 3, 4), Type("kind", "type/pack:cup", many=True)
    sent = code.Apply("f", [code.Const((1, "two")), code.Declared("x", type_, at=at)], at=at)
    back = codec.decode(codec.encode(sent))
    constant, declared = back.arguments
    assert (type(back), back.routine, type(back.arguments), constant.value) == (code.Apply, "f", tuple, (1, "two"))
    assert [(type(each), each) for each in (back.at, declared.at, declared.type)] == [
        (Span, at),
        (Span, at),
        (Type, type_),
    ]


def test_outlines_are_told_without_decoding(monkeypatch):
    throwbook.load(write("tea.rules", RULES))
    program = throwbook.load("tea.rules").program
    monkeypatch.setattr(codec, "decode", None)
    assert cache.outline(program, "preset/tea:mug").kind == "type/tea:cup"
    assert list(cache.outline(program, "rule/tea:serve").uses) == ["rule/tea:pour"]
    assert [cache.may_hold(program, f"rule/tea:{name}", code.Asked) for name in ("pour", "serve", "tease")] == [
        True,
        False,
        False,
    ]


def test_show_says_the_same_from_the_cache():
    write("tea.rules", RULES)
    first, second = (run("show serve --rules tea.rules") for _ in range(2))
    assert "Milk?" in first
    assert first == second


@pytest.mark.parametrize(("source", "found"), [(b"source", b"body"), (b"other", None)])
def test_a_kept_file_is_good_only_for_its_source(source, found):
    write_kept("trial", b"body", b"source")
    assert read_kept("trial", source) == found
