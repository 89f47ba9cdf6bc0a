"""Cuts a table down to its roll, for the chance of each row as a rulebook would print it."""

from collections.abc import Sequence

from throwbook.program import code, marks
from throwbook.program.code import Expr, Stmt
from throwbook.program.definitions import Program, Routine
from throwbook.program.effects import Survey
from throwbook.program.shapes import assigned, with_blocks, with_expressions, with_operands
from throwbook.program.types import NUMBER


def rows_alone(table: Routine, program: Program) -> tuple[Routine, int] | None:
    """A routine that gives the index of the row, and how many rows there are. None if the dice depend on inputs."""
    roll = next(each for each in table.body if isinstance(each, code.Note) and isinstance(each.mark, marks.RolledOn))
    assert isinstance(roll.mark, marks.RolledOn)
    survey, own = Survey(program), set(assigned(roll.body))

    def is_fixed(*statements: Stmt) -> bool:
        return survey.of_body(statements).slots <= own

    def expression(node: Expr) -> Expr:
        """Each DM that reads an input is left out."""
        if is_fixed(code.Return(node)):
            return node
        return with_operands(node, expression) if _adds_dms(node) else code.ZERO

    def block(body: Sequence[Stmt]) -> list[Stmt]:
        kept: list[Stmt] = []
        for statement in body:
            if is_fixed(statement):
                kept.append(statement)
            elif isinstance(statement, code.Assign) and statement.slot in sums:
                kept.append(with_blocks(with_expressions(statement, expression), block))
            else:
                own.difference_update(set(assigned([statement])) - sums)
        return kept

    natural = next(each for each in roll.body if isinstance(each, code.Note) and isinstance(each.mark, marks.Natural))
    if not is_fixed(natural):
        return None
    sums = {
        each.slot
        for each in roll.body
        if isinstance(each, code.Assign)
        and each.slot is not None
        and (_adds_dms(each.value) or isinstance(each.value, (code.Noted, code.Choose, code.Apply, code.Const)))
    }
    body = [*block(roll.body), code.Return(roll.values[2])]
    return Routine(f"{table.id} rows", (), table.size, body, NUMBER), len(roll.mark.rows)


def _adds_dms(node: Expr) -> bool:
    return isinstance(node, code.Total) or (isinstance(node, code.Binary) and node.operator == "+")
