"""What each name means at one line of a rule, and what a sentence calls it."""

from __future__ import annotations

from collections import ChainMap
from typing import NamedTuple

from throwbook.base.nodes import Node, find_all, replace, walk
from throwbook.packs.names import RULES, Heading
from throwbook.packs.words import short_name
from throwbook.present.book import english
from throwbook.present.book.shelf import Shelf
from throwbook.program.types import UNKNOWN, Type, name_in
from throwbook.syntax import tree
from throwbook.syntax.parts import lines_in

_DEEPEST_TELLING = 3
_LARGEST_ALIAS = 12


class Local(NamedTuple):
    words: str
    type: Type = UNKNOWN
    line: tree.Line | None = None


class Alias(NamedTuple):
    """A name that is told by what it stands for, as is the input of a helper that is told in place."""

    value: tree.Expression
    view: Viewpoint


class Viewpoint(Node):
    shelf: Shelf
    home: Heading
    """The definition that the line is in."""
    names: ChainMap[str, Local | Alias]
    thing: Local | None = None
    """The thing whose fields go by their bare names."""
    depth: int = 0
    """How many helpers are being told inside one another."""

    def block(self) -> Viewpoint:
        return replace(self, names=self.names.new_child())

    def about(self, thing: Local) -> Viewpoint:
        return replace(self, names=self.names.new_child({"it": thing}), thing=thing)

    def declare(self, line: tree.Given | tree.Ask) -> None:
        type_ = self.shelf.type_named(line.type)
        kind = name_in(type_.id) if type_.sort == "kind" else ""
        own, title = (short_name(line), line.title) if isinstance(line, tree.Given) else ("", None)
        words = own or english.called(line.name, title, kind)
        self.names[line.name.lower()] = Local(words, type_, line)

    def name(self, name: str, type_: Type, line: tree.Line) -> None:
        self.names[name.lower()] = Local(name_for(name, line), type_, line)

    def alias(self, value: tree.Expression) -> Alias:
        """Its names keep the meanings that they have now."""
        used = (each.name.lower() for each in find_all(tree.Name, value))
        return Alias(
            value, replace(self, names=ChainMap({name: self.names[name] for name in used if name in self.names}))
        )

    def followed(self, node: tree.Expression) -> Alias:
        """The expression itself, or the one that it is another name for."""
        found = self.names.get(node.name.lower()) if isinstance(node, tree.Name) else None
        return found.view.followed(found.value) if isinstance(found, Alias) else Alias(node, self)

    def is_steady(self, value: tree.Expression, most: int) -> bool:
        """Whether it is short and rolls nothing, so that it may be said again in place of a name."""
        waiting, size = [Alias(value, self)], 0
        while waiting:
            root, view = waiting.pop()
            for node in walk(root):
                found = view.names.get(node.name.lower()) if isinstance(node, tree.Name) else None
                if isinstance(found, Alias):
                    waiting.append(found)
                if (size := size + 1) > most or (not isinstance(found, Alias) and view._rolls(node)):
                    return False
        return True

    def _rolls(self, node: Node) -> bool:
        used = None
        if isinstance(node, tree.Call) or (isinstance(node, tree.Name) and not self.local(node)):
            used = self.shelf.find("rule", node.name, node)
        if used and used.sort not in RULES:
            routine = self.shelf.program.routines[used.id]
            return routine.sort != "formula" or routine.type.sort == "dice"
        if isinstance(node, tree.Name | tree.Dot) and self.type_of(node).sort == "dice":
            return True
        return isinstance(node, tree.Dice | tree.New) or (bool(used) and isinstance(node, tree.Call))

    def local(self, node: tree.Name) -> Local | None:
        found = self.names.get(node.name.lower())
        return found if isinstance(found, Local) else None

    def field(self, holder: Type, name: str) -> tree.Field | tree.Setting | None:
        return self.shelf.fields(holder.id).get(name.lower()) if holder.sort == "kind" and not holder.by else None

    def bare_field(self, node: tree.Name) -> tree.Field | tree.Setting | None:
        return self.field(self.thing.type, node.name) if self.thing and not self.local(node) else None

    def type_of(self, written: tree.Expression) -> Type:
        """As much of a type as wording needs: the kind or scale, and whether it is a list or keyed."""
        node, view = self.followed(written)
        if isinstance(node, tree.Name):
            if local := view.local(node):
                return local.type
            if view.thing and view.bare_field(node):
                return view.shelf.field_type(view.thing.type.id, node.name)
            preset = view.shelf.find("preset", node.name, node)
            return Type("kind", view.shelf.program.presets[preset.id].kind) if preset else UNKNOWN
        if isinstance(node, tree.Dot):
            holder = view.type_of(node.of)
            return view.shelf.field_type(holder.id, node.name) if view.field(holder, node.name) else holder.item
        if isinstance(node, tree.Index) or (isinstance(node, tree.Summary) and node.summary == "first"):
            return view.type_of(node.of).item
        if isinstance(node, tree.Choose):
            return view.type_of(node.value)
        if isinstance(node, tree.Operation) and node.operator in ("where", "otherwise", "shifted by"):
            return view.type_of(node.left)
        if isinstance(node, tree.ListOf) and node.items:
            return view.type_of(node.items[0]).listed
        if isinstance(node, tree.New | tree.Every) and (kind := view.shelf.find("type", node.kind, node)):
            return Type("kind", kind.id, isinstance(node, tree.Every))
        return UNKNOWN


def name_for(name: str, line: tree.Line) -> str:
    """What sentences call a `let`, or the item of a loop."""
    return (short_name(line) if isinstance(line, tree.Let) else "") or english.called(name, None)


def view_of(shelf: Shelf, heading: Heading) -> Viewpoint:
    """From the top of a definition."""
    view, definition = Viewpoint(shelf, heading, ChainMap()), shelf.layered(heading.id).definition
    if isinstance(definition, tree.Kind):
        return view.about(Local("it", Type("kind", heading.id)))
    for given in shelf.inputs[heading.id].values():
        view.declare(given)
    return view


def inputs_given(call: tree.Call, called: Heading, shelf: Shelf) -> list[tuple[tree.Given, tree.Expression]]:
    inputs = shelf.inputs[called.id]
    in_order = iter(shelf.layered(called.id).written_inputs)
    named = (((each.name or next(in_order, "")).lower(), each.value) for each in call.arguments)
    return [(inputs[name], value) for name, value in named if name in inputs]


def entered(call: tree.Call, called: Heading, view: Viewpoint) -> Viewpoint | None:
    """From inside a rule that is told where it is called. None if its inputs cannot be told by what they are given."""
    inner, rule = replace(view_of(view.shelf, called), depth=view.depth + 1), view.shelf.rule(called)
    if not rule or inner.depth > _DEEPEST_TELLING:
        return None
    given = dict(inputs_given(call, called, view.shelf))
    changed = names_changed(rule)
    for part in rule.body:
        if not isinstance(part, tree.Given) or (part.added and part not in given):
            continue
        value, source = (given[part], view) if part in given else (part.default, inner)
        if value and (part.name.lower() in changed or not source.is_steady(value, _LARGEST_ALIAS)):
            return None
        if value:
            inner.names[part.name.lower()] = source.alias(value)
    return inner


def names_changed(rule: tree.Line) -> set[str]:
    """The inputs and `let`s that some step gives another value."""
    places = (line.path for line in lines_in(rule) if isinstance(line, (tree.Set, tree.Adjust)))
    return {place.name.lower() for place in places if isinstance(place, tree.Name)}
