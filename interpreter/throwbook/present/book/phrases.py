"""Expressions in words: as a value ("the target's speed"), or as a condition ("the target is not moving")."""

from typing import assert_never

from throwbook.base.words import in_words, plural, with_article
from throwbook.packs.names import RULES, Heading
from throwbook.packs.words import short_name
from throwbook.present.book import english
from throwbook.present.book.clauses import Clause, chained
from throwbook.present.book.english import Mood
from throwbook.present.book.model import Phrase, Piece, figure, is_figure, joined, opening, phrase, text_of
from throwbook.present.book.shelf import changer
from throwbook.present.book.viewpoint import Local, Viewpoint, inputs_given, view_of
from throwbook.program.types import name_in
from throwbook.syntax import tree
from throwbook.syntax.tree import Expression, Operation

_THROW_WORDS = {"natural": "the natural roll", "total": "the total", "margin": "the margin"}
_OPPOSITES = {"at least": "below", "below": "at least", "at most": "above", "above": "at most"}
_WHERE = ", where "
_SUMS, _PRODUCTS = ("+", "-"), ("*", "/", "rounded up", "remainder")


def reference(heading: Heading, node: tree.Written | None) -> Phrase:
    return [Piece(heading.words, node, heading.id)]


def value(written: Expression, seen_from: Viewpoint) -> Phrase:
    node, view = seen_from.followed(written)
    match node:
        case tree.Number():
            return figure(str(node.value), node)
        case tree.Flag():
            return [Piece("yes" if node.value else "no", node)]
        case tree.Text():
            return phrase("“", text(node, view), "”")
        case tree.Dice():
            return _dice(node, view)
        case tree.Name():
            return _name(node, view)
        case tree.Dot():
            return _dot(node, view)
        case tree.Index():
            if view.type_of(node.of).by:
                return phrase(value(node.of, view), " for ", operand(node.key, view))
            key = operand(node.key, view)
            if is_figure(key):
                return phrase("item ", key, " of ", operand(node.of, view))
            return phrase("the item at ", key, " in ", operand(node.of, view))
        case tree.Call():
            return _call(node, view)
        case tree.ListOf():
            return _items(node, view, " and ") or [Piece("nothing", node)]
        case tree.Negate():
            of = operand(node.of, view)
            plain = is_figure(of) and not of[0].text.startswith("-")
            return [of[0]._replace(text=f"-{of[0].text}")] if plain else phrase("minus ", of)
        case tree.Not() | tree.IsGiven() | tree.Between():
            return phrase("whether ", condition(node, view))
        case tree.Summary():
            return _summary(node, view)
        case tree.Choose():
            if isinstance(node.otherwise, tree.Text) and not node.otherwise.parts:
                return phrase(operand(node.value, view), " if ", condition(node.condition, view))
            chosen, rest = operand(node.value, view, _SUMS + _PRODUCTS), value(node.otherwise, view)
            goes_on = isinstance(node.otherwise, tree.Choose)
            return phrase(chosen, " if ", condition(node.condition, view), "; " if goes_on else ", otherwise ", rest)
        case Operation():
            return _operation(node, view)
        case tree.New():
            return [Piece(f"a new {_bare(node.kind)}", node)]
        case tree.Every():
            return [Piece(f"every {_bare(node.kind)}", node)]
    assert_never(node)


def operand(written: Expression, seen_from: Viewpoint, unbracketed: tuple[str, ...] = ("where",)) -> Phrase:
    """In brackets, where it could be misread inside a longer phrase."""
    node, view = seen_from.followed(written)
    loose = isinstance(node, tree.Choose) or (isinstance(node, Operation) and node.operator not in unbracketed)
    words = value(node, view)
    compound = len(words) > 1 and isinstance(node, tree.Name) and words[-1].figure
    return phrase("(", words, ")") if loose or compound or _runs_on(node, view, words) else words


def _runs_on(node: Expression, view: Viewpoint, words: Phrase) -> bool:
    """Whether it ends in an item, a condition or an input, which would seem to take in the words that follow."""
    if isinstance(node, tree.Summary | tree.Index):
        of = view.followed(node.of)[0]
        return isinstance(of, tree.ListOf) or (isinstance(of, Operation) and of.operator == "where")
    return isinstance(node, tree.Call) and any(piece.text == _WHERE for piece in words)


def text(node: tree.Text, view: Viewpoint) -> Phrase:
    """With what goes in each hole named."""
    found: Phrase = []
    for part in node.parts:
        if isinstance(part, str):
            found.append(Piece(part, node))
            continue
        inner, inner_view = view.followed(part)
        words = text(inner, inner_view) if isinstance(inner, tree.Text) else value(part, view)
        is_count = isinstance(inner, Operation) and inner.operator == "counted as"
        is_thing = view.type_of(part).sort == "kind" or isinstance(inner, tree.Text) or is_count
        if not is_thing and not is_figure(words):
            words = phrase("[", words, "]")
        found += opening(words) if found and found[-1].text.endswith((". ", "! ", "? ")) else words
    return found


def _counted(node: Operation, view: Viewpoint) -> Phrase:
    number = value(node.left, view)
    forms = node.right.items if isinstance(node.right, tree.ListOf) else [node.right]
    one, *others = (text_of(text(form, view)) for form in forms if isinstance(form, tree.Text))
    noun = one if text_of(number) == "1" else others[0] if others else plural(one)
    return phrase(number if is_figure(number) else phrase("[", number, "]"), f" {noun}")


def _is_arithmetic(words: Phrase) -> bool:
    return all(piece.figure or not any(map(str.isalpha, piece.text)) for piece in words)


def _bare(name: str) -> str:
    return in_words(name.rpartition(":")[2])


def _items(node: tree.ListOf, view: Viewpoint, last: str) -> Phrase:
    # A sum at the end could be read as being added to the whole.
    items = [operand(item, view, _SUMS + _PRODUCTS) for item in node.items[:-1]]
    return joined([*items, *(operand(item, view) for item in node.items[-1:])], last=last)


def _dice(node: tree.Dice, view: Viewpoint) -> Phrase:
    spelt = tree.Name(node.word, at=node.at)
    if node.word and (node.word.lower() in view.names or view.shelf.find("rule", node.word, node)):
        return value(spelt, view)
    count, sides = node.count, node.sides
    if isinstance(sides, int):
        size = f"D{'' if sides == 6 else sides}"
        plain = figure(size if (count, sides) == (1, 66) else f"{count}{size}", node)
        unit = "dice" if sides == 6 else figure(size, node)
        words = plain if isinstance(count, int) else phrase("as many ", unit, " as ", operand(count, view))
    else:
        many = figure(str(count), node) if isinstance(count, int) else operand(count, view)
        noun = "die" if count == 1 else "dice"
        if isinstance(sides, tree.Name) and (die := view.shelf.find("die", sides.name, sides)):
            words = phrase(many, " ", [Piece(f"{english.uncapitalised(die.words)} {noun}", sides, die.id)])
        elif isinstance(sides, tree.ListOf):
            words = phrase(many, f" {noun} marked ", value(sides, view))
        else:
            words = phrase(many, f" {noun} with as many sides as ", operand(sides, view))
    return phrase(words, " (", joined([*map(_suffix, node.suffixes)], ", then "), ")") if node.suffixes else words


def _suffix(suffix: tree.Suffix) -> Phrase:
    match suffix:
        case tree.Keep():
            return phrase(f"{suffix.verb} the {suffix.end} ", figure(str(suffix.count), suffix))
        case tree.Explode():
            face = "top face" if suffix.on is None else figure(f"{suffix.on}+", suffix)
            return phrase("each ", face, " adds another die")
        case tree.Reroll():
            return phrase("reroll each ", figure(str(suffix.face), suffix), " or less" * suffix.up_to, " once")
    assert_never(suffix)


def field_name(field: tree.Field | tree.Setting) -> str:
    return short_name(field) or in_words(field.name)


def _owned(owner: Phrase, words: str, node: tree.Written) -> Phrase:
    return phrase(owner, english.possessive(text_of(owner)), [Piece(words, node)])


def _name(node: tree.Name, view: Viewpoint) -> Phrase:
    if local := view.local(node):
        return [Piece(local.words, node)]
    if view.thing and (field := view.bare_field(node)):
        return _owned(phrase(view.thing.words), field_name(field), node)
    if (found := view.shelf.find("rule", node.name, node)) and found.sort == "value":
        return named_value(found, node, view)
    if (found := view.shelf.find("preset", node.name, node)) and not view.shelf.is_member(node.name):
        return [Piece(with_article(found.words), node, found.id)]
    return [Piece(_THROW_WORDS.get(node.name.lower()) or _bare(node.name), node)]


def named_value(found: Heading, node: tree.Written | None, view: Viewpoint) -> Phrase:
    """Its figure, whose pieces lead to the value's own line."""
    if not (plain := view.shelf.plain_value(found)):
        return [Piece(f"the {english.uncapitalised(found.words).removeprefix('the ')}", node, found.id)]
    view.shelf.told.add(found.id)
    *words, last = value(plain.value, view)
    return [*words, last._replace(changed_by=changer(plain, found.pack))]


def _dot(node: tree.Dot, view: Viewpoint) -> Phrase:
    holder = view.type_of(node.of)
    if not holder.by:
        field = view.field(holder, node.name)
        return _owned(operand(node.of, view, ()), field_name(field) if field else in_words(node.name), node)
    entry = f"{in_words(node.name)} {in_words(name_in(holder.by))}"
    if isinstance(node.of, tree.Dot):
        return _owned(operand(node.of.of, view), entry, node)
    return phrase(value(node.of, view), f" for {in_words(node.name)}")


def call_details(node: tree.Call, called: Heading, view: Viewpoint) -> Phrase:
    """What the called rule is given, less what it knows by the same words."""
    if called.sort == "lookup":
        return phrase(" for ", joined([operand(each.value, view) for each in node.arguments], last=" and "))
    own, things, facts = view_of(view.shelf, called), [], []
    for given, argument in inputs_given(node, called, view.shelf):
        name = tree.Name(given.name)
        words, theirs = operand(argument, view, _SUMS + _PRODUCTS), value(name, own)
        if text_of(words) == text_of(theirs):
            continue
        if own.type_of(name).sort == "kind":
            things.append(words)
        else:
            facts.append(phrase(theirs, f" {english.verb_for(text_of(theirs), 'is')} ", words))
    return phrase(
        " for " * bool(things), joined(things, last=" and "), _WHERE * bool(facts), joined(facts, last=" and ")
    )


def _call(node: tree.Call, view: Viewpoint) -> Phrase:
    if not (called := view.shelf.find("rule", node.name, node)):
        return [Piece(_bare(node.name), node)]
    lead = "a roll on " if called.sort == "table" else "the result of " if called.sort in RULES else ""
    return phrase(lead, reference(called, node), call_details(node, called, view))


def _summary(node: tree.Summary, view: Viewpoint) -> Phrase:
    of = operand(node.of, view)
    match node.summary:
        case "highest" | "lowest" if isinstance(node.of, tree.ListOf) and len(node.of.items) == 2:
            return phrase("the higher of " if node.summary == "highest" else "the lower of ", of)
        case "count":
            return _tally(node.of, view) or phrase("the number of ", of)
        case "sum" | "highest" | "best" | "lowest" | "worst" | "first" | "rank" | "faces" | "name":
            return phrase(f"the {node.summary} of ", of)
    assert_never(node.summary)


def _tally(node: Expression, view: Viewpoint) -> Phrase:
    """`count of (6D where it 5+)` as a rulebook says it. Empty for any other count."""
    if not isinstance(node, Operation) or node.operator != "where":
        return []
    fits = _clause(node.right, view.about(Local("it", view.type_of(node.left).item)), True)
    if text_of(fits.subject) != "it" or fits.joiner or text_of(fits.predicate[:1]) != "is ":
        return []
    test, among = (
        fits.predicate[1:],
        phrase(" in a roll of " if isinstance(node.left, tree.Dice) else " in ", operand(node.left, view)),
    )
    if is_figure(test):
        return phrase("the number of ", test, "s", among)
    if test[0].figure:
        return phrase("the number of results of ", test, among)
    return phrase("the number of results ", test, among) if test[-1].figure else []


def _operation(node: Operation, view: Viewpoint) -> Phrase:
    def sides(words: str, sign: str, left_keeps: tuple[str, ...], right_keeps: tuple[str, ...] = ()) -> Phrase:
        left, right = operand(node.left, view, left_keeps), operand(node.right, view, right_keeps)
        return phrase(left, f" {sign if _is_arithmetic([*left, *right]) else words} ", right)

    match node.operator:
        case "+":
            return sides("plus", "+", _SUMS + _PRODUCTS, ("*",))
        case "-":
            return sides("minus", "-", _SUMS + _PRODUCTS, ("*",))
        case "*":
            return sides("times", "×", ("*",))
        case "/":
            return phrase(sides("divided by", "÷", ("*",)), " (rounded down)")
        case "rounded up":
            return phrase(sides("divided by", "÷", ("*",)), " (rounded up)")
        case "remainder":
            return phrase("the remainder of ", sides("divided by", "÷", ()))
        case "counted as":
            return _counted(node, view)
        case "shifted by":
            return sides("moved along its scale by", "moved by", ())
        case "otherwise":
            return phrase(operand(node.left, view), " or, if that is not given, ", value(node.right, view))
        case "where":
            fits = _clause(node.right, view.about(Local("it", view.type_of(node.left).item)), True)
            link = " that " if text_of(fits.subject) == "it" else " where "
            rest = fits.predicate if link == " that " else fits.words
            if link == " that " and rest[0].text.startswith("is "):
                rest = [rest[0]._replace(text="are " + rest[0].text[3:]), *rest[1:]]
            of = operand(node.left, view)
            return phrase("" if text_of(of).endswith("s") else "those of ", of, link, rest)
        case "and" | "or" | "is" | "is not" | "at least" | "at most" | "above" | "below" | "is one of":
            return phrase("whether ", condition(node, view))
    assert_never(node.operator)


# Conditions


def condition(node: Expression, view: Viewpoint, holds: bool = True) -> Phrase:
    return _clause(node, view, holds).words


def _is(subject: Phrase, holds: bool, *rest: str | Phrase) -> Clause:
    return Clause(subject, phrase(english.verb_for(text_of(subject), "is" if holds else "is not") + " ", *rest))


def _clause(written: Expression, seen_from: Viewpoint, holds: bool) -> Clause:
    node, view = seen_from.followed(written)
    match node:
        case tree.Not():
            return _clause(node.of, view, not holds)
        case tree.IsGiven():
            is_thing = view.type_of(node.of).sort == "kind"
            return _is(operand(node.of, view), holds, "present" if is_thing else "given")
        case tree.Between():
            return _is(_side(node.of, view), holds, "from ", operand(node.low, view), " to ", operand(node.high, view))
        case Operation():
            return _test(node, view, holds)
        case tree.Name() | tree.Dot():
            return flag(node, view, "is" if holds else "is not")
        case (
            tree.Number() | tree.Flag() | tree.Text() | tree.Dice() | tree.Index() | tree.Call() | tree.ListOf()
            | tree.Negate() | tree.Summary() | tree.Choose() | tree.New() | tree.Every()
        ):  # fmt: skip
            return _is(operand(node, view), True, "yes" if holds else "no")
    assert_never(node)


def flag(node: tree.Name | tree.Dot, view: Viewpoint, mood: Mood) -> Clause:
    """That something which is yes or no is so, or has become so."""
    holds = mood in ("is", "is now")
    if isinstance(node, tree.Dot):
        owner, field = operand(node.of, view), view.field(view.type_of(node.of), node.name)
    else:
        owner, field = phrase(view.thing.words if view.thing else ""), view.bare_field(node)
    if field:
        own = short_name(field)
        title = field.title if isinstance(field, tree.Field) else None
        if not own and title and english.is_clause(title) and mood in ("is", "is not"):
            return Clause([], phrase(english.statement(english.uncapitalised(title), holds), " (for ", owner, ")"))
        says = english.worded_predicate(own) if own else english.predicate(field.name, title)
        subject = _owned(owner, says.part, node) if says.part else owner
        return Clause(subject, [Piece(says.said(mood, text_of(owner)), node)])
    local = view.local(node) if isinstance(node, tree.Name) else None
    if local and isinstance(local.line, tree.Ask):
        to = "" if view.shelf.asks_once(view.home.id) else phrase(" to ", value(local.line.question, view))
        return Clause(phrase("the answer", to), phrase("is ", "yes" if holds else "no"))
    if local and local.line and short_name(local.line):
        return Clause([], [Piece(english.statement(local.words, holds), node)])
    if isinstance(node, tree.Name) and not local and node.name.lower() == "succeeded":
        return Clause(phrase("the throw"), [Piece("has succeeded" if holds else "has failed", node)])
    subject = [Piece(f"“{_bare(node.name)}”", node)] if local else value(node, view)
    return Clause(subject, phrase("applies" if holds else "does not apply"))


def _side(node: Expression, view: Viewpoint) -> Phrase:
    return operand(node, view, _SUMS + _PRODUCTS)


def _test(node: Operation, view: Viewpoint, holds: bool) -> Clause:
    match operator := node.operator:
        case "and" | "or":
            joiner = "and" if (operator == "and") == holds else "or"
            return chained(_links(node, view, holds, joiner), joiner)
        case "is" | "is not":
            return _is(_side(node.left, view), holds == (operator == "is"), _side(node.right, view))
        case "is one of":
            if isinstance(node.right, tree.ListOf) and node.right.items:
                return _is(_side(node.left, view), holds, _items(node.right, view, " or "))
            return _is(_side(node.left, view), holds, "among ", operand(node.right, view, ()))
        case "at least" | "at most" | "above" | "below":
            word, right = operator if holds else _OPPOSITES[operator], _side(node.right, view)
            if is_figure(right) and word.startswith("at"):
                return _is(_side(node.left, view), True, right, " or more" if word == "at least" else " or less")
            return _is(_side(node.left, view), True, f"{word} ", right)
        case "+" | "-" | "*" | "/" | "rounded up" | "remainder" | "otherwise" | "shifted by" | "counted as" | "where":
            return _is(operand(node, view), True, "yes" if holds else "no")
    assert_never(operator)


def _links(written: Expression, seen_from: Viewpoint, holds: bool, joiner: str) -> list[Clause]:
    """The clauses that one word joins, with each `not` carried down to the clause that it denies."""
    node, view = seen_from.followed(written)
    if isinstance(node, tree.Not):
        return _links(node.of, view, not holds, joiner)
    if isinstance(node, Operation) and node.operator in ("and", "or") and (node.operator == joiner) == holds:
        return [*_links(node.left, view, holds, joiner), *_links(node.right, view, holds, joiner)]
    return [_clause(node, view, holds)]
