"""What the Workbench can ask of its files."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from throwbook.api.at_hand import Location
from throwbook.api.loading import locate
from throwbook.base.problems import fail
from throwbook.web.desk import Desk
from throwbook.web.house_rules import HouseRule
from throwbook.web.remembered import Choice
from throwbook.web.requests import Asked


def open_file(desk: Desk, asked: Asked) -> HouseRule:
    found = desk.house_rules.read(asked.text("name"))
    # A version that the editor has shown is one that play can fall back on, should the next be broken.
    desk.ruleset()
    return found


def save_file(desk: Desk, asked: Asked) -> HouseRule:
    return desk.house_rules.save(asked.text("name"), asked.text("text"), asked.text("version"))


def use_file(desk: Desk, asked: Asked) -> HouseRule:
    path = desk.house_rules.path(asked.text("name"))
    overlays = [*_others(desk, path), *locate([path])]
    desk.choose(Choice(desk.base, overlays), vet=lambda ruleset: None)
    return open_file(desk, asked)


def rename_file(desk: Desk, asked: Asked) -> HouseRule:
    name, new_name = asked.text("name"), asked.text("to")
    with _out_of_play(desk, name, new_name):
        desk.house_rules.rename(name, new_name)
    return desk.house_rules.read(new_name)


def delete_file(desk: Desk, asked: Asked) -> HouseRule:
    name = asked.text("name")
    with _out_of_play(desk, name, name):
        desk.house_rules.delete(name, asked.text("version"))
    return open_file(desk, asked)


def _others(desk: Desk, path: Path) -> list[Location]:
    return [each for each in desk.overlays if each.path != path.resolve()]


@contextmanager
def _out_of_play(desk: Desk, name: str, new_name: str) -> Iterator[None]:
    """So that a scene never names a file that is gone. Afterwards it is in play again, wherever it then is."""
    old, new = desk.house_rules.path(name), desk.house_rules.path(new_name)
    if any(each.path == old.resolve() for each in desk.base):
        fail("bad-input", f"{name} holds the base rules of this page, so it has to stay as it is.")
    others = _others(desk, old)
    if others == desk.overlays:
        yield
        return
    desk.choose(Choice(desk.base, others))
    try:
        yield
    finally:
        if there := [path for path in (old, new) if path.name in desk.house_rules.names()]:
            desk.choose(Choice(desk.base, [*others, *locate(there[:1])]))
