from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import GARDEN, answer, fault, pack, run, write
from throwbook.scene.scene import Scene
from throwbook.syntax.splicing import block, inline, rewritten, without_empties
from throwbook.syntax.yaml_data import Document

BY_HAND = """\
# The fourth evening
format: 1
with: [called-shots]   # we agreed on this
things:
    # The party
    Mira: {is: character, dex: 10, skills.air_raft: 1}
    jo:
        is: character    # the medic
        wounds: 02       # old scar

    # Their ride
    raft:
        occupants:
        - Mira
        - jo
        is: air_raft
    car:
        is: ground_car
        occupants: 2
"""
ALL_CREW = "roll critical_damage --scene s.yaml target=raft --dice 3,1,1,1,1,1,1,2,2,2,2,2,2"


@pytest.fixture(autouse=True)
def _scene(_in_scratch_folder):
    write("s.yaml", BY_HAND)


def things(options=""):
    return answer(f"scene show s.yaml {options}")["things"]


def text():
    return Path("s.yaml").read_text()


def edit(old, new):
    assert old in text()
    write("s.yaml", text().replace(old, new))


def test_wounded_in_the_raft_is_wounded_everywhere():
    run(ALL_CREW)
    assert (things()["Mira"]["wounds"], things()["raft"]["occupants"][1]["wounds"]) == (6, 14)


def test_only_what_changed_is_rewritten():
    run(ALL_CREW)
    assert text() == BY_HAND.replace("air_raft: 1}", "air_raft: 1, wounds: 6}").replace("wounds: 02 ", "wounds: 14 ")


def test_people_without_names_are_remembered_too():
    run("roll critical_damage --scene s.yaml target=car --dice 5,1,1,6,6,1,1,1,1,1,1")
    assert [(each["dead"], each["wounds"]) for each in things()["car"]["occupants"]] == [(True, 0), (False, 6)]


def test_damage_changes_the_next_throw_by_itself():
    before = answer("odds chase_move --scene s.yaml vehicle=raft")["odds"]["success"]
    run("roll internal_damage --scene s.yaml target=raft --dice 4,4")
    assert (before, answer("odds chase_move --scene s.yaml vehicle=raft")["odds"]["success"]) == ("5/6", "7/12")


@pytest.mark.parametrize(
    "command", ["odds", "simulate -n 20", "diff --with tech-penetration", "odds --vary target.moving_fast"]
)
def test_questions_change_nothing(command):
    run(f"{command} critical_damage --scene s.yaml target=raft --of target.status")
    assert (text(), [file.name for file in Path().iterdir()]) == (BY_HAND, ["s.yaml"])


def test_the_environment_can_name_the_scene(monkeypatch):
    monkeypatch.setenv("THROWBOOK_SCENE", "s.yaml")
    run("scene add kes,cop character DEX=9")
    run("scene set raft altitude=high occupants=kes,mira")
    run("roll attack who=cop weapon=rifle target=raft range=long --dice 1,1")
    run("roll lay_gas")
    assert answer("scene again attack range=short --dice 1,1")["state"]["who"]["DEX"] == 9
    assert "flying high; occupants: kes, Mira" in run("scene show raft")


def test_removing():
    run("scene add s.yaml hunt chase pursuer=car quarry=raft")
    assert "hunt.quarry" in run("scene remove s.yaml raft", 1)
    run("scene remove s.yaml jo")
    assert len(things()["raft"]["occupants"]) == 1
    assert "# the medic" in text() and "# Their ride" in text()


def test_undo_and_redo_go_any_number_of_steps():
    texts = [text()]
    for command in (
        ALL_CREW,
        "scene remove s.yaml jo",
        "scene add s.yaml b bunker",
        "scene set s.yaml mira.skills.air_raft=",
    ):
        run(command)
        texts.append(text())
    for action, expected in [*(("undo", each) for each in texts[-2::-1]), *(("redo", each) for each in texts[1:])]:
        run(f"scene {action} s.yaml")
        assert text() == expected
    assert "nothing to redo" in run("scene redo s.yaml", 1)
    run("scene undo s.yaml 99")
    assert text() == BY_HAND
    run("scene set s.yaml jo.wounds=0")
    assert "nothing to redo" in run("scene redo s.yaml", 1)


def test_undo_keeps_a_hand_edit_elsewhere():
    run(ALL_CREW)
    edit("dex: 10", "dex: 11")
    run("scene undo s.yaml")
    assert [things()["Mira"][key] for key in ("DEX", "wounds")] == [11, 0]


def test_undo_and_redo_between_hand_edits():
    run("scene set s.yaml jo.skills.rifle=2")
    edit("dex: 10", "dex: 11")
    run("scene undo s.yaml")
    assert things()["jo"]["skills"] == {}
    edit("dex: 11", "dex: 12")
    run("scene redo s.yaml")
    assert (things()["jo"]["skills"], things()["Mira"]["DEX"]) == ({"rifle": 2}, 12)


def test_undo_says_so_before_it_discards_a_hand_edit():
    run(ALL_CREW)
    edit("wounds: 14", "wounds: 9")
    edited = text()
    assert "jo.wounds is now 9" in run("scene undo s.yaml", 1)
    assert text() == edited
    assert "Discarded a hand edit" in run("scene undo s.yaml --force")
    assert things()["jo"]["wounds"] == 2
    run("scene redo s.yaml")
    assert text() == edited


@pytest.mark.parametrize("command", [ALL_CREW, "scene add s.yaml kes character"])
def test_undo_stops_at_a_renamed_thing(command):
    run(command)
    write("s.yaml", renamed := text().replace("Mira", "Myra").replace("kes", "kestrel"))
    assert "has been renamed" in run("scene undo s.yaml", 1)
    assert text() == renamed
    forced = run("scene undo s.yaml --force")
    assert "Not restored" in forced and "Undid" not in forced


def test_undo_stops_when_two_things_have_swapped_names():
    run("scene set s.yaml mira.wounds=5")
    write("s.yaml", text().replace("Mira:", "JO:").replace("jo:", "Mira:"))
    assert "Mira.wounds is now 02" in run("scene undo s.yaml", 1)


def test_undo_follows_things_that_are_reordered_or_respelt():
    run(ALL_CREW)
    mira = next(line for line in text().splitlines(keepends=True) if "Mira:" in line)
    write("s.yaml", text().replace(mira, "") + mira.replace("Mira", "MIRA"))
    run("scene undo s.yaml")
    assert (things()["MIRA"]["wounds"], things()["jo"]["wounds"]) == (0, 2)


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("other", [0, 4])
def test_undo_stops_at_a_reordered_list(other, released):
    edit("occupants: 2", f"occupants: [{{is: character, DEX: 3}}, {{is: character, wounds: {other}}}]")
    run("scene set s.yaml car.occupants.1.wounds=4")
    if released:
        write("s.yaml.log", Path("s.yaml.log").read_text().replace('"within"', '"unused"'))
    first, second = "{is: character, DEX: 3, wounds: 4}", f"{{is: character, wounds: {other}}}"
    edit(f"{first}, {second}", f"{second}, {first}")
    assert "changed places" in run("scene undo s.yaml", 1)


def test_undo_in_a_list_keeps_a_hand_edit_elsewhere():
    edit("occupants: 2", "occupants: [{is: character}, {is: character, wounds: 4}]")
    run("scene set s.yaml car.occupants.1.wounds=4")
    edit("dex: 10", "dex: 11")
    run("scene undo s.yaml")
    assert [each["wounds"] for each in things()["car"]["occupants"]] == [0, 4]


def test_the_log_only_grows_and_reads_as_it_was_rolled():
    pack("garden", GARDEN)
    run("scene new g.yaml --rules garden")
    run("roll weather --scene g.yaml --dice 3")
    first = Path("g.yaml.log").read_bytes()
    pack("garden", GARDEN.replace("Rain", "Snow"), version="2.0")
    run("roll weather --scene g.yaml --dice 4")
    run("scene undo g.yaml")
    assert Path("g.yaml.log").read_bytes().startswith(first)
    rolls = [
        (each["lines"][0], each["dice"], each["packs"])
        for each in answer("scene log g.yaml")["log"]
        if each["action"] == "roll"
    ]
    assert rolls == [("Rain.", [3], ["garden 1.0.0"]), ("Snow.", [4], ["garden 2.0"])]
    assert "\nRain.\n\n```text\n" in run("scene log g.yaml --markdown")


def test_a_scene_moves_with_its_packs_and_without_its_log():
    write("a/house.rules", "amend lay_gas\n  replace throw 2D for 12+")
    run("scene new a/s.yaml --with a/house.rules")
    Path("a/s.yaml.log").unlink()
    Path("a").rename("b")
    assert answer("roll lay_gas --scene b/s.yaml --dice 5,6")["result"] == "failure"


def test_a_scene_moves_without_a_pack_that_is_far_away():
    Path("a/b").mkdir(parents=True)
    run(f"scene new a/b/s.yaml --rules {pack('garden', GARDEN)}")
    Path("a/b/s.yaml").rename("moved.yaml")
    assert answer("roll weather --scene moved.yaml --dice 3")["result"] == "rain"


def test_opening_without_a_pack_drops_none_of_its_fields():
    write("more.rules", "kind dog\n  name: text\namend character\n  add wound: number = 0")
    run("scene packs s.yaml --with called-shots --with more.rules")
    run("scene add s.yaml rex dog name=Rex")
    run("scene set s.yaml raft.weak_spot_known=yes car.occupants.1.wound=3")
    output = run("roll critical_damage --scene s.yaml --rules classic-traveller target=car --dice 5,1,1,1,1")
    assert "has wound, which no loaded pack defines" in output and "weak_spot_known" not in output
    after = things()
    assert (after["rex"]["name"], after["raft"]["weak_spot_known"]) == ("Rex", True)
    assert [after["car"]["occupants"][0][key] for key in ("wound", "dead")] == [3, True]


def test_a_group_that_a_list_names_can_grow():
    run("scene new e.yaml --example evening")
    run("scene add e.yaml squad character --count 2")
    after = answer("scene show e.yaml")["things"]
    assert "squad10" in after and len(after["fort"]["occupants"]) == 8


def test_a_repeat_says_which_pack_it_is_without():
    run("roll lay_smoke who.wounds=2 --scene s.yaml --with wound-dm --dice 3,4")
    assert "had wound-dm" not in run("scene again s.yaml --with wound-dm --dice 3,4")
    assert "The last lay_smoke had wound-dm" in run("scene again s.yaml --dice 3,4")
    assert "had wound-dm" not in run("scene again s.yaml --dice 3,4")


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("wounds: 02", "wounds: two", 9, "whole number"),
        ("wounds: 02", "wonds: 2", 9, "Did you mean wounds?"),
        ("is: ground_car", "is: ground_cra", 18, "Did you mean ground_car?"),
        ("- jo", "- joe", 13, "Did you mean jo?"),
        ("    car:", "    jo:", 17, "twice"),
        ("    car:", "   car:", 17, "line up"),
        ("    car:", "\tcar:", 17, "with a tab"),
        ("occupants: 2", "speed: 2", 19, "worked out"),
        ("[called-shots]", "[gone.rules]", 3, "is not there"),
        ("format: 1", "format: 2", 2, "Upgrade"),
    ],
)
def test_a_broken_hand_edit_gets_its_line_and_is_left_alone(old, new, line, says):
    edit(old, new)
    [found] = answer(ALL_CREW, 1)["problems"]
    assert (found["line"], says in found["message"], text()) == (line, True, BY_HAND.replace(old, new)), found


def test_a_file_saved_on_windows_stays_that_way():
    write("s.yaml", BY_HAND.replace("\n", "\r\n").encode("utf-8-sig"))
    run("scene set s.yaml jo.wounds=3")
    assert Path("s.yaml").read_bytes() == BY_HAND.replace("\n", "\r\n").replace(": 02", ": 3").encode("utf-8-sig")


def test_things_that_borrow_from_each_other_in_yaml_stay_apart():
    write(
        "s.yaml", "format: 1\nthings:\n  a: &grunt\n    is: character\n    DEX: 9\n  b: *grunt\n  c:\n    <<: *grunt\n"
    )
    run("scene set s.yaml a.wounds=1 c.DEX=3")
    assert [(each["wounds"], each["DEX"]) for each in things().values()] == [(1, 9), (0, 9), (0, 3)]


def test_merges_and_null_are_read_and_left_in_place():
    lines = "format: 1\nthings:\n  a: &a {is: character, DEX: 9}\n  b: &b {is: character, DEX: 2, wounds: 1}\n"
    write("s.yaml", lines := lines + "  t: {is: tank, TL: null}\n  c:\n    <<: [*a, *b]\n")
    run("scene set s.yaml c.wounds+=2 t.TL=9")
    assert text() == lines.replace("null", "9") + "    wounds: 3\n"
    run("scene set s.yaml a.DEX=4")
    assert (things()["a"]["DEX"], things()["c"]["DEX"], things()["c"]["wounds"]) == (4, 9, 3)


@pytest.mark.parametrize("quote", "'\"")
def test_a_hash_inside_quotes_is_no_comment(quote):
    edit("wounds: 02 ", f"title: {quote}Medic #2{quote}")
    assert things()["jo"]["title"] == "Medic #2"
    run("scene remove s.yaml jo")
    assert "#2" not in text() and "# old scar" in text()


def test_joined_emoji_are_written_as_they_are():
    run("scene set s.yaml jo title=👩\u200d🚀")
    assert "👩\u200d🚀" in text() and things()["jo"]["title"] == "👩\u200d🚀"


def test_a_change_that_would_not_read_back_is_refused():
    edit("is: air_raft", "is: air_raft\n        occupants.2.wounds: 5")
    assert "from inside another thing" in run("scene set s.yaml jo.wounds=1", 1)
    assert things()["jo"]["wounds"] == 5


@pytest.mark.parametrize("path", ["/", ".", "", "new/", "s.yaml/a.yaml", "a" * 300, "a\0b", "/missing/.."])
def test_a_path_that_cannot_be_a_scene(path):
    assert fault(Scene.new, path).code == "unreadable"
    assert fault(lambda: Scene(path).view()).code == "unreadable"


def test_new_never_overwrites():
    assert (fault(Scene.new, "s.yaml").code, text()) == ("would-overwrite", BY_HAND)


@pytest.mark.parametrize(
    "value", ["a: b", "# no", "no", "08", "'", "- x", " lead", "é\x1b", "*a", "{x}", "a\nb", "null", "~", "“a”"]
)
def test_any_text_can_be_stored(value):
    scene = Scene.new("t.yaml", rules=[write("k.rules", 'kind k\n  words: text = "?"')])
    scene.add("one", "k", {"words": value})
    assert scene.view().things["one"].fields["words"] == value


KEYS = st.sampled_from("abcd")
DATA = st.dictionaries(
    KEYS,
    st.recursive(
        st.sampled_from(["1", "x y", "", "a: b"]),
        lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
        max_leaves=6,
    ),
)


@given(DATA, DATA, st.booleans())
def test_any_change_to_the_data_keeps_every_comment(old, new, in_brackets):
    lines = (f"things: {inline(old)}" if in_brackets else block("things", old, "")).strip().split("\n")
    comments = [f"# c{number}." for number in range(len(lines))]
    document = Document(
        "".join(f"{line}  {comment}\n" for line, comment in zip(lines, comments, strict=True)), "s.yaml"
    )
    changed = rewritten(document, {"things": new})
    assert without_empties(changed.data) == without_empties({"things": new})
    assert all(changed.text.count(comment) == 1 for comment in comments)
