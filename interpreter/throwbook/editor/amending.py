"""Pointing at what to change: each figure and part in the book has a form, which writes the amendment."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from throwbook.api import describe, loading
from throwbook.api.ruleset import Ruleset
from throwbook.base.nodes import Node, find_all, replace, walk
from throwbook.base.problems import ThrowbookError, fail
from throwbook.base.spans import Span
from throwbook.base.words import in_words, range_text
from throwbook.editor import blanks
from throwbook.editor.blanks import Blank, value_blank, value_like
from throwbook.editor.documents import Document
from throwbook.editor.rewriting import Piece, Rewriter, Swap, nameable, swapped
from throwbook.editor.row_fitting import fitted
from throwbook.packs.files import Draft
from throwbook.packs.names import Heading
from throwbook.present.book.sections import section_of
from throwbook.present.book.shelf import Shelf
from throwbook.syntax import printer, tree
from throwbook.syntax.parts import body_of, plain_text

_FIGURES = tree.Number | tree.Dice | tree.Negate
_NEW_FLAG, _ALWAYS = "(ticked)", "(always)"


class Form(NamedTuple):
    title: str
    blanks: Sequence[Blank]
    fill: Callable[[Sequence[str]], list[Swap]]
    """From what is in each blank."""
    remove: Callable[[], list[Swap]] | None = None
    at: Span | None = None
    """The line that it changes, or the figure. A form that adds something has none."""
    within: str = ""
    """The title of the definition that it changes, if that is not the one in view."""


class Amended(NamedTuple):
    text: str
    made: str = ""
    """The name of a definition that is new."""


def loaded(document: Document) -> Ruleset:
    return loading.load(*document.among, Draft(document.path, document.text))


class Amender:
    """Raises ThrowbookError if the document has errors. A caller may bring a `load` that remembers."""

    def __init__(self, document: Document, load: Callable[[Document], Ruleset] = loaded) -> None:
        self.document, self._load = document, load
        self.ruleset = load(document)

    def forms(self, subject: Heading) -> list[Form]:
        shelf = Shelf(self.ruleset)
        items = [item for item in section_of(shelf, subject).items() if item.role != "removed"]
        # The book tells small helpers and values where they are used, so a figure may belong to another definition.
        others = (each for each in self.ruleset.definitions if each.id in shelf.looked_at and each != subject)
        homes = {
            node: (home, part)
            for home in (*others, subject)
            for part in nameable(self._definition(home))
            for node in walk(part)
        }
        lines = [item.node for item in items if item.node]
        figures = [piece.node for item in items for piece in item.words if piece.figure and piece.node]
        found: list[Form] = []
        filled_in: set[Span | None] = set()
        for node in dict.fromkeys((*lines, *figures)):
            if node not in homes or node.at in filled_in:
                continue
            home, holder = homes[node]
            if form := self._part_form(home, holder) if node is holder else _figure_form(home, holder, node):
                found.append(form._replace(at=node.at, within="" if home == subject else home.words))
                filled_in.update(blank.at for blank in form.blanks)
        return [*found, *self._additions(subject)]

    def filled(self, form: Form, values: Sequence[str]) -> Amended:
        if len(values) != len(form.blanks):
            fail("bad-input", "The form is not filled in.")
        if list(values) == [blank.value for blank in form.blanks] and form.at:
            return Amended(self.document.text)
        return self._written(form.fill(values))

    def removed(self, form: Form) -> Amended:
        return self._written(form.remove() if form.remove else fail("bad-input", "This cannot be removed."))

    def _written(self, swaps: Sequence[Swap]) -> Amended:
        """A change that would break the rules is refused. Changing an earlier line may upset one that follows it."""
        path, text = self.document.path, self.document.text
        made = [swap.new.name for swap in swaps if not swap.old and isinstance(swap.new, tree.Definition)]

        def attempt(in_place: bool) -> Amended:
            new_text = Rewriter(text, path, self.ruleset, in_place).rewritten(swaps)
            self._load(self.document._replace(text=new_text))
            return Amended(new_text, *made)

        try:
            return attempt(in_place=True)
        except ThrowbookError as error:
            try:
                return attempt(in_place=False)
            except ThrowbookError:
                fail(error.problems[0].code, error.problems[0].message)

    def _definition(self, heading: Heading) -> tree.Definition:
        return self.ruleset.written(heading).definition

    # Changing what is there

    def _part_form(self, home: Heading, part: Piece) -> Form | None:
        def one_value(title: str, blank: Blank, old: tree.Expression) -> Form:
            return Form(title, [blank], lambda got: [Swap(home, part, swapped(part, old, value_like(old, got[0])))])

        def removal() -> list[Swap]:
            return [Swap(home, part, None), *(Swap(home, flag, None) for flag in self._flags_only_for(home, part))]

        if isinstance(part, tree.Row):
            return self._row_form(home, part)
        if isinstance(part, tree.Throw) and part.dice and part.target:
            return _throw_form(home, part, part.dice, part.target)
        if isinstance(part, tree.Roll):
            return one_value("The roll", value_blank("Dice", part.dice), part.dice)
        if isinstance(part, tree.Value):
            return one_value(home.words, value_blank("Value", part.value), part.value)
        if isinstance(part, tree.Modifier):
            amount = value_blank("Amount", part.value)._replace(value=printer.signed(part.value))
            return one_value(f"DM: {part.label or in_words(part.name)}", amount, part.value)._replace(remove=removal)
        if isinstance(part, tree.Cell):
            keys = ", ".join(in_words(key) for key in (printer.cell_key(part), printer.column_key(part)) if key)
            return one_value(f"Cell: {keys}", value_blank("Value", part.value, self._cell_choices(home)), part.value)
        if isinstance(part, tree.Setting) and home.sort == "preset":
            blank = value_blank("Value", part.value, self._setting_choices(home, part.name))
            return one_value(f"Field: {in_words(part.name)}", blank, part.value)._replace(remove=removal)
        if isinstance(part, tree.Include | tree.Limit | tree.Settle | tree.Require | tree.Refuse):
            return Form("This line", [], lambda _: [], removal)
        return None

    def _flags_only_for(self, home: Heading, part: Piece) -> Iterator[tree.Given]:
        """The inputs that the house rule added, to this rule alone, and that nothing else in it uses."""
        definition, inside = self._definition(home), set(walk(part))
        uses = [(name.name.lower(), name in inside) for name in find_all(tree.Name, definition)]
        parts = (part for each in self.ruleset.definitions for part in body_of(self._definition(each)))
        added = [part for part in parts if isinstance(part, tree.Given) and part.added_with]
        for given in find_all(tree.Given, definition):
            name = given.name.lower()
            alone = [each for each in added if each.name.lower() == name] == [given] and not given.stays
            if alone and given.at.file == self.document.path and (name, True) in uses and (name, False) not in uses:
                yield given

    def _cell_choices(self, home: Heading) -> Sequence[str]:
        lookup = self._definition(home)
        assert isinstance(lookup, tree.Lookup)
        scales = [each for each in self.ruleset.find(lookup.gives) if each.sort == "scale"]
        return self.ruleset.program.members[scales[0].id] if scales else ()

    def _fields(self, preset: Heading) -> Sequence[describe.Declared]:
        return self.ruleset.program.kinds[self.ruleset.program.presets[preset.id].kind].fields

    def _setting_choices(self, home: Heading, path: str) -> Sequence[str]:
        declared = describe.declared_at(self.ruleset, self._fields(home), path)
        return describe.choices(self.ruleset, declared) if declared else ()

    def _rows(self, home: Heading) -> list[tree.Row]:
        rule = self._definition(home)
        return [part for part in rule.body if isinstance(part, tree.Row)] if isinstance(rule, tree.Rule) else []

    def _row_swaps(self, home: Heading, old: tree.Row | None, new: tree.Row | None) -> list[Swap]:
        displaced = self._displaced_rows(home) if new or (old and old.added) else []
        return [Swap(home, *change) for change in fitted(self._rows(home), old, new, displaced)]

    def _displaced_rows(self, home: Heading) -> list[tree.Row]:
        """Those that the house rule removes, unless it adds them again elsewhere."""

        def called(row: tree.Row) -> str:
            return printer.expression(row.text) if row.unnamed and row.text else row.name

        moved = {called(row) for row in self._rows(home) if row.added}
        gone = (each.part for each in self.ruleset.written(home).removed if each.by.file == self.document.path)
        return [row for row in gone if isinstance(row, tree.Row) and called(row) not in moved]

    def _row_form(self, home: Heading, row: tree.Row) -> Form:
        words = plain_text(row.text) if row.text else ""

        def fill(got: Sequence[str]) -> list[Swap]:
            new = _placed(row, got[0], ranged=bool(row.range))
            if words is not None and got[1] != words:
                new = replace(new, text=tree.Text([got[1].strip() or fail("bad-input", "Say what the row gives.")]))
            return self._row_swaps(home, row, new)

        asked = [_place_blank(row, ranged=bool(row.range)), *([] if words is None else [Blank("Result", words)])]
        return Form(f"Row: {in_words(row.name)}", asked, fill, lambda: self._row_swaps(home, row, None))

    # Adding

    def _additions(self, subject: Heading) -> Iterator[Form]:
        definition = self._definition(subject)
        if isinstance(definition, tree.Preset):
            yield self._new_setting(subject, definition)
            yield _new_preset(subject, self.ruleset.name_of(subject))
        elif isinstance(definition, tree.Rule):
            if definition.sort == "DMs" or any(isinstance(part, tree.Throw | tree.Roll) for part in definition.body):
                yield self._new_dm(subject, definition)
            if rows := self._rows(subject):
                yield self._new_row(subject, ranged=bool(rows[0].range))

    def _new_dm(self, home: Heading, rule: tree.Rule) -> Form:
        inputs = self.ruleset.program.routines[home.id].inputs
        # Nobody rolls a list of DMs, so nobody could tick an input of its own.
        times = [(_NEW_FLAG, "When it is ticked for the roll")] * (rule.sort != "DMs") + [(_ALWAYS, "Always")]
        times += [(test, f"If {in_words(test.replace('.', ' '))}") for test in self._tests(inputs)]

        def fill(got: Sequence[str]) -> list[Swap]:
            amount, name = blanks.value_from(got[0]), blanks.name_for(got[1])
            test = None if got[2] == _ALWAYS else blanks.value_from(name if got[2] == _NEW_FLAG else got[2])
            lacks_flag = got[2] == _NEW_FLAG and not describe.declared_at(self.ruleset, inputs, name)
            flag = tree.Given(name, tree.TypeName("flag"), tree.Flag(False))
            return [*[Swap(home, None, flag)] * lacks_flag, Swap(home, None, tree.Modifier(name, amount, test))]

        asked = [Blank("Amount", hint="-1"), Blank("For", hint="night"), Blank("Applies", times[0][0], times)]
        return Form("Add a DM", asked, fill)

    def _tests(self, among: Sequence[describe.Declared], prefix: str = "") -> Iterator[str]:
        """The simple conditions on some inputs, and on the stored flags of those that are things."""
        for each in (each for each in among if each.type.single and not each.optional):
            if each.type.sort == "flag":
                yield prefix + each.name
            elif each.type.sort == "kind" and not prefix:
                yield from self._tests(list(describe.inside(self.ruleset, each).values()), f"{each.name}.")
            elif not prefix:
                yield from (f"{each.name} is {member}" for member in describe.choices(self.ruleset, each))

    def _new_row(self, home: Heading, ranged: bool) -> Form:
        def fill(got: Sequence[str]) -> list[Swap]:
            row = tree.Row(None, blanks.name_for(got[1]), tree.Text([got[1].strip()]))
            return self._row_swaps(home, None, _placed(row, got[0], ranged))

        return Form("Add a row", [_place_blank(None, ranged), Blank("Result", hint="Fire breaks out")], fill)

    def _new_setting(self, home: Heading, preset: tree.Preset) -> Form:
        taken = {part.name.lower() for part in preset.body}
        paths = {
            f"{field.name}.{key}".rstrip("."): field
            for field in self._fields(home)
            for key in (describe.inside(self.ruleset, field) if field.type.by else [""])
        }
        free = [(path, in_words(path.replace(".", ": "))) for path in paths if path.lower() not in taken]

        def fill(got: Sequence[str]) -> list[Swap]:
            field = paths.get(got[0]) or fail("bad-input", "Choose a field.")
            value = tree.Text([got[1]]) if field.type.is_a("text") else blanks.value_from(got[1])
            return [Swap(home, None, tree.Setting(got[0], value))]

        return Form("Set another field", [Blank("Field", "", [("", "Choose…"), *free]), Blank("Value")], fill)


def _figure_form(home: Heading, holder: Piece, figure: Node) -> Form | None:
    if not isinstance(figure, _FIGURES):
        return None
    blank = value_blank("Dice" if isinstance(figure, tree.Dice) else "Number", figure)
    return Form(
        "This figure", [blank], lambda got: [Swap(home, holder, swapped(holder, figure, value_like(figure, got[0])))]
    )


def _throw_form(home: Heading, throw: tree.Throw, dice: tree.Expression, target: tree.Target) -> Form:
    def fill(got: Sequence[str]) -> list[Swap]:
        return [
            Swap(home, throw, replace(throw, dice=value_like(dice, got[0]), target=blanks.target_like(target, got[1])))
        ]

    asked = [value_blank("Dice", dice), Blank("Needs", printer.target_text(target), at=target.value.at)]
    return Form("The throw", asked, fill)


def _place_blank(row: tree.Row | None, ranged: bool) -> Blank:
    if ranged:
        return Blank("On a roll of", range_text(*row.range) if row and row.range else "", hint="7, 2-5 or 11+")
    return Blank("Weight", str(row.weight if row and row.weight is not None else 1))


def _placed(row: tree.Row, typed: str, ranged: bool) -> tree.Row:
    return replace(row, range=blanks.range_from(typed)) if ranged else replace(row, weight=blanks.weight_from(typed))


def _new_preset(base: Heading, base_name: str) -> Form:
    def fill(got: Sequence[str]) -> list[Swap]:
        return [Swap(base, None, tree.Preset(blanks.name_for(got[0]), base_name, got[0].strip()))]

    return Form("New from this preset", [Blank("Name")], fill)
