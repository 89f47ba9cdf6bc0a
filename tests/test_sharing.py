import io
import zipfile
from pathlib import Path

import pytest

import throwbook
from helpers import GARDEN, answer, draft, fault, pack, run, write
from throwbook.api.at_hand import on_disk
from throwbook.api.loading import locate
from throwbook.editor.packing import packed

HARDER = "amend tend\n  replace throw for {}+\n"
EXAMPLE = "examples:\n  - {{name: an eight, roll: tend, inputs: target=oak skill=1, dice: [4, 4], result: {}}}\n"


@pytest.fixture(autouse=True)
def _garden(_in_scratch_folder):
    pack("garden", GARDEN, version="1.2")


def names_in(data):
    return [name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if "/." not in name]


def test_a_lone_file_becomes_a_pack_that_others_can_require():
    write("Hard soil (1).rules", HARDER.format(8))
    write("Hard soil (1).examples.yaml", EXAMPLE.format("success"))
    made = answer("pack 'Hard soil (1).rules' --rules garden --version 2")
    assert (made["file"], made["passed"]) == ("hard-soil-1-2.zip", 1)
    assert "needs garden" in made["notices"][0]
    assert answer("test hard-soil-1-2.zip")["passed"] == 1
    packs = throwbook.load(pack("later", requires=["hard-soil-1 >=2"])).packs
    assert [(each.name, each.version) for each in packs] == [
        ("garden", "1.2"),
        ("hard-soil-1", "2"),
        ("later", "1.0.0"),
    ]


def test_a_folder_keeps_its_papers_and_tells_what_is_left_out():
    for file in ("README.md", "private.txt", "more/x.rules", "more/map.png", ".git/config"):
        write(f"garden/{file}", "")
    made = packed("garden", version="1.3")
    assert names_in(made.data) == [
        f"garden/{file}" for file in ("README.md", "main.rules", "more/x.rules", "pack.yaml")
    ]
    assert made.notices == ["Left out, as no part of a pack: more/map.png and private.txt."]
    assert throwbook.load(write(made.file_name, made.data)).packs[0].version == "1.3"
    assert packed("garden").file_name == "garden-1.2.zip"


def test_unsaved_text_and_a_game_that_stands_alone_can_be_packed():
    game = draft(GARDEN, "plot.rules")
    made = packed(game, [game])
    assert [each.name for each in throwbook.load(write(made.file_name, made.data)).packs] == ["plot"]


def test_nothing_faulty_is_packed_and_nothing_is_overwritten():
    write("hard.rules", HARDER.format(9))
    write("hard.examples.yaml", EXAMPLE.format("success"))
    assert fault(packed, "hard.rules", ["garden"]).code == "failed-example"
    assert fault(packed, draft("amend nothing\n  remove x"), ["garden"]).code == "stale-overlay"
    assert fault(packed, "garden", version="../1").code == "bad-input"
    assert fault(packed, draft("", "garden.rules"), ["garden"]).code == "duplicate-name"
    write("garden-1.2.zip", b"mine")
    assert "already exists" in run("pack garden", status=1)
    assert Path("garden-1.2.zip").read_bytes() == b"mine"


def test_diff_compares_two_versions():
    for version, target in ((1, 9), (2, 11)):
        run(f"pack {pack('hard', HARDER.format(target), ['garden'], version)}")
    [change] = answer("diff hard-1.zip hard-2.zip")["changes"]
    assert [(line["mark"], line["text"].strip()) for line in change["lines"] if line["mark"] != " "] == [
        ("-", "throw 2D for 9+"),
        ("+", "throw 2D for 11+"),
    ]
    # 10 of 36 throws make 9, and 3 make 11.
    assert {"outcome": "success", "change": "-7/36"} in answer("diff hard-1.zip hard tend target.height=1")["shifts"]


def test_diff_keeps_a_game_of_its_own_apart_from_the_default_pack():
    for version in (1, 2):
        run("pack " + pack("duel", f"task attack\n  throw 1D for {version + 1}+", version=version))
    found = answer("diff duel-1.zip duel-2.zip attack")
    assert {"outcome": "success", "change": "-1/6"} in found["shifts"]
    assert "notices" not in found


def test_the_watcher_follows_what_is_required():
    chosen = locate([pack("top", requires=["middle"])])
    seen = [on_disk(chosen)]
    for change in (lambda: pack("middle", requires=["garden"]), lambda: write("garden/new.rules", "value v = 1")):
        change()
        seen.append(on_disk(chosen))
        assert seen[-1] != seen[-2]
    write("unrelated.rules", "")
    assert on_disk(chosen) == seen[-1]
