"""What a rule takes and what a kind holds, for help, completion and forms."""

from collections.abc import Iterator, Sequence

from throwbook.api.ruleset import Ruleset
from throwbook.base import limits
from throwbook.base.nodes import find_all
from throwbook.base.problems import ThrowbookError
from throwbook.base.words import in_words, name_key, whole_number
from throwbook.packs.names import RULES as RULES
from throwbook.packs.names import Heading as Heading
from throwbook.program import code
from throwbook.program.cache import outline
from throwbook.program.code import Declared as Declared
from throwbook.program.effects import LINKS, Survey
from throwbook.runtime.building import item_of
from throwbook.runtime.typed_values import choices_for


def inputs_of(ruleset: Ruleset, rule: str) -> Sequence[Declared]:
    return ruleset.routine(rule).inputs


def inside(ruleset: Ruleset, declared: Declared) -> dict[str, Declared]:
    """The fields or keys that can follow a dot."""
    type_ = declared.type
    if type_.by:
        return dict.fromkeys(ruleset.program.members[type_.by], item_of(declared, optional=True))
    if type_.many:
        return {"1": item_of(declared)}
    return {field.name: field for field in ruleset.program.kinds[type_.id].fields} if type_.sort == "kind" else {}


def declared_at(ruleset: Ruleset, among: Sequence[Declared], path: str) -> Declared | None:
    """The declaration that a dotted path leads to, starting among some inputs or fields."""
    options, found = {declared.name: declared for declared in among}, None
    for key in path.split("."):
        key = "1" if whole_number(key) else name_key(key)
        found = next((declared for name, declared in options.items() if name.lower() == key), None)
        if found is None:
            break
        options = inside(ruleset, found)
    return found


def presets_of(ruleset: Ruleset, kind: str) -> list[Heading]:
    return [each for each in ruleset.names.visible("preset") if outline(ruleset.program, each.id).kind == kind]


def choices(ruleset: Ruleset, declared: Declared) -> list[str]:
    """Every value that can be named, where there is such a list."""
    if declared.type.by:
        return []
    if declared.type.sort == "kind":
        return [ruleset.name_of(preset) for preset in presets_of(ruleset, declared.type.id)]
    return choices_for(declared, ruleset.program)


def is_required(ruleset: Ruleset, declared: Declared, in_scene: bool = False) -> bool:
    type_ = declared.type
    if declared.optional or type_.by:
        return False
    if declared.default:
        return not in_scene and _rests_on_a_scene(ruleset, declared.default)
    if type_.many or type_.sort != "kind":
        return True
    builder = ruleset.machine.builder()
    try:
        return bool(builder.finish(builder.make(type_.id)))
    except ThrowbookError:
        return False


def _rests_on_a_scene(ruleset: Ruleset, default: code.Expr) -> bool:
    """Whether it may be unknown, for want of other things or of an optional input."""
    effects = Survey(ruleset.program).of(default)
    return effects.lacks and (LINKS in effects.reads or any(each.optional for each in find_all(code.Slot, default)))


def sample_inputs(ruleset: Ruleset, among: Sequence[Declared], prefix: str = "") -> Iterator[str]:
    """A `name=value` for each input that must be given."""
    for declared in among:
        if not is_required(ruleset, declared):
            continue
        path, options = prefix + declared.name, choices(ruleset, declared)
        if options:
            yield f"{path}={options[0]}"
        elif declared.type.is_a("kind"):
            yield from sample_inputs(ruleset, list(inside(ruleset, declared).values()), f"{path}.")
        elif declared.type.sort == "dice":
            yield f"{path}=2d6"
        else:
            low = declared.low if isinstance(declared.low, int) else 1
            yield f"{path}={min(max(1, low), declared.high if isinstance(declared.high, int) else limits.NUMBER)}"


def search(ruleset: Ruleset, definitions: Sequence[Heading], words: Sequence[str]) -> list[Heading]:
    """Those whose name, title, pack, notes or results hold every word."""

    def matches(each: Heading) -> bool:
        notes = (note.text for note in ruleset.written(each).definition.notes)
        results = ruleset.program.routines[each.id].outcomes if each.sort in RULES else ()
        text = in_words(" ".join((each.name, each.title or "", each.pack, *notes, *results)).lower())
        return all(in_words(word.lower()) in text for word in words)

    return list(filter(matches, definitions) if words else definitions)
