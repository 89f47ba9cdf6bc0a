"""What the Workbench can ask of its files."""

from throwbook.api.loading import locate
from throwbook.base.problems import fail
from throwbook.web import choices
from throwbook.web.desk import Desk
from throwbook.web.house_rules import HouseRule
from throwbook.web.requests import Asked
from throwbook.web.workbench_replies import Deleted


def open_file(desk: Desk, asked: Asked) -> HouseRule:
    found = desk.house_rules.read(asked.text("name"))
    # A version that the editor has shown is one that play can fall back on, should the next be broken.
    desk.ruleset()
    return found


def save_file(desk: Desk, asked: Asked) -> HouseRule:
    return desk.house_rules.save(asked.text("name"), asked.text("text"), asked.text("version"))


def use_file(desk: Desk, asked: Asked) -> HouseRule:
    [location] = locate([desk.house_rules.path(asked.text("name"))])
    desk.choose(choices.with_overlay(desk.choice, location), vet=lambda ruleset: None)
    return open_file(desk, asked)


def rename_file(desk: Desk, asked: Asked) -> HouseRule:
    name, new_name = asked.text("name"), asked.text("to")
    _check_not_base(desk, name)
    desk.rename(name, new_name)
    return desk.house_rules.read(new_name)


def delete_file(desk: Desk, asked: Asked) -> Deleted:
    """It goes out of play first, so that a scene never names a file that is gone."""
    name, version = asked.text("name"), asked.text("version")
    _check_not_base(desk, name)
    desk.house_rules.as_seen(name, version)
    desk.take_off(desk.house_rules.path(name).resolve())
    spare = desk.house_rules.delete(name, version)
    return {**open_file(desk, asked), "examples": spare}


def restore_examples(desk: Desk, asked: Asked) -> None:
    desk.house_rules.restore_examples(asked.text("name"), asked.text("from"))


def _check_not_base(desk: Desk, name: str) -> None:
    if any(each.path == desk.house_rules.path(name).resolve() for each in desk.base):
        fail("bad-input", f"{name} holds the base rules of this page, so it has to stay as it is.")
