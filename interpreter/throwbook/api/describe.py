"""What a rule takes and what a kind holds, for help, completion and forms."""

from collections.abc import Iterator, Sequence

from throwbook.api.ruleset import Ruleset
from throwbook.base.problems import ThrowbookError
from throwbook.base.tree import Node
from throwbook.runtime.building import item_of
from throwbook.runtime.things import as_text
from throwbook.runtime.typed_values import allowed_members, name_key, whole_number


def inputs_of(ruleset: Ruleset, rule: str) -> list[Node]:
    return ruleset.binders[rule].declared


def inside(ruleset: Ruleset, declared: Node) -> dict[str, Node]:
    """The fields or keys that can follow a dot."""
    sort, id_, many, by = declared["type"]
    if by:
        return {member: {**item_of(declared), "optional": True} for member in ruleset.codes[by]["members"]}
    return {"1": item_of(declared)} if many else dict(ruleset.codes[id_]["fields"]) if sort == "kind" else {}


def declared_at(ruleset: Ruleset, among: Sequence[Node], path: str) -> Node | None:
    """The declaration that a dotted path leads to, starting among some inputs or fields."""
    options, found = {declared["name"]: declared for declared in among}, None
    for key in path.split("."):
        key = "1" if whole_number(key) else name_key(key)
        found = next((declared for name, declared in options.items() if name.lower() == key), None)
        if found is None:
            break
        options = inside(ruleset, found)
    return found


def presets_of(ruleset: Ruleset, kind: str) -> list[Node]:
    return [each for each in ruleset.names.visible("preset") if ruleset.codes[each["id"]]["kind"] == kind]


def choices(ruleset: Ruleset, declared: Node) -> list[str]:
    """Every value that can be named, where there is such a list."""
    sort, id_, _, by = declared["type"]
    if by or sort == "text":
        return []
    if sort == "scale":
        return allowed_members(declared, ruleset.codes[id_]["members"])
    if sort == "kind":
        return [ruleset.name_of(preset) for preset in presets_of(ruleset, id_)]
    return ["no", "yes"] if sort == "flag" else []


def is_required(ruleset: Ruleset, declared: Node) -> bool:
    sort, id_, many, by = declared["type"]
    if declared["optional"] or by or "default" in declared:
        return False
    if many or sort != "kind":
        return True
    builder = ruleset.untraced.builder()
    try:
        return any(builder.lacking(builder.blank(id_, declared["name"], ""), set()))
    except ThrowbookError:
        return False


def sample_inputs(ruleset: Ruleset, among: Sequence[Node], prefix: str = "") -> Iterator[str]:
    """A `name=value` for each input that must be given."""
    for declared in among:
        if not is_required(ruleset, declared):
            continue
        path, options = prefix + declared["name"], choices(ruleset, declared)
        if declared["type"][0] == "kind" and not declared["type"][2] and not options:
            yield from sample_inputs(ruleset, list(inside(ruleset, declared).values()), f"{path}.")
        else:
            number = min(max(1, declared.get("low", 1)), declared.get("high", 10**9)) if not options else 0
            yield f"{path}={options[0] if options else as_text(number)}"


def search(ruleset: Ruleset, definitions: Sequence[Node], words: Sequence[str]) -> list[Node]:
    """Those whose name, title, pack, notes or results hold every word."""

    def matches(definition: Node) -> bool:
        notes = (note["text"] for note in definition.get("notes", ()))
        results = ruleset.codes[definition["id"]].get("outcomes", ())
        text = " ".join((definition["name"], definition.get("title", ""), definition["pack"], *notes, *results))
        return all(word.lower().replace("_", " ") in text.lower().replace("_", " ") for word in words)

    return list(filter(matches, definitions))


def is_helper(definition: Node) -> bool:
    return any(part["is"] == "helper" for part in definition.get("body", ()))
