"""Makes one routine of a rule and a question about it, whose result is the answer."""

from collections.abc import Collection, Sequence

from throwbook.base.nodes import replace
from throwbook.odds.ways import kinds_within
from throwbook.program import code
from throwbook.program.code import Const, Slot, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.effects import Survey
from throwbook.program.shapes import assigned, with_blocks


def pose(
    rule: Routine, question: Routine | None, present: Collection[str], program: Program
) -> tuple[Routine, Routine]:
    """The whole, and the rule as it calls it. It takes the rule's inputs. `present` are the kinds in the scene."""
    result, taken = len(rule.inputs), [given.type.id for given in rule.inputs if given.type.sort == "kind"]
    kinds = {*kinds_within((*present, *taken), program)} if program.settling else ()
    settling = [kind for kind in program.settling if kind in kinds]
    if not (question or settling):
        return rule, rule
    asked = question or Routine(f"{rule.id}?", rule.inputs, result + 1, [code.Return(Slot(result))], rule.type)
    things = [slot for slot, given in enumerate(rule.inputs) if given.type.sort == "kind"]
    read = Survey(program).of_body(asked.body).slots | set(things if settling else ())
    # What the question reads must come out with the result, if the rule can change it.
    carried = {slot: slot for slot in assigned(rule.body) if slot < result and slot in read}
    if rule.throw:
        figures = rule.throw.natural, rule.throw.total, rule.throw.margin, rule.throw.succeeded
        pairs = enumerate(figures, result + 1)
        carried.update(
            {
                slot: own
                for slot, own in pairs
                if question and slot in read and slot < len(asked.inputs) and own is not None
            }
        )
    id_ = " ".join([asked.id, "posed", *settling])
    called = _carrying(rule, f"{id_} carried", list(carried.values())) if carried else rule
    # The things that the question names are found first, while it is still sure where they are.
    named = enumerate(asked.inputs[result:], result)
    body: list[Stmt] = [code.Assign(slot, each.default) for slot, each in named if each.default]
    body.append(code.Call(result, called.id, [Slot(slot) for slot in range(result)]))
    for place, slot in reversed(list(enumerate([result, *carried], 1))) if carried else ():
        body.append(code.Assign(slot, code.Item(Slot(result), Const(place))))
    size = asked.size + len(settling) + 1
    lists = list(enumerate(settling, asked.size))
    body += [code.Assign(slot, code.Every(kind, [Slot(each) for each in things])) for slot, kind in lists]
    for slot, kind in lists:
        body.append(code.Loop(size - 1, Slot(slot), [code.Call(None, program.kinds[kind].settle, [Slot(size - 1)])]))
    return Routine(id_, rule.inputs, size, [*body, *asked.body], asked.type), called


def _carrying(rule: Routine, id_: str, slots: Sequence[int]) -> Routine:
    """The rule, giving a list of its result and then some of its slots."""

    def block(body: Sequence[Stmt]) -> list[Stmt]:
        found: list[Stmt] = []
        for statement in body:
            if isinstance(statement, code.Call) and statement.hands_on:
                found.append(replace(statement, slot=rule.size, hands_on=False))
                statement = code.Return(Slot(rule.size))
            if isinstance(statement, code.Return):
                statement = code.Return(code.ListOf([statement.value, *map(Slot, slots)]))
            found.append(with_blocks(statement, block))
        return found

    return replace(rule, id=id_, size=rule.size + 1, body=block(rule.body))
