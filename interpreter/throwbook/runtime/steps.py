"""Turns checked steps into closures. A step gives None to carry on, or else the rule's result."""

from collections.abc import Callable, Iterable
from typing import Any

from throwbook.base import limits
from throwbook.base.problems import Refused
from throwbook.base.tree import Node, only, own_step, place
from throwbook.runtime import throws
from throwbook.runtime.expressions import Expressions, weight, within_limit
from throwbook.runtime.things import Evaluate, Frame, Run, Thing
from throwbook.runtime.throws import traced


def cost(steps: list[Node]) -> int:
    """The steps that one pass counts as, less the blocks that count their own when they run."""
    light = [{key: value for key, value in step.items() if key not in ("steps", "cases")} for step in steps]
    return weight(light) + 1


class Steps:
    """Each method is named for the `do` that it compiles."""

    def __init__(self, compile_: Expressions, rule: Node) -> None:
        self.compile, self.program = compile_, compile_.program
        self.traced = self.program.traced
        self.rows: list[Node] = own_step(rule, "cases").get("cases", [])

    def block(self, steps: list[Node]) -> Evaluate:
        compiled: list[Evaluate] = [getattr(self, f"_{step['do']}")(step) for step in steps]
        if len(compiled) == 1:
            return compiled[0]
        if len(compiled) == 2:
            first, second = compiled
            return lambda frame: second(frame) if (result := first(frame)) is None else result

        def run_all(frame: Frame) -> Any:
            for step in compiled:
                result = step(frame)
                if result is not None:
                    return result
            return None

        return run_all

    def _throw(self, step: Node) -> Evaluate:
        rows = self.rows if step["do"] == "roll" else []
        return (throws.traced_throw if self.traced else throws.quiet_throw)(step, rows, self.compile)

    _roll = _throw

    def _cases(self, step: Node) -> Evaluate:
        slot, cases = step["slot"], step["cases"]
        compiled: list[Evaluate | None] = [None] * len(cases)

        def run_case(frame: Frame) -> Any:
            block = compiled[frame[slot]]
            if block is None:
                block = compiled[frame[slot]] = self._case(cases[frame[slot]])
            return block(frame)

        return run_case

    def _case(self, case: Node) -> Evaluate:
        block, steps = self.block(case["steps"]), cost([case, *case["steps"]])
        if "at" not in case:
            return block
        is_row = "low" in case or "high" in case
        entry = {**traced("row" if is_row else "on", case), "name": case["name"]}
        text = self.compile(case["text"]) if "text" in case and self.traced else None

        def run(frame: Frame) -> Any:
            frame[0].spend(steps, case["at"])
            if self.traced:
                frame[0].trace.append({**entry, "text": text(frame)} if text else {**entry})
            return block(frame)

        return run

    def _if(self, step: Node) -> Evaluate:
        branches = [
            (
                "test" in each and self.compile(each["test"]),
                self.block(each["steps"]),
                traced("branch", each),
                each["text"],
            )
            for each in step["branches"]
        ]
        keeps_trace = self.traced

        def choose(frame: Frame) -> Any:
            for test, block, entry, text in branches:
                if not test or test(frame):
                    if keeps_trace:
                        frame[0].trace.append({**entry, "text": text})
                    return block(frame)
            return None

        return choose

    def _require(self, step: Node) -> Evaluate:
        test, text = self.compile(step["test"]), self.compile(step["text"])

        def require(frame: Frame) -> None:
            if not test(frame):
                raise Refused(text(frame), place(step["at"]))

        return require

    def _say(self, step: Node) -> Evaluate:
        if not self.traced:
            return lambda frame: None
        text, entry = self.compile(step["text"]), traced("say", step)
        return lambda frame: frame[0].trace.append({**entry, "text": text(frame)})

    def _result(self, step: Node) -> Evaluate:
        return self.compile(step["value"])

    def _noting(self, step: Node, value: Evaluate, store: Callable[[Frame, Any], Node]) -> Evaluate:
        """Traces what `store` did with the value, along with the dice that went into it."""
        entry = traced(step["do"], step)

        def run(frame: Frame) -> None:
            trace, working = frame[0].trace, list[Node]()
            frame[0].trace = working
            found = value(frame)
            stored = store(frame, found)
            frame[0].spend(len(found) // 100 if isinstance(found, str) else 0, step["at"])
            frame[0].trace = trace
            trace.append({**entry, **stored, "working": working})

        def quietly(frame: Frame) -> None:
            store(frame, value(frame))

        return run if self.traced else quietly

    def _let(self, step: Node) -> Evaluate:
        slot, name, at = step["slot"], step["name"], step["at"]

        def store(frame: Frame, value: Any) -> Node:
            frame[slot] = within_limit(value, at) if type(value) is int else value
            if isinstance(value, tuple):
                frame[0].spend(len(value), at)
            return {"name": name, "value": _plain(value)}

        return self._noting(step, self.compile(step["value"]), store)

    def _set(self, step: Node) -> Evaluate:
        target, bounded = step["target"], self.program.bounder(step)
        if target["op"] == "slot":

            def store_local(frame: Frame, value: Any) -> Node:
                old, frame[target["slot"]] = frame[target["slot"]], bounded(value)
                return _change("", "", target["name"], old, frame[target["slot"]], value)

            return self._noting(step, self.compile(step["value"]), store_local)
        locate = self.compile.location(target)

        def store(frame: Frame, value: Any) -> Node:
            thing, key = locate(frame)
            old, thing.fields[key] = thing.fields.get(key), bounded(value)
            frame[0].journal.append((thing, key, old))
            return _change(thing.path, thing.title, key, old, thing.fields[key], value)

        return self._noting(step, self.compile(step["value"]), store)

    def _call(self, step: Node) -> Evaluate:
        rules, id_ = self.program.rules, step["rule"]
        enter, into, hand_on = self.program.caller(id_, step, self.compile), step.get("into"), "hand_on" in step

        def call(frame: Frame) -> Any:
            run = frame[0]
            if len(run.chain) >= limits.CALL_DEPTH:
                run.runaway(f"goes deeper than the limit of {limits.CALL_DEPTH} rules inside one another", step["at"])
            result = rules[id_](enter(frame))
            if self.traced:
                run.trace[-1]["handed_on"] = hand_on
                run.trace[-1].update(only(step, "changed_by"))
            if into:
                frame[into] = result
            return result if hand_on else None

        return call

    def _loop(self, step: Node, items: Callable[[Frame], Iterable[Any]]) -> Evaluate:
        block, steps, slot = self.block(step["steps"]), cost(step["steps"]), step.get("slot")

        def loop(frame: Frame) -> Any:
            for item in items(frame):
                frame[0].spend(steps, step["at"])
                if slot:
                    frame[slot] = item
                result = block(frame)
                if result is not None:
                    return result
            return None

        return loop

    def _each(self, step: Node) -> Evaluate:
        return self._loop(step, self.compile(step["items"]))

    def _repeat(self, step: Node) -> Evaluate:
        count = self.compile(step["count"])
        return self._loop(step, lambda frame: range(count(frame)))

    def _pick(self, step: Node) -> Evaluate:
        count, items, entry = self.compile(step["count"]), self.compile(step["items"]), traced("pick", step)

        def picked(frame: Frame) -> list[Any]:
            run, wanted, among = frame[0], count(frame), items(frame)
            run.spend(len(among), step["at"])
            left, faces = list(range(len(among))), []
            chosen = left if wanted >= len(among) else []
            while len(chosen) < min(wanted, len(among)):
                faces.append(self._face(run, len(left), step["name"]))
                chosen.append(left.pop(faces[-1] - 1))
            found = [among[index] for index in sorted(chosen)]
            if self.traced:
                run.faces += faces
                run.trace.append({**entry, "among": len(among), "faces": faces, "picked": _plain(tuple(found))})
            return found

        return self._loop(step, picked)

    def _face(self, run: Run, sides: int, name: str) -> int:
        purpose = f"one {sides}-sided die to pick a {name} for {self.compile.purpose}"
        return int(run.dice.faces(1, sides, purpose)[0])


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.title if isinstance(value, Thing) else value


def _change(path: str, title: str, field: str, old: Any, new: Any, unbounded: Any) -> Node:
    change = {"path": f"{path}.{field}".lstrip("."), "thing": title, "field": field, "from": old, "to": new}
    return change if new == unbounded else {**change, "unbounded": unbounded}
