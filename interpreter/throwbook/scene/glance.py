"""A scene's things at a glance."""

from throwbook.base.tree import Node, heading, in_words
from throwbook.runtime.building import BASE_KEY
from throwbook.runtime.state import StateReader
from throwbook.runtime.things import Thing, spoken
from throwbook.scene.contents import Contents


def cards(contents: Contents) -> list[Node]:
    """For each thing: what its `show` lines say, the other facts set on it, and the things that it holds."""
    ruleset = contents.ruleset
    reader = StateReader(ruleset.untraced)
    found = []
    for thing in contents.things.values():
        code = ruleset.codes[thing.kind]
        shown = ruleset.reads(code["shows"]) if code["shows"] else code["fields"].keys()
        stored, details, holds = contents.stored(thing), [], []
        for name, value in thing.fields.items():
            if code["fields"][name]["type"][0] == "kind":
                inside = [_mention(each, reader) for each in (value if isinstance(value, tuple) else [value]) if each]
                holds += [f"{in_words(name)}: {', '.join(inside)}"] if inside and name in stored else []
            elif isinstance(value, Thing):
                details += [
                    f"{in_words(key)} {spoken(value.fields[key])}"
                    for key in stored.get(name, ())
                    if value.fields.get(key) is not None
                ]
            elif name in stored and name not in shown and value is not None:
                details.append(f"{in_words(name)} {spoken(value)}")
        title = heading(ruleset.names.definitions[thing.preset or thing.kind])
        facts = {"glance": reader.glance(thing), "details": details, "holds": holds}
        found.append({"name": thing.name, BASE_KEY: stored[BASE_KEY], "title": title, "kind": thing.kind, **facts})
    return found


def _mention(thing: Thing, reader: StateReader) -> str:
    facts = [] if thing.name else reader.glance(thing)
    return f"{thing.title} ({', '.join(facts)})" if facts else thing.title


def states(contents: Contents) -> dict[str, Node]:
    """Every field of every thing. What no loaded pack defines is given as it is written."""
    reader = StateReader(contents.ruleset.untraced)
    known = {thing.name: reader.plain(thing) for thing in contents.things.values()}
    return {
        name: {BASE_KEY: written[BASE_KEY], **known.get(name, written)} for name, written in contents.written.items()
    }
