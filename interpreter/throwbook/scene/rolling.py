"""A roll among a scene's things, by one or by each of several in turn. Nothing here is saved."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, cast

from throwbook.api.rolls import Roll
from throwbook.api.taking_part import name_in_scene, scene_things_by_input
from throwbook.base import limits
from throwbook.base.data import JsonObject
from throwbook.base.problems import Refused, ThrowbookError, fail
from throwbook.base.words import as_text, counted, in_words, listed, name_key
from throwbook.present.text import Line, plain
from throwbook.present.trace_lines import glance_line, roll_lines
from throwbook.program.values import Thing, Things, reachable, spoken, things_in
from throwbook.runtime.draws import Answered, Answers, Dice, GivenDice, RandomDice, RealDice, Wanted
from throwbook.runtime.typed_values import Input, Inputs
from throwbook.scene.contents import Contents
from throwbook.scene.edits import refuse_signed
from throwbook.scene.entries import Entry, as_typed, new_entry
from throwbook.scene.scene_builder import items_of

_FACES_SHOWN = 8


class Turn(NamedTuple):
    member: str
    title: str
    roll: Roll | None
    """None if the rules refused it."""
    refusal: str = ""


class Volley(NamedTuple):
    """One roll for each of several, each made on the state that the last one left."""

    input: str
    """The one that each member took in turn."""
    turns: list[Turn]
    dice: list[int]
    seed: int | None

    @property
    def rolls(self) -> list[Roll]:
        return [turn.roll for turn in self.turns if turn.roll]

    @property
    def things(self) -> Things | None:
        return self.rolls[-1].things

    @property
    def answers(self) -> list[Answered]:
        return [answer for roll in self.rolls for answer in roll.answers]

    @property
    def changed(self) -> dict[str, list[str]]:
        return {title: facts for roll in self.rolls for title, facts in roll.changed.items()}

    @property
    def headline(self) -> str:
        results = [spoken(roll.result) for roll in self.rolls]
        tally = ", ".join(f"{result} ({results.count(result)})" for result in dict.fromkeys(results))
        skipped = len(self.turns) - len(results)
        return f"{counted(len(results), 'roll')}: {tally}." + f" {skipped} skipped." * bool(skipped)

    def lines(self, verbose: bool = False) -> list[Line]:
        """A line for each member, or with `verbose` each one's whole roll."""
        lines: list[Line] = [[(self.headline, "strong")], []]
        for turn in self.turns:
            if turn.roll is None:
                lines.append([(turn.title, "strong"), ": ", (f"skipped. {turn.refusal}", "warn")])
            elif verbose:
                lines += [[(f"{turn.title}:", "strong")], *(["  ", *line] for line in roll_lines(turn.roll, True)), []]
            else:
                dice = turn.roll.dice
                faces = f"  ({' '.join(map(str, dice[:_FACES_SHOWN]))}{' ...' * (len(dice) > _FACES_SHOWN)})" * bool(
                    dice
                )
                lines.append([(turn.title, "strong"), ": ", turn.roll.headline, (faces, "dice")])
        changed = [glance_line(title, facts) for title, facts in self.changed.items()]
        return [*lines, [], *changed] if changed else lines

    def as_json(self) -> JsonObject:
        return {
            "rule": self.rolls[0].rule,
            "each": self.input,
            "headline": self.headline,
            "rolls": {turn.member: turn.roll.as_json() for turn in self.turns if turn.roll},
            "skipped": {turn.member: turn.refusal for turn in self.turns if not turn.roll},
            "changed": self.changed,
            "dice": self.dice,
            "seed": self.seed,
        }


class _SharedDice(RealDice):
    """Real dice that last through several rolls, and keep count of those that a refused roll took."""

    def __init__(self, source: RealDice) -> None:
        self.source, self.taken = source, list[int]()

    def read(self, wanted: Wanted) -> list[int]:
        faces = self.source.read(wanted)
        self.taken += faces
        return faces


def several(contents: Contents, rule: str, inputs: Inputs) -> tuple[str, list[Input]] | None:
    """The input that takes one thing and is given a group or a list, with the members."""
    single = {each.name.lower() for each in contents.ruleset.binders[rule].inputs if each.type.is_a("kind")}
    found: list[tuple[str, list[Input]]] = []
    for key, value in inputs.items():
        members = items_of(contents.builder.spelt_out(value)) if name_key(key) in single else [value]
        if len(members) > 1 or (members != [value] and name_key(value) in contents.builder.groups):
            found.append((key, members))
    if len(found) > 1:
        fail("bad-input", f"Only one input can be given several, and here {listed(dict(found), 'and')} are.")
    return found[0] if found else None


def inputs_of_each(contents: Contents, rule: str, inputs: Inputs) -> list[Inputs]:
    """For each of those who roll."""
    given, each = contents.spelt_out(rule, inputs), several(contents, rule, inputs)
    return [{**given, each[0]: member} for member in each[1]] if each else [given]


def refuse_several(contents: Contents, rule: str, inputs: Inputs) -> None:
    if each := several(contents, rule, inputs):
        key, members = each
        given = f"{as_typed({key: inputs[key]})[0]} gives {len(members)}"
        ways = f"Name one, as in {key}={as_text(members[0])}. " if members else ""
        fail("bad-input", f"Here {key} takes one thing, and {given}. {ways}Only a single `roll` takes each in turn.")


def play(
    contents: Contents,
    rule: str,
    inputs: Inputs,
    *,
    dice: Dice | Iterable[int] | None = None,
    seed: int | None = None,
    dm: int = 0,
    answers: Answers | None = None,
) -> tuple[Roll | Volley, list[str]]:
    """As `Ruleset.roll`, with groups, and the inputs that the scene keeps. Raises Refused only if nobody may roll."""
    ruleset, given = contents.ruleset, contents.spelt_out(rule, inputs)
    each = several(contents, rule, inputs)
    kept = dict(given_to_things(rule, inputs, contents))
    for path, thing in kept.items():
        refuse_signed(contents, thing, path.partition(".")[2], inputs[path])
    if each is None:
        return ruleset.roll(rule, given, dice=dice, seed=seed, dm=dm, answers=answers, things=contents.things), [*kept]
    key, members = each
    names = list(map(as_text, members))
    if not 0 < len(names) <= limits.LIST_LENGTH:
        fail("bad-input", f"{key} takes from 1 to the limit of {limits.LIST_LENGTH:,} members.")
    if len(set(map(name_key, names))) < len(names):
        fail("bad-input", f"{key} lists one of them twice.")
    source = RandomDice(seed) if dice is None else cast(Dice, dice) if hasattr(dice, "faces") else GivenDice(dice)
    shared = _SharedDice(source) if isinstance(source, RealDice) else None
    things: Things | None = contents.things
    turns: list[Turn] = []
    for name, member in zip(names, members, strict=True):
        title = named.title if (named := contents.things.get(name_key(name))) else name
        try:
            roll = ruleset.roll(
                rule, {**given, key: member}, dice=shared or source, dm=dm, answers=answers, things=things
            )
        except Refused as refusal:
            turns.append(Turn(name, title, None, refusal.reason))
        else:
            turns.append(Turn(name, title, roll))
            things = roll.things
    if not any(turn.roll for turn in turns):
        raise Refused(" ".join(dict.fromkeys(turn.refusal for turn in turns)))
    if type(source) is GivenDice:
        source.check_all_used()
    faces = shared.taken if shared else [face for turn in turns if turn.roll for face in turn.roll.dice]
    return Volley(key, turns, faces, seed if dice is None else None), [*kept]


def given_to_things(rule: str, inputs: Inputs, contents: Contents) -> Iterator[tuple[str, Thing]]:
    """The inputs that set a field of one of the scene's things, such as `target.size`, each with that thing."""
    roots, filled_in = {name_key(key): value for key, value in inputs.items()}, None
    for path in (path for path in inputs if "." in path):
        root = name_key(path.partition(".")[0])
        if root in roots:
            names = items_of(contents.builder.spelt_out(roots[root]))
            found = (contents.builder.in_scene(name) for name in names if isinstance(name, str))
            thing = next(filter(None, found), None)
        else:
            filled_in = _filled_in(rule, inputs, contents) if filled_in is None else filled_in
            thing = filled_in.get(root)
        if thing:
            yield path, thing


def _filled_in(rule: str, inputs: Inputs, contents: Contents) -> dict[str, Thing]:
    """The first of the scene's things that each input takes, for any of those who roll."""
    found: dict[str, Thing] = {}
    with suppress(ThrowbookError):
        for one in inputs_of_each(contents, rule, inputs):
            taken = scene_things_by_input(contents.ruleset, rule, one, contents.things)
            found = {name: things[0] for name, things in taken.items() if things} | found
    return found


def _rolls(played: Roll | Volley) -> list[Roll]:
    return played.rolls if isinstance(played, Volley) else [played]


def taking_part(played: Roll | Volley) -> set[str]:
    """The lower-case names of the things that were inputs."""
    return {name_in_scene(thing) for roll in _rolls(played) for thing in things_in((*roll.inputs.values(),))}


def not_kept(played: Roll | Volley) -> list[str]:
    """A notice, if the roll changed things that the scene does not hold."""
    titles: dict[str, None] = {}
    for roll in _rolls(played):
        changed = roll.changed_things
        kept = set(reachable((roll.things or {}).values())) if changed else set()
        titles |= dict.fromkeys(thing.title for thing in changed if thing not in kept)
    verb = "is" if len(titles) == 1 else "are"
    return [f"The change was not kept: {listed(titles, 'and')} {verb} not in the scene."] if titles else []


def entry_for(played: Roll | Volley, contents: Contents, rule: str, inputs: Inputs, dm: int) -> Entry:
    ruleset, routine = contents.ruleset, contents.ruleset.binders[rule].routine
    name = ruleset.name_of(ruleset.rule(rule)) if ruleset.find(rule) else routine.name
    entry = new_entry("roll", " ".join([name, *as_typed(inputs), *[f"--dm {dm}"] * bool(dm)]), ruleset)
    entry.update({"rule": name, "inputs": dict(inputs), "dm": dm, "dice": played.dice, "seed": played.seed})
    if isinstance(played, Volley):
        entry["results"] = {turn.member: turn.roll.result for turn in played.turns if turn.roll}
        rolls, lines = played.rolls, played.lines()
    else:
        entry["result"] = played.result
        rolls, lines = [played], roll_lines(played)
    entry["lines"] = [plain(line) for line in lines if line]
    if parts := list(_parts(rolls, inputs)):
        entry["account"] = f"{routine.title or name} ({'; '.join(parts)})"
    if played.answers:
        entry["answers"] = [each._asdict() for each in played.answers]
    return entry


def _parts(rolls: Sequence[Roll], inputs: Inputs) -> Iterator[str]:
    """The things that took part, by input, less those that a default made up."""
    given = {name_key(path.partition(".")[0]) for path in inputs}
    for name in rolls[0].inputs:
        things = (thing for roll in rolls for thing in things_in(roll.inputs[name]) if thing.kind)
        if titles := dict.fromkeys(thing.title for thing in things if thing.name or name.lower() in given):
            yield f"{in_words(name)}: {listed(titles, 'and')}"
