"""Times every action that the page can send, at a small table and a large one, against a build from nothing."""

import base64
import gc
import itertools
import json
import os
import random
import re
import shutil
import statistics
import tempfile
import timeit
from collections import defaultdict
from functools import partial
from pathlib import Path
from unittest import mock

from timing import ROOT

import throwbook
from throwbook.api import earlier_builds
from throwbook.scene.scene import Scene
from throwbook.web import pack_actions
from throwbook.web.desk import Desk
from throwbook.web.requests import Asked
from throwbook.web.server import ACTIONS

ROUNDS = 3
SIZES = {"small": (2, 1, 2), "large": (50, 5_000, 500)}
"""Soldiers, who each have a raft; entries in the log; and tables in a collection, which is ticked."""
INPUTS = {"who": "soldier1", "weapon": "autorifle", "target": "raft1", "range": "medium"}
ATTACK = {"rule": "attack", "inputs": INPUTS, "roll": "attack " + " ".join(map("=".join, INPUTS.items()))}
ONE_DM = "amend attack\n  add DM mood: NUMBER\n"
TYPED = {
    "one DM": ONE_DM,
    "a line half typed": "amend attack\n  add DM moodNUMBER\n",
    "a new field": "amend character\n  add nerve: number = NUMBER\n",
    "a field half typed": "amend character\n  add nerve: numNUMBER\n",
    "a new member": "amend skill\n  add member cookingNUMBER\n",
    "a new member of an ordered scale": "amend range\n  add member farNUMBER\n",
    "a DM for every task": "amend every task\n  add DM mood: NUMBER\n",
    "an input for every task": "amend every task\n  add given calm: number = NUMBER\n  add DM calm: calm\n",
    "a DM below that input": "amend every task\n  add given calm: flag = no\n  add DM calm: NUMBER if calm\n",
    "a task that a change to all does not yet fit": "amend every task with who\n  add step rest after throw\n"
    '    say "Phew"\ntask swim\n  given who: character\n  given depth: number = NUMBER\n',
    "a value that a kind uses": "replace value speed_per_hit = NUMBER\n",
    "a step in a rule that many call": 'amend wound\n  add say "Ouch NUMBER"\n',
    "a new line above amendments": 'LINESamend wound\n  add say "Ouch"\namend every task\n  add DM luck: 1\n',
    "one DM below those": "amend skill\n  add member cooking\namend every task\n  add DM luck: 1\n" + ONE_DM,
}
TYPED_OUT = ("wound-dm", "ammunition", "luck-points", "natural-rolls", "boon-and-bane")
"""Bundled house rules. The last three change most tasks."""
KEYSTROKES = itertools.count(1)


def collection(tables, seed=0):
    """As an import writes them."""
    rng, words = random.Random(seed), ["an", "old", "red", "hidden", "door", "goblin", "cart", "well", "sleeps", "near"]

    def text():
        return '"' + " ".join(rng.choices(words, k=rng.randint(3, 9))).capitalize() + '"'

    blocks = (
        [f"table found_{n} {text()}", "roll d20", *(f"{row} {text()}" for row in range(1, 21))] for n in range(tables)
    )
    return "".join("\n  ".join(block) + "\n" for block in blocks)


def typed(text):
    count = next(KEYSTROKES)
    text = text.replace("NUMBER", str(count)).replace("LINES", "\n" * (count % 5))
    return {"name": "house.rules", "text": text, "line": "1", "column": "10"}


def sent(files):
    return {"files": {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}}


class Sitting:
    """A desk with a scene, and how long each thing took there."""

    def __init__(self, folder, soldiers, entries, tables):
        self.folder, self.tables, self.seconds = folder, tables, defaultdict(list)
        (folder / "found").mkdir(parents=True)
        (folder / "found/pack.yaml").write_text("name: found\n")
        (folder / "found/tables.rules").write_text(collection(tables))
        scene = Scene.new(folder / "scene.yaml", overlays=[folder / "found"])
        scene.add(",".join(f"soldier{n}" for n in range(soldiers)), "character", {"skills.autorifle": "1"})
        scene.add(",".join(f"raft{n}" for n in range(soldiers)), "air_raft", {})
        scene.roll("attack", INPUTS | {"who": "soldier0", "target": "raft0"}, seed=3)
        entry = next(scene.log())
        scene.storage.log.write_text("".join(json.dumps({**entry, "number": n + 1}) + "\n" for n in range(entries)))
        self.desk = Desk(folder, None, [], [])

    def ask(self, name, fields=None, timed=True, desk=None):
        """The name starts with that of the action."""
        action, desk, start = name.partition(",")[0], desk or self.desk, timeit.default_timer()
        if action in pack_actions.PRINTS:
            reply = {"html": pack_actions.printed(desk, action)}
        else:
            json.dumps(reply := ACTIONS[action](desk, Asked(fields or {})))
        self.seconds[name] += [timeit.default_timer() - start] * timed
        assert not reply.get("problems"), (name, reply)
        return reply

    def type(self):
        """Each is timed at the third keystroke, since the first two take in a new file."""
        own = collection(self.tables) + ONE_DM
        requests = [(f"review, {name}", text, {}) for name, text in TYPED.items()]
        requests += [(f"{action}, in a file of the tables", own, {}) for action in ("review", "colours", "completions")]
        requests += [("review, a new line above the tables", "LINES" + collection(self.tables), {})]
        requests += [(action, ONE_DM, {}) for action in ("colours", "completions", "hover", "definition", "tidy")]
        requests += [("lay_out", ONE_DM, {"subject": "attack"}), ("try_draft", ONE_DM, ATTACK)]
        for (name, text, fields), timed in itertools.product(requests, (False, False, True)):
            self.ask(name, typed(text) | fields, timed)

    def type_out(self, text):
        """The time of each keystroke, from the first letter to the last."""
        self.ask("review", typed(""), timed=False)
        fields = (typed(text[:length]) for length in range(1, len(text) + 1))
        return [
            timeit.timeit(partial(ACTIONS["review"], self.desk, Asked(each)), "gc.enable()", number=1)
            for each in fields
        ]

    def write(self):
        draft = typed(ONE_DM) | ATTACK | {"subject": "attack"}
        forms = self.ask("lay_out", draft, timed=False)["forms"]
        place = next(place for place, form in enumerate(forms) if form["removable"] and "mood" in form["title"].lower())
        self.ask("amend", draft | {"form": str(place), "title": forms[place]["title"], "remove": True})
        dice, version = self.ask("try_roll", draft)["dice"], self.ask("save_file", draft | {"version": ""})["version"]
        for name, fields in (
            ("open_file", draft),
            ("keep_example", draft | {"dice": dice}),
            ("download", draft),
            ("use_file", draft),
            ("state, after an edit", {}),
            ("compare", ATTACK),
            ("rename_file", draft | {"to": "renamed.rules"}),
            ("delete_file", {"name": "renamed.rules", "version": version}),
        ):
            self.ask(name, fields)
        draft |= {"name": "renamed.rules"}
        self.ask("save_file", draft | {"version": ""}, timed=False)
        self.ask("restore_examples", draft | {"from": "renamed.examples.yaml.bak"})
        for name in "record_example", "drop_example":
            self.ask(name, draft | {"place": "0", "version": self.ask("examples", draft)["version"]})
        for file in self.folder.glob("renamed.*"):
            file.unlink()

    def play(self):
        self.ask("state", timed=False)
        for name, fields in (
            *((action, ATTACK) for action in ("stamp", "state", "offers", "fields", "rule_text", "odds", "roll")),
            ("log", {"count": 200}),
            *((action, {}) for action in ("undo", "redo", "undo")),
            ("add", {"name": "guest", "is": "character"}),
            ("set", {"inputs": {"guest.DEX": "9"}}),
            ("remove", {"name": "guest"}),
            *((action, {}) for action in pack_actions.PRINTS),
        ):
            self.ask(name, fields)

    def choose(self):
        found, rows = {"label": str(self.folder / "found")}, "".join(f"{n},Thing {n}\n" for n in range(1, 21))
        self.ask("tick, off", found | {"on": False})
        (self.folder / "found/tables.rules").write_text(collection(self.tables, next(KEYSTROKES)))
        for name, fields in (
            ("verdict, on a new collection", found),
            ("tick, on", found | {"on": True}),
            ("choose_edition", {"label": "vehicle-combat-original"}),
            ("choose_edition", {"label": "vehicle-combat"}),
            ("add_packs", sent({"dropped.rules": collection(self.tables)})),
            ("import_tables", sent({f"t{n}.csv": f"d20,Thing\n{rows}" for n in range(self.tables)}) | {"name": "new"}),
        ):
            self.ask(name, fields)
        (self.folder / "dropped.rules").unlink()
        shutil.rmtree(self.folder / "new")
        self.ask("start_scene", desk=Desk(Path(tempfile.mkdtemp(dir=".")), None, [], [found["label"]]))


def bare(pack):
    """Its rules, without the notes."""
    [file] = (ROOT / "rulesets" / pack).glob("*.rules")
    return re.sub(r"(?m)^ *(#|note|reads|ruling|briefly|source).*\n", "", file.read_text("utf-8"))


def from_nothing():
    with tempfile.TemporaryDirectory() as cache, mock.patch.dict(os.environ, THROWBOOK_CACHE=cache):
        return timeit.timeit(throwbook.load, number=1)


def page():
    """As in `throwbook serve`, garbage is seldom searched for."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000, 20, 20)
    rows = list(sittings())
    gc.set_threshold(*usual)
    earlier_builds.forget()
    yield from rows


def sittings():
    for size, counts in SIZES.items():
        sitting, builds = Sitting(Path(size).resolve(), *counts), []
        for work in [sitting.type, sitting.write, sitting.play, sitting.choose] * ROUNDS:
            work()
            builds.append(from_nothing())
        assert {name.partition(",")[0] for name in sitting.seconds} == {*ACTIONS, *pack_actions.PRINTS}
        for name, seconds in sitting.seconds.items():
            most = 0.1 if name.startswith("review") else None
            yield f"Page, {size}: {name}", statistics.median(seconds), statistics.median(builds), most
        texts = {pack: bare(pack) for pack in TYPED_OUT}
        for name, text in {
            **texts,
            "an input for every task": TYPED["an input for every task"].replace("NUMBER", "0"),
        }.items():
            seconds = sitting.type_out(text)
            yield f"Page, {size}: typing {name}, mean", statistics.mean(seconds), statistics.median(builds), 0.1
            yield f"Page, {size}: typing {name}, slowest", max(seconds), statistics.median(builds), None
