"""Lowers dice as they are written, to a value that holds them unrolled."""

from throwbook.base import limits
from throwbook.compile import references
from throwbook.compile.composing import in_order
from throwbook.compile.fitting import need, value
from throwbook.compile.scope import ANY_RESULT, BROKEN, Lowered, Scope
from throwbook.program import code
from throwbook.program.code import Const
from throwbook.program.dice import ENDLESS, DiceSum, Pool, Suffix
from throwbook.program.types import DICE, NUMBER, Type
from throwbook.syntax import tree

_PAIRED = 66


def as_name(node: tree.Dice, scope: Scope, expected: Type | None) -> tree.Expression | None:
    """What was written, if it is spelt like dice and a pack has declared that name."""
    word, at = node.word, node.at
    if not word or node.suffixes:
        return None
    if not isinstance(node.sides, int):
        rules = [each for each in scope.names.candidates("rule", word, at.pack) if each.sort != "value"]
        items = node.sides.items if isinstance(node.sides, tree.ListOf) else [node.sides]
        return tree.Call(word, [tree.Argument(item, at=item.at) for item in items], at=at) if rules else None
    sort = expected.sort if expected else ""
    named = (
        references.is_declared(word, at, scope)
        or sort in ("scale", "kind")
        or (sort == "outcome" and expected != ANY_RESULT)
        or (sort not in ("number", "dice") and scope.catalogue.scales_with(word, at.pack))
        or (not sort and scope.names.candidates("preset", word, at.pack))
    )
    return tree.Name(word, at=at) if named else None


def dice(node: tree.Dice, scope: Scope) -> Lowered:
    if node.suffixes or not isinstance(node.count, int) or not isinstance(node.sides, int):
        return _dice(node, scope)
    known, key = scope.catalogue.plain_dice, (node.count, node.sides)
    if key in known:
        return Lowered(known[key], DICE)
    if (found := _dice(node, scope)) is not BROKEN:
        known[key] = found.code
    return found


def _dice(node: tree.Dice, scope: Scope) -> Lowered:
    mistakes, (name, faces) = scope.mistakes, _own_faces(node.sides, scope)
    count = _number(node.count, scope, "A count of dice")
    sides = _number(len(faces) or node.sides, scope, "The number of sides")
    if scope.mistakes > mistakes or "unknown" in (count.type.sort, sides.type.sort):
        return BROKEN
    number, size = (each.code.value if isinstance(each.code, Const) else None for each in (count, sides))
    if isinstance(number, int) and number > limits.DICE_COUNT:
        return scope.mistake(f"That is more than the limit of {limits.DICE_COUNT:,} dice.", node.at, code="limit")
    if isinstance(size, int) and not 0 < size <= limits.DICE_SIDES:
        return scope.mistake(f"A die has from 1 to the limit of {limits.DICE_SIDES:,} sides.", node.at, code="limit")
    pool = Pool(
        max(number, 0) if isinstance(number, int) else 0,
        size if isinstance(size, int) else 0,
        faces,
        name,
        node.sides == _PAIRED,
        tuple(map(_suffix, node.suffixes)),
    )
    if fault := _fault(pool, count_is_known=number is not None):
        return scope.mistake(fault[1], node.at, code=fault[0])
    before, (how_many, how_large) = in_order([count, sides], scope)
    if number is None or size is None:
        return Lowered(code.MakeDice(how_many, how_large, pool, at=node.at), DICE, before)
    return Lowered(Const(DiceSum((pool,))), DICE, before)


def _number(written: int | tree.Expression, scope: Scope, what: str) -> Lowered:
    return Lowered(Const(written), NUMBER) if isinstance(written, int) else need(written, scope, NUMBER, what)


def _own_faces(sides: int | tree.Expression, scope: Scope) -> tuple[str, tuple[int, ...]]:
    """The die's name, if it has one, and its faces."""
    if isinstance(sides, tree.ListOf):
        match value(sides, scope, NUMBER.listed):
            case Lowered(Const(tuple(items)), Type("number")):
                return "", tuple(item for item in items if isinstance(item, int))
        scope.mistake("The faces of a die are plain numbers.", sides.at)
        return "", (0,)
    name = sides.name if isinstance(sides, tree.Name) else sides.word if isinstance(sides, tree.Dice) else ""
    if isinstance(sides, int) or not name or references.is_declared(name, sides.at, scope):
        return "", ()
    if isinstance(sides, tree.Dice) and not scope.names.candidates("die", name, sides.at.pack):
        return "", ()
    if not scope.names.candidates("die", name) and not any(scope.names.visible("die", sides.at.pack)):
        if not references.is_bare(sides, scope):
            return "", ()
        advice = f"For a die with its own faces, write a line such as `die {name}: -1, 0, 1` at the margin."
        scope.report.unknown(f"There is no die or number called {name}.", name, scope.locals, sides.at, advice=advice)
        scope.mistakes += 1
        return "", (0,)
    if (heading := scope.names.find("die", name, sides.at, "die or number", scope.report)) is None:
        scope.mistakes += 1
        return "", (0,)
    scope.uses[heading.id] = None
    return heading.name, scope.library.faces_of(heading)


def _suffix(node: tree.Suffix) -> Suffix:
    match node:
        case tree.Keep("keep", end, count):
            return Suffix("keep highest" if end == "highest" else "keep lowest", count)
        case tree.Keep(_, end, count):
            return Suffix("drop highest" if end == "highest" else "drop lowest", count)
        case tree.Explode(on):
            return Suffix("exploding", on)
        case tree.Reroll(face, up_to):
            return Suffix("rerolling up to" if up_to else "rerolling", face)


def _fault(pool: Pool, count_is_known: bool) -> tuple[str, str] | None:
    count = pool.count if count_is_known else None
    for suffix in pool.suffixes:
        if suffix.cuts and count is not None:
            if (suffix.number or 0) > count:
                verb = "kept" if suffix.verb.startswith("keep") else "dropped"
                return "type", f"{suffix.number} dice cannot be {verb} out of {count}."
            count = len(suffix.kept(count))
        elif not suffix.cuts and pool.sides:
            top = max(pool.faces)
            if not any(suffix.takes(face, top) for face in pool.faces):
                return "type", f"These dice have no face that `{suffix}` applies to."
        count = None if suffix.verb == "exploding" else count
    return ("never-ends", ENDLESS) if pool.sides and pool.endless else None
