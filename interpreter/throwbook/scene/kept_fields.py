"""What a scene's file has from packs that are off. It is never used, and goes only if it is cleared."""

import json
from collections.abc import Iterator, Set
from typing import TypeAlias, cast

from throwbook.base.data import Yaml
from throwbook.base.words import listed, name_key
from throwbook.program.values import Thing, reachable
from throwbook.runtime.building import BASE_KEY
from throwbook.scene.contents import Contents, KeyPath, dotted
from throwbook.scene.scene_builder import items_of
from throwbook.scene.scene_text import Written

Origin: TypeAlias = tuple[str, str]
"""Where a thing was first put, and what it is."""


class KeptFields:
    """Those of each nameless thing, which go with it when it moves or is given a name."""

    def __init__(self, contents: Contents) -> None:
        self._fields: dict[Origin, Written] = {}
        things = reachable(contents.as_written.values()) if contents.unknown else ()
        bases = dict(_origin(thing) for thing in things if thing.kind and not thing.name)
        for path in sorted(contents.unknown, key=str):
            keys = dotted(path).split(".")
            owners = ((".".join(keys[:end]).lower(), ".".join(keys[end:])) for end in reversed(range(2, len(keys))))
            if found := next((each for each in owners if each[0] in bases), None):
                owner, field = found
                self._fields.setdefault((owner, bases[owner]), {})[field] = _written_at(path, contents)

    def of(self, thing: Thing) -> Written:
        return self._fields.get(_origin(thing), {}) if self._fields else {}

    def forget(self) -> None:
        self._fields.clear()


def still_named(keys: Set[str], contents: Contents) -> Iterator[str]:
    """Tells of each that has one of these names. Only its pack could tell whether that means a thing."""
    for path in sorted(contents.unknown, key=str):
        path = path[:-1] if path[-1] == BASE_KEY else path
        if path[1] in contents.written and (named := sorted(keys & {*_words_in(_written_at(path, contents))})):
            yield f"{dotted(path)} belongs to a pack that is off, and still says {listed(named, 'and')}."


def cleared(contents: Contents, thing: Thing, path: str) -> bool:
    """Takes that field of the thing out of the file, if it is one of these."""
    wanted = f"{thing.path}.{path}".lower()
    found = [each for each in contents.unknown if each[-1] != BASE_KEY and dotted(each).lower() == wanted]
    for place in found:
        # The scene's own data must stay as it was read.
        name = str(place[1])
        contents.written[name] = own = json.loads(json.dumps(contents.written[name]))
        del cast(Written, _inside(own, place[2:-1]))[str(place[-1])]
        contents.unknown.remove(place)
    return bool(found)


def _origin(thing: Thing) -> Origin:
    path = f"{_origin(thing.holder)[0]}.{thing.label}" if thing.holder else thing.name
    return path.lower(), thing.preset or thing.kind


def _written_at(path: KeyPath, contents: Contents) -> Yaml:
    return _inside(contents.scene.data, path)


def _inside(found: Yaml, path: KeyPath) -> Yaml:
    for key in path:
        found = cast("dict[str | int, Yaml]", found)[key]
    return found


def _words_in(value: Yaml) -> list[str]:
    if isinstance(value, dict):
        return [word for key, item in value.items() if key != BASE_KEY for word in _words_in(item)]
    if isinstance(value, list):
        return [word for item in value for word in _words_in(item)]
    return [*map(name_key, items_of(value))]
