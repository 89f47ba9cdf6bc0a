"""What one `amend every` does to many rules, told once for them all."""

from collections.abc import Iterator, Sequence

from throwbook.base.nodes import find_all, replace
from throwbook.base.spans import Span
from throwbook.base.words import listed
from throwbook.packs.names import Heading
from throwbook.present.book.model import Item, Section, Steps, joined, phrase, sentence
from throwbook.present.book.own_words import inside, varied_dice
from throwbook.present.book.sections import input_items
from throwbook.present.book.shelf import Shelf
from throwbook.present.book.steps import Teller
from throwbook.present.book.throws import AtThrow, dm_item, item_for
from throwbook.present.book.viewpoint import view_of
from throwbook.syntax import tree

_MANY_RULES = 4
_SEPARABLE = AtThrow | tree.Given | tree.Require | tree.Refuse | tree.Step | tree.Throw


def told_once(shelf: Shelf) -> list[Section]:
    """The shelf then leaves these lines out of the rules that they are in."""
    copies: dict[tuple[Span, ...], dict[Heading, tree.RulePart]] = {}
    for each in shelf.ruleset.definitions:
        for part in rule.body if (rule := shelf.rule(each)) else ():
            if isinstance(part, _SEPARABLE) and part.changed_by and (shared := _shared(part)):
                # Every span counts, since a later pack may have changed a step in one rule alone.
                copies.setdefault(tuple(node.at for node in find_all(tree.Written, shared)), {})[each] = part
    groups: dict[tuple[Heading, ...], list[tree.RulePart]] = {}
    apart: set[tree.Written] = set()
    for found in copies.values():
        if len(found) >= _MANY_RULES:
            groups.setdefault(tuple(found), []).append(next(iter(found.values())))
            apart.update(filter(None, map(_shared, found.values())))
    sections = []
    for group, parts in groups.items():
        if items := list(_items(shelf, group[0], parts)):
            title, which = which_rules(group, shelf.ruleset.definitions, len(group))
            sections.append(Section(title, [Steps([*which, *items])]))
    shelf.told_once = apart
    return sections


def which_rules(group: Sequence[Heading], among: Sequence[Heading], most_titles: int) -> tuple[str, list[Item]]:
    """A title for them, and a line that names them or, if those are fewer, the others."""
    sort, ids = group[0].sort, {each.id for each in group}
    others = [f"“{each.words}”" for each in among if each.sort == sort and each.id not in ids]
    if len(others) < len(group):
        title, which = f"Every {sort}", others and f"except {listed(others, 'and', most_titles)}"
    else:
        title, which = f"{len(group)} {sort}s", listed((f"“{each.words}”" for each in group), "and", most_titles)
    return title, [Item(sentence(which), role="aside")] if which else []


def _shared(part: tree.RulePart) -> tree.Written | None:
    """Each rule keeps its own throw, but not the cases in which the dice are other than usual."""
    if isinstance(part, tree.Throw):
        return part.dice if isinstance(part.dice, tree.Choose) else None
    return part


def _items(shelf: Shelf, typical: Heading, parts: Sequence[tree.RulePart]) -> Iterator[Item]:
    rule = shelf.rule(typical)
    assert rule
    view, teller = inside(rule, view_of(shelf, typical)), Teller(rule)
    throw = next((index for index, part in enumerate(rule.body) if isinstance(part, tree.Throw | tree.Roll)), None)
    for part in parts:
        if isinstance(part, tree.Given):
            yield from input_items([part], view, teller)
        elif isinstance(part, AtThrow):
            lead = "DM " * isinstance(part, tree.Modifier | tree.Include)
            yield from (replace(each, words=sentence(lead, each.words), role="step") for each in dm_item(part, view))
        elif isinstance(part, tree.Throw):
            yield item_for(part, view, sentence("throw ", joined(varied_dice(part, view)[1], ", or else ")))
        elif (steps := teller.line(part, view, False)) and steps[0].role == "step" and throw is not None:
            when = "Before" if rule.body.index(part) < throw else "After"
            yield Item(phrase(f"{when} the throw:"), part, "case", steps)
        else:
            yield from steps
