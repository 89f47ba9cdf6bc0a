"""Closures for the line of dice in a task or table, and for the DMs on it."""

from bisect import bisect_right
from collections.abc import Callable
from typing import Any

from throwbook.base.problems import fail
from throwbook.base.tree import Node, bounds, only, place
from throwbook.runtime.expressions import Expressions
from throwbook.runtime.things import Evaluate, Frame
from throwbook.syntax.printer import range_text

Explain = Callable[[Frame, list[Node]], int]
"""Gives the sum of some DMs, and appends an account of each to the list."""

OUTCOMES = ("failure", "success")
"""A task's blocks in the order of its `cases`, so that a throw's success picks one."""


def traced(step: str, node: Node) -> Node:
    """The start of a trace entry: what sort it is, and which line is behind it."""
    extras = only(node, "changed_by", "rulings")
    return {"step": step, "pack": node["at"][0], "place": place(node["at"]), **extras}


def _clamp(holder: Node) -> Callable[[int], int]:
    low, high = bounds(holder["limit"])
    return lambda total: int(min(max(total, low), high))


def sum_of_dms(holder: Node, compile_: Expressions) -> Evaluate:
    modifiers = [("test" in each and compile_(each["test"]), compile_(each["value"])) for each in holder["DMs"]]

    def add_up(frame: Frame) -> int:
        total = 0
        for test, value in modifiers:
            if not test or test(frame):
                total += value(frame)
        return total

    if "limit" not in holder:
        return add_up
    clamp = _clamp(holder)
    return lambda frame: clamp(add_up(frame))


def explained_dms(holder: Node, compile_: Expressions) -> Explain:
    program = compile_.program
    modifiers: list[tuple[Any, Any, str, Node]] = []
    for each in holder["DMs"]:
        entry = {**traced("DM", each), "name": each["name"], "applied": True}
        entry.update({"condition": each["condition"]} if "test" in each else {})
        spread = each["value"]["id"] if "spread" in each else ""
        value = program.caller(spread, each["value"], compile_) if spread else compile_(each["value"])
        modifiers.append(("test" in each and compile_(each["test"]), value, spread, entry))
    clamp = "limit" in holder and _clamp(holder)

    def add_up(frame: Frame, account: list[Node]) -> int:
        total = 0
        for test, value, spread, entry in modifiers:
            if test and not test(frame):
                account.append({**entry, "applied": False, "value": 0})
            elif spread:
                total += program.explained[spread](value(frame), account)
            else:
                account.append({**entry, "value": (amount := value(frame))})
                total += amount
        if clamp and (excess := clamp(total) - total):
            account.append({**traced("DM", holder["limit"]), "name": "limit", "applied": True, "value": excess})
            total += excess
        return total

    return add_up


def row_finder(rows: list[Node], name: str, at: Node) -> Callable[[int], int]:
    """Gives the index of the row for a total. Past either end, that is the end row."""
    spans = [bounds(row) for row in rows]
    order = sorted(range(len(rows)), key=lambda index: spans[index][0])
    lows = [spans[index][0] for index in order]

    def find(total: int) -> int:
        position = max(bisect_right(lows, total) - 1, 0)
        if total > spans[order[position]][1] and position + 1 < len(order):
            fail("table-gap", f"{name} has no row for a total of {total}.", at["at"])
        return order[position]

    return find


def quiet_throw(step: Node, rows: list[Node], compile_: Expressions) -> Evaluate:
    dice, dms = compile_(step["dice"]), sum_of_dms(step, compile_)
    total_slot, case_slot = step["total"], step["case"]
    is_table = step["do"] == "roll"
    find = row_finder(rows, compile_.purpose, step)
    target = dice if is_table else compile_(step["target"])
    margin_slot, sign = step.get("margin", 0), -1 if step.get("needs") == "at most" else 1

    def throw(frame: Frame) -> None:
        total = dice(frame) + dms(frame)
        if frame[0].dm:
            total += frame[0].dm
            frame[0].dm = 0
        frame[total_slot] = total
        if is_table:
            frame[case_slot] = find(total)
        else:
            frame[margin_slot] = margin = (total - target(frame)) * sign
            frame[case_slot] = margin >= 0

    return throw


def traced_throw(step: Node, rows: list[Node], compile_: Expressions) -> Evaluate:
    dice, dms, start = compile_(step["dice"]), explained_dms(step, compile_), traced(step["do"], step)
    total_slot, case_slot, is_table = step["total"], step["case"], step["do"] == "roll"
    target = (lambda frame: 0) if is_table else compile_(step["target"])
    margin_slot, sign = step.get("margin", 0), -1 if step.get("needs") == "at most" else 1
    read_row = _row_reader(step, rows, compile_)
    # A missing input should come to light before anyone is asked to pick up dice.
    dice_first = step["more_dice"]
    start.update({} if is_table else {"needs": step["needs"]})

    def throw(frame: Frame) -> None:
        run = frame[0]
        account: list[Node] = []
        if not dice_first:
            needed, modifier = target(frame), dms(frame, account)
        trace = run.trace
        working: list[Node] = []
        run.trace = working
        rolled = dice(frame)
        run.trace = trace
        if dice_first:
            needed, modifier = target(frame), dms(frame, account)
        if run.dm:
            account.append({"step": "DM", "name": "referee", "applied": True, "value": run.dm})
            modifier, run.dm = modifier + run.dm, 0
        frame[total_slot] = total = rolled + modifier
        entry = {**start, "working": working, "rolled": rolled, "DMs": account, "total": total}
        trace.append(entry)
        if is_table:
            read_row(frame, entry)
        else:
            frame[margin_slot] = margin = (total - needed) * sign
            frame[case_slot] = success = margin >= 0
            entry["target"] = needed
            entry["outcome"] = OUTCOMES[success]

    return throw


def _row_reader(step: Node, rows: list[Node], compile_: Expressions) -> Callable[[Frame, Node], None]:
    find = row_finder(rows, compile_.purpose, step)

    def read(frame: Frame, entry: Node) -> None:
        total: int = entry["total"]
        frame[step["case"]] = index = find(total)
        row = rows[index]
        entry["row"] = {**traced("row", row), "name": row["name"], "range": range_text(row)}
        entry["outcome"] = row["name"]
        nearest = min(max(total, row.get("low", total)), row.get("high", total))
        if nearest != total:
            entry["read_as"] = nearest

    return read
