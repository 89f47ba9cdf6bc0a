"""Builds the nodes of whole lines from what the grammar's rules keep. blocks.py adds what is under each."""

import re
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from throwbook.base.nodes import replace
from throwbook.base.spans import Span
from throwbook.base.words import range_text
from throwbook.syntax import tree
from throwbook.syntax.tokens import WORD, LineFault, unescape
from throwbook.syntax.tree import Expression, Name, Range, Row, Selector, Setting, Target, Text

_Bounds: TypeAlias = tuple[int | str | None, int | str | None]

_COLUMN = re.compile(r"([-+]?\d+)(?:-([-+]?\d+)|([-+]))?")


class Format(NamedTuple):
    number: int
    at: Span


class Columns(NamedTuple):
    keys: Sequence[str | Range]
    at: Span


class Cells(NamedTuple):
    key: str | Range
    values: Sequence[Expression]
    at: Span


class RowText(NamedTuple):
    name: str
    text: Text


class _Placed(NamedTuple):
    word: str
    at: Span


class _Filter(NamedTuple):
    word: str
    value: str | tree.Dice | Sequence[Name]
    at: Span


def _all(*kept: object, at: Span) -> tuple[object, ...]:
    return kept


def _title(token: str, at: Span) -> str:
    return unescape(token[1:-1])


# At the left margin


def _format(number: str, at: Span) -> Format:
    return Format(int(number), at)


def _change_whole(verb: str, definition: tree.Definition, at: Span) -> tree.Entry:
    return (tree.AddWhole if verb == "add" else tree.ReplaceWhole)(replace(definition, at=at), at=at)


def _amend(sort: str | None, name: str, at: Span) -> tree.Amend:
    if sort and sort.lower() in ("all", "each", "every"):
        raise LineFault("To change many rules, say `amend every task` or `amend every table`.", at)
    return tree.Amend(name, sort and sort.lower(), at=at)


def _amend_every(sort: Literal["task", "table"], *filters: _Filter, at: Span) -> tree.AmendEvery:
    for index, (word, _, place) in enumerate(filters):
        if any(word == earlier.word for earlier in filters[:index]):
            raise LineFault(f"`{word}` comes only once in this line.", place)
    words = {word: value for word, value, _ in filters if isinstance(value, str)}
    excepting = next((value for _, value, _ in filters if not isinstance(value, str | tree.Dice)), ())
    throwing = next((value for _, value, _ in filters if isinstance(value, tree.Dice)), None)
    if throwing and sort == "table":
        raise LineFault("`throwing` is for tasks, since a table has no throw.", throwing.at)
    return tree.AmendEvery(sort, words.get("with"), words.get("in"), excepting, throwing, at=at)


def _pack(*words: str, at: Span) -> str:
    if " ".join(words).lower() == tree.ANY_PACK:
        return tree.ANY_PACK
    if len(name := "".join(words)) != at.end_column - at.column:
        raise LineFault("`in` takes the name of one pack, or the words `any pack`.", at)
    return name


def _remove_whole(sort: str | None, name: str, at: Span) -> tree.RemoveWhole:
    return tree.RemoveWhole(name, sort and sort.lower(), at=at)


def _scale(word: str, name: str, title: str | None, *members: tree.Member, at: Span) -> tree.Scale:
    return tree.Scale(name, title, word == "choice", members, at=at)


def _die(name: str, title: str | None, *faces: str, at: Span) -> tree.Die:
    return tree.Die(name, [int(face) for face in faces], title, at=at)


def _value(name: str, title: str | None, value: Expression, at: Span) -> tree.Value:
    return tree.Value(name, value, title, at=at)


def _lookup(name: str, gives: str, rows: str, columns: str | None, title: str | None, at: Span) -> tree.Lookup:
    return tree.Lookup(name, gives, [rows, columns] if columns else [rows], title, at=at)


def _rule(word: Literal["task", "table", "procedure", "dms"], name: str, title: str | None, at: Span) -> tree.Rule:
    return tree.Rule("DMs" if word == "dms" else word, name, title, at=at)


# Kinds and presets


def _scene_kind(name: str, title: str | None, at: Span) -> tree.Kind:
    return tree.Kind(name, title, in_every_scene=True, at=at)


def _helper_field(field: tree.Field, at: Span) -> tree.Field:
    return replace(field, helper=True, at=at)


def _helper_setting(name: str, value: Expression, at: Span) -> Setting:
    return Setting(name, value, helper=True, at=at)


def _type(
    optional: str | None, many: tuple[()] | None, name: Name, bounds: _Bounds | None, by: str | None, at: Span
) -> tree.TypeName:
    low, high = bounds or (None, None)
    return tree.TypeName(name.name, optional is not None, many is not None, low, high, by, at=name.at)


def _low_bound(low: int | str, at: Span) -> _Bounds:
    return low, None


def _high_bound(high: int | str, at: Span) -> _Bounds:
    return None, high


def _whole(digits: str, at: Span) -> int:
    return int(digits)


def _dotted(*keys: str, at: Span) -> str:
    return ".".join(keys)


def _settings(path: str, *pairs: Setting, at: Span) -> list[Setting]:
    return [replace(pair, name=f"{path}.{pair.name}") for pair in pairs]


def _digits(name: str, *fields: str, at: Span) -> tree.Digits:
    return tree.Digits(name, fields, at=at)


# Lookups


def _columns(*pieces: _Placed, at: Span) -> Columns:
    """Spaces alone part the columns, so pieces that touch are one."""
    joined = [pieces[0]]
    for word, place in pieces[1:]:
        before = joined[-1]
        if (place.line, place.column) == (before.at.line, before.at.end_column):
            joined[-1] = _Placed(before.word + word, before.at._replace(end_column=place.end_column))
        else:
            joined.append(_Placed(word, place))
    return Columns([_column(*column) for column in joined], at)


def _column(word: str, at: Span) -> str | Range:
    if WORD.fullmatch(word):
        return word
    if not (found := _COLUMN.fullmatch(word)):
        raise LineFault(f'"{word[:40]}" is no column. A column is a name, or a range without spaces: 1-3, 4 or 5+.', at)
    low, high, open_end = found.groups()
    return _range_up(low, at) if open_end == "+" else _range_down(low, at) if open_end else _range(low, high, at)


def _cells(key: str | Range, *values: Expression, at: Span) -> Cells:
    return Cells(key, values, at)


# Rules


def _or_more(value: Expression, at: Span) -> Target:
    return Target(value, "at least", at=at)


def _or_less(value: Expression, at: Span) -> Target:
    return Target(value, "at most", at=at)


def _dm(
    name: str, label: str | None, value: Expression, condition: Expression | None = None, *, at: Span
) -> tree.Modifier:
    return tree.Modifier(name, value, condition, label, at=at)


def _limit(bounds: _Bounds | None, at: Span) -> tree.Limit:
    low, high = bounds or (None, None)
    return tree.Limit(low, high, at=at)


def _settle(verdict: Literal["succeed", "fail"], name: str | None, condition: Expression, at: Span) -> tree.Settle:
    return tree.Settle(verdict, condition, name, at=at)


def _on(outcome: Name, at: Span) -> tree.On:
    if outcome.name.lower() not in ("success", "failure"):
        raise LineFault(f'"{outcome.name}" does not fit here. Write `on success` or `on failure`.', outcome.at)
    return tree.On("success" if outcome.name.lower() == "success" else "failure", at=at)


def _unnamed_row(numbers: Range | None, only: RowText, at: Span) -> Row:
    return Row(numbers, only.name, only.text, unnamed=True, at=at)


def _bare_row(name: str, text: Text | None, at: Span) -> Row:
    return Row(None, name, text, at=at)


def _weighted_row(weight: str, name: str, text: Text | None, at: Span) -> Row:
    return Row(None, name, text, int(weight), at=at)


def _weighted_unnamed_row(weight: str, only: RowText, at: Span) -> Row:
    return Row(None, only.name, only.text, int(weight), unnamed=True, at=at)


def _range(low: str, high: str | None, at: Span) -> Range:
    # Percentile tables write 100 as 00.
    top = 100 if (high or low).lstrip("+-") == "00" else int(high or low)
    return Range(int(low) if high else top, top)


def _range_up(low: str, at: Span) -> Range:
    return Range(int(low), None)


def _range_down(high: str, at: Span) -> Range:
    return Range(None, int(high))


def _require(name: str | None, condition: Expression, text: Text, at: Span) -> tree.Require:
    return tree.Require(condition, text, name, at=at)


def _refuse(name: str | None, text: Text, condition: Expression, at: Span) -> tree.Refuse:
    return tree.Refuse(condition, text, name, at=at)


def _put(value: Expression, path: Expression, at: Span) -> tree.Adjust:
    return tree.Adjust("put", path, value, at=at)


def _take(value: Expression, path: Expression, at: Span) -> tree.Adjust:
    return tree.Adjust("take", path, value, at=at)


def _pick(count: Expression, items: Expression, name: str, at: Span) -> tree.Pick:
    return tree.Pick(name, count, items, at=at)


def _note(sort: Literal["source", "ruling", "note", "reads", "briefly"], text: str, at: Span) -> tree.Note:
    return tree.Note(sort, text, at) if sort in tree.WORDS else tree.Note(sort, text)


# Amendments


def _change(
    verb: str, part: tree.Part | tree.Title | list[Setting], position: tuple[str, str] | None, at: Span
) -> tree.Change | list[tree.Change]:
    side, anchor = position or ("", None)
    before, after = (anchor, None) if side == "before" else (None, anchor)

    def change(one: tree.Part | tree.Title) -> tree.Change:
        if verb == "replace":
            return tree.ReplacePart(one, before, after, at=at)
        if isinstance(one, tree.Title):
            raise LineFault("A title is changed with `replace title`. A row of that name starts with `weight 1`.", at)
        if isinstance(one, tree.Throw) and not (one.dice and one.target):
            raise LineFault("An added throw has dice and a target. To change only one of them, say `replace`.", at)
        return tree.AddPart(one, before, after, at=at)

    return [change(one) for one in part] if isinstance(part, list) else change(replace(part, at=at))


def _changed_member(name: str, new_name: str | None, at: Span) -> tree.Member:
    return tree.Member(new_name or name, name if new_name else None, at=at)


def _changed_dice(dice: Expression, at: Span) -> tree.Throw:
    return tree.Throw(dice, None, at=at)


def _changed_target(target: Target, at: Span) -> tree.Throw:
    return tree.Throw(None, target, at=at)


def _changed_title(of: str | None, text: str, at: Span) -> tree.Title:
    return tree.Title(text, of, at=at)


def _by_name(name: str, at: Span) -> Selector:
    return Selector(name=name)


def _by_range(numbers: Range, name: str | None, at: Span) -> Selector:
    return Selector(name=name, range=numbers)


def _by_sort(sort: str, key: str | Range, column: str | Range | None, at: Span) -> Selector:
    column = range_text(*column) if isinstance(column, Range) else column
    if isinstance(key, Range):
        return Selector(sort.lower(), column, key)
    return Selector(sort.lower(), f"{key}, {column}" if column else key)


BUILDERS: dict[str, Callable[..., object]] = {
    # A node is its own builder where the rule keeps just its fields, in order.
    "member": tree.Member, "kind": tree.Kind, "preset": tree.Preset, "field": tree.Field, "setting": Setting,
    "pair": Setting, "show": tree.Show, "when": tree.When, "given": tree.Given, "helper": tree.Helper,
    "throw": tree.Throw, "throw_again": tree.ThrowAgain, "roll": tree.Roll, "dm": _dm,
    "include": tree.Include, "row": Row, "let": tree.Let, "ask": tree.Ask, "set": tree.Set, "adjust": tree.Adjust,
    "do": tree.Do, "result": tree.Result, "say": tree.Say, "if": tree.If, "else": tree.Else, "each": tree.Each,
    "order": tree.Order, "repeat": tree.Repeat, "until": tree.Until, "step": tree.Step, "extend": tree.Extend,
    "remove": tree.RemovePart, "changed_cell": tree.Cell, "filter": _Filter, "column_piece": _Placed,
    "names": _all, "many": _all, "bounds": _all, "position": _all,
    "title": _title, "format": _format, "change_whole": _change_whole, "amend": _amend, "amend_every": _amend_every,
    "pack": _pack, "remove_whole": _remove_whole, "scale": _scale, "die": _die, "value": _value, "lookup": _lookup,
    "rule": _rule, "type": _type, "low_bound": _low_bound, "high_bound": _high_bound, "whole": _whole,
    "dotted": _dotted, "settings": _settings, "digits": _digits, "columns": _columns, "cells": _cells,
    "or_more": _or_more, "or_less": _or_less, "limit": _limit, "settle": _settle, "on": _on,
    "unnamed_row": _unnamed_row, "bare_row": _bare_row, "weighted_row": _weighted_row,
    "weighted_unnamed_row": _weighted_unnamed_row, "range": _range, "range_up": _range_up, "range_down": _range_down,
    "require": _require, "refuse": _refuse, "put": _put, "take": _take, "pick": _pick, "note": _note,
    "change": _change, "changed_member": _changed_member, "changed_dice": _changed_dice,
    "changed_target": _changed_target, "changed_title": _changed_title, "by_name": _by_name, "by_range": _by_range,
    "by_sort": _by_sort, "scene_kind": _scene_kind, "helper_field": _helper_field,
    "helper_setting": _helper_setting,
}  # fmt: skip
